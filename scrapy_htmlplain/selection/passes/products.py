"""A product's page keeps its name and price, and none of the other products on it."""

import re
from typing import Final

from librt.vecs import vec
from mypy_extensions import i64

from ..model.arrays import span
from ..model.landmarks import ARTICLE_PAGE, NONE, PRODUCT_PAGE
from ..model.vocabulary import FURNITURE, cue_bits, kind_bits
from .choice import BlockChoice

_PRICES: Final[i64] = kind_bits("prices")
_OTHER_PRODUCTS: Final[i64] = FURNITURE | kind_bits("cards")
_BUY: Final[i64] = cue_bits("buy")
_CURRENCY: Final = (
    "[$€£¥￥₹₽₩₺₴₪฿₫₱元円원]|\\b(?:USD|EUR|GBP|CHF|AUD|CAD|NZD|SEK|NOK|DKK|PLN|CZK|INR|AED|RUB"
    "|Rs|Rp|RM|R|[Kk]r|zł|Kč|Ft|TL|lei|руб|р|грн|лв)\\b\\.?"  # noqa: RUF001
)
_PRICE: Final = re.compile(rf"(?:{_CURRENCY})\s*\d|\d(?:[,.]-)?\s*(?:{_CURRENCY})")
_BLOCKS_BEFORE: Final = 12  # from the product's name
_BLOCKS_AFTER: Final = 70
_LONGEST_PRICE: Final = 160
_LONGEST_BARE_PRICE: Final = 24
_LONGEST_BUTTON: Final = 60
_MOST_PRICE_BLOCKS: Final = 6  # an old price, a new one and their labels
_FEWEST_CARDS: Final = 3
_MOST_NESTED_ITEMS: Final = 3
_MOST_CARD_BLOCKS: Final = 20
_LINKED_PERCENT: Final = 15  # of a card
_LEAST_SCORE: Final = -20
_SURE_SCORE: Final = -12


def keep_price(choice: BlockChoice) -> None:
    page, name = choice.page, choice.page.landmarks.headline
    if name == NONE or choice.judgement.thread.is_discussion():
        return
    first, end = max(name - _BLOCKS_BEFORE, i64(0)), min(name + _BLOCKS_AFTER, page.blocks)
    is_declared = page.landmarks.page_type == PRODUCT_PAGE
    if not (is_declared or _is_for_sale(choice, name, end)):
        return
    shared = page.shared_boxes(name)
    best, best_score = i64(NONE), i64(_LEAST_SCORE)
    for block in range(first, end):
        if page.wording.digits[block]:
            score = _score(choice, block, name, shared)
            if score > best_score and _is_price(choice, block):
                best, best_score = block, score
    if best != NONE:
        choice.kept[name] = 1
        _keep_with_other_prices(choice, best)
        is_own = best_score >= _SURE_SCORE and not _is_in_row(choice, best, name)
        if is_own and page.landmarks.page_type != ARTICLE_PAGE:
            choice.price = best


def drop_other_products(choice: BlockChoice) -> None:
    """A card is one of several like boxes, each with a link, a picture and a price."""
    if choice.price == NONE:
        return
    page, parts = choice.page, choice.page.parts
    for box in range(1, parts.boxes):
        first, end = parts.box_first[box], parts.box_end[box]
        is_item = page.item[box] == box and page.twins[box] >= _FEWEST_CARDS
        if not is_item or end - first > _MOST_CARD_BLOCKS or parts.holds(box, choice.price):
            continue
        has_picture = span(parts.images, first, end) != 0
        linked = parts.sum_in(parts.linked, box)
        is_link = choice.is_linked(first) or linked * 100 >= page.size_of(box) * _LINKED_PERCENT
        if has_picture and is_link and not parts.holds(box, page.landmarks.headline):
            for block in range(first, end):
                if _is_price(choice, block):
                    choice.set_range(first, end, 0)
                    break


def _is_for_sale(choice: BlockChoice, name: i64, end: i64) -> bool:
    """Whether a price by its markup, or a button to buy, follows the headline."""
    page = choice.page
    for block in range(name, end):
        is_button = page.wording.cues[block] & _BUY != 0 and page.size[block] <= _LONGEST_BUTTON
        if is_button or page.kinds_of(block) & _PRICES:
            return True
    return False


def _is_price(choice: BlockChoice, block: i64) -> bool:
    page = choice.page
    if not page.wording.digits[block] or page.size[block] > _LONGEST_PRICE:
        return False
    if page.kinds_of(block) & _PRICES and page.size[block] <= _LONGEST_BARE_PRICE:
        return True
    return _PRICE.search(page.parts.text_of(block).decode(errors="ignore")) is not None


def _score(choice: BlockChoice, block: i64, name: i64, shared: vec[i64]) -> i64:
    """The product's own price is named as one, stands near its name, and is in no card."""
    page, box = choice.page, choice.page.parts.box[block]
    kinds = page.kinds_of(block) & ~page.kinds_of(name)
    score: i64 = 30 if page.kinds_of(block) & _PRICES else 0
    score -= (block - name) // 2 if block >= name else (name - block) * 2
    score -= page.size[block] // 5
    score -= 15 if kinds & _OTHER_PRODUCTS else 0
    score -= 15 if span(page.parts.linked, block, block + 1) else 0
    is_repeated = page.template_count[page.template[block]] >= _FEWEST_CARDS
    score -= 45 if is_repeated and _is_in_row(choice, block, name) else 0
    return score - (10 if page.size_of(shared[box]) * 2 > page.total_size else 0)


def _is_in_row(choice: BlockChoice, block: i64, name: i64) -> bool:
    """Whether a block stands in one of several like boxes, apart from the product's name."""
    page = choice.page
    item = page.item[page.parts.box[block]]
    for _level in range(i64(_MOST_NESTED_ITEMS)):
        if page.twins[item] >= _FEWEST_CARDS and not page.parts.holds(item, name):
            return True
        item = page.item[page.parts.box_parent[item]]
    return False


def _keep_with_other_prices(choice: BlockChoice, price: i64) -> None:
    """A sale shows two prices, and nothing says for sure which of them holds."""
    page, parts = choice.page, choice.page.parts
    box = parts.box[price]
    while page.outer[box] and parts.blocks_in(page.outer[box]) <= _MOST_PRICE_BLOCKS:
        box = page.outer[box]
    first, end = parts.box_first[box], parts.box_end[box]
    if end - first > _MOST_PRICE_BLOCKS:
        first, end = price, price + 1
    for block in range(max(min(first, price - 1), i64(0)), min(max(end, price + 3), page.blocks)):
        if _is_price(choice, block):
            choice.kept[block] = 1
