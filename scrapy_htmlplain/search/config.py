"""Where an index is, how to reach it, and which engine opens it."""

import os
import pkgutil
import re
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Self

from scrapy_htmlplain.search.engine import Engine, IndexingError
from scrapy_htmlplain.urls import credentials_in, without_credentials

_LOCATION = "HTMLPLAIN_INDEX"
_SQLITE = "scrapy_htmlplain.search.sqlite.engine.SqliteEngine"
_OPENSEARCH = "scrapy_htmlplain.search.opensearch.engine.OpenSearchEngine"
VECTOR_STORE_SCHEME = "langchain:"
_VECTOR_STORE = "scrapy_htmlplain.search.vector_store.VectorStoreEngine"
_NEEDS = {
    _OPENSEARCH: 'OpenSearch needs its client: pip install "opensearch-py>=3"',
    _VECTOR_STORE: 'a LangChain store needs an extra: pip install "scrapy-htmlplain[langchain]"',
}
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
    query_prompt: str | None = None  # None leaves it to the model.
    document_prompt: str | None = None
    full_weights: bool = False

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
    def is_file(self) -> bool:
        """Whether the location is a path, and not the address of a server or a store."""
        return not ("://" in self.location or self.location.startswith(VECTOR_STORE_SCHEME))

    @property
    def replay_path(self) -> Path:
        """Beside an index file, or else in the working directory."""
        address = self.name.split("://", 1)[-1]
        stem = self.name if self.is_file else re.sub(r"[^\w.-]+", "-", address).strip("-")
        return Path(self.replay_file or f"{stem}.replay.jsonl").expanduser()

    def open(self, create: bool = False) -> Engine:
        engine = self.engine or self._built_in_engine()
        try:
            factory = (
                load_object(engine, f"{_LOCATION}_ENGINE") if isinstance(engine, str) else engine
            )
        except IndexingError as error:
            if engine in _NEEDS:
                raise IndexingError(_NEEDS[str(engine)]) from error
            raise
        if not (create and self.embed) or getattr(factory, "embeds_chunks", False):
            opened: Engine = factory(self, create)
            return opened
        from scrapy_htmlplain.search.embedding import choices_of, load_embedder
        from scrapy_htmlplain.search.with_vectors import add_vectors_to_writes

        embedder = load_embedder(self.embed, choices_of(self))
        opened = factory(self, create)
        add_vectors_to_writes(opened, embedder)
        return opened

    def _built_in_engine(self) -> str:
        if self.location.lower().startswith(("http://", "https://")):
            return _OPENSEARCH
        if self.location.startswith(VECTOR_STORE_SCHEME):
            return _VECTOR_STORE
        if self.credentials or re.match(r"[\w+]{2,}:/|[\w.-]+:\d+(/|$)", self.location):
            raise IndexingError(
                f"{self.name} is neither a SQLite file's path nor an OpenSearch URL "
                "such as https://host:9200/index-name, nor langchain:module.function"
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
    """Open a SQLite file, an OpenSearch URL or a store, with options from the environment."""
    return IndexConfig.load(location).open(create)


def load_object(path: str, asked_by: str) -> Any:
    """The class or function at `module.name`. The module may be in the working directory."""
    if not re.fullmatch(r"\w[\w.]*[.:]\w+", path):
        raise IndexingError(f"{asked_by}: cannot load {path}: expected module.name")
    if not path.startswith(f"{__package__}.") and str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    try:
        # With the colon, an error inside the module is raised, not taken for a bad name.
        return pkgutil.resolve_name(re.sub(r"[.:](?=\w+$)", ":", path))
    except Exception as error:  # The module is the user's, and may raise anything.
        raise IndexingError(f"{asked_by}: cannot load {path}: {error}") from error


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
