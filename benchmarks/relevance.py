"""How often search finds the right page of a manual, and the CPU time of indexing it.

    python benchmarks/relevance.py /usr/share/doc/git-doc benchmarks/queries/git.tsv

A line of the queries has a query, a tab and the right pages. Those in queries/ are model-written
and model-labelled, for Debian 12's python3.11-doc, postgresql-doc-15 and git-doc. The ranking's
weights were fitted on the first two. With Pagefind installed, its indexing is timed too.
"""

import argparse
import resource
import subprocess
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import urlsplit

from crawls import HTMLPLAIN
from scrapy_htmlplain.search import open_index


def cpu_seconds(*arguments):
    def spent():
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    before = spent()
    subprocess.run([sys.executable, *arguments], check=True, capture_output=True)
    return spent() - before


def score(location, queries):
    lines = [line.split("\t") for line in queries.read_text().splitlines()]
    first = top_three = 0
    with open_index(location) as index:
        for query, right in lines:
            hits = [urlsplit(hit.url).path[1:] in right.split() for hit in index.search(query, 3)]
            first += any(hits[:1])
            top_three += any(hits)
    print(f"{len(lines)} queries: right first {first}, in the top three {top_three}")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder")
    parser.add_argument("queries", type=Path, nargs="?")
    parser.add_argument("--index", help="a new OpenSearch index, in place of a temporary file")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        location = args.index or f"{scratch}/site.db"
        convert = ["convert", args.folder, "--url", "https://example.com/", "--index", location]
        print(f"htmlplain: {cpu_seconds(*HTMLPLAIN, *convert):.1f} CPU seconds")
        if find_spec("pagefind"):
            pagefind = ["--site", args.folder, "--output-path", f"{scratch}/pagefind"]
            print(f"Pagefind: {cpu_seconds('-m', 'pagefind', *pagefind):.1f} CPU seconds")
        if args.queries:
            score(location, args.queries)


if __name__ == "__main__":
    main()
