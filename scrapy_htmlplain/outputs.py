"""The named outputs of a document, shared by crawls, exporters and the command line."""

import hashlib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, Final

from scrapy_htmlplain import BROWSER, Document, TextRules
from scrapy_htmlplain.selection.css import check_selectors

DEFAULT_OUTPUTS: Final = ("plain_text", "xexp")
MARKDOWN_SWITCHES: Final = (
    "headings",
    "lists",
    "quotes",
    "emphasis",
    "code",
    "tables",
    "links",
    "images",
)


@dataclass(frozen=True)
class OutputOptions:
    """How outputs are rendered. A bad value raises ValueError here, before any page is read."""

    rules: TextRules = BROWSER
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    markdown: Mapping[str, bool] = field(default_factory=dict)
    chunk_size: int = 1500

    def __post_init__(self) -> None:
        for name in ("include", "exclude"):
            given = getattr(self, name)
            object.__setattr__(self, name, (given,) if isinstance(given, str) else tuple(given))
        check_selectors([*self.include, *self.exclude])
        check_choices("Markdown switch", self.markdown, MARKDOWN_SWITCHES)
        if self.chunk_size < 1:
            raise ValueError(f"the chunk size must be at least 1, not {self.chunk_size}")

    @property
    def selectors(self) -> dict[str, Any]:
        """The `include` and `exclude` arguments of a Document's methods."""
        return {"include": self.include, "exclude": self.exclude}


def check_choices(kind: str, given: Iterable[object], choices: Iterable[str]) -> None:
    valid = list(choices)
    for name in given:
        if name not in valid:
            raise ValueError(f"unknown {kind} {name!r}; choose from {', '.join(valid)}")


def main_text(document: Document, options: OutputOptions) -> str:
    return document.text(main=True, rules=options.rules, **options.selectors)


def _markdown(document: Document, options: OutputOptions, main: bool) -> str:
    return document.markdown(main, rules=options.rules, **{**options.selectors, **options.markdown})


def _utc_text(moment: datetime | None) -> str | None:
    return moment.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ") if moment else None


def content_hash(text: str) -> str:
    """SHA-256 of the text's words, so that a change of spacing alone keeps the hash."""
    return hashlib.sha256(b" ".join(text.encode().split())).hexdigest()


OUTPUTS: Final[Mapping[str, Callable[[Document, OutputOptions], Any]]] = {
    "url": lambda doc, _: doc.url,
    "status": lambda doc, _: doc.status,
    "fetched_at": lambda doc, _: _utc_text(doc.fetched_at),
    "title": lambda doc, _: doc.title(),
    "plain_text": lambda doc, o: doc.text(rules=o.rules, **o.selectors),
    "main_text": main_text,
    "markdown": lambda doc, o: _markdown(doc, o, main=False),
    "main_markdown": lambda doc, o: _markdown(doc, o, main=True),
    "xexp": lambda doc, o: doc.xexp(**o.selectors),
    "sexp": lambda doc, o: doc.sexp(**o.selectors),
    "html": lambda doc, o: doc.html(**o.selectors),
    "metadata": lambda doc, _: doc.metadata(),
    "links": lambda doc, o: doc.links(**o.selectors),
    "chunks": lambda doc, o: doc.chunks(max_chars=o.chunk_size, rules=o.rules, **o.selectors),
    "content_hash": lambda doc, o: content_hash(main_text(doc, o)),
}


def name_fields(choice: Iterable[str] | Mapping[str, str]) -> dict[str, str]:
    """Map each field's name to its output, given a list of outputs or `{output: field}`."""
    if not isinstance(choice, Mapping):
        names = [str(name).strip() for name in choice]
        choice = {name: name for name in names if name}
    check_choices("output", choice, OUTPUTS)
    fields: dict[str, str] = {}
    for output, name in choice.items():
        if not isinstance(name, str) or not name:
            raise ValueError(f"the field for {output!r} needs a name, not {name!r}")
        if fields.setdefault(name, output) != output:
            raise ValueError(f"{fields[name]!r} and {output!r} both go to the field {name!r}")
    return fields


def is_xexp(value: object) -> bool:
    return type(value) is list and bool(value) and type(value[0]) is str and value[0] == "*TOP*"
