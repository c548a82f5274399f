"""Asks a copy of this process a few things, and prints each answer with the log."""

import os

from worker_copy import Copy, Died
from worker_protocol import Rejected

asked = []


def answer(request):
    asked.append(request)
    os.write(2, request["word"].encode())
    if request["word"] == "refuse":
        raise Rejected("kind", "no")
    if request["word"] == "abort":
        os.abort()
    return {"count": len(asked)}


copy = Copy(answer)
for word in ("first", "refuse", "third", "abort", "last"):
    try:
        outcome = copy.ask({"word": word})
    except (Died, Rejected) as error:
        outcome = f"{type(error).__name__} {error}"
    print(f"{word}: {outcome} {copy.log()!r}", flush=True)
