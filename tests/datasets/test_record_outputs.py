"""Tables, structured data and rights in each format.

The files in version1/ and version2/ were written by releases b314280 and 25fac13.
"""

import json
import shutil
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support.datasets import read_rows

from scrapy_htmlplain import parse
from scrapy_htmlplain.datasets.targets import Target
from scrapy_htmlplain.datasets.writer import DatasetWriter
from scrapy_htmlplain.outputs import OUTPUTS, OutputOptions

NAMES = ["content_type", "metadata", "opt_outs", "structured_data", "tables"]
FULL = """<meta name=robots content=noai><link rel=license href=https://example.org/terms>
    <script type=application/ld+json>{"@type": "Offer", "price": 9.2,
    "name": "\\u0001\\uffff"}</script>
    <table><tr><th>Route<th>Fare<tr><td>=1+1<td>9.20</table>"""


def row_of(html):
    return {name: OUTPUTS[name](parse(html), OutputOptions()) for name in NAMES}


def write(path, *rows, append=False):
    writer = DatasetWriter(Target.parse(str(path), append), {name: name for name in rows[0]})
    for row in rows:
        writer.write(row)
    writer.publish()


@pytest.mark.parametrize("suffix", ["jsonl", "csv", "xml", "parquet"])
def test_each_format_keeps_the_values(tmp_path, suffix):
    rows = [row_of(""), row_of(FULL)]
    write(tmp_path / f"d.{suffix}", *rows)
    for found, row in zip(read_rows(tmp_path / f"d.{suffix}"), rows, strict=True):
        for name, value in row.items():
            is_json = isinstance(found[name], str) and not isinstance(value, str)
            assert (json.loads(found[name]) if is_json else found[name]) == value


def test_parquet_types_do_not_depend_on_the_rows(tmp_path):
    post = dict.fromkeys(["author", "author_url", "published", "url"]) | {"text": "Hi", "depth": 1}
    write(tmp_path / "empty.parquet", row_of("") | {"posts": []})
    write(tmp_path / "full.parquet", row_of(FULL) | {"posts": [post]})
    schema = pq.read_schema(tmp_path / "empty.parquet")
    assert schema == pq.read_schema(tmp_path / "full.parquet")
    assert schema.field("tables").type.value_type["rows"].type == pa.list_(pa.list_(pa.string()))
    [row] = read_rows(tmp_path / "full.parquet")
    assert (row["posts"], row["_extra"]) == ([post], None)


@pytest.mark.parametrize("release", ["version1", "version2"])
def test_adding_to_the_parquet_of_an_earlier_release(tmp_path, release):
    path = shutil.copy(Path(__file__).with_name(release) / "pages.parquet", tmp_path)
    [old], row = read_rows(path), row_of(FULL)
    write(path, row, append=True)
    first, second = read_rows(path)
    assert first["metadata"].items() >= {**old.pop("metadata"), "license": None}.items()
    assert first.items() >= {**old, "tables": None, "opt_outs": None}.items()
    assert second["metadata"] == row["metadata"]
    assert (second["tables"], second["_extra"]) == (row["tables"], None)
