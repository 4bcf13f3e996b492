"""The blocks that a page's head points at: its headline, and the source of its description."""

import re
from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64, u64

from ...parser.attributes import Attributes
from ...parser.references import unescaped
from ...parser.scanning import skip_blanks, word_at
from ...parser.tags import TEXT, tag_id
from .segmentation import Segmentation
from .vocabulary import SURROUNDINGS, kind_bits
from .word_keys import add_name_words

NONE: Final = -1
PRODUCT_PAGE: Final = 2
ARTICLE_PAGE: Final = 3
_META: Final = tag_id("meta")
_TITLE: Final = tag_id("title")
_META_NAMES: Final = {
    b"description": "description",
    b"og:description": "description",
    b"og:type": "type",
    b"og:url": "url",
    b"generator": "generator",
}
_TELLING: Final = ("title", "url", "type", "generator")  # of the page's genre
_PAGE_TYPES: Final = {
    "website": 1,
    "product": PRODUCT_PAGE,
    "og:product": PRODUCT_PAGE,
    "article": ARTICLE_PAGE,
}
_MANUAL_GENERATORS: Final = re.compile(
    r"doc|sphinx|doxygen|book|v(?:ite|ue)press|texi|makeinfo|antora|starlight", re.IGNORECASE
)
_PERMALINK_SIGNS: Final = "#¶ \n".encode()
_QUOTED_BYTES: Final = 32
_LONGEST_TITLE: Final = 400
_LOWEST_HEADLINE: Final = 3
# A headline scores these, and one for each of its first bytes if the title has them.
_FOR_H1: Final = 24
_FOR_HEADING: Final = 6
_AGAINST_FURNITURE: Final = 12
_TITLES: Final[i64] = kind_bits("titles")


@final
class Landmarks:
    def __init__(self, parts: Segmentation, levels: vec[i64], kinds: vec[i64]) -> None:
        head = _read_head(parts)
        self.page_type: Final[i64] = _PAGE_TYPES.get(head.get("type", ""), 0)
        self.described: Final = _described(parts, head.get("description", ""))
        self.is_generated_manual: Final = bool(_MANUAL_GENERATORS.search(head.get("generator", "")))
        self.headline: i64 = NONE
        self.headline_score: i64 = 0
        self.title: Final = head.get("title", "").encode()
        opening, lower_title = word_at(self.title, 0), self.title.lower()
        self.head_words: Final = _head_words(head)
        for block in range(parts.blocks):
            level, start = levels[block], skip_blanks(parts.text, parts.start[block])
            is_high = level != 0 and level <= _LOWEST_HEADLINE
            is_named = kinds[parts.box[block]] & _TITLES != 0
            if level != 1 and min(parts.end[block] - start, i64(_QUOTED_BYTES)) + _FOR_HEADING <= (
                self.headline_score
            ):
                continue
            if not (is_high or is_named) and word_at(parts.text, start) != opening:
                continue
            quoted = parts.text[start : min(parts.end[block], start + _QUOTED_BYTES)]
            quoted = quoted.rstrip(_PERMALINK_SIGNS).lower()
            score: i64 = len(quoted) if quoted in lower_title else 0
            if level == 1:
                score += _FOR_H1
            elif score and (level or is_named):
                score += _FOR_HEADING
            if kinds[parts.box[block]] & SURROUNDINGS:
                score -= _AGAINST_FURNITURE
            if score > self.headline_score:
                self.headline, self.headline_score = block, score

    def is_titled(self) -> bool:
        """Whether the headline is an `h1` whose words are in the page's title."""
        return self.headline_score > _FOR_H1


def _head_words(head: dict[str, str]) -> vec[u64]:
    keys = vec[u64]()
    for name in _TELLING:
        text = head.get(name, "")[:_LONGEST_TITLE].encode()
        keys = add_name_words(keys, text, 0, len(text))
    return keys


def _read_head(parts: Segmentation) -> dict[str, str]:
    """The `title`, and the values of `_META_NAMES`, that come before the page's first text."""
    tree, attributes = parts.layout.tree, parts.layout.attributes
    found: dict[str, str] = {}
    for node in range(1, parts.first_node[0] if parts.blocks else i64(0)):
        kind = tree.kind(node)
        if kind == _META:
            name = _meta_name(attributes, node)
            if name and name not in found:
                found[name] = attributes.get(node, b"content") or ""
        elif kind == TEXT and tree.kind(tree.parent(node)) == _TITLE:
            title = unescaped(tree.source, tree.start(node), tree.end(node), False)
            found.setdefault("title", " ".join(title[:_LONGEST_TITLE].split()))
    return found


def _meta_name(attributes: Attributes, meta: i64) -> str:
    attributes.visit(meta)
    while attributes.advance():
        if attributes.is_named(b"name") or attributes.is_named(b"property"):
            name = attributes.source[attributes.value_start : attributes.value_end]
            return _META_NAMES.get(name.lower(), "")
    return ""


def _described(parts: Segmentation, description: str) -> i64:
    """The first block that holds the description's opening words."""
    opening = description.strip().encode()[:_QUOTED_BYTES]
    if len(opening) == _QUOTED_BYTES:
        position: i64 = parts.text.find(opening)
        for block in range(parts.blocks if position >= 0 else i64(0)):
            if position < parts.end[block]:
                return block
    return NONE
