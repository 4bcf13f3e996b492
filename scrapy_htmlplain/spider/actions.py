"""Tells links that do something, such as logging out or deleting, from pages about those things.

Some addresses leave no doubt. For the rest, the link and the page that it is on decide.
"""

import re
from itertools import pairwise
from typing import Final

from scrapy_htmlplain.spider.addresses import Address

_LOG_OUT: Final = (
    r"(?:\w+:)?(?:user|my|do|wp)?[-_ ]?(?:log|sign)[-_ ]?(?:me )?(?:out|off)|end[-_ ]?session"
    r"|abmelden|ausloggen|(?:se )?d[ée]connecter|d[ée]connexion|cerrar[-_ ]sesi[oó]n|uitloggen"
    r"|logga[-_ ]ut|wyloguj(?: się)?|выйти|ログアウト|退出登录|登出|로그아웃"
)
_ORDER: Final = (
    r"unsub(?:scribe)?|abbestellen|add[-_ ]?to[-_ ]?(?:cart|basket|bag|wish[-_ ]?list|compare)"
    r"|in den warenkorb|ajouter au panier|añadir al carrito|(?:empty|clear)[-_ ]?(?:cart|basket)"
    r"|mark[-_ ]?(?:all[-_ ]?)?(?:as[-_ ]?)?read|(?:delete|remove)[-_](?:item|account|post|comment)"
)
_CHANGE: Final = (
    r"del(?:ete)?|remove|destroy|trash|purge|cancel|revoke|revert|rollback|approve|reject"
    r"|(?:up|down)?vote|(?:un)?(?:watch|follow|like|subscribe)|löschen|supprimer|eliminar|удалить"
)
_IS_LOG_OUT: Final = re.compile(rf"(?:{_LOG_OUT})(?:\.html?)?")
_IS_ORDER: Final = re.compile(_ORDER)
_IS_CHANGE: Final = re.compile(_CHANGE)
# `/watch?v=7` and `/follow/7` may well be pages.
_IS_REMOVAL: Final = re.compile(r"del(?:ete)?|remove|destroy|trash|purge|revoke|löschen|supprimer")
_IS_ANY_ACTION: Final = re.compile(f"{_LOG_OUT}|{_ORDER}|{_CHANGE}")
_NAMES_AN_ACTION: Final = re.compile(rf"(?<![^\W_])(?:{_LOG_OUT}|{_ORDER}|{_CHANGE}|cart|nonce)")
# A link needs a token against forgery only if it changes something.
_TOKEN_PARAMETER: Final = re.compile(r"_?(?:wp)?nonce|_?[cx]srf\w*|authenticity_token|sesskey")
_ACCOUNT_FOLDER: Final = re.compile(
    r"(?:my-?)?accounts?|users?|members?|customer|o?auth2?|sessions?|sso|admin"
)
_CARTS: Final = ("cart", "basket", "bag", "wishlist")
_IS_LOG_IN: Final = re.compile(
    r"(?:\w+:)?(?:user|wp)?[-_]?(?:(?:log|sign)[-_]?(?:in|on|up)|create[-_]?account"
    r"|(?:lost|forgot|reset)[-_]?password|password[-_]?reset)|einloggen"
)

#: The markup by which frameworks turn a link into a POST or a DELETE, or ask before following it.
ACTING_MARKUP: Final = (
    "a[data-method]:not([data-method=get]), a[data-turbo-method]:not([data-turbo-method=get]), "
    "a[data-confirm], a[data-turbo-confirm], a[hx-post], a[hx-delete], a[onclick*='confirm(']"
)


def surely_acts(address: Address) -> bool:
    if any(map(_IS_ANY_ACTION.fullmatch, address.verbs)):
        return True
    for name, value in address.parameters:
        if _TOKEN_PARAMETER.fullmatch(name) or _IS_LOG_OUT.fullmatch(name):
            return True
        if _IS_ORDER.fullmatch(name) or _IS_REMOVAL.fullmatch(name):
            return True
        if (name == "page" or ":" in value) and _IS_LOG_OUT.fullmatch(value):
            return True
    if address.is_in_a_manual:
        return False
    *folders, name = address.segments or ("",)
    if _IS_LOG_OUT.fullmatch(name):
        return not folders or ":" in name or bool(_ACCOUNT_FOLDER.fullmatch(folders[-1]))
    return bool(address.parameters and (_IS_ORDER.fullmatch(name) or _IS_REMOVAL.fullmatch(name)))


def seems_to_act(address: Address, label: str, has_session: bool) -> bool:
    """For a link on a page that a program made. `label` is the link's text."""
    label = label.casefold().strip(" []()«»→!")
    says_log_out = bool(_IS_LOG_OUT.fullmatch(label))
    if address.is_in_a_manual:
        # A private manual's own "Log out" is in the manual's folder too.
        return (has_session and says_log_out and len(address.segments) <= 2) or (
            address.has_on_a_record(_IS_REMOVAL) and bool(_IS_REMOVAL.fullmatch(label))
        )
    segments, name = address.segments, address.name
    if (says_log_out and (segments or address.parameters)) or _IS_LOG_OUT.fullmatch(name):
        return True
    if _IS_ORDER.fullmatch(label) and (address.parameters or name.isdecimal()):
        return True
    if any(map(_IS_ORDER.fullmatch, segments[-2:])) or address.has_on_a_record(_IS_REMOVAL):
        return True
    if any(a in _CARTS and b in ("add", "remove", "clear") for a, b in pairwise(segments)):
        return True
    if len(segments) > 2 and address.has_on_a_record(_IS_CHANGE) and _IS_CHANGE.fullmatch(name):
        return True
    is_short = len(label.split()) <= 2
    if _IS_REMOVAL.fullmatch(name) and is_short:
        return True
    return bool(_IS_REMOVAL.fullmatch(label) and address.parameters)


def names_an_action(pattern: str) -> bool:
    """Whether whoever wrote this URL pattern meant links that act."""
    return bool(_NAMES_AN_ACTION.search(pattern.lower()))


def is_login(address: Address) -> bool:
    """Whether it is the address of a form for logging in or for making an account."""
    titles = [value for name, value in address.parameters if name == "title" and ":" in value]
    if any(map(_IS_LOG_IN.fullmatch, [*address.verbs, *titles])) or "register" in address.verbs:
        return True
    return not address.is_in_a_manual and bool(_IS_LOG_IN.fullmatch(address.name))


def asks_to_log_in(address: Address) -> bool:
    """For a redirect's target, which may also be a single sign-on service on another host."""
    names = {name for name, _ in address.parameters}
    is_single_sign_on = "samlrequest" in names or {"client_id", "response_type"} <= names
    return is_single_sign_on or is_login(address)
