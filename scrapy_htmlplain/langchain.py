"""A document loader and an embedding model for LangChain (the `langchain` extra)."""

import asyncio
import os
from collections.abc import AsyncIterator, Generator, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import aclosing, closing
from typing import Any, Final
from uuid import UUID

from langchain_core.document_loaders import BaseLoader
from langchain_core.documents import Document
from langchain_core.embeddings import Embeddings

from scrapy_htmlplain.filters import PageFilter, fingerprint
from scrapy_htmlplain.options import OPTIONS, Group, read_options
from scrapy_htmlplain.outputs import OUTPUTS, TEXT_OUTPUTS, check_choices
from scrapy_htmlplain.saved import SavedPage, Unreadable, read_pages
from scrapy_htmlplain.search.embedding import load_embedder
from scrapy_htmlplain.search.engine import Page
from scrapy_htmlplain.search.models.recipe import Choices
from scrapy_htmlplain.search.vector_store import chunk_documents, page_metadata
from scrapy_htmlplain.spider.rows import Crawl, Row, crawl

_CHUNK_OUTPUTS: Final = ("chunks", "markdown_chunks")
_GROUPS_FOR_FILES: Final = (Group.SELECTING, Group.RENDERING, Group.KEEPING)

Source = str | os.PathLike[str]


class HtmlPlainLoader(BaseLoader):
    """Gives a document for each page, or for each chunk, of sites, files, folders and archives."""

    def __init__(
        self,
        sources: Source | Iterable[Source],
        output: str = "main_text",
        *,
        fields: Iterable[str] = (),
        url: str | None = None,
        settings: Mapping[str, Any] | None = None,
        **options: Any,
    ) -> None:
        """`fields` are outputs to add to the metadata, and `url` is the address of saved pages.

        `settings` and the other options are those of `crawl()`, such as `max_pages` and `exclude`.
        """
        check_choices("output", [output], TEXT_OUTPUTS + _CHUNK_OUTPUTS)
        one_or_more = [sources] if isinstance(sources, str | os.PathLike) else sources
        names = [str(os.fspath(source)) for source in one_or_more]
        urls = [name for name in names if name.lower().startswith(("http://", "https://"))]
        self._files = [name for name in names if name not in urls]
        self._output, self._url = output, url
        self._fields = fields.split(",") if isinstance(fields, str) else list(fields)
        options["fields"] = list(dict.fromkeys(["url", "title", output, *self._fields]))
        sites = crawl(urls, settings=settings, **options)  # This checks the options' names.
        self._sites: Crawl | None = sites if urls else None
        self._options = read_options(options, lambda option: option.name)
        for name in () if urls else options:
            if OPTIONS[name].group not in _GROUPS_FOR_FILES:
                raise ValueError(f"{name} is an option of a crawl, and no source is a URL")

    def lazy_load(self) -> Iterator[Document]:
        for rows in (self._sites or (), self._saved_rows()):
            for row in rows:
                yield from self._documents(row)

    async def alazy_load(self) -> AsyncIterator[Document]:
        if self._sites:
            async with aclosing(aiter(self._sites)) as rows:  # type: ignore[type-var]
                async for row in rows:
                    for document in self._documents(row):
                        yield document
        # The filter's database belongs to one thread, which must also close it.
        saved, thread = self._saved_rows(), ThreadPoolExecutor(1)
        try:
            while found := await asyncio.wrap_future(thread.submit(next, saved, None)):
                for document in self._documents(found):
                    yield document
        finally:
            thread.submit(saved.close)
            thread.shutdown(wait=False)

    def _saved_rows(self) -> Generator[Row, None, None]:
        """What cannot be read is raised at the end, so that one bad page costs no other."""
        options, failures = self._options, []
        with closing(PageFilter()) as page_filter:
            for found in read_pages(*self._files, url=self._url, documents=options.documents):
                if isinstance(found, SavedPage):
                    try:
                        document = found.parse()
                        marks = fingerprint(document, options.filters, options.outputs)
                        row = {
                            name: OUTPUTS[name](document, options.outputs)
                            for name in options.fields
                        }
                    except ValueError as error:
                        found = Unreadable.of(found.name, error)
                    else:
                        if not page_filter.judge(marks, found.url or found.name):
                            yield {**row, "url": row["url"] or found.name}
                if isinstance(found, Unreadable):
                    failures.append(found)
        if failures:
            first = f"{failures[0].name}: {failures[0].cause}"
            raise OSError(f"cannot read {len(failures)} input(s), such as {first}")

    def _documents(self, row: Row) -> list[Document]:
        content, more = row[self._output], {name: row[name] for name in self._fields}
        page = Page.at(row["url"], row["title"])
        if self._output in _CHUNK_OUTPUTS:
            page.chunks = content
            documents = chunk_documents(page)
        else:
            documents = [Document(content, id=str(UUID(page.id)), metadata=page_metadata(page))]
        for document in documents:
            document.metadata = more | document.metadata
        return [document for document in documents if document.page_content]


class HtmlPlainEmbeddings(Embeddings):
    """The models of `--embed`, on ONNX Runtime (the `embed` extra), for a LangChain store."""

    def __init__(
        self,
        model: str,
        *,
        query_prompt: str | None = None,
        document_prompt: str | None = None,
        full_weights: bool = False,
    ) -> None:
        self._embedder = load_embedder(model, Choices(query_prompt, document_prompt, full_weights))

    def embed_documents(self, texts: list[str]) -> list[list[float]]:
        return [self._embedder.embed_document(text).tolist() for text in texts]

    def embed_query(self, text: str) -> list[float]:
        vector: list[float] = self._embedder.embed_query(text).tolist()
        return vector
