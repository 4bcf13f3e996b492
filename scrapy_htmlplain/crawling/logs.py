"""Keeps whole pages and trees out of the log lines in which Scrapy prints an item."""

import logging
import reprlib
from collections.abc import Container
from typing import Any, Final

from itemadapter import ItemAdapter
from scrapy import Spider

from scrapy_htmlplain.datasets.formats.values import EncodedJson
from scrapy_htmlplain.outputs import is_xexp
from scrapy_htmlplain.scrapy_support.items import with_fields

SCRAPER_LOGGER: Final = logging.getLogger("scrapy.core.scraper")

_brief: Final = reprlib.Repr()
_brief.maxstring, _brief.maxlevel, _brief.maxlist, _brief.maxdict = 200, 2, 3, 8


class BriefItems(logging.Filter):
    """A filter, not a LOG_FORMATTER, so that it also works beside the project's own."""

    def __init__(self, spider: Spider | None, fields: Container[str]) -> None:
        super().__init__()
        self._spider = spider
        self._fields = fields

    def filter(self, record: logging.LogRecord) -> bool:
        args = record.args
        ours = getattr(record, "spider", None) is self._spider
        if ours and isinstance(args, dict) and "item" in args:
            record.args = {**args, "item": _BriefItem(args["item"], self._fields)}
        return True


class _BriefItem:
    """Shortens an item only if the line is written: Scrapy makes the record at any log level."""

    def __init__(self, item: Any, fields: Container[str]) -> None:
        self._item = item
        self._fields = fields

    def __repr__(self) -> str:
        if not ItemAdapter.is_item(self._item):
            return repr(self._item)
        short = {
            name: _Verbatim(_shortened(value))
            for name, value in ItemAdapter(self._item).items()
            if name in self._fields or is_xexp(value)
        }
        return str(with_fields(self._item, short) if short else self._item)


def _shortened(value: object) -> str:
    if isinstance(value, EncodedJson):
        return value.data[: _brief.maxstring].decode(errors="ignore") + "..."
    return _brief.repr(value)


class _Verbatim:
    def __init__(self, text: str) -> None:
        self._text = text

    def __repr__(self) -> str:
        return self._text
