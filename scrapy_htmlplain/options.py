"""The one table of options. Settings, command-line flags and Python arguments are all read by it.

A value may come as text, as `-s` and `-a` give it, or as the Python object that it stands for.
"""

import json
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from enum import StrEnum
from pathlib import Path
from typing import Any, Final

from scrapy_htmlplain import TextRules
from scrapy_htmlplain.filters import FilterOptions
from scrapy_htmlplain.outputs import (
    DEFAULT_OUTPUTS,
    NAMED_RULES,
    OUTPUTS,
    OutputOptions,
    check_choices,
    name_fields,
)
from scrapy_htmlplain.parser.limits import MAX_PAGE_BYTES
from scrapy_htmlplain.site_rules import SiteRules

_SWITCH_WORDS: Final = {
    **dict.fromkeys(("1", "true", "yes", "on"), True),
    **dict.fromkeys(("0", "false", "no", "off", "none", ""), False),
}
_TAG_KINDS: Final = ("block", "inline", "invisible", "preformatted")


class OptionError(ValueError):
    """An option that the run cannot start with. The message names it as the user gave it."""


def switch(value: object) -> bool:
    if (word := str(value).lower()) not in _SWITCH_WORDS:
        raise ValueError(f"expected True or False, not {value!r}")
    return _SWITCH_WORDS[word]


@dataclass(frozen=True)
class WholeNumber:
    least: int = 0

    def __call__(self, value: object) -> int:
        text = str(int(value) if isinstance(value, float) else value).strip()
        if not text.isdecimal() or int(text) < self.least:
            raise ValueError(f"expected a whole number, at least {self.least}, not {value!r}")
        return int(text)


def _as_given(value: object) -> object:
    return value


def _text(value: object) -> str:
    if not isinstance(value, str | os.PathLike):
        raise ValueError(f"expected a path or a URL or a name, not {value!r}")
    return str(os.fspath(value))


def _texts(value: Any) -> tuple[str, ...]:
    return tuple(map(_text, [value] if isinstance(value, str | os.PathLike) else value))


def _patterns(value: Any) -> tuple[str, ...]:
    return _texts(value.split() if isinstance(value, str) else value)


def _list_or_mapping(value: Any) -> Any:
    if isinstance(value, str):
        return json.loads(value) if value.lstrip()[:1] in ("[", "{") else value.split(",")
    if not isinstance(value, Mapping | list | tuple | set | frozenset):
        raise ValueError(f"expected a list or a mapping, not {value!r}")
    return value


def _fields(value: object) -> dict[str, str]:
    return name_fields(_list_or_mapping(value))


def _selectors(value: object) -> tuple[str, ...]:
    # Splitting at commas would also cut :is(a, b) in two.
    if isinstance(value, str) and value.startswith('["'):
        with suppress(ValueError):
            value = json.loads(value)
    selectors = tuple(value) if isinstance(value, list | tuple | set) else (value,)
    if not all(isinstance(selector, str) for selector in selectors):
        raise ValueError(f"expected a CSS selector or a list of them, not {value!r}")
    return tuple(filter(None, selectors))


def _rules(value: object) -> TextRules:
    if isinstance(value, TextRules):
        return value
    check_choices("rules", [str(value).lower()], NAMED_RULES)
    return NAMED_RULES[str(value).lower()]


def _tags(value: object) -> list[str]:
    tags = [str(tag).strip().lower() for tag in _list_or_mapping(value) if tag]
    if not all(tag[:1].isalpha() and len(tag.split()) == 1 for tag in tags):
        raise ValueError(f"expected tag names such as 'nav', not {tags}")
    return tags


def _markdown(value: object) -> dict[str, bool]:
    switches = _list_or_mapping(value)
    if not isinstance(switches, Mapping):
        raise ValueError('expected a mapping such as {"links": false}')
    return {name: switch(is_on) for name, is_on in switches.items()}


def _browser(value: object) -> str | None:
    if mode := str(value or "").lower():
        check_choices("mode", [mode], ("auto", "always"))
    return mode or None


class Group(StrEnum):
    """Where an option applies. The values are the headings of `--help`."""

    FETCHING = "what is fetched"
    WRITING = "what is written"
    SELECTING = "which part of a page is taken"
    RENDERING = "what is made of a page"
    KEEPING = "which pages are kept"
    INDEXING = "search"


@dataclass(frozen=True)
class Option:
    """`name` is the Python argument. An option without `help` has no flag."""

    name: str
    group: Group
    read: Callable[[Any], Any]
    default: Any = None
    metavar: str | None = None
    help: str | None = None
    setting: str | None = None  # without one, it is an argument of the site spider
    short_flag: str | None = None
    choices: tuple[str, ...] | None = None

    @property
    def flag(self) -> str:
        return "--" + self.name.replace("_", "-")

    @property
    def is_repeatable(self) -> bool:
        return self.read in (_texts, _patterns, _selectors)


def _setting(name: str, *details: Any, setting: str = "", **others: Any) -> Option:
    return replace(Option(name, *details, **others), setting=f"HTMLPLAIN_{setting or name.upper()}")


_FETCH, _WRITE, _SELECT, _RENDER, _KEEP, _INDEX = Group
# fmt: off
_TABLE: Final = (
    _setting("enabled", _FETCH, switch, True),
    _setting("polite", _FETCH, switch),
    _setting("max_size", _FETCH, WholeNumber(), MAX_PAGE_BYTES),
    _setting("max_wait", _FETCH, WholeNumber(), 300),
    _setting("source_field", _FETCH, _text),
    Option("urls", _FETCH, _text, None, "FILE", "more start URLs: one a line, or a CSV column"),
    Option("max_pages", _FETCH, WholeNumber(1), None, "N", "stop each site after N pages"),
    Option("max_depth", _FETCH, WholeNumber(), None, "N", "go at most N links from the start"),
    Option("within", _FETCH, _text, None, "PATH", "stay in this folder; / is the whole host"),
    Option("include_url", _FETCH, _patterns, (), "PATTERN", "follow only such links, as '/blog/*'"),
    Option("exclude_url", _FETCH, _patterns, (), "PATTERN", "leave such links, as '_modules/'"),
    Option("sitemap", _FETCH, switch, False, None, "also crawl what the site's sitemaps list"),
    _setting("browser", _FETCH, _browser, None, None, "run scripts in Chromium; auto: empty pages",
             choices=("auto", "always")),

    _setting("state", _WRITE, _text),
    Option("overwrite_output", _WRITE, _texts, (), "FILE",
           "write pages to FILE: .parquet, .jsonl, .json, .csv or .xml, or FILE:FORMAT; add .gz to "
           "compress (default without --index: JSON Lines on standard output)", short_flag="-O"),
    Option("output", _WRITE, _texts, (), "FILE", "add pages to FILE", short_flag="-o"),
    Option("resume", _WRITE, _text, None, "DIR",
           "keep state in DIR: the same command goes on after any stop"),
    Option("refresh", _WRITE, _text, None, "DIR",
           "the same, and once finished, fetch only what has changed"),
    _setting("changes", _WRITE, _text, None, "FILE",
             "with --refresh: the added, changed and removed pages"),

    _setting("rules", _SELECT, _rules, NAMED_RULES["browser"], None,
             "the text rules (default: browser)", setting="TEXT_RULES", choices=tuple(NAMED_RULES)),
    *(_setting(f"{kind}_tags", _SELECT, _tags, ()) for kind in _TAG_KINDS),
    _setting("include", _SELECT, _selectors, (), "CSS", "take only these elements"),
    _setting("keep", _SELECT, _selectors, (), "CSS", "add these elements to the main content"),
    _setting("exclude", _SELECT, _selectors, (), "CSS", "leave these elements out"),
    _setting("site_rules", _SELECT, SiteRules.load, SiteRules(), "FILE",
             "those selectors for each site: JSON or TOML", setting="SITES"),

    _setting("fields", _RENDER, _fields, {name: name for name in DEFAULT_OUTPUTS}, "NAMES",
             f"the outputs for each page, with commas, from: {', '.join(OUTPUTS)}"),
    _setting("markdown", _RENDER, _markdown, {}),
    _setting("chunk_size", _RENDER, WholeNumber(1), None, "N", "the most characters in a chunk"),
    _setting("chunk_tokens", _RENDER, WholeNumber(1), None, "N", "the most tokens in a chunk"),
    _setting("chunk_tokenizer", _RENDER, _as_given, None, "NAME",
             "what counts tokens: a Hugging Face name, or a tokenizer.json"),
    _setting("chunk_overlap", _RENDER, WholeNumber(), 0, "N", "repeat this much of the last chunk"),

    _setting("documents", _KEEP, switch, False, None, "also read PDF, Word and other documents"),
    _setting("drop_duplicates", _KEEP, _as_given, "", None, "keep the first page of each text",
             choices=("exact", "near")),
    _setting("min_chars", _KEEP, WholeNumber(), 0, "N", "drop pages with less main text"),
    _setting("languages", _KEEP, _as_given, (), "CODES", "keep only these languages, as en,de"),
    _setting("keep_noindex", _FETCH, switch, None, None, "keep pages that say noindex"),
    _setting("obey_opt_outs", _KEEP, switch, False, None,
             "drop pages whose owners opt out of AI or text mining"),
    _setting("accept_loss", _KEEP, switch, False, None,
             "replace a dataset or an index even if much of a site has gone"),

    _setting("index", _INDEX, _text, None, "INDEX",
             "keep a search index up to date: a SQLite file, an OpenSearch URL, or "
             "langchain:module.function"),
    _setting("embed", _INDEX, _text, "", "MODEL",
             "a Hugging Face name or a folder, for search by meaning", setting="INDEX_EMBED"),
    _setting("query_prompt", _INDEX, str, None, "TEXT",
             "what the model wants before a query, as 'query: '", setting="INDEX_QUERY_PROMPT"),
    _setting("document_prompt", _INDEX, str, None, "TEXT",
             "and before a chunk, as 'passage: '", setting="INDEX_DOCUMENT_PROMPT"),
    _setting("full_weights", _INDEX, switch, False, None,
             "embed with the full weights, not the quantised ones", setting="INDEX_FULL_WEIGHTS"),
)
# fmt: on
OPTIONS: Final = {option.name: option for option in _TABLE}
SETTINGS: Final = {option.setting: option for option in _TABLE if option.setting}
SPIDER_ARGUMENTS: Final = tuple(option.name for option in _TABLE if not option.setting)
Naming = Callable[[Option], str]


@dataclass(frozen=True)
class Options:
    """What a run does with each page. The names are those of the table."""

    fields: Mapping[str, str]  # field name -> output name
    outputs: OutputOptions
    filters: FilterOptions
    enabled: bool
    polite: bool | None  # None leaves it to the kind of spider
    max_size: int
    max_wait: int
    source_field: str | None
    browser: str | None
    documents: bool
    keep_noindex: bool | None  # likewise
    accept_loss: bool
    state: Path | None
    changes: str | None
    index: str | None = field(repr=False)  # it may hold a password


def read_values(given: Mapping[str, Any], naming: Naming) -> dict[str, Any]:
    """Every option's value: the given one, checked and converted, or else its default."""
    values = {}
    for name, option in OPTIONS.items():
        value = given.get(name)
        is_absent = value is None or (value == "" and option.read not in (_fields, switch, str))
        with _blaming(naming(option)):
            values[name] = option.default if is_absent else option.read(value)
    return values


def read_options(given: Mapping[str, Any], naming: Naming) -> Options:
    """Raises OptionError, which calls the option by the name that `naming` gives it."""
    values = read_values(given, naming)

    def with_options(target: Any, **options: str) -> Any:
        """One step at a time, so that an error names the options that caused it."""
        used = [OPTIONS[n] for n in options.values() if values[n] != OPTIONS[n].default]
        with _blaming(" and ".join(map(naming, used))):
            chosen = {attribute: values[name] for attribute, name in options.items()}
            return replace(target, **chosen) if used else target

    tags = {kind: values[f"{kind}_tags"] for kind in _TAG_KINDS if values[f"{kind}_tags"]}
    rules = values["rules"].with_tags(**tags) if tags else values["rules"]
    model = {n: values[n] for n in ("embed", "query_prompt", "document_prompt", "full_weights")}
    outputs = OutputOptions(rules, sites=values["site_rules"], **model)
    for name in ("include", "keep", "exclude", "markdown"):
        outputs = with_options(outputs, **{name: name})
    outputs = with_options(outputs, **{n: n for n in OPTIONS if n.startswith("chunk_")})
    filters = FilterOptions()
    for name in ("drop_duplicates", "min_chars", "languages", "obey_opt_outs"):
        filters = with_options(filters, **{name: name})
    with _blaming(naming(OPTIONS["embed"])):
        outputs.check_embedding(values["fields"].values(), has_index=bool(values["index"]))
    if values["source_field"] in values["fields"]:
        with _blaming(naming(OPTIONS["source_field"])):
            raise ValueError(f"{values['source_field']!r} is also an output's field")
    values |= {"outputs": outputs, "filters": filters}
    values["state"] = Path(values["state"]) if values["state"] else None
    return Options(**{name: values[name] for name in Options.__dataclass_fields__})


@contextmanager
def _blaming(name: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # a model or a tokenizer that will not load raises its own kind
        raise OptionError(f"{name}: {error}") from None
