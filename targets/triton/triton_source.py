"""Finds the kernel in a file, and decides what each of its parameters receives."""

import ast
import linecache
from pathlib import Path
from typing import Any

from triton.runtime.jit import JITFunction
from triton_launch import Launch
from worker_protocol import BadSource, Message

# Keywords of a launch that decide the code. The program itself gives the number of warps.
LAUNCH_OPTIONS = ("num_stages", "enable_fp_fusion", "maxnreg")

# Only these statements of a reporter's file run. The rest would need torch and a GPU.
DEFINITIONS = (ast.Import, ast.ImportFrom, ast.FunctionDef, ast.ClassDef, ast.Assign, ast.AnnAssign)

Namespace = dict[str, Any]


def _jit_function(value: Any) -> Any:
    """The function under any `autotune` and `heuristics`; None if it is no Triton function."""
    while not isinstance(value, JITFunction):
        if not type(value).__module__.startswith("triton.runtime"):
            return None
        value = getattr(value, "fn", None)
    return value


def _remember(name: str, text: str) -> None:
    """Triton reads a function's text through `inspect`, which looks here before any file."""
    linecache.cache[name] = (len(text), None, text.splitlines(keepends=True), name)


def printed_launch(request: Message) -> Launch:
    """For a file of tilefuzz's own."""
    name = "/tilefuzz/kernel.py"
    _remember(name, request["source"])
    namespace: Namespace = {"__name__": "kernel"}
    exec(compile(request["source"], name, "exec"), namespace)
    function = [each for each in namespace.values() if isinstance(each, JITFunction)][-1]
    parameters = dict(zip(function.arg_names, range(len(request["parameters"])), strict=False))
    return Launch(function, parameters, workspaces=namespace.get("WORKSPACES", {}))


def _is_launch(node: ast.AST) -> bool:
    return isinstance(node, ast.Call) and isinstance(node.func, ast.Subscript)


def _is_tuner(decorator: ast.expr) -> bool:
    name = ast.unparse(decorator.func if isinstance(decorator, ast.Call) else decorator)
    return name.endswith("autotune")


def _run_definitions(tree: ast.Module, path: str) -> Namespace:
    namespace: Namespace = {"__name__": Path(path).stem, "__file__": path}
    own = {each.name for each in tree.body if isinstance(each, ast.FunctionDef)}
    for statement in tree.body:
        is_kernel = False
        if isinstance(statement, ast.FunctionDef):
            is_kernel = any("jit" in ast.unparse(each) for each in statement.decorator_list)
            # A tuner asks the GPU's driver for its timer.
            statement.decorator_list = [d for d in statement.decorator_list if not _is_tuner(d)]
        elif not isinstance(statement, DEFINITIONS) or any(
            _is_launch(node) or (isinstance(node, ast.Call) and ast.unparse(node.func) in own)
            for node in ast.walk(statement)
            if not isinstance(statement, ast.ClassDef)
        ):
            continue
        try:
            exec(compile(ast.Module([statement], []), path, "exec"), namespace)
        except Exception as error:
            if is_kernel:
                raise BadSource("bad-kernel", f"{path}:{statement.lineno}: {error!r}") from error
    return namespace


def _find_kernel(tree: ast.Module, namespace: Namespace, request: Message) -> tuple[str, Any]:
    definitions = [each for each in tree.body if isinstance(each, ast.FunctionDef)]
    functions = {d.name: d for d in definitions if _jit_function(namespace.get(d.name))}
    if not functions:
        raise BadSource("no-kernel", f"{request['path']} has no @triton.jit function at its top")
    used = {n.id for each in functions.values() for n in ast.walk(each) if isinstance(n, ast.Name)}
    names = [request["name"]] if request["name"] in functions else sorted(functions.keys() - used)
    if len(names) != 1:
        raise BadSource(
            "several-kernels",
            f"{request['path']} has the kernels {', '.join(names or functions)}; "
            f"give the one to judge the program's name, {request['name']}",
        )
    return names[0], _jit_function(namespace[names[0]])


def _evaluate(node: ast.expr, namespace: Namespace) -> list[Any]:
    """The value alone in a list, or an empty list if it depends on code that did not run."""
    try:
        return [eval(compile(ast.Expression(node), "<launch>", "eval"), dict(namespace))]
    except Exception:
        return []


def _launch_values(tree: ast.Module, namespace: Namespace, name: str, function: Any) -> Namespace:
    """The arguments of the file's first launch of the kernel, as far as they can be known."""
    for node in ast.walk(tree):
        if not isinstance(node, ast.Call) or not isinstance(node.func, ast.Subscript):
            continue
        if ast.unparse(node.func.value) != name:
            continue
        given = dict(zip(function.arg_names, node.args, strict=False))
        given.update({each.arg: each.value for each in node.keywords if each.arg})
        return {key: value for key, each in given.items() for value in _evaluate(each, namespace)}
    return {}


def _first_configuration(tree: ast.Module, namespace: Namespace, name: str) -> Namespace:
    """What the first of a tuner's configurations sets."""
    for node in tree.body:
        if not isinstance(node, ast.FunctionDef) or node.name != name:
            continue
        for tuner in node.decorator_list:
            if isinstance(tuner, ast.Call) and _is_tuner(tuner):
                lists = [k.value for k in tuner.keywords if k.arg == "configs"] + tuner.args
                for configurations in _evaluate(lists[0], namespace) if lists else []:
                    return dict(configurations[0].all_kwargs())
    return {}


def _option_value(text: str) -> Any:
    try:
        return ast.literal_eval({"true": "True", "false": "False"}.get(text, text))
    except (ValueError, SyntaxError):
        return text


def _bind_constants(launch: Launch, known: Namespace, request: Message) -> None:
    scalars = {each["name"]: each for each in request["parameters"] if "value" in each}
    for parameter in launch.function.params:
        name = parameter.name
        if not parameter.is_constexpr:
            continue
        if f"constexpr.{name}" in request["options"]:
            launch.constants[name] = _option_value(request["options"][f"constexpr.{name}"])
        elif name in scalars:
            launch.constants[name] = _option_value(str(scalars[name]["value"]))
        elif name in known:
            launch.constants[name] = known[name]
        elif parameter.has_default:
            launch.constants[name] = parameter.default
        else:
            raise BadSource(
                "unknown-constexpr",
                f"{request['path']}: nothing gives a value to the constexpr {name}; "
                f"add --option triton.constexpr.{name}=VALUE",
            )


def _bind_parameters(launch: Launch, request: Message) -> None:
    """By name if that leaves none out, and otherwise in order."""
    taken = launch.constants.keys() | launch.workspaces.keys()
    wanted = [name for name in launch.function.arg_names if name not in taken]
    given = {each["name"]: number for number, each in enumerate(request["parameters"])}
    stems = [name if name in given else name.lower().removesuffix("_ptr") for name in wanted]
    left = [name for name in given if name not in launch.constants]
    if all(stem in given for stem in stems):
        launch.parameters = {name: given[stem] for name, stem in zip(wanted, stems, strict=True)}
    elif len(wanted) == len(left):
        launch.parameters = {name: given[other] for name, other in zip(wanted, left, strict=True)}
    else:
        raise BadSource(
            "parameters-differ",
            f"{request['path']}: the kernel takes ({', '.join(wanted)}), "
            f"but the program gives ({', '.join(left)})",
        )


def reporters_launch(request: Message) -> Launch:
    """For a file as in a bug report, with the host's code round the kernel."""
    path = request["path"]
    try:
        tree = ast.parse(request["source"], path)
    except (SyntaxError, ValueError) as error:
        line = getattr(error, "lineno", None) or 1
        raise BadSource("not-python", f"{path}:{line}: {error.args[0]}") from error
    _remember(path, request["source"])
    namespace = _run_definitions(ast.parse(request["source"], path), path)
    name, function = _find_kernel(tree, namespace, request)
    given = _first_configuration(tree, namespace, name)
    given |= _launch_values(tree, namespace, name, function)

    launch = Launch(function, workspaces=namespace.get("WORKSPACES", {}))
    launch.options = {key: given[key] for key in LAUNCH_OPTIONS if key in given}
    defaults = {each.name for each in function.params if each.has_default}
    constants = {key: value for key, value in namespace.items() if key not in defaults}
    _bind_constants(launch, constants | given, request)
    _bind_parameters(launch, request)
    return launch
