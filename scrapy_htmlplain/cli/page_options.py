"""The options that `crawl` and `convert` share. Each stands for a setting of the add-on."""

import re
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from typing import Any, Final

from scrapy_htmlplain.cli.errors import CommandError, positive
from scrapy_htmlplain.extract.chunks.budget import DEFAULT_MAX_CHARS
from scrapy_htmlplain.filters import FilterOptions
from scrapy_htmlplain.outputs import NAMED_RULES, OutputOptions
from scrapy_htmlplain.site_rules import SiteRules

_SETTINGS: Final = {
    "rules": "HTMLPLAIN_TEXT_RULES",
    "include": "HTMLPLAIN_INCLUDE",
    "exclude": "HTMLPLAIN_EXCLUDE",
    "site_rules": "HTMLPLAIN_SITES",
    "chunk_size": "HTMLPLAIN_CHUNK_SIZE",
    "chunk_tokens": "HTMLPLAIN_CHUNK_TOKENS",
    "chunk_tokenizer": "HTMLPLAIN_CHUNK_TOKENIZER",
    "chunk_overlap": "HTMLPLAIN_CHUNK_OVERLAP",
    "drop_duplicates": "HTMLPLAIN_DROP_DUPLICATES",
    "min_chars": "HTMLPLAIN_MIN_CHARS",
    "languages": "HTMLPLAIN_LANGUAGES",
    "index": "HTMLPLAIN_INDEX",
    "embed": "HTMLPLAIN_INDEX_EMBED",
    "accept_loss": "HTMLPLAIN_ACCEPT_LOSS",
}


def add_selection_options(add: Callable[..., object]) -> None:
    add("--rules", choices=NAMED_RULES, help="the text rules (default: browser)")
    add("--include", action="append", default=[], metavar="CSS", help="keep only these elements")
    add("--exclude", action="append", default=[], metavar="CSS", help="leave these elements out")
    add("--site-rules", metavar="FILE", help="--include and --exclude for each site: JSON or TOML")


def add_page_options(parser: ArgumentParser) -> None:
    # So that argparse takes Scrapy's `-o -:csv` for a value, as it does a negative number.
    parser._negative_number_matcher = re.compile("-:")
    add = parser.add_argument_group("what is taken from a page").add_argument
    add_selection_options(add)
    add(
        "--chunk-size",
        type=positive,
        metavar="N",
        help=f"the most characters in a chunk (default: {DEFAULT_MAX_CHARS})",
    )
    add("--chunk-tokens", type=positive, metavar="N", help="the most tokens in a chunk")
    add("--chunk-tokenizer", metavar="NAME", help="a Hugging Face name, or a tokenizer.json")
    add("--chunk-overlap", type=int, default=0, metavar="N", help="repeat this much of a chunk")
    add = parser.add_argument_group("which pages are kept").add_argument
    add("--drop-duplicates", choices=("exact", "near"), help="keep the first page of each text")
    add("--min-chars", type=positive, metavar="N", help="drop pages with less main text")
    add("--languages", metavar="CODES", help="keep only pages in these languages, such as en,de")
    add = parser.add_argument_group("search").add_argument
    add("--index", help="keep a search index up to date: a SQLite file or an OpenSearch URL")
    add("--embed", metavar="MODEL", help="a Hugging Face name or a folder, for search by meaning")
    parser.add_argument(
        "--accept-loss",
        action="store_true",
        help="replace a dataset or an index even if much of a site has gone, as in an outage",
    )


def as_settings(args: Namespace) -> dict[str, Any]:
    """The settings for the options that were given."""
    return {setting: value for name, setting in _SETTINGS.items() if (value := getattr(args, name))}


def selection_options(args: Namespace, **others: Any) -> OutputOptions:
    try:
        sites, rules = SiteRules.load(args.site_rules), NAMED_RULES[args.rules or "browser"]
        return OutputOptions(rules, args.include, args.exclude, sites=sites, **others)
    except ValueError as error:
        raise CommandError(error) from error


def output_options(args: Namespace) -> OutputOptions:
    budget = {name: value for name, value in vars(args).items() if name.startswith("chunk_")}
    return selection_options(args, embed=args.embed or "", **budget)


def filter_options(args: Namespace) -> FilterOptions:
    try:
        return FilterOptions(args.drop_duplicates, args.min_chars or 0, args.languages or ())
    except ValueError as error:
        raise CommandError(error) from error
