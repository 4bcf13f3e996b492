"""What a page calls its boxes: the words of their tags, classes, ids and roles.

Nothing here depends on the order of an element's classes.
"""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64, u64

from ...parser.tags import KNOWN, NAMES, flags_of
from ...render.display import CALLOUT, NOTE
from .arrays import digest_of, groups_of, mixed
from .segmentation import Segmentation
from .vocabulary import KIND_KEYS, KIND_OF_NAME, KINDS_OF_ROLE, KINDS_OF_TAG, kind_bits
from .word_keys import NAME_BYTES, add_name_words, word_key

_TAG_KEYS: Final = vec[u64]([word_key(f"<{name}") for name in NAMES])
_OVERFLOW: Final = word_key("overflow", NAME_BYTES)  # `overflow-hidden` hides nothing
_CALLOUTS: Final[i64] = kind_bits("callouts")
_FOOTNOTES: Final[i64] = kind_bits("footnotes")
_ANCHOR: Final[i64] = kind_bits("anchor")
_UNSEEN: Final[i64] = kind_bits("unseen")
_LONGEST_NAME: Final = 100
_LONGEST_CLASSES: Final = 400  # a longer list is of utility classes, which name nothing
_LONGEST_ID: Final = 24  # a longer one is a heading's words, and no name


@final
class BoxNames:
    """Most boxes repeat an earlier one's name, so the words of each name are read only once."""

    def __init__(self, parts: Segmentation) -> None:
        self._layout: Final = parts.layout
        self.kinds: Final = vec[i64]([0] * parts.boxes)  # by box, its own, as bits
        # The starts and ends of the values that name a box, from `first_value[box]` on. The first
        # value is its classes, even if it has none.
        self._values = vec[i64](capacity=3 * parts.boxes)
        first_value = vec[i64]([0] * (parts.boxes + 1))
        digests = vec[i64]([0] * parts.boxes)
        for box in range(1, parts.boxes):
            digests[box] = self._find_values(box, parts.box_node[box])
            first_value[box + 1] = len(self._values)

        # A box's words run from `starts[name]` to `starts[name + 1]`, where `name` is the first
        # box with the same name. Those of its classes come first, and end at `_class_ends[name]`.
        self.name: Final = groups_of(digests)
        self.keys = vec[u64](capacity=3 * parts.boxes)
        self.starts: Final = vec[i64]([0] * (parts.boxes + 1))
        self._class_ends: Final = vec[i64]([0] * parts.boxes)
        by_name = vec[i64]([0] * parts.boxes)
        uses = vec[i64]([0] * parts.boxes)
        for box in range(1, parts.boxes):
            if self.name[box] == box:
                element = parts.box_node[box]
                by_name[box] = self._read(box, element, first_value[box], first_value[box + 1])
            self.starts[box + 1] = len(self.keys)
            self.kinds[box] |= by_name[self.name[box]]
            uses[self.name[box]] += 1

        # By name: a hash of all the words of its classes, and the one that the page uses most.
        # `comment odd` and `even comment` differ in the first, and agree in the second.
        self.classes: Final = vec[i64]([0] * parts.boxes)
        self.common_word: Final = vec[i64]([0] * parts.boxes)
        self._sum_up_classes(uses)

    def _find_values(self, box: i64, element: i64) -> i64:
        """Also returns a hash of the box's name."""
        attributes, source = self._layout.attributes, self._layout.tree.source
        digest, display = self._layout.tree.kind(element), self._layout.display(element)
        kinds = flags_of(KINDS_OF_TAG, self._layout.tag(element))
        if display & (CALLOUT | NOTE):
            kinds |= _CALLOUTS if display & CALLOUT else _FOOTNOTES
        classes: i64 = len(self._values)
        values = append(append(self._values, 0), 0)
        attributes.visit(element)
        while attributes.advance():
            start = attributes.value_start
            end = min(attributes.value_end, start + _LONGEST_NAME)
            if attributes.is_named(b"class"):
                if attributes.value_end - start <= _LONGEST_CLASSES:
                    values[classes], values[classes + 1] = start, attributes.value_end
                    digest = digest_of(source, start, attributes.value_end, digest + 1)
                continue
            if attributes.is_named(b"id"):
                kinds |= _ANCHOR
                if end - start > _LONGEST_ID:
                    continue
            elif attributes.is_named(b"role"):
                kinds |= KINDS_OF_ROLE.get(source[start:end], 0)
            elif not (attributes.is_named(b"itemprop") or attributes.is_named(b"data-testid")):
                continue
            values = append(append(values, start), end)
            digest = digest_of(source, start, end, digest)
        self._values, self.kinds[box] = values, kinds
        return digest

    def _read(self, name: i64, element: i64, first_value: i64, end_value: i64) -> i64:
        """Adds the words of a name, and returns the kinds that they stand for."""
        tree, keys = self._layout.tree, self.keys
        first: i64 = len(keys)
        for index in range(first_value, end_value, 2):
            keys = add_name_words(keys, tree.source, self._values[index], self._values[index + 1])
            if index == first_value:
                self._class_ends[name] = len(keys)
        if tree.kind(element) < KNOWN:
            keys = append(keys, _TAG_KEYS[tree.kind(element)])
        else:
            tag = tree.name(element).encode()
            keys = add_name_words(keys, tag, 0, min(len(tag), _LONGEST_NAME))
        kinds = passed = i64(0)
        end: i64 = len(keys)
        for index in range(first, end):
            passed |= _UNSEEN if keys[index] == _OVERFLOW else 0
        for index in range(first, end):
            kind = KIND_OF_NAME.get(keys[index]) - 1
            if kind >= 0 and not (kinds | passed) >> kind & 1:
                kinds |= 1 << kind
                keys = append(keys, KIND_KEYS[kind])
        self.keys = keys
        return kinds

    def _sum_up_classes(self, uses: vec[i64]) -> None:
        words = vec[i64]()
        names = vec[i64]()
        for name in range(1, i64(len(uses))):
            for index in range(self.starts[name], self._class_ends[name]):
                words, names = append(words, i64(self.keys[index])), append(names, name)
        same_word = groups_of(words)
        counts = vec[i64]([0] * len(words))
        for index in range(i64(len(words))):
            counts[same_word[index]] += uses[names[index]]
        most = vec[i64]([0] * len(uses))
        for index in range(i64(len(words))):
            name, word, count = names[index], words[index], counts[same_word[index]]
            self.classes[name] ^= mixed(word & 0xFFFFFF, u64(word)) * (count | 1) & 0xFFFFFFFFFF
            if count > most[name] or (count == most[name] and word < self.common_word[name]):
                most[name], self.common_word[name] = count, word
