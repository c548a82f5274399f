"""Finds the host function of a source file, and makes its arguments from a program's parameters."""

import ast
import ctypes
import inspect
import struct
from dataclasses import dataclass, field
from types import ModuleType
from typing import Any

import cutlass
import cutlass.cute as cute
from cutedsl_launch import address_of
from cutlass.cute.runtime import make_fake_tensor, make_ptr
from worker_protocol import BadSource, Message, NoCode

TYPES = {
    "bool": cutlass.Boolean,
    "i8": cutlass.Int8,
    "i16": cutlass.Int16,
    "i32": cutlass.Int32,
    "i64": cutlass.Int64,
    "u8": cutlass.Uint8,
    "u16": cutlass.Uint16,
    "u32": cutlass.Uint32,
    "u64": cutlass.Uint64,
    "f16": cutlass.Float16,
    "bf16": cutlass.BFloat16,
    "f32": cutlass.Float32,
    "f64": cutlass.Float64,
    "f8e4m3": cutlass.Float8E4M3FN,
    "f8e5m2": cutlass.Float8E5M2,
}
ALIGNMENT = 16


@dataclass
class Call:
    function: Any
    arguments: list[Any] = field(default_factory=list)
    # Those of the compiled function, as in memory. It has none for a Constexpr or a stream.
    values: list[bytes] = field(default_factory=list)


def _bytes_of(value: Any, type_name: str) -> bytes:
    if type_name == "bf16":
        bits = int.from_bytes(struct.pack("<f", value), "little")
        return struct.pack("<H", (bits + 0x7FFF + (bits >> 16 & 1)) >> 16)
    if type_name in ("f16", "f32", "f64"):
        return struct.pack({"f16": "<e", "f32": "<f", "f64": "<d"}[type_name], value)
    if type_name.startswith("f8"):
        raise NoCode("narrow-scalar", "the DSL passes no 8-bit float as an argument")
    return struct.pack("<Q", value % 2**64)


def _decorated(node: ast.AST, decorator: str) -> bool:
    return isinstance(node, ast.FunctionDef) and any(
        ast.unparse(each).split("(")[0].split(".")[-1] == decorator for each in node.decorator_list
    )


def _launches(node: ast.AST) -> bool:
    return _decorated(node, "jit") and any(
        isinstance(each, ast.Attribute) and each.attr == "launch" for each in ast.walk(node)
    )


def _launcher(kernel: Any, request: Message) -> Any:
    x, y, z = request["grid"]
    shape = {"grid": (x, y, z * request["subblocks"]), "block": (request["threads"], 1, 1)}

    def launch(arguments: Any) -> None:
        kernel(*arguments).launch(**shape)

    return cute.jit(preprocess=False)(launch)


def _find(module: ModuleType, request: Message) -> tuple[Any, bool]:
    """The function to call, and whether it is a kernel that nothing launches."""
    if "path" not in request:
        return module.launch, False
    hosts: list[str] = []
    kernels: list[str] = []
    for node in ast.parse(request["source"]).body:
        if isinstance(node, ast.ClassDef) and any(map(_launches, node.body)):
            hosts.append(node.name)
        elif isinstance(node, ast.FunctionDef) and (_launches(node) or _decorated(node, "kernel")):
            (hosts if _launches(node) else kernels).append(node.name)
    names = hosts or kernels
    chosen = [name for name in names if len(names) == 1 or name in (request["name"], "launch")]
    if len(chosen) != 1:
        raise BadSource(
            "no-entry",
            f"{request['path']} needs one @cute.jit function that launches, or else one "
            f"@cute.kernel, or one of them called '{request['name']}'; "
            f"it has {', '.join(names) or 'none'}",
        )
    found = getattr(module, chosen[0])
    return (found().__call__ if inspect.isclass(found) else found), not hosts


def _add(call: Call, position: int, parameter: Message, annotation: str) -> None:
    element = TYPES[parameter["type"]]
    if "shape" in parameter:
        # A pointer to Boolean is one to single bits.
        element = cutlass.Uint8 if element is cutlass.Boolean else element
        if "Pointer" in annotation:
            space = cute.AddressSpace.gmem
            argument = make_ptr(element, 0, space, assumed_align=ALIGNMENT)
        else:
            shape, strides = tuple(parameter["shape"]), tuple(parameter["strides"])
            argument = make_fake_tensor(element, shape, strides, assumed_align=ALIGNMENT)
        call.arguments.append(argument)
        call.values.append(address_of(position))
        return
    value = float(parameter["value"]) if element.is_float else parameter["value"]
    if "Constexpr" in annotation:
        call.arguments.append(value)
    else:
        call.arguments.append(element(0))
        call.values.append(_bytes_of(value, parameter["type"]))


def _check_kind(formal: inspect.Parameter, parameter: Message, path: str) -> None:
    annotation = formal.annotation
    scalars = {element: name for name, element in TYPES.items()}
    if annotation in (cute.Tensor, cute.Pointer):
        fits = "shape" in parameter
    elif isinstance(annotation, type) and annotation in scalars:
        fits = "shape" not in parameter and scalars[annotation] == parameter["type"]
    else:
        return
    if not fits:
        kind = "buffer" if "shape" in parameter else "scalar"
        raise BadSource(
            "parameter-type",
            f"{path} declares '{formal.name}' as {annotation.__name__}, "
            f"but the program's '{parameter['name']}' is a {kind} of {parameter['type']}",
        )


def prepare_call(module: ModuleType, request: Message) -> Call:
    """Parameters are matched by name if all the program's names are there, and else in order."""
    function, is_kernel = _find(module, request)
    formals = list(inspect.signature(function).parameters.values())
    waiting = list(enumerate(request["parameters"]))
    by_name = "path" in request and {each["name"] for _, each in waiting} <= {
        formal.name for formal in formals
    }
    path = request.get("path", "the source")
    call = Call(function)
    for formal in formals:
        annotation = str(formal.annotation)
        match = next((e for e in waiting if not by_name or e[1]["name"] == formal.name), None)
        if "CUstream" in annotation:
            call.arguments.append(cute.runtime.make_fake_stream())
            call.values.append(bytes(ctypes.sizeof(ctypes.c_void_p)))
        elif match is not None:
            waiting.remove(match)
            _check_kind(formal, match[1], path)
            _add(call, *match, annotation)
        elif formal.default is not formal.empty and "Constexpr" in annotation:
            call.arguments.append(formal.default)
        else:
            raise BadSource(
                "parameter-count",
                f"{path} takes '{formal.name}', for which the program has no parameter",
            )
    if waiting:
        name = waiting[0][1]["name"]
        raise BadSource("parameter-count", f"{path} has no parameter for the program's '{name}'")
    if is_kernel:
        return Call(_launcher(function, request), [call.arguments], call.values)
    return call
