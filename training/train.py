"""Retrain the main-content model from a WCXB folder, or cross-validate it by site."""

import argparse
import json
from collections import defaultdict
from pathlib import Path
from statistics import fmean
from typing import Any

from corpus import Example, read_corpus
from fitting import fit, fold_of, word_f1
from scrapy_htmlplain.selection.model.scorer import Scorer

WEIGHTS = Path(__file__).parents[1] / "scrapy_htmlplain/selection/model/weights.json"
CREDIT = (
    "Trained on the development split of WCXB 1.0 by Murrough Foley, CC-BY-4.0, "
    "github.com/Murrough-Foley/web-content-extraction-benchmark"
)


def cross_validate(examples: list[Example], folds: int) -> None:
    scores = defaultdict(list)
    for fold in range(folds):
        scorer = Scorer(fit([e for e in examples if fold_of(e, folds) != fold]))
        for example in examples:
            if fold_of(example, folds) == fold:
                score = word_f1(example, scorer)
                scores[example.kind].append(score)
                scores["all"].append(score)
    for kind, values in sorted(scores.items()):
        print(f"{kind:14} {len(values):5} pages   word F1 {fmean(values):.4f}")


def write(model: dict[str, Any], path: Path) -> None:
    """A line for each word and for each tree."""
    trees = ",\n".join(json.dumps(tree, separators=(",", ":")) for tree in model["trees"])
    lexicon = json.dumps(model["lexicon"], indent=0)
    path.write_text(f'{{"credit": "{CREDIT}",\n"lexicon": {lexicon},\n"trees": [\n{trees}\n]}}\n')


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds html/ and ground-truth/")
    parser.add_argument("--folds", type=int, help="cross-validate instead of writing a model")
    parser.add_argument("--output", type=Path, default=WEIGHTS)
    args = parser.parse_args()
    examples = read_corpus(args.folder)
    if args.folds:
        cross_validate(examples, args.folds)
    else:
        write(fit(examples), args.output)


if __name__ == "__main__":
    main()
