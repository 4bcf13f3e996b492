"""Fills and asks a search index in a line each."""

import sqlite3
from contextlib import closing

from scrapy_htmlplain.search import Page, open_index

SITE = "https://example.com/"


def page(name, *texts, title=None, headings=(), language=None):
    chunks = [
        {"text": text, "headings": list(headings), "url": f"{SITE}{name}#s{n}"}
        for n, text in enumerate(texts)
    ]
    return Page.at(SITE + name, title, chunks, language)


def write(location, *pages):
    with open_index(location, create=True) as index:
        return list(index.write(pages))


def found(location, query, limit=10):
    """Each hit's page and section."""
    with open_index(location) as index:
        return [hit.url.removeprefix(SITE) for hit in index.search(query, limit)]


def names(hits):
    return [hit.url.removeprefix(SITE).partition("#")[0] for hit in hits]


def marked(hit):
    return [hit.snippet[start:end] for start, end in hit.highlights]


def sql(path, statement):
    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        return db.execute(statement).fetchall()
