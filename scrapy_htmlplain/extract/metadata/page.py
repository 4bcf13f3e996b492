"""What the readers of all fields share about one page."""

from typing import Final, final

from mypy_extensions import i64

from ...parser.scanning import skip_blanks
from ...parser.tags import TEXT
from ...parser.tree import Tree
from ..element_text import ElementText
from . import hints
from .declarations import Declarations
from .site_names import SiteNames

_SHORTEST_PROSE: Final = 150  # bytes in one text
_PROSE_GAP: Final = 40  # nodes from one such text to the next, within an article
_NOT_OWN_TEXT: Final = hints.ASIDE | hints.FOOTER | hints.COMMENT | hints.CARD


@final
class PageFacts:
    def __init__(self, tree: Tree, url: str | None) -> None:
        self.tree: Final = tree
        self.labels: Final = ElementText(tree)
        self.attributes: Final = self.labels.layout.attributes
        self.declared: Final = Declarations(tree)
        self.hints: Final = hints.Hints(tree)
        own_url = self.declared.link("canonical") or self.declared.first(["og:url"])
        self.url: Final = own_url if "//" in own_url else url or ""
        self.site: Final = SiteNames(self.declared, url or own_url)
        self.kind: Final = self.declared.first(["og:type"]).lower()
        self.is_article: Final = self.kind == "article" or bool(self.declared.linked.work())
        self.text_start: Final[i64] = self._find_text_start()

    def is_prose(self, node: i64) -> bool:
        tree = self.tree
        if tree.kind(node) != TEXT or tree.end(node) - tree.start(node) < _SHORTEST_PROSE:
            return False
        return tree.end(node) - skip_blanks(tree.source, tree.start(node)) >= _SHORTEST_PROSE

    def _find_text_start(self) -> i64:
        """The first text of the longest run of prose, or 0."""
        tree = self.tree
        best: i64 = 0
        best_size: i64 = 0
        first: i64 = 0
        last: i64 = 0
        size: i64 = 0
        for node in range(1, tree.size):
            if not self.is_prose(node):
                continue
            if not first or node - last > _PROSE_GAP:
                first, size = node, 0
            last = node
            size += tree.end(node) - tree.start(node)
            if size > best_size and not self.hints.around(tree.parent(first)) & _NOT_OWN_TEXT:
                best, best_size = first, size
        return best
