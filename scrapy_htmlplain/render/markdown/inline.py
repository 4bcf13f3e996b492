"""Turns marked text into Markdown: syntax for each mark, and escapes where they are needed."""

import re
from typing import Final

from librt.strings import BytesWriter, write_u64_le
from mypy_extensions import i64

from ...parser.scanning import (
    END_OF_INPUT,
    NEWLINE,
    SPACE,
    TAB,
    WORD,
    byte_at,
    find_byte,
    first_hit,
    near_below,
    stops_in,
    word_at,
)
from .code import code_span
from .escaping import (
    BACKSLASH,
    NOWHERE,
    PIPE,
    block_syntax,
    closing_hashes,
    is_markup,
    plain_brackets_end,
    run_end,
    special_bytes,
)
from .marks import BOLD, CODE, IMAGE, ITALIC, LINK, STRUCK, TARGET, TARGET_END

_BY_MARK: Final = {
    ITALIC: b"*",
    BOLD: b"**",
    STRUCK: b"~~",
    LINK: b"[",
    IMAGE: b"![",
    TARGET: b"](",
    TARGET_END: b")",
    TAB: b"\t",
}
_SYNTAX: Final = [_BY_MARK.get(mark, b"") for mark in range(SPACE)]
_CODE_MARK: Final = bytes([CODE])
_PUNCTUATION: Final = re.compile(rb"[!-/:-@\[-`{}~]")


def write_paragraph(out: BytesWriter, text: bytes, indent: bytes) -> None:
    at: i64 = 0
    while True:
        escaped = block_syntax(text, at)
        if escaped != NOWHERE:
            out.write(text[at:escaped])
            out.append(BACKSLASH)
            at = escaped
        at = _write_line(out, text, at) + 1
        if at > len(text):
            return
        out.write(b"  \n")
        out.write(indent)


def write_heading(out: BytesWriter, text: bytes) -> None:
    hashes = closing_hashes(text)
    if hashes == NOWHERE:
        _write_line(out, text, 0)
    else:
        _write_line(out, text[:hashes], 0)
        out.append(BACKSLASH)
        out.write(text[hashes:])


def write_cell(out: BytesWriter, text: bytes) -> None:
    if PIPE in text:  # a table is split at its pipes first, even those in code and URLs
        cell = BytesWriter()
        _write_line(cell, text, 0)
        out.write(cell.getvalue().replace(b"|", b"\\|"))
    else:
        _write_line(out, text, 0)


def _write_line(out: BytesWriter, text: bytes, at: i64) -> i64:
    """Write up to the next line break or the end, and return where that is."""
    while at < len(text):
        at = _copy_to_stop(out, text, at, False)
        byte = byte_at(text, at)
        if byte in (END_OF_INPUT, NEWLINE):
            break
        if byte > SPACE:
            at = _write_special(out, text, at)
        elif byte == CODE:
            at = _write_code(out, text, at)
        else:
            out.write(_SYNTAX[byte])
            at += 1
            if byte == TARGET:
                at = _copy_to_stop(out, text, at, True)
    return at


def _copy_to_stop(out: BytesWriter, text: bytes, at: i64, in_url: bool) -> i64:
    """Copy up to the next mark or, outside a URL, the next character that may need escaping."""
    while True:
        word = word_at(text, at)
        write_u64_le(out, word)
        stops = stops_in(word, near_below(word, SPACE)) if in_url else special_bytes(word)
        if stops:
            size: i64 = len(out)
            out.truncate(size - WORD + first_hit(stops))
            return at + first_hit(stops)
        at += WORD


def _write_special(out: BytesWriter, text: bytes, start: i64) -> i64:
    end = plain_brackets_end(text, start)
    escape = False
    if end == NOWHERE:
        end = run_end(text, start)
        escape = is_markup(text, start, end)
    for at in range(start, end):
        if escape:
            out.append(BACKSLASH)
        out.append(text[at])
    return end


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
