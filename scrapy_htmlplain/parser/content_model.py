"""What each tag may hold and what closes it, as tables in the HTML standard's terms.

https://html.spec.whatwg.org/multipage/parsing.html#parsing-main-inbody
"""

from typing import Final

from mypy_extensions import i64

from .tags import FIRST_TAG, NAMES, flags_of, tag_ids, tag_table

VOID: Final = 1
RAW_TEXT: Final = 2
ESCAPABLE_RAW_TEXT: Final = 4
CLOSES_P: Final = 8
CLOSES_PEERS: Final = 16  # has an entry in IMPLIED_ENDS
SPECIAL: Final = 32
FORMATTING: Final = 64
HEADING: Final = 128
TABLE_PART: Final = 256
CLOSES_HEAD: Final = 512
CLOSES_A: Final = 1024
LEAVES_SVG: Final = 2048
LEAVES_MATH: Final = 4096
LEAVES_FOREIGN: Final = LEAVES_SVG | LEAVES_MATH
CLOSES_TABLE: Final = 8192
# The traits of start tags that may close any of several elements.
ALWAYS_WATCHED: Final = CLOSES_PEERS | HEADING | CLOSES_TABLE
_WATCH_SHIFT: Final = 16
_ALL_TRAITS: Final = 0xFFFFFFFF  # masked, a result is never mypyc's error value

_HEADINGS: Final = "h1 h2 h3 h4 h5 h6"
_TABLE_PARTS: Final = "table caption colgroup thead tbody tfoot tr td th"
_BLOCKS: Final = f"""
    address article aside blockquote center dd details dialog dir div dl dt fieldset figcaption
    figure footer form header hgroup hr li listing main menu nav ol p plaintext pre search section
    summary table ul xmp {_HEADINGS}
"""
_HEAD_CONTENT: Final = (
    "base basefont bgsound link meta noframes noscript script style template title"
)
_INTEGRATION_POINTS: Final = "foreignobject desc title mi mn mo ms mtext annotation-xml"
_SCOPE: Final = f"applet caption marquee object select table td template th {_INTEGRATION_POINTS}"
_SPECIAL: Final = f"{_BLOCKS} {_TABLE_PARTS} {_SCOPE} body button frameset head html noscript"


def _without(names: str, unwanted: str) -> str:
    return " ".join(sorted(set(names.split()) - set(unwanted.split())))


# An end tag, written or implied, closes nothing beyond the nearest of these.
SCOPE: Final = tag_ids(_SCOPE)
BUTTON_SCOPE: Final = tag_ids(f"{_SCOPE} button")
LIST_ITEM_SCOPE: Final = tag_ids(f"{_SCOPE} ol ul")
TABLE_SCOPE: Final = tag_ids("table template")
SPECIAL_ELEMENTS: Final = tag_ids(_without(_SPECIAL, ""))
_OPTIONAL_END: Final = "body dd dt head li optgroup option p rb rp rt rtc"
NEEDS_END_TAG: Final = tag_ids(_without(_SPECIAL, f"html {_OPTIONAL_END}"))
HEADINGS: Final = tag_ids(_HEADINGS)
FOREIGN_ROOTS: Final = tag_ids("svg math")
INTEGRATION_POINTS: Final = tag_ids(_INTEGRATION_POINTS)

_ITEM_SCOPE: Final = _without(_SPECIAL, "address div p")

# Start tags: (the open elements that they close, the elements that shield those).
_IMPLIED_ENDS: Final = {
    "li": ("li", _ITEM_SCOPE),
    "dd dt": ("dd dt", _ITEM_SCOPE),
    "option": ("option", f"{_SCOPE} datalist"),
    "optgroup": ("option optgroup", f"{_SCOPE} datalist"),
    "rp rt": ("rb rp rt", f"{_SCOPE} ruby"),
    "rb rtc": ("rb rp rt rtc", f"{_SCOPE} ruby"),
    "button": ("button", _SCOPE),
    "input select": ("select", _SCOPE),
    "body frameset": ("head", "template"),
    "col": ("caption thead tbody tfoot tr td th", "table template"),
    "td th": ("caption colgroup td th", "table template"),
    "tr": ("caption colgroup tr td th", "table template"),
    "caption colgroup thead tbody tfoot": (_without(_TABLE_PARTS, "table"), "table template"),
}


def _implied_ends() -> list[tuple[bytes, bytes]]:
    by_tag = [(b"", b"")] * len(NAMES)
    for names, (closed, shields) in _IMPLIED_ENDS.items():
        for tag in tag_ids(names):
            by_tag[tag] = tag_ids(closed), tag_ids(_without(shields, closed))
    return by_tag


IMPLIED_ENDS: Final = _implied_ends()

_TRAITS: Final = tag_table(
    {
        VOID: """area base basefont bgsound br col embed frame hr img input keygen link meta param
            source track wbr""",
        RAW_TEXT: "iframe noembed noframes plaintext script style xmp",
        ESCAPABLE_RAW_TEXT: "textarea title",
        CLOSES_P: _BLOCKS,
        CLOSES_PEERS: " ".join(_IMPLIED_ENDS),
        SPECIAL: _SPECIAL,
        FORMATTING: "a b big code em font i nobr s small strike strong tt u",
        HEADING: _HEADINGS,
        TABLE_PART: _TABLE_PARTS,
        CLOSES_HEAD: _without(" ".join(NAMES[FIRST_TAG:]), _HEAD_CONTENT),
        CLOSES_A: "a",
        CLOSES_TABLE: "table",
        LEAVES_FOREIGN: f"""b big blockquote body br center code dd div dl dt em embed head hr i img
            li listing menu meta nobr ol p pre ruby s small span strike strong sub sup table tt u ul
            var {_HEADINGS}""",
        # For `watched_in`: the one element that the start tags with a trait can close.
        CLOSES_A << _WATCH_SHIFT: "a",
        CLOSES_HEAD << _WATCH_SHIFT: "head",
        CLOSES_P << _WATCH_SHIFT: "p",
        LEAVES_MATH << _WATCH_SHIFT: "math",
        LEAVES_SVG << _WATCH_SHIFT: "svg",
    }
)
_HEADING_LEVELS: Final = tag_table({level: f"h{level}" for level in range(1, 7)})


def heading_level(tag: i64) -> i64:
    """1 to 6 for a heading, else 0."""
    return flags_of(_HEADING_LEVELS, tag)


def traits(tag: i64) -> i64:
    return _TRAITS[tag] & _ALL_TRAITS if tag < len(_TRAITS) else i64(CLOSES_HEAD)


def watched_in(flags: i64) -> i64:
    """From an element's traits: those of the start tags that matter only while it is open."""
    return flags >> _WATCH_SHIFT
