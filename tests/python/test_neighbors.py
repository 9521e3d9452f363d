"""The search, the scores and the embeddings, against scikit-learn."""

import pickle

import numpy as np
import pyarrow.parquet
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.linalg import subspace_angles
from scipy.sparse import csr_array
from sklearn import datasets, manifold, neighbors

import lowdim

VECTORS = (np.random.default_rng(0).normal(size=(400, 24)) + 1) * 0.85 ** np.arange(24)


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
def test_neighbours(metric):
    ours = pickle.loads(pickle.dumps(lowdim.NearestNeighbors(metric=metric).fit(VECTORS[:300])))
    theirs = neighbors.NearestNeighbors(metric=metric).fit(VECTORS[:300])
    for queries in None, VECTORS[300:]:
        assert_allclose(ours.kneighbors(queries), theirs.kneighbors(queries), atol=1e-12)
        assert (ours.kneighbors_graph(queries, 3) != theirs.kneighbors_graph(queries, 3)).nnz == 0


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
def test_trustworthiness(metric):
    expected = manifold.trustworthiness(VECTORS, VECTORS[:, :2], n_neighbors=10, metric=metric)
    for x in VECTORS, csr_array(VECTORS):
        assert lowdim.score_neighbors(VECTORS[:, :2], x, metric=metric).trustworthiness == pytest.approx(expected)
    pca = lowdim.PCA(3).fit(VECTORS)
    assert lowdim.score_neighbors(pca, VECTORS) == lowdim.score_neighbors(pca.transform(VECTORS), VECTORS)


def test_a_size_by_its_recall():
    svd = lowdim.TruncatedSVD(recall=0.9, metric="dot").fit(VECTORS)
    assert min(size.n_components for size in svd.recall_curve_ if size.recall >= 0.9) == svd.n_components_
    assert lowdim.score_neighbors(svd, VECTORS, metric="dot").recall == pytest.approx(0.92, abs=0.05)
    with pytest.raises(ValueError, match="the method is svd"):
        lowdim.PCA(recall=0.9, metric="dot").fit(VECTORS)
    with pytest.raises(ValueError, match="only one"):
        lowdim.PCA(3, recall=0.9).fit(VECTORS)


@pytest.mark.parametrize("kind", [lowdim.PCA, lowdim.IncrementalPCA, lowdim.TruncatedSVD])
def test_first_components(kind):
    longer = kind(5).fit(VECTORS)
    assert_allclose(longer.truncated(2).transform(VECTORS), longer.transform(VECTORS)[:, :2], atol=1e-12)
    assert len(longer.components_) == 5


@pytest.mark.parametrize(("method", "angle"), [("modified", 1e-6), ("ltsa", 1e-6), ("hessian", 1e-2)])
def test_kinds_of_lle(method, angle):
    roll, _ = datasets.make_swiss_roll(1500, random_state=0)
    both = {"n_neighbors": 12, "method": method, "random_state": 0}
    theirs = manifold.LocallyLinearEmbedding(**both).fit_transform(roll)
    assert subspace_angles(lowdim.LocallyLinearEmbedding(**both).fit_transform(roll), theirs).max() < angle


def test_umap(tmp_path):
    x, digits = datasets.load_digits(return_X_y=True)
    umap = lowdim.UMAP(min_dist=0.2, random_state=3).fit(x[:1400])
    vote = neighbors.KNeighborsClassifier(10).fit(umap.embedding_, digits[:1400])
    assert vote.score(umap.transform(x[1400:]), digits[1400:]) > 0.92
    assert manifold.trustworthiness(x[:1400], umap.embedding_, n_neighbors=10) > 0.98
    umap.save(tmp_path / "model")
    assert_array_equal(lowdim.load(tmp_path / "model").set_params(n_jobs=1).fit_transform(x[:1400]), umap.embedding_)


def test_float16_is_numpys(tmp_path, command):
    np.save(tmp_path / "x.npy", VECTORS)
    for output in "y.npy", "half.npy --float16", "half.parquet --float16":
        command(f"fit svd x.npy -o {output}")
    expected = np.load(tmp_path / "y.npy").astype(np.float16)
    assert_array_equal(np.load(tmp_path / "half.npy"), expected, strict=True)
    assert_array_equal(
        pyarrow.parquet.read_table(tmp_path / "half.parquet").to_pandas().to_numpy(), expected, strict=True
    )
