"""Counts tokens as a model will see them: with its special tokens, and never cut short."""

from collections.abc import Callable, Mapping
from copy import deepcopy
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, Final

_KEPT_TOKENIZERS: Final = 8


def token_counter(tokenizer: Any) -> Callable[[str], int]:
    """From a Hugging Face name, a file or folder, a `tokenizers.Tokenizer`, or a callable."""
    owner = getattr(tokenizer, "__self__", tokenizer)  # of a method such as `encode`
    if isinstance(tokenizer, str | Path) or type(owner).__module__.startswith("tokenizers"):
        return partial(_count, _unlimited(owner))
    if not callable(tokenizer):
        raise TypeError(f"tokenizer must be a name, a path or a callable, not {tokenizer!r}")
    return partial(_count, tokenizer)


def _count(tokenize: Callable[[str], Any], text: str) -> int:
    tokens = tokenize(text)
    if isinstance(tokens, int):
        return tokens
    return len(tokens["input_ids"] if isinstance(tokens, Mapping) else tokens)  # transformers


@lru_cache(_KEPT_TOKENIZERS)
def _unlimited(source: Any) -> Any:
    """How to encode a whole text. A model's file often truncates and pads each to one length."""
    tokenizer = _load(source) if isinstance(source, str | Path) else source
    if hasattr(tokenizer, "no_truncation"):  # before tokenizers 1.0
        tokenizer = deepcopy(tokenizer)
        tokenizer.no_truncation()
        tokenizer.no_padding()
        return tokenizer.encode
    compiled = tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer
    return partial(compiled.encode, truncation=None, padding=None)


def _load(name: str | Path) -> Any:
    try:
        from tokenizers import Tokenizer
    except ImportError:
        raise ValueError(
            'a named tokenizer needs `pip install "scrapy-htmlplain[tokenizers]"`'
        ) from None
    file = Path(name, "tokenizer.json") if Path(name).is_dir() else Path(name)
    try:
        if file.suffix == ".json":
            return Tokenizer.from_file(str(file))
        return Tokenizer.from_pretrained(str(name))
    except Exception as error:  # older versions raise nothing narrower
        raise ValueError(f"cannot load the tokenizer {str(name)!r}: {error}") from error
