"""Makes a page's references absolute, as https://url.spec.whatwg.org/ does.

Non-ASCII characters stay as written in a host, and in the query of a page in UTF-8, as every
client sends them so. `urljoin` is no substitute: it is slow, and it changes `a//b` and `?`.
"""

import re
from typing import Final, final
from urllib.parse import quote, unquote, urlsplit

from mypy_extensions import i64

from .attributes import Attributes
from .limits import MAX_REPEATED_URL_CHARS, check_repeated_url
from .scanning import COLON, HASH, QUESTION, SLASH
from .tags import flags_of, tag_id, tag_table
from .tree import Tree

# Every link repeats the base, so without a limit the output could be quadratic.
_LONGEST_BASE: Final = 4096

_BASE: Final = tag_id("base")
_LINKING: Final = tag_table({1: "a area audio frame iframe img source video"})
_DOT: Final = 0x2E
_PERCENT: Final = 0x25
_LIVE_SCHEMES: Final = ("javascript", "vbscript", "data")
_DEFAULT_PORTS: Final = {"http": 80, "https": 443, "ftp": 21, "ws": 80, "wss": 443}
_PADDING: Final = "".join(map(chr, range(0x21)))
_SCHEME: Final = re.compile(r"([a-zA-Z][a-zA-Z0-9+.-]*):")
_HOST: Final = re.compile(r"(\[[0-9a-f:.]+\]|[^\0- #%/:<>?@\[\\\]^|\x7f]+)(?::([0-9]{0,9}))?")

# What is escaped in each part: the standard's percent-encode sets.
_IN_USER: Final = re.compile(r"[^!$-.0-:A-Z_a-z~]")
_IN_PATH: Final = re.compile(r"[^!#-;=?-\]_a-z|~]")
_IN_QUERY: Final = re.compile(r"""[\0- "'<>\x7f]""")
_IN_FRAGMENT: Final = re.compile(r"[^!#-;=?-_a-~]")
_NON_ASCII: Final = re.compile(r"[^\0-\x7f]+")
# With `&`, `#` and `;` escaped, a character that an encoding lacks is sent as `%26%23233%3B`.
_SAFE_IN_ENCODED: Final = "!$()*+,/:=?@[\\]^`{|}"
_UTF8_IN_QUERIES: Final = ("utf-8", "utf-16-be", "utf-16-le", "replacement")
_NEVER_ESCAPED: Final = bytes(
    [not _IN_PATH.match(chr(c)) and chr(c) not in "'\\" for c in range(128)]
)
_IN_PLAIN_HOST: Final = bytes([bool(re.match("[a-z0-9.-]", chr(c))) for c in range(128)])


@final
class _Base:
    """The prefixes of a normalised URL that references can follow."""

    def __init__(self, url: str) -> None:
        self.page: Final = url.partition("#")[0]
        self.file: Final = self.page.partition("?")[0]
        self.scheme: Final = url.partition(":")[0]
        self.origin: Final = "/".join(self.file.split("/", 3)[:3])
        self.folder: Final = self.file[: max(self.file.rfind("/"), len(self.origin))] + "/"


@final
class UrlResolver:
    """Resolves references against a page's first `<base href>` and its URL."""

    def __init__(self, tree: Tree, url: str | None) -> None:
        self._tree: Final = tree
        self._url: Final = url
        self._base: _Base | None = None
        self._has_looked = False

    def resolve(self, href: str) -> str | None:
        """The absolute URL, or the reference itself where there is no base.

        `None` for a reference that runs a script, embeds data or can't be parsed.
        """
        if not self._has_looked and (url := _join_plain(None, href)):
            return url
        if not self._has_looked:
            self._base = self._find_base()
            self._check_repeats()
            self._has_looked = True
        return _join_plain(self._base, href) or self._encode_query(_join(self._base, href))

    def place(self, anchor: str) -> str | None:
        """The URL of an element of this page, whatever other page its `<base>` names."""
        return _join(self._page(), f"#{anchor}")

    def _page(self) -> _Base | None:
        return _as_base(None, self._url) if self._url else None

    def _encode_query(self, url: str | None) -> str | None:
        """A server reads a query in the encoding of its own pages."""
        encoding = self._tree.encoding
        if url is None or encoding in _UTF8_IN_QUERIES or url.isascii():
            return url
        if _SCHEME.match(url) and not url.startswith(("http:", "https:", "ftp:", "file:")):
            return url
        page, hash_sign, fragment = url.partition("#")
        file, question_mark, query = page.partition("?")
        query = _NON_ASCII.sub(
            lambda run: quote(run[0], _SAFE_IN_ENCODED, encoding, "xmlcharrefreplace"), query
        )
        return file + question_mark + query + hash_sign + fragment

    def _find_base(self) -> _Base | None:
        tree, page = self._tree, self._page()
        attributes = Attributes(tree)
        node: i64 = 0
        while (node := tree.find(_BASE, node + 1)) < tree.size:
            if attributes.seek(node, b"href"):
                href = attributes.value()
                return (_as_base(page, href) if len(href) <= _LONGEST_BASE else None) or page
        return page

    def _check_repeats(self) -> None:
        tree = self._tree
        length = 0 if self._base is None else len(self._base.page)
        if length * int(tree.size) > MAX_REPEATED_URL_CHARS:
            repeats: i64 = 0
            for node in range(1, tree.size):
                repeats += flags_of(_LINKING, tree.kind(node))
            check_repeated_url(length, repeats)


def _as_base(outer: _Base | None, href: str) -> _Base | None:
    url = _join_plain(outer, href) or _join(outer, href) or ""
    scheme, slashes, _ = url.partition("://")
    return _Base(url) if slashes and _SCHEME.fullmatch(scheme + ":") else None


def _join_plain(base: _Base | None, href: str) -> str | None:
    """The fast path, for references that need only a prefix. `None` leaves one to `_join`."""
    if href.startswith("https://"):
        return _plain_from_host(href, 8)
    if href.startswith("http://"):
        return _plain_from_host(href, 7)
    if base is None or not href:
        return None
    if href.startswith("//"):
        return _join_plain(None, f"{base.scheme}:{href}")
    if href.startswith("./"):
        return base.folder + href[2:] if _is_plain(href, 2) else None
    start: i64 = 0
    while href.startswith("../") and href[start : start + 3] == "../":
        start += 3
    if not _is_plain(href, start):
        return None
    if start:
        end: i64 = len(base.folder) - 1
        for _ in range(start // 3):
            end = max(base.folder.rfind("/", 0, end), len(base.origin))
        return base.folder[: end + 1] + href[start:]
    first: i64 = ord(href[0])
    if first == SLASH:
        return base.origin + href
    return (base.page if first == HASH else base.file if first == QUESTION else base.folder) + href


def _plain_from_host(href: str, start: i64) -> str | None:
    for at in range(start, len(href)):
        code: i64 = ord(href[at])
        if code >= 0x80 or not _IN_PLAIN_HOST[code]:
            return href if code == SLASH and at > start and _is_plain(href, at) else None
    return href + "/" if len(href) > start else None


def _is_plain(href: str, start: i64) -> bool:
    """Whether the rest has nothing to escape, no scheme and no segment that could be `..`."""
    previous: i64 = SLASH
    may_be_scheme = True
    for at in range(start, len(href)):
        code: i64 = ord(href[at])
        if code >= 0x80 or not _NEVER_ESCAPED[code] or (code == COLON and may_be_scheme):
            return False
        if previous == SLASH and (
            code == _DOT or (code == _PERCENT and href[at + 1 : at + 2] == "2")
        ):
            return False
        if code in (SLASH, QUESTION, HASH):
            may_be_scheme = False
        previous = code
    return True


def _join(base: _Base | None, href: str) -> str | None:
    if href.startswith("data:"):  # these can be megabytes long
        return None
    href = href.strip(_PADDING)
    if "\t" in href or "\n" in href or "\r" in href:
        href = href.replace("\t", "").replace("\n", "").replace("\r", "")
    # Some readers of our output strip more kinds of space than browsers do.
    if ":" in href and href[: href.find(":")].strip().lower() in _LIVE_SCHEMES:
        return None
    named = _SCHEME.match(href)
    if named is not None:
        scheme, href = named[1].lower(), href[named.end() :]
        if scheme not in _DEFAULT_PORTS and scheme != "file" and not href.startswith("//"):
            return f"{scheme}:{href}"  # mailto:, tel: and the like have no path to tidy
        if base is not None and base.scheme != scheme:
            base = None
    elif base is None:
        return href
    else:
        scheme = base.scheme
    href, hash_sign, fragment = href.partition("#")
    path, question_mark, query = href.partition("?")
    tail = question_mark + _escaped(query, _IN_QUERY)
    if hash_sign:
        tail += hash_sign + _escaped(fragment, _IN_FRAGMENT)
    path = path.replace("\\", "/")
    if base is None or path.startswith("//"):
        origin, path = _split_origin(scheme, path)
        return origin + _tidy_path(path) + tail if _is_well_formed(origin) else None
    if not path:
        return (base.file if question_mark else base.page) + tail
    if not path.startswith("/"):
        path = base.folder[len(base.origin) :] + path
    return base.origin + _tidy_path(path) + tail


def _split_origin(scheme: str, rest: str) -> tuple[str, str]:
    """The origin, which is empty if it is malformed, and the path."""
    if scheme not in _DEFAULT_PORTS:
        if not rest.startswith("//"):
            return scheme + "://", "/" + rest.removeprefix("/")
        authority, slash, path = rest[2:].partition("/")
        return f"{scheme}://{_escaped(authority, _IN_PATH)}", slash + path
    authority, _, path = rest.lstrip("/").partition("/")
    user, _, address = authority.rpartition("@")
    host = _HOST.fullmatch((unquote(address) if "%" in address else address).lower())
    if host is None:
        return "", ""
    port = int(host[2]) if host[2] else _DEFAULT_PORTS[scheme]
    if port > 0xFFFF:
        return "", ""
    user = _IN_USER.sub(_percent_escapes, user) + "@" if user else ""
    suffix = "" if port == _DEFAULT_PORTS[scheme] else f":{port}"
    return f"{scheme}://{user}{host[1]}{suffix}", "/" + path


def _is_well_formed(origin: str) -> bool:
    if origin.isascii() and "[" not in origin and "]" not in origin:
        return bool(origin)
    try:
        urlsplit(origin)
    except ValueError:  # a bad IPv6 address, or a host with a look-alike of `/`
        return False
    return True


def _tidy_path(path: str) -> str:
    if "/." not in path and "/%2" not in path:
        return _escaped(path, _IN_PATH)
    kept: list[str] = []
    dots = ""
    for segment in path.split("/")[1:]:
        dots = segment.lower().replace("%2e", ".")
        if dots == ".." and kept:
            kept.pop()
        elif dots not in (".", ".."):
            kept.append("/" + segment)
    if dots in (".", ".."):
        kept.append("/")
    return _escaped("".join(kept), _IN_PATH)


def _escaped(text: str, unsafe: re.Pattern[str]) -> str:
    for at in range(i64(len(text))):
        code: i64 = ord(text[at])
        if code >= 0x80 or not _NEVER_ESCAPED[code]:
            return unsafe.sub(_percent_escapes, text)
    return text


def _percent_escapes(match: re.Match[str]) -> str:
    return "%" + match[0].encode(errors="replace").hex("%").upper()
