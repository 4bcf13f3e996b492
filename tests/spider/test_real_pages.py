"""Crawls of sites with junk in them: what is left out, and what must stay."""

import shutil

import pytest
from pytest_twisted import ensureDeferred
from support.crawls import htmlplain
from support.datasets import read_rows
from support.documents import pdf_of
from support.harbour import article, harbour, kept_crawl
from support.sites import Reply, Site, redirect

NOINDEX = "<meta name=robots content=noindex>"
LOGIN = "<title>Sign in</title><h1>Sign in</h1><form><input type=password></form><a href=/help></a>"
PATHS = sorted(harbour(6))


def stat(result, name):
    return result.stats.get(f"htmlplain/site/{name}", 0)


@pytest.mark.parametrize("keeps", [None, True])
@ensureDeferred
async def test_noindex_page_gives_its_links_but_no_row(keeps):
    pages = {
        "/": article("home", "/list", "/header"),
        "/list": article("list", "/deep", head=NOINDEX),
        "/header": Reply(article("header"), headers={"X-Robots-Tag": "noindex"}),
        "/deep": article("deep"),
    }
    with Site(pages) as site:
        result = await kept_crawl(site.url(), {"HTMLPLAIN_KEEP_NOINDEX": keeps})
    assert site.paths(result.items) == (sorted(pages) if keeps else ["/", "/deep"])
    assert (stat(result, "left_out/noindex"), result.failed) == (0 if keeps else 2, False)


@pytest.mark.parametrize("size", [1, 6, 30])
@ensureDeferred
async def test_staging_site_gives_its_dataset_each_night(size, tmp_path):
    kept = {"refresh": tmp_path / "state", "overwrite_output": tmp_path / "a.jsonl"}
    with Site(harbour(size, head=NOINDEX), etags=True) as site:
        for _ in range(2):
            result = await kept_crawl(site.url(), **kept)
            assert site.paths(read_rows(tmp_path / "a.jsonl")) == sorted(site.pages)
            assert (stat(result, "left_out/noindex"), result.failed) == (0, False)


@ensureDeferred
async def test_noindex_start_page_does_not_make_a_staging_site():
    with Site({**harbour(6), "/": article("home", *PATHS, head=NOINDEX)}) as site:
        assert site.paths((await kept_crawl(site.url())).items) == PATHS[1:]


def with_variants(size, variant):
    """Each page links to a view of itself that no list knows."""
    paths = [f"/wiki/p{n}" for n in range(size)]
    pages = {path: article(path, f"{path}?tab=more") for path in paths}
    return {"/": article("home", *paths), **pages, **{f"{p}?tab=more": variant(p) for p in paths}}


@pytest.mark.parametrize("variant", [lambda path: article(f"on {path}", head=NOINDEX), article])
@ensureDeferred
async def test_a_shape_that_gives_only_noindex_or_copies_is_soon_left(variant):
    with Site(with_variants(12, variant)) as site:
        result = await kept_crawl(site.url())
    assert (len(result.items), stat(result, "not_followed/shape"), result.failed) == (13, 9, False)
    assert sum("tab" in path for path in site.hits) == 3


@pytest.mark.parametrize("variant", [lambda path: article(f"on {path}", head=NOINDEX), article])
@ensureDeferred
async def test_junk_disturbs_neither_a_resumed_crawl_nor_a_refresh(variant, tmp_path):
    output, changed = tmp_path / "a.jsonl", tmp_path / "changes.jsonl"
    resumed = {"resume": tmp_path / "job", "overwrite_output": tmp_path / "b.jsonl"}
    nightly = {"refresh": tmp_path / "state", "overwrite_output": output, "changes": changed}
    with Site(with_variants(8, variant), etags=True) as site:
        for kept in ({**resumed, "max_pages": 5}, resumed, nightly, nightly):
            site.hits.clear()
            assert not (await kept_crawl(site.url(), **kept)).failed
            assert sum("tab" in path for path in site.hits) <= 4
    expected = sorted(path for path in site.pages if "tab" not in path)
    assert site.paths(read_rows(output)) == site.paths(read_rows(tmp_path / "b.jsonl")) == expected
    assert read_rows(changed) == []


@ensureDeferred
async def test_a_view_under_another_path_is_a_copy_of_its_page():
    paths = [f"/wiki/p{n}" for n in range(8)]
    pages = {path: article(path, f"/plain{path}") for path in paths}
    views = {f"/plain{path}": article(path) for path in paths}
    with Site({"/": article("home", *paths), **pages, **views}) as site:
        assert site.paths((await kept_crawl(site.url())).items) == ["/", *paths]
    assert sum(path in views for path in site.hits) == 3


@ensureDeferred
async def test_one_page_of_a_shape_brings_the_others():
    def variant(path):
        return article(f"on {path}", head=NOINDEX * (path[-1] in "01"))

    with Site(with_variants(10, variant)) as site:
        result = await kept_crawl(site.url(), {"CONCURRENT_REQUESTS_PER_DOMAIN": 1})
    assert (len(result.items), stat(result, "not_followed/shape")) == (1 + 10 + 8, 0)


@ensureDeferred
async def test_later_pages_of_a_noindex_list_are_followed_to_its_end():
    pages = {
        f"/?page={n}": article(f"list {n}", f"/?page={n + 1}" if n < 14 else "/old", head=NOINDEX)
        for n in range(15)
    }
    with Site({"/": article("home", "/?page=0"), "/old": article("old"), **pages}) as site:
        assert site.paths((await kept_crawl(site.url())).items) == ["/", "/old"]


@pytest.mark.parametrize("start", ["/", "/index.html"])
@ensureDeferred
async def test_a_folder_and_its_index_file_are_one_row_if_they_have_one_text(start):
    home = article("home", "/index.html", "/a/index.html", "/a/", "/b/", "/b/index.html")
    pages = dict.fromkeys(["/", "/index.html"], home)
    pages |= dict.fromkeys(["/a/", "/a/index.html"], article("a"))
    pages |= {"/b/": article("b"), "/b/index.html": article("not b")}
    with Site(pages) as site:
        result = await kept_crawl(site.url(start))
    assert site.paths(result.items) == sorted([start, "/a/", "/b/", "/b/index.html"])


@pytest.mark.parametrize(
    ("missing", "rows"),
    [
        ("<h1>Page not found</h1>", 0),
        ("<h1>Just a moment...</h1><script src=/check.js></script>", 0),
        ("<h1>Alas</h1><p>The gulls have taken {path}", 1),  # only a second one gives it away
    ],
)
@ensureDeferred
async def test_a_page_for_any_address_breeds_no_pages(missing, rows):
    pages = {**harbour(9), "/p1": article("p1", "/old/"), "/robots.txt": Reply(status=404)}
    menu = "<nav><a href=fares/></a><a href=routes/></a></nav>"
    with Site(pages, answer=lambda p: p not in pages and menu + missing.format(path=p)) as site:
        result = await kept_crawl(site.url(), max_pages=100)
    assert (len(result.items), result.failed) == (9 + rows, False)
    assert len(site.hits) < 20


@pytest.mark.parametrize(
    ("note", "rows"),
    [("(Redirected from Boat)", 2), ("(From Boat)<p>Jump to search", 2), ("Page 2 of 9", 3)],
)
@ensureDeferred
async def test_a_note_in_brackets_does_not_make_a_copy_a_page(note, rows):
    ferry = article("ferry", head="<link rel=canonical href=/ferry>")
    boat = ferry.replace("</h1>", f"</h1><p>{note}</p>")
    with Site({"/": article("home", "/boat"), "/boat": boat, "/ferry": ferry}) as site:
        assert len((await kept_crawl(site.url())).items) == rows


@ensureDeferred
async def test_a_new_content_signal_reaches_pages_that_have_not_changed(tmp_path):
    kept = {"refresh": tmp_path / "state", "overwrite_output": tmp_path / "a.jsonl"}
    with Site(harbour(6), etags=True) as site:
        await kept_crawl(site.url(), {"HTMLPLAIN_OBEY_OPT_OUTS": True}, **kept)
        site.pages["/robots.txt"] = "User-agent: *\nContent-Signal: /p1 ai-train=no"
        await kept_crawl(site.url(), {"HTMLPLAIN_OBEY_OPT_OUTS": True}, **kept)
    assert site.paths(read_rows(tmp_path / "a.jsonl")) == [p for p in PATHS if p != "/p1"]


@ensureDeferred
async def test_pages_with_one_text_stay_on_a_site_that_has_a_real_404():
    pages = {"/": article("home", "/a", "/b", "/c"), **dict.fromkeys(["/a", "/b", "/c"], "<p>Soon")}
    with Site(pages) as site:
        assert site.paths((await kept_crawl(site.url())).items) == sorted(pages)


@pytest.mark.parametrize(
    "refusal", [LOGIN, redirect("/welcome"), redirect("http://localhost:1/auth?SAMLRequest=a")]
)
@ensureDeferred
async def test_losing_the_login_midway_fails_the_site(refusal, tmp_path):
    with Site({**harbour(30), "/welcome": LOGIN}) as site:
        site.answer = lambda path: len(site.hits) > 28 and path != "/welcome" and refusal
        result = await kept_crawl(site.url(), overwrite_output=tmp_path / "a.jsonl")
    assert result.failed
    assert not (tmp_path / "a.jsonl").exists()
    assert "Sign in" not in [item["title"] for item in result.items]
    assert "/help" not in site.hits


@ensureDeferred
async def test_a_members_page_on_a_public_site_fails_alone():
    pages = {**harbour(6), "/p1": article("p1", "/mine", "/login"), "/mine": redirect("/login")}
    with Site({**pages, "/login": LOGIN}) as site:
        result = await kept_crawl(site.url())
    assert (site.paths(result.items), stat(result, "failed"), result.failed) == (PATHS, 1, False)


@ensureDeferred
async def test_start_url_that_leads_to_a_login_fails():
    with Site({"/": redirect("/login"), "/login": LOGIN}) as site:
        result = await kept_crawl(site.url())
    assert (result.items, result.failed) == ([], True)


@pytest.mark.parametrize("patterns", [(), ("/tag/*", "/p1")])
@ensureDeferred
async def test_archive_page_gives_its_posts_and_a_row_only_on_request(patterns):
    listing = "<main><h1>Boats</h1><h2><a href=/p1>A post</a></h2><time>3 May</time><p>The start"
    with Site(
        {"/": article("home", "/tag/boats"), "/tag/boats": listing, "/p1": article("p1")}
    ) as site:
        result = await kept_crawl(site.url(), include_url=patterns)
    assert site.paths(result.items) == (["/p1", "/tag/boats"] if patterns else ["/", "/p1"])


@ensureDeferred
async def test_iframes_of_the_site_are_followed():
    with Site({"/inner": article("inner")}) as site, Site() as other:
        site.pages["/"] = article("home") + f"<iframe src=inner></iframe><iframe src={other.url()}>"
        assert site.paths((await kept_crawl(site.url())).items) == ["/", "/inner"]
    assert other.hits == []


@pytest.mark.parametrize("start", ["/", "/llms.txt"])
@ensureDeferred
async def test_llms_txt_lists_pages(start):
    listed = "# Harbour\n- [A](/a.html.md)\n- [B](/b)\n- [Only Markdown](/c.md)"
    pages = {"/a.html": article("a"), "/b": article("b"), "/": article("home")}
    with Site({**pages, "/llms.txt": Reply(listed, content_type="text/plain")}) as site:
        result = await kept_crawl(site.url(start), sitemap=start == "/")
    assert (site.paths(result.items), stat(result, "failed")) == (sorted(pages), 0)


@pytest.mark.skipif(not shutil.which("chromium"), reason="no chromium on PATH")
@ensureDeferred
async def test_routes_are_pages_and_their_headings_are_not():
    app = """<div id=app></div><script>app.innerHTML = `<nav><a href="#/"></a><a href="#/fuel"></a>
        <a href="#/fuel?id=prices"></a><a href="${location.hash || "#/"}?id=app"></a></nav>
        <p>This is the page ${location.hash.split("?")[0]}`</script>"""
    settings = {"HTMLPLAIN_BROWSER": "auto", "PLAYWRIGHT_DEFAULT_NAVIGATION_TIMEOUT": 120_000}
    with Site({"/": app}) as site:
        result = await kept_crawl(site.url(), settings)
    assert site.paths(result.items) == ["/", "/#/fuel"]
    assert not any("/#/?id=app" in str(value) for value in result.stats.values())


def test_summary_gives_each_reason_with_a_count_and_an_example():
    links = ["/logout", "/p1?action=edit", "/p2?action=edit", "/hidden", "/a.pdf", "/get", "/p1"]
    pages = {
        "/": article("home", *links),
        "/p1": article("p1", head="<meta name=robots content=noai>"),
        "/hidden": article("hidden", head=NOINDEX),
        "/get": Reply(pdf_of("Rules"), content_type="application/pdf"),
    }
    with Site(pages) as site:
        result = htmlplain("crawl", site.url(), "-s", "AUTOTHROTTLE_ENABLED=0")
    lines = [line.strip().replace(site.url(""), "") for line in result.stderr.splitlines()]
    assert [line for line in lines if "such as" in line] == [
        "1 pages that say noindex (see --keep-noindex), such as /hidden",
        "1 links that act, as to log out or delete, not followed, such as /logout",
        "2 links to edit, history or print views, not followed, such as /p1?action=edit",
        "2 documents, not read (see --documents), such as /a.pdf",
        "1 pages opt out of AI or text mining (see --obey-opt-outs), such as /p1",
    ]
    assert sorted(site.hits) == ["/", "/get", "/hidden", "/p1", "/robots.txt"]
