"""Run the code of a page of the manual."""

import re
import shlex
from pathlib import Path

from typer.main import get_command
from typer.testing import CliRunner

from counterplay.cli import app


def spaced(text):
    return {" ".join(line.split()) for line in text.splitlines()} - {""}


def run_the_code_of(page):
    """A block that begins with a file's name is written. Of `sh` blocks only flags are tried."""
    names = {"__name__": "page"}
    for kind, code in re.findall(r"^```(\w+)\n(.*?)^```", page.read_text("utf-8"), re.M | re.S):
        if file := re.match(r"# (\w+\.\w+)\n", code):
            Path(file[1]).write_text(code)
        if kind == "python":
            exec(code, names)
        for command, shown in re.findall(r"^\$ counterplay (.*)\n([^$]*)", code, re.M):
            done = CliRunner().invoke(
                app, shlex.split(command.replace("--seconds 120", "--seconds 10"))
            )
            assert done.exit_code == 0, (command, done.exception)
            assert spaced(shown) - spaced(done.stdout) == set()
        for line in re.findall(r"^counterplay (.*)", code.replace("\\\n", ""), re.M):
            command, *arguments = shlex.split(line, comments=True)
            get_command(app).commands[command].make_context(command, arguments)
