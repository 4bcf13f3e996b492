"""Reads Microdata items by the HTML standard's rules, in the shape of extruct's `uniform=True`.

`itemref` and repeated names let a small page describe a circular or an enormous result. So an
item never holds itself, and reading stops once it has cost many times the size of the page.
"""

import re
from typing import Any, Final, final

from mypy_extensions import i64

from ...parser.attributes import Attributes
from ...parser.scanning import matches
from ...parser.tree import NAMED, Tree
from ...parser.urls import UrlResolver
from .json_ld import DEEPEST
from .property_values import PropertyValues

_DEEPEST_ITEM: Final = DEEPEST // 3  # Each item adds up to two objects and a list.
# The cost of reading is counted in nodes visited and characters given.
_COST_PER_BYTE: Final = 16
_FREE_COST: Final = 1 << 20
_COST_OF_PROPERTY: Final = 16
_DEFAULT_CONTEXT: Final = "http://schema.org"
_TYPE_URL: Final = re.compile(r"((?:\w++:)?//[^/?#]++)(/[^?#]*+)(?:\?[^#]*+)?(?:#(.*))?")


@final
class _Marked:
    """An element that has Microdata's attributes."""

    def __init__(self, element: i64) -> None:
        self.element: Final = element
        self.names: list[str] = []
        self.is_item = False
        self.types: list[str] = []
        self.identifier = ""
        self.references: list[str] = []
        self.size: i64 = 0  # of those attributes, in bytes
        self.is_read = False


@final
class _Item:
    """One place in the result where an item stands. `itemref` can give it several."""

    def __init__(self, marked: _Marked, outer: "_Item | None") -> None:
        self.marked: Final = marked
        self.outer: Final = outer
        self.depth: Final[i64] = 1 if outer is None else outer.depth + 1
        # An item without a type keeps its properties apart, and so does everything in it.
        self.is_flat: Final[bool] = len(marked.types) > 0 and (outer is None or outer.is_flat)
        self.fields: Final[dict[str, Any]] = {}

    def is_within(self, marked: _Marked) -> bool:
        item: _Item | None = self
        while item is not None and item.marked is not marked:
            item = item.outer
        return item is not None


@final
class Microdata:
    """Call `note` for the elements in document order, and then `items`."""

    def __init__(self, tree: Tree, resolver: UrlResolver) -> None:
        self._tree: Final = tree
        self._attributes: Final = Attributes(tree)
        self._values: Final = PropertyValues(tree, resolver)
        self._marked: Final[dict[int, _Marked]] = {}
        self._by_id: dict[str, int] | None = None
        self._budget: i64 = _FREE_COST + _COST_PER_BYTE * i64(len(tree.source))

    def note(self, element: i64) -> None:
        attributes = self._attributes
        marked: _Marked | None = None
        attributes.visit(element)
        while attributes.advance():
            if not matches(attributes.source, attributes.name_start, b"item"):
                continue
            if marked is None:
                marked = self._marked[element] = _Marked(element)
            marked.size += attributes.value_end - attributes.value_start
            if attributes.is_named(b"itemprop"):
                marked.names = marked.names or _tokens(attributes)
            elif attributes.is_named(b"itemscope"):
                marked.is_item = True
            elif attributes.is_named(b"itemtype"):
                marked.types = marked.types or _tokens(attributes)
            elif attributes.is_named(b"itemid"):
                marked.identifier = marked.identifier or attributes.value().strip()
            elif attributes.is_named(b"itemref"):
                marked.references = marked.references or _tokens(attributes)

    def items(self) -> list[dict[str, Any]]:
        """The top-level items, and those that name a property but belong to no item."""
        scopes = [marked for marked in self._marked.values() if marked.is_item]
        found = {marked.element: self._read(marked) for marked in scopes if not marked.names}
        for marked in scopes:
            if not marked.is_read:
                found[marked.element] = self._read(marked)
        return [found[marked.element] for marked in scopes if found.get(marked.element)]

    def _read(self, marked: _Marked) -> dict[str, Any]:
        top = _Item(marked, None)
        pending = [top]
        while pending and self._budget > 0:
            item = pending.pop()
            item.marked.is_read = True
            self._budget -= item.marked.size
            properties = self._properties(item, pending)
            _name_type(item)
            if not properties:
                item.fields["value"] = self._value(item.marked.element)
            elif item.is_flat:
                item.fields.update(properties)
            else:
                item.fields["properties"] = properties
        return top.fields

    def _properties(self, item: _Item, pending: list[_Item]) -> dict[str, Any]:
        """Inner items are left empty, and added to `pending`."""
        properties: dict[str, Any] = {}
        for marked in self._property_elements(item.marked):
            if marked.is_item and (item.depth >= _DEEPEST_ITEM or item.is_within(marked)):
                continue
            for name in marked.names:
                self._budget -= _COST_OF_PROPERTY + marked.size
                if self._budget <= 0:
                    return properties
                value: object
                if marked.is_item:
                    pending.append(_Item(marked, item))
                    value = pending[-1].fields
                elif name.endswith(("-input", "-output")):
                    value = self._action_field(marked.element)
                else:
                    value = self._value(marked.element)
                _add(properties, name, value)
        return properties

    def _value(self, element: i64) -> str:
        value = self._values.of(element)
        self._budget -= i64(len(value)) + self._size_of(element)
        return value

    def _size_of(self, element: i64) -> i64:
        """About the bytes of source that an element takes."""
        tree = self._tree
        after = tree.after(element)
        end = tree.start(after) if after < tree.size else i64(len(tree.source))
        return max(end - tree.start(element), after - element)

    def _action_field(self, element: i64) -> object:
        """https://schema.org/docs/actions.html#part-4"""
        field: dict[str, object] = {}
        if self._attributes.seek(element, b"required"):
            field["valueRequired"] = True
        if name := self._attributes.get(element, b"name"):
            field["valueName"] = name
        value = self._value(element)
        return value or field

    def _property_elements(self, item: _Marked) -> list[_Marked]:
        """In document order, from within an item and from the elements that it refers to."""
        tree = self._tree
        found: list[_Marked] = []
        self._gather(item.element + 1, tree.after(item.element), found)
        if not item.references:
            return found
        for name in item.references:
            element = self._element_with_id(name)
            if element and self._budget > 0:
                self._gather(element, tree.after(element), found)
        by_element = {marked.element: marked for marked in found}
        return [by_element[element] for element in sorted(by_element)]

    def _gather(self, node: i64, end: i64, found: list[_Marked]) -> None:
        tree = self._tree
        while node < end:
            self._budget -= 1
            marked = self._marked.get(node) if tree.marks(node) & NAMED else None
            if marked is not None and marked.names:
                found.append(marked)
            node = tree.after(node) if marked is not None and marked.is_item else node + 1

    def _element_with_id(self, name: str) -> i64:
        if self._by_id is None:
            self._by_id = {}
            for node in range(1, self._tree.size):
                if self._tree.marks(node) & NAMED and self._attributes.seek(node, b"id"):
                    self._by_id.setdefault(self._attributes.value(), node)
        return self._by_id.get(name, 0)


def _tokens(attribute: Attributes) -> list[str]:
    tokens = attribute.value().split()
    return list(dict.fromkeys(tokens)) if len(tokens) > 1 else tokens


def _add(properties: dict[str, Any], name: str, value: object) -> None:
    """A repeated property is a list."""
    earlier = properties.get(name)
    if isinstance(earlier, list):
        earlier.append(value)
    else:
        properties[name] = value if earlier is None else [earlier, value]


def _name_type(item: _Item) -> None:
    """`https://schema.org/Offer` is the type `Offer` in the context `https://schema.org`."""
    types, fields = item.marked.types, item.fields
    kind: object = types[0] if len(types) == 1 else list(types)
    if item.is_flat:
        context = _DEFAULT_CONTEXT
        url = _TYPE_URL.fullmatch(types[0]) if len(types) == 1 else None
        if url is not None:
            context = url[1] + url[2] if url[3] else url[1]
            kind = (url[3] or url[2]).strip("/")
        fields["@type"] = kind
        if item.outer is None:
            fields["@context"] = context
    elif types:
        fields["type"] = kind
    if types and item.marked.identifier:
        fields["id"] = item.marked.identifier
