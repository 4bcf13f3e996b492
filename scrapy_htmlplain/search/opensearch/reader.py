"""Finds the candidates for a query in an OpenSearch index of any version.

A query's text goes only into `multi_match` and the like, which have no syntax. Version 1 lacks
the stemmed fields, and the server passes over fields that an index lacks.
"""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain
from typing import TYPE_CHECKING, Any, Final

from scrapy_htmlplain.search.analysis.stemming import ENGLISH, language_tag, stemmer_for
from scrapy_htmlplain.search.analysis.tokenizer import fold, join_words, split_words
from scrapy_htmlplain.search.embedding import Model
from scrapy_htmlplain.search.engine import Chunk, SearchFilter
from scrapy_htmlplain.search.opensearch import mapping
from scrapy_htmlplain.search.opensearch.server import Json, Server
from scrapy_htmlplain.search.queries.reader import (
    CHUNKS_A_CANDIDATE,
    DEMOTION,
    POOL,
    Candidate,
    Phrase,
    Reader,
    Term,
)

if TYPE_CHECKING:
    from scrapy_htmlplain.search.embedding import Vector

_WORD_FIELDS: Final = ("title^2", "headings^2.5", "anchor^2", "lead", "text")
_STEM_FIELDS: Final = ("names^2.5", "text")
_EVERY_TERM_BOOST: Final = 10_000  # Above any BM25 score.
# The server's own default limits.
_MAX_RESULTS: Final = 10_000
_MAX_CLAUSES: Final = 1000
_BEST_CHUNKS: Final = {"size": CHUNKS_A_CANDIDATE, "_source": mapping.CHUNK_FIELDS}
_PAGES_FOR_COMPLETIONS: Final = 20
_MOST_SUGGESTIONS: Final = 20
_MOST_EXPANSIONS: Final = 200


class OpenSearchReader(Reader):
    def __init__(self, server: Server, scope: SearchFilter, model: Model | None) -> None:
        self._server, self._scope, self.model = server, scope, model
        by_stemmer = {"terms": {"field": "stemmer", "missing": ENGLISH, "size": 100}}
        reply = server.search({"size": 0, "aggs": {"stemmers": by_stemmer}})
        self.stemmers = {
            bucket["key"]: bucket["doc_count"]
            for bucket in reply["aggregations"]["stemmers"]["buckets"]
            if not scope.language or bucket["key"] == stemmer_for(scope.language)
        }
        self._filters = [_under(scope.prefix)] if scope.prefix else []
        if scope.language:
            tag = language_tag(scope.language)
            self._filters.append(
                _any([{"term": {"language": tag}}, {"prefix": {"language": f"{tag}-"}}])
            )

    def counts(self, phrases: Sequence[Phrase]) -> list[int]:
        replies = self._server.search_each(
            [
                {"size": 0, "track_total_hits": True, "query": _in_chunks(self._match(phrase))}
                for phrase in phrases
            ]
        )
        return [reply["hits"]["total"]["value"] for reply in replies]

    def has_word(self, word: str) -> bool:
        return bool(self._found(_in_chunks(self._match((word,), is_exact=True)), 1))

    def words_starting(self, prefix: str) -> Iterable[str]:
        # Pages with the prefix as a whole word could crowd out those that complete it.
        return {word for word in self._words_near(f"{prefix}?*") if word.startswith(prefix)}

    def words_containing(self, part: str, stemmers: Collection[str]) -> Iterable[str]:
        inside = self._words_near(f"?*{part}*", stemmers) | self._words_near(
            f"{part}???*", stemmers
        )
        return {word for word in inside if part in word}

    def _words_near(self, pattern: str, stemmers: Collection[str] = ()) -> set[str]:
        """The server has no list of its words, so they are read from some pages that match."""
        fields = ["chunks.title", "chunks.headings", "chunks.text"]
        query = _any([{"wildcard": {field: pattern}} for field in fields])
        query = _in_chunks(query, inner_hits=_BEST_CHUNKS)
        if stemmers and set(stemmers) != set(self.stemmers):
            query = {"bool": {"must": query, "filter": {"terms": {"stemmer": list(stemmers)}}}}
        pages = self._pages(query, _PAGES_FOR_COMPLETIONS)
        texts = [page.title or "" for page in pages]
        texts += [text for p in pages for c in p.chunks for text in (c["text"], *c["headings"])]
        return set(map(fold, split_words(" ".join(texts))))

    def words_resembling(self, word: str) -> Iterable[str]:
        options = {"suggest_mode": "always", "prefix_length": 0, "size": _MOST_SUGGESTIONS}
        suggest = {
            field: {"text": word, "term": {"field": f"chunks.{field}", **options}}
            for field in ("title", "headings", "text")
        }
        found = self._server.search({"size": 0, "suggest": suggest}).get("suggest", {})
        return [
            o["text"] for entries in found.values() for each in entries for o in each["options"]
        ]

    def pages_named(self, name: str, beginning: str) -> list[Candidate]:
        """A short title scores best, and it is the likeliest to be the name."""
        queries: list[Json] = [{"match_phrase": {"title": join_words(name.split())}}]
        if beginning:
            begun = {"query": join_words(beginning.split()), "max_expansions": _MOST_EXPANSIONS}
            whole = {"match_phrase": {"title": begun["query"]}}
            queries += [
                {"bool": {"must": {"match_phrase_prefix": {"title": begun}}, "must_not": whole}}
            ]
        replies = self._server.search_each([self._request(query, POOL) for query in queries])
        return [
            Candidate(*_about(found), []) for reply in replies for found in reply["hits"]["hits"]
        ]

    def section_start(self, page: Candidate, headings: list[str]) -> Chunk:
        stored = self._server.find([page.id], mapping.CHUNK_FIELDS)
        chunks = map(mapping.chunk_of, stored.get(page.id, {}).get("chunks", ()))
        under = (chunk for chunk in chunks if chunk["headings"][: len(headings)] == headings)
        # A crawl may have changed or removed the page since it was found.
        return next(chain(under, page.chunks), Chunk(text="", headings=[], url=None))

    def candidates(self, terms: Sequence[Term]) -> Iterator[Candidate]:
        query = self._query(self._rarest_that_fit(terms))
        for start in range(0, _MAX_RESULTS, POOL):
            pages = self._pages(query, POOL, start)
            for page in pages:
                page.has_every_term = page.score >= _EVERY_TERM_BOOST
            yield from pages
            if len(pages) < POOL:
                return

    def nearest(self, vector: "Vector") -> list[tuple[Candidate, "Vector"]]:
        """Exact search, by the k-NN plugin's scoring script."""
        import numpy

        params = {"field": "chunks.vector", "query_value": vector.tolist(), "space_type": "l2"}
        script = {"source": "knn_score", "lang": "knn", "params": params}
        scored = {
            "script_score": {"query": {"exists": {"field": "chunks.vector"}}, "script": script}
        }
        closest = {"size": 1, "_source": [*mapping.CHUNK_FIELDS, "chunks.vector"]}
        return [
            (_candidate(found), numpy.array(_chunks(found)[0]["vector"], numpy.float32))
            for found in self._found(_in_chunks(scored, score_mode="max", inner_hits=closest), POOL)
        ]

    def _query(self, terms: Sequence[Term]) -> Json:
        """A page scores as its best chunk does, and far higher if it has every term anywhere."""
        matches = [
            {"dis_max": {"queries": [self._match(p, term.is_quoted) for p in term.phrases]}}
            for term in terms
        ]
        ranking = _in_chunks(_any(matches), score_mode="max", inner_hits=_BEST_CHUNKS)
        if self._scope.demote:
            demoted = _any([_under(prefix) for prefix in self._scope.demote])
            ranking = {
                "boosting": {"positive": ranking, "negative": demoted, "negative_boost": DEMOTION}
            }
        on_page = [_in_chunks(match) for match in matches]
        every_term = {"filter": {"bool": {"filter": on_page}}, "boost": _EVERY_TERM_BOOST}
        quoted = [found for term, found in zip(terms, on_page, strict=True) if term.is_quoted]
        return {
            "bool": {"must": ranking, "should": {"constant_score": every_term}, "filter": quoted}
        }

    def _rarest_that_fit(self, terms: Sequence[Term]) -> list[Term]:
        """A query has each term up to three times, with a clause for each phrase and field."""
        room = _MAX_CLAUSES // len(self._fields(False))
        fitting: list[Term] = []
        for term in sorted(terms, key=lambda term: (not term.is_quoted, term.count)):
            room -= len(term.phrases) * (2 + term.is_quoted)
            if room >= 0 or not fitting:
                fitting.append(term)
        return fitting

    def _match(self, phrase: Phrase, is_exact: bool = False) -> Json:
        text = join_words(phrase)
        fields = self._fields(is_exact)
        return {
            "multi_match": {"query": text, "type": "phrase", "fields": fields, "tie_breaker": 0.5}
        }

    def _fields(self, is_exact: bool) -> list[str]:
        stemmed = [f"{name}.{field}" for name in self.stemmers for field in _STEM_FIELDS]
        return [f"chunks.{field}" for field in (*_WORD_FIELDS, *(() if is_exact else stemmed))]

    def _pages(self, query: Json, size: int, start: int = 0) -> list[Candidate]:
        return list(map(_candidate, self._found(query, size, start)))

    def _found(self, query: Json, size: int, start: int = 0) -> list[Json]:
        return list(self._server.search(self._request(query, size, start))["hits"]["hits"])

    def _request(self, query: Json, size: int, start: int = 0) -> Json:
        return {
            "query": {"bool": {"must": query, "filter": self._filters}},
            "from": start,
            "size": size,
            "sort": ["_score", "url"],  # So that equal scores come in one order on every replica.
            "track_total_hits": False,
            "_source": mapping.PAGE_FIELDS,
        }


def _about(found: Json) -> tuple[str, str, str | None, str | None]:
    page = found["_source"]
    return found["_id"], page["url"], page.get("title"), page.get("language")


def _candidate(found: Json) -> Candidate:
    chunks = list(map(mapping.chunk_of, _chunks(found)))
    matching = found["inner_hits"]["chunks"]["hits"]["total"]["value"]
    size = found["_source"].get("size", matching)
    return Candidate(*_about(found), chunks, found["sort"][0], matching, size)


def _chunks(found: Json) -> list[Json]:
    return [each["_source"] for each in found["inner_hits"]["chunks"]["hits"]["hits"]]


def _in_chunks(query: Json, **options: Any) -> Json:
    return {"nested": {"path": "chunks", "query": query, **options}}


def _any(queries: list[Json]) -> Json:
    return {"bool": {"should": queries}}


def _under(prefix: str) -> Json:
    if not prefix.startswith("/"):
        return {"prefix": {"url": prefix}}
    # In Lucene's regular expressions, a backslash makes any sign literal.
    literal = re.sub(r"[^\w/]", r"\\\g<0>", prefix)
    return {"regexp": {"url": f"([^/]*//[^/]*)?{literal}.*"}}
