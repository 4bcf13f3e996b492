"""The construct that each tag is written as, and the switches that turn constructs off."""

from typing import Final, final

from mypy_extensions import i64

from ...parser.tags import tag_table
from .marks import BOLD, ITALIC, STRUCK

# Roles are bits. The first three are the marks of emphasis.
_EMPHASIS: Final = ITALIC | BOLD | STRUCK
CODE_SPAN: Final = 8
ANCHOR: Final = 16
PICTURE: Final = 32
CHECKBOX: Final = 64
INLINE: Final = 127
HEADING: Final = 1 << 7
LIST: Final = 1 << 8
ITEM: Final = 1 << 9
QUOTE: Final = 1 << 10
FENCE: Final = 1 << 11
TABLE: Final = 1 << 12
RULE: Final = 1 << 13
PARAGRAPH: Final = 1 << 14
FOOTNOTE: Final = 1 << 15
ROLES: Final = tag_table(
    {
        ITALIC: "em i",
        BOLD: "b strong",
        STRUCK: "del s strike",
        CODE_SPAN: "code kbd samp tt",
        ANCHOR: "a",
        PICTURE: "img",
        CHECKBOX: "input",
        HEADING: "h1 h2 h3 h4 h5 h6",
        LIST: "dir menu ol ul",
        ITEM: "li",
        QUOTE: "blockquote",
        TABLE: "table",
        RULE: "hr",
        PARAGRAPH: "p",
    }
)


@final
class Switches:
    """Which constructs to write. One that is off leaves its text."""

    def __init__(
        self,
        headings: object,
        lists: object,
        quotes: object,
        emphasis: object,
        code: object,
        tables: object,
        links: object,
        images: object,
        footnotes: object = True,
    ) -> None:
        self.roles: Final[i64] = (
            (HEADING if headings else 0)
            | (LIST | ITEM | CHECKBOX if lists else 0)
            | (QUOTE if quotes else 0)
            | (_EMPHASIS if emphasis else 0)
            | (CODE_SPAN | FENCE if code else 0)
            | (TABLE if tables else 0)
            | (ANCHOR if links else 0)
            | (PICTURE if images else 0)
            | (FOOTNOTE if footnotes else 0)
            | RULE
            | PARAGRAPH
        )
