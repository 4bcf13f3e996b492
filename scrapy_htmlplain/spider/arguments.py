"""The site spider's arguments, which `scrapy crawl -a` gives as text."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Final

from scrapy_htmlplain.crawling.run import Destinations
from scrapy_htmlplain.datasets.targets import Target
from scrapy_htmlplain.ledger.database import FILE_NAME, StateError
from scrapy_htmlplain.options import Options
from scrapy_htmlplain.spider.start_list import read_start_urls
from scrapy_htmlplain.urls import start_url

_SCRAPY_JOB_FILES: Final = ("requests.seen", "spider.state", "htmlplain-running")


def start_urls(url: str | Iterable[str], urls_file: str | None) -> list[str]:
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


def is_refresh(values: Mapping[str, Any], options: Options) -> bool:
    return bool(values["refresh"] or options.state)


def destinations(
    values: Mapping[str, Any], options: Options, job: str | None, name: str
) -> Destinations:
    """`HTMLPLAIN_STATE` serves as `refresh`, and `JOBDIR` as `resume`."""
    folders = [folder for folder in (values["resume"], values["refresh"], options.state) if folder]
    if len(folders) > 1:
        raise ValueError(
            "give only one of resume, refresh and HTMLPLAIN_STATE; a refresh resumes too"
        )
    changes = values["changes"] or options.changes
    if changes and not is_refresh(values, options):
        raise ValueError("the changes are those since the last pass, so they need refresh")
    folder = Path(str(folders[0]).replace("%(name)s", name)) if folders else job and Path(job)
    is_new = folder and not (folder / FILE_NAME).exists()
    if folder and is_new and any((folder / file).exists() for file in _SCRAPY_JOB_FILES):
        raise StateError(
            f"{folder} is from an earlier release or another spider, and does not record which "
            "pages were saved; remove it to start again"
        )
    targets = [Target.parse(place) for place in values["overwrite_output"]]
    targets += [Target.parse(place, append=True) for place in values["output"]]
    changes_file = Target.parse(changes.replace("%(name)s", name)) if changes else None
    return Destinations(folder or None, bool(folder), targets, changes_file)
