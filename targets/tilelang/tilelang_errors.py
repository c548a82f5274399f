"""Tells TileLang's refusals from its failures.

It raises both through the same checks, so a refusal is known by its words: they tell the user what
the program may not do, or what to do instead.
"""

import re

from worker_protocol import Crashed, NoCode, Rejected

_REFUSALS = re.compile(
    r"layout infer conflict|may conflict|no available layout|different layout"
    r"|layout is not injective|inconsistent layouts|must be divisible|must equal num_warps"
    r"|not supported|unsupported|only supports?|supports only|not implemented|not allowed"
    r"|pipeline planning error|requires |invalid layout|can ?not (?:use|lower) |are allowed"
    r"|no schedulable statements|refusing to|layout inference for buffer|require compile-time"
    r"|semantic check",
    re.IGNORECASE,
)
_ADVICE = re.compile(r"[;.] (?:adjust|try|use|consider|make|check the) ", re.IGNORECASE)
_CHECK = re.compile(r"Check failed: (.*?)(?: is false| \(-?\w+ vs\. |\s*: |$)")


def _kind(text: str) -> str:
    """The fixed words that a message starts with. Names and numbers differ between programs."""
    if check := _CHECK.search(text):
        return "-".join(re.findall(r"[A-Za-z]+", check[1])[:6])
    return "-".join(re.findall(r"(?<![\w.])[A-Za-z]{3,}(?![\w(\[])", text)[:3])


def _cause(error: Exception) -> str:
    return "\n".join(line[:300] for line in str(error).strip().splitlines()[:6])


def while_tracing(error: Exception) -> NoCode:
    """The source is the printer's work, so an error in running it is never a finding."""
    kind = f"frontend-{type(error).__name__}-{_kind(str(error))}"
    mistaken = isinstance(error, NameError | SyntaxError | AttributeError | TypeError)
    return (NoCode if mistaken else Rejected)(kind, _cause(error))


def while_lowering(error: Exception, culprit: str) -> NoCode:
    cause = _cause(error)
    first = cause.partition("\n")[0]
    if refusal := _REFUSALS.search(first):
        return Rejected(f"{culprit}-{refusal[0].lower().strip().replace(' ', '-')}", cause)
    if _ADVICE.search(first):
        return Rejected(f"{culprit}-{_kind(first)}", cause)
    # These two may stand in code that never runs. Layouts have divisions of their own.
    if re.search("negative index .* is out of range", first):
        return Rejected(f"{culprit}-index-out-of-range", cause)
    if "Divide by zero" in first and culprit not in ("LayoutInference", "LowerTileOp"):
        return Rejected(f"{culprit}-division-by-zero", cause)
    declines = isinstance(error, ValueError | AssertionError | NotImplementedError)
    if declines and "Check failed" not in cause:
        return Rejected(f"{culprit}-{_kind(first)}", cause)
    return Crashed(f"in {culprit}: {_kind(first)}", f"{type(error).__name__}: {cause}")


def while_dying(ending: str, culprit: str, log: str) -> NoCode:
    """An exception that leaves a destructor aborts the process, and is known by its last words."""
    if "std::bad_alloc" in log:
        return NoCode("compiler-killed", f"the compiler ran out of memory in {culprit}")
    words = re.search(r"what\(\): +(.*)|Assertion `(.*)' failed", log)
    reason = words[words.lastindex or 0][:300] if words else ""
    return Crashed(
        f"in {culprit}: {_kind(reason) or ending}", f"the compiler died of {ending}. {reason}"
    )
