"""From a tree to its chunks: render it once, outline it, cut each section, merge what is small."""

import re
from typing import Any, Final
from urllib.parse import quote

from librt.vecs import vec
from mypy_extensions import i32, i64

from ...parser.references import decode
from ...parser.scanning import HIGH_BITS, WORD, first_hit, word_at
from ...parser.urls import UrlResolver
from ...render.layout import Layout
from ...render.markdown.renderer import Switches, markdown_with_offsets
from ...render.rendering import Rendering
from ...render.text import text_with_offsets
from .budget import Budget
from .ids import add_ids
from .markdown import Markdown
from .merging import Draft, join_introductions, merge_small
from .outline import Outline
from .plain import PlainText
from .splitter import Splitter

_FRAGMENT_PUNCTUATION: Final = "!$&'()*+,;=:@/?"
_NEEDS_QUOTING: Final = re.compile(r"[^\w.-]", re.A)  # few do, and `quote` is slow


def text_chunks(layout: Layout, budget: Budget, url: str | None) -> list[dict[str, Any]]:
    rendering = text_with_offsets(layout)
    text = _decoded(rendering)
    outline = Outline(layout, text, rendering.offsets, False)
    return _chunks(PlainText(text, outline.code, _formulas(rendering)), outline, budget, url)


def markdown_chunks(
    layout: Layout, switches: Switches, resolver: UrlResolver, budget: Budget, url: str | None
) -> list[dict[str, Any]]:
    rendering = markdown_with_offsets(layout, switches, resolver)
    text = _decoded(rendering)
    outline = Outline(layout, text, rendering.offsets, True)
    source = Markdown(text, _formulas(rendering), budget.max_chars)
    return _chunks(source, outline, budget, url)


def _chunks(
    source: PlainText, outline: Outline, budget: Budget, url: str | None
) -> list[dict[str, Any]]:
    splitter = Splitter(source, budget)
    drafts: list[Draft] = []
    for section in join_introductions(outline.sections, budget.small):
        pieces = splitter.split(section.start, section.end)
        for piece in pieces:
            drafts.append(Draft(piece, section.headings, piece is pieces[0] and len(pieces) > 1))
    chunks: list[dict[str, Any]] = [
        {
            "text": draft.piece.text,
            "headings": list(draft.headings),
            "url": _link(url, outline.anchor_before(draft.piece.start)),
        }
        for draft in merge_small(drafts, splitter, budget.small)
    ]
    add_ids(chunks, url)
    return chunks


def _link(url: str | None, anchor: str | None) -> str | None:
    page = None if url is None else url.partition("#")[0]
    if anchor is None:
        return page
    if _NEEDS_QUOTING.search(anchor):
        anchor = quote(anchor, safe=_FRAGMENT_PUNCTUATION)
    return f"{page or ''}#{anchor}"


def _decoded(rendering: Rendering) -> str:
    """The text, to which the nodes' offsets then refer."""
    _count_characters(rendering.utf8, rendering.offsets)
    # Bad bytes in two nodes can make one good character, so the text can be short of the offsets.
    return decode(rendering.utf8).ljust(rendering.offsets[len(rendering.offsets) - 1], "\n")


def _formulas(rendering: Rendering) -> list[int]:
    edges = vec[i32]([i32(edge) for span in rendering.formulas for edge in span])
    _count_characters(rendering.utf8, edges)
    return [int(edge) for edge in edges]


def _count_characters(utf8: bytes, offsets: vec[i32]) -> None:
    """Turn ascending offsets from bytes into characters. Only spans beyond ASCII are decoded."""
    surplus: i64 = 0
    wide = _next_wide_byte(utf8, 0)
    for index in range(i64(len(offsets))):
        offset = i64(offsets[index])
        if offset > wide:
            surplus += offset - wide - len(decode(utf8[wide:offset]))
            wide = _next_wide_byte(utf8, offset)
        offsets[index] = i32(offset - surplus)


def _next_wide_byte(utf8: bytes, at: i64) -> i64:
    while at < len(utf8):
        wide = word_at(utf8, at) & HIGH_BITS
        if wide:
            return at + first_hit(wide)
        at += WORD
    return len(utf8)
