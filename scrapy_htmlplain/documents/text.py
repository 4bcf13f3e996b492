"""Reads Markdown, as GitHub does, and plain text."""

import re
from typing import Final

from scrapy_htmlplain.documents.markup import Properties, first_heading, text_markup, write_page
from scrapy_htmlplain.parser.decoding import body_to_utf8

_EXTENSIONS: Final = ["table", "strikethrough", "autolink", "tasklist", "tagfilter"]
# YAML between `---` lines, or TOML between `+++` lines. It must start with a key, as a rule can't.
_FRONT_MATTER: Final = re.compile(r"(---|\+\+\+) *\n([\w-]+ *[:=].*?\n)\1 *(?:\n|\Z)", re.DOTALL)
_FIELD: Final = re.compile(r"""^(\w+) *[:=] *(["']?)(?![\[{|>])(\S.*?)\2 *$""", re.MULTILINE)


def read_plain_text(body: bytes, encoding: str | None) -> str:
    text = _decoded(body, encoding).replace("\f", "\n")
    block = f'<div class="tex2jax_ignore" style="white-space:pre-wrap">{text_markup(text)}</div>'
    return write_page(Properties(), block if text.strip() else "")


def read_markdown(body: bytes, encoding: str | None) -> str:
    from cmarkgfm import Options, markdown_to_html_with_extensions

    text, fields = _decoded(body, encoding), {}
    if front_matter := _FRONT_MATTER.match(text):
        text = text[front_matter.end() :]
        fields = {name.lower(): value for name, _, value in _FIELD.findall(front_matter[2])}
    # "Unsafe" keeps the HTML in it, which our parser reads as it does any page's.
    options = Options.CMARK_OPT_UNSAFE | Options.CMARK_OPT_FOOTNOTES
    content: str = markdown_to_html_with_extensions(text, options, _EXTENSIONS)
    properties = Properties(
        title=fields.get("title") or first_heading(content),
        author=fields.get("author", ""),
        description=fields.get("description", ""),
        created=fields.get("date", ""),
        language=fields.get("lang", ""),
    )
    return write_page(properties, content)


def _decoded(body: bytes, encoding: str | None) -> str:
    text = body_to_utf8(body, encoding, None)[0].decode(errors="replace")
    return text.replace("\r\n", "\n").replace("\r", "\n")
