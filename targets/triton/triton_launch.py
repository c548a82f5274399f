"""What a real launch would tell the compiler about a kernel's arguments."""

import math
from dataclasses import dataclass, field
from typing import Any

from worker_protocol import Message

# As Triton spells them in a signature.
TYPES = {
    "bool": "i1",
    "f16": "fp16",
    "f32": "fp32",
    "f64": "fp64",
    "f8e4m3": "fp8e4nv",
    "f8e5m2": "fp8e5",
}

ALIGNMENT = 16


@dataclass
class Launch:
    """A kernel, and what each of its parameters receives."""

    function: Any
    # By name: one of the program's parameters, a constant, or a type and the cells for a block.
    parameters: dict[str, int] = field(default_factory=dict)
    constants: dict[str, Any] = field(default_factory=dict)
    workspaces: dict[str, tuple[Any, int]] = field(default_factory=dict)
    options: dict[str, Any] = field(default_factory=dict)


@dataclass
class Specialization:
    """The first three are the arguments of `ASTSource`, and the last is part of the answer."""

    signature: dict[str, str] = field(default_factory=dict)
    constants: dict[tuple[int], Any] = field(default_factory=dict)
    attributes: dict[tuple[int], list[list[Any]]] = field(default_factory=dict)
    arguments: list[Message] = field(default_factory=list)


def grid_of(request: Message) -> list[int]:
    x, y, z = request["grid"]
    return [x, y, z * request["subblocks"]]


def specialize(launch: Launch, request: Message) -> Specialization:
    """Pointers and multiples of 16 are marked as such, and a 1 becomes a constant."""
    result = Specialization()
    for position, parameter in enumerate(launch.function.params):
        name = parameter.name
        aligned = False
        if name in launch.constants:
            result.signature[name] = "constexpr"
            result.constants[(position,)] = launch.constants[name]
            continue
        specializes = not parameter.do_not_specialize
        if name in launch.workspaces:
            dtype, cells = launch.workspaces[name]
            size = math.ceil(dtype.primitive_bitwidth / 8) * cells * math.prod(grid_of(request))
            result.signature[name] = "*" + dtype.name.replace("uint", "u").replace("int", "i")
            result.arguments.append({"scratch": size})
            aligned = True
        else:
            number = launch.parameters[name]
            given = request["parameters"][number]
            kind = TYPES.get(given["type"], given["type"])
            if "value" not in given:
                kind, aligned = "*" + kind, True
            elif given["type"][0] in "iu":
                value = int(given["value"])
                aligned = value % ALIGNMENT == 0
                if value == 1 and specializes and not parameter.annotation:
                    result.signature[name] = "constexpr"
                    result.constants[(position,)] = 1
                    continue
            result.signature[name] = kind
            result.arguments.append({"parameter": number, "alignment": ALIGNMENT})
        if aligned and specializes and not parameter.do_not_specialize_on_alignment:
            result.attributes[(position,)] = [["tt.divisibility", ALIGNMENT]]
    return result
