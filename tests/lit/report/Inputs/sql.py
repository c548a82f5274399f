"""sql.py STORE SCRIPT [COMMAND…] runs the script, and then the command while it stays connected."""

import sqlite3
import subprocess
import sys

store = sqlite3.connect(sys.argv[1], isolation_level=None)
store.executescript(sys.argv[2])
if sys.argv[3:]:
    subprocess.run(sys.argv[3:], check=True)
store.close()
