# ---- The buffers, and what counts as a right answer.

import heapq
import math
from collections.abc import Sequence
from dataclasses import dataclass

# The bytes of each element type, and for a float the bits of its fraction.
TYPES = {
    "bool": (1, 0),
    **{f"{sign}int{8 * size}": (size, 0) for sign in ("", "u") for size in (1, 2, 4, 8)},
    "float8_e4m3fn": (1, 3),
    "float8_e5m2": (1, 2),
    "float16": (2, 10),
    "bfloat16": (2, 7),
    "float32": (4, 23),
    "float64": (8, 52),
}

# A range of right values. Each end says first whether it is a NaN, as one is as good as another.
Key = tuple[bool, float]
Range = tuple[Key, Key]


@dataclass
class Row:
    """Cells whose order is free.

    Each must hold a different one of the values, except that each unused ticket lets one cell keep
    what it held before.
    """

    cells: Sequence[int]
    values: Sequence[float]
    tolerances: Sequence[float] = ()
    unused_tickets: int = 0
    before: Sequence[float] = ()
    before_tolerances: Sequence[float] = ()


@dataclass
class Buffer:
    """Its lists follow the cells as they lie in memory."""

    name: str
    dtype: str
    shape: Sequence[int]
    strides: Sequence[int]
    # Bytes are an encoding. An output starts as poison, whose bytes are 0xcd.
    input: Sequence[float | bytes]
    # None is a cell that nothing may write. It is empty if all are.
    expected: Sequence[float | None] = ()
    tolerances: Sequence[float] = ()
    rows: Sequence[Row] = ()


def encode(value: float | bytes, dtype: str) -> bytes:
    """The type has the value exactly."""
    size, fraction = TYPES[dtype]
    if isinstance(value, bytes):
        return value
    if not fraction:
        return int(value).to_bytes(size, "little", signed=value < 0)
    bias = (1 << (8 * size - fraction - 2)) - 1
    if math.isinf(value):
        bits = (2 * bias + 1) << fraction
    else:
        exponent = max(math.frexp(value)[1] - 1 if value else -bias, 1 - bias)
        bits = ((exponent + bias - 1) << fraction) + int(
            math.ldexp(abs(value), fraction - exponent)
        )
    return (bits | (math.copysign(1, value) < 0) << (8 * size - 1)).to_bytes(size, "little")


def decode(cell: bytes, dtype: str) -> float:
    size, fraction = TYPES[dtype]
    bits = int.from_bytes(cell, "little", signed=dtype.startswith("int"))
    if not fraction:
        return bits
    negative, rest = divmod(bits, 1 << (8 * size - 1))
    exponent, digits = divmod(rest, 1 << fraction)
    bias = (1 << (8 * size - fraction - 2)) - 1
    if exponent > 2 * bias and (dtype != "float8_e4m3fn" or digits == 7):
        value = math.nan if digits else math.inf
    else:
        value = math.ldexp(
            digits + ((exponent > 0) << fraction), max(exponent, 1) - bias - fraction
        )
    return -value if negative else value


def input_of(buffer: Buffer) -> bytes:
    return b"".join(encode(value, buffer.dtype) for value in buffer.input)


def key_of(value: float) -> Key:
    return (True, 0) if math.isnan(value) else (False, value)


def ranges_of(values: Sequence[float | None], tolerances: Sequence[float]) -> list[Range]:
    pairs = zip(values, tolerances or [0] * len(values), strict=True)
    return [(key_of((value or 0) - slack), key_of((value or 0) + slack)) for value, slack in pairs]


def unmatched(cells: Sequence[int], keys: list[Key], ranges: list[Range]) -> list[int]:
    """In order of value, each cell takes the range that ends first. These get none."""
    waiting = sorted(ranges, reverse=True)
    ends: list[Key] = []
    left = []
    for cell in sorted(cells, key=lambda cell: keys[cell]):
        while waiting and waiting[-1][0] <= keys[cell]:
            heapq.heappush(ends, waiting.pop()[1])
        while ends and ends[0] < keys[cell]:
            heapq.heappop(ends)
        if ends:
            heapq.heappop(ends)
        else:
            left.append(cell)
    return left


def wrong_in(row: Row, keys: list[Key]) -> list[int]:
    ranges = ranges_of(row.values, row.tolerances)
    left = unmatched(row.cells, keys, ranges)
    if not left or len(left) > row.unused_tickets:
        return left
    before = zip(row.cells, ranges_of(row.before, row.before_tolerances), strict=True)
    changed = [cell for cell, (low, high) in before if not low <= keys[cell] <= high]
    return unmatched(changed, keys, ranges)


def name_of(buffer: Buffer, cell: int) -> str:
    axes = list(zip(buffer.shape, buffer.strides, strict=True))
    index = [cell // stride % extent if stride else 0 for extent, stride in axes]
    named = sum(at * stride for at, stride in zip(index, buffer.strides, strict=True))
    return f"{buffer.name}{index}" if named == cell else f"{buffer.name} + {cell}"


def complaints(buffer: Buffer, actual: bytes) -> list[str]:
    """A line for each wrong cell."""
    size = TYPES[buffer.dtype][0]
    cells = [actual[start : start + size] for start in range(0, len(actual), size)]
    keys = [key_of(decode(cell, buffer.dtype)) for cell in cells]
    why = {
        cell: "which its unordered row should not hold, or not so often"
        for row in buffer.rows
        for cell in wrong_in(row, keys)
    }
    unordered = {cell for row in buffer.rows for cell in row.cells}
    ranges = ranges_of(buffer.expected, buffer.tolerances)
    for cell in set(range(len(cells))) - unordered:
        if not buffer.expected or buffer.expected[cell] is None:
            if cells[cell] != encode(buffer.input[cell], buffer.dtype):
                why[cell] = "but nothing should write it"
        elif not ranges[cell][0] <= keys[cell] <= ranges[cell][1]:
            slack = buffer.tolerances[cell] if buffer.tolerances else 0
            why[cell] = f"expected {buffer.expected[cell]}" + (f" within {slack}" if slack else "")
    return [
        f"{name_of(buffer, cell)} is {decode(cells[cell], buffer.dtype)}"
        f"{' (poison)' if set(cells[cell]) == {0xCD} else ''}, {why[cell]}"
        for cell in sorted(why)
    ]
