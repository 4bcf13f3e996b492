"""Adding to files as people and programs leave them, by the writer and by Scrapy's feeds alike.

The files in version1/ were written by release b314280.
"""

import codecs
import csv
import gzip
import io
import json
import shutil
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest_twisted import ensureDeferred
from support.crawls import crawl
from support.datasets import page_row, read_rows, read_urls, write_dataset
from support.sites import Site, page

from scrapy_htmlplain import parse
from scrapy_htmlplain.datasets.targets import DatasetError, Target
from scrapy_htmlplain.datasets.writer import DatasetWriter
from scrapy_htmlplain.outputs import OUTPUTS, OutputOptions

VERSION_1 = Path(__file__).with_name("version1")
HEADER = "xexp,notes,url,plain_text"


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def add(name, *rows):
    writer = DatasetWriter(Target.parse(name, append=True), {field: field for field in rows[0]})
    for row in rows:
        writer.write(row)
    writer.publish()


def appended(name, old):
    """What follows the old bytes, which must all be there."""
    Path(name).write_bytes(old)
    write_dataset(name, "né", append=True)
    new = Path(name).read_bytes()
    assert new.startswith(old)
    return new


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("last", ['{"url": "b"}', '{"url": "cut'])
def test_json_lines(encoding, newline, last):
    text = appended("d.jsonl", f'{{"url": "a"}}{newline}{last}'.encode(encoding)).decode(encoding)
    _, kept, new, end = text.split(newline)
    assert (kept, json.loads(new), end) == (last, page_row("né"), "")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("delimiter", ",;\t")
def test_csv_keeps_its_header_and_its_ways(encoding, newline, delimiter):
    old = f'{HEADER}{newline}[],mine,a,5" of text'.replace(",", delimiter)
    text = appended("d.csv", old.encode(encoding)).decode(encoding)
    first, second = csv.DictReader(io.StringIO(text, newline=""), delimiter=delimiter)
    assert (first["notes"], first["plain_text"]) == ("mine", '5" of text')
    assert (second["url"], second["notes"], second["plain_text"]) == ("né", "", 'Crème\n"brûlée"')
    assert json.loads(second["xexp"]) == page_row("")["xexp"]
    assert text.endswith(f'"{newline}')


@settings(max_examples=50)
@given(st.integers(1, 70))
def test_csv_cut_anywhere_after_its_header(tmp_path_factory, cut):
    path = tmp_path_factory.getbasetemp() / "cut.csv"
    write_dataset(path, "a", "b")
    text = appended(path, path.read_bytes()[:-cut]).decode(errors="replace")
    rows = list(csv.DictReader(io.StringIO(text, newline="")))
    assert (rows[-1]["url"], rows[-1]["plain_text"]) == ("né", 'Crème\n"brûlée"')


def test_csv_with_a_tidied_header():
    appended("d.csv", b"Plain_Text, URL, xexp\n")
    assert [row[" URL"] for row in read_rows("d.csv")] == ["né"]


@pytest.mark.parametrize("old", [codecs.BOM_UTF8, b"\r\n", HEADER.encode()])
def test_csv_without_rows(old):
    text = appended("d.csv", old).decode("utf-8-sig").lstrip()
    assert [row["url"] for row in csv.DictReader(io.StringIO(text, newline=""))] == ["né"]


def parquet(table):
    pq.write_table(table, file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize(
    ("name", "old", "message"),
    [
        ("d.json", b"[]", "one JSON document"),
        ("d.xml", b"<items/>", "one XML document"),
        ("d.jsonl", b'[\n{"url": "a"}\n]', "not JSON Lines"),
        ("d.jsonl", gzip.compress(b"{}\n"), "compressed with gzip"),
        ("d.jsonl.gz", b"{}\n", "not compressed"),
        ("d.jsonl.gz", gzip.compress(b"{}\n")[:-5], "damaged"),
        ("d.csv", b"url,title\r\na,b\r\n", "no column for plain_text, xexp"),
        ("d.csv", f"{HEADER}\n,,café,\n".encode("cp1252"), "not in utf-8"),
        ("d.parquet", b"PAR1 and no more", "not a whole Parquet file"),
        ("d.parquet", parquet(pa.table({"url": [1]})), "int64 in the column url"),
        ("d.parquet", parquet(pa.table({"a": [1]}, metadata={"htmlplain.format": "9"})), "newer"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals(name, old, message):
    with pytest.raises(DatasetError, match=f"cannot add to {name}: it .*{message}"):
        appended(name, old)
    assert {path.name: path.read_bytes() for path in Path().iterdir()} == {name: old}


def new_row():
    document = parse("<title>New</title><p>Words and a <a href=/x>link</a>", url="https://x.test/")
    document.status = 200
    names = ["url", "title", "plain_text", "xexp", "metadata", "links", "chunks"]
    return {name: OUTPUTS[name](document, OutputOptions()) for name in names}


def holds(new, old):
    """Whether `new` has all of `old`'s values, and only nulls beside them."""
    if isinstance(old, dict):
        return old.keys() <= new.keys() and all(holds(new[key], old.get(key)) for key in new)
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == old


RESAVES = {
    "as written": lambda path: None,
    "pandas": lambda path: pd.read_parquet(path).to_parquet(path),
    "categories": lambda path: pd.read_parquet(path).astype({"title": "category"}).to_parquet(path),
    "index": lambda path: pd.read_parquet(path).set_index("url").to_parquet(path),
    "no values": lambda path: pd.read_parquet(path).assign(title=None).to_parquet(path),
    "own column": lambda path: pd.read_parquet(path).assign(at=pd.Timestamp(1)).to_parquet(path),
}


@pytest.mark.parametrize("resave", RESAVES)
def test_parquet_of_version_1(resave):
    shutil.copy(VERSION_1 / "pages.parquet", "d.parquet")
    RESAVES[resave]("d.parquet")
    [old], row = read_rows("d.parquet"), new_row() | {"status": 200}
    add("d.parquet", row)
    first, second = read_rows("d.parquet")
    assert holds(first, old)
    assert first["chunks"][0]["text"].endswith("High tide is at noon, says the port.")
    assert holds(second | {"xexp": json.loads(second["xexp"])}, row)
    assert len(pd.read_parquet("d.parquet")) == 2


def test_csv_of_version_1():
    shutil.copy(VERSION_1 / "pages.csv", "d.csv")
    add("d.csv", new_row())
    assert [row["title"] for row in read_rows("d.csv")] == ["Tides", "New"]


def test_whole_numbers_that_pandas_made_floats():
    pd.DataFrame({"status": [200, None]}).to_parquet("d.parquet")
    add("d.parquet", {"status": 203})
    assert [row["status"] for row in read_rows("d.parquet")] == [200, None, 203]


def test_vectors():
    chunk = {"text": "a", "headings": [], "url": None, "id": "1", "vector": [0.5, -1.0]}
    for _ in range(2):
        add("d.parquet", {"embedded_chunks": [chunk]})
    column = pq.read_table("d.parquet")["embedded_chunks"]
    assert column.to_pylist() == [[chunk], [chunk]]
    assert column.type.value_type["vector"].type.value_type == pa.float32()


@ensureDeferred
async def test_feeds_add_as_safely_or_write_beside_the_file(caplog):
    olds = {
        "d.jsonl": b'{"url": "a"}',
        "d.csv": f"{HEADER}\n,,a,".encode(),
        "d.parquet": parquet(pa.table({"url": pa.array(["a"], pa.large_string())})),
        "whole.json": b"[]",
        "narrow.csv": b"plain_text,xexp\r\n",
        "cut.parquet": b"PAR1",
    }
    for name, old in olds.items():
        Path(name).write_bytes(old)
    feeds = {name: {"format": name.partition(".")[2]} for name in olds}
    with Site({"/": page("words")}) as site:
        await crawl(settings={"FEEDS": feeds}, urls=[site.url()])
    for name, old in olds.items():
        if name.startswith("d."):
            assert read_urls(name) == ["a", site.url()]
        else:
            beside = name.replace(".", "-2.")
            assert (Path(name).read_bytes(), read_urls(beside)) == (old, [site.url()])
            assert f"Writing to {beside}" in caplog.text
