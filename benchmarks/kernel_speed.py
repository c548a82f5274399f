"""Times the built-in compiler's kernels against Triton's, in one run on one GPU.

Usage: python3 benchmarks/kernel_speed.py build/bin/tilefuzz

Needs torch and Triton. Both sides are checked against torch first. Triton is kept off `wgmma`,
so that both use sm_80's instructions, and gets the best of several tilings.
"""

import ctypes
import os
import re
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

os.environ["DISABLE_MMA_V3"] = "1"

import torch
import triton
import triton.language as tl

KERNELS = Path(__file__).parent / "kernels"
SIZE = 4096
CELLS = 1 << 26

# Rows, columns, inner extent, warps and stages.
TILINGS = [
    (128, 128, 32, 4, 3),
    (128, 128, 32, 4, 4),
    (128, 128, 64, 4, 3),
    (128, 256, 32, 8, 4),
    (128, 256, 64, 8, 3),
    (256, 128, 64, 8, 3),
]

Launch = Callable[[], object]


@triton.jit
def triton_matmul(
    a: tl.tensor,
    b: tl.tensor,
    c: tl.tensor,
    size: tl.constexpr,
    m: tl.constexpr,
    n: tl.constexpr,
    k: tl.constexpr,
) -> None:
    rows = tl.program_id(1) * m + tl.arange(0, m)[:, None]
    columns = tl.program_id(0) * n + tl.arange(0, n)[None, :]
    left = a + rows * size + tl.arange(0, k)[None, :]
    right = b + tl.arange(0, k)[:, None] * size + columns
    total = tl.zeros((m, n), tl.float32)
    for _ in range(size // k):
        total = tl.dot(tl.load(left), tl.load(right), total)
        left += k
        right += k * size
    tl.store(c + rows * size + columns, total.to(tl.float16))


@triton.jit
def triton_add(a: tl.tensor, b: tl.tensor, c: tl.tensor, width: tl.constexpr) -> None:
    cells = tl.program_id(0) * width + tl.arange(0, width)
    tl.store(c + cells, tl.load(a + cells) + tl.load(b + cells))


def builtin_launch(tilefuzz: str, name: str, buffers: list[torch.Tensor]) -> Launch:
    """Compiles a kernel whose shared memory is static, and binds it to the buffers."""
    path = KERNELS / f"{name}.tile"
    ptx = subprocess.check_output([tilefuzz, "compile", str(path), "--emit", "ptx"])
    launch = re.search(r"grid\((.*)\) threads\((\d+)\)", path.read_text())
    assert launch is not None
    grid = [*map(int, launch[1].split(",")), 1, 1][:3]
    shape = [*grid, int(launch[2]), 1, 1]
    driver = ctypes.CDLL("libcuda.so.1")

    def call(function: str, *arguments: object) -> None:
        if status := getattr(driver, function)(*arguments):
            sys.exit(f"{function} failed with CUDA error {status}")

    module, kernel = ctypes.c_void_p(), ctypes.c_void_p()
    call("cuModuleLoadData", ctypes.byref(module), ptx)
    call("cuModuleGetFunction", ctypes.byref(kernel), module, name.encode())
    pointers = [ctypes.c_void_p(buffer.data_ptr()) for buffer in buffers]

    def run() -> None:
        parameters = (ctypes.c_void_p * len(pointers))(*map(ctypes.addressof, pointers))
        call("cuLaunchKernel", kernel, *shape, 0, None, parameters, None)

    return run


def milliseconds(launch: Launch, output: torch.Tensor, expected: torch.Tensor) -> float:
    output.fill_(float("nan"))
    launch()
    torch.testing.assert_close(output, expected, rtol=2e-3, atol=2e-2)
    return float(triton.testing.do_bench(launch, warmup=25, rep=100, return_mode="median"))


def report(name: str, ours: float, theirs: float, work: float, unit: str) -> None:
    print(
        f"{name}: builtin {ours:.3f} ms, {work / ours:.0f} {unit}; "
        f"Triton {theirs:.3f} ms, {work / theirs:.0f} {unit}; ratio {theirs / ours:.2f}"
    )


def compare_matmul(tilefuzz: str) -> None:
    a, b, c = (torch.randn(SIZE, SIZE, device="cuda", dtype=torch.float16) for _ in range(3))
    expected = (a.float() @ b.float()).half()

    def tiled(m: int, n: int, k: int, warps: int, stages: int) -> Launch:
        return lambda: triton_matmul[SIZE // n, SIZE // m](
            a, b, c, SIZE, m, n, k, num_warps=warps, num_stages=stages
        )

    ours = milliseconds(builtin_launch(tilefuzz, "matmul", [a, b, c]), c, expected)
    theirs = min(milliseconds(tiled(*tiling), c, expected) for tiling in TILINGS)
    report("matmul", ours, theirs, 2 * SIZE**3 / 1e9, "TFLOP/s")


def compare_add(tilefuzz: str) -> None:
    a, b, c = (torch.randn(CELLS, device="cuda") for _ in range(3))
    expected = a + b

    def tiled(width: int) -> Launch:
        return lambda: triton_add[(CELLS // width,)](a, b, c, width)

    ours = milliseconds(builtin_launch(tilefuzz, "add", [a, b, c]), c, expected)
    theirs = min(milliseconds(tiled(width), c, expected) for width in (512, 1024, 2048))
    report("add", ours, theirs, 12 * CELLS / 1e6, "GB/s")


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    print(f"{torch.cuda.get_device_name()}, Triton {triton.__version__}")
    compare_matmul(sys.argv[1])
    compare_add(sys.argv[1])


if __name__ == "__main__":
    main()
