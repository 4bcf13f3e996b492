"""A model is used as its files say, or refused. These models look each token up in a table."""

import json
import subprocess
import sys
import threading
from hashlib import sha1
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper
from support.crawls import ENVIRONMENT
from support.indexes import names, page, sql

from scrapy_htmlplain.cli import main
from scrapy_htmlplain.search import IndexConfig, IndexingError
from scrapy_htmlplain.search.embedding import load_embedder
from scrapy_htmlplain.search.models.files import locate
from scrapy_htmlplain.search.models.recipe import Choices

WORDS = ["?", "[CLS]", "[SEP]", "query", "passage", "red", "kite", "flies"]
TABLE = numpy.random.default_rng(0).normal(size=(len(WORDS), 6)).astype(numpy.float32)
TOKENIZER = {
    "version": "1.0",
    "added_tokens": [],
    "pre_tokenizer": {"type": "Whitespace"},
    "post_processor": {"type": "BertProcessing", "cls": ["[CLS]", 1], "sep": ["[SEP]", 2]},
    "model": {"type": "WordLevel", "unk_token": "?", "vocab": {w: n for n, w in enumerate(WORDS)}},
}
POOLING, GENERAL = "1_Pooling/config.json", "config_sentence_transformers.json"
DENSE = [{"path": "", "type": "a.Transformer"}, {"path": "2_Dense", "type": "a.Dense"}]


def states(text):
    return TABLE[[WORDS.index(word) for word in f"[CLS] {text} [SEP]".split()]]


def unit(vector):
    return pytest.approx(vector / numpy.linalg.norm(vector), abs=1e-5)


def model(files, has_sentence_output=False):
    nodes = [helper.make_node("Gather", ["table", "input_ids"], ["token_embeddings"])]
    outputs = {"token_embeddings": ["texts", "tokens", 6]}
    if has_sentence_output:
        outputs["sentence_embedding"] = ["texts", 6]
        nodes += [helper.make_node("ReduceMin", *zip(outputs), axes=[1], keepdims=0)]
    graph = helper.make_graph(
        nodes,
        "table",
        [helper.make_tensor_value_info("input_ids", TensorProto.INT64, ["texts", "tokens"])],
        [helper.make_tensor_value_info(n, TensorProto.FLOAT, s) for n, s in outputs.items()],
        [numpy_helper.from_array(TABLE, "table")],
    )
    for name, content in {"tokenizer.json": TOKENIZER, **files}.items():
        Path("model", name).parent.mkdir(parents=True, exist_ok=True)
        Path("model", name).write_text(json.dumps(content))
    versions = {"opset_imports": [helper.make_opsetid("", 13)], "ir_version": 8}
    onnx.save(helper.make_model(graph, **versions), "model/model.onnx")
    return str(Path("model").resolve())


ALL = states("red kite flies")


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({}, ALL.mean(axis=0)),
        ({POOLING: {"pooling_mode": "cls"}}, ALL[0]),
        ({POOLING: {"pooling_mode_cls_token": True}}, ALL[0]),
        ({POOLING: {"pooling_mode_lasttoken": True}}, ALL[-1]),
        ({POOLING: {"pooling_mode": "weightedmean"}}, numpy.arange(1, 6) @ ALL),
        (
            {POOLING: {"pooling_mode": ["mean_sqrt_len_tokens", "max"]}},
            numpy.concatenate([ALL.sum(axis=0) / 5**0.5, ALL.max(axis=0)]),
        ),
        (
            {
                "modules.json": [{"path": "2_Pool", "type": "a.Pooling"}],
                "2_Pool/config.json": {"pooling_mode": "max"},
            },
            ALL.max(axis=0),
        ),
        ({"tokenizer_config.json": {"model_max_length": 3}}, states("red").mean(axis=0)),
        ({"tokenizer_config.json": {"model_max_length": 10**30}}, ALL.mean(axis=0)),
        ({"config.json": {"max_position_embeddings": 4}}, states("red kite").mean(axis=0)),
        ({"sentence_bert_config.json": {"max_seq_length": 3}}, states("red").mean(axis=0)),
        ({GENERAL: {"truncate_dim": 2}}, ALL.mean(axis=0)[:2]),
        (
            {GENERAL: {"prompts": {"document": "", "passage": "passage "}}},
            states("passage red kite flies").mean(axis=0),
        ),
        (
            {GENERAL: {"prompts": {"document": "passage "}}, POOLING: {"include_prompt": False}},
            ALL[1:].mean(axis=0),
        ),
    ],
)
def test_its_settings_are_heeded(files, expected):
    assert load_embedder(model(files)).embed_document("red kite flies") == unit(expected)


def test_the_files_own_sentence_output_is_taken_and_covers_any_module():
    embedder = load_embedder(model({"modules.json": DENSE}, has_sentence_output=True))
    assert embedder.embed_document("red kite flies") == unit(ALL.min(axis=0))


def test_the_users_prompts_replace_the_models():
    folder = model({GENERAL: {"prompts": {"query": "query ", "document": "passage "}}})
    assert load_embedder(folder).embed_query("red") == unit(states("query red").mean(axis=0))
    embedder = load_embedder(folder, Choices(query_prompt="kite ", document_prompt=""))
    assert embedder.embed_query("red") == unit(states("kite red").mean(axis=0))
    assert embedder.embed_document("red") == unit(states("red").mean(axis=0))


def test_the_flags_give_prompts_to_a_dataset_and_to_an_index(capsys):
    Path("a.html").write_text("<p>red kite")
    convert = [
        "convert",
        "a.html",
        "--url",
        "https://example.com/",
        "--document-prompt",
        "passage ",
    ]
    assert main(convert) == 1
    assert "prompts and weights need a model" in capsys.readouterr().err
    convert += ["--embed", model({}), "--query-prompt", "query ", "--index", "site.db"]
    assert main([*convert, "--fields", "embedded_chunks", "-O", "rows.jsonl"]) == 0
    [chunk] = json.loads(Path("rows.jsonl").read_text())["embedded_chunks"]
    assert chunk["vector"] == unit(states("passage red kite").mean(axis=0))
    [[choices]] = sql("site.db", "SELECT choices FROM model")
    assert Choices(**json.loads(choices)) == ("query ", "passage ", True)


def test_an_index_of_the_last_release_goes_on_with_the_plain_mean():
    folder = model({POOLING: {"pooling_mode": "cls"}, "modules.json": DENSE}, True)
    assert load_embedder(folder, None).embed_document("red kite flies") == unit(ALL.mean(axis=0))


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"modules.json": DENSE}, "its Dense module is not in the ONNX file"),
        ({POOLING: {"pooling_mode": "median"}}, "its pooling, median, is not one of"),
        ({GENERAL: {"similarity_fn_name": "dot"}}, "compared by dot"),
    ],
)
def test_what_cannot_be_done_is_refused(files, cause):
    with pytest.raises(IndexingError, match=cause):
        load_embedder(model(files))


def test_a_model_whose_cosines_are_all_high_still_leaves_unrelated_pages_out():
    """Like e5. It is a real model with the same offset added to each vector."""
    source, weights = locate("Xenova/all-MiniLM-L6-v2", full_weights=False)
    shifted = onnx.load(weights)
    [last] = [node for node in shifted.graph.node if "last_hidden_state" in node.output]
    last.output[0] = "plain"
    shifted.graph.initializer.append(numpy_helper.from_array(numpy.float32(0.6), "offset"))
    shifted.graph.node.append(helper.make_node("Add", ["plain", "offset"], ["last_hidden_state"]))
    onnx.save(shifted, "model.onnx")
    Path("tokenizer.json").symlink_to(source / "tokenizer.json")
    embedder = load_embedder(str(Path.cwd()))
    assert embedder.embed_query("stock market") @ embedder.embed_document("Bake the dough.") > 0.6

    with IndexConfig("site.db", embed=str(Path.cwd())).open(create=True) as index:
        index.write([page("bread", "Bake the dough."), page("ferry", "The ferry leaves at nine.")])
        assert names(index.search("making a loaf of bread")) == ["bread"]
        assert index.search("stock market") == []


def test_a_download_that_was_cut_off_is_finished_and_then_needs_no_network():
    folder = Path(model({POOLING: {"pooling_mode": "cls"}}))
    files = {str(p.relative_to(folder)): p.read_bytes() for p in folder.rglob("*.*")}
    tags = {name: sha1(body).hexdigest() for name, body in files.items()}
    refused, asked = {POOLING}, []

    class Hub(BaseHTTPRequestHandler):
        def answer(self):
            asked.append(self.path)
            name = self.path.partition("/resolve/")[2].partition("/")[2]
            listing = [
                {"type": "file", "path": n, "size": len(files[n]), "oid": tags[n]} for n in files
            ]
            about = listing if "/tree/" in self.path else {"id": "us/model", "sha": "a" * 40}
            body = files[name] if name else json.dumps(about).encode()
            self.send_response(403 if name in refused else 200)
            self.send_header("X-Repo-Commit", "a" * 40)
            self.send_header("ETag", f'"{tags.get(name)}"')
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body if self.command == "GET" else b"")

        do_GET = do_HEAD = answer

    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as hub:
        threading.Thread(target=hub.serve_forever, args=(0.01,), daemon=True).start()
        cache = {"HF_HUB_CACHE": "cache", "HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}"}
        code = (
            "from scrapy_htmlplain.search.embedding import load_embedder;"
            "print(load_embedder('us/model').embed_document('red kite').tolist())"
        )

        def embed():
            command = [sys.executable, "-c", code]
            return subprocess.run(command, env=ENVIRONMENT | cache, capture_output=True, text=True)

        assert "cannot load the model us/model" in embed().stderr
        refused.clear()
        assert json.loads(embed().stdout) == unit(ALL[0])
        asked.clear()
        assert (json.loads(embed().stdout), asked) == (unit(ALL[0]), [])
        hub.shutdown()
