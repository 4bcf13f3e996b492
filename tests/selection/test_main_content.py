import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from selection.written_pages import PAGES, html_of

from scrapy_htmlplain import parse

QUOTES = "\"'"

PROSE = {
    "en": "The ferry leaves the harbour at dawn, and the crossing takes two hours in calm weather.",
    "ja": "フェリーは夜明けに港を出発し、天気が穏やかであれば、二時間ほどで対岸の町に到着します。",
    "zh": "渡轮在黎明时分离开港口，如果天气晴朗，大约两个小时就能到达对岸的小镇，沿途风景很好。",
    "ru": "Паром выходит из гавани на рассвете, и в тихую погоду переправа занимает два часа.",
}


def paragraphs(count, language="en", start=0):
    sentence = PROSE[language]
    return "".join(f"<p>P{n} {sentence} {sentence}</p>" for n in range(start, start + count))


def site(content):
    links = "".join(f"<li><a href=/{n}>Furniture {n}</a>" for n in range(12))
    return f"""<html><head><title>Crossings</title><body>
        <header><img src=/logo.png><nav><ul>{links}</ul></nav></header>
        {content}
        <aside class=sidebar><h3>Furniture</h3><ul>{links}</ul></aside>
        <footer><p>Furniture: all rights reserved. Read our privacy policy.</footer>"""


def main_text(content):
    text = parse(site(content)).text(main=True)
    assert "Furniture" not in text
    return text


@pytest.mark.parametrize("language", PROSE)
@pytest.mark.parametrize("wrapper", ["article", "div"])
def test_an_article_is_kept_and_its_surroundings_are_not(language, wrapper):
    article = f"<{wrapper}><h1>Crossings</h1>{paragraphs(6, language)}</{wrapper}>"
    assert main_text(article) == parse(article).text()


def test_structures_stay_whole():
    article = f"""<article>{paragraphs(3)}<h2>Fares</h2>
        <table><tr><th>Who<th>Price<tr><td>Adults who travel with a car<td>9<tr><td><a href=/d>Dog</a><td></table>
        <ul><li>{PROSE["en"]}<li><a href=/m>Map</a><li>Bring a coat, as the deck is windy.</ul>
        <pre>book(\n    day=1,\n\n)</pre>{paragraphs(3, start=3)}</article>"""  # noqa: E501
    assert main_text(article) == parse(article).text()


def test_a_long_manual_is_kept_to_its_end():
    entries = "".join(
        f"<dl><dt id=f{n}>ferry.call{n}(day)<dd>{paragraphs(1, start=n)}<pre>call{n}(1)</pre></dl>"
        for n in range(150)
    )
    manual = f"<main><h1>Reference</h1>{entries}</main>"
    assert main_text(manual) == parse(manual).text()


def test_a_table_that_lays_out_a_page_is_not_kept_whole():
    menu = "".join(f"<li><a href=/{n}>Furniture {n}</a>" for n in range(12))
    story = f"<h1>Crossings</h1>{paragraphs(6)}"
    page = f"<title>Crossings</title><table><tr><td><ul>{menu}</ul><td>{story}</table>"
    assert parse(page).text(main=True) == parse(story).text()


def test_a_reference_keeps_its_sections_of_bare_signatures():
    methods = "".join(
        f"<dl><dt id=f{n}>ferry.call{n}(day)<dd>{paragraphs(1, start=n)}</dl>" for n in range(9)
    )
    traits = "".join(
        f"<div><h3><code>impl <a href=/t{n}>Trait{n}</a> for <a href=/f>Ferry</a></code></h3></div>"
        for n in range(9)
    )
    manual = f"""<main><h1>Struct Ferry</h1><pre>struct Ferry</pre><div>{methods}</div>
        <h2>Traits</h2><div>{traits}</div></main>"""
    page = site(manual).replace("<head>", "<head><meta name=Generator content=ferrydoc>")
    assert parse(page).text(main=True) == parse(manual).text()


@pytest.mark.parametrize(
    ("line", "is_kept"),
    [
        ("Next: <a href=t rel=next>Tides</a>, Up: <a href=w rel=UP>Weather</a>", False),
        ("<a href=t rel='prev nofollow'>Tides</a> | <a href=w rel=next>Weather</a>", False),
        ("See: <a href=t rel=next>Tides</a>, Also: <a href=w>Weather</a>", True),
        ("Go on to <a href=t rel=next>Tides</a>.", True),
        (
            "Read <a href=t rel=prev>Tides</a> before you sail, and "
            "<a href=w rel=next>Weather</a> on the day.",
            True,
        ),
    ],
)
def test_a_line_of_links_that_turn_pages_is_left_out(line, is_kept):
    section = f"<h2>Crossings</h2>{paragraphs(3)}<pre>ferry.sail()</pre>"
    page = f"<meta name=generator content=makeinfo>{section}<p>{line}</p>{paragraphs(3, start=3)}"
    at_foot = f"<p>{re.sub('rel=', 'title=', line)}</p>{paragraphs(1, start=6)}"
    assert parse(page + at_foot).text(main=True).count("Tides") == 2 * is_kept


def test_a_short_page_is_not_empty():
    assert main_text("<main><h1>Closed</h1><p>Back soon.</main>") == "Closed\nBack soon."
    assert parse("Hello").text(main=True) == "Hello"


def test_a_footer_that_outweighs_a_short_page_is_dropped():
    page = f"""<div role=main><h1>Search</h1><p>Searching for several words shows all matches.</div>
        <div class=footer>© Ferries. {PROSE["en"]} {PROSE["en"]} <a href=/>Give</a></div>"""
    assert parse(page).text(main=True) == parse(page).text(include="[role=main]")


def test_a_table_of_contents_is_not_empty():
    entries = "".join(f"<li><a href=/c{n}>Chapter {n}: knots</a>" for n in range(60))
    contents = f"<div role=main><h1>Contents</h1><ul>{entries}</ul></div>"
    assert main_text(contents) == parse(contents).text()


def test_a_copy_for_phones_counts_once():
    copies = f"<main><div>{paragraphs(5)}</div><div>{paragraphs(5)}</div></main>"
    assert main_text(copies).count("P3") == 1


def test_permalinks_are_left_out_and_images_stay_with_their_text():
    article = f"""<article><h1>Crossings<a href=#top>&para;</a></h1>{paragraphs(2)}
        <figure><img src=/ferry.png alt=Ferry></figure>{paragraphs(2, start=2)}</article>"""
    markdown = parse(site(article)).markdown(main=True)
    assert markdown.startswith("# Crossings\n")
    assert "![Ferry](/ferry.png)" in markdown
    assert "logo" not in markdown


@pytest.mark.parametrize("name", ["paywall has-gated-overlay", "modal", "cookie-recipe"])
def test_a_class_name_alone_does_not_drop_the_story(name):
    body = f"{paragraphs(1)}<div class='{name}'>{paragraphs(7, start=1)}</div>"
    article = f"<main><article><h1>Crossings</h1><div class=body>{body}</div></article></main>"
    assert main_text(article) == parse(article).text()


def test_a_paragraph_is_kept_under_each_heading_that_repeats_it():
    days = "".join(f"<h2>Day {n}</h2>{paragraphs(2)}{paragraphs(1, start=n)}" for n in range(2, 7))
    plan = f"<article><h1>Crossings</h1>{days}</article>"
    assert main_text(plan) == parse(plan).text()


def test_a_further_story_below_is_dropped():
    story = f"<article><h1>Crossings</h1>{paragraphs(3)}</article>"
    further = f"<article><h1>Late again</h1>{paragraphs(4, start=3)}</article>"
    assert main_text(f"<main>{story}<div>{further}</div></main>") == parse(story).text()


@settings(max_examples=10, deadline=None, derandomize=True)
@given(st.sampled_from(list(PAGES)), st.randoms(use_true_random=False))
def test_the_order_of_classes_never_matters(name, random):
    def scores(order):
        def classes(found):
            return f'class="{" ".join(order([*found[1].strip(QUOTES).split(), "wide", "lit"]))}"'

        html = re.sub(r"""class=("[^"]*"|'[^']*'|[\w-]+)""", classes, html_of(PAGES[name]))
        return [(block["score"], block["verdict"]) for block in parse(html).explain()["blocks"]]

    assert scores(lambda names: random.sample(names, len(names))) == scores(list)


def product(price):
    cards = "".join(
        f"""<li class=card><a href=/p/{n}><img src=/{n}.jpg>Oilskin {n}</a><p>{PROSE["en"]}
        <div class=price>£{n}9.00</div>"""
        for n in range(1, 5)
    )
    return f"""<main><div class=product><h1>Crossings smock</h1>{price}
        <button>Add to basket</button>
        <div class=description>{paragraphs(2)}</div>
        <div role=tabpanel hidden><p>Wash it cold by hand, and wax the seams each spring.</div>
        </div><section><h2>You may also like</h2><ul>{cards}</ul></section></main>"""


@pytest.mark.parametrize(
    "price",
    [
        "<div class=price>£48.00</div>",
        "<p>48,00 €</p>",
        "<div><span class=price>48.00</span></div>",
    ],
)
def test_a_product_keeps_its_price_and_details_and_no_other_product(price):
    text = main_text(product(price))
    assert text.startswith(f"Crossings smock\n{parse(price).text()}\n")
    assert "P1" in text
    assert "Wash it cold" in text
    assert "Oilskin" not in text
    assert "9.00" not in text


def test_an_article_gains_no_price_from_an_advert():
    article = f"<article><h1>Crossings</h1>{paragraphs(4)}</article>"
    advert = "<div class=promo><a href=/join>Subscribe for £1 a week</a></div>"
    assert main_text(article + advert) == parse(article).text()


def test_a_short_fragment_is_all_content():
    fragment = "<h3>Smock</h3><p>Waxed by <a href=/us>us</a> by hand.<ul><li>Blue<li>Red</ul>"
    assert parse(fragment).text(main=True) == parse(fragment).text()
