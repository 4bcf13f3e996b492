"""The site rule that a report starts from: the corrections so far, and nothing else."""

import json
import shlex
from collections.abc import Mapping, Sequence
from typing import NamedTuple
from urllib.parse import urlsplit

from scrapy_htmlplain.site_rules import SiteRule, SiteRules
from scrapy_htmlplain.urls import host_of, origin_of

_NEW_FILE = "sites.json"


class StartingRule(NamedTuple):
    text: str
    file: str | None  # None for a page without an address, whose text is the command's options
    is_new_file: bool = False


def starting_rule(
    url: str | None, corrections: Mapping[str, Sequence[str]], sites: SiteRules, file: str | None
) -> StartingRule:
    """`corrections` are those that the page got, from `sites` and from the command line."""
    origin = origin_of(url) if url else None
    if not (origin and urlsplit(origin).hostname):
        options = [
            f"--{key} {shlex.quote(one)}" for key, all_ in corrections.items() for one in all_
        ]
        return StartingRule(" ".join(options), None)
    # A second pattern would shadow the one that covers the page, or be shadowed by it.
    covering = sites.for_url(url)
    pattern = covering.pattern if covering else host_of(origin)
    own = _entry(SiteRule(pattern, **{key: tuple(given) for key, given in corrections.items()}))
    if file and file.lower().endswith(".toml"):
        lines = [f"{key} = {_json(selectors)}" for key, selectors in own.items()]
        return StartingRule("\n".join([f"[{_json(pattern)}]", *lines]), file)
    # JSON can't be added to, so the other sites' rules are shown too.
    entries = {rule.pattern: _entry(rule) for rule in sites.rules} | {pattern: own}
    lines = [f"  {_json(each)}: {_json(entry)}" for each, entry in entries.items()]
    is_new = not file or file.lstrip().startswith("{")
    text = "{\n" + ",\n".join(lines) + "\n}"
    return StartingRule(text, _NEW_FILE if is_new else file, is_new)


def _entry(rule: SiteRule) -> dict[str, list[str]]:
    """`include` takes the model's place, so it is shown only to those who already use it."""
    lists = {"include": rule.include, "keep": rule.keep, "exclude": rule.exclude}
    return {key: list(dict.fromkeys(one)) for key, one in lists.items() if one or key != "include"}


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
