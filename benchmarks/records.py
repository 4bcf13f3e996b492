"""Compares `tables()` with pandas.read_html, and `structured_data()` with extruct.

    python benchmarks/records.py tables|structured_data FOLDER [--every N] [--show]

FOLDER has the pages as `html/*.html`. `--show` prints each difference.
Peers: pip install extruct pandas lxml
"""

import argparse
import io
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from scrapy_htmlplain import parse

URL = "https://example.org/folder/page"


def squeezed(text: object) -> str:
    """The tools space text differently, which is not what is compared."""
    return re.sub(r"[\s\xad\u200b]+", "", str(text))


def leaves(value: Any, path: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from leaves(inner, f"{path}/{key}")
    elif isinstance(value, list):
        for inner in value:
            yield from leaves(inner, path)
    else:
        yield path, squeezed(value)


def compare_structured_data(html: str, counts: Counter[str]) -> Iterator[str]:
    import extruct

    ours = parse(html, URL).structured_data()
    theirs = extruct.extract(html, URL, syntaxes=list(ours), uniform=True, errors="ignore")
    for syntax, things in ours.items():
        we, they = Counter(leaves(things)), Counter(leaves(theirs.get(syntax, [])))
        if we or they:
            verdict = "the same" if we == they else "more" if we > they else "different"
            counts[f"{syntax}: pages where we give {verdict}"] += 1
            counts[f"{syntax}: extruct's values"] += they.total()
            counts[f"{syntax}: extruct's values that we give"] += (we & they).total()
        if we != they:
            only_ours, only_theirs = list(we - they)[:2], list(they - we)[:2]
            yield f"{syntax}\n  only we {only_ours!r:.250}\n  only extruct {only_theirs!r:.250}"


def pandas_tables(html: str) -> list[list[list[str]]]:
    import pandas

    try:
        frames = pandas.read_html(
            io.StringIO(html), flavor="lxml", thousands=None, keep_default_na=False
        )
    except (ValueError, IndexError, SyntaxError):
        return []
    return [frame.fillna("").values.tolist() for frame in frames]


def cell_key(cell: object) -> str:
    """pandas reads `9.20` as the number 9.2."""
    try:
        return repr(float(squeezed(cell)))
    except ValueError:
        return squeezed(cell)


def body(rows: list[list[str]]) -> list[tuple[str, ...]]:
    """Without empty rows and columns, which we leave out."""
    rows = [row for row in ([cell_key(cell) for cell in row] for row in rows) if any(row)]
    return list(zip(*(column for column in zip(*rows, strict=True) if any(column)), strict=True))


def compare_tables(html: str, counts: Counter[str]) -> Iterator[str]:
    ours = parse(html).tables()
    theirs = [rows for rows in map(body, pandas_tables(html)) if rows]
    for table in ours:
        rows = body(table["rows"])
        texts = {cell for row in rows for cell in row} - {""}
        shared = [len(texts & {cell for row in other for cell in row}) for other in theirs]
        if rows in theirs:
            theirs.remove(rows)
            counts["the same rows"] += 1
        elif 2 * max(shared, default=0) < max(len(texts), 1):
            counts["only we give it"] += 1
            yield f"only we {table!r:.300}"
        else:
            other = theirs.pop(shared.index(max(shared)))
            is_header = other[-len(rows) :] == rows
            counts["pandas takes our header for data" if is_header else "other rows"] += 1
            only = [row for row in rows if row not in other], [r for r in other if r not in rows]
            if not is_header:
                yield f"rows\n  we {only[0]!r:.200}\n  pandas {only[1]!r:.200}"
    for other in theirs:
        is_grid = len(other) > 1 and len(other[0]) > 1
        counts["only pandas gives it" if is_grid else "only pandas, one row or column"] += 1
        if is_grid:
            yield f"only pandas, {len(other)} by {len(other[0])}: {other!r:.300}"


def main() -> None:
    comparisons = {"tables": compare_tables, "structured_data": compare_structured_data}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("output", choices=comparisons)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--every", type=int, default=1, help="take every Nth page")
    parser.add_argument("--show", action="store_true", help="print each difference")
    args = parser.parse_args()
    counts: Counter[str] = Counter()
    for page in sorted(args.folder.glob("html/*.html"))[:: args.every]:
        html = page.read_bytes().decode("utf-8-sig", "replace")
        for difference in comparisons[args.output](html, counts):
            if args.show:
                print(page.name, difference)
    for name, count in sorted(counts.items()):
        print(f"{count:7} {name}")


if __name__ == "__main__":
    main()
