"""Code spans, fences, and the language that a page's highlighter names for a block of code."""

import re
from typing import Final

from mypy_extensions import i64

from ...parser.attributes import Attributes
from ...parser.scanning import find_byte
from ...parser.tags import BLANK, tag_id
from ...parser.tree import Tree
from ..byte_runs import BACKTICK
from .escaping import run_end

_CODE: Final = tag_id("code")
_DIV: Final = tag_id("div")
_FIGURE: Final = tag_id("figure")
_MOST_WRAPPERS: Final = 3
_MOST_EXTRA_NODES: Final = 40  # in a wrapper: a caption, a button for copying

_NAME: Final = r"([a-z][a-z0-9+#._-]{0,30})(?![^\s;])"
_PLAIN_NAME: Final = re.compile(_NAME)
# The HTML standard and Prism; GitHub and Sphinx; MediaWiki; SyntaxHighlighter.
_ANYWHERE: Final = r"language-|highlight-(?:source-|text-)?|mw-highlight-lang-|brush: ?"
_WRAPPER_CLASS: Final = re.compile(rf"(?<!\S)(?:{_ANYWHERE}){_NAME}")
# Prettify, Pandoc and highlight.js. On a wrapper, `lang-en` would more likely be a human language.
_OWN_CLASS: Final = re.compile(rf"(?<!\S)(?:{_ANYWHERE}|lang[-:]|sourcecode |hljs (?!\S*-)){_NAME}")
_NO_LANGUAGE: Final = frozenset(["auto", "default", "none", "null", "undefined"])


def code_span(code: bytes) -> bytes:
    ticks = b"`" * (_longest_backtick_run(code) + 1)
    if code[0] == BACKTICK or code[-1] == BACKTICK:
        code = b" " + code + b" "
    return ticks + code + ticks


def fence_for(code: bytes) -> bytes:
    return b"`" * max(_longest_backtick_run(code) + 1, i64(3))


def _longest_backtick_run(code: bytes) -> i64:
    longest: i64 = 0
    at = find_byte(code, BACKTICK, 0)
    while at < len(code):
        end = run_end(code, at)
        longest = max(longest, end - at)
        at = find_byte(code, BACKTICK, end)
    return longest


def code_language(tree: Tree, attributes: Attributes, pre: i64) -> bytes:
    """The name given on the `code` inside, the `pre` or a close wrapper; else empty."""
    end = tree.after(pre)
    child = pre + 1
    while child < end and (tree.kind(child) == BLANK or tree.after(child) == child + 1):
        child += 1
    language = ""
    if child < end and tree.kind(child) == _CODE:
        language = _named(attributes, child, _OWN_CLASS)
    language = language or _named(attributes, pre, _OWN_CLASS)
    wrapper = pre
    for _ in range(_MOST_WRAPPERS):
        wrapper = tree.parent(wrapper)
        extra_nodes = tree.after(wrapper) - wrapper - (end - pre)
        if language or tree.kind(wrapper) not in (_DIV, _FIGURE) or extra_nodes > _MOST_EXTRA_NODES:
            break
        language = _named(attributes, wrapper, _WRAPPER_CLASS)
    return b"" if language in _NO_LANGUAGE else language.encode()


def _named(attributes: Attributes, element: i64, in_class: re.Pattern[str]) -> str:
    attributes.visit(element)
    while attributes.advance():
        found = None
        if attributes.is_named(b"class"):
            found = in_class.search(attributes.value().lower())
        elif attributes.is_named(b"data-lang") or attributes.is_named(b"data-language"):
            found = _PLAIN_NAME.fullmatch(attributes.value().lower())
        if found is not None:
            return str(found[1])
    return ""
