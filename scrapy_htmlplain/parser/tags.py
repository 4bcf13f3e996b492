"""Node kinds, and the tag ids that extend them.

Known tags have fixed ids. Any other name gets an id for one page, so nothing grows between pages.
"""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64, u8, u64

from .scanning import WORD, begins_with, key_of, prefix_key, slot_of, word_at

TEXT: Final = 0  # may hold character references
BLANK: Final = 1  # only white space
LITERAL: Final = 2  # raw text and CDATA
COMMENT: Final = 3
DECLARATION: Final = 4
INSTRUCTION: Final = 5
TOP: Final = 6  # from here on, a node can have children
FIRST_TAG: Final = 7

_HTML: Final = """
    a abbr acronym address applet area article aside audio b base basefont bdi bdo bgsound big
    blockquote body br button canvas caption center cite code col colgroup data datalist dd del
    details dfn dialog dir div dl dt em embed fieldset figcaption figure font footer form frame
    frameset h1 h2 h3 h4 h5 h6 head header hgroup hr html i iframe img input ins kbd keygen label
    legend li link listing main map mark marquee menu meta meter nav nobr noembed noframes noscript
    object ol optgroup option output p param picture plaintext pre progress q rb rp rt rtc ruby s
    samp script search section select slot small source span strike strong style sub summary sup
    table tbody td template textarea tfoot th thead time title tr track tt u ul var video wbr xmp
"""
_SVG: Final = """
    svg circle clippath defs desc ellipse filter foreignobject g image line lineargradient mask
    metadata path polygon polyline rect stop symbol text tspan use
"""
_MATHML: Final = "math annotation annotation-xml mi mn mo mphantom mrow ms mtd mtext mtr semantics"

_KINDS: Final = ["*TEXT*", "*BLANK*", "*LITERAL*", "*COMMENT*", "*DECL*", "*PI*", "*TOP*"]
NAMES: Final = _KINDS + (_HTML + _SVG + _MATHML).split()
KNOWN: Final[i64] = len(NAMES)
_IDS: Final = {name: tag for tag, name in enumerate(NAMES) if tag >= FIRST_TAG}


def tag_id(name: str) -> i64:
    return _IDS[name]


def tag_ids(names: str) -> bytes:
    """The ids of space-separated known tags."""
    return bytes([_IDS[name] for name in names.split()])


def tag_table(flags: dict[int, str]) -> vec[i64]:
    """For each known tag, the union of the flags whose space-separated names include it."""
    table = vec[i64]([0] * KNOWN)
    for flag, names in flags.items():
        for tag in tag_ids(names):
            table[tag] |= flag
    return table


def flags_of(table: vec[i64], tag: i64) -> i64:
    return table[tag] if tag < len(table) else i64(0)


# From a short name's bytes to its id. No two known names share a slot, which a test checks.
_SLOT_BITS: Final = 13
_SLOT_TAGS: Final = vec[u8]([0] * (1 << _SLOT_BITS))
_KEYS: Final = vec[u64]([0] * KNOWN)

# By tag, what follows `</` in its usual end tag, if that fits in a word.
_END_TAG_WORDS: Final = vec[u64]([0] * KNOWN)
_END_TAG_LENGTHS: Final = vec[u8]([0] * KNOWN)


def _fill_tables() -> None:
    for name, tag in _IDS.items():
        if len(name) <= WORD:
            _KEYS[tag] = key_of(name.encode())
            _SLOT_TAGS[slot_of(_KEYS[tag], _SLOT_BITS)] = u8(tag)
        if len(name) < WORD:
            _END_TAG_WORDS[tag] = word_at(name.encode() + b">", 0)
            _END_TAG_LENGTHS[tag] = u8(len(name) + 1)


_fill_tables()


def short_tag(source: bytes, start: i64, end: i64) -> i64:
    """The id of a known tag of up to eight letters, or 0."""
    return tag_of_key(prefix_key(source, start, end - start)) if end - start <= WORD else i64(0)


def tag_of_key(key: u64) -> i64:
    slot = slot_of(key, _SLOT_BITS)
    tag = i64(_SLOT_TAGS[slot])
    return tag if _KEYS[tag] == key else i64(0)


def end_tag_length(word: u64, tag: i64) -> i64:
    """The length of the tag's name and `>`, if the word starts with them; else 0."""
    length = i64(_END_TAG_LENGTHS[tag]) if tag < len(_END_TAG_LENGTHS) else i64(0)
    return length if length and begins_with(word, _END_TAG_WORDS[tag], length) else i64(0)


@final
class TagNames:
    """The names on one page, known or not."""

    def __init__(self) -> None:
        self.unknown: Final[list[str]] = []
        self._ids: Final[dict[str, int]] = {}

    def find(self, name: str) -> i64:
        """The id of a lower-case name, or 0 if the page has no such element."""
        return _IDS.get(name, 0) or self._ids.get(name, 0)

    def add(self, name: str) -> i64:
        tag = self.find(name)
        if not tag:
            tag = KNOWN + len(self.unknown)
            self._ids[name] = tag
            self.unknown.append(name)
        return tag

    def name(self, tag: i64) -> str:
        return NAMES[tag] if tag < KNOWN else self.unknown[tag - KNOWN]


def local_name(name: str) -> str:
    """`o:p` without its namespace prefix. What remains starts with a letter, as any tag does."""
    if ":" not in name:
        return name
    local = name.partition(":")[2]
    return local if "a" <= local[:1] <= "z" and ":" not in local else name
