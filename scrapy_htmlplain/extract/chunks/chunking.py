"""From a tree to its chunks: render it once, outline it, cut each section, merge what is small."""

import re
from typing import Any, Final
from urllib.parse import quote

from ...parser.urls import UrlResolver
from ...render.layout import Layout
from ...render.markdown.renderer import Switches, markdown_with_offsets
from ...render.text import text_with_offsets
from .budget import Budget
from .ids import add_ids
from .markdown import Markdown
from .merging import GrowingChunk, join_introductions, merge_small
from .offsets import in_characters
from .outline import Outline
from .plain import PlainText
from .splitter import Splitter

_FRAGMENT_PUNCTUATION: Final = "!$&'()*+,;=:@/?"
_NEEDS_QUOTING: Final = re.compile(r"[^\w.-]", re.A)  # few do, and `quote` is slow


def text_chunks(layout: Layout, budget: Budget, url: str | None) -> list[dict[str, Any]]:
    rendering = text_with_offsets(layout)
    text, formulas = in_characters(rendering)
    outline = Outline(layout, text, rendering.offsets, False)
    return _chunks(PlainText(text, outline.code, formulas), outline, budget, url)


def markdown_chunks(
    layout: Layout, switches: Switches, resolver: UrlResolver, budget: Budget, url: str | None
) -> list[dict[str, Any]]:
    rendering = markdown_with_offsets(layout, switches, resolver)
    text, formulas = in_characters(rendering)
    outline = Outline(layout, text, rendering.offsets, True)
    source = Markdown(text, formulas, budget.max_chars)
    return _chunks(source, outline, budget, url)


def _chunks(
    source: PlainText, outline: Outline, budget: Budget, url: str | None
) -> list[dict[str, Any]]:
    splitter = Splitter(source, budget)
    growing: list[GrowingChunk] = []
    for section in join_introductions(outline.sections, budget.small):
        pieces = splitter.split(section.start, section.end)
        for piece in pieces:
            growing.append(GrowingChunk(piece, section, piece is pieces[0] and len(pieces) > 1))
    page = None if url is None else url.partition("#")[0]
    chunks: list[dict[str, Any]] = [
        {
            "text": chunk.piece.text,
            "headings": list(chunk.section.headings),
            "url": _link(page, outline.anchor_before(chunk.piece.start)),
        }
        for chunk in merge_small(growing, splitter, budget.small)
    ]
    add_ids(chunks, page or "")
    return chunks


def _link(page: str | None, anchor: str | None) -> str | None:
    if anchor is None:
        return page
    if _NEEDS_QUOTING.search(anchor):
        anchor = quote(anchor, safe=_FRAGMENT_PUNCTUATION)
    return f"{page or ''}#{anchor}"
