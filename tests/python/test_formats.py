"""The command on files that other programs write and read."""

import bz2
import datetime
import gzip
import io
import lzma
import re
import subprocess
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from numpy.testing import assert_allclose

COMPRESSORS = {
    "gz": gzip.compress,
    "xz": lzma.compress,
    "bz2": bz2.compress,
    "zst": lambda data: pa.compress(data, "zstd", asbytes=True),
}


def z_scores(x):
    return (x - x.mean(0)) / x.std(0)


@pytest.fixture
def scaled(command, capfd):
    """The z-scores of a file, from standard output."""

    def run(arguments, header="infer"):
        command(f"fit zscale {arguments} -o -")
        return pd.read_csv(io.StringIO(capfd.readouterr().out), header=header)

    return run


@pytest.fixture
def refusal(command, capfd):
    def run(name):
        with pytest.raises(subprocess.CalledProcessError, match="exit status 1"):
            command(f"fit zscale {name}")
        return capfd.readouterr().err

    return run


def vecs(rows):
    return b"".join(np.int32(len(row)).tobytes() + row.tobytes() for row in rows)


@pytest.mark.parametrize("kind", COMPRESSORS)
def test_compressed_text_is_read_whole_or_refused(kind, x, scaled, refusal, tmp_path):
    lines = pd.DataFrame(x, columns=list("abcdef")).to_csv(index=False).encode()
    first, second = COMPRESSORS[kind](lines[:999]), COMPRESSORS[kind](lines[999:])
    (tmp_path / "x").write_bytes(first + second)
    assert_allclose(scaled("x"), z_scores(x), atol=1e-12)
    for damaged in first + second[:-9], first + b"some other bytes" + second, first + second[:3]:
        (tmp_path / "x").write_bytes(damaged)
        assert re.search("damaged|truncated", refusal("x"))


@pytest.mark.parametrize("name", ["x.fvecs", "x.bvecs", "x.fvecs.gz"])
def test_vectors(name, x, scaled, refusal, tmp_path):
    rows = x.astype(np.uint8 if "bvecs" in name else np.float32)
    write = gzip.compress if name.endswith("gz") else bytes
    (tmp_path / name).write_bytes(write(vecs(rows)))
    assert_allclose(scaled(name, header=None), z_scores(rows.astype(float)), atol=1e-5)
    (tmp_path / name).write_bytes(write(vecs([*rows[:5], rows[5, :4], rows[6, :4], *rows[7:]])))
    assert "vector" in refusal(name)


@pytest.mark.parametrize("kind", [pa.list_(pa.float32()), pa.list_(pa.float64(), 6), pa.large_list(pa.float64())])
def test_parquet_streams_a_list_column_in_and_out(kind, command, tmp_path, capfd):
    x = np.random.default_rng(0).normal(size=(30_000, 6)).astype(np.float32).astype(float)
    names = [f"={i}\n" for i in range(len(x))]
    table = pa.table({"name": names, "vector": pa.array(x.tolist(), kind)})
    pq.write_table(table, tmp_path / "x.parquet", row_group_size=7000)
    command("fit zscale x.parquet --memory 1M -o z.parquet --json")
    assert '"streamed": true' in capfd.readouterr().out
    written = pd.read_parquet(tmp_path / "z.parquet")
    assert written.pop("name").tolist() == names
    assert_allclose(np.stack(written.squeeze()), z_scores(x), atol=1e-5)


def test_parquet_with_nulls_and_ragged_lists(scaled, refusal, tmp_path):
    pq.write_table(pa.table({"a": [1.0, None, 3.0, 5.0], "b": [2, 4, 8, 5]}), tmp_path / "x.parquet")
    assert "row 2" in refusal("x.parquet")
    assert scaled("x.parquet --missing drop")["b"].tolist() == pytest.approx([-(1.5**0.5), 1.5**0.5, 0])
    pq.write_table(pa.table({"v": [[1.0, 2.0], [3.0, 4.0], [5.0]]}), tmp_path / "x.parquet")
    assert "row 3" in refusal("x.parquet")


def test_an_index_from_pandas_is_no_feature_and_no_label(x, scaled, tmp_path):
    frame = pd.DataFrame(x, columns=list("abcdef"), index=pd.Index(np.arange(200) * 7 % 200 + 0.5, name="depth"))
    frame.to_parquet(tmp_path / "indexed.parquet")
    frame.reset_index(drop=True).reset_index().to_parquet(tmp_path / "reset.parquet")
    pd.DataFrame({"kind": np.arange(200) % 3}).sample(frac=1, random_state=0).to_parquet(tmp_path / "labels.parquet")
    assert scaled("indexed.parquet")["depth"].tolist() == frame.index.tolist()
    z = scaled("reset.parquet --labels labels.parquet")
    assert z["index"].tolist() == list(range(200))
    assert (z["kind"] == z["index"] % 3).all()


def test_a_sheet_follows_the_rules_of_text(x, scaled, refusal, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me"])
    sheet = book.create_sheet("Data")
    for line in ["Measurements of 2024"], [], ["site", "day", *"abcdef"]:
        sheet.append(line)
    for i, row in enumerate(x):
        sheet.append([f"<site {i}>", datetime.date(2024, 1, 1) + datetime.timedelta(i), *row])
    sheet.append(["Total", None, *x.sum(0)])
    sheet["L9"] = "check this"
    book.save(tmp_path / "x.xlsx")
    assert "Data" in refusal("x.xlsx")
    z = scaled("x.xlsx --sheet Data")
    assert (z.pop("site")[7], z.pop("day")[7]) == ("<site 7>", "2024-01-08")
    assert_allclose(z[list("abcdef")], z_scores(x), atol=1e-12)


def test_a_workbook_that_unpacks_past_the_limit_is_refused(refusal, tmp_path):
    openpyxl.Workbook().save(tmp_path / "x.xlsx")
    with zipfile.ZipFile(tmp_path / "x.xlsx", "a") as archive:
        archive.writestr("xl/sharedStrings2.xml", " ")
        archive.getinfo("xl/sharedStrings2.xml").file_size = 3 << 30
    assert "limit of 2 GB" in refusal("x.xlsx")


def test_tsv_keeps_text_as_text(command, tmp_path):
    (tmp_path / "x.csv").write_text('name,a\n"x\ty",1\n=1+1,3\n')
    command("fit zscale x.csv -o z.tsv")
    assert pd.read_csv(tmp_path / "z.tsv", sep="\t").to_dict("list") == {"name": ["x\ty", "'=1+1"], "a": [-1, 1]}
