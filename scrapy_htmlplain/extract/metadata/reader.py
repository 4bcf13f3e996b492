"""What a page says about itself. What it does not say is `None`."""

from typing import Any

from ...parser.tree import Tree
from ...parser.urls import UrlResolver
from ..links import web_url
from ..robots import read_robots
from .authors import find_author
from .bylines import Byline
from .dating import find_modified, find_published
from .declarations import Declarations
from .images import find_image
from .page import PageFacts
from .ranking import shipped_weights
from .titles import find_title


def read_title(tree: Tree, url: str | None) -> str | None:
    return find_title(PageFacts(tree, url), shipped_weights()["title"])[0] or None


def read_declared_language(tree: Tree) -> str | None:
    return Declarations(tree).language or None


def read_metadata(tree: Tree, url: str | None, resolver: UrlResolver) -> dict[str, Any]:
    page, weights = PageFacts(tree, url), shipped_weights()
    declared = page.declared
    title, heading = find_title(page, weights["title"])
    byline = Byline(page, title, heading)
    published = find_published(page, byline, weights["published"])
    author = find_author(page, byline, bool(published), weights["author"])
    canonical = web_url(resolver, declared.link("canonical") or declared.first(["og:url"]))
    description = declared.first(["description", "og:description", "twitter:description"])
    return {
        "title": title or None,
        "author": author or None,
        "published": published or None,
        "modified": find_modified(page, byline) or None,
        "description": description or declared.linked.text("description") or None,
        "image": find_image(page, heading, resolver if url else UrlResolver(tree, canonical)),
        "language": declared.language or None,
        "canonical": canonical,
        "site_name": declared.site_name() or None,
        "robots": read_robots(tree),
    }
