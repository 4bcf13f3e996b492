"""Reads JSON-LD scripts, with the mistakes that templates make in them. It fetches no context."""

import re
from typing import Any, Final

import orjson
from mypy_extensions import i64

from ...parser.attributes import Attributes
from ...parser.references import decode, unescaped
from ...parser.tree import Tree

# Exporters refuse, or recurse over, what is nested much deeper.
DEEPEST: Final = 64

# Commas are no tokens: they are written anew, as templates leave too many or too few.
_TOKEN: Final = re.compile(
    r"""
    //[^\r\n]*+ | /\*.*?(?:\*/|\Z) | <!--(?!\s*+[{\[/])[^>]*+ | <!\[CDATA\[ | \]\]>
    | ( "(?:[^"\\]++|\\.)*+"? | [{}\[\]:] | [^\s{}\[\]:,"/<]++ )
    """,
    re.VERBOSE | re.DOTALL,
)
# A valid escape, or else something that JSON forbids in a string.
_IN_STRING: Final = re.compile(
    r"""
    (\\["\\/bfnrt] | \\u(?i:d[89ab][0-9a-f]{2})\\u(?i:d[c-f][0-9a-f]{2})
    | \\u(?i:(?!d[89a-f])[0-9a-f]{4}))
    | \\u[0-9a-fA-F]{4} | \\'? | [\0-\x1f]
    """,
    re.VERBOSE,
)
_NO_VALUES: Final = ("NaN", "Infinity", "-Infinity", "undefined")


def read_script(tree: Tree, attributes: Attributes, script: i64) -> list[dict[str, Any]]:
    """The objects in a `script` element. There are none unless it is JSON-LD that can be read."""
    if tree.after(script) == script + 1:
        return []
    if "ld+json" not in (attributes.get(script, b"type") or "").lower():
        return []
    block = tree.source[tree.start(script + 1) : tree.end(script + 1)]
    try:
        values = [orjson.loads(block)]
    except ValueError:
        is_escaped = b'"' not in block  # by a template that wrote every quote as `&quot;`
        values = _mended(unescaped(block, 0, len(block), True) if is_escaped else decode(block))
    things = [thing for value in values for thing in objects_in(value) if thing]
    _cut_to_depth(things)
    return things


def objects_in(value: object) -> list[dict[str, Any]]:
    """JSON-LD allows one object wherever it allows a list of them."""
    return [one for one in (value if isinstance(value, list) else [value]) if isinstance(one, dict)]


def _mended(text: str) -> list[object]:
    """Each outermost object or array that is valid once it is written again, token by token."""
    values: list[object] = []
    parts: list[str] = []
    depth: i64 = 0
    tokens: list[str] = _TOKEN.findall(text)
    for token in tokens:
        opens, closes = token in ("{", "["), token in ("}", "]")
        if not token or not (depth or opens):
            continue
        if parts and not closes and token != ":" and parts[-1] not in ("{", "[", ":"):
            parts.append(",")
        if token.startswith('"') and ("\\" in token or not token.isprintable()):
            token = _IN_STRING.sub(_valid_escape, token)
        parts.append("null" if token in _NO_VALUES else token)
        depth += i64(opens) - i64(closes)
        if not depth:
            values.append(_loaded("".join(parts)))
            parts = []
    return values


def _loaded(text: str) -> object:
    try:
        return orjson.loads(text)
    except ValueError:
        return None


def _valid_escape(match: re.Match[str]) -> str:
    found = match[0]
    if match[1]:
        return found
    if found.startswith("\\u"):  # half of a surrogate pair
        return "\ufffd"
    return "'" if found == "\\'" else f"\\u{ord(found):04x}"


def _cut_to_depth(things: list[dict[str, Any]]) -> None:
    """Empty the objects and arrays that lie too deep."""
    level: list[Any] = list(things)
    for _depth in range(DEEPEST - 1):
        inner: list[Any] = []
        for container in level:
            if isinstance(container, dict):
                inner += [one for one in container.values() if isinstance(one, (dict, list))]
            elif isinstance(container, list):
                inner += [one for one in container if isinstance(one, (dict, list))]
        if not inner:
            return
        level = inner
    for container in level:
        container.clear()
