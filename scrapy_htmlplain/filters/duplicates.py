"""Remembers the pages that were kept, and finds the one that a new page copies.

The store has a record for each kept page. The hash of its text and each band of its signature
lead to that record, until a later page takes them. So a page costs the same few look-ups
however many pages there are, and however alike.
"""

from hashlib import blake2b
from typing import Final, NamedTuple, Self

from scrapy_htmlplain.filters import minhash
from scrapy_htmlplain.filters.stores import Entries, Store

_KEY_BYTES: Final = 8


class Record(NamedTuple):
    digest: str  # the `content_hash`
    url: str
    signature: bytes

    def to_bytes(self) -> bytes:
        url = self.url.replace("\0", "%00").encode(errors="surrogatepass")
        return b"\0".join((self.digest.encode(), url, self.signature))

    @classmethod
    def from_bytes(cls, stored: bytes) -> Self:
        digest, url, signature = stored.split(b"\0", 2)
        return cls(digest.decode(), url.decode(errors="surrogatepass"), signature)

    def lookups(self) -> list[int]:
        return [
            _key(_hash(part)) for part in (self.digest.encode(), *minhash.bands(self.signature))
        ]

    def similarity(self, other: Self) -> float:
        if self.digest == other.digest:
            return 1.0
        return minhash.similarity(self.signature, other.signature)


class Duplicates:
    def __init__(self, store: Store) -> None:
        self._store = store

    def admit(self, record: Record, name: str | None) -> Record | None:
        """The record of the page that this one copies. If there is none, this one is remembered.

        It replaces the earlier record of that `name`, and copies no named page of its own URL.
        """
        page = _page(name) if name else _hash(record.to_bytes())
        lookups = record.lookups()
        while True:  # until no other worker comes between the reading and the writing
            seen = self._store.read([_key(page), *lookups])
            earlier = seen[_key(page)] if name else None
            if earlier == record.to_bytes():
                return None
            owners = dict.fromkeys(filter(None, map(seen.get, lookups)))
            stored = self._store.read([_key(owner) for owner in owners]).values()
            others = [Record.from_bytes(other) for other in stored if other]
            others = [other for other in others if not (name and other.url == record.url)]
            closest = max(others, key=record.similarity, default=None)
            original = closest if closest and record.similarity(closest) >= minhash.NEAR else None
            changes = dict(self._removal(page, earlier))
            if not original:
                changes |= {_key(page): record.to_bytes(), **dict.fromkeys(lookups, page)}
            if not changes or self._store.write(changes, expected=seen):
                return original

    def forget(self, name: str) -> None:
        page = _page(name)
        earlier = self._store.read([_key(page)])
        self._store.write(self._removal(page, earlier[_key(page)]), expected=earlier)

    def _removal(self, page: bytes, record: bytes | None) -> Entries:
        if record is None:
            return {}
        owners = self._store.read(Record.from_bytes(record).lookups())
        return dict.fromkeys([_key(page), *(key for key in owners if owners[key] == page)])


def _page(name: str) -> bytes:
    return _hash(b"page " + name.encode(errors="surrogatepass"))


def _hash(data: bytes) -> bytes:
    return blake2b(data, digest_size=_KEY_BYTES).digest()


def _key(hashed: bytes) -> int:
    return int.from_bytes(hashed, signed=True)
