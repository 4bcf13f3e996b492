"""One datatrove pipeline, from a WARC to JSON Lines, with each extractor step in turn.

    python benchmarks/datatrove_steps.py FOLDER [--every N]

The WARC is made of the HTML files in FOLDER. Each pipeline is one task of the local executor, in
a process of its own. Times are CPU seconds with child processes, since trafilatura's step has one.
Needs `pip install ".[datatrove,benchmark]"`.
"""

import argparse
import io
import json
import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

from datatrove.executor import LocalPipelineExecutor
from datatrove.pipeline.extractors import Trafilatura
from datatrove.pipeline.readers import WarcReader
from datatrove.pipeline.writers import JsonlWriter
from warcio import StatusAndHeaders, WARCWriter

STEPS = ("none", "htmlplain", "trafilatura")


def write_warc(files, path):
    with path.open("wb") as archive:
        writer = WARCWriter(archive, gzip=True)
        for file in files:
            record = writer.create_warc_record(
                f"https://example.com/{file.name}",
                "response",
                io.BytesIO(file.read_bytes()),
                http_headers=StatusAndHeaders("200 OK", [], "HTTP/1.1"),
                warc_headers_dict={"WARC-Identified-Payload-Type": "text/html"},
            )
            writer.write_record(record)


def run_pipeline(step):
    pipeline = [WarcReader(".", glob_pattern="*.warc.gz")]
    if step == "htmlplain":
        from scrapy_htmlplain.datatrove import HtmlPlainExtractor

        pipeline.append(HtmlPlainExtractor())
    elif step == "trafilatura":
        # With its default of 1 s, a busy machine would make it skip pages.
        pipeline.append(Trafilatura(timeout=60))
    if step != "none":
        pipeline.append(JsonlWriter(f"{step}-text", compression=None))
    LocalPipelineExecutor(pipeline, logging_dir=f"{step}-logs").run()


def children_seconds():
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--every", type=int, default=1, metavar="N")
    parser.add_argument("--step", choices=STEPS, help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.step:
        os.chdir(args.folder)
        return run_pipeline(args.step)
    files = sorted(args.folder.rglob("*.html"))[:: args.every]
    with tempfile.TemporaryDirectory() as work:
        write_warc(files, Path(work, "pages.warc.gz"))
        for step in STEPS:
            start = children_seconds()
            command = [sys.executable, __file__, work, "--step", step]
            subprocess.run(command, check=True, capture_output=True)
            seconds = children_seconds() - start
            last = json.loads(Path(work, f"{step}-logs/stats.json").read_text())[-1]["stats"]
            print(f"{step:12} {seconds:7.2f} s, {last.get('total', '-')} of {len(files)} pages")


if __name__ == "__main__":
    main()
