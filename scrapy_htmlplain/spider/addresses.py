"""Takes a URL apart into the words by which the spider judges it."""

import re
from typing import Final, NamedTuple, Self
from urllib.parse import unquote, unquote_plus

#: Parameters whose value says what the server should do, as in `?action=edit`.
VERB_PARAMETERS: Final = frozenset(
    ["act", "action", "cmd", "controller", "do", "func", "mode", "op", "operation", "route", "task"]
)
# Below these folders, a page named "delete" or "logout" is about deleting or logging out.
_MANUAL_FOLDER: Final = re.compile(
    r"(?:\w+[-_])?(?:docs?|documentation|manuals?|handbook|guides?|reference|tutorials?)|how-?tos?"
    r"|help|hilfe|learn|faqs?|kb|support|ref|commands|cli|man|sdk|functions|methods|glossary"
)
_MANUAL_HOST: Final = re.compile(r"(?:docs?|help|support|developers?|learn|manual|kb)\.")
# What lies directly in one of these has a title for its name.
_FOLDER_OF_TITLES: Final = re.compile(r"wiki|index\.php|blog|news|tags?|category|topics?|words?")
_SCRIPT_ENDING: Final = re.compile(r"\.(?:php|aspx?|jsp|cgi|cfm|do|action|pl|py)$")
_IDENTIFIER: Final = re.compile(r"\d+|[\da-f]{8}[\da-f-]*")


class Address(NamedTuple):
    """All in lower case and unescaped. A `#/` route continues the path."""

    host: str
    segments: tuple[str, ...]  # without empty ones, and without an ending such as ".php"
    parameters: tuple[tuple[str, str], ...]

    @classmethod
    def of(cls, url: str) -> Self:
        plain, _, route = url.lower().partition("://")[2].partition("#")
        path, _, query = plain.partition("?")
        route_path, _, route_query = route.lstrip("!").partition("?")
        host, *parts = f"{path}/{route_path}".split("/")
        segments = [unquote(part) for part in parts if part]
        if segments:
            segments[-1] = _SCRIPT_ENDING.sub("", segments[-1])
        pairs = (pair.partition("=") for pair in re.split("[&;]", f"{query}&{route_query}") if pair)
        parameters = tuple((unquote_plus(name), unquote_plus(value)) for name, _, value in pairs)
        return cls(host, tuple(segments), parameters)

    @property
    def name(self) -> str:
        return self.segments[-1] if self.segments else ""

    @property
    def verbs(self) -> list[str]:
        """What the query tells the server to do. Of `account/logout`, that is `logout`."""
        values = (value for name, value in self.parameters if name in VERB_PARAMETERS)
        return [re.split("[/.]", value)[-1] for value in values]

    @property
    def is_in_a_manual(self) -> bool:
        """Whether its name is a topic, whatever it seems to say."""
        folders = self.segments[:-1]
        if any(map(_MANUAL_FOLDER.fullmatch, folders)):
            return True
        if any(name == "title" and ":" not in value for name, value in self.parameters):
            return True
        is_title = bool(folders and _FOLDER_OF_TITLES.fullmatch(folders[-1]))
        return (is_title and ":" not in self.name) or bool(
            folders and _MANUAL_HOST.match(self.host)
        )

    def has_on_a_record(self, verb: re.Pattern[str]) -> bool:
        """As in `/posts/7/delete` and `/posts/delete/7`."""
        return len(self.segments) > 1 and any(
            verb.fullmatch(one) and _IDENTIFIER.fullmatch(other)
            for one, other in (self.segments[-2:], self.segments[:-3:-1])
        )
