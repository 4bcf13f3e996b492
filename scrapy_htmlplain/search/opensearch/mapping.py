"""The OpenSearch index: a document for each page, with its chunks nested in it.

Replacing one document is atomic, so no stale chunk can outlive a write, whichever worker made it.
Each chunk is indexed twice, with no plugin: in words that are split and folded as our tokenizer
does it, and in the stems of its page's language.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Final

from scrapy_htmlplain.search.analysis.fields import Fields, fields_of, title_words
from scrapy_htmlplain.search.analysis.stemming import ENGLISH, STEMMERS, language_tag, stemmer_for
from scrapy_htmlplain.search.analysis.tokenizer import IGNORED, UNSPACED, fold, join_words
from scrapy_htmlplain.search.embedding import Model
from scrapy_htmlplain.search.engine import Chunk, Page
from scrapy_htmlplain.search.models.recipe import Choices
from scrapy_htmlplain.search.opensearch.server import Json

if TYPE_CHECKING:
    from scrapy_htmlplain.search.embedding import Vector

VERSION: Final = 2
VERSION_KEY: Final = "htmlplain_schema"
_MODEL_KEY: Final = "htmlplain_model"
_CHOICES_KEY: Final = "htmlplain_choices"
PAGE_FIELDS: Final = ["url", "title", "language", "size"]
CHUNK_FIELDS: Final = ["chunks.text", "chunks.headings", "chunks.url"]
WHOLE_PAGE: Final = PAGE_FIELDS + CHUNK_FIELDS

_WORD = (
    rf"[{UNSPACED}][\u3099\u309a\uff9e\uff9f]?"
    rf"|[\p{{L}}\p{{Nd}}\p{{M}}&&[^{UNSPACED}]]+"
    r"|(?<=[A-Za-z])(?:\+\+|#(?![A-Za-z]))"
)
# The asciifolding filter knows Latin letters only.
_GREEK_AND_CYRILLIC = [*range(0x386, 0x460), *range(0x1F00, 0x1FFD)]
# Lucene has Snowball's stemmers but for these. Polish needs a plugin, so it gets no stems.
_OTHER_STEMMERS: Final[dict[str, Json]] = {
    "czech": {"type": "stemmer", "language": "czech"},
    "polish": {"type": "lowercase"},
}


def index_definition(model: Model | None) -> Json:
    text = {"type": "text", "analyzer": "htmlplain"}
    stemmed = {
        name: {"properties": {part: {**text, "analyzer": name} for part in ("names", "text")}}
        for name in STEMMERS.values()
    }
    chunk = {
        "url": {"type": "keyword", "index": False, "doc_values": False},
        **dict.fromkeys(Fields._fields, text),
        **stemmed,
    }
    return {
        "settings": {
            # A page is bounded by the size of a request instead.
            "index.mapping.nested_objects.limit": 1_000_000,
            "analysis": _analysis(),
        },
        "mappings": {
            "_meta": meta(model),
            "dynamic": "strict",
            "properties": {
                "url": {"type": "keyword", "ignore_above": 8191},
                "title": text,
                **{name: {"type": "keyword"} for name in ("language", "stemmer", "digest")},
                "size": {"type": "integer"},
                "embedded": {"type": "boolean"},
                "chunks": {"type": "nested", "properties": chunk | vector_field(model)},
            },
        },
    }


def meta(model: Model | None) -> Json:
    if not model:
        return {VERSION_KEY: VERSION}
    assert model.choices
    recorded = {"name": model.name, "probe": model.probe}
    return {VERSION_KEY: VERSION, _MODEL_KEY: recorded, _CHOICES_KEY: model.choices._asdict()}


def model_in(meta: Json) -> Model | None:
    choices = Choices(**meta[_CHOICES_KEY]) if _CHOICES_KEY in meta else None
    return Model(**meta[_MODEL_KEY], choices=choices) if _MODEL_KEY in meta else None


def vector_field(model: Model | None) -> Json:
    """Without a `method`, which only exact search allows, it can be added to any index."""
    return {"vector": {"type": "knn_vector", "dimension": len(model.probe)}} if model else {}


def document_of(page: Page, vectors: Sequence["Vector"] = ()) -> Json:
    stemmer = stemmer_for(page.language)
    title_once = title_words(page.title)
    chunks = []
    for chunk in page.chunks:
        # Each chunk repeats the title, so that one nested query can weigh all the fields.
        fields = fields_of(title_once, chunk)
        short = {name: join_words(getattr(fields, name)) for name in ("title", "anchor", "lead")}
        names = [short["title"], *chunk["headings"], short["anchor"]]
        chunks.append(
            {**short, **chunk_of(chunk), stemmer: {"names": names, "text": chunk["text"]}}
        )
    for stored, vector in zip(chunks, vectors, strict=False):
        stored["vector"] = vector
    return {
        "url": page.url,
        "title": page.title,
        "language": language_tag(page.language) or None,
        "stemmer": stemmer,
        "digest": page.digest().hex(),
        "size": len(chunks),
        "embedded": bool(vectors),
        "chunks": chunks,
    }


def page_from(id: str, document: Json) -> Page:
    chunks = [chunk_of(chunk) for chunk in document["chunks"]]
    return Page(id, document["url"], document.get("title"), chunks, document.get("language"))


def chunk_of(stored: Json | Chunk) -> Chunk:
    # A filtered `_source` may leave out what is empty.
    return {
        "text": stored["text"],
        "headings": stored.get("headings", []),
        "url": stored.get("url"),
    }


def _analysis() -> Json:
    letters = (chr(code) for code in _GREEK_AND_CYRILLIC if chr(code).isalpha())
    plain = {char: fold(char.casefold()) for char in letters}
    accents = [f"{char} => {folded}" for char, folded in plain.items() if folded != char.lower()]
    # Lucene refuses a whole document for one word over 32 KB.
    filters = {"shorten": {"type": "truncate", "length": 255}}
    analyzers = {"htmlplain": _analyzer(["marks", "accents"], ["asciifolding"])}
    for name in STEMMERS.values():
        filters[name] = _OTHER_STEMMERS.get(name, {"type": "snowball", "language": name.title()})
        steps = ["asciifolding", name] if name == ENGLISH else [name, "asciifolding"]
        analyzers[name] = _analyzer(["marks"], steps)
    return {
        "char_filter": {
            "marks": {"type": "pattern_replace", "pattern": f"[{IGNORED}]"},
            "accents": {"type": "mapping", "mappings": accents},
        },
        "tokenizer": {"words": {"type": "pattern", "pattern": _WORD, "group": 0}},
        "filter": filters,
        "analyzer": analyzers,
    }


def _analyzer(char_filters: list[str], filters: list[str]) -> Json:
    return {
        "char_filter": char_filters,
        "tokenizer": "words",
        "filter": ["cjk_width", "lowercase", "shorten", *filters],
    }
