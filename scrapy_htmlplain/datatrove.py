"""An extractor step for datatrove (the `datatrove` extra), which runs it on many machines."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing
from typing import Any

from datatrove.data import Document as Sample
from datatrove.pipeline.extractors.base import BaseExtractor
from datatrove.utils.logging import logger
from datatrove.utils.typeshelper import StatHints

from scrapy_htmlplain import parse
from scrapy_htmlplain.filters import FilterOptions, PageFilter, fingerprint
from scrapy_htmlplain.outputs import (
    OUTPUTS,
    TEXT_OUTPUTS,
    OutputOptions,
    check_choices,
    name_fields,
)


class HtmlPlainExtractor(BaseExtractor):  # type: ignore[misc]
    """Replaces each document's HTML with its `output`, and adds `fields` to its metadata.

    It runs in the task's own process, without the sandbox and time-out of datatrove's extractors:
    a page takes time in proportion to its size, so what is kept never depends on a machine's load.
    """

    name = "⛏ htmlplain"

    def __init__(
        self,
        output: str = "main_text",
        fields: Iterable[str] | Mapping[str, str] = (),
        *,
        drop_duplicates: str | bool = False,
        min_chars: int = 0,
        languages: Iterable[str] = (),
        **options: Any,
    ) -> None:
        """`options` are those of `OutputOptions`, such as `exclude`."""
        super().__init__()
        check_choices("output", [output], TEXT_OUTPUTS)
        self.output = output
        self.fields = name_fields(fields.split(",") if isinstance(fields, str) else fields)
        self.filters = FilterOptions(drop_duplicates, min_chars, languages)
        self.options = OutputOptions(**options)

    def extract(self, text: str) -> str:
        extracted: str = OUTPUTS[self.output](parse(text), self.options)
        return extracted

    def run(self, data: Iterable[Sample], rank: int = 0, world_size: int = 1) -> Iterator[Sample]:
        with closing(PageFilter()) as page_filter:
            for sample in data:
                self.stat_update(StatHints.total)
                with self.track_time():
                    reason = self._convert(sample, page_filter)
                if reason:
                    self.stat_update(StatHints.dropped, f"dropped_{reason}")
                else:
                    self.stat_update(StatHints.forwarded)
                    self.update_doc_stats(sample)
                    yield sample

    def _convert(self, sample: Sample, page_filter: PageFilter) -> str | None:
        """Returns the reason if the sample is dropped."""
        url = sample.metadata.get("url")
        try:
            document = parse(sample.text, url=url)
            text = OUTPUTS[self.output](document, self.options)
            if not text:
                return "empty"
            main_text = text if self.output == "main_text" else None
            page = fingerprint(document, self.filters, self.options, main_text)
            fields = {name: OUTPUTS[o](document, self.options) for name, o in self.fields.items()}
        except Exception as error:  # one page must not end a task of millions
            logger.warning("Cannot convert {}: {}", url or sample.id, error)
            return "error"
        if drop := page_filter.judge(page, url):
            return drop.reason
        sample.text = text
        sample.metadata.update(fields)
        return None
