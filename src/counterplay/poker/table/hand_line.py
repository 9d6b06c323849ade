"""Follow a line of poker through the state of the hand, and print it.

Every command reads lines here. In print, x checks, f folds, c calls, and b50, r250 and a900 bet,
raise and go all-in to that total for the street.
"""

import copy
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction

from counterplay.errors import CounterplayError
from counterplay.model.line_notation import Notation
from counterplay.poker.cards.notation import CARD_NAMES, name_cards, parse_cards
from counterplay.poker.table.hand_state import (
    BOARD_SIZES,
    CALL,
    FOLD,
    BettingRules,
    HandState,
    after,
    all_in_total,
    can_raise,
    faces_bet,
    first_state,
    is_over,
    is_showdown,
    own_bet,
    passive_actions,
    raise_bounds,
)
from counterplay.poker.table.line_words import ACTION, ANY_CARD, HAND_TOTAL, is_card, split_line
from counterplay.poker.table.sizes import (
    ALL_CHIPS,
    ALL_IN,
    CHIPS,
    Amount,
    Size,
    parse_size,
    sized_raise,
)
from counterplay.text import shorten


def simplest(amount: Fraction) -> Amount:
    """Give a whole number as an int, which is far quicker than a Fraction."""
    return amount.numerator if amount.denominator == 1 else amount


@dataclass(frozen=True)
class PokerNotation(Notation):
    """How the actions of one game are written."""

    rules: BettingRules
    chip: Fraction | int = 1  # the rules count in these, and users in whole units
    opening: tuple[str, ...] = ()  # the words with which every line of the game begins
    total_of: Callable[[HandState, Size], int] | None = None  # if not by the usual rounding

    def label(self, state: HandState, action: int) -> str:
        """Print an action."""
        if action == FOLD:
            return "f"
        if action == CALL:
            return "c" if faces_bet(state) else "x"
        all_in = action >= all_in_total(self.rules, state)
        letter = "a" if all_in else "r" if state.faced else "b"
        total = action * self.chip
        return f"{letter}{Decimal(total.numerator) / total.denominator:f}"

    def action_of(self, state: HandState, word: str) -> int | None:
        """Give the action that a word of `split_line` means, or None if that is not legal."""
        if is_over(state) or not ACTION.fullmatch(word):
            return None
        if word == "f":
            return FOLD if faces_bet(state) else None
        if word in ("x", "c"):  # the ACPC and PioSOLVER write c for a check too
            return None if word == "x" and faces_bet(state) else CALL
        if word[0] == HAND_TOTAL:
            return self._putting_in(state, self._chips(word[1:]) - state.earlier)
        return self._raise(state, word)

    def _chips(self, amount: str) -> Amount:
        return simplest(Fraction(amount) / self.chip)

    def _putting_in(self, state: HandState, total: int) -> int | None:
        if total == state.faced:
            return CALL
        return FOLD if total == own_bet(state) else self._legal_total(state, total)

    def _raise(self, state: HandState, word: str) -> int | None:
        rules = self.rules
        if not can_raise(rules, state):
            short_of_chips = rules.stacks[state.player] <= state.earlier + state.faced
            return CALL if word == "a" and short_of_chips and len(rules.stacks) > 2 else None
        letter = word[0]
        amount = word[1:]
        if not amount:
            least, most = raise_bounds(rules, state)
            return sized_raise(rules, state, *ALL_IN) if letter == "a" or least == most else None
        if amount[-1] in "%xb":
            with suppress(CounterplayError):
                size = parse_size(amount, raising=state.faced > 0)
                return (
                    self.total_of(state, size)
                    if self.total_of
                    else sized_raise(rules, state, *size)
                )
            return None
        total = self._legal_total(state, self._chips(amount))
        return total if letter != "a" or total == all_in_total(rules, state) else None

    def _legal_total(self, state: HandState, total: int) -> int | None:
        """Whatever nobody can call would only come back, so it is left off."""
        all_in = all_in_total(self.rules, state)
        least, most = raise_bounds(self.rules, state)
        legal = can_raise(self.rules, state) and min(least, all_in) <= total <= most
        return min(total, all_in) if legal else None

    def checked_action(self, state: HandState, word: str) -> int:
        """Give the action that a word means, or raise an error that lists the legal ones."""
        if is_over(state):
            raise CounterplayError("the hand is over.")
        if (action := self.action_of(state, word)) is not None:
            return action
        legal = [self.label(state, action) for action in passive_actions(state)]
        if can_raise(self.rules, state):
            ends = (sized_raise(self.rules, state, chips, CHIPS) for chips in (0, ALL_CHIPS))
            legal.append(" to ".join(dict.fromkeys(self.label(state, end) for end in ends)))
        raise CounterplayError(
            f"{shorten(word, 40)!r} is not legal here. The choices are: {', '.join(legal)}."
        )

    def words(self, line: str) -> list[str]:
        """Spell a user's line as the game's tree does, from the tree's root on.

        From a word that is not legal on, all stay as they are, for the tree to refuse with its
        own choices.
        """
        words = split_line(line)
        state = first_state(self.rules)
        for place, word in enumerate(words):
            if not is_card(word):
                if (action := self.action_of(state, word)) is None:
                    break
                words[place] = self.label(state, action)
                state = after(self.rules, state, action)
        return self.without_opening(words)

    def without_opening(self, words: Sequence[str]) -> list[str]:
        """Take the opening off a line. The line may leave out its cards, or be empty."""
        rest = list(words)
        if rest:
            for word in self.opening:
                if rest and (
                    rest[0].lower() == word.lower() or (rest[0] == ANY_CARD and is_card(word))
                ):
                    del rest[0]
                elif not is_card(word):
                    raise CounterplayError(
                        f"Every line of this spot begins with {' '.join(self.opening)}."
                    )
        return rest


class HandLine:
    """One hand so far: its actions, the state before each, and the board as far as it is known."""

    def __init__(self, notation: PokerNotation, cards: Sequence[int] = ()) -> None:
        self.notation = notation
        self.rules = notation.rules
        self.cards = list(cards)
        self.states = [first_state(self.rules)]
        self.actions: list[int] = []

    @property
    def state(self) -> HandState:
        """The latest state."""
        return self.states[-1]

    @property
    def waiting(self) -> bool:
        """Whether a card must come before the next action."""
        return not is_over(self.state) and len(self.cards) < BOARD_SIZES[self.state.street]

    @property
    def board(self) -> list[int]:
        """The cards that the players have seen."""
        return self.cards if is_over(self.state) else self.cards[: BOARD_SIZES[self.state.street]]

    def take(self, action: int) -> None:
        """Make a legal move."""
        self.actions.append(action)
        self.states.append(after(self.rules, self.state, action))

    def up_to(self, moves: int) -> "HandLine":
        """Give the line of the first moves, with the cards that had been seen by then."""
        part = copy.copy(self)
        part.actions = self.actions[:moves]
        part.states = self.states[: moves + 1]
        part.cards = list(part.board)
        return part

    def then(self, action: int) -> "HandLine":
        """Give the line after one more legal move."""
        later = self.up_to(len(self.actions))
        later.take(action)
        return later

    def read(self, line: str, board: str = "") -> "HandLine":
        """Follow a user's line. Its cards may stand in it, or in `board`."""
        to_come = [CARD_NAMES[card] for card in parse_cards(board)]
        for word in [*split_line(line), None]:
            while self.waiting and to_come:
                self._read_word(to_come.pop(0))
            if word is not None:
                self._read_word(word)
        return self

    def _read_word(self, word: str) -> None:
        try:
            runs_out = is_showdown(self.state) and len(self.cards) < 5 and word in CARD_NAMES
            if not self.waiting and not runs_out:
                self.take(self.notation.checked_action(self.state, word))
            elif word in CARD_NAMES:
                self.cards = parse_cards(name_cards(self.cards) + word)
            else:
                raise CounterplayError(f"a new card must come where {shorten(word, 40)!r} stands.")
        except CounterplayError as error:
            place = f"After {shorten(self.text)}" if self.actions else "At the start"
            raise CounterplayError(f"{place}: {error}") from None

    @property
    def text(self) -> str:
        """The line in print."""
        return " ".join(self.words())

    def words(self) -> Iterator[str]:
        """Give each action, and the cards of each new street."""
        shown = BOARD_SIZES[self.rules.first_street]
        for state, action, following in zip(
            self.states, self.actions, self.states[1:], strict=False
        ):
            yield self.notation.label(state, action)
            if following.street > state.street and not is_over(following):
                size = BOARD_SIZES[following.street]
                yield from (CARD_NAMES[card] for card in self.cards[shown:size])
                shown = size
