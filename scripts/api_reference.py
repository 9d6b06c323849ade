"""Write docs/reference.md from the docstrings. A test holds the two together."""

import inspect
import re
import textwrap
from functools import cached_property
from pathlib import Path

import counterplay as cp
from counterplay.model.position import Position
from counterplay.play.batch.solving import Batch
from counterplay.poker.reading.position import PokerPosition
from counterplay.poker.reading.range_figures import Range
from counterplay.research.comparison import Comparison
from counterplay.research.explanation import Explanation

PAGE = Path(__file__).parent.parent / "docs" / "reference.md"
RETURNED = (Position, PokerPosition, Range, Batch, Comparison, Explanation)
HEAD = "# Reference\n\nMade from the docstrings. `help()` has the types too."


def call(name, function):
    signature = inspect.signature(function)
    parameters = [
        parameter.replace(annotation=parameter.empty)
        for parameter in signature.parameters.values()
        if parameter.name != "self"
    ]
    return f"{name}{inspect.Signature(parameters)}"


def prose(thing):
    """An indented list of arguments stays as it is, as a block."""
    text = inspect.cleandoc(thing.__doc__ or "")
    return re.sub(r"^(Args|Attributes):\n", r"\1:\n\n", text, flags=re.M).replace("::\n", ":\n")


def members(kind):
    for name, member in vars(kind).items():
        if name.startswith("_"):
            continue
        if isinstance(member, property | cached_property):
            yield name, member
        elif inspect.isfunction(member) or isinstance(member, classmethod | staticmethod):
            yield call(name, getattr(kind, name)), getattr(kind, name)


def entry(name, thing):
    yield f"### {name}"
    if inspect.isfunction(thing) or thing in (cp.Solver, cp.Update):
        yield f"`{call(name, thing)}`"
    yield prose(thing)
    if inspect.isclass(thing):
        if fields := [f"`{key}`" for key in inspect.get_annotations(thing) if key[0] != "_"]:
            yield f"Fields: {', '.join(fields)}."
        for title, member in members(thing):
            yield f"- `{title}`: {textwrap.indent(prose(member), '  ').strip()}"


def reference():
    named = {f"cp.{name}": getattr(cp, name) for name in cp.__all__ if name[0] != "_"}
    named |= {f"cp.public.{name}": getattr(cp.public, name) for name in cp.public.__all__}
    sections = {
        "Functions": {name: each for name, each in named.items() if inspect.isfunction(each)},
        "Classes": {name: each for name, each in named.items() if inspect.isclass(each)},
        "What they return": {kind.__name__: kind for kind in RETURNED},
    }
    parts = [HEAD]
    for title, things in sections.items():
        parts += [f"## {title}", *(part for item in things.items() for part in entry(*item))]
    return "\n\n".join(filter(None, map(str.strip, parts))) + "\n"


if __name__ == "__main__":
    PAGE.write_text(reference(), "utf-8")
