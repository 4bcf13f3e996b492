"""Converts MathML to TeX. Each element becomes a sequence of TeX and of its children."""

import re
from typing import Final

from mypy_extensions import i64

from ...parser.tags import local_name
from .findings import Findings
from .tex_symbols import (
    FUNCTIONS,
    IN_TEXT,
    INVISIBLE_OPERATORS,
    OVER,
    SYMBOLS,
    TAKE_LIMITS,
    UNDER,
    VARIANTS,
)

Part = str | int  # TeX, or a node that is still to be converted

_TOKENS: Final = frozenset(["mi", "mn", "mo", "ms", "mtext", "ci", "cn", "csymbol"])
_UNSEEN: Final = frozenset(["annotation", "annotation-xml", "mphantom", "none"])
# A digit stands for that child.
_PATTERNS: Final[dict[str, list[Part]]] = {
    "mfrac": ["\\frac{", 0, "}{", 1, "}"],
    "mroot": ["\\sqrt[", 1, "]{", 0, "}"],
    "msub": [0, "_{", 1, "}"],
    "msup": [0, "^{", 1, "}"],
    "msubsup": [0, "_{", 1, "}^{", 2, "}"],
    "munder": ["\\underset{", 1, "}{", 0, "}"],
    "mover": ["\\overset{", 1, "}{", 0, "}"],
    "munderover": ["\\underset{", 1, "}{\\overset{", 2, "}{", 0, "}}"],
    "maction": [0],
    "semantics": [0],
}
_WITHOUT_BAR: Final[list[Part]] = ["{", 0, "\\atop ", 1, "}"]
_AS_SCRIPTS: Final = {"munder": "msub", "mover": "msup", "munderover": "msubsup"}
_SCRIPTS: Final = frozenset(_AS_SCRIPTS.values())
# What comes before, between and after the children.
_SEQUENCES: Final = {
    "msqrt": ("\\sqrt{", "", "}"),
    "mtable": ("\\begin{matrix}", " \\\\ ", "\\end{matrix}"),
    "mtr": ("", " & ", ""),
    "mlabeledtr": ("", " & ", ""),
    "mspace": ("\\,", "", ""),
}
_ENCLOSURES: Final = {"box": "\\boxed{", "radical": "\\sqrt{", "top": "\\overline{"}
_OPERATORS: Final = {
    "plus": "+",
    "minus": "-",
    "times": "\\times",
    "divide": "/",
    "power": "^",
    "eq": "=",
    "neq": "\\neq",
    "lt": "<",
    "gt": ">",
    "leq": "\\leq",
    "geq": "\\geq",
}
_ENDS_IN_COMMAND: Final = re.compile(r"\\[A-Za-z]+$")
_MOST_SIGN_NODES: Final = 8
_NO_THICKNESS: Final = re.compile(r"0+(?:\.0*)?[a-z%]*")


def _joined(parts: list[str]) -> str:
    """With a space where a letter would run into the command before it."""
    out: list[str] = []
    for part in parts:
        if part:
            if out and part[0].isalpha() and _ENDS_IN_COMMAND.search(out[-1]):
                out.append(" ")
            out.append(part)
    return "".join(out)


def symbols(text: str) -> str:
    if text in FUNCTIONS:
        return "\\" + text
    return _joined([SYMBOLS.get(sign, sign) for sign in text if sign not in INVISIBLE_OPERATORS])


class MathmlConverter:
    def __init__(self, page: Findings) -> None:
        self.page: Final = page

    def convert(self, math: i64) -> str:
        out: list[str] = []
        pending: list[Part] = [math]
        while pending:
            part = pending.pop()
            if isinstance(part, str):
                out.append(part)
            else:
                pending.extend(reversed(self.parts(part)))
        return _joined(out)

    def name(self, element: i64) -> str:
        return local_name(self.page.tree.name(element))

    def children(self, element: i64, name: str) -> list[i64]:
        return self.page.children(element)

    def characters(self, element: i64) -> str:
        return self.page.text_in(element)

    def has_bar(self, fraction: i64) -> bool:
        return not _NO_THICKNESS.fullmatch(self.page.attribute(fraction, b"linethickness"))

    def sign(self, element: i64) -> str:
        """The text of a token, or of a row that holds just one."""
        if self.page.tree.after(element) - element > _MOST_SIGN_NODES:
            return ""
        return self.characters(element).strip().strip(INVISIBLE_OPERATORS)

    def parts(self, node: i64) -> list[Part]:
        name = self.name(node)
        if name in _TOKENS:
            return [self.token(node, name)]
        if name in _UNSEEN:
            return []
        children = self.children(node, name)
        if name in _PATTERNS:
            return self.by_pattern(node, name, children)
        if name == "mmultiscripts" and children:
            return self.multiscripts(children)
        if name == "apply" and children:
            return self.application(node, children)
        before, between, after = self.sequence(node, name)
        if not children:
            return [before, symbols(self.characters(node).strip()), after]
        return [before, *_separated(children, between), after]

    def token(self, element: i64, name: str) -> str:
        text = self.characters(element)
        if name in ("mtext", "ms"):
            words = "".join([IN_TEXT.get(sign, sign) for sign in text])
            return f"\\text{{{words}}}" if text.strip() else "\\ " if text else ""
        text = text.strip()
        tex = symbols(text)
        variant = VARIANTS.get(self.page.attribute(element, b"mathvariant"))
        if variant is None and len(text) > 1 and text.isalpha() and text not in FUNCTIONS:
            variant = "\\mathrm" if name == "mi" else "\\operatorname"
        return tex if variant is None else f"{variant}{{{tex}}}"

    def sequence(self, element: i64, name: str) -> tuple[str, str, str]:
        attributes = self.page.attributes
        if name == "mfenced":
            given = attributes.all(element)
            return (
                symbols(given.get("open", "(") or ""),
                symbols((given.get("separators", ",") or "").strip()[:1]),
                symbols(given.get("close", ")") or ""),
            )
        if name == "menclose":
            notation = self.page.attribute(element, b"notation")
            return "\\cancel{" if "strike" in notation else _ENCLOSURES.get(notation, "{"), "", "}"
        return _SEQUENCES.get(name, ("", "", ""))

    def by_pattern(self, element: i64, name: str, children: list[i64]) -> list[Part]:
        if name in ("mover", "munder") and len(children) == 2:
            accent = (OVER if name == "mover" else UNDER).get(self.sign(children[1]))
            if accent is not None:
                return [accent + "{", children[0], "}"]
        if name in _AS_SCRIPTS and children and self.sign(children[0]) in TAKE_LIMITS:
            name = _AS_SCRIPTS[name]
        pattern = _PATTERNS[name]
        if name == "mfrac" and not self.has_bar(element):
            pattern = _WITHOUT_BAR
        elif name in _SCRIPTS and not (children and self.name(children[0]) in _TOKENS):
            pattern = ["{", 0, "}", *pattern[1:]]
        return [
            part if isinstance(part, str) else children[part] if part < len(children) else ""
            for part in pattern
        ]

    def multiscripts(self, children: list[i64]) -> list[Part]:
        """A base, pairs of a subscript and a superscript, `mprescripts`, and more pairs."""
        after: list[Part] = []
        before: list[Part] = []
        side, is_subscript = after, True
        for child in children[1:]:
            if self.name(child) == "mprescripts":
                side, is_subscript = before, True
                side.append("{}")
                continue
            if self.name(child) != "none":
                side.extend(["_{" if is_subscript else "^{", child, "}"])
            is_subscript = not is_subscript
        return [*before, children[0], *after]

    def application(self, element: i64, children: list[i64]) -> list[Part]:
        """Content MathML: an operator and its operands."""
        name, operands = self.name(children[0]), children[1:]
        operator = _OPERATORS.get(name)
        if operator is None:
            head: Part = children[0]
            if name not in _TOKENS and name != "apply":
                head = "\\" + name if name in FUNCTIONS else f"\\operatorname{{{name}}}"
            return [head, "(", *_separated(operands, ","), ")"]
        if len(operands) == 1:
            parts: list[Part] = [operator, operands[0]]
        else:
            parts = ["{", *_separated(operands, f"}}{operator}{{"), "}"]
        is_operand = self.name(self.page.tree.parent(element)) == "apply"
        return ["(", *parts, ")"] if is_operand else parts


def _separated(children: list[i64], between: str) -> list[Part]:
    parts: list[Part] = []
    for child in children:
        parts.extend([between, child])
    return parts[1:]
