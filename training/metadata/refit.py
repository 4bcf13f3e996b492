"""Refit the weights that choose a page's title, author and date, or cross-validate them by site.

Each folder holds `html/NAME.html` and `ground-truth/NAME.json`, as WCXB does.
"""

import argparse
import json
import sys
import zlib
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from choices import NO_VALUE, Choice, fit_weights, is_right
from conventions import convention_pages

from scrapy_htmlplain.extract.metadata.authors import author_candidates, find_author
from scrapy_htmlplain.extract.metadata.bylines import Byline
from scrapy_htmlplain.extract.metadata.dating import (
    date_candidates,
    declared_published,
    find_published,
)
from scrapy_htmlplain.extract.metadata.page import PageFacts
from scrapy_htmlplain.extract.metadata.ranking import Candidate, Weights
from scrapy_htmlplain.extract.metadata.titles import find_title, title_candidates
from scrapy_htmlplain.parser.tokenizer import parse_tree

sys.path.append(str(Path(__file__).parents[1]))
from scoring import site_of

Model = dict[str, Weights]

WEIGHTS = Path(__file__).parents[2] / "scrapy_htmlplain/extract/metadata/weights.json"
CREDIT = "Fitted on the labels of WCXB, Fundus and trafilatura's evaluation: see NOTICE"
LABELS = {"title": "title", "author": "author", "published": "publish_date"}
# As many ordinary pages.
FAVOURED_WEIGHT = 2.0
CONVENTION_WEIGHT = 3.0
UNSIGNED_PAGES = 100  # at most, from each folder


@dataclass
class Example:
    page: PageFacts
    wanted: dict[str, str]
    weight: float
    source: str = ""
    site: str = ""

    def choice(self, field: str, candidates: list[Candidate]) -> Choice:
        return Choice(candidates, self.wanted[field], self.weight)


def read_examples(folder: Path, weight: float) -> list[Example]:
    examples = []
    for path in sorted(folder.glob("html/*.html")):
        truth = json.loads((folder / "ground-truth" / f"{path.stem}.json").read_bytes())
        labels = truth["ground_truth"]
        if "title" in labels:
            wanted = {field: str(labels.get(label) or "") for field, label in LABELS.items()}
            page = PageFacts(parse_tree(path.read_bytes()), None)
            site = site_of(truth.get("url") or "") or path.stem
            examples.append(Example(page, wanted, weight, folder.name, site))
    if not examples:
        raise SystemExit(f"{folder} has no html/*.html with a labelled title")
    return examples


def read_unsigned(folder: Path) -> list[Example]:
    """Some pages of a manual, which name neither an author nor a date of their own."""
    paths = [path for path in sorted(folder.rglob("*.html")) if path.is_file()]
    if not paths:
        raise SystemExit(f"{folder} has no *.html")
    trees = [parse_tree(path.read_bytes()) for path in paths[:: 1 + len(paths) // UNSIGNED_PAGES]]
    wanted = {"author": "", "published": ""}
    return [Example(PageFacts(tree, None), wanted, 1.0, "unsigned", folder.name) for tree in trees]


def fit_model(labelled: list[Example]) -> Model:
    """In order, since the byline is found by the headline, and a date speaks for an author."""
    examples = labelled + [
        Example(PageFacts(parse_tree(html.encode()), None), wanted, CONVENTION_WEIGHT)
        for html, wanted in convention_pages()
    ]
    titled = [one for one in examples if "title" in one.wanted]
    title = fit_weights([one.choice("title", title_candidates(one.page)) for one in titled])
    signed = [one for one in examples if "author" in one.wanted]
    bylines = [(one, Byline(one.page, *find_title(one.page, title))) for one in signed]
    dates = [
        one.choice("published", [NO_VALUE, *date_candidates(one.page, byline)])
        for one, byline in bylines
        if not declared_published(one.page)
    ]
    published = fit_weights(dates)
    authors = []
    for one, byline in bylines:
        is_dated = bool(find_published(one.page, byline, published))
        candidates = author_candidates(one.page, byline, is_dated)
        authors.append(one.choice("author", [NO_VALUE, *candidates]))
    return {"title": title, "published": published, "author": fit_weights(authors)}


def choose(page: PageFacts, model: Model) -> dict[str, str]:
    title, heading = find_title(page, model["title"])
    byline = Byline(page, title, heading)
    published = find_published(page, byline, model["published"])
    author = find_author(page, byline, bool(published), model["author"])
    return {"title": title, "author": author, "published": published}


def cross_validate(examples: list[Example], folds: int) -> None:
    def fold_of(example: Example) -> int:
        return zlib.crc32(example.site.encode()) % folds

    verdicts: dict[str, dict[str, list[bool]]] = defaultdict(lambda: defaultdict(list))
    for fold in range(folds):
        model = fit_model([one for one in examples if fold_of(one) != fold])
        for example in (one for one in examples if fold_of(one) == fold):
            for field, value in choose(example.page, model).items():
                if field in example.wanted:
                    verdicts[example.source][field].append(is_right(value, example.wanted[field]))
    for source, fields in verdicts.items():
        shares = {field: fmean(right) for field, right in fields.items()}
        each = ", ".join(f"{field} {share:.3f}" for field, share in shares.items())
        print(f"{source}: {fmean(shares.values()):.3f} ({each})")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--favour", type=Path, help="one more folder, whose pages count double")
    parser.add_argument(
        "--unsigned", type=Path, nargs="+", default=[], help="manuals with no author or date"
    )
    parser.add_argument("--folds", type=int, help="cross-validate instead of writing weights")
    parser.add_argument("--output", type=Path, default=WEIGHTS)
    args = parser.parse_args()
    examples = [example for folder in args.folders for example in read_examples(folder, 1.0)]
    if args.favour:
        examples += read_examples(args.favour, FAVOURED_WEIGHT)
    examples += [example for folder in args.unsigned for example in read_unsigned(folder)]
    if args.folds:
        cross_validate(examples, args.folds)
    else:
        stored = {"credit": CREDIT, "weights": fit_model(examples)}
        args.output.write_text(json.dumps(stored, indent=1) + "\n")


if __name__ == "__main__":
    main()
