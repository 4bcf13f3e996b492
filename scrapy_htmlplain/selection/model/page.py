"""A page as the model sees it: its blocks, and the boxes around each at several scales."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from ...parser.content_model import heading_level
from ...render.layout import Layout
from .blocks import Blocks
from .columns import pick, range_sums, total
from .names import Names, region_bits
from .wording import Wording

_SHORTEST_PROSE: Final = 40
_SIGNATURE_WORDS: Final = 3
_HASH_MASK: Final = (1 << 40) - 1


@final
class Page:
    def __init__(self, layout: Layout) -> None:
        blocks = Blocks(layout)
        self.blocks: Final = blocks
        self.count: Final = blocks.count
        self.boxes: Final[i64] = len(blocks.box_node)
        self.names: Final = Names(blocks)
        self.wording: Final = Wording(blocks)

        # By block.
        self.size: Final = self.wording.size
        self.prose: Final = self._prose()
        self.level: Final = pick(self._heading_levels(), blocks.holder)
        self.total_size: Final = total(self.size)

        # By box.
        self.box_size: Final = self.in_boxes(self.size)
        self.regions: Final = self._inherited_regions()
        self.signature: Final = self._signatures()
        self.twins: Final = self._twins()

        # By block: the first block that stands in the same kinds of boxes.
        self.template: Final = self._templates()
        # By block: the boxes that it is judged with.
        self.around: Final = self._boxes_around()

    def in_boxes(self, by_block: vec[i64]) -> vec[i64]:
        return range_sums(by_block, self.blocks.box_first, self.blocks.box_end)

    def kept_sizes(self, kept: vec[i64]) -> vec[i64]:
        """By block, its size if it is kept, else 0."""
        return vec[i64]([self.size[block] * kept[block] for block in range(self.count)])

    def shared_box(self, other: i64) -> vec[i64]:
        """By block, the smallest box that also holds another block."""
        blocks = self.blocks
        shared = vec[i64]([0] * self.boxes)
        for box in range(1, self.boxes):
            holds = blocks.box_first[box] <= other and other < blocks.box_end[box]
            shared[box] = box if holds else shared[blocks.box_parent[box]]
        return pick(shared, blocks.holder)

    def _prose(self) -> vec[i64]:
        """The size of what reads as running text: long enough, and not a link."""
        prose = vec[i64]([0] * self.count)
        for block in range(self.count):
            size = self.size[block] - self.blocks.linked[block] - self.blocks.in_controls[block]
            if size >= _SHORTEST_PROSE:
                prose[block] = size
        return prose

    def _heading_levels(self) -> vec[i64]:
        blocks = self.blocks
        levels = vec[i64]([0] * self.boxes)
        for box in range(1, self.boxes):
            own = heading_level(blocks.layout.tree.kind(blocks.box_node[box]))
            levels[box] = own or levels[blocks.box_parent[box]]
        return levels

    def _inherited_regions(self) -> vec[i64]:
        """A class such as `has-sidebar` on a wrapper of nearly everything names no region."""
        regions = vec[i64]([0] * self.boxes)
        from_tags = -i64(region_bits("article"))  # this bit and all above it
        for box in range(1, self.boxes):
            own = self.names.regions[box]
            if self.box_size[box] * 10 > self.total_size * 8:
                own &= from_tags
            regions[box] = own | regions[self.blocks.box_parent[box]]
        return regions

    def _signatures(self) -> vec[i64]:
        """A hash of the first words of each box's name and of its ancestors' names."""
        starts = self.names.starts
        signatures = vec[i64]([0] * self.boxes)
        for box in range(1, self.boxes):
            signature = signatures[self.blocks.box_parent[box]]
            for index in range(starts[box], min(starts[box + 1], starts[box] + _SIGNATURE_WORDS)):
                word = self.names.words[index]
                signature = (signature * 1000003 + (word & _HASH_MASK) + (word >> 40)) & _HASH_MASK
            signatures[box] = signature
        return signatures

    def _twins(self) -> vec[i64]:
        """For each box, the length of the run of like siblings that it belongs to."""
        last_child = vec[i64]([0] * self.boxes)
        run = vec[i64]([0] * self.boxes)  # the run's first box
        lengths = vec[i64]([0] * self.boxes)
        for box in range(1, self.boxes):
            parent = self.blocks.box_parent[box]
            previous = last_child[parent]
            alike = previous != 0 and self.signature[previous] == self.signature[box]
            run[box] = run[previous] if alike else box
            lengths[run[box]] += 1
            last_child[parent] = box
        return pick(lengths, run)

    def _templates(self) -> vec[i64]:
        first: dict[int, int] = {}
        templates = vec[i64]([0] * self.count)
        for block in range(self.count):
            templates[block] = first.setdefault(self.signature[self.blocks.leaf[block]], block)
        return templates

    def _boxes_around(self) -> dict[str, vec[i64]]:
        blocks = self.blocks
        larger = vec[i64]([0] * self.boxes)  # the nearest ancestor that holds more blocks
        item = vec[i64]([0] * self.boxes)  # the nearest repeated box of several blocks
        for box in range(1, self.boxes):
            parent = blocks.box_parent[box]
            held = self._blocks_in(box)
            larger[box] = parent if self._blocks_in(parent) > held else larger[parent]
            item[box] = box if held > 1 and self.twins[box] > 1 else item[parent]
        first = vec[i64]([0] * self.count)
        for block in range(self.count):
            holder = blocks.holder[block]
            first[block] = holder if self._blocks_in(holder) > 1 else larger[holder]
        second = pick(larger, first)
        third = pick(larger, second)
        return {
            "parent": first,
            "grandparent": second,
            "third": third,
            "item": pick(item, blocks.holder),
            "small": self._largest_box_below(8),
            "medium": self._largest_box_below(30),
            "large": self._largest_box_below(75),
        }

    def _blocks_in(self, box: i64) -> i64:
        return self.blocks.box_end[box] - self.blocks.box_first[box]

    def _largest_box_below(self, percent: i64) -> vec[i64]:
        largest = vec[i64]([0] * self.boxes)
        for box in range(1, self.boxes):
            parent = self.blocks.box_parent[box]
            fits = self.box_size[parent] * 100 < self.total_size * percent
            largest[box] = largest[parent] if fits else box
        return pick(largest, self.blocks.holder)
