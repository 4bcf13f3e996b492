"""Each job, as we do it and as the peers do. We start from bytes, the peers from a decoded str."""

import html_text
import inscriptis
import trafilatura
import turbohtml
from resiliparse.extract.html2text import extract_plain_text
from turbohtml.treebuild import parse_into

from scrapy_htmlplain import from_xexp, parse

OURS = "scrapy_htmlplain"


def document(body):
    return parse(body, encoding="utf-8")


def turbo_tree(html):
    return turbohtml.parse(html, positions=False)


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
        "turbohtml": lambda html: turbo_tree(html).to_text(),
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
        "turbohtml": lambda html: turbo_tree(html).to_markdown(),
    },
    "xexp": {
        OURS: lambda body: document(body).xexp(),
        "turbohtml": lambda html: parse_into(html, NestedLists()),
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
    "chunks": lambda body: document(body).chunks(),
    "text with exclude": lambda body: document(body).text(exclude="nav, .sidebar"),
    "html": lambda body: document(body).html(),
    "sexp": lambda body: document(body).sexp(),
    "selector": lambda body: document(body).selector(),
    "xexp and from_xexp": lambda body: from_xexp(document(body).xexp()),
}
