"""The first look at a page: a few cheap features for each of its blocks."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from .arrays import span
from .feature_table import TOP, FeatureTable, log_scale, quotient
from .landmarks import NONE
from .lexicon import UNIT, Lexicon, WordScores
from .measured_page import MeasuredPage
from .vocabulary import SURROUNDINGS, kind_bits

_MAIN: Final[i64] = kind_bits("main")
_ARTICLE: Final[i64] = kind_bits("article")
_COMMENTS: Final[i64] = kind_bits("comments")
_NEARBY: Final = 5  # blocks
_LONGEST_ENTRY: Final = 40
_MENU_SCORE: Final = -5 * UNIT
_MENU_CHANCE: Final = 21  # the mean of what the first look gave such entries
_SHORTEST_STORY: Final = 200
_PAGE_STEPS: Final = 8  # features of a whole page are coarse, or trees would learn it by heart


@final
class BlockFeatures:
    def __init__(self, page: MeasuredPage, lexicon: Lexicon) -> None:
        self.page: Final = page
        self.words: Final = WordScores(page, lexicon)
        self.blocks: Final = vec[i64]([n for n in range(page.blocks) if not self._is_menu_entry(n)])
        self.in_comments: Final = page.totals_of_kinds(_COMMENTS)
        self.in_furniture: Final = page.totals_of_kinds(SURROUNDINGS)
        self._with_headline: Final = page.shared_boxes(page.landmarks.headline)
        self._rivals: Final = self._rival_headlines()
        self._main_share: Final = self._prose_share(_MAIN)
        self._article_share: Final = self._prose_share(_ARTICLE)
        self._comments_share: Final = self._prose_share(_COMMENTS)
        self._prose: Final = log_scale(page.total_prose) // 3
        self._prose_density: Final = quotient(page.total_prose * _PAGE_STEPS, page.total_size)

    def fill(self, table: FeatureTable) -> FeatureTable:
        for block in self.blocks:
            self.add_block(table, block)
            table.end_row()
        return table

    def first_chances(self, by_row: vec[i64]) -> vec[i64]:
        """By block, from the chances of the blocks that got a look."""
        chances = vec[i64]([_MENU_CHANCE] * self.page.blocks)
        for row in range(i64(len(by_row))):
            chances[self.blocks[row]] = by_row[row]
        return chances

    def _is_menu_entry(self, block: i64) -> bool:
        """A quarter of all blocks are short links that every word speaks against."""
        page, words, size = self.page, self.words, self.page.size[block]
        if size >= _LONGEST_ENTRY or span(page.parts.linked, block, block + 1) < size:
            return False
        return words.path[page.parts.box[block]] + words.text[block] < _MENU_SCORE

    def add_block(self, table: FeatureTable, block: i64) -> None:
        page, parts, words = self.page, self.page.parts, self.words
        size, box, kinds = page.size[block], parts.box[block], page.kinds_of(block)
        table.about("block")
        table.amount("size", size)
        table.percent("linked", parts.linked[block + 1] - parts.linked[block], size)
        table.number("stops", page.wording.stops[block])
        table.number("ending", page.wording.ending[block])
        table.number("level", page.level[block])
        table.amount("since_first_copy", block - page.wording.first_copy[block])
        table.score("text_words", words.text[block] * 2)
        table.score("name_words", words.path[box])
        table.score("all_words", words.path[box] + words.text[block])
        table.score("worst_name", words.worst[box] * 2)
        table.score("best_name", words.best[box] * 2)
        table.flag("in_main", kinds & _MAIN)
        table.flag("in_article", kinds & _ARTICLE)
        table.flag("in_comments", kinds & _COMMENTS)
        table.flag("in_furniture", kinds & SURROUNDINGS)
        table.percent("prose_position", page.prose[block], page.total_prose)
        table.amount("prose_before", span(page.prose, block - _NEARBY, block))
        table.amount("prose_after", span(page.prose, block + 1, block + 1 + _NEARBY))

        template = page.template[block]
        table.about("template")
        table.amount("count", page.template_count[template])
        table.percent("prose_share", page.template_prose[template], page.total_prose)
        table.amount("size", page.template_size[template])

        parent = page.parent_of(block)
        self.add_box(table, "parent", parent)
        self.add_box(table, "grandparent", page.outer[parent])
        self._add_headline(table, block)
        self.add_page(table)

    def add_box(self, table: FeatureTable, subject: str, box: i64) -> None:
        page, parts = self.page, self.page.parts
        size = page.size_of(box)
        table.about(subject)
        table.amount("size", size)
        table.percent("prose_share", parts.sum_in(page.prose, box), page.total_prose)
        table.percent("linked", parts.sum_in(parts.linked, box), size)
        table.score("text_words", quotient(parts.sum_in(self.words.texts, box) * 2, size))

    def add_page(self, table: FeatureTable) -> None:
        table.about("page")
        table.number("prose", self._prose)
        table.number("prose_density", self._prose_density)
        table.number("in_main", self._main_share)
        table.number("in_article", self._article_share)
        table.number("in_comments", self._comments_share)
        table.number("type", self.page.landmarks.page_type)

    def _add_headline(self, table: FeatureTable, block: i64) -> None:
        page, headline = self.page, self.page.landmarks.headline
        table.about("headline")
        if headline == NONE:
            table.number("blocks", TOP)
            table.number("prose", TOP)
            table.number("shared", TOP)
            table.number("rivals", TOP)
        else:
            shared = self._with_headline[page.parts.box[block]]
            table.distance("blocks", block - headline)
            table.distance("prose", page.prose[block] - page.prose[headline])
            table.percent("shared", page.size_of(shared), page.total_size)
            table.number("rivals", self._rivals[block])

    def _rival_headlines(self) -> vec[i64]:
        """By block, the signs that another story has begun after the headline's own text.

        A later heading of the headline's level counts 1, and another `article` element 2.
        """
        page, headline = self.page, self.page.landmarks.headline
        rivals = vec[i64]([0] * page.blocks)
        if headline == NONE or not page.level[headline]:
            return rivals
        own = page.article[page.parts.box[headline]]
        rival: i64 = 0
        for block in range(headline + 1, page.blocks):
            if page.prose[block] - page.prose[headline + 1] >= _SHORTEST_STORY:
                article = page.article[page.parts.box[block]]
                rival |= 1 if page.level[block] == page.level[headline] else 0
                is_other = own != 0 and article != 0 and not page.parts.holds(own, block)
                rivals[block] = rival + (2 if is_other else 0)
        return rivals

    def _prose_share(self, kinds: i64) -> i64:
        page = self.page
        prose: i64 = 0
        for block in range(page.blocks):
            if page.kinds_of(block) & kinds:
                prose += page.prose[block + 1] - page.prose[block]
        return quotient(prose * _PAGE_STEPS, page.total_prose + 1)
