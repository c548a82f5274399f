"""Writes inputs that are just past a limit each."""

from pathlib import Path

DEEP = 100_000


def kernel(body: str, parameters: str = "") -> str:
    return f"kernel k({parameters}o: inout i32[1] = zeros) grid(1) threads(1) {{\n{body}\n}}\n"


def entry(body: str) -> str:
    head = ".version 8.0\n.target sm_80\n.address_size 64\n"
    return f"{head}.entry k() {{\n.reg .b32 r;\n{body}\nret;\n}}\n"


def nested(opener: str, middle: str, closer: str) -> str:
    return opener * DEEP + middle + closer * DEEP


FILES = {
    "long.tile": kernel("// " + "x" * (8 << 20)),
    "names.tile": kernel("", "".join(f"p{i}: i32 = 1, " for i in range(1024))),
    "brackets.tile": kernel(f"o[0] = {nested('(', '1', ')')};"),
    "chain.tile": kernel("o[0] = o[0]" + " + o[0]" * DEEP + ";"),
    "cells.tile": kernel("", "a: in i8[16384, 16385] = zeros, "),
    "memory.tile": kernel("", "a: in i8[16384, 16383] = zeros, "),
    "blocks.ptx": entry(nested("{", "", "}")),
    "brackets.ptx": entry(f"mov.b32 r, {nested('(', '1', ')')};"),
    "endless.ptx": entry("again: bra again;"),
    "regions.ttgir": nested("module {\n", "", "}\n"),
    "blocks.cpp": f"__global__ void k() {nested('{', '', '}')}",
    "lists.json": '{"bugs": ' + nested("[", "", "]") + "}",
}

for name, text in FILES.items():
    Path(name).write_text(text)
for name, size in (("huge.ptx", 64 << 20), ("huge.npy", 1 << 30)):
    with Path(name).open("wb") as sparse:
        sparse.truncate(size + 1)
