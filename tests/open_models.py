"""Opens fresh model files with the safetensors package, and applies them by the formulas of docs/model-files.md."""

import subprocess
import tempfile
from pathlib import Path

import numpy as np
from safetensors import safe_open
from safetensors.numpy import load_file

ROOT = Path(__file__).parents[1]


def scores_by_hand(path, x):
    model = load_file(path)
    with safe_open(path, "numpy") as file:
        metadata = file.metadata()
    if metadata["kind"] == "lle":
        first_rows = model["row_of_point"].astype(int)
        np.testing.assert_array_equal(model["points"], x[first_rows].astype(np.float32))
        return model["embedding"].astype(np.float32)
    z = (x - model["mean"] - model["mean_remainder"]) / model["scale"]
    if metadata["kind"] == "zscale":
        return z
    if metadata["kind"] == "network":
        return z @ model["encoder"].T
    scores = z @ model["components"].T
    return scores / np.sqrt(model["explained_variance"]) if metadata["whiten"] == "true" else scores


with tempfile.TemporaryDirectory() as name:
    data, model_path, scores_path = (Path(name) / file for file in ["x.npy", "model.safetensors", "scores.npy"])
    random = np.random.default_rng(0)
    rows = random.normal(size=(200, 6)) @ random.normal(size=(6, 6)) + 250
    np.save(data, rows)
    for options in ["zscale", "network -k 2", "pca -k 3", "pca -k 3 --scale --whiten", "lle --dtype f32"]:
        command = [ROOT / "build/bin/lowdim", "fit", *options.split(), data, "-m", model_path, "-o", scores_path]
        subprocess.run(command, check=True, capture_output=True)
        np.testing.assert_allclose(scores_by_hand(model_path, rows), np.load(scores_path), atol=1e-10)
        print(f"fit {options}: Python gets the same scores")
