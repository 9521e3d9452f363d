"""The short way from a few rows to their scores gives what the long way gives, errors included."""

import numpy as np
import pandas as pd
import pytest
import sklearn
from numpy.testing import assert_allclose
from scipy import sparse

import lowdim


@pytest.fixture
def pca(x):
    return lowdim.PCA(3).fit(x)


def by_hand(pca, rows):
    return (np.asarray(rows, np.float64) - pca.mean_) @ pca.components_.T


def packed(x):
    return np.frombuffer(b"\0" + x.tobytes(), x.dtype, offset=1).reshape(x.shape)


FORMS = {
    "one row": lambda x: x[:1],
    "float32": lambda x: x[:5].astype(np.float32),
    "strided": lambda x: x[::7],
    "reversed": lambda x: x[::-1],
    "repeated": lambda x: np.broadcast_to(x[0], (4, 6)),
    "by columns": np.asfortranarray,
    "packed": packed,
    "byte-swapped": lambda x: x.astype(">f8"),
    "integers": lambda x: x.astype(int),
    "list": lambda x: x.tolist(),
    "many": lambda x: np.tile(x, (3000, 1)),
}


@pytest.mark.parametrize("form", FORMS)
def test_any_rows_get_their_scores_with_and_without_out(pca, x, form):
    rows = FORMS[form](x)
    scores = pca.transform(rows)
    assert scores.dtype == (np.float32 if form == "float32" else np.float64)
    assert_allclose(scores, by_hand(pca, rows), atol=1e-5)
    wider = np.full((len(rows), 5), np.nan, scores.dtype)
    out = wider[:, 1:4]
    assert pca.transform(rows, out=out) is out
    assert_allclose(out, scores, atol=1e-5)
    assert np.isnan(wider[:, [0, 4]]).all()


@pytest.mark.parametrize("dtype", [np.uint8, np.float16])
def test_narrow_rows_may_have_float32_scores(pca, x, dtype):
    rows = x.astype(dtype)
    assert_allclose(pca.transform(rows, out=np.empty((200, 3), np.float32)), by_hand(pca, rows), atol=1e-5)


def test_out_takes_the_scores_of_sparse_rows(pca, x):
    assert_allclose(pca.transform(sparse.csr_array(x), out=np.empty((200, 3))), by_hand(pca, x), atol=1e-9)


@pytest.mark.parametrize(
    ("out", "words"),
    [
        (np.empty((2, 4)), "must be 2 × 3"),
        (np.empty(6), "two axes"),
        (np.empty((2, 3), np.float32), "must be float64"),
        (np.empty((2, 3), int), "float32 or float64"),
        (np.empty((2, 3), order="F"), "contiguous"),
        (np.broadcast_to(0.0, (2, 3)), "writable"),
        ([[0.0] * 3] * 2, "NumPy array"),
    ],
)
def test_a_wrong_out_is_named(pca, x, out, words):
    with pytest.raises((ValueError, TypeError), match=words):
        pca.transform(x[:2], out=out)


@pytest.mark.parametrize("options", [{}, {"out": np.empty((2, 3))}])
def test_bad_rows_are_named(pca, x, options):
    with pytest.raises(ValueError, match="5 (features|columns)"):
        pca.transform(x[:2, :5], **options)
    x[1, 2] = np.inf
    with pytest.raises(ValueError, match="row 2, column 3"):
        pca.transform(x[:2], **options)


def test_the_input_is_never_the_output(x):
    with pytest.raises(ValueError, match="overlaps"):
        lowdim.StandardScaler().fit(x).transform(x, out=x)


def test_names_and_data_frames_are_not_skipped(pca, x):
    with sklearn.config_context(transform_output="pandas"):
        assert isinstance(pca.transform(x[:1]), pd.DataFrame)
    assert isinstance(pca.set_output(transform="pandas").transform(x[:1]), pd.DataFrame)
    with pytest.warns(UserWarning, match="feature names"):
        lowdim.PCA(3).fit(pd.DataFrame(x, columns=list("abcdef"))).transform(x[:1])
