"""Writes the TTGIR of pipelined kernels as users write them, with plain `triton.compile`.

    PYTHON benchmarks/pipelines/kernels.py FOLDER [PATTERN]

PYTHON is one that has Triton, from 3.3 on. Each file is named KERNEL-CHIP-STAGES.ttgir, and only
those whose name holds the regular expression PATTERN are made.
"""

import re
import sys
from pathlib import Path
from typing import Any, TypeAlias

import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource

T: TypeAlias = tl.tensor


@triton.jit
def product(a: T, b: T, c: T, row: T, n: T, k: T) -> None:
    rows = row + tl.arange(0, 64)[:, None]
    columns = tl.arange(0, 64)[None, :]
    inner = tl.arange(0, 32)
    left = a + rows * k + inner[None, :]
    right = b + inner[:, None] * 64 + columns
    total = tl.zeros((64, 64), tl.float32)
    for step in range(tl.cdiv(k, 32)):
        x = tl.load(left, mask=inner[None, :] < k - step * 32, other=0.0)
        y = tl.load(right, mask=inner[:, None] < k - step * 32, other=0.0)
        total = tl.dot(x, y, total)
        left += 32
        right += 32 * 64
    tl.store(c + rows * n + columns, total.to(tl.float16))


@triton.jit
def matmul(a: T, b: T, c: T, m: T, n: T, k: T, stages: tl.constexpr) -> None:
    product(a, b, c, tl.program_id(0) * 64, 64, k)


@triton.jit
def nested(a: T, b: T, c: T, m: T, n: T, k: T, stages: tl.constexpr) -> None:
    for row in range(0, m, 64):
        product(a, b, c, row, 64, k)


@triton.jit
def add(a: T, b: T, c: T, m: T, n: T, k: T, stages: tl.constexpr) -> None:
    for start in tl.range(0, k, 512, num_stages=stages):
        at = start + tl.arange(0, 512)
        tl.store(c + at, tl.load(a + at, mask=at < k) + tl.load(b + at, mask=at < k), mask=at < k)


@triton.jit
def branches(a: T, b: T, c: T, m: T, n: T, k: T, stages: tl.constexpr) -> None:
    """Two loops in turn, so that the second takes the storage of the first."""
    at = tl.arange(0, 512)
    total = tl.zeros((512,), tl.float16)
    if m > 0:
        for start in tl.range(0, k, 512, num_stages=stages):
            total += tl.load(a + start + at)
    for row in tl.range(tl.program_id(0), n, tl.num_programs(0), num_stages=stages):
        total += tl.load(b + row * 512 + at)
    tl.store(c + at, total)


@triton.jit
def attention(a: T, b: T, c: T, m: T, n: T, k: T, stages: tl.constexpr) -> None:
    tile = tl.arange(0, 64)[:, None] * 64 + tl.arange(0, 64)[None, :]
    query = tl.load(c + tile)
    total = tl.zeros((64, 64), tl.float32)
    top = tl.zeros((64,), tl.float32)
    for start in range(0, k, 64):
        scores = tl.dot(query, tl.load(a + start * 64 + tile).T)
        higher = tl.maximum(top, tl.max(scores, 1))
        weights = tl.exp2(scores - higher[:, None]).to(tl.float16)
        total *= tl.exp2(top - higher)[:, None]
        total = tl.dot(weights, tl.load(b + start * 64 + tile), total)
        top = higher
    tl.store(c + tile, total.to(tl.float16))


@triton.jit
def host_tma(a: T, b: T, c: T, m: T, n: T, k: T, stages: tl.constexpr) -> None:
    total = tl.zeros((64, 64), tl.float32)
    for start in range(0, k, 64):
        total = tl.dot(a.load([0, start]), b.load([start, 0]), total)
    c.store([0, 0], total.to(tl.float16))


@triton.jit
def device_tma(a: T, b: T, c: T, m: T, n: T, k: T, stages: tl.constexpr) -> None:
    """Its trip count is a constant."""
    left = tl.make_tensor_descriptor(a, [m, k], [k, 1], [64, 64])
    right = tl.make_tensor_descriptor(b, [k, n], [n, 1], [64, 64])
    host_tma(left, right, tl.make_tensor_descriptor(c, [m, n], [n, 1], [64, 64]), m, n, 4096, 0)


@triton.jit
def host_tma_add(a: T, b: T, c: T, m: T, n: T, k: T, stages: tl.constexpr) -> None:
    for start in tl.range(0, k, 64, num_stages=stages):
        c.store([0, start], a.load([0, start]) + b.load([0, start]))


@triton.jit
def host_tma_persistent(a: T, b: T, c: T, m: T, n: T, k: T, stages: tl.constexpr) -> None:
    across = tl.cdiv(n, 64)
    for tile in tl.range(tl.program_id(0), tl.cdiv(m, 64) * across, 132, flatten=True):
        row = tile // across * 64
        column = tile % across * 64
        total = tl.zeros((64, 64), tl.float32)
        for step in range(tl.cdiv(k, 64)):
            total = tl.dot(a.load([row, step * 64]), b.load([column, step * 64]).T, total)
        c.store([row, column], total.to(tl.float16))


PLAIN = [matmul, nested, add, branches, attention]
WITH_TMA = [host_tma, device_tma, host_tma_add, host_tma_persistent]


def ttgir_of(kernel: Any, chip: int, stages: int) -> str:
    buffer = "tensordesc<fp16[64,64]>" if kernel.__name__.startswith("host") else "*fp16"
    signature = dict.fromkeys("abc", buffer) | dict.fromkeys("mnk", "i32") | {"stages": "constexpr"}
    # As a launch marks them. Without it, the pipeliner does nothing.
    aligned = {(at,): [["tt.divisibility", 16]] for at in range(0 if "*" in buffer else 3, 6)}
    source = ASTSource(kernel, signature, {"stages": stages}, aligned)
    compiled = triton.compile(source, GPUTarget("cuda", chip, 32), {"num_stages": stages})
    return str(compiled.asm["ttgir"])


def main(folder: Path, pattern: str) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for chip, kernels in ((80, PLAIN), (90, PLAIN + WITH_TMA)):
        for kernel in kernels:
            for stages in range(2, 6):
                name = f"{kernel.__name__}-{chip}-{stages}.ttgir"
                has_its_ops = kernel in PLAIN or hasattr(tl, "make_tensor_descriptor")
                if has_its_ops and re.search(pattern, name):
                    (folder / name).write_text(ttgir_of(kernel, chip, stages))


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    main(Path(sys.argv[1]), "".join(sys.argv[2:]))
