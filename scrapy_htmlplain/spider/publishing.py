"""The datasets of a crawl, which are put in place together at its end."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from scrapy.settings import BaseSettings

from scrapy_htmlplain.datasets.targets import Target
from scrapy_htmlplain.datasets.writer import DatasetWriter
from scrapy_htmlplain.spider.journal.versions import Row, Versions

Stamps = dict[str, list[int] | None]


class Datasets:
    def __init__(
        self,
        targets: Sequence[Target],
        changes: Target | None,
        fields: Mapping[str, str],
        settings: BaseSettings,
    ) -> None:
        self.writers: list[DatasetWriter] = []
        self.published: list[DatasetWriter] = []
        self.partial_results: list[Path] = []
        self._changes: DatasetWriter | None = None
        fields = {"url": "url", **fields}
        chosen = settings.getdictorlist("FEED_EXPORT_FIELDS") or None
        try:
            for target in targets:
                self._open(target, fields, chosen, settings)
            if changes:
                names = chosen if isinstance(chosen, dict) else {n: n for n in chosen or ()}
                chosen = {"change": "change", **names} if chosen else None
                self._changes = self._open(
                    changes, {"change": "change", **fields}, chosen, settings
                )
        except BaseException:
            self.close()
            raise

    def write(self, row: Row) -> None:
        for writer in self.writers:
            writer.write(row)

    def fill_from(self, versions: Versions) -> None:
        """One that replaces gets every row, and one that adds those that are new or changed."""
        others = [writer for writer in self.writers if writer is not self._changes]
        adding = [w for w in others if w.target.append]
        if replacing := [w for w in others if not w.target.append]:
            for row in versions.all_rows():
                for writer in replacing:
                    writer.write(row)
        for change, row in versions.changed_rows() if adding or self._changes else ():
            if self._changes:
                self._changes.write({"change": change, **row})
            for writer in adding if change != "removed" else ():
                writer.write(row)

    def old_urls(self) -> Iterator[str]:
        """The pages of the first file that would be replaced."""
        for writer in self.writers:
            if writer.target.path and writer.target.path.exists() and not writer.target.append:
                yield from writer.old_urls()
                return

    def emptied(self) -> Target | None:
        """A file that would be replaced by nothing."""
        empty = (w.target for w in self.writers if not w.rows and w is not self._changes)
        return next((target for target in empty if not (target.append or target.is_stream)), None)

    def finish(self) -> Stamps:
        """Gives what tells each file that is added to from its next state."""
        for writer in self.writers:
            writer.finish()
        return {w.target.name: _stamp(w.target) for w in self.writers if w.target.append}

    def skip_published(self, stamps: Stamps) -> None:
        """After a stop between two renames: leave out what has been added to already."""
        for writer in list(self.writers):
            if stamps.get(writer.target.name, now := _stamp(writer.target)) != now:
                writer.abandon()
                self.writers.remove(writer)

    def publish(self) -> None:
        for writer in self.writers:
            writer.publish()
            self.published.append(writer)

    def close(self) -> None:
        self.partial_results = [path for writer in self.writers if (path := writer.abandon())]

    def _open(
        self, target: Target, fields: Mapping[str, str], chosen: object, settings: BaseSettings
    ) -> DatasetWriter:
        writer = DatasetWriter(
            target,
            fields,
            fields_to_export=chosen,
            encoding=settings["FEED_EXPORT_ENCODING"],
            indent=settings.getint("FEED_EXPORT_INDENT") if settings["FEED_EXPORT_INDENT"] else 0,
            settings=settings,
        )
        self.writers.append(writer)
        return writer


def _stamp(target: Target) -> list[int] | None:
    if not (target.path and target.path.exists()):
        return None
    status = target.path.stat()
    return [status.st_ino, status.st_size]
