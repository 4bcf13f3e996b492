"""An xexp as S-expression text that Racket's `read` accepts."""

import re
from typing import Final, cast, final

from librt.strings import StringWriter

from ..parser.xexp_reader import is_bare_word

_PLAIN_SYMBOL: Final = re.compile(r"[A-Za-z*@&_:][A-Za-z0-9*@&_:.-]*")


def render_sexp(xexp: list[object]) -> str:
    writer = _SexpWriter()
    writer.node(xexp)
    return writer.out.getvalue()


@final
class _SexpWriter:
    def __init__(self) -> None:
        self.out: Final = StringWriter()
        self.symbols: Final[dict[str, str]] = {}

    def node(self, node: list[object]) -> None:
        """Recursion is safe here, as an xexp's depth is capped."""
        out = self.out
        name = cast(str, node[0])
        out.write("(")
        self.symbol(name)
        for index in range(1, len(node)):
            child = node[index]
            out.write(" ")
            if not isinstance(child, str):
                self.node(cast(list[object], child))
            elif _is_symbol(name, index, child):
                self.symbol(child)
            else:
                out.write('"')
                out.write(child.replace("\\", "\\\\").replace('"', '\\"').replace("\r", "\\r"))
                out.write('"')
        out.write(")")

    def symbol(self, name: str) -> None:
        symbol = self.symbols.get(name)
        if symbol is None:
            # Between bars anything but a bar is literal, and nothing reads as a number.
            quoted = "|" + name.replace("|", "|\\||") + "|"
            symbol = self.symbols[name] = name if _PLAIN_SYMBOL.fullmatch(name) else quoted
        self.out.write(symbol)


def _is_symbol(parent: str, index: int, child: str) -> bool:
    if parent == "*DECL*":
        return is_bare_word(index - 1, child)
    return parent == "&" or (parent == "*PI*" and index == 1)
