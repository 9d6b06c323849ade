"""What is public stays. After adding to it, record that with `make interface`."""

import dataclasses
import hashlib
import inspect
import json
import re
import tempfile
from pathlib import Path

from typer.main import get_command
from typer.testing import CliRunner

import counterplay as cp
from counterplay.cli import app
from counterplay.engines.schemes import OPTIONS, SCHEMES
from counterplay.engines.settings import Settings
from counterplay.engines.stock_minimisers import STOCK
from counterplay.engines.variants import UPDATES
from counterplay.games import BUILT_IN
from counterplay.specs import defaults_of

from helpers import DATA, ROOT

PAGES = [ROOT / "README.md", *ROOT.glob("docs/*.md")]
MANUAL = "".join(page.read_text("utf-8") for page in PAGES if page.stem != "architecture")
RECORD = DATA / "interface.txt"
SPOT = DATA / "runs-v1" / "spot.run"


def parameters(name, function):
    """With their positions, where a caller may rely on those."""
    yield name
    for position, parameter in enumerate(inspect.signature(function).parameters.values()):
        place = f" at {position}" if parameter.kind is parameter.POSITIONAL_OR_KEYWORD else ""
        if (
            parameter.kind not in (parameter.VAR_KEYWORD, parameter.VAR_POSITIONAL)
            and parameter.name != "self"
        ):
            yield f"{name}({parameter.name}{place})"


def members(name, thing):
    kind = thing if isinstance(thing, type) else type(thing)
    fields = (
        [field.name for field in dataclasses.fields(kind)] if dataclasses.is_dataclass(kind) else []
    )
    for member in {*dir(thing), *fields} - {*dir(tuple)}:
        if not member.startswith("_"):
            found = getattr(kind, member, None)
            yield from (
                parameters(f"{name}.{member}", found)
                if inspect.isroutine(found)
                else [f"{name}.{member}"]
            )


def keys(name, document):
    for each in document[:1] if isinstance(document, list) else ():
        yield from keys(name, each)
    for key, value in document.items() if isinstance(document, dict) else ():
        yield f"{name} {key}"
        yield from keys(f"{name} {key}", value) if key not in ("hands", "parameters") else ()


def library(spot_file, folder):
    for module, prefix in ((cp, "cp"), (cp.public, "cp.public")):
        for name in module.__all__:
            thing = getattr(module, name)
            built = inspect.isfunction(thing) or name in (
                "Solver",
                "Update",
                "Board",
                "Choice",
                "Deal",
                "End",
            )
            yield from parameters(f"{prefix}.{name}", thing) if built else [f"{prefix}.{name}"]
            if isinstance(thing, type) and not issubclass(thing, Exception):
                yield from members(f"{prefix}.{name}", thing)
    position = cp.browse(cp.Solver.open(SPOT).result())
    returned = {
        "evaluate": cp.evaluate("kuhn"),
        "exploits": cp.exploits("kuhn")[0],
        "explain": cp.explain("kuhn", iterations=2),
        "compare": cp.compare("kuhn", "cfr", iterations=2),
        "browse": position,
        "browse hand": next(iter(position.hands.values())),
        "batch": cp.batch(spot_file, folder, iterations=1),
        "root": cp.root("kuhn"),
        "sequence_form": cp.sequence_form("kuhn"),
        "local_best_response": cp.local_best_response("random", hands=4),
    }
    for name, thing in returned.items():
        yield from members(f"result of {name}: ", thing)
    yield from (f"cp.Solver.{name}" for name in vars(cp.Solver("kuhn")) if name[0] != "_")
    yield from (f"setting {field.name}" for field in dataclasses.fields(Settings))
    yield from (f"game {name} {key}" for name, game in BUILT_IN.items() for key in game.parameters)
    yield from (f"sampling option {name}" for name in OPTIONS)
    for name, rule in STOCK.items():
        yield from (f"algorithm {name} {key}" for key in defaults_of(rule.function, skip=4))
    for name, make in (UPDATES | SCHEMES).items():
        yield from (
            f"algorithm {name} {key}".strip() for key in ["", *inspect.signature(make).parameters]
        )


def command_line(spot_file, folder):
    for name, command in get_command(app).commands.items():
        yield from (
            f"{name} {flag}"
            for option in command.params
            for flag in option.opts + option.secondary_opts
            if flag.startswith("-")
        )
    run = Path(folder, "kuhn.run")
    for title, *arguments in (
        ("", "games"),
        ("", "info", "kuhn"),
        (" of a spot", "info", spot_file),
        ("", "solve", "kuhn", "--save", run),
        ("", "resume", run),
        ("", "show", run),
        (" of a spot", "show", SPOT),
        ("", "evaluate", "kuhn"),
        ("", "explain", "kuhn", "--iterations", 2),
        ("", "compare", "kuhn", "--algorithm", "cfr", "--iterations", 2),
        ("", "lbr", "random", "--hands", 4),
        ("", "head-to-head", "random", "random", "--hands", 4),
        ("", "batch", spot_file, "--to", folder, "--iterations", 1),
    ):
        printed = CliRunner().invoke(app, [*map(str, arguments), "--json"]).stdout
        yield from keys(f"{arguments[0]} --json{title}:", json.loads(printed))


def is_in_the_manual(entry):
    """A command's flags and keys are in its help and its JSON. A library's names must be shown."""
    name = re.sub(r" at \d+\)|\)", "", entry).replace("(", ".").rpartition(".")[2]
    return not entry.startswith(("cp.", "result of")) or re.search(rf"\b{name}\b", MANUAL)


def interface():
    with tempfile.TemporaryDirectory() as folder:
        given = DATA / "spots" / "river_full.toml", folder
        return set(filter(is_in_the_manual, [*library(*given), *command_line(*given)]))


def test_nothing_public_has_gone_or_is_unrecorded():
    recorded, now = set(RECORD.read_text().splitlines()), interface()
    assert sorted(recorded - now) == [], "these were released, and must keep working"
    assert sorted(now - recorded) == [], "record these, or make them private"


def test_what_was_released_is_only_added_to():
    for name, (size, digest) in json.loads((DATA / "released.json").read_text()).items():
        assert hashlib.sha256((DATA / name).read_bytes()[:size]).hexdigest() == digest, name


if __name__ == "__main__":
    earlier = RECORD.read_text().splitlines()
    added = sorted(interface().difference(earlier))
    RECORD.write_text("".join(f"{line}\n" for line in earlier + added))
