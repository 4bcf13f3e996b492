"""What `htmlplain crawl` says on standard error at its end."""

import sys
from collections import defaultdict
from typing import Final

from scrapy_htmlplain.cli.terminal import one_line, report
from scrapy_htmlplain.spider.site import SiteSpider
from scrapy_htmlplain.spider.visits import State
from scrapy_htmlplain.spider.walk import Failure

_COUNTS: Final = {
    "htmlplain/site/unchanged": "not downloaded, as the site says they are unchanged",
    "htmlplain/site/failed": "could not be fetched",
    "robotstxt/forbidden": "forbidden by robots.txt",
    "htmlplain/site/copies": "copies of their canonical page",
    "htmlplain/site/not_followed/nofollow": "links marked nofollow, not followed",
    "htmlplain/site/not_followed/outside_folder": "links outside the folder (see --within)",
    "htmlplain/site/not_followed/excluded": "links left out by --include-url or --exclude-url",
    "htmlplain/site/not_followed/trap": "links that go on endlessly, not followed",
    "htmlplain/browser/rendered": "rendered in the browser",
    "htmlplain/site/script_shells": "empty without JavaScript (see --browser)",
    "htmlplain/skipped/non_html": "not HTML",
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
    lines = [(stats.get(name, 0), label) for name, label in _COUNTS.items()]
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
