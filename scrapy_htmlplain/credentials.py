"""The user name and password in the address of an index or a feed, which no message may show."""

import re
from typing import Final

# Up to the last "@", since people paste passwords with "/" or "@" in them unescaped.
_CREDENTIALS: Final = re.compile(r"^([\w+.-]+:/+|(?=[^/\\]*:[^/\\]))(.*)@", re.DOTALL)


def credentials_in(location: str) -> str:
    """`user:password` as the location spells it, or nothing."""
    match = _CREDENTIALS.match(location)
    return match[2] if match else ""


def without_credentials(location: str) -> str:
    return _CREDENTIALS.sub(r"\1", location)
