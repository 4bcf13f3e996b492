"""JSON, CSV and XML: outputs read back, no item is lost, and other fields stay as Scrapy's."""

import csv
import gzip
import io
import json
import marshal
import pickle
from datetime import datetime
from decimal import Decimal
from xml.etree import ElementTree

import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest_twisted import ensureDeferred
from scrapy import Field, Item, exporters
from support.crawls import crawl
from support.sites import Site

from scrapy_htmlplain import from_xexp, parse
from scrapy_htmlplain.datasets.feeds import (
    CsvExporter,
    JsonExporter,
    JsonLinesExporter,
    XmlExporter,
)

ANY_TEXT = st.text(st.characters(exclude_categories=()) | st.sampled_from('\0\x85\u2028\uffff<:"'))
SEEDED = settings(derandomize=True, max_examples=60, deadline=None)


def export(kind, *items, **options):
    file = io.BytesIO()
    exporter = kind(file, **options)
    exporter.start_exporting()
    for item in items:
        exporter.export_item(item)
    exporter.finish_exporting()
    return file.getvalue()


def csv_rows(data, encoding="utf-8"):
    return list(csv.DictReader(io.StringIO(data.decode(encoding), newline="")))


READERS = {
    "jsonl": lambda data: json.loads(data)["tree"],
    "json": lambda data: json.loads(data)[0]["tree"],
    "csv": lambda data: csv_rows(data)[0]["tree"],
    "xml": lambda data: ElementTree.fromstring(data).findtext("item/tree"),
    "parquet": lambda data: pq.read_table(io.BytesIO(data))["tree"][0].as_py(),
    "pickle": lambda data: pickle.loads(data)["tree"],
    "marshal": lambda data: marshal.loads(data)["tree"],
}


@ensureDeferred
async def test_tree_reads_back_from_every_format(tmp_path):
    html = "<div a='\x01'>" * 1000 + 'é 😀 \u2028 \uffff \x0b\r\n "]]> &copy;'
    feed = {"fields": {"xexp": "tree"}}
    zipped = {"postprocessing": ["scrapy.extensions.postprocessing.GzipPlugin"]}
    feeds = {f"{tmp_path}/{name}": {**feed, "format": name} for name in READERS}
    feeds |= {f"{uri}.gz": {**options, **zipped} for uri, options in feeds.items()}
    with Site({"/": html}) as site:
        await crawl(settings={"FEEDS": feeds}, urls=[site.url()])
    tree = parse(html).xexp()
    for name, read in READERS.items():
        assert from_xexp(read((tmp_path / name).read_bytes())).xexp() == tree, name
        unzipped = gzip.decompress((tmp_path / f"{name}.gz").read_bytes())
        assert from_xexp(read(unzipped)).xexp() == tree, name


class Shouting(exporters.JsonLinesItemExporter):
    def export_item(self, item):
        self.file.write(item["plain_text"].upper().encode())


@ensureDeferred
async def test_projects_own_exporter_stays(tmp_path):
    feeds = {f"{tmp_path}/out": {"format": "jsonl"}}
    with Site({"/": "quiet"}) as site:
        chosen = {"FEEDS": feeds, "FEED_EXPORTERS": {"jsonl": Shouting}}
        await crawl(settings=chosen, urls=[site.url()])
    assert (tmp_path / "out").read_text() == "QUIET"


class Product(Item):
    price = Field(serializer=lambda price: f"${price}")
    xexp = Field(serializer=len)


ORDINARY = {"name": "é<", "tags": ["a", "b"], "at": datetime(2020, 1, 2), "n": Decimal("-1.5")}
NESTED = {"big": 2**70, "nan": float("nan"), "set": {1}, "deep": {"links": [{"b": None}]}}


@pytest.mark.parametrize(
    "options", [{}, {"encoding": "utf-8", "indent": 2}, {"encoding": "cp1252"}]
)
@pytest.mark.parametrize(
    ("ours", "stock", "items"),
    [
        (JsonLinesExporter, exporters.JsonLinesItemExporter, [ORDINARY, NESTED]),
        (JsonExporter, exporters.JsonItemExporter, [ORDINARY, NESTED]),
        (XmlExporter, exporters.XmlItemExporter, [ORDINARY, NESTED]),
        (CsvExporter, exporters.CsvItemExporter, [ORDINARY]),
    ],
)
def test_other_fields_are_written_as_scrapy_writes_them(ours, stock, items, options):
    items = [*items, Product(price=3, xexp=["*TOP*"])]
    fields = {} if ours is CsvExporter else None  # CSV would add a column for each output
    assert export(ours, *items, fields=fields, **options) == export(stock, *items, **options)


def test_spiders_own_value_in_an_outputs_field():
    item = {"metadata": {"at": datetime(2020, 1, 2)}, "links": {"a"}}
    assert export(JsonLinesExporter, item) == export(exporters.JsonLinesItemExporter, item)


@SEEDED
@given(ANY_TEXT, st.sampled_from([None, "utf-8", "latin-1", "utf-16"]))
def test_json_keeps_any_text(text, encoding):
    item = {"mine": text, "plain_text": text, "xexp": ["*TOP*", text]}
    data = export(JsonLinesExporter, item, encoding=encoding).decode(encoding or "ascii")
    assert json.loads(data) == json.loads(json.dumps(item))


def test_json_lines_has_one_line_for_each_item():
    data = export(JsonLinesExporter, {"plain_text": "a\u2028b\x85c\u2029"}, encoding="utf-8")
    assert len(data.decode().splitlines()) == 1


@SEEDED
@given(ANY_TEXT, ANY_TEXT, st.sampled_from(["utf-8", "ascii"]))
def test_xml_is_well_formed(key, text, encoding):
    item = {key: text, "more": {key: [text], 3: 4}, "plain_text": text, "xexp": ["*TOP*", text]}
    root = ElementTree.fromstring(export(XmlExporter, item, encoding=encoding))
    assert json.loads(root.findtext("item/xexp")) == json.loads(json.dumps(item["xexp"]))


def test_xml_keeps_a_key_that_is_no_name():
    root = ElementTree.fromstring(export(XmlExporter, {"og:title": "a", "größe": "b"}))
    assert root.findtext("item/field[@name='og:title']") == "a"
    assert root.findtext("item/größe") == "b"


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\tx", "\n =1", "＝1", "'=1"])
def test_csv_holds_no_formula(text):
    rows = csv_rows(export(CsvExporter, {"plain_text": text, text: [text, "b"]}, fields={}))
    assert rows == [{"plain_text": f"'{text}", f"'{text}": f"'{text},b"}]


def test_csv_for_programs_may_keep_formulas():
    data = export(CsvExporter, {"=a": "- one"}, fields={}, escape_formulas=False)
    assert csv_rows(data) == [{"=a": "- one"}]


def test_csv_leaves_numbers_and_writes_nested_values_as_json():
    item = {"a": "-5", "b": -5, "c": "a=b", "d": {"k": ["é"]}, "links": [], "e": "\ud800"}
    rows = csv_rows(export(CsvExporter, item, fields={"links": "links"}))
    assert list(rows[0].values()) == ["-5", "-5", "a=b", '{"k":["é"]}', "[]", r"\ud800"]


def test_an_empty_csv_feed_has_no_header():
    assert export(CsvExporter) == b""


def test_csv_has_our_columns_when_the_first_item_lacks_them():
    items = [{"url": "a.pdf"}, {"url": "b", "text": "words"}]
    rows = csv_rows(export(CsvExporter, *items, fields={"text": "plain_text"}))
    assert rows == [{"url": "a.pdf", "text": ""}, {"url": "b", "text": "words"}]
