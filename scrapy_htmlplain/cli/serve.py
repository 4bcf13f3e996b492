"""`htmlplain serve`: a search page and a JSON endpoint, until Ctrl-C."""

import re
import socket
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from typing import Any, Final

from twisted.internet.error import CannotListenError
from twisted.web.server import Site

from scrapy_htmlplain.cli.errors import CommandError
from scrapy_htmlplain.cli.search import add_index_arguments, served_index
from scrapy_htmlplain.search import Engine
from scrapy_htmlplain.search.server.site import SearchSite, host_name, is_loopback

_IDLE_SECONDS: Final = 60
_HIGHEST_PORT: Final = 65535


def add_arguments(parser: ArgumentParser) -> None:
    add_index_arguments(parser)
    parser.add_argument("--host", default="127.0.0.1", help="the address to listen on (127.0.0.1)")
    parser.add_argument("--port", type=_port, default=8000, help="0 takes any free one (8000)")
    parser.add_argument(
        "--allow-host",
        type=_host,
        action="append",
        default=[],
        metavar="NAME",
        help="answer to this host name, which a proxy forwards; may be repeated",
    )


def run(args: Namespace) -> int:
    with served_index(args) as index:
        _serve(index, args)
    return 0


def _serve(index: Engine, args: Namespace) -> None:
    from twisted.internet import reactor as installed  # Importing it installs one.

    reactor: Any = installed
    hosts = args.allow_host if args.allow_host or is_loopback(args.host) else None
    site = Site(SearchSite(index, args.demote, hosts), timeout=_IDLE_SECONDS)
    try:
        port = reactor.listenTCP(args.port, site, interface=args.host)
    except (CannotListenError, socket.gaierror) as error:
        cause = getattr(error, "socketError", error)
        raise CommandError(f"cannot listen on {args.host}, port {args.port}: {cause}") from error
    host = f"[{args.host}]" if ":" in args.host else args.host
    # Only once the reactor handles Ctrl-C.
    address = f"http://{host}:{port.getHost().port}/"
    reactor.callWhenRunning(print, f"Search at {address}", flush=True)
    reactor.run()


def _host(text: str) -> str:
    if not re.fullmatch(r"[\w.:-]+", name := host_name(text)):
        raise ArgumentTypeError(f"expected a host name such as docs.example.com, not {text!r}")
    return name


def _port(text: str) -> int:
    if not text.isdecimal() or int(text) > _HIGHEST_PORT:
        raise ArgumentTypeError(f"expected a number from 0 to {_HIGHEST_PORT}, not {text!r}")
    return int(text)
