"""From a tree to its chunks: render it once, outline it, cut each section, merge what is small."""

from typing import Any, Final
from urllib.parse import quote

from librt.strings import StringWriter
from librt.vecs import vec
from mypy_extensions import i32, i64

from ...parser.references import decode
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


def text_chunks(layout: Layout, budget: Budget, url: str | None) -> list[dict[str, Any]]:
    rendering = text_with_offsets(layout)
    text = _decode_with_offsets(rendering.utf8, rendering.offsets)
    outline = Outline(layout, text, rendering.offsets, False)
    return _chunks(PlainText(text, outline.code, _formulas(rendering)), outline, budget, url)


def markdown_chunks(
    layout: Layout, switches: Switches, resolver: UrlResolver, budget: Budget, url: str | None
) -> list[dict[str, Any]]:
    rendering = markdown_with_offsets(layout, switches, resolver)
    text = _decode_with_offsets(rendering.utf8, rendering.offsets)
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
    return f"{page or ''}#{quote(anchor, safe=_FRAGMENT_PUNCTUATION)}"


def _formulas(rendering: Rendering) -> list[int]:
    edges = vec[i32]([i32(edge) for span in rendering.formulas for edge in span])
    if len(edges):
        _decode_with_offsets(rendering.utf8, edges)
    return [int(edge) for edge in edges]


def _decode_with_offsets(utf8: bytes, offsets: vec[i32]) -> str:
    """Decode, and turn the offsets from bytes into characters."""
    if utf8.isascii():
        return decode(utf8)
    text = StringWriter()
    decoded: i64 = 0
    for node in range(i64(len(offsets))):
        offset = i64(offsets[node])
        if offset > decoded:
            text.write(decode(utf8[decoded:offset]))
            decoded = offset
        offsets[node] = len(text)
    text.write(decode(utf8[decoded:]))
    return text.getvalue()
