"""What `htmlplain crawl` says on standard error at its end."""

import sys
from collections import Counter, defaultdict
from typing import Any, Final

from scrapy_htmlplain.cli.terminal import one_line, report
from scrapy_htmlplain.documents.limits import Problem
from scrapy_htmlplain.scrapy_support.stats import example_stat
from scrapy_htmlplain.spider.site import SiteSpider
from scrapy_htmlplain.spider.visits import State
from scrapy_htmlplain.spider.walk import Failure

_DOCUMENTS_LEFT: Final = "htmlplain/site/not_followed/document"
_DOCUMENTS_FETCHED: Final = "htmlplain/skipped/documents"
_NOT_HTML: Final = "htmlplain/skipped/non_html"
_COUNTS: Final = {
    "htmlplain/site/unchanged": "not downloaded, as the site says they are unchanged",
    "htmlplain/site/failed": "could not be fetched",
    "robotstxt/forbidden": "forbidden by robots.txt",
    "htmlplain/site/copies": "copies of another page",
    "htmlplain/site/left_out/noindex": "pages that say noindex (see --keep-noindex)",
    "htmlplain/site/kept_noindex": "kept though they say noindex, as all of their site's pages do",
    "htmlplain/site/left_out/listing": "pages that only list other pages (see --include-url)",
    "htmlplain/site/not_followed/action": "links that act, as to log out or delete, not followed",
    "htmlplain/site/not_followed/login": "links to login forms, not followed",
    "htmlplain/site/not_followed/variant": "links to edit, history or print views, not followed",
    "htmlplain/site/not_followed/shape": "links like others that gave no page, not followed",
    "htmlplain/site/not_followed/nofollow": "links marked nofollow, not followed",
    "htmlplain/site/not_followed/outside_folder": "links outside the folder (see --within)",
    "htmlplain/site/not_followed/excluded": "links left out by --include-url or --exclude-url",
    "htmlplain/site/not_followed/trap": "links that go on endlessly, not followed",
    _DOCUMENTS_LEFT: "documents, not read (see --documents)",
    "htmlplain/documents/converted": "documents converted",
    **{
        f"htmlplain/documents/{problem.name.lower()}": f"documents were {problem}"
        for problem in Problem
    },
    "htmlplain/opt_outs": "pages opt out of AI or text mining (see --obey-opt-outs)",
    "htmlplain/browser/rendered": "rendered in the browser",
    "htmlplain/site/script_shells": "empty without JavaScript (see --browser)",
    _NOT_HTML: "not HTML",
    "htmlplain/skipped/oversized": "above HTMLPLAIN_MAX_SIZE",
    "htmlplain/failed": "conversions failed",
    "htmlplain/dropped/duplicate": "dropped as duplicates",
    "htmlplain/dropped/too_short": "dropped as too short",
    "htmlplain/dropped/opt_out": "dropped, as they opt out",
    "htmlplain/dropped/language": "dropped for their language",
    "htmlplain/index/written": "indexed",
    "htmlplain/index/unchanged": "unchanged in the index",
    "htmlplain/index/removed": "removed from the index",
    "htmlplain/index/held": "kept in the index as they were",
    "htmlplain/index/failed": "not indexed",
}
_PAGES_LISTED: Final = 20
_LINKS_LISTED: Final = 5


def summarise(spider: SiteSpider, seconds: float) -> None:
    run, stats, sites = spider.run, spider.crawler.stats.get_stats(), spider.sites
    verdict, reason = run.verdict, run.reason
    # A stopped site's failures all have one cause, which is given below.
    _list_failures([each for each in spider.passes.failures if not sites[each.site].is_stopped])
    failed_sites = verdict.failed if verdict and len(sites) > 1 else {}
    for name, why in failed_sites.items():
        report(f"the site {name} failed: {why.removeprefix(f'{name}: ')}")
    pages = stats.get("htmlplain/site/pages", 0) + stats.get("htmlplain/site/unchanged", 0)
    source = (
        f"{len(sites):,} sites"
        if len(sites) > 1
        else next(s.root or s.name for s in sites.values())
    )
    ending = f" (stopped: {reason.replace('_', ' ')})" * (reason != "finished")
    report(f"{pages:,} page{'s' * (pages != 1)} from {source} in {seconds:.1f} s{ending}")
    lines = _counts(stats)
    lines.append((len(failed_sites), "of the sites failed"))
    if spider.passes.is_refresh and not run.error:
        lines += [(count, change) for change, count in run.changes.items()]
    written = [
        (writer.rows, f"written to {writer.target.name}")
        for writer in run.ledger.datasets.published
    ]
    for count, label in [*(line for line in lines if line[0]), *written]:
        print(f"{count:>9,} {one_line(label)}", file=sys.stderr)
    _say_what_is_left(spider, pages)


def _counts(stats: dict[str, Any]) -> list[tuple[int, str]]:
    """Each count with its label, and with an example where the crawl has kept one."""
    counts = Counter({name: stats.get(name, 0) for name in _COUNTS})
    examples = {name: stats.get(example_stat(name)) for name in _COUNTS if name.startswith("html")}
    # A document is known by its link, or else only once it has been fetched.
    counts[_DOCUMENTS_LEFT] += stats.get(_DOCUMENTS_FETCHED, 0)
    counts[_NOT_HTML] -= stats.get(_DOCUMENTS_FETCHED, 0)
    examples[_DOCUMENTS_LEFT] = examples[_DOCUMENTS_LEFT] or stats.get(
        example_stat(_DOCUMENTS_FETCHED)
    )
    return [
        (counts[name], f"{label}, such as {examples[name]}" if examples.get(name) else label)
        for name, label in _COUNTS.items()
    ]


def _list_failures(failures: list[Failure]) -> None:
    by_page: defaultdict[str | None, list[Failure]] = defaultdict(list)
    for failure in failures:
        by_page[failure.referrer].append(failure)
    shown = 0
    for page in list(by_page)[:_PAGES_LISTED]:
        report(f"broken links on {page}" if page else "could not fetch")
        for failure in by_page[page][: _LINKS_LISTED if page else _PAGES_LISTED]:
            print(f"    {one_line(f'{failure.url}: {failure.cause}')}", file=sys.stderr)
            shown += 1
    if shown < len(failures):
        report("more have failed; -s LOG_LEVEL=WARNING lists each as it happens")


def _say_what_is_left(spider: SiteSpider, pages: int) -> None:
    run, states = spider.run, spider.passes.states
    datasets, verdict = run.ledger.datasets, run.verdict
    if verdict and verdict.kept:
        report(verdict.describe_kept())
    files = [w.target for w in datasets.writers if w not in datasets.published]
    if names := [target.name for target in files if not target.is_stream]:
        report(f"not written: {', '.join(names)}; what was there before is untouched")
    for path in datasets.partial_results:
        report(f"the pages so far are in {path}")
    if not run.ledger.keeps_rows or (verdict and (verdict.held or spider.passes.is_refresh)):
        return
    folder = run.destinations.folder
    if files or not verdict or states[State.WAITING]:
        report(f"the pages so far are in {folder}; run the same command again to go on")
    elif states[State.UNAVAILABLE]:
        report("run the same command again to retry what failed")
    elif run.is_continued and not pages and run.reason == "finished":
        report(f"the crawl in {folder} is complete; remove that folder to crawl again")
