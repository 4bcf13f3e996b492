"""How a node is displayed: a union of these flags, or 0 for plain text and inline elements."""

from typing import Final

WHITE_SPACE: Final = 3  # the low bits hold a mode from `inline_style`
HIDDEN: Final = 1 << 2
BLOCK: Final = 1 << 3
LINE_BREAK: Final = 1 << 4  # a line ends before it
CELL: Final = 1 << 5
ROW: Final = 1 << 6
CONTROL: Final = 1 << 7
WRAPPER: Final = 1 << 8  # a block that does not take a one-line cell off its row
CODE_BLOCK: Final = 1 << 9
REPLACED: Final = 1 << 10  # its pieces are written in place of all that it holds
LABELLED: Final = 1 << 11  # a tab panel, whose label is written above it
GAP_BEFORE: Final = 1 << 12  # a word ends before it
GAP_AFTER: Final = 1 << 13
RECAST: Final = 1 << 14  # it acts as another tag, which `Findings.tag` gives
FRAME: Final = 1 << 15  # replaced by a page of its own

# These matter only to Markdown.
SIGNATURE: Final = 1 << 16
CALLOUT: Final = 1 << 17
TITLE: Final = 1 << 18  # of a callout
LAYOUT_TABLE: Final = 1 << 19
PLAYER: Final = 1 << 20  # hidden, but it may play a video
FURNITURE: Final = 1 << 21  # a browser shows it, but Markdown has no use for it
NOTE: Final = 1 << 22  # a footnote
NOTE_MARK: Final = 1 << 23  # furniture that refers to one
FLAT_ITEM: Final = 1 << 24  # an item of a list whose nesting is not that of its elements
ITALIC_STYLE: Final = 1 << 25
BOLD_STYLE: Final = 1 << 26
STRUCK_STYLE: Final = 1 << 27
NORMAL_WEIGHT: Final = 1 << 28
EMPHASIS_STYLES: Final = ITALIC_STYLE | BOLD_STYLE | STRUCK_STYLE
EVERY_FLAG: Final = (1 << 29) - 1
