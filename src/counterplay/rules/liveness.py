"""Which variables a function may still read, by its bytecode."""

import dis
from itertools import pairwise
from types import CodeType, FunctionType
from typing import Any

_NEVER_GO_ON = ("RETURN", "RAISE", "RERAISE", "JUMP_FORWARD", "JUMP_BACKWARD")


def live_variables(code: CodeType, offset: int) -> list[str]:
    """List the variables that `code` may still read, once it is past the call at `offset`."""
    bytecode = dis.Bytecode(code)
    instructions = list(bytecode)
    call = [each for each in instructions if each.offset <= offset][-1]

    if instructions[instructions.index(call) + 1].opname == "RETURN_VALUE":
        return []

    # In `total += helper(table)`, the old total has been read already, and is still to be used.
    line = call.positions and call.positions.lineno
    in_use = {
        name
        for each in instructions
        if each.offset < offset and each.positions and each.positions.lineno == line
        for name in _locals_of(each)
    }
    in_use |= {*code.co_cellvars, *code.co_freevars}  # an inner function may read these any time

    following: dict[int, list[dis.Instruction]] = {each.offset: [] for each in instructions}
    at = {each.offset: each for each in instructions}
    for each, after in pairwise(instructions):
        if not each.opname.startswith(_NEVER_GO_ON):
            following[each.offset].append(after)
    for each in instructions:
        if each.opcode in dis.hasjrel:
            following[each.offset].append(at[each.argval])
        for handler in bytecode.exception_entries:  # type: ignore[attr-defined]
            if handler.start <= each.offset < handler.end:
                following[each.offset].append(at[handler.target])

    def is_read(name: str) -> bool:
        pending = [call]
        visited = {call.offset}
        while pending:
            each = pending.pop()
            if name not in _locals_of(each):
                pending += [
                    after for after in following[each.offset] if after.offset not in visited
                ]
                visited.update(after.offset for after in following[each.offset])
            elif each.opname != "STORE_FAST":
                return True
        return False

    return sorted(in_use.union(filter(is_read, code.co_varnames)))


def _locals_of(instruction: dis.Instruction) -> tuple[str, ...]:
    if instruction.opcode not in dis.haslocal:
        return ()
    names = instruction.argval
    return names if isinstance(names, tuple) else (names,)


def globals_read(code: CodeType, scope: dict[str, Any]) -> list[str]:
    """List the globals that `code` names, itself or through other functions of its module."""
    names: set[str] = set()
    pending = [code]
    while pending:
        each = pending.pop()
        pending += [inner for inner in each.co_consts if isinstance(inner, CodeType)]
        loaded = (i.argval for i in dis.get_instructions(each) if i.opname == "LOAD_GLOBAL")
        for name in set(loaded) & scope.keys() - names:
            names.add(name)
            if isinstance(value := scope[name], FunctionType) and value.__globals__ is scope:
                pending.append(value.__code__)
    return sorted(names)
