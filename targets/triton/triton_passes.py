"""Watches Triton's own pass pipeline: which passes change a kernel, and which to leave out.

Triton's back end still says which passes run, in what order and with what arguments. It only gets
another pass manager, which can stop between two of them.
"""

from collections.abc import Callable, Iterable
from types import ModuleType
from typing import Any

from triton._C.libtriton import ir, llvm, nvidia, passes

LLVM = "llvm"
# No pass of Triton's, but a part of its lowering that a newer chip does without.
EMULATE_FP8 = "emulate-fp8"

# The optimisations. Every other pass is a step of lowering, without which there is no right code.
OPTIONAL = {
    EMULATE_FP8,
    "combine",
    "reorder-broadcast",
    "loop-unroll",
    "coalesce",
    "remove-layout-conversions",
    "optimize-thread-locality",
    "accelerate-matmul",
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
}

# These only prepare or finish the work of another pass, and go where it goes.
PART_OF = {"assign-latencies": "pipeline", "schedule-loops": "pipeline"}

_PassManager = ir.pass_manager
_optimize_module = llvm.optimize_module

Add = Callable[[Any], None]


class Pipeline:
    """One compilation's view of the passes. With `singly`, a failure is that of `running`."""

    def __init__(self, disabled: Iterable[str] = (), singly: bool = False) -> None:
        self.disabled = set(disabled)
        self.singly = singly
        self.seen: list[str] = []
        self.changed: list[str] = []
        self.running = ""

    def admits(self, name: str) -> bool:
        if name in OPTIONAL and name not in self.seen:
            self.seen.append(name)
        return name not in self.disabled

    def _watches(self, name: str) -> bool:
        """Printing a module costs more than most passes do, and blame has no use for it."""
        return name in OPTIONAL and name not in self.changed and not self.disabled

    def run(self, steps: list[tuple[str, Add]], module: Any, arguments: tuple[Any, ...]) -> None:
        waiting = [step for step in steps if self.admits(step[0])]
        text: str | None = None
        while waiting:
            name, add = waiting.pop(0)
            self.running = name
            watched = self._watches(name)
            before = (text or _text_of(module)) if watched else None
            manager = _PassManager(module.context)
            add(manager)
            while waiting and not (self.singly or watched or self._watches(waiting[0][0])):
                waiting.pop(0)[1](manager)
            manager.run(module, *arguments)
            text = _text_of(module) if watched else None
            if text != before:
                self.changed.append(name)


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


def watch(pipeline: Pipeline, before_llvm: Callable[[Any], None]) -> None:
    """From now on Triton's stages run through this pipeline."""

    def optimize(module: Any, *arguments: Any, **keywords: Any) -> None:
        before_llvm(module)
        pipeline.running = LLVM
        if pipeline.admits(LLVM):
            _optimize_module(module, *arguments, **keywords)
            pipeline.changed.append(LLVM)
        else:
            # The level 0 still inlines what has to be.
            _optimize_module(module, llvm.OPTIMIZE_O0, *arguments[1:], **keywords)

    ir.pass_manager = lambda _context: _Recorder(pipeline)
    llvm.optimize_module = optimize
