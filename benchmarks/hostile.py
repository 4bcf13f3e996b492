"""Time, memory and output size on awkward pages, and the peak memory for a 50 MB page.

    python benchmarks/hostile.py

Each page is converted in a process of its own, under a memory cap. Growth is the ratio between
100,000 and 10,000 repetitions, so linear is 10. Linux only.
"""

import json
import resource
import sys
import time
from multiprocessing import get_context
from pathlib import Path

from scrapy_htmlplain import from_xexp, parse

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from support.hostile import SHAPES

MEMORY_CAP = 1 << 30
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
    "chunks": lambda doc: doc.chunks(main=False),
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
    parse(page, encoding="utf-8").text()
    return peak_megabytes()


def in_new_process(function, *arguments):
    with get_context("spawn").Pool(1) as pool:
        return pool.apply(function, arguments)


def main():
    print(f"{'':26}{'slowest output':>24}{'growth':>8}{'MB':>6}{'growth':>8}{'output growth':>15}")
    for shape in SHAPES:
        few, few_memory, few_size = in_new_process(convert, shape, 10_000)
        many, memory, size = in_new_process(convert, shape, 100_000)
        slowest = max(many, key=many.get)
        print(
            f"{shape:26}{slowest:>16}{many[slowest]:6.2f} s{many[slowest] / few[slowest]:8.1f}"
            f"{memory:6.0f}{memory / max(few_memory, 1):8.1f}{size / few_size:15.1f}"
        )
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


if __name__ == "__main__":
    main()
