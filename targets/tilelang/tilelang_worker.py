"""The worker that compiles TileLang kernels."""

import os
import signal
from functools import cache, partial
from importlib import metadata
from pathlib import Path
from typing import Any

# TileLang reads these as it loads. Naming the frames of a native backtrace takes seconds.
os.environ["TILELANG_DISABLE_CACHE"] = "1"
os.environ["TVM_TRACEBACK_LIMIT"] = "0"
os.environ["TVM_FFI_DISABLE_TORCH_C_DLPACK"] = "1"

import tilelang
from tilelang import tvm
from tilelang_errors import while_dying, while_lowering, while_tracing
from tilelang_launch import Signature, describe_launch
from tilelang_nvrtc import Nvrtc
from tilelang_passes import KNOWN_CONFIGS, SWITCHABLE, Trace, Watcher, configs_without
from tilelang_source import load_kernel
from worker_copy import Copy, Died, Whereabouts
from worker_protocol import BadSource, Message, NoCode, hash_files, serve

# Of CPU time. NVRTC is not under test here, and takes minutes over some unrolled loops.
NVRTC_SECONDS = 20

_nvrtc = cache(Nvrtc)
_place = Whereabouts()


def describe() -> Message:
    root = Path(tilelang.__file__).parent
    files = [*root.glob("lib/*.so"), *root.glob("[a-z]*/**/*.py"), *root.glob("src/**/cuda/*.h")]
    return {
        "version": getattr(tilelang, "__version__", None) or metadata.version("tilelang"),
        "build": hash_files(files),
        "passes": SWITCHABLE,
    }


def _pass_configs(options: dict[str, str]) -> dict[str, Any]:
    configs: dict[str, Any] = {}
    for key, text in options.items():
        if not key.startswith("tl."):
            continue
        if key not in KNOWN_CONFIGS:
            raise BadSource("pass-config", f"this release of TileLang has no pass config {key}")
        if text in ("true", "false"):
            configs[key] = text == "true"
        else:
            configs[key] = int(text) if text.isdigit() else text
    return configs


def _ptx_of(source: str, arch: str, flags: list[str]) -> str:
    _place.name = "nvrtc"
    signal.setitimer(signal.ITIMER_PROF, NVRTC_SECONDS)
    try:
        return _nvrtc().compile(source, arch, flags)
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)


def compile_kernel(request: Message) -> Message:
    _place.name = "front-end"
    # `wgmma` exists only in the variant for one chip, which TileLang too picks on such a GPU.
    arch = request["arch"].rstrip("a")
    arch += "a" if int(arch[3:]) >= 90 else ""
    target = tvm.target.Target({"kind": "cuda", "arch": arch})
    try:
        with target:
            kernel = load_kernel(request)
    except NoCode:
        raise
    except Exception as error:
        raise while_tracing(error) from error
    signature = Signature(kernel.function, request)

    disabled = request.get("disable", [])
    configs = kernel.pass_configs | _pass_configs(request["options"]) | configs_without(disabled)
    trace = Trace(disabled, _place)
    context = tvm.transform.PassContext(opt_level=3, config=configs, instruments=[Watcher(trace)])
    try:
        with context, target:
            artifact = tilelang.lower(kernel.function, target=target)
    except Exception as error:
        raise while_lowering(error, _place.name) from error

    if request["emit"] == "tile":
        return {"text": artifact.kernel_source}
    if request["emit"] != "ptx":
        raise NoCode("stage", "TileLang writes CUDA, and has no LLVM stage")
    flags = ["--use_fast_math"] if configs.get("tl.enable_fast_math") else []
    return {
        **describe_launch(artifact, signature),
        "ptx": _ptx_of(artifact.kernel_source, arch, flags),
        "changed": trace.changed_names(request["source"]),
    }


def compile_in(copy: Copy, request: Message) -> Message:
    try:
        return copy.ask(request)
    except Died as death:
        death.raise_if_killed(_place.name)
        if death.status == -signal.SIGPROF:
            raise NoCode("too-large", f"NVRTC takes over {NVRTC_SECONDS} s for the CUDA") from None
        raise while_dying(str(death), _place.name, copy.log()) from None


if __name__ == "__main__":
    serve(describe, partial(compile_in, Copy(compile_kernel)))
