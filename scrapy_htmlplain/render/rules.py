"""The rules that drive the text renderer: `BROWSER`, `CLASSIC`, and any derived from them."""

from collections.abc import Iterable
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Self

from .stylesheet import Stylesheet

_TAG_SETS = ("block_tags", "inline_tags", "invisible_tags", "preformatted_tags", "textless_tags")


def _tags(names: str | Iterable[str]) -> frozenset[str]:
    return frozenset(map(str.lower, names.split() if isinstance(names, str) else names))


@dataclass(frozen=True)
class TextRules:
    """How elements turn into lines. Derive your own with `with_tags` or `dataclasses.replace`."""

    block_tags: frozenset[str]
    inline_tags: frozenset[str]
    invisible_tags: frozenset[str]
    preformatted_tags: frozenset[str]
    #: Their child elements are shown, but not text that stands directly in them.
    textless_tags: frozenset[str]
    #: Whether a tag in none of the sets is a block.
    unknown_is_block: bool
    #: Obey `hidden`, `display:none` and `white-space`.
    read_attributes: bool
    #: A line for each row with tabs between cells, instead of a line for each cell.
    table_rows: bool
    #: Put a space between touching links, buttons and labels.
    separate_controls: bool
    keep_soft_hyphens: bool
    #: Treat em spaces, ideographic spaces and the like as ordinary white space.
    collapse_wide_spaces: bool
    #: Recognise formulas, superscripts, highlighted code, panels and icons.
    read_conventions: bool = False

    def __post_init__(self) -> None:
        for name in _TAG_SETS:
            object.__setattr__(self, name, _tags(getattr(self, name)))

    def with_tags(
        self,
        block: Iterable[str] = (),
        inline: Iterable[str] = (),
        invisible: Iterable[str] = (),
        preformatted: Iterable[str] = (),
    ) -> Self:
        """These rules, with each given tag moved into the set that it is given for."""
        block, inline, invisible, preformatted = map(
            _tags, (block, inline, invisible, preformatted)
        )
        return replace(
            self,
            block_tags=self.block_tags - inline | block,
            inline_tags=self.inline_tags - block | inline,
            invisible_tags=self.invisible_tags - block - inline - preformatted | invisible,
            preformatted_tags=self.preformatted_tags | preformatted,
        )

    @cached_property
    def stylesheet(self) -> Stylesheet:
        """The rules in the form that renderers read."""
        return Stylesheet(**{field.name: getattr(self, field.name) for field in fields(TextRules)})

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name != "stylesheet"}


CLASSIC = TextRules(
    block_tags=frozenset(),
    inline_tags=_tags("""
        a abbr acronym b bdo big br button cite code dfn em i img input kbd label map object q
        samp script select small span strong sub sup textarea tt var
    """),
    invisible_tags=_tags("script style"),
    preformatted_tags=frozenset(),
    textless_tags=frozenset(),
    unknown_is_block=True,
    read_attributes=False,
    table_rows=False,
    separate_controls=False,
    keep_soft_hyphens=True,
    collapse_wide_spaces=True,
)

# https://html.spec.whatwg.org/multipage/rendering.html
BROWSER = TextRules(
    block_tags=_tags("""
        address article aside blockquote caption center dd details dialog dir div dl dt fieldset
        figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li listing main
        menu nav ol optgroup option p plaintext pre search section summary table tbody td tfoot th
        thead tr ul xmp foreignobject text mtr
    """),
    inline_tags=frozenset(),
    invisible_tags=_tags("""
        audio datalist iframe meter noembed noframes progress rp rt script style template textarea
        title video annotation annotation-xml mphantom desc metadata
    """),
    preformatted_tags=_tags("listing plaintext pre xmp"),
    textless_tags=_tags("g select svg symbol"),
    unknown_is_block=False,
    read_attributes=True,
    table_rows=True,
    separate_controls=True,
    keep_soft_hyphens=False,
    collapse_wide_spaces=False,
    read_conventions=True,
)
