"""Finds the picture that stands for a page."""

import re
from typing import Final

from mypy_extensions import i64

from ...parser.tags import TEXT, flags_of, tag_id, tag_table
from ...parser.urls import UrlResolver
from ...render.layout import HIDDEN
from ..links import web_url
from . import hints
from .page import PageFacts

_IMG: Final = tag_id("img")
_METAS: Final = [
    "og:image",
    "og:image:secure_url",
    "og:image:url",
    "twitter:image",
    "twitter:image:src",
]
_FURNITURE: Final = hints.ASIDE | hints.FOOTER | hints.COMMENT | hints.PERSON | hints.LOGO
_FURNITURE_FILE: Final = re.compile(r"logo|icon|avatar|badge|button|pixel|spacer|blank|\.svg")
_PHOTO_FILE: Final = re.compile(r"\.(?:jpe?g|webp|avif)\b")
_FRAMES: Final = tag_table({1: "figure picture"})
_NARROWEST: Final = 200  # in pixels
_LOWEST: Final = 100
_LEAD_BYTES: Final = 1500  # a picture after more text than this illustrates a part, not the whole


def find_image(page: PageFacts, headline: i64, resolver: UrlResolver) -> str | None:
    declared = page.declared
    given = [declared.first([key]) for key in _METAS]
    for href in [*given, declared.linked.image(), declared.first(["image"])]:
        if url := web_url(resolver, href):
            return url
    return web_url(resolver, declared.link("image_src") or _lead_picture(page, headline))


def _lead_picture(page: PageFacts, headline: i64) -> str:
    tree = page.tree
    node = headline or tree.size
    text_bytes: i64 = 0
    while node < tree.size and text_bytes < _LEAD_BYTES:
        kind = tree.kind(node)
        is_hidden = tree.is_element(node) and page.labels.layout.display(node) & HIDDEN != 0
        if kind == TEXT:
            text_bytes += tree.end(node) - tree.start(node)
        elif kind == _IMG and not is_hidden:
            source = page.attributes.get(node, b"data-src") or page.attributes.get(node, b"src")
            if source and not source.startswith("data:") and _is_illustration(page, node, source):
                return source
        node = tree.after(node) if is_hidden else node + 1
    return ""


def _is_illustration(page: PageFacts, image: i64, source: str) -> bool:
    """Icons seldom state their size, so a picture needs some sign of being more than one."""
    tree, file = page.tree, source.lower()
    is_large = _PHOTO_FILE.search(file) is not None
    is_large = is_large or flags_of(_FRAMES, tree.kind(tree.parent(image))) != 0
    for name, least in ((b"width", _NARROWEST), (b"height", _LOWEST)):
        size = (page.attributes.get(image, name) or "").removesuffix("px")
        if size.isdecimal() and float(size) < least:
            return False
        is_large = is_large or size.isdecimal()
    return is_large and not (_FURNITURE_FILE.search(file) or page.hints.around(image) & _FURNITURE)
