"""Search by meaning, with a real model."""

import json
import os
import shutil
import sys
from dataclasses import replace
from pathlib import Path

import numpy
import pytest
from support.indexes import names, page, sql, write

from scrapy_htmlplain.search import Engine, IndexConfig, IndexingError, Outcome, open_index
from scrapy_htmlplain.search.embedding import Embedder, embedded_chunks, load_embedder
from scrapy_htmlplain.search.models.files import locate

MODEL = "Xenova/all-MiniLM-L6-v2"
PAGES = [
    page("ferry", "The ferry leaves the harbour at nine.", "Tickets are sold on board."),
    page("bread", "Knead the dough and bake it for an hour."),
    page("doctor", "A physician treats fevers and coughs."),
    page("gather", "asyncio.gather() awaits several things."),
]


@pytest.fixture(scope="module", autouse=True)
def model_loads():
    try:
        load_embedder(MODEL)
    except IndexingError as error:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(str(error))


@pytest.fixture
def embed(monkeypatch):
    """Writes as `--embed` does. Later calls have no such option."""

    def write_with(location, *pages, model=MODEL):
        with monkeypatch.context() as patch:
            patch.setenv("HTMLPLAIN_INDEX_EMBED", str(model))
            return write(location, *pages)

    return write_with


@pytest.fixture
def embedded(monkeypatch):
    """The text of each chunk that the model is given."""
    texts, embed_chunk = [], Embedder.embed_chunk

    def noting(self, chunk):
        texts.append(chunk["text"])
        return embed_chunk(self, chunk)

    monkeypatch.setattr(Embedder, "embed_chunk", noting)
    return texts


@pytest.fixture
def knn_server(gateway):
    """The real server, with a stand-in for the k-NN plugin that it lacks: all are equally near."""

    def without_plugin(path, body, forward):
        if b"knn_score" in body:
            script = json.loads(body)["query"]["bool"]["must"]["nested"]["query"]["script_score"]
            assert len(script["script"]["params"]["query_value"]) == 384
        body = body.replace(b'"knn_vector","dimension":384', b'"float"')
        return forward(body.replace(b'"source":"knn_score","lang":"knn"', b'"source":"1"'))

    gateway.on_other = without_plugin
    return gateway.start().url


def folder_with_model(name):
    folder, weights = locate(MODEL, full_weights=True)
    Path(name).mkdir()
    for file in (folder / "tokenizer.json", weights):
        Path(name, file.name).symlink_to(file)
    return Path(name).resolve()


def test_search_needs_no_option_and_finds_other_words(embed):
    embed("site.db", *PAGES)
    with open_index("site.db") as index:
        assert names(index.search("when does my boat depart"))[0] == "ferry"
        assert index.search("where to buy a travel pass")[0].url.endswith("ferry#s1")
        assert names(index.search("sick with flu"))[0] == "doctor"
        assert [index.find(word).corrected for word in ("fake", "harbuor")] == [None, "harbour"]
        assert names(index.search("asyncio.gather")) == ["gather"]
        assert names(index.find("sick with flu", prefix="/b").hits) == []
        for nothing in ('"boat"', "zzzqqq", "", "?"):
            assert index.search(nothing) == []


@pytest.mark.parametrize("engine", ["sqlite", "opensearch"])
def test_only_new_chunks_are_embedded(engine, request, embed, embedded):
    location = "site.db" if engine == "sqlite" else request.getfixturevalue("knn_server")
    write(location, PAGES[1])
    embed(location, PAGES[0])
    assert embedded == [chunk["text"] for chunk in PAGES[1].chunks + PAGES[0].chunks]

    embedded.clear()
    edited = page("ferry", "Dogs travel free.", "The ferry leaves the harbour at nine.")
    assert write(location, edited, PAGES[1]) == [Outcome.WRITTEN, Outcome.UNCHANGED]
    assert embedded == ["Dogs travel free."]

    write(location, page("bread"))
    with open_index(location) as index:
        assert names(index.search("can I bring my puppy on the trip")) == ["ferry"]


def test_a_server_without_vector_search_says_so_and_nothing_is_made(opensearch, embed, http):
    with pytest.raises(IndexingError, match="has no vector search: install the server's k-NN"):
        embed(opensearch)
    assert http(opensearch)[0] == 404
    write(opensearch, *PAGES)
    with pytest.raises(IndexingError, match="has no vector search"):
        embed(opensearch)
    assert write(opensearch, page("more", "text")) == [Outcome.WRITTEN]


def test_an_old_file_is_migrated_and_embedded(embed):
    shutil.copy(Path(__file__).with_name("version1") / "site.db", "site.db")
    embed("site.db")
    assert sql("site.db", "SELECT number FROM vectors") == sql(
        "site.db", "SELECT number FROM chunks"
    )


def test_a_folder_may_move_but_another_model_is_refused(embed, monkeypatch):
    embed("site.db", *PAGES, model=folder_with_model("here").name)
    assert sql("site.db", "SELECT name FROM model") == [(str(Path("here").resolve()),)]
    assert embed("site.db", *PAGES) == [Outcome.UNCHANGED] * 4

    other = folder_with_model("other")
    (other / "1_Pooling").mkdir()
    (other / "1_Pooling/config.json").write_text('{"pooling_mode_cls_token": true}')
    with pytest.raises(IndexingError, match=r"holds vectors of .*here, and .*other"):
        embed("site.db", model=other)


def test_a_model_that_does_not_load_is_named_before_anything_is_made(embed, tmp_path, monkeypatch):
    with pytest.raises(IndexingError, match=r"cannot load the model .* needs tokenizer\.json"):
        embed("site.db", model=tmp_path)
    with pytest.raises(IndexingError, match=r"cannot load the model \./typo: no such folder"):
        embed("site.db", model="./typo")
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    with pytest.raises(IndexingError, match=r"pip install .scrapy-htmlplain\[embed\]"):
        embed("site.db", model=tmp_path)
    assert list(tmp_path.iterdir()) == []


def test_vectors_for_a_dataset_have_length_1_however_long_the_text():
    chunks = page("a", "ferry", "harbour " * 2000).chunks
    for given, chunk in zip(chunks, embedded_chunks(chunks, MODEL), strict=True):
        vector = chunk.pop("vector")
        assert (chunk, len(vector)) == (given, 384)
        assert sum(value * value for value in vector) == pytest.approx(1, abs=1e-4)


def test_an_index_keeps_the_prompts_and_weights_that_it_was_made_with(embed, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("HTMLPLAIN_INDEX_DOCUMENT_PROMPT", "passage: ")
        with pytest.raises(IndexingError, match="prompts and weights need a model"):
            write("site.db")
        embed("site.db")
    write("site.db", PAGES[1])
    [[stored]] = sql("site.db", "SELECT vector FROM vectors")
    expected = load_embedder(MODEL).embed_document("passage: " + PAGES[1].chunks[0]["text"])
    assert numpy.frombuffer(stored, "<f2") == pytest.approx(expected, abs=1e-3)
    for name, value in ("DOCUMENT_PROMPT", "text: "), ("FULL_WEIGHTS", "True"):
        with (
            monkeypatch.context() as patch,
            pytest.raises(IndexingError, match=f"made with .*{name}"),
        ):
            patch.setenv(f"HTMLPLAIN_INDEX_{name}", value)
            write("site.db")


def test_an_index_of_version_2_keeps_its_model_and_its_vectors(embedded):
    """The release that had this version made the file from PAGES, with titles, and MODEL."""
    shutil.copy(Path(__file__).with_name("version2") / "site.db", "site.db")
    before = sql("site.db", "SELECT vector FROM vectors")
    with open_index("site.db") as index:
        assert names(index.search("when does my boat depart"))[0] == "ferry"
        pages = index.stored([each.id for each in PAGES])
    assert sql("site.db", "PRAGMA user_version") == [(2,)]

    again = page("again", PAGES[0].chunks[0]["text"])
    assert write("site.db", *pages, again) == [Outcome.UNCHANGED] * 4 + [Outcome.WRITTEN]
    *kept, [added] = sql("site.db", "SELECT vector FROM vectors")
    assert (kept, embedded) == (before, [again.chunks[0]["text"]])
    # The quantised weights would differ by ten times as much.
    old, new = (numpy.frombuffer(vector, "<f2") for vector in (before[0][0], added))
    assert new == pytest.approx(old, abs=1e-3)
    assert ("bread",) in sql("site.db", "SELECT name FROM names")


def test_an_engine_of_ones_own_gets_vectors_for_the_chunks_that_it_lacks(embedded):
    class Own(Engine):
        def write(self, pages):
            self.chunks = pages[0].chunks

    ferry = replace(PAGES[0], held_ids=set(PAGES[0].chunk_ids()[:1]))
    engine = IndexConfig("anywhere", Own, embed=MODEL).open(create=True)
    for _attempt in range(2):
        engine.write([ferry])
    assert embedded == [ferry.chunks[1]["text"]]
    assert engine.chunks == [ferry.chunks[0], *embedded_chunks(ferry.chunks[1:], MODEL)]
    assert "vector" not in ferry.chunks[1]
