"""Opens the ledger's index and its database, for a crawl and for `convert` alike."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from scrapy_htmlplain.ledger.database import Database
from scrapy_htmlplain.options import OptionError
from scrapy_htmlplain.search import IndexConfig, IndexingError
from scrapy_htmlplain.search.writer import BatchWriter


def open_writer(
    location: str, settings: Mapping[str, Any], is_stopping: Callable[[], bool] = lambda: False
) -> BatchWriter:
    try:
        return BatchWriter(IndexConfig.load(location, settings), is_stopping)
    except IndexingError as error:
        raise OptionError(f"cannot open the index: {error}") from None


def open_database(folder: Path | None, writer: BatchWriter | None) -> Database:
    """A vector store cannot say which chunks a page has, so its ledger lasts even without state."""
    if folder is None and writer and writer.stores_chunks:
        replay = writer.config.replay_path
        folder = replay.with_name(replay.name.removesuffix(".replay.jsonl") + ".state")
    return Database(folder)
