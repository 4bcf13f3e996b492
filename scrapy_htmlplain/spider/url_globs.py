"""`--include-url` and `--exclude-url`."""

import re
from collections.abc import Iterable
from urllib.parse import unquote


class UrlGlobs:
    """A glob matches a URL from its start, or from any `/` on. `*` is the only wildcard."""

    def __init__(self, include: str | Iterable[str], exclude: str | Iterable[str]) -> None:
        self.include, self.exclude = _listed(include), _listed(exclude)
        self._included = [_pattern(glob) for glob in self.include]
        self._excluded = [_pattern(glob) for glob in self.exclude]

    def allow(self, url: str) -> bool:
        if not (self._included or self._excluded):
            return True
        url = unquote(url)
        if any(pattern.match(url) for pattern in self._excluded):
            return False
        return not self._included or any(pattern.match(url) for pattern in self._included)


def _listed(globs: str | Iterable[str]) -> list[str]:
    return globs.split() if isinstance(globs, str) else list(globs)


def _pattern(glob: str) -> re.Pattern[str]:
    glob = unquote(glob)
    if "*" not in glob and not glob.endswith("/"):  # a page, or a folder
        return re.compile(rf"(?:.*/)?{re.escape(glob.lstrip('/'))}(?:[/?]|$)", re.DOTALL)
    first, *middle, last = map(re.escape, (glob + "*" * glob.endswith("/")).lstrip("/").split("*"))
    start = f"(?>(?:.*?/)??{first})" if first else ""
    # Atomic groups, so that many stars cannot make it slow.
    between = "".join(f"(?>.*?{part})" for part in middle)
    return re.compile(rf"{start}{between}.*{last}\Z", re.DOTALL)
