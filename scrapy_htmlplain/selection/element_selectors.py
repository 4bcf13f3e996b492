"""Writes a CSS selector for an element: as short as can be, and from names that a site reuses."""

import re
from collections import Counter
from typing import Final, final

from mypy_extensions import i64

from ..parser.attributes import Attributes
from ..parser.tags import local_name
from ..parser.tree import Tree

# Needs no escaping, and has no number that would belong to one page.
_REUSABLE_NAME: Final = re.compile(r"(?!.*\d\d)[A-Za-z_][A-Za-z0-9_-]{0,59}")
_MOST_STEPS: Final = 24  # a selector of so many may match other elements too


@final
class ElementSelectors:
    def __init__(self, tree: Tree) -> None:
        self._tree: Final = tree
        self._attributes: Final = Attributes(tree)
        self._on_page: Final[Counter[str]] = Counter()
        self._among_siblings: Final[Counter[tuple[int, str]]] = Counter()
        self._places: Final[dict[int, int]] = {}
        self._steps: Final[dict[int, tuple[str, bool]]] = {}
        for node in range(1, tree.size):
            if tree.is_element(node):
                parent = tree.parent(node)
                for name in dict.fromkeys([*self._names(node), "*"]):
                    self._on_page[name] += 1
                    self._among_siblings[parent, name] += 1
                self._places[node] = self._among_siblings[parent, "*"]

    def of(self, element: i64) -> str | None:
        """None for the page as a whole."""
        steps: list[str] = []
        while element and len(steps) < _MOST_STEPS:
            if element not in self._steps:
                self._steps[element] = self._step(element)
            step, is_unique = self._steps[element]
            steps.append(step)
            element = 0 if is_unique else self._tree.parent(element)
        return " > ".join(reversed(steps)) or None

    def _step(self, element: i64) -> tuple[str, bool]:
        """What tells an element from its siblings, and whether also from all others."""
        names, parent = self._names(element), self._tree.parent(element)
        for name in names:
            if self._on_page[name] == 1:
                return name, True
        counts = [self._among_siblings[parent, name] for name in names]
        step = names[counts.index(min(counts))]
        if min(counts) > 1:
            step += f":nth-child({self._places[element]})"
        return (step if parent else f"{step}:root"), False

    def _names(self, element: i64) -> list[str]:
        """The simple selectors that match an element, the most telling first."""
        tag = local_name(self._tree.name(element))
        tag = tag if _REUSABLE_NAME.fullmatch(tag) else "*"
        own_id = self._attributes.get(element, b"id") or ""
        names = [f"#{own_id}"] if _REUSABLE_NAME.fullmatch(own_id) else []
        classes = (self._attributes.get(element, b"class") or "").split()
        return [*names, *[f"{tag}.{one}" for one in classes if _REUSABLE_NAME.fullmatch(one)], tag]
