"""Feed exporters that write pages quickly and safely. Scrapy imports each when it needs it."""

from importlib.util import find_spec
from typing import Final

_JSON_LINES: Final = f"{__name__}.json_feeds.JsonLinesExporter"
EXPORTERS: Final = {
    "json": f"{__name__}.json_feeds.JsonExporter",
    "jsonlines": _JSON_LINES,
    "jsonl": _JSON_LINES,
    "jl": _JSON_LINES,
    "csv": f"{__name__}.csv_feeds.CsvExporter",
    "xml": f"{__name__}.xml_feeds.XmlExporter",
    "pickle": f"{__name__}.base.PickleExporter",
    "marshal": f"{__name__}.base.MarshalExporter",
    "parquet": f"{__name__}.parquet_feeds.ParquetExporter",
}


class MissingExtra(ImportError):
    """A format needs a package that is not installed."""


def require_pyarrow() -> None:
    if find_spec("pyarrow") is None:
        raise MissingExtra("Parquet output needs pyarrow: pip install pyarrow")
