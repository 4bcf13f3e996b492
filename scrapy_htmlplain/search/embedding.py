"""Turns text into vectors of length 1, with a sentence-embedding model on ONNX Runtime."""

import os
import re
from collections.abc import Sequence
from functools import cache
from operator import mul
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import orjson

from scrapy_htmlplain.search.engine import Chunk, IndexingError

if TYPE_CHECKING:
    from numpy import float32
    from numpy.typing import NDArray

    Vector = NDArray[float32]

_WEIGHTS = ("onnx/model.onnx", "model.onnx")
_TOKENIZER = "tokenizer.json"
# Where sentence-transformers keeps how a model is to be used. Each is optional.
_POOLING = "1_Pooling/config.json"
_LENGTH = "sentence_bert_config.json"
_PROMPTS = "config_sentence_transformers.json"
_FILES = [
    *_WEIGHTS,
    *(f"{name}_data" for name in _WEIGHTS),
    _TOKENIZER,
    _POOLING,
    _LENGTH,
    _PROMPTS,
]
_HUB_NAME = re.compile(r"\w[\w.-]*(/[\w.-]+)?")
_MAX_TOKENS = 512
_PROBE = "The ferry leaves the harbour at nine, weather permitting."
_SAME_MODEL_COSINE = 0.99


class Model(NamedTuple):
    """What an index records of the model that made its vectors."""

    name: str
    probe: list[float]  # Its vector for a fixed sentence, which tells it from any other model.


class Embedder:
    """Get one from `load_embedder`. It may be used from several threads."""

    def __init__(self, model: str) -> None:
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        local = Path(model).expanduser()
        folder = local if local.is_dir() else _download(model)
        weights = _weights_in(folder)
        if not weights:
            raise ValueError(f"it needs {_TOKENIZER} and {' or '.join(_WEIGHTS)}")
        tokenizer = Tokenizer.from_file(str(folder / _TOKENIZER))
        longest = _settings(folder / _LENGTH).get("max_seq_length") or _MAX_TOKENS
        tokenizer.padding, tokenizer.truncation = None, Truncation(min(longest, _MAX_TOKENS))
        self._tokenizer = tokenizer.compile()
        self._takes_first_token = _settings(folder / _POOLING).get("pooling_mode_cls_token")
        prompts = _settings(folder / _PROMPTS).get("prompts") or {}
        self._query_prompt: str = prompts.get("query", "")
        self._chunk_prompt: str = prompts.get("document") or prompts.get("passage", "")
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = int(os.environ.get("OMP_NUM_THREADS") or 0)
        self._session = onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"])
        self._inputs = [given.name for given in self._session.get_inputs()]
        name = str(local.resolve()) if local.is_dir() else model
        self.model = Model(name, self._embed(_PROBE).tolist())

    def gives_vectors_of(self, model: Model) -> bool:
        ours, theirs = self.model.probe, model.probe
        return len(ours) == len(theirs) and sum(map(mul, ours, theirs)) >= _SAME_MODEL_COSINE

    def knows(self, word: str) -> bool:
        """Whether the model has a token for the whole word."""
        return len(self._tokenizer.encode(word, add_special_tokens=False).ids) == 1

    def embed_query(self, query: str) -> "Vector":
        return self._embed(self._query_prompt + query.encode(errors="replace").decode())

    def embed_chunk(self, chunk: Chunk) -> "Vector":
        return self._embed(self._chunk_prompt + "\n".join([*chunk["headings"], chunk["text"]]))

    def _embed(self, text: str) -> "Vector":
        """One text at a time: on a CPU, padding a batch costs more than the batch saves."""
        import numpy

        tokens = self._tokenizer.encode(text)
        inputs = {
            "input_ids": tokens.ids,
            "attention_mask": tokens.attention_mask,
            "token_type_ids": tokens.type_ids,
        }
        feed = {name: numpy.array([inputs[name]], numpy.int64) for name in self._inputs}
        states = numpy.atleast_2d(self._session.run(None, feed)[0][0])
        pooled = states[0] if self._takes_first_token else states.mean(axis=0)
        vector: Vector = (pooled / numpy.linalg.norm(pooled)).astype(numpy.float32)
        return vector


@cache
def load_embedder(model: str) -> Embedder:
    """The model in a folder, or of that name on Hugging Face. It is loaded once in a process."""
    try:
        return Embedder(model)
    except ImportError as error:
        raise IndexingError(
            f'the model {model} needs an extra: pip install "scrapy-htmlplain[embed]"'
        ) from error
    except Exception as error:  # The three libraries share no narrower class.
        raise IndexingError(f"cannot load the model {model}: {error}") from error


def embedded_chunks(chunks: Sequence[Chunk], model: str) -> list[dict[str, Any]]:
    """The chunks, each with its `vector` as a list of floats."""
    embedder = load_embedder(model)
    return [{**chunk, "vector": embedder.embed_chunk(chunk).tolist()} for chunk in chunks]


def _download(name: str) -> Path:
    """A model that is here already is not asked for again, so searching needs no network."""
    if not _HUB_NAME.fullmatch(name):
        raise ValueError("no such folder")
    from huggingface_hub import snapshot_download, try_to_load_from_cache

    cached = try_to_load_from_cache(name, _TOKENIZER)
    if isinstance(cached, str) and _weights_in(Path(cached).parent):
        return Path(cached).parent
    return Path(snapshot_download(name, allow_patterns=_FILES))


def _weights_in(folder: Path) -> Path | None:
    found = (folder / name for name in _WEIGHTS if (folder / name).is_file())
    return next(found, None) if (folder / _TOKENIZER).is_file() else None


def _settings(path: Path) -> dict[str, Any]:
    return dict(orjson.loads(path.read_bytes())) if path.is_file() else {}
