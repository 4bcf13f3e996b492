"""Scores a main text against a page's ground truth: a whole text, or passages to keep and drop."""

import re
from collections import Counter
from collections.abc import Sequence
from statistics import fmean
from typing import Any
from urllib.parse import urlsplit

Truth = dict[str, Any]
Scores = dict[str, float]

_HAN = "\u3040-\u30ff\u3400-\u9fff"  # with kana


def words(text: str, split_han: bool = False) -> list[str]:
    """With `split_han`, each Chinese or Japanese character is a word."""
    return re.findall(rf"[^\W{_HAN}]+|[{_HAN}]" if split_han else r"\w+", text.lower())


def squeezed(text: str) -> str:
    return " ".join(text.split())


def kind_of(truth: Truth) -> str:
    kind = (truth.get("_internal") or {}).get("page_type") or "article"
    return str(kind if isinstance(kind, str) else kind["primary"])


def has_whole_text(truth: Truth) -> bool:
    return "main_content" in truth["ground_truth"] or "_internal" in truth


def word_f1(text: str, reference: str) -> float:
    return _f1(Counter(words(text)), Counter(words(reference)))


def _f1(found: Counter[str], wanted: Counter[str]) -> float:
    total = found.total() + wanted.total()
    return 2 * (found & wanted).total() / total if total else 1.0


def score_thread(truth: Truth, shown: str, text: str) -> Scores:
    """A thread is whole if the text has each of its posts that the page shows."""
    on_page, kept = _triples(shown), _triples(text)
    shares = [
        [fmean(triple in triples for triple in post) for triples in (on_page, kept)]
        for known in truth["posts"]
        if (post := _triples(known["text"]))
    ]
    return {"whole": all(in_text >= 0.7 for in_page, in_text in shares if in_page >= 0.8)}


def _triples(text: str) -> set[tuple[str, ...]]:
    said = words(text)
    return set(zip(said, said[1:], said[2:], strict=False))


def score_product(truth: Truth, shown: str, text: str) -> Scores:
    """Whether a price that the page shows is in the text."""
    prices = _numbers(" ".join(truth["prices"]))
    return {"priced": bool(prices & _numbers(text))} if prices & _numbers(shown) else {}


def _numbers(text: str) -> set[str]:
    """`1,200.50` and `1.200,5` are the same."""
    whole = (re.sub(r"[.,]00?$|(?<=[.,]\d)0$", "", n) for n in re.findall(r"\d+(?:[.,]\d+)*", text))
    return {re.sub("[.,]", "", number) for number in whole}


def score(truth: Truth, shown: str, text: str) -> Scores:
    """`shown` is the text of the whole page. What it lacks, no selection can lose."""
    known = truth["ground_truth"]
    if has_whole_text(truth):
        wanted, found, on_page = (
            Counter(words(one, truth.get("split_han", False)))
            for one in (known.get("main_content") or "", text, shown)
        )
        on_page &= wanted
        recall = (found & on_page).total() / on_page.total() if on_page else 1.0
        return {"word F1": _f1(found, wanted), "recall": recall}
    text = squeezed(text)
    kept, wrong = (sum(squeezed(one) in text for one in known[key]) for key in ("with", "without"))
    return {"kept": kept, "lost": len(known["with"]) - kept, "wrongly kept": wrong}


def f1_of(scores: Sequence[Scores]) -> float:
    """The pages' mean score, or the F1 of all their passages."""
    means = {name: fmean(page[name] for page in scores) for name in scores[0]}
    if "kept" in means:
        return 2 * means["kept"] / (means["kept"] + sum(means.values()))
    return next(iter(means.values()))


def site_of(url: str) -> str:
    """Subdomains share templates, so `docs.example.co.uk` is the site `example`."""
    labels = (urlsplit(url).hostname or "").split(".")[:-1]
    while len(labels) > 1 and labels[-1] in ("ac", "co", "com", "edu", "gov", "net", "org"):
        labels.pop()
    return labels[-1] if labels else ""
