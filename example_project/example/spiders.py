from collections.abc import AsyncIterator, Iterator
from typing import Any
from urllib.parse import urlsplit

from scrapy import Request
from scrapy.http import HtmlResponse, Response
from scrapy.linkextractors import LinkExtractor
from scrapy.spiders import CrawlSpider, Rule

import scrapy_htmlplain
from example.bundled import BUNDLED_SITE


class OrdinarySpider(CrawlSpider):
    """`scrapy crawl site -a url=https://example.com/`. It knows nothing of the add-on."""

    name = "site"

    def __init__(self, url: str = BUNDLED_SITE, **kwargs: Any) -> None:
        self.url = url
        links = LinkExtractor(allow_domains=urlsplit(url).netloc, deny="[?&]utm_")
        self.rules = [Rule(links, "parse_page", follow=True)]
        super().__init__(**kwargs)

    async def start(self) -> AsyncIterator[Request]:
        yield Request(self.url)  # unlike `start_urls`, so that a link back to it is not followed

    def parse_page(self, response: Response) -> Iterator[dict[str, Any]]:
        if isinstance(response, HtmlResponse):
            # Add your own fields here. The add-on adds plain_text and xexp.
            yield {"url": response.url}

    parse_start_url = parse_page


class DiscoveringSpider(scrapy_htmlplain.SiteSpider):
    """`scrapy crawl sites -a urls=sites.txt`: the spider of `htmlplain crawl`, in a project."""

    name = "sites"

    def __init__(self, url: str = "", **kwargs: Any) -> None:
        super().__init__(url or ("" if "urls" in kwargs else BUNDLED_SITE), **kwargs)
