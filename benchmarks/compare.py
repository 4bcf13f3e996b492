"""Speed and accuracy beside the peers, in one run. Needs `pip install ".[benchmark]"`.

    python benchmarks/compare.py FOLDER [--every N] [--chart FILE.svg]

FOLDER holds HTML files at any depth. Accuracy is scored where it also has references: WCXB's
`ground-truth/NAME.json` for main text and metadata, and `browser-text/NAME.txt` (a browser's
`innerText`) for plain text, both beside the folder of pages.
"""

import argparse
import json
import re
import time
from collections import Counter
from pathlib import Path
from statistics import fmean

from w3lib.encoding import html_to_unicode

from chart import write_chart
from jobs import JOBS, OTHER_OUTPUTS, OURS
from scrapy_htmlplain import COMPILED

FRAGMENT = (
    '<div class="note"><p>The <b>ferry</b> leaves at <a href="/times">dawn</a> &amp; dusk.</p>'
    "<ul><li>Bring a warm coat</li><li>Dogs ride for free</li></ul><p>Tickets are sold on board."
    "</p></div>"
)
SECONDS_PER_TOOL = 3


def measure(tool, inputs):
    """The least CPU seconds that a pass over the inputs takes, in up to five passes."""
    passes = []
    while len(passes) < 5 and sum(passes) < SECONDS_PER_TOOL:
        start = time.process_time()
        for page in inputs:
            tool(page)
        passes.append(time.process_time() - start)
    return min(passes)


def word_f1(found, wanted):
    found, wanted = (Counter(re.findall(r"\w+", (text or "").lower())) for text in (found, wanted))
    total = found.total() + wanted.total()
    return 2 * (found & wanted).total() / total if total else 1.0


def reference(page, folder, suffix):
    path = page.parent.parent / folder / (page.stem + suffix)
    return path.read_bytes().decode() if path.exists() else None


def score(job, page, tool, source):
    """From 0 to 1, or None if the page has no reference for the job."""
    if job == "plain text" and (shown := reference(page, "browser-text", ".txt")) is not None:
        return word_f1(tool(source), shown)
    if job in ("main text", "metadata") and (truth := reference(page, "ground-truth", ".json")):
        truth, found = json.loads(truth)["ground_truth"], tool(source)
        if job == "main text":
            return word_f1(found, truth.get("main_content"))
        day = (found.get("published") or found.get("date") or "")[:10]
        same = [word_f1(found[key], str(truth.get(key) or "")) == 1 for key in ("title", "author")]
        return fmean([*same, day == (truth.get("publish_date") or "")[:10]])
    return None


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("--every", type=int, default=1, help="take every Nth page")
    parser.add_argument("--chart", type=Path, help="draw the plain-text speeds")
    args = parser.parse_args()
    pages = sorted(args.folder.rglob("*.htm*"))[:: args.every]
    if not pages or not COMPILED:
        parser.error("needs a folder of HTML files, and the compiled package")
    texts = [html_to_unicode(None, page.read_bytes())[1] for page in pages]
    bodies = [text.encode() for text in texts]
    megabytes = sum(map(len, bodies)) / 1e6
    print(f"{len(pages)} pages, {megabytes:.0f} MB")
    print(f"{'':20}{'MB/s':>8}{'we are':>9}{'accuracy':>10}{'µs a fragment':>15}")
    for job, tools in JOBS.items():
        print(job)
        speeds = {}
        for name, tool in tools.items():
            inputs, fragment = (bodies, FRAGMENT.encode()) if name == OURS else (texts, FRAGMENT)
            speeds[name] = megabytes / measure(tool, inputs)
            scores = [score(job, page, tool, x) for page, x in zip(pages, inputs, strict=True)]
            scores = [value for value in scores if value is not None]
            accuracy = f"{fmean(scores):.3f}" if scores else "-"
            print(
                f"  {name:18}{speeds[name]:8.0f}{speeds[OURS] / speeds[name]:8.1f}x{accuracy:>10}"
                f"{measure(tool, [fragment] * 2000) * 500:15.1f}",
                flush=True,
            )
        if args.chart and job == "plain text":
            write_chart(speeds, args.chart)
    print("other outputs, each with its parse")
    for name, tool in OTHER_OUTPUTS.items():
        per_call = measure(tool, [FRAGMENT.encode()] * 2000) * 500
        print(f"  {name:18}{megabytes / measure(tool, bodies):8.0f}{per_call:34.1f}")


if __name__ == "__main__":
    main()
