"""One value for any game of hold'em: who sits where, with what, and what each may do."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from fractions import Fraction
from functools import cache
from typing import Any

from counterplay.errors import CounterplayError, unknown
from counterplay.forms.public.betting_tree import MOST_PLAYERS
from counterplay.poker.cards.notation import CARD_NAMES, name_cards, parse_cards
from counterplay.poker.table.bounties import NO_BOUNTIES, Bounties
from counterplay.poker.table.hand_line import HandLine, simplest
from counterplay.poker.table.hand_state import (
    FLOP,
    BettingRules,
    HandState,
    after,
    after_the_flop,
    before_the_flop,
    heads_up,
    is_over,
)
from counterplay.poker.table.key_types import STREETS
from counterplay.poker.table.key_values import SpotKeyError, at_key, catching_remarks, plain_data
from counterplay.poker.table.line_words import ANY_CARD
from counterplay.poker.table.menus import Menus
from counterplay.poker.table.seats import Seats
from counterplay.poker.table.sizing import Sizing
from counterplay.poker.table.table_keys import (
    PostflopKeys,
    PreflopKeys,
    TableKeys,
    bounties_of,
    check_keys,
    claims_of,
    in_order_of_action,
    posts_of,
    ranges_of,
    seats_of,
)
from counterplay.text import shorten

_CHIPS = [Fraction(1, parts) for parts in (1, 100, 1000, 10_000, 1_000_000)]
_MOST_CHIPS = 10**12


class PokerTable:
    """What the keys of a spot describe, however it is then solved.

    The rules count in `chip`. All else is in the spot's own amounts.

    Attributes:
        opening: The line of the key `start`, where play begins.
        ranges: [seats, 1326] the hands there.
        claims: How many chips of the first pot each seat can win. One that is all in may have less.
    """

    def __init__(self, spec: Mapping[str, Any], limit: bool = False, in_floats: bool = False):
        """`limit` and `in_floats` are for `holdem`, whose bots size their bets in kernels."""
        spec = in_order_of_action(spec)
        self.keys = keys = check_keys(spec)
        self.spec: dict[str, Any] = plain_data(spec)
        self.seats = seats_of(keys)
        self.names = self.seats.names
        self.stacks = keys.stack * (len(self.names) // len(keys.stack))
        self.board = keys.board if isinstance(keys, PostflopKeys) else []
        self.is_heads_up_spot = len(self.names) == 2 and bool(self.board)
        self.can_be_exact = len(self.names) <= MOST_PLAYERS and bool(self.board)

        self.own_bounties = bounties_of(keys, self.seats)
        self.bounties = NO_BOUNTIES
        if icm := keys.icm:
            self.bounties = Bounties.of(
                self.own_bounties, float(icm.other_bounties or 0), icm.progressive
            )

        claims = claims_of(keys, self.seats, self.stacks)
        self.chip, rules = _chip_and_rules(keys, self.seats, self.stacks, list(claims.values()))
        self.claims = [
            float(claims[seat] / self.chip if seat in claims else rules.pot)
            for seat in range(len(self.names))
        ]
        self.rules = rules._replace(limit=limit)
        self.menus = Menus(keys, self.seats, Sizing(keys, self.rules, self.chip, in_floats))
        with at_key("start"):
            self.opening = HandLine(self.menus.notation, self.board).read(keys.start)
        if self.opening.actions and is_over(self.opening.state):
            raise SpotKeyError(("start",), f"Nobody acts after {self.opening.text}.")
        self.notation = replace(self.menus.notation, opening=tuple(self.opening.words()))
        self.start = self.opening.state, self.menus.past_of(self.opening)
        self.cards = self.opening.cards
        self.ranges = ranges_of(keys, self.seats, self.cards)

    def __reduce__(self) -> tuple[object, ...]:
        return _table_again, (self.spec, self.rules.limit, self.menus.sizing.in_floats)

    @property
    def big_blind(self) -> float | None:
        """In a spot that follows a run before the flop, that is `min_bet`."""
        return float(self.rules.big_blind * self.chip or self.keys.min_bet or 0) or None

    def pot(self, state: HandState) -> float:
        """Give the pot, with the bets of the street."""
        return float((self.rules.pot + sum(state.put_in)) * self.chip)

    def behind(self, state: HandState) -> tuple[float, ...]:
        """Give what each seat has left."""
        paid = zip(self.stacks, self.rules.antes, self.rules.dead_antes, state.put_in, strict=True)
        return tuple(float(stack - sum(chips) * self.chip) for stack, *chips in paid)

    def read(self, line: str, board: str = "") -> HandLine:
        """Follow a user's line by the rules. `board` is the whole board, or the cards to come."""
        cards = parse_cards(board)
        for known in (self.board, self.cards[len(self.board) :]):
            if set(cards[: len(known)]) == set(known):
                del cards[: len(known)]
        hand = self.opening.up_to(len(self.opening.actions))
        return hand.read(" ".join(self.notation.words(line)), name_cards(cards))

    def options(self, line: HandLine) -> dict[str, int]:
        """Give the actions on the menu at the end of a line, by their labels."""
        if is_over(line.state):
            return {}
        actions = self.menus.actions(line.state, self.menus.past_of(line))
        return {self.notation.label(line.state, action): action for action in actions}

    def check_on_the_menu(self, line: HandLine) -> None:
        """Refuse a line with a move that the tree lacks."""
        for count in range(len(self.opening.actions), len(line.actions)):
            before = line.up_to(count)
            label = self.notation.label(before.state, line.actions[count])
            if label not in (options := self.options(before)):
                where = f"After {shorten(before.text)}" if count else "At the start"
                raise CounterplayError(f"{where}: {unknown('action', label, options)}")

    def check_line(self, line: str) -> None:
        """Refuse a line that the tree lacks. In it, `*` stands for any card."""
        words = self.notation.words(line)
        free = [name for card, name in enumerate(CARD_NAMES) if card not in self.cards]
        unnamed = (name for name in free if name not in words)
        words = [next(unnamed, word) if word == ANY_CARD else word for word in words]
        self.check_on_the_menu(self.read(" ".join([*self.notation.opening, *words])))

    def lines(self, last_street: int, goes_on: str = "") -> Iterator[str]:
        """Give every line to the end of a street, without cards. `goes_on` marks one that does."""
        moves = cache(self.menus.moves)
        pending = [(*self.start, " ".join(self.notation.opening))]
        while pending:
            state, past, line = pending.pop()
            if is_over(state) or state.street > last_street:
                yield f"{line} {'' if is_over(state) else goes_on}".strip()
                continue
            for action, later in reversed(moves(state, past).items()):
                label = self.notation.label(state, action)
                pending.append((after(self.rules, state, action), later, f"{line} {label}"))

    def remarks(self) -> list[str]:
        """Once the tree is grown, refuse an edit that had no place, and list what to warn of."""
        remarks = dict(self.menus.sizing.remarks)
        for edit in self.start[1].edits:
            if edit in self.menus.edits.used:
                continue
            missing = "does not lead to a decision" if edit.key == "add" else "is not in the tree"
            problem = f"The line {shorten(' '.join(edit.line))!r} {missing}."
            # With a start, an edit may have been meant for a part of the tree that is left out.
            if not self.opening.actions:
                raise SpotKeyError((edit.key,), problem)
            remarks.setdefault("unused", f"{edit.key}: {problem}")
        now = STREETS[len(self.board) - 3] if self.board else None
        if now and now not in self.spec:
            past = self.spec.keys() & STREETS[: STREETS.index(now)]
            if past:
                remarks["over"] = f"The {min(past)} has sizes but is over, and the {now} has none."
        return list(remarks.values())


def _table_again(*arguments: Any) -> PokerTable:
    with catching_remarks():
        return PokerTable(*arguments)


def _chip_and_rules(
    keys: PreflopKeys | PostflopKeys, seats: Seats, stacks: list[Fraction], claims: list[Fraction]
) -> tuple[Fraction, BettingRules]:
    as_pokerkit = keys.rules == "pokerkit"
    if isinstance(keys, PreflopKeys):
        if len(keys.blinds) > len(stacks):
            raise SpotKeyError(("blinds",), "Each straddle needs a seat beside the blinds.")
        if not all(stacks):
            raise SpotKeyError(("stack",), "Every stack must be above 0.")
        antes = keys.ante or Fraction(), keys.big_blind_ante or Fraction()
        posts = posts_of(keys, seats)
        chip = _whole_chip(keys, [*stacks, *keys.blinds, *antes, *posts.values()])
        stack, blinds, (ante, big_blind_ante) = (
            [int(amount / chip) for amount in amounts] for amounts in (stacks, keys.blinds, antes)
        )
        rules = before_the_flop(stack, blinds, ante, big_blind_ante, as_pokerkit=as_pokerkit)
        posted = list(rules.blinds)
        for seat, amount in posts.items():
            posted[seat] = min(int(amount / chip), rules.stacks[seat])
        return chip, rules._replace(blinds=tuple(posted))

    street = FLOP + len(keys.board) - 3
    if len(stacks) == 2:  # there are no side pots, so amounts need not be whole chips
        whole = all(amount.denominator == 1 for amount in (keys.pot, *stacks))
        chip = keys.chip or (Fraction(1) if whole else Fraction(1, 100))
        effective = simplest(min(stacks) / chip)
        return chip, after_the_flop([effective] * 2, keys.pot / chip, street)  # type: ignore[arg-type]

    if sum(map(bool, stacks)) < 2:
        raise SpotKeyError(("stack",), "Two stacks must be above 0, or nobody has a decision.")
    chip = _whole_chip(keys, [*stacks, keys.pot, *claims])
    least_bet = 1 if as_pokerkit else max(math.ceil((keys.min_bet or 0) / chip), 1)
    stack = [int(amount / chip) for amount in stacks]
    return chip, after_the_flop(stack, int(keys.pot / chip), street, least_bet, as_pokerkit)


def _whole_chip(keys: TableKeys, amounts: list[Fraction]) -> Fraction:
    """Give the spot's own chip, or the largest usual one of which all amounts are multiples."""
    for chip in [keys.chip] if keys.chip else _CHIPS:
        if not any(amount % chip for amount in amounts) and max(amounts) / chip <= _MOST_CHIPS:
            return chip
    raise SpotKeyError(
        ("chip",) if keys.chip else (),
        "The stacks, blinds, antes and pot must be whole numbers of the smallest chip, and at most "
        f"{_MOST_CHIPS:.0e} of them. Round them, or set `chip`.",
    )


def match_rules(name: str, table: PokerTable) -> BettingRules:
    """Give the rules by which two bots play the game called `name`, with equal stacks."""
    rules = table.rules
    keys = table.keys
    stack = min(table.stacks) if table.board else min(rules.stacks)
    is_plain = not (table.opening.actions or keys.icm or (keys.rake and keys.rake_cap != 0))
    if len(table.names) > 2 or not is_plain or stack % 1 or stack <= rules.big_blind:
        raise CounterplayError(
            "Hands are played by two seats, for whole chips and from the start of a street, "
            f"without rake or ICM, so not in {name}."
        )
    pot = table.pot(table.opening.state) if table.board else float(rules.pot)
    return heads_up(int(stack), pot, rules.big_blind, rules.limit, rules.first_street)._replace(
        blinds=rules.blinds
    )
