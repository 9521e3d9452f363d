"""Gaps, weights and diagnostics, against NumPy."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose

import lowdim


@pytest.fixture
def weights(x):
    return np.arange(len(x)) % 4


def test_weights_are_copies(x, weights, device):
    copies = np.repeat(x, weights, axis=0)
    pca = lowdim.PCA(device=device).fit(x, sample_weight=weights)
    assert_allclose(pca.explained_variance_, np.linalg.eigvalsh(np.cov(copies.T))[::-1], rtol=1e-9)
    assert_allclose(lowdim.StandardScaler(device=device).fit(x, sample_weight=weights).scale_, copies.std(0))


def test_weights_that_sum_to_1_are_numpys(x, weights, device):
    pca = lowdim.PCA(device=device).fit(x, sample_weight=weights / weights.sum())
    assert_allclose(pca.explained_variance_, np.linalg.eigvalsh(np.cov(x.T, aweights=weights))[::-1], rtol=1e-9)
    with pytest.raises(ValueError, match="negative"):
        pca.fit(x, sample_weight=weights - 1)


def test_gaps_are_filled_by_a_model_that_was_saved(device, tmp_path):
    random = np.random.default_rng(1)
    whole = random.normal(size=(300, 2)) @ random.normal(size=(2, 12)) + 0.01 * random.normal(size=(300, 12)) + 7
    x = np.where(random.random(whole.shape) < 0.15, np.nan, whole)
    with pytest.raises(ValueError, match="missing"):
        lowdim.PCA(2, device=device).fit(x)
    pca = lowdim.PCA(2, missing="fit", device=device).fit(x[:200])
    pca.save(tmp_path / "model")
    for model in pca, lowdim.load(tmp_path / "model", device=device), pickle.loads(pickle.dumps(pca)):
        filled = model.fill(x[200:])
        assert_allclose(filled, whole[200:], atol=0.1)
        assert_allclose(model.transform(x[200:]), (filled - pca.mean_) @ pca.components_.T, atol=1e-9)
    assert lowdim.analyze(x, missing="fit", device=device).dimension.value == 2


def test_shares_and_outliers_are_their_formulas(x, device):
    pca = lowdim.PCA(2, rotate="varimax", limits=True, device=device).fit(x)
    scores = pca.transform(x)
    assert_allclose(pca.correlations_, np.corrcoef(scores.T, x.T)[:2, 2:], atol=1e-9)
    assert_allclose(pca.cos2_, pca.correlations_**2)
    assert_allclose(pca.loadings_, pca.correlations_ * x.std(0, ddof=1))
    assert_allclose(pca.contributions_.sum(1), 1)
    assert_allclose(pca.row_shares(x).contributions, scores**2 / (scores**2).sum(0))

    x[3, 4] += 100
    found, scores = pca.outliers(x), pca.transform(x)
    assert_allclose(found.t2, (scores**2 / pca.explained_variance_).sum(1))
    assert_allclose(found.q, ((x - pca.inverse_transform(scores)) ** 2).sum(1))
    assert found.outside[3] and found.outside.sum() < 12
    assert pca.outlier_causes(x[3:4]).q.argmax() == 4
