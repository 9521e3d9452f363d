"""Streams, mapped files, tensors and data frames give what an array gives, and errors in their own terms."""

import subprocess
import sys
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.dataset
import pyarrow.parquet as pq
import pytest
from numpy.testing import assert_allclose
from sklearn.base import clone

import lowdim
from lowdim import _sources

NAMES = list("abcdef")


def variances(x):
    return np.linalg.eigvalsh(np.cov(x.T))[::-1]


@pytest.fixture(params=["in memory", "on disk"])
def either_way(request, monkeypatch):
    if request.param == "on disk":
        monkeypatch.setattr(_sources, "_MOST_HELD_BYTES", 1000)


STREAMS = {
    "table": pq.read_table,
    "reader": lambda path: pq.read_table(path).to_reader(max_chunksize=7),
    "file": pq.ParquetFile,
    "batches": lambda path: pq.ParquetFile(path).iter_batches(30),
    "data set": pyarrow.dataset.dataset,
    "duckdb": lambda path: pytest.importorskip("duckdb").read_parquet(str(path)),
}


@pytest.mark.parametrize("kind", STREAMS)
def test_a_stream_gives_its_rows_and_names(x, device, tmp_path, either_way, kind):
    pq.write_table(pa.table(list(x.T), names=NAMES), tmp_path / "x.parquet", row_group_size=64)
    pca = lowdim.PCA(device=device)
    scores = pca.fit_transform(STREAMS[kind](tmp_path / "x.parquet"))
    assert_allclose(pca.explained_variance_, variances(x))
    assert_allclose(scores @ pca.components_ + pca.mean_, x)
    assert list(pca.feature_names_in_) == NAMES


@pytest.mark.filterwarnings("ignore::lowdim.LowdimWarning")
@pytest.mark.parametrize(
    "estimator",
    [
        lowdim.StandardScaler(),
        lowdim.PCA(2, missing="fit"),
        lowdim.TruncatedSVD(missing="mean"),
        lowdim.AutoAssociativeNetwork(2, missing="drop", random_state=0),
        lowdim.SparseRandomProjection(3, missing="drop", random_state=0),
        lowdim.LocallyLinearEmbedding(n_neighbors=12, missing="mean"),
    ],
)
def test_lists_nulls_and_other_types_reach_every_method(x, either_way, estimator):
    x[:, 4:] = x[:, 4:].round()
    x[5, :3] = x[9, 3] = np.nan
    table = pa.table(
        {
            "v": [None if i == 5 else list(row) for i, row in enumerate(x[:, :3])],
            "w": pa.array(x[:, 3], from_pandas=True),
            "count": x[:, 4].astype(np.int16),
            "price": [Decimal(int(value)) for value in x[:, 5]],
        }
    )
    scores = estimator.fit_transform(table.to_reader(max_chunksize=33))
    assert_allclose(scores, clone(estimator).fit_transform(x), atol=1e-9)
    assert list(estimator.feature_names_in_) == ["v[0]", "v[1]", "v[2]", "w", "count", "price"]


@pytest.mark.parametrize(
    ("stream", "words"),
    [
        (pa.table({"a": [1, 2], "id": ["7", "8"]}), "column 'id' holds string"),
        (pa.table({"v": [[1, 2], [3, 4], [5]]}), "row 3 .* has 1 values in column 'v'"),
        (pa.table({"a": [1, 2, 4], "b": [1, None, 2]}), "row 2, column 'b' .*NaN"),
        (iter([pa.record_batch({"a": [1, 2]}), pa.record_batch({"b": [1, 2]})]), "columns change at row 3"),
        (iter([]), "only once"),
    ],
)
def test_a_bad_stream_is_named(stream, words):
    with pytest.raises(ValueError, match=words):
        lowdim.PCA(1).fit(stream)


LIMITED = """
import resource, sys
import numpy as np, pyarrow as pa, lowdim

block = np.random.default_rng(0).integers(0, 100, (10_000, 40)) * np.arange(1, 41)
if sys.argv[1] == "stream":
    batch = pa.record_batch(list(block.T * 1.0), names=list(map(str, range(40))))
    rows = lambda copies: pa.RecordBatchReader.from_batches(batch.schema, [batch] * copies)
else:
    with open("x", "wb") as file:
        file.writelines(block.astype(sys.argv[1]).tobytes() for _ in range(100))
    rows = lambda copies: np.memmap("x", sys.argv[1], "r", shape=(10_000 * copies, 40))
lowdim.PCA(2).fit(rows(12))
used = next(int(line.split()[1]) for line in open("/proc/self/status") if line.startswith("VmData")) * 1024
resource.setrlimit(resource.RLIMIT_DATA, (used + 120_000_000,) * 2)
found = lowdim.PCA(2).fit(rows(100)).explained_variance_
np.testing.assert_allclose(found, np.linalg.eigvalsh(np.cov(block.T, ddof=0))[:-3:-1], rtol=1e-5)
"""


@pytest.mark.parametrize("kind", ["stream", "float64", "int16"])
def test_320_mb_of_rows_need_less_than_120(tmp_path, kind):
    subprocess.run([sys.executable, "-c", LIMITED, kind], cwd=tmp_path, check=True)


@pytest.mark.parametrize("kind", ["float32", "float64", "bfloat16", "int64", "sparse", "tracked"])
def test_a_tensor_gives_tensors(x, kind):
    torch = pytest.importorskip("torch")
    rows = torch.tensor(x, dtype=getattr(torch, kind) if kind not in ("sparse", "tracked") else None)
    expected = variances(rows.double().numpy())
    rows = rows.to_sparse() if kind == "sparse" else rows.requires_grad_(kind == "tracked")
    pca = lowdim.PCA()
    scores = pca.fit_transform(rows, sample_weight=torch.ones(200))
    assert_allclose(scores.var(0).numpy(), expected, rtol=1e-4)
    assert isinstance(pca.inverse_transform(scores), torch.Tensor)
    assert torch.allclose(pca.transform(rows, out=torch.empty_like(scores)), scores, atol=1e-4)


@pytest.fixture
def frame(x):
    return pd.DataFrame(x, columns=NAMES, index=[f"r{i}" for i in range(len(x))])


def test_an_error_about_a_frame_has_its_labels(frame):
    pca = lowdim.PCA(2).fit(frame)
    frame.loc["r7", "c"] = np.inf
    calls = [lowdim.PCA().fit, lowdim.StandardScaler().fit, lowdim.IncrementalPCA(batch_size=5).fit, lowdim.UMAP().fit]
    calls += [lowdim.NearestNeighbors().fit, lowdim.analyze, pca.transform, pca.score, pca.reconstruction_error]
    for call in calls:
        with pytest.raises(ValueError, match="row labelled 'r7', column 'c' is") as caught:
            call(frame)
        assert (caught.value.row, caught.value.column) == (7, 2)

    frame.loc["r3", "a"] = np.nan
    with pytest.raises(ValueError, match="labelled 'r7', column 'c'"), pytest.warns(match="left out 1"):
        lowdim.PCA(missing="drop").fit(frame)


@pytest.mark.parametrize("cell", ["n.d.\x1b", pd.Timestamp("2020-01-01")])
def test_a_cell_that_is_no_number_is_named(frame, cell):
    frame["e"] = frame["e"].astype(object)
    frame.loc["r4", "e"] = cell
    with pytest.raises(ValueError, match="row labelled 'r4', column 'e' is .* no number") as caught:
        lowdim.PCA().fit(frame)
    assert "\x1b" not in str(caught.value)


def test_rows_and_columns_with_too_few_cells_are_named(frame):
    frame.loc["r9"] = frame["b"] = np.nan
    with pytest.raises(ValueError, match="'r9'") as caught:
        lowdim.PCA(2, missing="fit").fit(frame)
    assert "'b'" in str(caught.value)


@pytest.mark.parametrize("name", [None, "id"])
@pytest.mark.parametrize("kind", ["table", "file", "data set"])
def test_the_index_that_pandas_stores_is_no_feature(x, tmp_path, name, kind):
    pd.DataFrame(x, columns=NAMES).rename_axis(name).sample(frac=1, random_state=0).to_parquet(tmp_path / "x.parquet")
    assert_allclose(lowdim.PCA().fit(STREAMS[kind](tmp_path / "x.parquet")).explained_variance_, variances(x))


def test_a_sparse_frame_is_sparse_rows():
    dummies = pd.get_dummies(pd.Series(list("aabacbdd")), sparse=True)
    assert_allclose(lowdim.PCA(2).fit(dummies).explained_variance_, variances(dummies.to_numpy(float))[:2])
