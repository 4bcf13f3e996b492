"""Reads people's names, and the labels such as "written by" that announce them."""

import re
from typing import Final

from mypy_extensions import i64

from .wording import word_set

_BY: Final = word_set("by von oleh przez")
# "Door" and "par" are English words too, so they count only where the page's language has them.
_BY_IN: Final = {
    "de": "vom", "fr": "par", "es": "por", "pt": "por", "nl": "door", "it": "di", "sv": "av",
    "no": "av", "nb": "av", "da": "af", "ca": "per", "ro": "de",
}  # fmt: skip
# What may stand before "by" in a label.
_WRITTEN: Final = word_set("""
    written posted published words story text article started created submitted authored post
    this was originally discussion thread on at am pm
    geschrieben verfasst erstellt veröffentlicht gepostet publiziert ein eine artikel beitrag
    gastbeitrag bericht kommentar gastkommentar kolumne analyse rezension reportage essay interview
    eingestellt aufgezeichnet um uhr
    écrit publié rédigé posté le escrito publicado geschreven geplaatst scritto skrivet skrevet
    ditulis
""")
_AUTHOR: Final = word_set("""
    author authors starter auteur auteurs autor autora autores autoren autorin autorinnen autore
    verfasser verfasserin forfatter penulis yazar автор 作者 著者 筆者 记者 記者 撰文 작성자
""")
_OTHER_FORMS: Final = re.compile(r"[/(*:].*")  # "Author(s)", "Autor/in"
_AUTHOR_BEFORE_COLON: Final = word_set("text texte texto tekst testo reporter writer 文")
_IN_TIMES: Final = word_set("am pm at um uhr")
_JOINERS: Final = word_set("and & und et y e en och og и")
_PARTICLES: Final = word_set("al bin da de del della den der di do dos du la le the van von zu")
_AFTER_NAMES: Final = word_set("""
    on in at for from am um vom aus le el em op il updated published posted last veröffentlicht
    aktualisiert | · • - – — / // » @
""")
_ARTICLES: Final = word_set("a an the")
_NOT_NAMES: Final = word_set("""
    about account admin administrator ago all anonymous article articles author authors bio blog by
    comment comments contact contents contributor contributors copy date edited email facebook
    follow followers home how instagram join learn link linkedin log login member min minutes
    more my new next of offline online our post posts print profile publisher read reply reviewed
    search share shop sign store subscribe table twitter undefined unknown updated published posted
    us user view webmaster what why writer written you your mon tue wed thu fri sat sun monday
    tuesday wednesday thursday friday saturday sunday
    alle anónimo artikel autor autorin datum die drucken e-mail ein eine foto kommentar
    kommentare kontakt lesezeit mehr startseite teilen uhr über veröffentlicht
""")
_JOBS: Final = word_set("""
    writer editor journalist reporter correspondent columnist contributor manager engineer
    specialist expert analyst strategist marketer founder co-founder director
    redakteur redakteurin journalistin korrespondent korrespondentin journaliste periodista
""")
_OTHER_ROLE: Final = re.compile(
    r"(?:review|edit|check|photo|imag|illustrat|power|trust|sponsor|sort|filter|shop|translat|approv"
    r"|verif|research|sold|design|host)\w*(?: \w+)? by:?$|(?:editor|reviewer):?$"
)
_COMPANY: Final = re.compile(
    r"\b(?:GmbH|AG|KG|Inc|Ltd|LLC|Corp|e\. ?V|S\.A|Media|Group|Online|Universit\w+|Institut\w*)\b"
    r"|\w\.(?:com|org|net|info|[a-z]{2})\b"
)
_SECTION_NUMBER: Final = re.compile(r"\w{1,2}\.\d")
_BETWEEN_NAMES: Final = re.compile(rf",? (?:{'|'.join(sorted(_JOINERS))}) |[,;] ")

_MOST_WORDS: Final = 5  # in a name
_LONGEST_UNSPACED: Final = 12  # characters in a Chinese, Japanese or Korean name
_LONGEST_ABBREVIATION: Final = 4  # with its full stop, as in "Jr."
_FIRST_UNSPACED: Final = "\u3040"


def split_words(text: str) -> list[str]:
    return text.replace("：", ": ").replace(" :", ":").split()


def label_end(words: list[str], language: str) -> i64:
    """The index of the word after a label, or 0 if there is none."""
    local_by = _BY_IN.get(language[:2].lower(), "by")
    may_be_label = True  # not in "a patch written by"
    for index, given in enumerate(words):
        word = given.lower().rstrip(":")
        has_colon = given.endswith(":")
        if may_be_label and (word in _BY or word == local_by):
            return index + 1
        if (has_colon or index == len(words) - 1) and is_author_word(word):
            return index + 1
        if word in _AUTHOR_BEFORE_COLON and has_colon and may_be_label:
            return index + 1
        may_be_label = not word[-1:].isalpha() or (may_be_label and word in _WRITTEN)
    return 0


def is_author_word(word: str) -> bool:
    lower = word.lower()
    return (lower if lower.isalpha() else _OTHER_FORMS.sub("", lower)) in _AUTHOR


def after_date(words: list[str]) -> list[str]:
    """The words less a leading date and time, as in `0 10:30 | Ann Lee`."""
    for index, word in enumerate(words):
        if word[0].isalpha() and word.lower().rstrip(",") not in _IN_TIMES:
            return words[index:]
    return []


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


def is_company(name: str) -> bool:
    return _COMPANY.search(name) is not None


def is_full_name(name: str) -> bool:
    """Two or three words with capitals, or a name in a script that has no spaces."""
    words = [word for word in name.split() if word not in _PARTICLES]
    if len(words) == 1:
        return name >= _FIRST_UNSPACED
    return len(words) in (2, 3) and all(_is_capitalised(word) for word in words)


def _is_capitalised(word: str) -> bool:
    return word[0].isalpha() and not word[0].islower()


def is_joiner(text: str) -> bool:
    return text == "," or text.lstrip(", ") in _JOINERS


def listed(given: list[str], language: str) -> str:
    """Names joined by commas, without labels or repeats. "Marks and Spencer" stays one name."""
    names: list[str] = []
    for value in [value.strip(", ") for value in given]:
        words = split_words(value)
        if len(words) > 2 and label_end(words[:1], language):
            value = " ".join(words[1:])
        parts: list[str] = _BETWEEN_NAMES.split(value)
        names += parts if len(parts) > 1 and all(map(is_full_name, parts[:2])) else [value]
    return ", ".join(filter(None, dict.fromkeys(names)))


def leading_names(words: list[str], is_expected: bool) -> str:
    """The names that some words start with; empty if they read like anything else.

    Where a name is expected, it can also be a handle such as `ann_42`.
    """
    is_list = not _JOINERS.isdisjoint(words)
    length: i64 = 0  # of the current name
    end: i64 = 0
    for word in words:
        lower = word.lower()
        is_surname = word.istitle() and lower in _PARTICLES
        if end and (
            (lower.rstrip(":") in _AFTER_NAMES and not is_surname) or word[0] in "(（0123456789"
        ):
            break
        if length > 1 and word.endswith(":"):  # the next label, as in "Ann Lee Photo: Bo Chen"
            break
        end += 1
        length += 1
        if word in _JOINERS and end > 1:
            length = 0
            continue
        is_common = lower.strip(".,") in _NOT_NAMES and (length == 1 or not is_expected)
        is_sentence = word >= _FIRST_UNSPACED and len(word) > _LONGEST_UNSPACED
        if (
            is_common
            or is_sentence
            or length > _MOST_WORDS
            or word[-1] in "?!:。"
            or "/" in word
            or "()" in word
        ):
            return ""
        if "." in word and _SECTION_NUMBER.match(word):
            return ""
        is_handle = is_expected and end == 1 and word[0].isalnum() and not word.isdigit()
        if not (_is_capitalised(word) or is_handle or word in _PARTICLES):
            return ""
        if word.endswith(","):
            if not is_list:
                break
            length = 0
    names = " ".join(words[:end]).rstrip(",")
    if names.lower() in _ARTICLES:
        return ""
    return names.rstrip(".") if end and len(words[end - 1]) > _LONGEST_ABBREVIATION else names
