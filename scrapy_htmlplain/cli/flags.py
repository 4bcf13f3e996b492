"""The commands' flags, made from the table of options."""

import re
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any, Final

from scrapy_htmlplain.cli.errors import CommandError
from scrapy_htmlplain.options import (
    OPTIONS,
    Group,
    Option,
    Options,
    WholeNumber,
    read_options,
    switch,
)
from scrapy_htmlplain.outputs import MARKDOWN_SWITCHES, OutputOptions

PAGE_GROUPS: Final = (Group.SELECTING, Group.RENDERING, Group.KEEPING, Group.INDEXING)


def add_flags(parser: ArgumentParser, groups: Iterable[Group], set_help: str) -> None:
    # So that argparse takes Scrapy's `-o -:csv` for a value, as it does a negative number.
    parser._negative_number_matcher = re.compile("-:")
    for group in groups:
        add = parser.add_argument_group(group).add_argument
        _add_group(add, group)
        if group is Group.RENDERING:
            _add_markdown_switches(add)
    repeated: dict[str, Any] = {"action": "append", "default": []}
    parser.add_argument(
        "-s", "--set", metavar="NAME=VALUE", type=_setting, help=set_help, **repeated
    )


def given_options(args: Namespace) -> dict[str, Any]:
    """The options that the flags give, by their names in the table."""
    given = {name: getattr(args, name, None) for name, option in OPTIONS.items() if option.help}
    given["markdown"] = dict(getattr(args, "markdown", None) or ()) or None
    return given


def checked_options(given: Mapping[str, Any]) -> Options:
    try:
        return read_options(
            given, lambda option: option.flag if option.help else str(option.setting)
        )
    except ValueError as error:
        raise CommandError(error) from error


def selection_options(args: Namespace) -> OutputOptions:
    names = [name for name, option in OPTIONS.items() if option.group is Group.SELECTING]
    return checked_options({name: getattr(args, name, None) for name in names}).outputs


def _add_group(add: Callable[..., object], group: Group) -> None:
    for option in OPTIONS.values():
        if option.group is group and option.help:
            add(
                *filter(None, (option.short_flag, option.flag)), help=option.help, **_syntax(option)
            )


def _syntax(option: Option) -> dict[str, Any]:
    if option.read is switch:
        return {"action": "store_true", "default": None}
    syntax: dict[str, Any] = {"metavar": option.metavar, "choices": option.choices}
    if option.is_repeatable:
        syntax["action"] = "append"
    if isinstance(option.read, WholeNumber):
        syntax["type"] = partial(_count, option.read)
    return syntax


def _add_markdown_switches(add: Callable[..., object]) -> None:
    for name in MARKDOWN_SWITCHES:
        is_on = name == "front_matter"
        flag = "--front-matter" if is_on else f"--no-{name}"
        help = "start Markdown with the page's metadata" if is_on else f"Markdown without {name}"
        add(flag, dest="markdown", action="append_const", const=(name, is_on), help=help)


def _count(read: WholeNumber, text: str) -> int:
    try:
        return read(text)
    except ValueError as error:
        raise ArgumentTypeError(error) from None


def _setting(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise ArgumentTypeError("expected NAME=VALUE")
    return name, value
