"""Finds each formula's TeX, and puts it in place of all the forms in which the page has it."""

import re
from typing import Final
from urllib.parse import unquote, unquote_plus

from mypy_extensions import i64

from ...parser.conventions import (
    CARRIES_TEX,
    DISPLAYED,
    MATH,
    TEX_ATTRIBUTES,
    TYPESET,
)
from ...parser.scanning import QUESTION, find_byte_before, matches
from ...parser.tags import local_name, tag_id
from ...parser.tokenizer import parse_tree
from ..byte_runs import has_tex_sign
from ..display import BLOCK, HIDDEN, LINE_BREAK, REPLACED
from .drawings import drawing_to_tex
from .findings import MOST_LABEL_NODES, WORDS, Findings, Piece
from .mathml import MathmlConverter
from .tex import DELIMITED, SURELY_TEX, formula, is_bare_tex, is_prose

_DD: Final = tag_id("dd")
_IMG: Final = tag_id("img")
_SCRIPT: Final = tag_id("script")
_TEX_ENCODING: Final = re.compile(r"(?i)(?:application/(?:x-)?)?(?:la)?tex")
_NUMBER: Final = re.compile(r"[0-9]+(?:[.,][0-9]+)?")
_PLAIN_MATHML: Final = ("math", "semantics", "mrow", "mstyle", "mn", "annotation")
# Services that draw the TeX in a URL's query.
_DRAWN_FROM_URL: Final = re.compile(
    r"(?:/(?:gif|png|svg)\.(?:latex|image)\?|/(?:mime|math)tex\.cgi\?)(?P<query>.+)"
    r"|(?:/latex\.php\?latex|/equation\?tex|/math\?(?:math|formula)|cht=tx&.{0,200}?chl)=(?P<field>[^&]+)"
)
_DRAWING_OPTIONS: Final = re.compile(r"\\(?:dpi\{\d+\}|bg\{\w+\}|bg_[a-z]+|inline\b)")
_MOST_PICTURE_BYTES: Final = 320  # of its tag, in which TeX will have shown
_MOST_TWINS: Final = 3  # MathJax 2 writes a preview, the drawing, and then the source


def read_mathml(page: Findings, math: i64) -> None:
    _replace(page, math, _from_mathml(page, math, False))


def read_script(page: Findings, script: i64) -> None:
    piece = _from_script(page, script)
    if piece is not None:
        page.set_display(script, 0)
        page.replace(script, [piece])


def read_typeset(page: Findings, element: i64, kinds: i64) -> None:
    """The output of KaTeX, MathJax or MediaWiki, which has a formula two or three times."""
    following = page.next_sibling(element)
    for _ in range(_MOST_TWINS):
        if not following:
            break
        if _is_tex_script(page, following) and _is_mathjax(page, element):
            page.set_display(element, HIDDEN)
            return
        if not page.every_kind(following) & TYPESET:
            break
        if "MathJax_Preview" in page.classes(element):
            page.set_display(element, HIDDEN)
            return
        if "MathJax_Preview" in page.classes(following):
            break
        following = page.next_sibling(following)
    displayed = kinds & DISPLAYED != 0 or page.attribute(element, b"display") in ("true", "block")
    if page.tree.kind(page.tree.parent(element)) == _DD and page.is_alone(element):
        displayed = True  # wikis display a formula by indenting it
    _replace(page, element, _from_typeset(page, element, displayed))


def read_math(page: Findings, element: i64, kinds: i64) -> bool:
    """An element that is named as a formula, or has one in an attribute. Returns whether it is.

    A class such as `math` can also name a school subject, so it never swallows other content.
    """
    tree = page.tree
    displayed = kinds & DISPLAYED != 0 or page.display(element) & BLOCK != 0
    tex = _carried(page, element, kinds & MATH != 0)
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
        tex = _picture_tex(page, pictures[0])
        if _is_drawn_by_sphinx(page, pictures[0]) or not is_prose(tex):
            _replace(page, pictures[0], formula(tex, displayed))
    return False


def read_picture(page: Findings, image: i64, kinds: i64) -> None:
    """A picture is a formula by its class, by the service that drew it, or by TeX for its `alt`."""
    if page.display(image) & REPLACED or not (
        kinds & (MATH | CARRIES_TEX) or _has_tex(page, image)
    ):
        return
    tex = _picture_tex(page, image)
    if kinds & MATH:
        is_tex = _is_drawn_by_sphinx(page, image) or not is_prose(tex)
    else:
        is_tex = bool(
            _carried(page, image, False)
            or _DRAWN_FROM_URL.search(page.attribute(image, b"src"))
            or SURELY_TEX.search(tex)
            or DELIMITED.fullmatch(tex)
        )
    if is_tex:
        _replace(page, image, formula(tex, kinds & DISPLAYED != 0))


def _has_tex(page: Findings, image: i64) -> bool:
    """Whether its `alt` or its URL may be TeX. A page has many pictures, so this must be quick."""
    tree, attributes = page.tree, page.attributes
    start = tree.start(image)
    end = start + _MOST_PICTURE_BYTES
    if image + 1 < tree.size and tree.start(image + 1) > start:
        end = min(end, tree.start(image + 1))
    if not has_tex_sign(tree.source, start, end):
        return False
    has_alt = attributes.seek(image, b"alt")
    if has_alt and has_tex_sign(tree.source, attributes.value_start, attributes.value_end):
        return True
    has_url = attributes.seek(image, b"src")
    return has_url and _may_be_drawn(tree.source, attributes.value_start, attributes.value_end)


def _may_be_drawn(source: bytes, start: i64, end: i64) -> bool:
    """A quick test of a URL for `_DRAWN_FROM_URL`."""
    if matches(source, start, b"data:"):
        return False
    query = find_byte_before(source, QUESTION, start, end)
    for ending in (b"tex", b"tex.php", b"tex.cgi", b"g.image", b"equation", b"math", b"chart"):
        if query < end and matches(source, query - len(ending), ending):
            return True
    return False


def _replace(page: Findings, element: i64, piece: Piece | None) -> bool:
    if piece is not None:
        page.replace(element, [piece])
    return piece is not None


def _is_mathjax(page: Findings, element: i64) -> bool:
    return not page.attribute(element, b"class").startswith(("katex", "mwe-"))


def _is_drawn_by_sphinx(page: Findings, image: i64) -> bool:
    """Whether its `alt` is TeX even if it reads as a word, like `\\mathit{rank}` or `abc`."""
    return "math/" in page.attribute(image, b"src")


def _is_drawn_once(page: Findings, element: i64) -> bool:
    """Whether a block holds no more than one drawing of a formula."""
    child = page.first_child(element)
    return not child or (page.is_alone(child) and not page.display(child) & BLOCK)


def _holds_displayed(page: Findings, element: i64) -> bool:
    child = page.first_child(element)
    return child != 0 and page.every_kind(child) & DISPLAYED != 0


def _carried(page: Findings, element: i64, is_math: bool) -> str:
    """The TeX in a data attribute. Spreadsheets and forms use the vaguer names for other ends."""
    for name in TEX_ATTRIBUTES:
        tex = page.attribute(element, name)
        is_vague = not name.endswith(b"tex")
        if tex in ("", "true", "false", "inline", "block", "display") or tex.startswith(("<", "=")):
            continue
        if (
            is_math
            or not is_vague
            or SURELY_TEX.search(tex)
            or (name != b"data-formula" and is_bare_tex(tex))
        ):
            return tex
    return page.attribute(element, b"data-value") if "ql-formula" in page.classes(element) else ""


def _picture_tex(page: Findings, image: i64) -> str:
    tex = _carried(page, image, False)
    drawn = None if tex else _DRAWN_FROM_URL.search(page.attribute(image, b"src"))
    if drawn is not None:
        tex = unquote_plus(drawn["field"]) if drawn["field"] else unquote(drawn["query"])
        tex = _DRAWING_OPTIONS.sub("", tex.replace("&space;", " ").replace("&plus;", "+"))
    return tex or page.attribute(image, b"alt")


def _is_tex_script(page: Findings, element: i64) -> bool:
    attributes = page.attributes
    return (
        page.tree.kind(element) == _SCRIPT
        and attributes.seek(element, b"type")
        and matches(attributes.source, attributes.value_start, b"math/")
    )


def _from_script(page: Findings, script: i64) -> Piece | None:
    if not _is_tex_script(page, script) or page.tree.after(script) == script + 1:
        return None
    kind = page.attribute(script, b"type").lower()
    source = page.text_in(script).strip()
    if kind.startswith("math/mml"):
        return _from_markup(source, False)
    if source.startswith("% <![CDATA[") and source.endswith("%]]>"):  # kramdown
        source = source[11:-4]
    return formula(source, "display" in kind)


def _from_markup(mathml: str, displayed: bool) -> Piece | None:
    inner = Findings(parse_tree(mathml.encode()))
    math = inner.first_child(0)
    return _from_mathml(inner, math, displayed) if math else None


def _from_typeset(page: Findings, element: i64, displayed: bool) -> Piece | None:
    """From the best source that it holds: TeX, MathML, a picture, or at last the drawing itself."""
    tree = page.tree
    picture: i64 = 0
    for node in range(element, tree.after(element)):
        if not tree.is_element(node):
            continue
        if node <= element + _MOST_TWINS:
            tex = _carried(page, node, True)
            if tex:
                return formula(tex, displayed)
        if local_name(tree.name(node)) == "math":
            return _from_mathml(page, node, displayed)
        if tree.kind(node) == _IMG:
            picture = picture or node
        elif _is_tex_script(page, node):
            return _from_script(page, node)
    for node in (element, page.first_child(element)):
        if page.attributes.seek(node, b"data-mathml"):
            return _from_markup(page.attributes.value(), displayed)
    if picture:
        displayed = displayed or page.every_kind(picture) & DISPLAYED != 0
        return formula(_picture_tex(page, picture), displayed)
    tex = drawing_to_tex(page, element)
    if not tex:  # not typeset yet
        tex = page.text_in(element)
        if not (SURELY_TEX.search(tex) or DELIMITED.fullmatch(tex.strip())):
            return None
    return formula(tex, displayed)


def _from_mathml(page: Findings, math: i64, displayed: bool) -> Piece | None:
    tree = page.tree
    displayed = displayed or page.attribute(math, b"display") == "block"
    displayed = displayed or page.attribute(math, b"mode") == "display"
    tex = ""
    is_plain = True
    for node in range(math + 1, tree.after(math)):
        if tree.is_element(node):
            name = local_name(tree.name(node))
            is_plain = is_plain and name in _PLAIN_MATHML
            is_whole = tree.parent(tree.parent(node)) == math and not tex
            if name == "annotation" and is_whole and _is_tex_annotation(page, node):
                tex = page.text_in(node)
    if is_plain and not displayed:
        number = MathmlConverter(page).convert(math)
        if _NUMBER.fullmatch(number):  # reads the same without TeX
            return Piece(WORDS, number)
    if not tex.strip():
        tex = _carried(page, math, True) or page.attribute(math, b"alttext")
        if is_prose(tex):  # `alttext` can be a description for the ear
            tex = ""
    return formula(tex or MathmlConverter(page).convert(math), displayed)


def _is_tex_annotation(page: Findings, annotation: i64) -> bool:
    semantics = page.tree.parent(annotation)
    is_tex = _TEX_ENCODING.fullmatch(page.attribute(annotation, b"encoding")) is not None
    return is_tex and page.is_alone(semantics)
