"""One nightly job, run by each kind of source into every destination that it can have."""

import json
import shutil
from dataclasses import dataclass
from pathlib import Path

import scrapy
from support.commands import Command
from support.datasets import read_rows
from support.sites import Reply

from scrapy_htmlplain.search import open_index

SOURCES = ["own spider", "refresh", "no state", "limits", "convert"]
SPIDER = """
from scrapy import Request
from scrapy.linkextractors import LinkExtractor
from scrapy.spiders import CrawlSpider, Rule

class Own(CrawlSpider):
    name, rules = "own", [Rule(LinkExtractor(), "page", follow=True)]

    async def start(self):
        for url in self.urls.split():
            yield Request(url)

    def page(self, response):
        yield {"url": response.url}

    parse_start_url = page
"""
QUICK = {
    "RETRY_ENABLED": 0,
    "AUTOTHROTTLE_ENABLED": 0,
    "LOG_LEVEL": "WARNING",
    "TELNETCONSOLE_ENABLED": 0,
    "REMOTE_CONTROL_ENABLED": 0,
    "ITEM_PIPELINES": json.dumps({"support.nightly.Table": 300}),
}


class Table:
    """A user's pipeline. Each line of its file is a change."""

    def process_item(self, item):
        return item

    def process_change(self, change, item):
        with Path("told.jsonl").open("a") as file:
            file.write(json.dumps({"change": change, **item}) + "\n")


@dataclass
class Nightly:
    source: str
    site: object
    folder: Path
    index: str = "site.db"
    starts: tuple = ("/",)
    settings: tuple = ()

    @property
    def has_state(self):
        return self.source in ("own spider", "refresh")

    @property
    def tells_its_status(self):
        return self.source != "own spider" or scrapy.version_info >= (2, 20)

    def start(self, **options):
        self.folder.mkdir(exist_ok=True)
        return Command(self._arguments(), self.folder, **options)

    def run(self, **options):
        command = self.start(**options)
        status, self.messages = command.wait(), command.messages
        assert "Unexpected error" not in self.messages, self.messages
        return status

    def rows(self, name="all.jsonl"):
        """Each page's main text, by its path."""
        rows = read_rows(self.folder / name)
        texts = {self._path(row["url"]): row["main_text"] for row in rows}
        assert len(texts) == len(rows), "a page is there twice"
        return texts

    def indexed(self):
        with open_index(self.index if "://" in self.index else self.folder / self.index) as index:
            pages = index.stored([id for id, _, _ in index.digests()])
            return {self._path(p.url): "\n".join(c["text"] for c in p.chunks) for p in pages}

    def changes(self, name="changes.jsonl"):
        rows = read_rows(self.folder / name) if (self.folder / name).exists() else []
        return sorted((row["change"], self._path(row["url"])) for row in rows)

    def take_told(self):
        """What the pipeline has been told since this was last called."""
        told = self.changes("told.jsonl")
        (self.folder / "told.jsonl").unlink(missing_ok=True)
        return told

    def table(self):
        """The pages in a table that has been given every change."""
        texts = {}
        for row in read_rows(self.folder / "told.jsonl"):
            texts[self._path(row["url"])] = row["change"] != "removed" and row["main_text"]
        return {path: text for path, text in texts.items() if text is not False}

    def _path(self, url):
        return url.removeprefix(self.site.url("")).removesuffix("index.html")

    def _arguments(self):
        urls = [self.site.url(path) for path in self.starts]
        settings = {**QUICK, **dict(self.settings)}
        if self.source == "convert":
            self._save_site()
            where = ["mirror", "--url", self.site.url(), "--index", self.index]
            return ["htmlplain", "convert", *where, "--fields", "title,main_text", "-Oall.jsonl"]
        settings |= {"HTMLPLAIN_INDEX": self.index, "HTMLPLAIN_FIELDS": "title,main_text"}
        if self.source == "own spider":
            (self.folder / "own.py").write_text(SPIDER)
            settings |= {"ADDONS": json.dumps({"scrapy_htmlplain.Addon": 500})}
            settings |= {"HTMLPLAIN_STATE": "state", "HTMLPLAIN_CHANGES": "changes.jsonl"}
            feeds = {"all.jsonl": {"overwrite": True}, "log.jsonl": {"overwrite": False}}
            settings["FEEDS"] = json.dumps({k: {"format": "jsonl", **v} for k, v in feeds.items()})
            command = ["scrapy", "runspider", "own.py", "-a", f"urls={' '.join(urls)}"]
        else:
            command = ["htmlplain", "crawl", *urls, "-O", "all.jsonl"]
            command += {
                "refresh": ["--refresh", "state", "--changes", "changes.jsonl", "-o", "log.jsonl"],
                "limits": ["--max-pages", "500", "--max-depth", "9", "--exclude-url", "/private/"],
            }.get(self.source, [])
        return [*command, *(f"--set={name}={value}" for name, value in settings.items())]

    def _save_site(self):
        """As a mirroring tool would, which keeps whatever the server sent."""
        shutil.rmtree(self.folder / "mirror", ignore_errors=True)
        for path in self.site.pages:
            reply = self.site.reply(path)
            while reply.status == 302:
                reply = self.site.reply(reply.headers["Location"])
            if reply.status != 404:
                file = self.folder / f"mirror{path}{'index.html' * path.endswith('/')}"
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_text(reply.body)


def status(code):
    return Reply(f"<title>Error</title><h1>Error {code}</h1>", status=code)
