"""Writes `Document.explain()` as one HTML file. It has no script and loads nothing.

All that comes from the page is escaped, and the report's own policy would block it if it were not.
"""

from html import escape
from itertools import groupby
from typing import Any, Final

from scrapy_htmlplain.cli.explain_rule import StartingRule
from scrapy_htmlplain.cli.terminal import printable

ExplainedBlock = dict[str, Any]

_OPEN_BLOCKS: Final = 6  # the rest of a longer run of dropped blocks is folded
_DECIDERS: Final = {
    "model": "The model chose this.",
    "manual": "The model took this page for a manual, and kept its region whole.",
    "include": "An include selector chose this. The scores are what the model would have said.",
    "region": "All of this page is taken for its main content.",
    "articleBody": "The page is an empty shell, so its text comes from its JSON-LD.",
    "shell": "The page is an empty shell: it has no content until its scripts have run.",
}
_WARNINGS: Final = {
    "anchor": "an id that other pages may lack",
    "position": "by position",
}
_HEAD: Final = """<!DOCTYPE html>
<html lang="en"><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<style>
:root { color-scheme: light dark; font: 15px/1.45 system-ui, sans-serif }
body { max-width: 84rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere }
h1 { font-size: 1.4rem; margin-bottom: 0 }
h2 { font-size: .8rem; margin: 0; text-transform: uppercase; letter-spacing: .05em }
section { margin: .4rem 0; padding: .4rem .7rem; border-left: 3px solid }
.kept { background: #22aa5518; border-color: #2a5 }
.dropped { background: #dd443314; border-color: #d43 }
.hidden { background: #88888818; border-color: #888 }
@media (min-width: 48rem) {
  .kept { margin-right: 50.3% }
  .dropped, .hidden { margin-left: 50.3% }
}
.fix, .score, summary { font-size: .8rem; color: color-mix(in srgb, CanvasText 68%, Canvas) }
.run + .run { border-top: 1px solid #8884; margin-top: .4rem }
.block { display: flex; gap: .6rem; margin: .3rem 0; align-items: baseline }
.block > div { flex: 1; min-width: 0 }
.score { flex: none; font-variant-numeric: tabular-nums }
.text { white-space: pre-wrap }
code, pre { user-select: all; white-space: pre-wrap; color: CanvasText }
pre { padding: .7rem; background: #8882 }
summary { cursor: pointer }
</style>
"""


def write_report(
    explanation: dict[str, Any], title: str, url: str | None, rule: StartingRule
) -> str:
    blocks: list[ExplainedBlock] = explanation["blocks"]
    kept = sum(len(block["text"]) for block in blocks if block["verdict"] == "kept")
    shown = sum(len(block["text"]) for block in blocks if not block["hidden"])
    sections = (_section(state, list(run)) for state, run in groupby(blocks, _state))
    return f"""{_HEAD}<title>Main content of {_text(title)}</title>
<h1 dir="auto">{_text(title)}</h1>
<p>{_text(url or "")}</p>
<p>{_DECIDERS[explanation["decided_by"]]} {kept:,} of {shown:,} characters are kept.
Confidence: <b>{explanation["confidence"]:.0%}</b>.
The number beside a block is its chance of being main content.</p>
{_instructions(rule)}
<p>A selector that goes <i>by position</i> may take something else on other pages.</p>
{"".join(sections)}</html>
"""


def _instructions(rule: StartingRule) -> str:
    listing = f'<pre id="rule">{_text(rule.text)}</pre>' if rule.text else ""
    if rule.file is None:
        return (
            "<p>To correct it, pass a selector from below as <code>--keep</code> or"
            " <code>--exclude</code>. For a rule that serves the whole site, give the page's"
            " address with <code>--url</code>.</p>"
            + (listing and f"<p>Your corrections so far:</p>{listing}")
        )
    file = f"<code>{_text(rule.file)}</code>"
    where = f"Save it as {file}" if rule.is_new_file else f"It goes in {file}"
    return (
        "<p>To correct it, add selectors from below to this rule, which has your corrections so far"
        " and changes nothing as it stands. <b>keep</b> adds to the model's choice, and"
        f" <b>exclude</b> takes from it. {where}, and pass that file as <code>--site-rules</code>"
        f" to any command, or as <code>HTMLPLAIN_SITES</code> in Scrapy.</p>{listing}"
    )


def _state(block: ExplainedBlock) -> str:
    return "hidden" if block["hidden"] else str(block["verdict"])


def _section(state: str, blocks: list[ExplainedBlock]) -> str:
    runs = (_run(state, list(run)) for _, run in groupby(blocks, lambda block: block["group"]))
    return f'<section class="{state}"><h2>{state}</h2>{"".join(runs)}</section>\n'


def _run(state: str, blocks: list[ExplainedBlock]) -> str:
    """Blocks of one group, each with its own selector, and then the selector for them all."""
    action = "exclude" if state == "kept" else "keep"
    lines = [_block(block, action) for block in blocks]
    if state != "kept" and len(lines) > _OPEN_BLOCKS + 1:
        folded = lines[_OPEN_BLOCKS:]
        summary = f"<summary>{len(folded)} more</summary>"
        lines[_OPEN_BLOCKS:] = [f"<details>{summary}{''.join(folded)}</details>"]
    if any(block["group"] != block["selector"] for block in blocks):
        lines.append(_fix(action, blocks[0], "group", len(blocks)))
    return f'<div class="run">{"".join(lines)}</div>'


def _block(block: ExplainedBlock, action: str) -> str:
    score = "" if block["hidden"] else f'<span class="score">{block["score"]:.2f}</span>'
    text = f'<div class="text" dir="auto">{_text(block["text"])}</div>'
    return f'<div class="block">{score}<div>{text}{_fix(action, block, "selector", 1)}</div></div>'


def _fix(action: str, block: ExplainedBlock, key: str, meant: int) -> str:
    """`meant` is the number of blocks that it is offered for."""
    if not block[key]:
        return ""
    notes = [f"all {meant} blocks above"] if meant > 1 else []
    if (others := block[f"{key}_blocks"] - meant) > 0:
        notes.append(f"also takes {others:,} other block{'s' * (others > 1)}")
    if warning := _WARNINGS.get(block[f"{key}_by"]):
        notes.append(warning)
    remark = f" ({'; '.join(notes)})" if notes else ""
    return f'<div class="fix">{action} <code>{_text(block[key])}</code>{remark}</div>'


def _text(text: str) -> str:
    return escape(printable(text))
