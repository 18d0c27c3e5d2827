"""Reads a pickle as plain data. Where it asks for a call, the request is only written down.

`torch.load(weights_only=True)` refuses ordinary checkpoints, such as one that holds an
`argparse.Namespace` or a NumPy number, and still lets a file reserve any amount of memory.
"""

import pickletools
from dataclasses import dataclass, field
from typing import IO, Any

from fooled.readers.networks.limits import Refusal

MOST_STEPS = 1_000_000
CONSTANTS = {"NONE": None, "NEWTRUE": True, "NEWFALSE": False}


@dataclass(eq=False, repr=False)
class Thing:
    """A class or function by its `name`, or what calling it with `arguments` would have made."""

    name: str
    arguments: Any = None
    state: Any = None
    items: dict[Any, Any] = field(default_factory=dict)


def read_pickle(file: IO[bytes]) -> tuple[Any, set[str]]:
    """The pickled value, and the names that it wanted to call. Tuples come back as lists."""
    stack: list[Any] = []
    marks: list[int] = []
    memo: dict[Any, Any] = {}
    called = set()
    for step, (opcode, argument, _) in enumerate(pickletools.genops(file)):
        if step > MOST_STEPS:
            raise Refusal("The checkpoint holds too much besides the network. Save that alone.")
        name = opcode.name
        if name == "MARK":
            marks.append(len(stack))
        elif name == "MEMOIZE" or name.endswith("BINPUT"):
            memo[len(memo) if argument is None else argument] = stack[-1]
        elif name.endswith("GET"):
            stack.append(memo[argument])
        elif name not in ("PROTO", "FRAME", "STOP"):
            takes = opcode.stack_before
            marked = pickletools.markobject in takes
            start = marks.pop() - takes.index(pickletools.markobject) if marked else None
            start = len(stack) - len(takes) if start is None else start
            taken, stack[start:] = stack[start:], []
            if opcode.stack_after:
                stack.append(_made(name, argument, taken))
            if name == "REDUCE":
                called.add(stack[-1].name)
    return stack.pop(), called


def _made(opcode: str, argument: Any, taken: list[Any]) -> Any:
    match opcode, taken:
        case "GLOBAL", []:
            return Thing(argument.replace(" ", "."))
        case "STACK_GLOBAL", [str(module), str(name)]:
            return Thing(f"{module[:200]}.{name[:200]}")
        case "REDUCE", [Thing("collections.OrderedDict"), [list(old)]]:  # as Python 2 wrote it
            return _made("SETITEMS", None, [Thing("dict"), *(x for k, v in old for x in (k, v))])
        case (("REDUCE" | "NEWOBJ" | "NEWOBJ_EX"), [Thing(name), arguments, *_]):
            return Thing(name, arguments)
        case "BINPERSID", [["module", kind, *_]]:  # the old format wraps a module's class
            return kind
        case "BINPERSID", [arguments]:
            return Thing("storage", arguments)
        case "EMPTY_DICT", []:
            return Thing("dict")
        case "BUILD", [Thing() as thing, state]:
            thing.state = state
            return thing
        case (("SETITEM" | "SETITEMS"), [Thing() as thing, *items]):
            pairs = zip(items[::2], items[1::2], strict=True)
            # Other keys name no layer, and hashing a nested tuple can take for ever.
            thing.items.update((str(k), value) for k, value in pairs if isinstance(k, str | int))
            return thing
        case (("APPEND" | "APPENDS" | "ADDITEMS"), [group, *items]):
            if isinstance(group, list):
                group.extend(items)
            return group
        case _ if opcode.startswith(("EMPTY_", "TUPLE", "FROZENSET")):
            return taken
        case _, []:
            return CONSTANTS.get(opcode, argument)
    raise ValueError(f"Unexpected {opcode}")
