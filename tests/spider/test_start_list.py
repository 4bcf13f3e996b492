"""Lists of URLs, as people save them."""

import pytest

from scrapy_htmlplain.spider.start_list import read_start_urls

URLS = ["https://a.example/", "http://b.example/x,y?z=1"]


def read(tmp_path, text, encoding="utf-8"):
    (tmp_path / "list").write_bytes(text.encode(encoding))
    return read_start_urls(tmp_path / "list")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        "a.example\nhttp://b.example/x,y?z=1\n",
        "# Café, bar; sites\r\n\r\n  A.Example  # ours, for now\r\nhttp://b.example/x,y?z=1#top",
        "URL\ra.example\rhttp://b.example/x,y?z=1",
        'Name,URL,Rank\nCafé,a.example,1\n,,\n"B, Inc.","http://b.example/x,y?z=1",2\nNone,,3\n',
        "Our sites\n\nRank;Website\n1;a.example\n2;http://b.example/x,y?z=1\n",
        '1,a.example\n2,"http://b.example/x,y?z=1"\n',
        'a.example,news\n"http://b.example/x,y?z=1",shop\n',
        "logo\turl\nc.example/a.png\ta.example\nc.example/b.png\thttp://b.example/x,y?z=1\n",
    ],
)
def test_same_urls(tmp_path, text, encoding):
    assert read(tmp_path, text, encoding) == URLS


def test_commas_in_every_url(tmp_path):
    urls = ["https://a.example/a,1,2.html", "https://a.example/b,3,4.html"]
    assert read(tmp_path, "\n".join(urls)) == urls


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("# nothing\n", "no web address"),
        ("a.example\nnot an address\n", "line 2 .'not an address'"),
        ("a.example\nhttps://me:secret@b.example/\n", "line 2: a password"),
        ("from,to\na.example,b.example\n", "columns 1 and 2"),
        ("https://a.example/,news\nhttps://b.example/,shop\n", "one URL or two columns"),
    ],
)
def test_refusals_name_the_cause(tmp_path, text, message):
    with pytest.raises(ValueError, match=message):
        read(tmp_path, text)
