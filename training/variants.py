"""Made-up variants of real pages, which show the model what the sets have too little of."""

import re
import string
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from librt.vecs import vec
from mypy_extensions import u8
from numpy.typing import NDArray

from example import Example, as_array, measured, runs_of
from manuals import SOURCE as MANUALS
from scrapy_htmlplain.parser.tags import TEXT, tag_id
from scrapy_htmlplain.parser.tokenizer import parse_tree
from scrapy_htmlplain.selection.model.measured_page import MeasuredPage
from scrapy_htmlplain.selection.model.vocabulary import kind_bits
from scrapy_htmlplain.selection.pruning import CUT, KEEP, keep_range, prune
from splicing import has_comments, with_comments, with_further_story, with_what_follows

_NAMELESS_WEIGHT, _SPARSE_WEIGHT, _SPLICED_WEIGHT = 0.5, 0.25, 0.2
_THREAD_WEIGHT, _BRIEF_WEIGHT = 0.08, 0.12
_FEW_POSTS = (2, 6)
_BRIEF_REPLY = (4, 60)  # bytes
_UNLIKE_SHARE = 0.6  # of those threads, the question is marked up unlike the replies
_SHORTENED_SHARE = 0.6  # of the spliced pages
# One page in so many gets each variant.
_NAMELESS_EVERY, _NAMELESS_RARE_EVERY, _SPARSE_EVERY = 8, 3, 2
_SPARSE_SIZES = (150, 1200)  # how much is left of the content, and of each sort of furniture
_SPARSE_BLOCKS = 12  # and about how many other blocks
_SPARSE_POST_BLOCKS, _SPARSE_HEAD_BLOCKS = (12, 60), 6
_TELLING = kind_bits("comments popups")
_TITLE = tag_id("title")
_NAMES = re.compile(rb"""\s(?:class|id|role|itemprop|data-testid)=(?:"[^"]*"|'[^']*')""")
_CLASSES = re.compile(rb'(?<=\sclass=")[^"]*')
_LETTERS = string.ascii_lowercase.encode()
_SHIFTED_LETTERS = bytes.maketrans(_LETTERS, _LETTERS[7:] + _LETTERS[:7])
_LANDMARKS = re.compile(rb"(</?)(?:article|aside|footer|header|main|nav|section)(?=[\s>])")


def variants_of(examples: Sequence[Example]) -> Iterator[Example]:
    for example in examples:
        if not (example.is_complete and example.labels.any()):
            continue
        lot = zlib.crc32(example.name.rpartition("/")[2].encode())
        made = []
        is_rare = example.source == MANUALS or example.kind == "forum"
        if lot % (_NAMELESS_RARE_EVERY if is_rare else _NAMELESS_EVERY) == 0:
            made.append((_nameless(example), _NAMELESS_WEIGHT))
        is_prose = example.kind in ("article", "forum") or example.source == MANUALS
        if is_prose and lot // 256 % _SPARSE_EVERY == 0:
            made.append((_sparse(example, np.random.default_rng(lot)), _SPARSE_WEIGHT))
        if example.kind == "forum":
            made.append((_disguised(example), _THREAD_WEIGHT))
            made.append((_few_posts(example, np.random.default_rng(lot)), _THREAD_WEIGHT))
            made.append((_brief_replies(example, np.random.default_rng(lot + 1)), _BRIEF_WEIGHT))
        for variant, weight in made:
            if variant.page.blocks == len(variant.labels):
                yield replace(variant, weights=variant.weights * weight, judge=None, thread=None)


def splices_of(examples: Sequence[Example]) -> Iterator[Example]:
    articles = [
        e
        for e in examples
        if e.is_complete and e.kind == "article" and e.labels.max(initial=0) > 0.5
    ]
    commented = list(filter(has_comments, articles)) or articles
    splices = (
        (with_further_story, articles),
        (with_comments, commented),
        (with_what_follows, articles),
    )
    for host in articles:
        random = np.random.default_rng(zlib.crc32(host.name.encode()))
        splice, donors = splices[random.integers(len(splices))]
        donor = donors[random.integers(len(donors))]
        spliced = splice(host, donor, random)
        if spliced is not None and random.random() < _SHORTENED_SHARE:
            spliced = (_sparse if random.random() < 0.5 else _shortened)(spliced, random)
        if spliced is not None and spliced.page.blocks == len(spliced.labels):
            weights = spliced.weights * _SPLICED_WEIGHT
            yield replace(spliced, weights=weights, judge=None, donor_site=donor.site)


def _shortened(example: Example, random: np.random.Generator) -> Example:
    """With only the start of its content, so that what is below outweighs it."""
    page = example.page
    content = as_array(page.size) * (example.labels > 0.5)
    stays = (content == 0) | (np.cumsum(content) - content < random.integers(*_SPARSE_SIZES))
    return _without_others(example, stays)


def _few_posts(example: Example, random: np.random.Generator) -> Example:
    """A thread with a few of its posts, as most have. The last one's tail closes it."""
    ends = [end for _, end in runs_of(example.posts > 0.5)]
    stays = np.ones(example.page.blocks, dtype=bool)
    if ends:
        stays[ends[min(int(random.integers(*_FEW_POSTS)), len(ends)) - 1] : ends[-1]] = False
    return _without_others(example, stays)


def _brief_replies(example: Example, random: np.random.Generator) -> Example:
    """A few replies of a few words each, which the first post outweighs."""
    example = _few_posts(example, random)
    if example.page.blocks != len(example.labels):
        return example
    page, tree = example.page, example.page.parts.layout.tree
    source, stays = bytearray(tree.source), np.ones(page.blocks, dtype=bool)
    posts = runs_of(example.posts > 0.5)
    for first, end in posts[1:]:
        stays[first + 1 : end] = False
        _cut_short(page, source, first, int(random.integers(*_BRIEF_REPLY)))
    if len(posts) > 1 and random.random() < _UNLIKE_SHARE:
        _disguise_question(page, source, posts[0][0], posts[1][0])
    tree.source = bytes(source)  # the tree is this variant's own, and each node keeps its place
    return _without_others(example, stays)


def _cut_short(page: MeasuredPage, source: bytearray, block: int, left: int) -> None:
    """Blanks out a block's words after about so many bytes."""
    parts, tree = page.parts, page.parts.layout.tree
    for node in range(parts.first_node[block], parts.end_node[block]):
        if tree.kind(node) == TEXT:
            start, stop = tree.start(node), tree.end(node)
            text = b" ".join(source[start:stop].split())
            cut = text.find(b" ", left) if left > 0 else 0
            source[start:stop] = text[: cut if cut >= 0 else None].ljust(stop - start)
            left -= len(text)


def _disguise_question(page: MeasuredPage, source: bytearray, question: int, reply: int) -> None:
    """Renames the boxes that hold a question's first block and not its reply's."""
    parts, attributes = page.parts, page.parts.layout.attributes
    box = parts.box[question]
    while not parts.holds(box, reply):
        if attributes.seek(parts.box_node[box], b"class"):
            name = slice(attributes.value_start, attributes.value_end)
            source[name] = source[name].translate(_SHIFTED_LETTERS)
        box = parts.box_parent[box]


def _without_others(example: Example, stays: NDArray[np.bool_]) -> Example:
    parts = example.page.parts
    verdicts = vec[u8]([KEEP] * parts.layout.tree.size)
    for block in np.flatnonzero(~stays).tolist():
        for node in range(parts.first_node[block], parts.end_node[block]):
            verdicts[node] = CUT
    return _with_blocks(example, measured(prune(parts.layout, verdicts)), stays)


def _with_blocks(example: Example, page: MeasuredPage, stays: NDArray[np.bool_]) -> Example:
    labels, weights = example.labels[stays], example.weights[stays]
    weights = weights / max(weights @ labels, weights.sum() / 4, 1e-9)
    return replace(example, page=page, labels=labels, weights=weights, posts=example.posts[stays])


def _nameless(example: Example) -> Example:
    """Without landmarks and class names, so that the model learns more than those."""
    source = _LANDMARKS.sub(rb"\1div", _NAMES.sub(b"", example.page.parts.layout.tree.source))
    return replace(example, page=measured(parse_tree(source)))


def _disguised(example: Example) -> Example:
    """With class names that tell boxes apart but mean nothing, as a style compiler makes them."""
    source = example.page.parts.layout.tree.source
    source = _CLASSES.sub(lambda found: found[0].translate(_SHIFTED_LETTERS), source)
    return replace(example, page=measured(parse_tree(source)))


def _sparse(example: Example, random: np.random.Generator) -> Example:
    """A brief text on a plain page, which its comments, teasers or cookie notice may outweigh."""
    page, tree = example.page, example.page.parts.layout.tree
    sizes, is_content = as_array(page.size), example.labels > 0.5
    is_prose = np.diff(as_array(page.prose)) > 0
    is_telling = as_array([page.kinds_of(block) for block in range(page.blocks)]) & _TELLING > 0
    stays = random.random(page.blocks) < _SPARSE_BLOCKS / page.blocks
    for group in (is_content, ~is_content & is_telling, ~is_content & ~is_telling & is_prose):
        in_group = sizes * group
        stays |= group & (np.cumsum(in_group) - in_group < random.integers(*_SPARSE_SIZES))
    stays |= np.arange(page.blocks) == page.landmarks.headline
    in_posts = np.flatnonzero(example.posts > 0.5)
    if len(in_posts):  # the first few stay whole, with their authors and dates
        end = in_posts[0] + random.integers(*_SPARSE_POST_BLOCKS)
        stays[max(in_posts[0] - _SPARSE_HEAD_BLOCKS, 0) : end] = True
        stays[end : in_posts[-1] + 1] = False
    verdicts = vec[u8]([CUT] * tree.size)
    for block in np.flatnonzero(stays).tolist():
        keep_range(tree, verdicts, page.parts.first_node[block], page.parts.end_node[block])
    for node in range(1, page.parts.first_node[0]):
        if tree.kind(node) == _TITLE:
            keep_range(tree, verdicts, node, tree.after(node))
    return _with_blocks(example, measured(prune(page.parts.layout, verdicts)), stays)
