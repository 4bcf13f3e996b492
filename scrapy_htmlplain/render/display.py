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

# These matter only to Markdown.
SIGNATURE: Final = 1 << 12
CALLOUT: Final = 1 << 13
TITLE: Final = 1 << 14  # of a callout
LAYOUT_TABLE: Final = 1 << 15
PLAYER: Final = 1 << 16  # hidden, but it may play a video
FURNITURE: Final = 1 << 17  # a browser shows it, but Markdown has no use for it
NOTE: Final = 1 << 18  # a footnote
NOTE_MARK: Final = 1 << 19  # furniture that refers to one
