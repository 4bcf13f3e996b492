"""Accuracy beside the peers, for each job that a set has references for.

    python benchmarks/accuracy.py SET... [--every N] [--job NAME]

Plain text is scored against `browser_text.py`'s references. For main text and metadata, "ours" is
the shipped model, which is flattered by a set that it was trained on: `training/` cross-validates.
"""

import re
import sys
from collections import Counter, defaultdict
from pathlib import Path
from statistics import fmean

from corpus import read_arguments
from jobs import JOBS, OURS

sys.path.append(str(Path(__file__).parents[1] / "training"))
from scoring import f1_of, kind_of, score, words

INVISIBLE = re.compile("[\xad\u200b\u2060\ufeff]")
LIST_NUMBER = re.compile(r"^\s*\d+[.)] ")


def f1(found, wanted):
    found, wanted = Counter(found), Counter(wanted)
    total = found.total() + wanted.total()
    return 2 * (found & wanted).total() / total if total else 1.0


def lines_of(text):
    """Each line's words. Bullets, numbering, rules and spacing are a converter's own choice."""
    lines = (words(LIST_NUMBER.sub("", line)) for line in INVISIBLE.sub("", text).split("\n"))
    return [tuple(line) for line in lines if line]


def plain_text(pages, results):
    rows = []
    for page, text in zip(pages, results, strict=True):
        found, shown = lines_of(text), lines_of(page.inner_text_file.read_bytes().decode())
        every_word = [[word for line in lines for word in line] for lines in (found, shown)]
        rows.append((f1(*every_word), f1(found, shown), found == shown))
    columns = ["Word F1", "Line F1", "Pages with every line right"]
    return dict(zip(columns, map(fmean, zip(*rows, strict=True)), strict=True))


def main_text(pages, results):
    by_kind = defaultdict(list)
    for page, text in zip(pages, results, strict=True):
        scores = score(page.truth, text or "")
        for kind in ("all", kind_of(page.truth)):
            by_kind[kind].append(scores)
    kinds = sorted(by_kind) if len(by_kind) > 2 else ["all"]
    return {f"{kind} ({len(by_kind[kind])})": f1_of(by_kind[kind]) for kind in kinds}


def metadata(pages, results):
    right = defaultdict(list)
    for page, found in zip(pages, results, strict=True):
        known = page.truth["ground_truth"]
        for field in ("title", "author"):
            right[field].append(words(found.get(field) or "") == words(str(known.get(field) or "")))
        day = found.get("published") or found.get("date") or ""
        right["date"].append(day[:10] == (known.get("publish_date") or "")[:10])
    shares = {field: fmean(values) for field, values in right.items()}
    return {"mean": fmean(shares.values()), **shares}


# For each job: whether a page has its reference, and how a tool's results are scored.
JUDGES = {
    "plain text": (lambda page: page.inner_text_file.exists(), plain_text),
    "main text": (lambda page: page.truth, main_text),
    "metadata": (lambda page: page.truth and "title" in page.truth["ground_truth"], metadata),
}


def report(job, pages):
    for name, tool in JOBS[job].items():
        results = [tool(page.body if name == OURS else page.html) for page in pages]
        row = JUDGES[job][1](pages, results)
        if name == OURS:
            print(f"| Tool | {' | '.join(row)} |\n|---|{'--:|' * len(row)}")
        print(f"| {name} | {' | '.join(f'{value:.3f}' for value in row.values())} |", flush=True)


def main():
    arguments = read_arguments(
        __doc__, job={"action": "append", "choices": JUDGES, "help": "score only these"}
    )
    for name, every_page in arguments.sets.items():
        for job in arguments.job or JUDGES:
            if pages := list(filter(JUDGES[job][0], every_page)):
                print(f"\n{name}, {job}: {len(pages):,} pages\n")
                report(job, pages)


if __name__ == "__main__":
    main()
