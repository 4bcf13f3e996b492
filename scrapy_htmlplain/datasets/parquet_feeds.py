"""The Parquet exporter. Scrapy imports every exporter at start-up, so pyarrow loads only on use."""

from typing import IO, Any

from scrapy.exporters import BaseItemExporter

from scrapy_htmlplain.datasets import require_pyarrow
from scrapy_htmlplain.datasets.base import OutputExporter


class ParquetExporter(OutputExporter, BaseItemExporter):
    """Its keyword arguments can be set in a feed's `item_export_kwargs`."""

    def __init__(
        self, file: IO[bytes], row_group_size: int = 1000, compression: str = "zstd", **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        require_pyarrow()
        from scrapy_htmlplain.datasets.parquet_writer import RowWriter

        chosen = self.fields_to_export or ()
        names = list(chosen.values() if isinstance(chosen, dict) else chosen)
        self._rows = RowWriter(file, names, self.columns, row_group_size, compression)

    def export_item(self, item: Any) -> None:
        self._rows.add(self.serialized(item))

    def finish_exporting(self) -> None:
        self._rows.close()
