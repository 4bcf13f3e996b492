"""What the ledger itself costs, without fetching or converting: CPU, memory and disk.

    python benchmarks/ledger.py PAGES

It records that many generated pages of 4 KB, judges them, and writes a JSON Lines dataset and the
changes. On the second night, 1% of the pages are edited and 1% are gone.
"""

import argparse
import random
import resource
import tempfile
import time
from pathlib import Path

from scrapy_htmlplain.datasets.targets import Target
from scrapy_htmlplain.ledger.database import Database
from scrapy_htmlplain.ledger.datasets import Datasets
from scrapy_htmlplain.ledger.ledger import Ledger
from scrapy_htmlplain.ledger.sightings import Answer, Coverage, Reach, Sighting
from scrapy_htmlplain.options import read_options
from scrapy_htmlplain.urls import page_key

CHANCE = random.Random(1)
WORDS = ["".join(CHANCE.choices("aeioubcdfghklmnprst", k=3 + n % 7)) for n in range(20_000)]
WEIGHTS = [1 / (rank + 1) for rank in range(len(WORDS))]
PARAGRAPHS = [" ".join(CHANCE.choices(WORDS, WEIGHTS, k=100)) for _ in range(997)]
PAGES_BETWEEN_COMMITS = 200


def night(folder, pages, is_second):
    """CPU seconds while recording, and at the end."""
    began = time.process_time()
    options = read_options({"fields": "title,main_text"}, str)
    targets = [Target.parse(str(folder / name)) for name in ("all.jsonl", "changes.jsonl")]
    datasets = Datasets.open(targets[:1], targets[1], options.fields)
    ledger = Ledger(Database(folder / "state"), options, datasets, None, keeps_rows=True)
    ledger.start_pass()
    ledger.read_destinations()
    for n in range(pages):
        if is_second and n % 100 == 1:
            continue
        url, title = f"https://example.com/{n}", f"Page {n}"
        text = "\n".join(PARAGRAPHS[(n + step * (n // 997 + 1)) % 997] for step in range(6))
        text += " It is late." * (is_second and n % 100 == 2)
        row = {"url": url, "title": title, "main_text": text}
        ledger.record(
            Sighting(page_key(url), url, Answer.PAGE, title=title, text=text, items=[row])
        )
        if n % PAGES_BETWEEN_COMMITS == 0:
            ledger.db.commit()
    recorded = time.process_time()
    assert ledger.conclude(Coverage(lambda *_: "example", lambda *_: Reach.UNLINKED)).is_published
    ledger.write_datasets()
    datasets.publish()
    receipt = ledger.history.prepare_receipt([])
    ledger.db.close()
    receipt.sign()
    return recorded - began, time.process_time() - recorded


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("pages", type=int)
    pages = parser.parse_args().pages
    with tempfile.TemporaryDirectory() as place:
        folder = Path(place)
        for name in ("first night", "second night"):
            during, at_end = night(folder, pages, name == "second night")
            state, dataset = (
                (folder / f).stat().st_size for f in ("state/journal.db", "all.jsonl")
            )
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
            print(
                f"{name:12} {(during + at_end) / pages * 1000:.2f} ms a page, of which "
                f"{at_end:.1f} s at the end; peak {peak:.0f} MB; state {state / 1e6:.0f} MB, "
                f"dataset {dataset / 1e6:.0f} MB"
            )


if __name__ == "__main__":
    main()
