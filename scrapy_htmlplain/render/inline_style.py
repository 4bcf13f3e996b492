"""Reads the properties of a `style` attribute that change a page's text or its emphasis."""

import re
from typing import Final

from mypy_extensions import i64, u64

from ..parser.scanning import (
    BANG,
    COLON,
    DASH,
    SEMICOLON,
    byte_at,
    contains,
    find_byte_before,
    first_bytes,
    fold,
    is_digit,
    is_letter,
    key_of,
    matches,
    skip_blanks,
    within,
    word_at,
)
from .display import (
    BOLD_STYLE,
    GAP_AFTER,
    GAP_BEFORE,
    HIDDEN,
    ITALIC_STYLE,
    NORMAL_WEIGHT,
    STRUCK_STYLE,
    WHITE_SPACE,
)

# How white space is treated.
INHERIT: Final = 0
COLLAPSE: Final = 1
KEEP_LINES: Final = 2
PRESERVE: Final = 3

# What a style can say beside the flags of `display`.
SHOWN: Final = 1 << 32  # it has a `display` other than `none`, which overrules `hidden`
CLIPPED: Final = 1 << 33  # out of sight, but not for screen readers
WORD_LIST: Final = 1 << 34
_IMPORTANT: Final = 1 << 35

_BOX: Final[i64] = SHOWN | GAP_BEFORE | GAP_AFTER
_DISPLAYS: Final = {b"none": HIDDEN, b"block": _BOX, b"flex": _BOX, b"grid": _BOX, b"": 0}
_WHITE_SPACE: Final = {
    b"normal": COLLAPSE,
    b"nowrap": COLLAPSE,
    b"collapse": COLLAPSE,
    b"pre-line": KEEP_LINES,
    b"preserve-breaks": KEEP_LINES,
    b"pre": PRESERVE,
    b"pre-wrap": PRESERVE,
    b"preserve": PRESERVE,
    b"break-spaces": PRESERVE,
}
_WEIGHTS: Final = {
    **dict.fromkeys(b"bold bolder 600 700 800 900".split(), BOLD_STYLE),
    **dict.fromkeys(b"normal lighter 100 200 300 400".split(), NORMAL_WEIGHT),
}
_CLIP: Final = re.compile(
    rb"(?i)clip *: *rect\((?:[ ,]*+[01](?:px)?){4} *\)|clip-path *: *inset\( *(?:50|100)% *\)"
)
_FAR_AWAY: Final = re.compile(rb"(?i)(?:left|top) *: *-(?:999|\d{4,9})(?:px|em)")
_TINY: Final = re.compile(rb"(?i)(?<![\w-])(?:max-)?(?:width|height) *: *[01](?:px)? *(?:[;!]|$)")
_POSITIONED: Final = re.compile(rb"(?i)position *: *(?:absolute|fixed)")

# The first four bytes of the properties that matter.
_DISP: Final[u64] = key_of(b"disp")
_WHIT: Final[u64] = key_of(b"whit")
_FONT: Final[u64] = key_of(b"font")
_TEXT: Final[u64] = key_of(b"text")
_CLIP_KEY: Final[u64] = key_of(b"clip")
_OVER: Final[u64] = key_of(b"over")
_WIDTH: Final[u64] = key_of(b"widt")
_HEIGHT: Final[u64] = key_of(b"heig")
_MAX: Final[u64] = key_of(b"max-")
_LEFT: Final[u64] = key_of(b"left")
_TOP: Final[u64] = key_of(b"top:")
_MSO: Final[u64] = key_of(b"mso-")


def read_style(source: bytes, start: i64, end: i64) -> i64:
    """What the declarations in a span say, as flags. Of two for one property, the later counts."""
    style: i64 = 0
    may_overflow = may_be_tiny = may_be_far = False
    at = start
    while at < end:
        at = skip_blanks(source, at)
        if matches(source, at, b"/*"):
            comment_end: i64 = source.find(b"*/", at + 2, end)
            at = comment_end + 2 if comment_end >= 0 else end
            continue
        stop = find_byte_before(source, SEMICOLON, at, end)
        key = first_bytes(fold(word_at(source, at)), 4)
        if key == _DISP:
            style = _with_display(style, source, at, stop)
        elif key == _WHIT and matches(source, at, b"white-space"):
            mode: i64 = _WHITE_SPACE.get(_keyword(source, at + len(b"white-space"), stop), INHERIT)
            style = style & ~WHITE_SPACE | mode
        elif key == _FONT:
            style = _with_font(style, source, at + len(b"font"), stop)
        elif key == _TEXT and matches(source, at, b"text-decoration"):
            is_long = stop - at >= len(b"text-decoration:line-through")
            style |= STRUCK_STYLE if is_long and b"line-through" in source[at:stop].lower() else 0
        elif key == _CLIP_KEY:
            style |= CLIPPED if _CLIP.match(source, at, stop) else 0
        elif key == _OVER:
            may_overflow = may_overflow or contains(source, at, stop, b"hidden")
        elif key in (_WIDTH, _HEIGHT, _MAX):
            may_be_tiny = may_be_tiny or _is_below_two(source, at, stop)
        elif key in (_LEFT, _TOP):
            may_be_far = may_be_far or find_byte_before(source, DASH, at, stop) < stop
        elif key == _MSO and matches(source, at, b"mso-list"):
            style |= WORD_LIST
        at = stop + 1
    if may_overflow and may_be_tiny and _TINY.search(source, start, end):
        style |= CLIPPED
    if may_be_far and _FAR_AWAY.search(source, start, end):
        style |= CLIPPED if _POSITIONED.search(source, start, end) else 0
    return style


def _is_below_two(source: bytes, at: i64, stop: i64) -> bool:
    """Whether a declaration's value starts with the number 0 or 1."""
    value = skip_blanks(source, find_byte_before(source, COLON, at, stop) + 1)
    return within(byte_at(source, value), 0x30, 0x31) and not is_digit(byte_at(source, value + 1))


def _with_display(style: i64, source: bytes, at: i64, stop: i64) -> i64:
    if style & _IMPORTANT or not matches(source, at, b"display"):
        return style
    display: i64 = _DISPLAYS.get(_keyword(source, at + len(b"display"), stop), SHOWN)
    if not display:
        return style
    is_important = find_byte_before(source, BANG, at, stop) < stop
    return style & ~(HIDDEN | _BOX) | display | _IMPORTANT * i64(is_important)


def _with_font(style: i64, source: bytes, at: i64, stop: i64) -> i64:
    """`at` is just after `font`."""
    if matches(source, at, b"-weight"):
        weight: i64 = _WEIGHTS.get(_keyword(source, at + len(b"-weight"), stop), 0)
        return style & ~(BOLD_STYLE | NORMAL_WEIGHT) | weight
    if matches(source, at, b"-style"):
        is_italic = _keyword(source, at + len(b"-style"), stop) in (b"italic", b"oblique")
        return style & ~ITALIC_STYLE | ITALIC_STYLE * i64(is_italic)
    if byte_at(source, at) == COLON:  # `font: italic bold 12pt Arial`
        for word in source[at + 1 : stop].lower().split()[:2]:
            style |= ITALIC_STYLE if word == b"italic" else _WEIGHTS.get(word, 0) & BOLD_STYLE
    return style


def _keyword(source: bytes, name_end: i64, end: i64) -> bytes:
    """The one word or number that is a property's value; empty if the value is anything else."""
    colon = skip_blanks(source, name_end)
    if byte_at(source, colon) != COLON:
        return b""
    start = stop = skip_blanks(source, colon + 1)
    has_capitals = False
    while stop < end and (
        is_letter(source[stop]) or is_digit(source[stop]) or source[stop] == DASH
    ):
        has_capitals = has_capitals or within(source[stop], 0x41, 0x5A)
        stop += 1
    rest = skip_blanks(source, stop)
    if rest < end and source[rest] != BANG and not matches(source, rest, b"/*"):
        return b""
    return source[start:stop].lower() if has_capitals else source[start:stop]
