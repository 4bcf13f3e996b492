"""Forgiving queries, on both engines alike."""

import pytest
from support.indexes import SITE, marked, names, page, write

from scrapy_htmlplain.search import Engine, Hit, IndexingError, Page, open_index

PAGES = [
    page("migrations", "Migrations change the schema.", title="Migrations"),
    page("upload", "Uploading files is easy, and it is what a form does."),
    page("file", "A file has a name."),
    page("hamlet", "To be or not to be"),
    page("middleware", "Middleware wraps each request.", "More middleware."),
    page("middle", "In the middle."),
    page("pagination", "Pagination splits lists."),
    page("auth", "Authentication checks passwords."),
    page("gather", "Await asyncio.gather() for results."),
    page("key", "A ForeignKey links models."),
    page("null", "Columns are NOT NULL for a loop."),
    page("loop", "A for loop repeats, and null ends."),
    page("new", "Something new."),
    page("os", "The os package."),
    page("de", "Die alten Häuser am Hafen", language="de-AT"),
    page("fr", "Les chevaux mangeaient des crèmes brûlées", language="fr"),
    page("ru", "Новые книги о кошках", language="ru"),
    page("pt", "Os gatos dormem", language="pt"),
    page("zh-network", "本章介绍网络的配置方法。", language="zh"),
    page("zh-editor", "如何配置编辑器，目的是什么。", language="zh"),
    page("ja-network", "ネットワークの設定を変更します。", language="ja"),
    page("ja-fruit", "りんごは、どうやって育てるのですか。インターフェース", language="ja"),
    page("ko", "서울은 큰 도시입니다", language="ko"),
]
# A query, its hits in order, the first one's highlights, and what it was corrected to.
CASES = [
    ("migration", ["migrations"], ["Migrations"], None),
    ("How do I upload a file?", ["upload", "file"], ["Uploading", "files"], None),
    ("HOW DO I UPLOAD A FILE", ["upload", "file"], ["Uploading", "files"], None),
    ("why doesn't the schema's zzzqqq change", ["migrations"], ["change", "schema"], None),
    ("to be or not to be", ["hamlet", "null"], ["To", "be", "or", "not", "to", "be"], None),
    ("is it NOT NULL", ["null", "hamlet", "loop"], ["NOT", "NULL"], None),
    ("for loop", ["loop", "null", "gather"], ["for", "loop"], None),
    ("os package", ["os", "pt"], ["os", "package"], None),
    ("foreign key", ["key"], ["ForeignKey"], None),
    # Prefixes and typos.
    ("paginat", ["pagination"], ["Pagination"], "pagination"),
    ("middl", ["middle"], ["middle"], None),
    ("asyncio.gat", ["gather"], ["asyncio.gather"], "asyncio.gather"),
    ("pagi zzzqqq", [], None, None),
    ("middlware", ["middleware"], None, "middleware"),
    ("Niddleware, please", ["middleware"], None, "middleware, please"),
    (
        "authentification passwrods",
        ["auth"],
        ["Authentication", "passwords"],
        "authentication passwords",
    ),
    ("asyncio.gahter()", ["gather"], ["asyncio.gather"], "asyncio.gather()"),
    ("results.gather", ["gather"], ["gather", "results"], None),
    # Quotes are exact and required.
    ('"uploading files"', ["upload"], ["Uploading files"], None),
    ('"upload file"', [], None, None),
    ('"file" schema', ["file"], ["file"], None),
    ('"middlware" schema', [], None, None),
    # Each page is stemmed in its own language.
    ("wo ist das Haus", ["de"], ["Häuser"], None),
    ("cheval", ["fr"], ["chevaux"], None),
    ("brulees", ["fr"], ["brûlées"], None),
    ("кошка", ["ru"], ["кошках"], None),
    ("news", ["new"], None, "new"),  # As a typo, not through the French stem.
    ("如何配置网络", ["zh-network", "zh-editor"], ["网络", "配置"], None),
    ("网络的配置是什么？", ["zh-network", "zh-editor"], ["网络", "配置"], None),
    ("目的", ["zh-editor"], ["目的"], None),
    ("如何", ["zh-editor"], ["如何"], None),
    (
        "ネットワークを設定するにはどうすればいいですか",
        ["ja-network"],
        ["ネットワーク", "設定"],
        None,
    ),
    (
        "ネットワークインターフェースの設定",
        ["ja-network", "ja-fruit"],
        ["ネットワーク", "設定"],
        None,
    ),
    ("りんごの育て方", ["ja-fruit"], ["りんご", "育"], None),
    ("서울에서", ["ko"], ["서울"], None),
]


def test_what_people_mean(location):
    write(location, *PAGES)
    with open_index(location) as index:
        for query, pages, highlights, corrected in CASES:
            results = index.find(query)
            assert (names(results.hits), results.corrected) == (pages, corrected), query
            assert not highlights or marked(results.hits[0]) == highlights, query


def test_the_very_word_comes_before_its_other_forms(location):
    write(location, *[page(word, f"{word}()") for word in ("iterator", "iter", "iteration")])
    with open_index(location) as index:
        for word in ("iterator", "iter", "iteration"):
            assert names(index.search(word))[0] == word


def test_a_rare_last_word_is_completed_too_but_a_removed_one_is_not_offered(location):
    pages = [page(f"p{n}", "configuration") for n in range(12)]
    write(location, *pages, page("short", "conf"), page("secret", "xylophone"))
    write(location, page("secret"))
    with open_index(location) as index:
        results = index.find("conf", 20)
        assert (names(results.hits)[0], len(results.hits), results.corrected) == ("short", 13, None)
        assert [index.find(query).corrected for query in ("xylop", "xylophome")] == [None, None]


def test_pages_of_results_neither_overlap_nor_skip(location):
    write(location, *[page(f"p{n}", "seal " * (1 + n % 7) + "pup" * (n % 2)) for n in range(120)])
    with open_index(location) as index:
        everything = index.search("seal pup", 10**30)
        parts = [index.find("seal pup", 35, offset=offset) for offset in range(0, 141, 35)]
        with pytest.raises(ValueError, match="0 or more"):
            index.find("seal", offset=-1)
    assert len(set(names(everything))) == 120
    assert [hit for part in parts for hit in part.hits] == everything
    assert [part.has_more for part in parts] == [True, True, True, False, False]
    assert all(int(name[1:]) % 2 for name in names(everything[:60]))
    scores = [hit.score for hit in everything]
    assert scores == sorted(scores, reverse=True)


def test_filters_and_demotion(location):
    notes = [page(f"notes/1.{n}", "cache cache", title="Cache") for n in range(60)]
    others = [page("guide/cache", "the cache", headings=["Cache"], language="en")]
    others += [page("pt/c++(a)", "cache", language="pt_BR"), page("x/guide/", "cache")]
    write(location, *notes, *others)
    with open_index(location) as index:

        def find(**options):
            return sorted(names(index.find("cache", 2, **options).hits))

        assert find()[0].startswith("notes/")
        for prefix in ("/notes/", [SITE + "notes/", "/other"]):
            assert "guide/cache" in find(demote=prefix)
        assert len(index.find("cache", 99, demote="/notes/").hits) == 63
        assert find(prefix=SITE + "guide/") == find(prefix="/guide") == ["guide/cache"]
        assert find(prefix="/pt/c++(") == find(language="PT") == ["pt/c++(a)"]
        assert find(language="pt-br") == ["pt/c++(a)"]
        assert find(language="pt-PT") == find(language="fi") == find(language="*") == []
        assert find(prefix="/guide", language="pt") == find(prefix="/.*") == []


def test_a_small_language_does_not_crowd_out_the_main_one(location):
    english = [page(f"en{n}", "asyncio" if n < 150 else "other") for n in range(300)]
    french = [page(f"fr{n}", "asyncio et des autres mots " * 2, language="fr") for n in range(55)]
    write(location, page("best", "asyncio", title="asyncio"), *english, *french)
    with open_index(location) as index:
        assert names(index.search("asyncio"))[0] == "best"


def test_a_long_question_in_an_index_of_many_languages(location):
    languages = ["ar", "cs", "da", "de", "el", "es", "fi", "fr", "hu", "it", "nl", "pl", "ru", "tr"]
    text = " ".join(f"w{n}" for n in range(40))
    write(location, *[page(code, text, language=code) for code in languages])
    with open_index(location) as index:
        assert sorted(names(index.search(text, 20))) == languages


def test_an_engine_with_only_search_gets_paging_and_refuses_filters():
    class Counting(Engine):
        def write(self, pages: list[Page]):
            return []

        def search(self, query, limit=10):
            return [Hit(f"{SITE}{n}", None, [], "", [], 1) for n in range(5)][:limit]

    results = Counting().find("any", 2, offset=2)
    assert (names(results.hits), results.has_more) == (["2", "3"], True)
    with pytest.raises(IndexingError, match="Counting cannot filter"):
        Counting().find("any", language="de")
