"""Node kinds, and the tag ids that extend them.

Known tags have fixed ids. Any other name gets an id for one page, so nothing grows between pages.
"""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64, u64

from .scanning import WORD, first_bytes, hash_bits, key_of, prefix_key, word_at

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


# An open-addressed table from a short name's bytes to its id. It holds whole names, not hashes.
_SLOTS: Final = 1024
_SLOT_KEYS: Final = vec[u64]([0] * _SLOTS)
_SLOT_TAGS: Final = vec[i64]([0] * _SLOTS)

# By tag, what follows `</` in its usual end tag, if that fits in a word.
_END_TAG_WORDS: Final = vec[u64]([0] * KNOWN)
_END_TAG_LENGTHS: Final = vec[i64]([0] * KNOWN)


def _slot(key: u64) -> i64:
    slot = hash_bits(key) & (_SLOTS - 1)
    while _SLOT_KEYS[slot] != key and _SLOT_KEYS[slot] != 0:
        slot = (slot + 1) & (_SLOTS - 1)
    return slot


def _fill_tables() -> None:
    for name, tag in _IDS.items():
        if len(name) <= WORD:
            key = key_of(name.encode())
            slot = _slot(key)
            _SLOT_KEYS[slot] = key
            _SLOT_TAGS[slot] = tag
        if len(name) < WORD:
            _END_TAG_WORDS[tag] = word_at(name.encode() + b">", 0)
            _END_TAG_LENGTHS[tag] = len(name) + 1


_fill_tables()


def short_tag(source: bytes, start: i64, end: i64) -> i64:
    """The id of a known tag of up to eight letters, or 0."""
    if end - start > WORD:
        return 0
    return _SLOT_TAGS[_slot(prefix_key(source, start, end - start))]


def end_tag_length(word: u64, tag: i64) -> i64:
    """The length of the tag's name and `>`, if the word starts with them; else 0."""
    length = flags_of(_END_TAG_LENGTHS, tag)
    return length if length and first_bytes(word, length) == _END_TAG_WORDS[tag] else i64(0)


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
