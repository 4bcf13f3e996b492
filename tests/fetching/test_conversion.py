"""Documents and opt-outs in an ordinary spider."""

import pytest
from pytest_twisted import ensureDeferred
from support.crawls import UrlSpider, crawl
from support.documents import docx_of, pdf_of
from support.fetching import PoliteSpider
from support.sites import Reply, Site, page, redirect

from scrapy_htmlplain.fetching import configure, limits
from scrapy_htmlplain.scrapy_support.documents import conversion_failure

PDF = pdf_of("Diesel is sold on weekdays.")
NAMED = {"Content-Disposition": 'attachment; filename="Guide.MD"'}
FILES = {
    "/rules.pdf": Reply(PDF + b"\n" * 2_000_000, content_type="application/pdf"),
    "/mislabelled": Reply(PDF),
    "/get?id=7": Reply(docx_of("Thirty days."), content_type="application/octet-stream"),
    "/get?id=8": Reply("# Guide", content_type="application/octet-stream", headers=NAMED),
    "/notes": Reply("Café <b>".encode("cp1252"), content_type="text/plain; charset=latin1"),
    "/damaged.pdf": Reply(PDF[:200], content_type="application/pdf"),
    "/data": Reply("{}", content_type="application/json"),
}


class OwnSpider(UrlSpider):
    @classmethod
    def from_crawler(cls, crawler, *args, **kwargs):
        configure(crawler.settings, polite=False)
        return super().from_crawler(crawler, *args, **kwargs)


def with_problem(response):
    failure = conversion_failure(response)
    return [{"url": response.url, "problem": failure and failure.problem}]


@pytest.mark.parametrize("spider", [OwnSpider, PoliteSpider])
@ensureDeferred
async def test_documents_get_outputs_and_a_bad_one_costs_only_itself(spider):
    settings = {"HTMLPLAIN_DOCUMENTS": True, "HTMLPLAIN_FIELDS": "plain_text,content_type"}
    with Site(FILES) as site:
        urls, meta = list(map(site.url, FILES)), {limits.PAGES_ONLY_KEY: True}
        result = await crawl(spider, settings, urls=urls, meta=meta, make_items=with_problem)
    rows = sorted(result.items, key=lambda item: urls.index(item["url"]))
    assert [row.get("plain_text") or row["problem"] for row in rows] == [
        *["Diesel is sold on weekdays."] * 2,
        *("Thirty days.", "Guide", "Café <b>", "damaged", None),
    ]
    assert rows[1]["content_type"] == "application/pdf"
    counts = [result.stats[f"htmlplain/documents/{name}"] for name in ("converted", "damaged")]
    assert counts == [5, 1]


@ensureDeferred
async def test_without_the_setting_documents_are_counted():
    with Site(FILES) as site:
        result = await crawl(OwnSpider, urls=list(map(site.url, FILES)))
    assert result.stats["htmlplain/skipped/documents"] == 6
    assert not any(item.get("plain_text") for item in result.items)


@pytest.mark.parametrize("spider", [OwnSpider, PoliteSpider])
@pytest.mark.parametrize("source", [None, "html"])
@ensureDeferred
async def test_opt_outs_come_from_the_page_its_headers_and_robots_txt(spider, source):
    pages = {
        "/robots.txt": redirect("/rules"),
        "/rules": Reply("User-agent: *\nContent-Signal: /paid/ ai-train=no\nAllow: /"),
        "/free": Reply(page("a"), headers={"X-Robots-Tag": "otherbot: noai"}),
        "/header": Reply(page("b"), headers={"TDM-Reservation": "1"}),
        "/named": page("c", head="<meta name=mybot content=noai>"),
        "/paid/a": page("d"),
    }
    settings = {"ROBOTSTXT_OBEY": True, "USER_AGENT": "MyBot/1.0", "HTMLPLAIN_FIELDS": "opt_outs"}
    with Site(pages) as site:
        result = await crawl(
            spider,
            {**settings, "HTMLPLAIN_SOURCE_FIELD": source},
            urls=list(map(site.url, list(pages)[2:])),
            make_items=lambda response: [{"url": response.url, "html": "<p>A part"}],
        )
    found = [item["opt_outs"] for item in sorted(result.items, key=lambda item: item["url"])]
    assert found == [[], ["tdm-reservation"], ["noai"], ["ai-train=no"]]
    assert result.stats["htmlplain/opt_outs"] == 3
