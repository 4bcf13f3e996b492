"""Turns marked text into Markdown: syntax for each mark, and escapes where they are needed."""

import re
from typing import Final

from librt.strings import BytesWriter, write_u64_le
from mypy_extensions import i64

from ...parser.scanning import NEWLINE, SPACE, TAB, WORD, byte_at, find_byte, word_at
from .code import code_span
from .escaping import (
    BACKSLASH,
    CLOSE_PARENTHESIS,
    NOWHERE,
    OPEN_BRACKET,
    block_syntax,
    closing_hashes,
    is_markup,
    next_special,
    plain_brackets_end,
    run_end,
)
from .marks import BOLD, CODE, IMAGE, ITALIC, LINK, STRUCK, TARGET, TARGET_END

_BY_MARK: Final = {
    ITALIC: b"*",
    BOLD: b"**",
    STRUCK: b"~~",
    LINK: b"[",
    IMAGE: b"![",
    TARGET: b"](",
    TAB: b"\t",
}
_SYNTAX: Final = [_BY_MARK.get(mark, b"") for mark in range(SPACE)]
_CODE_MARK: Final = bytes([CODE])
_PUNCTUATION: Final = re.compile(rb"[!-/:-@\[-`{}~]")


def write_paragraph(out: BytesWriter, text: bytes, indent: bytes) -> None:
    at = _write_line(out, text, 0, block_syntax(text, 0))
    while at < len(text):
        out.write(b"  \n")
        out.write(indent)
        at = _write_line(out, text, at + 1, block_syntax(text, at + 1))


def write_heading(out: BytesWriter, text: bytes) -> None:
    _write_line(out, text, 0, closing_hashes(text))


def write_cell(out: BytesWriter, text: bytes) -> None:
    if b"|" in text:  # a table is split at its pipes first, even those in code and URLs
        cell = BytesWriter()
        _write_line(cell, text, 0, NOWHERE)
        out.write(cell.getvalue().replace(b"|", b"\\|"))
    else:
        _write_line(out, text, 0, NOWHERE)


def copy_bytes(out: BytesWriter, source: bytes, at: i64, end: i64) -> None:
    size: i64 = len(out)
    size += end - at
    while at < end:
        write_u64_le(out, word_at(source, at))
        at += WORD
    out.truncate(size)


def _write_line(out: BytesWriter, text: bytes, at: i64, also_escape: i64) -> i64:
    """Write up to the next line break, and return where that is."""
    if also_escape != NOWHERE:
        at = _write_span(out, text, at, also_escape)
        out.append(BACKSLASH)
    return _write_span(out, text, at, len(text))


def _write_span(out: BytesWriter, text: bytes, at: i64, end: i64) -> i64:
    while at < end:
        stop = min(next_special(text, at), end)
        copy_bytes(out, text, at, stop)
        byte = byte_at(text, stop)
        if stop == end or byte == NEWLINE:
            return stop
        at = _write_mark(out, text, stop) if byte < SPACE else _write_special(out, text, stop)
    return at


def _write_special(out: BytesWriter, text: bytes, start: i64) -> i64:
    end = plain_brackets_end(text, start) if text[start] == OPEN_BRACKET else i64(NOWHERE)
    if end == NOWHERE:
        end = run_end(text, start)
        if is_markup(text, start, end):
            for at in range(start, end):
                out.append(BACKSLASH)
                out.append(text[at])
            return end
    copy_bytes(out, text, start, end)
    return end


def _write_mark(out: BytesWriter, text: bytes, at: i64) -> i64:
    mark: i64 = text[at]
    if mark == CODE:
        return _write_code(out, text, at)
    out.write(_SYNTAX[mark])
    if mark != TARGET:
        return at + 1
    end = find_byte(text, TARGET_END, at)
    copy_bytes(out, text, at + 1, end)
    out.append(CLOSE_PARENTHESIS)
    return end + 1


def _write_code(out: BytesWriter, text: bytes, start: i64) -> i64:
    end = find_byte(text, CODE, start + 1)
    while byte_at(text, end + 1) == CODE:  # the backticks of touching spans would run together
        end = find_byte(text, CODE, end + 2)
    code = text[start + 1 : end].replace(_CODE_MARK, b"")
    if text[0] == LINK and b"]:" in code:  # as code, it could make the line a link's definition
        out.write(_PUNCTUATION.sub(rb"\\\g<0>", code))
    else:
        out.write(code_span(code))
    return end + 1
