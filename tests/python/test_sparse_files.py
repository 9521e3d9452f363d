"""The files that SciPy, NumPy and AnnData write, and scanpy's and scikit-learn's results from them."""

import subprocess
import zipfile

import anndata
import h5py
import numpy as np
import pandas as pd
import pytest
import scanpy
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn import datasets, decomposition
from sklearn.feature_extraction.text import TfidfTransformer

import lowdim


@pytest.fixture
def cells():
    random = np.random.default_rng(0)
    rates = random.lognormal(-1, 1.2, 120) * random.lognormal(0, 0.8, (3, 120))
    kind = random.integers(3, size=200)
    obs = pd.DataFrame({"kind": pd.Categorical.from_codes(kind, ["T", "=B", "αβ"]), "depth": random.random(200)})
    data = anndata.AnnData(
        sparse.csr_matrix(random.poisson(rates[kind]).astype(np.float32)), obs.rename("cell{}".format)
    )
    data.var_names = [f"gene{j}" for j in range(120)]
    return data


def check_scores(command, folder, arguments, x):
    command(f"fit pca {arguments} -k 3 -o scores.npy")
    assert_allclose(np.load(folder / "scores.npy"), decomposition.PCA(3).fit_transform(x.astype(float)), atol=1e-3)


@pytest.mark.parametrize("form", ["csr", "csc", "coo", "bsr", "dia"])
def test_scipys_npz(command, tmp_path, cells, form):
    x = cells.X[:30, :40]
    sparse.save_npz(tmp_path / "x.npz", x.tobsr((2, 4)) if form == "bsr" else x.asformat(form))
    check_scores(command, tmp_path, "x.npz", x.toarray())


def test_numpys_npz(command, tmp_path, x, capfd):
    np.savez_compressed(tmp_path / "one.npz", x=np.asfortranarray(x), y=np.arange(200), names=["a"])
    check_scores(command, tmp_path, "one.npz", x)
    np.savez(tmp_path / "two.npz", train=x, test=x[:9])
    check_scores(command, tmp_path, "two.npz --layer test", x[:9])
    with pytest.raises(subprocess.CalledProcessError):
        command("fit pca two.npz")
    assert "'test', 'train'; choose one with --layer" in capfd.readouterr().err


@pytest.mark.parametrize("form", [sparse.csr_matrix, sparse.csc_matrix, lambda x: x.toarray()])
@pytest.mark.parametrize("compression", [None, "gzip", "lzf"])
def test_anndata_in_memory_and_streamed(command, tmp_path, cells, form, compression):
    expected = cells.X.toarray()
    cells.layers["counts"], cells.X = form(cells.X), None
    cells.write_h5ad(tmp_path / "x.h5ad", compression=compression)
    for memory in ["1G", "20K"]:
        check_scores(command, tmp_path, f"x.h5ad --layer counts --memory {memory}", expected)


def test_counts_to_scores_as_in_scanpy(command, tmp_path, cells):
    cells.write_h5ad(tmp_path / "x.h5ad")
    command("fit pca x.h5ad --normalize 10000 --log1p --top-variable 40 -k 5 --label kind --carry depth -o y.h5ad -m m")
    assert_allclose(
        lowdim.load(tmp_path / "m").transform(cells.X), (found := scanpy.read_h5ad(tmp_path / "y.h5ad")).obsm["X_pca"]
    )
    scanpy.pp.normalize_total(cells, target_sum=1e4)
    scanpy.pp.log1p(cells)
    cells.write_h5ad(tmp_path / "logged.h5ad")
    scanpy.pp.highly_variable_genes(cells, n_top_genes=40, subset=True)
    scanpy.pp.pca(cells, 5)

    assert_array_equal(found.var_names, cells.var_names)
    pd.testing.assert_frame_equal(found.obs, cells.obs, check_categorical=False, check_like=True)
    assert_allclose(found.obsm["X_pca"], cells.obsm["X_pca"], atol=1e-3)
    assert_allclose(found.varm["PCs"], cells.varm["PCs"], atol=1e-4)
    for name in ["variance", "variance_ratio"]:
        assert_allclose(found.uns["pca"][name], cells.uns["pca"][name], rtol=1e-5)
    command("fit pca logged.h5ad --top-variable 40 -k 5 -o z.h5ad")
    assert_array_equal(scanpy.read_h5ad(tmp_path / "z.h5ad").var_names, cells.var_names)


def test_scaled_cells_stay_sparse_and_obs_keeps_its_types(command, tmp_path, cells):
    cells.obs["cluster"] = pd.Categorical.from_codes(np.arange(200) % 12, [str(k) for k in range(12)])
    cells.obs["reads"] = 2**60 + np.arange(200)
    cells.obs["doublet"] = np.arange(200) % 7 == 0
    cells.write_h5ad(tmp_path / "x.h5ad")
    command(f"fit zscale x.h5ad --no-center --carry {','.join(cells.obs)} -o z.h5ad")
    found = scanpy.read_h5ad(tmp_path / "z.h5ad")
    pd.testing.assert_frame_equal(found.obs, cells.obs, check_categorical=False, check_index_type=False)
    assert list(found.obs["cluster"].cat.categories) == list(cells.obs["cluster"].cat.categories)
    assert found.X.nnz == cells.X.nnz
    deviations = cells.X.toarray().std(axis=0)
    assert_allclose(found.X.toarray() * deviations, cells.X.toarray(), rtol=1e-5)


def test_latent_semantic_analysis_as_in_scikit_learn(command, tmp_path, cells):
    datasets.dump_svmlight_file(cells.X, cells.obs["kind"].cat.codes, str(tmp_path / "x.txt"), comment="words")
    command("fit svd x.txt --tfidf -k 4 -o scores.npy")
    svd = decomposition.TruncatedSVD(4, algorithm="arpack")
    expected = svd.fit_transform(TfidfTransformer().fit_transform(cells.X.astype(float)))
    assert_allclose(np.load(tmp_path / "scores.npy"), expected, atol=1e-9)


@pytest.mark.parametrize(
    ("array", "place", "value", "phrase"),
    [
        ("indices", 5, 120, "index 120"),
        ("indptr", 3, 0, "fall"),
        ("indptr", -1, 10**9, "reach"),
        ("data", 0, np.nan, "--missing"),
    ],
)
def test_a_faulty_matrix_is_named(command, tmp_path, cells, capfd, array, place, value, phrase):
    cells.write_h5ad(tmp_path / "x.h5ad")
    with h5py.File(tmp_path / "x.h5ad", "r+") as file:
        file["X"][array][place] = value
    with pytest.raises(subprocess.CalledProcessError):
        command("fit pca x.h5ad")
    assert phrase in capfd.readouterr().err


def test_a_header_that_lies_allocates_nothing(command, tmp_path, capfd):
    with h5py.File(tmp_path / "x.h5ad", "w") as file:
        file.create_dataset("X", (10**7, 10**5), "f4", chunks=(10, 10))
    with pytest.raises(subprocess.CalledProcessError):
        command("fit pca x.h5ad")
    assert "holds only 0 bytes" in capfd.readouterr().err


@pytest.mark.parametrize("form", ["csr", "coo", "bsr", "dia"])
def test_a_damaged_npz_is_read_or_refused(command, tmp_path, cells, form):
    """The members are damaged before they are zipped, so that their checksums hold."""
    random = np.random.default_rng(0)
    sparse.save_npz(tmp_path / "whole.npz", cells.X[:4, :6].asformat(form))
    with zipfile.ZipFile(tmp_path / "whole.npz") as whole:
        members = {name: whole.read(name) for name in whole.namelist()}
    statuses = set()
    for _ in range(40):
        name = random.choice(list(members))
        damaged = bytearray(members[name])
        place = random.choice([*range(20, 70), *list(range(128, len(damaged))) * 4])
        damaged[place] = random.choice([0, 1, 57, 127, 255])
        with zipfile.ZipFile(tmp_path / "x.npz", "w") as archive:
            for own, data in (members | {name: damaged}).items():
                archive.writestr(own, data)
        try:
            statuses.add(command("fit zscale x.npz --device cpu -q").returncode)
        except subprocess.CalledProcessError as error:
            statuses.add(error.returncode)
    assert statuses == {0, 1}
