"""What an address means: a page's key, an origin, a site and a URL pattern. Each has one meaning.

Every command imports this module, so w3lib is imported on first use.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property, lru_cache
from typing import Final, Self
from urllib.parse import unquote, urlsplit

_DEFAULT_PORTS: Final = {"http": 80, "https": 443}
# Up to the last "@", since people paste passwords with "/" or "@" in them unescaped.
_CREDENTIALS: Final = re.compile(r"^([\w+.-]+:/+|(?=[^/\\]*:[^/\\]))(.*)@", re.DOTALL)
_ROUTE_MARKS: Final = ("/", "!")  # `#/guide` and `#!guide` are pages of an application
_HOST: Final = re.compile(r"[\w*.-]+(:\d+)?|\[[\da-f:]+\](:\d+)?")
_SURELY_A_HOST: Final = re.compile(r"(:\d+|\.(com|org|net|edu|gov|info|example|test))$")


def route_of(url: str) -> str:
    """The fragment, with its `#`, if it names a page of an application and not a place on one."""
    fragment = url.partition("#")[2]
    return f"#{fragment}" if fragment.startswith(_ROUTE_MARKS) and fragment.strip("/!") else ""


def page_url(url: str) -> str:
    """The URL without a fragment that only names a place on the page."""
    return url.partition("#")[0] + route_of(url)


def page_key(url: str, request_body: bytes = b"") -> str:
    """The same 32 characters for every spelling of a URL. Indexes and state folders store it."""
    from hashlib import sha256

    from w3lib.url import canonicalize_url

    try:
        spelling = canonicalize_url(url) + route_of(url)
    except ValueError:  # a redirect may name anything
        spelling = url
    return sha256(spelling.encode(errors="replace") + request_body).hexdigest()[:32]


def origin_of(url: str) -> str | None:
    """`https://example.com` or `http://example.com:8080`; None if it is not a web URL."""
    return _origin("/".join(url.split("/", 3)[:3]))


def host_of(origin: str) -> str:
    """The host's name with its port, unless that is the usual one."""
    return origin.partition("://")[2]


def is_local(hostname: str | None) -> bool:
    """Whether the name itself says that the host is this machine or on a private network."""
    from ipaddress import ip_address

    try:
        return ip_address(hostname or "").is_private
    except ValueError:
        return f".{hostname}".rstrip(".").endswith(".localhost")


def credentials_in(location: str) -> str:
    """`user:password` as the address of an index or a feed spells it, or nothing."""
    match = _CREDENTIALS.match(location)
    return match[2] if match else ""


def without_credentials(location: str) -> str:
    return _CREDENTIALS.sub(r"\1", location)


def refuse_password(url: str) -> None:
    """For the address of pages, which is stored with each of them."""
    if "@" in url.split("://")[-1].partition("/")[0]:
        raise ValueError(
            "a password in the URL would be stored with every page; leave it out. A crawl can "
            "send an Authorization header through DEFAULT_REQUEST_HEADERS"
        )


def start_url(text: str) -> str:
    """The URL that a person means by `example.com`. Raises ValueError if it is not a web URL."""
    from w3lib.url import safe_url_string

    text = text.strip()
    refuse_password(text)
    try:
        if "://" not in text:
            text = f"{'http' if is_local(urlsplit(f'//{text}').hostname) else 'https'}://{text}"
        parts = urlsplit(safe_url_string(text))
        is_valid = parts.scheme in _DEFAULT_PORTS and parts.port != 0
    except ValueError:
        is_valid = False
    if not is_valid or not re.fullmatch(r"\w[\w.-]*|[\da-f:.]+:[\da-f.]*", parts.hostname or ""):
        raise ValueError("expected a web address such as https://example.com/")
    return page_url(parts._replace(path=parts.path or "/").geturl())


@dataclass(frozen=True)
class Site:
    """A host and a folder on it. With or without `www.`, by HTTP or HTTPS, it is one site."""

    origin: str
    folder: str

    @classmethod
    @lru_cache(maxsize=4096)
    def at(cls, root: str) -> Self:
        parts = urlsplit(root)
        return cls(f"{parts.scheme}://{parts.netloc}", parts.path)

    @classmethod
    def starting_from(cls, asked: str, reached: str, within: str | None = None) -> Self:
        """The host where a start URL led, and the folder that the URL names, if it names one."""
        from w3lib.url import safe_url_string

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

    def local_part(self, url: str) -> str | None:
        """The path and query of a URL on this host, or None."""
        if url.startswith(f"{self.origin}/"):
            return url[len(self.origin) :]
        # Most other links can be refused without parsing them.
        if url.isascii() and self._host[0] not in url.lower():
            return None
        try:
            if _host_and_port(url) != self._host:
                return None
        except (KeyError, ValueError):
            return None
        parts = urlsplit(url)
        return (parts.path or "/") + (f"?{parts.query}" if parts.query else "") + route_of(url)

    @cached_property
    def _host(self) -> tuple[str, int | None]:
        return _host_and_port(self.origin)


class SiteFinder:
    """Finds the innermost of some sites that holds a URL. A site may have several roots."""

    def __init__(self) -> None:
        self._sites: dict[str, tuple[str, str]] = {}

    def add(self, root: str, name: str) -> None:
        self._sites[_bare(root)] = name, root

    def find(self, url: str) -> tuple[str, str] | None:
        """The site's name, and the root under which the URL is."""
        return next(filter(None, map(self._sites.get, _folders(_bare(url)))), None)

    def name_for(self, url: str) -> str:
        """A URL outside all of the sites belongs to the site that is its whole host."""
        if found := self.find(url):
            return found[0]
        root = "/".join(url.split("/", 3)[:3]) + "/"
        self.add(root, root)
        return root


class UrlPattern:
    """A host with its subdomains, or a glob that matches a URL from its start or from any `/` on.

    `*` is the only wildcard. A glob that ends in `/`, or has no `*`, covers all below it too.
    Letter case and a leading `www.` do not count.
    """

    def __init__(self, text: str) -> None:
        self.text = text
        lower = unquote(text).lower()
        self._host = lower if _HOST.fullmatch(lower) else None
        self._glob = None if self._host and _SURELY_A_HOST.search(lower) else _glob(lower)

    def matches(self, url: str) -> bool:
        address = unquote(url).lower()
        spellings = {address, address.replace("://www.", "://", 1)}
        if self._glob and any(map(self._glob.match, spellings)):
            return True
        try:
            return bool(self._host and _is_on_host(url, self._host))
        except ValueError:  # it is no URL
            return False


def matches_any(patterns: Iterable[UrlPattern], url: str) -> bool:
    return any(pattern.matches(url) for pattern in patterns)


def _glob(glob: str) -> re.Pattern[str]:
    if "*" not in glob and not glob.endswith("/"):  # a page, or a folder
        return re.compile(rf"(?:.*/)?{re.escape(glob.lstrip('/'))}(?:[/?]|$)", re.DOTALL)
    first, *middle, last = map(re.escape, (glob + "*" * glob.endswith("/")).lstrip("/").split("*"))
    start = f"(?>(?:.*?/)??{first})" if first else ""
    # Atomic groups, so that many stars cannot make it slow.
    between = "".join(f"(?>.*?{part})" for part in middle)
    return re.compile(rf"{start}{between}.*{last}\Z", re.DOTALL)


def _is_on_host(url: str, pattern: str) -> bool:
    parts = urlsplit(url)
    wanted = pattern.encode("idna").decode()
    for spelling in (parts.hostname or "", parts.netloc.rpartition("@")[2].lower()):
        host = spelling.encode("idna").decode()
        if host == wanted or fnmatchcase(host, wanted) or host.endswith(f".{wanted}"):
            return True
    return False


@lru_cache(maxsize=4096)
def _origin(start: str) -> str | None:
    scheme, authority, *_ = urlsplit(start)
    if scheme not in _DEFAULT_PORTS:
        return None
    host = authority.rpartition("@")[2].lower().removesuffix(f":{_DEFAULT_PORTS[scheme]}")
    return f"{scheme}://{host}"


def _host_and_port(url: str) -> tuple[str, int | None]:
    parts = urlsplit(url)
    name = (parts.hostname or "").encode("idna").decode().removeprefix("www.")
    return name, None if parts.port == _DEFAULT_PORTS[parts.scheme] else parts.port


def _bare(url: str) -> str:
    return url.partition("://")[2].removeprefix("www.")


def _folders(url: str) -> Iterator[str]:
    folder = url.partition("#")[0].partition("?")[0] + "/"
    while folder := folder.rpartition("/")[0]:
        yield f"{folder}/"
