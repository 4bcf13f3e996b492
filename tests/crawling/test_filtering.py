from pytest_twisted import ensureDeferred
from support.crawls import crawl
from support.sites import Site, page

TEXT = "The gate is open every day from dawn to dusk, and anyone may walk through."
PAGES = {
    "/a": page(TEXT),
    "/copy": page(TEXT.replace(" ", "\n <!-- --> "), title="Printed"),
    "/other": page(TEXT.replace("open", "shut")),
    "/short": page("Hi"),
    "/gallery": "<img src=a>",
    "/gallery2": "<img src=b>",
}


async def filtered(site, paths, settings, **arguments):
    settings = {"CONCURRENT_REQUESTS": 1, "HTMLPLAIN_FIELDS": ["content_hash"], **settings}
    return await crawl(settings=settings, urls=[site.url(path) for path in paths], **arguments)


@ensureDeferred
async def test_nothing_is_dropped_by_default_and_copies_share_a_hash():
    with Site(PAGES) as site:
        result = await filtered(site, PAGES, {})
    hashes = {item["url"].removeprefix(site.url("")): item["content_hash"] for item in result.items}
    assert len(hashes) == 6
    assert hashes["/a"] == hashes["/copy"] != hashes["/other"]


@ensureDeferred
async def test_drops_are_counted_by_reason():
    settings = {"HTMLPLAIN_DROP_DUPLICATES": True, "HTMLPLAIN_MIN_CHARS": 3}
    with Site(PAGES) as site:
        result = await filtered(site, PAGES, settings)
    assert site.paths(result.items) == ["/a", "/other"]
    assert result.stats["htmlplain/dropped/duplicate"] == 1
    assert result.stats["htmlplain/dropped/too_short"] == 3
    assert result.stats["htmlplain/parsed"] == 6


@ensureDeferred
async def test_items_of_one_page_and_pages_without_text_are_not_duplicates():
    with Site(PAGES) as site:
        result = await filtered(
            site,
            ["/a", "/gallery", "/gallery2"],
            {"HTMLPLAIN_DROP_DUPLICATES": True},
            make_items=lambda _: [{"n": 1}, {"n": 2}],
        )
    assert len(result.items) == 6


@ensureDeferred
async def test_resumed_crawl_remembers(tmp_path):
    settings = {"HTMLPLAIN_DROP_DUPLICATES": True, "JOBDIR": str(tmp_path / "job")}
    with Site(PAGES) as site:
        await filtered(site, ["/a"], settings)
        result = await filtered(site, ["/copy", "/other"], settings)
    assert site.paths(result.items) == ["/other"]
