import json
import sys
from datetime import UTC, date, datetime
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest_twisted import ensureDeferred
from support.crawls import crawl
from support.sites import Site, page

from scrapy_htmlplain.datasets.parquet_feeds import ParquetExporter
from scrapy_htmlplain.outputs import OUTPUTS

PLAIN_OUTPUTS = [name for name in OUTPUTS if name != "embedded_chunks"]  # which needs a model


def write(path, *items, mode="wb", fields=(), **options):
    with path.open(mode) as file:
        exporter = ParquetExporter(file, fields={name: name for name in fields}, **options)
        for item in items:
            exporter.export_item(item)
        exporter.finish_exporting()
    return pq.read_table(path)


def restored(table):
    """Each row as the item it was, by the rules in docs/datasets.md."""
    for row in table.to_pylist():
        item = {
            name: json.loads(value) if table.schema.field(name).metadata else value
            for name, value in row.items()
            if value is not None
        }
        extra = item.pop("_extra", {})
        yield item | extra


def without_nulls(value):
    if isinstance(value, dict):
        return {name: without_nulls(part) for name, part in value.items() if part is not None}
    return [without_nulls(part) for part in value] if isinstance(value, list) else value


@ensureDeferred
async def test_outputs_have_one_schema_in_every_batch(tmp_path):
    feed = {"format": "parquet", "batch_item_count": 1}
    chosen = {"FEEDS": {f"{tmp_path}/%(batch_id)d": feed}, "HTMLPLAIN_FIELDS": PLAIN_OUTPUTS}
    with Site({"/": "<h1>Title</h1>" + page("words", "/a"), "/empty": "", "/pdf": "%PDF-"}) as site:
        result = await crawl(settings=chosen, urls=[site.url(path) for path in site.pages])
    tables = [pq.read_table(tmp_path / name) for name in "123"]
    assert tables[0].schema == tables[1].schema == tables[2].schema
    assert tables[0].schema.metadata[b"htmlplain.format"] == b"2"
    table = pa.concat_tables(tables)
    assert table["_extra"].null_count == 3
    assert without_nulls(list(restored(table))) == without_nulls(result.items)


def test_row_groups_are_written_as_the_crawl_goes(tmp_path):
    with (tmp_path / "x").open("wb") as file:
        exporter = ParquetExporter(file, row_group_size=2)
        sizes = []
        for n in range(5):
            exporter.export_item({"n": n})
            sizes.append(file.tell())
        exporter.finish_exporting()
    assert sizes[0] < sizes[1] < sizes[3]
    assert pq.read_metadata(tmp_path / "x").num_row_groups == 3


def test_spiders_fields_keep_their_types(tmp_path):
    item = {
        "at": datetime(2020, 1, 2, tzinfo=UTC),
        "day": date(2020, 1, 2),
        "raw": b"\xff",
        "ok": True,
        "tags": ["a"],
        "price": 2,
    }
    table = write(tmp_path / "x", item, {"price": 2.5, "exact": Decimal("1.10")})
    assert table["_extra"].null_count == 2
    assert list(restored(table)) == [item, {"price": 2.5, "exact": "1.10"}]


VALUES = st.recursive(
    st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text(),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(), inner, max_size=2),
    max_leaves=3,
)
NAMES = st.sampled_from(["a", "b", "title", "xexp", "links", "metadata", "_extra"])


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.dictionaries(NAMES, VALUES), max_size=5))
def test_no_item_or_field_is_lost(tmp_path_factory, items):
    path = tmp_path_factory.getbasetemp() / "any.parquet"
    table = write(path, *items, fields=["title", "xexp", "links", "metadata"], row_group_size=2)
    assert list(restored(table)) == items


def test_chosen_fields_are_the_columns(tmp_path):
    chosen = {"late": "Late", "xexp": "Tree"}
    table = write(tmp_path / "x", {"n": 1}, fields=["xexp", "title"], fields_to_export=chosen)
    assert table.column_names == ["Late", "Tree", "_extra"]


def test_appending_keeps_the_earlier_rows(tmp_path):
    items = [{"a": 1, "b": {"k": 1}}, {"a": "one", "b": {"k": 2}, "c": True}]
    write(tmp_path / "x", items[0])
    write(tmp_path / "x", mode="ab")
    assert list(restored(write(tmp_path / "x", items[1], mode="ab"))) == items
    assert [path.name for path in tmp_path.iterdir()] == ["x"]


@ensureDeferred
async def test_missing_pyarrow_stops_the_crawl_at_the_start(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(ImportError, match="pip install pyarrow"):
        await crawl(settings={"FEEDS": {f"{tmp_path}/x": {"format": "parquet"}}})
