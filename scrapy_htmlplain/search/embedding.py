"""Turns text into vectors of length 1, with a sentence-embedding model on ONNX Runtime."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from importlib import import_module
from operator import mul
from pathlib import Path
from typing import TYPE_CHECKING, Any, Final, NamedTuple

from scrapy_htmlplain.search.config import IndexConfig
from scrapy_htmlplain.search.engine import Chunk, IndexingError
from scrapy_htmlplain.search.models.encoder import Encoder
from scrapy_htmlplain.search.models.files import QUANTISED_WEIGHTS
from scrapy_htmlplain.search.models.migration import old_recipe
from scrapy_htmlplain.search.models.recipe import Choices, read_recipe

if TYPE_CHECKING:
    from numpy import float32
    from numpy.typing import NDArray

    Vector = NDArray[float32]

# Embedding takes a thousand times as long as indexing, and Ctrl-C waits for the batch.
EMBEDDED_BATCH_CHUNKS: Final = 32
_DEFAULTS: Final = Choices()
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
        import_module("onnxruntime")  # Without the extra, say so before downloading anything.
        self._recipe = recipe = read_recipe(model, choices) if choices else old_recipe(model)
        self._for_documents = Encoder(recipe, recipe.document_weights, recipe.document_tokens)
        is_full = not recipe.document_weights.as_posix().endswith(QUANTISED_WEIGHTS)
        self.choices = Choices(recipe.query_prompt, recipe.document_prompt, is_full)
        name = str(recipe.folder.resolve()) if Path(model).expanduser().is_dir() else model
        probe = self._for_documents.embed("", _PROBE).tolist()
        self.model = Model(name, probe, choices and self.choices)

    @cached_property
    def _for_queries(self) -> "Encoder":
        recipe = self._recipe
        wanted = recipe.query_weights, recipe.query_tokens
        if wanted == (recipe.document_weights, recipe.document_tokens):
            return self._for_documents
        with _loading(self.model.name):
            return Encoder(recipe, *wanted)

    def gives_vectors_of(self, model: Model) -> bool:
        ours, theirs = self.model.probe, model.probe
        return len(ours) == len(theirs) and sum(map(mul, ours, theirs)) >= _SAME_MODEL_COSINE

    def knows(self, word: str) -> bool:
        """Whether the model has a token for the whole word."""
        return len(self._for_documents.tokens(word, with_special_tokens=False).ids) == 1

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
        return self._for_queries.embed(self._recipe.query_prompt, text)

    def embed_document(self, text: str) -> "Vector":
        return self._for_documents.embed(self._recipe.document_prompt, text)

    def embed_chunk(self, chunk: Chunk) -> "Vector":
        return self.embed_document("\n".join([*chunk["headings"], chunk["text"]]))


_LOADED: Final[dict[tuple[str, Choices | None], Embedder]] = {}


def load_embedder(model: str, choices: Choices | None = _DEFAULTS) -> Embedder:
    """The model in a folder, or of that name on Hugging Face. It is loaded once in a process."""
    if (model, choices) not in _LOADED:
        with _loading(model):
            embedder = _LOADED[model, choices] = Embedder(model, choices)
        # An index asks for it again by the choices that it recorded.
        _LOADED.setdefault((model, embedder.model.choices), embedder)
    return _LOADED[model, choices]


@contextmanager
def _loading(model: str) -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        raise IndexingError(
            f'the model {model} needs an extra: pip install "scrapy-htmlplain[embed]"'
        ) from error
    except Exception as error:  # The three libraries share no narrower class.
        raise IndexingError(f"cannot load the model {model}: {error}") from error


def choices_of(config: IndexConfig) -> Choices:
    return Choices(config.query_prompt, config.document_prompt, config.full_weights)


def embedded_chunks(
    chunks: Sequence[Chunk], model: str, choices: Choices = _DEFAULTS
) -> list[dict[str, Any]]:
    """The chunks, each with its `vector` as a list of floats."""
    embedder = load_embedder(model, choices)
    return [{**chunk, "vector": embedder.embed_chunk(chunk).tolist()} for chunk in chunks]
