"""Reads Markdown back with markdown-it-py, a parser that shares nothing with ours."""

from markdown_it import MarkdownIt

READER = MarkdownIt("commonmark", {"html": True}).enable(["table", "strikethrough"])


def tokens(markdown):
    """Block and inline tokens in one sequence. An image's description is not among them."""
    for token in READER.parse(markdown):
        yield from token.children if token.type == "inline" else [token]


def words(markdown):
    """The words that a reader sees. Fails on HTML, indented code and autolinks: we write none."""
    pieces = []
    for token in tokens(markdown):
        assert token.type not in ("html_block", "html_inline", "code_block"), token
        assert token.markup != "autolink", token
        if token.type in ("text", "code_inline", "fence"):
            pieces.append(token.content)
        if token.block or token.type in ("softbreak", "hardbreak"):
            pieces.append("\n")
    return "".join(pieces).split()
