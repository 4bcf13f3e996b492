"""The close look: many features for the blocks in and around the region that are still in doubt."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from ...parser.scanning import skip_blanks, within
from .arrays import digest_of, group_sums, groups_of, running_totals, span
from .feature_table import TOP, FeatureTable, log_scale, quotient
from .forest import CERTAIN
from .landmarks import NONE
from .measured_page import MeasuredPage
from .outline import Outline
from .region import Region
from .region_features import RegionFeatures
from .topic import Topic
from .vocabulary import kind_bits

# Outside the region, a block gets a close look if the first look or a rival region gives it this.
_WORTH_A_LOOK: Final = 120
_SURELY_FURNITURE: Final = 45
_SURELY_CONTENT: Final = 935
_SURE: Final = 750
_BLOCK_KINDS: Final = [
    "article", "bodies", "bylines labels", "callouts footnotes", "captions figure", "cards",
    "comments", "footer footers menus nav", "form", "list", "panels", "paragraph", "posts",
    "products", "quote", "reviews", "table", "titles", "unseen",
]  # fmt: skip
_BLOCK_KIND_BITS: Final = vec[i64]([kind_bits(kinds) for kinds in _BLOCK_KINDS])
_PART_SHARE: Final = 0.3
_NEARBY: Final = 5  # blocks
_SHORT_BLOCK: Final = 120  # in a longer one, a cue is just a word
_OPENING: Final = 24  # bytes


def _first_with_opening(page: MeasuredPage) -> vec[i64]:
    """By block, the first that starts as it does. An excerpt is no exact copy."""
    parts, digests = page.parts, vec[i64]([0] * page.blocks)
    for block in range(page.blocks):
        start = skip_blanks(parts.text, parts.start[block])
        digests[block] = digest_of(parts.text, start, min(parts.end[block], start + _OPENING))
    return groups_of(digests)


@final
class PruningFeatures:
    def __init__(self, by_region: RegionFeatures, region: Region, manual_chance: i64) -> None:
        page, parts = by_region.page, by_region.page.parts
        self._by_region: Final = by_region
        self._page: Final = page
        self._region: Final = region
        self._manual_chance: Final = manual_chance
        self._chances: Final = by_region.first_chances
        self.blocks: Final = vec[i64]([n for n in range(page.blocks) if self._is_in_doubt(n)])

        self._template_expected: Final = group_sums(by_region.expected, page.template)
        self._cued: Final = running_totals(
            vec[i64]([1 if self._cues(n) else 0 for n in range(page.blocks)])
        )
        self._repeated: Final = running_totals(
            vec[i64]([self._repeated_size(n) for n in range(page.blocks)])
        )
        self._topic: Final = Topic(
            page, vec[i64]([1 if chance >= _SURE else 0 for chance in self._chances])
        )
        self._template_words: Final = group_sums(by_region.by_block.words.texts, page.template)
        self._template_linked: Final = group_sums(parts.linked, page.template)
        self._first_with_opening: Final = _first_with_opening(page)
        self._outline: Final = Outline(page, by_region.by_block.words.text)
        # The *flow* is the template with the most content: an article's own paragraphs.
        flow: i64 = 0
        for block in range(region.first, region.end):
            if self._template_expected[page.template[block]] > self._template_expected[flow]:
                flow = page.template[block]
        self._flow: Final = flow
        self._flow_sizes: Final = running_totals(
            vec[i64]([page.size[n] if page.template[n] == flow else 0 for n in range(page.blocks)])
        )
        # By box: the largest box around it that has none of the flow, and how far up that is.
        self._branch: Final = vec[i64]([0] * parts.boxes)
        self._depth: Final = vec[i64]([0] * parts.boxes)
        # By box: the largest box around it that is no more than a part of the page.
        self._part: Final = vec[i64]([0] * parts.boxes)
        self._find_branches()
        # By block: the last sure block before it, and the next one.
        self._last_sure: Final = vec[i64]([0] * page.blocks)
        self._next_sure: Final = vec[i64]([0] * page.blocks)
        self._find_neighbours()

    def fill(self, table: FeatureTable) -> FeatureTable:
        page, by_block = self._page, self._by_region.by_block
        for block in self.blocks:
            box, parent = page.parts.box[block], page.parent_of(block)
            branch, part = self._branch[box] or box, self._part[box] or box
            by_block.add_block(table, block)
            table.number("prices", log_scale(page.wording.prices) // 4)
            table.number("expected", log_scale(self._by_region.total_expected // CERTAIN) // 4)
            by_block.words.genre.add_to(table)
            self._add_details(table, block)
            self._add_place(table, block)
            self._add_neighbour(table, "previous", max(block - 1, i64(0)))
            self._add_neighbour(table, "next", min(block + 1, page.blocks - 1))
            self._add_section(table, block)
            self._add_box(table, "parent", parent, True)
            self._add_box(table, "grandparent", page.outer[parent], False)
            table.score("title", by_block.words.text[page.parts.box_first[page.outer[parent]]] * 2)
            by_block.add_box(table, "branch", branch)
            self._add_box(table, "branch", branch, True)
            table.number("depth", self._depth[box])
            by_block.add_box(table, "item", page.item[box])
            self._add_box(table, "item", page.item[box], False)
            table.amount("twins", page.twins[page.item[box]])
            by_block.add_box(table, "part", part)
            self._add_box(table, "part", part, False)
            table.end_row()
        return table

    def final_chances(self, close_chances: vec[i64]) -> vec[i64]:
        """By block, from the chances of the blocks that got a close look."""
        chances = vec[i64]([0] * self._page.blocks)
        for block in range(self._region.first, self._region.end):
            chances[block] = self._chances[block]
        for row in range(i64(len(close_chances))):
            chances[self.blocks[row]] = close_chances[row]
        return chances

    def _is_in_doubt(self, block: i64) -> bool:
        chance = self._chances[block]
        if self._region.holds(block):
            thread = self._by_region.thread
            is_comment = thread.roles[block] != 0 and not thread.is_discussion()
            return within(chance, _SURELY_FURNITURE, CERTAIN if is_comment else _SURELY_CONTENT)
        cover = self._region.cover[self._page.parts.box[block]]
        return chance >= _SURELY_FURNITURE and chance + cover // 4 >= _WORTH_A_LOOK

    def _cues(self, block: i64) -> i64:
        return self._page.wording.cues[block] if self._page.size[block] < _SHORT_BLOCK else 0

    def _repeated_size(self, block: i64) -> i64:
        return self._page.size[block] if self._page.wording.first_copy[block] != block else 0

    def _find_branches(self) -> None:
        parts = self._page.parts
        for box in range(1, parts.boxes):
            parent = parts.box_parent[box]
            is_part = float(self._page.size_of(box)) < _PART_SHARE * float(self._page.total_size)
            self._part[box] = self._part[parent] or (box if is_part else i64(0))
            if self._branch[parent]:
                self._branch[box], self._depth[box] = self._branch[parent], self._depth[parent] + 1
            elif not parts.sum_in(self._flow_sizes, box):
                self._branch[box], self._depth[box] = box, 1

    def _find_neighbours(self) -> None:
        page = self._page
        sure: i64 = 0
        for block in range(page.blocks):
            self._last_sure[block] = sure
            sure = block if self._chances[block] >= _SURE else sure
        sure = page.blocks
        for block in range(page.blocks - 1, -1, -1):
            self._next_sure[block] = sure
            sure = block if self._chances[block] >= _SURE else sure

    def _add_details(self, table: FeatureTable, block: i64) -> None:
        page, parts, wording = self._page, self._page.parts, self._page.wording
        size, template, end = page.size[block], page.template[block], block + 1
        table.about("block")
        table.percent("chance", self._chances[block], CERTAIN)
        table.number("images", span(parts.images, block, end))
        original = self._first_with_opening[block]
        table.percent("opening_seen", 0 if original == block else self._chances[original], CERTAIN)
        table.percent("controls", span(parts.in_controls, block, end), size)
        table.percent("code", span(parts.in_code, block, end), size)
        table.number("digits", wording.digits[block])
        table.number("capitals", wording.capitals[block])
        table.amount("copies", page.copies[wording.first_copy[block]])
        table.number("cued", 1 if self._cues(block) else 0)
        table.number("dateline", span(wording.datelines, block, end))
        words, of_title, of_content = self._topic.words_of(block)
        table.percent("title_word_share", of_title, words)
        table.percent("content_word_share", of_content + 1, words + 3)
        table.about("in")
        kinds = page.kinds_of(block) & ~page.kinds[self._region.box]
        for index in range(i64(len(_BLOCK_KINDS))):
            table.flag(_BLOCK_KINDS[index], kinds & _BLOCK_KIND_BITS[index])
        table.about("template")
        expected = self._template_expected[template]
        table.percent("expected_share", expected, self._by_region.total_expected)
        in_all = page.template_size[template]
        table.amount("block_size", quotient(in_all, page.template_count[template]))
        table.percent("chance", expected, in_all * CERTAIN)
        table.percent("linked", self._template_linked[template], in_all)
        table.score("text_words", quotient(self._template_words[template] * 2, in_all))

    def _add_place(self, table: FeatureTable, block: i64) -> None:
        page, region, by_region = self._page, self._region, self._by_region
        expected, in_region = by_region.expected, by_region.expected_in(region.box)
        table.about("region")
        table.number("inside", 1 if region.holds(block) else 0)
        table.percent("cover", region.cover[page.parts.box[block]], CERTAIN)
        table.distance("since_start", block - region.first)
        table.distance("until_end", region.end - 1 - block)
        table.percent("position", span(expected, region.first, block), in_region)
        table.number("chance", quotient(in_region * 16, page.size_of(region.box) * CERTAIN))
        table.number("rank", region.chance * 10 // CERTAIN)
        linked = page.parts.sum_in(page.parts.linked, region.box)
        table.number("linked", quotient(linked * 8, page.size_of(region.box)))
        table.number("manual", quotient(self._manual_chance * 8, CERTAIN))
        thread = by_region.thread
        table.about("thread")
        table.number("standing", thread.standing())
        table.number("role", thread.roles[block])
        table.number("place", 0 if block < thread.first else 1 if block < thread.end else 2)
        table.flag("comment", 0 if thread.is_discussion() else thread.roles[block])
        table.about("flow")
        table.number("inside", 1 if page.template[block] == self._flow else 0)
        table.amount("before", self._flow_sizes[block])
        table.amount("after", span(self._flow_sizes, block + 1, page.blocks))
        table.number("share", quotient(self._template_expected[self._flow] * 8, in_region))
        table.about("nearby")
        table.amount("since_sure", block - self._last_sure[block])
        table.amount("until_sure", self._next_sure[block] - block)
        table.amount("gap", span(page.sizes, self._last_sure[block] + 1, self._next_sure[block]))
        by_region.add_chance(table, "chance_before", block - _NEARBY, block)
        by_region.add_chance(table, "chance_after", block + 1, block + 1 + _NEARBY)
        table.amount("expected_before", quotient(expected[block], CERTAIN))
        table.amount("expected_after", quotient(span(expected, block + 1, page.blocks), CERTAIN))
        described = page.landmarks.described
        if described == NONE:
            table.number("described", TOP)
        else:
            table.distance("described", block - described)

    def _add_neighbour(self, table: FeatureTable, subject: str, block: i64) -> None:
        page = self._page
        table.about(subject)
        table.percent("chance", self._chances[block], CERTAIN)
        table.amount("size", page.size[block])
        table.number("level", page.level[block])
        table.number("ending", page.wording.ending[block])

    def _add_section(self, table: FeatureTable, block: i64) -> None:
        heading, end = self._outline.heading[block], self._outline.section_end[block]
        self._add_neighbour(table, "heading", heading)
        table.amount("distance", block - heading)
        table.score("text_words", self._by_region.by_block.words.text[heading] * 2)
        table.score("worst_above", self._outline.worst_above[heading] * 2)
        table.score("worst_before", self._outline.worst_before[heading] * 2)
        table.about("section")
        self._by_region.add_chance(table, "chance", heading, end)
        size = span(self._page.sizes, heading, end)
        table.percent("linked", span(self._page.parts.linked, heading, end), size)

    def _add_box(self, table: FeatureTable, subject: str, box: i64, in_detail: bool) -> None:
        page, parts = self._page, self._page.parts
        size, blocks = page.size_of(box), parts.blocks_in(box)
        expected = self._by_region.expected_in(box)
        table.about(subject)
        table.percent("chance", expected, size * CERTAIN)
        table.percent("expected_share", expected, self._by_region.total_expected)
        table.percent("images", parts.sum_in(parts.images, box), blocks)
        if in_detail:
            table.amount("block_size", quotient(size, blocks))
            table.amount("fields", parts.sum_in(parts.fields, box))
            table.percent("cued", parts.sum_in(self._cued, box), blocks)
            table.percent("repeated", parts.sum_in(self._repeated, box), size)
