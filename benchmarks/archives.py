"""From a WARC to main text, beside FastWARC with resiliparse. Start-up is included.

    python benchmarks/archives.py FOLDER [--copies N] [--jobs N]

The folder's pages go into an archive laid out as Common Crawl's are: a request, a response and a
metadata record for each, gzipped one by one. Both sides write JSON Lines. Several cores can be
timed only by the clock, so give `--jobs` on a quiet machine.
"""

import argparse
import io
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

# Each child prints its own peak memory: getrusage would count that of this process too.
PEAK = """
with open("/proc/self/status") as status:
    print(next(line.split()[1] for line in status if line.startswith("VmHWM")))
"""
OURS = f"""
from scrapy_htmlplain.cli import main
assert main() == 0
{PEAK}"""
PEER = f"""
import sys, orjson
from fastwarc.warc import ArchiveIterator, WarcRecordType
from resiliparse.extract.html2text import extract_plain_text
from resiliparse.parse.html import HTMLTree

with open(sys.argv[1], "rb") as archive, open(sys.argv[2], "wb") as out:
    for record in ArchiveIterator(archive, record_types=WarcRecordType.response):
        tree = HTMLTree.parse_from_bytes(record.reader.read(), record.http_charset)
        text = extract_plain_text(tree, main_content=True)
        out.write(orjson.dumps({{"url": record.headers["WARC-Target-URI"], "main_text": text}}))
        out.write(b"\\n")
{PEAK}"""


def make_archive(pages):
    archive = io.BytesIO()
    writer = WARCWriter(archive, gzip=True)
    label = [("Content-Type", "text/html; charset=utf-8")]
    for number, page in enumerate(pages):
        for kind, body, headers in (
            ("request", b"", StatusAndHeaders("GET / HTTP/1.1", [], is_http_request=True)),
            ("response", page.read_bytes(), StatusAndHeaders("200 OK", label, "HTTP/1.1")),
            ("metadata", b"fetchTimeMs: 100\r\n", None),
        ):
            url = f"https://example.com/{number}"
            payload = io.BytesIO(body)
            writer.write_record(
                writer.create_warc_record(url, kind, payload, len(body), http_headers=headers)
            )
    return archive.getvalue()


def measure(arguments):
    """CPU seconds, seconds by the clock, and the main process's peak MB."""
    cpu, clock = sum(os.times()[2:4]), time.perf_counter()
    command = [sys.executable, "-c", *map(str, arguments)]
    peak = subprocess.run(command, capture_output=True, check=True).stdout
    return sum(os.times()[2:4]) - cpu, time.perf_counter() - clock, int(peak) / 1024


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folder", type=Path, help="a folder of .html files, in UTF-8")
    parser.add_argument("--copies", type=int, default=1, help="of the pages, for a larger archive")
    parser.add_argument("--jobs", type=int, help="also time this many processes")
    parser.add_argument("--repeat", type=int, default=3, help="runs; the best counts")
    args = parser.parse_args()
    pages = sorted(args.folder.rglob("*.html"))
    count = len(pages) * args.copies
    with tempfile.TemporaryDirectory() as scratch:
        archive, out = Path(scratch, "pages.warc.gz"), Path(scratch, "pages.jsonl")
        archive.write_bytes(make_archive(pages) * args.copies)
        print(f"{count} pages, {archive.stat().st_size / 1e6:.0f} MB gzipped")
        ours = [OURS, "convert", archive, "--to", "main_text", "-O", out, "--jobs"]
        runs = {"FastWARC + resiliparse": [PEER, archive, out], "htmlplain": [*ours, 1]}
        if args.jobs:
            runs[f"htmlplain --jobs {args.jobs}"] = [*ours, args.jobs]
        results = {name: [] for name in runs}
        for _ in range(args.repeat):
            for name, arguments in runs.items():
                results[name].append(measure(arguments))
                assert out.read_bytes().count(b"\n") == count
                out.unlink()
    best = {
        name: [min(each) for each in zip(*found, strict=True)] for name, found in results.items()
    }
    peer, one = best["FastWARC + resiliparse"], best["htmlplain"]
    for name, (cpu, clock, peak) in best.items():
        print(
            f"{name:24} {count / cpu:5.0f} pages a CPU second, {peer[0] / cpu:4.2f}x the peer; "
            f"by the clock {one[1] / clock:4.2f}x our one process; {peak:4.0f} MB"
        )


if __name__ == "__main__":
    main()
