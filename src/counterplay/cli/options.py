"""The arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

_GAME_HELP = (
    'A built-in such as "bluff(sides=4)", x.efg, x.nfg, spot.toml, a Pio or TexasSolver '
    "file, rules.py:name or openspiel:NAME."
)
_ALGORITHMS = (
    "auto, cfr, cfr+, linear, dcfr, dcfr+, pcfr+, sapcfr+, pdcfr+, hs-dcfr, hs-pcfr+, "
    "fresh-dcfr, hedge, mmd, domd, fp, lp, cs, es, os, as, pcs"
)


def count(text: str) -> float:
    """Read a count, which may be written 1e9 or 1_000. The library checks that it is whole."""
    return int(text) if str(text).isdecimal() else float(text)


def _count(help_text: str) -> object:
    return Option(help=help_text, parser=count, metavar="COUNT")


GameName = Annotated[str, Argument(metavar="GAME", help=_GAME_HELP)]
RunFile = Annotated[Path, Argument(metavar="RUN", help="A file written by --save.")]
OwnGame = Annotated[
    str | None, Option("--game", help="The run's game; needed for your own unlisted rules.")
]
Algorithm = Annotated[str, Option(help=f'One of {_ALGORITHMS}; with parameters as "as(tau=100)".')]
Updates = Annotated[str, Option(help="alternating or simultaneous.")]
Target = Annotated[
    str | None,
    Option(help="Stop at this exploitability, or first-street gain: 0.001, 1mbb or 0.3%."),
]
Iterations = Annotated[int | None, _count("Stop at this many iterations in all.")]
Nodes = Annotated[int | None, _count("Stop at this many nodes visited in all.")]
Seconds = Annotated[float | None, Option(help="Stop after this many seconds.")]
Seed = Annotated[int, Option(help="With one thread, a sampled run repeats exactly.")]
Threads = Annotated[
    int | None,
    Option(help="Threads. A sampler's runs then vary.  [default: the cores; 1 for a sampler]"),
]
Lock = Annotated[
    list[Path] | None,
    Option(
        help="A strategy table or run whose play is held fixed. Of several, the later is on top."
    ),
]
Initial = Annotated[Path | None, Option(help="A run or strategy table to go on from, or random.")]
LockPlayer = Annotated[
    list[str] | None, Option(help="Lock only this player's part of --lock: a number or a seat.")
]
Save = Annotated[
    Path | None, Option(help="Write a run file: at checkpoints, and however the run stops.")
]
CheckpointSeconds = Annotated[
    float | None, Option(help="Time between checkpoints.  [default: 300]")
]
MeasureEvery = Annotated[
    int | None, _count("Iterations between measurements.  [default: automatic]")
]
MemoryGb = Annotated[
    float | None, Option(help="The most that the tables take.  [default: 2 if they grow]")
]
MaxHistories = Annotated[int | None, _count("The largest game that may be listed.  [default: 1e7]")]
Port = Annotated[int, Option(min=0, max=65535, help="The page's port; 0 takes any free one.")]
Serve = Annotated[bool, Option("--serve", help="Watch the run on the live page.")]
NoBrowser = Annotated[bool, Option("--no-browser", help="Do not open the page.")]
Report = Annotated[Path | None, Option(help="Write the charts into one .html file.")]
Precision = Annotated[
    int | None, Option(help="16, 32 or 64 bits, for a public tree.  [default: by size]")
]
Device = Annotated[str | None, Option(help="cpu, or gpu for a spot.  [default: cpu]")]
Quick = Annotated[
    bool, Option("--quick", help="For a flop: find only its own strategy, on a few run-outs.")
]
Keep = Annotated[
    str | None,
    Option(
        help="For a spot: save it as far as the flop or turn, or all. Later streets are then "
        "solved when asked for.  [default: all; flop with --quick]"
    ),
]
Histories = Annotated[list[Path], Argument(help="Hand histories: files, or folders of them.")]
LockProbability = Annotated[
    float | None,
    Option(help="How likely the lock is to hold. Below 1, the exploit is safer.  [default: 1]"),
]
RealFlops = Annotated[
    bool | None,
    Option(
        "--real-flops/--no-real-flops",
        help="Before the flop: let a long run price its flops with real cards.  [default: on]",
    ),
]
By = Annotated[
    str | None, Option(help="For a spot, a table by hand, class, grid, seat, card or chart.")
]
Seat = Annotated[
    str | None, Option(help="Whose range: oop, ip, or a seat like btn.  [default: who acts]")
]
Line = Annotated[
    str | None, Option(help='In a public game, the actions and cards so far: "x b50 c 2h".')
]
Menus = Annotated[
    Path | None,
    Option(metavar="FILE", help="A spot file whose streets and tree keys are used instead."),
]
Workers = Annotated[int | None, Option(min=1, help="Runs at once.  [default: the cores]")]
Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help="Work on this Dask cluster: tcp://host:8786.")
]
Json = Annotated[bool, Option("--json", help="Print one JSON object.")]
Plot = Annotated[Path | None, Option(help="Draw a figure: .png, .svg or .pdf.")]


def given(arguments: dict[str, Any], *names: str) -> dict[str, Any]:
    """Those of the named options that the user gave, so that the library's defaults apply."""
    return {name: arguments[name] for name in names if arguments.get(name) is not None}
