"""How often search finds the right page of a manual, and the right spot on it, beside tantivy.

    python benchmarks/relevance.py /usr/share/doc/git-doc benchmarks/queries/git.tsv

A line of the queries has a query, a tab and the right pages. Those in queries/ are model-written
and model-labelled, for Debian 12's python3.11-doc, postgresql-doc-15 and git-doc. The other figures
need no labels: a name that only one page or section has should open it. tantivy and Pagefind are
measured too if they are installed.
"""

import argparse
import random
import re
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import urldefrag, urlsplit

from crawls import HTMLPLAIN
from scrapy_htmlplain.search import IndexConfig, open_index

MOST_SECTIONS = 200
NUMBERING_OR_SUBTITLE = re.compile(r"^[\d.]+\s+|\s[-–—|]\s.*")


def cpu_seconds(*arguments):
    def spent():
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    before = spent()
    subprocess.run([sys.executable, *arguments], check=True, capture_output=True)
    return spent() - before


def named_spots(pages):
    """The names of one to five words that only one page, or only one section, has; with URLs."""
    tops, sections = defaultdict(list), defaultdict(list)
    for page in pages:
        tops[name_in(page.title)].append({page.url, page.chunks[0]["url"]})
        starts = {
            tuple(chunk["headings"][:depth]): chunk["url"]
            for chunk in reversed(page.chunks)
            for depth in range(2, len(chunk["headings"]) + 1)
        }
        for headings, url in starts.items():
            sections[name_in(headings[-1])].append({url})

    def unique(found):
        return {
            name: urls[0]
            for name, urls in sorted(found.items())
            if len(urls) == 1 and 0 < len(name.split()) < 6
        }

    others = [pair for pair in unique(sections).items() if pair[0] not in tops]
    return unique(tops), dict(random.Random(0).sample(others, min(len(others), MOST_SECTIONS)))


def name_in(title):
    return NUMBERING_OR_SUBTITLE.sub("", title or "").lower()


def measure(index, pages, queries):
    times = []

    def urls(query):
        start = time.process_time()
        hits = index.search(query)
        times.append((time.process_time() - start) * 1000)
        return [hit.url for hit in hits]

    def report(what, results):
        print(f"  {what}: {sum(results)} of {len(results)}")

    if queries:
        lines = [line.split("\t") for line in queries.read_text().splitlines()]
        right = [[urlsplit(u).path[1:] in paths.split() for u in urls(q)] for q, paths in lines]
        report("a right page first", [any(hits[:1]) for hits in right])
        report("a right page in the top three", [any(hits[:3]) for hits in right])
    tops, sections = named_spots(pages)
    for what, spots in ("a page's name opens its top", tops), ("a section's opens it", sections):
        report(what, [not spot.isdisjoint(urls(name)[:1]) for name, spot in spots.items()])
    words = {name: spot for name, spot in tops.items() if name.isalpha() and len(name) > 5}
    begun = [
        any(urldefrag(url).url in spot for url in urls(name[:4]))
        for name, spot in words.items()
        if sum(other.startswith(name[:4]) for other in tops) <= 3
    ]
    report("four letters of a page's name list it", begun)
    print(f"  a query: median {statistics.median(times):.1f} ms of CPU")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder")
    parser.add_argument("queries", type=Path, nargs="?")
    parser.add_argument("--index", help="a new OpenSearch index, in place of a temporary file")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        location = args.index or f"{scratch}/site.db"
        convert = ["convert", args.folder, "--url", "https://example.com/", "--index", location]
        print(f"htmlplain: {cpu_seconds(*HTMLPLAIN, *convert):.1f} CPU seconds from the HTML")
        with open_index(location) as index:
            pages = index.stored([id for id, _, _ in index.digests()])
            measure(index, pages, args.queries)
        if find_spec("tantivy"):
            config = IndexConfig(f"{scratch}/tantivy", "tantivy_engine.TantivyEngine")
            start = time.process_time()
            with config.open(create=True) as index:
                index.write(pages)
            print(f"tantivy: {time.process_time() - start:.1f} CPU seconds from our chunks")
            measure(config.open(), pages, args.queries)
        if find_spec("pagefind"):
            pagefind = ["--site", args.folder, "--output-path", f"{scratch}/pagefind"]
            print(f"Pagefind: {cpu_seconds('-m', 'pagefind', *pagefind):.1f} CPU seconds")


if __name__ == "__main__":
    main()
