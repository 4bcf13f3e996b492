"""Arithmetic on whole arrays, and the scales that turn arrays into the model's input.

A *column* is one feature: a byte from 0 to 127 for each block.
"""

from math import log2
from typing import Final

from librt.vecs import vec
from mypy_extensions import i64, u8

TOP: Final = 127
MIDDLE: Final = 64
_STEPS_PER_DOUBLING: Final = 6
_LOGS: Final = vec[i64]([round(_STEPS_PER_DOUBLING * log2(n + 1)) for n in range(1024)])


def running_totals(values: vec[i64]) -> vec[i64]:
    """`totals[end] - totals[first]` is the sum of a range."""
    totals = vec[i64]([0] * (len(values) + 1))
    total: i64 = 0
    for index in range(i64(len(values))):
        total += values[index]
        totals[index + 1] = total
    return totals


def range_sums(values: vec[i64], first: vec[i64], end: vec[i64]) -> vec[i64]:
    totals = running_totals(values)
    sums = vec[i64]([0] * len(first))
    for index in range(i64(len(first))):
        sums[index] = totals[end[index]] - totals[first[index]]
    return sums


def window_sums(values: vec[i64], low: i64, high: i64) -> vec[i64]:
    """For each index, the sum from `index + low` up to `index + high`."""
    count: i64 = len(values)
    totals = running_totals(values)
    sums = vec[i64]([0] * count)
    for index in range(count):
        first = min(max(index + low, i64(0)), count)
        sums[index] = totals[min(max(index + high, i64(0)), count)] - totals[first]
    return sums


def group_sums(values: vec[i64], groups: vec[i64]) -> vec[i64]:
    """For each index, the sum over its group. A group is named by one of its indexes."""
    totals = vec[i64]([0] * len(values))
    for index in range(i64(len(values))):
        totals[groups[index]] += values[index]
    return pick(totals, groups)


def pick(values: vec[i64], indexes: vec[i64]) -> vec[i64]:
    picked = vec[i64]([0] * len(indexes))
    for index in range(i64(len(indexes))):
        picked[index] = values[indexes[index]]
    return picked


def total(values: vec[i64]) -> i64:
    result: i64 = 0
    for value in values:
        result += value
    return result


def log_scale(value: i64) -> i64:
    doublings: i64 = 0
    while value >= len(_LOGS):
        value >>= 1
        doublings += 1
    return _LOGS[max(value, i64(0))] + doublings * _STEPS_PER_DOUBLING


def _clamp(value: i64) -> u8:
    return u8(min(max(value, i64(0)), i64(TOP)))


def plain(values: vec[i64]) -> bytes:
    column = vec[u8]([0] * len(values))
    for index in range(i64(len(values))):
        column[index] = _clamp(values[index])
    return bytes(column)


def signed(values: vec[i64], shift: i64) -> bytes:
    column = vec[u8]([0] * len(values))
    for index in range(i64(len(values))):
        column[index] = _clamp(MIDDLE + (values[index] >> shift))
    return bytes(column)


def logs(values: vec[i64]) -> bytes:
    column = vec[u8]([0] * len(values))
    for index in range(i64(len(values))):
        column[index] = _clamp(log_scale(values[index]))
    return bytes(column)


def ratios(parts: vec[i64], wholes: vec[i64], scale: i64 = TOP) -> bytes:
    column = vec[u8]([0] * len(parts))
    for index in range(i64(len(parts))):
        column[index] = _clamp(parts[index] * scale // max(wholes[index], i64(1)))
    return bytes(column)


def shares(parts: vec[i64], whole: i64) -> bytes:
    column = vec[u8]([0] * len(parts))
    factor = (TOP << 32) // max(whole, i64(1)) + 1
    for index in range(i64(len(parts))):
        column[index] = _clamp(parts[index] * factor >> 32)
    return bytes(column)


def constant(value: i64, count: i64) -> bytes:
    return bytes([_clamp(value)]) * count


def looked_up(by_box: bytes, boxes: vec[i64]) -> bytes:
    column = vec[u8]([0] * len(boxes))
    for index in range(i64(len(boxes))):
        column[index] = by_box[boxes[index]]
    return bytes(column)


def neighbours(column: bytes, distance: int) -> bytes:
    """Each block's value is that of the block `distance` further on, or 0."""
    if distance > 0:
        return (column + bytes(distance))[distance:]
    return (bytes(-distance) + column)[: len(column)]
