"""Matches CSS selectors, which cssselect parses, against a whole tree at once.

Each part of a selector turns one set of nodes into another in a single pass, so time is linear
in the page at any depth.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, Final, final

from cssselect import SelectorError
from cssselect import parser as css
from librt.vecs import vec
from mypy_extensions import i64, u8

from ..parser.attributes import Attributes
from ..parser.tags import KNOWN, LITERAL, TagNames, local_name
from ..parser.tree import Tree

# Pseudo-classes that are short for `:nth-…(1)`.
_FIRST_AND_LAST: Final = {
    "first-child": ["nth-child"],
    "last-child": ["nth-last-child"],
    "only-child": ["nth-child", "nth-last-child"],
    "first-of-type": ["nth-of-type"],
    "last-of-type": ["nth-last-of-type"],
    "only-of-type": ["nth-of-type", "nth-last-of-type"],
}
_NTH: Final = ("nth-child", "nth-last-child", "nth-of-type", "nth-last-of-type")


def check_selectors(selectors: Sequence[str]) -> None:
    """Raise ValueError, naming the selector, if one is malformed or not supported."""
    match(Tree(b"", TagNames(), 0), selectors)


def match(tree: Tree, selectors: Sequence[str]) -> vec[u8]:
    """For each node, 1 if any of the selectors matches it."""
    matcher = _Matcher(tree)
    found = matcher.nothing()
    given: Sequence[object] = selectors
    for selector in given:
        if not isinstance(selector, str):
            raise TypeError(f"a CSS selector is a str, not {type(selector).__name__}")
        try:
            _add(found, matcher.any_of(_parse(selector)))
        except (SelectorError, ValueError) as error:
            raise ValueError(f"unsupported CSS selector {selector!r}: {error}") from None
    return found


def matching(tree: Tree, selectors: Sequence[str]) -> list[str]:
    """Those of the selectors that match anything."""
    return [selector for selector in selectors if 1 in match(tree, [selector])]


@lru_cache(maxsize=256)
def _parse(selector: str) -> list[Any]:
    group = css.parse(selector)
    if any(parsed.pseudo_element for parsed in group):
        raise ValueError("a pseudo-element selects no element")
    return [parsed.parsed_tree for parsed in group]


def _add(nodes: vec[u8], others: vec[u8]) -> None:
    for node in range(i64(len(nodes))):
        nodes[node] |= others[node]


def _retain(nodes: vec[u8], others: vec[u8], wanted: u8) -> vec[u8]:
    for node in range(i64(len(nodes))):
        if others[node] != wanted:
            nodes[node] = 0
    return nodes


def _value_matches(value: str, operator: str, wanted: str) -> bool:
    if operator == "=":
        return value == wanted
    if operator == "~=":
        return wanted in value and wanted in value.split()
    if operator == "|=":
        return value == wanted or value.startswith(wanted + "-")
    if operator == "^=":
        return wanted != "" and value.startswith(wanted)
    if operator == "$=":
        return wanted != "" and value.endswith(wanted)
    return operator == "exists" or (wanted != "" and wanted in value)


@final
class _Matcher:
    """Recursion here follows the selector, never the page."""

    def __init__(self, tree: Tree) -> None:
        self.tree: Final = tree
        self.attributes: Final = Attributes(tree)

    def nothing(self) -> vec[u8]:
        return vec[u8]([0] * self.tree.size)

    def any_of(self, selectors: list[Any]) -> vec[u8]:
        found = self.nothing()
        for selector in selectors:
            _add(found, self.select(selector))
        return found

    def select(self, part: Any) -> vec[u8]:
        if isinstance(part, css.Element):
            return self.named(part)
        nodes = self.select(part.selector)
        if isinstance(part, css.CombinedSelector):
            return _retain(self.select(part.subselector), self.follow(nodes, part.combinator), 1)
        if isinstance(part, css.Class):
            return self.with_attribute(nodes, "class", "~=", part.class_name, False)
        if isinstance(part, css.Hash):
            return self.with_attribute(nodes, "id", "=", part.id, False)
        if isinstance(part, css.Attrib) and not part.namespace and part.operator != "!=":
            wanted = str(part.value.value) if part.value else ""
            return self.with_attribute(nodes, part.attrib, part.operator, wanted, part.flag == "i")
        if isinstance(part, css.Negation):
            return _retain(nodes, self.select(part.subselector), 0)
        if isinstance(part, css.Matching | css.SpecificityAdjustment):
            return _retain(nodes, self.any_of(list(part.selector_list)), 1)
        if isinstance(part, css.Relation):
            return _retain(nodes, self.having(part), 1)
        if isinstance(part, css.Function) and part.name in _NTH:
            step, offset = css.parse_series(part.arguments)
            return self.nth(nodes, part.name, step, offset)
        if isinstance(part, css.Pseudo):
            return self.pseudo_class(nodes, part.ident)
        raise ValueError(f"{part.canonical()} is not supported")

    def named(self, element: css.Element) -> vec[u8]:
        if element.namespace:
            raise ValueError("namespaces are not supported")
        tree = self.tree
        name = (element.element or "").lower()
        wanted = vec[u8]([0 if name else 1] * (KNOWN + len(tree.names.unknown)))  # by tag
        wanted[tree.names.find(name)] = 1
        for other in tree.names.unknown:  # `p` also means `o:p`, as in the xexp
            if local_name(other) == name:
                wanted[tree.names.find(other)] = 1
        nodes = self.nothing()
        for node in range(1, tree.size):
            if tree.is_element(node) and wanted[tree.kind(node)]:
                nodes[node] = 1
        return nodes

    def with_attribute(
        self, nodes: vec[u8], name: str, operator: str, wanted: str, any_case: bool
    ) -> vec[u8]:
        utf8_name = name.lower().encode()
        wanted = wanted.lower() if any_case else wanted
        for node in range(1, self.tree.size):
            if nodes[node]:
                value = self.attributes.get(node, utf8_name)
                if value is None or not _value_matches(
                    value.lower() if any_case else value, operator, wanted
                ):
                    nodes[node] = 0
        return nodes

    def pseudo_class(self, nodes: vec[u8], name: str) -> vec[u8]:
        tree = self.tree
        if name in _FIRST_AND_LAST:
            for function in _FIRST_AND_LAST[name]:
                nodes = self.nth(nodes, function, 0, 1)
        elif name == "root":
            for node in range(1, tree.size):
                if tree.parent(node):
                    nodes[node] = 0
        elif name == "empty":
            for node in range(1, tree.size):
                if tree.is_element(node) or tree.kind(node) <= LITERAL:
                    nodes[tree.parent(node)] = 0
        else:
            raise ValueError(f":{name} is not supported")
        return nodes

    def nth(self, nodes: vec[u8], function: str, step: int, offset: int) -> vec[u8]:
        tree = self.tree
        from_end, of_type = "last" in function, function.endswith("type")
        counts: dict[int, int] = {}  # by parent and, if it matters, tag
        for index in range(1, tree.size):
            node = tree.size - index if from_end else index
            if tree.is_element(node):
                group = tree.parent(node) << 31
                if of_type:
                    group |= tree.kind(node)
                position = counts[group] = counts.get(group, 0) + 1
                steps, rest = divmod(position - offset, step) if step else (0, position - offset)
                if rest or steps < 0:
                    nodes[node] = 0
        return nodes

    def follow(self, nodes: vec[u8], combinator: str) -> vec[u8]:
        """The elements that a combinator leads to from any of the nodes."""
        reached = self.nothing()
        sources = self.neighbours(combinator)
        repeats = combinator in " ~"
        for node in range(1, self.tree.size):
            source = sources[node]
            reached[node] = nodes[source] | reached[source] if repeats else nodes[source]
        return reached

    def lead_to(self, nodes: vec[u8], combinator: str) -> vec[u8]:
        """The elements from which a combinator leads to any of the nodes."""
        starts = self.nothing()
        sources = self.neighbours(combinator)
        repeats = combinator in " ~"
        for node in range(self.tree.size - 1, 0, -1):
            if nodes[node] or (repeats and starts[node]):
                starts[sources[node]] = 1
        return starts

    def neighbours(self, combinator: str) -> vec[i64]:
        """Each element's parent or, for a sibling combinator, the element before it; else 0."""
        tree = self.tree
        siblings = combinator in "+~"
        neighbours = vec[i64]([0] * tree.size)
        last_child = vec[i64]([0] * tree.size)
        for node in range(1, tree.size):
            if tree.is_element(node):
                parent = tree.parent(node)
                neighbours[node] = last_child[parent] if siblings else parent
                last_child[parent] = node
        return neighbours

    def having(self, relation: css.Relation) -> vec[u8]:
        found = self.nothing()
        for leading, argument in relation.arguments:
            part: Any = argument.parsed_tree
            # Read `:has(> a b)` from its right end back to the element that it starts from.
            nodes = vec[u8]([1] * self.tree.size)
            while isinstance(part, css.CombinedSelector):
                nodes = self.lead_to(
                    _retain(nodes, self.select(part.subselector), 1), part.combinator
                )
                part = part.selector
            _add(found, self.lead_to(_retain(nodes, self.select(part), 1), str(leading.value)))
        return found
