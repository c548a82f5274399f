"""corpus.py FOLDER fails unless the corpus of the folder's only night is minimal and counted."""

import sqlite3
import sys

store = sqlite3.connect(f"{sys.argv[1]}/store.sqlite")
entries = store.execute("SELECT id, features FROM corpus ORDER BY cost, id").fetchall()
assert entries, "the corpus is empty"

covered: set[str] = set()
for number, features in entries:
    assert set(features.split()) - covered, f"cheaper programs have all that {number} has"
    covered.update(features.split())

counts = dict(store.execute("SELECT name, amount FROM counts WHERE topic = 'coverage'"))
assert counts.pop("corpus programs") == len(entries)
assert sum(counts.values()) == len(covered)
