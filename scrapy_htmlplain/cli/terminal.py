"""Keeps a page's text from acting on the terminal that shows it."""

import re
import sys

# Controls but tab and line feed, overrides of the writing direction, and undecodable bytes.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    return _UNSAFE.sub("", text)


def one_line(text: str) -> str:
    return " ".join(printable(text).split())


def report(message: str) -> None:
    print(f"htmlplain: {one_line(message)}", file=sys.stderr)
