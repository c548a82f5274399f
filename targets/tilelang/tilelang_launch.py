"""Reads a kernel's launch from the host code that TileLang writes for it."""

import inspect
from typing import Any

from tilelang import tvm
from worker_protocol import BadSource, Message, NoCode

tir = getattr(tvm, "tirx", None) or tvm.tir

_TYPES = {
    "bool": "bool",
    "float8_e4m3": "f8e4m3",
    "float8_e4m3fn": "f8e4m3",
    "float8_e5m2": "f8e5m2",
    "bfloat16": "bf16",
    **{f"float{bits}": f"f{bits}" for bits in (16, 32, 64)},
    **{f"int{bits}": f"i{bits}" for bits in (8, 16, 32, 64)},
    **{f"uint{bits}": f"u{bits}" for bits in (8, 16, 32, 64)},
}


def _type_of(value: Any) -> str:
    return _TYPES.get(str(value.dtype), str(value.dtype))


class _Table:
    """Numbers by variable. A pass may replace a variable, and `y = n` renames one."""

    def __init__(self) -> None:
        self._rows: list[tuple[Any, int]] = []

    def add(self, variable: Any, number: int) -> None:
        self._rows.append((variable, number))

    def get(self, variable: Any) -> int | None:
        if not isinstance(variable, tir.Var):
            return None
        same = [number for known, number in self._rows if known.same_as(variable)]
        named = {number for known, number in self._rows if known.name == variable.name}
        return same[0] if same else named.pop() if len(named) == 1 else None


def _declared_names(function: Any) -> list[str]:
    names = [str(function.buffer_map.get(each, each).name) for each in function.params]
    python = getattr(function, "orig_func", None)
    written = list(inspect.signature(python).parameters) if python else []
    return [name.lower() for name in (written if len(written) == len(names) else names)]


def _pair(names: list[str], given: dict[int, Message], what: str, by_name: bool) -> list[int]:
    """The position among the program's parameters of each of the kernel's."""
    positions = {parameter["name"].lower(): at for at, parameter in given.items()}
    if by_name and len(positions) == len(given) and set(names) <= set(positions):
        return [positions[name] for name in names]
    if len(names) != len(given):
        raise BadSource(
            "parameters",
            f"the kernel has {len(names)} {what} ({', '.join(names)}), "
            f"but the program has {len(given)} ({', '.join(positions)})",
        )
    return list(given)


class Signature:
    """What the program gives to each parameter and each symbolic size of a TileLang function."""

    def __init__(self, function: Any, request: Message) -> None:
        self._parameters: list[Message] = request["parameters"]
        self._positions = _Table()
        self._numbers = _Table()
        given = dict(enumerate(self._parameters))

        declared = dict(zip(_declared_names(function), function.params, strict=True))
        buffers = {name: function.buffer_map.get(each) for name, each in declared.items()}

        names = [name for name in declared if buffers[name] is not None]
        tensors = {at: each for at, each in given.items() if "shape" in each}
        for name, at in zip(
            names, _pair(names, tensors, "tensors", "path" in request), strict=True
        ):
            self._bind(buffers[name], buffers[name].data, at)
            self._bind_geometry(buffers[name], given[at])

        # A size that the kernel takes from a tensor is a scalar of the program alone.
        names = [name for name in declared if buffers[name] is None]
        scalars = {at: each for at, each in given.items() if "shape" not in each}
        for name, at in zip(names, _pair(names, scalars, "scalars", True), strict=True):
            self._bind(declared[name], declared[name], at)
            if given[at]["type"][0] in "iu":
                self._numbers.add(declared[name], int(given[at]["value"]))

    def _bind(self, own: Any, variable: Any, at: int) -> None:
        given = self._parameters[at]
        if _type_of(own) != given["type"]:
            raise BadSource(
                "parameters",
                f"the kernel's {own.name} is {own.dtype}, "
                f"but the program's {given['name']} is {given['type']}",
            )
        self._positions.add(variable, at)

    def _bind_geometry(self, buffer: Any, given: Message) -> None:
        for what, own in (("shape", list(buffer.shape)), ("strides", list(buffer.strides))):
            numbers = given[what]
            for size, number in zip(own, numbers, strict=False):
                if isinstance(size, tir.Var):
                    self._numbers.add(size, number)
            known = [self._evaluate(size) for size in own]
            if own and (
                len(own) != len(numbers)
                or any(a is not None and a != b for a, b in zip(known, numbers, strict=True))
            ):
                raise BadSource(
                    "parameters",
                    f"the kernel's {buffer.name} has the {what} {own}, "
                    f"but the program's {given['name']} has {numbers}",
                )

    def _evaluate(self, expr: Any) -> int | None:
        if isinstance(expr, int | tir.IntImm):
            return int(expr)
        values = {}

        def note(node: Any) -> None:
            if (number := self._numbers.get(node)) is not None:
                values[node] = tir.const(number, node.dtype)

        tir.stmt_functor.post_order_visit(expr, note)
        result = tvm.arith.Analyzer().simplify(tir.stmt_functor.substitute(expr, values))
        return int(result) if isinstance(result, tir.IntImm) else None

    def number(self, expr: Any) -> int:
        value = self._evaluate(expr)
        if value is None:
            raise NoCode("host-code", f"the launch needs {expr}, which only the host computes")
        return value

    def position(self, variable: Any) -> int | None:
        return self._positions.get(variable)


def _host_calls(host: Any) -> list[tuple[str, list[Any]]]:
    calls = []

    def note(node: Any) -> None:
        if isinstance(node, tir.Call) and str(node.op.name).endswith(".tvm_call_packed"):
            calls.append((str(node.args[0].value), list(node.args)[1:]))

    for function in host.functions.values():
        tir.stmt_functor.post_order_visit(function.body, note)
    return calls


def _tensor_map(arguments: list[Any], signature: Signature) -> Message:
    _, data_type, rank, address, *rest = arguments
    if signature.position(address) is None:
        raise NoCode("host-code", f"a tensor map starts at {address}, which is no parameter")
    numbers = [signature.number(each) for each in rest]
    rank = int(rank)
    extents, strides, box, element_strides = (numbers[i * rank :][:rank] for i in range(4))
    modes = ("interleave", "swizzle", "l2_promotion", "fill")
    return {
        "parameter": signature.position(address),
        "data_type": int(data_type),
        "extents": extents,
        "strides": strides[1:],
        "box": box,
        "element_strides": element_strides,
        **dict(zip(modes, numbers[4 * rank :], strict=True)),
    }


def describe_launch(artifact: Any, signature: Signature) -> Message:
    kernels = list(artifact.device_mod.functions.values())
    if len(kernels) != 1:
        raise NoCode("kernel-count", f"the function launches {len(kernels)} kernels, and not one")
    attributes = kernels[0].attrs
    if "cluster_dims" in attributes:
        raise NoCode("clusters", "the kernel is launched in clusters")
    entry = str(attributes["global_symbol"])
    calls = _host_calls(artifact.host_mod)
    maps = {
        str(arguments[0].name): _tensor_map(arguments, signature)
        for callee, arguments in calls
        if callee == "__tvm_tensormap_create_tiled"
    }

    def argument(given: Any, parameter: Any) -> Message:
        if str(parameter.name) in maps:
            return {"tensor_map": maps[str(parameter.name)]}
        if (at := signature.position(given)) is not None:
            return {"parameter": at}
        return {"constant": signature.number(given), "type": _type_of(parameter)}

    # The launch's sizes follow the arguments. A kernel that does nothing may not be called at all.
    passed = dict(calls).get(entry, kernels[0].params)
    extents = {str(axis): extent for axis, extent in attributes["thread_extent"].items()}
    return {
        "entry": entry,
        "grid": [signature.number(extents.get(f"blockIdx.{axis}", 1)) for axis in "xyz"],
        "block": [signature.number(extents.get(f"threadIdx.{axis}", 1)) for axis in "xyz"],
        "shared": signature.number(attributes.get("dyn_shared_memory_buf", 0)),
        "arguments": [argument(*pair) for pair in zip(passed, kernels[0].params, strict=False)],
    }
