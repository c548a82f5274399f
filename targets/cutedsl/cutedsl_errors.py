"""Tells the DSL's refusals from its crashes, and both from mistakes in the source."""

import re
import traceback
from pathlib import Path

import cutlass
from worker_protocol import BadSource, Crashed, Message, NoCode, Rejected

PACKAGE = str(Path(cutlass.__file__).parent)
# Constants are folded by Python's own operators, in code that never runs too.
CONSTANT_ERRORS = re.compile(r"(division|modulo) by zero|negative shift count")
INTERNAL = re.compile(r"\bICE\b|Internal Error", re.IGNORECASE)
MOST_CHARACTERS = 1500


def _text(error: BaseException) -> str:
    """Without colours, pictures, and the listing of IR that follows a diagnostic."""
    text = re.sub(r"\x1b\[[0-9;]*m|[^\x00-\x7f]", "", str(error))
    text = re.split(r"\n[^\n]*see current operation", text)[0]
    return text.strip()[:MOST_CHARACTERS]


def _kind(error: BaseException) -> str:
    """The first words of the cause, less all that names a part of one program."""
    if code := getattr(error, "code", None):
        return str(code).lower().replace("_", "-")
    text = _text(error)
    lines = re.findall(r"error: (?:unknown: |\"[^\n]*\): )?([^\n]*)", text) or text.splitlines()
    line = re.sub(r"^DSL\w+: |`[^`]*`|<.*>|\S*/\S*", "", lines[0] if lines else "")
    words = [word for word in re.findall(r"[\w.]*\w", line) if not re.search(r"\d|^.$", word)]
    return "-".join(words[:8]).lower() or type(error).__name__


def _root(error: BaseException) -> BaseException:
    cause = getattr(error, "cause", None) or error.__cause__
    return _root(cause) if isinstance(cause, BaseException) else error


def pipeline_failure(error: Exception) -> NoCode:
    """The passes were given a verified module, so they have no good reason to fail."""
    return Crashed(_kind(error), _text(error))


def trace_failure(error: Exception, request: Message) -> NoCode:
    root = _root(error)
    frames = traceback.extract_tb(root.__traceback__)
    own = [frame for frame in frames if not frame.filename.startswith(PACKAGE)]
    prefix = f"{type(root).__name__}: "
    message = prefix + _text(root).removeprefix(prefix)
    if own and own[-1].filename == request.get("path"):
        message = f"{own[-1].filename}:{own[-1].lineno}: {message}"
    elif own and own[-1].line:
        message += f"\nat: {own[-1].line}"

    if INTERNAL.search(_text(error)) or type(root).__name__ == "MLIRError":
        return Crashed(_kind(root), message)
    if not frames or not frames[-1].filename.startswith(PACKAGE):
        # The DSL did not raise it.
        kind = f"source-{type(root).__name__}"
        return BadSource(kind, message) if "path" in request else NoCode(kind, message)
    deliberate = (frames[-1].line or "").startswith("raise") and type(root) is not AssertionError
    if deliberate or CONSTANT_ERRORS.search(message):
        return Rejected(_kind(root), message)
    return Crashed(f"{type(root).__name__}-in-{frames[-1].name}", message)
