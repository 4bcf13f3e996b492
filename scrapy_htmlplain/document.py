"""`parse` and `Document`: one parse, from which every output is made on demand.

Modules that are slow to import, and that plain text does not need, are imported on first use.
"""

import reprlib
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from .extract.links import read_canonical, read_link_urls, read_links
from .extract.robots import read_robots
from .garbage_collection import COLLECTION_PAUSE
from .parser.limits import MAX_NODES
from .parser.tree import Tree
from .parser.urls import UrlResolver
from .parser.xexp_reader import read_xexp
from .render.html import render_html
from .render.layout import Layout, Stylesheet
from .render.markdown.renderer import Switches, render_markdown
from .render.rules import BROWSER, TextRules
from .render.sexp import render_sexp
from .render.text import render_text
from .render.xexp import render_xexp
from .selection.page_part import select_part
from .selection.permalinks import layout_without_permalinks
from .selection.script_shell import needs_scripts
from .sources import parse_source

if TYPE_CHECKING:
    from datetime import datetime

    from parsel import Selector

Selectors = str | Sequence[str]
MARKDOWN_CONSTRUCTS = (
    "headings",
    "lists",
    "quotes",
    "emphasis",
    "code",
    "tables",
    "links",
    "images",
    "footnotes",
)
_PROVENANCE = ("status", "fetched_at", "content_type", "outside_opt_outs")
_REMEMBERED_CHOICES = 4
_NODES_WORTH_A_PAUSE = 200


class Document:
    """A parsed page. Make one with `parse` or `from_xexp`."""

    __slots__ = ("__weakref__", "_chosen", "_is_region", "_tree", "url", *_PROVENANCE)

    def __init__(self, tree: Tree, url: str | None, is_region: bool = False) -> None:
        self._tree = tree
        self._is_region = is_region
        self._chosen: dict[object, Tree] | None = None
        self.url = url
        # Set for a page that came from a crawl or an archive.
        self.status: int | None = None
        self.fetched_at: datetime | None = None
        self.content_type = "text/html"  # or the type of the file that was converted to markup
        self.outside_opt_outs: Sequence[str] = ()  # those of its headers and robots.txt

    def __repr__(self) -> str:
        return f"<Document of {self._tree.size - 1} nodes, url={self.url!r}>"

    def __reduce__(self) -> tuple[Any, ...]:
        provenance = {name: getattr(self, name) for name in _PROVENANCE}
        return Document, (self._tree, self.url, self._is_region), (None, provenance)

    def text(
        self,
        main: bool = False,
        rules: TextRules = BROWSER,
        *,
        include: Selectors = (),
        exclude: Selectors = (),
        keep: Selectors = (),
    ) -> str:
        """The plain text."""
        stylesheet = _stylesheet(rules)
        return render_text(self._part(stylesheet, main, include, exclude, keep), stylesheet)

    def xexp(
        self, *, include: Selectors = (), exclude: Selectors = (), keep: Selectors = ()
    ) -> list[Any]:
        """The tree as nested lists and strings."""
        tree = self._part(None, False, include, exclude, keep)
        if tree.size < _NODES_WORTH_A_PAUSE:
            return render_xexp(tree)
        COLLECTION_PAUSE.begin()
        try:
            return render_xexp(tree)
        finally:
            COLLECTION_PAUSE.end()

    def xexp_json(
        self, *, include: Selectors = (), exclude: Selectors = (), keep: Selectors = ()
    ) -> bytes:
        """The xexp as UTF-8 JSON, made without the lists."""
        from .render.xexp_json import render_xexp_json

        return render_xexp_json(self._part(None, False, include, exclude, keep))

    def sexp(
        self, *, include: Selectors = (), exclude: Selectors = (), keep: Selectors = ()
    ) -> str:
        """The xexp as text that Racket's `read` accepts."""
        return render_sexp(self.xexp(include=include, exclude=exclude, keep=keep))

    def html(
        self, *, include: Selectors = (), exclude: Selectors = (), keep: Selectors = ()
    ) -> str:
        """The repaired markup."""
        return render_html(self._part(None, False, include, exclude, keep))

    def selector(self) -> "Selector":
        """A parsel Selector over this tree, for XPath and CSS."""
        from .render.selector import render_selector

        return render_selector(self._tree)

    def markdown(
        self,
        main: bool = False,
        *,
        rules: TextRules = BROWSER,
        include: Selectors = (),
        exclude: Selectors = (),
        keep: Selectors = (),
        headings: bool = True,
        lists: bool = True,
        quotes: bool = True,
        emphasis: bool = True,
        code: bool = True,
        tables: bool = True,
        links: bool = True,
        images: bool = True,
        footnotes: bool = True,
        front_matter: bool = False,
    ) -> str:
        """CommonMark with GitHub's tables. A construct that is switched off leaves its text."""
        switches = Switches(
            headings, lists, quotes, emphasis, code, tables, links, images, footnotes
        )
        tree = self._part(_stylesheet(rules), main, include, exclude, keep)
        markdown = render_markdown(tree, _stylesheet(rules), switches, self._resolver())
        if not front_matter:
            return markdown
        from .render.markdown.front_matter import with_front_matter

        return with_front_matter(markdown, {"url": self.url, **self.metadata()})

    def title(self) -> str | None:
        """The page's headline, without the site's name."""
        from .extract.metadata.reader import read_title

        return read_title(self._tree, self.url, self._is_converted())

    def metadata(self) -> dict[str, Any]:
        """What the page says about itself. What it does not say is `None`."""
        from .extract.metadata.reader import read_metadata

        return read_metadata(self._tree, self.url, self._resolver(), self._is_converted())

    def posts(self) -> list[dict[str, Any]]:
        """Each post or comment's `author`, `author_url`, `published`, `text`, `url` and `depth`."""
        from .extract.posts import read_posts

        return read_posts(self._tree, self._resolver())

    def structured_data(self) -> dict[str, list[dict[str, Any]]]:
        """The objects that the page declares, under `json-ld`, `microdata` and `opengraph`."""
        from .extract.structured.reader import read_structured_data

        return read_structured_data(self._tree, self._resolver())

    def tables(
        self,
        main: bool = False,
        *,
        include: Selectors = (),
        exclude: Selectors = (),
        keep: Selectors = (),
    ) -> list[dict[str, Any]]:
        """Each data table's `caption`, `columns` and `rows`."""
        from .extract.tables import read_tables

        return read_tables(self._part(BROWSER.stylesheet, main, include, exclude, keep))

    def robots(self, agent: str | None = None) -> list[str]:
        """The lower-case directives of the robots `meta` tags, and of those that name `agent`."""
        return read_robots(self._tree, agent)

    def opt_outs(self, agent: str | None = None) -> list[str]:
        """The uses that the page, its headers and robots.txt reserve, such as `noai`."""
        from .extract.opt_outs import read_opt_outs

        return read_opt_outs(self._tree, agent, self.outside_opt_outs)

    def language(
        self,
        *,
        trust_declared: bool = False,
        include: Selectors = (),
        exclude: Selectors = (),
        keep: Selectors = (),
    ) -> str | None:
        """The ISO 639 code of the main text; `None` if there is too little."""
        from .extract.metadata.reader import read_declared_language
        from .language import identify_language, likely_language

        find = likely_language if trust_declared else identify_language
        text = self.text(main=True, include=include, exclude=exclude, keep=keep)
        return find(text, read_declared_language(self._tree))

    def canonical(self) -> str | None:
        """The web address that the page names as its own."""
        return read_canonical(self._tree, self._resolver())

    def link_urls(self) -> tuple[list[str], list[str]]:
        """Where links and frames lead, without fragments: those to follow, and the `nofollow`."""
        return read_link_urls(self._tree, self._resolver())

    def links(
        self,
        main: bool = False,
        *,
        include: Selectors = (),
        exclude: Selectors = (),
        keep: Selectors = (),
    ) -> list[dict[str, Any]]:
        """Each link's absolute `url`, `text` and `rel`."""
        tree = self._part(BROWSER.stylesheet, main, include, exclude, keep)
        return read_links(tree, self._resolver())

    def chunks(
        self,
        max_chars: int | None = None,
        main: bool = True,
        rules: TextRules = BROWSER,
        *,
        markdown: bool = False,
        max_tokens: int | None = None,
        tokenizer: object = None,
        overlap: int = 0,
        include: Selectors = (),
        exclude: Selectors = (),
        keep: Selectors = (),
        **switches: bool,
    ) -> list[dict[str, Any]]:
        """The text or Markdown in pieces, each with its `text`, `headings`, `url` and `id`."""
        from .extract.chunks.budget import Budget
        from .extract.chunks.chunking import markdown_chunks, text_chunks

        budget = Budget(max_chars, max_tokens, tokenizer, overlap)
        stylesheet = _stylesheet(rules)
        tree = self._part(stylesheet, main, include, exclude, keep)
        layout = Layout(tree, stylesheet) if main else layout_without_permalinks(tree, stylesheet)
        if markdown:
            chosen = Switches(**{**dict.fromkeys(MARKDOWN_CONSTRUCTS, True), **switches})
            return markdown_chunks(layout, chosen, self._resolver(), budget, self.url)
        if switches:
            raise TypeError(f"{', '.join(switches)} needs markdown=True")
        return text_chunks(layout, budget, self.url)

    def explain(
        self,
        rules: TextRules = BROWSER,
        *,
        include: Selectors = (),
        exclude: Selectors = (),
        keep: Selectors = (),
    ) -> dict[str, Any]:
        """What the main content keeps and drops: each block's text, score, verdict and selector."""
        from .selection.explanation import explain

        selectors = _selectors(include), _selectors(exclude)
        return explain(
            self._tree, _stylesheet(rules), *selectors, self._is_region, _selectors(keep)
        )

    def needs_scripts(self) -> bool:
        """Whether the page is an empty shell that only its scripts would fill."""
        return needs_scripts(self._tree)

    def matching(self, selectors: Selectors) -> list[str]:
        """Those of the CSS selectors that match something on the page."""
        from .selection.css import matching

        return matching(self._tree, _selectors(selectors))

    def _is_converted(self) -> bool:
        return self.content_type not in ("text/html", "application/xhtml+xml")

    def _resolver(self) -> UrlResolver:
        return UrlResolver(self._tree, self.url)

    def _part(
        self,
        stylesheet: Stylesheet | None,
        main: bool,
        include: Selectors,
        exclude: Selectors,
        keep: Selectors,
    ) -> Tree:
        """The chosen part of the page. Outputs that make the same choice share the work."""
        if not (main or include or exclude or keep):
            return self._tree
        choice = (
            stylesheet,
            bool(main),
            _selectors(include),
            _selectors(exclude),
            self._is_region,
            _selectors(keep),
        )
        if self._chosen is None or len(self._chosen) > _REMEMBERED_CHOICES:
            self._chosen = {}
        if choice not in self._chosen:
            self._chosen[choice] = select_part(self._tree, *choice)
        return self._chosen[choice]


def _stylesheet(rules: TextRules) -> Stylesheet:
    if not isinstance(rules, TextRules):
        raise TypeError(f"rules must be a TextRules, not {type(rules).__name__}")
    return rules.stylesheet


def _selectors(given: Selectors) -> tuple[str, ...]:
    if not given:
        return ()
    return (given,) if isinstance(given, str) else tuple(given)


def parse(
    source: object,
    url: str | None = None,
    encoding: str | None = None,
    *,
    is_region: bool = False,
    max_nodes: int = MAX_NODES,
) -> Document:
    """Parse HTML from a str, bytes, an open file, a Scrapy response or a parsel Selector.

    `url` makes links absolute. `encoding` has the rank of an HTTP header's charset. `is_region`
    says that the HTML is the main content already.
    """
    tree, url = parse_source(source, url, encoding, max_nodes)
    return Document(tree, url, is_region)


def from_xexp(tree: Sequence[Any] | str | bytes, url: str | None = None) -> Document:
    """A Document from an xexp, given as nested lists or as their JSON."""
    if isinstance(tree, str | bytes):
        import orjson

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
