"""Results in words."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TYPE_CHECKING

from counterplay.cli.display import (
    between,
    exploitability,
    number,
    numbers,
    print_line,
    print_table,
)
from counterplay.cli.grid import print_position
from counterplay.text import format_bytes, shorten

if TYPE_CHECKING:
    from counterplay.analysis.regret import Contribution
    from counterplay.model.evaluator import Evaluation
    from counterplay.model.game import Traits
    from counterplay.research.cost_of_locks import LockCost
    from counterplay.research.explanation import Explanation
    from counterplay.runs.result import Result

SMALL_STRATEGY = 40  # information sets; `solve` prints a strategy up to this size


def print_result(result: "Result") -> None:
    """Print the figures that a reader of this kind of game needs, and the run's notes."""
    from counterplay.poker.poker_form import poker_form

    for_players = poker_form(result.game) is not None
    print_table(_rows_for_players(result) if for_players else _rows_for_researchers(result))
    print_notes(result.notes)


def _rows_for_researchers(result: "Result") -> Iterator[tuple[str, str]]:
    yield "Game", result.game.name
    yield "Algorithm", result.algorithm
    yield "Iterations", f"{result.iterations:,} ({result.nodes:,} nodes)"
    yield "Stopped by", result.stopped_by or "nothing yet"
    if result.values is not None:
        yield "Values", numbers(result.values)
        yield "NashConv", number(result.nash_conv)
    yield from _gap_rows(result)
    if result.keys_checked is not None:
        yield "Keys", result.keys_checked
    yield from _proxy_rows(result)
    yield "Tables", format_bytes(result.table_bytes)
    seconds = (result.setup_seconds, result.solve_seconds, result.measure_seconds)
    yield "Seconds", "{:.2f} set-up, {:.3f} solving, {:.3f} measuring".format(*seconds)


def _rows_for_players(result: "Result") -> Iterator[tuple[str, str]]:
    traits = result.game.traits
    seconds = result.setup_seconds + result.solve_seconds + result.measure_seconds
    stopped = f", stopped by {result.stopped_by}" if result.stopped_by else ""
    yield "Game", result.game.name
    yield "Iterations", f"{result.iterations:,} in {seconds:.1f} s{stopped}"
    if result.values is not None:
        margin = f" (± {number(max(result.values_ci95), 2)})" if result.values_ci95 else ""
        by_seat = zip(traits.player_names, result.values, strict=True)
        yield "Values", "   ".join(f"{seat} {number(value)}" for seat, value in by_seat) + margin
    yield from _gap_rows(result)
    if result.real_flops_share is not None:
        priced = f"price {result.real_flops_share:.0%} of the flops that are seen"
        rough = "price no flop yet, so the charts are rough. A longer solve, or resume, mends that"
        yield "Real cards", priced if result.real_flops_share else rough
        error = (result.values_error or 0) / (traits.big_blind or 1)
        yield ("Trust", f"a hand's value at the flop may be off by about {number(error, 2)} bb")
    if not result.game.form.has_target:  # nothing else is measured
        yield from _proxy_rows(result)


def _gap_rows(result: "Result") -> Iterator[tuple[str, str]]:
    """Say how far from equilibrium a run is, by the one measure that its game has."""
    traits = result.game.traits
    target = exploitability(result.target, traits)
    if result.exploitability is not None:
        yield "Exploitability", exploitability(result.exploitability, traits)
    elif result.sample_exploitability is not None:
        gap = exploitability(result.sample_exploitability, traits)
        yield "Exploitability", f"not measured; on the drawn run-outs {gap}"
    elif result.first_street_gain is not None:
        gain = exploitability(result.first_street_gain[1], traits)
        yield "Room to improve", f"a seat gains at most about {gain} on the first street"
    else:
        yield "Exploitability", "not measured"
    if result.unrestricted_exploitability != result.exploitability and not result.values_ci95:
        yield "  without the locks", exploitability(result.unrestricted_exploitability, traits)
    if result.cce_gap is not None:
        yield "CCE gap", f"{number(result.cce_gap)} (the largest average regret)"
    if result.joint_values is not None:
        yield "  values of that play", numbers(result.joint_values)
    if result.target is not None:
        yield "Target", target
    if result.exploitability is not None:
        yield "Converged", "yes" if result.converged else "no"


def _proxy_rows(result: "Result") -> Iterator[tuple[str, str]]:
    yield "Convergence indicator", f"{number(result.convergence_indicator)} (a proxy; threshold 5)"
    yield "Max regret rate", f"{number(result.max_regret_rate)} (a proxy; threshold 0.001)"


def sampled_rows(found: "Evaluation", traits: "Traits") -> list[tuple[str, str]]:
    """Give the rows of a seated spot's measures, which follow that of its values."""
    by_seat = zip(traits.player_names, found.first_street_gains or (), strict=False)
    rows = [
        ("  ± (95%)", "  ".join(number(margin, 2) for margin in found.values_ci95 or [None])),
        ("First-street gain", between(found.first_street_gain, traits)),
        *((f"  {seat}", between(pair, traits)) for seat, pair in by_seat),
    ]
    if found.nash_conv_interval is not None:
        rows.append(("NashConv (95%)", between(found.nash_conv_interval, traits)))
        rows.append(("Exploitability", exploitability(found.exploitability, traits)))
    return rows


def print_lock_cost(cost: "LockCost", traits: "Traits") -> None:
    """Print what locks cost: as one figure, if they hold one player."""
    if cost.player is not None:
        name = (traits.player_names[cost.player :] or [f"player {cost.player}"])[0]
        print_line(f"The lock costs {name} {exploitability(cost.cost, traits)}.")
        if cost.risk is not None:
            risk = exploitability(cost.risk, traits)
            print_line(f"Playing against it risks {risk}, should {name} adapt.")
    print_table(
        [
            ("Values with the locks", numbers(cost.locked_values)),
            ("Values without", numbers(cost.free_values)),
            ("Cost to each player", numbers(cost.costs)),
            ("Off by at most", number(cost.error)),
        ]
    )


def print_notes(notes: Iterable[str]) -> None:
    """Print each note on a line of its own."""
    for note in notes:
        print_line(f"Note: {note}")


def print_small_strategy(result: "Result") -> None:
    """Print the strategy too, if it fits on a screen."""
    from counterplay.poker.poker_form import poker_form
    from counterplay.strategies.strategy import format_row, rows_of

    if form := poker_form(result.game):
        from counterplay.play.charts import first_in
        from counterplay.poker.table.line_in_words import move_in_words

        moves = [
            (seat, "   ".join(f"{move_in_words(a)}: {share:.1%}" for a, share in shares.items()))
            for seat, _, shares in first_in(result.strategy)
        ]
        if moves:
            print_line()
            print_table(
                moves, ("First to act" if form.table.board else "First in", "Share of hands")
            )
    elif 0 < len(result.strategy.infosets) <= SMALL_STRATEGY:
        print_line()
        rows = islice(rows_of(result.strategy), SMALL_STRATEGY)
        shown = [
            (player, shorten(name), shorten(format_row(row), 400)) for player, name, row in rows
        ]
        print_table(shown, ("Player", "Information set", "Strategy"))
    elif result.game.form.hand_names.has_classes:
        from counterplay.runs.browse import browse

        for position in (first := browse(result), *(browse(result, a) for a in first.options)):
            if position.player is not None:
                print_line()
                print_position(position, None)


def print_contributions(title: str, amount: str, contributions: "list[Contribution]") -> None:
    """Print where a regret or a gain lives, under a title and a name for the amounts."""
    print_line()
    print_line(title)
    rows = [
        (c.player, shorten(c.information_set), c.action, number(c.amount)) for c in contributions
    ]
    print_table(rows, ("Player", "Information set", "Best action", amount))


def print_explanation(explanation: "Explanation", top: int) -> None:
    """Print the regrets beside their bounds, and each player's `top` contributions."""
    players = range(len(explanation.regret))
    constants = explanation.constants
    chance = f", with probability {explanation.confidence:g}" if explanation.confidence else ""
    rows: dict[str, Iterable[float | None]] = {
        "Regret R_i, by best response": explanation.regret,
        "Sum of contributions (Theorem 4)": explanation.decomposition,
        "Classical bound": explanation.immediate_sum,
    }
    if explanation.regret_bound:
        rows[f"Theorem {explanation.theorem}'s bound{chance}"] = explanation.regret_bound
    rows |= {
        "Payoff range Δ_i": [c.payoff_range for c in constants],
        "Most actions |A_i|": [c.actions for c in constants],
        "Information sets |I_i|": [c.information_sets for c in constants],
        "Blocks |B_i|": [c.blocks for c in constants],
        "M_i": [c.m for c in constants],
        "M_i(σ*)": [c.m_hindsight for c in constants],
        "  times tighter than M_i": [c.m / c.m_hindsight if c.m else None for c in constants],
        "  times tighter than |I_i|": [
            c.information_sets / c.m_hindsight if c.m else None for c in constants
        ],
        "Least sampling probability δ": [c.delta for c in constants],
    }
    print_line()
    table = [(name, *(number(value, 6) for value in values)) for name, values in rows.items()]
    print_table(table, ("Cumulative", *(f"Player {player}" for player in players)))
    if explanation.iterations_needed is not None:
        print_line(
            f"To reach the target, the bound needs "
            f"{number(explanation.iterations_needed, 3)} iterations "
            f"with this σ*, and {number(explanation.iterations_needed_at_worst, 3)} with any."
        )
    print_notes(explanation.notes)
    ranked = [c for player in players for c in explanation.contributions(player, top)]
    print_contributions("Where the regret lives", "Regret", ranked)
