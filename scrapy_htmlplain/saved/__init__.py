"""Reads saved pages: HTML and MHTML files, folders of them, and WARC archives. Needs no Scrapy."""

from scrapy_htmlplain.saved.files import read_pages
from scrapy_htmlplain.saved.pages import SavedPage, Skipped, SkipReason, Unreadable

__all__ = ["SavedPage", "SkipReason", "Skipped", "Unreadable", "read_pages"]
