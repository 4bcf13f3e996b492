"""What is done to each page, in any process: parse it, and make all that the command needs."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

from scrapy_htmlplain import Document
from scrapy_htmlplain.cli.convert.destinations import Row
from scrapy_htmlplain.datasets.formats.values import EncodedJson
from scrapy_htmlplain.filters import FilterOptions, Fingerprint, fingerprint
from scrapy_htmlplain.outputs import OUTPUTS, Hit, OutputOptions
from scrapy_htmlplain.saved import SavedPage, Skipped, Unreadable
from scrapy_htmlplain.saved.files import Part, read_parts
from scrapy_htmlplain.saved.pages import Found

if TYPE_CHECKING:
    from scrapy_htmlplain.search.engine import Page


class Converted(NamedTuple):
    name: str
    place: str
    data: Any  # as the destination's `encode` made it
    fingerprint: Fingerprint | None
    indexed: "Page | None"
    hits: set[Hit]


Result = Converted | Skipped | Unreadable


@dataclass
class Job:
    outputs: tuple[str, ...]
    options: OutputOptions
    filters: FilterOptions
    encoding: str | None
    # Runs in the worker, since bytes cross between processes much faster than a tree does.
    encode: Callable[[Row], Any] | None = None
    index: "Callable[[SavedPage, Document, OutputOptions], Page] | None" = None
    _hits: set[Hit] = field(default_factory=set)

    def run(self, parts: Iterable[Part]) -> Iterator[Result]:
        return map(self._result, read_parts(parts))

    def _result(self, found: Found) -> Result:
        if not isinstance(found, SavedPage):
            return found
        try:
            return self._convert(found)
        except (KeyboardInterrupt, SystemExit):
            raise
        except BaseException as error:  # a panic in a Rust library is no Exception
            return Unreadable.of(found.name, error)

    def _convert(self, page: SavedPage) -> Converted:
        document = page.parse(self.encoding)
        hits = self.options.selector_hits(document, self._hits)
        self._hits |= hits
        judged = fingerprint(document, self.filters, self.options) if self.filters else None
        data = indexed = None
        if self.encode and not (judged and judged.drop):
            # A file's name may hold bytes that are not UTF-8.
            row: Row = {"source": page.name.encode(errors="replace").decode()}
            if page.url:
                row["url"] = page.url
            row.update({name: self._output(name, document) for name in self.outputs})
            data = self.encode(row)
        if self.index:
            indexed = self.index(page, document, self.options)
        return Converted(page.name, page.place, data, judged, indexed, hits)

    def _output(self, name: str, document: Document) -> Any:
        if name == "xexp":  # nobody needs the lists
            return EncodedJson(document.xexp_json(**self.options.selectors(document)))
        return OUTPUTS[name](document, self.options)
