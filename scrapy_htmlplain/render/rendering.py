"""An output along with the places in it that nodes and formulas came to."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i32


@final
class Rendering:
    def __init__(self, utf8: bytes, offsets: vec[i32], formulas: list[tuple[int, int]]) -> None:
        self.utf8: Final = utf8
        # By node, and one more for the end: how many bytes were written before it.
        self.offsets: Final = offsets
        # Where each formula starts and ends, with its delimiters, in bytes and in order.
        self.formulas: Final = formulas
