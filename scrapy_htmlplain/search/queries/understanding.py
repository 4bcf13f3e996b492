"""Decides which terms a query asks for. Anything is a valid query, and nothing is an operator."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from typing import Final

from scrapy_htmlplain.search.analysis.names import name_key
from scrapy_htmlplain.search.analysis.small_words import CLITIC, KEYWORDS, SMALL_WORDS
from scrapy_htmlplain.search.analysis.tokenizer import (
    fold,
    is_unspaced,
    join_words,
    placed_words,
    split_words,
)
from scrapy_htmlplain.search.queries.reader import Phrase, Reader, Relation, Spelling, Term
from scrapy_htmlplain.search.queries.segmenting import segment
from scrapy_htmlplain.search.queries.terms import MAX_TERMS, TermFinder

# These keep a pasted page quick, and within what engines accept as one query.
_MAX_CHARS: Final = 1000
_MAX_UNSPACED_RUN: Final = 64

_QUOTED_OR_BARE: Final = re.compile(r'["“”„「]([^"“”„「」]*)["“”」]|([^\s"“”„「」，、。；]+)')
# In a query this short, capitals are SQL or a name: NOT NULL, WHO report.
_FEW_WORDS: Final = 3
# A language with less of the index must show two small words, or "os" would be Portuguese.
_MAJOR_LANGUAGE_SHARE: Final = 0.2


@dataclass(frozen=True, slots=True)
class Query:
    text: str
    terms: list[Term]  # Those that the index has, in the order typed.
    missing: list[Phrase]  # Those that it lacks.
    words: list[str]  # All of it, small words too, after mending.
    beginning: str  # As typed, as a `name_key`. Empty if the last word is surely finished.
    corrected: str | None  # The text after mending, if that changed it.
    meaning: str  # The text to embed. Empty if quotes ask for exact words.


@dataclass(frozen=True, slots=True)
class _Part:
    """A quoted phrase, or what spaces separate: `asyncio.gather` is a phrase too."""

    phrase: Phrase
    is_quoted: bool = False
    is_small: bool = False
    with_clitics: Phrase = ()


def understand(text: str, reader: Reader, is_real_word: Callable[[str], bool]) -> Query:
    """A word that `is_real_word` is left as it is, though the index lacks it."""
    text = text[:_MAX_CHARS].encode(errors="replace").decode()
    parts = _mark_small(list(_parts(text, reader)), text, reader)
    wanted = list(dict.fromkeys(part for part in parts if not part.is_small))[:MAX_TERMS]
    joined, finder = _joined(parts, reader), TermFinder(reader, is_real_word)
    terms: list[Term] = []
    for part, count in zip(wanted, reader.counts([part.phrase for part in wanted]), strict=True):
        typed = Spelling(part.phrase, count)
        if part.is_quoted or is_unspaced(part.phrase[-1]):
            terms.append(Term(part.phrase, (typed,), part.is_quoted))
            continue
        # After a space or a sign, a word that the index has is finished.
        is_unfinished = part == parts[-1] and (text[-1].isalnum() or not count)
        found = finder.terms(typed, joined.get(part.phrase, []), is_unfinished)
        if part.with_clitics and len(found) == 1:
            whole = Spelling(part.with_clitics, 0, Relation.RESPACED)
            found = [replace(found[0], spellings=(*found[0].spellings, whole))]
        terms += found
    lacks_quote = any(term.is_quoted and not term.count for term in terms)
    known = [] if lacks_quote else [term for term in terms if term.count][:MAX_TERMS]
    changes = {term.typed: join_words(term.replacement) for term in known if term.replacement}
    corrected = with_changes(text, changes) if changes else None
    has_quotes = any(part.is_quoted for part in parts)
    return Query(
        text=text,
        terms=known,
        missing=[term.typed for term in terms if not term.count],
        words=split_words(corrected or text),
        beginning=name_key(split_words(text)) if text[-1:].isalnum() and not has_quotes else "",
        corrected=corrected,
        meaning=(corrected or text) if parts and not has_quotes else "",
    )


def places_of(phrase: Phrase, text: str) -> list[tuple[int, int]]:
    """The start and end of each place where the text has these words, whatever their accents."""
    placed = list(placed_words(text))
    words, wanted = [fold(word) for word, _, _ in placed], list(map(fold, phrase))
    starts = (at for at, word in enumerate(words) if word == wanted[0])
    return [
        (placed[at][1], placed[at + len(wanted) - 1][2])
        for at in starts
        if words[at : at + len(wanted)] == wanted
    ]


def with_changes(text: str, changes: Mapping[Phrase, str]) -> str:
    """Where only a word of a name such as `asyncio.gahter` changes, its signs stay as typed."""
    edits: dict[tuple[int, int], str] = {}
    for typed, meant in changes.items():
        words = [meant[start:end] for _, start, end in placed_words(meant)]
        for start, end in places_of(typed, text):
            old = list(placed_words(text[start:end]))
            if len(old) != len(words):
                edits[start, end] = meant
                continue
            for (word, left, right), new in zip(old, words, strict=True):
                if [word] != split_words(new):
                    edits[start + left, start + right] = new
    reached = len(text)
    for (start, end), new in sorted(edits.items(), reverse=True):
        if end <= reached:
            text, reached = text[:start] + new + text[end:], start
    return text


def _parts(text: str, reader: Reader) -> Iterator[_Part]:
    for quoted, bare in _QUOTED_OR_BARE.findall(text):
        if phrase := tuple(split_words(quoted)):
            yield _Part(phrase, is_quoted=True)
        for unspaced, run in groupby(split_words(bare), lambda word: bool(is_unspaced(word))):
            phrase = tuple(run)
            if unspaced:
                words = segment("".join(phrase[:_MAX_UNSPACED_RUN]), reader)
                yield from [_Part(tuple(word)) for word in words] or [_Part(phrase, is_small=True)]
            elif CLITIC.search(bare) and phrase == tuple(split_words(bare)):
                rest = tuple(split_words(CLITIC.sub(" ", bare)))
                yield _Part(rest, with_clitics=phrase) if rest else _Part(phrase, is_small=True)
            else:
                yield _Part(phrase)


def _mark_small(parts: list[_Part], text: str, reader: Reader) -> list[_Part]:
    """A query of nothing but small words is about them."""
    words = {fold(part.phrase[0]) for part in parts if len(part.phrase) == 1 and not part.is_quoted}
    if len(parts) <= _FEW_WORDS or not text.isupper():
        words -= {word.lower() for word in re.findall(r"\b[A-Z]{2,}\b", text)}
    if len(parts) == 2:
        words -= KEYWORDS
    small: frozenset[str] = frozenset()
    for stemmer, size in sorted(reader.stemmers.items(), key=lambda pair: -pair[1]):
        found = SMALL_WORDS.get(stemmer, frozenset()) & words
        if len(found) > max(len(small), size < reader.size * _MAJOR_LANGUAGE_SHARE):
            small = found
    marked = [
        replace(part, is_small=True)
        if not part.is_quoted and len(part.phrase) == 1 and fold(part.phrase[0]) in small
        else part
        for part in parts
    ]
    if all(part.is_small for part in marked):
        return [replace(part, is_small=False) for part in parts]
    return marked


def _joined(parts: Sequence[_Part], reader: Reader) -> dict[Phrase, list[Spelling]]:
    """`foreign key` is satisfied by ForeignKey, `log in` by login, and `version 2.1` by v2.1."""
    pairs = [
        (first.phrase, second.phrase)
        for first, second in pairwise(parts[:MAX_TERMS])
        if not (first.is_small or first.is_quoted or second.is_quoted)
        and len(first.phrase) == 1
        and (second.phrase[0].isdigit() or len(second.phrase) == 1 < len(second.phrase[0]))
        and not (first.phrase[0].isdigit() or is_unspaced(first.phrase[0]))
    ]
    phrases = [
        (("v" if first == "version" else first) + second[0], *second[1:])
        for (first,), second in pairs
    ]
    found: dict[Phrase, list[Spelling]] = {}
    for pair, phrase, count in zip(pairs, phrases, reader.counts(phrases), strict=True):
        for half in pair if count else ():
            found.setdefault(half, []).append(Spelling(phrase, count, Relation.RESPACED))
    return found
