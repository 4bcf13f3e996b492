"""Time, memory and output size on awkward pages, and the peak memory for a 50 MB page.

    python benchmarks/hostile.py [--repetitions N] [SHAPE...]

Each page is converted in a process of its own, under a memory cap. Growth is the ratio between N
repetitions and a tenth as many, so linear is 10. Linux only.
"""

import argparse
import json
import resource
import sys
import time
from multiprocessing import get_context
from pathlib import Path

from scrapy_htmlplain import from_xexp, parse

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from support.hostile import SHAPES as BROKEN_MARKUP

MEMORY_CAP = 1 << 30
MEASURABLE = 0.02  # seconds; the growth of a shorter time is noise
OUTPUTS = {
    "text": lambda doc: doc.text(),
    "main": lambda doc: doc.text(main=True),
    "css": lambda doc: doc.text(exclude="x b, :has(> x), x ~ :nth-child(2)"),
    "xexp": lambda doc: doc.xexp(),
    "from_xexp": lambda doc: from_xexp(doc.xexp()).text(),
    "sexp": lambda doc: doc.sexp(),
    "html": lambda doc: doc.html(),
    "selector": lambda doc: doc.selector().xpath("string()").get(),
    "markdown": lambda doc: doc.markdown(),
    "metadata": lambda doc: doc.metadata(),
    "links": lambda doc: doc.links(),
    "language": lambda doc: doc.language(),
    "chunks": lambda doc: doc.chunks(main=False),
    "markdown_chunks": lambda doc: doc.chunks(main=False, markdown=True, overlap=100),
    "chunks by tokens": lambda doc: doc.chunks(
        main=False, markdown=True, max_tokens=200, tokenizer=str.split
    ),
}
# Beside the tests' shapes, these repeat what the renderers recognise and what chunks must mend.
SHAPES = {
    **BROKEN_MARKUP,
    "formulas": lambda n: '<p>w <span class="math">\\(x^2\\)</span> ' * n,
    "one long formula": lambda n: '<script type="math/tex">' + "x + " * n + "1</script>",
    "nested MathML": lambda n: "<math>" + "<mfrac><mi>w</mi><mrow>" * n,
    "unclosed formulas": lambda n: "<script src=mathjax.js></script>" + "w \\( $$ $5 \\[ " * n,
    "nested superscripts": lambda n: "2<sup>w" * n,
    "sibling code blocks": lambda n: "<div>" + "<pre>w</pre><p>w</p>" * n,
    "numbered code": lambda n: "<pre>" + '<span class="linenos">1</span>w\n' * n,
    "tabs": lambda n: (
        "<div role=tablist>"
        + "".join(f"<button role=tab id=t{i} aria-controls=p{i}>w</button>" for i in range(n))
        + "</div>"
        + "".join(
            f"<div role=tabpanel id=p{i} aria-labelledby=t{i} hidden>w</div>" for i in range(n)
        )
    ),
    "nested tabs": lambda n: (
        "<button role=tab aria-controls=p>w</button><div role=tabpanel id=p hidden>" * n
    ),
    "footnotes": lambda n: (
        "".join(f'w<sup><a href="#fn{i}" role="doc-noteref">{i}</a></sup> ' for i in range(n))
        + '<section class="footnotes" role="doc-endnotes"><ol>'
        + "".join(f'<li id="fn{i}">w' for i in range(n))
    ),
    "nested admonitions": lambda n: (
        '<div class="admonition note"><p class="admonition-title">w</p>' * n
    ),
    "nested entries": lambda n: "".join(f'<dl><dt id=e{i} class="sig">w()<dd>' for i in range(n)),
    "hints": lambda n: "<p>" + "w w <b class=sr-only>x</b><i aria-hidden=true>1</i>" * n,
    "nested hints": lambda n: "<b class=sr-only role=tooltip>w " * n,
    "fields": lambda n: "<b class=name>w Ann</b><b class=year>2026</b>" * n,
    "nested fields": lambda n: "<b class=name><i class=day>12</i>" * n,
    "flat lists": lambda n: "".join(
        f"<p style='mso-list:l0;margin-left:{i}pt'>o<b>&nbsp;</b>w" for i in range(n)
    ),
    "nested flat lists": lambda n: "<ul class=bulleted-list><li>w " * n,
    "nested roles": lambda n: "<div role=table><div role=row><div role=cell>w " * n,
    "frames": lambda n: '<iframe srcdoc="<p>w"></iframe>' * n,
    "small sections": lambda n: "".join(f"<h2 id=s{i}>w</h2>w" for i in range(n)),
    "one long paragraph": lambda n: "<b>w <i>w</i> <code>w</code> " * n,
    "one long link": lambda n: f'<a href="/{"u" * n}">' + "w " * n,
    "long table head": lambda n: "<table><tr><th>w<th>" + "w " * n + "<tr><td>w<td>w" * n,
    "one long cell": lambda n: "<table><tr><th>w<th>w<tr><td>w<td>" + "w | " * n,
}


def peak_megabytes():
    status = Path("/proc/self/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) * 1024 / 1e6


def convert(shape, count):
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP, MEMORY_CAP))
    for output in OUTPUTS.values():
        output(parse("<p>Loads the model and the late imports."))
    page = SHAPES[shape](count)
    before, seconds, size = peak_megabytes(), {}, 0
    for name, output in OUTPUTS.items():
        start = time.process_time()
        result = output(parse(page, url="http://example.test/"))
        seconds[name] = time.process_time() - start
        size += len(json.dumps(result))
        del result
    return seconds, peak_megabytes() - before, size


def large_page(unit):
    page = unit.encode() * (50_000_000 // len(unit.encode()))
    parse(page, encoding="utf-8", max_nodes=len(page)).text()
    return peak_megabytes()


def in_new_process(function, *arguments):
    with get_context("spawn").Pool(1) as pool:
        return pool.apply(function, arguments)


def report_growth(shape, count):
    few, few_memory, few_size = in_new_process(convert, shape, count // 10)
    many, memory, size = in_new_process(convert, shape, count)
    slowest = max(many, key=many.get)
    growths = {name: many[name] / few[name] for name in many if many[name] > MEASURABLE}
    steepest = max(growths, key=growths.get, default=slowest)
    print(
        f"{shape:24}{slowest:>17}{many[slowest]:6.2f} s"
        f"{steepest:>17}{many[steepest] / few[steepest]:6.1f}"
        f"{memory:6.0f}{memory / max(few_memory, 1):8.1f}{size / few_size:15.1f}",
        flush=True,
    )


def report_large_pages():
    sentence = (
        "The ferry leaves at dawn, and the <a href='/crossing'>crossing</a> takes two hours. "
    )
    for name, unit in {
        "prose": f"<p>{sentence * 3}</p>\n",
        "prose with curly quotes": f"<p>“{sentence * 3}”</p>\n",
        "table": "<tr><td>2026-01-05</td><td>Harbour</td><td>41.5</td></tr>\n",
    }.items():
        peak = in_new_process(large_page, unit)
        print(f"50 MB of {name} to text: the process peaks at {peak:.0f} MB, {peak / 50:.1f}x")


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("shapes", nargs="*", metavar="SHAPE", help="run only these")
    parser.add_argument("--repetitions", type=int, default=100_000, metavar="N")
    arguments = parser.parse_args()
    print(f"{len(OUTPUTS)} outputs on {len(arguments.shapes or SHAPES)} kinds of page")
    print(
        f"{'slowest output':>49}{'steepest growth':>23}{'MB':>6}{'growth':>8}{'output growth':>15}"
    )
    for shape in arguments.shapes or SHAPES:
        report_growth(shape, arguments.repetitions)
    if not arguments.shapes:
        report_large_pages()


if __name__ == "__main__":
    main()
