"""Watches Triton's own pass pipeline: which passes change a kernel, and which to leave out.

Triton's back end still says which passes run, in what order and with what arguments. It only gets
another pass manager, which runs them one at a time.
"""

import os
from collections.abc import Callable, Iterable
from types import ModuleType
from typing import Any

from triton._C.libtriton import ir, llvm, nvidia, passes
from triton_supervisor import Progress

LLVM = "llvm"
NVPTX = "nvptx"
# No pass of Triton's, but a part of its lowering that a newer chip does without.
EMULATE_FP8 = "emulate-fp8"

# The optimisations. Every other pass is a step of lowering, without which there is no right code.
# That includes accelerate-matmul, which also gives the operands of a plain dot their types.
OPTIONAL = {
    EMULATE_FP8,
    "combine",
    "reorder-broadcast",
    "loop-unroll",
    "coalesce",
    "remove-layout-conversions",
    "optimize-thread-locality",
    "optimize-dot-operands",
    "fuse-nested-loops",
    "licm",
    "triton-licm",
    "optimize-accumulator-init",
    "combine-tensor-select-and-if",
    "pipeline",
    "prefetch",
    "coalesce-async-copy",
    "reorder-instructions",
    "loop-aware-cse",
    "sccp",
    LLVM,
    NVPTX,
}

# These only prepare or finish the work of another pass, and go where it goes.
PART_OF = {"assign-latencies": "pipeline", "schedule-loops": "pipeline"}

# From this pass on there is code for each element, of which a poor layout can make very much.
LOWERING = "to-llvmir"
LARGE_LLVM_LINES = 5000
# These copy the bodies of loops, and some later passes take the square of a module's length.
COPYING = {"loop-unroll", "pipeline"}
LARGE_TILE_LINES = 1500

_PassManager = ir.pass_manager
_optimize_module = llvm.optimize_module
_translate_to_asm = llvm.translate_to_asm

Add = Callable[[Any], None]


class Pipeline:
    """One compilation's view of the passes."""

    def __init__(self, disabled: Iterable[str], progress: Progress) -> None:
        self.disabled = set(disabled)
        self.progress = progress
        self.seen: list[str] = []
        self.changed: list[str] = []

    def admits(self, name: str) -> bool:
        if name in OPTIONAL and name not in self.seen:
            self.seen.append(name)
        return name not in self.disabled

    def run(self, steps: list[tuple[str, Add]], module: Any, arguments: tuple[Any, ...]) -> None:
        text: str | None = None
        is_large = False
        may_have_grown = True
        for name, add in steps:
            if not self.admits(name):
                continue
            if may_have_grown:
                text = text or _text_of(module)
                is_large = is_large or text.count("\n") > LARGE_TILE_LINES
            may_have_grown = name in COPYING
            is_large = is_large or name == LOWERING
            self.progress.enter(name, is_large)
            # Printing a module costs more than most passes do, and blame has no use for it.
            watched = name in OPTIONAL and name not in self.changed and not self.disabled
            before = (text or _text_of(module)) if watched else None
            manager = _PassManager(module.context)
            add(manager)
            manager.run(module, *arguments)
            text = _text_of(module) if watched else None
            if text != before:
                self.changed.append(name)

    def optimize(self, module: Any, level: Any, *arguments: Any, **keywords: Any) -> None:
        """LLVM's own passes, as one. The level 0 still inlines what has to be."""
        is_large = str(module).count("\n") > LARGE_LLVM_LINES
        self.progress.enter(LLVM, is_large)
        if self.admits(LLVM):
            self.changed.append(LLVM)
        else:
            level = llvm.OPTIMIZE_O0
        _optimize_module(module, level, *arguments, **keywords)
        self.progress.enter(NVPTX, is_large)

    def generate(self, *arguments: Any, **keywords: Any) -> Any:
        """LLVM's code generator, whose level Triton takes from the environment."""
        if self.admits(NVPTX):
            self.changed.append(NVPTX)
            return _translate_to_asm(*arguments, **keywords)
        os.environ["DISABLE_LLVM_OPT"] = "1"
        try:
            return _translate_to_asm(*arguments, **keywords)
        finally:
            del os.environ["DISABLE_LLVM_OPT"]


def _text_of(module: Any) -> str:
    return str(module.str_nodebug() if hasattr(module, "str_nodebug") else module)


class _Recorder:
    """Stands in for a pass manager."""

    def __init__(self, pipeline: Pipeline) -> None:
        self.pipeline = pipeline
        self.steps: list[tuple[str, Add]] = []

    def enable_debug(self) -> bool:
        return False

    def run(self, module: Any, *arguments: Any) -> None:
        self.pipeline.run(self.steps, module, arguments)


def _recording(name: str, add: Callable[..., None]) -> Callable[..., None]:
    def record(manager: _Recorder, *arguments: Any, **keywords: Any) -> None:
        manager.steps.append((name, lambda real: add(real, *arguments, **keywords)))

    return record


def _wrap_all(module: ModuleType) -> None:
    for key, value in list(vars(module).items()):
        if isinstance(value, ModuleType):
            _wrap_all(value)
        elif key.startswith("add_"):
            name = key.removeprefix("add_").replace("_", "-")
            setattr(module, key, _recording(PART_OF.get(name, name), value))


def install() -> None:
    """Once, before the first `watch`."""
    _wrap_all(passes)
    _wrap_all(nvidia.passes)


def watch(pipeline: Pipeline) -> None:
    """From now on Triton's stages run through this pipeline."""
    ir.pass_manager = lambda _context: _Recorder(pipeline)
    llvm.optimize_module = pipeline.optimize
    llvm.translate_to_asm = pipeline.generate
