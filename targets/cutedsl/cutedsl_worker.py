"""The worker for CuTe DSL. It needs no GPU, no driver and no torch."""

import inspect
import os
import re
import tempfile
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import metadata
from pathlib import Path
from types import FrameType
from typing import Any

import cutlass
import cutlass.cute as cute
from cutedsl_errors import PACKAGE, pipeline_failure, trace_failure
from cutedsl_host import prepare_call
from cutedsl_launch import describe_launch
from cutlass.base_dsl.compiler import Compiler
from worker_protocol import Message, NoCode, hash_files, imported, serve

# The stages of the Python front end, which the printer spells another way when one is off, each
# with what gives it work in a source. The MLIR passes cannot be named one by one. Blame keeps a
# prefix, so those that most programs use come last, where they hide no other.
STAGES = {
    "tensor-ssa": r"\.(load|store)\(",
    "for": r"\bfor \w+ in (cutlass\.)?range\(",
    "while": r"\bwhile ",
    "methods": r"\babs\(|\.bitcast\(",
    "conversions": r"nt\d+\([a-z(]|\.to\(",
    "constants": r"(nt|Float)\d+\(-?\d",
    "element-types": r"\bUint\d",
    "and-or": r" (and|or) ",
    "ternary": r" if .* else ",
}
OPTIMISER = "llvm"


class Answered(BaseException):
    """Leaves `cute.compile` before it looks for a driver, past the DSL's own handlers."""

    def __init__(self, outcome: Message | NoCode) -> None:
        self.outcome = outcome


def describe() -> Message:
    folder = Path(cutlass.__file__).parent
    return {
        "version": getattr(cutlass, "__version__", None) or metadata.version("nvidia-cutlass-dsl"),
        "build": hash_files([*folder.rglob("*.py"), *folder.rglob("*.so")]),
        "passes": [*STAGES, OPTIMISER],
    }


def level_of(request: Message) -> str:
    return "0" if OPTIMISER in request["disable"] else str(request["options"].get("opt_level", "3"))


def flags_of(request: Message) -> str:
    options = request["options"]
    flags = f"--gpu-arch {request['arch']} --opt-level {level_of(request)}"
    if "divmod_semantics" in options:
        flags += f" --divmod-semantics={options['divmod_semantics']}"
    return flags


@contextmanager
def logged_to(path: Path) -> Iterator[None]:
    """MLIR prints straight to the standard error's descriptor."""
    saved = os.dup(2)
    with path.open("w") as file:
        os.dup2(file.fileno(), 2)
    try:
        yield
    finally:
        os.dup2(saved, 2)
        os.close(saved)


def run_passes(module: Any, pipeline: str, log: Path | None) -> list[str]:
    """Gives the passes that changed the module, if there is a file to print their work to."""
    manager = cutlass._mlir.passmanager.PassManager.parse(pipeline)
    manager.enable_verifier(False)
    if log is None:
        manager.run(module.operation)
        return []
    manager.enable_ir_printing(print_after_all=True, print_after_change=True)
    with logged_to(log):
        manager.run(module.operation)
    return sorted(set(re.findall(r"IR Dump After \S+ \(([\w-]+)", log.read_text(errors="replace"))))


def lower(
    module: Any, pipeline: str, request: Message, values: list[bytes], folder: Path
) -> Message:
    if request["emit"] == "tile":
        return {"text": str(module)}
    if request["emit"] != "ptx":
        raise NoCode("no-stage", "CuTe DSL does not show its LLVM IR")
    host = next(each for each in module.body.operations if each.operation.name == "func.func")
    name = host.attributes["sym_name"].value
    # As `--keep-ptx` does, which in 4.3.0 cannot be given a folder.
    pipeline = f"{pipeline.removesuffix('})')} dump-ptx-path='{folder / 'kernel'}'}})"
    watched = request["options"].get("watch_passes") == "true"
    try:
        changed = run_passes(module, pipeline, folder / "passes.log" if watched else None)
    except Exception as error:
        raise pipeline_failure(error) from error
    traced = request["source"].partition("\n@cute.")[2]
    changed += [stage for stage, sign in STAGES.items() if re.search(sign, traced)]
    if level_of(request) != "0":
        changed.append(OPTIMISER)
    ptx = "".join(path.read_text() for path in folder.glob("*.ptx")).rstrip("\0")
    return {**describe_launch(module, name, values, ptx, request), "changed": changed}


def compile_kernel(request: Message) -> Message:
    with tempfile.TemporaryDirectory() as folder:
        try:
            with imported(request) as source:
                call = prepare_call(source, request)

                def take_over(_self: Any, module: Any, pipeline: str, *_: Any, **__: Any) -> None:
                    try:
                        answer = lower(module, pipeline, request, call.values, Path(folder))
                    except NoCode as error:
                        raise Answered(error) from None
                    raise Answered(answer)

                Compiler.compile = take_over
                cute.compile(call.function, *call.arguments, options=flags_of(request))
        except Answered as answered:
            if isinstance(answered.outcome, NoCode):
                raise answered.outcome from None
            return answered.outcome
        except NoCode:
            raise
        except Exception as error:
            raise trace_failure(error, request) from None
    raise NoCode("not-compiled", "cute.compile returned without running its passes")


def remembering(get_frame_info: Callable[..., Any]) -> Callable[..., Any]:
    """The DSL looks up the source line of each operation, mostly one of a few of its own."""
    known: dict[tuple[str, int, int], Any] = {}

    def look_up(frame: Any, *arguments: Any, **keywords: Any) -> Any:
        is_own = isinstance(frame, FrameType) and frame.f_code.co_filename.startswith(PACKAGE)
        if arguments or keywords or not is_own:
            return get_frame_info(frame, *arguments, **keywords)
        key = (frame.f_code.co_filename, frame.f_code.co_firstlineno, frame.f_lasti)
        if key not in known:
            known[key] = get_frame_info(frame)
        return known[key]

    return look_up


if __name__ == "__main__":
    inspect.getframeinfo = remembering(inspect.getframeinfo)
    warnings.simplefilter("ignore")
    serve(describe, compile_kernel)
