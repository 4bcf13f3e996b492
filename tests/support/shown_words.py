"""Finds the texts that Chromium shows and the plain text lacks. The browser fetches nothing."""

import shutil
import unicodedata
from collections import Counter
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

from scrapy_htmlplain import parse
from scrapy_htmlplain.parser import conventions

ADDRESS = "http://page.invalid/"
HEADERS = {
    "Content-Type": "text/html; charset=utf-8",
    # The sandbox also keeps a `meta` refresh from leaving the page.
    "Content-Security-Policy": "sandbox; default-src 'none'; style-src-attr 'unsafe-inline'",
}
NO_NETWORK = ["--host-resolver-rules=MAP * ~NOTFOUND", "--disable-background-networking"]


def classes(kinds):
    names = [name.decode() for name, kind in conventions.BY_CLASS.items() if kind & kinds]
    return ", ".join(f".{name}" for name in names)


CODE = f"pre, code, {classes(conventions.CODE | conventions.CODE_LINES)}"
HINT = ", ".join(
    [
        classes(conventions.OFF_SCREEN),
        *(f"[class*='{end.decode()}' i]" for end in conventions.HINT_ENDS),
        "[style*=clip], [style*=overflow], [style*='-99']",
    ]
)
# The rows of "What is left out" in docs/text.md: an element around the text, and its pattern.
CATEGORIES = {
    "formula": (
        f"math, mjx-container, [data-latex], [data-tex], [data-math], "
        f"{classes(conventions.TYPESET | conventions.MATH)}",
        "",
    ),
    "ruby reading": ("rt", ""),
    "code toolbar": (
        f":is({CODE}) :is(button, select), :has(:is({CODE})) > :is(button, [role=button]), "
        f"{classes(conventions.EDITOR_PART | conventions.CODE_TOOLTIP)}",
        "",
    ),
    "copy button or language": (
        f":has(:is({CODE})) > *",
        r"^\s*(copy.{0,13}|[a-z][a-z+#0-9]*)\s*$",
    ),
    "source link": ("dt a, .viewcode-link", r"^\[(source|src)\]$"),
    "hint": (f"{HINT}, [role=tooltip], figure > :is(button, [role=button])", ""),
    "twin of a hint": (f":is({HINT}) + *, :has(+ :is({HINT}))", ""),
    "edit link": (f":is({classes(conventions.EDIT_LINK)}) :is(a, button)", ""),
    "line number": (f":is({CODE}) *, :has(:is({CODE})) > *", r"^[\s\d.:|]+$"),
    "Word's bullet": ("[class^=MsoList], [style*=mso-list]", r"^\s*\S\s*$"),
}
SHOWN_TEXTS = """html => {
    document.open(), document.write(html), document.close();
    window.texts = [];
    const walker = document.createTreeWalker(document.body ?? document, NodeFilter.SHOW_TEXT);
    const range = document.createRange();
    while (walker.nextNode()) {
        range.selectNode(walker.currentNode);
        if (range.getClientRects().length) window.texts.push(walker.currentNode);
    }
    return window.texts.map(text => text.data);
}"""
CATEGORIES_OF = """([indexes, categories]) => indexes.map(index => {
    const text = window.texts[index];
    const found = Object.entries(categories).find(([name, [selector, pattern]]) =>
        text.parentElement.closest(selector) && new RegExp(pattern, "i").test(text.data));
    return found ? found[0] : null;
})"""


@contextmanager
def offline_browser():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=NO_NETWORK
        )
        yield browser.new_context(java_script_enabled=False, offline=True)


def open_empty_page(tab):
    """Its policy holds for whatever is written into it, which is far faster than loading each."""
    tab.route("**/*", lambda route: route.abort())
    tab.route(ADDRESS, lambda route: route.fulfill(body="", headers=HEADERS))
    tab.goto(ADDRESS)


def _letters(text):
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text)))


def missing_texts(tab, html):
    """Each shown text that the plain text lacks, with its category, or None if it has none."""
    texts = tab.evaluate(SHOWN_TEXTS, html)
    ours, keys = _letters(parse(html).text()), list(map(_letters, texts))
    lacking = {key: count - ours.count(key) for key, count in Counter(keys).items() if key}
    indexes = [index for index, key in enumerate(keys) if lacking.get(key, 0) > 0]
    categories = tab.evaluate(CATEGORIES_OF, [indexes, CATEGORIES]) if indexes else []
    missing = []
    # Of equal texts, those that have a category are taken to be the missing ones.
    for index, category in sorted(
        zip(indexes, categories, strict=True), key=lambda row: not row[1]
    ):
        if lacking[keys[index]] > 0:
            lacking[keys[index]] -= 1
            missing.append((texts[index], category))
    return missing
