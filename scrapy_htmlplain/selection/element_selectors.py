"""Writes CSS selectors that should mean the same on a site's other pages.

That a selector matches only one element here proves little: `p` may too. So each one starts from
a name that the site's template gave, and a step without a name says which sibling it means.
"""

import re
from bisect import bisect_left
from collections import Counter
from typing import Final, final

from mypy_extensions import i64

from ..parser.attributes import Attributes
from ..parser.content_model import heading_level
from ..parser.references import unescaped
from ..parser.tags import TEXT, local_name
from ..parser.tree import Tree

# What a selector goes by, from the best to the worst. An anchor is an id that belongs to this page.
BY_NAME: Final = "name"
BY_ANCHOR: Final = "anchor"
BY_POSITION: Final = "position"
BASES: Final = (BY_NAME, BY_ANCHOR, BY_POSITION)

_NEEDS_NO_ESCAPE: Final = re.compile(r"[A-Za-z_][A-Za-z0-9_-]{0,79}")
# A record's number, or a hash that changes with the site's next build.
_GENERATED: Final = re.compile(r"\d\d|[a-zA-Z]\d[a-zA-Z]|^(?:css|jsx|sc)-|^id\d")
# Classes that tell of a state, a subject or a look, and not of which part of the page this is.
_SAYS_NOTHING: Final = re.compile(
    r"(?:is|has|no|category|tag|status|format|[mp][trblxy]?|[wh]|bg|col|d|flex|font|gap|grid|text)-.*"
    r"|active|current|selected|open|closed|collapsed|first|last|odd|even|hidden|visible|show"
    r"|block|box|clear|clearfix|col|container|flex|grid|group|inner|item|left|outer|right|row"
    r"|section|wrap|wrapper|docutils|simple"
)
_NAMING_ATTRIBUTES: Final = ("itemprop", "data-testid", "role")
_ONCE_A_PAGE: Final = ("body", "html", "main")
_LANDMARKS: Final = ("article", "aside", "footer", "h1", "header", "nav")
_ANCHORED: Final = ("a", "dt", "h1", "h2", "h3", "h4", "h5", "h6", "section")
_NOT_LETTERS: Final = re.compile(r"[^a-z]+")
_MOST_NODES_TO_HEADING: Final = 8
_MOST_STEPS: Final = 24  # a selector of so many may match other elements too


@final
class Choice:
    """A selector, what it goes by, and the elements that it matches on this page."""

    def __init__(self, selector: str, basis: str, elements: list[int]) -> None:
        self.selector: Final = selector
        self.basis: Final = basis
        self.elements: Final = elements


@final
class ElementSelectors:
    def __init__(self, tree: Tree) -> None:
        self._tree: Final = tree
        self._attributes: Final = Attributes(tree)
        self._named: Final[dict[str, list[int]]] = {}  # by simple selector, in document order
        self._names: Final[dict[int, list[str]]] = {}
        self._anchors: Final[dict[int, str]] = {}
        self._siblings: Final[Counter[tuple[int, str]]] = Counter()
        self._places: Final[dict[int, int]] = {}
        self._chosen: Final[dict[int, Choice]] = {}
        for node in range(1, tree.size):
            if tree.is_element(node):
                self._note(node)

    def of(self, element: i64) -> Choice:
        """One that matches this element alone."""
        if element not in self._chosen:
            self._chosen[element] = self._choose(element)
        return self._chosen[element]

    def of_its_kind(self, element: i64) -> list[Choice]:
        """One for each of the element's names, which other elements may have too."""
        return [Choice(name, BY_NAME, self._named[name]) for name in self._names[element]]

    def _choose(self, element: i64) -> Choice:
        steps: list[str] = []
        basis, node = BY_NAME, element
        while node and len(steps) < _MOST_STEPS:
            if start := self._by_name(node):
                steps.append(start)
                break
            step, is_named = self._among_siblings(node)
            anchor = self._anchors.get(node)
            if anchor and len(self._named[anchor]) == 1:
                steps.append(anchor)
                basis = BY_ANCHOR if basis == BY_NAME else basis
                break
            basis = basis if is_named else BY_POSITION
            node = self._tree.parent(node)
            steps.append(step if node else f"{step}:root")
        return Choice(" > ".join(reversed(steps)), basis, [element])

    def _by_name(self, element: i64) -> str:
        """A name that no other element has on the page, or else within an ancestor that has one."""
        if own := self._unique_name(element):
            return own
        tree, names = self._tree, self._names[element]
        ancestor = tree.parent(element)
        for _step in range(_MOST_STEPS if names else 0):
            if not ancestor:
                break
            if outer := self._unique_name(ancestor):
                for name in names:
                    others = self._named[name]
                    first = bisect_left(others, ancestor + 1)
                    if bisect_left(others, tree.after(ancestor)) - first == 1:
                        return f"{outer} {name}"
                break
            ancestor = tree.parent(ancestor)
        return ""

    def _unique_name(self, element: i64) -> str:
        for name in self._names[element]:
            if len(self._named[name]) == 1:
                return name
        return ""

    def _among_siblings(self, element: i64) -> tuple[str, bool]:
        """What tells an element from its siblings, and whether that is a name."""
        parent, tag = self._tree.parent(element), self._tag(element)
        for name in [*self._names[element], *([tag] if tag in _LANDMARKS else [])]:
            if self._siblings[parent, name] == 1:
                return name, True
        classes = [name for name in self._names[element] if not name.startswith("#")]
        return f"{classes[0] if classes else tag}:nth-child({self._places[element]})", False

    def _note(self, element: i64) -> None:
        parent, tag = self._tree.parent(element), self._tag(element)
        names = self._names[element] = self._read_names(element, tag)
        anchors = [self._anchors[element]] if element in self._anchors else []
        for name in [*names, *anchors]:
            self._named.setdefault(name, []).append(element)
        for name in dict.fromkeys([*names, tag, "*"]):
            self._siblings[parent, name] += 1
        self._places[element] = self._siblings[parent, "*"]

    def _tag(self, element: i64) -> str:
        tag = local_name(self._tree.name(element))
        return tag if _NEEDS_NO_ESCAPE.fullmatch(tag) else "*"

    def _read_names(self, element: i64, tag: str) -> list[str]:
        """The simple selectors that name an element, the most telling first."""
        names = [tag] if tag in _ONCE_A_PAGE else []
        own_id = self._attributes.get(element, b"id") or ""
        if _NEEDS_NO_ESCAPE.fullmatch(own_id):
            if _GENERATED.search(own_id) or self._is_anchor(element, tag, own_id):
                self._anchors[element] = f"#{own_id}"
            else:
                names.append(f"#{own_id}")
        for one in dict.fromkeys((self._attributes.get(element, b"class") or "").split()):
            if _is_reusable(one) and not _SAYS_NOTHING.fullmatch(one):
                names.append(f"{tag}.{one}")
        for attribute in _NAMING_ATTRIBUTES:
            value = self._attributes.get(element, attribute.encode()) or ""
            if _is_reusable(value):
                names.append(f"{tag}[{attribute}={value}]")
        return names

    def _is_anchor(self, element: i64, tag: str, own_id: str) -> bool:
        """Generators give an id to each heading or section, made from the heading's words."""
        if tag in _ANCHORED:
            return True
        tree = self._tree
        for node in range(element + 1, min(tree.after(element), element + _MOST_NODES_TO_HEADING)):
            if tree.is_element(node) and heading_level(tree.kind(node)):
                classes = self._attributes.get(element, b"class") or ""
                words = self._first_words(node)
                return "section" in classes.split() or (words != "" and words in _letters(own_id))
        return False

    def _first_words(self, heading: i64) -> str:
        tree = self._tree
        for node in range(heading + 1, min(tree.after(heading), heading + _MOST_NODES_TO_HEADING)):
            if tree.kind(node) == TEXT:
                return _letters(unescaped(tree.source, tree.start(node), tree.end(node), False))
        return ""


def _is_reusable(name: str) -> bool:
    return _NEEDS_NO_ESCAPE.fullmatch(name) is not None and not _GENERATED.search(name)


def _letters(text: str) -> str:
    return _NOT_LETTERS.sub("", text.lower())
