"""Build a heads-up spot's betting from its menus and edits. Amounts are counted in its `chip`."""

import warnings
from dataclasses import replace
from fractions import Fraction
from functools import cache
from typing import NamedTuple

from counterplay.errors import CounterplayError, CounterplayWarning
from counterplay.forms.public.nodes import Choice, Deal, End, Node
from counterplay.poker.hand_line import HandLine, PokerNotation, simplest
from counterplay.poker.hand_state import (
    CALL,
    FLOP,
    HandState,
    after_the_flop,
    can_raise,
    faces_bet,
    is_over,
    passive_actions,
)
from counterplay.poker.menus import even_end, folder_of, grow
from counterplay.poker.spots.key_values import SpotKeyError
from counterplay.poker.spots.payouts import HeadsUpPayouts
from counterplay.poker.spots.sizing import Sizing
from counterplay.poker.spots.spot_keys import STREETS, AllInWithin, SpotKeys, StreetKeys
from counterplay.text import shorten

_REMOVALS_OF_ALL = (("remove", "b"), ("remove", "r"))


class Edit(NamedTuple):
    """One line of the keys `add` and `remove`."""

    key: str
    line: tuple[str, ...]


class Past(NamedTuple):
    """What sizes depend on beside the state. Only what is used is kept, so that nodes merge."""

    oop_called: bool = False  # to close the street before
    raised: bool = False  # on any street
    depth: int = 0  # the actions so far, while there are `edits`
    edits: tuple[Edit, ...] = ()  # those whose lines lead here


class SpotBuilder:
    """A spot's rules, notation and payouts, and the tree that its keys describe."""

    def __init__(self, keys: SpotKeys) -> None:
        self.keys = keys
        self.payouts = HeadsUpPayouts(keys)
        whole = all(amount.denominator == 1 for amount in (keys.pot, *keys.stack))
        self.chip = keys.chip or (Fraction(1) if whole else Fraction(1, 100))
        stack = simplest(min(keys.stack) / self.chip)
        street = FLOP + len(keys.board) - 3
        self.rules = after_the_flop([stack, stack], keys.pot / self.chip, street)  # type: ignore[arg-type]
        self._sizing = Sizing(keys, self.rules, self.chip)
        self.notation = PokerNotation(self.rules, self.chip, total_of=self._sizing.total_of)

        streets = [getattr(keys, name) or StreetKeys.model_validate({}) for name in STREETS]
        self._seats = [[street.seat(player) for player in (0, 1)] for street in streets]
        self._donks = any(seats[0].donk is not None for seats in self._seats)
        edits = [Edit(key, line) for key in ("add", "remove") for line in getattr(keys, key)]
        # A size that is added by name outlasts the removal of all bets or raises there.
        edits.sort(key=lambda edit: (edit.key, edit.line[-1]) not in _REMOVALS_OF_ALL)
        self._unused = dict.fromkeys(edits)

        opening = self._read_start()
        self.notation = replace(self.notation, opening=tuple(opening.words()))
        self.cards = opening.cards
        self.first = opening.state
        self._past = Past(edits=tuple(self._unused))
        for state, action in zip(opening.states, opening.actions, strict=False):
            self._past = self._remember(state, self._past, action)

    def _read_start(self) -> HandLine:
        try:
            line = HandLine(self.notation, self.keys.board).read(self.keys.start)
        except CounterplayError as error:
            raise SpotKeyError(("start",), str(error)) from None
        if line.actions and is_over(line.state):
            raise SpotKeyError(("start",), f"Nobody acts after {line.text}.")
        return line

    def build(self) -> Node:
        """Grow the tree, check that every edit has found its place, and give the root."""
        root = self._grow()
        remarks = self._sizing.remarks
        for edit in self._past.edits:
            if edit in self._unused:
                missing = (
                    "does not lead to a decision" if edit.key == "add" else "is not in the tree"
                )
                problem = f"The line {shorten(' '.join(edit.line))!r} {missing}."
                # With a start, an edit may have been meant for a part of the tree that is left out.
                if not self.notation.opening:
                    raise SpotKeyError((edit.key,), problem)
                remarks.setdefault("unused", f"{edit.key}: {problem}")
        if len(self.cards) + _most_deals(root) < 5:
            raise SpotKeyError(
                ("remove",), "These lines leave no way to the river: every hand ends in a fold."
            )
        for remark in remarks.values():
            warnings.warn(remark, CounterplayWarning, stacklevel=4)
        return root

    def _grow(self) -> Node:
        dealt = FLOP + len(self.cards) - 3
        return grow(self.rules, (self.first, self._past), dealt, self._moves, cache(self._end))[0]

    def _end(self, state: HandState) -> End:
        if self.payouts.even:
            return even_end(self.rules, state, self.chip)
        return self.payouts.end(min(state.put_in) * self.chip, folder_of(state))

    def _moves(self, state: HandState, past: Past) -> dict[str, tuple[int, Past]]:
        return {
            self.notation.label(state, action): (action, self._remember(state, past, action))
            for action in sorted(self._actions(state, past))
        }

    def _actions(self, state: HandState, past: Past) -> set[int]:
        actions = {*passive_actions(state), *self._raises(state, past)}
        for edit in past.edits:
            if len(edit.line) == past.depth + 1:
                actions = self._edited(state, actions, edit)
        return actions

    def _raises(self, state: HandState, past: Past) -> list[int]:
        seat = self._seats[state.street - FLOP][state.player]
        if not can_raise(self.rules, state) or (state.raises == 2 and seat.three_bet is False):
            return []
        donks = past.oop_called and seat.donk is not None
        sizes = (seat.raises if state.faced else seat.donk if donks else seat.bet) or []
        later = self.keys.after_raise if past.raised else None
        instead = None if later is None else later.raises if state.faced else later.bet
        if sizes and instead is not None:
            sizes = [*instead, *(size for size in sizes if isinstance(size, AllInWithin))]
        return self._sizing.raises(state, sizes, seat.cap)

    def _edited(self, state: HandState, actions: set[int], edit: Edit) -> set[int]:
        line = shorten(" ".join(edit.line))
        word = edit.line[-1]
        if edit.key == "remove":
            changed = {action for action in actions if not self._means(word, state, action)}
            if not changed:
                raise SpotKeyError(("remove",), f"Without {line!r}, nothing is left to do there.")
        else:
            try:
                changed = actions | {self.notation.checked_action(state, word)}
            except CounterplayError as error:
                if {"b", "r"} & set(edit.line[:-1]):  # it may fit after another of those sizes
                    return actions
                raise SpotKeyError(("add",), f"In {line!r}, {error}") from None
        if changed != actions or edit.key == "add":
            self._unused.pop(edit, None)
        return changed

    def _means(self, word: str, state: HandState, action: int) -> bool:
        """Tell whether a word of an edit covers an action. A bare b or r covers every size."""
        if word in ("b", "r"):
            return action > CALL and (word == "r") == (state.faced > 0)
        return self.notation.action_of(state, word) == action

    def _remember(self, state: HandState, past: Past, action: int) -> Past:
        edits = tuple(
            edit
            for edit in past.edits
            if len(edit.line) > past.depth + 1 and self._means(edit.line[past.depth], state, action)
        )
        called = self._donks and action == CALL and state.player == 0 and faces_bet(state)
        raised = past.raised or bool(self.keys.after_raise and action > CALL and state.faced)
        return Past(called, raised, past.depth + 1 if edits else 0, edits)


def _most_deals(root: Node) -> int:
    """Count the cards that come along the longest line."""

    @cache
    def deals(node: Node) -> int:
        if isinstance(node, Choice):
            return max(map(deals, node.actions.values()))
        return 1 + deals(node.then) if isinstance(node, Deal) else 0

    return deals(root)
