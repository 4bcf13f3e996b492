"""Splits a page's text into pieces for search and retrieval.

Chunks are cut from the one rendered text, so together they hold it exactly once. A cut falls at a
heading where it can, else at the end of a paragraph, a sentence or a word, in that order.
"""

import re
from typing import Any, Final
from urllib.parse import quote

from ...parser.tree import Tree
from ...render.layout import Stylesheet
from .ids import add_ids
from .outline import Outline, Section

_TINY: Final = 80  # characters; too few to stand as a search result
# Each finds the last place of its kind. Chinese and Japanese put no space after a sentence.
_SENTENCE_END: Final = re.compile(r""".*(?:[.!?…؟।]["'”’)\]]?(?=\s)|[。！？][」』”）]?)""", re.S)
_WORD_END: Final = re.compile(r".*(?:\S(?=\s)|[，、；])", re.S)
_FRAGMENT_PUNCTUATION: Final = "!$&'()*+,;=:@/?"
_NOT_SPACE: Final = re.compile(r"\S")


def split_chunks(
    tree: Tree, stylesheet: Stylesheet, max_chars: int, url: str | None
) -> list[dict[str, Any]]:
    if max_chars < 1:
        raise ValueError(f"max_chars must be at least 1, not {max_chars}")
    outline = Outline(tree, stylesheet)
    tiny = min(_TINY, max_chars // 4)
    chunks: list[dict[str, Any]] = []
    for section in _merge_tiny(outline.sections, tiny):
        start = _text_start(outline.text, section.start, section.end)
        while start < section.end:
            end = _cut(outline, start, section.end, max_chars, tiny)
            text = outline.text[start:end].rstrip()
            if text:
                link = _link(url, outline.anchor_before(start))
                chunks.append({"text": text, "headings": list(section.headings), "url": link})
            start = _text_start(outline.text, end, section.end) if text else end
    add_ids(chunks, url)
    return chunks


def _merge_tiny(sections: list[Section], tiny: int) -> list[Section]:
    """A tiny section joins its first subsection or, if it has none, the section before it."""
    merged: list[Section] = []
    waiting: Section | None = None
    for index, section in enumerate(sections):
        if waiting is not None:
            section.start = waiting.start
            waiting = None
        if section.end - section.start > tiny:
            merged.append(section)
        elif index + 1 < len(sections) and (
            not merged or _leads_into(section, sections[index + 1])
        ):
            waiting = section
        elif merged:
            merged[-1].end = section.end
        else:
            merged.append(section)
    return merged


def _leads_into(section: Section, following: Section) -> bool:
    return following.headings[: len(section.headings)] == section.headings


def _text_start(text: str, at: int, end: int) -> int:
    """Skip the white space at a cut, but not the indentation of a line."""
    found = _NOT_SPACE.search(text, at, end)
    if found is None:
        return end
    line_start = text.rfind("\n", max(at - 1, 0), found.start()) + 1
    return line_start if line_start or not at else found.start()


def _cut(outline: Outline, start: int, end: int, max_chars: int, tiny: int) -> int:
    """Where the chunk that begins at `start` ends. It leaves no tiny piece on either side."""
    text = outline.text
    if end - start <= max_chars or (end - start == max_chars + 1 and text[end - 1] == "\n"):
        return end
    first, last = start + max(tiny, 1), min(start + max_chars, end - tiny)
    line_end = text.rfind("\n", first, last + 1)
    if line_end >= 0:
        code_start, code_end = outline.code_around(line_end)
        stays_whole = code_start > first and code_end - code_start <= max_chars
        return code_start if stays_whole else line_end
    for pattern in (_SENTENCE_END, _WORD_END):
        found = pattern.match(text, first - 1, last + 1)
        if found is not None and found.end() <= last:
            return found.end()
    return last


def _link(url: str | None, anchor: str | None) -> str | None:
    page = None if url is None else url.partition("#")[0]
    if anchor is None:
        return page
    return f"{page or ''}#{quote(anchor, safe=_FRAGMENT_PUNCTUATION)}"
