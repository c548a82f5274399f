"""Types commands into a shell on a terminal of its own, with a Tab at the end of each, and prints
what they became. The one argument is bash or zsh.
"""

import os
import pty
import signal
import subprocess
import sys
from pathlib import Path

TYPED = ["doc", "fuzz --max", "run --fault eager-t", "run --executor=pi", "run a-pro"]
SHELLS = {
    "bash": (["--norc"], "source <(tilefuzz completion bash)"),
    "zsh": (["-f"], "autoload compinit; compinit -Du; source <(tilefuzz completion zsh)"),
}


def main(shell: str) -> None:
    signal.alarm(120)  # A shell that never prompts fails the test.
    options, setup = SHELLS[shell]
    record = Path(f"{shell}.typed")
    record.unlink(missing_ok=True)
    # Ctrl-A goes to the start of the line, where `echo` keeps the command from running.
    lines = [setup, *(f"tilefuzz {text}\t\x01echo >>{record} " for text in TYPED), "exit"]
    ours, theirs = pty.openpty()
    child = subprocess.Popen(
        ["setsid", "--ctty", "--wait", shell, *options, "-i"],
        stdin=theirs,
        stdout=theirs,
        stderr=theirs,
        env=os.environ | {"HOME": os.getcwd(), "TERM": "xterm"},
    )
    os.close(theirs)
    for line in lines:
        # A line editor turns bracketed paste on when it is ready for a line.
        seen = b""
        while b"\x1b[?2004h" not in seen:
            seen += os.read(ours, 4096)
        os.write(ours, line.encode() + b"\r")
    try:
        while os.read(ours, 4096):
            pass
    except OSError:  # The shell has closed its end.
        pass
    child.wait()
    print(record.read_text(), end="")


if __name__ == "__main__":
    main(sys.argv[1])
