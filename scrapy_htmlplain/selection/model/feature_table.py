"""The input of a forest: a row for each block or box, and in it a byte for each named feature."""

from math import log2
from typing import Final, final

from librt.strings import BytesWriter
from librt.vecs import vec
from mypy_extensions import i64, u8, u64

TOP: Final = 255
_MIDDLE: Final = 128
_STEPS_PER_DOUBLING: Final = 4
_LOGS: Final = vec[i64]([round(_STEPS_PER_DOUBLING * log2(n + 1)) for n in range(1024)])
_SCORE_SHIFT: Final = 5  # a lexicon's 256ths of a logit become eighths


def log_scale(value: i64) -> i64:
    doublings: i64 = 0
    while value >= 1024:
        value >>= 4
        doublings += 4
    return _LOGS[max(value, i64(0))] + doublings * _STEPS_PER_DOUBLING


def quotient(part: i64, whole: i64) -> i64:
    divisor = max(whole, i64(1))
    # mypyc calls a function for a signed division.
    return i64(u64(part) // u64(divisor)) if part >= 0 else part // divisor


@final
class FeatureTable:
    """Every row gets the same features in the same order. Only training asks for their names."""

    def __init__(self, with_names: bool = False) -> None:
        self.rows: i64 = 0
        self.names: Final[list[str]] = []
        self._naming = with_names
        self._subject = ""
        self._cells: Final = BytesWriter()

    def cells(self) -> bytes:
        return self._cells.getvalue()

    def about(self, subject: str) -> None:
        """Start the names of the following features with this."""
        if self._naming:
            self._subject = subject

    def end_row(self) -> None:
        self.rows += 1
        self._naming = False

    def number(self, name: str, value: i64) -> None:
        if self._naming:
            self._name(name)
        self._cells.append(u8(min(max(value, i64(0)), i64(TOP))))

    def flag(self, name: str, bits: i64) -> None:
        self.number(name, 1 if bits else 0)

    def amount(self, name: str, value: i64) -> None:
        self.number(name, log_scale(value))

    def distance(self, name: str, value: i64) -> None:
        self.number(name, _MIDDLE + log_scale(value) - log_scale(-value))

    def percent(self, name: str, part: i64, whole: i64) -> None:
        self.number(name, quotient(part * 100, whole))

    def score(self, name: str, value: i64) -> None:
        self.number(name, _MIDDLE + (value >> _SCORE_SHIFT))

    def _name(self, name: str) -> None:
        self.names.append(f"{self._subject}.{name}")
