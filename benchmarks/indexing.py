"""Indexing rate, memory and query latency, on generated text with a natural word distribution.

python benchmarks/indexing.py bench.db
python benchmarks/indexing.py bench-folder --tantivy
python benchmarks/indexing.py http://127.0.0.1:9200/bench --chunks 100000
"""

import argparse
import random
import resource
import statistics
import sys
import time
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path

from scrapy_htmlplain.search import Chunk, IndexConfig, Page
from scrapy_htmlplain.search.writer import BatchWriter

CHUNKS_A_PAGE = 10
CHUNK_CHARS = 700
VOCABULARY = 200_000
SYLLABLES = [consonant + vowel for consonant in "bcdfghklmnprstvz" for vowel in "aeiou"]
WEIGHTS = list(accumulate(1 / (rank + 1) for rank in range(VOCABULARY)))  # Zipf's law


def word(rank: int) -> str:
    """Rarer words are longer, and one in a hundred has an accent."""
    higher, digit = divmod(rank, len(SYLLABLES))
    accent = "é" if rank % 100 == 99 else ""
    return (word(higher) if higher else "") + SYLLABLES[digit] + accent


def pages(count: int) -> Iterator[Page]:
    chance = random.Random(0)
    vocabulary = [word(rank) for rank in range(VOCABULARY)]
    # Cutting from one long text costs next to nothing beside the indexing.
    text = " ".join(
        " ".join(chance.choices(vocabulary, cum_weights=WEIGHTS, k=1000)) for _ in range(3000)
    )

    def cut(length: int) -> str:
        start = text.index(" ", chance.randrange(len(text) - 2 * CHUNK_CHARS)) + 1
        return text[start : text.index(" ", start + length)]

    for number in range(count):
        url, title = f"https://example.com/{number}", cut(30)
        chunks: list[Chunk] = [
            {"text": cut(CHUNK_CHARS), "headings": [title, cut(20)], "url": f"{url}#s{section}"}
            for section in range(CHUNKS_A_PAGE)
        ]
        yield Page.at(url, title, chunks)


def peak_megabytes() -> float:
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6


def measure_indexing(config: IndexConfig, page_count: int) -> None:
    writer = BatchWriter(config)
    for number, page in enumerate(pages(page_count), 1):
        if number == 1:
            wall, cpu = time.perf_counter(), time.process_time()
            print(f"{0:>9} chunks: peak memory {peak_megabytes():.0f} MB")
        writer.add(page)
        while batch := writer.backlog():
            batch.result()
        if number % max(page_count // 5, 1) == 0:
            print(f"{number * CHUNKS_A_PAGE:>9} chunks: peak memory {peak_megabytes():.0f} MB")
    writer.close()
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    chunks = page_count * CHUNKS_A_PAGE
    print(f"{chunks / wall:,.0f} chunks a second; {chunks / cpu:,.0f} a CPU second of this process")
    print("pages:", dict(+writer.counts))
    if Path(config.location).is_file():
        print(f"file size: {Path(config.location).stat().st_size / 1e6:,.0f} MB")


def queries() -> dict[str, list[str]]:
    """By rank. The first word is in nearly every chunk, and no list of small words has it."""
    chance = random.Random(1)

    def drawn(count: int) -> str:
        """Words as often as the text has them, so about half are among the commonest 300."""
        return " ".join(map(word, chance.choices(range(VOCABULARY), cum_weights=WEIGHTS, k=count)))

    ordinary = [word(rank) for rank in range(1000, 1020)]
    rare = [word(rank) for rank in range(50_000, 50_020)]
    return {
        "rare word": rare,
        "ordinary word": ordinary,
        "common word": [word(rank) for rank in range(50, 70)],
        "the commonest words": [word(rank) for rank in range(10)],
        "two ordinary words": [f"{first} {word(2000 + n)}" for n, first in enumerate(ordinary)],
        "common and ordinary word": [f"{word(n)} {second}" for n, second in enumerate(ordinary)],
        "two or three words": [drawn(2 + n % 2) for n in range(40)],
        "question of 4 to 12 words": [f"how do I {drawn(4 + n % 9)}?" for n in range(60)],
        "quoted phrase": [f'"{drawn(2)}"' for _ in range(20)],
        "typo": [f"{each[:3]}x{each[3:]}" for each in rare],
        "prefix": [each[:3] for each in rare],
    }


def measure_queries(config: IndexConfig) -> None:
    # A server works in its own process.
    clock = time.process_time if config.is_file else time.perf_counter
    times: dict[str, list[float]] = {}
    with config.open() as index:
        for kind, texts in queries().items():
            for query in texts:
                start = clock()
                index.search(query)
                times.setdefault(kind, []).append((clock() - start) * 1000)
    times["all"] = [each for some in times.values() for each in some]
    for kind, some in times.items():
        slow = statistics.quantiles(some, n=20, method="inclusive")[-1]
        median = statistics.median(some)
        print(f"{kind}: median {median:.0f} ms, 95% under {slow:.0f} ms, worst {max(some):.0f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("index", help="a new SQLite file or OpenSearch index")
    parser.add_argument("--chunks", type=int, default=1_000_000, help="0 only runs the queries")
    parser.add_argument("--tantivy", action="store_true", help="measure it, in a new folder")
    args = parser.parse_args()
    engine = "tantivy_engine.TantivyEngine" if args.tantivy else None
    config = IndexConfig.load(args.index, {"HTMLPLAIN_INDEX_ENGINE": engine})
    if args.chunks:
        measure_indexing(config, max(args.chunks // CHUNKS_A_PAGE, 1))
    measure_queries(config)


if __name__ == "__main__":
    main()
