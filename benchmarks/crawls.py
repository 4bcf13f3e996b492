"""CPU and memory of real crawls, and the speed of each exporter, on a folder of saved pages.

    python benchmarks/crawls.py FOLDER [addon] [state] [command] [memory] [exporters]

The pages are served on loopback, and each crawl is a process of its own. `command` needs
trafilatura. Nothing leaves this machine: the pages' relative links are pointed at other served
pages, and no spider follows the rest.
"""

import argparse
import io
import os
import re
import subprocess
import sys
import tempfile
import threading
import time
import zlib
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from scrapy import Request, Spider, signals
from scrapy.crawler import AsyncCrawlerProcess

SETTINGS = {
    "LOG_LEVEL": "WARNING",
    "TELNETCONSOLE_ENABLED": False,
    "REMOTE_CONTROL_ENABLED": False,
    "HTTPPROXY_ENABLED": False,
    "FEED_MODE": "overwrite",
    "FEED_EXPORT_ENCODING": "utf-8",
}
HTMLPLAIN = ["-c", "import sys; from scrapy_htmlplain.cli import main; sys.exit(main())"]
RELATIVE_LINK = re.compile(
    rb"""(<a(?:rea)?\s[^>]*?(?<![\w-])href\s*=\s*+)(?!["']?\s*(?:#|//|\w+:))"""
    rb"""(?:"[^"]*"|'[^']*'|[^\s>]+)""",
    re.I,
)
LEADS_AWAY = re.compile(rb"<base\b[^>]*>|<meta\b[^>]*\brefresh\b[^>]*>", re.I)


def serve(pages):
    """`/` lists the pages, and `/N` is page N, round and round. Returns the site's URL."""

    def relink(match):
        return b'%s"/%d"' % (match[1], zlib.crc32(match[0]) % len(pages))

    bodies = [RELATIVE_LINK.sub(relink, LEADS_AWAY.sub(b"", page)) for page in pages]
    listing = b"".join(b'<a href="/%d">page</a>' % n for n in range(len(pages)))

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_GET(self):
            name = self.path[1:]
            body = bodies[int(name) % len(bodies)] if name.isdecimal() else b"" if name else listing
            self.send_response(200 if body else 404)
            self.send_header("Content-Type", "text/html; charset=utf-8")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    ThreadingHTTPServer.request_queue_size = 128
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_port}/"


def peak_megabytes():
    """On Linux only. getrusage would count the memory of the parent, which holds the pages."""
    status = Path("/proc/self/status")
    return int(re.search(r"VmHWM:\s*(\d+)", status.read_text())[1]) / 1024 if status.exists() else 0


def crawl_list(url, count, fields, feed, state=""):
    """In a child: fetch `count` pages. Prints CPU seconds and peak MB at each tenth of the way."""
    count = int(count)

    class ListSpider(Spider):
        name = "list"
        allowed_domains = ("127.0.0.1",)
        done = 0

        async def start(self):
            self.began = time.process_time()
            for n in range(count):
                if n % 100 == 99:  # or the queue would hold every request at once
                    await self.crawler.signals.wait_for(signals.scheduler_empty)
                yield Request(f"{url}{n}")

        def parse(self, response):
            self.done += 1
            if self.done * 10 % count < 10:
                print(time.process_time() - self.began, peak_megabytes())
            yield {"url": response.url}

    addon = {"ADDONS": {"scrapy_htmlplain.Addon": 500}, "HTMLPLAIN_FIELDS": fields}
    addon["HTMLPLAIN_STATE"] = state
    run_spider(ListSpider, feed, addon if fields else {})


def crawl_with_trafilatura(url, feed):
    """In a child: the usual way to a main-text dataset."""
    import trafilatura
    from scrapy.linkextractors import LinkExtractor
    from scrapy.spiders import CrawlSpider, Rule

    class PeerSpider(CrawlSpider):
        name = "peer"
        allowed_domains = ("127.0.0.1",)
        start_urls = (url,)
        rules = (Rule(LinkExtractor(allow=f"^{re.escape(url)}"), "parse_page", follow=True),)

        def parse_page(self, response):
            yield {"url": response.url, "main_text": trafilatura.extract(response.text)}

    run_spider(PeerSpider, feed, {"LOG_LEVEL": "CRITICAL"})


def run_spider(spider, feed, settings):
    feeds = {"FEEDS": {feed: {"format": Path(feed).suffix[1:]}}}
    process = AsyncCrawlerProcess({**SETTINGS, **feeds, **settings})
    process.crawl(spider)
    process.start()


def child(*arguments):
    """Run Python with these arguments; return its CPU seconds and its rows of numbers."""
    before = sum(os.times()[2:4])
    done = subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    rows = [[float(word) for word in line.split()] for line in done.stdout.splitlines()]
    return sum(os.times()[2:4]) - before, rows


def lines(feed):
    with feed.open("rb") as file:
        return sum(1 for _ in file)


def addon(pages, url, scratch, args):
    """CPU of a crawl to JSON Lines, beside the same crawl without the add-on."""
    feed, best = scratch / "pages.jsonl", {}
    for _ in range(args.repeat):
        for fields in ("", "plain_text", "plain_text,xexp"):
            total, rows = child(__file__, "crawl_list", url, len(pages), fields, feed)
            assert lines(feed) == len(pages)
            best[fields] = min(best.get(fields, (total, total)), (rows[-1][0], total))
    for fields, (crawling, total) in best.items():
        print(
            f"{fields or 'no add-on':16} {crawling / len(pages) * 1000:5.2f} ms a page "
            f"{crawling / best[''][0]:5.2f}x; with start-up {total / best[''][1]:5.2f}x"
        )


def state(pages, url, scratch, args):
    """CPU of an ordinary spider's crawl to main text, without and with HTMLPLAIN_STATE."""
    feed, folder = scratch / "pages.jsonl", scratch / "state"
    for name, place in {"no state": "", "first night": folder, "quiet night": folder}.items():
        total, rows = child(__file__, "crawl_list", url, args.long, "title,main_text", feed, place)
        print(f"{name:12} {total / args.long * 1000:5.2f} ms a page, {rows[-1][1]:.0f} MB")
        feed.unlink()


def command(pages, url, scratch, args):
    """Pages per CPU second to a main-text dataset, following links, start-up included."""
    feed, rates = scratch / "pages.jsonl", []
    for name, arguments in {
        "CrawlSpider + trafilatura": [__file__, "crawl_with_trafilatura", url, feed],
        "htmlplain crawl": [*HTMLPLAIN, "crawl", url, "-O", feed, "--fields", "main_text"],
    }.items():
        feed.unlink(missing_ok=True)  # or the command would compare its rows with the peer's
        seconds, _ = child(*arguments)
        rates.append(lines(feed) / seconds)
        print(
            f"{name:26} {lines(feed)} pages {rates[-1]:6.1f} a second {rates[-1] / rates[0]:5.1f}x"
        )


def memory(pages, url, scratch, args):
    """Peak MB after each tenth of a long crawl, with plain_text and xexp."""
    for fields, name in (("", "jsonl"), *(("plain_text,xexp", n) for n in ("jsonl", "parquet"))):
        feed = scratch / f"long.{name}"
        _, rows = child(__file__, "crawl_list", url, args.long, fields, feed)
        feed.unlink()
        print(f"{name if fields else 'no add-on':10}", *(f"{peak:4.0f}" for _, peak in rows))


def exporters(pages, url, scratch, args):
    """Milliseconds to export an item with plain_text and xexp: ours, and Scrapy's own."""
    from scrapy.settings.default_settings import FEED_EXPORTERS_BASE
    from scrapy.utils.misc import load_object

    from scrapy_htmlplain import parse
    from scrapy_htmlplain.datasets import EXPORTERS

    documents = [parse(page) for page in pages[:: max(len(pages) // 200, 1)]]

    def milliseconds(path):
        exporter = load_object(path)(io.BytesIO(), encoding="utf-8")
        exporter.start_exporting()
        spent = 0.0
        for document in documents:
            item = {"url": url, "plain_text": document.text(), "xexp": document.xexp()}
            began = time.process_time()
            exporter.export_item(item)
            if document is documents[-1]:
                exporter.finish_exporting()
            spent += time.process_time() - began
        return f"{spent / len(documents) * 1000:6.2f}"

    for name in ("jsonl", "json", "csv", "xml", "pickle", "marshal", "parquet"):
        stock = FEED_EXPORTERS_BASE.get(name)
        print(f"{name:8}", milliseconds(EXPORTERS[name]), milliseconds(stock) if stock else "")


def main():
    jobs = {job.__name__: job for job in (addon, state, command, memory, exporters)}
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folder", type=Path, help="a folder of .html files, in UTF-8")
    parser.add_argument("jobs", nargs="*", help=f"any of {', '.join(jobs)} (default: all)")
    parser.add_argument("--repeat", type=int, default=3, help="runs of `addon`; the best counts")
    parser.add_argument("--long", type=int, default=10_000, help="pages for `state` and `memory`")
    args = parser.parse_args()
    pages = [path.read_bytes() for path in sorted(args.folder.rglob("*.html"))]
    if not pages or set(args.jobs) - set(jobs):
        parser.error("expected a folder with .html files, and then the names of jobs")
    print(f"{len(pages)} pages, {sum(map(len, pages)) // len(pages) // 1000} KB on average")
    url = serve(pages)
    with tempfile.TemporaryDirectory() as scratch:
        for name in args.jobs or jobs:
            print(f"\n{jobs[name].__doc__}")
            jobs[name](pages, url, Path(scratch), args)


if __name__ == "__main__":
    children = {job.__name__: job for job in (crawl_list, crawl_with_trafilatura)}
    if sys.argv[1:] and sys.argv[1] in children:
        children[sys.argv[1]](*sys.argv[2:])
    else:
        main()
