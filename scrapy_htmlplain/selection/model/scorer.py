"""The trained model: a lexicon and a forest, read from `weights.json`."""

import json
from functools import cache
from pkgutil import get_data
from typing import Any, Final, final

from librt.vecs import vec

from .features import page_columns
from .forest import Forest
from .page import Page
from .words import Lexicon


@final
class Scorer:
    def __init__(self, weights: dict[str, Any]) -> None:
        self._lexicon: Final = Lexicon(weights["lexicon"])
        self._forest: Final = Forest(weights["trees"])

    def chances(self, page: Page) -> vec[float]:
        """Each block's probability of being main content."""
        return self._forest.chances(page_columns(page, self._lexicon), page.count)


@cache
def shipped_scorer() -> Scorer:
    return Scorer(json.loads(get_data("scrapy_htmlplain.selection.model", "weights.json") or b""))
