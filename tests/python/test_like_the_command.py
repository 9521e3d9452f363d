"""What the command does, from Python."""

import html
import json
import pickle
import re
import subprocess
import sysconfig
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

import lowdim

pytestmark = pytest.mark.filterwarnings("ignore::lowdim.LowdimWarning")


@pytest.fixture
def frame():
    random = np.random.default_rng(0)
    x = random.normal(size=(300, 3)) @ random.normal(size=(3, 12)) + 0.1 * random.normal(size=(300, 12))
    return pd.DataFrame(x, columns=[f"c{j}<b>" for j in range(12)], index=[f"r{i}" for i in range(300)])


def said(folder, *arguments):
    program = Path(sysconfig.get_path("scripts")) / "lowdim"
    return subprocess.run([program, *arguments], cwd=folder, check=True, capture_output=True, text=True).stdout


def test_an_analysis_has_and_prints_the_commands_answer(frame, tmp_path):
    np.save(tmp_path / "x.npy", frame.to_numpy())
    analysis = lowdim.analyze(frame.to_numpy())
    text, answer = said(tmp_path, "analyze", "x.npy"), json.loads(said(tmp_path, "analyze", "x.npy", "--json"))
    assert str(analysis).splitlines()[:-1] == text.splitlines()[3:-1]
    assert str(analysis).endswith("To reduce it: lowdim.PCA('auto')")
    assert analysis.dimension.value == 3
    assert analysis.dimension._asdict() == answer["dimension"] | {"range": (3, 3)}
    for key in "noise_edge", "eigenvalues_over_noise", "held_out_mse":
        assert_allclose(getattr(analysis, key), answer[key])
    assert list(analysis.components_for_variance.values()) == list(answer["components_for_variance"].values())


def test_a_notebook_shows_the_plots_with_the_frames_own_text(frame, tmp_path):
    analysis = lowdim.analyze(frame, labels=pd.Series(['"odd"', "<even>"] * 150, name="parity"))
    page = pickle.loads(pickle.dumps(analysis)).report.html
    assert page.count("<svg") > 4
    for text in "span 3 dimensions", "c0<b>", "row 8: r7 (<even>)", "parity":
        assert text in html.unescape(page)
    assert "<even>" not in page
    inside = re.fullmatch(r'<iframe sandbox srcdoc="([^"]*)" [^>]*></iframe>', analysis._repr_html_())[1]
    assert inside.replace("&quot;", '"').replace("&amp;", "&") == page
    analysis.report.save(tmp_path / "r.html")
    assert (tmp_path / "r.html").read_text() == page
    with pytest.raises(ValueError, match="must end in .html"):
        analysis.report.save(tmp_path / "data.csv")


@pytest.mark.parametrize(
    ("estimator", "words"),
    [
        (lowdim.PCA(3, missing="fit"), "3 principal components hold"),
        (lowdim.TruncatedSVD(recall=0.8, missing="drop"), "There are 299 rows"),
        (lowdim.AutoAssociativeNetwork(3, missing="mean"), "3 hidden nodes"),
        (lowdim.GaussianRandomProjection(8, missing="drop"), "of the squared distances"),
        (lowdim.UMAP(n_epochs=20, missing="drop"), "UMAP lays"),
        (lowdim.StandardScaler(), "z-scaled"),
    ],
)
def test_every_fit_has_a_report(frame, estimator, words):
    frame.iloc[4, 2] = np.nan
    assert words in estimator.fit(frame).report(frame, labels=np.arange(300) % 3).html


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_rows_with_gaps_are_dropped_or_filled(x, device, form, tmp_path):
    x[[3, 8], [1, 4]] = np.nan
    whole, weights = ~np.isnan(x).any(axis=1), np.arange(200) % 3
    dropping = lowdim.PCA(2, missing="drop", device=device)
    scores = dropping.fit_transform(form(x), sample_weight=weights)
    assert_allclose(dropping.mean_, np.average(x[whole], 0, weights[whole]))
    assert_allclose(scores, (x - dropping.mean_) @ dropping.components_.T, atol=1e-9)
    assert np.array_equal(np.isnan(dropping.inverse_transform(scores)).all(axis=1), ~whole)
    assert np.isnan(dropping.transform(form(x[3:4]))).all()

    filled = np.where(np.isnan(x), np.nanmean(np.repeat(x, weights, axis=0), 0), x)
    filling = lowdim.PCA(2, missing="mean", device=device).fit(form(x), sample_weight=weights)
    filling.save(tmp_path / "model")
    assert_allclose(filling.explained_variance_, np.linalg.eigvalsh(np.cov(filled.T, fweights=weights))[:-3:-1])
    assert_allclose(lowdim.load(tmp_path / "model").transform(form(x)), filling.transform(filled), atol=1e-9)


def test_an_analysis_numbers_the_callers_rows_and_fills_them(frame):
    x = frame.to_numpy(copy=True)
    x[2, 0] = np.nan
    assert lowdim.analyze(x, fill=True).filled[2, 0] == pytest.approx(frame.iloc[2, 0], abs=0.4)
    x[100] *= 1000
    analysis = lowdim.analyze(x, missing="drop")
    assert analysis.outlier_rows == [100]
    assert "left out 1 of the 300" in analysis.report.html
    assert "101" in analysis.warnings[1]


def test_steps_are_their_formulas_and_go_into_a_model(tmp_path, command):
    counts = np.random.default_rng(0).poisson(np.linspace(0.2, 5, 30), (80, 30)).astype(float)
    steps = lowdim.Steps(normalize=100, log1p=True, top_variable=10)
    rows = steps.fit_transform(sparse.csr_array(counts))
    assert_allclose(rows.toarray(), np.log1p(100 * counts / counts.sum(1)[:, None])[:, steps.kept_columns_])

    scaler = lowdim.StandardScaler().fit(rows.toarray()).after(steps)
    assert_allclose(scaler.transform(sparse.csr_array(counts)).std(0), 1)
    with pytest.raises(AttributeError):
        steps.kept_columns_ = [0]

    pca = lowdim.PCA(3).fit(rows)
    joined = pca.after(pickle.loads(pickle.dumps(steps)))
    joined.save(tmp_path / "model")
    np.save(tmp_path / "x.npy", counts)
    command("transform model x.npy -o scores.npy")
    for scores in joined.transform(counts), np.load(tmp_path / "scores.npy"):
        assert_allclose(scores, (rows - pca.mean_) @ pca.components_.T, atol=1e-9)


def test_errors_and_distortion(x):
    pca = lowdim.PCA(2).fit(x)
    assert_allclose(pca.reconstruction_error(x), ((x - pca.inverse_transform(pca.transform(x))) ** 2).sum(1))
    projection = lowdim.GaussianRandomProjection(3, random_state=0).fit(x[:2])
    step = x[0] - x[1]
    change = abs(np.square(projection.components_ @ step).sum() / (step @ step) - 1)
    assert projection.distortion(x[:2]).worst == pytest.approx(change)
