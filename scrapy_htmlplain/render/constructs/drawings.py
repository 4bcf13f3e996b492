"""Reads TeX back from the boxes that MathJax or KaTeX drew, for pages that carry nothing better."""

import re
from typing import Final, final
from unicodedata import normalize

from mypy_extensions import i64

from .findings import Findings
from .mathml import MathmlConverter, Part, symbols
from .tex_symbols import OVER

_MATHML: Final = frozenset(
    """math mfrac mi mn mo mover mphantom mroot mrow mspace msqrt mstyle msub msubsup msup mtable
    mtd mtext mtr munder munderover texatom""".split()  # noqa: SIM905
)
_GLYPH: Final = re.compile(r"(?:^|mjx-c)([0-9A-F]{2,4}|1[0-9A-F]{4})\b")
_ITALICS: Final = re.compile("[\u210e\U0001d434-\U0001d467\U0001d6e2-\U0001d71b]")
_LOWERED: Final = re.compile(r"translate\([^,)]*, ?-")
# By KaTeX's class and the number of rows that it stacks, from the bottom up. A digit is a row.
_STACKS: Final[dict[tuple[str, int], list[Part]]] = {
    ("mfrac", 3): ["\\frac{", 2, "}{", 0, "}"],
    ("mfrac", 2): ["{", 1, "\\atop ", 0, "}"],
    ("msupsub", 2): ["_{", 0, "}^{", 1, "}"],
    ("msupsub", 1): ["^{", 0, "}"],
    ("sub", 1): ["_{", 0, "}"],
    ("sqrt", 2): ["\\sqrt{", 0, "}"],
    ("overline", 2): ["\\overline{", 0, "}"],
    ("op-limits", 3): [1, "_{", 0, "}^{", 2, "}"],
    ("op-limits", 2): [1, "_{", 0, "}"],
}
_KATEX_SIGNS: Final = {"\ue020": "\\not"}


def drawing_to_tex(page: Findings, element: i64) -> str:
    if page.first_child(element) == 0:
        return ""
    is_katex = any(name.startswith("katex") for name in page.classes(element))
    return (_KatexReader(page) if is_katex else _MathjaxReader(page)).convert(element)


@final
class _MathjaxReader(MathmlConverter):
    """Its HTML and SVG keep MathML's names, among other boxes and in the order of drawing."""

    def name(self, element: i64) -> str:
        tag = self.page.tree.name(element)
        name = self.page.attribute(element, b"data-mml-node").lower() or tag.removeprefix("mjx-")
        is_box = (
            tag == "mjx-munder" and self.page.tree.name(self.page.tree.parent(element)) == "mjx-box"
        )
        return name if name in _MATHML and not is_box else ""

    def has_bar(self, fraction: i64) -> bool:
        page = self.page
        if page.tree.name(fraction) == "g":
            return any(page.tree.name(part) == "rect" for part in page.children(fraction))
        return not page.attributes.seek(page.first_child(fraction), b"atop")

    def children(self, element: i64, name: str) -> list[i64]:
        tree = self.page.tree
        found: list[i64] = []
        node = element + 1
        while node < tree.after(element):
            if tree.is_element(node) and self.name(node):
                found.append(node)
            elif tree.name(node) != "mjx-surd":
                node += 1
                continue
            node = tree.after(node)
        if tree.name(element) == "g":
            return self._in_svg_order(name, found)
        if len(found) > 1 and (name == "mroot" or tree.name(tree.parent(found[0])) == "mjx-over"):
            return [*found[1:], found[0]]  # what is on top is drawn first
        return [found[0], found[2], found[1]] if _has_two_scripts(name, found) else found

    def _in_svg_order(self, name: str, found: list[i64]) -> list[i64]:
        if name == "msqrt":
            return found[:-1]  # without the root's sign
        if _has_two_scripts(name, found):
            is_lowered = _LOWERED.search(self.page.attribute(found[1], b"transform")) is not None
            return found if is_lowered else [found[0], found[2], found[1]]
        return found

    def characters(self, element: i64) -> str:
        page = self.page
        text = page.text_in(element).strip()
        if not text:
            for node in range(element + 1, page.tree.after(element)):
                glyph = _GLYPH.search(
                    page.attribute(node, b"data-c") or page.attribute(node, b"class")
                )
                code = int(glyph[1], 16) if glyph is not None else 0
                text += chr(code) if code and (code == 0xA0 or chr(code).isprintable()) else ""
        return _ITALICS.sub(_upright, text)


def _has_two_scripts(name: str, children: list[i64]) -> bool:
    return name in ("msubsup", "munderover") and len(children) == 3


def _upright(letter: re.Match[str]) -> str:
    return normalize("NFKC", letter[0])


@final
class _KatexReader(MathmlConverter):
    """It stacks the parts of fractions and scripts in a `vlist`."""

    def parts(self, node: i64) -> list[Part]:
        page, tree = self.page, self.page.tree
        if page.is_words(node):
            text = page.leaf_text(node)
            return [_KATEX_SIGNS.get(text) or symbols(text)]
        if not tree.is_element(node) or tree.name(node) == "svg":
            return []
        classes = self._classes(node)
        if "text" in classes:
            return [self.token(node, "mtext")]
        if "mtable" in classes:
            return self._matrix(node)
        parts = self._stack(node, classes)
        child = node + 1
        if not parts:
            while child < tree.after(node):
                parts.append(child)
                child = tree.after(child)
        return parts

    def _classes(self, element: i64) -> list[str]:
        return [name.removeprefix("katex-") for name in self.page.classes(element)]

    def _rows(self, element: i64) -> list[i64]:
        page = self.page
        table = page.first_child(element)
        if table and "root" in self._classes(table):
            table = page.next_sibling(table)
        if not table or "vlist-t" not in page.classes(table):
            return []
        row = page.first_child(table)
        stack = page.first_child(row) if row else i64(0)
        return page.children(stack) if stack else []

    def _stack(self, element: i64, classes: list[str]) -> list[Part]:
        rows = self._rows(element)
        if not rows:
            return []
        first = self.page.first_child(element)
        first_classes = self._classes(first)
        if "accent" in classes and len(rows) == 2:
            return [OVER.get(self.sign(rows[1]), "\\vec") + "{", rows[0], "}"]
        if "root" in first_classes:
            return ["\\sqrt[", first, "]{", rows[0], "}"]
        if "msupsub" in classes and len(rows) == 1 and "vlist-t2" in first_classes:
            classes = ["sub"]  # it reaches below the baseline
        for name in classes:
            pattern = _STACKS.get((name, len(rows)))
            if pattern is not None:
                return [part if isinstance(part, str) else rows[part] for part in pattern]
        return []

    def _matrix(self, element: i64) -> list[Part]:
        """It is drawn column by column."""
        lines: list[list[Part]] = []
        for column in self.page.children(element):
            for index, cell in enumerate(self._rows(column)):
                if index == len(lines):
                    lines.append([" \\\\ ", cell])
                else:
                    lines[index].extend([" & ", cell])
        cells = [part for line in lines for part in line]
        return ["\\begin{matrix}", *cells[1:], "\\end{matrix}"]
