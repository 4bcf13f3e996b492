"""What the user asked the filter to drop."""

from collections.abc import Iterable
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Final

from scrapy_htmlplain.language import known_languages, language_code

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
    obey_opt_outs: bool = False

    def __post_init__(self) -> None:
        object.__setattr__(self, "drop_duplicates", _duplicate_mode(self.drop_duplicates))
        object.__setattr__(self, "languages", _language_codes(self.languages))
        if self.min_chars < 0:
            raise ValueError(f"expected 0 or more characters, not {self.min_chars}")

    def __bool__(self) -> bool:
        return bool(self.drop_duplicates or self.min_chars or self.languages or self.obey_opt_outs)


def _duplicate_mode(given: object) -> str:
    mode = _DUPLICATE_MODES.get(str(given).lower())
    if mode is None:
        raise ValueError(f"unknown kind of duplicate {given!r}; choose from exact, near")
    if mode == "near" and not find_spec("rensa"):
        raise ValueError('near duplicates need rensa: pip install "scrapy-htmlplain[near]"')
    return mode


def _language_codes(given: Iterable[str]) -> tuple[str, ...]:
    listed = given if isinstance(given, str) else ",".join(map(str, given))
    tags = listed.replace(",", " ").split()
    try:
        known = known_languages() if tags else frozenset()
    except ImportError as error:
        raise ValueError(str(error)) from None
    for tag in tags:
        if language_code(tag) not in known:
            raise ValueError(f"unknown language {tag!r}; choose from {', '.join(sorted(known))}")
    return tuple(dict.fromkeys(filter(None, map(language_code, tags))))
