"""Finds each formula, and puts its TeX in place of all the forms in which the page has it."""

import re
from typing import Final

from mypy_extensions import i64

from ...parser.conventions import (
    CARRIES_TEX,
    DISPLAYED,
    EMOJI,
    MATH,
    TYPESET,
)
from ...parser.scanning import QUESTION, find_byte_before, matches
from ...parser.tags import flags_of, tag_id, tag_table
from ..byte_runs import has_tex_sign, is_plain_ascii
from ..display import BLOCK, HIDDEN, LINE_BREAK, REPLACED
from .emoji import read_emoji
from .findings import MOST_LABEL_NODES, Findings, Piece
from .tex import DELIMITED, SURELY_TEX, formula, is_bare_tex, is_prose
from .tex_sources import (
    DRAWN_FROM_URL,
    carried_tex,
    from_mathml,
    from_script,
    from_typeset,
    is_tex_script,
    picture_tex,
)

_DD: Final = tag_id("dd")
_IMG: Final = tag_id("img")
_MOST_PICTURE_BYTES: Final = 400  # of its tag, in which TeX or an emoji will have shown
_PROSE: Final = tag_table({1: "h1 h2 h3 h4 h5 h6 li p pre"})
_WORD: Final = re.compile(r"[A-Za-z]{4,}")
_MOST_TWINS: Final = 3  # MathJax 2 writes a preview, the drawing, and then the source


def read_mathml(page: Findings, math: i64) -> None:
    _replace(page, math, from_mathml(page, math, False))


def read_script(page: Findings, script: i64) -> None:
    piece = from_script(page, script)
    if piece is not None:
        page.set_display(script, 0)
        page.replace(script, [piece])


def read_typeset(page: Findings, element: i64, kinds: i64) -> bool:
    """The output of KaTeX, MathJax or MediaWiki, which has a formula two or three times.

    Returns whether it is that. A page may also give such a class to a box of prose with formulas.
    """
    if _holds_prose(page, element):
        return False
    following = page.next_sibling(element)
    for _ in range(_MOST_TWINS):
        if not following:
            break
        if is_tex_script(page, following) and _is_mathjax(page, element):
            page.set_display(element, HIDDEN)
            return True
        if not page.kinds(following) & TYPESET:
            break
        if "MathJax_Preview" in page.classes(element):
            page.set_display(element, HIDDEN)
            return True
        if "MathJax_Preview" in page.classes(following):
            break
        following = page.next_sibling(following)
    displayed = kinds & DISPLAYED != 0 or page.attribute(element, b"display") in ("true", "block")
    if page.tree.kind(page.tree.parent(element)) == _DD and page.is_alone(element):
        displayed = True  # wikis display a formula by indenting it
    _replace(page, element, from_typeset(page, element, displayed))
    return True


def _holds_prose(page: Findings, element: i64) -> bool:
    tree = page.tree
    has_words = has_elements = False
    for node in range(element + 1, min(tree.after(element), element + MOST_LABEL_NODES)):
        if flags_of(_PROSE, tree.kind(node)):
            return True
        has_elements = has_elements or tree.is_element(node)
        if tree.parent(node) == element and page.is_words(node):
            has_words = has_words or any(map(str.isalnum, page.leaf_text(node)))
    return has_words and has_elements


def _says_more(page: Findings, element: i64, tex: str) -> bool:
    """Whether its own text has words that the TeX in its attribute lacks."""
    if page.tree.after(element) != element + 2:
        return _holds_prose(page, element) and is_prose(page.label_in(element))
    return any(word not in tex for word in _WORD.findall(page.text_in(element)))


def read_math(page: Findings, element: i64, kinds: i64) -> bool:
    """An element that is named as a formula, or has one in an attribute. Returns whether it is.

    A class such as `math` can also name a school subject, so it never swallows other content.
    """
    tree = page.tree
    displayed = kinds & DISPLAYED != 0 or page.display(element) & BLOCK != 0
    tex = carried_tex(page, element, kinds & MATH != 0)
    if tex and _says_more(page, element, tex):
        return False
    if tex and (not page.display(element) & BLOCK or _is_drawn_once(page, element)):
        return _replace(page, element, formula(tex, displayed or _holds_displayed(page, element)))
    if not kinds & MATH or tree.after(element) - element > MOST_LABEL_NODES:
        return False
    inner = [node for node in range(element + 1, tree.after(element)) if tree.is_element(node)]
    if all(page.display(node) & LINE_BREAK for node in inner):
        tex = page.text_in(element).strip()
        found = DELIMITED.search(tex)
        if found is not None:
            return len(found[0]) == len(tex) and _replace(page, element, formula(tex, False))
        return is_bare_tex(tex) and _replace(page, element, formula(tex, displayed))
    pictures = [node for node in inner if tree.kind(node) == _IMG]
    if len(pictures) == 1 and not page.label_in(tree.parent(pictures[0])):
        tex = picture_tex(page, pictures[0])
        if _is_drawn_by_sphinx(page, pictures[0]) or not is_prose(tex):
            _replace(page, pictures[0], formula(tex, displayed))
    return False


def read_picture(page: Findings, image: i64, kinds: i64) -> None:
    """A picture is a formula by its class, by the service that drew it, or by TeX for its `alt`."""
    if page.display(image) & REPLACED:
        return
    if not kinds & (MATH | CARRIES_TEX | EMOJI) and _is_plain_picture(page, image):
        return
    attributes, source = page.attributes, page.tree.source
    may_be_tex = kinds & (MATH | CARRIES_TEX) != 0
    attributes.visit(image)
    while attributes.advance():
        start, end = attributes.value_start, attributes.value_end
        if attributes.is_named(b"alt"):
            if not may_be_tex and read_emoji(page, image, kinds):
                return
            may_be_tex = may_be_tex or has_tex_sign(source, start, end)
        elif attributes.is_named(b"src"):
            may_be_tex = may_be_tex or _may_be_drawn(source, start, end)
    if not may_be_tex:
        return
    tex = picture_tex(page, image)
    if kinds & MATH:
        is_tex = _is_drawn_by_sphinx(page, image) or not is_prose(tex)
    else:
        is_tex = bool(
            carried_tex(page, image, False)
            or DRAWN_FROM_URL.search(page.attribute(image, b"src"))
            or SURELY_TEX.search(tex)
            or DELIMITED.fullmatch(tex)
        )
    if is_tex:
        _replace(page, image, formula(tex, kinds & DISPLAYED != 0))


def _is_plain_picture(page: Findings, image: i64) -> bool:
    """A page has many pictures, and this is quicker than reading their attributes."""
    tree = page.tree
    start = tree.start(image)
    end = start + _MOST_PICTURE_BYTES
    if image + 1 < tree.size and tree.start(image + 1) > start:
        end = min(end, tree.start(image + 1))
    return is_plain_ascii(tree.source, start, end)


def _may_be_drawn(source: bytes, start: i64, end: i64) -> bool:
    """A quick test of a URL for `DRAWN_FROM_URL`."""
    if matches(source, start, b"data:"):
        return False
    query = find_byte_before(source, QUESTION, start, end)
    if query == end:
        return False
    for ending in (b"tex", b"tex.php", b"tex.cgi", b"g.image", b"equation", b"math", b"chart"):
        if matches(source, query - len(ending), ending):
            return True
    return False


def _replace(page: Findings, element: i64, piece: Piece | None) -> bool:
    if piece is not None:
        page.replace(element, [piece])
    return piece is not None


def _is_mathjax(page: Findings, element: i64) -> bool:
    return not any(name.startswith(("katex", "mwe-")) for name in page.classes(element))


def _is_drawn_by_sphinx(page: Findings, image: i64) -> bool:
    """Whether its `alt` is TeX even if it reads as a word, like `\\mathit{rank}` or `abc`."""
    return "math/" in page.attribute(image, b"src")


def _is_drawn_once(page: Findings, element: i64) -> bool:
    """Whether a block holds no more than one drawing of a formula."""
    child = page.first_child(element)
    return not child or (page.is_alone(child) and not page.display(child) & BLOCK)


def _holds_displayed(page: Findings, element: i64) -> bool:
    child = page.first_child(element)
    return child != 0 and page.kinds(child) & DISPLAYED != 0
