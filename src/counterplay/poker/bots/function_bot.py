"""A user's own bot: a Python function, which kernels call back."""

import ctypes
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from counterplay.errors import CounterplayError
from counterplay.jit.kernels import Floats, specialise
from counterplay.jit.pointers import address_of, call_address
from counterplay.poker.bots.answers import MOST_ACTIONS, Answer, View, fill
from counterplay.poker.cards.hand_ranks import CARD_MASKS
from counterplay.poker.cards.notation import CARD_NAMES, HAND_NAMES, HANDS, HOLDS
from counterplay.poker.table.hand_line import HandLine, PokerNotation
from counterplay.poker.table.hand_state import (
    CALL,
    HandState,
    called_pot,
    can_raise,
    raise_bounds,
    to_call,
)
from counterplay.poker.table.line_words import split_line
from counterplay.text import shorten


@dataclass(frozen=True)
class PublicState:
    """What a bot is asked about. Amounts are in chips, and raises are totals for the street."""

    player: int
    round: int  # 1 before the flop, to 4 on the river
    board: tuple[str, ...]
    line: str  # the actions and cards so far, like "r300 c Qs 7h 2d x"
    pot: float
    to_call: int
    min_raise: int | None  # None if no raise is legal
    max_raise: int | None
    hands: ClassVar[tuple[str, ...]] = tuple(HAND_NAMES)  # the order of the probabilities


class Callback(NamedTuple):
    """A bot that is a Python function, as kernels see it."""

    address: int


@specialise(fill, Callback)
def _fill(bot: Callback, _view: View, state: HandState, _answer: Answer) -> None:
    call_address(bot.address, address_of(state))


class FunctionBot:
    """Calls a user's function for a kernel, on the one `view` and `answer` that they share."""

    def __init__(
        self, function: Callable[[PublicState], object], view: View, answer: Answer
    ) -> None:
        self._function = function
        self._view = view
        self._answer = answer
        self.failure: BaseException | None = None  # nothing can be raised through a kernel
        self._entry = ctypes.CFUNCTYPE(ctypes.c_double, ctypes.c_void_p)(self._called)
        self.compiled = Callback(ctypes.cast(self._entry, ctypes.c_void_p).value or 0)

    def _called(self, _state: int) -> float:
        rows = {CALL: np.ones(len(HANDS))}  # after a failure, the hands in progress are called down
        try:
            rows = rows if self.failure else self._ask()
        except BaseException as error:
            self.failure = error
        self._answer.rows[0] = len(rows)
        for row, (action, probabilities) in enumerate(rows.items()):
            self._answer.actions[row] = action
            self._answer.probabilities[row] = probabilities
        return 0.0

    def _ask(self) -> dict[int, Floats]:
        rules, boards, moves = self._view
        dealt = np.diff(boards, prepend=0)[:, None] & CARD_MASKS[::-1]
        line = HandLine(PokerNotation(rules), (51 - np.nonzero(dealt)[1]).tolist())
        for action in moves[1 : 1 + moves[0]].tolist():
            line.take(action)
        return checked_answer(self._function, line)


def checked_answer(function: Callable[[PublicState], object], line: HandLine) -> dict[int, Floats]:
    """Ask a function about the decision at the end of a line, and give each action's row."""
    given = function(public_state(line))
    try:
        return _checked(given, line)
    except CounterplayError as error:
        place = f"after {line.text}" if line.text else "at the start"
        raise CounterplayError(f"The bot's answer {place}: {error}") from None


def public_state(line: HandLine) -> PublicState:
    """Describe the decision at the end of a line, as a bot is asked about it."""
    rules = line.rules
    state = line.state
    least, most = raise_bounds(rules, state) if can_raise(rules, state) else (None, None)
    return PublicState(
        player=state.player,
        round=state.street + 1,
        board=tuple(CARD_NAMES[card] for card in line.board),
        line=line.text,
        pot=called_pot(rules, state) - to_call(rules, state),
        to_call=to_call(rules, state),
        min_raise=least,
        max_raise=most,
    )


def _checked(given: object, line: HandLine) -> dict[int, Floats]:
    if not isinstance(given, Mapping) or not 0 < len(given) <= MOST_ACTIONS:
        raise CounterplayError(
            f"it must map 1 to {MOST_ACTIONS} actions to probabilities, like "
            f"{{'call': 1}}, not {shorten(repr(given), 80)}."
        )
    rows: dict[int, Floats] = {}
    blocked = HOLDS[line.board].any(axis=0)  # hands that cannot be held may get anything
    for word, probabilities in given.items():
        try:
            row = np.where(
                blocked, 0.0, np.broadcast_to(np.asarray(probabilities, float), len(HANDS))
            )
        except (TypeError, ValueError):
            raise CounterplayError(
                f"{word!r} needs one probability, or one for each of 1,326 hands."
            ) from None
        if not (row >= 0).all():
            hand = int((row >= 0).argmin())
            raise CounterplayError(
                f"{HAND_NAMES[hand]} plays {word!r} with probability {row[hand]}."
            )
        if row.any():
            action = line.notation.checked_action(line.state, " ".join(split_line(str(word))))
            rows[action] = rows.get(action, 0) + row
    total = np.asarray(sum(rows.values(), blocked.astype(float)))
    if not (whole := np.abs(total - 1) <= 1e-5).all():
        hand = int(whole.argmin())
        raise CounterplayError(
            f"the probabilities of {HAND_NAMES[hand]} sum to {total[hand]:.6g}, not to 1."
        )
    return rows
