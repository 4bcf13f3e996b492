"""The trained model, read from `weights.json`. It judges a page in steps.

1. The page's words say what sort of page it is: its genre.
2. A first look gives each block a rough chance of being main content.
3. Groups of like boxes are ranked as the texts of posts. The best may be a discussion, or comments.
4. The boxes that hold much likely content are ranked, and the best is the region.
5. The region's make-up says whether it is a manual, in which hardly anything is furniture.
6. A close look gives the blocks in and around the region their final chance.
"""

from functools import cache
from pkgutil import get_data
from typing import Any, Final, final

import orjson
from librt.vecs import vec
from mypy_extensions import i64

from .block_features import BlockFeatures
from .feature_table import FeatureTable
from .forest import Forest
from .genre import Genre, GenreWords
from .lexicon import Lexicon
from .measured_page import MeasuredPage
from .post_features import PostFeatures
from .pruning_features import PruningFeatures
from .region import Region
from .region_features import RegionFeatures
from .thread import Thread


@final
class Judgement:
    def __init__(
        self, genre: Genre, region: Region, thread: Thread, manual_chance: i64, chances: vec[i64]
    ) -> None:
        self.genre: Final = genre
        self.thread: Final = thread
        self.region: Final = region
        self.manual_chance: Final = manual_chance
        self.chances: Final = chances  # by block


@final
class Scorer:
    def __init__(self, weights: dict[str, Any]) -> None:
        self._lexicon: Final = Lexicon(weights["lexicon"], GenreWords(weights["genres"]))
        self._first_look: Final = Forest(weights["first_look"])
        self._posts: Final = Forest(weights["posts"])
        self._discussion: Final = Forest(weights["discussion"])
        self._region: Final = Forest(weights["region"])
        self._manual: Final = Forest(weights["manual"])
        self._close_look: Final = Forest(weights["close_look"])

    def judge(self, page: MeasuredPage) -> Judgement:
        by_block = BlockFeatures(page, self._lexicon)
        first = by_block.first_chances(self._first_look.chances(by_block.fill(FeatureTable())))
        by_post = PostFeatures(by_block, first)
        groups = by_post.fill(FeatureTable())
        thread = Thread(by_post, self._posts.chances(groups), self._discussion.chances(groups))
        by_region = RegionFeatures(by_post, thread)
        region = Region(by_region, self._region.chances(by_region.fill(FeatureTable())))
        manual = self._manual.chances(by_region.fill_make_up(FeatureTable(), region.box))[0]
        close = PruningFeatures(by_region, region, manual)
        chances = close.final_chances(self._close_look.chances(close.fill(FeatureTable())))
        return Judgement(by_block.words.genre, region, thread, manual, chances)


@cache
def shipped_scorer() -> Scorer:
    return Scorer(orjson.loads(get_data("scrapy_htmlplain.selection.model", "weights.json") or b""))
