"""The site spider's arguments, which `scrapy crawl -a` gives as text."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path

from scrapy_htmlplain.datasets.targets import Target
from scrapy_htmlplain.spider.job import Keeping
from scrapy_htmlplain.spider.start_list import read_start_urls
from scrapy_htmlplain.urls import start_url

Place = str | PathLike[str]
Places = Place | Iterable[Place]


def start_urls(url: str | Iterable[str], urls_file: Place | None) -> list[str]:
    starts = []
    for text in (url.split() if " http" in url else [url]) if isinstance(url, str) else url:
        try:
            starts += [start_url(text)] if text else []
        except ValueError as error:
            raise ValueError(error if "@" in text else f"{text}: {error}") from None
    starts += read_start_urls(Path(urls_file)) if urls_file else []
    if not starts:
        raise ValueError("expected a web address such as https://example.com/")
    return list(dict.fromkeys(starts))


def limit(name: str, value: int | str | None, least: int) -> int | None:
    if value is not None and not (str(value).isdecimal() and int(value) >= least):
        raise ValueError(f"{name} must be a whole number, {least} or more, not {value!r}")
    return None if value is None else int(value)


def flag(value: object) -> bool:
    return str(value).lower() not in ("", "0", "false", "no", "none")


def keeping(
    resume: Place | None,
    refresh: Place | None,
    output: Places,
    overwrite_output: Places,
    changes: Place | None,
) -> Keeping:
    if resume and refresh:
        raise ValueError("give resume or refresh, not both: a refresh resumes too")
    if changes and not refresh:
        raise ValueError("the changes are those since the last pass, so they need refresh")
    folder = resume or refresh
    return Keeping(
        Path(folder) if folder else None,
        bool(refresh),
        _targets(overwrite_output, append=False) + _targets(output, append=True),
        Target.parse(str(changes)) if changes else None,
    )


def _targets(places: Places, append: bool) -> list[Target]:
    listed = [places] if isinstance(places, str | PathLike) else places
    return [Target.parse(str(place), append) for place in listed]
