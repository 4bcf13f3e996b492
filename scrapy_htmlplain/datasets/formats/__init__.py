"""Turns rows into each format's bytes. Nothing here imports Scrapy."""

import pkgutil
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import IO, Any, ClassVar, Final, Self

from scrapy_htmlplain.datasets import require_pyarrow
from scrapy_htmlplain.datasets.formats.appending import OldFile

Row = Mapping[str, Any]
_CLASSES: Final = {
    "jsonl": "json:JsonLines",
    "json": "json:JsonArray",
    "csv": "csv:Csv",
    "xml": "xml:Xml",
    "parquet": "parquet:Parquet",
    "pickle": "python:Pickle",
    "marshal": "python:Marshal",
    "text": "text:Text",
}


@dataclass(frozen=True)
class Columns:
    """What a file holds. Scrapy's `fields_to_export` may choose fields, and rename them."""

    outputs: Mapping[str, str]  # which column holds which output
    renamed: Mapping[str, str] | None  # each chosen field's column
    encoding: str
    indent: int | None

    @classmethod
    def of(
        cls,
        fields: Mapping[str, str],
        chosen: Mapping[str, str] | Iterable[str] | None,
        encoding: str | None,
        indent: int | None,
    ) -> Self:
        if not chosen:
            return cls(fields, None, encoding or "utf-8", indent)
        renamed = dict(chosen) if isinstance(chosen, Mapping) else {name: name for name in chosen}
        outputs = {column: fields[name] for name, column in renamed.items() if name in fields}
        return cls(outputs, renamed, encoding or "utf-8", indent)

    def chosen(self, row: Row) -> Row:
        if self.renamed is None:
            return row
        return {column: row[name] for name, column in self.renamed.items() if name in row}

    def columns(self, names: Iterable[str] = ()) -> list[str]:
        """A table's columns, given the fields of its first rows."""
        return list(
            dict.fromkeys(self.renamed.values() if self.renamed else [*names, *self.outputs])
        )


class Format:
    """Its constructor raises CannotAppend if rows cannot be added to `old`, and writes nothing."""

    #: Whether it copies the old rows itself, rather than write after the old bytes.
    rewrites_old: ClassVar[bool] = False

    def __init__(self, layout: Columns, old: OldFile | None) -> None:
        self.layout = layout

    def start(self, file: IO[bytes]) -> None:
        self.file = file

    def write(self, row: Row) -> None:
        raise NotImplementedError

    def finish(self) -> None:
        """Write what is left. The file stays open."""

    def discard(self) -> None:
        """Let go of the file, finished or not."""


def format_class(name: str) -> type[Format]:
    if name == "parquet":
        require_pyarrow()
    kind: type[Format] = pkgutil.resolve_name(f"{__name__}.{_CLASSES[name]}")
    return kind
