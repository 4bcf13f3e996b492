"""Finds the licence that a page is published under, as opposed to that of a picture on it."""

import re
from typing import Final

from mypy_extensions import i64

from ...parser.tags import flags_of, tag_id, tag_table
from ...parser.urls import UrlResolver
from ..links import web_url
from . import hints
from .page import PageFacts

_A: Final = tag_id("a")
_METAS: Final = ["dcterms.license", "dc.license", "dc.rights.license", "license"]
# These usually hold a copyright notice, so only a licence's address counts in them.
_RIGHTS_METAS: Final = ["dc.rights", "dcterms.rights", "dc.rights.uri", "copyright"]
_CREATIVE_COMMONS: Final = re.compile(
    r"(?:https?:)?//(?:www\.)?creativecommons\.org/(?:licenses|publicdomain)/\w[\w./-]*"
)
_MAY_BE_LICENSE: Final = hints.Stems({1: "license publicdomain"})
_HOLDS_OTHER_WORK: Final = tag_table({1: "figure figcaption blockquote"})
_PICTURE_CREDIT: Final = re.compile(
    r"\b(?:photo|foto|image|imagen|picture|bild|icon|illustration|flickr|wikimedia)", re.I
)
_WHOLE_WORK: Final = re.compile(r"\b(?:content|text|site|work|page|inhalt|contenu|contenido)", re.I)
_MOST_NOTICE_NODES: Final = 40


def find_license(page: PageFacts, resolver: UrlResolver) -> str | None:
    """The licence's address, or its name where the page declares only that."""
    declared = page.declared
    if url := web_url(resolver, declared.link("license")):
        return url
    if stated := declared.linked.license() or declared.first(_METAS):
        return web_url(resolver, stated) if stated.startswith("/") else stated
    for key in _RIGHTS_METAS:
        if address := _CREATIVE_COMMONS.search(declared.first([key])):
            return web_url(resolver, address[0].rstrip("."))
    return _linked_license(page, resolver)


def _linked_license(page: PageFacts, resolver: UrlResolver) -> str | None:
    """The last link that is marked as the licence, or else a footer's to Creative Commons."""
    tree, attributes = page.tree, page.attributes
    marked = in_footer = ""
    for node in range(1, tree.size):
        if tree.kind(node) != _A or not _mentions_license(page, node):
            continue
        href = (attributes.get(node, b"href") or "").strip()
        if "license" in (attributes.get(node, b"rel") or "").lower().split():
            is_vaguer = _CREATIVE_COMMONS.match(marked) and not _CREATIVE_COMMONS.match(href)
            marked = marked if is_vaguer or _credits_other_work(page, node) else href
        elif _CREATIVE_COMMONS.match(href) and _is_in_footer(page, node):
            in_footer = in_footer or ("" if _credits_other_work(page, node) else href)
    return web_url(resolver, marked or in_footer)


def _mentions_license(page: PageFacts, link: i64) -> bool:
    attributes = page.attributes
    attributes.visit(link)
    while attributes.advance():
        is_telling = attributes.is_named(b"rel") or attributes.is_named(b"href")
        start, end = attributes.value_start, attributes.value_end
        if is_telling and _MAY_BE_LICENSE.hints(attributes.source, start, end):
            return True
    return False


def _is_in_footer(page: PageFacts, link: i64) -> bool:
    return page.hints.around(link) & hints.FOOTER != 0


def _credits_other_work(page: PageFacts, link: i64) -> bool:
    """`<figcaption>Photo: Ann Lee, <a rel="license" href="…">CC BY</a>`"""
    tree = page.tree
    notice = tree.parent(link)
    for element in (notice, tree.parent(notice), tree.parent(tree.parent(notice))):
        if flags_of(_HOLDS_OTHER_WORK, tree.kind(element)):
            return True
    if tree.after(notice) - notice > _MOST_NOTICE_NODES:
        return False
    lead = page.labels.between(notice + 1, link)
    return _PICTURE_CREDIT.search(lead) is not None and _WHOLE_WORK.search(lead) is None
