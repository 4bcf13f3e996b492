"""Arithmetic on arrays that have a number for each block or box."""

from typing import Final

from librt.vecs import vec
from mypy_extensions import i64, u64

from ...parser.scanning import WORD, first_bytes, hash_bits, word_at

_HASH_MASK: Final = (1 << 40) - 1


def running_totals(values: vec[i64]) -> vec[i64]:
    """`totals[end] - totals[first]` is the sum of a range."""
    totals = vec[i64]([0] * (len(values) + 1))
    total: i64 = 0
    for index in range(i64(len(values))):
        total += values[index]
        totals[index + 1] = total
    return totals


def span(totals: vec[i64], first: i64, end: i64) -> i64:
    """The sum of a range, which may reach past either end of the running totals."""
    last = i64(len(totals)) - 1
    return totals[min(max(end, i64(0)), last)] - totals[min(max(first, i64(0)), last)]


def group_sums(totals: vec[i64], groups: vec[i64]) -> vec[i64]:
    """By group, the sum of its members' parts of some running totals."""
    sums = vec[i64]([0] * len(groups))
    for index in range(i64(len(groups))):
        sums[groups[index]] += totals[index + 1] - totals[index]
    return sums


def group_counts(groups: vec[i64]) -> vec[i64]:
    counts = vec[i64]([0] * len(groups))
    for group in groups:
        counts[group] += 1
    return counts


def mixed(digest: i64, word: u64) -> i64:
    """A hash with one more word in it."""
    return (digest * 1000003 + i64(word & _HASH_MASK) + i64(word >> 40) * 8191) & _HASH_MASK


def digest_of(text: bytes, at: i64, end: i64, digest: i64 = 0) -> i64:
    while at < end:
        digest = mixed(digest, first_bytes(word_at(text, at), min(end - at, i64(WORD))))
        at += WORD
    return digest


def groups_of(digests: vec[i64]) -> vec[i64]:
    """For each hash, the index of the first that equals it."""
    count: i64 = len(digests)
    slots: i64 = 16
    while slots < 2 * count:
        slots *= 2
    seen = vec[i64]([-1] * slots)
    groups = vec[i64]([0] * count)
    for index in range(count):
        digest = digests[index]
        slot = (hash_bits(u64(digest)) ^ digest) & (slots - 1)
        while seen[slot] >= 0 and digests[seen[slot]] != digest:
            slot = (slot + 1) & (slots - 1)
        if seen[slot] < 0:
            seen[slot] = index
        groups[index] = seen[slot]
    return groups
