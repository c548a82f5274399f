"""Checks the comparison that the Python tests carry. Its argument is the folder of that."""

import math
import struct
import sys

sys.dont_write_bytecode = True
sys.path.insert(0, sys.argv[1])

from cells import Buffer, Row, complaints, decode, encode  # noqa: E402


def count(buffer, values):
    return len(complaints(buffer, b"".join(encode(value, buffer.dtype) for value in values)))


for bits in range(0, 1 << 16, 3):
    cell = struct.pack("<H", bits)
    for dtype, [value] in (
        ("float16", struct.unpack("<e", cell)),
        ("bfloat16", struct.unpack("<f", bytes(2) + cell)),
        ("int16", struct.unpack("<h", cell)),
    ):
        if math.isnan(value):
            assert math.isnan(decode(cell, dtype))
        else:
            assert decode(cell, dtype) == value and encode(value, dtype) == cell, (dtype, bits)
assert decode(b"\x7e", "float8_e4m3fn") == 448 and math.isnan(decode(b"\x7f", "float8_e4m3fn"))
assert encode(-0.1, "float64") == struct.pack("<d", -0.1)

poison = b"\xcd" * 4
floats = Buffer("o", "float32", [3], [1], [poison] * 3, [1.0, math.nan, None], [0.25, 0, 0])
assert count(floats, [1.25, b"\xff" * 4, poison]) == 0
assert count(floats, [1.5, 0.0, 0.0]) == 3
assert complaints(floats, poison * 3)[0].endswith("(poison), expected 1.0 within 0.25")

wide = Buffer("o", "uint64", [1], [1], [0], [2**64 - 1])
assert count(wide, [2**64 - 1]) == 0 and count(wide, [2**64 - 2]) == 1

row = Row(cells=[0, 1, 2], values=[1, 2], unused_tickets=1, before=[9, 9, 9])
slots = Buffer("o", "int8", [3], [1], [9] * 3, rows=[row])
assert [count(slots, each) for each in ([2, 9, 1], [2, 9, 9], [2, 1, 1])] == [0, 2, 1]
