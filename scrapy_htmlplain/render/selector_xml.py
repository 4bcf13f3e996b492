"""Writes a tree as XML for `selector`, and lists the nodes that XML can't carry whole."""

import re
from typing import Final, final

from librt.strings import BytesWriter, write_u64_le
from librt.vecs import vec
from mypy_extensions import i64, u8, u64

from ..parser.attributes import Attributes
from ..parser.references import (
    escape_attribute,
    escape_text,
    unescaped,
    verbatim,
)
from ..parser.scanning import (
    AMPERSAND,
    DASH,
    EQUALS,
    GREATER,
    LESS,
    QUOTE,
    RETURN,
    SLASH,
    SPACE,
    WORD,
    first_hit,
    is_digit,
    is_letter,
    key_of,
    near_below,
    near_equal,
    prefix_key,
    stops_in,
    word_at,
)
from ..parser.tags import COMMENT, FIRST_TAG, LITERAL, NAMES, TEXT, local_name, tag_id
from ..parser.tree import HAS_ATTRIBUTES, Tree

_HTML: Final = tag_id("html")
_KNOWN_NAMES: Final = [name.encode() for name in NAMES]
_NOT_IN_XML: Final = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_XML_NAME: Final = re.compile("[a-z][a-z0-9._-]*")
_STAND_IN_NAME: Final = b"_"
_DEEPEST: Final = 2000  # libxml2 reads 2,048 levels. Browsers, too, flatten what is deeper
_MOST_WRITTEN: Final = 32  # attributes of one element, as each is compared with those before
_ID: Final[u64] = key_of(b"id")
_XMLNS: Final[u64] = key_of(b"xmlns")
_LOWER_CASE: Final = 0x20


def xml_text(text: str) -> str:
    """Without the characters that lxml refuses."""
    return _NOT_IN_XML.sub("", text.replace("\f", " "))


@final
class XmlWriter:
    """Unless it is `careful`, it copies the page's bytes unchecked, and the XML may be refused.

    Elements and comments have an index, by which they come in the XML. As in parsel, the root is
    one `html` element, whatever stands around the page's own.
    """

    def __init__(self, tree: Tree, careful: bool) -> None:
        # An index, the node that has its text or attributes, and how many of those were written.
        self.unfinished: Final[list[tuple[i64, i64, i64]]] = []
        self.misnamed: Final[list[tuple[i64, i64]]] = []
        self._tree: Final = tree
        self._careful: Final = careful
        self._attributes: Final = Attributes(tree)
        self._out: Final = BytesWriter()
        self._names: Final = _KNOWN_NAMES + [_xml_name(name) for name in tree.names.unknown]
        self._keys: Final = vec[u64]([0] * _MOST_WRITTEN)
        self._index: i64 = 0
        self._depth: i64 = 0

    def write(self) -> bytes:
        tree = self._tree
        self._out.write(b"<html>")
        current: i64 = 0
        for node in range(1, tree.size):
            current = self._close_before(node, current)
            kind = tree.kind(node)
            if kind >= FIRST_TAG:
                self._open(node)
                current = node
            elif kind == LITERAL:
                self._literal(node)
            elif kind < LITERAL and (current or kind == TEXT or self._index):
                self._text(tree.start(node), tree.end(node), False)
            elif kind == COMMENT:
                self._comment(node)
        self._close_before(tree.size, current)
        self._out.write(b"</html>")
        return self._out.getvalue()

    def _is_root(self, element: i64) -> bool:
        return self._tree.kind(element) == _HTML and self._tree.parent(element) == 0

    def _close_before(self, node: i64, current: i64) -> i64:
        tree, out = self._tree, self._out
        while current and node >= tree.after(current):
            if not self._is_root(current):
                if self._depth <= _DEEPEST and tree.after(current) > current + 1:
                    out.append(LESS)
                    out.append(SLASH)
                    out.write(self._names[tree.kind(current)])
                    out.append(GREATER)
                self._depth -= 1
            current = tree.parent(current)
        return current

    def _open(self, element: i64) -> None:
        tree, out = self._tree, self._out
        if self._is_root(element):
            self.unfinished.append((i64(0), element, i64(0)))
            return
        self._index += 1
        self._depth += 1
        name = self._names[tree.kind(element)]
        if name is _STAND_IN_NAME:
            self.misnamed.append((self._index, element))
        out.append(LESS)
        out.write(name)
        if tree.marks(element) & HAS_ATTRIBUTES:
            self._write_attributes(element)
        if self._depth > _DEEPEST or tree.after(element) == element + 1:
            out.append(SLASH)
        out.append(GREATER)

    def _write_attributes(self, element: i64) -> None:
        """Up to the first that must be set afterwards, so that they keep their order."""
        attributes, out = self._attributes, self._out
        written: i64 = 0
        attributes.visit(element)
        while attributes.advance():
            if self._careful or not self._write_name(written):
                self.unfinished.append((self._index, element, written))
                return
            out.append(EQUALS)
            out.append(QUOTE)
            self._text(attributes.value_start, attributes.value_end, True)
            out.append(QUOTE)
            written += 1

    def _write_name(self, written: i64) -> bool:
        source, out, keys = self._tree.source, self._out, self._keys
        start, end = self._attributes.name_start, self._attributes.name_end
        tail = max(start, end - WORD)
        key = prefix_key(source, tail, end - tail)  # the same for a repeated name
        if written == _MOST_WRITTEN or key in (_ID, _XMLNS) or not is_letter(source[start]):
            return False
        for index in range(written):
            if keys[index] == key:
                return False
        keys[written] = key
        size: i64 = len(out)
        out.append(SPACE)
        for at in range(start, end):
            byte: i64 = source[at]
            if not (is_letter(byte) or byte == DASH or is_digit(byte)):
                out.truncate(size)
                return False
            out.append(u8(byte | _LOWER_CASE))
        return True

    def _text(self, start: i64, end: i64, in_attribute: bool) -> None:
        at = start if self._careful else self._copy_plain(start, end, in_attribute)
        while at > start and self._tree.source[at - 1] == RETURN:  # or it joins a line feed
            at -= 1
            self._out.truncate(len(self._out) - 1)
        if at < end:
            text = unescaped(self._tree.source, at, end, in_attribute)
            text = xml_text(text) if self._careful else text
            if in_attribute:  # XML would turn white space into spaces
                text = escape_attribute(text).replace("\n", "&#10;").replace("\t", "&#9;")
            text = text.replace("<", "&lt;") if in_attribute else escape_text(text)
            self._out.write(text.encode())

    def _copy_plain(self, at: i64, end: i64, in_attribute: bool) -> i64:
        """Copy up to the first byte that means something else in XML, and return where it is."""
        source, out = self._tree.source, self._out
        while at < end:
            word = word_at(source, at)
            write_u64_le(out, word)
            near = near_equal(word, AMPERSAND) | near_equal(word, LESS)
            if in_attribute:
                near |= near_equal(word, QUOTE) | near_below(word, SPACE)
            else:
                near |= near_below(word, 1)
            stops = stops_in(word, near)
            if stops or at + WORD > end:
                stop = min(at + first_hit(stops), end) if stops else end
                out.truncate(i64(len(out)) - WORD + stop - at)
                return stop
            at += WORD
        return at

    def _literal(self, node: i64) -> None:
        """A script is set afterwards, which is quicker than to escape it and read it again."""
        tree = self._tree
        parent = tree.parent(node)
        is_alone = parent == node - 1 and tree.after(parent) == node + 1
        if is_alone and self._depth > 0 and self._depth <= _DEEPEST:
            self.unfinished.append((self._index, node, i64(0)))
        else:
            text = xml_text(verbatim(tree.source, tree.start(node), tree.end(node)))
            self._out.write(escape_text(text).encode())

    def _comment(self, node: i64) -> None:
        tree, out = self._tree, self._out
        raw = tree.source[tree.start(node) : tree.end(node)]
        self._index += 1
        out.write(b"<!--")
        if self._careful or b"--" in raw or raw.endswith(b"-"):
            self.unfinished.append((self._index, node, i64(0)))
        else:
            out.write(raw)
        out.write(b"-->")


def _xml_name(tag: str) -> bytes:
    name = local_name(tag)
    return name.encode() if _XML_NAME.fullmatch(name) else _STAND_IN_NAME
