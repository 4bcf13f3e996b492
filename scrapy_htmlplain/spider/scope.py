"""Which URLs belong to a site, and which of them are worth fetching."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Final, Self
from urllib.parse import unquote, urlsplit

from scrapy.linkextractors import IGNORED_EXTENSIONS
from w3lib.url import safe_url_string

from scrapy_htmlplain.spider.fetching.origins import is_local

_DEFAULT_PORTS: Final = {"http": 80, "https": 443}
# Scrapy's list, less the endings that pages have too, as in /wiki/Node.js.
_FILE_EXTENSIONS: Final = frozenset(IGNORED_EXTENSIONS) - {"ai", "au", "js", "ps", "rb", "sh"} | {
    *("avif", "deb", "epub", "flac", "gz", "mkv", "msi", "rpm", "tgz", "ttf", "whl", "woff2", "zst")
}
# These give one page any number of URLs.
_VISITOR_PARAMETER: Final = re.compile(
    r"(?:utm_\w+|fbclid|gclid|msclkid|mc_[ce]id|phpsessid|jsessionid)=", re.I
)
_SESSION_IN_PATH: Final = re.compile(r";jsessionid=[^/?]*", re.I)
_MAX_SEGMENT_REPEATS: Final = 4


def start_url(text: str) -> str:
    """The URL that a person means by `example.com`. Raises ValueError if it is not a web URL."""
    text = text.strip()
    try:
        if "://" not in text:
            text = f"{'http' if is_local(urlsplit(f'//{text}').hostname) else 'https'}://{text}"
        parts = urlsplit(safe_url_string(text))
        is_valid = parts.scheme in _DEFAULT_PORTS and parts.port != 0
    except ValueError:
        is_valid = False
    if "@" in text.partition("://")[2].partition("/")[0]:
        raise ValueError(
            "a password in the URL would be stored with every page; "
            "send an Authorization header through DEFAULT_REQUEST_HEADERS instead"
        )
    if not is_valid or not re.fullmatch(r"\w[\w.-]*|[\da-f:.]+:[\da-f.]*", parts.hostname or ""):
        raise ValueError("expected a web address such as https://example.com/")
    return parts._replace(path=parts.path or "/", fragment="").geturl()


@dataclass(frozen=True)
class Scope:
    """A host and a folder on it. With or without `www.`, by HTTP or HTTPS, it is one site."""

    origin: str
    folder: str

    @classmethod
    @lru_cache(maxsize=4096)
    def at(cls, root: str) -> Self:
        parts = urlsplit(root)
        return cls(f"{parts.scheme}://{parts.netloc}", parts.path)

    @classmethod
    def starting_from(cls, asked: str, reached: str, within: str | None) -> Self:
        """The site where the start URL led, and the folder that it names, if it names one."""
        path, found = urlsplit(asked).path, cls.at(reached)
        if within is not None:
            folder = safe_url_string(f"/{urlsplit(within).path.strip('/')}".rstrip("/") + "/")
        elif path.endswith("/") or found.folder.startswith(f"{path}/"):
            folder = path.rstrip("/") + "/"
            if not found.folder.startswith(folder):  # the folder has moved
                folder = found.folder.rpartition("/")[0] + "/"
        else:
            folder = "/"
        return cls(found.origin, folder)

    @property
    def root(self) -> str:
        return self.origin + self.folder

    @cached_property
    def _own_host(self) -> tuple[str, int | None]:
        return _host(self.origin)

    def local_part(self, url: str) -> str | None:
        """The path and query of a URL on this host, or None."""
        if url.startswith(f"{self.origin}/"):
            return url[len(self.origin) :]
        # Most other links can be refused without parsing them.
        if url.isascii() and self._own_host[0] not in url.lower():
            return None
        try:
            if _host(url) != self._own_host:
                return None
        except (KeyError, ValueError):
            return None
        parts = urlsplit(url)
        return (parts.path or "/") + (f"?{parts.query}" if parts.query else "")

    def objection(self, local: str | None) -> str | None:
        """Why a link with this local part is not followed, as a stat's name; None if it is."""
        if local is None:
            return "offsite"
        path = local.partition("?")[0]
        if not f"{unquote(path)}/".startswith(unquote(self.folder)):
            return "outside_folder"
        segments = path.split("/")
        _, dot, extension = segments[-1].rpartition(".")
        if dot and extension.lower() in _FILE_EXTENSIONS:
            return "file"
        # A wrong relative link on a server that answers anything: /a/b/a/b/a/b/...
        if max(Counter(segments[1:]).values()) > _MAX_SEGMENT_REPEATS:
            return "trap"
        return None


def without_visitor_ids(local: str) -> str:
    path, _, query = _SESSION_IN_PATH.sub("", local).partition("?")
    query = "&".join(part for part in query.split("&") if not _VISITOR_PARAMETER.match(part))
    return f"{path}?{query}" if query else path


def _host(url: str) -> tuple[str, int | None]:
    parts = urlsplit(url)
    name = (parts.hostname or "").encode("idna").decode().removeprefix("www.")
    return name, None if parts.port == _DEFAULT_PORTS[parts.scheme] else parts.port
