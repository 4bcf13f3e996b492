"""Turns a day of the Persian or the Thai calendar into a Gregorian one."""

from datetime import date
from typing import Final

_PERSIAN_NAMES: Final = "فروردین اردیبهشت خرداد تیر مرداد شهریور مهر آبان آذر دی بهمن اسفند"
PERSIAN_MONTHS: Final = {name: number for number, name in enumerate(_PERSIAN_NAMES.split(), 1)}
_PERSIAN_YEARS: Final = range(1300, 1480)
_PERSIAN_EPOCH: Final = 226_894  # the day before the first, as an ordinal of `date`
_BUDDHIST_YEARS: Final = range(2484, 2643)  # Since 1941 they start on 1 January.
_BUDDHIST_ERA: Final = 543


def gregorian(year: int, month: int, day: int, language: str) -> date:
    """The language says which calendar a distant year is in. Raises ValueError for no such day."""
    if year in _PERSIAN_YEARS and language.startswith("fa"):
        return _from_persian(year, month, day)
    if year in _BUDDHIST_YEARS and language.startswith("th"):
        year -= _BUDDHIST_ERA
    return date(year, month, day)


def _from_persian(year: int, month: int, day: int) -> date:
    """Six months have 31 days and five have 30. The last has the rest of the year."""
    ordinal = _before_persian_year(year) + 30 * (month - 1) + min(month - 1, 6) + day
    is_in_month = 1 <= month <= 12 and 1 <= day <= (31 if month <= 6 else 30)
    if not is_in_month or ordinal > _before_persian_year(year + 1):
        raise ValueError("no such day")
    return date.fromordinal(ordinal)


def _before_persian_year(year: int) -> int:
    """Eight years in 33 are leap years."""
    return _PERSIAN_EPOCH + 365 * (year - 1) + (8 * year + 21) // 33
