"""What an element's tag and attributes suggest that it is for."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i32, i64

from ...parser.attributes import Attributes
from ...parser.scanning import HASH, find_byte_before, matches
from ...parser.tags import flags_of, tag_id, tag_table
from ...parser.tree import Tree

AUTHOR: Final = 1
NAME: Final = 2
PROFILE: Final = 4  # a link to a person's page
USER: Final = 8
DATE: Final = 16
PUBLISHED: Final = 32
MODIFIED: Final = 64
TIME: Final = 128  # a `time` element
ASIDE: Final = 256  # about something other than the page's own text
COMMENT: Final = 512
NOT_NAME: Final = 1024
HEADING: Final = 2048
LINK: Final = 4096
CARD: Final = 8192
TITLE: Final = 1 << 14
LOGO: Final = 1 << 15
ARTICLE: Final = 1 << 16
DETAILS: Final = 1 << 17  # a post's line of author, date and categories
FOOTER: Final = 1 << 18
_CONTACT_CARD: Final = 1 << 19  # `vcard`, which is no teaser's card
PERSON: Final = AUTHOR | PROFILE | USER
INNER_LINK: Final = 1 << 20  # a link to a section
EVENT_DATE: Final = 1 << 21  # of a birth or the like
_NOT_AUTHOR: Final = 1 << 22
_KNOWN: Final = 1 << 23

ARTICLE_TAG: Final = tag_id("article")
# A larger element's class names describe a layout or a whole post, as in `has-sidebar`.
_MOST_BOX_NODES: Final = 60
_MOST_ANCESTORS: Final = 12

_OF_TAGS: Final = tag_table(
    {
        DATE | TIME: "time",
        ASIDE: "aside nav blockquote figcaption select dialog",
        FOOTER: "footer",
        NOT_NAME: "label time",
        HEADING: "h1 h2 h3 h4 h5 h6",
        LINK: "a",
        ARTICLE: "article",
    }
)
_LIKE_AUTHOR: Final = "authoring authoris authorit authoriz autoris autoriz"
_IN_NAMES: Final = {
    _NOT_AUTHOR: _LIKE_AUTHOR,
    EVENT_DATE: "bday birthdate birth-date deathdate death-date startdate enddate dtstart dtend",
    AUTHOR: "author autor auteur byline by-line writer written creator contributor posted-by "
    "verfasser firma signature",
    NAME: "name",
    USER: "username user-name user-details user-info poster nickname",
    DATE: "date time posted datum fecha",
    PUBLISHED: "publish created pubdate",
    MODIFIED: "updated modified edited lastmod",
    ASIDE: "related sidebar testimonial review recommend quote caption credit popular",
    FOOTER: "footer",
    COMMENT: "comment kommentar",
    _CONTACT_CARD: "vcard author-card author_card authorcard",
    NOT_NAME: "categor avatar role job position breadcrumb share social label",
    CARD: "card teaser event product",
    TITLE: "title titel titre titul headline",
    LOGO: "logo brand site-title sitetitle site-name sitename blog-title masthead",
    DETAILS: "meta info submitted dateline",
}
_IN_LINKS: Final = {
    _NOT_AUTHOR: _LIKE_AUTHOR,
    PROFILE: "author autor auteur contributor writer /people/ /staff/ /team/ /by/ "
    "/redak /journalist",
    USER: "/user /member /profile /u/ /@",
    NOT_NAME: "/categor /tag",
}


@final
class Stems:
    """Finds any of some lower-case stems in a span, by their first two letters."""

    def __init__(self, stems: dict[int, str]) -> None:
        self._starts: Final = vec[i32]([0] * 1024)
        self._groups: Final[list[list[tuple[bytes, int]]]] = [[]]
        for hint, names in stems.items():
            for stem in names.encode().split():
                slot = _slot(stem, 0)
                if not self._starts[slot]:
                    self._starts[slot] = len(self._groups)
                    self._groups.append([])
                self._groups[self._starts[slot]].append((stem, hint))

    def hints(self, source: bytes, start: i64, end: i64) -> i64:
        found: i64 = 0
        for at in range(start, end - 1):
            group = self._starts[_slot(source, at)]
            if group:
                for stem, hint in self._groups[group]:
                    if matches(source, at, stem):
                        found |= hint
        return found


def _slot(source: bytes, at: i64) -> i64:
    return (i64(source[at]) & 31) << 5 | i64(source[at + 1]) & 31


_NAME_STEMS: Final = Stems(_IN_NAMES)
_LINK_STEMS: Final = Stems(_IN_LINKS)
_NAMING: Final = (b"class", b"id", b"itemprop", b"rel", b"property", b"data-testid", b"data-hook")


@final
class Hints:
    """Each element's attributes are read once at most, and only if it is asked about."""

    def __init__(self, tree: Tree) -> None:
        self._tree: Final = tree
        self._attributes: Final = Attributes(tree)
        self._known: Final = vec[i32]([0] * tree.size)

    def of(self, element: i64) -> i64:
        if element and not self._known[element]:
            self._known[element] = i32(self._read(element) | _KNOWN)
        return i64(self._known[element])

    def around(self, element: i64) -> i64:
        """The hints of an element and its ancestors."""
        tree = self._tree
        found = self.of(element)
        for _level in range(_MOST_ANCESTORS):
            element = tree.parent(element)
            is_box = tree.after(element) - element <= _MOST_BOX_NODES
            found |= self.of(element) if is_box else flags_of(_OF_TAGS, tree.kind(element))
        return found

    def _read(self, element: i64) -> i64:
        attributes = self._attributes
        hints = flags_of(_OF_TAGS, self._tree.kind(element))
        attributes.visit(element)
        while attributes.advance():
            start, end = attributes.value_start, attributes.value_end
            if attributes.is_named(b"href"):
                hints |= _LINK_STEMS.hints(attributes.source, start, end)
                is_inner = find_byte_before(attributes.source, HASH, start, end) < end - 1
                hints |= INNER_LINK * i64(is_inner)
            for name in _NAMING:
                if attributes.is_named(name):
                    hints |= _NAME_STEMS.hints(attributes.source, start, end)
        if hints & _NOT_AUTHOR:
            hints &= ~(AUTHOR | PROFILE)
        return hints & ~CARD if hints & _CONTACT_CARD else hints
