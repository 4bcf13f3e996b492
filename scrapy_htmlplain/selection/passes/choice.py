"""The blocks that are kept so far, with what the passes ask about a block."""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from ...parser.tags import flags_of, tag_table
from ..model.arrays import running_totals, span
from ..model.forest import CERTAIN
from ..model.genre import ARTICLE, FORUM, LISTING, PRODUCT
from ..model.landmarks import NONE
from ..model.measured_page import MeasuredPage
from ..model.scorer import Judgement
from ..model.vocabulary import kind_bits
from ..posts.post import Post

# Chances, in thousandths.
SURE: Final = 850
POSSIBLE: Final = 100

_STEPS: Final = 100  # thresholds tried
_LIST: Final = 1
_ITEM: Final = 2
_TABLE: Final = 3
_ROW: Final = 4
_ROLES: Final = tag_table(
    {_LIST: "dl ol ul", _ITEM: "dd dt li", _TABLE: "table", _ROW: "caption tr"}
)
_MOST_BLOCKS_TO_AN_ITEM: Final = 2  # lists of cards and tables that lay out a page have more
_TITLES: Final[i64] = kind_bits("titles")
_LINKED_PERCENT: Final = 90


@final
class BlockChoice:
    def __init__(self, page: MeasuredPage, judgement: Judgement) -> None:
        self.page: Final = page
        self.judgement: Final = judgement
        self.region: Final = judgement.region
        self.chances: Final = judgement.chances
        self.kept: Final = _likely_blocks(page, judgement)  # by block, 1 to keep it or 0
        self.structures: Final = _structures(page)
        self.price: i64 = NONE  # the block with the price of the page's product
        self.posts: list[Post] = []  # those that are the page's content

    def kept_sizes(self) -> vec[i64]:
        """Running totals of the size that is kept."""
        return kept_sizes(self.page, self.kept)

    def set_range(self, first: i64, end: i64, verdict: i64) -> None:
        for block in range(first, end):
            self.kept[block] = verdict

    def own_kinds(self, block: i64) -> i64:
        """What the boxes inside the region say of a block."""
        return self.page.kinds_of(block) & ~self.page.kinds[self.region.box]

    def is_heading(self, block: i64) -> bool:
        return self.page.level[block] != 0 or self.page.kinds_of(block) & _TITLES != 0

    def is_linked(self, block: i64) -> bool:
        return _is_linked(self.page, block)

    def is_prose(self, block: i64) -> bool:
        return span(self.page.prose, block, block + 1) != 0


def kept_sizes(page: MeasuredPage, kept: vec[i64]) -> vec[i64]:
    return running_totals(vec[i64]([page.size[n] * kept[n] for n in range(page.blocks)]))


def _structures(page: MeasuredPage) -> vec[i64]:
    """The boxes of the outermost lists and tables whose items are short."""
    parts, layout = page.parts, page.parts.layout
    # By box: the items anywhere inside, and the rows but for those of an inner table.
    items, rows = vec[i64]([0] * parts.boxes), vec[i64]([0] * parts.boxes)
    roles = vec[i64]([0] * parts.boxes)
    for box in range(parts.boxes - 1, 0, -1):
        role = roles[box] = flags_of(_ROLES, layout.tag(parts.box_node[box]))
        parent = parts.box_parent[box]
        items[parent] += items[box] + (1 if role == _ITEM else 0)
        rows[parent] += 1 if role == _ROW else 0 if role == _TABLE else rows[box]
    found, settled = vec[i64](), i64(0)
    for box in range(1, parts.boxes):
        count = items[box] if roles[box] == _LIST else rows[box] if roles[box] == _TABLE else 0
        first, end = parts.box_first[box], parts.box_end[box]
        if count and first >= settled and end - first <= _MOST_BLOCKS_TO_AN_ITEM * count:
            found, settled = append(found, box), end
    return found


def _is_linked(page: MeasuredPage, block: i64) -> bool:
    return span(page.parts.linked, block, block + 1) * 100 > page.size[block] * _LINKED_PERCENT


def _likely_blocks(page: MeasuredPage, judgement: Judgement) -> vec[i64]:
    for_text, for_links = _thresholds(_best_f1(page, judgement.chances), judgement)
    kept = vec[i64]([0] * page.blocks)
    for block in range(page.blocks):
        chance = judgement.chances[block]
        if chance > for_text and (chance > for_links or not _is_linked(page, block)):
            kept[block] = 1
    return kept


def _thresholds(f1: i64, judgement: Judgement) -> tuple[i64, i64]:
    """For text, and for links. A block raises the expected F1 if its chance is above half of it.

    That holds if the model errs on each block by itself. On a page that it is unsure of, it errs on
    whole sections, and a wider reading is better. So the threshold falls with the F1's cube, and
    further on a listing. It falls less on a product's page, where the doubt is about other wares,
    and not at all in a discussion, whose posts are kept anyway, or for the links around an article.
    The factors were chosen by cross-validation.
    """
    genres, even = judgement.genre.chances, f1 // 2
    wide = max(f1 * f1 // CERTAIN * f1 // CERTAIN * 6 // 10, f1 // 4)
    if judgement.thread.is_discussion():
        wide = even
    for_text = wide - wide * genres[LISTING] * 7 // (10 * CERTAIN)
    for_text += (even - wide) * genres[PRODUCT] * 4 // (10 * CERTAIN)
    return for_text, for_text + (even - for_text) * (genres[ARTICLE] + genres[FORUM]) // CERTAIN


def _best_f1(page: MeasuredPage, chances: vec[i64]) -> i64:
    """The best F1 that any threshold can expect, in thousandths."""
    sizes, hits = vec[i64]([0] * (_STEPS + 1)), vec[i64]([0] * (_STEPS + 1))
    total: i64 = 1
    for block in range(page.blocks):
        step = chances[block] * _STEPS // CERTAIN
        sizes[step] += page.size[block] * CERTAIN
        hits[step] += page.size[block] * chances[block]
        total += page.size[block] * chances[block]
    best = found = i64(0)
    for step in range(i64(_STEPS), -1, -1):
        if sizes[step]:
            total += sizes[step]
            found += hits[step]
            best = max(best, 2 * found * CERTAIN // total)
    return best
