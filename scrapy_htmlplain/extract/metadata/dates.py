"""Reads dates as people and programs write them, and gives them in ISO 8601."""

import re
from datetime import date, datetime
from typing import Final
from unicodedata import decimal

from mypy_extensions import i64

from ...parser.scanning import is_digit
from .calendars import PERSIAN_MONTHS, gregorian

# For each month, its names in European languages, Turkish, Indonesian, Arabic and Hindi.
_MONTH_NAMES: Final = """
january januar jän januari janvier janv jänner enero ene janeiro gennaio gen ianuarie január
    stycznia ledna ocak tammikuuta января січня ιανουαρίου يناير जनवरी;
february februar februari février févr fév febrero fevereiro fev febbraio februarie február lutego
    února şubat helmikuuta февраля лютого φεβρουαρίου فبراير फरवरी फ़रवरी;
march märz mär mrz mars marts maart mrt maret marzo março martie március marca března mart
    maaliskuuta марта березня μαρτίου مارس मार्च;
april avril avr abril abr aprile aprilie április kwietnia dubna nisan huhtikuuta апреля квітня
    απριλίου أبريل अप्रैल;
may mai mei maj mayo maio maggio mag május maja května mayıs toukokuuta мая травня μαΐου مايو मई;
june juni juin junio junho giugno giu iunie június czerwca června haziran kesäkuuta июня червня
    ιουνίου يونيو जून;
july juli juillet juil julio julho luglio lug iulie július lipca července temmuz heinäkuuta июля
    липня ιουλίου يوليو जुलाई;
august augusti augustus août agosto ago agustus augusztus sierpnia srpna ağustos elokuuta августа
    серпня αυγούστου أغسطس अगस्त;
september sept septembre septiembre setembro set settembre septembrie szeptember września září
    eylül syyskuuta сентября вересня σεπτεμβρίου سبتمبر सितंबर;
october oktober okt octobre octubre outubro out ottobre ott octombrie október października října
    ekim lokakuuta октября жовтня οκτωβρίου أكتوبر अक्टूबर;
november novembre noviembre novembro noiembrie listopada listopadu kasım marraskuuta ноября
    листопада νοεμβρίου نوفمبر नवंबर;
december dezember dez desember décembre déc diciembre dic dezembro dicembre decembrie grudnia
    prosince aralık joulukuuta декабря грудня δεκεμβρίου ديسمبر दिसंबर
"""  # noqa: RUF001 (Turkish has a dotless i)
# In Bengali, Thai, Persian and Hebrew, the months from January on.
_MONTH_SERIES: Final = """
জানুয়ারি ফেব্রুয়ারি মার্চ এপ্রিল মে জুন জুলাই আগস্ট সেপ্টেম্বর অক্টোবর নভেম্বর ডিসেম্বর;
มกราคม กุมภาพันธ์ มีนาคม เมษายน พฤษภาคม มิถุนายน กรกฎาคม สิงหาคม กันยายน ตุลาคม พฤศจิกายน ธันวาคม;
ژانویه فوریه مارس آوریل مه ژوئن ژوئیه اوت سپتامبر اکتبر نوامبر دسامبر;
בינואר בפברואר במרץ באפריל במאי ביוני ביולי באוגוסט בספטמבר באוקטובר בנובמבר בדצמבר
"""
_MONTHS: Final = {
    name: number
    for number, names in enumerate(_MONTH_NAMES.split(";"), 1)
    for name in [*names.split(), names.split()[0][:3]]
} | {
    name: number
    for names in _MONTH_SERIES.split(";")
    for number, name in enumerate(names.split(), 1)
}
_YEARS: Final = range(1600, 2100)

_YEAR: Final = r"(?P<year>\d{4})(?!\d)"
_DAY: Final = r"(?<![\d:])(?P<day>\d\d?)(?:st|nd|rd|th|er|º)?"
_NAME: Final = r"(?P<month>[^\s\d.,/|·•():-]{2,12})"
_FORMS: Final = [
    re.compile(form)
    for form in (
        rf"(?<![\d.]){_YEAR} ?[-/.年년] ?(?P<month>\d\d?) ?[-/.月월] ?(?P<day>\d\d?)(?!\d)",
        rf"{_DAY}[-./ ]{{0,2}}(?:de |of |tháng )?{_NAME}[-./, ]{{0,3}}(?:del? )?{_YEAR}",
        rf"{_NAME}[-./ ]{{1,2}}{_DAY}[-./, ]{{1,3}}{_YEAR}",
        rf"{_YEAR}[-. ]{{1,2}}{_NAME}[-. ]{{1,2}}{_DAY}(?!\d)",
        rf"{_DAY} tháng (?P<month>\d\d?),? (?:năm )?{_YEAR}",
    )
]
_NUMERIC: Final = re.compile(r"(?<![\d.])(\d\d?) ?([-/.]) ?(\d\d?) ?\2 ?(\d{4})(?!\d)")
_SHORT_YEAR: Final = re.compile(r"(?<![\w./])(\d\d)([./])(\d\d)\2([0-3]\d)(?!\w|[./]\d)")
# Whose writers may put the month before the day. An undeclared language could be any.
_MAY_PUT_MONTH_FIRST: Final = re.compile(r"$|en(?![-_](?:gb|au|nz|ie|in)\b)|fil|tl|zh|ja|ko")
# Full-width signs, the Arabic comma and marks of direction. Each is replaced by one character, so
# that places in the text stay as they are.
_SIGNS: Final = dict(zip("\uff0f\uff0e\uff0d\uff0c\u060c\u200e\u200f", "/.-,,  ", strict=True))
_OTHER_FORM: Final = re.compile(rf"[^\S ]|[^\D0-9]|[{''.join(_SIGNS)}]")
_MACHINE: Final = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:|\d{8}(?:T|$)")
_LONGEST: Final = 200
_FEWEST_DIGITS: Final = 5
_FIRST_OTHER_DIGIT: Final = 0x660
_THAI_WORD: Final = re.compile(r"[\u0e00-\u0e7f]")


def read_date(value: str, language: str) -> str:
    """The date in an attribute, with its time of day if that is in ISO form too; or empty."""
    if _MACHINE.match(value):
        try:
            moment = datetime.fromisoformat(value.replace(" UTC", "Z"))
        except ValueError:
            return find_date(value, language)[0]
        if _is_real(moment.date()):
            return moment.isoformat(timespec="seconds") if len(value) > 8 else str(moment.date())
    return find_date(value, language)[0]


def find_date(text: str, language: str) -> tuple[str, str, str]:
    """The first date in a short text, and the lower-case text before and after it."""
    if len(text) > _LONGEST or not _has_digits(text):
        return "", "", ""
    text = _OTHER_FORM.sub(_usual_form, text.lower())
    language = language.lower()
    found: list[tuple[int, int, str]] = []
    for form in _FORMS:
        for match in form.finditer(text):
            found.append((match.start(), match.end(), _spelled_out(match, language)))
    for match in _NUMERIC.finditer(text):
        found.append((match.start(), match.end(), _numeric(match, language)))
    for match in _SHORT_YEAR.finditer(text):
        if _is_day_first(match[2], language):
            day = _iso("20" + match[4], int(match[3]), int(match[1]), language)
            found.append((match.start(), match.end(), day))
    for start, end, day in sorted(found):
        if day:
            return day, text[:start], text[end:]
    return "", "", ""


def _usual_form(match: re.Match[str]) -> str:
    character = match[0]
    return str(decimal(character)) if character.isdecimal() else _SIGNS.get(character, " ")


def _spelled_out(match: re.Match[str], language: str) -> str:
    """For the forms whose month is beyond doubt. Its name can tell the calendar."""
    year, name, day = match["year"], match["month"], int(match["day"])
    if name in PERSIAN_MONTHS:
        return _iso(year, PERSIAN_MONTHS[name], day, "fa")
    if name.isdecimal():
        return _iso(year, int(name), day, language)
    return _iso(year, _MONTHS.get(name, 0), day, "th" if _THAI_WORD.match(name) else "")


def _has_digits(text: str) -> bool:
    """Enough for a date. Most texts have none, and this spares them the patterns."""
    digits: i64 = 0
    for at in range(len(text)):
        code: i64 = ord(text[at])
        digits += is_digit(code) or (code >= _FIRST_OTHER_DIGIT and text[at].isdecimal())
    return digits >= _FEWEST_DIGITS


def _is_day_first(separator: str, language: str) -> bool:
    """With dots, only English ever puts the month first."""
    if separator == "." and not language.startswith("en"):
        return True
    return _MAY_PUT_MONTH_FIRST.match(language) is None


def _numeric(match: re.Match[str], language: str) -> str:
    """`03/04/2024` could be either month, unless the page's language tells."""
    first, second = int(match[1]), int(match[3])
    if first > 12 or first == second or _is_day_first(match[2], language):
        return _iso(match[4], second, first, language)
    return _iso(match[4], first, second, language) if second > 12 else ""


def _iso(year: str, month: int, day: int, language: str) -> str:
    try:
        found = gregorian(int(year), month, day, language)
    except ValueError:
        return ""
    return found.isoformat() if _is_real(found) else ""


def _is_real(day: date) -> bool:
    """Programs write the year 1 or the start of 1970 for a date that they don't have."""
    return day.year in _YEARS and day not in (date(1970, 1, 1), date(1969, 12, 31))
