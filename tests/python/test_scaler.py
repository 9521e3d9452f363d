"""StandardScaler's batches, gaps and options, against NumPy."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

import lowdim


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array, sparse.csc_matrix])
@pytest.mark.parametrize("batches", [1, 7, 200])
@pytest.mark.parametrize("gap_share", [0, 0.2])
@pytest.mark.filterwarnings("ignore:.*have no values")
def test_any_batches_of_weighted_rows_with_gaps(x, device, form, batches, gap_share):
    random = np.random.default_rng(1)
    x[random.random(x.shape) < 0.3] = 0
    x[random.random(x.shape) < gap_share] = np.nan
    weights = (np.arange(len(x)) + 1) % 4
    scaler = lowdim.StandardScaler(with_mean=form is np.asarray, device=device)
    for rows in np.array_split(np.arange(len(x)), batches):
        scaler.partial_fit(form(x[rows]), sample_weight=weights[rows])

    copies = np.repeat(x, weights, axis=0)
    mean, deviation = np.nanmean(copies, axis=0), np.nanstd(copies, axis=0)
    assert_allclose([scaler.mean_, scaler.scale_, scaler.var_], [mean, deviation, deviation**2], rtol=1e-12)
    assert_array_equal(scaler.n_samples_seen_, np.isfinite(copies).sum(axis=0))
    scaled = scaler.transform(form(x))
    assert_allclose(sparse.coo_array(scaled).toarray(), (x - mean * scaler.with_mean) / deviation, atol=1e-12)
    assert_allclose(sparse.coo_array(scaler.inverse_transform(scaled)).toarray(), x, atol=1e-12)


@pytest.mark.parametrize("gap", [0, np.nan])
def test_batches_keep_extreme_and_constant_columns(gap):
    steps = np.arange(8.0)
    x = np.c_[1e15 + steps, 1e200 * steps, 1e-200 * steps, np.resize([0.3, 0.1 + 0.2], 8), np.r_[1, gap, steps[2:]]]
    scaler = lowdim.StandardScaler()
    for pair in np.split(x, [2, 3, 4, 6]):
        scaler.partial_fit(pair)
    assert_allclose(scaler.scale_[:4], [*(steps.std() * np.array([1, 1e200, 1e-200])), 1], rtol=1e-12)
    assert_allclose(scaler.transform(x)[:, 0], (steps - steps.mean()) / steps.std(), atol=1e-12)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_an_infinite_value_is_no_gap(x, form):
    scaler = lowdim.StandardScaler(with_mean=False).fit(x)
    x[0, 0], x[150, 2] = np.nan, np.inf
    for call in scaler.partial_fit, scaler.transform:
        with pytest.raises(ValueError, match="row 151, column 3"):
            call(form(x))
    assert scaler.n_samples_seen_ == 200


def test_centring_alone_is_saved(x, tmp_path):
    lowdim.StandardScaler(with_std=False).fit(x).save(tmp_path / "model")
    loaded = lowdim.load(tmp_path / "model")
    assert (loaded.with_std, loaded.scale_) == (False, None)
    assert_allclose(loaded.transform(x), x - x.mean(0), atol=1e-12)


def test_a_loaded_scaler_takes_more_rows_once_it_has_their_count(x, tmp_path):
    lowdim.StandardScaler().fit(x[:50]).save(tmp_path / "model")
    loaded = lowdim.load(tmp_path / "model")
    with pytest.raises(ValueError, match="n_samples_seen_"):
        loaded.partial_fit(x[50:])
    loaded.n_samples_seen_ = 50
    assert_allclose(loaded.partial_fit(x[50:]).scale_, x.std(0))


def test_without_a_copy_an_error_leaves_the_rows_whole():
    x = np.random.default_rng(0).normal(3, size=(100_000, 6))
    scaler, expected = lowdim.StandardScaler(copy=False), (x - x.mean(0)) / x.std(0)
    assert scaler.fit_transform(x) is x
    assert_allclose(x, expected, atol=1e-12)
    x[-1, 0] = expected[-1, 0] = np.inf
    with pytest.raises(ValueError, match="row 100000, column 1"):
        scaler.transform(x)
    assert_allclose(x, expected, atol=1e-12)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_constant_and_huge_columns_beside_a_gap(form):
    steps = np.arange(1000.0)
    x = np.c_[np.full(1000, 0.1), 1e200 * steps, np.r_[np.nan, steps[1:]]]
    assert_allclose(lowdim.StandardScaler(with_mean=False).fit(form(x)).scale_[:2], [1, 1e200 * steps.std()])
