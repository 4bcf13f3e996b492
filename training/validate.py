"""Score every set with models that have not seen its sites, or one set with a model without it."""

import argparse
from collections import defaultdict
from collections.abc import Iterable
from statistics import fmean

from example import Example
from fitting import fit, fold_of
from manuals import PACKAGES, read_manual
from manuals import SOURCE as MANUALS
from scoring import Scores, f1_of
from scrapy_htmlplain import BROWSER
from scrapy_htmlplain.render.text import render_text
from scrapy_htmlplain.selection.model.scorer import Scorer
from scrapy_htmlplain.selection.page_part import PagePart
from sets import add_set_arguments, read_sets

_SCORED_PAGES_OF_A_MANUAL = 300

Results = dict[str, dict[str, list[Scores]]]  # by source, then by kind of page or by manual


def main_text(example: Example, scorer: Scorer) -> str:
    """What `text(main=True)` would give, had this model been the shipped one."""
    part = PagePart(example.page.parts.layout.tree, BROWSER.stylesheet, (), ())
    part.keep_main_content(scorer)
    return render_text(part.tree(), BROWSER.stylesheet)


def add_scores(results: Results, examples: Iterable[Example], scorer: Scorer) -> None:
    for example in examples:
        if example.judge and (scores := example.judge(main_text(example, scorer))):
            results[example.source][example.kind].append(scores)


def show(results: Results) -> None:
    for source, kinds in results.items():
        pages = [scores for kind in kinds.values() for scores in kind]
        figure = fmean(map(f1_of, kinds.values())) if source == MANUALS else f1_of(pages)
        print(f"{source:34} {len(pages):5} pages  {figure:.4f}")
        for kind, scores in sorted(kinds.items()) if len(kinds) > 1 else []:
            print(f"  {kind:32} {len(scores):5} pages  {f1_of(scores):.4f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_set_arguments(parser)
    parser.add_argument("--folds", type=int, default=10)
    parser.add_argument("--hold-out", metavar="SET", help=f"a folder's name, or {MANUALS}")
    args = parser.parse_args()
    examples = read_sets(args)
    sites_held_out = {example.site for example in examples if example.source == args.hold_out}
    if args.hold_out and not sites_held_out:
        parser.error(f"no set is named {args.hold_out}")
    splits = (
        [sites_held_out]
        if args.hold_out
        else [
            {example.site for example in examples if fold_of(example, args.folds) == fold}
            for fold in range(args.folds)
        ]
    )
    results: Results = defaultdict(lambda: defaultdict(list))
    for unseen in splits:
        scorer = Scorer(fit([example for example in examples if example.site not in unseen]))
        tested = [e for e in examples if e.site in unseen and args.hold_out in (None, e.source)]
        add_scores(results, [example for example in tested if example.source != MANUALS], scorer)
        for package in PACKAGES:
            if package in unseen:
                pages = read_manual(package, args.manuals, _SCORED_PAGES_OF_A_MANUAL)
                add_scores(results, pages, scorer)
    show(results)


if __name__ == "__main__":
    main()
