"""Decides which terms a query asks for. Anything is a valid query, and nothing is an operator."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from typing import Final

from scrapy_htmlplain.search.analysis.small_words import CLITIC, KEYWORDS, SMALL_WORDS
from scrapy_htmlplain.search.analysis.tokenizer import fold, is_unspaced, placed_words, split_words
from scrapy_htmlplain.search.queries.reader import Phrase, Reader, Term
from scrapy_htmlplain.search.queries.segmenting import segment
from scrapy_htmlplain.search.queries.spelling import completions, mended

# These keep a pasted page quick, and within what engines accept as one query.
_MAX_CHARS: Final = 1000
_MAX_TERMS: Final = 32
_MAX_UNSPACED_RUN: Final = 64
_MAX_MENDED: Final = 3

_QUOTED_OR_BARE: Final = re.compile(r'["“”„「]([^"“”„「」]*)["“”」]|([^\s"“”„「」，、。；]+)')
# In a query this short, capitals are SQL or a name: NOT NULL, WHO report.
_FEW_WORDS: Final = 3
# A language with less of the index must show two small words, or "os" would be Portuguese.
_MAJOR_LANGUAGE_SHARE: Final = 0.2
# A last word that the index has is completed too if it is this rare, and a completion is not.
_RARE_COUNT, _COMMONER_BY = 3, 10


@dataclass(frozen=True, slots=True)
class Query:
    terms: list[Term]  # Those that the index has, in the order typed.
    words: list[str]  # All of it, small words too, after mending.
    corrected: str | None  # The text after mending, if that changed it.
    meaning: str  # The text to embed. Empty if quotes ask for exact words.
    is_fully_known: bool  # False if a term is on no page, so that no page has them all.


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
    wanted = list(dict.fromkeys(part for part in parts if not part.is_small))[:_MAX_TERMS]
    joined = _joined(parts, reader)
    terms: list[Term] = []
    changes: dict[str, str] = {}
    mends_left = _MAX_MENDED
    for part, count in zip(wanted, reader.counts([part.phrase for part in wanted]), strict=True):
        found = [(part.phrase, count)] * bool(count) + joined.get(part.phrase, [])
        is_known = bool(found)
        is_fixed = part.is_quoted or is_unspaced(part.phrase[-1])
        if not (is_fixed or all(map(is_real_word, part.phrase))):
            if part == parts[-1] and count <= _RARE_COUNT:
                more = completions(part.phrase, reader)
                found += [pair for pair in more if pair[1] >= count * _COMMONER_BY]
            if not found and mends_left:
                mends_left -= 1
                found = _mend(part.phrase, reader)
        if found and not is_known:
            changes |= {a: b for a, b in zip(part.phrase, found[0][0], strict=True) if a != b}
        if found or is_fixed or len(part.phrase) == 1:
            phrases = filter(None, [*(phrase for phrase, _ in found), part.with_clitics])
            terms.append(Term(tuple(phrases), sum(count for _, count in found), part.is_quoted))
        else:
            terms += _apart(part.phrase, reader)
    lacks_quote = any(term.is_quoted and not term.count for term in terms)
    corrected = _with_changes(text, changes) if changes and not lacks_quote else None
    return Query(
        terms=[] if lacks_quote else [term for term in terms if term.count][:_MAX_TERMS],
        words=split_words(corrected or text),
        corrected=corrected,
        meaning=(corrected or text) if parts and not any(p.is_quoted for p in parts) else "",
        is_fully_known=all(term.count for term in terms),
    )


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


def _joined(parts: Sequence[_Part], reader: Reader) -> dict[Phrase, list[tuple[Phrase, int]]]:
    """`foreign key` is satisfied by ForeignKey, and `log in` by login."""
    pairs = [
        (first.phrase, second.phrase)
        for first, second in pairwise(parts[:_MAX_TERMS])
        if not (first.is_small or first.is_quoted or second.is_quoted)
        and len(first.phrase) == len(second.phrase) == 1
        and len(first.phrase[0]) > 1 < len(second.phrase[0])
    ]
    words = [(first[0] + second[0],) for first, second in pairs]
    found: dict[Phrase, list[tuple[Phrase, int]]] = {}
    for pair, word, count in zip(pairs, words, reader.counts(words), strict=True):
        for half in pair if count else ():
            found.setdefault(half, []).append((word, count))
    return found


def _mend(phrase: Phrase, reader: Reader) -> list[tuple[Phrase, int]]:
    counts = reader.counts([(word,) for word in phrase[:_MAX_TERMS]])
    return mended(phrase, counts.index(0), reader) if 0 in counts else []


def _apart(phrase: Phrase, reader: Reader) -> list[Term]:
    """For a name such as `Model.objects.create` that no page spells out in a row."""
    words = [(word,) for word in dict.fromkeys(phrase[:_MAX_TERMS])]
    return [Term((word,), count) for word, count in zip(words, reader.counts(words), strict=True)]


def _with_changes(text: str, changes: dict[str, str]) -> str:
    for word, start, end in reversed(list(placed_words(text))):
        if word in changes:
            text = text[:start] + changes[word] + text[end:]
    return text
