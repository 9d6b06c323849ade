"""A drill in the terminal: the table, the grade of a choice, and the score."""

from typing import TYPE_CHECKING

from counterplay.cli.display import chips, number, print_line, print_table
from counterplay.text import counted, shorten

if TYPE_CHECKING:
    from counterplay.play.drills.drill import PokerScene, Scene, Score
    from counterplay.play.grades import Grade

_MOST_GRADED_OPTIONS = 12
_WHY_NOT_CHARGED = {
    "unsolved": "This place is not solved, so nothing is charged, and these are no solution.",
    "unreached": "The solution never comes here, so nothing is charged.",
    "no values": "There is no value for that, so nothing is charged.",
}


def print_scene(scene: "Scene", names: list[str], seat: int) -> None:
    """Print all that the player sees."""
    if scene.table is not None:
        _print_poker_table(scene.table, names, seat)
    elif scene.sees or scene.payoff is None:
        title = "So far" if scene.payoff is None else "In the end"
        print_line(f"{title}: {shorten(scene.sees, 2000)}")


def _print_poker_table(table: "PokerScene", names: list[str], seat: int) -> None:
    if table.moves:
        print_line(f"So far: {table.story}")
    to_call = f"   To call {chips(table.to_call)}" if table.to_call else ""
    print_line(f"Board {_spaced(table.board) or '-'}   Pot {chips(table.pot)}{to_call}")
    print_table(
        (
            f"  {name}{' (you)' if number == seat else ''}",
            f"stack {chips(table.stacks[number])}",
            _spaced(table.hands.get(number, "")),
            "folded" if number in table.folded else "",
        )
        for number, name in enumerate(names)
    )


def _spaced(cards: str) -> str:
    return " ".join(cards[at : at + 2] for at in range(0, len(cards), 2))


def question(scene: "Scene") -> str:
    """Word the prompt for a move."""
    options = [f"{label} for {chips(cost)}" if cost else label for label, cost in scene.options]
    if scene.table and (bounds := scene.table.any_raise) and bounds[0] < bounds[1]:
        options.append("or any total from {} to {}".format(*map(chips, bounds)))
    return f"Your move ({shorten(', '.join(options), 2000)}):"


def print_grade(grade: "Grade", big_blind: float | None) -> None:
    """Print what each option would have lost, and what the chosen one did."""
    losses = grade.losses()
    likeliest = sorted(grade.strategy, key=grade.strategy.__getitem__)[-_MOST_GRADED_OPTIONS:]
    print_table(
        (
            f"  {'>' if action == grade.action else ' '} {shorten(action, 60)}",
            f"played {share:.0%}",
            "" if losses[action] is None else f"loses {_amount(losses[action] or 0, big_blind)}",
        )
        for action, share in grade.strategy.items()
        if action == grade.action or action in likeliest
    )
    if grade.loss is None:
        print_line(_WHY_NOT_CHARGED[grade.status])
    elif grade.mistake:
        print_line(f"A mistake: it loses {_amount(grade.loss, big_blind)}.")
    else:
        print_line("Good: it loses no more than the solve's own error.")


def _amount(amount: float, big_blind: float | None) -> str:
    return f"{chips(amount / big_blind)} bb" if big_blind else chips(amount)


def running_loss(score: "Score", big_blind: float | None, of_poker: bool) -> str:
    """Word what the player's choices have lost so far."""
    per_hundred = score.lost_per_hundred
    rate = f"{number(per_hundred)} in 100 games"
    if big_blind:
        rate = f"{number(per_hundred / big_blind)} bb/100"
    elif of_poker:
        rate += " (give --big-blind for bb/100)"
    return f"Lost by your {counted(score.graded, 'graded choice')}: {rate}."
