"""What a page says about itself. What it does not say is `None`."""

from typing import Any

from ...parser.tree import Tree
from ...parser.urls import UrlResolver
from ..element_text import ElementText
from ..links import web_url
from ..robots import read_robots
from .authors import find_author
from .bylines import Byline
from .declarations import Declarations
from .published import find_published
from .titles import Headline


def read_title(tree: Tree, url: str | None) -> str | None:
    labels = ElementText(tree)
    return Headline(labels, Declarations(labels), url).text or None


def read_declared_language(tree: Tree) -> str | None:
    return Declarations(ElementText(tree)).language or None


def read_metadata(tree: Tree, url: str | None, resolver: UrlResolver) -> dict[str, Any]:
    labels = ElementText(tree)
    declared = Declarations(labels)
    headline = Headline(labels, declared, url)
    byline = Byline(labels, declared, headline)
    canonical = web_url(resolver, declared.canonical() or declared.first(["og:url"]))
    description = declared.first(["description", "og:description", "twitter:description"])
    return {
        "title": headline.text or None,
        "author": find_author(declared, byline) or None,
        "published": find_published(declared, byline, canonical or url or "") or None,
        "description": description or declared.linked.text("description") or None,
        "language": declared.language or None,
        "canonical": canonical,
        "site_name": declared.site_name() or None,
        "robots": read_robots(tree),
    }
