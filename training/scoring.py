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


def score(truth: Truth, text: str) -> Scores:
    known = truth["ground_truth"]
    if has_whole_text(truth):
        wanted, found = (
            Counter(words(one, truth.get("split_han", False)))
            for one in (known.get("main_content") or "", text)
        )
        total = found.total() + wanted.total()
        return {"word F1": 2 * (found & wanted).total() / total if total else 1.0}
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
