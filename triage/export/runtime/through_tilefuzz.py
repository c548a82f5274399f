# ---- Has tilefuzz compile the program, run it, and compare it with the right answer.

import os
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path
from unittest import SkipTest

NOT_JUDGED = 125


def check_program(program: str, flags: str) -> None:
    if shutil.which("tilefuzz") is None:
        raise SkipTest("it needs tilefuzz on PATH")
    chosen = shlex.split(os.environ.get("TILEFUZZ_FLAGS", flags))
    # The program names its input files from the folder that it lies in.
    folder = Path(__file__).parent if 'file("' in program else None
    with tempfile.NamedTemporaryFile(suffix=".tile", dir=folder) as file:
        file.write(program.encode("latin-1"))  # Each character stands for a byte.
        file.flush()
        command = ["tilefuzz", "run", file.name, "--no-blame", *chosen]
        done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    output = done.stdout.decode(errors="replace")
    if done.returncode == NOT_JUDGED or "cannot use a GPU" in output:
        raise SkipTest(output)
    if done.returncode != 0:
        raise AssertionError(output)
