"""Reads DOCX, PPTX, XLSX, ODT and EPUB, which anydoc gives as one kind of tree."""

from html import escape
from itertools import groupby
from typing import Final

import anydoc

from scrapy_htmlplain.documents.limits import DocumentError, Problem
from scrapy_htmlplain.documents.markup import first_heading, text_markup, write_page
from scrapy_htmlplain.documents.media_types import DOCX, EPUB, ODT, PPTX, XLSX
from scrapy_htmlplain.documents.packages import SCRIPT_TAGS, read_properties, with_scripts_marked

_FORMATS: Final[dict[str, anydoc.Format]] = {
    DOCX: "docx",
    PPTX: "pptx",
    XLSX: "xlsx",
    ODT: "odt",
    EPUB: "epub",
}
_LIST_TYPES: Final = {
    "lower_alpha": "a",
    "upper_alpha": "A",
    "lower_roman": "i",
    "upper_roman": "I",
}
_STYLE_TAGS: Final = {"code": "code", "strike": "s", "italic": "i", "bold": "b"}


def read_office(body: bytes, media_type: str) -> str:
    try:
        tree = anydoc.to_document(body, _FORMATS[media_type])
    except anydoc.EncryptedError:
        raise DocumentError(Problem.LOCKED, "the document is locked with a password") from None
    except anydoc.ResourceLimitError as error:
        raise DocumentError(Problem.TOO_LARGE, f"the document is too large: {error}") from None
    if media_type == DOCX and (marked := with_scripts_marked(body)):
        tree = anydoc.to_document(marked, "docx")
    writer = _Writer(tree)
    content = writer.blocks(tree.blocks) + writer.notes()
    properties = read_properties(body)
    if not properties.title and media_type != XLSX:  # there a heading is only a sheet's name
        properties = properties._replace(title=first_heading(content))
    return write_page(properties, content if writer.has_text else "")


class _Writer:
    """It may recurse, as anydoc limits a tree's depth."""

    def __init__(self, tree: anydoc.Document) -> None:
        self._notes = tree.notes
        self._note_numbers = {note.id: number for number, note in enumerate(self._notes, 1)}
        self.has_text = False

    def blocks(self, blocks: list[anydoc.Block]) -> str:
        return "\n".join(map(self._block, blocks))

    def notes(self) -> str:
        items = "".join(
            f'<li id="note-{number}">{self.blocks(note.blocks)}</li>'
            for number, note in enumerate(self._notes, 1)
        )
        return items and f'<section role="doc-endnotes"><ol>{items}</ol></section>'

    def _block(self, block: anydoc.Block) -> str:
        match block.kind:
            case "heading":
                tag = f"h{min(block.level or 1, 6)}"
                return (
                    f"<{tag}{_attribute('id', block.anchor)}>{self._inlines(block.content)}</{tag}>"
                )
            case "list" if block.list:
                return self._list(block.list)
            case "table" if block.table:
                return self._table(block.table)
            case "block_quote":
                return f"<blockquote>{self.blocks(block.blocks or [])}</blockquote>"
            case "code_block":
                language = _attribute("class", block.lang and f"language-{block.lang}")
                return f"<pre><code{language}>{self._text(block.text)}</code></pre>"
            case "math":
                return f'<div class="math">\\[{self._text(block.text)}\\]</div>'
            case "rule":
                return "<hr>"
        return f"<p>{self._inlines(block.content)}</p>"

    def _list(self, source: anydoc.List) -> str:
        items = source.items
        if any(item.marker_label for item in items):  # such as "2.1", which HTML can't number
            return "".join(map(self._labelled_item, items))
        content = "".join(f"<li>{self._inner_blocks(item.blocks)}</li>" for item in items)
        if source.marker == "bullet":
            return f"<ul>{content}</ul>"
        kind = _attribute("type", _LIST_TYPES.get(source.marker))
        return f'<ol start="{source.start}"{kind}>{content}</ol>'

    def _labelled_item(self, item: anydoc.ListItem) -> str:
        return f"<div>{self._text(item.marker_label)} {self._inner_blocks(item.blocks)}</div>"

    def _table(self, table: anydoc.Table) -> str:
        grid = [[cell for slot in row if (cell := slot.cell)] for row in table.grid]
        if table.kind == "layout":
            return "\n".join(self.blocks(cell.blocks) for row in grid for cell in row)
        rows = (
            "".join(self._cell(cell, "th" if number < table.header_rows else "td") for cell in row)
            for number, row in enumerate(grid)
        )
        return f"<table>{''.join(f'<tr>{row}</tr>' for row in rows)}</table>"

    def _cell(self, cell: anydoc.Cell, tag: str) -> str:
        spans = {"colspan": cell.col_span, "rowspan": cell.row_span}
        attributes = "".join(f' {name}="{span}"' for name, span in spans.items() if span > 1)
        return f"<{tag}{attributes}>{self._inner_blocks(cell.blocks)}</{tag}>"

    def _inner_blocks(self, blocks: list[anydoc.Block]) -> str:
        """An item's or a cell's first paragraph needs no element, which keeps lists tight."""
        if blocks and blocks[0].kind == "paragraph":
            return self._inlines(blocks[0].content) + self.blocks(blocks[1:])
        return self.blocks(blocks)

    def _inlines(self, inlines: list[anydoc.Inline] | None) -> str:
        """Editors cut a run of text anywhere, so neighbours of one style share their elements."""
        pieces = []
        for tags, run in groupby(inlines or [], _style_tags):
            markup = "".join(map(self._inline, run))
            for tag in tags:
                markup = f"<{tag}>{markup}</{tag}>"
            pieces.append(markup)
        return "".join(pieces)

    def _inline(self, inline: anydoc.Inline) -> str:
        match inline.kind:
            case "link" if target := inline.target:
                address = f"#{target.value}" if target.kind == "anchor" else target.value
                return f'<a href="{escape(address)}">{self._inlines(inline.content)}</a>'
            case "image":
                source = _attribute("src", inline.source.url if inline.source else None)
                return f"<img{source}{_attribute('alt', inline.alt)}>"
            case "anchor":
                return f"<a{_attribute('id', inline.anchor)}></a>"
            case "note_ref" if number := self._note_numbers.get(inline.note_id or ""):
                return f'<sup><a role="doc-noteref" href="#note-{number}">[{number}]</a></sup>'
            case "line_break":
                return "<br>"
            case "math":
                return f'<span class="math">\\({self._text(inline.text)}\\)</span>'
            case "checkbox":
                return "☑ " if inline.checked else "☐ "
        return self._text(inline.text).translate(SCRIPT_TAGS)

    def _text(self, text: str | None) -> str:
        self.has_text = self.has_text or bool(text and text.strip())
        return text_markup(text or "")


def _style_tags(inline: anydoc.Inline) -> list[str]:
    style = inline.style
    return [tag for name, tag in _STYLE_TAGS.items() if getattr(style, name)] if style else []


def _attribute(name: str, value: str | None) -> str:
    return f' {name}="{escape(value)}"' if value else ""
