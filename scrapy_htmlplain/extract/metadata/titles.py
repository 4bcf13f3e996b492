"""Finds the headline: the heading that the declared titles agree with, or else one of those."""

import re
from typing import Final, final

from mypy_extensions import i64

from ...parser.tags import TEXT, tag_id
from ..element_text import ElementText
from .declarations import Declarations

_A: Final = tag_id("a")
_H1: Final = tag_id("h1")
_BUTTON: Final = tag_id("button")
_MOST_HEADINGS: Final = 12  # of `h1`, and of the lower ranks
_MOST_NODES: Final = 200  # a longer heading was left unclosed
_LONGEST: Final = 1000
# An `h1` that shares fewer words with the declared titles is more often a slogan than the title.
_ALIKE: Final = 0.45

_SEPARATOR: Final = re.compile(r"( [-–—·•»«›/~] | :: | -- | >>? | ?[|｜] ?|(?<=[^\0-\u2e7f])[_-])")
# Chinese and Japanese have no spaces, so each of their characters counts as a word.
_WORD: Final = re.compile(r"[\u3040-\u9fff]|[^\W_\u3040-\u9fff]+")
_HOME: Final = re.compile(r"(?:(?:https?:)?//[^/]+/?|/)(?:index\.\w+)?")
_HOST: Final = re.compile(r"(?:https?:)?//(?:www\.)?([^/:?#]+)")


def words(text: str) -> list[str]:
    found: list[str] = _WORD.findall(text[:_LONGEST].lower())
    return found


@final
class Headline:
    """`text` is empty if the page has no title, and `node` is 0 if no heading shows it."""

    def __init__(self, labels: ElementText, declared: Declarations, url: str | None) -> None:
        self._labels: Final = labels
        host = _HOST.match(url or declared.first(["og:url"]) or declared.canonical())
        names = [declared.site_name()]
        if host is not None:
            names += [host[1], *[part for part in host[1].split(".")[-3:-1] if len(part) > 3]]
        self._sites: Final = {"".join(words(name)) for name in names} - {""}
        shown = self._headings(declared.headings)
        split = self._declared_titles(declared)
        titles = ["".join(parts) for parts in split]
        node, likeness = self._best_heading(shown, split)
        self.node: Final[i64] = node
        if node and (likeness >= _ALIKE or not titles):
            self.text = self._without_badges(shown[node], titles)
        else:
            self.text = titles[0].partition(" | ")[0] if titles else ""

    def _declared_titles(self, declared: Declarations) -> list[list[str]]:
        given = [
            declared.first(["og:title", "twitter:title"]),
            declared.linked.text("headline"),
            declared.first(["citation_title", "dc.title"]),
            declared.title,
        ]
        given = [title[:_LONGEST].removesuffix("¶").rstrip() for title in given]
        split = [
            self._without_site(title, title == given[-1]) for title in dict.fromkeys(given) if title
        ]
        return [parts for parts in split if not self._is_site("".join(parts))] or split

    def _headings(self, nodes: list[int]) -> dict[int, str]:
        tree = self._labels.tree
        top = [node for node in nodes if tree.kind(node) == _H1]
        lower = [node for node in nodes if tree.kind(node) != _H1]
        shown: dict[int, str] = {}
        for node in top[:_MOST_HEADINGS] + lower[:_MOST_HEADINGS]:
            if tree.after(node) - node <= _MOST_NODES:
                text = self._heading_text(node)
                if text and self._links_home(node):
                    self._sites.add("".join(words(text)))
                if text and len(text) < _LONGEST and "{{" not in text:
                    shown[node] = text
        return shown

    def _heading_text(self, heading: i64) -> str:
        """A button after the words, such as "Copy link", is not part of them."""
        labels = self._labels
        for node in range(heading + 1, labels.tree.after(heading)):
            if labels.tree.kind(node) == _BUTTON:
                return labels.between(heading + 1, node) or labels.of(heading)
        return labels.of(heading)

    def _links_home(self, heading: i64) -> bool:
        tree = self._labels.tree
        for node in [tree.parent(heading), *range(heading + 1, tree.after(heading))]:
            if tree.kind(node) == _A:
                href = self._labels.layout.attributes.get(node, b"href")
                return _HOME.fullmatch(href or "") is not None
        return False

    def _is_site(self, text: str) -> bool:
        return "".join(words(text)) in self._sites

    def _names_site(self, part: str) -> bool:
        """Looser than `_is_site`: "Acme Blog" and "Acme" both stand for acme.com or Acme Ltd."""
        key = "".join(words(part))
        for site in self._sites:
            if site.startswith(key) or (site in key and len(key) <= len(site) + 14):
                return True
        return False

    def _without_site(self, title: str, often_has_site: bool) -> list[str]:
        """The title's parts, with the separators between them, less the one that names the site."""
        parts: list[str] = _SEPARATOR.split(title)
        if len(parts) == 1:
            return parts
        if self._is_site(parts[0]) and not self._is_site(parts[-1]):
            return parts[2:]
        if self._names_site(parts[-1]):
            return parts[:-2]
        # After a dash there may be a subtitle, but a subtitle is seldom the shorter part.
        is_suffix = parts[-2].strip() not in "-–—" or len(parts[-1]) < len(title) / 2
        return parts[:-2] if often_has_site and is_suffix else parts

    def _best_heading(self, shown: dict[int, str], titles: list[list[str]]) -> tuple[i64, float]:
        """The heading that is most like a declared title, and how much so."""
        wanted = [set(words("".join(parts))) for parts in titles]
        wanted += [set(words(parts[0])) for parts in titles if len(parts) > 1]
        best: i64 = 0
        best_likeness = -1.0
        for node, text in shown.items():
            own = set(words(text))
            if not own or (titles and self._is_site(text)):
                continue
            likeness = max([_likeness(own, title) for title in wanted], default=0.0)
            if self._labels.tree.kind(node) != _H1 and (likeness < 1 or best_likeness >= _ALIKE):
                continue
            if likeness > best_likeness:
                best, best_likeness = node, likeness
        return best, best_likeness

    def _without_badges(self, heading: str, titles: list[str]) -> str:
        """Forums and blogs put a category or a date in the heading, in an element of its own."""
        tree = self._labels.tree
        for node in range(self.node + 1, tree.after(self.node)):
            text = self._labels.between(node, node + 1) if tree.kind(node) == TEXT else ""
            if text in titles and len(text) * 2 > len(heading):
                return text
        return heading


def _likeness(one: set[str], other: set[str]) -> float:
    return 2 * len(one & other) / max(len(one) + len(other), 1)
