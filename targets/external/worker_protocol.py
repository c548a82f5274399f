"""The worker's side of the protocol that docs/workers.md describes."""

import gc
import hashlib
import json
import os
import subprocess
import sys
import tempfile
import traceback
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from importlib.util import module_from_spec, spec_from_file_location
from itertools import count
from pathlib import Path
from types import ModuleType
from typing import Any

PROTOCOL = 1

Message = dict[str, Any]


class NoCode(Exception):
    """Ends a compilation. `kind` is the same for all programs that end in the same way."""

    status = "unsupported"

    def __init__(self, kind: str, message: str) -> None:
        super().__init__(message)
        self.kind = kind


class Rejected(NoCode):
    """The compiler declined cleanly."""

    status = "rejected"


class Crashed(NoCode):
    """An internal check of the compiler failed."""

    status = "crash"


class BadSource(NoCode):
    """A user's own source does not fit the program that it is judged against."""

    status = "bad-input"


def _commit_mark(paths: list[Path]) -> str:
    """Names the commit of the checkout that tracks the package, if one does."""
    source = next((path.resolve() for path in paths if path.name == "__init__.py"), None)
    if source is None:
        return ""
    git = ["git", "-C", str(source.parent)]
    try:
        subprocess.run(
            [*git, "ls-files", "--error-unmatch", source.name], capture_output=True, check=True
        )
        head = subprocess.run([*git, "rev-parse", "HEAD"], capture_output=True, check=True)
    except (OSError, subprocess.CalledProcessError):
        return ""
    return f"+git{head.stdout.decode().strip()}"


def hash_files(paths: Iterable[Path]) -> str:
    """Changes whenever one of the files is replaced. It reads none, as they may be huge."""
    digest = hashlib.sha256()
    ordered = sorted(paths)
    for path in ordered:
        status = path.stat()
        digest.update(f"{path.name} {status.st_size} {status.st_mtime_ns}\n".encode())
    return digest.hexdigest()[:16] + _commit_mark(ordered)


_module_numbers = count()


@contextmanager
def imported(request: Message) -> Iterator[ModuleType]:
    """The request's source as a module. Compilers read a kernel's text, so it needs a file."""
    name = f"tilefuzz_kernel_{next(_module_numbers)}"
    with tempfile.TemporaryDirectory() as folder:
        path = Path(request.get("path") or Path(folder, f"{name}.py")).resolve()
        if "path" not in request:
            path.write_text(request["source"], encoding="utf-8")
        elif str(path.parent) not in sys.path:
            sys.path.append(str(path.parent))
        spec = spec_from_file_location(name, path)
        if spec is None or spec.loader is None:
            raise BadSource("not-python", f"{path} is not a Python file")
        module = sys.modules[name] = module_from_spec(spec)
        try:
            spec.loader.exec_module(module)
            yield module
        finally:
            del sys.modules[name]


def unforeseen(error: Exception) -> NoCode:
    """Nobody has said that the error in hand is the compiler's fault, so it is no finding."""
    return NoCode(f"worker-{type(error).__name__}", traceback.format_exc(limit=-3))


def _answer(compile_kernel: Callable[[Message], Message], request: Message) -> Message:
    try:
        return {"status": "ok", **compile_kernel(request)}
    except Exception as error:
        ending = error if isinstance(error, NoCode) else unforeseen(error)
        return {"status": ending.status, "kind": ending.kind, "message": str(ending)}


def serve(describe: Callable[[], Message], compile_kernel: Callable[[Message], Message]) -> None:
    """Answers requests until the input ends. Whatever the compiler prints goes to the log."""
    requests = os.fdopen(os.dup(0), encoding="utf-8")
    answers = os.fdopen(os.dup(1), "w", encoding="utf-8")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    # Or the collector would walk all that was imported, and each syntax tree many times.
    gc.freeze()
    gc.set_threshold(100_000)
    for line in requests:
        request = json.loads(line)
        if request["request"] == "hello":
            answer = {"protocol": PROTOCOL, **describe()}
        else:
            answer = _answer(compile_kernel, request)
        print(json.dumps(answer), file=answers, flush=True)
