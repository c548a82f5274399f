"""Watches TileLang's own pipeline, and switches its passes off."""

import re
from typing import Any

from tilelang import tvm
from worker_copy import Whereabouts

# Pieces of the language that the printer can spell in a plainer way. They come before any pass.
# Each has the text that shows a program to use it.
_SPELLINGS = {
    "narrow-arithmetic": r"T\.u?int(8|16)",
    "T.Parallel": r"T\.Parallel",
    "T.alloc_fragment": r"T\.alloc_fragment",
    "T.fill": r"T\.(fill|clear)",
    "T.copy": r"T\.copy",
    "T.reduce": r"T\.reduce",
    "T.cumsum": r"T\.cum(sum|max)",
    "T.gemm": r"T\.gemm",
}

# Each name that blame may give, with the passes that are then skipped and the settings to make.
_SWITCHES: dict[str, tuple[list[str], dict[str, bool]]] = {
    "InjectAssumes": (["InjectAssumes"], {}),
    "IfStmtBinding": (["IfStmtBinding"], {}),
    "InjectSoftwarePipeline": (["PipelinePlanning", "InjectSoftwarePipeline"], {}),
    "WarpSpecialized": ([], {"tl.disable_warp_specialized": True}),
    "VectorizeLoop": ([], {"tir.disable_vectorize": True, "tirx.disable_vectorize": True}),
    "LoopUnswitching": (["LoopUnswitching"], {}),
    "UnrollLoop": (["UnrollLoop"], {}),
    "RenormalizeSplitPattern": (["RenormalizeSplitPattern"], {}),
    "HoistIfThenElse": (["HoistIfThenElse"], {}),
    "MergeIfStmt": (["MergeIfStmt"], {}),
    "MergeSharedMemoryAllocations": ([], {"tl.disable_shared_memory_reuse": True}),
}

# The printer answers these with barriers of its own.
_BARRIERS = ["ThreadSync", "ThreadSync.overwrite"]

SWITCHABLE = [*_SPELLINGS, *_SWITCHES, *_BARRIERS]

KNOWN_CONFIGS = frozenset(str(key) for key in tvm.transform.PassContext.list_configs())


def configs_without(disabled: list[str]) -> dict[str, bool]:
    settings = (_SWITCHES[name][1] for name in disabled if name in _SWITCHES)
    return {key: value for each in settings for key, value in each.items() if key in KNOWN_CONFIGS}


def _name_of(info: Any) -> str:
    return re.sub(r"^\w+\.", "", str(info.name))


class Trace:
    """What one compilation's passes did."""

    def __init__(self, disabled: list[str], place: Whereabouts) -> None:
        self.skipped = {each for name in disabled for each in _SWITCHES.get(name, ([], {}))[0]}
        self.changed: set[str] = set()
        self.running: list[tuple[str, int]] = []
        self._place = place
        self.mark()

    def changed_names(self, source: str) -> list[str]:
        """With those of SWITCHABLE that are not the name of a pass."""
        names = self.changed | {
            name for name, text in _SPELLINGS.items() if re.search(text, source)
        }
        if "ProducerConsumerWarpSpecialized" in names:
            names.add("WarpSpecialized")
        if "ThreadSync" in names:
            names.update(_BARRIERS)
        return sorted(names)

    def mark(self) -> None:
        """An error from now on is put down to the outermost pass that is running."""
        self._place.name = self.running[0][0] if self.running else "codegen"


@tvm.ir.instrument.pass_instrument
class Watcher:
    def __init__(self, trace: Trace) -> None:
        self._trace = trace

    def should_run(self, _module: Any, info: Any) -> bool:
        return _name_of(info) not in self._trace.skipped

    def run_before_pass(self, module: Any, info: Any) -> None:
        self._trace.running.append((_name_of(info), tvm.ir.structural_hash(module, True)))
        self._trace.mark()

    def run_after_pass(self, module: Any, _info: Any) -> None:
        name, before = self._trace.running.pop()
        self._trace.mark()
        if tvm.ir.structural_hash(module, True) != before:
            self._trace.changed.add(name)
