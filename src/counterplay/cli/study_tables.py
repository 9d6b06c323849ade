"""A spot's table, ranges and studies in the terminal."""

from typing import TYPE_CHECKING, Any

from counterplay.cli.display import chips, number, print_line, print_table

if TYPE_CHECKING:
    from counterplay.play.batch.flop_reports import FlopReport
    from counterplay.poker.seats.seated_position import SeatedPosition
    from counterplay.poker.spots.spot_position import SpotPosition

_ADVICE = {
    "unsolved": "play here has not settled, so do not learn from it",
    "unreached": "no play gets here. What is shown is the best reply, if all hands took the line",
}


def print_facts(position: "SpotPosition") -> None:
    """Print the table, both ranges in sum, and how far a place in a spot can be trusted."""
    from counterplay.poker.seats.seated_position import SeatedPosition

    *others, last = (number(stack, 8) for stack in position.stacks)
    stacks = f"{', '.join(others)} and {last}"
    to_call = f", {number(position.to_call, 8)} to call" if position.to_call else ""
    start = f"Board {position.board}, pot" if position.board else "Pot"
    print_line(f"{start} {number(position.pot, 8)}, stacks {stacks}{to_call}.")
    for seat, own in zip(position.seats, position.ranges, strict=True):
        if seat in position.folded:
            continue
        mean = {
            key: _cell(key, cell)
            for key, cell in own.summary().items()
            if not isinstance(cell, dict)
        }
        print_line(
            "{seat}: {combos} combinations, equity {equity}, value {value} ({value_here} from "
            "here), realisation {realisation}.".format(seat=seat, **mean)
        )
    lost = "" if position.loss is None else f", with a mean loss of {number(position.loss, 3)}"
    print_line(f"Reached {number(100 * position.probability, 3)}% of the time{lost}.")
    sampled = isinstance(position, SeatedPosition)
    if position.unsolved_actions:
        cost = "" if sampled else " For what the locks cost: counterplay show RUN --lock-cost"
        print_line(
            f"UNSOLVED: {', '.join(position.unsolved_actions)}. A lock forbids it, so no reply was "
            f"learnt and it has no value.{cost}"
        )
    if isinstance(position, SeatedPosition):
        _print_doubts(position)
    elif position.status in _ADVICE:
        print_line(
            f"{position.status.upper()}: {_ADVICE[position.status]}. "
            f'To solve it: counterplay resolve RUN --line "{position.line}"'
        )


def _print_doubts(position: "SeatedPosition") -> None:
    if position.values_ci95 is not None:
        own = "" if position.player is None else f" and {position.seats[position.player]}'s hands"
        values, others = (number(m, 2) for m in (position.values_ci95, position.others_ci95))
        print_line(
            f"Values are sampled: whole ranges{own} are good to ±{values}, other hands to "
            f"±{others}, and equities to ±{position.equity_ci95 or 0:.1%}."
        )
    if position.bucketed:
        print_line(
            "Here hands of one bucket play alike on all boards. For real cards: "
            f'counterplay resolve RUN --line "{position.line}"'
        )
    if position.status == "unreached":
        print_line("UNREACHED: no play gets here, so do not learn from it.")
    elif position.status == "unsolved":
        print_line(
            "UNSOLVED: this line is rare, or play here has not settled. Do not learn from it."
        )


def print_charts(rows: list[dict[str, Any]]) -> None:
    """Print the range of each action but a fold, under its line."""
    for row in rows:
        if row["action"] != "f":
            place = f" after {row['line']}" if row["line"] else ""
            doubt = "" if row["status"] == "solved" else f", {row['status'].upper()}"
            print_line(f"{row['seat']}{place}: {row['action']} {row['share']:.1%}{doubt}")
            print_line(f"  {row['range']}")


def print_study(rows: list[dict[str, Any]]) -> None:
    """Print a study's rows. Each action's value from here stands beside its frequency."""
    keys = dict.fromkeys(
        key for row in rows for key in row if not key.endswith(("_value", "_value_here"))
    )
    columns = [key for key in keys if key != "status" or "card" in keys]

    def shown(row: dict[str, Any], key: str) -> str:
        worth = f"{key}_value_here"
        return (_cell(key, row[key]) if key in row else "") + (
            f" ({_cell('value', row[worth])})" if worth in row else ""
        )

    print_table(
        ([shown(row, key) for key in columns] for row in rows),
        [key.replace("_", " ") for key in columns],
    )


def print_flop_report(report: "FlopReport") -> None:
    """Print a report over flops. Where there are two, a cell has the first's and the second's."""
    from counterplay.play.batch.flop_reports import OTHER

    def shown(row: dict[str, Any], key: str, prefix: str) -> str:
        if prefix + key not in row:
            return "-"
        if key == "flops":
            return str(row[prefix + key])
        worth = row.get(f"{prefix}{key}_value_here")
        return _cell(key, row[prefix + key]) + ("" if worth is None else f" ({number(worth, 3)})")

    prefixes = ("", OTHER)[: len(report.names)]
    doubts = any(row.get(f"{prefix}unsolved") for row in report.rows for prefix in prefixes)
    keys = ["flops", "weight", "equity", "value_here", "realisation", *report.actions]
    if doubts:
        keys.append("unsolved")
    print_line(f"{report.title}. Beside each frequency is the action's value from here.")
    print_table(
        (
            [row["group"], *(" | ".join(shown(row, key, p) for p in prefixes) for key in keys)]
            for row in report.rows
        ),
        [name.replace("_", " ") for name in (report.by, *keys)],
    )


def _cell(key: str, cell: Any) -> str:
    if cell is None or isinstance(cell, str):
        return cell or "n/a"
    if key.startswith(("value", "loss")):
        return chips(cell)
    return number(cell) if key == "combos" else f"{round(cell, 3) + 0:.1%}"
