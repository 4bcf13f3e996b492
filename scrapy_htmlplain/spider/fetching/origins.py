"""The names under which requests share a pace, a robots.txt and credentials."""

from functools import lru_cache
from ipaddress import ip_address
from typing import Final
from urllib.parse import urlsplit

_DEFAULT_PORTS: Final = {"http": ":80", "https": ":443"}


def origin_of(url: str) -> str | None:
    """`https://example.com` or `http://example.com:8080`; None if it is not a web URL."""
    return _origin("/".join(url.split("/", 3)[:3]))


def host_of(origin: str) -> str:
    """With its port, unless that is the usual one: two ports on one address are two sites."""
    return origin.partition("://")[2]


def is_local(hostname: str | None) -> bool:
    """Whether the name itself says that the host is this machine or on a private network."""
    try:
        return ip_address(hostname or "").is_private
    except ValueError:
        return f".{hostname}".rstrip(".").endswith(".localhost")


@lru_cache(maxsize=4096)
def _origin(start: str) -> str | None:
    scheme, authority, *_ = urlsplit(start)
    if scheme not in _DEFAULT_PORTS:
        return None
    return f"{scheme}://{authority.rpartition('@')[2].lower().removesuffix(_DEFAULT_PORTS[scheme])}"
