"""A page as the model sees it: all that can be measured without any weights."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64, u64

from ...parser.content_model import heading_level
from ...render.layout import Layout
from .arrays import group_counts, group_sums, groups_of, mixed, running_totals
from .box_names import BoxNames
from .landmarks import Landmarks
from .segmentation import Segmentation
from .vocabulary import NAMED_KINDS, kind_bits
from .wording import Wording

_SHORTEST_PROSE: Final = 40
# A class such as `has-sidebar` on a wrapper with this share of the page names no kind.
_WRAPPER_SHARE: Final = 0.8
_MOST_TITLE_BLOCKS: Final = 2
_ARTICLE: Final[i64] = kind_bits("article")
_TITLES: Final[i64] = kind_bits("titles")
_ANCHOR: Final[i64] = kind_bits("anchor")
_NOT_INHERITED: Final[i64] = kind_bits("anchor texts")


@final
class MeasuredPage:
    def __init__(self, layout: Layout) -> None:
        parts = Segmentation(layout)
        self.parts: Final = parts
        self.blocks: Final = parts.blocks
        self.names: Final = BoxNames(parts)
        self.wording: Final = Wording(parts)
        self.size: Final = self.wording.size  # by block

        # Running totals over the blocks.
        self.sizes: Final = running_totals(self.size)
        self.prose: Final = running_totals(self._prose())
        self.total_size: Final = self.sizes[parts.blocks]
        self.total_prose: Final = self.prose[parts.blocks]

        # By box.
        self.kinds: Final = vec[i64]([0] * parts.boxes)  # its own and its ancestors'
        self.outer: Final = vec[i64]([0] * parts.boxes)  # the nearest ancestor with more blocks
        self.twins: Final = vec[i64]([0] * parts.boxes)  # how many siblings in a row are alike
        self.item: Final = vec[i64]([0] * parts.boxes)  # the nearest of several blocks with twins
        self.article: Final = vec[i64]([0] * parts.boxes)  # the nearest `article` element
        self._levels: Final = vec[i64]([0] * parts.boxes)
        self._signatures: Final = vec[i64]([0] * parts.boxes)
        self._inherit()
        self._find_twins()

        # By block. Its template is the first block that stands in boxes of the same names.
        self._block_kinds: Final = vec[i64]([self.kinds[box] for box in parts.box])
        self.level: Final = vec[i64]([self._levels[box] for box in parts.box])
        self.template: Final = groups_of(vec[i64]([self._signatures[box] for box in parts.box]))
        # By template, and by first copy.
        self.template_count: Final = group_counts(self.template)
        self.template_size: Final = group_sums(self.sizes, self.template)
        self.template_prose: Final = group_sums(self.prose, self.template)
        self.copies: Final = group_counts(self.wording.first_copy)

        self.landmarks: Final = Landmarks(parts, self.level, self.kinds)

    def size_of(self, box: i64) -> i64:
        return self.parts.sum_in(self.sizes, box)

    def kinds_of(self, block: i64) -> i64:
        return self._block_kinds[block]

    def parent_of(self, block: i64) -> i64:
        """The smallest box that holds more than this block."""
        box = self.parts.box[block]
        return box if self.parts.blocks_in(box) > 1 else self.outer[box]

    def totals_of_kinds(self, kinds: i64) -> vec[i64]:
        """Running totals of the size of the blocks that stand in any of some kinds of box."""
        totals = vec[i64]([0] * (self.blocks + 1))
        for block in range(self.blocks):
            size = self.size[block] if self.kinds_of(block) & kinds else i64(0)
            totals[block + 1] = totals[block] + size
        return totals

    def shared_boxes(self, block: i64) -> vec[i64]:
        """By box, the smallest box around it that holds a given block."""
        parts = self.parts
        shared = vec[i64]([0] * parts.boxes)
        for box in range(1, parts.boxes):
            shared[box] = box if parts.holds(box, block) else shared[parts.box_parent[box]]
        return shared

    def _prose(self) -> vec[i64]:
        """The size of what reads as running text: long enough, and not a link."""
        linked, in_controls = self.parts.linked, self.parts.in_controls
        prose = vec[i64]([0] * self.blocks)
        for n in range(self.blocks):
            size = self.size[n] - linked[n + 1] + linked[n] - in_controls[n + 1] + in_controls[n]
            if size >= _SHORTEST_PROSE:
                prose[n] = size
        return prose

    def _inherit(self) -> None:
        parts, names = self.parts, self.names
        wrapper_size = i64(float(self.total_size) * _WRAPPER_SHARE)
        for box in range(1, parts.boxes):
            parent, own = parts.box_parent[box], names.kinds[box]
            if own & NAMED_KINDS and self.size_of(box) > wrapper_size:
                own &= ~NAMED_KINDS
            if parts.blocks_in(box) > _MOST_TITLE_BLOCKS:
                own &= ~_TITLES
            self.kinds[box] = own | self.kinds[parent] & ~_NOT_INHERITED
            self.article[box] = box if own & _ARTICLE else self.article[parent]
            is_smaller = parts.blocks_in(box) < parts.blocks_in(parent)
            self.outer[box] = parent if is_smaller else self.outer[parent]
            tag = parts.layout.tag(parts.box_node[box])
            self._levels[box] = heading_level(tag) or self._levels[parent]
            word = i64(0) if own & _ANCHOR else names.common_word[names.name[box]]
            self._signatures[box] = mixed(mixed(self._signatures[parent], u64(tag)), u64(word))

    def _find_twins(self) -> None:
        parts = self.parts
        last_child = vec[i64]([0] * parts.boxes)
        run = vec[i64]([0] * parts.boxes)  # the first box of a run of like siblings
        for box in range(1, parts.boxes):
            parent = parts.box_parent[box]
            previous = last_child[parent]
            alike = previous != 0 and self._signatures[previous] == self._signatures[box]
            run[box] = run[previous] if alike else box
            self.twins[run[box]] += 1
            last_child[parent] = box
        for box in range(1, parts.boxes):
            self.twins[box] = self.twins[run[box]]
            is_item = self.twins[box] > 1 and parts.blocks_in(box) > 1
            self.item[box] = box if is_item else self.item[parts.box_parent[box]]
