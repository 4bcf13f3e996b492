"""Splits UTF-8 markup into text, tags and comments for the tree builder. It accepts anything."""

import re
from typing import Final, final

from mypy_extensions import i64, u64

from .attributes import Attributes, name_stops, scan_tag, tag_name_end
from .builder import TreeBuilder
from .content_model import ESCAPABLE_RAW_TEXT, RAW_TEXT, VOID, traits
from .limits import MAX_NODES, MAX_SOURCE_BYTES, check_nodes, check_size
from .raw_text import comment_end, raw_text_end
from .references import decode
from .scanning import (
    BACKSLASH,
    BANG,
    DOLLAR,
    GREATER,
    LESS,
    QUESTION,
    SLASH,
    SPACE,
    WORD,
    before_first_hit,
    byte_at,
    byte_of,
    find_byte,
    first_hit,
    first_hit_of_two,
    fold,
    is_letter,
    matches,
    near_equal,
    skip_blanks,
    stops_in,
    word_at,
    words_at,
)
from .tags import (
    BLANK,
    COMMENT,
    DECLARATION,
    INSTRUCTION,
    LITERAL,
    TEXT,
    TagNames,
    end_tag_length,
    local_name,
    short_tag,
    tag_id,
    tag_of_key,
)
from .tree import CONVENTIONAL, HAS_ATTRIBUTES, Tree

_TITLE: Final = tag_id("title")
_HTML_PREFIX: Final = re.compile(
    rb"""xmlns:([\w.-]+)\s*=\s*["']?http://www\.w3\.org/(?:1999/xhtml|TR/REC-html40)"""
)


def parse_tree(source: bytes, max_nodes: int = MAX_NODES) -> Tree:
    check_size(len(source))
    tokenizer = _Tokenizer(source)
    tokenizer.builder.tree.max_nodes = min(max_nodes, MAX_SOURCE_BYTES)
    tree = tokenizer.run()
    # A node takes two bytes. Most pages are too short for so many, or are mostly scripts.
    if len(source) > 2 * max_nodes and len(source) - _literal_bytes(tree) > 2 * max_nodes:
        check_nodes(_count_nodes(tree), max_nodes)
    return tree


def _literal_bytes(tree: Tree) -> i64:
    total: i64 = 0
    for node in range(1, tree.size):
        if tree.kind(node) == LITERAL:
            total += tree.end(node) - tree.start(node)
    return total


def _count_nodes(tree: Tree) -> i64:
    """With attributes and references: the tree keeps no record of them, but outputs do."""
    attributes = Attributes(tree)
    count = tree.size - 1
    for node in range(1, tree.size):
        if tree.marks(node) & HAS_ATTRIBUTES:
            attributes.visit(node)
            while attributes.advance():
                count += 1
        elif tree.kind(node) == TEXT:
            count += tree.source.count(b"&", tree.start(node), tree.end(node))
    return count


@final
class _Tokenizer:
    def __init__(self, source: bytes) -> None:
        self.source: Final = source
        self.names: Final = TagNames()
        size: i64 = len(source)
        capacity = min(size // 32, size // 256 + 4096) + 24  # large pages are mostly scripts
        self.builder: Final = TreeBuilder(Tree(source, self.names, capacity))
        self.other_tags: Final[dict[bytes, int]] = {}
        self.html_prefixes: set[str] | None = None
        self.may_end_cdata = True

    def run(self) -> Tree:
        source, builder = self.source, self.builder
        size: i64 = len(source)
        at: i64 = 0
        while at < size:
            word = word_at(source, at)
            if byte_of(word, 0) != LESS:
                at, word = _read_text(source, at, word, builder)
            if is_letter(byte_of(word, 1)):
                at = self.start_tag(source, at + 1, word >> 8, builder)
            elif byte_of(word, 1) == SLASH and is_letter(byte_of(word, 2)):
                at = _expected_end_tag(source, at + 2, builder) or self.end_tag(at + 2)
            elif _starts_markup(word, size - at):
                at = self.other_markup(at)
            elif at < size:
                at, word = _read_text(source, at, word, builder)
        return builder.finish()

    def start_tag(self, source: bytes, start: i64, first: u64, builder: TreeBuilder) -> i64:
        """`first` has the seven bytes from `start`, which nearly always hold the whole name."""
        stops = stops_in(first, name_stops(first))
        name_end, tag = start + first_hit(stops), tag_of_key(before_first_hit(fold(first), stops))
        if not tag or name_end == start + WORD - 1:
            name_end = tag_name_end(source, start)
            tag = self.tag_between(start, name_end)
        end, marks, self_closed = scan_tag(source, name_end)
        if end > len(source):  # the page is cut off in this tag, perhaps within a URL
            return end
        flags = traits(tag)
        if flags & ESCAPABLE_RAW_TEXT and tag == _TITLE and builder.in_foreign_content():
            flags = 0
        empty = self_closed or flags & VOID != 0
        builder.start_tag(tag, name_end, marks, end, empty)
        if flags & (RAW_TEXT | ESCAPABLE_RAW_TEXT) and not empty:
            return self.raw_text(tag, end, LITERAL if flags & RAW_TEXT else TEXT)
        return end

    def end_tag(self, start: i64) -> i64:
        source = self.source
        name_end = tag_name_end(source, start)
        self.builder.end_tag(self.tag_between(start, name_end))
        end, _marks, _self_closed = scan_tag(source, name_end)
        return end

    def tag_between(self, start: i64, end: i64) -> i64:
        return short_tag(self.source, start, end) or self.other_tag(start, end)

    def other_tag(self, start: i64, end: i64) -> i64:
        spelling = self.source[start:end]
        tag = self.other_tags.get(spelling)
        if tag is None:
            name = decode(spelling.lower())
            if ":" in name and self.means_html(name.partition(":")[0]):
                name = local_name(name)
            tag = self.other_tags[spelling] = self.names.add(name)
        return tag

    def means_html(self, prefix: str) -> bool:
        if self.html_prefixes is None:
            self.html_prefixes = {decode(p).lower() for p in _HTML_PREFIX.findall(self.source)}
        return prefix in self.html_prefixes

    def raw_text(self, tag: i64, start: i64, kind: i64) -> i64:
        source = self.source
        if start >= len(source):
            return start
        end = raw_text_end(source, start, tag)
        if end > start:
            self.builder.add_leaf(kind, start, end, CONVENTIONAL)
        return end

    def other_markup(self, at: i64) -> i64:
        source = self.source
        if matches(source, at, b"<!--"):
            text_end, end = comment_end(source, at + 4)
            self.builder.add_leaf(COMMENT, at + 4, text_end, 0)
            return end
        if matches(source, at, b"<![cdata["):
            return self.cdata(at + 9)
        end = find_byte(source, GREATER, at)
        following: i64 = source[at + 1]
        if following == QUESTION:
            self.builder.add_leaf(INSTRUCTION, at + 2, end, 0)
        elif following == BANG and is_letter(byte_at(source, at + 2)):
            self.builder.add_leaf(DECLARATION, at + 2, end, 0)
        elif following == BANG or end > at + 2:  # `<![if !mso]>` or `</ x>`; `</>` is nothing
            self.builder.add_leaf(COMMENT, at + 2, end, 0)
        return end + 1

    def cdata(self, start: i64) -> i64:
        """A section that is never closed would turn all later markup into text, so it is none."""
        end: i64 = self.source.find(b"]]>", start) if self.may_end_cdata else -1
        if end < 0:
            self.may_end_cdata = False
            return start
        if end > start:
            self.builder.add_leaf(LITERAL, start, end, CONVENTIONAL)
        return end + 3


def _read_text(source: bytes, start: i64, word: u64, builder: TreeBuilder) -> tuple[i64, u64]:
    """Takes the word at `start`. Returns where the text ends, and the word there."""
    size: i64 = len(source)
    at = start
    if byte_of(word, 0) <= SPACE:
        at = skip_blanks(source, start)
        word = word_at(source, at)
    kind, marks = i64(BLANK), i64(0)
    while not _starts_markup(word, size - at) and at < size:
        kind = TEXT
        marks |= CONVENTIONAL * i64(byte_of(word, 0) in (DOLLAR, BACKSLASH))
        at = _next_stop(source, at + 1, size)
        word = word_at(source, at)
    builder.add_leaf(kind, start, at, marks)
    return at, word


def _next_stop(source: bytes, at: i64, size: i64) -> i64:
    """The next byte that could start a tag or delimit a formula, or else the end."""
    while at < size:
        low, high = words_at(source, at)
        low_stops, high_stops = _text_stops(low), _text_stops(high)
        if low_stops | high_stops:
            return at + first_hit_of_two(low_stops, high_stops)
        at += 2 * WORD
    return size


def _text_stops(word: u64) -> u64:
    near = near_equal(word, LESS) | near_equal(word, DOLLAR) | near_equal(word, BACKSLASH)
    return stops_in(word, near)


def _expected_end_tag(source: bytes, start: i64, builder: TreeBuilder) -> i64:
    """Nearly every end tag is the current element's, so one comparison reads it. Else 0."""
    length = end_tag_length(word_at(source, start), builder.tree.kind(builder.current))
    if not length:
        return 0
    builder.close_current()
    return start + length


def _starts_markup(word: u64, bytes_left: i64) -> bool:
    """In `3 < 4` and `<5 ml`, the `<` is text."""
    if byte_of(word, 0) != LESS:
        return False
    following = byte_of(word, 1)
    if following == SLASH:
        return bytes_left > 2
    return is_letter(following) or following in (BANG, QUESTION)
