"""Score every set with models that have not seen its sites, or one set with a model without it."""

import argparse
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from statistics import fmean

from librt.vecs import vec
from mypy_extensions import u8

from example import Example
from fitting import fit, fold_of
from manuals import PACKAGES, read_manual
from manuals import SOURCE as MANUALS
from posts import score_posts
from scoring import Scores, f1_of
from scrapy_htmlplain import BROWSER
from scrapy_htmlplain.extract.posts import post_records
from scrapy_htmlplain.parser.urls import UrlResolver
from scrapy_htmlplain.render.text import render_text
from scrapy_htmlplain.selection.decision import PASSES, decide
from scrapy_htmlplain.selection.main_content import MainContent
from scrapy_htmlplain.selection.model.scorer import Scorer
from scrapy_htmlplain.selection.passes.choice import BlockChoice
from scrapy_htmlplain.selection.permalinks import cut_permalinks
from scrapy_htmlplain.selection.pruning import prune
from scrapy_htmlplain.selection.script_shell import shell_content
from sets import add_set_arguments, read_sets

_SCORED_PAGES_OF_A_MANUAL = 300
_ALL_PASSES = "all passes"

Results = dict[str, dict[str, list[Scores]]]  # by source, then by kind of page or by manual


class Validation:
    def __init__(self, switched_off: Sequence[str]) -> None:
        """Each of the passes `switched_off` gets results of its own, without it."""
        self.results: dict[str, Results] = {
            name: defaultdict(lambda: defaultdict(list)) for name in (_ALL_PASSES, *switched_off)
        }
        self.posts: Counter[str] = Counter()

    def add(self, examples: Iterable[Example], scorer: Scorer) -> None:
        for example in examples:
            for name, scores in self._scores(example, scorer):
                if scores:
                    self.results[name][example.source][example.kind].append(scores)

    def _scores(self, example: Example, scorer: Scorer) -> Iterator[tuple[str, Scores]]:
        page, tree = example.page, example.page.parts.layout.tree
        if example.judge is None:
            return
        if (shell := shell_content(tree)) is not None or not page.total_size:
            scores = example.judge(render_text(shell or tree, BROWSER.stylesheet))
            yield from ((name, scores) for name in self.results)
            return
        judgement = scorer.judge(page)
        if example.thread:
            found = post_records(page, judgement, UrlResolver(tree, example.thread["url"]))
            self.posts.update(score_posts(example.thread, found))
        by_choice: dict[object, Scores] = {}  # most passes change nothing on most pages
        for name in self.results:
            choice = decide(page, judgement, [name])
            key = tuple(choice.kept), len(choice.posts)
            if key not in by_choice:
                by_choice[key] = example.judge(main_text(choice))
            yield name, by_choice[key]

    def show(self) -> None:
        for source, kinds in self.results[_ALL_PASSES].items():
            _show_row(source, _figure(source, kinds), _pages(kinds))
            for kind, scores in sorted(kinds.items()) if len(kinds) > 1 else []:
                _show_row(f"  {kind}", f1_of(scores), scores)
        if posts := self.posts:
            print(
                f"posts: F1 {2 * posts['found'] / posts['posts']:.3f},",
                f"authors {posts['authors'] / max(posts['found'], 1):.3f},",
                f"dates {posts['dates'] / max(posts['dated'], 1):.3f}",
            )
        if len(self.results) > 1:
            self._show_passes()

    def _show_passes(self) -> None:
        sources = list(self.results[_ALL_PASSES])
        print(f"\n{'':20}", *(f"{name:>8}" for name in (*sources, "half", "a tenth")))
        for name, results in self.results.items():
            pages = [scores for kinds in results.values() for scores in _pages(kinds)]
            print(
                f"{name if name == _ALL_PASSES else f'without {name}':20}",
                *(f"{_figure(source, results[source]):8.4f}" for source in sources),
                *(f"{count:8}" for count in _losses(pages)),
            )


def main_text(choice: BlockChoice) -> str:
    """What `text(main=True)` would give after this choice."""
    layout, content = choice.page.parts.layout, MainContent(choice.page, choice)
    cut_permalinks(layout, content.verdicts)
    pruned = prune(layout, content.verdicts, True, content.post_headings(vec[u8]()))
    return render_text(pruned, BROWSER.stylesheet)


def _pages(kinds: dict[str, list[Scores]]) -> list[Scores]:
    return [scores for pages in kinds.values() for scores in pages]


def _figure(source: str, kinds: dict[str, list[Scores]]) -> float:
    return fmean(map(f1_of, kinds.values())) if source == MANUALS else f1_of(_pages(kinds))


def _losses(pages: Sequence[Scores]) -> tuple[int, int]:
    """How many pages lose half of the content that they show, and how many a tenth."""
    recalls = [scores.get("recall", 1) for scores in pages]
    return sum(recall < 0.5 for recall in recalls), sum(recall < 0.9 for recall in recalls)


def _show_row(name: str, figure: float, pages: Sequence[Scores]) -> None:
    row = f"{name:34} {len(pages):5} pages  {figure:.4f}"
    if "recall" in pages[0]:
        half, tenth = _losses(pages)
        row += f"  lose half {half / len(pages):5.1%}, a tenth {tenth / len(pages):5.1%}"
    print(row)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_set_arguments(parser)
    parser.add_argument("--folds", type=int, default=10)
    parser.add_argument("--hold-out", metavar="SET", help=f"a folder's name, or {MANUALS}")
    parser.add_argument(
        "--without",
        nargs="*",
        choices=PASSES,
        metavar="PASS",
        help=f"also score without each of these passes, or of all: {', '.join(PASSES)}",
    )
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
    validation = Validation([] if args.without is None else args.without or PASSES)
    for unseen in splits:
        scorer = Scorer(fit([e for e in examples if not {e.site, e.donor_site} & unseen]))
        tested = [e for e in examples if e.site in unseen and args.hold_out in (None, e.source)]
        validation.add([example for example in tested if example.source != MANUALS], scorer)
        for package in PACKAGES:
            if package in unseen:
                validation.add(
                    read_manual(package, args.manuals, _SCORED_PAGES_OF_A_MANUAL), scorer
                )
    validation.show()


if __name__ == "__main__":
    main()
