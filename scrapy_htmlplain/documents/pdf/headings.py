"""Finds headings and their levels: by the file's bookmarks, by size, or as short bold lines."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Final

from scrapy_htmlplain.documents.pdf.catalog import Bookmark
from scrapy_htmlplain.documents.pdf.lines import LEADER, Line
from scrapy_htmlplain.documents.pdf.paragraphs import BULLET, Paragraph
from scrapy_htmlplain.documents.pdf.tables import Table
from scrapy_htmlplain.documents.pdf.typography import Typography

_NOT_LETTERS: Final = re.compile(r"[\W_]+")
_SECTION_NUMBER: Final = re.compile(r"(?:[A-Z][a-z]+ )?(?:\d+|[A-Z]|[IVX]+)(?:\.\d+)*[.:]? ")
_OUTLINE_NUMBER: Final = re.compile(r"(\d{1,2}(?:\.\d{1,2})*)\.? ")
_CHAPTER_LABEL: Final = re.compile(r"(?:\w+ )?(?:\d+|[A-Z]|[IVX]+|[A-Z]{3,5})\.?")
_HAS_WORD: Final = re.compile(r"[^\W\d_]{2}")
_LONGEST_NUMBER: Final = 20  # as in "Appendix B.12.3"
_MOST_LINES: Final = 3
_MOST_LETTERS: Final = 200
_MOST_BOLD_LETTERS: Final = 70
_DEEPEST: Final = 6


def mark_bookmarked(content: Sequence[Line | Table], bookmarks: Sequence[Bookmark]) -> None:
    """Gives its level to the line that each bookmark names, and -1 to the lines that it runs on."""
    if not bookmarks:
        return
    lines = [line for line in content if isinstance(line, Line)]
    longest = max(len(title) for _, title in bookmarks) + _LONGEST_NUMBER
    wordings = {
        n: _wordings(line.text) for n, line in enumerate(lines) if len(line.text) <= longest
    }
    for level, title in bookmarks:
        wanted, matches = _wordings(title), []
        for first, starts in wordings.items():
            if any(whole.startswith(start) for start in starts for whole in wanted):
                for end in range(first + 1, min(first + _MOST_LINES, len(lines)) + 1):
                    if wanted & _wordings(" ".join(line.text for line in lines[first:end])):
                        matches.append(lines[first:end])
                        break
        # The same words may be in a table of contents on that page, or at a paragraph's end.
        free = [match for match in matches if not match[0].bookmark_level]
        if free:
            best = max(free, key=lambda match: (match[0].size, match[0].is_bold))
            for line in best:
                line.bookmark_level = level if line is best[0] else -1


def _wordings(title: str) -> set[str]:
    """With its section's number and without, since either a bookmark or a page may lack it."""
    number = _SECTION_NUMBER.match(title)
    forms = (title, title[number.end() :]) if number else (title,)
    return {_NOT_LETTERS.sub("", form).lower() for form in forms} - {""}


def set_heading_levels(pages: Sequence[list[Paragraph | Table]], typography: Typography) -> None:
    paragraphs = [part for page in pages for part in page if isinstance(part, Paragraph)]
    bookmarked: dict[float, Counter[int]] = defaultdict(Counter)
    others = []
    for paragraph in paragraphs:
        line = paragraph.lines[0]
        if line.bookmark_level > 0:
            paragraph.heading_level = min(line.bookmark_level, _DEEPEST)
            bookmarked[line.size][paragraph.heading_level] += 1
        elif _looks_like_heading(paragraph, typography):
            others.append(paragraph)
    levels, level = {}, 0
    for size in sorted({*bookmarked, *(each.lines[0].size for each in others)}, reverse=True):
        if size in bookmarked:
            level = max(bookmarked[size]) + (not typography.is_large(size))
            levels[size] = min(level, _DEEPEST)
        else:
            levels[size] = min(level + 1, _DEEPEST)
            level += not bookmarked
    # Where "2" and "2.1" have one size, their numbers tell their levels apart.
    least_depths: dict[float, int] = defaultdict(lambda: _DEEPEST)
    for paragraph in filter(_depth, others):
        size = paragraph.lines[0].size
        least_depths[size] = min(least_depths[size], _depth(paragraph))
    for paragraph in others:
        size = paragraph.lines[0].size
        below = 0 if size in bookmarked else max(_depth(paragraph) - least_depths[size], 0)
        paragraph.heading_level = min(levels[size] + below, _DEEPEST)
    for page in pages:
        _join_chapter_labels(page)


def _depth(heading: Paragraph) -> int:
    """2 for section "3.1", and 0 for one without a number."""
    number = _OUTLINE_NUMBER.match(heading.text)
    return number[1].count(".") + 1 if number else 0


def _looks_like_heading(paragraph: Paragraph, typography: Typography) -> bool:
    line = paragraph.lines[0]
    is_large = typography.is_large(line.size)
    if not (is_large or all(each.is_bold for each in paragraph.lines)):
        return False
    if len(paragraph.lines) > (_MOST_LINES if is_large or _depth(paragraph) else 1):
        return False
    text = paragraph.text
    if line.pieces[0].rotation or BULLET.match(text) or LEADER.search(text):
        return False
    if len(text) > _MOST_LETTERS or not _HAS_WORD.search(text) or text.endswith((",", ";")):
        return False
    if is_large:
        return not (text.endswith(".") and len(text) > _MOST_BOLD_LETTERS)
    # Only a line's first letter is known to be bold, as in "Name: Ann" or "Note that...".
    return not (
        paragraph.is_code
        or line.size < 0.95 * typography.size
        or len(text) > _MOST_BOLD_LETTERS
        or text[0].islower()
        or text.endswith((".", ":"))
        or ": " in text
        or (len(line.pieces) > 1 and not _SECTION_NUMBER.match(text))
        or (len(line.pieces) > 1 and text[-1].isdecimal())
    )


def _join_chapter_labels(page: list[Paragraph | Table]) -> None:
    """ "Chapter 2", on a line above its title, is no section of its own."""
    for index in range(len(page) - 2, -1, -1):
        label, title = page[index : index + 2]
        if isinstance(label, Paragraph) and isinstance(title, Paragraph):
            is_label = label.heading_level and _CHAPTER_LABEL.fullmatch(label.text)
            if is_label and title.heading_level and title.lines[0].size >= label.lines[0].size:
                title.lines[:0] = label.lines
                del page[index]
