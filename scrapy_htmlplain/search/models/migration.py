"""How release 0.2 used a model, which an index that it made must go on doing.

It took the full weights, at most 512 tokens, and the mean unless the old flag said the first token.
"""

from pathlib import Path

from scrapy_htmlplain.search.models.files import (
    FULL_WEIGHTS,
    TOKENIZER,
    locate,
    read_json,
    weights_in,
)
from scrapy_htmlplain.search.models.recipe import USUAL_TOKENS, Recipe


def old_recipe(model: str) -> Recipe:
    folder, weights = _already_here(model) or locate(model, full_weights=True)
    longest = read_json(folder / "sentence_bert_config.json").get("max_seq_length") or USUAL_TOKENS
    prompts = read_json(folder / "config_sentence_transformers.json").get("prompts") or {}
    takes_first = read_json(folder / "1_Pooling/config.json").get("pooling_mode_cls_token")
    return Recipe(
        folder,
        query_weights=weights,
        document_weights=weights,
        query_tokens=min(longest, USUAL_TOKENS),
        document_tokens=min(longest, USUAL_TOKENS),
        query_prompt=prompts.get("query", ""),
        document_prompt=prompts.get("document") or prompts.get("passage", ""),
        poolings=("cls" if takes_first else "mean",),
        takes_sentence_output=False,
    )


def _already_here(model: str) -> tuple[Path, Path] | None:
    """That release downloaded fewer files, and they still serve without a network."""
    from huggingface_hub import errors, try_to_load_from_cache

    try:
        cached = not Path(model).expanduser().is_dir() and try_to_load_from_cache(model, TOKENIZER)
    except errors.HFValidationError:
        return None
    if isinstance(cached, str) and (weights := weights_in(Path(cached).parent, FULL_WEIGHTS)):
        return Path(cached).parent, weights
    return None
