"""What the user asked the filter to drop."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Final

_DUPLICATE_MODES: Final = {
    **dict.fromkeys(("", "false", "0", "none"), ""),
    **dict.fromkeys(("exact", "true", "1"), "exact"),
    "near": "near",
}


@dataclass(frozen=True)
class FilterOptions:
    """False if it drops nothing. A bad value raises ValueError here, before any page is read.

    Values are taken as people type them: `True` becomes "exact", and "EN, pt-BR" ("en", "pt").
    """

    drop_duplicates: str | bool | None = ""
    min_chars: int = 0
    languages: Iterable[str] = ()

    def __post_init__(self) -> None:
        object.__setattr__(self, "drop_duplicates", _duplicate_mode(self.drop_duplicates))
        object.__setattr__(self, "languages", _language_codes(self.languages))
        if self.min_chars < 0:
            raise ValueError(f"expected 0 or more characters, not {self.min_chars}")

    def __bool__(self) -> bool:
        return bool(self.drop_duplicates or self.min_chars or self.languages)


def _duplicate_mode(given: object) -> str:
    mode = _DUPLICATE_MODES.get(str(given).lower())
    if mode is None:
        raise ValueError(f"unknown kind of duplicate {given!r}; choose from exact, near")
    if mode == "near" and not find_spec("rensa"):
        raise ValueError('near duplicates need rensa: pip install "scrapy-htmlplain[near]"')
    return mode


def _language_codes(given: Iterable[str]) -> tuple[str, ...]:
    listed = given if isinstance(given, str) else ",".join(map(str, given))
    codes = [re.split("[-_]", tag)[0] for tag in listed.lower().replace(",", " ").split()]
    for code in codes:
        if not re.fullmatch("[a-z]{2,3}", code):
            raise ValueError(f"unknown language {code!r}; give ISO 639 codes such as en,de")
    return tuple(dict.fromkeys(codes))
