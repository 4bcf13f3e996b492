"""Which pages to keep. Crawls, `htmlplain convert` and the datatrove step share it."""

from scrapy_htmlplain.filters.options import FilterOptions
from scrapy_htmlplain.filters.page_filter import Drop, Fingerprint, PageFilter, fingerprint

__all__ = ["Drop", "FilterOptions", "Fingerprint", "PageFilter", "fingerprint"]
