"""Runs every example in the README and under docs/. A page's blocks run in order, in one folder.

| A fenced block | Is |
|---|---|
| `python` | Executed, with the names of the page's earlier blocks |
| `python` that sets Scrapy settings or defines `parse(self, response)` | Then used in a crawl |
| `python` that makes a `CrawlerProcess` or opens a URL | Run as a script |
| `sh` | Run by `bash -e`; in `example_project` if it calls `scrapy` |
| any, with `title="NAME"` | Saved under that name |
| `json` | Checked to be JSON, or lines of it |

`example.com` is a site on loopback, and `search:9200` and `queue:6379` are a real OpenSearch and
Redis. `page.html`, `site/`, `crawl.warc.gz` and `urls.txt` exist.
"""

import json
import re

import pytest
from pytest_twisted import ensureDeferred
from support.crawls import UrlSpider, crawl
from support.examples import PAGES, ROOT, Workplace, examples_of

# The commands that are left out of their examples, by how they start.
NOT_RUN = {
    "python3 -m venv": "the tests have an environment already",
    ". .venv/bin/activate": "the same",
    "pip install": "it would change that environment; .ci/run installs the package",
    "apt-get": "it would change the machine",
    "playwright install": "it downloads a browser",
    "pytest": "it would run this test again",
    ".ci/": "the same",
    "python benchmarks/": "it takes minutes, and needs the peers and a corpus",
    "python training/": "it takes minutes, and needs a corpus",
    "python -m training": "the same",
}
LEFT_OUT = re.compile(rf"(?:^|(?<=&& ))(?:{'|'.join(map(re.escape, NOT_RUN))})[^&\n]*", re.M)
SHOWN_ONLY = {"", "text", "html", "markdown", "yaml", "toml", "xml", "csv", "sql", "scheme"}
SETTING = re.compile(r"HTMLPLAIN_\w+|ADDONS|FEED\w+|\w+_(?:MIDDLEWARES|PIPELINES|HANDLERS)")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
@ensureDeferred
async def test_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    names = {"__name__": __name__}
    with Workplace(tmp_path) as workplace:
        for example in examples_of(page):
            code = workplace.with_our_servers(example.code)
            if example.file:
                workplace.write(example.file, workplace.with_our_site(code))
            elif example.language == "sh":
                run_shell(workplace, workplace.with_our_site(code), example.place)
            elif example.language == "python" and re.search("CrawlerProcess|urlopen", code):
                workplace.write("script.py", workplace.with_our_site(code))
                workplace.shell("python script.py", example.place)
            elif example.language == "python":
                await run_python(workplace, code, names, example.place)
            elif example.language == "json":
                json.loads("[" + re.sub(r"(?<=})\n(?={)", ",", code) + "]")
            else:
                assert example.language in SHOWN_ONLY, f"{example.place} would not be run"


def run_shell(workplace, script, place):
    script = script.replace("\\\n", "")
    for path in re.findall(r"python ((?:benchmarks|training)/\S+)", script):
        assert (ROOT / path).exists(), place
    workplace.shell(LEFT_OUT.sub("true ", script), place)


async def run_python(workplace, code, names, place):
    exec(compile(code, place, "exec"), names)
    assigned = re.findall(r"^([A-Z_]+) =", code, re.M)
    has_callback = re.search(r"^(async )?def parse\(self", code, re.M)
    if has_callback or any(map(SETTING.fullmatch, assigned)):
        spider = type("Example", (UrlSpider,), {"parse": names["parse"]} if has_callback else {})
        settings = {name: names[name] for name in assigned}
        done = await crawl(spider, settings, urls=[workplace.site.url()])
        assert done.stats["response_received_count"], place
        assert not done.stats.get("log_count/ERROR"), place
        assert not done.stats.get("spider_exceptions/count"), place


@pytest.mark.parametrize("script", ["false\ntrue", "htmlplain convert gone.html | cat"])
def test_a_broken_example_is_noticed(script, tmp_path):
    with Workplace(tmp_path) as workplace, pytest.raises(AssertionError, match="here"):
        run_shell(workplace, script, "here")
