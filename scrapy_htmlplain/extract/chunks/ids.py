"""Names each chunk by its page and its text. Users store these ids, so the recipe is fixed."""

from hashlib import sha256
from typing import Any, Final

_DIGITS: Final = 32  # as many as a UUID, which some vector stores ask for


def add_ids(chunks: list[dict[str, Any]], page: str) -> None:
    """Chunks with the same text are told apart by how many of them came before."""
    prefix = page.encode("utf-8", "surrogatepass") + b"\0"
    counts: dict[str, int] = {}  # by the id of the first with a text
    for chunk in chunks:
        first = _id(prefix + b"0\0", chunk["text"])
        earlier = counts.get(first, 0)
        counts[first] = earlier + 1
        chunk["id"] = _id(prefix + b"%d\0" % earlier, chunk["text"]) if earlier else first


def _id(prefix: bytes, text: str) -> str:
    return sha256(prefix + text.encode()).hexdigest()[:_DIGITS]
