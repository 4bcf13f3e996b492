"""Where comments and raw-text elements end. One that never ends runs to the end of the page."""

from typing import Final

from mypy_extensions import i64, u64

from .attributes import tag_name_end
from .scanning import (
    BANG,
    DASH,
    GREATER,
    LESS,
    SLASH,
    SPACE,
    byte_at,
    find_byte,
    key_of,
    matches,
    prefix_key,
)
from .tags import short_tag, tag_id

_PLAINTEXT: Final = tag_id("plaintext")
_SCRIPT: Final = tag_id("script")
_SCRIPT_KEY: Final[u64] = key_of(b"script")


def comment_end(source: bytes, start: i64) -> tuple[i64, i64]:
    """From just after `<!--`: where the comment's text ends, and where the comment does."""
    at = start
    while True:
        at = find_byte(source, GREATER, at)
        if at == len(source):
            return at, at
        # The opening dashes count too, so `<!-->` is a whole comment.
        if source[at - 1] == DASH and source[at - 2] == DASH:
            return max(start, at - 2), at + 1
        if at - 3 >= start and matches(source, at - 3, b"--!"):
            return at - 3, at + 1
        at += 1


def raw_text_end(source: bytes, at: i64, tag: i64) -> i64:
    """Where the end tag of a raw-text element starts."""
    size: i64 = len(source)
    if tag == _PLAINTEXT:
        return size
    if tag == _SCRIPT:
        return _script_end(source, at)
    while True:
        at = find_byte(source, LESS, at)
        if at == size or (byte_at(source, at + 1) == SLASH and _names(source, at + 2, tag)):
            return at
        at += 1


def _names(source: bytes, start: i64, tag: i64) -> bool:
    end = tag_name_end(source, start)
    return end > start and short_tag(source, start, end) == tag


def _is_script(source: bytes, start: i64) -> bool:
    if prefix_key(source, start, 6) != _SCRIPT_KEY:
        return False
    following = byte_at(source, start + 6)
    return following <= SPACE or following in (SLASH, GREATER)


def _script_end(source: bytes, at: i64) -> i64:
    """In `<!-- <script> </script> -->` the end tag belongs to the inner, written script."""
    size: i64 = len(source)
    comment: i64 = 0  # how far a `<!--` is known to be still open
    nested = False
    while True:
        at = find_byte(source, LESS, at)
        if at == size:
            return size
        following = byte_at(source, at + 1)
        closing = following == SLASH
        opens_comment = following == BANG and matches(source, at + 2, b"--")
        if opens_comment or _is_script(source, at + 2 if closing else at + 1):
            if comment and source.find(b"-->", comment, at) >= 0:
                comment = 0
                nested = False
            if opens_comment:
                comment = at + 2
            elif closing and not nested:
                return at
            elif comment:
                comment = at
                nested = not closing
        at += 1
