"""The repaired markup: elements closed, values quoted. It parses back to the same tree."""

from typing import Final, final

from librt.strings import StringWriter
from mypy_extensions import i64

from ..parser.attributes import Attributes
from ..parser.content_model import RAW_TEXT, VOID, traits
from ..parser.raw_text import comment_end, raw_text_end
from ..parser.references import decode, escape_attribute, escape_text, normalised, verbatim
from ..parser.tags import COMMENT, DECLARATION, FIRST_TAG, LITERAL, tag_id
from ..parser.tree import HAS_ATTRIBUTES, Tree

_PLAINTEXT: Final = tag_id("plaintext")  # has no end tag


def render_html(tree: Tree) -> str:
    return _HtmlRenderer(tree).render()


@final
class _HtmlRenderer:
    def __init__(self, tree: Tree) -> None:
        self.tree: Final = tree
        self.attributes: Final = Attributes(tree)
        self.out: Final = StringWriter()
        self.open_reference_at: i64 = -1  # the output's length, if it ends in something like `&am`
        self.endless = False  # whether raw text has begun that no end tag can close

    def render(self) -> str:
        tree = self.tree
        current: i64 = 0
        for node in range(1, tree.size):
            current = self.close_before(node, current)
            kind = tree.kind(node)
            if kind >= FIRST_TAG:
                self.start_tag(node)
                current = node
            elif kind > LITERAL:
                self.special(kind, verbatim(tree.source, tree.start(node), tree.end(node)))
            elif traits(tree.kind(current)) & RAW_TEXT:
                self.raw_text(node, current)
            else:
                self.text(node)
        if not self.endless:
            self.close_before(tree.size, current)
        return self.out.getvalue()

    def close_before(self, node: i64, current: i64) -> i64:
        tree = self.tree
        while current and node >= tree.after(current):
            if not traits(tree.kind(current)) & VOID and tree.kind(current) != _PLAINTEXT:
                self.out.write(f"</{tree.name(current)}>")
            current = tree.parent(current)
        return current

    def start_tag(self, element: i64) -> None:
        out = self.out
        out.write("<")
        out.write(self.tree.name(element))
        if self.tree.marks(element) & HAS_ATTRIBUTES:
            for name, value in self.attributes.all(element).items():
                out.write(" /" if name.startswith("=") else " ")  # or it would start a value
                out.write(name if value is None else f'{name}="{escape_attribute(value)}"')
        is_empty = self.tree.after(element) == element + 1
        out.write("/>" if is_empty and self.tree.kind(element) == _PLAINTEXT else ">")

    def text(self, node: i64) -> None:
        tree = self.tree
        if tree.kind(node) == LITERAL:
            self.piece(escape_text(verbatim(tree.source, tree.start(node), tree.end(node))))
            return
        # References stay as written, since the xexp tells `&eacute;` from `é`.
        raw = normalised(tree.source[tree.start(node) : tree.end(node)], b"\0")
        for piece in decode(raw).replace("<", "&lt;").split("\0"):
            self.piece(piece)

    def piece(self, markup: str) -> None:
        """Write text without letting it complete a reference, as `&am</b>p;` would."""
        if not markup:
            return
        first = markup[0]
        completes = len(self.out) == self.open_reference_at and (first.isalnum() or first in "#;")
        if completes or first == "\ufeff":  # which could be taken for a byte order mark
            markup = f"&#{ord(first)};{markup[1:]}"
        self.out.write(markup)
        if markup.rfind("&") > markup.rfind(";"):
            self.open_reference_at = len(self.out)

    def raw_text(self, node: i64, element: i64) -> None:
        tree = self.tree
        text = verbatim(tree.source, tree.start(node), tree.end(node))
        if "<" in text or tree.kind(element) == _PLAINTEXT:
            utf8 = text.encode()
            end = raw_text_end(utf8 + f"</{tree.name(element)}>".encode(), 0, tree.kind(element))
            if end > len(utf8) and node == tree.size - 1:
                self.endless = True
            elif end != len(utf8):  # only an xexp made by hand can hold its own end tag
                text = text.replace("</", "<\\/").replace("<!--", "<\\!--")
        self.out.write(text)

    def special(self, kind: i64, text: str) -> None:
        if kind == COMMENT:
            markup = f"<!--{text}-->".encode()
            _, end = comment_end(markup, 4)
            self.out.write(f"<!--{text if end == len(markup) else escape_text(text)}-->")
        else:
            self.out.write(f"<{'!' if kind == DECLARATION else '?'}{text.replace('>', '&gt;')}>")
