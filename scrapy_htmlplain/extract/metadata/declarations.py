"""What a page declares for machines: its `title`, `meta` and `link` tags, and its JSON-LD."""

import re
from typing import Final, final

from mypy_extensions import i64

from ...parser.attributes import Attributes
from ...parser.references import unescaped
from ...parser.tags import flags_of, tag_id, tag_table
from ...parser.tree import Tree
from ..element_text import tidy
from ..structured.json_ld import read_script
from .linked_data import LinkedData

_HTML: Final = tag_id("html")
_LINK: Final = tag_id("link")
_META: Final = tag_id("meta")
_SCRIPT: Final = tag_id("script")
_TITLE: Final = tag_id("title")

_DECLARES: Final = 1
_HEADING: Final = 2
_FOREIGN: Final = 4  # a `title` in here is not the page's
_ROLES: Final = tag_table(
    {
        _DECLARES: "html link meta script title",
        _HEADING: "h1 h2 h3 h4 h5 h6",
        _FOREIGN: "svg math template",
    }
)
_KEY_ATTRIBUTES: Final = (b"property", b"name", b"http-equiv")
_MICRODATA: Final = ("author", "datepublished", "datecreated", "datemodified", "image")


@final
class Declarations:
    """Gathered in one pass, which notes the headings too."""

    def __init__(self, tree: Tree) -> None:
        self._tree: Final = tree
        self._attributes: Final = Attributes(tree)
        self._metas: Final[dict[str, list[int]]] = {}
        self._microdata: Final[dict[str, int]] = {}
        self._links: Final[list[int]] = []
        self.headings: Final[list[int]] = []
        self.linked: Final = LinkedData()
        self.title = ""
        self.language = ""
        node: i64 = 1
        while node < tree.size:
            role = flags_of(_ROLES, tree.kind(node))
            if role == _DECLARES:
                self._note(node)
            elif role == _HEADING:
                self.headings.append(node)
            is_skipped = role == _FOREIGN and not self._attributes.seek(node, b"shadowrootmode")
            node = tree.after(node) if is_skipped else node + 1
        for key in _MICRODATA:
            if key in self._microdata and not self._is_in_reply(self._microdata[key]):
                self._metas.setdefault(key, [self._microdata[key]])
        self.language = (
            self.language
            or self.first(["content-language", "dc.language", "og:locale"])
            or self.linked.text("inLanguage")
        )

    def values(self, key: str) -> list[str]:
        """The contents of the `meta` tags with this lower-case name or property."""
        return self._contents(self._metas.get(key, []))

    def values_like(self, name: re.Pattern[str]) -> list[str]:
        return self._contents(
            [node for key, nodes in self._metas.items() if name.search(key) for node in nodes]
        )

    def first(self, keys: list[str]) -> str:
        for key in keys:
            if key in self._metas:
                for value in self.values(key):
                    return value
        return ""

    def link(self, relation: str) -> str:
        """The `href` of the first `link` with this lower-case `rel`."""
        for node in self._links:
            if relation in (self._attributes.get(node, b"rel") or "").lower().split():
                return (self._attributes.get(node, b"href") or "").strip()
        return ""

    def site_name(self) -> str:
        return (
            self.first(["og:site_name"])
            or self.linked.site_name()
            or self.first(["application-name"])
        )

    def _contents(self, metas: list[int]) -> list[str]:
        contents = [self._attributes.get(node, b"content") or "" for node in dict.fromkeys(metas)]
        return [content for content in map(tidy, contents) if content]

    def _note(self, node: i64) -> None:
        tree, attributes = self._tree, self._attributes
        kind = tree.kind(node)
        if kind == _META:
            self._note_meta(node)
        elif kind == _LINK:
            self._links.append(node)
        elif kind == _HTML and not self.language:
            language = attributes.get(node, b"lang") or attributes.get(node, b"xml:lang")
            self.language = tidy(language or "")
        elif kind == _SCRIPT:
            self.linked.add(read_script(tree, attributes, node))
        elif kind == _TITLE and not self.title and tree.after(node) > node + 1:
            start, end = tree.start(node + 1), tree.end(node + 1)
            self.title = tidy(unescaped(tree.source, start, end, False))

    def _note_meta(self, node: i64) -> None:
        attributes = self._attributes
        attributes.visit(node)
        while attributes.advance():
            for name in _KEY_ATTRIBUTES:
                if attributes.is_named(name):
                    for key in attributes.value().lower().split():
                        self._metas.setdefault(key, []).append(node)
            if attributes.is_named(b"itemprop"):
                self._microdata.setdefault(attributes.value().lower(), node)

    def _is_in_reply(self, node: i64) -> bool:
        """A customer's review or a reader's comment has an author and a date of its own."""
        while node:
            scope = self._attributes.get(node, b"itemprop") or ""
            if scope.lower() in ("review", "reviews", "comment"):
                return True
            node = self._tree.parent(node)
        return False
