"""Where a page's characters would be read as markup. Anywhere else they stay as they are."""

import re
from typing import Final

from mypy_extensions import i64

from ...parser.references import name_end
from ...parser.scanning import (
    AMPERSAND,
    BACKSLASH,
    BANG,
    COLON,
    DASH,
    END_OF_INPUT,
    EQUALS,
    GREATER,
    HASH,
    LESS,
    NEWLINE,
    SEMICOLON,
    SPACE,
    TAB,
    byte_at,
    is_digit,
    is_letter,
)
from ..byte_runs import (
    CARET,
    CLOSE_BRACKET,
    DOT,
    OPEN_BRACKET,
    STAR,
    TILDE,
    UNDERSCORE,
    find_special,
)
from .marks import LETTER, LINK, MARK, PUNCTUATION, STRUCK, VERBATIM, WHITE, class_at, class_before

OPEN_PARENTHESIS: Final = 0x28
CLOSE_PARENTHESIS: Final = 0x29
PIPE: Final = 0x7C
_PLUS: Final = 0x2B
_AT_SIGN: Final = 0x40

NOWHERE: Final = -1
_LOOKAHEAD: Final = 64
_LONGEST_SPAN: Final = 1000
_PUNCTUATION: Final = re.compile(rb"[!-/:-@\[-`{}~]")
# The starts of HTML, autolinks, links, images, footnotes and references, up to where a space fits.
_LIVE_IN_TEX: Final = re.compile(
    rb"<(?=[/!?]|[A-Za-z][A-Za-z0-9-]*+(?: ?/?>| [A-Za-z_:])|[^ <>]*?[:@])"
    rb"|\](?=\()|!(?=\[)|\[(?=\^)|&(?=#?[A-Za-z0-9]++;)|:(?=//)|www(?=\.)"
)


def escaped_everywhere(text: bytes) -> bytes:
    return _PUNCTUATION.sub(rb"\\\g<0>", text)


def inert_tex(tex: bytes) -> bytes:
    """TeX can't be escaped, but it ignores a space. And it prints a backtick as this quote."""
    return _LIVE_IN_TEX.sub(rb"\g<0> ", tex).replace(b"`", "‘".encode())


def run_end(text: bytes, at: i64) -> i64:
    """The end of the repetitions of the byte at `at`."""
    byte = byte_at(text, at)
    while byte_at(text, at) == byte:
        at += 1
    return at


def block_syntax(text: bytes, line: i64) -> i64:
    """The character to escape so that a line starts no block, or NOWHERE."""
    first = byte_at(text, line)
    if is_digit(first):
        at = line
        while is_digit(byte_at(text, at)):
            at += 1
        numbered = byte_at(text, at) in (DOT, CLOSE_PARENTHESIS) and _is_gap(text, at + 1)
        return at if numbered else i64(NOWHERE)
    if (
        first == GREATER
        or (first == HASH and _is_gap(text, run_end(text, line)))
        or (first in (DASH, _PLUS) and _is_gap(text, line + 1))
        or (first in (DASH, EQUALS, COLON, PIPE) and _is_ruler(text, line))
    ):
        return line
    return NOWHERE


def closing_hashes(heading: bytes) -> i64:
    """Where the `#`s start that a reader would strip from a heading's end, or NOWHERE."""
    at: i64 = len(heading)
    while byte_at(heading, at - 1) == HASH:
        at -= 1
    return at if at < len(heading) and _is_gap(heading, at - 1) else i64(NOWHERE)


def is_markup(text: bytes, start: i64, end: i64) -> bool:
    """Whether a run of one special character needs escaping."""
    byte = byte_at(text, start)
    following = byte_at(text, end)
    if byte == BANG:
        return following == LINK or (following == VERBATIM and text[end + 1] == OPEN_BRACKET)
    if byte == AMPERSAND:
        return starts_reference(text, end - 1)
    if byte == LESS:
        return _could_start_tag(text, end)
    if byte == BACKSLASH:
        return end > start + 1 or class_at(text, end) in (PUNCTUATION, MARK) or following == NEWLINE
    if byte == UNDERSCORE and class_before(text, start) == LETTER:
        return class_at(text, end) != LETTER
    if byte == TILDE and end == start + 1 and _is_gap(text, start - 1):
        # `~5` can't close a span, and we escape all that can. But it upsets GitHub's `~~`.
        return class_at(text, end) == MARK or text.find(STRUCK, end, end + _LONGEST_SPAN) >= 0
    if byte in (STAR, UNDERSCORE, TILDE):
        return not (byte_at(text, start - 1) == SPACE and following == SPACE)
    return True


def plain_brackets_end(text: bytes, start: i64) -> i64:
    """The end of a pair such as `[1]` that can be no link, task or footnote; else NOWHERE."""
    if byte_at(text, start) != OPEN_BRACKET:
        return NOWHERE
    at = find_special(text, start + 1)
    starts_line = byte_at(text, start - 1) in (END_OF_INPUT, NEWLINE)
    if (
        byte_at(text, at) != CLOSE_BRACKET
        or byte_at(text, at + 1) == OPEN_PARENTHESIS
        or byte_at(text, start + 1) == CARET
        or byte_at(text, at + 1) == VERBATIM
        or (starts_line and byte_at(text, at + 1) == COLON)
        or (starts_line and at == start + 2 and not is_digit(text[start + 1]))
    ):
        return NOWHERE
    return at + 1


def starts_reference(text: bytes, ampersand: i64) -> bool:
    start = ampersand + 1
    if byte_at(text, start) == HASH:
        start += 1
    end = name_end(text, start, len(text))
    return end > start and byte_at(text, end) == SEMICOLON


def _could_start_tag(text: bytes, start: i64) -> bool:
    """Whether what follows `<` could be HTML, or an autolink such as `<1@example.com>`."""
    if is_letter(byte_at(text, start)) or text[start : start + 1] in (b"/", b"!", b"?"):
        return True
    for at in range(start, start + _LOOKAHEAD):
        if byte_at(text, at) == _AT_SIGN:
            return True
        if class_at(text, at) == WHITE or byte_at(text, at) == LESS:
            return False
    return True


def _is_gap(text: bytes, at: i64) -> bool:
    return byte_at(text, at) in (SPACE, END_OF_INPUT, NEWLINE, TAB)


def _is_ruler(text: bytes, at: i64) -> bool:
    """Whether a line could be a rule, a heading's underline or a table's delimiter row."""
    ruled = False
    while byte_at(text, at) in (DASH, EQUALS, COLON, PIPE, SPACE, TAB):
        ruled = ruled or byte_at(text, at) in (DASH, EQUALS)
        at += 1
    return ruled and _is_gap(text, at)
