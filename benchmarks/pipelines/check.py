"""Proves each pipeline of a folder that `kernels.py` wrote, and then each edit of it.

    python3 benchmarks/pipelines/check.py FOLDER [--simulate]

`tilefuzz` must be on the PATH. Each verdict is held to the runs of `reference.py`. With --simulate,
which needs a Python that has Triton, each edit for sm_80 is also compiled, and run on the simulator
with the witness's values. It exits with 1 if any verdict is wrong.
"""

import argparse
import json
import random
import resource
import statistics
import struct
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

import edits
from reference import Run, parse

Result = dict[str, Any]

# Between them, these give each loop no trips, a few, and more than it has stages.
SIZES = [
    {"%m": 128, "%n": n, "%k": k} for n, k in ((0, 0), (16, 64), (32, 192), (16, 1024), (0, 2560))
]
CELLS = 1 << 19


def tilefuzz(*words: object) -> Result:
    command = ["tilefuzz", *map(str, words), "--json"]
    result: Result = json.loads(subprocess.run(command, capture_output=True, check=False).stdout)
    return result


def timed_proof(path: Path) -> tuple[Result, float]:
    """The CPU time is that of the whole process, with no cache."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    result = tilefuzz("prove", path, "--no-cache")
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return result, 1000 * (after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime)


def inputs_of(witness: Result) -> dict[str, int]:
    return {"%m": 0, "%n": 0, "%k": 0} | dict(witness["inputs"])


def is_right(witness: Result, text: str) -> bool:
    run = Run(parse(text), inputs_of(witness))
    first, second = (
        (witness[key]["line"], tuple(witness[key]["iterations"])) for key in ("first", "second")
    )
    has_race = (first, second, witness["buffer"], witness["slot"]) in run.races
    # The run stops where the edit breaks an mbarrier, which may be before the loop.
    return has_race and ((witness["loop_line"], witness["trips"]) in run.trips or run.is_malformed)


def judge(result: Result, text: str) -> str:
    """Anything that starts with WRONG is."""
    if result["verdict"] == "race":
        return "race" if is_right(result["witness"], text) else "WRONG witness"
    body = parse(text)
    runs = (Run(body, sizes) for sizes in SIZES)
    broken = next((run for run in runs if run.races or run.is_malformed), None)
    if result["verdict"] == "proved":
        return "WRONG proof" if broken else "proved"
    if result["kind"] in ("slot-outside-buffer", "broken-phase"):
        is_malformed = any(Run(body, sizes).is_malformed for sizes in SIZES)
        return str(result["kind"]) if is_malformed else f"WRONG {result['kind']}"
    return f"WRONG {result['kind']}" if broken else f"harmless, but {result['kind']}"


def write_cells(path: Path) -> None:
    header = f"{{'descr': '<f2', 'fortran_order': False, 'shape': ({CELLS},), }}".ljust(117) + "\n"
    cells = struct.pack(f"<{CELLS}e", *random.Random(path.name).choices(range(1, 8), k=CELLS))
    path.write_bytes(
        b"\x93NUMPY\x01\x00" + struct.pack("<H", len(header)) + header.encode() + cells
    )


def simulate(path: Path, inputs: dict[str, int]) -> str:
    import triton
    from triton.backends.compiler import GPUTarget

    compiled = triton.compile(str(path), GPUTarget("cuda", 80, 32))
    code = path.with_suffix(".ptx")
    code.write_text(compiled.asm["ptx"])
    buffers = [path.parent.with_name(f"{name}.npy") for name in "abc"]
    for buffer in buffers:
        if not buffer.exists():
            write_cells(buffer)
    arguments = [*buffers, *(f"i32={inputs[f'%{name}']}" for name in "mnk"), "i8[1]", "i8[1]"]
    grid = inputs.get("num_programs.x", 1)
    launch = ["--grid", grid, "--block", 128, "--shared", compiled.metadata.shared]
    flags = [word for argument in arguments for word in ("--arg", argument)]
    return str(tilefuzz("exec", code, "--executor", "sim", *launch, *flags)["verdict"])


def check_edits(
    path: Path, scratch: Path, tally: Counter[tuple[str, str]], simulates: bool
) -> None:
    text = path.read_text()
    folder = scratch / path.stem
    folder.mkdir()
    for kind in edits.KINDS:
        for number, edited in enumerate(kind(text)):
            (folder / f"{kind.__name__}-{number}.ttgir").write_text(edited)
    for result in tilefuzz("prove", folder, "--no-cache")["results"]:
        edit = Path(result["path"])
        kind_name = edit.stem.partition("-")[0]
        verdict = judge(result, edit.read_text())
        if kind_name == "strengthen_wait" and verdict != "proved":
            verdict = f"WRONG {verdict}"
        tally[kind_name, verdict] += 1
        if verdict.startswith("WRONG"):
            print(f"{path.name}, {edit.stem}: {verdict}: {result['summary']}")
        if simulates and "-80-" in path.name and verdict in ("race", "proved"):
            seen = simulate(edit, inputs_of(result["witness"]) if verdict == "race" else SIZES[-1])
            is_unsound = verdict == "proved" and seen != "match"
            if seen not in ("match", "race"):
                print(f"{path.name}, {edit.stem}: simulated as {seen}: {result.get('witness')}")
            tally[f"simulated {result['kind']}", f"WRONG {seen}" if is_unsound else seen] += 1


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--simulate", action="store_true")
    arguments = parser.parse_args()
    tally: Counter[tuple[str, str]] = Counter()
    times: dict[str, float] = {}
    with tempfile.TemporaryDirectory() as scratch:
        for path in sorted(arguments.folder.glob("*.ttgir")):
            result, times[path.stem] = timed_proof(path)
            is_proved = judge(result, path.read_text()) == "proved" and "sha256" in result
            tally["unedited", "proved" if is_proved else f"WRONG {path.stem}"] += 1
            check_edits(path, Path(scratch), tally, arguments.simulate)
    for kind in dict.fromkeys(kind for kind, _ in tally):
        counts = [f"{n} {verdict}" for (k, verdict), n in tally.most_common() if k == kind]
        print(f"{kind}: {', '.join(counts)}")
    slowest = max(times, key=lambda name: times[name])
    median = statistics.median(times.values())
    print(f"CPU time: median {median:.0f} ms, and at most {times[slowest]:.0f} ms, for {slowest}")
    return int(any(verdict.startswith("WRONG") for _, verdict in tally))


if __name__ == "__main__":
    sys.exit(main())
