"""`convert --index`: keeps a search index up to date with saved pages, as a crawl does a site's."""

from argparse import Namespace
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Final, Self

from scrapy_htmlplain import Document
from scrapy_htmlplain.cli.errors import CommandError
from scrapy_htmlplain.outputs import OutputOptions
from scrapy_htmlplain.saved import SavedPage
from scrapy_htmlplain.saved.files import STANDARD_INPUT, below
from scrapy_htmlplain.search import IndexConfig, IndexingError
from scrapy_htmlplain.search.engine import Page
from scrapy_htmlplain.search.pages import page_of
from scrapy_htmlplain.search.writer import BatchWriter

# A folder that has lost more of its pages is more likely half built than meant.
_SHARE_GONE: Final = 0.5
_FEW_PAGES: Final = 2


def index_page(saved: SavedPage, document: Document, options: OutputOptions) -> Page:
    """A page without an address on the web gets that of its file."""
    if not document.url:
        if saved.name == STANDARD_INPUT:
            raise ValueError("an index needs the page's address; give it with --url")
        document.url = _file_url(saved.name)
    page = page_of(document, options)
    return Page.at(page.url) if "noindex" in document.robots() else page


def _file_url(name: str) -> str:
    path = Path(name)
    return (path.resolve() if path.is_dir() else path.parent.resolve() / path.name).as_uri()


class Index:
    def __init__(self, args: Namespace) -> None:
        settings = {"HTMLPLAIN_INDEX_EMBED": args.embed}
        try:
            self._writer = BatchWriter(IndexConfig.load(args.index, settings))
        except IndexingError as error:
            raise CommandError(error) from error
        self._accepts_loss = args.accept_loss
        self._url = args.url
        self._seen: set[str] = set()
        self.problems: list[str] = []

    def add(self, page: Page, is_dropped: bool = False) -> None:
        self._seen.add(page.url)
        self._writer.add(Page.at(page.url) if is_dropped else page)
        while batch := self._writer.backlog():
            batch.result()

    def remove_gone(self, inputs: Sequence[str]) -> None:
        """Remove the pages of folders that no longer hold them."""
        for prefix in self._prefixes(inputs):
            if not any(url.startswith(prefix) for url in self._seen):
                continue
            known = self._stored_urls(prefix)
            gone = [url for url in known if url not in self._seen]
            if self._accepts_loss or len(gone) <= max(_FEW_PAGES, _SHARE_GONE * len(known)):
                for url in gone:
                    self.add(Page.at(url))
            else:
                self.problems.append(
                    f"{len(gone):,} of the {len(known):,} indexed pages under {prefix} are not in "
                    "the folder; they are kept, unless you add --accept-loss"
                )

    def summary(self) -> str:
        counts = self._writer.counts
        done = ", ".join(f"{counts[each]} {each}" for each in ("written", "unchanged", "removed"))
        return f"{self._writer.config.name}: {done}"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error_type: object, *_: object) -> None:
        if error_type:
            self._writer.hurry()
        self._writer.close()
        counts = self._writer.counts
        if counts["failed"]:
            self.problems.append(f"{counts['failed']} page(s) wait in {self._writer.replay.path}")
        if counts["lost"]:
            self.problems.append(f"{counts['lost']} page(s) could be neither indexed nor saved")

    def _stored_urls(self, prefix: str) -> list[str]:
        try:
            return self._writer.read(lambda engine: list(engine.urls(prefix))).result()
        except IndexingError as error:
            raise CommandError(error) from error

    def _prefixes(self, inputs: Sequence[str]) -> Iterator[str]:
        folders = [name for name in inputs if name != STANDARD_INPUT and Path(name).is_dir()]
        for name in folders[:1] if self._url else folders:
            yield below(self._url or _file_url(name), "") or ""
