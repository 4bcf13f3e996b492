"""Recognises a *shell*: a page that is empty until its scripts have run."""

import json
import re
from typing import Final

from mypy_extensions import i64

from ..parser.attributes import Attributes
from ..parser.decoding import text_to_utf8
from ..parser.references import escape_text, unescaped
from ..parser.tags import LITERAL, TEXT, flags_of, tag_id, tag_table
from ..parser.tokenizer import parse_tree
from ..parser.tree import Tree
from ..render.display import BLOCK, HIDDEN
from ..render.layout import Layout
from ..render.rules import BROWSER

_A: Final = tag_id("a")
_NOSCRIPT: Final = tag_id("noscript")
_SCRIPT: Final = tag_id("script")
_FRAME: Final = tag_table({1: "footer header nav"})
# In characters. A page with more than this says something, whatever it is.
_LONGEST_NOTICE: Final = 500
_LONGEST_FRAME: Final = 300  # not counting its links
_LONGEST_TEASER: Final = 200
MOST_SHELL_BYTES: Final = 3 * (_LONGEST_NOTICE + _LONGEST_FRAME)

_NAMES_SCRIPTS: Final = re.compile(r"java\s?script|(?<![\w.])js\b")
_ASKS_FOR_THEM: Final = re.compile(
    r"enabl|disabl|turn\w* o[nf]|switch\w* o[nf]|(?:requires?|needs?|without) java|required"
    r"|not (?:available|support)|a[ck]tiv|attiv|abilit|inschakel|włącz|benötig|etkinle|включ"
    r"|有効|无法|启用|啟用|开启|활성화"
)
_WAITING: Final = re.compile(
    r"\W*(?:(?:loading|please wait|one moment|chargement|cargando|carregando|caricamento|laden"
    r"|wird geladen|lädt|загрузка|加载中|正在加载|読み込み中|skip to (?:main )?content)\W*)*"
)
_ARTICLE_BODY: Final = re.compile(rb'"articleBody"\s*:\s*("(?:[^"\\]++|\\.)*+")', re.DOTALL)
_MARKUP: Final = re.compile(r"</p>|<br\s*/?>|</div>", re.IGNORECASE)


def needs_scripts(tree: Tree) -> bool:
    """Whether a page has no text of its own, only scripts or a request to enable them."""
    content = shell_content(tree)
    return content is not None and content.size == 1


def shell_content(tree: Tree) -> Tree | None:
    """A shell's main content: the article in its JSON-LD, or an empty tree. None for any other."""
    scripts = [node for node in range(1, tree.size) if tree.kind(node) == _SCRIPT]
    passages = _own_passages(tree) if scripts or _may_name_scripts(tree.source) else None
    if passages is None:
        return None
    said = [text for text, in_noscript in passages if not _is_notice(text, in_noscript)]
    size = sum(len(text) for text in said if not _WAITING.fullmatch(text))
    if size > _LONGEST_TEASER:
        return None
    article = _article_body(tree, scripts)
    if len(article) > 2 * size:
        return parse_tree(text_to_utf8(_as_markup(article)))
    if not size and (len(said) < len(passages) or _any_runs(tree, scripts)):
        return parse_tree(b"")
    return None


def _may_name_scripts(source: bytes) -> bool:
    """A quick test, which spares most fragments a second reading."""
    lower = source.lower()
    return b"java" in lower or b"js" in lower


def _own_passages(tree: Tree) -> list[tuple[str, bool]] | None:
    """The lower-case text outside the site's frame, each with whether it is a `noscript`'s.

    It gives None as soon as there is too much for a shell, so an ordinary page costs little.
    """
    layout = Layout(tree, BROWSER.stylesheet)
    passages: list[tuple[str, bool]] = []
    size = frame_size = frame_end = link_end = noscript_end = block_end = i64(0)
    node: i64 = 1
    while node < tree.size:
        kind, after, display = tree.kind(node), tree.after(node), layout.display(node)
        if display & HIDDEN:
            node = after
            continue
        if flags_of(_FRAME, kind):
            frame_end = max(frame_end, after)
        elif kind == _A:
            link_end = max(link_end, after)
        elif kind in (TEXT, LITERAL) and not (node < frame_end and node < link_end):
            text = unescaped(tree.source, tree.start(node), tree.end(node), False)
            text = " ".join(text.lower().split())
            if node < frame_end:
                frame_size += len(text)
            else:
                size += len(text)
                if node < block_end and passages:
                    text = f"{passages.pop()[0]} {text}"
                passages.append((text, node < noscript_end))
                block_end = tree.size
            if size > _LONGEST_NOTICE or frame_size > _LONGEST_FRAME:
                return None
        if node >= noscript_end and (kind == _NOSCRIPT or display & BLOCK):
            block_end = 0
            if kind == _NOSCRIPT:
                noscript_end = after
        node += 1
        if node == noscript_end:
            block_end = 0
    return passages


def _is_notice(text: str, in_noscript: bool) -> bool:
    return bool(_NAMES_SCRIPTS.search(text) and (in_noscript or _ASKS_FOR_THEM.search(text)))


def _any_runs(tree: Tree, scripts: list[i64]) -> bool:
    attributes = Attributes(tree)
    return any("json" not in (attributes.get(node, b"type") or "").lower() for node in scripts)


def _article_body(tree: Tree, scripts: list[i64]) -> str:
    for script in scripts:
        if tree.after(script) > script + 1:
            found = _ARTICLE_BODY.search(tree.source, tree.start(script + 1), tree.end(script + 1))
            try:
                if found:  # templates leave line ends inside its strings
                    return str(json.loads(found[1], strict=False)).strip()
            except ValueError:
                continue
    return ""


def _as_markup(article: str) -> str:
    """Publishing tools write it as HTML, as escaped HTML, or as lines of text."""
    utf8 = text_to_utf8(article)
    text = unescaped(utf8, 0, len(utf8), True)
    if _MARKUP.search(text):
        return article if _MARKUP.search(article) else text
    return "".join([f"<p>{escape_text(line)}</p>" for line in text.splitlines() if line.strip()])
