"""The page that every reader writes: a head with what the file declares, and its content."""

from html import escape
from typing import NamedTuple

from scrapy_htmlplain.documents.limits import DocumentError, Problem


class Properties(NamedTuple):
    """What a file says about itself. What it does not say is empty."""

    title: str = ""
    author: str = ""
    description: str = ""
    created: str = ""
    modified: str = ""
    language: str = ""


def text_markup(text: str) -> str:
    return escape(text, quote=False)


def write_page(properties: Properties, content: str) -> str:
    if not content.strip():
        raise DocumentError(Problem.EMPTY, "the document has no text")
    declared = {
        "author": properties.author,
        "description": properties.description,
        "dcterms.created": properties.created,
        "dcterms.modified": properties.modified,
    }
    head = [f"<title>{text_markup(properties.title)}</title>"] if properties.title else []
    head += [
        f'<meta name="{name}" content="{escape(value)}">'
        for name, value in declared.items()
        if value
    ]
    language = f' lang="{escape(properties.language)}"' if properties.language else ""
    return (
        f"<!DOCTYPE html><html{language}><head>{''.join(head)}</head><body>{content}</body></html>"
    )


def first_heading(content: str) -> str:
    """The text of the first heading, which stands in for a title that the file lacks."""
    from scrapy_htmlplain import parse

    starts = [start for level in "123456" if (start := content.find(f"<h{level}")) >= 0]
    if not starts:
        return ""
    start = min(starts)
    return " ".join(parse(content[start : content.find("</h", start)]).text().split())
