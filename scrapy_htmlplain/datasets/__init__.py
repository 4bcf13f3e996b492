"""Datasets: `writer` for our commands and `feeds` for a spider's FEEDS, over the same `formats`."""

from importlib.util import find_spec
from typing import Final

_JSON_LINES: Final = f"{__name__}.feeds.JsonLinesExporter"
EXPORTERS: Final = {
    "json": f"{__name__}.feeds.JsonExporter",
    "jsonlines": _JSON_LINES,
    "jsonl": _JSON_LINES,
    "jl": _JSON_LINES,
    "csv": f"{__name__}.feeds.CsvExporter",
    "xml": f"{__name__}.feeds.XmlExporter",
    "pickle": f"{__name__}.feeds.PickleExporter",
    "marshal": f"{__name__}.feeds.MarshalExporter",
    "parquet": f"{__name__}.parquet_feeds.ParquetExporter",
}


class MissingExtra(ImportError):
    """A format needs a package that is not installed."""


def require_pyarrow() -> None:
    if find_spec("pyarrow") is None:
        raise MissingExtra("Parquet output needs pyarrow: pip install pyarrow")
