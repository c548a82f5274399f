"""Says how a compilation that fails in the worker's copy has ended."""

import re
import signal
from collections.abc import Callable

from worker_copy import Copy, Died, Whereabouts
from worker_protocol import Crashed, Message, NoCode, Rejected

# Of CPU time for one pass. Most take a few milliseconds.
HANG_SECONDS = 5
LARGE_MODULE_SECONDS = 10

# How Triton's passes word a limit that they know of, as opposed to a broken invariant.
REFUSAL = re.compile(r"not supported|unsupported|only supported|does not support", re.IGNORECASE)


def without_numbers(text: str) -> str:
    """What is left is the same for all programs that fail in one way."""
    return re.sub(r"%\w+|\b\d+\b", "N", re.sub(r"<.*>", "<>", text))[:120]


class Progress:
    """The pass that the copy is in, and the time that it may take."""

    LARGE = "+"

    def __init__(self) -> None:
        self._place = Whereabouts()

    def enter(self, name: str, is_large: bool = False) -> None:
        """A large module may be slow without any fault of the pass."""
        self._place.name = self.LARGE * is_large + name
        seconds = LARGE_MODULE_SECONDS if is_large else HANG_SECONDS
        signal.setitimer(signal.ITIMER_PROF, seconds if name else 0)

    @property
    def name(self) -> str:
        return self._place.name.removeprefix(self.LARGE)

    @property
    def is_large(self) -> bool:
        return self._place.name.startswith(self.LARGE)


Compile = Callable[[Message, Progress], Message]


class Supervisor:
    def __init__(self, compile_kernel: Compile, taints: Callable[[Message], bool]) -> None:
        """A request that `taints` a copy is its last."""
        self._compile = compile_kernel
        self._taints = taints
        self._progress = Progress()
        self._copy = Copy(self._attempt)

    def ask(self, request: Message) -> Message:
        try:
            return self._copy.ask(request)
        except Died as death:
            raise self._death(death) from None
        except Crashed as crash:
            self._copy.stop()
            raise self._diagnosis(str(crash)) from None
        finally:
            if self._taints(request):
                self._copy.stop()

    def _attempt(self, request: Message) -> Message:
        self._progress.enter("")
        try:
            return self._compile(request, self._progress)
        except RuntimeError as error:
            if not self._progress.name:
                raise
            raise Crashed("", str(error).partition("\n")[0]) from None

    def _death(self, death: Died) -> NoCode:
        name = self._progress.name or "front-end"
        death.raise_if_killed(name)
        if death.status != -signal.SIGPROF:
            return self._diagnosis(str(death))
        if self._progress.is_large:
            return NoCode("too-large", f"Triton made so much code that {name} takes too long")
        return Crashed(f"{name}: hang", f"{name} has not ended after {HANG_SECONDS} s of CPU time")

    def _diagnosis(self, fallback: str) -> NoCode:
        """The passes give their reasons on standard error."""
        name = self._progress.name or "front-end"
        log = re.sub(r"(?m)^.*Failures have been detected.*\n?", "", self._copy.log())
        fatal = re.search(r"Assertion `(.*)' failed|LLVM ERROR: (.*)|(UNREACHABLE executed)", log)
        error = re.search(r"error: (?:loc\(.*?\): )?(.*)", log)
        found = fatal or error
        reason = found[found.lastindex or 0] if found else fallback
        if error and REFUSAL.search(error[1]):
            return Rejected(without_numbers(error[1]), f"{name}: {error[1]}")
        return Crashed(f"{name}: {without_numbers(reason)}", f"{name} failed: {reason}")
