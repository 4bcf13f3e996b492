"""Turns marked text into Markdown: syntax for each mark, and escapes where they are needed."""

from typing import Final, final

from librt.strings import BytesWriter
from mypy_extensions import i64, u8

from ...parser.scanning import (
    BACKSLASH,
    BANG,
    COLON,
    DOLLAR,
    END_OF_INPUT,
    NEWLINE,
    SPACE,
    TAB,
    byte_at,
    find_byte,
    is_digit,
)
from ..byte_runs import CLOSE_BRACKET, OPEN_BRACKET, copy_to_special
from .bare_urls import url_markdown, url_start
from .code import code_span
from .escaping import (
    CLOSE_PARENTHESIS,
    NOWHERE,
    OPEN_PARENTHESIS,
    PIPE,
    block_syntax,
    closing_hashes,
    escaped_everywhere,
    is_markup,
    plain_brackets_end,
    run_end,
)
from .marks import BOLD, CODE, IMAGE, ITALIC, LINK, STRUCK, TARGET, VERBATIM

_DELIMITERS: Final = {ITALIC: b"*", BOLD: b"**", STRUCK: b"~~", TAB: b"\t"}
_SYNTAX: Final = [_DELIMITERS.get(mark, b"") for mark in range(SPACE)]
_CODE_MARK: Final = bytes([CODE])
_FORMULA_START: Final = bytes([VERBATIM, DOLLAR])


@final
class InlineWriter:
    def __init__(self, out: BytesWriter) -> None:
        self.out: Final = out
        # Of the block that is being written.
        self._open_brackets: i64 = 0
        self._seen_dollar = False
        self._has_formula = False

    def paragraph(self, text: bytes, indent: bytes) -> None:
        out = self.out
        self._seen_dollar = False
        at: i64 = 0
        while True:
            escaped = block_syntax(text, at)
            if escaped != NOWHERE:
                out.write(text[at:escaped])
                out.append(BACKSLASH)
                at = escaped
            at = self._write_line(text, at) + 1
            if at > len(text):
                return
            out.write(b"  \n")
            out.write(indent)

    def heading(self, text: bytes) -> None:
        self._seen_dollar = False
        hashes = closing_hashes(text)
        if hashes == NOWHERE:
            self._write_line(text, 0)
        else:
            self._write_line(text[:hashes], 0)
            self.out.append(BACKSLASH)
            self.out.write(text[hashes:])

    def cell(self, text: bytes) -> None:
        if PIPE in text:  # a table is split at its pipes first, even those in code and URLs
            alone = InlineWriter(BytesWriter())
            alone._write_line(text, 0)
            self.out.write(alone.out.getvalue().replace(b"|", b"\\|"))
        else:
            self._seen_dollar = False
            self._write_line(text, 0)

    def _write_line(self, text: bytes, at: i64) -> i64:
        """Write up to the next line break or the end, and return where that is."""
        while at < len(text):
            copied_from = at
            if text[at] >= SPACE:
                at = copy_to_special(self.out, text, at, False)
            byte = byte_at(text, at)
            if byte in (END_OF_INPUT, NEWLINE):
                break
            if at > copied_from and not self._open_brackets:
                url_end = self._write_bare_url(text, copied_from, at)
                if url_end != NOWHERE:
                    at = url_end
                    continue
            at = self._write_special(text, at) if byte > SPACE else self._write_mark(text, at)
        return at

    def _write_bare_url(self, text: bytes, copied_from: i64, at: i64) -> i64:
        """If what was just copied ends in a URL, write that again, whole, and return its end."""
        start = url_start(text, copied_from, at)
        if start == NOWHERE:
            return NOWHERE
        markdown, end = url_markdown(text, start)
        if not len(markdown):
            return NOWHERE
        self.out.truncate(i64(len(self.out)) - (at - start))
        if markdown[0] != text[start]:  # what stands before it now stands before syntax
            self._escape_last(byte_at(text, start - 1), byte_at(text, start - 2))
        self.out.write(markdown)
        return end

    def _escape_last(self, last: i64, before_it: i64) -> None:
        if last == BANG or (last == BACKSLASH and before_it != BACKSLASH):
            self.out.truncate(i64(len(self.out)) - 1)
            self.out.append(BACKSLASH)
            self.out.append(u8(last))

    def _write_mark(self, text: bytes, at: i64) -> i64:
        out = self.out
        mark: i64 = text[at]
        if mark == TARGET:
            self._open_brackets -= 1
            out.append(CLOSE_BRACKET)
            out.append(OPEN_PARENTHESIS)
            at = copy_to_special(out, text, at + 1, True)
            out.append(CLOSE_PARENTHESIS)
        elif mark in (LINK, IMAGE):
            self._open_brackets += 1
            if mark == IMAGE:
                out.append(BANG)
            out.append(OPEN_BRACKET)
        elif mark == CODE:
            return self._write_code(text, at)
        elif mark == VERBATIM:
            at = copy_to_special(out, text, at + 1, True)
            if text[at - 1] == CLOSE_BRACKET and byte_at(text, at + 1) in (OPEN_PARENTHESIS, COLON):
                self._escape_after_footnote(text, at)
        else:
            out.write(_SYNTAX[mark])
        return at + 1

    def _escape_after_footnote(self, text: bytes, end: i64) -> None:
        """`[^1](a)` would be a link, and `[^1]: a` at the start of a line the footnote itself."""
        start: i64 = text.rfind(VERBATIM, 0, end)
        if text[end + 1] == OPEN_PARENTHESIS or byte_at(text, start - 1) in (END_OF_INPUT, NEWLINE):
            self.out.append(BACKSLASH)

    def _write_special(self, text: bytes, start: i64) -> i64:
        end = plain_brackets_end(text, start)
        escape = False
        if end == NOWHERE:
            end = run_end(text, start)
            if text[start] == DOLLAR:
                escape = self._could_delimit_formula(text, start, end)
            else:
                escape = is_markup(text, start, end)
        for at in range(start, end):
            if escape:
                self.out.append(BACKSLASH)
            self.out.append(u8(text[at]))
        return end

    def _could_delimit_formula(self, text: bytes, start: i64, end: i64) -> bool:
        """In `$5 or $6`, neither can close one: that takes no space before and no digit after."""
        could_close = self._seen_dollar
        if not self._seen_dollar:
            self._seen_dollar, self._has_formula = True, _FORMULA_START in text
        if self._has_formula or end > start + 1:
            return True
        return could_close and text[start - 1] != SPACE and not is_digit(byte_at(text, end))

    def _write_code(self, text: bytes, start: i64) -> i64:
        end = find_byte(text, CODE, start + 1)
        while byte_at(text, end + 1) == CODE:  # the backticks of touching spans would run together
            end = find_byte(text, CODE, end + 2)
        code = text[start + 1 : end].replace(_CODE_MARK, b"")
        # As code, `]:` could make the line a link's definition.
        is_risky = text[0] == LINK and b"]:" in code
        self.out.write(escaped_everywhere(code) if is_risky else code_span(code))
        return end + 1
