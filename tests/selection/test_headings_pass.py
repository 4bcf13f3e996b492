"""The model seldom errs on a written page's headings, so these give the pass its mistakes."""

import pytest

from scrapy_htmlplain import BROWSER
from scrapy_htmlplain.parser.tokenizer import parse_tree
from scrapy_htmlplain.render.layout import Layout
from scrapy_htmlplain.selection.model.measured_page import MeasuredPage
from scrapy_htmlplain.selection.model.scorer import shipped_scorer
from scrapy_htmlplain.selection.passes.choice import BlockChoice
from scrapy_htmlplain.selection.passes.wholeness import keep_headings_with_sections

TEXT = "The ferry leaves the harbour at dawn, and the crossing takes two hours in calm weather."
PAGE = f"""<title>Crossings</title><article><h1>Crossings</h1><p>First. {TEXT}
    <h2>Fares</h2><p>Second. {TEXT}<h2>Seasons</h2><h3>Winter</h3><p>Third. {TEXT}</article>"""


def after_the_pass(kept):
    page = MeasuredPage(Layout(parse_tree(PAGE.encode()), BROWSER.stylesheet))
    names = [page.parts.text_of(block).decode().split()[0] for block in range(page.blocks)]
    choice = BlockChoice(page, shipped_scorer().judge(page))
    for block, name in enumerate(names):
        choice.set_range(block, block + 1, int(name in kept.split()))
    keep_headings_with_sections(choice)
    return " ".join(name for block, name in enumerate(names) if choice.kept[block])


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("Crossings First. Second.", "Crossings First. Fares Second."),
        ("Crossings First. Third.", "Crossings First. Seasons Winter Third."),
        ("Crossings First. Fares", "Crossings First."),
        ("Crossings", "Crossings"),
    ],
)
def test_a_heading_goes_with_its_section(before, after):
    assert after_the_pass(before) == after
