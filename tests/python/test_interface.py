"""How the estimators behave among scikit-learn's tools, and towards their input."""

import copy
import inspect
import multiprocessing
import runpy
import signal
import threading
import time
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import sklearn
from numpy.testing import assert_allclose
from scipy import stats
from sklearn import decomposition, manifold, preprocessing, random_projection
from sklearn.base import clone
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

import lowdim

ESTIMATORS = {
    "zscale": lowdim.StandardScaler(),
    "pca": lowdim.PCA(),
    "svd": lowdim.TruncatedSVD(),
    "zscale --no-center": lowdim.StandardScaler(with_mean=False),
    "incremental": lowdim.IncrementalPCA(),
    "network": lowdim.AutoAssociativeNetwork(),
    "hadamard -k 2": lowdim.HadamardRandomProjection(2),
    "gaussian -k 2": lowdim.GaussianRandomProjection(2),
    "sparse -k 2": lowdim.SparseRandomProjection(2),
    "lle --neighbors 5": lowdim.LocallyLinearEmbedding(),
    "umap --epochs 30": lowdim.UMAP(n_epochs=30),
}


@pytest.mark.filterwarnings("ignore::lowdim.LowdimWarning")
@parametrize_with_checks([*ESTIMATORS.values(), lowdim.NearestNeighbors(), lowdim.PCA(missing="mean")])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    ("estimator", "phrase"),
    [
        (lowdim.StandardScaler(with_std="no"), "with_std is 'no'"),
        (lowdim.LocallyLinearEmbedding(eigen_solver="amg"), "eigen_solver is 'amg'"),
        (lowdim.NearestNeighbors(metric="minkowski", p=1), "p is 1"),
        (lowdim.TruncatedSVD(missing="fit"), "missing is 'fit'"),
        (lowdim.PCA(svd_solver="lobpcg"), "svd_solver is 'lobpcg'"),
        (lowdim.PCA(iterated_power="many"), "iterated_power is 'many'"),
        (lowdim.PCA(7), "`n_components` is 7"),
        (lowdim.PCA(1.5), "n_components is 1.5"),
        (lowdim.AutoAssociativeNetwork(batch_size=8), "no effect"),
        (lowdim.AutoAssociativeNetwork(split="ab"), "two or three shares"),
        (lowdim.PCA("all"), "n_components is 'all'"),
        (lowdim.PCA(device="gpu"), "`device` is 'gpu'"),
        (lowdim.IncrementalPCA(batch_size=0), "batch_size is 0"),
        (lowdim.LocallyLinearEmbedding(method="hessian"), "at least 6"),
        (lowdim.UMAP(metric="manhattan"), "metric is 'manhattan'"),
        (lowdim.SparseRandomProjection(2.5), "n_components is 2.5"),
    ],
)
def test_an_option_is_never_ignored(x, estimator, phrase):
    with pytest.raises(ValueError, match=phrase):
        estimator.fit(x)


@pytest.mark.parametrize("module", [decomposition, manifold, preprocessing, random_projection])
def test_every_parameter_of_scikit_learns_has_its_default(module):
    for name in set(lowdim.__all__) & set(dir(module)) - {"johnson_lindenstrauss_min_dim"}:
        theirs, ours = getattr(module, name), getattr(lowdim, name)
        assert theirs().get_params().items() <= ours().get_params().items()
        for method in {"fit", "partial_fit", "transform", "inverse_transform", "score"} & set(dir(theirs)):
            wanted, taken = (list(inspect.signature(getattr(kind, method)).parameters) for kind in (theirs, ours))
            assert taken[: len(wanted)] == wanted


def test_weights_are_routed(x):
    weights, y = np.arange(len(x)) % 3, x[:, 0]
    with sklearn.config_context(enable_metadata_routing=True):
        steps = [step.set_fit_request(sample_weight=True) for step in (lowdim.StandardScaler(), lowdim.PCA(2))]
        pipeline = make_pipeline(*steps, Ridge().set_fit_request(sample_weight=False))
        pca = pipeline.fit(x, y, sample_weight=weights)[1]
        unasked = make_pipeline(lowdim.PCA(2), Ridge().set_fit_request(sample_weight=True))
        assert_allclose(unasked.fit(x, y, sample_weight=weights)[0].mean_, x.mean(0))
    copies = np.repeat(x, weights, axis=0)
    assert_allclose(pca.explained_variance_ratio_, np.linalg.eigvalsh(np.corrcoef(copies.T))[:-3:-1] / 6)


def test_a_pca_of_no_components_is_all_noise(x, tmp_path, command):
    pca = lowdim.PCA(0).fit(x)
    pca.save(tmp_path / "model")
    command("info model --loadings loadings.csv --components components.csv")
    variance = x.var(axis=0, ddof=1).mean()
    for model in pca, lowdim.load(tmp_path / "model"):
        assert_allclose(model.inverse_transform(model.transform(x)), np.broadcast_to(x.mean(0), x.shape))
        assert_allclose(model.get_covariance(), variance * np.eye(6))
        assert_allclose(model.score_samples(x), stats.multivariate_normal(x.mean(0), variance).logpdf(x))


def test_any_layout_gives_the_same(x):
    expected = decomposition.PCA(2).fit_transform(x)
    unaligned = np.frombuffer(b" " + x.tobytes(), offset=1).reshape(x.shape)
    for rows in [
        np.asfortranarray(x),
        x[::-1].copy()[::-1],
        np.hstack([x, x])[:, :6],
        unaligned,
        x.astype(">f8"),
        x.tolist(),
    ]:
        assert_allclose(lowdim.PCA(2).fit_transform(rows), expected, atol=1e-9)


@pytest.mark.parametrize("dtype", [np.uint8, np.int8, np.float16, np.float32])
@pytest.mark.parametrize("arrange", [np.asarray, np.asfortranarray, pd.DataFrame, lambda x: x[::-1, ::2]])
def test_narrow_and_strided_arrays_go_in_without_a_copy(dtype, arrange):
    x = arrange(np.random.default_rng(0).integers(0, 100, (20_000, 60)).astype(dtype))
    expected = decomposition.PCA(2, svd_solver="full").fit(np.asarray(x, float))
    lowdim.PCA(2).fit_transform(x[:10])  # which imports what the checks need
    tracemalloc.start()
    pca = lowdim.PCA(2, device="cpu").fit(x)
    scores = pca.transform(x)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak - scores.nbytes < x.size / 2
    assert scores.dtype == (np.float32 if dtype is np.float32 else np.float64)
    assert_allclose(scores.var(axis=0, ddof=1), expected.explained_variance_, 1e-4 if dtype is np.float32 else 1e-10)


def test_an_error_has_its_subject_as_attributes():
    with pytest.raises(ValueError, match="`n_components` is 3") as too_many:
        lowdim.PCA(3).fit(np.eye(2))
    assert too_many.value.argument == "n_components"
    with pytest.raises(ValueError, match="row 2, column 1") as gap:
        lowdim.PCA().fit([[1, 2], [np.nan, 3]])
    assert (gap.value.argument, gap.value.row, gap.value.column) == (None, 1, 0)
    with pytest.raises(ValueError, match="row 4, column 2") as in_a_batch:
        lowdim.IncrementalPCA(batch_size=2).fit([[1, 2], [3, 5], [0, 1], [2, np.nan]])
    assert in_a_batch.value.row == 3


def test_rows_go_in_without_a_copy():
    rows = np.random.default_rng(0).random((100_000, 20), dtype=np.float32)[::2, :15]
    rows.flags.writeable = False
    tracemalloc.start()
    lowdim.PCA(2).fit(rows)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < rows.nbytes / 10


def test_frames_keep_their_names(x):
    frame = pd.DataFrame(x, columns=list("abcdef"), index=range(5, 205))
    pca = lowdim.PCA(2).set_output(transform="pandas")
    scores = pca.fit_transform(frame)
    assert list(scores.columns) == ["pca0", "pca1"]
    assert scores.index.equals(frame.index)
    assert list(lowdim.StandardScaler().fit(frame).get_feature_names_out()) == list("abcdef")
    with pytest.raises(ValueError, match="feature names"):
        pca.transform(frame[list("fedcba")])


@pytest.mark.filterwarnings("ignore::lowdim.LowdimWarning")
@pytest.mark.parametrize("method", [name for name in ESTIMATORS if name != "incremental"])
def test_model_files_pass_to_and_from_the_command(x, tmp_path, command, method):
    frame = pd.DataFrame(x, columns=list("abcdef"))
    frame[list("fedcba")].to_csv(tmp_path / "reversed.csv", index=False)
    frame.to_csv(tmp_path / "x.csv", index=False)
    ours = clone(ESTIMATORS[method]).fit(frame)
    ours.save(tmp_path / "ours")
    command("transform ours reversed.csv -o scores.npy")
    assert_allclose(np.load(tmp_path / "scores.npy"), ours.transform(frame), atol=1e-9)

    command(f"fit {method} x.csv -m theirs -o scores.npy --seed 3" + " --allow-disconnected" * ("lle" in method))
    theirs = lowdim.load(tmp_path / "theirs")
    assert type(theirs) is type(ours)
    assert list(theirs.feature_names_in_) == list("abcdef")
    assert_allclose(theirs.transform(frame), np.load(tmp_path / "scores.npy"), atol=1e-9)


def test_a_loaded_model_fills_as_the_command_does(tmp_path, command):
    (tmp_path / "x.csv").write_text("1,0\nNA,2\n5,4\n")
    command("fit zscale x.csv --missing mean -m model")
    with pytest.warns(lowdim.LowdimWarning, match="filled 1") as caught:
        assert_allclose(lowdim.load(tmp_path / "model").transform([[np.nan, 2]]), [[0, 0]])
    assert caught[0].filename == __file__


def test_incremental_pca_among_threads_copies_and_short_batches(x):
    shared = lowdim.IncrementalPCA(2)
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(shared.partial_fit, np.split(x, 8)))
    assert shared.n_samples_seen_ == 200
    assert copy.deepcopy(shared.set_params(n_components=4)).transform(x).shape == (200, 2)
    assert not hasattr(lowdim.IncrementalPCA(4).partial_fit(x[:2]), "components_")
    with pytest.warns(lowdim.LowdimWarning, match="score 0"):
        lowdim.IncrementalPCA(whiten=True).partial_fit(x[:, [0, 0]]).transform(x[:, [0, 0]])


@pytest.mark.parametrize("dtype", [np.float32, np.float64, np.int64])
def test_masked_cells_are_missing(x, dtype):
    masked = np.ma.masked_array((10 * x).astype(dtype))
    pca = lowdim.PCA(2).fit(masked)
    assert_allclose(pca.explained_variance_, lowdim.PCA(2).fit(masked.data).explained_variance_)
    masked[4, 1] = np.ma.masked
    for call in (lowdim.PCA().fit, lowdim.IncrementalPCA().partial_fit, pca.transform, lowdim.analyze):
        with pytest.raises(ValueError, match="row 5, column 2"):
            call(masked)


def test_a_fork_after_a_fit_can_fit():
    rows = np.random.default_rng(0).normal(size=(20_000, 50))
    expected = lowdim.PCA(2).fit_transform(rows)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert_allclose(pool.apply_async(lowdim.PCA(2).fit_transform, [rows]).get(timeout=60), expected)


def test_another_thread_runs_during_a_fit_and_ctrl_c_ends_it():
    def interrupt():
        time.sleep(0.3)
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    endless = lowdim.AutoAssociativeNetwork(min_gain=0, optimizer="sgd", learning_rate=1e-12, max_epochs=10**12)
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a job in the background starts with it ignored
    threading.Thread(target=interrupt).start()
    with pytest.raises(KeyboardInterrupt):
        endless.fit(np.random.default_rng(0).normal(size=(5000, 20)))
    assert not hasattr(endless, "encoder_")


def test_the_example_reaches_scikit_learns_accuracy():
    tune = runpy.run_path(str(Path(__file__).parents[2] / "examples/python/tune_digits.py"))["tune"]
    assert tune(lowdim.PCA())[0] >= tune(decomposition.PCA())[0] - 0.005


@pytest.mark.parametrize("estimator", [lowdim.AutoAssociativeNetwork(2), lowdim.PCA(2, svd_solver="randomized")])
def test_fit_transform_draws_from_a_generator_as_fit_does(x, estimator):
    one, other = (clone(estimator).set_params(random_state=np.random.RandomState(0)) for _ in range(2))
    assert np.array_equal(one.fit_transform(x), other.fit(x).transform(x))
