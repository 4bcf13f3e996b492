"""Retrain the main-content model."""

import argparse
import json
from pathlib import Path
from typing import Any

from fitting import fit
from sets import add_set_arguments, read_sets

WEIGHTS = Path(__file__).parents[1] / "scrapy_htmlplain/selection/model/weights.json"
_CREDIT = "NOTICE credits the pages and labels that this model was trained on."


def write(model: dict[str, Any], path: Path) -> None:
    """A line for each word and for each tree."""
    lexicon = json.dumps(model["lexicon"], indent=0, ensure_ascii=False)
    entries = [f'"credit": "{_CREDIT}"', f'"lexicon": {lexicon}']
    genres = json.dumps(model["genres"], separators=(",", ":"), ensure_ascii=False)
    entries.append('"genres": ' + genres.replace("],", "],\n"))
    for name, forest in model.items():
        if "trees" in forest:
            trees = ",\n".join(json.dumps(tree, separators=(",", ":")) for tree in forest["trees"])
            shape = f'"depth": {forest["depth"]}, "features": {json.dumps(forest["features"])}'
            entries.append(f'"{name}": {{{shape},\n"trees": [\n{trees}\n]}}')
    path.write_text("{" + ",\n".join(entries) + "}\n", encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_set_arguments(parser)
    parser.add_argument("--output", type=Path, default=WEIGHTS)
    args = parser.parse_args()
    write(fit(read_sets(args)), args.output)


if __name__ == "__main__":
    main()
