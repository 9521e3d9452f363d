"""Fitted attributes follow the rows' precision, and what is assigned to them or written into them takes effect."""

import copy
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.base import clone

import lowdim


@pytest.mark.parametrize("dtype", [np.float32, np.float64, np.uint8])
@pytest.mark.parametrize(
    ("estimator", "names"),
    [
        (lowdim.PCA(2), "components_ mean_ explained_variance_ singular_values_ loadings_"),
        (lowdim.IncrementalPCA(2), "components_ var_"),
        (lowdim.TruncatedSVD(), "components_ explained_variance_ratio_"),
        (lowdim.GaussianRandomProjection(2, compute_inverse_components=True), "components_ inverse_components_"),
        (lowdim.SparseRandomProjection(2, density=1), "components_"),
        (lowdim.LocallyLinearEmbedding(n_neighbors=12), "embedding_"),
    ],
)
def test_precision_follows_the_rows(x, estimator, names, dtype):
    fitted = pickle.loads(pickle.dumps(clone(estimator).fit(x.astype(dtype))))
    for name in names.split():
        assert getattr(fitted, name).dtype == (np.float32 if dtype is np.float32 else np.float64)


def flip_in_place(pca):
    pca.components_[0] *= -1


def flip_through_a_view(pca):
    row = pca.components_[0]
    pca.transform(np.zeros((1, 6)))
    row *= -1


def flip_by_assignment(pca):
    pca.components_ = pca.components_ * [[-1], [1], [1]]


@pytest.mark.parametrize("flip", [flip_in_place, flip_through_a_view, flip_by_assignment])
def test_a_flipped_component_is_still_a_pca(x, device, flip, tmp_path):
    pca = lowdim.PCA(3, whiten=True, device=device).fit(x)
    scores, likelihood, untouched = pca.transform(x), pca.score(x), copy.copy(pca)
    flip(pca)
    pca.save(tmp_path / "model")
    for model in pca, pickle.loads(pickle.dumps(pca)), lowdim.load(tmp_path / "model"):
        assert_allclose(model.transform(x), scores * [-1, 1, 1], atol=1e-9)
        assert model.score(x) == pytest.approx(likelihood)
    assert_allclose(untouched.transform(x), scores)
    assert_allclose(pca.fit(x).transform(x), scores)


@pytest.mark.parametrize("whiten", [False, True])
def test_any_weights_serve_the_transforms(x, device, whiten, tmp_path):
    pca = lowdim.PCA(3, whiten=whiten, device=device).fit(x)
    pca.components_ = weights = np.arange(12.0).reshape(2, 6)
    pca.mean_ = mean = np.ones(6)
    pca.explained_variance_ = [4, 9]
    deviations = np.array([2, 3]) if whiten else 1
    scores = (x - mean) @ weights.T / deviations
    assert_allclose(pca.transform(x), scores)
    assert_allclose(pca.inverse_transform(scores), scores * deviations @ weights + mean)
    with pytest.raises(ValueError, match="those of no PCA"):
        pca.score(x)
    with pytest.raises(ValueError, match="cannot be saved"):
        pca.save(tmp_path / "model")
    pca.mean_ = np.ones(5)
    with pytest.raises(ValueError, match="5 means"):
        pca.transform(x)


def test_a_rotated_pca_follows_its_components(x):
    pca = lowdim.PCA(3, rotate="varimax").fit(x)
    scores = pca.transform(x)
    flip_in_place(pca)
    assert_allclose(pca.transform(x), scores * [-1, 1, 1], atol=1e-9)


def test_attributes_alone_make_a_model(x):
    pca, scaler, projection = lowdim.PCA(), lowdim.StandardScaler(), lowdim.GaussianRandomProjection()
    pca.components_, pca.mean_ = np.eye(6)[:2], x[0]
    scaler.mean_, scaler.scale_ = list(x[0]), x[1]
    projection.components_ = x[:9]
    assert_allclose(pca.transform(x), (x - x[0])[:, :2])
    assert_allclose(scaler.transform(x), (x - x[0]) / x[1])
    assert_allclose(projection.transform(x), x @ x[:9].T)
    assert_allclose(projection.inverse_transform(x @ x[:9].T), x)


def test_no_edit_is_lost_in_silence(x):
    batches = lowdim.IncrementalPCA(2).fit(x)
    batches.n_samples_seen_ = 10
    with pytest.raises(ValueError, match="n_samples_seen_ has been changed"):
        batches.partial_fit(x)
    with pytest.raises(ValueError, match="read-only"):
        lowdim.GaussianRandomProjection(2).fit(x).components_[0] = 0


def test_components_that_are_no_pcas_have_no_density(x):
    pca = lowdim.PCA(4).fit(x)
    for components in pca.components_[[2, 0]], pca.components_ + 0.6 * pca.components_[[1, 0, 3, 2]]:
        pca.components_ = components / np.linalg.norm(components, axis=1, keepdims=True)
        with pytest.raises(ValueError, match="those of no PCA"):
            pca.score(x)


def test_switches_are_read_by_each_transform(x):
    for pca in lowdim.PCA(2).fit(x), lowdim.IncrementalPCA(2).fit(x):
        assert_allclose(pca.set_params(whiten=True).transform(x).std(axis=0, ddof=1), 1)
        assert_allclose(pca.set_params(whiten=False).transform(x).var(axis=0, ddof=1), pca.explained_variance_)
    scaler = lowdim.StandardScaler(with_std=False).fit(x)
    assert_allclose(scaler.set_params(with_mean=False, with_std=True).transform(x), x / x.std(0))


def test_a_scaler_can_be_cut_down_to_some_columns(x):
    scaler = lowdim.StandardScaler().fit(x)
    scaler.mean_, scaler.scale_ = scaler.mean_[:1], scaler.scale_[:1]
    assert_allclose(scaler.inverse_transform([[2]]), [[x[:, 0].mean() + 2 * x[:, 0].std()]])


def test_fit_transform_heeds_a_subclass(x):
    class Pareto(lowdim.StandardScaler):
        def fit(self, X, y=None):
            self.scale_ = np.sqrt(super().fit(X).scale_)
            return self

    assert_allclose(Pareto().fit_transform(x).std(0), np.sqrt(x.std(0)))


def test_a_pickle_from_before_a_parameter_gets_its_default(x):
    older = lowdim.PCA(2).fit(x)
    del older.limits, older.recall
    assert pickle.loads(pickle.dumps(older)).get_params() == lowdim.PCA(2).get_params()
