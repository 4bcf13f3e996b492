"""The OpenSearch index: a document for each page, with its chunks nested in it.

Replacing one document is atomic, so no stale chunk can outlive a write, whichever worker made it.
The analyzer splits and folds words as `words` does for SQLite, with no plugin.
"""

from typing import Any

from scrapy_htmlplain.search.fields import Fields
from scrapy_htmlplain.search.words import IGNORED, UNSPACED, fold

SCHEMA_VERSION = 1
VERSION_KEY = "htmlplain_schema"

_WORD = (
    rf"[{UNSPACED}][\u3099\u309a\uff9e\uff9f]?"
    rf"|[\p{{L}}\p{{Nd}}\p{{M}}&&[^{UNSPACED}]]+"
    r"|(?<=[A-Za-z])(?:\+\+|#(?![A-Za-z]))"
)
# The asciifolding filter knows Latin letters only.
_GREEK_AND_CYRILLIC = [*range(0x386, 0x460), *range(0x1F00, 0x1FFD)]


def index_definition() -> dict[str, Any]:
    letters = (chr(code) for code in _GREEK_AND_CYRILLIC if chr(code).isalpha())
    accents = [f"{char} => {fold(char)}" for char in letters if fold(char).strip() != char.lower()]
    text = {"type": "text", "analyzer": "htmlplain"}
    return {
        "settings": {
            # A page is bounded by the size of a request instead.
            "index.mapping.nested_objects.limit": 1_000_000,
            "analysis": {
                "char_filter": {
                    "marks": {"type": "pattern_replace", "pattern": f"[{IGNORED}]"},
                    "accents": {"type": "mapping", "mappings": accents},
                },
                "tokenizer": {"words": {"type": "pattern", "pattern": _WORD, "group": 0}},
                # Lucene refuses a whole document for one word over 32 KB.
                "filter": {"shorten": {"type": "truncate", "length": 255}},
                "analyzer": {
                    "htmlplain": {
                        "char_filter": ["marks", "accents"],
                        "tokenizer": "words",
                        "filter": ["cjk_width", "asciifolding", "lowercase", "shorten"],
                    }
                },
            },
        },
        "mappings": {
            "_meta": {VERSION_KEY: SCHEMA_VERSION},
            "dynamic": "strict",
            "properties": {
                "url": {"type": "keyword", "ignore_above": 8191},
                "title": text,
                "chunks": {
                    "type": "nested",
                    "properties": {
                        "url": {"type": "keyword", "index": False, "doc_values": False},
                        **dict.fromkeys(Fields._fields, text),
                    },
                },
            },
        },
    }
