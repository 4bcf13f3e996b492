"""Where an index is, how to reach it, and which engine opens it."""

import os
import pkgutil
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Self

from scrapy_htmlplain.credentials import credentials_in, without_credentials
from scrapy_htmlplain.search.engine import Engine, IndexingError

_LOCATION = "HTMLPLAIN_INDEX"
_SQLITE = "scrapy_htmlplain.search.sqlite.engine.SqliteEngine"
_OPENSEARCH = "scrapy_htmlplain.search.opensearch.engine.OpenSearchEngine"
_BOOLEANS = {"1": True, "true": True, "0": False, "false": False}


@dataclass(frozen=True)
class IndexConfig:
    """Each field but the first is the setting `HTMLPLAIN_INDEX_<FIELD>`."""

    location: str = field(repr=False)
    engine: str | type[Engine] = ""
    user: str = field(default="", repr=False)
    password: str = field(default="", repr=False)
    ca_certs: str = ""
    verify_certs: bool = True
    batch_chunks: int = 4000
    retry_seconds: float = 60.0
    replay_file: str = ""
    embed: str = ""

    @classmethod
    def load(cls, location: str | os.PathLike[str], settings: Mapping[str, Any] = {}) -> Self:
        """Take each option from `settings`, or else from the environment."""
        if not isinstance(location, str | os.PathLike):
            raise IndexingError(f"expected a path or a URL, not {type(location).__name__}")
        return cls(os.fspath(location), **read_index_settings(settings))

    @property
    def name(self) -> str:
        """The location as it may be shown."""
        return without_credentials(self.location)

    @property
    def credentials(self) -> str:
        """`user:password` as the location spells it, or nothing."""
        return credentials_in(self.location)

    @property
    def replay_path(self) -> Path:
        """Beside an index file, or in the working directory for a server."""
        _, is_url, address = self.name.partition("://")
        stem = re.sub(r"[^\w.-]+", "-", address).strip("-") if is_url else self.name
        return Path(self.replay_file or f"{stem}.replay.jsonl").expanduser()

    def open(self, create: bool = False) -> Engine:
        engine = self.engine or self._built_in_engine()
        try:
            factory: Any = (
                pkgutil.resolve_name(_qualified(engine)) if isinstance(engine, str) else engine
            )
        except (ImportError, AttributeError, ValueError) as error:
            if engine == _OPENSEARCH:
                raise IndexingError(
                    'OpenSearch needs its client: pip install "opensearch-py>=3"'
                ) from error
            raise IndexingError(f"HTMLPLAIN_INDEX_ENGINE: cannot load {engine}: {error}") from error
        opened: Engine = factory(self, create)
        return opened

    def _built_in_engine(self) -> str:
        if self.location.lower().startswith(("http://", "https://")):
            return _OPENSEARCH
        if self.credentials or re.match(r"[\w+]{2,}:/|[\w.-]+:\d+(/|$)", self.location):
            raise IndexingError(
                f"{self.name} is neither a SQLite file's path nor an OpenSearch URL "
                "such as https://host:9200/index-name"
            )
        return _SQLITE


def read_index_settings(settings: Mapping[str, Any]) -> dict[str, Any]:
    """The options that `settings` or the environment give. A bad name or value is an error."""
    known = {f"{_LOCATION}_{option.name.upper()}": option for option in fields(IndexConfig)[1:]}
    for kind, names in ("setting", settings), ("environment variable", os.environ):
        for name in map(str, names):
            if name.upper().startswith(_LOCATION) and name not in (_LOCATION, *known):
                raise IndexingError(f"unknown {kind} {name}; choose from {', '.join(known)}")
    options = {}
    for name, option in known.items():
        value = settings.get(name)
        if value is None:
            value = os.environ.get(name)
        if value is not None:
            options[option.name] = _convert(name, value, option.default)
    return options


def open_index(location: str | os.PathLike[str], create: bool = False) -> Engine:
    """Open a SQLite file or an OpenSearch URL, with options from the environment."""
    return IndexConfig.load(location).open(create)


def _qualified(path: str) -> str:
    # With the colon, an error inside the module is raised instead of being taken for a bad name.
    return ":".join(path.rsplit(".", 1))


def _convert(name: str, value: Any, default: object) -> Any:
    if isinstance(default, bool):
        if str(value).lower() not in _BOOLEANS:
            raise IndexingError(f"{name} must be True or False, not {value!r}")
        return _BOOLEANS[str(value).lower()]
    if isinstance(default, int | float):
        if not re.fullmatch(r"\d+(\.\d*)?", str(value)):
            raise IndexingError(f"{name} must be a number, 0 or more, not {value!r}")
        return type(default)(float(value))
    return value if isinstance(value, type) else str(value)
