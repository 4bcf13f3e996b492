"""Hands each element that may be a construct to its reader."""

from typing import Final

from librt.vecs import vec
from mypy_extensions import i64

from ...parser.conventions import (
    ADMONITION,
    API_ENTRY,
    CARRIES_TEX,
    CODE,
    CODE_LINES,
    CODE_TAG,
    CONTROLS,
    EDIT_LINK,
    EDITOR_LIST,
    EDITOR_PART,
    FIGURE,
    FOLDED,
    INSERTION,
    KEEPS_LINES,
    MATH,
    MATHML,
    NOTES,
    OFF_SCREEN,
    PANEL,
    PICTURE,
    PREFORMATTED,
    RAISED,
    SCRIPT,
    SIGNATURE_OF_API,
    TAB,
    TAB_SET,
    TOOLTIP,
    TYPESET,
    WORD_ITEM,
)
from ..display import HIDDEN
from .callouts import read_callout
from .code_blocks import is_code_block, read_code_block
from .code_furniture import FurnitureReader
from .delimiters import DelimiterReader
from .fields import read_insertion
from .findings import Findings
from .flat_lists import read_word_item
from .formulas import read_math, read_mathml, read_picture, read_script, read_typeset
from .hints import read_edit_link, read_figure, read_off_screen, read_tooltip
from .panels import PanelReader
from .signatures import read_api_entry, read_signature
from .superscripts import read_superscript

_MAYBE_CODE: Final[i64] = CODE | CODE_LINES | CODE_TAG | KEEPS_LINES
_SMALL: Final[i64] = EDIT_LINK | EDITOR_LIST | FIGURE | INSERTION | OFF_SCREEN | TOOLTIP | WORD_ITEM


def recognise(page: Findings, candidates: vec[i64], signed_texts: list[int]) -> None:
    """`candidates` has pairs of an element and its kinds. All is in document order."""
    tree = page.tree
    panels, furniture = PanelReader(page), FurnitureReader(page)
    raised: list[int] = []
    # Constructs of one sort don't nest, and a formula holds no other.
    formula_end = code_end = signature_end = i64(0)
    for index in range(0, i64(len(candidates)), 2):
        element, kinds = candidates[index], candidates[index + 1]
        if element < formula_end:
            continue
        if kinds & SCRIPT:
            read_script(page, element)
        elif kinds & PICTURE:
            read_picture(page, element, kinds)
        elif kinds & RAISED:
            raised.append(element)
        elif kinds & (TYPESET | MATHML | MATH | CARRIES_TEX) and _read_formula(
            page, element, kinds
        ):
            formula_end = tree.after(element)
        elif element < code_end:
            continue
        elif kinds & EDITOR_PART:
            page.set_display(element, HIDDEN)
        elif kinds & PREFORMATTED or (kinds & _MAYBE_CODE and is_code_block(page, element, kinds)):
            code_end = tree.after(element)
            furniture.read_inside(element)
            read_code_block(page, element)
            furniture.read_around(element)
        elif kinds & (SIGNATURE_OF_API | API_ENTRY):
            if element >= signature_end and kinds & SIGNATURE_OF_API:
                signature_end = tree.after(element)
                read_signature(page, element)
            elif element >= signature_end:
                signature_end = read_api_entry(page, element)
        elif kinds & ADMONITION:
            read_callout(page, element)
        elif kinds & NOTES:
            page.note_lists.append(element)
        if kinds & _SMALL and element >= formula_end:
            _read_small(page, element, kinds)
        if kinds & (TAB | TAB_SET | PANEL | CONTROLS | FOLDED):
            panels.add(element, kinds)
    if signed_texts:
        delimiters = DelimiterReader(page)
        for text in signed_texts:
            delimiters.read(text)
    for element in reversed(raised):
        read_superscript(page, element)
    panels.finish()


def _read_small(page: Findings, element: i64, kinds: i64) -> None:
    if kinds & EDIT_LINK:
        read_edit_link(page, element)
    elif kinds & OFF_SCREEN:
        read_off_screen(page, element)
    elif kinds & TOOLTIP:
        read_tooltip(page, element)
    elif kinds & WORD_ITEM:
        read_word_item(page, element)
    elif kinds & EDITOR_LIST:
        page.editor_lists.append(element)
    elif kinds & FIGURE:
        read_figure(page, element)
    else:
        read_insertion(page, element)


def _read_formula(page: Findings, element: i64, kinds: i64) -> bool:
    if kinds & MATHML:
        read_mathml(page, element)
    elif kinds & TYPESET:
        return read_typeset(page, element, kinds)
    else:
        return read_math(page, element, kinds)
    return True
