"""What the README says of its examples' results, and the links between the pages."""

import json
import re

from pytest_twisted import ensureDeferred
from support.crawls import crawl
from support.examples import FENCED, PAGES, ROOT, examples_of
from support.sites import Site

README = ROOT / "README.md"


def first(language):
    return next(example.code for example in examples_of(README) if example.language == language)


@ensureDeferred
async def test_before_and_after():
    settings = {}
    exec(first("python"), {}, settings)
    page = re.search(r"For the page `(.*?)`", README.read_text(encoding="utf-8"))[1]
    with Site({"/": page}) as site:
        lines = first("json").replace("https://example.com/", site.url()).splitlines()
        before = await crawl(settings={"ADDONS": {}}, urls=[site.url()])
        after = await crawl(settings=settings, urls=[site.url()])
    assert before.items + after.items == [json.loads(line) for line in lines]


def prose_of(page):
    return FENCED.sub("", page.read_text(encoding="utf-8"))


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_links_between_the_pages_lead_somewhere():
    broken = []
    for page in [*PAGES, ROOT / "CHANGELOG.md"]:
        prose = re.sub(r"`[^`\n]*`", "", prose_of(page))
        for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
            target = page.parent / name if name else page
            if not target.exists() or (anchor and anchor not in anchors_of(target)):
                broken.append(f"{page.name} links to {name}#{anchor}")
    assert not broken
