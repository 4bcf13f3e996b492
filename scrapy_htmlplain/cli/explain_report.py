"""Writes `Document.explain()` as one HTML file. It has no script and loads nothing.

All that comes from the page is escaped, and the report's own policy would block it if it were not.
"""

import json
from html import escape
from itertools import groupby
from typing import Any, Final
from urllib.parse import urlsplit

from scrapy_htmlplain.cli.terminal import printable

Block = dict[str, Any]

_OPEN_BLOCKS: Final = 6  # the rest of a longer run of dropped blocks is folded
_DECIDERS: Final = {
    "model": "The model chose this.",
    "manual": "The model took this page for a manual, and kept its region whole.",
    "include": "An include selector chose this. The scores are what the model would have said.",
    "region": "This HTML is taken for the main content already.",
    "articleBody": "The page is an empty shell, so its text comes from its JSON-LD.",
    "shell": "The page is an empty shell: it has no content until its scripts have run.",
}
_HEAD: Final = """<!DOCTYPE html>
<html lang="en"><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<style>
:root { color-scheme: light dark; font: 15px/1.45 system-ui, sans-serif }
body { max-width: 84rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere }
h1 { font-size: 1.4rem; margin-bottom: 0 }
table { width: 100%; table-layout: fixed; border-spacing: .5rem .35rem }
th { position: sticky; top: 0; padding: .5rem .7rem; text-align: left; background: Canvas }
td { padding: .4rem .7rem; vertical-align: top }
.kept { background: #22aa5518; border-left: 3px solid #2a5 }
.dropped { background: #dd443314; border-left: 3px solid #d43 }
.fix, .score, summary { font-size: .8rem; color: #777 }
.block { display: flex; gap: .6rem; margin: .3rem 0; align-items: baseline }
.score { flex: none; font-variant-numeric: tabular-nums }
.text { flex: 1; white-space: pre-wrap }
code, pre { user-select: all; white-space: pre-wrap; color: CanvasText }
pre { padding: .7rem; background: #8882 }
summary { cursor: pointer }
</style>
"""


def write_report(explanation: dict[str, Any], title: str, url: str | None) -> str:
    blocks: list[Block] = explanation["blocks"]
    kept = sum(len(block["text"]) for block in blocks if block["verdict"] == "kept")
    in_all = sum(len(block["text"]) for block in blocks)
    runs = [list(run) for _, run in groupby(blocks, lambda one: (one["verdict"], one["group"]))]
    sides = [list(side) for _, side in groupby(runs, lambda run: run[0]["verdict"])]
    return f"""{_HEAD}<title>Main content of {_text(title)}</title>
<h1 dir="auto">{_text(title)}</h1>
<p>{_text(url or "")}</p>
<p>{_DECIDERS[explanation["decided_by"]]} {kept:,} of {in_all:,} characters are kept.
Confidence: <b>{explanation["confidence"]:.0%}</b>.
The number beside a block is its chance of being main content.</p>
{_site_rule(explanation["region"], url)}
<table><tr><th>Kept</th><th>Dropped</th></tr>
{"".join(map(_row, sides))}</table></html>
"""


def _site_rule(region: str | None, url: str | None) -> str:
    host = urlsplit(url or "").hostname or "example.com"
    rule = {host: {"include": [region or "body"], "exclude": []}}
    return (
        "<p>To correct it, add the selectors below to this rule, which starts from the page's"
        " content region, and pass its file as <code>--site-rules</code>."
        f" <code>include</code> takes the model's place.</p><pre>{_text(json.dumps(rule))}</pre>"
    )


def _row(runs: list[list[Block]]) -> str:
    """Neighbouring blocks with one verdict, each run with the selector that would reverse it."""
    verdict = runs[0][0]["verdict"]
    cell = f'<td class="{verdict}">{"".join(map(_run, runs))}</td>'
    return f"<tr>{cell}<td></td></tr>\n" if verdict == "kept" else f"<tr><td></td>{cell}</tr>\n"


def _run(blocks: list[Block]) -> str:
    is_kept, group = blocks[0]["verdict"] == "kept", blocks[0]["group"]
    lines = [_block(block, is_kept and len(blocks) > 1) for block in blocks]
    if not is_kept and len(lines) > _OPEN_BLOCKS + 1:
        folded = lines[_OPEN_BLOCKS:]
        summary = f"<summary>{len(folded)} more</summary>"
        lines[_OPEN_BLOCKS:] = [f"<details>{summary}{''.join(folded)}</details>"]
    return "".join(lines) + _fix("exclude" if is_kept else "include", group)


def _block(block: Block, with_selector: bool) -> str:
    fix = _fix("exclude", block["selector"]) if with_selector else ""
    return (
        f'<div class="block" title="{_text(block["selector"] or "")}">'
        f'<span class="score">{block["score"]:.2f}</span>'
        f'<div class="text" dir="auto">{_text(block["text"])}{fix}</div></div>'
    )


def _fix(key: str, selector: str | None) -> str:
    return f'<div class="fix">{key} <code>{_text(selector)}</code></div>' if selector else ""


def _text(text: str) -> str:
    return escape(printable(text))
