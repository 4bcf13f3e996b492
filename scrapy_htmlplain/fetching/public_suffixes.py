"""Keeps Scrapy's cookie middleware from downloading the Public Suffix List at the first cookie."""

from scrapy.downloadermiddlewares import cookies
from tldextract import TLDExtract


def use_bundled_suffix_list() -> None:
    """Scrapy has no setting for this, so it holds for the whole process. tldextract has a copy."""
    cookies._split_domain = TLDExtract(
        cache_dir=None, suffix_list_urls=(), include_psl_private_domains=True
    )
