"""Delivery to dataset files and the changes file, which are put in place together."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Final

from scrapy_htmlplain.datasets.formats.appending import OldFile
from scrapy_htmlplain.datasets.targets import Target
from scrapy_htmlplain.datasets.writer import DatasetWriter
from scrapy_htmlplain.ledger.baseline import OldDataset
from scrapy_htmlplain.ledger.history import History
from scrapy_htmlplain.ledger.records import Row, row_of

# The formats that give values back most exactly come first.
_READABLE: Final = ("jsonl", "json", "parquet", "csv", "xml")
_ROW_BY_ROW: Final = ("jsonl", "csv")


class Datasets:
    """Takes each file's lock at once, so that what cannot be written is refused before the run."""

    def __init__(self, writers: Sequence[DatasetWriter], changes: DatasetWriter | None) -> None:
        self.of_rows, self.changes = list(writers), changes
        self.writers = [*writers, *filter(None, [changes])]
        self.published: list[DatasetWriter] = []
        self.partial_results: list[Path] = []

    @classmethod
    def open(
        cls,
        targets: Sequence[Target],
        changes: Target | None,
        fields: Mapping[str, str],
        fields_to_export: Any = None,
        **options: Any,
    ) -> "Datasets":
        fields, chosen = {"url": "url", **fields}, fields_to_export
        opened: list[DatasetWriter] = []
        try:
            for target in targets:
                opened.append(DatasetWriter(target, fields, fields_to_export=chosen, **options))
            if not changes:
                return cls(opened, None)
            if chosen:
                names = chosen if isinstance(chosen, Mapping) else {name: name for name in chosen}
                chosen = {"change": "change", **names}
            fields = {"change": "change", **fields}
            return cls(opened, DatasetWriter(changes, fields, fields_to_export=chosen, **options))
        except BaseException:
            for writer in opened:
                writer.abandon()
            raise

    @property
    def replaced(self) -> list[DatasetWriter]:
        return [w for w in self.of_rows if not (w.target.append or w.target.is_stream)]

    def old_datasets(self) -> list[OldDataset]:
        """The local files that would be replaced, the best to read first."""
        found = [
            OldDataset(OldFile(path, w.target.compression), w.target.format, w.columns)
            for w in self.replaced
            if (path := w.target.path) and path.is_file() and path.stat().st_size
        ]
        return sorted(found, key=lambda old: [*_READABLE, old.format].index(old.format))

    def write(self, rows: Iterable[Row], to_streams: bool, to_files: bool) -> None:
        writers = [w for w in self.of_rows if (to_streams if w.target.is_stream else to_files)]
        for row in rows if writers else ():
            for writer in writers:
                writer.write(row)
                if writer.target.is_stream and writer.target.format in _ROW_BY_ROW:
                    writer.flush()

    def fill(self, records: Iterable[bytes], history: History) -> None:
        """A file that is replaced gets every row, and one that is added to those that it lacks."""
        replacing = [w for w in self.of_rows if not (w.target.append and w.target.path)]
        for row in map(row_of, records) if replacing else ():
            for writer in replacing:
                writer.write(row)
        for writer in self.of_rows:
            if writer.target.append and (path := writer.target.path):
                for record in history.to_add(path, since_if_new=history.settled):
                    writer.write(row_of(record))
                writer.finish()
                history.note_adding(path, writer.size)
        for change in history.changes(history.settled) if self.changes else ():
            assert self.changes
            self.changes.write({"change": change.kind, **row_of(change.record)})

    def finish(self) -> None:
        for writer in self.writers:
            writer.finish()

    def publish(self) -> None:
        for writer in self.writers:
            writer.publish()
            self.published.append(writer)

    def close(self, keeps_partial_results: bool) -> None:
        left = (writer.abandon(keeps_partial_results) for writer in self.writers)
        self.partial_results = list(filter(None, left))
