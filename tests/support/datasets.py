"""Writes small datasets, and reads them back with other code than ours."""

import csv
import io
import json
from pathlib import Path
from xml.etree import ElementTree

import pyarrow as pa
import pyarrow.parquet as pq

from scrapy_htmlplain.datasets.targets import Target
from scrapy_htmlplain.datasets.writer import DatasetWriter

FIELDS = {name: name for name in ("url", "plain_text", "xexp")}
CODECS = {"gz": "gzip", "bz2": "bz2", "zst": "zstd"}


def page_row(url):
    return {"url": url, "plain_text": 'Crème\n"brûlée"', "xexp": ["*TOP*", ["p", "Crème"]]}


def write_dataset(name, *urls, append=False, **options):
    writer = DatasetWriter(Target.parse(str(name), append), FIELDS, **options)
    for url in urls:
        writer.write(page_row(url))
    writer.publish()
    return writer


def read_rows(path, name=None):
    """`name` tells the format, if the path does not."""
    _, kind, *packing = Path(name or path).name.lower().split(".")
    data = Path(path).read_bytes()
    if packing == ["xz"]:
        import lzma

        data = lzma.decompress(data)
    elif packing:
        data = pa.input_stream(pa.py_buffer(data), CODECS[packing[0]]).read()
    if kind == "parquet":
        return pq.ParquetFile(io.BytesIO(data)).read().to_pylist()
    if kind == "xml":
        return [{cell.tag: cell.text for cell in item} for item in ElementTree.fromstring(data)]
    if kind == "csv":
        return list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"), newline="")))
    return json.loads(data) if kind == "json" else [json.loads(line) for line in data.splitlines()]


def read_urls(path, name=None):
    return [row["url"] for row in read_rows(path, name)]
