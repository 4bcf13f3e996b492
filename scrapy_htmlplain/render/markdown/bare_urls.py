"""URLs that stand in the text. GitHub links them, and takes any backslash in one for a part of it.

So one that would need an escape is written between angle brackets, which every reader knows.
"""

import re
from typing import Final

from mypy_extensions import i64

from ...parser.scanning import COLON, SPACE, byte_at, is_letter, matches
from ..byte_runs import DOT
from .escaping import NOWHERE, escaped_everywhere
from .marks import BOLD, ITALIC, STRUCK
from .targets import escaped_url

_URL: Final = re.compile(rb"(?i)(?:www\.|[a-z]+://[a-z0-9\x7f-\xff])[^\0- <>]*")
# GitHub's link runs on to the next space. It gives back only punctuation and marks of emphasis.
_ENDS_WORD: Final = re.compile(rb"[%c%c%c?!.,:;')]*+(?:[ \t\n]|\Z)" % (ITALIC, BOLD, STRUCK))
_CLOSING_PUNCTUATION: Final = b"?!.,:;*_~'\")]`\\"
_REFERENCE: Final = re.compile(rb"&#?[A-Za-z0-9]+;")
# An `_` after a letter opens no emphasis, a `~` after `/` closes nothing, and we escape the rest.
_NEEDS_ESCAPE: Final = re.compile(
    rb"[*\[\]`\\$]|(?<![A-Za-z0-9_])_|(?<!/)~|~(?![A-Za-z0-9])|&#?[A-Za-z0-9]+;"
)


def url_start(text: bytes, floor: i64, at: i64) -> i64:
    """Where a URL starts in the word that runs up to `at`, but not before `floor`; or NOWHERE."""
    start: i64 = NOWHERE
    while at > floor and byte_at(text, at - 1) > SPACE:
        at -= 1
        byte: i64 = text[at]
        if byte == COLON and matches(text, at, b"://"):
            for scheme in (b"https", b"http", b"ftp"):
                if _starts_at(text, floor, at - len(scheme), scheme):
                    start = at - len(scheme)
        elif byte == DOT and _starts_at(text, floor, at - 3, b"www"):
            start = at - 3
    return start


def _starts_at(text: bytes, floor: i64, at: i64, prefix: bytes) -> bool:
    return at >= floor and matches(text, at, prefix) and not is_letter(byte_at(text, at - 1))


def url_markdown(text: bytes, start: i64) -> tuple[bytes, i64]:
    """The Markdown for a URL, and where in the text it ends. No bytes if it has no host."""
    found = _URL.match(text, start)
    if found is None:
        return b"", start
    word = found[0]
    length = len(word.rstrip(_CLOSING_PUNCTUATION))
    unclosed = word.count(b"(", 0, length) - word.count(b")", 0, length)
    while unclosed > 0 and word[length : length + 1] == b")":
        length, unclosed = length + 1, unclosed - 1
    url, rest = word[:length], word[length:]
    touches_markup = _ENDS_WORD.match(text, start + len(word)) is None
    if not (touches_markup or _NEEDS_ESCAPE.search(word) or _NEEDS_ESCAPE.search(rest)):
        return url, start + length
    if matches(url, 0, b"www") or _REFERENCE.search(url):  # angle brackets would not keep these
        scheme = b"http://" if matches(url, 0, b"www") else b""
        link = b"[%b](%b)" % (escaped_everywhere(url), escaped_url(scheme + url))
        return link, start + length
    return b"<" + url + b">", start + length
