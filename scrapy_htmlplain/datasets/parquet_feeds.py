"""The Parquet exporter. Scrapy imports every exporter at start-up, so pyarrow loads only on use."""

from scrapy_htmlplain.datasets.drafts import FileDraft
from scrapy_htmlplain.datasets.feeds import OutputExporter
from scrapy_htmlplain.datasets.formats import Format, Row
from scrapy_htmlplain.datasets.formats.appending import OldFile
from scrapy_htmlplain.datasets.targets import CannotAppend, Target


class ParquetExporter(OutputExporter):
    """A feed's `item_export_kwargs` can set `row_group_size` and `compression`."""

    format = "parquet"
    _draft: FileDraft | None = None

    def finish_exporting(self) -> None:
        try:
            super().finish_exporting()
            if self._draft:
                self._draft.finish()
        except BaseException:
            if self._draft:
                self._draft.abandon(keep=False)
            raise
        if self._draft:
            self.file.close()  # Windows won't replace an open file
            self._draft.publish()

    def _follow(self, old: OldFile | None, row: Row) -> Format:
        """Parquet can't be written after. A draft takes the old rows, then the old file's place."""
        if old is None:
            return super()._follow(old, row)
        rows = self._kind(self._columns, old, **self.options)
        try:
            self._draft = FileDraft(Target(str(old.path), self.format, append=True), old.path)
        except OSError as error:
            raise CannotAppend(error) from error
        rows.start(self._draft.open(after_old=False))
        return rows
