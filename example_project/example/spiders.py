from collections.abc import Iterator
from typing import Any

from scrapy.http import Response

import scrapy_htmlplain
from example.bundled import BUNDLED_SITE


class ExampleSpider(scrapy_htmlplain.SiteSpider):
    """`scrapy crawl site -a url=https://example.com/`. The default is the bundled site."""

    name = "site"

    def __init__(self, url: str = BUNDLED_SITE, **kwargs: Any) -> None:
        super().__init__(url, **kwargs)

    def items(self, response: Response) -> Iterator[dict[str, Any]]:
        # Add your own fields here. The add-on adds plain_text and xexp.
        yield {"url": response.url}
