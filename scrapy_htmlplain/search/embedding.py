"""Turns text into vectors of length 1, with a sentence-embedding model on ONNX Runtime."""

import os
from collections.abc import Sequence
from functools import cached_property
from operator import mul
from pathlib import Path
from typing import TYPE_CHECKING, Any, Final, NamedTuple

from scrapy_htmlplain.search.config import IndexConfig
from scrapy_htmlplain.search.engine import Chunk, IndexingError
from scrapy_htmlplain.search.models.files import QUANTISED_WEIGHTS, TOKENIZER
from scrapy_htmlplain.search.models.migration import old_recipe
from scrapy_htmlplain.search.models.recipe import POOLINGS, Choices, Recipe, read_recipe

if TYPE_CHECKING:
    from numpy import float32
    from numpy.typing import NDArray

    Vector = NDArray[float32]

# Embedding takes a thousand times as long as indexing, and Ctrl-C waits for the batch.
EMBEDDED_BATCH_CHUNKS: Final = 32
_SENTENCE_OUTPUT: Final = "sentence_embedding"
_PROBE: Final = "The ferry leaves the harbour at nine, weather permitting."
_SAME_MODEL_COSINE: Final = 0.98  # Processors round quantised weights a little differently.
# Each question has nothing to do with the other answers. They show the model's range of cosines.
_QUESTIONS_AND_ANSWERS: Final = {
    "when does the shop close": "The store is open from nine until six on weekdays.",
    "cure for a headache": "Rest, water and a mild painkiller usually relieve pain in the head.",
    "delete a folder": "The rmdir command removes a directory, provided that it is empty.",
    "who won the match": "The home team beat the visitors by three goals to one in the final.",
    "growing tomatoes": "Plant the seedlings in the sun, and water them until the fruit is red.",
    "interest on a loan": "The bank charges borrowers five per cent a year on what they owe.",
    "strlen": "strlen(s) counts the bytes of a string.",
}
_NONSENSE: Final = ("kjxw", "blorf gnuzzle")
# How far "related" lies on the way from the highest cosine of unrelated texts to an answer's.
_RELATED_SHARE: Final = 0.35


class Model(NamedTuple):
    """What an index records of the model that made its vectors."""

    name: str
    probe: list[float]  # Its vector for a fixed sentence, which tells it from any other model.
    choices: Choices | None = None  # None in an index of release 0.2.


class Embedder:
    """Get one from `load_embedder`. It may be used from several threads."""

    def __init__(self, model: str, choices: Choices | None) -> None:
        import onnxruntime

        self._recipe = recipe = read_recipe(model, choices) if choices else old_recipe(model)
        self._tokenizers = {
            length: _tokenizer(recipe.folder, length)
            for length in {recipe.query_tokens, recipe.document_tokens}
        }
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = int(os.environ.get("OMP_NUM_THREADS") or 0)
        self._session = onnxruntime.InferenceSession(
            recipe.weights, options, ["CPUExecutionProvider"]
        )
        self._inputs = [given.name for given in self._session.get_inputs()]
        self._output = _choose_output(self._session.get_outputs(), recipe)
        is_full = not recipe.weights.as_posix().endswith(QUANTISED_WEIGHTS)
        self.choices = Choices(recipe.query_prompt, recipe.document_prompt, is_full)
        name = str(recipe.folder.resolve()) if Path(model).expanduser().is_dir() else model
        probe = self._embed("", _PROBE, recipe.document_tokens).tolist()
        self.model = Model(name, probe, choices and self.choices)

    def gives_vectors_of(self, model: Model) -> bool:
        ours, theirs = self.model.probe, model.probe
        return len(ours) == len(theirs) and sum(map(mul, ours, theirs)) >= _SAME_MODEL_COSINE

    def knows(self, word: str) -> bool:
        """Whether the model has a token for the whole word."""
        return len(self._encode(word, self._recipe.query_tokens, False).ids) == 1

    @cached_property
    def least_cosine(self) -> float:
        """Below it, a text is not related to a query. Some models give no cosine under 0.7."""
        import numpy

        questions = numpy.array(list(map(self.embed_query, [*_QUESTIONS_AND_ANSWERS, *_NONSENSE])))
        answers = numpy.array(list(map(self.embed_document, _QUESTIONS_AND_ANSWERS.values())))
        cosines, is_answer = (
            questions @ answers.T,
            numpy.eye(len(questions), len(answers), dtype=bool),
        )
        unrelated, related = cosines[~is_answer].max(), cosines[is_answer].mean()
        return float(unrelated + _RELATED_SHARE * (related - unrelated))

    def embed_query(self, query: str) -> "Vector":
        text = query.encode(errors="replace").decode()
        return self._embed(self._recipe.query_prompt, text, self._recipe.query_tokens)

    def embed_document(self, text: str) -> "Vector":
        return self._embed(self._recipe.document_prompt, text, self._recipe.document_tokens)

    def embed_chunk(self, chunk: Chunk) -> "Vector":
        return self.embed_document("\n".join([*chunk["headings"], chunk["text"]]))

    def _embed(self, prompt: str, text: str, most_tokens: int) -> "Vector":
        """One text at a time: on a CPU, padding a batch costs more than the batch saves."""
        import numpy

        tokens = self._encode(prompt + text, most_tokens)
        inputs = {
            "input_ids": tokens.ids,
            "attention_mask": tokens.attention_mask,
            "token_type_ids": tokens.type_ids,
            "position_ids": range(len(tokens.ids)),
        }
        if unknown := [name for name in self._inputs if name not in inputs]:
            raise ValueError(f"it asks for the input {unknown[0]}, which a text does not give")
        feed = {name: numpy.array([inputs[name]], numpy.int64) for name in self._inputs}
        [[pooled]] = self._session.run([self._output], feed)
        if pooled.ndim > 1:
            skipped = min(self._unpooled_tokens(prompt, most_tokens), len(pooled) - 1)
            states = pooled[skipped:].astype(numpy.float32, copy=False)
            positions = numpy.arange(skipped, len(pooled), dtype=numpy.float32) + 1
            pooled = numpy.concatenate(
                [POOLINGS[name](states, positions) for name in self._recipe.poolings]
            )
        pooled = pooled[: self._recipe.dimensions]
        vector: Vector = (pooled / numpy.linalg.norm(pooled)).astype(numpy.float32)
        return vector

    def _unpooled_tokens(self, prompt: str, most_tokens: int) -> int:
        """The prompt's tokens and those before it, if the model leaves them out of its pooling."""
        if self._recipe.pools_prompt or not prompt:
            return 0
        marked, bare = (self._encode(prompt, most_tokens, flag).ids for flag in (True, False))
        return len(marked) - int(marked[-1:] != bare[-1:])

    def _encode(self, text: str, most_tokens: int, with_special_tokens: bool = True) -> Any:
        text = text.lower() if self._recipe.lowers_case else text
        return self._tokenizers[most_tokens].encode(text, add_special_tokens=with_special_tokens)


def _tokenizer(folder: Path, most_tokens: int) -> Any:
    from tokenizers import Tokenizer, Truncation

    tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
    tokenizer.padding, tokenizer.truncation = None, Truncation(most_tokens)
    return tokenizer.compile()


def _choose_output(outputs: Sequence[Any], recipe: Recipe) -> str:
    """The file's own sentence vector if it has one, or else its first output."""
    by_name = {output.name: output for output in outputs}
    chosen = outputs[0]
    if not recipe.takes_sentence_output:
        return str(chosen.name)
    chosen = by_name.get(_SENTENCE_OUTPUT, chosen)
    is_pooled = chosen.name == _SENTENCE_OUTPUT or len(chosen.shape) == 2
    if chosen.name == "logits":
        raise ValueError("it gives scores, not the vectors of a sentence-embedding model")
    if recipe.other_modules and not is_pooled:
        raise ValueError(
            f"its {recipe.other_modules[0]} module is not in the ONNX file; "
            f"export the whole model, with the output {_SENTENCE_OUTPUT}"
        )
    if is_pooled and not recipe.pools_prompt and (recipe.query_prompt or recipe.document_prompt):
        raise ValueError("it leaves its prompt out of the pooling, which the ONNX file cannot do")
    return str(chosen.name)


def load_embedder(model: str, choices: Choices | None = Choices()) -> Embedder:  # noqa: B008
    """The model in a folder, or of that name on Hugging Face. It is loaded once in a process."""
    try:
        return _loaded(model, choices)
    except ImportError as error:
        raise IndexingError(
            f'the model {model} needs an extra: pip install "scrapy-htmlplain[embed]"'
        ) from error
    except Exception as error:  # The three libraries share no narrower class.
        raise IndexingError(f"cannot load the model {model}: {error}") from error


_LOADED: Final[dict[tuple[str, Choices | None], Embedder]] = {}


def _loaded(model: str, choices: Choices | None) -> Embedder:
    if (model, choices) not in _LOADED:
        embedder = _LOADED[model, choices] = Embedder(model, choices)
        # An index asks for it again by the choices that it recorded.
        _LOADED.setdefault((model, embedder.model.choices), embedder)
    return _LOADED[model, choices]


def choices_of(config: IndexConfig) -> Choices:
    return Choices(config.query_prompt, config.document_prompt, config.full_weights)


def embedded_chunks(
    chunks: Sequence[Chunk], model: str, choices: Choices | None = None
) -> list[dict[str, Any]]:
    """The chunks, each with its `vector`. Without `choices`, those of the environment hold."""
    embedder = load_embedder(model, choices or choices_of(IndexConfig.load("")))
    return [{**chunk, "vector": embedder.embed_chunk(chunk).tolist()} for chunk in chunks]
