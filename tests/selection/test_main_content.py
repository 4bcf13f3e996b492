import pytest

from scrapy_htmlplain import parse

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
