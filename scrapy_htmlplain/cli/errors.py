"""How a sub-command refuses."""

from argparse import ArgumentTypeError


class CommandError(Exception):
    """Ends the command with this one-line message and exit status 1."""


def positive(text: str) -> int:
    """An argparse type."""
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError(f"expected a whole number, 1 or more, not {text!r}")
    return int(text)
