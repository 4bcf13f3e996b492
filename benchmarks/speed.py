"""Speed beside the peers, on each set. Needs `pip install ".[benchmark]"`.

    python benchmarks/speed.py SET... [--every N] [--job NAME] [--chart FILE.svg]

Each peer takes turns with us on the same pages, and the least CPU time of each counts. A slow peer
gets an even sample of the pages.
"""

import gc
import math
import subprocess
import sys
import time
from pathlib import Path

from chart import write_chart
from corpus import read_arguments
from jobs import JOBS, OTHER_OUTPUTS, OURS
from scrapy_htmlplain import COMPILED

FRAGMENT = (
    '<div class="note"><p>The <b>ferry</b> leaves at <a href="/times">dawn</a> &amp; dusk.</p>'
    "<ul><li>Bring a warm coat</li><li>Dogs ride for free</li></ul><p>Tickets are sold on board."
    "</p></div>"
)
FRAGMENTS = 200
ROUNDS = 3
SECONDS_A_ROUND = 0.8
TRIAL_PAGES = 4
START_UP = """
import time
start = time.process_time()
from scrapy_htmlplain import parse
imported = time.process_time()
parse("<p>Loads the model.").text(main=True)
print(f"importing takes {(imported - start) * 1000:.0f} ms,", end=" ")
print(f"and loading the main-content model {(time.process_time() - imported) * 1000:.0f} ms more")
"""


def seconds(tool, inputs):
    start = time.process_time()
    for source in inputs:
        tool(source)
    return time.process_time() - start


def sample(tool, inputs):
    """The slice of the inputs that a tool gets through in a round."""
    trial = inputs[:: math.ceil(len(inputs) / TRIAL_PAGES)]
    tool(trial[0])  # late imports
    expected = seconds(tool, trial) * sum(map(len, inputs)) / sum(map(len, trial))
    return slice(None, None, max(math.ceil(expected / SECONDS_A_ROUND), 1))


def megabytes(bodies):
    return sum(map(len, bodies)) / 1e6


def race(ours, peer, pages, from_str=False):
    """Our speed and the peer's, in MB/s. The peer starts from a decoded string."""
    bodies = [page.body for page in pages[sample(peer, [page.html for page in pages])]]
    rounds = [
        (seconds(ours, decoded(bodies) if from_str else bodies), seconds(peer, decoded(bodies)))
        for _ in range(ROUNDS)
    ]
    return [megabytes(bodies) / min(times) for times in zip(*rounds, strict=True)]


def decoded(bodies):
    """New strings each time, since a string remembers its UTF-8 once a peer has asked for it."""
    return [body.decode() for body in bodies]


def microseconds(tool, fragment):
    return min(seconds(tool, [fragment] * FRAGMENTS) for _ in range(ROUNDS)) / FRAGMENTS * 1e6


def compare(job, pages):
    """Prints a job's rows, and returns each tool's speed as if on the fastest peer's pages."""
    ours = JOBS[job][OURS]
    races = {name: race(ours, peer, pages) for name, peer in JOBS[job].items() if name != OURS}
    fastest = min(races, key=lambda name: races[name][0] / races[name][1])
    speeds = {OURS: races[fastest][0]}
    small = microseconds(ours, FRAGMENT.encode())
    print(f"| {job} | **ours** | {speeds[OURS]:,.0f} | | {small:.1f} |")
    for name, (our_speed, speed) in sorted(races.items(), key=lambda row: -row[1][1]):
        speeds[name] = speeds[OURS] * speed / our_speed
        small = microseconds(JOBS[job][name], FRAGMENT)
        print(f"| | {name} | {speeds[name]:,.0f} | {our_speed / speed:.2f}x | {small:.1f} |")
    if job in ("plain text", "Markdown"):
        unscripted = [page for page in pages if "<script" not in page.html]
        variants = {"both from a str": (pages, True)}
        if len(unscripted) > len(pages) / 10:
            variants["pages without scripts"] = (unscripted, False)
        for name, variant in variants.items():
            our_speed, speed = race(ours, JOBS[job][fastest], *variant)
            print(f"| | {fastest}, {name} | {speed:,.0f} | {our_speed / speed:.2f}x | |")
    sys.stdout.flush()
    return speeds


def other_outputs(pages):
    print("\n| Output, with the parse | MB/s | µs a fragment |\n|---|--:|--:|")
    every_body = [page.body for page in pages]
    for name, tool in OTHER_OUTPUTS.items():
        bodies = every_body[sample(tool, every_body)]
        speed = megabytes(bodies) / min(seconds(tool, bodies) for _ in range(ROUNDS))
        print(f"| {name} | {speed:,.0f} | {microseconds(tool, FRAGMENT.encode()):.1f} |")


def main():
    arguments = read_arguments(
        __doc__,
        job={"action": "append", "choices": JOBS, "help": "time only these"},
        chart={"type": Path, "help": "draw the first set's plain-text speeds"},
    )
    if not COMPILED:
        sys.exit("This needs the compiled package.")
    gc.freeze()  # or a peer's collections would walk all the other peers' modules
    for index, (name, pages) in enumerate(arguments.sets.items()):
        print(f"\n{name}: {len(pages):,} pages, {megabytes(page.body for page in pages):.0f} MB\n")
        print("| Job | Tool | MB/s | We are | µs a fragment |\n|---|---|--:|--:|--:|")
        for job in arguments.job or JOBS:
            speeds = compare(job, pages)
            if arguments.chart and job == "plain text" and not index:
                write_chart(speeds, arguments.chart)
    if not arguments.job:
        other_outputs(next(iter(arguments.sets.values())))
        print(flush=True)
        subprocess.run([sys.executable, "-P", "-c", START_UP], check=True)


if __name__ == "__main__":
    main()
