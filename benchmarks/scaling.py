"""Gives each reader an input and one ten times as long, and prints the CPU time and the memory.

Run from the top of the repository: python3 benchmarks/scaling.py build/bin/tilefuzz
"""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

SIZES = (5_000, 50_000)
EXEC = "exec --grid 1 --block 1 --arg i32[1] --executor"


def lines(template: str, count: int, separator: str = "\n") -> str:
    return separator.join(template.replace("#", str(i)) for i in range(count))


def kernel(body: str, cells: int = 1, start: str = "zeros") -> str:
    return f"kernel k(o: inout i32[{cells}] = {start}) grid(1) threads(1) {{\n{body}\n}}\n"


def entry(body: str) -> str:
    head = ".version 8.0\n.target sm_80\n.address_size 64\n.entry k(.param .u64 o) {\n"
    return f"{head}.reg .pred p;\nsetp.eq.s32 p, 0, 0;\n{body}\nret;\n}}\n"


def ring(body: str) -> str:
    return Path("examples/ring.ttgir").read_text().replace("tt.return", body + "\ntt.return")


# A name, a command that lacks only its file, and the text of that file for a size.
CASES: list[tuple[str, str, Callable[[int], str]]] = [
    ("statements", "eval", lambda n: kernel(lines("let v# = o[0]; o[0] = v# + 1;", n))),
    (
        "functions",
        "eval",
        lambda n: lines("fn g#(x: i32) -> i32 { return x; }", n) + kernel(""),
    ),
    ("listed cells", "eval", lambda n: kernel("", 10 * n, f"[{lines('1', 10 * n, ',')}]")),
    (
        "cells and steps",
        "run --executor sim",
        lambda n: kernel(f"for i in 0..{4 * n} {{ o[i] += i; }}", 4 * n),
    ),
    (
        "compiled statements",
        "run --executor sim",
        lambda n: kernel(lines("o[0] += o[0] & #;", n // 20)),
    ),
    (
        "PTX",
        f"{EXEC} sim",
        lambda n: entry(lines(".reg .b32 a#; @p bra L#; mov.b32 a#, 1; L#:", n)),
    ),
    ("TTGIR", "prove", lambda n: ring(lines("%more# = arith.addi %n, %n : i32", n))),
    (
        "PTO's C++",
        f"{EXEC} pipes",
        lambda n: f"__global__ void k(int* o) {{\n{lines('int v# = 1; o[0] = v0;', n)}\n}}",
    ),
    (
        "known bugs",
        "run examples/ternary.tile --executor sim --known-bugs",
        lambda n: '{"bugs": [' + lines('{"name":"#","target":"x","message":"m"}', n, ",") + "]}",
    ),
]


def measure(command: list[str]) -> str:
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status != 0:
        sys.exit(f"{' '.join(command)} failed")
    return f"{usage.ru_utime + usage.ru_stime:5.2f} s {usage.ru_maxrss >> 10:4} MiB"


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        for name, command, text_of in CASES:
            path = Path(folder, "input.ttgir" if command == "prove" else "input")
            costs = []
            for size in SIZES:
                path.write_text(text_of(size))
                costs.append(measure([sys.argv[1], *command.split(), str(path)]))
            print(f"{name:20}", *costs, sep="    ", flush=True)


if __name__ == "__main__":
    main()
