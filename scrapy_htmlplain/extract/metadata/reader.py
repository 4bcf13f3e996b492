"""What a page says about itself. What it does not say is `None`."""

from typing import Any

from ...parser.tree import Tree
from ...parser.urls import UrlResolver
from ..links import web_url
from ..robots import read_robots
from .authors import find_author
from .bylines import Byline
from .dates import read_date
from .dating import find_modified, find_published
from .declarations import Declarations
from .images import find_image
from .licenses import find_license
from .page import PageFacts
from .ranking import shipped_weights
from .titles import find_title


def read_title(tree: Tree, url: str | None, is_converted: bool = False) -> str | None:
    if is_converted:
        return Declarations(tree).title or None
    return find_title(PageFacts(tree, url), shipped_weights()["title"])[0] or None


def read_declared_language(tree: Tree) -> str | None:
    return Declarations(tree).language or None


def read_metadata(
    tree: Tree, url: str | None, resolver: UrlResolver, is_converted: bool = False
) -> dict[str, Any]:
    """`is_converted` is for a PDF or the like, whose markup declares the file's own properties."""
    page, weights = PageFacts(tree, url), shipped_weights()
    declared = page.declared
    heading = 0
    if is_converted:
        title, author = declared.title, declared.first(["author"])
        published = read_date(declared.first(["dcterms.created"]), declared.language)
        modified = read_date(declared.first(["dcterms.modified"]), declared.language)
    else:
        title, heading = find_title(page, weights["title"])
        byline = Byline(page, title, heading)
        published = find_published(page, byline, weights["published"])
        author = find_author(page, byline, bool(published), weights["author"])
        modified = find_modified(page, byline)
    canonical = web_url(resolver, declared.link("canonical") or declared.first(["og:url"]))
    description = declared.first(["description", "og:description", "twitter:description"])
    if not url:
        resolver = UrlResolver(tree, canonical)
    return {
        "title": title or None,
        "author": author or None,
        "published": published or None,
        "modified": modified or None,
        "description": description or declared.linked.text("description") or None,
        "image": find_image(page, heading, resolver),
        "language": declared.language or None,
        "canonical": canonical,
        "site_name": declared.site_name() or None,
        "robots": read_robots(tree),
        "license": find_license(page, resolver),
    }
