"""The one way that our commands write a dataset: all of it, or nothing."""

import codecs
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from scrapy_htmlplain.datasets.drafts import FileDraft, open_draft
from scrapy_htmlplain.datasets.formats import Columns, Row, format_class
from scrapy_htmlplain.datasets.formats.appending import OldFile
from scrapy_htmlplain.datasets.targets import DatasetError, Target


class DatasetWriter:
    """Takes the target's lock, and refuses at once what could not be written.

    `fields` maps each field's name to its output. Rows may have other fields too. `settings` are
    Scrapy's, for a remote target's storage. Every method but `abandon` may raise DatasetError.
    """

    def __init__(
        self,
        target: Target,
        fields: Mapping[str, str],
        *,
        fields_to_export: Any = None,
        encoding: str | None = None,
        indent: int | None = 0,
        settings: Mapping[str, Any] | None = None,
        **format_options: Any,
    ) -> None:
        self.target = target
        self.rows = 0
        self.columns = Columns.of(fields, fields_to_export, encoding, indent)
        self._is_finished = self._is_broken = self._is_closed = False
        self._partial: Path | None = None
        try:
            codecs.lookup(self.columns.encoding)
        except LookupError:
            raise DatasetError(f"unknown encoding {encoding!r}") from None
        with target.explaining():
            kind = format_class(target.format)
            self._draft = draft = open_draft(target, settings)
            try:
                old = OldFile(draft.old, target.compression) if draft.old else None
                self._format = kind(self.columns, old, **format_options)
                self._format.start(draft.open(after_old=not kind.rewrites_old))
            except BaseException:
                draft.abandon(keep=False)
                raise

    @property
    def size(self) -> int:
        """The bytes in a local file's finished draft."""
        assert isinstance(self._draft, FileDraft)
        return self._draft.path.stat().st_size

    def write(self, row: Row) -> None:
        with self.target.explaining():
            try:
                self._format.write(self.columns.chosen(row))
            except Exception:
                self._is_broken = True
                raise
        self.rows += 1

    def flush(self) -> None:
        """Let a stream's reader have the rows so far."""
        with self.target.explaining():
            self._format.file.flush()

    def finish(self) -> None:
        """Make the draft complete and durable."""
        if self._is_broken:
            raise DatasetError(f"cannot write to {self.target.name}: an earlier write failed")
        if self._is_finished:
            return
        self._is_broken = True
        with self.target.explaining():
            self._format.finish()
            self._draft.finish()
        self._is_broken, self._is_finished = False, True

    def publish(self) -> None:
        """Put the finished draft in the target's place."""
        self.finish()
        with self.target.explaining():
            self._draft.publish()
        self._is_closed = True

    def abandon(self, keeps_rows: bool = True) -> Path | None:
        """Leave the target as it was. Returns a readable file of the rows so far, if there is one.

        After `publish` it does nothing, so it suits a `finally`.
        """
        if not self._is_closed:
            self._is_closed = True
            if keeps_rows := keeps_rows and self.rows > 0:
                with suppress(DatasetError, OSError):
                    self.finish()
            self._format.discard()
            self._partial = self._draft.abandon(keep=self._is_finished and keeps_rows)
        return self._partial
