"""Turn what a coach says of a player into a lock, starting from a solution."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from counterplay.errors import CounterplayError
from counterplay.jit.kernels import Floats
from counterplay.jit.resources import cores
from counterplay.model.rows import Layers, layers_of, profile_of
from counterplay.play.lock_phrases import LockPhrase, read_phrase
from counterplay.play.study_tables import position_in
from counterplay.poker.cards.hand_classes import Selection
from counterplay.poker.cards.notation import (
    CLASS_NAMES,
    CLASS_OF,
    HAND_NAMES,
    HANDS,
    treat_classes_alike,
)
from counterplay.poker.reading.position import PokerPosition
from counterplay.poker.reading.ranges_along import RangesAt
from counterplay.poker.table.hand_line import HandLine
from counterplay.runs.browse import Solution, poker_solution, strategy_in
from counterplay.runs.result import Result
from counterplay.runs.solver import Solver
from counterplay.strategies.strategy import Strategy, locks_of
from counterplay.text import shorten

Rows = dict[str, dict[str, dict[str, float]]]
_EXACT = 1e-6
_NOISE = 0.01  # a hand's other actions, if they are rarer than this, are not worth scaling up


class Meaning(NamedTuple):
    """A phrase, at its place in one solution."""

    position: PokerPosition
    hands: str
    picked: np.ndarray  # [hands of the range]
    actions: np.ndarray  # [actions] whether each is meant

    @property
    def seat(self) -> str:
        """The name of the player to act."""
        return self.position.seats[self.position.player or 0]

    @property
    def weights(self) -> Floats:
        """[hands of the range] as `show` counts them: before the flop, without card removal."""
        own = self.position.range()
        return (own.weight if own.board else own.reach) * self.picked

    @property
    def share(self) -> float:
        """How often the hands take the actions in this solution."""
        taken = self.position.range().strategy @ self.actions
        return float(self.weights @ taken / (self.weights.sum() or 1))


def meaning_of(phrase: LockPhrase, strategy: Strategy) -> Meaning:
    """Find the decision, the hands and the actions that a phrase is about."""
    position = position_in(strategy, phrase.line)
    if position.player is None:
        raise CounterplayError(f"Nobody acts after {position.line}.")
    if position.bucketed:
        raise CounterplayError("Here hands play by buckets. Use resolve first, and lock its run.")
    seat = position.seats[position.player]
    called = {*position.seats, *position.roles}
    own_names = {seat, position.roles[position.player]}
    if others := [word for word in phrase.who if word.lower() in called - own_names]:
        raise CounterplayError(f"It is {seat} who acts there, and not {others[0]}.")
    hands = "&".join(word for word in phrase.who if word.lower() not in own_names) or "any"
    own = position.range()

    assert strategy.game.form.lines is not None
    label = strategy.game.form.lines.words(f"{position.line} {phrase.action}")[-1:]
    meant = [
        [option] == label if phrase.action else option[0] in phrase.letters
        for option in own.actions
    ]
    if all(meant) or not any(meant):
        raise CounterplayError(f"The choices there are: {', '.join(own.actions)}.")
    return Meaning(position, hands, Selection(hands).on(own.board)[own.hands], np.array(meant))


def lock_as(solution: Solution, *phrases: str) -> Rows:
    """Give the rows for `lock=` that make a spot's player play as a coach describes them.

    A phrase is a line, a colon and the play there: `"x b50: folds 70%, weakest first"`,
    `"x: bets 10 points more"`, `"x b50: top_pair calls 100%"` or `"x: never b125"`. Hands are
    ranked by their equity there. The player's earlier moves on the line are held to the solution's,
    so that the same range arrives. All phrases hold together, or are refused.
    """
    if not phrases:
        raise CounterplayError('Say how somebody plays, like "x b50: folds 70%".')
    strategy = strategy_in(solution)
    meanings = []
    for phrase in map(read_phrase, phrases):
        with _naming(phrase):
            meanings.append((phrase, meaning_of(phrase, strategy)))
    lock = _HabitLock(strategy)
    for phrase, meaning in sorted(meanings, key=lambda pair: _turn_of(*pair)):
        with _naming(phrase):
            lock.add(phrase, meaning)
    return lock.rows()


def _turn_of(phrase: LockPhrase, meaning: Meaning) -> tuple[int, ...]:
    """Bans come first, then earlier decisions, and at one decision the narrower phrases."""
    depth = len(meaning.position.line.split())
    return not phrase.forbids, depth, meaning.picked.sum(), meaning.actions.sum()


@contextmanager
def _naming(phrase: LockPhrase) -> Iterator[None]:
    try:
        yield
    except CounterplayError as error:
        raise CounterplayError(f"{shorten(phrase.text)!r}: {error}") from None


def shares_said(strategy: Strategy, phrases: Iterable[str]) -> list[float]:
    """Give how often a strategy does what each phrase is about."""
    return [meaning_of(read_phrase(phrase), strategy).share for phrase in phrases]


def solver_with(result: Result, rows: Rows, threads: int | None, **settings: Any) -> Solver:
    """Set up a run's solve again, with more rows on top of its own locks."""
    own = locks_of(result.strategy)
    layers: list[Any] = [*(layers_of(profile_of(own.shorthand)) if own else ()), rows]
    lock = Layers(layers) if own else rows
    threads = threads or (cores() if result.game.form.evaluator.exact else 1)
    return Solver(result.game, lock=lock, quick=result.quick, threads=threads, **settings)


class _HabitLock:
    """The decisions that have been locked so far."""

    def __init__(self, strategy: Strategy) -> None:
        self._strategy = strategy
        self._position = cache(lambda line: position_in(strategy, line))
        self._forbidden: list[Meaning] = []
        self._plays: dict[str, Floats] = {}  # by line, [hands of the range, actions]
        self._settled: dict[str, np.ndarray] = {}  # of those, what a phrase has spoken of

    def add(self, phrase: LockPhrase, meaning: Meaning) -> None:
        """Make a phrase hold, and leave alone what earlier ones have settled."""
        if phrase.forbids:
            self._forbidden.append(meaning)
            return
        position = meaning.position
        own = position.range()
        weights = self._arriving(meaning)
        if not weights.any() or not np.isfinite(own.equity).any():
            raise CounterplayError("The solution never gets there with those hands.")
        weights = weights / weights.sum()
        share = phrase.share
        if share is None:
            usual = weights @ (own.strategy @ meaning.actions)
            share = usual + (phrase.shift or 0.0)
            if not -_EXACT <= share <= 1 + _EXACT:
                raise CounterplayError(f"They do that {usual:.1%} already.")

        play = self._play(position)
        settled = self._settled.setdefault(position.line, np.zeros(play.shape, bool))
        movable = self._allowed(position) & ~settled
        meant = movable & meaning.actions
        others = movable & ~meaning.actions
        kept = play * settled
        left = np.maximum(1 - kept.sum(axis=1), 0)
        # [hands] the least and the most that each can give to the actions.
        least = kept @ meaning.actions + left * ~others.any(axis=1) * meant.any(axis=1)
        most = kept @ meaning.actions + left * meant.any(axis=1)
        if not weights @ least - _EXACT <= share <= weights @ most + _EXACT:
            cause = "settles" if settled.any() else "forbids"
            raise CounterplayError(
                f"It cannot hold together with what another phrase {cause}, which leaves "
                f"{weights @ least:.1%} to {weights @ most:.1%} for it."
            )

        taken = least if phrase.share is not None else play @ meaning.actions
        change = share - weights @ taken
        more = phrase.share is not None or change >= 0
        weakest_first = phrase.weakest_first
        if weakest_first is None:  # the weakest are the first to give up, and the last to stop that
            weakest_first = (own.actions[meaning.actions.argmax()] in "fx") == more
        order = np.nan_to_num(own.equity).round(6) * (1 if weakest_first else -1)
        moved = _filled(most - taken if more else taken - least, weights, order, abs(change))
        wanted = np.clip(taken + (moved if more else -moved) - kept @ meaning.actions, 0, left)
        changed = kept + wanted[:, None] * _mix(play, own.values, meant)
        changed += (left - wanted)[:, None] * _mix(play, own.values, others)
        play[meaning.picked] = changed[meaning.picked]
        settled |= np.outer(meaning.picked, meaning.actions)

    def _allowed(self, position: PokerPosition) -> np.ndarray:
        """[hands of the range, actions] what no phrase forbids."""
        allowed = np.ones(position.range().strategy.shape, bool)
        for ban in self._forbidden:
            if ban.position.line == position.line:
                allowed &= ~np.outer(ban.picked, ban.actions)
        if not allowed.any(axis=1).all():
            raise CounterplayError("Together, the phrases forbid every action of some hand.")
        return allowed

    def _arriving(self, meaning: Meaning) -> Floats:
        """Lock the player's earlier moves, and give the weights of the hands that they bring."""
        position = meaning.position
        solution = poker_solution(self._strategy)
        table = solution.table

        def policy(line: HandLine) -> dict[str, Floats]:
            if line.state.player != position.player:
                return {}
            earlier = self._position(line.text)
            rows = np.zeros((len(earlier.options), len(HANDS)))
            rows[:, earlier.range().hands] = self._play(earlier).T
            return dict(zip(earlier.options, rows, strict=True))

        line = solution.read(position.line)
        start = RangesAt.at_start(table.opening, table.ranges, line.cards)
        reach = start.along(line, policy).reach[position.player]
        own = position.range()
        removal = np.divide(meaning.weights, own.reach, 1.0 * meaning.picked, where=own.reach > 0)
        return reach[own.hands] * removal

    def _play(self, position: PokerPosition) -> Floats:
        if position.line not in self._plays:
            own = position.range()
            self._plays[position.line] = _mix(own.strategy, own.values, self._allowed(position))
        return self._plays[position.line]

    def rows(self) -> Rows:
        rows: Rows = {}
        for ban in self._forbidden:
            labels = np.array(ban.position.options)[ban.actions].tolist()
            name = f"{ban.hands} {ban.position.line}".strip()
            rows.setdefault(ban.seat, {}).setdefault(name, {}).update(dict.fromkeys(labels, 0.0))
        for line, play in self._plays.items():
            position = self._position(line)
            own = position.range()
            table = rows.setdefault(position.seats[position.player or 0], {})
            ranges = poker_solution(self._strategy).table.ranges
            by_class = not own.board and treat_classes_alike(ranges)
            for hand, shares in zip(own.hands, play.round(9).tolist(), strict=True):
                name = CLASS_NAMES[CLASS_OF[hand]] if by_class else HAND_NAMES[hand]
                table[f"{name} {line}".strip()] = dict(zip(own.actions, shares, strict=True))
        return rows


def _filled(room: Floats, weights: Floats, order: Floats, amount: float) -> Floats:
    """Use up hands' room in order, until the weighted sum is `amount`. Ties share alike."""
    _, rank = np.unique(order, return_inverse=True)
    sizes = np.bincount(rank, weights * room)
    left = amount - (sizes.cumsum() - sizes)
    return room * np.clip(left / np.maximum(sizes, 1e-300), 0, 1)[rank]


def _mix(play: Floats, values: Floats, some: np.ndarray) -> Floats:
    """Scale each hand's play of `some` actions up to 1. If it has none, take the best of them."""
    total = (play * some).sum(axis=1, keepdims=True)
    worth = np.where(some, np.nan_to_num(values, nan=-1e300), -np.inf)
    best = np.eye(play.shape[1])[worth.argmax(axis=1)]
    return np.where(total > _NOISE, play * some / np.maximum(total, _NOISE), best)
