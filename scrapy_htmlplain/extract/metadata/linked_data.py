"""What a page's JSON-LD says about the page itself."""

from typing import Any, Final, final

from ...parser.references import unescaped
from ..element_text import tidy
from ..structured.json_ld import objects_in

_WORKS: Final = ("Article", "Posting", "Report", "Recipe", "Question", "HowTo")
_LICENSED_WHOLES: Final = ("Page", "WebSite", "CreativeWork", "Dataset", "Book")
_MOST_AUTHORS: Final = 100
_MOST_HEADLINES: Final = 2  # two plug-ins may word one headline differently; more are a listing


@final
class LinkedData:
    def __init__(self) -> None:
        self._things: Final[list[dict[str, Any]]] = []
        self._work: dict[str, Any] | None = None

    def add(self, things: list[dict[str, Any]]) -> None:
        for key in ("@graph", "mainEntity"):
            things += [inner for thing in things for inner in objects_in(thing.get(key))]
        self._things.extend(things)

    def work(self) -> dict[str, Any]:
        """The article, post or recipe that the page holds; empty if there is none."""
        if self._work is None:
            works = [thing for thing in self._things if _is_a(thing, _WORKS)]
            headlines = {_text(work.get("headline")) for work in works} - {""}
            self._work = works[0] if works and len(headlines) <= _MOST_HEADLINES else {}
        return self._work

    def text(self, key: str) -> str:
        return _text(self.work().get(key))

    def page_text(self, key: str) -> str:
        """What is said of the web page, as opposed to a work on it."""
        for thing in self._things:
            if key in thing and _is_a(thing, ("Page",)):
                return _text(thing[key])
        return ""

    def image(self) -> str:
        products = [thing for thing in self._things if _is_a(thing, ("Product",))]
        image = (self.work() or (products[0] if len(products) == 1 else {})).get("image")
        for given in objects_in(image)[:1]:
            named = [thing for thing in self._things if thing.get("@id", "") == given.get("@id")]
            urls = [_text(one.get("url") or one.get("contentUrl")) for one in [given, *named]]
            return next(filter(None, urls), "")
        return _text(image)

    def license(self) -> str:
        """That of the work, or of the page or site that holds it. A picture's does not count."""
        holders = [thing for thing in self._things if _is_a(thing, _LICENSED_WHOLES)]
        for thing in [self.work(), *holders]:
            given = thing.get("license")
            for named in objects_in(given)[:1]:
                given = named.get("url") or named.get("@id") or named.get("name")
            if text := _text(given):
                return text
        return ""

    def authors(self) -> list[str]:
        return self._names(self.work().get("author"))

    def site_name(self) -> str:
        names = [_text(thing.get("name")) for thing in self._things if _is_a(thing, ("WebSite",))]
        for name in names + self._names(self.work().get("publisher")):
            if name:
                return name
        return ""

    def _names(self, value: object) -> list[str]:
        named = {_text(thing.get("@id")): thing for thing in self._things if "name" in thing}
        names: list[str] = []
        for one in value[:_MOST_AUTHORS] if isinstance(value, list) else [value]:
            if isinstance(one, dict):
                one = one.get("name") or named.get(_text(one.get("@id")) or "?", {}).get("name")
            names.append(_text(one))
        return [name for name in names if name]


def _is_a(thing: dict[str, Any], endings: tuple[str, ...]) -> bool:
    kinds = thing.get("@type")
    for kind in kinds if isinstance(kinds, list) else [kinds]:
        if isinstance(kind, str) and kind.endswith(endings):
            return True
    return False


def _text(value: object) -> str:
    if isinstance(value, list) and value:
        value = value[0]
    if isinstance(value, dict):
        value = value.get("@value")
    if not isinstance(value, str):
        return ""
    utf8 = value.encode()  # publishing tools escape these strings as if they were HTML
    return tidy(unescaped(utf8, 0, len(utf8), True))
