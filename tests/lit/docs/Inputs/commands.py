"""Runs the commands that the README and the docs show.

    commands.py ROOT parse    checks the command and the options of each
    commands.py ROOT NEED     runs the blocks that need only this: builtin, or a release

Campaigns are cut short. A block that needs a reader's own files or machines is only parsed.
"""

import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(sys.argv[1])
WANTED = sys.argv[2]

BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.DOTALL | re.MULTILINE)
OURS = re.compile(r"^(?:\./dev run|build/bin/tilefuzz|tilefuzz) ")
RELEASE = re.compile(
    r"\b(?:triton|tilelang|cutedsl|cuda|pto)@\S+|--target (?:triton|tilelang|cuda)\s"
)
READERS_OWN = re.compile(
    r"--repo|--via|--slurm|NAME@PATH|~/|crash-\*|\$night|ours\.json|(big|issue)\.tile|(scale|reverse)\.ptx"
)
# What a page takes for granted.
BEFORE = {"report.md": "tilefuzz fuzz --count 3 --out nightly"}


def steps_of(language, text):
    """Each command, with the first line that it is shown to print."""
    lines = re.sub(r"\\\n\s*", "", text).splitlines()
    if language == "sh":
        steps = [(line, "") for line in lines]
    else:
        after = [*lines[1:], ""]
        steps = [
            (line[2:], "" if shown.startswith("$ ") else shown)
            for line, shown in zip(lines, after, strict=True)
            if line.startswith("$ ")
        ]
    return [
        (OURS.sub("tilefuzz ", re.sub(r"\s+# .*", "", command)), shown)
        for command, shown in steps
        if OURS.match(command) or command.startswith("sed ")
    ]


def need_of(steps):
    text = " ".join(command for command, _ in steps) + " "
    needs = {each.strip().removeprefix("--target ") for each in RELEASE.findall(text)}
    if ".cu " in text and "--source" in text:
        needs.add("cuda")
    return None if READERS_OWN.search(text) or len(needs) > 1 else next(iter(needs), "builtin")


def shortened(command):
    if command.startswith("tilefuzz bench"):
        return re.sub(r"--time \S+", "--time 1s --jobs 1", command)
    if command.startswith("tilefuzz compare"):
        return command + " --count 4"
    command = re.sub(r"--(time|count) \S+", "--count 3", command)
    return command + " --no-reduce --jobs 1" * ("fuzz --" in command and "--count" in command)


def shape_of(line):
    return re.sub(r"\b[0-9a-f]*\d[0-9a-f]*\b", "N", line.partition(":")[0])


def problem_with(command, shown, folder):
    script = f"GITHUB_STEP_SUMMARY=step.md; {command}"
    done = subprocess.run(["bash", "-c", script], cwd=folder, capture_output=True, text=True)
    printed = done.stdout + done.stderr
    if done.returncode not in (0, 1):
        return f"exits with {done.returncode}:\n{printed}"
    if shown and shape_of(shown) not in map(shape_of, printed.splitlines()):
        return f"does not print {shown!r}:\n{printed}"
    return None


def commands_of(page):
    for language, text in BLOCK.findall(page.read_text(encoding="utf-8")):
        steps = steps_of(language, text)
        if WANTED == "parse":
            for command, _ in steps:
                if command.startswith("tilefuzz ") and "--version" not in command:
                    yield command.replace(" $night", "").partition(" >")[0] + " --help", ""
        elif steps and need_of(steps) == WANTED:
            if page.name in BEFORE:
                yield BEFORE[page.name], ""
            yield from ((shortened(command), shown) for command, shown in steps)


def main():
    tried = failed = 0
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]:
        with tempfile.TemporaryDirectory() as folder:
            for name in ("examples", "crashes"):
                shutil.copytree(ROOT / name, Path(folder, name))
            for command, shown in commands_of(page):
                problem = problem_with(command, shown, folder)
                print(f"{page.name}: {command}: {problem or 'ok'}", flush=True)
                tried += 1
                failed += problem is not None
    return 1 if failed or not tried else 0


sys.exit(main())
