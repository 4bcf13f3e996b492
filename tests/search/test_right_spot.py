"""Names, halves of words and other spellings lead to the right spot, on both engines alike."""

from hypothesis import given, settings
from hypothesis import strategies as st
from support.indexes import SITE, found, marked, names, page, sql, write

from scrapy_htmlplain.cli import main
from scrapy_htmlplain.search import Page, open_index

FILLER = "More is said about this in other places. " * 8


def manual(name, title, *sections):
    chunks = [
        {"text": text, "headings": [title, *headings], "url": f"{SITE}{name}#s{n}"}
        for n, (headings, text) in enumerate(sections)
    ]
    return Page.at(SITE + name, title, chunks)


def test_a_name_opens_the_top_of_its_page_or_the_start_of_its_section(location):
    write(
        location,
        manual(
            "itertools",
            "itertools — Looping | Manual",
            ([], f"This module has building blocks. {FILLER} Import itertools."),
            (["takewhile"], "itertools.takewhile() is in itertools, like itertools.chain()"),
            (["9.2. Handy recipes"], f"These extend the toolset. {FILLER}"),
            (["9.2. Handy recipes"], "Handy recipes and more handy recipes."),
        ),
        manual("add", "git-add(1) Manual Page", ([], FILLER), (["Examples"], "git add git add")),
        manual("dates", "Chapter 8. Dates", ([], FILLER), (["Zones"], "Dates, dates, dates")),
        manual("private", "_thread", ([], FILLER)),
        manual("threads", "Threads", ([], "A thread. Each thread is a thread.")),
        *[manual(f"n{n}", "News", (["itertools"], "itertools git add dates")) for n in range(60)],
    )
    with open_index(location) as index:
        for query, url, opening in [
            ("itertools", "itertools", "This module has"),
            ("Itertols", "itertools", "This module has"),
            ("itert", "itertools", "This module has"),
            ("git add", "add", "More is said"),
            ("dates", "dates", "More is said"),
            ("handy recipes", "itertools#s2", "These extend"),
            ("takewhile", "itertools#s1", "itertools.takewhile()"),
            ("itertools chain", "itertools#s1", "itertools.takewhile()"),
            ("thread", "threads", "A thread"),
            ("_thread", "private", "More is said"),
        ]:
            hit = index.search(query)[0]
            assert (hit.url, hit.snippet[: len(opening)]) == (SITE + url, opening), query
        assert "itertools" not in names(index.find("itertools", prefix="/n").hits)
        assert names(index.find("itertools", demote="/itertools").hits)[0] != "itertools"


def test_a_common_word_that_begins_a_name_lists_that_page_after_its_own_hits(location):
    others = [page(f"p{n}", "time", headings=["Time"]) for n in range(15)]
    write(location, page("timeit", "Measures speed.", title="timeit"), *others)
    assert found(location, "time").index("timeit") == 3
    assert "timeit" not in found(location, "time ", 20) + found(location, '"time"', 20)
    write(location, page("timeit"))
    assert "timeit" not in found(location, "time", 20)


def test_a_page_that_is_renamed_or_removed_leaves_no_name():
    write("site.db", page("a", "text", title="Old | Site"), page("b", "text", title="Other"))
    write("site.db", page("a", "text", title="New"), page("b"))
    assert sql("site.db", "SELECT name FROM names") == [("new",)]


def test_a_fragment_or_a_typo_that_a_page_has_is_still_completed_or_mended(location):
    write(
        location,
        *[page(f"r{n}", "A random seed.", headings=["Random numbers"]) for n in range(9)],
        *[page(f"m{n}", "We receive mail at the femur ward, by getpid.") for n in range(9)],
        page("fragment", f"Call rand once. {FILLER}", f"And rand again. {FILLER}"),
        page("typo", f"They recieve it. {FILLER}"),
        *[page(f"c{n}", "Base types", title=f"Chapter {n} on base types") for n in range(60)],
        page("rare", f"{FILLER} Less chatter about the basetype. {FILLER}"),
        page("lemur", "A lemur."),
        page("name", "Gives the group.", headings=["getpgid"]),
    )
    with open_index(location) as index:
        results = index.find("rand")
        assert (results.corrected, names(results.hits)[0][0]) == ("random", "r")
        assert names(index.search("rand ")) == ["fragment"]
        results = index.find("recieve")
        assert (results.corrected, len(results.hits)) == ("receive", 10)
        assert "typo" in names(results.hits)[:3]
        assert "rare" in names(index.search("chatter", 3))
        assert names(index.search("basetype"))[0] == "rare"
        assert names(index.search("lemur")) == ["lemur"]
        results = index.find("getpgid")
        assert (results.corrected, names(results.hits)[0]) == (None, "name")
        assert results.also_searched == ["getpid"]


SPELLINGS = [
    page("wifi", "The Wi-Fi password is on your ticket, a card."),
    page("wife", "His wife had time for the user's table."),
    page("jacket", "A life jacket is under each seat."),
    page("times", "The timetable is stable."),
    page("mail", "Write an email."),
    page("hyphen", "Send an e-mail."),
    page("v", "Fixed in v2.14."),
    page("bare", "Since 3.7.1 it works."),
    page("named", "Run python4.12 today."),
    page("winter", "Es gilt der Winterfahrplan.", language="de"),
    page("plan", "Der Fahrplan im Sommer.", language="de"),
    page("preis", "Der Preis für die folgende Versicherung.", language="de"),
    page("haus", "Die Häuser an der Straße.", language="de"),
    page("andere", "Andere Namen, andere Orte.", title="Andere", language="de"),
    page("aendere", "Ich ändere das gleich morgen früh.", language="de"),
    page("key", "Use a ForeignKey in PostgreSQL from Paris."),
]
# A query, its hits in order, the first one's highlights, and what it was corrected to.
CASES = [
    ("wifi", ["wifi"], ["Wi-Fi"], "Wi-Fi"),
    ("lifejackets", ["jacket"], ["life jacket"], "life jackets"),
    ("time table", ["times", "wife"], ["timetable"], None),
    ("ticketaing", [], None, None),
    ("stable", ["times"], ["stable"], None),
    ("email", ["mail", "hyphen"], ["email"], None),
    ("e-mail", ["hyphen", "mail"], ["e-mail"], None),
    ("2.14", ["v"], ["v2.14"], None),
    ("version 2.14", ["v"], ["v2.14"], None),
    ("V3.7.1", ["bare"], ["3.7.1"], None),
    ("4.12", ["named"], ["python4.12"], None),
    ("python 4.12", ["named"], ["python4.12"], None),
    ("Fahrplan", ["plan", "winter"], ["Fahrplan"], None),
    ("Sommerfahrplan", ["plan"], ["Fahrplan", "Sommer"], None),
    *[(word, [], None, None) for word in ("Eis", "Ende", "Sicherung")],
    ("ändere", ["aendere", "andere"], ["ändere"], None),
    ("andere", ["andere", "aendere"], None, None),
    ("Häuzer strase", ["haus"], ["Häuser", "Straße"], "Häuser Straße"),
    ("foreignkye postgre", ["key"], None, "ForeignKey PostgreSQL"),
    ("pariss", ["key"], None, "Paris"),
]


def test_other_spellings(location):
    write(location, *SPELLINGS)
    with open_index(location) as index:
        for query, pages, highlights, corrected in CASES:
            results = index.find(query)
            assert (names(results.hits), results.corrected) == (pages, corrected), query
            assert not highlights or marked(results.hits[0]) == highlights, query


def test_a_typed_accent_counts_among_more_pages_than_are_ranked_again():
    others = [page(f"p{n}", "andere Orte", language="de") for n in range(80)]
    write("site.db", *others, page("right", "Ich ändere die Orte", language="de"))
    assert found("site.db", "ändere")[0] == "right#s0"


def test_the_command_tells_what_it_searched_for(capsys):
    write("site.db", *SPELLINGS)
    assert main(["search", "site.db", "Häuzer Zzzqqq", "--prefix", "/h", "--language", "de"]) == 0
    assert capsys.readouterr().err.replace("htmlplain: ", "").splitlines() == [
        "searched for: Häuser Zzzqqq",
        "no page has: Zzzqqq",
        "only pages under: /h",
        "only pages in the language: de",
    ]


def test_any_mix_of_these_words_is_answered_alike_on_each_page_of_results():
    write("site.db", *SPELLINGS, *[page(f"t{n}", "time", title=f"Timer {n}") for n in range(5)])
    pieces = [word for query, *_ in CASES for word in query.split()] + list(" .-_\"'ß1")
    with open_index("site.db") as index:

        @settings(max_examples=100, deadline=None, derandomize=True)
        @given(st.lists(st.sampled_from(pieces), max_size=5).map("".join))
        def search(query):
            whole, rest = index.find(query, 30), index.find(query, 28, offset=2)
            assert (whole.hits[2:], whole.corrected) == (rest.hits, rest.corrected)
            assert len(set(names(whole.hits))) == len(whole.hits)

        search()
