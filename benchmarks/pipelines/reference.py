"""Runs the TTGIR of `kernels.py` on given inputs and lists its races. It is a second opinion on the
prover's verdicts, so it shares no code with the prover and reads only what those kernels hold.
"""

import operator
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from edits import NAME

ARITHMETIC: dict[str, Callable[[int, int], int]] = {
    "addi": operator.add,
    "subi": operator.sub,
    "muli": operator.mul,
    "xori": operator.xor,
    "andi": operator.and_,
    "ori": operator.or_,
    "maxsi": max,
    "minsi": min,
    "divsi": lambda a, b: int(a / b) if b else 0,
    "remsi": lambda a, b: a - b * int(a / b) if b else 0,
    "ceildivsi": lambda a, b: -(-a // b),
}
TAKES_STORAGE = ("ttg.convert_layout", "tt.reduce", "ttng.tensormap_create")

# A line, and the iteration of each loop round it.
Moment = tuple[int, tuple[int, ...]]


@dataclass
class Op:
    line: int
    name: str
    text: str
    results: list[str]
    operands: list[str]
    regions: list[list["Op"]] = field(default_factory=list)

    def number(self, key: str) -> int:
        return int(re.findall(rf"{key}(\d+)", self.text)[0])


@dataclass(frozen=True)
class Slot:
    buffer: str
    index: int
    stages: int = 1


@dataclass(eq=False)
class Flight:
    moment: Moment
    slot: Slot
    writes: bool
    queue: str | Slot  # The wait that ends it, or its mbarrier.
    group: int


@dataclass(frozen=True)
class Token:
    queue: str
    group: int


@dataclass
class Phase:
    parity: int = 0
    expected: int | None = None
    brought: int = 0


class Malformed(Exception):
    """A slot outside its buffer, or an mbarrier that is misused or never completes."""


def parse(text: str) -> list[Op]:
    blocks: list[list[Op]] = [[]]
    for number, line in enumerate(text.splitlines(), 1):
        line = re.sub(r" loc\(.*\)$", "", line.strip())
        if line.startswith("}"):
            blocks.pop()
        elif match := re.match(rf'(?:({NAME}(?::\d+)?(?:, {NAME})*) = )?"?([a-z][\w.]*)(.*)', line):
            results = (match[1] or "").split(", ")
            if count := re.fullmatch(r"(.*):(\d+)", results[0]):
                results = [f"{count[1]}#{at}" for at in range(int(count[2]))]
            blocks[-1].append(Op(number, match[2], match[3], results, re.findall(NAME, match[3])))
        if line.endswith("{"):
            blocks[-1][-1].regions.append([])
            blocks.append(blocks[-1][-1].regions[-1])
    return blocks[0][0].regions[0][0].regions[0]


class Run:
    def __init__(self, body: list[Op], inputs: dict[str, int]) -> None:
        self.values: dict[str, Any] = dict(inputs)
        self.iterations: list[int] = []
        self.flights: list[Flight] = []
        self.groups: dict[str, int] = {}
        self.phases: dict[Slot, Phase] = {}
        self.freed: set[str] = set()
        self.races: set[tuple[Moment, Moment, str, int]] = set()
        self.trips: set[tuple[int, int]] = set()  # Each with the line of its loop.
        self.is_malformed = False
        try:
            self.block(body)
        except Malformed:
            self.is_malformed = True

    def block(self, ops: list[Op]) -> list[Any]:
        for op in ops:
            operands = [self.values.get(name) for name in op.operands]
            if op.name == "scf.yield":
                return operands
            self.values.update(dict.fromkeys(op.results))
            self.values.update(zip(op.results, self.step(op, operands), strict=False))
        return []

    def loop(self, op: Op, operands: list[Any]) -> list[Any]:
        counters = range(*operands[1:4])
        self.trips.add((op.line, len(counters)))
        carried = operands[5::2]
        for trip, counter in enumerate(counters):
            self.values[op.operands[0]] = counter
            self.values.update(zip(op.operands[4::2], carried, strict=True))
            self.iterations.append(trip)
            carried = self.block(op.regions[0])
            self.iterations.pop()
        return carried

    def step(self, op: Op, operands: list[Any]) -> list[Any]:
        kind = op.name.partition(".")[2]
        if kind == "for":
            return self.loop(op, operands)
        if kind == "if":
            return self.block([*op.regions, []][0 if operands[0] else 1])
        if kind == "select":
            return [None if operands[0] is None else operands[1 if operands[0] else 2]]
        if kind != "warp_group_dot_wait":
            used = operands[:2] if kind == "warp_group_dot" else operands
            self.race(op, lambda f: f.queue == "dot" and Token("dot", f.group) in used)
        if op.name in TAKES_STORAGE:
            self.race(op, lambda f: f.slot.buffer in self.freed)
        if kind == "return":
            self.race(op, lambda f: f.queue != "copy")
        if op.name.startswith(("ttg.", "ttng.")):
            return self.shared(op, kind, operands)
        if kind == "constant" and op.text.strip() in ("true", "false"):
            return [op.text.strip() == "true"]
        if kind == "constant":
            return [int(value) for value in re.findall(r"^ (-?\d+) : i", op.text)]
        if kind in ("get_program_id", "get_num_programs"):
            return [self.values.get(f"{kind[4:]}.{op.text[1]}", int(kind == "get_num_programs"))]
        if not operands or not all(isinstance(operand, int) for operand in operands):
            return []
        if kind == "cmpi":
            return [getattr(operator, op.text.split(",")[0][-2:])(*operands)]
        if kind in ("extui", "extsi"):
            return operands
        return [ARITHMETIC[kind](*operands)] if kind in ARITHMETIC else []

    def race(self, op: Op, clashes: Callable[[Flight], bool]) -> None:
        now = (op.line, tuple(self.iterations))
        self.races |= {
            (f.moment, now, f.slot.buffer, f.slot.index) for f in self.flights if clashes(f)
        }

    def touch(self, op: Op, slot: Slot, writes: bool, queue: str | Slot | None = None) -> None:
        self.freed.discard(slot.buffer)
        self.race(op, lambda f: f.slot == slot and (writes or f.writes))
        self.race(op, lambda f: writes and f.slot.buffer in self.freed)
        if queue:
            group = self.groups.get(queue, 0) + 1 if isinstance(queue, str) else 0
            moment = (op.line, tuple(self.iterations))
            self.flights.append(Flight(moment, slot, writes, queue, group))

    def commit(self, queue: str) -> list[Any]:
        self.groups[queue] = self.groups.get(queue, 0) + 1
        return [Token(queue, self.groups[queue])]

    def finish(self, queue: str | Slot, last_group: int) -> None:
        self.flights = [f for f in self.flights if f.queue != queue or f.group > last_group]

    def shared(self, op: Op, kind: str, operands: list[Any]) -> list[Any]:
        slots = [operand for operand in operands if isinstance(operand, Slot)]
        if kind == "local_alloc":
            slot = Slot(op.results[0], 0, op.number("memdesc<"))
            if operands:
                self.touch(op, slot, True)
            return [slot]
        if kind == "memdesc_index":
            if not 0 <= operands[1] < slots[0].stages:
                raise Malformed
            return [Slot(slots[0].buffer, operands[1])]
        if kind.startswith("memdesc_"):
            return slots
        if kind == "local_dealloc":
            self.freed.add(slots[0].buffer)
        elif kind in ("local_load", "local_store"):
            self.touch(op, slots[0], kind == "local_store")
        elif kind == "async_copy_global_to_local":
            self.touch(op, slots[0], True, "copy")
            return [Token("copy", self.groups.get("copy", 0) + 1)]
        elif kind == "async_commit_group":
            return self.commit("copy")
        elif kind == "async_wait":
            counted = self.groups.get("copy", 0) - op.number("num = ")
            self.finish("copy", min(counted, max((t.group for t in operands), default=counted)))
        elif kind == "warp_group_dot":
            for slot in slots:
                self.touch(op, slot, False, "dot")
            return self.commit("dot")
        elif kind == "async_tma_copy_local_to_global":
            self.touch(op, slots[0], False, "store")
            self.commit("store")
        elif kind in ("warp_group_dot_wait", "async_tma_store_wait"):
            queue = "dot" if "dot" in kind else "store"
            self.finish(queue, self.groups.get(queue, 0) - op.number("pendings = "))
            return operands
        elif slots:
            self.signal(op, kind, slots, operands)
        return []

    def signal(self, op: Op, kind: str, slots: list[Slot], operands: list[Any]) -> None:
        barrier = slots[-1] if "copy" in kind else slots[0]
        if kind in ("init_barrier", "inval_barrier"):
            self.is_malformed |= any(flight.queue == barrier for flight in self.flights)
            self.phases[barrier] = Phase()
            self.race(op, lambda f: kind == "init_barrier" and f.slot.buffer in self.freed)
            return
        phase = self.phases[barrier]
        if kind == "wait_barrier":
            if self.is_malformed:
                raise Malformed
            if operands[1] == phase.parity and operands[2:3] != [False]:
                if phase.expected != phase.brought:
                    raise Malformed
                self.phases[barrier] = Phase(1 - phase.parity)
                self.finish(barrier, 0)
        elif kind == "barrier_expect" and operands[-1]:
            self.is_malformed |= phase.expected is not None
            phase.expected = op.number(", ")
        elif operands[-1]:
            rows, columns = re.findall(r"-> !ttg.memdesc<(\d+)x(\d+)xf16", op.text)[0]
            phase.brought += 2 * int(rows) * int(columns)
            self.touch(op, slots[0], True, barrier)
