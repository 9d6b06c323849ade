"""A drill on any solution of hold'em: dealing, the table, reading a typed move, and its grade."""

import random
from contextlib import suppress
from functools import cached_property, lru_cache

import numpy as np

from counterplay.errors import CounterplayError
from counterplay.jit.kernels import Floats
from counterplay.model.position import known
from counterplay.play.bots.holdem_bot import HoldemBot
from counterplay.play.drills.drill import (
    NO_SUCH_HISTORY,
    Drill,
    OfferedMove,
    Path,
    Scene,
    meant_label,
)
from counterplay.play.drills.poker_scenes import amount_of, poker_scene
from counterplay.play.grades import Grade, grade
from counterplay.poker.cards.hand_ranks import strengths
from counterplay.poker.cards.notation import HAND_NAMES, HANDS
from counterplay.poker.reading.ranges_along import Play, RangesAt
from counterplay.poker.reading.solution import PokerSolution
from counterplay.poker.table.hand_line import HandLine
from counterplay.poker.table.hand_state import after, is_over, seats_in_hand
from counterplay.poker.table.line_words import split_line

_MOST_TRIES = 100_000
_POSITIONS_KEPT = 64
_ALL_IN = "push", "shove", "jam"
_LETTERS = "f folds, x checks, c calls, b bets, r raises, and a is all that anyone can call."


class PokerDrill(Drill):
    """A path is each seat's hand, the five cards of the board, and the actions after the start."""

    def __init__(
        self, solution: PokerSolution, trained: bool, line: str, bot: HoldemBot | None = None
    ) -> None:
        """A `bot` plays in the solution's place, and lets the person bet what the menu lacks."""
        table = solution.table
        self._solution = solution
        self._trained = trained
        self._bot = bot
        self._notation = table.notation
        self._start = start = table.read(line) if bot else solution.read(line)
        self._position = lru_cache(_POSITIONS_KEPT)(solution.position)
        if is_over(start.state) or not (start.waiting or self._options(start)):
            raise CounterplayError(f"Nobody acts after {start.text}.")

        self.names = list(table.names)
        stacks = start.rules.stacks
        put_in = start.state.put_in
        self.seats = [seat for seat in seats_in_hand(start.state) if put_in[seat] < stacks[seat]]
        self.unit = solution.form.traits.unit
        self.big_blind = table.big_blind and table.big_blind * solution.form.chip_worth
        if table.board and not table.keys.icm:
            self.stake = float(table.rules.pot * table.chip) / len(self.names)

    @cached_property
    def _ranges(self) -> Floats:
        """[seats, 1326] the hands that come to the start."""
        if self._bot is None:
            return self._solution.ranges(self._start).reach
        table = self._solution.table
        start = RangesAt.at_start(table.opening, table.ranges, self._start.cards)
        return start.along(self._start, self._play).supposed

    def _play(self, line: HandLine) -> Play:
        """Give each action's probability for every hand."""
        seen = line.up_to(len(line.actions))
        return self._bot.play_after(seen) if self._bot else self._solution.play(seen)

    def _options(self, line: HandLine) -> list[str]:
        """List the actions on offer; none at the end."""
        if self._bot or is_over(line.state):
            return list(self._solution.table.options(line))
        return list(self._play(line))

    def _has_values(self, line: HandLine) -> bool:
        """Tell whether the solution's values are those of the play that the person meets."""
        with suppress(CounterplayError):
            self._solution.table.check_on_the_menu(line)
            return not (self._bot and self._bot.resolves) and bool(self._solution.policy(line))
        return False

    def seat_named(self, typed: str) -> int:
        return self._solution.table.seats.number(typed)

    def prepare(self, path: Path) -> None:
        line = self._follow(path)[1]
        if self._has_values(line := line.up_to(len(line.actions))):
            self._position(line.text)

    def _grade(self, line: HandLine, hand: int, action: str) -> Grade:
        if not self._has_values(line := line.up_to(len(line.actions))):
            shares = {label: float(row[hand]) for label, row in self._play(line).items()}
            return grade(action, shares, dict.fromkeys(shares))
        position = self._position(line.text)
        own = position.range()
        if hand not in own.hands:
            raise CounterplayError(NO_SUCH_HISTORY)
        (at,) = np.flatnonzero(own.hands == hand)
        shares = dict(zip(own.actions, own.strategy[at].tolist(), strict=True))
        here = (own.values[at] - own.given_up).tolist()
        values = dict(zip(own.actions, map(known, here), strict=True))
        status = position.status if self._trained else "unsolved"
        return grade(action, shares, values, status, self._solution.errors(position).item(hand))

    def deal(self, rng: random.Random) -> Path:
        board = self._start.cards
        cumulative = self._ranges.cumsum(axis=1)
        if cumulative[:, -1].all():
            for _ in range(_MOST_TRIES):
                hands = [
                    int(own.searchsorted(rng.random() * own[-1], "right")) for own in cumulative
                ]
                out = {*board, *HANDS[hands].ravel().tolist()}
                if len(out) == len(board) + 2 * len(hands):
                    deck = [card for card in range(52) if card not in out]
                    return [*hands, *board, *rng.sample(deck, 5 - len(board))]
        raise CounterplayError(f"No hands come to {self._start.text or 'the start'}.")

    def _follow(self, path: Path) -> tuple[list[int], HandLine]:
        """Give the hands and the line of a path, which may come from outside."""
        seats = len(self.names)
        hands = path[:seats]
        board = path[seats : seats + 5]
        shown = self._start.cards
        in_range = all(0 <= hand < len(HANDS) for hand in hands) and set(board) <= set(range(52))
        cards = {*board, *HANDS[hands].ravel().tolist()} if in_range else set()
        if len(cards) != 2 * seats + 5 or board[: len(shown)] != shown:
            raise CounterplayError(NO_SUCH_HISTORY)
        line = HandLine(self._notation, board)
        for action in [*self._start.actions, *path[seats + 5 :]]:
            label = None if is_over(line.state) else self._notation.label(line.state, action)
            if label is None or self._notation.action_of(line.state, label) != action:
                raise CounterplayError(NO_SUCH_HISTORY)
            line.take(action)
        return hands, line

    def play_on(self, path: Path, seat: int, rng: random.Random) -> Path:
        hands, line = self._follow(path)
        before = len(line.actions)
        while options := self._options(line):
            if line.state.player != seat:
                play = self._play(line)
                shares = [row[hands[line.state.player]] for row in play.values()]
                options = rng.choices(list(play), shares if any(shares) else None)
            elif len(options) > 1 or self._bot:
                break
            line.take(self._notation.checked_action(line.state, options[0]))
        return [*path, *line.actions[before:]]

    def scene(self, path: Path, seat: int) -> Scene:
        hands, line = self._follow(path)
        sees = f"{HAND_NAMES[hands[seat]]} {line.text}".strip()
        if options := self._options(line):
            offered = [OfferedMove(label, self._cost(line, label)) for label in options]
            table = poker_scene(line, self.names, {seat: hands[seat]}, False, bool(self._bot))
            return Scene(sees, offered, table=table)

        left = seats_in_hand(line.state)
        shown = {each: hands[each] for each in (seat, *(left if len(left) > 1 else ()))}
        payoff = self._solution.form.winnings(
            line.state, strengths(line.cards, np.array(hands)).tolist(), seat
        )
        return Scene(sees, payoff=payoff, table=poker_scene(line, self.names, shown, over=True))

    def _cost(self, line: HandLine, label: str) -> float:
        state = line.state
        later = after(line.rules, state, self._notation.checked_action(state, label))
        return amount_of(line, later.put_in[state.player] - state.put_in[state.player])

    def take(self, path: Path, typed: str) -> tuple[Path, Grade]:
        hands, line = self._follow(path)
        if not (options := self._options(line)):
            raise CounterplayError(NO_SUCH_HISTORY)
        word = "a" if typed.strip().lower() in _ALL_IN else " ".join(split_line(typed))
        if self._notation.action_of(line.state, word) is None:
            word = meant_label(options, word) or word
        action = self._notation.action_of(line.state, word)
        if self._bot:
            action = self._notation.checked_action(line.state, word)
            if action % 1:
                raise CounterplayError("A bet is a whole number of chips.")
        elif action is None or self._notation.label(line.state, action) not in options:
            raise CounterplayError(f"That is not one of them. {_LETTERS}")
        label = self._notation.label(line.state, action)
        return [*path, action], self._grade(line, hands[line.state.player], label)
