"""The CPU time to resume a night, and to report on it, by the number of programs in its store.

    python3 benchmarks/store_scale.py build/bin/tilefuzz 1000000 10000000

A short campaign with a finding makes the store. Its other programs are rows that were never judged.
"""

import resource
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

JUDGED = 30
PADDING = """
WITH RECURSIVE places(place) AS (SELECT :first UNION ALL SELECT place + 1 FROM places LIMIT :more)
INSERT INTO programs SELECT 1, place, 'match', random() FROM places
"""


def seconds_for(*command: object) -> float:
    def used() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    before = used()
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False)
    if done.returncode > 1:
        sys.exit(done.stderr)
    return used() - before


def measure(tilefuzz: str, programs: int, folder: Path) -> None:
    fuzz = [tilefuzz, "fuzz", "--seed=1", "--fault=eager-ternary", "--jobs=1", "--out", folder]
    seconds_for(*fuzz, "--count", JUDGED)
    with closing(sqlite3.connect(folder / "store.sqlite")) as store, store:
        more = programs - JUDGED
        store.execute(PADDING, {"first": JUDGED, "more": more})
        store.execute("UPDATE counts SET amount = amount + ? WHERE name = 'match'", [more])
        store.execute("UPDATE nights SET finished = 0")
    size = (folder / "store.sqlite").stat().st_size / 1e6
    resume = seconds_for(*fuzz, "--count", programs + 1)
    print(f"{programs} programs, {size:.0f} MB: resume {resume:.2f} s", end="", flush=True)
    print(f", report {seconds_for(tilefuzz, 'report', folder):.2f} s")


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    for count in sys.argv[2:]:
        with tempfile.TemporaryDirectory() as scratch:
            measure(sys.argv[1], int(count), Path(scratch))
