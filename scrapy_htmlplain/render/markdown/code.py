"""Code spans, fences, and the language that a page's highlighter names for a block of code."""

import re
from typing import Final

from mypy_extensions import i64

from ...parser.attributes import Attributes
from ...parser.scanning import find_byte
from ...parser.tags import flags_of, tag_id, tag_table
from ...parser.tree import Tree
from ..byte_runs import BACKTICK
from ..constructs.languages import LANGUAGES
from .escaping import run_end

_CODE: Final = tag_id("code")
_BOX: Final = 1
_AROUND_GUTTER: Final = 2
_WRAPPERS: Final = tag_table({_BOX: "div figure", _AROUND_GUTTER: "table tbody td tr"})
_MOST_WRAPPERS: Final = 8
_MOST_EXTRA_NODES: Final = 40  # in a wrapper: a caption, a button for copying

_NAME: Final = r"([a-z][a-z0-9+#._-]{0,30})(?![^\s;])"
_PLAIN_NAME: Final = re.compile(_NAME)
# The HTML standard and Prism; GitHub and Sphinx; MediaWiki; SyntaxHighlighter.
_ANYWHERE: Final = r"language-|highlight-(?:source-|text-)?|mw-highlight-lang-|brush: ?"
_WRAPPER_CLASS: Final = re.compile(rf"(?<!\S)(?:{_ANYWHERE}){_NAME}")
# And Prettify. On a wrapper, `lang-en` would more likely be a human language.
_OWN_CLASS: Final = re.compile(rf"(?<!\S)(?:{_ANYWHERE}|lang[-:]){_NAME}")
# Beside one of these, from highlight.js, Pandoc and Hexo, a class is the bare name of a language.
_HIGHLIGHTERS: Final = frozenset(["hljs", "sourcecode", "highlight"])
_DIAGRAMS: Final = frozenset(["mermaid", "plantuml"])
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


def code_language(tree: Tree, attributes: Attributes, block: i64) -> bytes:
    """The name given on the `code` inside, the block or a close wrapper; else empty."""
    language = ""
    for node in range(block + 1, min(tree.after(block), block + _MOST_EXTRA_NODES)):
        if tree.kind(node) == _CODE:
            language = _named(attributes, node, _OWN_CLASS)
            break
    language = language or _named(attributes, block, _OWN_CLASS)
    wrapper = block
    code_nodes = tree.after(block) - block
    for _ in range(_MOST_WRAPPERS):
        wrapper = tree.parent(wrapper)
        kind, nodes = flags_of(_WRAPPERS, tree.kind(wrapper)), tree.after(wrapper) - wrapper
        if language or not kind or (kind == _BOX and nodes - code_nodes > _MOST_EXTRA_NODES):
            break
        if kind == _AROUND_GUTTER:
            code_nodes = nodes
        else:
            language = _named(attributes, wrapper, _WRAPPER_CLASS)
    return b"" if language in _NO_LANGUAGE else language.encode()


def _bare_name(classes: list[str], is_own: bool) -> re.Match[str] | None:
    others = sorted(set(classes) - _HIGHLIGHTERS)
    if _HIGHLIGHTERS.isdisjoint(classes):
        names = [name for name in others if name in _DIAGRAMS]
    else:
        names = [name for name in others if name in LANGUAGES]
        if not names and is_own and len(others) == 1 and "highlight" not in classes:
            names = [name for name in others if "-" not in name]
    return _PLAIN_NAME.fullmatch(names[0]) if names else None


def _named(attributes: Attributes, element: i64, in_class: re.Pattern[str]) -> str:
    attributes.visit(element)
    while attributes.advance():
        found = None
        if attributes.is_named(b"class"):
            names = attributes.value().lower()
            found = in_class.search(names) or _bare_name(names.split(), in_class is _OWN_CLASS)
        elif attributes.is_named(b"data-syntaxhighlighter-params"):  # Confluence
            found = in_class.search(attributes.value().lower())
        elif attributes.is_named(b"data-lang") or attributes.is_named(b"data-language"):
            found = _PLAIN_NAME.fullmatch(attributes.value().lower())
        if found is not None:
            return str(found[1])
    return ""
