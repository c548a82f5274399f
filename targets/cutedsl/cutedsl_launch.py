"""Learns a kernel's launch by running the compiled host function with no CUDA runtime beneath it.

The DSL reports no launch, and its passes drop and add parameters, so only that function knows.
"""

import ctypes
import re
import struct
from dataclasses import dataclass
from typing import Any

from cutlass._mlir.execution_engine import ExecutionEngine
from worker_protocol import BadSource, Message, NoCode

# Buffers have made-up addresses, far enough apart to be told from one another and from numbers.
FIRST_ADDRESS = 0x7A5C << 48
SPACING = 1 << 36
WORD = 8

ENTRY = re.compile(r"\.entry\s+([\w$]+)\s*\(([^)]*)\)")
PARAMETER = re.compile(r"\.param\s[^,]*?\.[bsuf](\d+)\s[^,]*?([\w$]+)(?:\[(\d+)\])?\s*(?=,|$)")

Callback = ctypes.CFUNCTYPE(ctypes.c_int, *[ctypes.c_void_p] * 3)


class Config(ctypes.Structure):
    """The start of cudaLaunchConfig_t."""

    _fields_ = (
        ("grid", ctypes.c_uint32 * 3),
        ("block", ctypes.c_uint32 * 3),
        ("shared", ctypes.c_uint64),
    )


@dataclass
class Launch:
    grid: list[int]
    block: list[int]
    shared: int
    values: list[bytes]


def address_of(position: int) -> bytes:
    return struct.pack("<Q", FIRST_ADDRESS + position * SPACING)


def _truncate_to_bf16(value: float) -> float:
    """Unoptimised host code moves a bf16 through this. Its result is the low half of a float."""
    moved: float = struct.unpack("<f", struct.pack("<f", value)[2:] + bytes(2))[0]
    return moved


def _record(module: Any, function: str, values: list[bytes], sizes: list[int]) -> list[Launch]:
    launches = []

    def launch(config: int, _kernel: int, arguments: int) -> int:
        shape = Config.from_address(config)
        places = ctypes.cast(arguments, ctypes.POINTER(ctypes.c_void_p))
        given = [ctypes.string_at(places[position], size) for position, size in enumerate(sizes)]
        launches.append(Launch(list(shape.grid), list(shape.block), shape.shared, given))
        return 0

    on_launch, on_other = Callback(launch), Callback(lambda *_: 0)
    engine = ExecutionEngine(module, opt_level=0)
    truncate = ctypes.CFUNCTYPE(ctypes.c_float, ctypes.c_float)(_truncate_to_bf16)
    engine.raw_register_runtime("__truncsfbf2", ctypes.cast(truncate, ctypes.c_void_p))
    for operation in module.body.operations:
        if operation.operation.name != "llvm.func":
            continue
        name = operation.attributes["sym_name"].value
        if name.startswith("_cu") and len(operation.regions[0].blocks) == 0:
            callback = on_launch if name == "_cudaLaunchKernelEx" else on_other
            engine.raw_register_runtime(name, ctypes.cast(callback, ctypes.c_void_p))
    # The last place receives the result.
    cells = [ctypes.create_string_buffer(value, 2 * WORD) for value in [*values, b""]]
    packed = (ctypes.c_void_p * len(cells))(*map(ctypes.addressof, cells))
    host = engine.raw_lookup(function)
    if not host:
        raise NoCode("host-symbol", "the host function calls something that the worker lacks")
    ctypes.CFUNCTYPE(None, ctypes.c_void_p)(host)(packed)
    return launches


def _split(ptx: str, name: str, size: int) -> str:
    """Turns a structure into one parameter for each of its words, as tilefuzz passes no more."""
    words = ",\n\t".join(
        f".param .align {WORD} .b8 {name}_{start}[{min(WORD, size - start)}]"
        for start in range(0, size, WORD)
    )

    def load(match: re.Match[str]) -> str:
        offset = int(match[1] or 0)
        return f"[{name}_{offset - offset % WORD}+{offset % WORD}]"

    escaped = re.escape(name)
    ptx = re.sub(rf"\.param\s[^,(]*\s{escaped}\[\d+\]", lambda _: words, ptx)
    ptx = re.sub(rf"\[{escaped}(?:\+(\d+))?\]", load, ptx)
    if re.search(rf"{escaped}\b", ptx):
        raise NoCode("structure-address", "the kernel takes the address of a parameter")
    return ptx


def _argument(word: bytes, count: int) -> Message:
    value = int.from_bytes(word, "little", signed=True)
    position, offset = divmod(value - FIRST_ADDRESS, SPACING)
    if not 0 <= position < count:
        return {"constant": value, "type": f"i{8 * len(word)}"}
    if offset != 0:
        raise NoCode("inner-address", "the host passes an address inside a buffer to the kernel")
    return {"parameter": position}


def describe_launch(
    module: Any, function: str, values: list[bytes], ptx: str, request: Message
) -> Message:
    """The answer to a request. `values` are the arguments of the host function, as in memory."""
    entries = ENTRY.findall(ptx)
    if len(entries) != 1:
        raise BadSource("kernel-count", f"the host launches {len(entries)} kernels, and not one")
    parameters = {
        name: int(bits) // 8 * int(count or 1)
        for bits, name, count in PARAMETER.findall(entries[0][1])
    }
    launches = _record(module, function, values, list(parameters.values()))
    if len(launches) != 1:
        raise BadSource("launch-count", f"the host launches {len(launches)} times, and not once")
    launch = launches[0]
    # A constant is given as an integer, which only an untyped parameter may read as a float.
    ptx = ptx.replace(entries[0][1], re.sub(r"\.f(32|64) ", r".b\1 ", entries[0][1]), 1)
    arguments = []
    for (name, size), value in zip(parameters.items(), launch.values, strict=True):
        if size > WORD:
            ptx = _split(ptx, name, size)
        words = [value[start : start + WORD] for start in range(0, size, WORD)]
        arguments += [_argument(word, len(request["parameters"])) for word in words]
    return {
        "ptx": ptx,
        "grid": launch.grid,
        "block": launch.block,
        "shared": launch.shared,
        "arguments": arguments,
        # One thread may scan a whole tile alone.
        "slowdown": 100,
    }
