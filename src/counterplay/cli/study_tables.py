"""A spot's table, ranges and studies in the terminal."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from counterplay.cli.display import chips, number, print_line, print_table

if TYPE_CHECKING:
    from counterplay.play.batch.flop_reports import FlopReport
    from counterplay.poker.reading.position import PokerPosition


def print_facts(position: "PokerPosition") -> None:
    """Print the table, each range in sum, and how far the place can be trusted."""
    to_call = f", {number(position.to_call, 8)} to call" if position.to_call else ""
    start = f"Board {position.board}, pot" if position.board else "Pot"
    print_line(f"{start} {number(position.pot, 8)}{to_call}.")
    keys = ("combos", "equity", "value", "value_here", "realisation")
    rows = []
    for seat, stack, own in zip(position.seats, position.stacks, position.ranges, strict=True):
        if seat not in position.folded:
            summary = own.summary()
            rows.append([seat, number(stack, 8), *(_cell(key, summary[key]) for key in keys)])
    print_table(rows, ("Seat", "Stack", "Combos", "Equity", "Value", "From here", "Realisation"))

    lost = "" if position.loss is None else f", with a mean loss of {number(position.loss, 3)}"
    print_line(f"Reached {number(100 * position.probability, 3)}% of the time{lost}.")
    for doubt in _doubts(position):
        print_line(doubt)


def _doubts(position: "PokerPosition") -> Iterator[str]:
    resolve = f'counterplay resolve RUN --line "{position.line}"'
    is_sampled = position.values_ci95 is not None
    if position.unsolved_actions:
        cost = "" if is_sampled else " For what the locks cost: counterplay show RUN --lock-cost"
        yield (
            f"UNSOLVED: {', '.join(position.unsolved_actions)}. A lock forbids it, so no reply was "
            f"learnt and it has no value.{cost}"
        )
    if is_sampled:
        own = "" if position.player is None else f" and {position.seats[position.player]}'s hands"
        values, others = (number(m, 2) for m in (position.values_ci95, position.others_ci95))
        yield (
            f"Values are sampled: whole ranges{own} are good to ±{values}, other hands to "
            f"±{others}, and equities to ±{position.equity_ci95 or 0:.1%}."
        )
    if (errors := position.range().flop_errors) is not None and errors.any():
        yield f"By what flops leave open, a value may be off by {number(errors.max(), 2)} more."
    if position.bucketed:
        yield f"Here hands of one bucket play alike on all boards. For real cards: {resolve}"
    if position.status == "unreached":
        yield f"UNREACHED: no play gets here, so do not learn from it. To solve it: {resolve}"
    elif position.status == "unsolved":
        yield (
            "UNSOLVED: this line is rare, or play here has not settled, so do not learn from it. "
            f"To solve it: {resolve}"
        )


def print_charts(rows: list[dict[str, Any]]) -> None:
    """Print the range of each action but a fold, under its line."""
    from counterplay.poker.table.line_in_words import move_in_words

    for row in rows:
        if row["action"] != "f":
            move = f"{row['seat'].upper()}: {move_in_words(row['action'])} {row['share']:.1%}"
            doubt = "" if row["status"] == "solved" else f", {row['status'].upper()}"
            print_line(f"{row['story']} {move}{doubt}".strip())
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
