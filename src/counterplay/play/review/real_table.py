"""The table of a real hand as the keys of a spot, in the hand's own amounts."""

from collections.abc import Mapping
from fractions import Fraction
from typing import Any

from counterplay.errors import CounterplayError
from counterplay.formats.hands.played_hand import PlayedHand
from counterplay.poker.cards.notation import name_cards
from counterplay.poker.table.hand_line import HandLine
from counterplay.poker.table.hand_state import (
    FLOP,
    FOLD,
    MOST_SEATS,
    POSITIONS,
    PREFLOP,
    all_in_total,
    faces_bet,
)
from counterplay.poker.table.key_types import STREETS
from counterplay.poker.table.key_values import catching_remarks
from counterplay.poker.table.later_table import TableNow, in_other_unit, street_keys
from counterplay.poker.table.poker_table import PokerTable
from counterplay.poker.table.table_keys import menus_in

ABSENT = None  # in the seat of a small blind that nobody posts. It folds, and holds a hand to match
_HAND_THAT_FOLDS = "32o"
_OF_ONE_TABLE = ("add", "remove", "chip", "min_bet")  # these keys of menus do not carry over
_ONE_SIZE = {"bet": "50%", "raise": "3x", "cap": 2}
USUAL_MENUS: dict[str, Any] = {  # for a run that has no later betting
    "flop": _ONE_SIZE,
    "turn": {"bet": "66%", "raise": "a"},
    "river": {"bet": "66%", "raise": "a"},
}
# A sampled solve has only seconds, so its later streets only give the first its values.
_LEAN_STREETS: dict[str, Any] = {street: {"bet": "66%"} for street in STREETS} | {"buckets": 16}
LEAN_PREFLOP = _LEAN_STREETS | {
    "preflop": {"open": "2.5bb+1bb, a1000%", "raise": ["3.5x, a500%", "2.3x", "a"]},
    "all_in_threshold": "40%",
}


class RealTable:
    """A hand's seats, stacks and posts, with the rake, prizes and later menus of a run.

    Attributes:
        line: The hand at this table.
        moves: For each move of that line, its place in the hand's own; None for an `ABSENT` seat's.
    """

    def __init__(
        self, hand: PlayedHand, hero: int, like: PokerTable, menus: Mapping[str, Any] | None
    ) -> None:
        """`menus` replace those of the run after the flop."""
        self._hand = hand
        self._seats = _seats_of(hand, hero)
        self.names = POSITIONS[-len(self._seats) :]
        self.hero = self._seats.index(hero)
        self.big_blind = self._amount(hand.line.rules.big_blind)
        self._keys = self._seating() | self._terms(like)

        if menus is None:
            menus = menus_in(like.spec) if like.menus.bets_after(*like.start) else USUAL_MENUS
        rate = 1 / (like.big_blind or 1)
        menus = {key: own for key, own in menus.items() if key not in _OF_ONE_TABLE}
        self._menus = {key: menus.pop(key, None) for key in (*STREETS, "after_raise")}
        self._menus = in_other_unit(self._menus, "c", "bb", rate)
        sizing = {key: own for key, own in menus.items() if own is not None}
        with catching_remarks():
            self.table = PokerTable(self._keys | sizing | {"preflop": {"open": "a"}})
        self.line = HandLine(self.table.notation, hand.line.cards)
        self.moves: list[int | None] = []
        self._replay()

    def _amount(self, chips: float) -> float:
        return float(Fraction(chips) * self._hand.line.notation.chip)

    def _seating(self) -> dict[str, Any]:
        """All dead money counts as the big blind's ante, and so is added to their stack."""
        rules = self._hand.line.rules
        given_up = self._posts_given_up()
        present = [seat for seat in self._seats if seat is not ABSENT]
        ante = max(rules.antes)
        stacks = {s: rules.stacks[s] + rules.antes[s] - given_up.get(s, 0) for s in present}
        absent = min(stacks.values()) + ante
        dead = rules.pot + sum(given_up.values()) - sum(rules.antes[seat] for seat in present)
        dead = max(dead - ante * (ABSENT in self._seats), 0) * (rules.stacks[-1] >= rules.big_blind)
        stacks[present[-1]] += int(dead)

        posted = [0 if s is ABSENT or s in given_up else rules.blinds[s] for s in self._seats]
        straddles = posted[: min(rules.first_seat, len(posted) - 2)]
        posts = dict(list(zip(self.names, posted, strict=True))[len(straddles) : -2])
        if max([*posts.values(), posted[-2]]) > rules.big_blind or straddles != sorted(straddles):
            raise CounterplayError("A spot has straddles only from the first seat on.")
        keys = {
            "stack": [self._amount(absent if s is ABSENT else stacks[s]) for s in self._seats],
            "blinds": list(map(self._amount, [posted[-2], rules.big_blind, *straddles])),
            "ante": self._amount(ante),
            "big_blind_ante": self._amount(dead),
            "posts": {name: self._amount(chips) for name, chips in posts.items() if chips},
            "ranges": {"sb": _HAND_THAT_FOLDS} if ABSENT in self._seats else {},
            "chip": self._amount(1),
        }
        return {key: value for key, value in keys.items() if value}

    def _posts_given_up(self) -> dict[int, int]:
        """No tree has a fold where a check is free, so the post of one who folds so is dead."""
        hand = self._hand
        moves = {seat: hand.moves_of(seat)[:1] for seat in hand.late_posts}
        return {
            seat: hand.line.rules.blinds[seat]
            for seat, first in moves.items()
            for move in first
            if hand.line.actions[move] == FOLD and not faces_bet(hand.line.states[move])
            if seat != self._seats[self.hero]
        }

    def _terms(self, like: PokerTable) -> dict[str, Any]:
        scale = self.big_blind / (like.big_blind or 1)
        terms = {key: own for key, own in like.spec.items() if key in ("rake", "rake_before_flop")}
        if like.keys.rake_cap is not None:
            terms["rake_cap"] = round(float(like.keys.rake_cap) * scale, 9)
        if icm := like.keys.icm:
            others = [round(stack * scale, 9) for stack in icm.others]
            terms["icm"] = {
                "prizes": icm.prizes[: len(self._seats) + len(others)],
                "others": others,
            }
            if bounties := self._bounties(like):
                terms["icm"] |= {
                    "bounties": bounties,
                    "other_bounties": float(icm.other_bounties or 0),
                    "progressive": icm.progressive,
                }
        return terms

    def _bounties(self, like: PokerTable) -> list[float]:
        """They count if the run has some: as the file states them, or else as the run does."""
        own = like.own_bounties
        if own and (stated := self._hand.bounties):
            return [0 if seat is ABSENT else stated[seat] for seat in self._seats]
        if own and len(own) != len(self._seats):
            return [sum(own) / len(own)] * len(self._seats)
        return own

    def _replay(self) -> None:
        line = self.line
        real = self._hand.line
        for move, (state, action) in enumerate(zip(real.states, real.actions, strict=False)):
            if line.state.player >= 0 and self._seats[line.state.player] is ABSENT:
                line.take(FOLD)
                self.moves.append(None)
            if state.player in self._seats:
                if line.state.player != self._seats.index(state.player):
                    raise CounterplayError("Its seats do not act in an order that a spot can have.")
                line.take(min(action, all_in_total(line.rules, line.state)))
                self.moves.append(move)

    def street_at(self, moves: int) -> tuple[dict[str, Any], int]:
        """Give the keys of the street on which a move is made, and the count of moves before it."""
        street = self.line.states[moves].street
        before = [state.street for state in self.line.states].index(street)
        if street == PREFLOP:
            return self._keys | LEAN_PREFLOP, before
        now = TableNow(self.line.up_to(before), self.names, self.table.chip)
        lean = _LEAN_STREETS | {STREETS[street - FLOP]: _ONE_SIZE}
        keys = street_keys(self.table, now, self._menus if len(now.seats) == 2 else lean)
        return keys | {
            "board": name_cards(now.line.cards),
            "ranges": dict.fromkeys(now.left),
        }, before


def _seats_of(hand: PlayedHand, hero: int) -> list[int | None]:
    """List the hand's seats for a spot. Of too many, the first who only fold are left out."""
    line = hand.line
    seats: list[int | None] = list(range(len(hand.players)))
    if not hand.has_small_blind:
        seats.insert(-1, ABSENT)
    for state, action in zip(line.states, line.actions, strict=False):
        only_folds = action == FOLD and not state.put_in[state.player] and state.player != hero
        if only_folds and len(seats) > MOST_SEATS:
            seats.remove(state.player)
    if len(seats) > MOST_SEATS:
        raise CounterplayError(f"More than {MOST_SEATS} seats play in it.")
    return seats
