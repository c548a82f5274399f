"""Each way to break a pipeline, at each place of a TTGIR text where it applies."""

import re
from collections.abc import Callable, Iterator

NAME = r"%[\w.$-]+(?:#\d+)?"
WAITS = "ttg.async_wait|ttng.warp_group_dot_wait|ttng.wait_barrier|ttng.async_tma_store_wait"

Edits = Iterator[str]


def replaced(text: str, match: re.Match[str], group: int, new: str) -> str:
    return text[: match.start(group)] + new + text[match.end(group) :]


def with_constant(text: str, value: int) -> str:
    """Defines %edit."""
    constant = f"    %edit = arith.constant {value} : i32\n"
    return re.sub(r"tt\.func.*\n", lambda start: start[0] + constant, text, count=1)


def constants_of(text: str) -> dict[str, int]:
    found = re.findall(rf"({NAME}) = arith.constant (-?\d+) : i32", text)
    return {name: int(value) for name, value in found}


def without_line(text: str, line: re.Match[str], renames: dict[str, str]) -> str:
    """A name means another value once the region that holds it has closed."""
    indent = len(line[0]) - len(line[0].lstrip())
    rest = text[line.end() :]
    end = re.search(rf"^ {{0,{indent - 1}}}}}", rest, re.MULTILINE)
    scope = end.start() if end else len(rest)
    renamed = re.sub(NAME, lambda use: renames.get(use[0], use[0]), rest[:scope])
    for name, new in renames.items():
        if not new:
            renamed = renamed.replace(" token  :", " :").replace(f" token {name}", "")
    return text[: line.start()] + renamed + rest[scope:]


def weaken_wait(text: str) -> Edits:
    for match in re.finditer(r"\b(?:num|pendings) = (\d+)", text):
        yield replaced(text, match, 1, str(int(match[1]) + 1))


def drop_wait(text: str) -> Edits:
    pattern = rf"^ *(?:({NAME})(:\d+)? = )?({WAITS}) ([^:\n]*).*\n"
    for line in re.finditer(pattern, text, re.MULTILINE):
        result, count, operation, operands = line.groups()
        renames = {result: ""} if result else {}
        if operation == "ttng.warp_group_dot_wait":
            passed = enumerate(re.findall(NAME, operands))
            renames = {f"{result}#{at}" if count else result: name for at, name in passed}
        yield without_line(text, line, renames)


def drop_token(text: str) -> Edits:
    for match in re.finditer(rf"ttg.async_wait ({NAME}(?:, {NAME})+)", text):
        tokens = match[1].split(", ")
        for dropped in tokens:
            yield replaced(text, match, 1, ", ".join(t for t in tokens if t != dropped))


def drop_commit(text: str) -> Edits:
    """For TMA, what closes a group is its `barrier_expect`."""
    pattern = (
        rf"^ *(?:({NAME}) = ttg.async_commit_group (?:tokens )?({NAME})|ttng.barrier_expect).*\n"
    )
    for line in re.finditer(pattern, text, re.MULTILINE):
        yield without_line(text, line, {line[1]: line[2]} if line[1] else {})


def too_few_stages(text: str) -> Edits:
    """The rotation leaves out the last slot, and what the prologue put there goes to the first."""
    constants = constants_of(text)
    wraps = rf"(arith.cmpi sge, {NAME}, )({NAME})"
    for slots in sorted({constants.get(limit, 0) for _, limit in re.findall(wraps, text)} - {0, 1}):
        last = [re.escape(name) for name, value in constants.items() if value == slots - 1]
        zero = next(name for name, value in constants.items() if value == 0)
        edited = re.sub(wraps, r"\1%edit", text)
        data_slot = rf"(memdesc_index {NAME}\[)(?:{'|'.join(last)})(\] : \S+x[a-z]+16)"
        yield with_constant(re.sub(data_slot, rf"\1{zero}\2", edited), slots - 1)


def shrink_buffer(text: str) -> Edits:
    """The code goes on using the slot that is gone."""
    types = re.findall(r"memdesc_index .* : !ttg.memdesc<(\d+)(x\w+)", text)
    for slots, rest in sorted(set(types)):
        if int(slots) > 1:
            yield text.replace(f"<{slots}{rest}", f"<{int(slots) - 1}{rest}")


def starts_of(text: str, first_use: str) -> Iterator[tuple[re.Match[str], int]]:
    """The constant first value of each carried integer that an operation of this name takes."""
    constants = constants_of(text)
    for match in re.finditer(rf"(?<=[ (])({NAME}) = ({NAME})(?=[,)])", text):
        use = re.search(rf"({NAME}) = {first_use} {re.escape(match[1])}, ", text[match.end() :])
        if use and match[2] in constants:
            steers = rf"cmpi sge, {re.escape(use[1])}, "
            if first_use == "arith.xori" or re.search(steers, text[match.end() :]):
                yield match, constants[match[2]]


def rotate_by_one(text: str) -> Edits:
    for match, value in starts_of(text, "arith.addi"):
        for start in (value + 1, value - 1):
            yield with_constant(replaced(text, match, 2, "%edit"), start)


def wrong_phase(text: str) -> Edits:
    """It starts wrong, or never turns."""
    for match, value in starts_of(text, "arith.xori"):
        yield with_constant(replaced(text, match, 2, "%edit"), 1 - value)
    for match in re.finditer(rf"arith.xori {NAME}, ({NAME}) : i32", text):
        yield with_constant(replaced(text, match, 1, "%edit"), 0)


def strengthen_wait(text: str) -> Edits:
    """This breaks nothing, so each must still be proved."""
    for match in re.finditer(r"\b(?:num|pendings) = ([1-9]\d*)", text):
        yield replaced(text, match, 1, str(int(match[1]) - 1))


KINDS: list[Callable[[str], Edits]] = [
    weaken_wait,
    drop_wait,
    drop_token,
    drop_commit,
    too_few_stages,
    shrink_buffer,
    rotate_by_one,
    wrong_phase,
    strengthen_wait,
]
