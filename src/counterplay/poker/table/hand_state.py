"""The state of one hand of no-limit or limit poker, for two to nine seats.

Tree builders, bots and matches all step this state, in Python and in kernels alike. That is why
it is a plain tuple with functions beside it, and has no methods. It knows no cards.

An action is FOLD, CALL (which is also a check), or the total for the street to bet or raise to.
Seats count from 0, in the order in which they act on the first street. Amounts are whole chips;
only a spot whose stack is no whole number of them has fractions. The rules are those of card rooms,
as docs/seats.md lists them.
"""

from collections.abc import Sequence
from typing import NamedTuple

from counterplay.jit.tuples import replaced
from counterplay.rules.helpers import helper

FOLD, CALL = -1, 0
NOBODY = -1
PREFLOP, FLOP, TURN, RIVER, OVER = range(5)
BOARD_SIZES = (0, 3, 4, 5)  # by street
POSITIONS = ("utg", "utg1", "utg2", "lj", "hj", "co", "btn", "sb", "bb")  # fewer seats are the last
MOST_SEATS = len(POSITIONS)
_LIMIT_CAP = 4  # bets on one street, counting the big blind

BySeat = tuple[int, ...]


class BettingRules(NamedTuple):
    """What is fixed before a hand begins."""

    stacks: BySeat  # after the antes, and before the blinds
    blinds: BySeat  # straddles too
    antes: BySeat  # these count towards side pots
    dead_antes: BySeat  # a big blind's ante for the whole table, which goes to the main pot
    pot: float  # all that lies there at the start beside the blinds: the antes, or a spot's pot
    big_blind: int  # 0 in a spot that starts after the flop
    limit: bool
    first_street: int
    first_seat: int  # to act on the first street
    later_first_seat: int  # and on the later ones
    least_bet: int  # where the big blind is less
    as_pokerkit: bool  # where it differs from card rooms; runs of format 3 were solved so

    @property
    def first_pot(self) -> float:
        """The pot before anyone acts, with the blinds."""
        return self.pot + sum(self.blinds)


class HandState(NamedTuple):
    """Where the betting stands."""

    street: int
    player: int  # the seat to act; NOBODY once the betting is over for good
    put_in: BySeat  # on all streets so far, without antes
    earlier: int  # what it cost to stay in on the earlier streets
    faced: int  # the highest bet on this street
    largest_raise: int  # the most that a blind, bet or raise on this street has added to it
    raises: int  # bets and raises on this street
    acted: int  # a bit for each seat that has moved on this street
    folded: int  # and for each that has folded


@helper
def heads_up(
    stack: int, pot: float, big_blind: int, limit: bool, first_street: int
) -> BettingRules:
    """Seat two players with equal stacks. With blinds, seat 0 posts the small one."""
    stacks = stack, stack
    blinds = big_blind // 2, big_blind
    none = 0, 0
    later_first_seat = 1 if big_blind else 0
    seating = stacks, blinds, none, none, pot, big_blind, limit, first_street, 0, later_first_seat
    return BettingRules(*seating, 1, False)


def before_the_flop(
    stacks: Sequence[int],
    blinds: Sequence[int],
    ante: int = 0,
    big_blind_ante: int = 0,
    limit: bool = False,
    as_pokerkit: bool = False,
) -> BettingRules:
    """Seat a table whose last two seats post the blinds. Any more are its first seats' straddles.

    A short stack pays its own ante first, then its blind, and last the big blind's ante.
    """
    seats = len(stacks)
    small, big, *straddle = blinds
    antes = [min(ante, stack) for stack in stacks]
    spare = stacks[-1] - antes[-1] - (0 if as_pokerkit else big)
    dead_antes = [0] * (seats - 1) + [min(big_blind_ante, max(spare, 0))]
    left = [
        stack - paid - dead for stack, paid, dead in zip(stacks, antes, dead_antes, strict=True)
    ]
    owed = [*straddle, *[0] * (seats - 2 - len(straddle)), small, big]
    return BettingRules(
        stacks=tuple(left),
        blinds=tuple(map(min, owed, left)),
        antes=tuple(antes),
        dead_antes=tuple(dead_antes),
        pot=sum(antes) + sum(dead_antes),
        big_blind=big,
        limit=limit,
        first_street=PREFLOP,
        first_seat=len(straddle),
        later_first_seat=1 if seats == 2 else seats - 2,  # heads-up, the small blind has the button
        least_bet=1,
        as_pokerkit=as_pokerkit,
    )


def after_the_flop(
    stacks: Sequence[int], pot: float, street: int, least_bet: int = 1, as_pokerkit: bool = False
) -> BettingRules:
    """Seat the players who begin a later street, in their order of action."""
    none = (0,) * len(stacks)
    return BettingRules(
        tuple(stacks), none, none, none, pot, 0, False, street, 0, 0, least_bet, as_pokerkit
    )


@helper
def first_state(rules: BettingRules) -> HandState:
    """Post the blinds. The largest counts as the first bet, and a short big blind as whole."""
    faced = 0 if rules.as_pokerkit else rules.big_blind
    for blind in rules.blinds:
        faced = max(faced, blind)

    first_bet = 0 if rules.as_pokerkit else faced
    posted = HandState(rules.first_street, NOBODY, rules.blinds, 0, faced, first_bet, 0, 0, 0)
    return _pass_the_turn(rules, posted, rules.first_seat)


@helper
def after(rules: BettingRules, state: HandState, action: int) -> HandState:
    """Make a legal move."""
    street, seat, put_in, earlier, faced, largest_raise, raises, acted, folded = state
    if action == FOLD:
        folded |= 1 << seat
    elif action == CALL:
        put_in = replaced(put_in, seat, min(earlier + faced, rules.stacks[seat]))
    else:
        put_in = replaced(put_in, seat, earlier + action)
        largest_raise = max(largest_raise, action - faced)
        faced = action
        raises += 1
    acted |= 1 << seat
    moved = HandState(street, NOBODY, put_in, earlier, faced, largest_raise, raises, acted, folded)
    return _pass_the_turn(rules, moved, seat + 1)


@helper
def _pass_the_turn(rules: BettingRules, state: HandState, start: int) -> HandState:
    """Find who acts next, from seat `start` on. If nobody does, go on to the next street."""
    street, _, put_in, earlier, faced, largest_raise, raises, acted, folded = state
    seats = len(put_in)
    in_hand = 0
    with_chips = 0
    most = 0
    for seat in range(seats):
        most = max(most, put_in[seat])
        if not folded >> seat & 1:
            in_hand += 1
            with_chips += put_in[seat] < rules.stacks[seat]
    if in_hand == 1:
        return state
    if with_chips <= 1:  # the rest of a short big blind could not be matched by anyone
        faced = most - earlier

    for step in range(seats):
        seat = (start + step) % seats
        if _can_bet(rules, state, seat):
            owes = put_in[seat] < earlier + faced
            if owes or (with_chips > 1 and not acted >> seat & 1):
                return HandState(
                    street, seat, put_in, earlier, faced, largest_raise, raises, acted, folded
                )

    street += 1
    player = NOBODY
    if street < OVER and with_chips > 1:
        player = rules.later_first_seat
        while not _can_bet(rules, state, player):
            player = (player + 1) % seats

    return HandState(street, player, put_in, earlier + faced, 0, 0, 0, 0, folded)


@helper
def _can_bet(rules: BettingRules, state: HandState, seat: int) -> bool:
    return state.folded >> seat & 1 == 0 and state.put_in[seat] < rules.stacks[seat]


@helper
def _full_raise(rules: BettingRules, state: HandState) -> int:
    """Give the least that a bet or raise must add, unless it is all in."""
    doubled = rules.limit and state.street >= TURN
    least_bet = max(2 * rules.big_blind if doubled else rules.big_blind, rules.least_bet)
    return max(state.largest_raise, least_bet)


@helper
def is_over(state: HandState) -> bool:
    """Tell whether nobody will act again."""
    return state.player == NOBODY


def seats_in_hand(state: HandState) -> list[int]:
    """List the seats that have not folded."""
    return [seat for seat in range(len(state.put_in)) if not state.folded >> seat & 1]


def is_showdown(state: HandState) -> bool:
    """Tell whether the betting is over with several players left."""
    return is_over(state) and len(state.put_in) - state.folded.bit_count() > 1


@helper
def own_bet(state: HandState) -> int:
    """Give what the player to act has put in on this street."""
    return state.put_in[state.player] - state.earlier


@helper
def faces_bet(state: HandState) -> bool:
    """Tell whether the player to act must pay to stay in. Only then may they fold."""
    return own_bet(state) < state.faced


@helper
def to_call(rules: BettingRules, state: HandState) -> int:
    """Give what a call costs the player to act."""
    level = min(state.earlier + state.faced, rules.stacks[state.player])
    return level - state.put_in[state.player]


@helper
def called_pot(rules: BettingRules, state: HandState) -> float:
    """Give the pot once the player to act has called. Sizes in per cent refer to it."""
    put_in = to_call(rules, state)
    for amount in state.put_in:
        put_in += amount
    return rules.pot + put_in


@helper
def heads_up_stake(rules: BettingRules, state: HandState) -> float:
    """Give what the loser of two loses, with half of the starting pot counted as their own."""
    return rules.pot / 2 + min(state.put_in[0], state.put_in[1])


@helper
def all_in_total(rules: BettingRules, state: HandState) -> int:
    """Give the highest total that the player to act can bet and somebody else can call."""
    deepest_other = 0
    for seat in range(len(state.put_in)):
        if seat != state.player and not state.folded >> seat & 1:
            deepest_other = max(deepest_other, rules.stacks[seat])
    return min(rules.stacks[state.player], deepest_other) - state.earlier


@helper
def can_raise(rules: BettingRules, state: HandState) -> bool:
    """Tell whether the player to act may bet or raise.

    An all-in for less than a full raise does not reopen the betting: whoever has moved already may
    raise again only if they face at least that much in all.
    """
    capped = rules.limit and state.raises + (state.street == PREFLOP) >= _LIMIT_CAP
    has_moved = state.acted >> state.player & 1 == 1
    reopening = state.largest_raise if rules.as_pokerkit else _full_raise(rules, state)
    closed = has_moved and state.faced - own_bet(state) < reopening
    return not capped and not closed and all_in_total(rules, state) > state.faced


@helper
def raise_bounds(rules: BettingRules, state: HandState) -> tuple[int, int]:
    """Give the least and the greatest total to raise to, where `can_raise`."""
    behind = rules.stacks[state.player] - state.earlier
    least = min(state.faced + _full_raise(rules, state), behind)
    return least, least if rules.limit else behind


def passive_actions(state: HandState) -> tuple[int, ...]:
    """List the actions that are no raise."""
    return (FOLD, CALL) if faces_bet(state) else (CALL,)


@helper
def callers_of(state: HandState) -> int:
    """Count the seats that have called the highest bet, or have limped."""
    matching = 0
    for seat in range(len(state.put_in)):
        moved = state.acted >> seat & 1 and not state.folded >> seat & 1
        matching += 1 if moved and state.put_in[seat] == state.earlier + state.faced else 0
    return matching - (1 if state.raises else 0)
