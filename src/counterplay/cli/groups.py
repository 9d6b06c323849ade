"""The commands, grouped by the job that they do."""

from collections.abc import Callable
from typing import Any

from typer.core import TyperGroup

from counterplay.cli.commands.batch_command import batch
from counterplay.cli.commands.compare_command import compare
from counterplay.cli.commands.evaluate_command import evaluate
from counterplay.cli.commands.explain_command import explain
from counterplay.cli.commands.export_command import export
from counterplay.cli.commands.games_command import games
from counterplay.cli.commands.hands_command import hands
from counterplay.cli.commands.head_to_head_command import head_to_head
from counterplay.cli.commands.info_command import info
from counterplay.cli.commands.lbr_command import lbr
from counterplay.cli.commands.lock_command import lock
from counterplay.cli.commands.play_command import play
from counterplay.cli.commands.report_command import report
from counterplay.cli.commands.resolve_command import resolve
from counterplay.cli.commands.resume_command import resume
from counterplay.cli.commands.review_command import review
from counterplay.cli.commands.serve_command import serve
from counterplay.cli.commands.show_command import show
from counterplay.cli.commands.solve_command import solve
from counterplay.cli.commands.upi_command import upi

GROUPS: dict[str, tuple[Callable[..., None], ...]] = {
    "Solve a game": (games, info, solve, resume),
    "Look at a solution": (show, export, serve, report, play),
    "Judge a strategy or an algorithm": (evaluate, explain, compare),
    "Study poker spots": (resolve, lock, batch, hands, review, upi),
    "Judge a bot of whole hold'em": (lbr, head_to_head),
}
_LONGEST_SUMMARY = 200


class CommandsByJob(TyperGroup):
    """Lists the commands under a heading for each job."""

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        for job, commands in GROUPS.items():
            names = [command.__name__.replace("_", "-") for command in commands]
            rows = [
                (name, self.commands[name].get_short_help_str(_LONGEST_SUMMARY)) for name in names
            ]
            with formatter.section(job):
                formatter.write_dl(rows)
