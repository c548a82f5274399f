"""Whether a long campaign keeps its rate and its memory.

    python3 benchmarks/endurance.py build/bin/tilefuzz 3600 --jobs 1

It runs `fuzz` for so many seconds, with any further options, and prints a row for each twelfth of
them. Rates are for each second of CPU time, so that other work on the machine counts for less.
"""

import os
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path

ROWS = 12
MEGABYTES_IN_PAGE = os.sysconf("SC_PAGE_SIZE") / 1e6


def children(process: int) -> list[int]:
    with suppress(OSError):
        return list(map(int, Path(f"/proc/{process}/task/{process}/children").read_text().split()))
    return []


def family(process: int) -> Iterator[int]:
    yield process
    for child in children(process):
        yield from family(child)


def fields(process: int, first: int, last: int) -> int:
    """The sum of those fields of /proc/PID/stat, numbered as in proc(5)."""
    with suppress(OSError):
        after_name = Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()
        return sum(map(int, after_name[first - 3 : last - 2]))
    return 0


def megabytes(process: int) -> float:
    return fields(process, 24, 24) * MEGABYTES_IN_PAGE


def cpu_seconds(process: int) -> float:
    return sum(fields(each, 14, 17) for each in family(process)) / os.sysconf("SC_CLK_TCK")


def programs(folder: Path) -> int:
    with closing(sqlite3.connect(folder / "store.sqlite", timeout=60)) as store:
        return int(store.execute("SELECT count(*) FROM programs").fetchone()[0])


def watch(fuzz: int, seconds: float, folder: Path) -> None:
    print("seconds programs  for each CPU second  parent MB  largest worker MB  folder MB")
    start, programs_before, cpu_before = time.monotonic(), 0, 0.0
    for row in range(1, ROWS + 1):
        worker = 0.0
        while time.monotonic() < start + seconds * row / ROWS:
            time.sleep(1)
            worker = max(worker, *(sum(map(megabytes, family(w))) for w in children(fuzz)), 0)
        done, cpu = programs(folder), cpu_seconds(fuzz)
        rate = (done - programs_before) / (cpu - cpu_before)
        disk = sum(path.stat().st_size for path in folder.rglob("*")) / 1e6
        print(f"{time.monotonic() - start:7.0f} {done:8} {rate:20.1f}", end=" ")
        print(f"{megabytes(fuzz):10.0f} {worker:18.0f} {disk:10.1f}", flush=True)
        programs_before, cpu_before = done, cpu


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        command = [sys.argv[1], "fuzz", "--out", scratch, *sys.argv[3:]]
        with subprocess.Popen(command, stderr=subprocess.DEVNULL) as campaign:
            try:
                watch(campaign.pid, float(sys.argv[2]), Path(scratch))
            finally:
                campaign.terminate()
        # The folder is about to go, and with it these programs.
        for pattern in "findings/*/*.tile", "unjudged/*":
            for program in sorted(Path(scratch).glob(pattern)):
                print(f"// {program.relative_to(scratch)}")
                print(program.read_text(encoding="utf-8"))
