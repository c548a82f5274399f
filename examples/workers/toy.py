#!/usr/bin/env python3
"""A whole compiler as a worker: 32-bit integers, straight-line code, and no optimisation.

tilefuzz fuzz --target toy@examples/workers/toy.py --count 100
"""

import json
import sys
from typing import Any

Node = dict[str, Any]

INSTRUCTIONS = {"Add": "add.s32", "Sub": "sub.s32", "Mul": "mul.lo.s32", "Xor": "xor.b32"}
IDS = {"Thread": "%tid.x", "BlockX": "%ctaid.x"}
OTHER_FORMS = ["i32", "Literal", "Ref", "Index", "Load", "Block", "Let", "Assign"]

HELLO = {
    "protocol": 1,
    "version": "1.0",
    "forms": [*INSTRUCTIONS, *IDS, *OTHER_FORMS],
    "options": [{"name": "sub", "help": "The instruction that subtracts"}],
}


class Compiler:
    def __init__(self, request: Node) -> None:
        self.instructions = {**INSTRUCTIONS, "Sub": request["options"].get("sub", "sub.s32")}
        self.lines: list[str] = []
        self.values: dict[str, str] = {}
        self.parameters = [parameter["variable"] for parameter in request["tree"]["parameters"]]
        for position, name in enumerate(self.parameters):
            self.values[name] = self.emit("ld.param.u64", f"[p{position}]", bank="rd")
        for statement in request["tree"]["body"]["operands"]:
            self.statement(statement)

    def emit(self, instruction: str, *operands: object, bank: str = "r") -> str:
        result = f"%{bank}{len(self.lines)}"
        self.lines.append(f"{instruction} {result}, {', '.join(map(str, operands))};")
        return result

    def address(self, place: Node) -> str:
        buffer, *parts = place["operands"]
        cell = "0"
        for extent, part in zip(buffer["shape"], parts, strict=True):
            cell = self.emit("mad.lo.s32", cell, extent, self.value(part))
        return self.emit("mad.wide.s32", cell, 4, self.values[buffer["variable"]], bank="rd")

    def value(self, node: Node) -> str:
        op = node["op"]
        if op == "Ref":
            return self.values[node["variable"]]
        if op == "Load":
            return self.emit("ld.global.s32", f"[{self.address(node['operands'][0])}]")
        if op in self.instructions:
            return self.emit(self.instructions[op], *map(self.value, node["operands"]))
        return self.emit("mov.s32", IDS[op] if op in IDS else node["value"])

    def statement(self, node: Node) -> None:
        if node["op"] == "Let":
            self.values[node["variable"]] = self.value(node["operands"][0])
        else:
            place, value = node["operands"]
            self.lines.append(f"st.global.s32 [{self.address(place)}], {self.value(value)};")

    def ptx(self) -> str:
        parameters = ", ".join(f".param .u64 p{n}" for n in range(len(self.parameters)))
        count = len(self.lines) + 1
        head = [".version 7.0", ".target sm_80", ".address_size 64"]
        entry = [f".visible .entry toy({parameters}) {{"]
        registers = [f".reg .b32 %r<{count}>;", f".reg .b64 %rd<{count}>;"]
        return "\n".join([*head, *entry, *registers, *self.lines, "ret;", "}"])


for line in sys.stdin:
    request = json.loads(line)
    hello = request["request"] == "hello"
    answer = HELLO if hello else {"status": "ok", "ptx": Compiler(request).ptx()}
    print(json.dumps(answer), flush=True)
