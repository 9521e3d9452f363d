"""SciPy's sparse matrices, against scikit-learn on the same values."""

import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn import decomposition, preprocessing

import lowdim


@pytest.fixture
def counts():
    random = np.random.default_rng(0)
    return random.poisson(0.15, (80, 24)) * np.arange(1, 25)


@pytest.mark.parametrize("kind", [sparse.csr_matrix, sparse.csc_array, sparse.coo_array, sparse.lil_matrix])
@pytest.mark.parametrize("dtype", [np.int64, np.float32, np.uint8])
def test_pca_and_svd_are_scikit_learns(counts, kind, dtype, device):
    x = kind(counts.astype(dtype))
    for ours, theirs in [
        (lowdim.PCA(4, svd_solver="arpack", device=device), decomposition.PCA(4)),
        (lowdim.IncrementalPCA(4, batch_size=30, device=device), decomposition.PCA(4)),
        (lowdim.TruncatedSVD(4, device=device), decomposition.TruncatedSVD(4, algorithm="arpack")),
    ]:
        scores = ours.fit_transform(x)
        assert scores.dtype == (np.float32 if dtype is np.float32 else np.float64)
        assert_allclose(scores, theirs.fit_transform(counts.astype(float)), atol=1e-4)
        assert_allclose(ours.explained_variance_ratio_, theirs.explained_variance_ratio_, rtol=1e-6)


@pytest.mark.parametrize("kind", [sparse.csr_matrix, sparse.csc_array])
def test_scaling_and_sparse_projections_stay_sparse(counts, kind, device):
    x = kind(counts)
    ours, theirs = lowdim.StandardScaler(with_mean=False, device=device), preprocessing.StandardScaler(with_mean=False)
    scores = ours.fit_transform(x)
    assert type(scores) is kind
    assert_allclose(scores.toarray(), theirs.fit_transform(counts))
    assert_allclose(ours.mean_, theirs.mean_)
    assert_allclose(ours.inverse_transform(scores).toarray(), counts)
    with pytest.raises(ValueError, match="with_mean=False"):
        lowdim.StandardScaler().fit(x)

    projection = lowdim.SparseRandomProjection(5, random_state=0, device=device)
    assert_allclose(projection.fit_transform(x).toarray(), counts @ projection.components_.T, atol=1e-12)


@pytest.mark.parametrize("form", ["csr", "csc"])
def test_the_arrays_are_neither_copied_nor_changed(form):
    x = sparse.random_array((20_000, 100), density=0.1, format=form, rng=0)
    x.indices[:2], x.has_sorted_indices = x.indices[1::-1].copy(), False
    before = x.indices.copy()
    tracemalloc.start()
    lowdim.PCA(2, device="cpu").fit(x)
    assert tracemalloc.get_traced_memory()[1] < x.data.nbytes / 4
    tracemalloc.stop()
    assert (x.indices == before).all()


def test_a_damaged_matrix_is_refused(counts):
    x = sparse.csr_array(counts)
    x.indices[-1] = 24
    with pytest.raises(ValueError, match="row 80 has the index 24"):
        lowdim.PCA(2).fit(x)
