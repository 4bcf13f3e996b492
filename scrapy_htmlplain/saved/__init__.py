"""Reads saved pages: files, folders of them, and WARC and WACZ archives. Needs no Scrapy."""

from scrapy_htmlplain.saved.files import read_pages
from scrapy_htmlplain.saved.pages import SavedPage, Skipped, SkipReason, Unreadable

__all__ = ["SavedPage", "SkipReason", "Skipped", "Unreadable", "read_pages"]
