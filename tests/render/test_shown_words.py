"""Each word that Chromium shows is in the plain text, or in a category that the docs list."""

import itertools
import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from scrapy_htmlplain.parser.conventions import BY_CLASS, BY_ROLE, HINT_ENDS

pytest.importorskip("playwright")
pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="no chromium on PATH")

from support.shown_words import missing_texts, offline_browser, open_empty_page  # noqa: E402

ROOT = Path(__file__).parents[2]
TAGS = "a b button code del desc div div dt figure g h2 ins li p pre span span sup"
LOOKALIKES = "body-copy code-header copy gutter lang no-gutters text-end toolbar"
STYLES = "padding:0 text-align:right user-select:none display:block white-space:pre height:0"
CLASSES = sorted(name.decode() for name in [*BY_CLASS, *HINT_ENDS])
# Each `@` becomes a word and each `#` a number, of its own. No number could count lines.
SHAPES = [
    "<{tag} {attribute}>{a}</{tag}>{b}",
    "<div><{tag} {attribute}>{a}</{tag}><pre>{b}</pre></div>",
    "<pre><{tag} {attribute}>{a}</{tag}>\n{b}</pre>",
    "<table><tr><td {attribute}>{a}<td><pre>{b}</pre></table>",
    "<p>@ @ <{tag} {attribute}>{a}</{tag}> {b}</p>",
]
attributes = st.one_of(
    st.integers(0, len(CLASSES) - 1).map(lambda index: f"class='x {CLASSES[index]}'"),
    st.sampled_from([f"class={name}" for name in LOOKALIKES.split()]),
    st.sampled_from([f"role={name.decode()}" for name in BY_ROLE]),
    st.sampled_from([f"style={style}" for style in STYLES.split()]),
    st.sampled_from(["", "hidden", "hidden style=display:block", "aria-hidden=true"]),
)
pages = st.recursive(
    st.sampled_from(["@", "@ @ @", "#", "#\n#"]),
    lambda inner: st.builds(
        lambda shape, **parts: shape.format(**parts),
        st.sampled_from(SHAPES),
        tag=st.sampled_from(TAGS.split()),
        attribute=attributes,
        a=inner,
        b=inner,
    ),
    max_leaves=6,
)


@pytest.fixture(scope="module")
def missing_from():
    """Playwright gets a thread of its own, as Twisted's reactor has this one's event loop."""

    def start():
        tab = stack.enter_context(offline_browser()).new_page()
        open_empty_page(tab)
        return tab

    stack = ExitStack()
    with ThreadPoolExecutor(1) as thread:
        try:
            tab = thread.submit(start).result()
            yield lambda html: thread.submit(missing_texts, tab, html).result()
        finally:
            thread.submit(stack.close).result()


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(pages)
def test_generated_pages(missing_from, page):
    count = itertools.count(1000, 37)
    page = re.sub(
        "[@#]", lambda sign: f"tide_{next(count)}" if sign[0] == "@" else str(next(count)), page
    )
    missing = missing_from(page)
    assert [text for text, category in missing if category in (None, "line number")] == []


def test_pages_of_a_site_and_of_a_highlighter(missing_from):
    site = [path.read_text(errors="replace") for path in (ROOT / "example_project").rglob("*.html")]
    assert site
    assert [text for page in site for text in missing_from(page)] == []
    code = highlight("x = 7\n\nprint(x)", PythonLexer(), HtmlFormatter(linenos="table"))
    assert missing_from(code) == [(number, "line number") for number in "123"]
