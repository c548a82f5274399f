"""Turns TileLang's CUDA source into PTX, with NVRTC and precompiled headers."""

import ctypes
import os
import re
import sys
import tempfile
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from tilelang import env
from worker_protocol import Crashed, NoCode, Rejected

# What nvcc's own headers give the templates, and NVRTC's do not.
_PRELUDE = """\
#include <tl_templates/cuda/nvrtc_std.h>
#define CUDART_VERSION 13000
"""
_LIMITS = "namespace std { using cutlass::platform::numeric_limits; }\n"

# All that a kernel of plain C takes from the templates.
_SHORT_TYPES = """\
#define uint unsigned int
#define uchar unsigned char
#define ushort unsigned short
"""
_NEEDS_TEMPLATES = re.compile(r"::|half|bfloat|fp8_|Atomic|CUDART_")

# Old releases include CuTe's matrix products everywhere, and have Hopper's helpers through them.
_CUTE_GEMM = "#include <tl_templates/cuda/gemm.h>\n"
_NEEDS_CUTE = re.compile(r"tl::gemm_|cute::")
_UNDECLARED = re.compile(r"undefined|no member|not a template|must be a class|incomplete")
_HOPPER = """\
#if __CUDA_ARCH_LIST__ >= 900
#include <tl_templates/cuda/intrin.h>
#endif
"""

_MOST_PRECOMPILED = 8

_GLOBAL = re.compile(r"^\.global \.align \d+ \.\w+ (_Z\w+).*\n", re.MULTILINE)
_ERROR = re.compile(r"error(?: #[\w-]+)?: (.*)")


def _find_toolkit() -> Path:
    """NVIDIA's packages in this environment, or else the machine's CUDA Toolkit."""
    roots = [Path(entry, "nvidia", "cu13") for entry in sys.path]
    roots.append(Path(os.environ.get("CUDA_HOME", "/usr/local/cuda")))
    for root in roots:
        if (root / "include" / "cccl").is_dir() and any(root.glob("lib*/libnvrtc.so.13")):
            return root
    raise NoCode(
        "no-nvrtc",
        "CUDA 13 is missing: install nvidia-cuda-nvrtc, nvidia-cuda-runtime, nvidia-cuda-crt and "
        "nvidia-cuda-cccl beside TileLang, or set CUDA_HOME",
    )


def _without_unused_globals(ptx: str) -> str:
    """NVRTC makes a variable of each constant in the headers, which is most of the text."""
    mentions = Counter(re.findall(r"_Z\w+", ptx))
    return _GLOBAL.sub(lambda line: line[0] if mentions[line[1]] > 1 else "", ptx)


def _failure(log: str) -> NoCode:
    found = _ERROR.search(log)
    if found is None:
        return NoCode("nvrtc", log)
    cause = found[1]
    message = "\n".join(log[log.rfind("\n", 0, found.start()) + 1 :].splitlines()[:8])
    if cause.startswith("static assertion"):
        return Rejected("static-assertion", message)
    # Kernels are one file, so its name tells TileLang's output from a header that NVRTC dislikes.
    if "kernel.cu" not in log:
        return NoCode("nvrtc-headers", message)
    words = re.findall(r"[a-z]+", re.sub(r'"[^"]*"|\(.*', "", cause))
    return Crashed("in codegen: " + "-".join(words[:6]), f"the CUDA does not compile: {message}")


class Nvrtc:
    def __init__(self) -> None:
        toolkit = _find_toolkit()
        library = next(toolkit.glob("lib*/libnvrtc.so.13"))
        for builtins in library.parent.glob("libnvrtc-builtins.so.13.?"):
            ctypes.CDLL(str(builtins))
        self._library = ctypes.CDLL(str(library))
        self._library.nvrtcSetPCHHeapSize(ctypes.c_size_t(1 << 30))
        self._precompiled: dict[tuple[str, ...], BinaryIO] = {}
        self._options = [
            "-default-device",
            "-std=c++20",
            "-w",
            # The cache starts the driver, which does not survive in a copy of a process.
            "--no-cache",
            "-D__CUDACC_VER_MAJOR__=13",
            f"-I{env.TILELANG_TEMPLATE_PATH}",
            f"-I{env.CUTLASS_INCLUDE_DIR}",
            f"-I{toolkit}/include",
            f"-I{toolkit}/include/cccl",
        ]

    def compile(self, source: str, arch: str, flags: list[str]) -> str:
        """Loading the headers takes most of the time, so it first tries with fewer of them."""
        flags = [*flags, "-arch=" + arch.replace("sm_", "compute_")]
        start = re.search(r"^[^#\n]", source, re.MULTILINE)
        cut = start.start() if start else 0
        head, kernel = source[:cut], source[cut:]
        if "std::numeric_limits" in kernel:
            kernel = _LIMITS + kernel
        if not _NEEDS_TEMPLATES.search(kernel):
            with suppress(NoCode):
                return self._run(_PRELUDE + _SHORT_TYPES + kernel, flags)
        if _CUTE_GEMM in head and not _NEEDS_CUTE.search(kernel):
            try:
                return self._run_with_headers(head.replace(_CUTE_GEMM, _HOPPER), kernel, flags)
            except NoCode as error:
                if not _UNDECLARED.search(str(error)):
                    raise
        return self._run_with_headers(head, kernel, flags)

    def _run_with_headers(self, head: str, kernel: str, flags: list[str]) -> str:
        key = (head, *flags)
        if key not in self._precompiled:
            if len(self._precompiled) == _MOST_PRECOMPILED:
                self._precompiled.pop(next(iter(self._precompiled))).close()
            # The file has hundreds of megabytes. With no name it cannot outlive this process.
            with tempfile.TemporaryDirectory() as folder:
                path = Path(folder, "headers.pch")
                self._run(f"{_PRELUDE}{head}int end;", [*flags, f"--create-pch={path}"])
                self._precompiled[key] = path.open("rb")
        file = self._precompiled[key] = self._precompiled.pop(key)
        flags = [*flags, f"--use-pch=/proc/self/fd/{file.fileno()}"]
        return self._run(_PRELUDE + head + kernel, flags)

    def _run(self, source: str, flags: list[str]) -> str:
        options = [*self._options, "--pch-messages=false", *flags]
        encoded = (ctypes.c_char_p * len(options))(*(each.encode() for each in options))
        program = ctypes.c_void_p()
        text = source.encode()
        self._library.nvrtcCreateProgram(ctypes.byref(program), text, b"kernel.cu", 0, None, None)
        try:
            if self._library.nvrtcCompileProgram(program, len(options), encoded) != 0:
                raise _failure(self._read(program, "ProgramLog"))
            return _without_unused_globals(self._read(program, "PTX"))
        finally:
            self._library.nvrtcDestroyProgram(ctypes.byref(program))

    def _read(self, program: ctypes.c_void_p, what: str) -> str:
        size = ctypes.c_size_t()
        getattr(self._library, f"nvrtcGet{what}Size")(program, ctypes.byref(size))
        text = ctypes.create_string_buffer(size.value)
        getattr(self._library, f"nvrtcGet{what}")(program, text)
        return text.value.decode(errors="replace")
