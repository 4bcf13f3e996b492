import sys

import pytest

from scrapy_htmlplain import language
from scrapy_htmlplain.language import (
    identify_language,
    known_languages,
    language_code,
    likely_language,
)

TEXTS = {
    "en": "The ferry leaves at dawn, and the crossing to the island takes about two hours.",
    "de": "Die Fähre legt im Morgengrauen ab, und die Überfahrt zur Insel dauert zwei Stunden.",
    "fr": "Le bac part à l’aube, et la traversée jusqu’à l’île dure environ deux heures.",
    "es": "El transbordador sale al amanecer y la travesía hasta la isla dura unas dos horas.",
    "pl": "Prom odpływa o świcie, a przeprawa na wyspę trwa około dwóch godzin.",
    "ru": "Паром отходит на рассвете, а переправа на остров занимает около двух часов.",
    "ar": "تغادر العبارة عند الفجر، وتستغرق الرحلة إلى الجزيرة نحو ساعتين.",
    "zh": "渡轮在黎明时分出发，到岛上大约需要两个小时。",
    "ja": "フェリーは夜明けに出発し、島までおよそ二時間かかります。",
    "ko": "여객선은 새벽에 출발하며 섬까지 약 두 시간이 걸립니다.",
}


@pytest.mark.parametrize("code", TEXTS)
@pytest.mark.parametrize("declared", [None, "en-US"])
def test_the_text_decides(code, declared):
    assert identify_language(TEXTS[code], declared) == code
    assert likely_language(TEXTS[code], declared) == code
    assert code in known_languages()


@pytest.mark.parametrize("text", ["", "Hello world", "你好", "12.5 | 2024-01-05 | 41% " * 50])
def test_too_little_text_has_no_language(text):
    assert identify_language(text, "en") is None


def test_an_opening_quotation_does_not_decide():
    assert identify_language(TEXTS["en"] * 20 + TEXTS["de"] * 100) == "de"


@pytest.mark.parametrize(
    ("tag", "code"),
    [(" pt_BR", "pt"), ("nb-NO", "no"), ("ZH-Hant", "zh"), ("english", None), (None, None)],
)
def test_a_tag_gives_its_code(tag, code):
    assert language_code(tag) == code


@pytest.fixture
def no_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "py3langid", None)
    monkeypatch.setitem(sys.modules, "py3langid.langid", None)
    for name in ("_model", "_has_model"):
        monkeypatch.setattr(language, name, getattr(language, name).__wrapped__)


def test_without_the_extra_only_the_cheap_answer_is_given(no_extra):
    with pytest.raises(ImportError, match=r"scrapy-htmlplain\[language\]"):
        identify_language("")
    assert likely_language(TEXTS["en"], None) == "en"
    assert likely_language(TEXTS["de"], "de-AT") == "de"
    assert likely_language(TEXTS["de"], None) is None
