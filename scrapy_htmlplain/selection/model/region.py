"""The box that holds a page's main content."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from .feature_table import quotient
from .forest import CERTAIN
from .region_features import RegionFeatures


@final
class Region:
    def __init__(self, features: RegionFeatures, chances: vec[i64]) -> None:
        """`chances` says for each candidate how nearly it is the best one."""
        parts, candidates = features.page.parts, features.candidates
        self.box: i64 = 0
        self.chance: i64 = -1
        total: i64 = 0
        # By box, the chance that the region is it or a box around it.
        self.cover: Final = vec[i64]([0] * parts.boxes)
        for index in range(i64(len(candidates))):
            box, chance = candidates[index], chances[index]
            self.cover[box] = chance * chance
            total += chance * chance
            if chance > self.chance:
                self.box, self.chance = box, chance
        for box in range(parts.boxes):
            above = self.cover[parts.box_parent[box]] if box else i64(0)
            own = self.cover[box]
            self.cover[box] = above + quotient(own * CERTAIN, total) if own else above
        self.first: Final = parts.box_first[self.box]
        self.end: Final = parts.box_end[self.box]

    def holds(self, block: i64) -> bool:
        return block >= self.first and block < self.end
