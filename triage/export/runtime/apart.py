# ---- Runs the kernel in another process: a fault spoils a CUDA context, and a hang keeps it.

import ctypes
import os
import shutil
import subprocess
import sys
from collections.abc import Callable, Sequence
from functools import partial
from types import SimpleNamespace
from typing import Any
from unittest import SkipTest

from cells import Buffer
from runner import check_values, torch_with_gpu

LAUNCHING = "launching the kernel"
MOST_SECONDS = 300  # It includes compiling.


def guarded(torch: Any, size: int, at_end: bool) -> Any:
    """Bytes with unmapped pages after them, or before them, so that a stray access faults."""
    torch.empty(1, device="cuda")  # It makes the context.
    driver = ctypes.CDLL("libcuda.so.1")
    word, zero, device = ctypes.c_uint64, ctypes.c_uint64(0), torch.cuda.current_device()

    def call(name: str, *arguments: Any) -> None:
        if status := getattr(driver, name)(*arguments):
            raise SkipTest(f"{name} gives the error {status}")

    kind = (ctypes.c_int * 8)(1, 0, 1, device)  # CUmemAllocationProp: pinned, on the device.
    page, reserved, pages, guard = word(), word(), word(), 1 << 30
    call("cuMemGetAllocationGranularity", ctypes.byref(page), kind, 0)
    mapped = word((size // page.value + 1) * page.value)
    span = word(mapped.value + 2 * guard)
    call("cuMemAddressReserve", ctypes.byref(reserved), span, zero, zero, zero)
    start = word(reserved.value + guard)
    call("cuMemCreate", ctypes.byref(pages), mapped, kind, zero)
    call("cuMemMap", start, mapped, zero, pages, zero)
    call("cuMemSetAccess", start, mapped, (ctypes.c_int * 3)(1, device, 3), word(1))
    address = start.value + ((mapped.value - size) // 16 * 16 if at_end else 0)
    view = {"shape": (size,), "typestr": "|u1", "data": (address, False), "version": 2}
    return torch.as_tensor(SimpleNamespace(__cuda_array_interface__=view), device="cuda")


def run_here(launch: Callable[..., None], buffers: Sequence[Buffer], chip: int, how: str) -> None:
    torch_with_gpu(chip)
    print(LAUNCHING, flush=True)
    if how == "plain":
        check_values(launch, buffers, chip)
    else:
        for at_end in (True, False):
            check_values(launch, buffers, chip, partial(guarded, at_end=at_end))


def run_apart(wrapper: list[str], how: str) -> tuple[int, str]:
    # Without torch's pool, the sanitizer knows where each tensor ends.
    settings = {**os.environ, "PYTORCH_NO_CUDA_MEMORY_CACHING": "1"}
    done = subprocess.run(
        [*wrapper, sys.executable, __file__, how],
        env=settings,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
        timeout=MOST_SECONDS,
    )
    if "SkipTest: " in done.stdout:
        raise SkipTest(done.stdout.rpartition("SkipTest: ")[2].strip())
    return done.returncode, done.stdout


def check_guarded(chip: int) -> None:
    torch_with_gpu(chip)
    status, output = run_apart([], "guarded")
    if status != 0:
        raise AssertionError(output)


def check_sanitized(chip: int, tool: str) -> None:
    torch_with_gpu(chip)
    toolkit = os.path.join(os.environ.get("CUDA_HOME", "/usr/local/cuda"), "bin")
    path = shutil.which("compute-sanitizer") or shutil.which("compute-sanitizer", path=toolkit)
    if path is None:
        raise SkipTest("it needs compute-sanitizer")
    flags = "--show-backtrace no --print-limit 3 --report-api-errors no"
    status, output = run_apart([path, "--tool", tool, *flags.split()], "plain")
    if LAUNCHING not in output or "SUMMARY: " not in output or "Device not supported" in output:
        raise SkipTest(f"compute-sanitizer cannot run here: {output[:300]}")
    if status != 0 or "SUMMARY: 0 " not in output:
        raise AssertionError(output)
