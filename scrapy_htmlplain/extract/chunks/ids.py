"""Names each chunk by its page and its text. Users store these ids, so the recipe is fixed."""

from hashlib import sha256
from typing import Any, Final

_BYTES: Final = 16  # as many as a UUID, which some vector stores ask for


def add_ids(chunks: list[dict[str, Any]], url: str | None) -> None:
    """Chunks with the same text are told apart by how many of them came before."""
    page = (url or "").partition("#")[0]
    repeats: dict[str, int] = {}
    for chunk in chunks:
        text: str = chunk["text"]
        repeat = repeats[text] = repeats.get(text, -1) + 1
        key = f"{page}\0{repeat}\0{text}".encode("utf-8", "surrogatepass")
        chunk["id"] = sha256(key).digest()[:_BYTES].hex()
