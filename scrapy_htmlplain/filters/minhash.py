"""MinHash signatures. Two texts are near duplicates if they share most of their runs of words."""

import operator
import struct
from typing import Final

from scrapy_htmlplain.filters.words import words

NEAR: Final = 0.75  # the least Jaccard similarity of a near duplicate
_RUN_WORDS: Final = 3
_HASHES: Final = 128
_SEED: Final = 1
_LAYOUT: Final = struct.Struct(f"<{_HASHES}I")
# Texts are compared only if they agree in a whole band. With 25 bands of 5 hashes, that misses
# 1 in 900 of the pairs that are only just near.
_BAND_BYTES: Final = 5 * 4


def signature(text: str) -> bytes:
    """Empty for a text with too few words to compare."""
    from rensa import RMinHash

    tokens = words(text)
    if len(tokens) < _RUN_WORDS:
        return b""
    runs = zip(*(tokens[start:] for start in range(_RUN_WORDS)), strict=False)
    minhash = RMinHash(_HASHES, _SEED)
    minhash.update(map(" ".join, runs))
    return _LAYOUT.pack(*minhash.digest())


def bands(signature: bytes) -> list[bytes]:
    ends = range(_BAND_BYTES, len(signature) + 1, _BAND_BYTES)
    return [signature[end - _BAND_BYTES : end] for end in ends]


def similarity(one: bytes, other: bytes) -> float:
    if not (one and other):
        return 0.0
    agreed: int = sum(map(operator.eq, _LAYOUT.unpack(one), _LAYOUT.unpack(other)))
    return agreed / _HASHES
