import pytest
from itemloaders.processors import MapCompose, TakeFirst
from scrapy import Field, Item
from scrapy.http import HtmlResponse
from scrapy.loader import ItemLoader

from scrapy_htmlplain import ConvertHtml


class Post(Item):
    text = Field(input_processor=MapCompose(ConvertHtml(exclude=("i",)), str.upper))
    tree = Field(input_processor=ConvertHtml("xexp"), output_processor=TakeFirst())
    links = Field(input_processor=ConvertHtml("links"), output_processor=TakeFirst())


def test_processor_converts_each_fragment():
    body = b'<p>one<br>two</p><p><a href="b">three</a><i>ad</i></p>'
    loader = ItemLoader(Post(), response=HtmlResponse("http://localhost/a/", body=body))
    loader.add_css("text", "p")
    loader.add_css("tree", "p")
    loader.add_css("links", "a")
    assert dict(loader.load_item()) == {
        "text": ["ONE\nTWO", "THREE"],
        "tree": ["*TOP*", ["p", "one", ["br"], "two"]],
        "links": [{"url": "http://localhost/a/b", "text": "three", "rel": []}],
    }


def test_unknown_output_is_refused_at_once():
    with pytest.raises(ValueError, match="choose from"):
        ConvertHtml("text")


def test_one_selector_need_not_be_in_a_list():
    assert ConvertHtml(exclude=".ad")("<p>a<p class=ad>b<a>c</a>") == ["a"]
