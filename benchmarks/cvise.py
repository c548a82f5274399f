"""Reduces the same programs with C-Vise and with tilefuzz, and prints their sizes and queries.

    apt-get install cvise
    build/bin/fault_benchmark --seeds 1 --save programs
    python3 benchmarks/cvise.py build/bin/tilefuzz programs

It takes the programs with the fewest bytes among those of at least 10 lines, since C-Vise's
queries grow with the text. Its test asks for the same verdict with the fault, and for a match
without it. A query is one run of that test.
"""

import argparse
import json
import os
import shlex
import shutil
import signal
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

LEAST_LINES = 10

# Past the cap nothing is interesting, so the result does not depend on when C-Vise is stopped.
# C-Vise first runs the test on the input, which is no query.
TEST = """#!/bin/sh
printf . >>{counter}
[ "$(wc -c <{counter})" -le $(({cap} + 1)) ] || exit 1
run="{tilefuzz} run program.tile --executor sim --no-blame --step-limit 20000000"
case $($run --fault {fault} 2>/dev/null) in {verdict}:*) exec $run >/dev/null 2>&1 ;; esac
exit 1
"""


@dataclass
class Result:
    statements: int
    nodes: int
    queries: int
    is_capped: bool = False

    def __str__(self) -> str:
        cap = ", the cap" if self.is_capped else ""
        return f"{self.statements}, {self.nodes} | {self.queries}{cap}"


def reduce(tilefuzz: Path, program: Path, fault: str) -> dict[str, Any]:
    flags = ["--fault", fault, "--executor", "sim", "--jobs", "1", "--json"]
    done = subprocess.run([tilefuzz, "reduce", program, *flags], capture_output=True, check=True)
    return dict(json.loads(done.stdout))


def with_cvise(tilefuzz: Path, program: Path, fault: str, verdict: str, cap: int) -> Result:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        counter, test, best = folder / "queries", folder / "test.sh", folder / "program.tile"
        shutil.copy(program, best)
        counter.touch()
        words = {"counter": counter, "tilefuzz": tilefuzz, "fault": fault, "verdict": verdict}
        test.write_text(TEST.format(cap=cap, **{k: shlex.quote(str(v)) for k, v in words.items()}))
        test.chmod(0o755)
        with subprocess.Popen(
            ["cvise", "--not-c", "--n", "1", "--tidy", test, best.name],
            cwd=folder,
            env=os.environ | {"TMPDIR": name},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        ) as cvise:
            try:
                while cvise.poll() is None and counter.stat().st_size <= cap + 1:
                    time.sleep(0.2)
            finally:
                is_capped = cvise.poll() is None
                if is_capped:
                    os.killpg(cvise.pid, signal.SIGKILL)
        if not is_capped and cvise.returncode != 0:
            raise SystemExit(f"cvise exited with status {cvise.returncode} on {program}")
        sizes = reduce(tilefuzz, best, fault)
        queries = min(counter.stat().st_size - 1, cap)
        return Result(sizes["statements_before"], sizes["nodes_before"], queries, is_capped)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("tilefuzz", type=Path)
    parser.add_argument("folder", type=Path, help="where fault_benchmark saved its programs")
    parser.add_argument("--count", type=int, default=10, help="of programs (default: 10)")
    parser.add_argument("--cap", type=int, default=1000, help="on C-Vise's queries (default: 1000)")
    arguments = parser.parse_args()
    if shutil.which("cvise") is None:
        parser.error("there is no cvise on PATH")
    programs = [
        path
        for path in arguments.folder.glob("*.tile")
        if ".reduced" not in path.suffixes and path.read_text().count("\n") >= LEAST_LINES
    ]
    if not programs:
        parser.error(f"{arguments.folder} holds no program of at least {LEAST_LINES} lines")
    programs.sort(key=lambda path: (path.stat().st_size, path.name))

    tilefuzz = arguments.tilefuzz.resolve()
    print("| Fault | Statements, nodes | tilefuzz | Queries | C-Vise | Queries |")
    print("|---|---|---|---|---|---|")
    for program in programs[: arguments.count]:
        fault = program.name.partition(".")[0]
        ours = reduce(tilefuzz, program, fault)
        theirs = with_cvise(tilefuzz, program, fault, ours["verdict"], arguments.cap)
        before = f"{ours['statements_before']}, {ours['nodes_before']}"
        after = Result(ours["statements"], ours["nodes"], ours["queries"])
        print(f"| `{fault}` | {before} | {after} | {theirs} |", flush=True)


if __name__ == "__main__":
    main()
