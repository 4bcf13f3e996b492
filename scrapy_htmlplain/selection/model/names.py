"""What a page calls its boxes: the words of their tags, classes, ids and roles."""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from ...parser.tags import KNOWN, NAMES, flags_of, tag_table
from .blocks import Blocks
from .words import WordTable, add_words, word_key

# Kinds of region that need more than a weight: comments are a forum's content but not a blog's.
_REGION_WORDS: Final = {
    "comments": "comment comments reply replies respond disqus discussion",
    "posts": "message messages topic thread answer answers question postbody forum bbwrapper",
    "reviews": "review reviews rating ratings testimonial testimonials",
    "products": "product products price sku cart collection",
    "cards": "card cards teaser tile grid listing results",
    "related": "related recommended recommendations popular trending recent similar latest upsell",
    "menus": "nav menu breadcrumb breadcrumbs pagination pager megamenu",
    "footers": "footer contentinfo copyright",
    "popups": "modal popup dialog drawer overlay cookie cookies consent dropdown tooltip",
    "panels": "faq faqs accordion tab tabs tabpanel specs description",
    "unseen": "hidden hide sr visually invisible mobile",
    "bodies": "entry prose markdown rte richtext wysiwyg articlebody",
}
_REGION_TAGS: Final = {
    "article": "article",
    "main": "main",
    "nav": "nav",
    "aside": "aside",
    "header": "header",
    "footer": "footer",
    "list": "li dd dt",
    "table": "table",
    "code": "pre",
    "heading": "h1 h2 h3 h4 h5 h6",
    "paragraph": "p",
}
REGIONS: Final = [*_REGION_WORDS, *_REGION_TAGS]


def region_bits(regions: str) -> int:
    return sum(1 << REGIONS.index(region) for region in regions.split())


_WORD_REGIONS: Final = WordTable(
    {word: region_bits(name) for name, words in _REGION_WORDS.items() for word in words.split()}
)
_TAG_REGIONS: Final = tag_table({region_bits(name): tags for name, tags in _REGION_TAGS.items()})
_ROLE_REGIONS: Final = WordTable(
    {
        "main": region_bits("main"),
        "article": region_bits("article"),
        "navigation": region_bits("nav"),
        "complementary": region_bits("aside"),
        "banner": region_bits("header"),
        "contentinfo": region_bits("footer"),
    }
)
_TAG_WORDS: Final = vec[i64]([word_key(f"<{name}") for name in NAMES])
_ARIA_HIDDEN: Final = word_key("=hidden")
_NAV: Final = word_key("nav")
_LONGEST_VALUE: Final = 160  # utility classes run on and say little


def _is_nav_compound(word: i64) -> bool:
    """`navheader`, `topnav`: sites coin too many of these for each to be learned."""
    if word & 0xFFFFFF == _NAV:
        return word >> 32 != 0  # but not `navy`
    return word >> 24 == _NAV or word >> 32 == _NAV or word >> 40 == _NAV


@final
class Names:
    def __init__(self, blocks: Blocks) -> None:
        boxes: i64 = len(blocks.box_node)
        # A box's words run from `starts[box]` to `starts[box + 1]`.
        self.words = vec[i64]()
        self.starts: Final = vec[i64]([0] * (boxes + 1))
        self.regions: Final = vec[i64]([0] * boxes)  # the box's own, as bits
        for box in range(1, boxes):
            self.regions[box] = self._read(blocks, blocks.box_node[box])
            self.starts[box + 1] = len(self.words)

    def _read(self, blocks: Blocks, element: i64) -> i64:
        attributes = blocks.layout.attributes
        tag = blocks.layout.tree.kind(element)
        regions = flags_of(_TAG_REGIONS, tag)
        words = self.words
        first: i64 = len(words)
        if tag < KNOWN:
            words = append(words, _TAG_WORDS[tag])
        else:
            name = blocks.layout.tree.name(element).encode()
            words = add_words(words, name, 0, min(len(name), _LONGEST_VALUE))
        attributes.visit(element)
        while attributes.advance():
            start = attributes.value_start
            end = min(attributes.value_end, start + _LONGEST_VALUE)
            if attributes.is_named(b"role"):
                known: i64 = len(words)
                words = add_words(words, attributes.source, start, end)
                if len(words) > known:
                    regions |= _ROLE_REGIONS.get(words[known])
            elif attributes.is_named(b"aria-hidden"):
                if end - start == len("true"):
                    words = append(words, _ARIA_HIDDEN)
            elif (
                attributes.is_named(b"class")
                or attributes.is_named(b"id")
                or attributes.is_named(b"itemprop")
                or attributes.is_named(b"data-testid")
            ):
                words = add_words(words, attributes.source, start, end)
        for index in range(first, i64(len(words))):
            if _is_nav_compound(words[index]):
                words[index] = _NAV
            regions |= _WORD_REGIONS.get(words[index])
        self.words = words
        return regions
