"""Reads how sentence-transformers would use a model. What we cannot do alike is refused."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Final, NamedTuple

from scrapy_htmlplain.search.models.files import locate, read_json

if TYPE_CHECKING:
    from scrapy_htmlplain.search.embedding import Vector

USUAL_TOKENS: Final = 512
_LONGEST_REAL_LIMIT: Final = 1_000_000  # A tokenizer without a limit saves 1e30.
# Each takes the states of the tokens that count, and their positions from 1.
POOLINGS: Final[Mapping[str, Callable[["Vector", "Vector"], "Vector"]]] = {
    "cls": lambda states, _: states[0],
    "max": lambda states, _: states.max(axis=0),
    "mean": lambda states, _: states.mean(axis=0),
    "mean_sqrt_len_tokens": lambda states, _: states.sum(axis=0) / len(states) ** 0.5,
    "weightedmean": lambda states, positions: positions @ states / positions.sum(),
    "lasttoken": lambda states, _: states[-1],
}
# Before version 6, each pooling had a flag. Several are joined in this order.
_POOLING_FLAGS: Final = {
    "pooling_mode_cls_token": "cls",
    "pooling_mode_max_tokens": "max",
    "pooling_mode_mean_tokens": "mean",
    "pooling_mode_mean_sqrt_len_tokens": "mean_sqrt_len_tokens",
    "pooling_mode_weightedmean_tokens": "weightedmean",
    "pooling_mode_lasttoken": "lasttoken",
}
_HARMLESS_MODULES: Final = ("Transformer", "Pooling", "Normalize", "Dropout")


class Choices(NamedTuple):
    """What the user decides. A prompt of None is the model's own."""

    query_prompt: str | None = None
    document_prompt: str | None = None
    full_weights: bool = False


class Recipe(NamedTuple):
    folder: Path
    query_weights: Path
    document_weights: Path
    query_tokens: int
    document_tokens: int
    query_prompt: str
    document_prompt: str
    poolings: tuple[str, ...]
    pools_prompt: bool = True
    lowers_case: bool = False
    dimensions: int | None = None
    takes_sentence_output: bool = True
    other_modules: tuple[str, ...] = ()  # Only an ONNX file's own sentence output includes these.


def read_recipe(model: str, choices: Choices) -> Recipe:
    folder, weights = locate(model, choices.full_weights)
    # A query is short, and with the full weights it wins back most of what quantising loses.
    _, query_weights = locate(model, full_weights=True)
    modules = {
        module["type"].rpartition(".")[2]: module["path"]
        for module in read_json(folder / "modules.json")
    }
    pooling = read_json(folder / modules.get("Pooling", "1_Pooling") / "config.json")
    transformer = read_json(folder / "sentence_bert_config.json")
    general = read_json(folder / "config_sentence_transformers.json")
    similarity = general.get("similarity_fn_name") or "cosine"
    if similarity != "cosine" and "Normalize" not in modules:
        raise ValueError(f"its vectors are compared by {similarity}, and we compare by cosine")
    longest = transformer.get("max_seq_length") or _longest_input(folder)
    query_prompt, document_prompt = _prompts(general)
    return Recipe(
        folder,
        query_weights=query_weights,
        document_weights=weights,
        query_tokens=transformer.get("query_length") or longest,
        document_tokens=transformer.get("document_length") or longest,
        query_prompt=query_prompt if choices.query_prompt is None else choices.query_prompt,
        document_prompt=(
            document_prompt if choices.document_prompt is None else choices.document_prompt
        ),
        poolings=_poolings(pooling),
        pools_prompt=pooling.get("include_prompt", True),
        lowers_case=transformer.get("do_lower_case", False),
        dimensions=general.get("truncate_dim"),
        other_modules=tuple(name for name in modules if name not in _HARMLESS_MODULES),
    )


def _longest_input(folder: Path) -> int:
    limits = [
        read_json(folder / "tokenizer_config.json").get("model_max_length"),
        read_json(folder / "config.json").get("max_position_embeddings"),
    ]
    real = (int(limit) for limit in limits if limit and 0 < limit < _LONGEST_REAL_LIMIT)
    return min(real, default=USUAL_TOKENS)


def _prompts(general: Mapping[str, Any]) -> tuple[str, str]:
    """sentence-transformers saves an empty prompt for each role that was given none."""
    prompts = general.get("prompts") or {}
    default = prompts.get(general.get("default_prompt_name"), "")
    for_documents = (prompts.get(name) for name in ("document", "passage", "corpus"))
    return prompts.get("query") or default, next(filter(None, for_documents), default)


def _poolings(settings: Mapping[str, Any]) -> tuple[str, ...]:
    flagged = [name for flag, name in _POOLING_FLAGS.items() if settings.get(flag)]
    given = settings.get("pooling_mode") or flagged or "mean"
    names = (given,) if isinstance(given, str) else tuple(given)
    if unknown := [name for name in names if name not in POOLINGS]:
        raise ValueError(f"its pooling, {unknown[0]}, is not one of {', '.join(POOLINGS)}")
    return names
