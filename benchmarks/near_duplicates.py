"""Precision, recall and cost of `--drop-duplicates near`, on edited copies of real pages.

    python benchmarks/near_duplicates.py FOLDER... [--scale PAGES]

The filter first gets the main text of each page in the folders, and then edited copies of those
that it kept, one at a time. A copy's label comes from how it was made, not from its similarity.
`--scale` instead reports time and peak memory for that many shuffled texts.
"""

import argparse
import random
import re
import resource
import time
from collections import Counter
from pathlib import Path

from scrapy_htmlplain import parse
from scrapy_htmlplain.filters import FilterOptions, PageFilter, fingerprint
from scrapy_htmlplain.outputs import OutputOptions

NEAR, OUTPUTS, EMPTY = FilterOptions("near"), OutputOptions(), parse("")
LEAST_CHARS = 500
# A word of Chinese or Japanese is about two characters.
WORD = re.compile(r"[\u3040-\u9fff]{1,2}|[^\W\u3040-\u9fff]+")


def reworded(share):
    def edit(text, other):
        spare = WORD.findall(other)
        return WORD.sub(lambda w: random.choice(spare) if random.random() < share else w[0], text)

    return edit


def part(text, share):
    return text[: int(len(text) * share)]


def filler(other, text, share):
    return part((other * (len(text) // len(other) + 1))[: len(text)], share)


def shuffled(text, other):
    lines = text.split("\n")
    return "\n".join(random.sample(lines, len(lines)))


COPIES = {
    "a date line and a credit added": lambda t, o: f"Updated 3 May, 10:42\n{t}\nFrom our partner",
    "other case and quotes": lambda t, o: t.upper().replace("'", "’").replace('"', "”") + ".",
    "paragraphs in another order": shuffled,
    "1% of words replaced": reworded(0.01),
    "3% of words replaced": reworded(0.03),
    "last 10% cut": lambda t, o: part(t, 0.9),
    "10% added": lambda t, o: f"{t}\n{filler(o, t, 0.1)}",
}
OTHER_PAGES = {
    "20% of words replaced": reworded(0.2),
    "second half replaced": lambda t, o: part(t, 0.5) + filler(o, t, 0.5),
    "first third only": lambda t, o: part(t, 0.33),
}


def script(text):
    if len(re.findall("[\u3040-\u30ff]", text)) > len(text) / 10:
        return "Japanese"
    return "Chinese" if len(re.findall("[\u4e00-\u9fff]", text)) > len(text) / 4 else "other"


def judge(page_filter, text, name):
    return page_filter.judge(fingerprint(EMPTY, NEAR, OUTPUTS, text), name, name)


def accuracy(texts):
    page_filter, kept = PageFilter(), {}
    for name, text in texts.items():
        if drop := judge(page_filter, text, name):
            print(f"{name} {drop.message}")
        else:
            kept[name] = text
    print(f"{len(texts) - len(kept)} of {len(texts)} real pages dropped\n")
    scripts = {name: script(text) for name, text in kept.items()}
    totals, others = Counter(scripts.values()), list(kept.values())
    print(f"{'% dropped':32}", *(f"{f'{s} ({n})':>16}" for s, n in totals.items()))
    right = wrong = 0
    for kind, edit in (COPIES | OTHER_PAGES).items():
        dropped = Counter()
        for name, text in kept.items():
            while (other := random.choice(others)) is text:
                pass
            if drop := judge(page_filter, edit(text, other), "copy"):
                dropped[scripts[name]] += 1
                is_right = kind in COPIES and drop.original == name
                right, wrong = right + is_right, wrong + (not is_right)
        print(f"{kind:32}", *(f"{dropped[s] / n:16.1%}" for s, n in totals.items()))
    recall = right / (len(COPIES) * len(kept))
    print(f"\nprecision {right / (right + wrong):.4f}, recall {recall:.4f}")


def scale(texts, pages):
    page_filter, seconds = PageFilter(), 0.0
    for number in range(1, pages + 1):
        tokens = texts[number % len(texts)].split(" ")
        random.shuffle(tokens)
        text, start = " ".join(tokens), time.process_time()
        judge(page_filter, text, str(number))
        seconds += time.process_time() - start
        if number in (pages // 10, pages):
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
            print(f"{number:,} pages: {seconds / number * 1000:.2f} ms a page, peak {peak} MB")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--scale", type=int, metavar="PAGES")
    args = parser.parse_args()
    random.seed(0)
    files = sorted(file for folder in args.folders for file in folder.rglob("*.html"))
    texts = {str(file): parse(file.read_bytes()).text(main=True) for file in files}
    texts = {name: text for name, text in texts.items() if len(text) >= LEAST_CHARS}
    if args.scale:
        scale(list(texts.values()), args.scale)
    else:
        accuracy(texts)


if __name__ == "__main__":
    main()
