"""The estimators' numbers, against scikit-learn's and NumPy's."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn import datasets, decomposition, manifold, preprocessing, random_projection

import lowdim

PCA_ATTRIBUTES = [
    "components_",
    "explained_variance_",
    "explained_variance_ratio_",
    "singular_values_",
    "mean_",
    "noise_variance_",
    "n_components_",
]


def assert_same(ours, theirs, names, tolerance=1e-8):
    for name in names:
        assert_allclose(getattr(ours, name), getattr(theirs, name), atol=tolerance, err_msg=name)


def test_scaler(x, device):
    x[:, 2] = 7
    ours, theirs = lowdim.StandardScaler(device=device), preprocessing.StandardScaler()
    assert_allclose(ours.fit_transform(x), theirs.fit_transform(x), atol=1e-12)
    assert_same(ours, theirs, ["mean_", "scale_", "var_", "n_samples_seen_"])
    assert_allclose(ours.inverse_transform(ours.transform(x)), x)


@pytest.mark.parametrize("count", [np.int64(3), 0.9, "mle"])
@pytest.mark.parametrize("solver", ["auto", "full"])
def test_pca(x, device, count, solver):
    ours = lowdim.PCA(count, svd_solver=solver, device=device).fit(x)
    theirs = decomposition.PCA(count, svd_solver="full").fit(x)
    assert_same(ours, theirs, [*PCA_ATTRIBUTES, "n_samples_"])
    assert_allclose(ours.transform(x), theirs.transform(x), atol=1e-8)
    assert_allclose(ours.score_samples(x), theirs.score_samples(x))
    assert_allclose(ours.get_covariance(), theirs.get_covariance())
    assert_allclose(ours.get_precision(), theirs.get_precision())


def test_pca_whitens_standardizes_and_iterates(x, device):
    ours = lowdim.PCA(2, whiten=True, svd_solver="randomized", tol=1e-10, standardize=True, device=device)
    assert_allclose(
        ours.fit_transform(x), decomposition.PCA(2, whiten=True).fit_transform(preprocessing.scale(x)), atol=1e-8
    )


def test_incremental_pca_is_exact_and_resumes_from_a_pickle(x, device):
    ours = lowdim.IncrementalPCA(3, device=device).partial_fit(x[:1]).partial_fit(x[1:90])
    assert ours.components_.shape == (3, 6)
    ours = pickle.loads(pickle.dumps(ours))
    with pytest.raises(ValueError, match="NaN"):
        ours.partial_fit(x * np.nan)
    ours.set_params(n_components=4).partial_fit(x[90:])
    exact = decomposition.PCA(4).fit(x)
    assert_same(ours, exact, PCA_ATTRIBUTES)
    assert_same(lowdim.IncrementalPCA(4, batch_size=33, device=device).fit(x), exact, PCA_ATTRIBUTES)
    assert ours.n_samples_seen_ == 200
    assert_allclose(ours.var_, x.var(axis=0))


@pytest.mark.parametrize(
    "kind", [lowdim.GaussianRandomProjection, lowdim.SparseRandomProjection, lowdim.HadamardRandomProjection]
)
def test_projection_multiplies_by_its_components(device, kind):
    x = np.random.default_rng(0).normal(size=(20, 300))
    ours = kind(30, compute_inverse_components=True, random_state=1, device=device).fit(x)
    matrix = ours.components_ @ np.eye(300)
    assert_allclose(ours.transform(x), x @ matrix.T, atol=1e-10)
    assert_allclose(ours.inverse_components_, np.linalg.pinv(matrix), atol=1e-10)
    assert not np.allclose(kind(30).fit_transform(x), kind(30).fit_transform(x))


def test_johnson_lindenstrauss():
    for rows, eps in [(1e6, 0.5), ([1e4, 1e5], 0.1), (5000, [0.1, 0.5])]:
        assert_allclose(
            lowdim.johnson_lindenstrauss_min_dim(rows, eps=eps),
            random_projection.johnson_lindenstrauss_min_dim(rows, eps=eps),
        )


def test_lle(device):
    roll = datasets.make_swiss_roll(400, random_state=0)[0]
    ours = lowdim.LocallyLinearEmbedding(n_neighbors=12, device=device).fit(roll[:350])
    theirs = manifold.LocallyLinearEmbedding(n_neighbors=12, eigen_solver="dense").fit(roll[:350])
    signs = np.sign(np.sum(ours.embedding_ * theirs.embedding_, axis=0))
    assert_allclose(ours.embedding_ * signs, theirs.embedding_, atol=1e-5)
    assert_allclose(ours.transform(roll[350:]) * signs, theirs.transform(roll[350:]), atol=1e-5)
    with pytest.warns(lowdim.LowdimWarning, match="n_neighbors"):
        ours.fit(np.vstack([roll[:50], roll[:50] + 1000]))


def test_noisy_data_and_an_automatic_count(device):
    random = np.random.default_rng(0)
    x = random.normal(size=(2000, 4)) @ random.normal(size=(4, 16)) + random.normal(size=(2000, 16))
    x = np.column_stack([x, random.normal(size=2000)]) * np.geomspace(0.1, 100, 17)
    x[7, 2] = -9999
    with pytest.warns(lowdim.LowdimWarning, match="row 8 is far"):
        analysis = lowdim.analyze(x, device=device)
    assert (analysis.dimension.spectrum, analysis.dimension.value, analysis.dimension.range) == (4, 5, (4, 5))
    assert (analysis.outlier_rows, analysis.independent_columns) == ([7], [16])
    assert analysis.held_out_mse[4] < analysis.held_out_mse[3]
    assert 0.2 < analysis.noise_share < 0.4
    with pytest.warns(lowdim.LowdimWarning, match="row 8 is far"):
        scores = lowdim.PCA("auto", device=device).fit_transform(x)
    expected = lowdim.PCA(5, standardize=True, device=device).fit(np.delete(x, 7, axis=0)).transform(x)
    assert_allclose(scores, expected, atol=1e-6)


def test_analysis_and_network(device):
    random = np.random.default_rng(0)
    x = random.normal(size=(1000, 3)) @ random.normal(size=(3, 10)) + 0.01 * random.normal(size=(1000, 10))
    analysis = lowdim.analyze(x, split=(0.6, 0.2, 0.2), device=device)
    assert analysis.dimension[:3] == (3, True, 3)
    assert analysis.dimension.manifold == pytest.approx(3, abs=0.5)
    assert_allclose(analysis.network.inverse_transform(analysis.network.transform(x)), x, atol=0.1)
    assert lowdim.AutoAssociativeNetwork(2, device=device).fit_transform(x).shape == (1000, 2)
