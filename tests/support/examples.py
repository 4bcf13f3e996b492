"""Finds the examples in a page of the docs, and gives them a folder, a site and servers to use."""

import io
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
import textwrap
import uuid
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from urllib.request import ProxyHandler, Request, build_opener

import pytest
from support.crawls import ENVIRONMENT, HTMLPLAIN
from support.redis_server import redis_server
from support.sites import Reply, Site
from warcio.warcwriter import WARCWriter

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "example_project/README.md", *sorted(ROOT.glob("docs/*.md"))]
FENCED = re.compile(r"^( *)(`{3,})(\w*)([^\n]*)\n(.*?)^\1\2$", re.S | re.M)
PROSE = """High tide is at noon, and asyncio.gather runs tasks on the event loop. The harbour office
    publishes a table of the tides each week, so that you can install and configure your boat's
    moorings in good time. Ask there if you need to know more about the water's depth."""
PROGRAMS = {
    "htmlplain": HTMLPLAIN,
    "scrapy": [sys.executable, "-m", "scrapy"],
    "python": [sys.executable],
}


@dataclass
class Example:
    language: str
    code: str
    place: str
    file: str | None  # from `title="NAME"` after the language


def examples_of(page):
    text = page.read_text(encoding="utf-8")
    for found in FENCED.finditer(text):
        line = text.count("\n", 0, found.start()) + 1
        title = re.search(r'title="(.+?)"', found[4])
        yield Example(found[3], textwrap.dedent(found[5]), f"{page}:{line}", title and title[1])


def article(name):
    return f"""<!DOCTYPE html><html lang=en><title>Tides</title><nav><a href=/docs/>Guide</a></nav>
        <main><article class=post><h1>Tides</h1><p>{PROSE}<h2 id=gather>About {name}</h2>
        <p><b class=name>{name}</b>: {PROSE}<p class=ad>Buy a boat.</article></main>"""


class AnySite(Site):
    """Has a page at every address that an example may name."""

    def reply(self, path):
        if re.search(r"\.(txt|xml|gz)$", path):
            return super().reply(path)
        return Reply(article(re.sub(r"\W+", " ", path)))


class Workplace(ExitStack):
    """What a reader would have at hand. It lasts for one page."""

    def __init__(self, folder):
        super().__init__()
        self.folder = folder
        self.site = self.enter_context(AnySite())
        self._index_prefix = f"docs-{uuid.uuid4().hex}-"
        for name in ("page.html", "site/index.html", "site/docs/tasks.html"):
            self.write(name, article(name))
        self.write("urls.txt", f"{self.site.url()}\n{self.site.url('/docs/')}\n")
        with (folder / "crawl.warc.gz").open("wb") as file:
            writer, body = WARCWriter(file), article("the archive").encode()
            record = (self.site.url(), "resource", io.BytesIO(body), len(body), "text/html")
            writer.write_record(writer.create_warc_record(*record))
        shutil.copytree(ROOT / "example_project", folder / "example_project")
        for name, command in PROGRAMS.items():
            self.write(f".bin/{name}", f'#!/bin/sh\nexec {shlex.join(command)} "$@"\n').chmod(0o755)

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        return path

    def with_our_site(self, code):
        return re.sub(r"https?://(?:\w+\.)?example\.com", self.site.url(""), code)

    def with_our_servers(self, code):
        code = re.sub(r"https?://(?:search|host):9200/([\w-]+)", self._index, code)
        return re.sub(r"redis://queue:6379", lambda _: self._redis, code)

    def shell(self, script, place):
        """What a script starts in the background is ended with the page."""
        elsewhere = re.findall(r"\w://(?!127\.0\.0\.1\b|localhost\b|/)\S+", script)
        assert not elsewhere, f"{place} would reach beyond loopback"
        in_project = re.search(r"\bscrapy \w", script) and "cd example_project" not in script
        output = self.folder / ".output"
        with output.open("w") as file:
            process = subprocess.Popen(
                ["bash", "-e", "-o", "pipefail", "-c", script],
                cwd=self.folder / "example_project" if in_project else self.folder,
                env={**ENVIRONMENT, "PATH": f"{self.folder / '.bin'}:{os.environ['PATH']}"},
                stdin=subprocess.DEVNULL,
                stdout=file,
                stderr=file,
                start_new_session=True,
            )
        self.callback(_end_group, process)
        status, printed = process.wait(180), output.read_text(errors="replace")
        assert status == 0 and "Traceback (most" not in printed, f"{place}\n{printed[-3000:]}"
        return printed

    def _index(self, found):
        server = _needed(os.environ.get("HTMLPLAIN_TEST_OPENSEARCH"), "an OpenSearch server")
        url = f"{server.rstrip('/')}/{self._index_prefix}{found[1]}"
        self.callback(_delete, url)
        return url

    @cached_property
    def _redis(self):
        _needed(shutil.which("redis-server"), "redis-server")
        return self.enter_context(redis_server())


def _needed(found, name):
    if not found:
        reason = f'needs {name}: run eval "$(.ci/services start)" first'
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(reason)
    return found


def _delete(index):
    request = Request(f"{index}?ignore_unavailable=true", method="DELETE")
    build_opener(ProxyHandler({})).open(request).close()


def _end_group(process):
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()
