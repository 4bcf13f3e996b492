"""Labels Debian's documentation packages, which are a free source of exact references.

A generator puts every page's content in one container. `manuals.json` names it, and the parts of it
that may stay or go, such as a table of contents.
"""

import json
import re
import subprocess
from collections import Counter
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from example import Example, as_array, inside, measured
from scoring import Scores, words
from scrapy_htmlplain import Document
from scrapy_htmlplain.parser.tree import Tree
from scrapy_htmlplain.sources import parse_source

SOURCE = "manuals"
PACKAGES = json.loads(Path(__file__).with_name("manuals.json").read_bytes())
_FEWEST_WORDS = 100  # for a page to be scored
_LEAST_RECALL, _LEAST_PRECISION = 0.98, 0.95
_MOST_PAGE_WEIGHT = 4


def read_manual(package: str, folder: Path, pages: int) -> Iterator[Example]:
    """About so many pages, evenly spaced. A package that is not in the folder is downloaded."""
    manual = PACKAGES[package]
    paths = [
        path
        for path in sorted(_unpacked(package, folder).rglob("*.html"))
        if path.is_file() and not path.is_symlink()
        if "folders" not in manual or set(manual["folders"]) & set(path.parts)
    ]
    for path in paths[:: max(1, len(paths) // pages)]:
        example = _read(path, package, manual["content"], manual.get("optional", []))
        if example.labels.any():
            yield example


def _unpacked(package: str, folder: Path) -> Path:
    if not (folder / package).is_dir():
        folder = folder.resolve()
        folder.mkdir(parents=True, exist_ok=True)
        subprocess.run(["apt-get", "download", "-qq", package], cwd=folder, check=True)
        archive = next(folder.glob(f"{package}_*.deb"))
        subprocess.run(["dpkg", "-x", archive, folder / package], check=True)
    return folder / package


def _read(path: Path, package: str, content: list[str], optional: list[str]) -> Example:
    tree = parse_source(path.read_bytes(), None, None)[0]
    page = measured(tree)
    labels = inside(page, content)
    sizes = as_array(page.size) * (1 - inside(page, optional) * labels)
    weights = sizes / (sizes @ labels + 500)
    weights /= max(1, weights.sum() / _MOST_PAGE_WEIGHT)
    judge = partial(_is_right, tree, content, optional)
    return Example(SOURCE, str(path), package, package, page, labels, weights, 0 * labels, judge)


def _is_right(tree: Tree, content: list[str], optional: list[str], text: str) -> Scores:
    """A page is right if it keeps nearly all of its words, every heading, and little else."""
    document = Document(tree, None)
    wanted = _counted(document.text(include=content, exclude=optional))
    if wanted.total() < _FEWEST_WORDS:
        return {}
    found, allowed = _counted(text), _counted(document.text(include=content))
    headings = [f"{css} h{level}" for css in content for level in (1, 2, 3, 4)]
    is_right = (
        (found & wanted).total() >= _LEAST_RECALL * wanted.total()
        and (found & allowed).total() >= _LEAST_PRECISION * found.total()
        and _lines(document.text(include=headings, exclude=optional)) <= _lines(text)
    )
    return {"pages right": is_right}


def _counted(text: str) -> Counter[str]:
    return Counter(words(text, split_han=True))


def _lines(text: str) -> set[str]:
    return {re.sub(r"\W", "", line) for line in text.split("\n")} - {""}
