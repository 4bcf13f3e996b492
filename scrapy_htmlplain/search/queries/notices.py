"""Tells the reader what was searched for besides what they typed, as the pages spell it."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Final

from scrapy_htmlplain.search.analysis.fields import fields_of, title_words
from scrapy_htmlplain.search.analysis.stemming import stemmer_for
from scrapy_htmlplain.search.analysis.tokenizer import join_words, split_words
from scrapy_htmlplain.search.engine import Hit, Results
from scrapy_htmlplain.search.queries.matching import has_phrase
from scrapy_htmlplain.search.queries.reader import Candidate, Phrase, Relation, Term
from scrapy_htmlplain.search.queries.understanding import Query, places_of, with_changes

_MOST_TEXTS_READ: Final = 6
_WITHIN_SENTENCE: Final = re.compile(r"[a-zà-ÿ,] $")


def results_for(query: Query, hits: list[Hit], has_more: bool, best: list[Candidate]) -> Results:
    """`best` are the first pages of all, so that each page of results says the same."""
    changes: dict[Phrase, str] = {}
    also: list[str] = []
    for term in query.terms:
        guesses = term.guesses
        if meant := term.replacement or _shown_instead(term, guesses, best):
            changes[term.typed] = _spelled(meant, best) or join_words(meant)
        also += filter(None, (_spelled(guess, best) for guess in guesses if guess != meant))
    missing = [
        query.text[start:end]
        for phrase in query.missing
        for start, end in places_of(phrase, query.text)[:1]
    ]
    corrected = with_changes(query.text, changes) if changes else None
    return Results(hits, corrected, has_more, also, missing)


def _shown_instead(term: Term, guesses: list[Phrase], best: list[Candidate]) -> Phrase | None:
    """For a word that the index has: the guess, if that is what the first page answers."""
    if not (guesses and best):
        return None
    fields = fields_of(title_words(best[0].title), best[0].chunks[0])
    is_typo = any(each.relation is Relation.MENDED for each in term.spellings)
    # A typo in a page's text proves nothing, but a heading or an anchor names something.
    if any(has_phrase(words, term.typed) for words in (fields[:3] if is_typo else fields)):
        return None
    shown = (guess for guess in guesses if any(has_phrase(words, guess) for words in fields))
    return next(shown, guesses[0] if is_typo else None)


def _spelled(phrase: Phrase, pages: Sequence[Candidate]) -> str | None:
    """With its accents and signs, and without a capital that only starts a sentence or a title."""
    within_sentence, elsewhere = None, None
    for page, text in islice(_texts_with(phrase, pages), _MOST_TEXTS_READ):
        for start, end in places_of(phrase, text):
            form = text[start:end]
            has_inner_capital = not form.isupper() and form[1:] != form[1:].lower()
            if form.islower() or has_inner_capital:
                return form
            if _WITHIN_SENTENCE.search(text[:start][-2:]):
                within_sentence = within_sentence or form
            may_be_noun = stemmer_for(page.language) == "german" and not form.isupper()
            elsewhere = elsewhere or (form if may_be_noun else form.lower())
    return within_sentence or elsewhere


def _texts_with(phrase: Phrase, pages: Sequence[Candidate]) -> Iterator[tuple[Candidate, str]]:
    texts = [(page, chunk["text"]) for page in pages for chunk in page.chunks]
    # Titles and headings have capitals that say nothing of the spelling.
    names = [(page, name) for page in pages for name in [page.title, *page.chunks[0]["headings"]]]
    for page, text in texts + [(page, "\n".join(name.split())) for page, name in names if name]:
        if has_phrase(split_words(text), phrase):
            yield page, text
