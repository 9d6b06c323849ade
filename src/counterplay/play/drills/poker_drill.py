"""What drills with playing cards share: dealing, the table, and reading a typed move."""

import random
from abc import abstractmethod

import numpy as np

from counterplay.errors import CounterplayError
from counterplay.jit.kernels import Floats
from counterplay.play.drills.drill import (
    NO_SUCH_HISTORY,
    Drill,
    OfferedMove,
    Path,
    Scene,
    meant_label,
)
from counterplay.play.drills.poker_scenes import amount_of, poker_scene
from counterplay.play.grades import Grade
from counterplay.poker.cards.hand_ranks import strengths
from counterplay.poker.cards.notation import HAND_NAMES, HANDS, HOLDS
from counterplay.poker.hand_line import HandLine
from counterplay.poker.hand_state import after, is_over, seats_in_hand
from counterplay.poker.line_words import split_line

_MOST_TRIES = 100_000
_ALL_IN = "push", "shove", "jam"
_LETTERS = "f folds, x checks, c calls, b bets, r raises, and a is all that anyone can call."


class PokerDrill(Drill):
    """A path is each seat's hand, the five cards of the board, and the actions after the start."""

    any_bet = False  # a person may bet what the menu lacks

    def __init__(self, start: HandLine, names: list[str]) -> None:
        if is_over(start.state):
            raise CounterplayError(f"Nobody acts after {start.text}.")
        self._start = start
        self._notation = start.notation
        self.names = names
        stacks = start.rules.stacks
        put_in = start.state.put_in
        self.seats = [seat for seat in seats_in_hand(start.state) if put_in[seat] < stacks[seat]]

    @abstractmethod
    def _ranges(self) -> Floats:
        """[seats, 1326] give the hands that come to the start."""

    @abstractmethod
    def _play(self, line: HandLine) -> dict[str, Floats]:
        """Give each action's probability for every hand; none once the betting is over."""

    @abstractmethod
    def _grade(self, line: HandLine, hand: int, action: str) -> Grade:
        """Grade an action at the end of a line."""

    @abstractmethod
    def _winnings(self, line: HandLine, strengths: list[int], seat: int) -> float:
        """Give what a seat has won at the end of a line."""

    def _options(self, line: HandLine) -> list[str]:
        """List the actions on offer; none at the end."""
        return [] if is_over(line.state) else list(self._play(line))

    def deal(self, rng: random.Random) -> Path:
        known = self._start.cards
        cumulative = (self._ranges() * ~HOLDS[known].any(axis=0)).cumsum(axis=1)
        if cumulative[:, -1].all():
            for _ in range(_MOST_TRIES):
                hands = [
                    int(own.searchsorted(rng.random() * own[-1], "right")) for own in cumulative
                ]
                out = {*known, *HANDS[hands].ravel().tolist()}
                if len(out) == len(known) + 2 * len(hands):
                    deck = [card for card in range(52) if card not in out]
                    return [*hands, *known, *rng.sample(deck, 5 - len(known))]
        raise CounterplayError(f"No hands come to {self._start.text or 'the start'}.")

    def _follow(self, path: Path) -> tuple[list[int], HandLine]:
        """Give the hands and the line of a path, which may come from outside."""
        seats = len(self.names)
        hands = path[:seats]
        board = path[seats : seats + 5]
        known = self._start.cards
        in_range = all(0 <= hand < len(HANDS) for hand in hands) and set(board) <= set(range(52))
        cards = {*board, *HANDS[hands].ravel().tolist()} if in_range else set()
        if len(cards) != 2 * seats + 5 or board[: len(known)] != known:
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
            elif len(options) > 1 or self.any_bet:
                break
            line.take(self._notation.checked_action(line.state, options[0]))
        return [*path, *line.actions[before:]]

    def scene(self, path: Path, seat: int) -> Scene:
        hands, line = self._follow(path)
        sees = f"{HAND_NAMES[hands[seat]]} {line.text}".strip()
        if options := self._options(line):
            offered = [OfferedMove(label, self._cost(line, label)) for label in options]
            table = poker_scene(line, {seat: hands[seat]}, False, self.any_bet)
            return Scene(sees, offered, table=table)

        left = seats_in_hand(line.state)
        shown = {each: hands[each] for each in (seat, *(left if len(left) > 1 else ()))}
        payoff = self._winnings(line, strengths(line.cards, np.array(hands)).tolist(), seat)
        return Scene(sees, payoff=payoff, table=poker_scene(line, shown, over=True))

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
        if self.any_bet:
            action = self._notation.checked_action(line.state, word)
        elif action is None or self._notation.label(line.state, action) not in options:
            raise CounterplayError(f"That is not one of them. {_LETTERS}")
        label = self._notation.label(line.state, action)
        return [*path, action], self._grade(line, hands[line.state.player], label)
