"""Finds the kernel in a Python file, which may be a whole script from a bug report."""

import sys
import traceback
from dataclasses import dataclass, field
from types import ModuleType
from typing import Any, NoReturn

from tilelang_launch import tir
from worker_protocol import BadSource, Message, imported

_jit = sys.modules["tilelang.jit"]


@dataclass
class Kernel:
    function: Any
    pass_configs: dict[str, Any] = field(default_factory=dict)


class _Found(BaseException):
    """Ends a script where it first compiles. Its own `except Exception` must not catch this."""

    def __init__(self, kernel: Kernel) -> None:
        self.kernel = kernel


def _intercept(func: Any, pass_configs: dict[Any, Any] | None = None, **_: Any) -> NoReturn:
    configs = {getattr(key, "value", key): value for key, value in (pass_configs or {}).items()}
    raise _Found(Kernel(func, configs))


# `tilelang.compile` and `@tilelang.jit` both end there.
vars(_jit)["cached"] = _intercept


def _only_kernel(module: ModuleType) -> Kernel:
    found = {
        name: value
        for name, value in vars(module).items()
        if isinstance(value, tir.PrimFunc | _jit.JITImpl)
    }
    if len(found) != 1:
        raise BadSource(
            "no-kernel",
            f"{module.__file__} has {len(found)} kernels at its top level and compiles none; "
            "pass the one to judge to tilelang.compile",
        )
    [kernel] = found.values()
    return Kernel(kernel) if isinstance(kernel, tir.PrimFunc) else kernel.compile()


def load_kernel(request: Message) -> Kernel:
    try:
        with imported(request) as module:
            return _only_kernel(module)
    except _Found as found:
        return found.kernel
    except BadSource:
        raise
    except (Exception, SystemExit) as error:
        if "path" not in request:
            raise
        name = request["path"].rpartition("/")[2]
        frames = traceback.extract_tb(error.__traceback__)
        lines = [f":{frame.lineno}" for frame in frames if frame.filename.endswith(name)]
        place = request["path"] + "".join(lines[-1:])
        raise BadSource("import", f"{place}: {type(error).__name__}: {error}") from error
