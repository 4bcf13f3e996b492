"""What the small elements around a post say that they are: its author, its date, or neither."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i32, i64, u64

from ...parser.tags import flags_of, tag_table
from ...render.layout import Layout
from .word_keys import NAME_BYTES, WordTable, add_name_words, word_set

PROFILE: Final = 1  # a link to a person's page
PERSON: Final = 1 << 1
NAME: Final = 1 << 2
DATE: Final = 1 << 3
OTHER_DATE: Final = 1 << 4  # of joining or of editing
DETAIL: Final = 1 << 5  # a rank, a count or a picture beside a name
SIGNATURE: Final = 1 << 6
BUTTONS: Final = 1 << 7
LINK: Final = 1 << 8
STRESSED: Final = 1 << 9
TIME: Final = 1 << 10
QUOTE: Final = 1 << 11
ATTACHMENT: Final = 1 << 12
_READ: Final = 1 << 13

_OF_TAGS: Final = tag_table(
    {
        LINK: "a",
        STRESSED: "b cite h2 h3 h4 h5 h6 strong",
        TIME | DATE: "time",
        BUTTONS: "button label select",
        QUOTE: "blockquote",
    }
)
_IN_NAMES: Final = {
    PERSON: "author autor auteur user username userinfo poster postauthor postprofile creator "
    "member byline commenter owner pseudo",
    NAME: "name username nick nickname fn displayname pseudo",
    DATE: "date time timestamp timeago datetime postdate posted created published age datum",
    OTHER_DATE: "joined joindate registered edited edit lastedit editdate modified updated extras",
    DETAIL: "rank title usertitle role badge avatar count stats score reputation location group "
    "status flair banner",
    SIGNATURE: "signature sig signatur",
    BUTTONS: "actions buttons button btn controls toolbar reactions likes like thanks vote votes "
    "share menu dropdown",
    QUOTE: "quote",
    ATTACHMENT: "attachment",
}
_IN_ADDRESSES: Final = word_set(
    "user users username userinfo member profile author people uid mitglied membre usuario "
    "utente personal",
    NAME_BYTES,
)
_LONGEST_VALUE: Final = 400


def _by_word(signs: dict[int, str]) -> WordTable:
    found: dict[str, int] = {}
    for sign, words in signs.items():
        for word in words.split():
            found[word[:NAME_BYTES]] = found.get(word[:NAME_BYTES], 0) | sign
    return WordTable(found, NAME_BYTES)


_SIGN_OF_WORD: Final = _by_word(_IN_NAMES)


@final
class PostSigns:
    """An element's attributes are read only if it is asked about, and then once."""

    def __init__(self, layout: Layout) -> None:
        self._layout: Final = layout
        self._known = vec[i32]()
        self._keys = vec[u64]()

    def of(self, element: i64) -> i64:
        if not len(self._known):
            self._known = vec[i32]([0] * self._layout.tree.size)
        if element and not self._known[element]:
            self._known[element] = i32(self._read(element) | _READ)
        return i64(self._known[element])

    def around(self, node: i64, levels: i64) -> i64:
        """The signs of a node's nearest ancestors."""
        found: i64 = 0
        for _level in range(levels):
            node = self._layout.tree.parent(node)
            found |= self.of(node)
        return found

    def _read(self, element: i64) -> i64:
        attributes = self._layout.attributes
        signs = flags_of(_OF_TAGS, self._layout.tree.kind(element))
        attributes.visit(element)
        while attributes.advance():
            start, end = attributes.value_start, attributes.value_end
            if end - start > _LONGEST_VALUE:
                continue
            if attributes.is_named(b"href"):
                signs |= PROFILE * self._in_words(_IN_ADDRESSES, start, end) | self._in_path(
                    start, end
                )
            elif attributes.is_named(b"class") or attributes.is_named(b"itemprop"):
                signs |= self._in_words(_SIGN_OF_WORD, start, end)
        return signs

    def _in_words(self, table: WordTable, start: i64, end: i64) -> i64:
        first: i64 = len(self._keys)
        keys = self._keys = add_name_words(self._keys, self._layout.tree.source, start, end)
        signs: i64 = 0
        for index in range(first, i64(len(keys))):
            signs |= table.get(keys[index])
        return signs

    def _in_path(self, start: i64, end: i64) -> i64:
        """`/u/ann`, `/@ann` and `/~ann` are people's pages too."""
        source = self._layout.tree.source
        for at in range(start, end - 2):
            if source[at] == ord("/"):
                sign = source[at + 1]
                if sign == ord("@") or sign == ord("~"):
                    return PROFILE
                if sign == ord("u") and source[at + 2] == ord("/"):
                    return PROFILE
        return 0
