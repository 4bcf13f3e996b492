"""How much a chunk may hold, in characters, in tokens or in both."""

from typing import Final, final

from .tokens import token_counter

DEFAULT_MAX_CHARS: Final = 1500
_SMALL: Final = 200  # characters; fewer say too little to be found or understood alone
_USUAL_TOKEN: Final = 4  # characters; only a first guess, as every chunk is counted
_LONGEST_TOKEN: Final = 32  # on average over a chunk. It bounds the search for a cut


@final
class Budget:
    """Checks its arguments, which are those of `Document.chunks`, and loads the tokenizer."""

    def __init__(
        self, max_chars: object, max_tokens: object, tokenizer: object, overlap: object
    ) -> None:
        if max_tokens is not None and tokenizer is None:
            raise ValueError("max_tokens needs a tokenizer")
        if max_tokens is None and tokenizer is not None:
            raise ValueError("a tokenizer needs max_tokens")
        self._max_tokens = 0 if max_tokens is None else _whole("max_tokens", max_tokens, 1)
        self.max_chars = self._max_tokens * _LONGEST_TOKEN or DEFAULT_MAX_CHARS
        if max_chars is not None:
            self.max_chars = _whole("max_chars", max_chars, 1)
        size = self._max_tokens or self.max_chars
        if _whole("overlap", overlap, 0) >= size:
            raise ValueError(f"overlap must be less than a chunk's {size}, not {overlap}")
        # More would make the output grow without bound as the overlap nears the size.
        self.overlap: Final = min(_whole("overlap", overlap, 0), size // 2)
        self.counts_tokens: Final = tokenizer is not None
        self.size_of: Final = token_counter(tokenizer) if self.counts_tokens else len
        if self.counts_tokens and self.size_of("a") > size:
            raise ValueError(f"max_tokens={size} leaves no room beside the special tokens")
        self.usual_chars: Final = min(self.max_chars, size * _USUAL_TOKEN)
        self.small: Final = min(_SMALL, self.usual_chars // 4)

    def fullness(self, text: str) -> float:
        """The share of a chunk that a text takes. It fits if that is at most 1."""
        share = len(text) / self.max_chars
        if share > 1 or not self.counts_tokens:
            return share
        return max(share, self.size_of(text) / self._max_tokens)


def _whole(name: str, value: object, least: int) -> int:
    if not isinstance(value, int):
        raise TypeError(f"{name} must be a whole number, not {value!r}")
    if value < least:
        raise ValueError(f"{name} must be at least {least}, not {value}")
    return value
