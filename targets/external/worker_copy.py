"""Compiles in a copy of this process, which starts in milliseconds.

Importing a compiler takes seconds. So a copy that has crashed, hung or kept state that it should
not have is simply replaced, and a reduction of a crash is no slower than any other.
"""

import ctypes
import mmap
import os
import signal
import tempfile
from collections.abc import Callable
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from typing import NoReturn

from worker_protocol import Message, NoCode, unforeseen

PR_SET_PDEATHSIG = 1


class Whereabouts:
    """The name of the pass that the copy is in. It lies in memory that outlives the copy."""

    SIZE = 128

    def __init__(self) -> None:
        self._memory = mmap.mmap(-1, self.SIZE)
        self.name = ""

    @property
    def name(self) -> str:
        return self._memory[:].decode(errors="replace").strip()

    @name.setter
    def name(self, name: str) -> None:
        self._memory[:] = name.encode()[: self.SIZE].ljust(self.SIZE)


class Died(Exception):
    """The copy ended without an answer. A status below 0 is a signal."""

    def __init__(self, status: int) -> None:
        super().__init__(signal.Signals(-status).name if status < 0 else f"exit status {status}")
        self.status = status

    def raise_if_killed(self, place: str) -> None:
        """Such an end comes from outside, or from a want of memory."""
        if self.status in (-signal.SIGKILL, -signal.SIGTERM):
            raise NoCode("compiler-killed", f"the compiler was killed in {place}") from None


class Copy:
    def __init__(self, compile_kernel: Callable[[Message], Message]) -> None:
        self._compile = compile_kernel
        self._log = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
        self._running: tuple[int, Connection] | None = None

    def ask(self, request: Message) -> Message:
        """Raises the `NoCode` that the compilation did, or `Died`."""
        # The copy shares this position, and would write past a hole.
        self._log.seek(0)
        self._log.truncate()
        self._running = self._running or self._start()
        connection = self._running[1]
        try:
            connection.send(request)
            failure, answer = connection.recv()
        except (EOFError, ConnectionError):
            raise Died(self.stop()) from None
        if failure is not None:
            raise failure(**answer)
        return dict(answer)

    def log(self) -> str:
        """What the latest compilation printed."""
        self._log.seek(0)
        return self._log.read().decode(errors="replace")

    def stop(self) -> int:
        """The next request gets a new copy."""
        if self._running is None:
            return 0
        process, connection = self._running
        self._running = None
        connection.close()
        return os.waitstatus_to_exitcode(os.waitpid(process, 0)[1])

    def _start(self) -> tuple[int, Connection]:
        ours, theirs = Pipe()
        process = os.fork()
        if process == 0:
            ours.close()
            self._serve(theirs)
        theirs.close()
        return process, ours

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
        try:
            return None, self._compile(request)
        except Exception as error:
            ending = error if isinstance(error, NoCode) else unforeseen(error)
            return type(ending), {"kind": ending.kind, "message": str(ending)}
