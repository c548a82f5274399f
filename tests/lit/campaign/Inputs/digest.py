"""Prints all that two campaigns over the same programs must agree on, given their folders."""

import sqlite3
import sys
from pathlib import Path

folder = Path(sys.argv[1])
store = sqlite3.connect(folder / "store.sqlite")
for query in (
    "SELECT position, verdict, hash FROM programs ORDER BY position",
    "SELECT topic, name, amount FROM counts WHERE topic IN ('verdicts', 'forms', 'passes')",
    "SELECT id, state, programs, blame FROM findings JOIN states ON finding = id ORDER BY id",
):
    for row in store.execute(query):
        print(*row)
for path in sorted(folder.glob("findings/**/*.tile")):
    print(path.relative_to(folder), path.read_text())
