"""The add-on's former name for `watch_bodies`."""

from scrapy_htmlplain.fetching import watch_bodies

require_true_pages = watch_bodies
