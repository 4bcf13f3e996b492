"""These fail when the model gets worse. It was not trained on their pages."""

import json
from importlib.resources import files
from statistics import fmean

import pytest
from selection.written_pages import PAGES, html_of, marked, without_names

from scrapy_htmlplain import BROWSER, parse
from scrapy_htmlplain.parser.tokenizer import parse_tree
from scrapy_htmlplain.render.layout import Layout
from scrapy_htmlplain.render.text import render_text
from scrapy_htmlplain.selection.model.forest import CERTAIN
from scrapy_htmlplain.selection.model.genre import GENRES
from scrapy_htmlplain.selection.model.measured_page import MeasuredPage
from scrapy_htmlplain.selection.model.scorer import Scorer
from scrapy_htmlplain.selection.page_part import PagePart

MOST_SQUARED_ERROR = 0.045  # the shipped model has 0.042
LEAST_SURE_SHARE = 0.75  # of the scores, within 0.1 of the truth
LEAST_THREAD_CHANCE = 900
LEAST_MANUAL_CHANCE = 900
FORESTS = ("first_look", "posts", "discussion", "region", "manual", "close_look")


def faults(page, text):
    text = " ".join(text.split())
    lost = [f"lost {one}" for one in marked(page, "+") if one not in text]
    return lost + [f"kept {one}" for one in marked(page, "-") if one in text]


@pytest.mark.parametrize("name", PAGES)
def test_content_is_kept_and_furniture_is_not(name):
    assert faults(PAGES[name], parse(html_of(PAGES[name])).text(main=True)) == []


@pytest.mark.parametrize("name", ["NEWS", "CHINESE_PORTAL", "FORUM", "PRODUCT"])
def test_paragraphs_are_told_from_menus_without_any_names(name):
    text = " ".join(parse(without_names(html_of(PAGES[name]))).text(main=True).split())
    assert all(one in text for one in marked(PAGES[name], "+") if len(one.encode()) > 100)
    assert not {"Politics", "首页", "Forums", "Jackets"} & set(text.split())


def weights():
    return json.loads(
        files("scrapy_htmlplain.selection.model").joinpath("weights.json").read_bytes()
    )


def score_errors(page, part, scorer):
    """The rules can hide a model's mistakes, so its own chances are checked too."""
    measured = MeasuredPage(part.layout)
    wanted = dict.fromkeys(marked(page, "+"), 1) | dict.fromkeys(marked(page, "-"), 0)
    for block, chance in enumerate(scorer.judge(measured).chances):
        text = " ".join(measured.parts.text_of(block).decode().split())
        if text in wanted:
            yield (wanted[text] - chance / CERTAIN) ** 2


def measured_page(page):
    return MeasuredPage(Layout(parse_tree(html_of(page).encode()), BROWSER.stylesheet))


def faults_of(model):
    scorer, found, errors = Scorer(model), [], []
    for page in PAGES.values():
        part = PagePart(parse_tree(html_of(page).encode()), BROWSER.stylesheet, (), ())
        part.keep_main_content(scorer)
        found += faults(page, render_text(part.tree(), BROWSER.stylesheet))
        errors += score_errors(page, part, scorer)
    if sum(error < 0.01 for error in errors) < LEAST_SURE_SHARE * len(errors):
        found.append(f"only {fmean(error < 0.01 for error in errors):.0%} of the scores are sure")
    thread = scorer.judge(measured_page(PAGES["FORUM"])).thread
    if min(thread.chance, thread.content_chance) < LEAST_THREAD_CHANCE:
        found.append(f"the thread's chances are {thread.chance} and {thread.content_chance}")
    manual = scorer.judge(measured_page(PAGES["REFERENCE"])).manual_chance
    if manual < LEAST_MANUAL_CHANCE:
        found.append(f"the manual's chance is {manual}")
    if fmean(errors) > MOST_SQUARED_ERROR:
        found.append(f"the scores' mean squared error is {fmean(errors):.4f}")
    return found


def test_the_scores_are_sure_and_right():
    assert faults_of(weights()) == []


@pytest.mark.parametrize("forest", FORESTS)
def test_the_pages_notice_a_weakened_forest(forest):
    model = weights()
    del model[forest]["trees"][len(model[forest]["trees"]) // 20 :]
    assert faults_of(model)


def test_the_pages_notice_a_missing_lexicon():
    model = weights()
    assert faults_of({**model, "lexicon": {table: {} for table in model["lexicon"]}})


@pytest.mark.parametrize(
    ("name", "genre"),
    [("NEWS", "article"), ("FORUM", "forum"), ("PRODUCT", "product"), ("REFERENCE", "manual")],
)
def test_a_page_has_its_genre(name, genre):
    chances = list(Scorer(weights()).judge(measured_page(PAGES[name])).genre.chances)
    assert GENRES[chances.index(max(chances))] == genre


def test_weights_for_other_features_are_refused():
    model = weights()
    model["first_look"]["features"].append("block.colour")
    with pytest.raises(RuntimeError, match="train it again"):
        faults_of(model)
