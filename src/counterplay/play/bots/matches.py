"""Judge a hold'em strategy by playing hands: local best response, and head to head."""

import re
import threading
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from counterplay import progress
from counterplay.errors import CounterplayError, unknown
from counterplay.formats.loading import GameLike
from counterplay.jit.kernels import Floats
from counterplay.jit.resources import cores
from counterplay.play.bots.holdem_bot import HoldemBot
from counterplay.play.bots.opponents import BotLike, Seating
from counterplay.poker.bots.heroes import Challenger, Responder
from counterplay.poker.bots.match_play import DEAL, MatchState, play_deals
from counterplay.poker.cards.hand_ranks import CARD_MASKS, HAND_MASKS
from counterplay.poker.cards.notation import HANDS
from counterplay.poker.table.hand_state import BOARD_SIZES
from counterplay.runs.signals import stop_requests
from counterplay.specs import whole_number
from counterplay.strategies.strategy import Strategy

_BATCH = 32  # deals. Each batch has its own random stream, so threads change nothing.


@dataclass(frozen=True)
class Winnings:
    """The mean over both seats, with the half-width of its 95% interval.

    A spot has no big blind, and counts half of its pot as each player's own.
    """

    bb_per_hand: float | None
    ci95: float | None
    chips_per_hand: float
    chips_ci95: float
    hands: int
    complete: bool  # False after Ctrl-C
    resolving: int | None = None  # head to head with `resolve`: 0 for the first, 1 for the second


def local_best_response(
    target: BotLike,
    *,
    actions: str = "fcpa",
    rounds: str = "3-4",
    hands: int = 20_000,
    seed: int = 0,
    threads: int | None = None,
    game: GameLike = None,
    resolve: bool = False,
) -> Winnings:
    """A lower bound on the exploitability of a hold'em strategy. A low score proves nothing.

    Args:
        target: A result, strategy or run file of `holdem` or of a table of two; a baseline
            (`always-call`,
            `always-fold`, `always-raise`, `call-raise`, `random`, `uniform`); a `HoldemBot`; or a
            function from a `PublicState` to `{action: probabilities of the 1,326 hands}`, also as
            `"bot.py:name"`.
        actions: `fc` to fold or call; `fcpa` to raise by the pot or go all-in too.
        rounds: Where it acts, from 1 (before the flop) to 4. Elsewhere it checks or calls.
        game: For a baseline or a function: a `holdem` with other rules, or a spot.
        resolve: The target solves turns and rivers again, as a `HoldemBot` does.
    """
    if actions not in ("fc", "fcpa"):
        raise CounterplayError(unknown("set of actions", str(actions), ["fc", "fcpa"]))
    span = re.fullmatch(r"([1-4])(?:\s*[-–]\s*([1-4]))?", str(rounds).strip())
    acting = range(int(span[1]) - 1, int(span[2] or span[1])) if span else ()
    if not acting:
        raise CounterplayError(f"Write rounds like 3-4 or 4, from 1 to 4, not {rounds!r}.")
    mask = sum(1 << street for street in acting)
    counts = _counts(hands, seed, threads)
    seating = Seating([HoldemBot(target, game=game) if resolve else target], game)

    def players(match: MatchState) -> tuple[Any, Any]:
        hero = Responder(mask, mask, actions == "fcpa", np.zeros(len(HANDS)))
        return hero, seating.bots(match)[0]

    return _play(seating, players, *counts)


def head_to_head(
    first: BotLike,
    second: BotLike,
    *,
    hands: int = 20_000,
    seed: int = 0,
    threads: int | None = None,
    game: GameLike = None,
    resolve: bool = False,
) -> Winnings:
    """What `first` wins from `second` at hold'em. Each is a target of `local_best_response`.

    With `resolve`, the first solves turns and rivers again; or the second, if only that is a run.
    """
    counts = _counts(hands, seed, threads)
    seating = Seating([first, second], game)
    who = None
    if resolve:
        bots = list(seating.found)
        who = int(not isinstance(bots[0], Strategy) and isinstance(bots[1], Strategy))
        bots[who] = HoldemBot(bots[who], game=seating.game)
        seating = Seating(bots, seating.game)
    if not seating.rules.big_blind:
        raise CounterplayError("On a spot, evaluate gives one strategy against another exactly.")

    def players(match: MatchState) -> tuple[Any, Any]:
        hero, target = seating.bots(match)
        return Challenger(hero), target

    return replace(_play(seating, players, *counts), resolving=who)


def _counts(hands: int, seed: int, threads: int | None) -> tuple[int, int, int]:
    threads = whole_number("threads", cores() if threads is None else threads, 1, 1024)
    return -(-whole_number("hands", hands, 4) // 2), whole_number("seed", seed, 0), threads


def _play(
    seating: Seating,
    players: Callable[[MatchState], tuple[Any, Any]],
    deals: int,
    seed: int,
    threads: int,
) -> Winnings:
    local = threading.local()
    odds = _pair_odds(seating.table.ranges)

    step = 1 if seating.has_functions else _BATCH  # deals between two looks at Ctrl-C

    def play(first: int, count: int) -> Floats:
        if not hasattr(local, "match"):
            by_class = not callable(seating.given[-1])
            local.match = MatchState.of(seating.rules, seating.table.ranges, by_class)
            local.players = players(local.match)
        batch, start = divmod(first, _BATCH)
        size = min(_BATCH, deals - batch * _BATCH)
        dealt = _deal(np.random.default_rng([seed, batch]), size, odds, seating.table.board)
        dealt = dealt[start : start + count]
        won = np.empty((len(dealt), 2))
        hero, target = local.players
        play_deals(hero, target, local.match, dealt, won)
        seating.raise_failure()
        return won.mean(axis=1)

    def in_order(pool: ThreadPoolExecutor) -> Iterator[Floats]:
        jobs: deque[Future[Floats]] = deque()
        for first in range(0, deals, step):
            jobs.append(pool.submit(play, first, step))
            if len(jobs) > threads:
                yield jobs.popleft().result()
        yield from (job.result() for job in jobs)

    play(0, 0)  # compiles here, where Ctrl-C is heard
    threads = threads if seating.thread_safe else 1
    count = 0
    total = 0.0
    squares = 0.0
    with stop_requests(unsaved=False) as requests, ThreadPoolExecutor(threads) as pool:
        for won in in_order(pool):
            count = count + len(won)
            total = total + won.sum()
            squares = squares + float(won @ won)
            progress.report(f"Playing: {2 * count:,} of {2 * deals:,} hands")
            if requests and count > 1:
                seating.give_up()
                break
    mean = float(total / count)
    ci95 = 1.96 * float(max(squares / count - mean**2, 0) / (count - 1)) ** 0.5
    blind = seating.rules.big_blind
    bb_per_hand, bb_ci95 = (mean / blind, ci95 / blind) if blind else (None, None)
    chip = float(seating.table.chip) if blind else 1  # a spot with a board is played in its amounts
    return Winnings(bb_per_hand, bb_ci95, mean * chip, ci95 * chip, 2 * count, count == deals)


def _pair_odds(ranges: Floats) -> Floats:
    """[1326 · 1326] cumulative."""
    return (np.outer(*ranges) * (HAND_MASKS[:, None] & HAND_MASKS == 0)).cumsum()


def _deal(random: np.random.Generator, count: int, odds: Floats, board: list[int]) -> np.ndarray:
    deals = np.zeros(count, DEAL)
    pairs = odds.searchsorted(random.random(count) * odds[-1], "right")
    deals["hands"] = np.stack(np.divmod(pairs, len(HANDS)), axis=1)
    order = random.random((count, 52))
    order[:, board] = np.arange(-len(board), 0)
    np.put_along_axis(order, HANDS[deals["hands"]].reshape(count, 4), np.inf, axis=1)
    cards = CARD_MASKS[order.argsort(axis=1)[:, :5]]
    deals["boards"] = np.stack([cards[:, :size].sum(axis=1) for size in BOARD_SIZES], axis=1)
    deals["random"] = random.integers(2**63, size=count)
    return deals
