"""The boxes that could be the *region* which holds the main content, and the features of each."""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from .arrays import span
from .feature_table import TOP, FeatureTable, log_scale, quotient
from .forest import CERTAIN
from .landmarks import NONE
from .post_features import PostFeatures
from .thread import Thread
from .vocabulary import kind_bits

_LEAST_SHARE: Final = 0.1  # of the expected content, for a box to be a candidate
_EDGE: Final = 4  # blocks
_MAIN: Final[i64] = kind_bits("main")
_ARTICLE: Final[i64] = kind_bits("article")
_BODIES: Final[i64] = kind_bits("bodies")
_ANCHOR: Final[i64] = kind_bits("anchor")
_LIST: Final[i64] = kind_bits("list")
_TABLE: Final[i64] = kind_bits("table")
_DEFINITIONS: Final[i64] = kind_bits("definitions")
_PARAGRAPH: Final[i64] = kind_bits("paragraph")
_MARKETING: Final[i64] = kind_bits(
    "adverts bylines cards prices products related reviews sharing signups"
)
_TELLING_KINDS: Final[i64] = kind_bits("comments posts related cards popups aside sidebars")


@final
class RegionFeatures:
    def __init__(self, by_post: PostFeatures, thread: Thread) -> None:
        page, parts = by_post.page, by_post.page.parts
        self.by_block: Final = by_post.by_block
        self.page: Final = page
        self.thread: Final = thread
        self.first_chances: Final = by_post.first_chances
        self.expected: Final = by_post.expected
        self.total_expected: Final = self.expected[page.blocks]
        self._in_lists: Final = page.totals_of_kinds(_LIST)
        self._in_tables: Final = page.totals_of_kinds(_TABLE)
        self._in_definitions: Final = page.totals_of_kinds(_DEFINITIONS)
        self._in_paragraphs: Final = page.totals_of_kinds(_PARAGRAPH)
        self._in_marketing: Final = page.totals_of_kinds(_MARKETING)
        self._headings: Final = vec[i64]([0] * (page.blocks + 1))
        self._anchors: Final = vec[i64]([0] * (page.blocks + 1))
        self._own_prose: Final = vec[i64]([0] * parts.boxes)  # not in any smaller group of blocks
        self._count_blocks()

        # Of nested boxes with the same blocks, the innermost stands for all.
        self.candidates = vec[i64]()
        self._largest_part: Final = vec[i64]([0] * parts.boxes)
        self._best_f1: i64 = 0
        self._find_candidates()

    def expected_in(self, box: i64) -> i64:
        return self.page.parts.sum_in(self.expected, box)

    def fill(self, table: FeatureTable) -> FeatureTable:
        for box in self.candidates:
            self.by_block.add_box(table, "box", box)
            self._add_fit(table, box)
            self._add_names(table, box)
            self._add_make_up(table, box)
            self._add_neighbours(table, box)
            self._add_landmarks(table, box)
            self._add_thread(table, box)
            self.by_block.add_page(table)
            self.by_block.words.genre.add_to(table)
            table.end_row()
        return table

    def fill_make_up(self, table: FeatureTable, box: i64) -> FeatureTable:
        """One row, on what sort of document a box holds."""
        self.by_block.add_box(table, "box", box)
        self._add_make_up(table, box)
        self.by_block.add_page(table)
        table.number("prices", log_scale(self.page.wording.prices) // 4)
        table.percent("marketing", self._in_marketing[self.page.blocks], self.page.total_size)
        table.amount("images", self.page.parts.images[self.page.blocks])
        table.number("generator", 1 if self.page.landmarks.is_generated_manual else 0)
        self.by_block.words.genre.add_to(table)
        table.end_row()
        return table

    def _count_blocks(self) -> None:
        page = self.page
        for block in range(page.blocks):
            parent = page.parent_of(block)
            self._own_prose[parent] += page.prose[block + 1] - page.prose[block]
            is_heading = page.level[block] != 0
            leads_box = page.parts.box_first[parent] == block
            kinds = page.kinds_of(block) | (page.kinds[parent] if leads_box else i64(0))
            is_anchor = is_heading and kinds & _ANCHOR != 0
            self._headings[block + 1] = self._headings[block] + (1 if is_heading else 0)
            self._anchors[block + 1] = self._anchors[block] + (1 if is_anchor else 0)

    def _find_candidates(self) -> None:
        page, parts = self.page, self.page.parts
        least = i64(float(self.total_expected) * _LEAST_SHARE)
        for box in range(parts.boxes):
            if self.expected_in(box) < least or self._wraps_one_box(box):
                continue
            self.candidates = append(self.candidates, box)
            self._best_f1 = max(self._best_f1, self._f1(box))
            outer = page.outer[box]
            rival = self._largest_part[outer]
            if box != outer and (not rival or self.expected_in(box) > self.expected_in(rival)):
                self._largest_part[outer] = box

    def _wraps_one_box(self, box: i64) -> bool:
        parts = self.page.parts
        inner = box + 1
        if inner == parts.boxes or parts.box_parent[inner] != box:
            return False
        return parts.blocks_in(inner) == parts.blocks_in(box)

    def _f1(self, box: i64) -> i64:
        both = self.total_expected + self.page.size_of(box) * CERTAIN
        return quotient(200 * self.expected_in(box), both)

    def _add_fit(self, table: FeatureTable, box: i64) -> None:
        page, expected = self.page, self.expected_in(box)
        first, end = page.parts.box_first[box], page.parts.box_end[box]
        table.number("f1", self._f1(box))
        table.number("f1_behind", self._best_f1 - self._f1(box))
        table.percent("recall", expected, self.total_expected)
        table.percent("expected_before", self.expected[first], self.total_expected)
        table.percent("expected_after", span(self.expected, end, page.blocks), self.total_expected)
        table.percent("own_prose", self._own_prose[box], page.parts.sum_in(page.prose, box))
        table.amount("twins", page.twins[box])
        self.add_chance(table, "start_chance", first, min(first + _EDGE, end))
        self.add_chance(table, "end_chance", max(end - _EDGE, first), end)
        self.add_chance(table, "chance_before", first - _EDGE, first)
        self.add_chance(table, "chance_after", end, end + _EDGE)

    def add_chance(self, table: FeatureTable, name: str, first: i64, end: i64) -> None:
        """The first look's mean chance over a range of blocks."""
        size = span(self.page.sizes, first, end)
        table.percent(name, span(self.expected, first, end), size * CERTAIN)

    def _add_names(self, table: FeatureTable, box: i64) -> None:
        page, path = self.page, self.by_block.words.path
        outer = page.outer[box]
        own = page.kinds[box] & ~page.kinds[outer]
        table.score("own_name", (path[box] - path[outer]) * 2)
        table.score("name_words", path[box])
        table.flag("is_main", own & _MAIN)
        table.flag("is_article", own & _ARTICLE)
        table.flag("is_body", own & _BODIES)
        table.flag("in_main", page.kinds[outer] & _MAIN)
        table.flag("in_article", page.kinds[outer] & _ARTICLE)
        table.flag("in_other", page.kinds[box] & _TELLING_KINDS)
        inner = page.kinds[self._largest_part[box]] & ~page.kinds[box]
        table.flag("holds_main", inner & _MAIN)
        table.flag("holds_article", inner & (_ARTICLE | _BODIES))

    def _add_make_up(self, table: FeatureTable, box: i64) -> None:
        page, parts = self.page, self.page.parts
        size, blocks = page.size_of(box), parts.blocks_in(box)
        headings = parts.sum_in(self._headings, box)
        self.add_chance(table, "chance", parts.box_first[box], parts.box_end[box])
        table.percent("size_share", size, page.total_size)
        table.amount("block_size", quotient(size, blocks))
        table.percent("code", parts.sum_in(parts.in_code, box), size)
        table.percent("lists", parts.sum_in(self._in_lists, box), size)
        table.percent("tables", parts.sum_in(self._in_tables, box), size)
        table.percent("definitions", parts.sum_in(self._in_definitions, box), size)
        table.percent("paragraphs", parts.sum_in(self._in_paragraphs, box), size)
        table.percent("comments", parts.sum_in(self.by_block.in_comments, box), size)
        table.percent("furniture", parts.sum_in(self.by_block.in_furniture, box), size)
        table.percent("marketing", parts.sum_in(self._in_marketing, box), size)
        table.percent("images", parts.sum_in(parts.images, box), blocks)
        table.amount("fields", parts.sum_in(parts.fields, box))
        table.amount("headings", headings)
        table.percent("anchored_headings", parts.sum_in(self._anchors, box), headings)

    def _add_neighbours(self, table: FeatureTable, box: i64) -> None:
        """What the next larger box would add, and what the next smaller one would lose."""
        self._add_difference(table, "outer", self.page.outer[box], box)
        self._add_difference(table, "inner", box, self._largest_part[box] or box)

    def _add_difference(self, table: FeatureTable, subject: str, large: i64, small: i64) -> None:
        page, parts = self.page, self.page.parts
        size = page.size_of(large) - page.size_of(small)
        expected = self.expected_in(large) - self.expected_in(small)
        linked = parts.sum_in(parts.linked, large) - parts.sum_in(parts.linked, small)
        in_furniture = self.by_block.in_furniture
        furniture = parts.sum_in(in_furniture, large) - parts.sum_in(in_furniture, small)
        table.about(subject)
        table.percent("size", size, page.size_of(large))
        table.percent("expected", expected, self.expected_in(large))
        table.percent("chance", expected, size * CERTAIN)
        table.percent("linked", linked, size)
        table.percent("furniture", furniture, size)
        table.amount("twins", page.twins[small])
        table.amount("blocks_before", parts.box_first[small] - parts.box_first[large])

    def _add_thread(self, table: FeatureTable, box: i64) -> None:
        page, thread = self.page, self.thread
        first = max(page.parts.box_first[box], thread.first)
        held = max(span(page.sizes, first, min(page.parts.box_end[box], thread.end)), i64(0))
        table.about("thread")
        table.number("standing", thread.standing())
        table.percent("held", held, span(page.sizes, thread.first, thread.end))
        table.percent("comments", 0 if thread.is_discussion() else held, page.size_of(box))

    def _add_landmarks(self, table: FeatureTable, box: i64) -> None:
        self._add_landmark(table, "headline", box, self.page.landmarks.headline)
        table.number("score", self.page.landmarks.headline_score // 8)
        self._add_landmark(table, "described", box, self.page.landmarks.described)

    def _add_landmark(self, table: FeatureTable, subject: str, box: i64, block: i64) -> None:
        page, first = self.page, self.page.parts.box_first[box]
        table.about(subject)
        table.number("inside", 1 if page.parts.holds(box, block) else 0)
        if block == NONE:
            table.number("blocks", TOP)
            table.number("prose", TOP)
        else:
            table.distance("blocks", first - block)
            table.distance("prose", page.prose[first] - page.prose[block])
