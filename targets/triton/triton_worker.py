"""Compiles Triton kernels to PTX, with no GPU, no cache on disk and no assembler."""

import gc
import inspect
import math
import os
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import triton
import triton_passes
from triton._C import libtriton
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource, CompilationError, make_backend
from triton_excerpt import Cut, Excerpt
from triton_launch import Launch, grid_of, specialize
from triton_passes import EMULATE_FP8, Pipeline
from triton_source import printed_launch, reporters_launch
from triton_supervisor import Progress, Supervisor, without_numbers
from worker_protocol import BadSource, Message, NoCode, Rejected, hash_files, serve

WARP = 32
FIRST_CHIP_WITH_FP8 = 89
# Of any chip. A launch refuses a kernel that needs more.
MOST_SHARED_BYTES = 232448
LAST_STAGES = {"tile": "ttgir", "llvm": "llir", "ptx": "ptx"}

PROBE: Message = {
    "source": "import triton\n@triton.jit\ndef probe():\n    pass\n",
    "parameters": [],
    "options": {},
    "arch": "sm_80",
    "grid": [1, 1, 1],
    "subblocks": 1,
    "threads": WARP,
}


@cache
def backend_for(chip: int) -> Any:
    return make_backend(GPUTarget("cuda", chip, WARP))


def uses(request: Message, dtype: str, element: str) -> bool:
    return dtype in request["source"] or any(p["type"] == element for p in request["parameters"])


def chip_of(request: Message, pipeline: Pipeline) -> int:
    """Before sm_89 Triton has no f8e4m3, and converts f8e5m2 by code of its own."""
    chip = int(request["arch"].removeprefix("sm_").rstrip("af"))
    may_emulate = pipeline.admits(EMULATE_FP8)
    if chip >= FIRST_CHIP_WITH_FP8:
        return chip
    has_e5m2 = uses(request, "float8e5", "f8e5m2")
    if uses(request, "float8e4nv", "f8e4m3") or (has_e5m2 and not may_emulate):
        return FIRST_CHIP_WITH_FP8
    if has_e5m2:
        pipeline.changed.append(EMULATE_FP8)
    return chip


def options_of(launch: Launch, request: Message) -> dict[str, Any]:
    if request["threads"] % WARP or (request["threads"] // WARP).bit_count() != 1:
        raise BadSource("threads", f"Triton cannot run a block of {request['threads']} threads")
    # Without `debug`, the overflow checks are dead code, and half of the front end's work.
    options = launch.options | {"num_warps": request["threads"] // WARP, "sanitize_overflow": False}
    if (stages := request["options"].get("num_stages")) is not None:
        options["num_stages"] = int(stages)
    if (fusion := request["options"].get("enable_fp_fusion")) is not None:
        options["enable_fp_fusion"] = fusion == "true"
    return options


def call_with(function: Any, **offered: Any) -> Any:
    """Releases differ in which of these arguments they take."""
    taken = inspect.signature(function).parameters
    return function(**{name: value for name, value in offered.items() if name in taken})


def front_end_error(error: BaseException, request: Message) -> NoCode:
    cause = error
    while isinstance(cause.__cause__, CompilationError):
        cause = cause.__cause__
    reason = str(getattr(cause, "error_message", None) or cause.__cause__ or cause)
    if "path" in request:
        return BadSource("front-end", f"{request['path']}: {reason}\n{cause}")
    return Rejected(without_numbers(reason.splitlines()[0]), f"{reason}\n{cause}")


def run_stages(request: Message, pipeline: Pipeline) -> Message:
    launch = reporters_launch(request) if "path" in request else printed_launch(request)
    special = specialize(launch, request)
    source = ASTSource(launch.function, special.signature, special.constants, special.attributes)
    backend = backend_for(chip_of(request, pipeline))
    options = backend.parse_options(options_of(launch, request))
    context = libtriton.ir.context()
    libtriton.ir.load_dialects(context)
    backend.load_dialects(context)
    if hasattr(context, "disable_multithreading"):
        context.disable_multithreading()
    try:
        module = call_with(
            source.make_ir,
            target=backend.target,
            options=options,
            codegen_fns=backend.get_codegen_implementation(options),
            module_map=backend.get_module_map(),
            context=context,
        )
    except Exception as error:
        raise front_end_error(error, request) from error

    stages: dict[str, Any] = {}
    language = getattr(source, "language", None)
    call_with(backend.add_stages, stages=stages, options=options, language=language)
    metadata = {"target": backend.target, **vars(options)}
    triton_passes.watch(pipeline)
    emit = request.get("emit", "ptx")
    ttgir = ""
    for name, stage in stages.items():
        module = stage(module, metadata)
        if name == "ttgir":
            ttgir = str(module)
        if name == LAST_STAGES[emit]:
            break
    if emit != "ptx":
        return {"text": str(module)}
    if metadata["shared"] > MOST_SHARED_BYTES:
        raise Rejected("out-of-resources", f"it needs {metadata['shared']} bytes of shared memory")

    # Hidden pointers follow the parameters. The first is for descriptors made on the device.
    blocks = math.prod(grid_of(request))
    hidden = [metadata.get("global_scratch_size") or 0]
    if "profile_scratch_size" in metadata:
        hidden.append(metadata["profile_scratch_size"])
    return {
        "ptx": module,
        "entry": metadata["name"],
        "grid": grid_of(request),
        "block": [metadata["num_warps"] * WARP, 1, 1],
        "shared": metadata["shared"],
        "arguments": special.arguments + [{"scratch": size * blocks} for size in hidden],
        "changed": pipeline.changed,
        # Only a kernel with asynchronous operations has anything to prove.
        "ttgir": ttgir if "async" in ttgir or "ttng." in ttgir else "",
    }


def compile_kernel(request: Message, progress: Progress) -> Message:
    if (wanted := request["options"].get("excerpt")) is None:
        return run_stages(request, Pipeline(request["disable"], progress))
    excerpt = Excerpt(request["disable"], progress, wanted)
    with suppress(Cut):
        run_stages(request, excerpt)
    return excerpt.answer(request)


def has_fp8(request: Message) -> bool:
    """Triton picks its 8-bit float conversions once, for the first chip that needs any."""
    return uses(request, "float8", "f8e4m3") or uses(request, "float8", "f8e5m2")


def describe() -> Message:
    pipeline = Pipeline([], Progress())
    run_stages(PROBE, pipeline)
    pipeline.progress.enter("")
    gc.freeze()
    folder = Path(triton.__file__).parent
    files = [Path(libtriton.__file__), *folder.glob("*/*.py"), *folder.glob("backends/*/*.py")]
    return {"version": triton.__version__, "build": hash_files(files), "passes": pipeline.seen}


if __name__ == "__main__":
    os.environ["TRITON_DISABLE_LINE_INFO"] = "1"
    sys.setrecursionlimit(20_000)
    triton_passes.install()
    serve(describe, Supervisor(compile_kernel, taints=has_fp8).ask)
