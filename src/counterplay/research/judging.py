"""What can be asked of a strategy: its values, best responses to it, and where they gain."""

import numpy as np

from counterplay.analysis.regret import Contribution, exploitation
from counterplay.errors import CounterplayError
from counterplay.formats.loading import GameLike, load
from counterplay.model.evaluator import Evaluation, best_actions
from counterplay.model.game import as_sampled
from counterplay.model.rows import check_player
from counterplay.runs.strategy_sources import StrategyLike, read_strategy
from counterplay.specs import whole_number
from counterplay.strategies.strategy import Strategy, expanded

_USUAL_DEALS = 200_000


def _with_player(strategy: Strategy, player: int, table: np.ndarray) -> Strategy:
    infosets = strategy.infosets
    own = infosets.spread(infosets.owner == check_player(player, infosets.players))
    return Strategy(strategy.game, infosets, np.where(own, table, strategy.probabilities))


def profile_with(
    game: GameLike, strategy: StrategyLike, against: StrategyLike, player: int
) -> Strategy:
    """Give the profile in which `player` follows `strategy` and the others `against`."""
    own = read_strategy(game, strategy)
    if against is None:
        return own
    others = expanded(read_strategy(own.game, against))
    return _with_player(others, player, expanded(own).probabilities)


def evaluate(
    game: GameLike,
    strategy: StrategyLike = None,
    *,
    against: StrategyLike = None,
    player: int = 0,
    plays: int | None = None,
    seed: int = 0,
    flops: int | str | None = None,
    threads: int | None = None,
    scheduler: object = None,
) -> Evaluation:
    """Exact values and best-response gains of a strategy; of the uniform one by default.

    With `against`, only `player` follows `strategy`, and everyone else follows `against`.
    With `plays`, values come with intervals from that many random plays, for a game of any size,
    and there is a floor on exploitability in place of the gains.
    A sampled table takes `plays` deals for each seat, and gets first-street gains.

    For `holdem`, `flops` asks for a best response with real cards to any target of
    `local_best_response`: on `"all"` flops, or on a sample, which gives a floor and a ceiling. It
    uses `threads` (all cores by default) or a Dask `scheduler`, and goes on after a kill.
    """
    if against is None and player != 0:
        raise CounterplayError("`player` needs `against`, with what the others play.")
    game = load(game)
    if flops is not None:
        from counterplay.play.bots.true_exploitability import true_exploitability

        if against is not None or plays is not None:
            raise CounterplayError("`flops` cannot be combined with `against` or `plays`.")
        seed = whole_number("seed", seed, 0)
        return true_exploitability(game, strategy, flops, seed, threads, scheduler)
    if threads is not None or scheduler is not None:
        raise CounterplayError("`threads` and `scheduler` are for the `flops` of holdem.")
    if plays is not None and as_sampled(game).form.estimator is None:
        from counterplay.research.playouts import evaluate_by_plays

        given = strategy if against is None else profile_with(game, strategy, against, player)
        return evaluate_by_plays(game, given, plays, whole_number("seed", seed, 0))
    if plays is not None and strategy is None:
        game = as_sampled(game)
    profile = profile_with(game, strategy, against, player)
    form = profile.game.form
    if form.estimator is not None:
        deals = _USUAL_DEALS if plays is None else whole_number("plays", plays, 2)
        seed = whole_number("seed", seed, 0)
        return form.estimator.estimate(profile.probabilities, None, deals, seed)
    if plays is not None:
        raise CounterplayError("This strategy is evaluated exactly, and sooner. Leave out `plays`.")
    return form.evaluator.evaluate(profile.probabilities)


def counterfactual_values(
    game: GameLike, strategy: StrategyLike = None
) -> dict[int, dict[str, dict[str, float]]]:
    """Give Σ others' reach × payoff for every information set and option, reached or not."""
    given = read_strategy(game, strategy)
    values = given.game.form.evaluator.counterfactual_values(given.probabilities)
    return Strategy(given.game, given.infosets, values).to_dict()


def best_response(game: GameLike, strategy: StrategyLike, player: int) -> Strategy:
    """Give `strategy`, with `player` switched to a pure best response to the others."""
    given = read_strategy(game, strategy)
    values = given.game.form.evaluator.action_values(given.probabilities, respond=True)
    return _with_player(given, player, best_actions(given.infosets, values))


def exploits(
    game: GameLike,
    strategy: StrategyLike = None,
    *,
    player: int | None = None,
    top: int | None = None,
) -> list[Contribution]:
    """Where best responses gain on a strategy, largest first. A player's amounts sum to their gain.

    An amount is negative where a best response gives something up in order to gain more later.
    """
    given = expanded(read_strategy(game, strategy))
    player = None if player is None else check_player(player, len(given))
    return exploitation(given.game, given.probabilities.astype(float, copy=False)).ranked(
        player, top
    )
