"""Superscripts and subscripts that would change a value if they were run into the text."""

# ruff: noqa: RUF001 (these are the very characters)

import re
from typing import Final

from mypy_extensions import i64

from ...parser.tags import BLANK, LITERAL, tag_id
from ..byte_runs import OPEN_BRACKET
from ..display import BLOCK, CELL, HIDDEN, LINE_BREAK, REPLACED
from .findings import WORDS, Findings, Piece

_SUP: Final = tag_id("sup")
_RAISED: Final = dict(
    zip(
        "0123456789+-−–=()abcdefghijklmnoprstuvwxyzABDEGHIJKLMNOPRTUVWβγδθφχ",
        "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻᴬᴮᴰᴱᴳᴴᴵᴶᴷᴸᴹᴺᴼᴾᴿᵀᵁⱽᵂᵝᵞᵟᶿᵠᵡ",
        strict=True,
    )
)
_LOWERED: Final = dict(
    zip(
        "0123456789+-−–=()aehijklmnoprstuvxβγρφχ",
        "₀₁₂₃₄₅₆₇₈₉₊₋₋₋₌₍₎ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓᵦᵧᵨᵩᵪ",
        strict=True,
    )
)
_MOST_NODES: Final = 24
_MOST_CHARACTERS: Final = 60  # more is small print
_LONGEST_SYMBOL: Final = 3  # a longer run of letters is a word

# Ordinals, trade marks and cents read right as they are: the word before, `^`, and the superscript.
_ORDINAL_OR_MARK: Final = re.compile(
    r"""
    .* \^ (?: (?i: st | nd | rd | th | tm | \(tm\) | \(r\) ) | SM | MC | MD | [ºª] )
    | (?: \d+ | [IVXL]{2,} | I(?=\^er) ) \^ (?: es? | ers? | [èe]?res? | i?[èe]mes? | de | ste )
    | \d+ \^ (?: [oa] | [.,] (?: \d\d | [-–—]+ ) (?: \s? [$£¥\u20a0-\u20bf] )? )
    | [Nn]\^os? | M\^(?: me | lle | gr | rs? | c ) | [DP]\^r | S\^te? | C\^ie
    """,
    re.VERBOSE,
)
_HAS_VALUE: Final = re.compile(r"[^\W_]|^[-+−–±∞]+$")
_LAST_WORD: Final = re.compile(r"(?:\w{1,12}|\S)?\Z")
_PROSE: Final = re.compile(r"[^\W\d]{3,}[,.:]?\s+[^\W\d]{2}|[^\W\d]{2}\s+[^\W\d]{3}")
_ONE_TOKEN: Final = re.compile(r"[^\W\d_]+|\d+|\S")


def read_superscript(page: Findings, element: i64) -> None:
    """Replaces its text nodes alone, so that links and emphasis stay. Read inner ones first."""
    leaves = _leaves(page, element)
    while leaves and _text(page, leaves[-1]).isspace():
        leaves.pop()
    while leaves and _text(page, leaves[0]).isspace():
        leaves.pop(0)
    texts = [_text(page, leaf) for leaf in leaves]
    script = " ".join("".join(texts).split())
    is_raised = page.tree.kind(element) == _SUP
    if not script or not _changes_value(page, element, script, is_raised):
        return
    letters = _RAISED if is_raised else _LOWERED
    if all(sign in letters for sign in script):
        texts = ["".join([letters.get(sign, sign) for sign in text]) for text in texts]
    else:
        is_bare = _ONE_TOKEN.fullmatch(script) is not None and not _touches_word(page, element)
        opening = ("^" if is_raised else "_") + ("" if is_bare else "(")
        words = texts[0].lstrip()
        texts[0] = texts[0][: len(texts[0]) - len(words)] + opening + words
        words = texts[-1].rstrip()
        texts[-1] = words + ("" if is_bare else ")") + texts[-1][len(words) :]
    for leaf, text in zip(leaves, texts, strict=True):
        page.replace(leaf, [Piece(WORDS, text)])


def _text(page: Findings, leaf: i64) -> str:
    return page.replacement(leaf) if page.display(leaf) & REPLACED else page.leaf_text(leaf)


def _leaves(page: Findings, element: i64) -> list[i64]:
    """Its text nodes, or none if it is a bracketed mark or more than a few words on a line."""
    tree = page.tree
    leaves: list[i64] = []
    end = tree.after(element)
    if end - element > _MOST_NODES:
        return leaves
    node = element
    while node < end:
        display = page.display(node)
        if display & HIDDEN:
            node = tree.after(node)
            continue
        if page.is_words(node):
            if not leaves and tree.source[tree.start(node)] == OPEN_BRACKET:
                return []
            leaves.append(node)
        elif tree.kind(node) == BLANK:
            if leaves:
                leaves.append(node)
        elif display & (BLOCK | CELL | LINE_BREAK | REPLACED):
            return []
        node += 1
    return leaves


def _changes_value(page: Findings, element: i64, script: str, is_raised: bool) -> bool:
    if script.isdecimal() and len(script) <= _LONGEST_SYMBOL:
        return True
    if len(script) > _MOST_CHARACTERS or script[0] == "[" or not _HAS_VALUE.search(script):
        return False
    if "$" in script or _PROSE.search(script):
        return False
    base = _word_before(page, element)
    if is_raised and _ORDINAL_OR_MARK.fullmatch(f"{base}^{script}"):
        return False
    if not base:  # the mass of an isotope, the top of a fraction, or the mark of a footnote
        return len(script) <= _LONGEST_SYMBOL and (
            script.lstrip("-−").isdecimal() or len(script) == 1
        )
    is_tag = len(script) > 1 and script.isalpha()  # `Search<sup>beta</sup>`
    return not (is_raised and is_tag and base.isalpha() and len(base) > _LONGEST_SYMBOL)


def _word_before(page: Findings, element: i64) -> str:
    """The word or sign that it touches."""
    tree = page.tree
    node = element - 1
    while node > max(element - _MOST_NODES, i64(0)):
        if page.display(node) & (BLOCK | CELL | LINE_BREAK):
            break
        if tree.kind(node) <= LITERAL:
            found = _LAST_WORD.search(page.leaf_text(node)[-_MOST_NODES:])
            return found[0] if found is not None else ""
        node -= 1
    return ""


def _touches_word(page: Findings, element: i64) -> bool:
    tree = page.tree
    for node in range(tree.after(element), min(tree.after(element) + _MOST_NODES, tree.size)):
        if page.display(node) & (BLOCK | CELL | LINE_BREAK) or tree.kind(node) == _SUP:
            break
        if tree.kind(node) <= LITERAL:
            return page.leaf_text(node)[:1].isalnum()
    return False
