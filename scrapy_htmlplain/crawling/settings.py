"""The HTMLPLAIN_* settings, checked and read into one frozen object."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import PurePath
from typing import Any, Final

from scrapy.exceptions import NotConfigured
from scrapy.settings import BaseSettings

from scrapy_htmlplain import TextRules
from scrapy_htmlplain.filters import FilterOptions
from scrapy_htmlplain.outputs import (
    DEFAULT_OUTPUTS,
    NAMED_RULES,
    OutputOptions,
    check_choices,
    name_fields,
)
from scrapy_htmlplain.parser.limits import MAX_PAGE_BYTES
from scrapy_htmlplain.search.config import read_index_settings
from scrapy_htmlplain.search.engine import IndexingError
from scrapy_htmlplain.site_rules import SiteRules

DEFAULTS: Final = {
    "HTMLPLAIN_ENABLED": True,
    "HTMLPLAIN_FIELDS": DEFAULT_OUTPUTS,
    "HTMLPLAIN_SOURCE_FIELD": None,
    "HTMLPLAIN_MAX_SIZE": MAX_PAGE_BYTES,
    "HTMLPLAIN_TEXT_RULES": "browser",
    "HTMLPLAIN_BLOCK_TAGS": (),
    "HTMLPLAIN_INLINE_TAGS": (),
    "HTMLPLAIN_INVISIBLE_TAGS": (),
    "HTMLPLAIN_PREFORMATTED_TAGS": (),
    "HTMLPLAIN_INCLUDE": (),
    "HTMLPLAIN_EXCLUDE": (),
    "HTMLPLAIN_SITES": None,
    "HTMLPLAIN_MARKDOWN": {},
    "HTMLPLAIN_CHUNK_SIZE": None,
    "HTMLPLAIN_CHUNK_TOKENS": None,
    "HTMLPLAIN_CHUNK_TOKENIZER": None,
    "HTMLPLAIN_CHUNK_OVERLAP": 0,
    "HTMLPLAIN_DROP_DUPLICATES": False,
    "HTMLPLAIN_MIN_CHARS": 0,
    "HTMLPLAIN_LANGUAGES": (),
    "HTMLPLAIN_MAX_WAIT": 300,
    "HTMLPLAIN_BROWSER": None,
    "HTMLPLAIN_ACCEPT_LOSS": False,
}
_INDEX_PREFIX: Final = "HTMLPLAIN_INDEX"  # `search.config` reads these


class SettingError(ValueError):
    """A setting that the crawl cannot start with."""


@dataclass(frozen=True)
class CrawlOptions:
    fields: Mapping[str, str]  # field name -> output name
    outputs: OutputOptions
    source_field: str | None
    max_size: int
    filters: FilterOptions
    accept_loss: bool
    max_wait: int
    browser: str | None


def read_options(crawl_settings: BaseSettings, even_if_disabled: bool = False) -> CrawlOptions:
    """Raises SettingError for a bad setting, and NotConfigured when the add-on is switched off."""
    given = {
        name: value
        for name, value in crawl_settings.items()
        if str(name).startswith("HTMLPLAIN_") and not str(name).startswith(_INDEX_PREFIX)
    }
    settings = BaseSettings(DEFAULTS)
    settings.update({name: value for name, value in given.items() if value is not None})
    if not (_flag(settings, "HTMLPLAIN_ENABLED") or even_if_disabled):
        raise NotConfigured
    with _blame("Bad setting"):
        check_choices("name", given, [*DEFAULTS, _INDEX_PREFIX])
    with _blame("HTMLPLAIN_FIELDS") as name:
        fields = name_fields(settings.getdictorlist(name))
    with _blame("Bad setting"):
        embed = read_index_settings(crawl_settings).get("embed", "")
    outputs = _output_options(settings, embed)
    with _blame("HTMLPLAIN_INDEX_EMBED"):
        outputs.check_embedding(fields.values(), has_index=bool(crawl_settings[_INDEX_PREFIX]))
    with _blame("HTMLPLAIN_SOURCE_FIELD") as name:
        source_field = settings[name] or None
        if not isinstance(source_field, str | None):
            raise ValueError(f"expected the name of one field, not {source_field!r}")
        if source_field in fields:
            raise ValueError(f"{source_field!r} is also an output's field in HTMLPLAIN_FIELDS")
    with _blame("HTMLPLAIN_BROWSER") as name:
        if browser := str(settings[name] or "").lower() or None:
            check_choices("mode", [browser], ("auto", "always"))
    return CrawlOptions(
        fields=fields,
        outputs=outputs,
        source_field=source_field,
        max_size=_count(settings, "HTMLPLAIN_MAX_SIZE"),
        filters=_filter_options(settings),
        accept_loss=_flag(settings, "HTMLPLAIN_ACCEPT_LOSS"),
        max_wait=_count(settings, "HTMLPLAIN_MAX_WAIT"),
        browser=browser,
    )


def feed_formats(settings: BaseSettings) -> list[str]:
    feeds = settings.getdict("FEEDS")
    return [feed.get("format", PurePath(uri).suffix[1:]) for uri, feed in feeds.items()]


def _output_options(settings: BaseSettings, embed: str) -> OutputOptions:
    # One value at a time, so that an error names the setting that caused it.
    options = OutputOptions(rules=_text_rules(settings))
    with _blame("HTMLPLAIN_INCLUDE") as name:
        options = replace(options, include=_selectors(settings[name]))
    with _blame("HTMLPLAIN_EXCLUDE") as name:
        options = replace(options, exclude=_selectors(settings[name]))
    with _blame("HTMLPLAIN_SITES") as name:
        options = replace(options, sites=SiteRules.load(settings[name]))
    with _blame("HTMLPLAIN_MARKDOWN") as name:
        switches = settings.getdictorlist(name)
        if not isinstance(switches, dict):
            raise ValueError('expected a mapping such as {"links": false}')
        flags = BaseSettings(switches)
        options = replace(options, markdown={key: flags.getbool(key) for key in switches})
    budget: dict[str, Any] = {}
    for part in ("size", "tokens", "tokenizer", "overlap"):
        if settings[name := f"HTMLPLAIN_CHUNK_{part.upper()}"] not in (None, "", DEFAULTS[name]):
            budget[name] = settings[name] if part == "tokenizer" else _count(settings, name)
    with _blame(" and ".join(budget)):
        fields = {name.removeprefix("HTMLPLAIN_").lower(): value for name, value in budget.items()}
        return replace(options, embed=embed, **fields)


def _filter_options(settings: BaseSettings) -> FilterOptions:
    options = FilterOptions(min_chars=_count(settings, "HTMLPLAIN_MIN_CHARS"))
    with _blame("HTMLPLAIN_DROP_DUPLICATES") as name:
        options = replace(options, drop_duplicates=settings[name])
    with _blame("HTMLPLAIN_LANGUAGES") as name:
        return replace(options, languages=settings[name])


def _text_rules(settings: BaseSettings) -> TextRules:
    with _blame("HTMLPLAIN_TEXT_RULES") as name:
        rules = settings[name]
        if not isinstance(rules, TextRules):
            check_choices("rules", [str(rules).lower()], NAMED_RULES)
            rules = NAMED_RULES[rules.lower()]
    for kind in ("block", "inline", "invisible", "preformatted"):
        with _blame(f"HTMLPLAIN_{kind.upper()}_TAGS") as name:
            is_set = isinstance(settings[name], set | frozenset)
            given = settings[name] if is_set else settings.getdictorlist(name)
            if tags := [str(tag).strip().lower() for tag in given if tag]:
                if not all(tag[:1].isalpha() and len(tag.split()) == 1 for tag in tags):
                    raise ValueError(f"expected tag names such as 'nav', not {tags}")
                rules = rules.with_tags(**{kind: tags})
    return rules


def _selectors(value: object) -> tuple[str, ...]:
    # Scrapy would split a string at commas, which also cuts :is(a, b) in two.
    if isinstance(value, str) and value.startswith('["'):
        with suppress(ValueError):
            value = json.loads(value)
    selectors = tuple(value) if isinstance(value, list | tuple | set) else (value,)
    if not all(isinstance(selector, str) for selector in selectors):
        raise ValueError(f"expected a CSS selector or a list of them, not {value!r}")
    return tuple(filter(None, selectors))


def _flag(settings: BaseSettings, name: str) -> bool:
    with _blame(name):
        return settings.getbool(name)


def _count(settings: BaseSettings, name: str) -> int:
    with suppress(TypeError, ValueError):
        if (count := settings.getint(name)) >= 0:
            return count
    raise SettingError(f"{name}: expected a whole number, 0 or more, not {settings[name]!r}")


@contextmanager
def _blame(name: str) -> Iterator[str]:
    try:
        yield name
    except (IndexingError, TypeError, ValueError) as error:
        raise SettingError(f"{name}: {error}") from None
