"""One post, as places in its page."""

from typing import Final, final

from mypy_extensions import i64


@final
class Post:
    def __init__(self, box: i64, first: i64, text_first: i64, text_end: i64, end: i64) -> None:
        self.box = box  # which holds its text
        # Blocks. Its head runs from `first` to its text, and its tail from there to `end`.
        self.first: Final = first
        self.text_first = text_first
        self.text_end = text_end
        self.end: Final = end
        # As the page shows them, each with the node that it stands in; else empty and 0.
        self.author = ""
        self.author_node: i64 = 0
        self.is_signed = False  # whether the markup, too, says that the author is a person
        self.date = ""
        self.date_node: i64 = 0
        self.addressee_node: i64 = 0  # the name in `in reply to Ann`
