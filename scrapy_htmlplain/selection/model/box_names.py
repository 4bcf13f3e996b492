"""What a page calls its boxes: the words of their tags, classes, ids and roles."""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64, u64

from ...parser.tags import KNOWN, NAMES, flags_of
from ...render.display import CALLOUT, NOTE
from .arrays import digest_of, groups_of
from .segmentation import Segmentation
from .vocabulary import KIND_KEYS, KIND_OF_NAME, KINDS_OF_ROLE, KINDS_OF_TAG, kind_bits
from .word_keys import NAME_BYTES, add_name_words, word_key

_TAG_KEYS: Final = vec[u64]([word_key(f"<{name}") for name in NAMES])
_OVERFLOW: Final = word_key("overflow", NAME_BYTES)  # `overflow-hidden` hides nothing
_CALLOUTS: Final[i64] = kind_bits("callouts")
_FOOTNOTES: Final[i64] = kind_bits("footnotes")
_ANCHOR: Final[i64] = kind_bits("anchor")
_LONGEST_VALUE: Final = 100  # utility classes run on and say little
_LONGEST_ID: Final = 24  # a longer one is a heading's words, and no name


@final
class BoxNames:
    """Most boxes repeat an earlier one's name, so the words of each name are read only once."""

    def __init__(self, parts: Segmentation) -> None:
        self._layout: Final = parts.layout
        self.kinds: Final = vec[i64]([0] * parts.boxes)  # by box, its own, as bits
        # The starts and ends of the values that name a box, from `first_value[box]` on.
        self._values = vec[i64]()
        first_value = vec[i64]([0] * (parts.boxes + 1))
        digests = vec[i64]([0] * parts.boxes)
        for box in range(1, parts.boxes):
            digests[box] = self._find_values(box, parts.box_node[box])
            first_value[box + 1] = len(self._values)

        # A box's words run from `starts[name]` to `starts[name + 1]`, where `name` is the first
        # box with the same name.
        self.name: Final = groups_of(digests)
        self.keys = vec[u64]()
        self.starts: Final = vec[i64]([0] * (parts.boxes + 1))
        by_name = vec[i64]([0] * parts.boxes)
        for box in range(1, parts.boxes):
            if self.name[box] == box:
                element = parts.box_node[box]
                by_name[box] = self._read_words(element, first_value[box], first_value[box + 1])
            self.starts[box + 1] = len(self.keys)
            self.kinds[box] |= by_name[self.name[box]]

    def _find_values(self, box: i64, element: i64) -> i64:
        """Also returns a hash of the box's name."""
        attributes, source = self._layout.attributes, self._layout.tree.source
        digest, display = self._layout.tree.kind(element), self._layout.display(element)
        kinds = flags_of(KINDS_OF_TAG, digest)
        if display & (CALLOUT | NOTE):
            kinds |= _CALLOUTS if display & CALLOUT else _FOOTNOTES
        attributes.visit(element)
        while attributes.advance():
            start = attributes.value_start
            end = min(attributes.value_end, start + _LONGEST_VALUE)
            if attributes.is_named(b"id"):
                kinds |= _ANCHOR
                if end - start > _LONGEST_ID:
                    continue
            elif attributes.is_named(b"role"):
                kinds |= KINDS_OF_ROLE.get(source[start:end], 0)
            elif not (
                attributes.is_named(b"class")
                or attributes.is_named(b"itemprop")
                or attributes.is_named(b"data-testid")
            ):
                continue
            self._values = append(append(self._values, start), end)
            digest = digest_of(source, start, end, digest)
        self.kinds[box] = kinds
        return digest

    def _read_words(self, element: i64, first_value: i64, end_value: i64) -> i64:
        """Also returns the kinds that they name."""
        tree, keys = self._layout.tree, self.keys
        first: i64 = len(keys)
        if tree.kind(element) < KNOWN:
            keys = append(keys, _TAG_KEYS[tree.kind(element)])
        else:
            tag = tree.name(element).encode()
            keys = add_name_words(keys, tag, 0, min(len(tag), _LONGEST_VALUE))
        for index in range(first_value, end_value, 2):
            keys = add_name_words(keys, tree.source, self._values[index], self._values[index + 1])
        kinds: i64 = 0
        end: i64 = len(keys)
        for index in range(first, end):
            kind = KIND_OF_NAME.get(keys[index]) - 1
            if kind >= 0 and not kinds >> kind & 1 and keys[index - 1] != _OVERFLOW:
                kinds |= 1 << kind
                keys = append(keys, KIND_KEYS[kind])
        self.keys = keys
        return kinds
