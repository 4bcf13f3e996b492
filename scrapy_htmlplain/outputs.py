"""The named outputs of a document, shared by crawls, exporters and the command line."""

import os
from collections.abc import Callable, Iterable, Mapping, Set
from dataclasses import dataclass, field
from datetime import UTC, datetime
from importlib.util import find_spec
from typing import Any, Final

from scrapy_htmlplain import BROWSER, CLASSIC, Document, TextRules
from scrapy_htmlplain.document import MARKDOWN_CONSTRUCTS
from scrapy_htmlplain.extract.chunks.budget import Budget
from scrapy_htmlplain.site_rules import SiteRules

DEFAULT_OUTPUTS: Final = ("plain_text", "xexp")
#: The outputs that are a page's text, the best for comparing two pages first.
TEXT_OUTPUTS: Final = ("main_text", "main_markdown", "plain_text", "markdown")
MARKDOWN_SWITCHES: Final = (*MARKDOWN_CONSTRUCTS, "front_matter")
NAMED_RULES: Final = {"browser": BROWSER, "classic": CLASSIC}
Hit = tuple[str, str]  # a site rule's pattern or "", and a selector


@dataclass(frozen=True)
class OutputOptions:
    """How outputs are rendered. A bad value raises ValueError here, before any page is read."""

    rules: TextRules = BROWSER
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    markdown: Mapping[str, bool] = field(default_factory=dict)
    chunk_size: int | None = None
    chunk_tokens: int | None = None
    chunk_tokenizer: object = None
    chunk_overlap: int = 0
    embed: str = ""  # the model for `embedded_chunks`
    sites: SiteRules = field(default_factory=SiteRules)
    keep: tuple[str, ...] = ()
    query_prompt: str | None = None  # these say how `embed` is used; None is the model's own
    document_prompt: str | None = None
    full_weights: bool = False

    def __post_init__(self) -> None:
        for name in ("include", "exclude", "keep"):
            given = getattr(self, name)
            object.__setattr__(self, name, (given,) if isinstance(given, str) else tuple(given))
        if self.include or self.exclude or self.keep:
            from scrapy_htmlplain.selection.css import check_selectors  # slow to import

            check_selectors([*self.include, *self.exclude, *self.keep])
        check_choices("Markdown switch", self.markdown, MARKDOWN_SWITCHES)
        Budget(self.chunk_size, self.chunk_tokens, self.chunk_tokenizer, self.chunk_overlap)

    def check_embedding(self, outputs: Iterable[str], has_index: bool) -> None:
        """Refuse a model that nothing would use, and load one that an output needs."""
        if "embedded_chunks" in outputs:
            if not self.embed:
                raise ValueError("the output embedded_chunks needs a model; name one with --embed")
            self.embedded([])
        elif self.embed and not has_index and not os.environ.get("HTMLPLAIN_INDEX_EMBED"):
            raise ValueError("a model needs an index or the output embedded_chunks to go into")
        elif not (self.embed or has_index) and any(self.model_settings().values()):
            raise ValueError("prompts and weights need a model; name one with --embed")

    def model_settings(self) -> dict[str, Any]:
        """The model and how it is used, as the settings of an index. None leaves one as it is."""
        return {
            "HTMLPLAIN_INDEX_EMBED": self.embed or None,
            "HTMLPLAIN_INDEX_QUERY_PROMPT": self.query_prompt,
            "HTMLPLAIN_INDEX_DOCUMENT_PROMPT": self.document_prompt,
            "HTMLPLAIN_INDEX_FULL_WEIGHTS": self.full_weights or None,
        }

    def embedded(self, chunks: list[Any]) -> list[dict[str, Any]]:
        from scrapy_htmlplain.search import IndexConfig
        from scrapy_htmlplain.search.embedding import choices_of, embedded_chunks

        choices = choices_of(IndexConfig.load("", self.model_settings()))
        return embedded_chunks(chunks, self.embed, choices)

    def selectors(self, document: Document) -> dict[str, Any]:
        """The `include`, `exclude` and `keep` arguments of this document's methods."""
        return self.sites.corrections(document.url, self.include, self.keep, self.exclude)

    def selector_hits(self, document: Document, known: Set[Hit] = frozenset()) -> set[Hit]:
        """The selectors that match on this page, other than the `known` ones."""
        url = document.url
        every = [one for given in self.selectors(document).values() for one in given]
        untried = [one for one in every if not self.sites.hits(url, [one]) <= known]
        return self.sites.hits(url, document.matching(untried)) if untried else set()

    def never_matched(self, hits: set[Hit]) -> list[str]:
        """A message for each selector that is not among a whole run's `selector_hits`."""
        return self.sites.never_matched(hits, self.include + self.exclude + self.keep)


def check_choices(kind: str, given: Iterable[object], choices: Iterable[str]) -> None:
    valid = list(choices)
    for name in given:
        if name not in valid:
            raise ValueError(f"unknown {kind} {name!r}; choose from {', '.join(valid)}")


def main_text(document: Document, options: OutputOptions) -> str:
    return document.text(main=True, rules=options.rules, **options.selectors(document))


def _markdown(document: Document, options: OutputOptions, main: bool) -> str:
    return document.markdown(
        main, rules=options.rules, **{**options.selectors(document), **options.markdown}
    )


def _chunks(document: Document, options: OutputOptions, **markdown: Any) -> list[dict[str, Any]]:
    markdown.pop("front_matter", None)
    return document.chunks(
        options.chunk_size,
        rules=options.rules,
        max_tokens=options.chunk_tokens,
        tokenizer=options.chunk_tokenizer,
        overlap=options.chunk_overlap,
        **options.selectors(document),
        **markdown,
    )


def _utc_text(moment: datetime | None) -> str | None:
    return moment.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ") if moment else None


def content_hash(text: str) -> str:
    """SHA-256 of the text's words, so that a change of spacing alone keeps the hash."""
    from hashlib import sha256  # slow to import

    return sha256(b" ".join(text.encode().split())).hexdigest()


OUTPUTS: Final[Mapping[str, Callable[[Document, OutputOptions], Any]]] = {
    "url": lambda doc, _: doc.url,
    "status": lambda doc, _: doc.status,
    "fetched_at": lambda doc, _: _utc_text(doc.fetched_at),
    "content_type": lambda doc, _: doc.content_type,
    "title": lambda doc, _: doc.title(),
    "language": lambda doc, o: doc.language(**o.selectors(doc)),
    "plain_text": lambda doc, o: doc.text(rules=o.rules, **o.selectors(doc)),
    "main_text": main_text,
    "markdown": lambda doc, o: _markdown(doc, o, main=False),
    "main_markdown": lambda doc, o: _markdown(doc, o, main=True),
    "xexp": lambda doc, o: doc.xexp(**o.selectors(doc)),
    "sexp": lambda doc, o: doc.sexp(**o.selectors(doc)),
    "html": lambda doc, o: doc.html(**o.selectors(doc)),
    "metadata": lambda doc, _: doc.metadata(),
    "opt_outs": lambda doc, _: doc.opt_outs(),
    "structured_data": lambda doc, _: doc.structured_data(),
    "tables": lambda doc, o: doc.tables(**o.selectors(doc)),
    "posts": lambda doc, _: doc.posts(),
    "links": lambda doc, o: doc.links(**o.selectors(doc)),
    "chunks": _chunks,
    "markdown_chunks": lambda doc, o: _chunks(doc, o, markdown=True, **o.markdown),
    "embedded_chunks": lambda doc, o: o.embedded(_chunks(doc, o)),
    "content_hash": lambda doc, o: content_hash(main_text(doc, o)),
}


def name_fields(choice: Iterable[str] | Mapping[str, str]) -> dict[str, str]:
    """Map each field's name to its output, given a list of outputs or `{output: field}`."""
    if not isinstance(choice, Mapping):
        names = [str(name).strip() for name in choice]
        choice = {name: name for name in names if name}
    check_choices("output", choice, OUTPUTS)
    if "language" in choice and not find_spec("py3langid"):
        raise ValueError('the output language needs: pip install "scrapy-htmlplain[language]"')
    fields: dict[str, str] = {}
    for output, name in choice.items():
        if not isinstance(name, str) or not name:
            raise ValueError(f"the field for {output!r} needs a name, not {name!r}")
        if fields.setdefault(name, output) != output:
            raise ValueError(f"{fields[name]!r} and {output!r} both go to the field {name!r}")
    return fields


def is_xexp(value: object) -> bool:
    return type(value) is list and bool(value) and type(value[0]) is str and value[0] == "*TOP*"
