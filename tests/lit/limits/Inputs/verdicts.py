"""Writes to standard output a file of verdicts whose every text tries to name a path."""

import json
import sys

OUTSIDE = "../../../escaped"
PROGRAM = "kernel k(o: out i32[1]) grid(1) threads(1) { o[0] = 1; }"


def entry(verdict: str) -> dict[str, object]:
    judgement = {"verdict": verdict, "kind": OUTSIDE, "summary": OUTSIDE, "evidence": []}
    rest = {"opinions": [], "disagreement": False, "changed": [OUTSIDE]}
    return {"name": OUTSIDE, "program": PROGRAM, **judgement, **rest}


identity = json.load(sys.stdin)["targets"][0]
manifest = {"tilefuzz": "verdicts", "format": 1, "spec": "builtin", "target": "builtin"}
manifest |= {"version": identity["version"], "build": OUTSIDE, "faults": [], "seed": 1}
lines = [manifest | {"executors": OUTSIDE}, entry("mismatch"), entry("unsupported")]
body = "".join(json.dumps(line) + "\n" for line in lines).encode()
# A Zstandard frame of one block that is not compressed.
head = b"\x28\xb5\x2f\xfd\x00\x38" + (len(body) << 3 | 1).to_bytes(3, "little")
sys.stdout.buffer.write(head + body)
