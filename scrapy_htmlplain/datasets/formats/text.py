"""No dataset, but texts one after another: each under its name, if there are several."""

from scrapy_htmlplain.datasets.formats import Columns, Format, Row
from scrapy_htmlplain.datasets.formats.appending import OldFile
from scrapy_htmlplain.datasets.targets import CannotAppend


class Text(Format):
    """A row has a `name`, and a `text` in UTF-8."""

    def __init__(self, layout: Columns, old: OldFile | None) -> None:
        super().__init__(layout, old)
        text = old.read_text("utf-8") if old else None
        if text and text.encoding != "utf-8":
            raise CannotAppend(f"it is in {text.encoding}; save it as UTF-8")
        self._before = b"\n" if text and text.ends_mid_line else b""
        self._first: Row | None = None
        self._has_several = False

    def write(self, row: Row) -> None:
        if not (self._first or self._has_several):
            self._first = row  # Whether it needs its name depends on what follows.
            return
        first, self._first, self._has_several = self._first, None, True
        for each in filter(None, (first, row)):
            self.file.write(self._before + f"==> {each['name']} <==\n".encode() + each["text"])
            self._before = b"\n"

    def finish(self) -> None:
        if self._first:
            self.file.write(self._before + self._first["text"])
