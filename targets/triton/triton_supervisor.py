"""Compiles in a copy of this process, and says how a compilation that fails there has ended.

A copy starts in milliseconds, where importing Triton takes a second. So one that has crashed, hung
or kept state that it should not have is simply replaced.
"""

import ctypes
import mmap
import os
import re
import signal
import tempfile
import traceback
from collections.abc import Callable
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from typing import NoReturn

from worker_protocol import Crashed, Message, NoCode, Rejected

PR_SET_PDEATHSIG = 1

# Of CPU time for one pass. Most take a few milliseconds.
HANG_SECONDS = 5
LARGE_MODULE_SECONDS = 10

# How Triton's passes word a limit that they know of, as opposed to a broken invariant.
REFUSAL = re.compile(r"not supported|unsupported|only supported|does not support", re.IGNORECASE)


def without_numbers(text: str) -> str:
    """What is left is the same for all programs that fail in one way."""
    return re.sub(r"%\w+|\b\d+\b", "N", re.sub(r"<.*>", "<>", text))[:120]


class Progress:
    """The pass that the copy is in. It lies in memory that outlives the copy."""

    def __init__(self) -> None:
        self._memory = mmap.mmap(-1, 128)

    def enter(self, name: str, is_large: bool = False) -> None:
        """A large module may be slow without any fault of the pass."""
        self._memory[:] = bytes([is_large]) + name.encode()[:127].ljust(127)
        seconds = LARGE_MODULE_SECONDS if is_large else HANG_SECONDS
        signal.setitimer(signal.ITIMER_PROF, seconds if name else 0)

    @property
    def name(self) -> str:
        return self._memory[1:].decode().strip()

    @property
    def is_large(self) -> bool:
        return bool(self._memory[0])


Compile = Callable[[Message, Progress], Message]


class Supervisor:
    def __init__(self, compile_kernel: Compile, taints: Callable[[Message], bool]) -> None:
        """A request that `taints` a copy is its last."""
        self._compile = compile_kernel
        self._taints = taints
        self._progress = Progress()
        self._log = tempfile.TemporaryFile("a+", errors="replace")  # noqa: SIM115
        self._copy: tuple[int, Connection] | None = None

    def ask(self, request: Message) -> Message:
        self._log.truncate(0)
        self._copy = self._copy or self._start()
        connection = self._copy[1]
        try:
            connection.send(request)
            failure, answer = connection.recv()
        except (EOFError, ConnectionError):
            raise self._death(self._stop()) from None
        if failure is Crashed or self._taints(request):
            self._stop()
        if failure is Crashed:
            raise self._diagnosis(answer["message"])
        if failure is not None:
            raise failure(**answer)
        return dict(answer)

    def _start(self) -> tuple[int, Connection]:
        ours, theirs = Pipe()
        process = os.fork()
        if process == 0:
            ours.close()
            self._serve(theirs)
        theirs.close()
        return process, ours

    def _stop(self) -> int:
        assert self._copy is not None
        process, connection = self._copy
        self._copy = None
        connection.close()
        return os.waitstatus_to_exitcode(os.waitpid(process, 0)[1])

    def _serve(self, connection: Connection) -> NoReturn:
        try:
            ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
            os.dup2(self._log.fileno(), 1)
            os.dup2(self._log.fileno(), 2)
            while True:
                connection.send(self._outcome(connection.recv()))
        finally:
            os._exit(0)

    def _outcome(self, request: Message) -> tuple[type[NoCode] | None, Message]:
        self._progress.enter("")
        try:
            return None, self._compile(request, self._progress)
        except NoCode as error:
            return type(error), {"kind": error.kind, "message": str(error)}
        except Exception as error:
            if self._progress.name and isinstance(error, RuntimeError):
                return Crashed, {"message": str(error).partition("\n")[0]}
            kind = f"worker-{type(error).__name__}"
            return NoCode, {"kind": kind, "message": traceback.format_exc(limit=-3)}

    def _death(self, status: int) -> NoCode:
        name = self._progress.name or "front-end"
        if status == -signal.SIGKILL:
            return NoCode("compiler-killed", f"the compiler was killed in {name}")
        if status != -signal.SIGPROF:
            ending = signal.Signals(-status).name if status < 0 else f"exit status {status}"
            return self._diagnosis(ending)
        if self._progress.is_large:
            return NoCode("too-large", f"Triton made so much code that {name} takes too long")
        return Crashed(f"{name}: hang", f"{name} has not ended after {HANG_SECONDS} s of CPU time")

    def _diagnosis(self, fallback: str) -> NoCode:
        """The passes give their reasons on standard error."""
        name = self._progress.name or "front-end"
        self._log.seek(0)
        log = "".join(line for line in self._log if "Failures have been detected" not in line)
        fatal = re.search(r"Assertion `(.*)' failed|LLVM ERROR: (.*)|(UNREACHABLE executed)", log)
        error = re.search(r"error: (?:loc\(.*?\): )?(.*)", log)
        found = fatal or error
        reason = found[found.lastindex or 0] if found else fallback
        if error and REFUSAL.search(error[1]):
            return Rejected(without_numbers(error[1]), f"{name}: {error[1]}")
        return Crashed(f"{name}: {without_numbers(reason)}", f"{name} failed: {reason}")
