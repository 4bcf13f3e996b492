"""The model's input: named columns with a value for each block. Training uses them too."""

from math import sqrt
from typing import Final

from librt.vecs import vec
from mypy_extensions import i64

from .columns import (
    MIDDLE,
    TOP,
    constant,
    group_sums,
    log_scale,
    logs,
    looked_up,
    neighbours,
    pick,
    plain,
    ratios,
    running_totals,
    shares,
    signed,
    total,
    window_sums,
)
from .landmarks import NONE, described, headline, middle, read_head
from .names import REGIONS
from .page import Page
from .words import Lexicon

Columns = dict[str, bytes]

_LOGIT_SHIFT: Final = 4  # a lexicon's 256ths become 16ths
_PAGE_TYPES: Final = {"website": 1, "product": 2, "article": 3}


def page_columns(page: Page, lexicon: Lexicon) -> Columns:
    columns: Columns = {}
    _add_block(columns, page)
    _add_word_scores(columns, page, lexicon)
    for name in ("size", "level", "ending", "text_words"):
        columns[f"previous.{name}"] = neighbours(columns[name], -1)
        columns[f"next.{name}"] = neighbours(columns[name], 1)
    _add_surroundings(columns, page)
    _add_boxes(columns, page)
    _add_regions(columns, page)
    _add_landmarks(columns, page)
    return columns


def _add_block(columns: Columns, page: Page) -> None:
    blocks, wording, size = page.blocks, page.wording, page.size
    ones = vec[i64]([1] * page.count)
    columns["size"] = logs(size)
    columns["linked"] = ratios(blocks.linked, size)
    columns["controls"] = ratios(blocks.in_controls, size)
    columns["stops"] = ratios(wording.stops, size, 1000)
    columns["digits"] = ratios(wording.digits, size)
    columns["ending"] = plain(wording.ending)
    columns["level"] = plain(page.level)
    columns["copies"] = logs(group_sums(ones, wording.first_copy))
    since_first_copy = vec[i64]([block - wording.first_copy[block] for block in range(page.count)])
    columns["since_first_copy"] = logs(since_first_copy)
    template_size = group_sums(size, page.template)
    template_count = group_sums(ones, page.template)
    columns["template.count"] = logs(template_count)
    columns["template.share"] = shares(template_size, page.total_size)
    columns["template.block_size"] = ratios(template_size, template_count, 1)
    columns["template.prose_share"] = shares(
        group_sums(page.prose, page.template), total(page.prose)
    )


def box_weights(page: Page, box: i64) -> tuple[float, float]:
    """How much each word of a box's name counts as that of a small box, and of a large one."""
    words = page.names.starts[box + 1] - page.names.starts[box]
    share = float(page.box_size[box]) / float(page.total_size + 1)
    weight = (1.0 - share * share * share * share) / sqrt(float(words + 1))
    return weight * (1.0 - share), weight * share


def text_weight(page: Page, block: i64) -> float:
    return 1.0 / sqrt(
        float(page.wording.word_starts[block + 1] - page.wording.word_starts[block] + 1)
    )


def _add_word_scores(columns: Columns, page: Page, lexicon: Lexicon) -> None:
    names = _add_name_scores(columns, page, lexicon)
    words, starts = page.wording.words, page.wording.word_starts
    text = vec[i64]([0] * page.count)
    weighted = vec[i64]([0] * page.count)
    for block in range(page.count):
        score = lexicon.text.total(words, starts[block], starts[block + 1])
        text[block] = i64(float(score) * text_weight(page, block))
        weighted[block] = max((text[block] >> _LOGIT_SHIFT) + MIDDLE, i64(0)) * page.size[block]
    both = vec[i64]([names[block] + text[block] for block in range(page.count)])
    columns["text_words"] = signed(text, _LOGIT_SHIFT)
    columns["all_words"] = signed(both, _LOGIT_SHIFT + 1)
    box_text = ratios(page.in_boxes(weighted), page.box_size, 1)
    for scale in ("parent", "grandparent", "small", "medium"):
        columns[f"{scale}.text_words"] = looked_up(box_text, page.around[scale])
    columns["section.text_words"] = looked_up(columns["text_words"], _section_starts(page))


def _add_name_scores(columns: Columns, page: Page, lexicon: Lexicon) -> vec[i64]:
    """Also returns, by block, the score of all its boxes' names."""
    names, parents = page.names, page.blocks.box_parent
    path = vec[i64]([0] * page.boxes)
    worst = vec[i64]([0] * page.boxes)
    best = vec[i64]([0] * page.boxes)
    for box in range(1, page.boxes):
        small, large = box_weights(page, box)
        as_small, as_large = lexicon.name_totals(
            names.words, names.starts[box], names.starts[box + 1]
        )
        score = small * float(as_small) + large * float(as_large)
        path[box] = path[parents[box]] + i64(score)
        worst[box] = min(worst[parents[box]], i64(score))
        best[box] = max(best[parents[box]], i64(score))
    scores = pick(path, page.blocks.leaf)
    columns["name_words"] = signed(scores, _LOGIT_SHIFT + 1)
    columns["worst_name"] = signed(pick(worst, page.blocks.leaf), _LOGIT_SHIFT - 1)
    columns["best_name"] = signed(pick(best, page.blocks.leaf), _LOGIT_SHIFT - 1)
    return scores


def _section_starts(page: Page) -> vec[i64]:
    """By block, the last heading at or before it."""
    starts = vec[i64]([0] * page.count)
    for block in range(1, page.count):
        starts[block] = block if page.level[block] else starts[block - 1]
    return starts


def _add_surroundings(columns: Columns, page: Page) -> None:
    count, all_prose = page.count, total(page.prose)
    columns["position"] = shares(running_totals(page.size)[:count], page.total_size)
    columns["prose_position"] = shares(running_totals(page.prose)[:count], all_prose)
    for name, low, high in (("before", -4, 0), ("after", 1, 5), ("near", -12, 13)):
        columns[f"{name}.prose"] = logs(window_sums(page.prose, low, high))
        size = window_sums(page.size, low, high)
        columns[f"{name}.linked"] = ratios(window_sums(page.blocks.linked, low, high), size)
    columns["page.prose"] = constant(log_scale(all_prose) // 3, count)
    columns["page.prose_share"] = constant(all_prose * 16 // (page.total_size + 1), count)
    # The lexicon is English; a page with few such words tells the forest not to rely on it.
    english = page.wording.english_words * 1000 // (page.total_size + 1)
    columns["page.english"] = constant(1 if english >= 2 else 0, count)
    columns["page.prices"] = constant(log_scale(total(page.wording.prices)) // 3, count)


def _add_boxes(columns: Columns, page: Page) -> None:
    blocks, size = page.blocks, page.box_size
    prose = page.in_boxes(page.prose)
    count = page.in_boxes(vec[i64]([1] * page.count))
    repeated = vec[i64]([0] * page.count)
    for block in range(page.count):
        if page.wording.first_copy[block] != block:
            repeated[block] = page.size[block]
    by_box = {
        "size": logs(size),
        "prose_share": shares(prose, prose[0]),
        "linked": ratios(page.in_boxes(blocks.linked), size),
        "block_size": ratios(size, count, 1),
        "images": ratios(page.in_boxes(blocks.images), count, 64),
        "fields": logs(page.in_boxes(blocks.fields)),
        "repeated": ratios(page.in_boxes(repeated), size),
    }
    for scale, boxes in page.around.items():
        for name, column in by_box.items():
            columns[f"{scale}.{name}"] = looked_up(column, boxes)
    columns["item.twins"] = logs(pick(page.twins, page.around["item"]))


def _add_regions(columns: Columns, page: Page) -> None:
    regions, all_prose = pick(page.regions, page.blocks.leaf), total(page.prose)
    for index in range(i64(len(REGIONS))):
        inside = vec[i64]([0] * page.count)
        prose: i64 = 0
        for block in range(page.count):
            inside[block] = regions[block] >> index & 1
            prose += inside[block] * page.prose[block]
        columns[f"in.{REGIONS[index]}"] = plain(inside)
        columns[f"page.{REGIONS[index]}"] = constant(prose * 8 // (all_prose + 1), page.count)


def _add_landmarks(columns: Columns, page: Page) -> None:
    head = read_head(page)
    _add_relation(columns, page, "headline", headline(page, head.get("title", "")), page.prose)
    _add_relation(
        columns, page, "described", described(page, head.get("description", "")), page.prose
    )
    _add_relation(columns, page, "middle", middle(page.prose), page.prose)
    columns["page.type"] = constant(_PAGE_TYPES.get(head.get("og:type", ""), 0), page.count)


def _add_relation(
    columns: Columns, page: Page, name: str, landmark: i64, weights: vec[i64]
) -> None:
    """How far each block is from a landmark, in reading order and in the tree."""
    if landmark == NONE:
        for suffix in ("blocks", "weight", "shared"):
            columns[f"{name}.{suffix}"] = constant(TOP, page.count)
        return
    totals = running_totals(weights)
    blocks_between = vec[i64]([0] * page.count)
    weight_between = vec[i64]([0] * page.count)
    for block in range(page.count):
        sign: i64 = -1 if block < landmark else 1
        blocks_between[block] = sign * log_scale(sign * (block - landmark))
        weight_between[block] = sign * log_scale(sign * (totals[block] - totals[landmark]))
    columns[f"{name}.blocks"] = signed(blocks_between, 1)
    columns[f"{name}.weight"] = signed(weight_between, 1)
    shared = pick(page.in_boxes(weights), page.shared_box(landmark))
    columns[f"{name}.shared"] = shares(shared, totals[page.count])
