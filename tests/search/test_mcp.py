"""`htmlplain mcp` as a real process, asked by the SDK's own client."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from mcp import Client, StdioServerParameters
from support.crawls import ENVIRONMENT, HTMLPLAIN, run
from support.indexes import SITE, page, write

from scrapy_htmlplain.search import Page

GUIDE = SITE + "guide"
SECTIONS = [
    ("top", [], "Welcome aboard."),
    ("tickets", ["Tickets"], "Tickets\nBuy them from the purser."),
    ("dogs", ["Tickets", "Dogs"], "Dogs\nThey travel free."),
    ("safety", ["Safety"], "Safety\n" + "Hold the rail. " * 20),
]


def test_an_agent_searches_and_reads():
    chunks = [
        {"text": text, "headings": ["Guide", *headings], "url": f"{GUIDE}#{anchor}"}
        for anchor, headings, text in SECTIONS
    ]
    bare = [{**chunk, "url": None} for chunk in chunks[2:]]
    write("site.db", Page.at(GUIDE, "Guide", chunks, "en"), Page.at(SITE + "bare", None, bare))
    write("site.db", page("other", "Seals"))
    before = Path("site.db").read_bytes()
    # The reactor of the other tests owns this thread's event loop.
    with ThreadPoolExecutor(1) as thread:
        thread.submit(asyncio.run, converse()).result()
    assert Path("site.db").read_bytes() == before


async def converse():
    arguments = [*HTMLPLAIN[1:], "mcp", "site.db", "--max-chars", "100"]
    server = StdioServerParameters(command=HTMLPLAIN[0], args=arguments, env=ENVIRONMENT)
    async with Client(server) as client:

        async def call(tool, **arguments):
            result = await client.call_tool(tool, arguments)
            return result.content[0].text if result.is_error else result.structured_content

        tools = (await client.list_tools()).tools
        assert {tool.name: tool.annotations.read_only_hint for tool in tools} == {
            "search": True,
            "read": True,
        }
        answer = await call("search", query="pursre zzzqqq")
        assert (answer["corrected"], answer["missing"]) == ("purser zzzqqq", ["zzzqqq"])
        [hit] = answer["hits"]
        assert (hit["url"], hit["language"]) == (GUIDE + "#tickets", "en")
        section = await call("read", url=hit["url"])
        assert section["text"] == f"{SECTIONS[1][2]}\n\n{SECTIONS[2][2]}"
        assert (section["headings"], section["next_offset"]) == (["Guide", "Tickets"], None)

        [hit] = (await call("search", query="travel", prefix="/bare"))["hits"]
        section = await call("read", url=hit["url"], headings=hit["headings"])
        assert section["text"] == SECTIONS[2][2]

        pieces, offset = [], 0
        while offset is not None:
            piece = await call("read", url=GUIDE, offset=offset, max_chars=10**9)
            pieces.append(piece["text"])
            offset = piece["next_offset"]
        assert max(map(len, pieces)) == 100
        assert "".join(pieces) == "\n\n".join(text for *_, text in SECTIONS)

        for url in (SITE + "absent", "site.db", "http://["):
            assert "has no page at this URL" in await call("read", url=url)
        assert "no such section" in await call("read", url=GUIDE + "#absent")
        assert "less than or equal to 25" in await call("search", query="seals", limit=26)


def test_a_missing_index_ends_it_with_a_message():
    result = run([*HTMLPLAIN, "mcp", "typo.db"])
    assert (result.returncode, result.stdout) == (1, "")
    assert "typo.db: no such index" in result.stderr
