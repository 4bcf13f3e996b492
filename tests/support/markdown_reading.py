"""Reads Markdown back as GitHub does, with cmark-gfm, and with markdown-it's formulas."""

import re
from html import unescape

import cmarkgfm
from cmarkgfm.cmark import Options
from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin

READER = MarkdownIt("commonmark", {"html": True}).enable(["table", "strikethrough"])
READER.normalizeLinkText = str  # or it would show an autolink's host in other letters
# With GitHub's and Pandoc's rule for what closes a formula.
MATH_READER = MarkdownIt("commonmark", {"html": True}).enable(["table", "strikethrough"])
MATH_READER.use(dollarmath_plugin, allow_space=False, allow_digits=False, double_inline=True)


def github_html(markdown):
    """Raw HTML would come out as the comment `raw HTML omitted`."""
    return cmarkgfm.markdown_to_html_with_extensions(
        markdown,
        options=Options.CMARK_OPT_FOOTNOTES,
        extensions=["table", "autolink", "strikethrough", "tasklist"],
    )


def github_words(markdown):
    html = github_html(markdown)
    assert "raw HTML omitted" not in html
    return unescape(re.sub("<[^>]*>", "", html)).split()


def tokens(markdown, reader=READER):
    """Block and inline tokens in one sequence. An image's description is not among them."""
    for token in reader.parse(markdown):
        yield from token.children if token.type == "inline" else [token]


def formulas(markdown):
    found = tokens(markdown, MATH_READER)
    return [token.content for token in found if token.type.startswith("math")]


def words(markdown):
    """The words that a reader sees. Fails on HTML and on indented code: we write neither."""
    pieces = []
    for token in tokens(markdown):
        assert token.type not in ("html_block", "html_inline", "code_block"), token
        if token.type in ("text", "code_inline", "fence"):
            pieces.append(token.content)
        if token.block or token.type in ("softbreak", "hardbreak"):
            pieces.append("\n")
    return "".join(pieces).split()
