"""Gathers a page's structured data in one pass over its tree."""

from typing import Any, Final

from mypy_extensions import i64

from ...parser.attributes import Attributes
from ...parser.tags import flags_of, tag_table
from ...parser.tree import NAMED, Tree
from ...parser.urls import UrlResolver
from .json_ld import read_script
from .microdata import Microdata
from .open_graph import OpenGraph

_SCRIPT: Final = 1
_META: Final = 2
_PREFIXED: Final = 4
_TEMPLATE: Final = 8
_ROLES: Final = tag_table(
    {_SCRIPT: "script", _META: "meta", _PREFIXED: "html head", _TEMPLATE: "template"}
)


def read_structured_data(tree: Tree, resolver: UrlResolver) -> dict[str, list[dict[str, Any]]]:
    attributes = Attributes(tree)
    linked: list[dict[str, Any]] = []
    microdata, open_graph = Microdata(tree, resolver), OpenGraph(attributes)
    node: i64 = 1
    while node < tree.size:
        role = flags_of(_ROLES, tree.kind(node))
        if role == _SCRIPT:
            linked += read_script(tree, attributes, node)
        elif role == _META:
            open_graph.add_meta(node)
        elif role == _PREFIXED:
            open_graph.add_prefixes(node)
        elif role == _TEMPLATE and not attributes.seek(node, b"shadowrootmode"):
            node = tree.after(node)  # It holds placeholders for a script to fill in.
            continue
        if tree.marks(node) & NAMED:
            microdata.note(node)
        node += 1
    return {"json-ld": linked, "microdata": microdata.items(), "opengraph": open_graph.objects()}
