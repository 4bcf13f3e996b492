"""Plain text, Markdown, main content and xexp trees from web pages, in Scrapy or without it."""

from importlib import import_module
from typing import TYPE_CHECKING

from .document import Document, from_xexp, html_to_text, html_to_xexp, parse
from .parser import tokenizer as _tokenizer
from .render.rules import BROWSER, CLASSIC, TextRules

if TYPE_CHECKING:
    from .crawling.addon import Addon
    from .crawling.loaders import ConvertHtml
    from .crawling.middleware import HtmlPlainMiddleware
    from .crawling.pipeline import HtmlPlainPipeline
    from .scrapy_support.documents import document_for
    from .spider.rows import CrawlError, crawl
    from .spider.site import SiteSpider

#: False when the package was installed without a C compiler, and so runs far slower.
COMPILED = not _tokenizer.__file__.endswith(".py")

__all__ = [
    "BROWSER",
    "CLASSIC",
    "COMPILED",
    "Addon",
    "ConvertHtml",
    "CrawlError",
    "Document",
    "HtmlPlainMiddleware",
    "HtmlPlainPipeline",
    "SiteSpider",
    "TextRules",
    "crawl",
    "document_for",
    "from_xexp",
    "html_to_text",
    "html_to_xexp",
    "parse",
]

# Loaded on first use, so that converting a string never imports Scrapy.
_SCRAPY_SIDE = {
    "Addon": "crawling.addon",
    "ConvertHtml": "crawling.loaders",
    "CrawlError": "spider.rows",
    "HtmlPlainMiddleware": "crawling.middleware",
    "HtmlPlainPipeline": "crawling.pipeline",
    "SiteSpider": "spider.site",
    "crawl": "spider.rows",
    "document_for": "scrapy_support.documents",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _SCRAPY_SIDE:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f".{_SCRAPY_SIDE[name]}", __name__), name)
