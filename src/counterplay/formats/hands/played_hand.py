"""A hand that was played, replayed from PokerKit's record on our own state of a hand."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import Any, NamedTuple

from counterplay.errors import CounterplayError
from counterplay.poker.cards.notation import HAND_OF, name_cards, parse_cards
from counterplay.poker.table.hand_line import HandLine, PokerNotation
from counterplay.poker.table.hand_state import (
    CALL,
    FOLD,
    MOST_SEATS,
    POSITIONS,
    BettingRules,
    all_in_total,
    before_the_flop,
    is_over,
)
from counterplay.text import shorten

_MOST_CHIPS = 10**12
_LEAST_CHIPS = 50  # in a big blind, so that a solve's own sizes need little rounding


class Skipped(NamedTuple):
    """A file, a hand or a part of one that is left out, and why."""

    hand: str
    reason: str
    source: str


@dataclass(frozen=True)
class PlayedHand:
    """Seats count in the order of action before the flop. Amounts are whole chips."""

    name: str
    source: str
    players: list[str]
    numbers: list[str]  # p1, p2 and so on, as PHH has the seats
    line: HandLine
    holes: dict[int, int]  # by seat, the hands that are known
    dealt_to: list[int]  # the seats whose cards were known from the start

    @property
    def positions(self) -> tuple[str, ...]:
        """The names of the seats."""
        return POSITIONS[-len(self.players) :]

    def moves_of(self, seat: int) -> list[int]:
        """Give the places of a seat's moves in the line."""
        return [n for n, state in enumerate(self.line.states[:-1]) if state.player == seat]


def replayed(history: Any, name: str, source: str, players: Sequence[str]) -> PlayedHand:
    """Check a `pokerkit.HandHistory` move by move. Nothing is repaired."""
    if history.variant != "NT":
        raise CounterplayError("It is not no-limit Texas hold'em.")
    count = len(history.starting_stacks)
    if not 2 <= count <= MOST_SEATS or len(players) != count:
        raise CounterplayError(f"It must have 2 to {MOST_SEATS} players, each with a stack.")
    numbers = [f"p{place + 1}" for place in _in_order_of_action(count)]
    actions = [words for action in history.actions if (words := action.partition("#")[0].split())]
    bets = [words[2] for words in actions if words[1:2] == ["cbr"]]
    chip = _chip_of(history.blinds_or_straddles, [*history.starting_stacks, *history.antes, *bets])
    line = HandLine(PokerNotation(_rules_of(history, chip), chip))

    holes = {}
    dealt_to = []
    for words in actions:
        match words:
            case ["d", "db", cards]:
                line.cards = parse_cards(name_cards(line.cards) + cards)
            case ["d", "dh", player, cards] | [player, "sm", cards] if player in numbers:
                if "?" not in cards and len(cards) == 4:
                    holes[numbers.index(player)] = parse_cards(cards)
                    if words[0] == "d":
                        dealt_to.append(numbers.index(player))
            case [player, "sm"]:
                pass
            case [player, "f" | "cc"] | [player, "cbr", _] if player in numbers:
                _move(line, numbers.index(player), words)
            case _:
                raise CounterplayError(f"Cannot read the action {shorten(' '.join(words), 60)!r}.")
    parse_cards("".join(map(name_cards, [line.cards, *holes.values()])))  # no card comes twice
    if len(line.cards) > 5:
        raise CounterplayError("It has more than one board.")
    hands = {seat: int(HAND_OF[tuple(cards)]) for seat, cards in holes.items()}
    names = [str(players[place]) for place in _in_order_of_action(count)]
    return PlayedHand(name, source, names, numbers, line, hands, dealt_to)


def _in_order_of_action(count: int) -> Iterator[int]:
    """PHH begins with the seat after the button, which heads-up is the big blind."""
    yield from (1, 0) if count == 2 else (*range(2, count), 0, 1)


def _amount(written: object) -> Fraction:
    amount = Decimal(str(written))
    if not amount.is_finite():
        raise CounterplayError("Its stacks are not known.")
    if amount and not -9 < amount.adjusted() < 15:
        raise CounterplayError("An amount is too large or too small.")
    return Fraction(amount)


def _chip_of(blinds: list[object], others: list[object]) -> Fraction:
    exact = list(map(_amount, [*blinds, *others]))
    chip = Fraction(1, math.lcm(*(amount.denominator for amount in exact)))
    while 0 < max(exact[:2]) / chip < _LEAST_CHIPS:
        chip /= 10
    if max(exact) / chip > _MOST_CHIPS:
        raise CounterplayError("An amount is too large or too small.")
    return chip


def _rules_of(history: Any, chip: Fraction) -> BettingRules:
    stacks, antes, posted = (
        [int(_amount(amount) / chip) for amount in amounts]
        for amounts in (history.starting_stacks, history.antes, history.blinds_or_straddles)
    )
    if not len(stacks) == len(antes) == len(posted) or min(stacks) <= 0 or min(antes) < 0:
        raise CounterplayError("Each player must have a stack, an ante and a blind, or 0 for none.")
    blinds = posted[:3] if any(posted[2:3]) else posted[:2]
    if any(posted[3:]) or min(posted) < 0:
        raise CounterplayError("A player posts a blind out of turn, or straddles again.")
    if blinds != sorted(blinds) or not blinds[1]:
        raise CounterplayError("The blinds are not a small and a big one.")

    stacks = [stacks[place] for place in _in_order_of_action(len(stacks))]
    if len(stacks) > 2:  # heads-up, PHH lists these from the small blind on
        antes = [antes[place] for place in _in_order_of_action(len(stacks))]
    if not any(antes[:-1]):
        return before_the_flop(stacks, blinds, big_blind_ante=antes[-1])
    if any(paid < min(max(antes), stack) for paid, stack in zip(antes, stacks, strict=True)):
        raise CounterplayError("The players pay different antes.")
    return before_the_flop(stacks, blinds, max(antes))


def _move(line: HandLine, seat: int, words: list[str]) -> None:
    state = line.state
    if is_over(state) and words[1] == "cc":  # a check when all others are all in
        return
    if seat != state.player or line.waiting:
        raise CounterplayError(f"After {line.text or 'the deal'}, a move or a card is missing.")
    if words[1] != "cbr":
        line.take(FOLD if words[1] == "f" else CALL)
    elif all_in_total(line.rules, state) <= state.faced:  # nobody could call any more
        line.take(CALL)
    else:
        line.read(f"r{Decimal(words[2]):f}")
