"""Runs campaigns with ten planted faults on together, and says how well their findings match them.

    python3 benchmarks/duplicates.py build/bin/tilefuzz --seed 1 --sets 4 [--pairs 3]

Each seed draws the faults, and is also the campaign's. A repro shows a fault if it fails with that
fault alone. The exit status is 1 unless each campaign has 10 to 13 findings that show all ten.
"""

import argparse
import json
import random
import sqlite3
import subprocess
import sys
import tempfile
from collections import defaultdict
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

FAULTS = 10
MOST_FINDINGS = 13
FINDINGS = {"mismatch", "race", "illegal-access", "hang", "compiler-crash"}


@dataclass
class Repro:
    path: Path
    blame: str
    traits: str
    shows: list[str] = field(default_factory=list)


def ask(tilefuzz: str, *arguments: object) -> Any:
    command = [tilefuzz, *map(str, arguments), "--json"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode == 2:
        sys.exit(done.stderr)
    return json.loads(done.stdout)


def draw(passes: dict[str, str], seed: int, pairs: int) -> list[str]:
    """So many pairs that share a pass, and the rest at random."""
    chance = random.Random(seed)
    members = defaultdict(list)
    for fault, name in sorted(passes.items()):
        members[name].append(fault)
    groups = chance.sample([group for group in members.values() if len(group) > 1], pairs)
    chosen = [fault for group in groups for fault in chance.sample(group, 2)]
    return chosen + chance.sample(sorted(set(passes) - set(chosen)), FAULTS - len(chosen))


def read_repros(folder: Path, table: str) -> list[Repro]:
    with closing(sqlite3.connect(folder / "store.sqlite")) as store:
        rows = store.execute(
            f"SELECT program, blame, traits FROM {table} ORDER BY rowid"
        ).fetchall()
    repros = []
    for number, (program, blame, traits) in enumerate(rows):
        repros.append(Repro(folder / f"{table}-{number}.tile", blame, traits))
        repros[-1].path.write_text(program, encoding="utf-8")
    return repros


def label(tilefuzz: str, repros: list[Repro], faults: list[str]) -> None:
    if not repros:
        return
    paths = [repro.path for repro in repros]
    for fault in faults:
        answer = ask(tilefuzz, "run", *paths, "--no-blame", "--executor", "sim", "--fault", fault)
        for repro, result in zip(repros, answer["results"], strict=True):
            if result["verdict"] in FINDINGS:
                repro.shows.append(fault)


def measure(options: argparse.Namespace, faults: list[str], seed: int, folder: Path) -> bool:
    flags = [f"--fault={fault}" for fault in faults]
    flags += [f"--count={options.count}", f"--jobs={options.jobs}", f"--seed={seed}"]
    ask(options.tilefuzz, "fuzz", "--unguided", "--executor=sim", "--out", folder, *flags)
    findings, repros = read_repros(folder, "findings"), read_repros(folder, "repros")
    label(options.tilefuzz, findings + repros, faults)

    covered = {fault for finding in findings for fault in finding.shows}
    print(
        f"seed {seed}: {len(findings)} findings, from {len(repros)} reductions,"
        f" cover {len(covered)} of {len(faults)} faults"
    )
    for fault in faults:
        own = sum(fault in finding.shows for finding in findings)
        reduced = sum(fault in repro.shows for repro in repros)
        fate = {0: "merged" if reduced else "never reduced", 1: ""}.get(own, "split or shared")
        print(f"  {fault:32}{own} of the findings, {reduced:2} of the repros  {fate}".rstrip())
    if options.repros:
        for repro in findings + repros:
            text = " ".join(repro.path.read_text(encoding="utf-8").split())
            print(json.dumps([repro.path.stem, repro.shows, repro.blame, repro.traits, text]))
    sys.stdout.flush()
    return len(covered) == len(faults) and FAULTS <= len(findings) <= MOST_FINDINGS


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("tilefuzz")
    parser.add_argument("--seed", type=int, default=1, help="of the first set")
    parser.add_argument("--sets", type=int, default=1)
    parser.add_argument("--pairs", type=int, choices=range(6), default=0, help="that share a pass")
    parser.add_argument("--count", type=int, default=1500, help="programs for each set")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--repros", action="store_true", help="list each with its traits")
    options = parser.parse_args()

    listed = ask(options.tilefuzz, "faults")["faults"]
    passes = {fault["name"]: fault["pass"] for fault in listed if fault["kind"] == "wrong-code"}
    met = 0
    for seed in range(options.seed, options.seed + options.sets):
        with tempfile.TemporaryDirectory() as folder:
            met += measure(options, draw(passes, seed, options.pairs), seed, Path(folder))
    print(f"{met} of {options.sets} sets have {FAULTS} to {MOST_FINDINGS} findings that cover all")
    return 0 if met == options.sets else 1


if __name__ == "__main__":
    sys.exit(main())
