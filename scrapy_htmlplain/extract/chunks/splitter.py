"""Cuts one section of a rendered page into pieces that fit a budget.

A cut falls at the end of a line where it can, else of a sentence or a word. It never divides a
code block, a table, a link or a formula that would fit in a piece of its own. The pieces of a
section depend on nothing outside it.
"""

import re
from typing import Final, final

from .budget import Budget
from .plain import PlainText

# Chinese and Japanese put no space after a sentence.
_SENTENCE_END: Final = r"""[.!?…؟।]["'”’)\]]?(?=\s)|[。！？][」』”）]?"""
_WORD_END: Final = r"\S(?=\s)|[，、；]"
_LAST_ENDS: Final = [re.compile(f".*(?:{end})", re.S) for end in (_SENTENCE_END, _WORD_END)]
_FIRST_ENDS: Final = [re.compile(end) for end in (rf"\S(?=\n)|{_SENTENCE_END}", _WORD_END)]
_NOWHERE: Final = -1
_AIM: Final = 0.95  # of the budget, when the length of a text with so many tokens is guessed
_ROOMY: Final = 0.75  # a guess that would fill less than this is worth making again
_MOST_MENDING: Final = 4  # times its own length that a piece may grow by repeated markup


@final
class Piece:
    def __init__(self, start: int, end: int, text: str) -> None:
        self.start: Final = start
        self.end: Final = end
        self.text: Final = text


@final
class Splitter:
    def __init__(self, source: PlainText, budget: Budget) -> None:
        self._source: Final = source
        self._budget: Final = budget
        self._room = 0  # how many characters are likely to fit

    def split(self, start: int, end: int) -> list[Piece]:
        source, pieces = self._source, []
        self._room = self._budget.usual_chars
        start = fresh = source.next_start(start, end)
        while fresh < end:
            piece = self._next_piece(start, fresh, end) if start < fresh else None
            piece = piece or self._next_piece(fresh, fresh, end) or self._bare_piece(fresh, end)
            if piece.text:
                pieces.append(piece)
            start = fresh = source.next_start(piece.end, end) if piece.text else piece.end
            if self._budget.overlap and piece.text and fresh < end:
                start = self._overlap_start(piece, fresh)
        return pieces

    def whole(self, start: int, end: int) -> Piece | None:
        """A span as one piece, if it fits."""
        source = self._source
        if end - start > self._budget.max_chars or not source.can_cut(start):
            return None
        text = source.piece(start, end) if source.can_cut(end) else ""
        return Piece(start, end, text) if text and self._budget.fullness(text) <= 1 else None

    def _next_piece(self, start: int, fresh: int, end: int) -> Piece | None:
        """The longest good piece that goes beyond `fresh`, where the overlap ends."""
        budget, room = self._budget, self._room
        may_grow = budget.counts_tokens
        if may_grow:
            room = _worth_trying(room, end - start)
        while room > 0 and self._source.can_cut(start):
            cut = self._cut(start, fresh, end, room)
            if cut <= fresh:
                break
            text = self._source.piece(start, cut)
            fullness = budget.fullness(text)
            guess = room
            if fullness > 1 or (budget.counts_tokens and fullness):
                guess = min(int((cut - start) * _AIM / fullness), budget.max_chars)
            if fullness > 1:
                if len(text) > (cut - start) * _MOST_MENDING:
                    break
                room = min(guess, room - 1)
            elif may_grow and cut < end and room < _worth_trying(guess, end - start) * _ROOMY:
                room = _worth_trying(guess, end - start)
            else:
                if budget.counts_tokens and fullness > 1 - _ROOMY:
                    self._room = guess
                return Piece(start, cut, text)
            may_grow = False
        return None

    def _bare_piece(self, start: int, end: int) -> Piece:
        """For where markup leaves no room for words: a huge URL, a table's huge head."""
        room = self._budget.usual_chars
        while True:
            cut = min(start + room, end)
            if cut < end:
                word = _LAST_ENDS[-1].match(self._source.text, start + room // 2, cut + 1)
                cut = cut if word is None else min(word.end(), cut)
                for formula_start, formula_end in self._fitting_formulas(start, cut):
                    cut = formula_start if formula_start > start else formula_end
            cut, text = self._source.bare_piece(start, cut)
            fullness = self._budget.fullness(text)
            if fullness <= 1 or room == 1:
                return Piece(start, cut, text)
            room = max(min(int(room / fullness), room - 1), 1)

    def _cut(self, start: int, fresh: int, end: int, room: int) -> int:
        """Where a piece ends. If it can, it leaves nothing small on either side."""
        if end - start <= room or (end - start == room + 1 and self._source.text[end - 1] == "\n"):
            return end
        small = min(self._budget.small, room // 4)
        first, last = fresh + max(small, 1), min(start + room, end - small)
        cut = self._last_break(first, last)
        if cut == _NOWHERE:
            cut = self._last_break(fresh + 1, first) if not self._source.can_cut(last) else last
        if cut == _NOWHERE:
            cut = last
            while cut > fresh and not self._source.can_cut(cut):
                cut -= 1
        for whole_start, whole_end in self._source.wholes_around(cut if cut > fresh else last):
            if whole_start >= fresh and self.whole(whole_start, whole_end) is not None:
                if whole_start == start:
                    return min(whole_end, end)
                return self._break_before(whole_start, first)
        for formula_start, _ in self._fitting_formulas(start, cut):  # but not amid this markup
            return self._last_break(fresh + 1, formula_start)
        return cut

    def _fitting_formulas(self, start: int, at: int) -> list[tuple[int, int]]:
        return [
            (first, end)
            for first, end in self._source.formulas_around(at)
            if first >= start
            and end - first <= self._budget.max_chars
            and self._budget.fullness(self._source.text[first:end]) <= 1
        ]

    def _break_before(self, whole_start: int, first: int) -> int:
        """A word that touches the whole goes with it: `(see [this](x))`."""
        cut = self._last_break(max(first, whole_start - self._budget.small), whole_start)
        inside = cut != _NOWHERE and len(self._source.wholes_around(cut))
        if cut == _NOWHERE or inside > len(self._source.wholes_around(whole_start)):
            return whole_start
        return cut

    def _last_break(self, first: int, last: int) -> int:
        source = self._source
        at = source.text.rfind("\n", first, last + 1)
        while at >= 0:
            if source.can_cut(at):
                return at
            at = source.text.rfind("\n", first, at)
        for pattern in _LAST_ENDS:
            stop = last + 1
            while (found := pattern.match(source.text, first - 1, stop)) is not None:
                if found.end() <= last and source.can_cut(found.end()):
                    return found.end()
                stop = min(found.end(), stop - 1)
        return _NOWHERE

    def _overlap_start(self, previous: Piece, fresh: int) -> int:
        """The earliest sentence, or else word, from which the end of a piece may be repeated."""
        source, budget = self._source, self._budget
        special_tokens = budget.size_of("")
        length = previous.end - previous.start
        reach = length * budget.overlap // max(budget.size_of(previous.text) - special_tokens, 1)
        for pattern in _FIRST_ENDS:
            first = previous.start + max(length - reach - 2, 0)
            for found in pattern.finditer(source.text, first, previous.end):
                start = source.next_start(found.end(), previous.end)
                if (
                    start < previous.end
                    and source.can_cut(start)
                    and all(whole[1] > previous.end for whole in source.wholes_around(start))
                    and budget.size_of(source.text[start : previous.end]) - special_tokens
                    <= budget.overlap
                ):
                    return start
        return fresh


def _worth_trying(guess: int, rest: int) -> int:
    """The rest of a section, if that has a chance to fit."""
    return rest if rest * _ROOMY <= guess else guess
