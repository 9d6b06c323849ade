"""A poker table at the end of a line, as one player sees it."""

from collections.abc import Sequence
from itertools import pairwise

from counterplay.play.drills.drill import PastMove, PokerScene
from counterplay.poker.cards.notation import HAND_NAMES, name_cards
from counterplay.poker.table.hand_line import HandLine
from counterplay.poker.table.hand_state import (
    BOARD_SIZES,
    RIVER,
    can_raise,
    is_over,
    raise_bounds,
    seats_in_hand,
    to_call,
)
from counterplay.poker.table.line_in_words import line_in_words


def amount_of(line: HandLine, chips: float) -> float:
    """Give whole chips in the game's own units."""
    return float(chips * line.notation.chip)


def poker_scene(
    line: HandLine, names: Sequence[str], shown: dict[int, int], over: bool, any_bet: bool = False
) -> PokerScene:
    """Describe the table, with the hands that are `shown` by seat."""
    rules = line.rules
    state = line.state
    left = seats_in_hand(state)
    street = RIVER if over and len(left) > 1 else state.street
    bounds = None
    if any_bet and not over and can_raise(rules, state):
        least, most = raise_bounds(rules, state)
        bounds = amount_of(line, least), amount_of(line, most)
    return PokerScene(
        board=name_cards(line.cards[: BOARD_SIZES[street]]),
        pot=amount_of(line, rules.pot + sum(state.put_in)),
        stacks=[amount_of(line, a - b) for a, b in zip(rules.stacks, state.put_in, strict=True)],
        to_call=0.0 if over else amount_of(line, to_call(rules, state)),
        folded=[seat for seat in range(len(rules.stacks)) if seat not in left],
        hands={seat: HAND_NAMES[hand] for seat, hand in sorted(shown.items())},
        moves=past_moves(line),
        story=line_in_words(line, names),
        any_raise=bounds,
    )


def past_moves(line: HandLine) -> list[PastMove]:
    """List the moves of a line with their seats, and the cards between them."""
    moves = []
    for action, (state, later) in zip(line.actions, pairwise(line.states), strict=True):
        moves.append(PastMove(state.player, line.notation.label(state, action)))
        if later.street > state.street and not is_over(later):
            dealt = line.cards[BOARD_SIZES[state.street] : BOARD_SIZES[later.street]]
            moves.append(PastMove(None, name_cards(dealt)))
    return moves
