"""Where the duplicate filter keeps what it knows: a map from 64-bit keys to bytes."""

import sqlite3
from collections.abc import Mapping, Sequence
from typing import Any, Final, Protocol

Entries = Mapping[int, bytes | None]  # None stands for no entry


class Store(Protocol):
    def read(self, keys: Sequence[int]) -> Entries:
        """An entry for each key."""

    def write(self, changes: Entries, expected: Entries) -> bool:
        """Make all the changes, or none if another writer has changed what was `expected`."""


class SqliteStore:
    """For one process. It leaves committing and closing to the connection's owner."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        db.execute("CREATE TABLE IF NOT EXISTS duplicates (key INTEGER PRIMARY KEY, value BLOB)")

    def read(self, keys: Sequence[int]) -> Entries:
        query = f"SELECT key, value FROM duplicates WHERE key IN ({','.join('?' * len(keys))})"
        return dict.fromkeys(keys) | dict(self._db.execute(query, keys))

    def write(self, changes: Entries, expected: Entries) -> bool:
        kept = [(key, value) for key, value in changes.items() if value]
        self._db.executemany("INSERT OR REPLACE INTO duplicates VALUES (?, ?)", kept)
        for key, value in changes.items():
            if not value:
                self._db.execute("DELETE FROM duplicates WHERE key = ?", (key,))
        return True


# Redis runs a script with nothing in between. The arguments are the number of expected entries,
# then those and the changes as key, value, key, value. An empty value stands for no entry.
_COMPARE_AND_WRITE: Final = """
local last_expected = 1 + 2 * ARGV[1]
for i = 2, last_expected, 2 do
    if (redis.call('HGET', KEYS[1], ARGV[i]) or '') ~= ARGV[i + 1] then return 0 end
end
for i = last_expected + 1, #ARGV, 2 do
    if ARGV[i + 1] == '' then redis.call('HDEL', KEYS[1], ARGV[i])
    else redis.call('HSET', KEYS[1], ARGV[i], ARGV[i + 1]) end
end
return 1
"""


class RedisStore:
    """For any number of workers: the one hash `name`, through a redis-py client."""

    def __init__(self, client: Any, name: str) -> None:
        self._client = client
        self._name = name
        self._compare_and_write = client.register_script(_COMPARE_AND_WRITE)

    def read(self, keys: Sequence[int]) -> Entries:
        return dict(zip(keys, self._client.hmget(self._name, keys), strict=True)) if keys else {}

    def write(self, changes: Entries, expected: Entries) -> bool:
        entries = [*expected.items(), *changes.items()]
        flat = [part for key, value in entries for part in (key, value or b"")]
        return bool(self._compare_and_write([self._name], [len(expected), *flat]))

    def clear(self) -> None:
        self._client.unlink(self._name)
