from hypothesis import given
from lxml import etree
from support.soup import soups

from scrapy_htmlplain import parse


def test_what_xml_cannot_carry_arrives_all_the_same():
    page = """<svg a=1 viewBox="0\n1" xmlns=x xlink:href=y a=2 @on='"<&amp;'></svg>
        <x:y$ id=z>]]><!---a--b--></x:y$><script>]]>&amp;</script>"""
    selector = parse(page).selector()
    assert list(selector.css("svg").attrib.items()) == [
        ("a", "1"),
        ("viewbox", "0\n1"),
        ("xmlns", "x"),
        ("href", "y"),
        ("@on", '"<&'),
    ]
    assert selector.xpath("id('z')").get() == '<y$ id="z">]]&gt;<!---a--b--></y$>'
    assert selector.css("script::text").getall() == ["]]>&amp;"]


def test_bad_bytes_and_control_characters():
    selector = parse(b"<p title='a\xff'>b\x01\x0cc<!--\x02-->", encoding="utf-8").selector()
    assert selector.css("p").get() == '<p title="a\ufffd">b c<!----></p>'


def test_elements_can_be_dropped_as_in_parsel():
    selector = parse("<p id=a>Tides <b id=b>buy</b>today").selector()
    selector.css("b").drop()
    assert selector.xpath("string()").get() == "Tides today"


def test_depth_beyond_libxml2s_is_flattened():
    selector = parse("<div>w" * 3000).selector()
    assert selector.xpath("count(//div)").get() == "3000.0"
    assert selector.xpath("string()").get() == "w" * 3000


def elements_of(xexp):
    if isinstance(xexp, list) and xexp[0] not in ("@", "&", "*COMMENT*", "*DECL*", "*PI*"):
        has_attributes = len(xexp) > 1 and xexp[1][:1] == ["@"]
        yield len(xexp[1]) - 1 if has_attributes else 0
        for child in xexp[1:]:
            yield from elements_of(child)


@given(soups)
def test_it_has_the_elements_and_attributes_of_the_xexp(page):
    doc = parse(page.replace("<html>", ""))
    found = [len(element.attrib) for element in doc.selector().root.iter(etree.Element)]
    assert found == list(elements_of(doc.xexp()))
