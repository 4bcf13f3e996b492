"""What is done to each page, in any process: parse it, and make all that the command needs."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from scrapy_htmlplain import Document
from scrapy_htmlplain.cli.convert.destinations import Row
from scrapy_htmlplain.datasets.formats.values import EncodedJson
from scrapy_htmlplain.extract.robots import header_directives
from scrapy_htmlplain.filters import FilterOptions, Fingerprint, fingerprint
from scrapy_htmlplain.outputs import OUTPUTS, Hit, OutputOptions, main_text
from scrapy_htmlplain.saved import SavedPage, Skipped, Unreadable
from scrapy_htmlplain.saved.files import STANDARD_INPUT
from scrapy_htmlplain.urls import page_url

if TYPE_CHECKING:
    from scrapy_htmlplain.search.engine import Page


class Converted(NamedTuple):
    name: str
    place: str
    data: Any  # as the destination's `encode` made it
    fingerprint: Fingerprint | None
    hits: set[Hit]
    # Only the ledger needs the rest.
    url: str | None = None
    title: str | None = None
    text: str = ""
    indexed: "Page | None" = None


Result = Converted | Skipped | Unreadable


def file_url(name: str) -> str:
    path = Path(name)
    return (path.resolve() if path.is_dir() else path.parent.resolve() / path.name).as_uri()


@dataclass
class PageConverter:
    fields: Mapping[str, str]
    options: OutputOptions
    filters: FilterOptions
    encoding: str | None
    # Runs in the worker, since bytes cross between processes much faster than a tree does.
    encode: Callable[[Row], Any] | None = None
    is_judged: bool = False
    is_indexed: bool = False
    _hits: set[Hit] = field(default_factory=set)

    def convert(self, page: SavedPage) -> Result:
        try:
            return self._convert(page)
        except (KeyboardInterrupt, SystemExit):
            raise
        except BaseException as error:  # a panic in a Rust library is no Exception
            return Unreadable.of(page.name, error, url=page.url)

    def _convert(self, page: SavedPage) -> Converted:
        document = page.parse(self.encoding)
        hits = self.options.selector_hits(document, self._hits)
        self._hits |= hits
        judged = fingerprint(document, self.filters, self.options) if self.filters else None
        data = None
        if self.encode and not (judged and judged.drop):
            # A file's name may hold bytes that are not UTF-8.
            row: Row = {"source": page.name.encode(errors="replace").decode()}
            if page.url:
                row["url"] = page.url
            row.update({name: self._output(each, document) for name, each in self.fields.items()})
            data = self.encode(row)
        result = Converted(page.name, page.place, data, judged, hits)
        return self._for_the_ledger(result, page, document) if self.is_judged else result

    def _for_the_ledger(self, result: Converted, page: SavedPage, document: Document) -> Converted:
        """A page without an address on the web gets that of its file."""
        if self.is_indexed and not document.url and page.name == STANDARD_INPUT:
            raise ValueError("an index needs the page's address; give it with --url")
        document.url = page_url(document.url or file_url(page.name))
        result = result._replace(url=document.url)
        if self.is_indexed or self.filters:  # any other page is compared by its row
            result = result._replace(title=document.title(), text=main_text(document, self.options))
        if not self.is_indexed or "noindex" in (
            *document.robots(),
            *header_directives(page.robots_tags),
        ):
            return result
        from scrapy_htmlplain.search.pages import page_of

        return result._replace(indexed=page_of(document, self.options))

    def _output(self, name: str, document: Document) -> Any:
        if name == "xexp":  # nobody needs the lists
            return EncodedJson(document.xexp_json(**self.options.selectors(document)))
        return OUTPUTS[name](document, self.options)
