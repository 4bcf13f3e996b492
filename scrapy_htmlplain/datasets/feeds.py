"""Scrapy's exporters for our formats. They know which fields hold outputs, and don't walk those.

Scrapy 2.20 visits every nested list in Python, which takes 100 times as long as parsing the page.
"""

import logging
from collections.abc import Mapping
from itertools import count
from pathlib import Path
from typing import IO, Any, ClassVar, Self

from itemadapter import ItemAdapter, is_item
from scrapy.crawler import Crawler
from scrapy.exporters import BaseItemExporter

from scrapy_htmlplain.datasets.formats import Columns, Format, Row, format_class
from scrapy_htmlplain.datasets.formats.appending import OldFile
from scrapy_htmlplain.datasets.formats.csv import Csv
from scrapy_htmlplain.datasets.formats.values import EncodedJson, json_text, plain_json
from scrapy_htmlplain.datasets.targets import CannotAppend
from scrapy_htmlplain.outputs import DEFAULT_OUTPUTS, OUTPUTS, is_xexp, name_fields

logger = logging.getLogger(__name__)


class OutputExporter(BaseItemExporter):
    """`fields` maps an item's field names to outputs; a crawl takes it from HTMLPLAIN_FIELDS.

    Scrapy has opened the file, so a refusal would lose the crawl. Rows that cannot be added to
    it go to a new file beside it.
    """

    format: ClassVar[str]
    empty_value: ClassVar[str | None] = None

    def __init__(
        self,
        file: IO[bytes],
        *,
        fields: Mapping[str, str] | None = None,
        fields_to_export: Any = None,
        export_empty_fields: bool = False,
        encoding: str | None = None,
        indent: int | None = None,
        **options: Any,
    ) -> None:
        super().__init__(
            fields_to_export=fields_to_export,
            export_empty_fields=export_empty_fields,
            encoding=encoding,
            indent=indent,
        )
        self.file = file
        self.fields = {name: name for name in OUTPUTS} if fields is None else fields
        self.options = options
        self._columns = Columns.of(self.fields, fields_to_export, encoding, indent)
        self._kind = format_class(self.format)
        self._rows: Format | None = None
        self._own_file: IO[bytes] | None = None
        self._depth = 0
        is_appending = getattr(file, "mode", None) == "ab" and file.seekable() and file.tell() > 0
        self._old = Path(file.name) if is_appending else None

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        choice = crawler.settings.getdictorlist("HTMLPLAIN_FIELDS", DEFAULT_OUTPUTS)
        return cls(*args, fields=name_fields(choice), **kwargs)

    def export_item(self, item: Any) -> None:
        row = self._row(item)
        self._write(self._rows or self._start(row), row)

    def finish_exporting(self) -> None:
        if self._rows or not self._old:
            (self._rows or self._start({})).finish()
        if self._own_file:
            self._own_file.close()

    def serialize_field(self, field: Mapping[str, Any], name: str, value: Any) -> Any:
        if "serializer" not in field:
            if name in self._columns.outputs and not self._depth:
                return value
            if is_xexp(value) and (data := plain_json(value)):
                return value if self.format in ("pickle", "marshal") else EncodedJson(data)
        self._depth += 1  # Scrapy calls this again for each key of a nested dict
        try:
            return super().serialize_field(field, name, value)
        finally:
            self._depth -= 1

    def _row(self, item: Any) -> Row:
        renamed = self._columns.renamed
        if type(item) is dict and renamed is None:  # ItemAdapter is slow
            return {name: self.serialize_field({}, name, value) for name, value in item.items()}
        adapter = ItemAdapter(item)
        row = {}
        for name in renamed or dict.fromkeys([*adapter.field_names(), *adapter]):
            column = renamed[name] if renamed else name
            if name in adapter:
                meta = adapter.get_field_meta(name)
                row[column] = self.serialize_field(meta, column, adapter[name])
            elif self.export_empty_fields:
                row[column] = self.empty_value
        return row

    def _write(self, rows: Format, row: Row) -> None:
        rows.write(row)

    def _start(self, row: Row) -> Format:
        try:
            self._rows = self._follow(OldFile(self._old) if self._old else None, row)
        except CannotAppend as error:
            assert self._old
            if getattr(self.file, "is_draft", False):  # the ledger has the rows, so none is lost
                raise
            stem, suffix = self._old.stem, self._old.suffix
            names = (self._old.with_name(f"{stem}-{n}{suffix}") for n in count(2))
            path = next(name for name in names if not name.exists())
            logger.warning(
                "Writing to %s, as nothing can be added to %s: %s", path, self._old, error
            )
            self._rows = self._kind(self._columns, None, **self.options)
            self._own_file = path.open("xb")
            self._rows.start(self._own_file)
        return self._rows

    def _follow(self, old: OldFile | None, row: Row) -> Format:
        """Start writing after the old rows, or raise CannotAppend."""
        rows = self._kind(self._columns, old, **self.options)
        rows.start(self.file)
        return rows


class JsonLinesExporter(OutputExporter):
    format = "jsonl"

    def __init__(self, file: IO[bytes], **options: Any) -> None:
        super().__init__(file, **{"ensure_ascii": not options.get("encoding"), **options})


class JsonExporter(JsonLinesExporter):
    format = "json"


class XmlExporter(OutputExporter):
    format = "xml"
    empty_value = ""


class PickleExporter(OutputExporter):
    format = "pickle"


class MarshalExporter(OutputExporter):
    format = "marshal"


class CsvExporter(OutputExporter):
    format = "csv"

    def __init__(self, file: IO[bytes], **options: Any) -> None:
        # A field that the first item declares gets a column, even if that item leaves it out.
        super().__init__(file, **{**options, "export_empty_fields": True})
        self._dropped: set[str] = set()

    def serialize_field(self, field: Mapping[str, Any], name: str, value: Any) -> Any:
        if is_item(value) and "serializer" not in field and not self._depth:
            return json_text(value)  # Scrapy 2.14 would leave it to Python's repr
        return super().serialize_field(field, name, value)

    def finish_exporting(self) -> None:
        if self._rows:  # a header without the spider's fields would bar them from the next crawl
            super().finish_exporting()

    def _follow(self, old: OldFile | None, row: Row) -> Format:
        rows = super()._follow(old, row)
        assert isinstance(rows, Csv)
        rows.check(row)
        return rows

    def _write(self, rows: Format, row: Row) -> None:
        assert isinstance(rows, Csv)
        lacking = rows.lacking(row)
        if new := set(lacking) - self._dropped:
            self._dropped |= new
            logger.warning("The CSV feed has no column for %s; set FEED_EXPORT_FIELDS", sorted(new))
        rows.write({name: value for name, value in row.items() if name not in lacking})
