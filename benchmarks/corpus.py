"""Sets of saved pages with their references, and the arguments that name them.

A set is a folder with `html/NAME.html` and, where it has them, `ground-truth/NAME.json` and
`inner-text/NAME.txt`. Any other folder of HTML files serves for speed.
"""

import argparse
import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from w3lib.encoding import html_to_unicode


@dataclass
class Page:
    path: Path

    @cached_property
    def html(self):
        return html_to_unicode("charset=utf-8", self.path.read_bytes())[1]

    @cached_property
    def body(self):
        return self.html.encode()

    @property
    def inner_text_file(self):
        return self.path.parents[1] / "inner-text" / f"{self.path.stem}.txt"

    @cached_property
    def truth(self):
        file = self.path.parents[1] / "ground-truth" / f"{self.path.stem}.json"
        return json.loads(file.read_bytes()) if file.exists() else None


def read_arguments(description, **options):
    """`sets` maps each folder's name to its pages. `options` are further ones, for argparse."""
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("folders", type=Path, nargs="+", metavar="SET")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take every Nth page")
    for name, settings in options.items():
        parser.add_argument(f"--{name}", **settings)
    arguments = parser.parse_args()
    arguments.sets = {}
    for folder in arguments.folders:
        paths = sorted(folder.rglob("*.html"))[:: arguments.every]
        if not paths:
            parser.error(f"no HTML files under {folder}")
        arguments.sets[str(folder)] = [Page(path) for path in paths]
    return arguments
