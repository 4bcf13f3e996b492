"""Each job, as we do it and as the peers do. Ours take bytes or a str, and the peers a str."""

from functools import partial

import chonkie
import domq
import html_text
import html_to_markdown
import inscriptis
import parsel
import trafilatura
import turbohtml
from langchain_text_splitters import MarkdownTextSplitter
from markdownify import markdownify
from resiliparse.extract.html2text import extract_plain_text
from semantic_text_splitter import MarkdownSplitter
from turbohtml.treebuild import parse_into

from scrapy_htmlplain import from_xexp, parse

OURS = "scrapy_htmlplain"
CHUNK_CHARS = 1500
WITHOUT_BULLETS = turbohtml.PlainText(bullet="")  # as in a browser's innerText


def document(body):
    return parse(body, encoding="utf-8")


def turbo_tree(html):
    return turbohtml.parse(html, positions=False)


def turbo_markdown(html):
    return turbo_tree(html).to_markdown()


def domq_markdown(html):
    return domq.parse(html).to_markdown()


def turbo_structured_data(html):
    tree = turbo_tree(html)
    return tree.json_ld(), tree.microdata(), tree.opengraph()


def pair(convert, split):
    return lambda html: split(convert(html))


LANGCHAIN = MarkdownTextSplitter(chunk_size=CHUNK_CHARS, chunk_overlap=0).split_text
MARKDOWN_LEVELS = [["\n# ", "\n## ", "\n### ", "\n#### "], ["\n\n"], ["\n"], [". ", "! ", "? "]]
CHONKIE = chonkie.RecursiveChunker(
    chunk_size=CHUNK_CHARS,
    rules=chonkie.RecursiveRules(
        [chonkie.RecursiveLevel(marks, include_delim="next") for marks in MARKDOWN_LEVELS]
        + [chonkie.RecursiveLevel(whitespace=True), chonkie.RecursiveLevel()]
    ),
).chunk


class NestedLists:
    """A tree sink that has turbohtml build an xexp's lists."""

    append = staticmethod(list.append)
    create_text = staticmethod(str)

    def create_document(self):
        return ["*TOP*"]

    def create_doctype(self, name, *identifiers):
        return ["*DECL*", "DOCTYPE", name]

    def create_comment(self, text):
        return ["*COMMENT*", text]

    def create_pi(self, target, text):
        return ["*PI*", target, text]

    def create_element(self, name, namespace, attributes):
        return [name, ["@", *map(list, attributes)]] if attributes else [name]


JOBS = {
    "plain text": {
        OURS: lambda body: document(body).text(),
        "domq": lambda html: domq.parse(html).to_text(),
        "turbohtml": lambda html: turbo_tree(html).to_text(WITHOUT_BULLETS),
        "resiliparse": lambda html: extract_plain_text(
            html, list_bullets=False, alt_texts=False, noscript=True
        ),
        "html_text": html_text.extract_text,
        "inscriptis": inscriptis.get_text,
    },
    "main text": {
        OURS: lambda body: document(body).text(main=True),
        "turbohtml": lambda html: turbo_tree(html).main_text(),
        "resiliparse": lambda html: extract_plain_text(html, main_content=True),
        "trafilatura": trafilatura.extract,
    },
    "Markdown": {
        OURS: lambda body: document(body).markdown(),
        "domq": domq_markdown,
        "turbohtml": turbo_markdown,
        "html-to-markdown": html_to_markdown.convert,
        "markdownify": markdownify,
    },
    "Markdown chunks": {
        OURS: lambda body: document(body).chunks(CHUNK_CHARS, main=False, markdown=True),
        "domq + Chonkie": pair(domq_markdown, CHONKIE),
        "domq + semantic-text-splitter": pair(domq_markdown, MarkdownSplitter(CHUNK_CHARS).chunks),
        "turbohtml + LangChain": pair(turbo_markdown, LANGCHAIN),
        "turbohtml + Chonkie": pair(turbo_markdown, CHONKIE),
        "turbohtml + semantic-text-splitter": pair(
            turbo_markdown, MarkdownSplitter(CHUNK_CHARS).chunks
        ),
        "markdownify + LangChain": pair(partial(markdownify, heading_style="atx"), LANGCHAIN),
    },
    "selector": {
        OURS: lambda body: document(body).selector(),
        "parsel": parsel.Selector,
    },
    "xexp": {
        OURS: lambda body: document(body).xexp(),
        "turbohtml": lambda html: parse_into(html, NestedLists()),
    },
    "tables": {
        OURS: lambda body: document(body).tables(),
        "turbohtml": lambda html: turbo_tree(html).tables(),
    },
    "structured data": {
        OURS: lambda body: document(body).structured_data(),
        "turbohtml": turbo_structured_data,
    },
    "metadata": {
        OURS: lambda body: document(body).metadata(),
        "trafilatura": lambda html: trafilatura.extract_metadata(html).as_dict(),
    },
}

# Outputs that no peer makes in the same form.
OTHER_OUTPUTS = {
    "parse alone": document,
    "links": lambda body: document(body).links(),
    "chunks of the main content": lambda body: document(body).chunks(),
    "the same in Markdown": lambda body: document(body).chunks(markdown=True),
    "text with exclude": lambda body: document(body).text(exclude="nav, .sidebar"),
    "html": lambda body: document(body).html(),
    "sexp": lambda body: document(body).sexp(),
    "xexp and from_xexp": lambda body: from_xexp(document(body).xexp()),
}
