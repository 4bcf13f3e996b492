"""Reads people's names, and the labels such as "written by" that announce them."""

import re
from typing import Final

from mypy_extensions import i64


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# "Door" and "par" mean "by" only on pages in their own language.
_BY: Final = {
    "de": "von", "fr": "par", "es": "por", "pt": "por", "nl": "door", "it": "di", "sv": "av",
    "no": "av", "nb": "av", "da": "af", "id": "oleh", "pl": "przez",
}  # fmt: skip
_WRITTEN: Final = _words("""
    written posted published words story text article started created submitted authored post
    this was originally discussion thread
    geschrieben écrit publié rédigé escrito publicado geschreven scritto skrivet skrevet
""")
_AUTHOR: Final = _words("""
    author authors author(s) starter auteur autor autora autorin autore yazar автор
    作者 著者 筆者 记者 記者 撰文 작성자
""")
_JOINERS: Final = _words("and & und et y e en och og и")
_PARTICLES: Final = _words("al bin da de del della den der di do dos du la le the van von")
_AFTER_NAMES: Final = _words("""
    on in at for from am le el em op il updated published posted last | · • - – — / »
""")
_NOT_NAMES: Final = _words("""
    about admin administrator ago all anonymous article articles author authors bio blog by
    comment comments contact contents contributor contributors copy date edited email facebook
    follow followers home how instagram join learn link linkedin log login member min minutes
    more new next of offline online our post posts print profile read reply reviewed search
    share shop sign store subscribe table twitter unknown updated published posted us user view
    what why writer written you your mon tue wed thu fri sat sun monday tuesday wednesday
    thursday friday saturday sunday
""")
_JOBS: Final = _words("""
    writer editor journalist reporter correspondent columnist contributor manager engineer
    specialist expert analyst strategist marketer founder co-founder director
""")
_OTHER_ROLE: Final = re.compile(
    r"(?:review|edit|check|photo|imag|illustrat|power|trust|sponsor|sort|filter|shop|translat|approv"
    r"|verif|research|sold|design|host)\w*(?: \w+)? by:?$|(?:editor|reviewer):?$"
)
_MOST_WORDS: Final = 5


def split_words(text: str) -> list[str]:
    return text.replace("：", ": ").split()


def label_end(words: list[str], language: str) -> i64:
    """The index of the word after a label, or 0 if there is none."""
    by = _BY.get(language[:2].lower(), "by")
    may_be_label = True  # not in "a patch written by"
    for index, given in enumerate(words):
        word = given.lower().rstrip(":")
        if word in ("by", by) and may_be_label:
            return index + 1
        if word in _AUTHOR and (given.endswith(":") or index == len(words) - 1):
            return index + 1
        may_be_label = not word[-1:].isalpha() or (may_be_label and word in _WRITTEN)
    return 0


def is_other_role(label: list[str]) -> bool:
    """Whether some words announce an editor, a photographer or the like."""
    if not label or not label[-1].lower().rstrip(":").endswith(("by", "editor", "reviewer")):
        return False
    return _OTHER_ROLE.search(" ".join(label[-3:]).lower()) is not None


def has_job_title(text: str) -> bool:
    return not _JOBS.isdisjoint(text.lower().split())


def is_placeholder(name: str) -> bool:
    """Whether a declared author is an address, a number or a word such as "admin"."""
    return "/" in name or "@" in name or name.isdigit() or name.lower() in _NOT_NAMES


def is_joiner(text: str) -> bool:
    return text == "," or text.lstrip(", ") in _JOINERS


def leading_names(words: list[str], is_expected: bool) -> str:
    """The names that some words start with; empty if they read like anything else.

    Where a name is expected, it can also be a handle such as `ann_42`.
    """
    is_list = not _JOINERS.isdisjoint(words)
    length: i64 = 0  # of the current name
    end: i64 = 0
    for word in words:
        lower = word.lower()
        if end and (lower.rstrip(":") in _AFTER_NAMES or word[0] in "(（0123456789"):
            break
        end += 1
        length += 1
        if word in _JOINERS and end > 1:
            length = 0
            continue
        is_common = lower.strip(".,") in _NOT_NAMES and (length == 1 or not is_expected)
        if is_common or length > _MOST_WORDS or word[-1] in "?!:" or "/" in word:
            return ""
        is_capital = word[0].isalpha() and not word[0].islower()
        is_handle = is_expected and end == 1 and word[0].isalnum() and not word.isdigit()
        if not (is_capital or is_handle or word in _PARTICLES):
            return ""
        if word.endswith(","):
            if not is_list:
                break
            length = 0
    names = " ".join(words[:end]).rstrip(",")
    return names.rstrip(".") if end and len(words[end - 1]) > 4 else names  # but keep "Jr."
