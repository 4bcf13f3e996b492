"""Runs the examples of the README and of the core's pages under docs/."""

import json
import re
import shlex
import shutil
import sys
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from pytest_twisted import ensureDeferred
from support.crawls import crawl, htmlplain, run
from support.sites import Site

ROOT = Path(__file__).parents[1]
README = (ROOT / "README.md").read_text(encoding="utf-8")
PAGE = re.search(r"For the page `(.*?)`", README)[1]


def examples(language, text=README):
    return re.findall(rf"```{language}\n(.*?)```", text, re.S)


@pytest.mark.parametrize(
    "name", ["README.md", "docs/api.md", "docs/main-content.md", "docs/text.md", "docs/xexp.md"]
)
def test_python_examples(name):
    found = examples("python", (ROOT / name).read_text(encoding="utf-8"))
    assert any("assert" in code for code in found)
    for code in found:
        exec(code, {})


@ensureDeferred
async def test_before_and_after():
    settings = {}
    exec(examples("python")[0], {}, settings)
    with Site({"/": PAGE}) as site:
        lines = examples("json")[0].replace("https://example.com/", site.url()).splitlines()
        before = await crawl(settings={"ADDONS": {}}, urls=[site.url()])
        after = await crawl(settings=settings, urls=[site.url()])
    assert before.items + after.items == [json.loads(line) for line in lines]


def test_the_offline_crawl(tmp_path):
    folder, command = re.search(r"\(cd (\w+) && (.*)\)", examples("sh")[0]).groups()
    project = shutil.copytree(ROOT / folder, tmp_path / folder)
    assert run([sys.executable, "-m", *shlex.split(command)], cwd=project).returncode == 0
    items = [json.loads(line) for line in (project / "pages.jsonl").read_bytes().splitlines()]
    assert len(items) > 5
    assert all(item["plain_text"] and item["xexp"] for item in items)


def test_the_commands(tmp_path):
    with Site({"/": "<h1>Tides</h1><p>High tide is at noon."}) as site:
        for line in examples("sh")[2].replace("https://example.com/", site.url()).splitlines():
            done = htmlplain(*shlex.split(line)[1:], cwd=tmp_path)
            assert done.returncode == 0, done.stderr
    assert "**High** **tide** is at noon." in done.stdout
    assert pq.read_table(tmp_path / "pages.parquet")["title"].to_pylist() == ["Tides"]


def test_links_between_the_pages_lead_somewhere():
    for page in [ROOT / "README.md", ROOT / "CHANGELOG.md", *ROOT.glob("docs/*.md")]:
        prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"), flags=re.S)
        for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", prose):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"
