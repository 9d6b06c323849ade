"""`counterplay upi`."""

import os
import sys

from counterplay import __version__


def upi() -> None:
    """Speak PioSOLVER's Universal Poker Interface on standard input and output."""
    from counterplay.play.upi.session import serve

    def write(lines: list[str]) -> None:
        print(*lines, sep="\n", flush=True)

    write([f"counterplay {__version__}"])
    # A file of its own, since a thread that still waits on sys.stdin would break Python's exit.
    typed = open(os.dup(sys.stdin.fileno()), encoding="utf-8-sig", errors="replace")  # noqa: SIM115
    serve(typed, write)
