"""Reads a list of start URLs as people save it: plain text, or a spreadsheet's CSV."""

import csv
import re
from pathlib import Path
from typing import Final

from w3lib.encoding import html_to_unicode

from scrapy_htmlplain.urls import start_url

_COMMENT: Final = re.compile(r"(?:^|\s)#.*")
# Stricter than `start_url`, since a word such as "Name" would do for a host.
_ADDRESS: Final = re.compile(
    r"https?://.+|(?:localhost|\[[\da-f:]+\]|(?:\d+\.){3}\d+|(?:[\w-]+\.)+[^\W\d_][\w-]+)"
    r"(?::\d+)?(?:[/?].*)?|[\w-]+:\d+/.*",
    re.IGNORECASE,
)
_URL_HEADING: Final = re.compile(
    r"(?:start[ _]?|page[ _]?|site[ _]?)?urls?|(?:web)?sites?|links?|domains?|hosts?|address",
    re.IGNORECASE,
)
_PAGE_SUFFIX: Final = re.compile(r"\.(?:[sx]?html?|php|aspx?)$", re.IGNORECASE)
_DELIMITERS: Final = "\t;,"

Rows = list[tuple[int, list[str]]]  # each with its line's number


def read_start_urls(path: str | Path) -> list[str]:
    """Raises ValueError, naming the line, for what is no address, comment or header."""
    try:
        text = html_to_unicode(None, Path(path).read_bytes())[1]
        return _start_urls(text)
    except (OSError, ValueError, csv.Error) as error:
        raise ValueError(f"{path}: {getattr(error, 'strerror', None) or error}") from None


def _start_urls(text: str) -> list[str]:
    rows = _rows(text.splitlines())
    is_table = any(len(cells) > 1 for _, cells in rows)
    first = next((n for n, (_, cells) in enumerate(rows) if any(map(_is_address, cells))), None)
    if first is None:
        raise ValueError("it lists no web address")
    # Above the first address stand a table's title and header, or a list's one heading.
    header, rows = (
        rows[first - 1][1] if first else [],
        rows[first if is_table or first == 1 else 0 :],
    )
    column = _address_column(header, rows)
    urls = []
    for number, cells in rows:
        cell = cells[column] if column < len(cells) else cells[0]
        try:
            if cell and not _is_address(cell):
                raise ValueError("expected a web address such as https://example.com/")
            urls += [start_url(cell)] if cell else []
        except ValueError as error:
            shown = "" if "@" in cell else f" ({cell[:60]!r})"
            raise ValueError(f"line {number}{shown}: {error}") from None
    return urls


def _rows(lines: list[str]) -> Rows:
    lines = [
        _COMMENT.sub("", line, 1) if '"' not in line.partition("#")[0] else line for line in lines
    ]
    reader = csv.reader(lines, delimiter=_delimiter(lines), skipinitialspace=True)
    rows = [(reader.line_num, [cell.strip() for cell in row]) for row in reader]
    return [(number, cells) for number, cells in rows if any(cells)]


def _delimiter(lines: list[str]) -> str:
    """A tab if the file is a plain list, since no URL holds one."""
    used = [line.strip() for line in lines if line.strip()]
    mark = max(_DELIMITERS, key=lambda mark: sum(mark in line for line in used))
    marked = [line for line in used if mark in line]
    if len(marked) * 2 <= len(used):
        return "\t"
    # Commas and semicolons are legal in a URL, so these lines could be either.
    if mark != "\t" and all(_is_address(line) and not re.search(r'[\s"]', line) for line in marked):
        if all(_PAGE_SUFFIX.search(line) for line in marked):
            return "\t"
        if len(marked) == len(used) and all(f"{mark}http" not in line for line in marked):
            raise ValueError(
                f"{marked[0][:60]!r} may be one URL or two columns; "
                "add a header, or put the URLs in quotes"
            )
        return "\t" if len(marked) < len(used) else mark
    return mark


def _address_column(header: list[str], rows: Rows) -> int:
    width = max(len(cells) for _, cells in rows)
    counts = [
        sum(_is_address(cells[n]) for _, cells in rows if n < len(cells)) for n in range(width)
    ]
    columns = [n for n in range(width) if counts[n] * 2 > max(counts)]
    headings = dict(enumerate(header))
    for is_wanted in (lambda name: name.lower() == "url", _URL_HEADING.fullmatch):
        if len(named := [n for n in columns if is_wanted(headings.get(n, ""))]) == 1:
            return named[0]
    if len(columns) > 1:
        numbers = " and ".join(str(n + 1) for n in columns)
        raise ValueError(
            f'columns {numbers} hold addresses; give the one to crawl the header "url"'
        )
    return columns[0]


def _is_address(cell: str) -> bool:
    return bool(_ADDRESS.fullmatch(cell))
