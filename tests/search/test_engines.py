"""What both engines must do alike."""

from concurrent.futures import ThreadPoolExecutor

from hypothesis import given, settings
from hypothesis import strategies as st
from support.indexes import SITE, found, page, write

from scrapy_htmlplain.search import Outcome, Page, open_index


def test_pages_are_replaced_whole_and_removed(location):
    first = write(
        location, page("a", "apple", "banana", "cherry", title="Fruit"), page("b", "bean")
    )
    assert first == [Outcome.WRITTEN, Outcome.WRITTEN]
    assert found(location, "cherry") == ["a#s2"]

    second = write(location, page("a", "apricot"), page("b", "bean"), page("c"))
    assert second == [Outcome.WRITTEN, Outcome.UNCHANGED, Outcome.ABSENT]
    assert [found(location, word) for word in ("apple", "cherry", "fruit")] == [[], [], []]
    assert found(location, "apricot") == ["a#s0"]

    assert write(location, page("a")) == [Outcome.REMOVED]
    assert found(location, "apricot") == []
    with open_index(location) as index:
        assert list(index.urls(SITE)) == [SITE + "b"]
        assert list(index.urls("example")) == []


def test_a_url_has_one_id_however_it_is_spelled_and_however_long(location):
    long = "p?" + "x" * 2000
    write(location, page(long + "=1&b=2", "old"))
    write(location, page(f"p?b=2&{long[2:]}=1", "new"))
    assert found(location, "old") == []
    assert len(found(location, "new")) == 1
    # Stored indexes depend on this value.
    assert Page.at("https://example.com/#top").id == "0f115db062b7c0dd030b16878c99dea5"


def test_title_and_headings_outweigh_text(location):
    filler = "some words that say nothing much"
    write(
        location,
        page("text", f"{filler} walrus", title="One", headings=["First"]),
        page("title", filler, title="Walrus", headings=["Second"]),
        page("heading", filler, title="Three", headings=["Walrus"]),
        *[page(f"other{n}", filler, title="Other", headings=["Other"]) for n in range(8)],
    )
    assert found(location, "walrus") == ["title", "heading#s0", "text#s0"]


def test_the_section_that_defines_a_name_comes_before_those_that_mention_it(location):
    def chunk(anchor, text):
        return {"text": text, "headings": ["Library"], "url": f"{SITE}api#{anchor}"}

    prose = "More is said about this elsewhere. "
    chunks = [
        chunk("main-content", prose * 4 + "Call pool.close() at the end."),
        chunk("closing", "Closing\npool.close(wait=True)\n" + prose * 12),
        chunk("pool.Task.cancel", "cancel(message)\n" + prose),
    ]
    write(location, Page.at(SITE + "api", "API", chunks), page("other", *[prose] * 9))
    assert found(location, "pool.close") == ["api#closing"]
    assert found(location, "Task.cancel") == ["api#pool.Task.cancel"]
    assert found(location, "content") == []


def test_each_page_comes_once_with_its_best_section(location):
    crowded = ["a seal among many other words here"] * 200
    write(location, page("a", *crowded, "seal seal seal"), page("b", "one seal " + "word " * 50))
    assert found(location, "seal") == ["a#s200", "b#s0"]
    assert found(location, "seal", limit=1) == ["a#s200"]


def test_a_folder_and_its_index_file_are_one_hit_if_they_read_alike(location):
    twins = [page(name, "seal") for name in ("a/", "a/index.html")]
    write(location, *twins, page("b/", "one seal"), page("b/index.html", "another seal"))
    assert sorted(url[0] for url in found(location, "seal", limit=3)) == ["a", "b", "b"]


def test_pages_with_every_term_come_first_and_best_in_one_section(location):
    write(
        location,
        page("apart", "red red red", "kite kite kite"),
        page("together", "a kite that is red, with many more words after it"),
        page("half", "red", title="Red", headings=["Red"]),
    )
    order = [url.partition("#")[0] for url in found(location, "red kite")]
    assert order == ["together", "apart", "half"]
    assert found(location, '"red kite"') == []
    assert found(location, '"kite that"') == ["together#s0"]


TEXTS = {
    "cpp": "Written in C++17.",
    "sharp": "Written in C#.",
    "c": "Written in C, see a.html#top",
    "gather": "await asyncio.gather(*tasks) or create_task()",
    "apart": "gather what asyncio has",
    "logic": "this AND that OR NOT NEAR",
    "french": "Crème BRÛLÉE, l’œuf",
    "decomposed": "re\u0301sume\u0301",
    "german": "Große Straße in Łódź",
    "greek": "Η Αθήνα και ο κόσμος",
    "russian": "Ёлка",
    "hindi": "हिन्दी भाषा",
    "chinese": "我们在北京大学学习Python编程。",
    "japanese": "東京タワーでコーヒーを飲みます",
    "korean": "서울에서 만나요",
    "thai": "ภาษาไทยง่าย",
    "wide": "ＡＢＣ１２３ Acme™ ﬁnal",
    "blob": "needle " + "x" * 40_000,
}
# A query, the pages that it finds, and what it highlights in the first of them.
QUERIES = [
    ("C++", ["cpp"], ["C++"]),
    ("c#", ["sharp"], ["C#"]),
    ("asyncio.gather", ["gather"], ["asyncio.gather"]),
    ("asyncio.gather()", ["gather"], ["asyncio.gather"]),
    ("gather", ["apart", "gather"], ["gather"]),
    ("create_task", ["gather"], ["create_task"]),
    ('"await', ["gather"], ["await"]),
    ("AND", ["logic"], ["AND"]),
    ("NOT NEAR(", ["logic"], ["NOT", "NEAR"]),
    ("-this ^that*", ["logic"], ["this", "that"]),
    ("creme brulee", ["french"], ["Crème", "BRÛLÉE"]),
    ("L'OEUF", ["french"], ["l’œuf"]),
    ("résumé", ["decomposed"], ["re\u0301sume\u0301"]),
    ("STRASSE lodz", ["german"], ["Straße", "Łódź"]),
    ("ΑΘΗΝΑ ΚΟΣΜΟΣ", ["greek"], ["Αθήνα", "κόσμος"]),
    ("елка", ["russian"], ["Ёлка"]),
    ("हिन्दी", ["hindi"], ["हिन्दी"]),
    ("北京", ["chinese"], ["北京"]),
    ("北京大学，编程", ["chinese"], ["北京大学", "编程"]),
    ("python", ["chinese"], ["Python"]),
    ("京", ["chinese", "japanese"], ["京"]),
    ("京北", [], []),
    ("東京", ["japanese"], ["東京"]),
    ("タワー", ["japanese"], ["タワー"]),
    ("ｺｰﾋｰ", ["japanese"], ["コーヒー"]),
    ("서울", ["korean"], ["서울"]),
    ("ไทย", ["thai"], ["ไทย"]),
    ("abc123 acme final", ["wide"], ["ＡＢＣ１２３", "Acme", "ﬁnal"]),
    ("needle", ["blob"], ["needle"]),
    ('"', [], []),
    ("", [], []),
    ("* : ( ) \x00 \ud800", [], []),
    (" ".join(f"w{n}" for n in range(3000)), [], []),
]


def test_what_people_type(location):
    write(location, *[page(name, text) for name, text in TEXTS.items()])
    with open_index(location) as index:
        for query, names, highlighted in QUERIES:
            hits = sorted(index.search(query), key=lambda hit: hit.url)
            assert [hit.url for hit in hits] == [f"{SITE}{name}#s0" for name in names], query
            marked = [hit.snippet[a:b] for hit in hits[:1] for a, b in hit.highlights]
            assert marked == highlighted, query


def test_any_text_is_a_valid_query(location):
    write(location, page("a", "plain words"))
    with open_index(location) as index:

        @settings(max_examples=80, deadline=None, derandomize=True)
        @given(st.text() | st.text("\"'()*+-:^{}\\/ ANDOR#.中"))
        def search(query):
            assert [hit.url for hit in index.search(query)] in ([], [SITE + "a#s0"])

        search()


def test_a_snippet_shows_where_the_terms_meet(location):
    text = "otter " + "filler " * 100 + "the otter\nswims here " + "padding " * 100
    write(location, page("a", text, title="Rivers", headings=["Animals", "Mammals"]))
    with open_index(location) as index:
        [hit] = index.search("otter swims")
    assert (hit.title, hit.headings) == ("Rivers", ["Animals", "Mammals"])
    assert hit.snippet.startswith("…filler ")
    assert hit.snippet.endswith(" padding…")
    assert len(hit.snippet) <= 202
    assert [hit.snippet[a:b] for a, b in hit.highlights] == ["otter", "swims"]


def test_stored_pages_come_back_with_their_digests(location):
    pages = [page("a", "one", "two", title="A", headings=["H"], language="de"), page("b", "three")]
    pages[1].chunks[0] |= {"id": "1f", "url": None}
    write(location, *pages)
    with open_index(location) as index:
        stored = index.stored([pages[0].id, "unknown", pages[1].id])
    assert stored[0] == pages[0]
    assert [each.digest() for each in stored] == [each.digest() for each in pages]


def test_an_index_lists_the_digests_of_its_pages(location):
    pages = [page("a", "one", "two", title="A"), page("b" * 9000, "three")]
    with open_index(location, create=True) as index:
        index.write([*pages, page("gone", "four")])
        index.write([page("gone")])
        assert set(index.digests()) == {(each.id, each.url, each.digest()) for each in pages}


def test_a_page_is_stemmed_again_when_only_its_language_changes(location):
    write(location, page("a", "Häuser"))
    assert found(location, "Haus x1") == []
    assert write(location, page("a", "Häuser", language="de")) == [Outcome.WRITTEN]
    assert write(location, page("a", "Häuser")) == [Outcome.UNCHANGED]
    assert found(location, "Haus x1") == ["a#s0"]


def test_one_open_index_serves_many_threads_while_it_is_written(location):
    write(location, page("a", "the ferry"))
    with open_index(location, create=True) as index, ThreadPoolExecutor(6) as pool:
        writes = [pool.submit(index.write, [page(f"p{n}", "other")]) for n in range(8)]
        searches = list(pool.map(index.search, ["ferries"] * 30))
    assert [job.result() for job in writes] == [[Outcome.WRITTEN]] * 8
    assert {hit.url for [hit] in searches} == {SITE + "a#s0"}
