"""tantivy as an engine, so that the search benchmarks can give it the very chunks that we get.

It has English stems, BM25 over the title, the headings and the text, and one writing thread. Each
page is listed once, at its best chunk, with a snippet.
"""

import re
from pathlib import Path

import tantivy

from scrapy_htmlplain.search import Engine, Hit, Outcome

# The best of the five weightings that were tried on the queries in queries/.
BOOSTS = {"title": 0.5, "headings": 0.5, "text": 1.0}
CHUNKS_A_HIT = 20


class TantivyEngine(Engine):
    def __init__(self, config, create):
        builder = tantivy.SchemaBuilder()
        for name in BOOSTS:
            builder.add_text_field(name, stored=True, tokenizer_name="en_stem")
        builder.add_text_field("url", stored=True, tokenizer_name="raw")
        Path(config.location).mkdir(exist_ok=True)
        self.index = tantivy.Index(builder.build(), config.location)
        self.writer = self.index.writer(num_threads=1) if create else None

    def write(self, pages):
        for page in pages:
            for chunk in page.chunks:
                fields = {"title": page.title or "", "headings": "\n".join(chunk["headings"])}
                url = chunk["url"] or page.url
                self.writer.add_document(tantivy.Document(url=url, text=chunk["text"], **fields))
        self.writer.commit()
        return [Outcome.WRITTEN] * len(pages)

    def search(self, query, limit=10):
        # A name such as asyncio.gather becomes a phrase, and no other sign is an operator.
        parts = re.findall(r'"[^"]+"|[\w.-]*\w', query)
        text = " ".join('"' + part.strip('"') + '"' for part in parts)
        parsed = self.index.parse_query(text, list(BOOSTS), field_boosts=BOOSTS)
        searcher = self.index.searcher()
        snippets = tantivy.SnippetGenerator.create(searcher, parsed, self.index.schema, "text")
        hits = {}
        for score, address in searcher.search(parsed, limit * CHUNKS_A_HIT, count=False).hits:
            chunk = searcher.doc(address)
            [url], [title] = chunk["url"], chunk["title"]
            if (page := url.partition("#")[0]) not in hits:
                snippet = snippets.snippet_from_doc(chunk).fragment()
                hits[page] = Hit(url, title, [], snippet, [], score)
            if len(hits) == limit:
                break
        return list(hits.values())

    def close(self):
        if self.writer:
            self.writer.wait_merging_threads()
