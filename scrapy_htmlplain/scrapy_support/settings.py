"""Reads a crawl's HTMLPLAIN_* settings through the table of options."""

from collections.abc import Iterator
from pathlib import PurePath
from typing import Any, Final

from scrapy.exceptions import NotConfigured
from scrapy.settings import BaseSettings
from scrapy.utils.misc import load_object

from scrapy_htmlplain import options
from scrapy_htmlplain.options import SETTINGS, OptionError, Options
from scrapy_htmlplain.outputs import check_choices
from scrapy_htmlplain.scrapy_support.scrapy_internals import is_inspecting
from scrapy_htmlplain.search.config import read_index_settings
from scrapy_htmlplain.search.engine import IndexingError

_INDEX_PREFIX: Final = "HTMLPLAIN_INDEX"  # `search.config` reads these


def read_options(settings: BaseSettings, even_if_disabled: bool = False) -> Options:
    """Raises OptionError for a bad setting, and NotConfigured when the add-on is switched off."""
    given = {option.name: settings[name] for name, option in SETTINGS.items()}
    is_enabled = options.read_values({"enabled": given["enabled"]}, _setting_name)["enabled"]
    if not (is_enabled or even_if_disabled):
        raise NotConfigured
    ours = (name for name in map(str, settings) if name.startswith("HTMLPLAIN_"))
    try:
        check_choices("name", (n for n in ours if not n.startswith(_INDEX_PREFIX)), SETTINGS)
        given["embed"] = read_index_settings(settings).get("embed")
    except (IndexingError, ValueError) as error:
        raise OptionError(f"Bad setting: {error}") from None
    if is_inspecting():  # one page must not pass for a night's crawl
        given["state"] = given["changes"] = None
    return options.read_options(given, _setting_name)


def feed_options(settings: BaseSettings) -> Iterator[dict[str, Any]]:
    """The options of each feed, with its format. `FEED_URI` names a feed too."""
    if settings["FEED_URI"]:
        yield {"format": settings["FEED_FORMAT"]}
    for uri, feed in settings.getdict("FEEDS").items():
        yield {"format": PurePath(uri).suffix[1:], **feed}


def shares_its_queue(settings: BaseSettings) -> bool:
    """Whether this is one of several workers, which take their requests from scrapy-redis."""
    scheduler = load_object(settings["SCHEDULER"])
    return any(base.__module__.startswith("scrapy_redis.") for base in scheduler.__mro__)


def _setting_name(option: options.Option) -> str:
    return option.setting or option.name
