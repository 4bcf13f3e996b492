"""`parse` and `Document`: one parse, from which every output is made on demand."""

import reprlib
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import orjson

from .parser.tokenizer import parse_tree
from .parser.tree import Tree
from .parser.xexp_reader import read_xexp
from .render.html import render_html
from .render.rules import BROWSER, TextRules
from .render.sexp import render_sexp
from .render.text import render_text
from .render.xexp import render_xexp
from .sources import read_source

if TYPE_CHECKING:
    from parsel import Selector

Selectors = str | Sequence[str]


class Document:
    """A parsed page. Make one with `parse` or `from_xexp`."""

    __slots__ = ("__weakref__", "_tree", "url")

    def __init__(self, tree: Tree, url: str | None) -> None:
        self._tree = tree
        self.url = url

    def __repr__(self) -> str:
        return f"<Document of {self._tree.size - 1} nodes, url={self.url!r}>"

    def text(
        self,
        main: bool = False,
        rules: TextRules = BROWSER,
        *,
        include: Selectors = (),
        exclude: Selectors = (),
    ) -> str:
        """The plain text."""
        return render_text(self._tree, rules.stylesheet)

    def xexp(self, *, include: Selectors = (), exclude: Selectors = ()) -> list[Any]:
        """The tree as nested lists and strings."""
        return render_xexp(self._tree)

    def sexp(self, *, include: Selectors = (), exclude: Selectors = ()) -> str:
        """The xexp as text that Racket's `read` accepts."""
        return render_sexp(self.xexp())

    def html(self, *, include: Selectors = (), exclude: Selectors = ()) -> str:
        """The repaired markup."""
        return render_html(self._tree)

    def selector(self) -> "Selector":
        """A parsel Selector over this tree, for XPath and CSS."""
        from .render.selector import render_selector  # lxml is slow to import

        return render_selector(self._tree)


def parse(source: object, url: str | None = None, encoding: str | None = None) -> Document:
    """Parse HTML from a str, bytes, an open file, a Scrapy response or a parsel Selector.

    `url` makes links absolute. `encoding` has the rank of an HTTP header's charset.
    """
    utf8, url = read_source(source, url, encoding)
    return Document(parse_tree(utf8), url)


def from_xexp(tree: Sequence[Any] | str | bytes, url: str | None = None) -> Document:
    """A Document from an xexp, given as nested lists or as their JSON."""
    if isinstance(tree, str | bytes):
        try:
            stored = orjson.loads(tree)
        except orjson.JSONDecodeError:
            stored = None
        if not isinstance(stored, list):
            raise ValueError(f"malformed xexp: expected a JSON array, found {reprlib.repr(tree)}")
        tree = stored
    return Document(read_xexp(tree), url)


def html_to_text(
    source: object, *, main: bool = False, rules: TextRules = BROWSER, encoding: str | None = None
) -> str:
    """Short for `parse(source).text()`."""
    return parse(source, encoding=encoding).text(main, rules)


def html_to_xexp(source: object, *, encoding: str | None = None) -> list[Any]:
    """Short for `parse(source).xexp()`."""
    return parse(source, encoding=encoding).xexp()
