"""Counts what became of the inputs, and says so."""

from collections import Counter
from dataclasses import dataclass, field

from scrapy_htmlplain.cli.terminal import report
from scrapy_htmlplain.outputs import Hit
from scrapy_htmlplain.saved import Unreadable


@dataclass
class Summary:
    converted: int = 0
    failed: int = 0
    skipped: Counter[str] = field(default_factory=Counter)
    dropped: Counter[str] = field(default_factory=Counter)
    hits: set[Hit] = field(default_factory=set)

    def fail(self, failure: Unreadable) -> None:
        report(f"{failure.name}: {failure.cause}")
        self.failed += 1

    @property
    def pages_read(self) -> int:
        return self.converted + self.dropped.total()

    def line(self) -> str:
        parts = [
            f"converted {self.converted} page(s)" if self.pages_read else "found no HTML pages"
        ]
        if self.failed:
            parts.append(f"{self.failed} failed")
        for verb, counts in (("dropped", self.dropped), ("skipped", self.skipped)):
            if counts:
                parts.append(
                    f"{verb} " + ", ".join(f"{n} {why}" for why, n in counts.most_common())
                )
        return "; ".join(parts)
