"""The places that a page keeps a formula's TeX in: attributes, scripts, MathML and URLs."""

import re
from typing import Final
from urllib.parse import unquote, unquote_plus

from mypy_extensions import i64

from ...parser.conventions import (
    DISPLAYED,
    TEX_ATTRIBUTES,
)
from ...parser.scanning import matches
from ...parser.tags import local_name, tag_id
from ...parser.tokenizer import parse_tree
from .drawings import drawing_to_tex
from .findings import WORDS, Findings, Piece
from .mathml import MathmlConverter
from .tex import DELIMITED, SURELY_TEX, formula, is_bare_tex, is_prose

_IMG: Final = tag_id("img")
_SCRIPT: Final = tag_id("script")
_TEX_ENCODING: Final = re.compile(r"(?i)(?:application/(?:x-)?)?(?:la)?tex")
_NUMBER: Final = re.compile(r"[0-9]+(?:[.,][0-9]+)?")
_PLAIN_MATHML: Final = ("math", "semantics", "mrow", "mstyle", "mn", "annotation")
# Services that draw the TeX in a URL's query.
DRAWN_FROM_URL: Final = re.compile(
    r"(?:/(?:gif|png|svg)\.(?:latex|image)\?|/(?:mime|math)tex\.cgi\?)(?P<query>.+)"
    r"|(?:/latex\.php\?latex|/equation\?tex|/math\?(?:math|formula)|cht=tx&.{0,200}?chl)=(?P<field>[^&]+)"
)
_DRAWING_OPTIONS: Final = re.compile(r"\\(?:dpi\{\d+\}|bg\{\w+\}|bg_[a-z]+|inline\b)")
_DEEPEST_ATTRIBUTE: Final = 3  # further in, a part of the formula carries only its own TeX


def carried_tex(page: Findings, element: i64, is_math: bool) -> str:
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


def picture_tex(page: Findings, image: i64) -> str:
    tex = carried_tex(page, image, False)
    drawn = None if tex else DRAWN_FROM_URL.search(page.attribute(image, b"src"))
    if drawn is not None:
        tex = unquote_plus(drawn["field"]) if drawn["field"] else unquote(drawn["query"])
        tex = _DRAWING_OPTIONS.sub("", tex.replace("&space;", " ").replace("&plus;", "+"))
    return tex or page.attribute(image, b"alt")


def is_tex_script(page: Findings, element: i64) -> bool:
    attributes = page.attributes
    return (
        page.tree.kind(element) == _SCRIPT
        and attributes.seek(element, b"type")
        and matches(attributes.source, attributes.value_start, b"math/")
    )


def from_script(page: Findings, script: i64) -> Piece | None:
    if not is_tex_script(page, script) or page.tree.after(script) == script + 1:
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
    return from_mathml(inner, math, displayed) if math else None


def from_typeset(page: Findings, element: i64, displayed: bool) -> Piece | None:
    """From the best source that it holds: TeX, MathML, a picture, or at last the drawing itself."""
    tree = page.tree
    picture: i64 = 0
    for node in range(element, tree.after(element)):
        if not tree.is_element(node):
            continue
        if node <= element + _DEEPEST_ATTRIBUTE:
            tex = carried_tex(page, node, True)
            if tex:
                return formula(tex, displayed)
        if local_name(tree.name(node)) == "math":
            return from_mathml(page, node, displayed)
        if tree.kind(node) == _IMG:
            picture = picture or node
        elif is_tex_script(page, node):
            return from_script(page, node)
    for node in (element, page.first_child(element)):
        if page.attributes.seek(node, b"data-mathml"):
            return _from_markup(page.attributes.value(), displayed)
    if picture:
        displayed = displayed or page.kinds(picture) & DISPLAYED != 0
        return formula(picture_tex(page, picture), displayed)
    tex = drawing_to_tex(page, element)
    if not tex:  # not typeset yet
        tex = page.text_in(element)
        if not (SURELY_TEX.search(tex) or DELIMITED.fullmatch(tex.strip())):
            return None
    return formula(tex, displayed)


def from_mathml(page: Findings, math: i64, displayed: bool) -> Piece | None:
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
        tex = carried_tex(page, math, True) or page.attribute(math, b"alttext")
        if is_prose(tex):  # `alttext` can be a description for the ear
            tex = ""
    return formula(tex or MathmlConverter(page).convert(math), displayed)


def _is_tex_annotation(page: Findings, annotation: i64) -> bool:
    semantics = page.tree.parent(annotation)
    is_tex = _TEX_ENCODING.fullmatch(page.attribute(annotation, b"encoding")) is not None
    return is_tex and page.is_alone(semantics)
