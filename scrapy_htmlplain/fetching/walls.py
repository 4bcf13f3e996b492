"""Tells a page from what a server shows in its place with status 200.

A wall has little to read, and says what it is in its headline or proves it by its markup. Either
alone is not enough: an article may be titled "Log in", and a short page may have a login box.
"""

import re
from enum import Enum
from typing import Final
from urllib.parse import unquote, urlsplit

from scrapy.http import Response

from scrapy_htmlplain import Document
from scrapy_htmlplain.fetching import wall_phrases as phrases

# In bytes of main text, since a character of Chinese says as much as three of English.
_LONGEST_WALL: Final = 1200
_LONGEST_NOTICE: Final = 400
_LONGEST_CAPTION: Final = 40

_CHALLENGE_HEADERS: Final = (b"Cf-Mitigated", b"X-Amzn-Waf-Action", b"X-Vercel-Mitigated")
# What only a vendor's challenge page has. Their scripts also run on ordinary pages.
_CHALLENGE_MARKUP: Final = (
    "#challenge-form, #challenge-error-text, #challenge-running, #cf-please-wait, #px-captcha, "
    "#anubis_challenge, #sec-if-cpt-container, iframe[src*='_Incapsula_Resource'], "
    "iframe[src*='captcha-delivery.com'], script[src*='captcha-delivery.com']"
)
_ACTIVE_PARTS: Final = "script, form, iframe, meta[http-equiv]"
_PASSWORD: Final = "input[type=password]"
_ACCOUNT_NAME: Final = "input[type=email], input[autocomplete*=username]"
_SURROUNDINGS: Final = (
    "aside, nav, header, footer, dialog, [hidden], [role=dialog], [class*=sidebar], [id*=sidebar], "
    "[class*=modal], [class*=dropdown], [class*=popup], [class*=widget], "
    "[style*='display:none'], [style*='display: none']"
)
_OWN_PASSWORD: Final = f"{_PASSWORD}:not(:is({_SURROUNDINGS}) *)"
_SEPARATOR: Final = re.compile(r"\s[-\u2010-\u2015|:·•»«‹›/]+\s|[|:\uff5c\uff1a\n]|[.!?。\uff01]\s")
_NOT_A_WORD: Final = re.compile(r"[\W_]+")


class Wall(Enum):
    """The values complete "the server sent ..."."""

    LOGIN = "a login form"
    CHALLENGE = "a bot challenge"
    NOT_FOUND = 'a "not found" page'


def wall_of(response: Response, document: Document) -> Wall | None:
    """What stands in the place of the page that was asked for, if anything does."""
    if any(name in response.headers for name in _CHALLENGE_HEADERS):
        return Wall.CHALLENGE
    if "html" not in document.content_type:
        return None
    text = document.text(main=True)
    if len(text) > _LONGEST_WALL or len(text.encode()) > _LONGEST_WALL:
        return None
    page = _ShortPage(response, document, text)
    if page.is_challenge():
        return Wall.CHALLENGE
    if page.is_login():
        return Wall.LOGIN
    return Wall.NOT_FOUND if page.is_not_found() else None


class _ShortPage:
    def __init__(self, response: Response, document: Document, text: str) -> None:
        self._document = document
        self._words = _words(text)
        self._is_notice = len(text.encode()) <= _LONGEST_NOTICE
        headlines = f"{document.title() or ''}\n{document.text(include='h1')}"
        self._headlines = {_words(part) for part in _SEPARATOR.split(headlines)} - {""}
        parts = urlsplit(response.url)
        self._address = _words(unquote(f"{parts.path} {parts.query} {parts.fragment}"))
        request = response.request
        self._was_redirected = bool(request and request.meta.get("redirect_urls"))

    def is_challenge(self) -> bool:
        if self._is_notice and self._has(_CHALLENGE_MARKUP):
            return True
        says_so = self._is_headed(phrases.CHALLENGE_HEADLINE)
        if not (says_so or phrases.CHALLENGE_SENTENCE.search(self._words)):
            return False
        is_proven = bool(phrases.CHALLENGE_WORD.search(self._words)) or not self._words
        is_enough = (is_proven or self._says_only_its_headline()) if says_so else self._is_notice
        return is_enough and self._has(_ACTIVE_PARTS) and not self._is_about_it("textarea")

    def is_login(self) -> bool:
        says_so = self._is_headed(phrases.LOGIN_HEADLINE)
        if not self._has(_PASSWORD):  # some ask for the name first, or send the visitor onward
            is_asking = says_so and (self._was_redirected or self._has(_ACCOUNT_NAME))
            return is_asking and self._is_notice and not self._has("pre")
        if not self._has(_OWN_PASSWORD):
            return says_so and self._is_notice and not self._has_text_beside_forms()
        if self._has("pre"):  # a manual's example of a form
            return False
        was_sent_here = self._was_redirected and phrases.LOGIN_ADDRESS.search(self._address)
        if says_so or was_sent_here:
            return True
        if self._is_notice and phrases.LOGIN_SENTENCE.search(self._words):
            return True
        if self._has("main img, article img, video") or self._document.needs_scripts():
            return False
        return not self._has_text_beside_forms()

    def is_not_found(self) -> bool:
        apologises = bool(phrases.NOT_FOUND_SENTENCE.search(self._words))
        if not self._is_headed(phrases.NOT_FOUND_HEADLINE):
            return apologises and self._is_notice and not self._is_about_it()
        if self._address.removesuffix(" html").rpartition(" ")[2] == "404" and apologises:
            return self._is_notice  # the site's error page, under its own address
        return (apologises or self._is_notice) and not self._is_about_it()

    def _is_headed(self, phrase: re.Pattern[str]) -> bool:
        return any(map(phrase.fullmatch, self._headlines))

    def _says_only_its_headline(self) -> bool:
        return self._words in self._headlines

    def _is_about_it(self, *signs: str) -> bool:
        """Whether it quotes or explains such a message, or has the address of its own headline."""
        if self._has("pre", "blockquote", "q", *signs):
            return True
        if self._was_redirected:
            return False
        address = f" {self._address} "
        is_named = any(f" {headline} " in address for headline in self._headlines)
        return is_named or bool(phrases.ERROR_ADDRESS.search(self._address))

    def _has_text_beside_forms(self) -> bool:
        rest = self._document.text(exclude=f"form, label, button, h1, a, {_SURROUNDINGS}")
        return len(_words(rest).encode()) > _LONGEST_CAPTION

    def _has(self, *selectors: str) -> bool:
        return bool(self._document.matching(", ".join(selectors)))


def _words(text: str) -> str:
    return _NOT_A_WORD.sub(" ", text.casefold()).strip()
