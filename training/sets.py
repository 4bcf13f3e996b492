"""The command-line arguments that name the sets of pages, and what is learned from them."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from corpus import read_folder
from example import Example
from manuals import PACKAGES, read_manual
from variants import splices_of, variants_of

_PAGES_OF_A_MANUAL = 30
_LARGEST_PAGE = 300_000  # bytes of text; a whole manual on one page would only slow training


def add_set_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folders", type=Path, nargs="+", help="each holds a set of pages")
    parser.add_argument(
        "--manuals", type=Path, required=True, help="where Debian's manuals are, or will be put"
    )


def read_sets(args: Namespace) -> list[Example]:
    examples = [example for folder in args.folders for example in read_folder(folder)]
    for package in PACKAGES:
        pages = read_manual(package, args.manuals, _PAGES_OF_A_MANUAL)
        examples += [example for example in pages if example.page.total_size < _LARGEST_PAGE]
    return [*examples, *variants_of(examples), *splices_of(examples)]
