"""The command line: parse, call, print. Commands import what they need when they run."""

import gc
import os
import sys
import warnings
from typing import Annotated

import typer

from counterplay import __version__
from counterplay.cli.display import flush_output, say
from counterplay.cli.groups import GROUPS, CommandsByJob
from counterplay.cli.repeats import CommandWithoutRepeats
from counterplay.errors import CounterplayError, CounterplayWarning

app = typer.Typer(
    help="Solve games of hidden information, and know how close to equilibrium the answer is.",
    cls=CommandsByJob,
    add_completion=False,
    context_settings={"help_option_names": ["-h", "--help"]},
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for commands in GROUPS.values():
    for command in commands:
        app.command(cls=CommandWithoutRepeats)(command)


@app.callback(invoke_without_command=True)
def _root(
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    if version:
        print(f"counterplay {__version__}")
        raise typer.Exit


def main() -> None:
    """Run a command, and turn our own errors into a message and exit status 2."""
    # Importing Numba and listing a game make many objects, and no garbage.
    gc.set_threshold(100_000)
    for stream in (sys.stdout, sys.stderr):
        # For a file or a pipe, Windows would take a code page that has no Greek letters.
        chosen = stream.isatty() or "PYTHONIOENCODING" in os.environ
        encoding = None if chosen else "utf-8"
        stream.reconfigure(encoding=encoding, errors="backslashreplace")  # type: ignore[union-attr]
    warnings.simplefilter("default", CounterplayWarning)
    warnings.showwarning = lambda message, *_, **__: say(f"Warning: {message}")
    try:
        try:
            app(prog_name="counterplay")
        finally:
            flush_output()
    except CounterplayError as error:
        say(f"Error: {error}")
        sys.exit(2)
    except MemoryError:
        say("Error: The memory that this process may use has run out.")
        sys.exit(2)
    finally:
        gc.freeze()  # nor is there any need to look for it on the way out


def main_upi() -> None:
    """Run `upi` as a program of its own, for clients that start one without arguments."""
    sys.argv[1:] = ["upi"]
    main()
