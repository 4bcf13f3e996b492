"""The uses that a publisher reserves, in a page, in its HTTP headers or in robots.txt.

There are three conventions: the robots directives `noai` and `noimageai`, the W3C's TDM
Reservation Protocol, and Content Signals such as `ai-train=no`.
"""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from typing import Final, final
from urllib.parse import unquote

from ..parser.tree import Tree
from .robots import header_directives, meta_contents, read_robots

_TDM: Final = "tdm-reservation"
_SIGNAL: Final = "content-signal"
_DIRECTIVES: Final = ("noai", "noimageai")
# Every name that is reported, in the order of the report.
OPT_OUTS: Final = (*_DIRECTIVES, _TDM, "ai-train=no", "ai-input=no", "search=no")

_PREFERENCE: Final = re.compile(r"(?<![\w-])(ai-train|ai-input|search)\s*+=\s*+(yes|no)\b")
_AGENT_NAME: Final = re.compile(r"[\w-]+|\*")
_ENDS_AGENT_LIST: Final = ("allow", "disallow", _SIGNAL)


def read_opt_outs(tree: Tree, agent: str | None, outside: Iterable[str]) -> list[str]:
    """What the page's own tags reserve, and what was declared `outside` it."""
    found = {*outside, *_reserving(read_robots(tree, agent))}
    found.update(_refused(meta_contents(tree, (_SIGNAL,))))
    stated = [value.strip() for value in meta_contents(tree, (_TDM,))]
    if "1" in stated:
        found.add(_TDM)
    elif "0" in stated:  # The protocol lets a page overrule its headers.
        found.discard(_TDM)
    return _in_order(found)


def header_opt_outs(headers: Iterable[tuple[str, str]], agent: str | None = None) -> list[str]:
    """What a response reserves, given the name and value of each of its headers."""
    values: dict[str, list[str]] = {"x-robots-tag": [], _SIGNAL: [], _TDM: []}
    for name, value in headers:
        values.get(name.lower(), []).append(value)
    found = {*_reserving(header_directives(values["x-robots-tag"], agent))}
    found.update(_refused(values[_SIGNAL]))
    if "1" in ",".join(values[_TDM]).replace(",", " ").split():
        found.add(_TDM)
    return _in_order(found)


@final
class ContentSignals:
    """The `Content-Signal` lines of one robots.txt, read once for all of the site's pages.

    As with other rules, a group that names `agent` replaces the group for `*`.
    """

    def __init__(self, robots_txt: str, agent: str | None = None) -> None:
        us = (agent or "*").lower()
        lines: dict[str, list[str]] = {"*": []}
        addressees = {"*", us}  # A line above every group is meant for everyone.
        is_listing_agents = False
        for line in robots_txt.removeprefix("\ufeff").splitlines():
            field, _colon, value = line.partition("#")[0].partition(":")
            field, value = field.strip().lower(), value.strip()
            if field == "user-agent":
                if not is_listing_agents:
                    addressees = set()
                is_listing_agents = True
                name = _AGENT_NAME.match(value.lower())
                if name is not None and name[0] in ("*", us):
                    addressees.add(name[0])
                    lines.setdefault(name[0], [])
            elif field in _ENDS_AGENT_LIST:
                is_listing_agents = False
                for addressee in addressees if field == _SIGNAL else ():
                    lines.setdefault(addressee, []).append(value)
        self._by_pattern: Final[dict[str, list[str]]] = {}
        for value in lines.get(us, lines["*"]):
            pattern = value.split()[0] if value.startswith(("/", "*")) else "/"
            self._by_pattern.setdefault(pattern, []).append(value.removeprefix(pattern))

    def opt_outs(self, path: str) -> list[str]:
        """What is reserved for a URL's path and query. The longest pattern decides each use."""
        found: set[str] = set()
        for pattern in sorted(self._by_pattern, key=len):
            if _matches(pattern, path or "/"):
                signals = self._by_pattern[pattern]
                found -= {f"{use}=no" for use, _answer in _preferences(signals)}
                found.update(_refused(signals))
        return _in_order(found)


def _matches(pattern: str, path: str) -> bool:
    """Whether a path starts with a robots.txt pattern, where `*` is any text and `$` the end."""
    glob = pattern[:-1] if pattern.endswith("$") else pattern + "*"
    return fnmatchcase(unquote(path), unquote(glob).replace("[", "[[]").replace("?", "[?]"))


def _reserving(directives: list[str]) -> list[str]:
    return [directive for directive in directives if directive in _DIRECTIVES]


def _preferences(signals: list[str]) -> list[tuple[str, str]]:
    return _PREFERENCE.findall(",".join(signals).lower())


def _refused(signals: list[str]) -> list[str]:
    return [f"{use}=no" for use, answer in _preferences(signals) if answer == "no"]


def _in_order(found: set[str]) -> list[str]:
    return [name for name in OPT_OUTS if name in found]
