"""Articles with a part of another page below them, which the sets have too few of.

What most often stays in a main text by mistake is prose: a further story, comments under a short
post, teasers, an appeal or a blurb. Each is cut from one labelled page and put into another.
"""

import html
import itertools
import re
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from librt.vecs import vec
from mypy_extensions import u8

from example import Example, Floats, as_array, block_texts, measured
from scrapy_htmlplain.parser.tokenizer import parse_tree
from scrapy_htmlplain.render.html import render_html
from scrapy_htmlplain.selection.model.measured_page import MeasuredPage
from scrapy_htmlplain.selection.model.vocabulary import kind_bits
from scrapy_htmlplain.selection.pruning import CUT, keep_range, prune

Splice = Callable[[Example, Example, np.random.Generator], Example | None]

_COMMENTS = kind_bits("comments")
_LONG_TEXT = re.compile(r"(?<=>)[^<>]{30,}(?=<)")
_OUTER_TAGS = re.compile(r"</?(?:html|body|main)\b[^>]*>")
_LEAST_PROSE = 150
_BLOCKS_BELOW = 30
_MOST_STORY_SHARE = 0.9  # of a page's blocks


def with_further_story(
    host: Example, donor: Example, random: np.random.Generator
) -> Example | None:
    """The host's own markup again, from its headline on, with the donor's words."""
    page, headline = host.page, host.page.landmarks.headline
    texts = [
        t for t, label in zip(block_texts(donor.page), donor.labels, strict=True) if label > 0.5
    ]
    paragraphs = itertools.cycle([text for text in texts if len(text) > 30] or [""])
    box = _box_around(page, [headline, *_content(host)])
    if headline < 0 or int(page.parts.blocks_in(box)) > _MOST_STORY_SHARE * int(page.blocks):
        return None
    story = _markup(page, page.parts.box_first[box], page.parts.box_end[box], box)
    story = _LONG_TEXT.sub(lambda old: html.escape(next(paragraphs)[: 2 * len(old[0])]), story)
    return _inserted(host, box, story if random.random() < 0.5 else f"<div>{story}</div>")


def with_comments(host: Example, donor: Example, random: np.random.Generator) -> Example | None:
    page = donor.page
    blocks = [n for n in range(page.blocks) if page.kinds_of(n) & _COMMENTS and not donor.labels[n]]
    box = _box_around(page, blocks)
    first, end = page.parts.box_first[box], page.parts.box_end[box]
    if donor.labels[first:end].sum() > 2:
        return None
    markup = _markup(page, first, end, box)
    return _inserted(host, _text_box(host, random), markup, donor.posts[first:end])


def with_what_follows(host: Example, donor: Example, random: np.random.Generator) -> Example | None:
    """What the donor has just below its own text, if that has prose."""
    page, first = donor.page, _content(donor)[-1] + 1
    end = min(first + int(random.integers(3, _BLOCKS_BELOW)), page.blocks)
    if page.prose[end] - page.prose[first] < _LEAST_PROSE or donor.weights[first:end].sum() == 0:
        return None
    flow = page.template[first - 1]
    if any(page.template[block] == flow for block in range(first, end)):
        return None  # the reference may have been cut off
    markup = _markup(page, first, end, _box_around(page, [first - 1, first, end - 1]), False)
    return _inserted(host, _text_box(host, random), markup, donor.posts[first:end])


def has_comments(example: Example) -> bool:
    return bool(np.nansum(example.posts * as_array(example.page.size)) > _LEAST_PROSE)


def _content(example: Example) -> list[int]:
    return np.flatnonzero(example.labels > 0.5).tolist()


def _box_around(page: MeasuredPage, blocks: list[int]) -> int:
    box = page.parts.box[max(blocks, default=0)]
    while box and not page.parts.holds(box, min(blocks, default=0)):
        box = page.parts.box_parent[box]
    return box


def _text_box(example: Example, random: np.random.Generator) -> int:
    """The box of an article's last paragraph, or one of the next larger ones."""
    box = example.page.parent_of(_content(example)[-1])
    for _step in range(random.integers(2)):
        box = example.page.outer[box] or box
    return box


def _markup(page: MeasuredPage, first: int, end: int, box: int, with_box: bool = True) -> str:
    """Some blocks, in the elements around them up to a box."""
    parts, tree = page.parts, page.parts.layout.tree
    verdicts = vec[u8]([CUT] * tree.size)
    keep_range(tree, verdicts, parts.first_node[first], parts.end_node[end - 1])
    node, above = parts.box_node[box], 0
    while node:
        node, above = tree.parent(node), above + 1
    markup = render_html(prune(parts.layout, verdicts, False))
    # The box's ancestors are the first start tags. Their end tags are the last.
    outer = max(above - with_box, 0)
    markup = re.sub(rf"^(?:<[^>]*>){{{outer}}}", "", markup).rsplit("</", outer)[0]
    return _OUTER_TAGS.sub("", markup)


def _inserted(host: Example, box: int, markup: str, posts: Floats | None = None) -> Example | None:
    """The host with some markup that is no content after a box."""
    old, tree = host.page, host.page.parts.layout.tree
    place, node = old.parts.box_end[box], tree.after(old.parts.box_node[box])
    while node < tree.size and not tree.is_element(node):
        node += 1
    if not box or node == tree.size or host.labels[place:].sum() > 2:
        return None
    at = tree.source.rfind(b"<", 0, tree.start(node))
    page = measured(parse_tree(tree.source[:at] + markup.encode() + tree.source[at:]))
    added = page.blocks - old.blocks
    sizes = as_array(page.size)
    if added <= 0 or not np.array_equal(sizes[:place], as_array(old.size)[:place]):
        return None
    weights = sizes[place : place + added] * host.weights.sum() / max(old.total_size, 1)
    posts = posts if posts is not None and len(posts) == added else np.full(added, np.nan)
    return replace(
        host,
        page=page,
        labels=np.insert(host.labels, place, np.zeros(added)),
        weights=np.insert(host.weights, place, weights / max(1, weights.sum())),
        posts=np.insert(host.posts, place, posts),
    )
