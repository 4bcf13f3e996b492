"""TeX as text: finds it between delimiters, tells it from prices and patterns, and tidies it."""

import re
from typing import Final

from .findings import DISPLAYED_FORMULA, INLINE_FORMULA, Piece

_ENVIRONMENT: Final = "align|alignat|displaymath|eqnarray|equation|flalign|gather|multline"
# No formula runs past another of its own opening delimiters, so a search is linear. Each
# alternative starts with a plain character, which lets `re` skip ahead to it.
DELIMITED: Final = re.compile(
    rf"""
    \\[\\$]
    | \\\( (?P<round> (?:[^\\] | \\[^()])++ ) \\\)
    | \\\[ (?P<square> (?:[^\\] | \\[^][])++ ) \\\]
    | \\ (?P<environment> begin\{{(?P<name>(?:{_ENVIRONMENT})\*?)\}}
        (?:(?!\\(?:begin|end)\{{(?P=name)\}}).)++ \\end\{{(?P=name)\}} )
    | \$ (?<!\$\$) \$ (?P<double> (?:[^$\\]++ | \\. | \$(?!\$))++ ) \$\$ (?!\$)
    | \$ (?<![$A-Za-z0-9]\$) (?!\s) (?P<single> (?:[^$\\]++ | \\.)++ ) (?<!\s) \$ (?![$0-9])
    """,
    re.VERBOSE | re.DOTALL,
)
_COMMANDS: Final = """
    alpha beta gamma delta epsilon theta lambda mu pi rho sigma tau phi omega Gamma Delta Sigma
    Omega approx cdot cdots cos dots equiv exp frac ge geq in infty int ldots le left leq lim ln log
    nabla ne neq partial pm prod rightarrow sim sin sqrt subset subseteq sum times to
"""
# What neither prose nor a file's path has.
SURELY_TEX: Final = re.compile(
    rf"\\(?:{'|'.join(_COMMANDS.split())})(?![A-Za-z\\.])|\\[A-Za-z]{{2,20}}\{{|[\w)}}][\^_]\{{"
)
_LIKE_ALGEBRA: Final = re.compile(
    r"\\[A-Za-z]{2}|[\w)}|\]]\s?[\^=<>+]\s?[-\w({\\]|(?<![A-Za-z])[A-Za-z](?:_\w\b|\(\w)|^\s*\w\s*$"
)
# Regular expressions escape brackets too, as in `\(a+b\)`, but seldom around these.
_UNLIKE_PATTERN: Final = re.compile(
    r"\\[A-Za-z]{2}|[\w)}|]\^[\w({]|(?<![A-Za-z])[A-Za-z](?:_\w\b|\(\w\)|[=<>]\w\b)"
    r"|\w [=<>+] [-\w(]|^[A-Za-z]$"
)
_REPEATED: Final = re.compile(r"[*+]|\\[{+?|1-9]")  # what follows a group
_WORD: Final = re.compile(r"(?<![\\\w{])[^\W\d_]{3}")
_NUMBER: Final = re.compile(r"[\d.,% ]*")
_COMMENT: Final = re.compile(r"(\\.)|%[^\n]*+(\n)?")
_GAPS: Final = re.compile("[\\s\0-\x1f\ufffe\uffff]+")
_STYLE: Final = re.compile(r"\{\\(?:display|text|script)style\b(.*)\}")
# `\text{if $x$}` can stand between `$$`s, but not between `$`s.
_PAIRED_IN_TEXT: Final = re.compile(r"(?!\$)(?:[^$\\]++|\\.|\$(?:[^$\\]|\\.)++\$(?=[^$]))++")
_INNER_DOLLARS: Final = re.compile(r"(\\.)|\$((?:[^$\\]|\\.)++)\$|\$")


def is_formula(found: re.Match[str], expected: bool) -> bool:
    """Whether a match of `DELIMITED` is one. It is `expected` on a page that typesets formulas."""
    if found.lastgroup is None:
        return False
    tex = found[found.lastgroup]
    if found.lastgroup == "environment" or SURELY_TEX.search(tex):
        return True
    if found.lastgroup in ("round", "square"):
        if not expected and _REPEATED.match(found.string, found.end()):
            return False
        return expected or _UNLIKE_PATTERN.search(tex) is not None
    if _WORD.search(tex) and not (expected and _LIKE_ALGEBRA.search(tex)):
        return False  # `$5 in cash or 6$`
    return _LIKE_ALGEBRA.search(tex) is not None or (expected and any(map(str.isalnum, tex)))


def is_prose(text: str) -> bool:
    """Whether text that has no delimiters is words, whatever the class around it says."""
    return _WORD.search(text) is not None and _LIKE_ALGEBRA.search(text) is None


def is_bare_tex(text: str) -> bool:
    """Whether text that has no delimiters is a formula, and not words, a number or a price."""
    if SURELY_TEX.search(text):
        return True
    return text.isascii() and "$" not in text and not is_prose(text) and not _NUMBER.fullmatch(text)


def delimited_formula(found: re.Match[str], displayed: bool) -> Piece | None:
    group = found.lastgroup or ""
    tex = found[0] if group == "environment" else found[group]
    return _piece(tex, displayed or group not in ("round", "single"))


def formula(source: str, displayed: bool) -> Piece | None:
    """From TeX with or without its delimiters. None if it is empty."""
    source = source.strip()
    found = DELIMITED.fullmatch(source)
    if found is not None and found.lastgroup is not None:
        return delimited_formula(found, displayed)
    if source.count("$") == 2 and source[0] == source[-1] == "$":  # `$ x $`
        source = source[1:-1]
    return _piece(source, displayed)


def _piece(tex: str, displayed: bool) -> Piece | None:
    """On one line, and with no `$` that would end it."""
    if "%" in tex:
        tex = _COMMENT.sub(_without_comment, tex)
    tex = _GAPS.sub(" ", tex).strip()
    styled = _STYLE.fullmatch(tex)  # MediaWiki wraps every formula so
    if styled is not None and _is_balanced(styled[1]):
        tex = styled[1].strip()
    if "$" in tex and not (displayed and _PAIRED_IN_TEXT.fullmatch(tex)):
        tex = _INNER_DOLLARS.sub(_without_dollars, tex)
    if (len(tex) - len(tex.rstrip("\\"))) % 2:  # what is left of `\ ` would escape the closing `$`
        tex += ","
    return Piece(DISPLAYED_FORMULA if displayed else INLINE_FORMULA, tex) if tex else None


def _without_comment(found: re.Match[str]) -> str:
    return " " if found[2] else found[0]


def _without_dollars(found: re.Match[str]) -> str:
    return found[1] or (f"\\({found[2]}\\)" if found[2] else "\\$")


def _is_balanced(tex: str) -> bool:
    depth = 0
    for brace in re.findall(r"\\.|[{}]", tex):
        depth += int(brace == "{") - int(brace == "}")
        if depth < 0:
            return False
    return depth == 0
