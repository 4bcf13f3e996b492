"""Counts the texts that Chromium shows and the plain text lacks, by their category in the docs.

    python benchmarks/lost_words.py SET... [--every N]

It prints each text that has no category. Scripts and style sheets are off, and nothing is fetched.
"""

import sys
from collections import Counter
from pathlib import Path

from corpus import read_arguments

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from support.shown_words import missing_texts, offline_browser, open_empty_page


def main():
    pages = [page for pages in read_arguments(__doc__).sets.values() for page in pages]
    counts = Counter()
    with offline_browser() as browser:
        for page in pages:
            with browser.new_page() as tab:
                open_empty_page(tab)
                for text, category in missing_texts(tab, page.html):
                    counts[category or "no category"] += 1
                    if not category:
                        print(f"{page.path.name}: {text.strip()[:80]!r}", flush=True)
    print(f"{len(pages)} pages: {dict(counts.most_common())}")


if __name__ == "__main__":
    main()
