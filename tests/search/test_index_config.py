import pytest

from scrapy_htmlplain.search import IndexingError, open_index
from scrapy_htmlplain.search.config import read_index_settings


@pytest.mark.parametrize(
    "name", ["HTMLPLAIN_INDEX_PASWORD", "HTMLPLAIN_INDEXES", "HTMLPLAIN_INDEX_user"]
)
def test_a_misspelt_name_is_refused_wherever_it_is_given(name, monkeypatch):
    with pytest.raises(IndexingError, match=f"unknown setting {name}; choose from .*_PASSWORD"):
        read_index_settings({name: "secret"})
    monkeypatch.setenv(name, "secret")
    with pytest.raises(IndexingError, match=f"unknown environment variable {name}") as refusal:
        open_index("site.db", create=True)
    assert "secret" not in str(refusal.value)


def test_a_setting_wins_over_the_environment(monkeypatch):
    monkeypatch.setenv("HTMLPLAIN_INDEX_USER", "outer")
    monkeypatch.setenv("HTMLPLAIN_INDEX_BATCH_CHUNKS", "5")
    settings = {"HTMLPLAIN_INDEX": "site.db", "HTMLPLAIN_INDEX_USER": "inner", "OTHER": 1}
    assert read_index_settings(settings) == {"user": "inner", "batch_chunks": 5}
