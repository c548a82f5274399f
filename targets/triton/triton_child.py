"""Runs one compilation in a copy of this process, so that it leaves no state behind."""

import ctypes
import os
import pickle
import signal
from collections.abc import Callable

from worker_protocol import Message, NoCode

PR_SET_PDEATHSIG = 1

_PARENT = os.getpid()


def is_child() -> bool:
    return os.getpid() != _PARENT


def limit_time(seconds: float) -> None:
    """Gives the child that calls this so much more CPU time. Its work is `unsupported` beyond."""
    signal.setitimer(signal.ITIMER_PROF, seconds)


def _outcome(work: Callable[[], Message]) -> tuple[type[NoCode] | None, Message]:
    try:
        return None, work()
    except NoCode as error:
        return type(error), {"kind": error.kind, "message": str(error)}
    except Exception as error:
        return NoCode, {"kind": f"worker-{type(error).__name__}", "message": repr(error)}


def in_child(work: Callable[[], Message]) -> Message:
    """If the child dies, this process dies in the same way."""
    reading, writing = os.pipe()
    child = os.fork()
    if child == 0:
        ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
        try:
            with open(writing, "wb") as pipe:
                pickle.dump(_outcome(work), pipe)
            os._exit(0)
        finally:
            os._exit(1)
    os.close(writing)
    with open(reading, "rb") as pipe:
        data = pipe.read()
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    if status == -signal.SIGPROF:
        raise NoCode("too-large", "Triton made so much code that LLVM takes too long with it")
    if status < 0:
        if -status != signal.SIGKILL:
            signal.signal(-status, signal.SIG_DFL)
        signal.raise_signal(-status)
    if status != 0:
        os._exit(status)
    failure, answer = pickle.loads(data)
    if failure is not None:
        raise failure(**answer)
    return dict(answer)
