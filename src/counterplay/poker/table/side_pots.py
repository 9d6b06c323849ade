"""Who gets which chips at the end of a hand. It runs in Python and in kernels alike."""

import math
from collections.abc import Sequence
from typing import Any

from counterplay.poker.table.hand_state import BettingRules, HandState
from counterplay.rules.helpers import helper

PerSeat = Any  # a list in Python, and an array in a kernel


@helper
def paid_by(rules: BettingRules, state: HandState, seat: int) -> int:
    """Give all that a seat has put in, with its antes."""
    return _stake(rules, state, seat) + rules.dead_antes[seat]


@helper
def _stake(rules: BettingRules, state: HandState, seat: int) -> int:
    """Give the most that a seat can win from each other."""
    return state.put_in[seat] + rules.antes[seat]


@helper
def uncalled_bet(rules: BettingRules, state: HandState, seat: int) -> int:
    """Give the chips that come back to a seat because nobody has matched them."""
    matched = 0
    for other in range(len(state.put_in)):
        if other != seat:
            matched = max(matched, _stake(rules, state, other))
    return 0 if state.folded >> seat & 1 else max(_stake(rules, state, seat) - matched, 0)


@helper
def _best_hands(state: HandState, strengths: PerSeat, rivals: int) -> int:
    """Give a bit for each of the best hands that have a bit in `rivals`, and have not folded."""
    winners = 0
    best = -1
    for seat in range(len(state.put_in)):
        if (rivals & ~state.folded) >> seat & 1:
            if strengths[seat] > best:
                best = strengths[seat]
                winners = 0
            if strengths[seat] == best:
                winners |= 1 << seat
    return winners


@helper
def _staking_over(rules: BettingRules, state: HandState, level: int) -> int:
    """Give a bit for each seat that has staked more than `level`."""
    seats = 0
    for seat in range(len(state.put_in)):
        seats |= (_stake(rules, state, seat) > level) << seat
    return seats


@helper
def _claiming_over(state: HandState, claims: PerSeat, level: float) -> int:
    """Give a bit for each seat that can win more than `level` of a spot's first pot."""
    seats = 0
    for seat in range(len(state.put_in)):
        seats |= (claims[seat] > level) << seat
    return seats


@helper
def _split(rules: BettingRules, amount: float, winners: int, won: PerSeat) -> None:
    """Share a pot evenly. A real odd chip would make values hang on the size of a chip."""
    seats = len(rules.stacks)
    count = 0
    for seat in range(seats):
        count += winners >> seat & 1
    odd = amount % count if rules.as_pokerkit else 0  # for the first winner after the button
    share = (amount - odd) / count
    for step in range(seats):
        seat = (rules.later_first_seat + step) % seats
        if winners >> seat & 1:
            won[seat] += share + odd
            odd = 0


@helper
def share_out(rules: BettingRules, state: HandState, strengths: PerSeat, won: PerSeat) -> None:
    """Add to `won` what each seat takes from the main pot and the side pots.

    The best hands share all chips up to the smallest stake among them. What lies above that goes
    in the same way to the best of those who have staked more.
    """
    seats = range(len(state.put_in))
    taken = -int(rules.pot)  # what lay in the pot beside the antes goes to the main pot
    for seat in seats:
        taken += rules.antes[seat]

    winners = _best_hands(state, strengths, _staking_over(rules, state, -1))
    while winners:
        level = 2**62
        for seat in seats:
            if winners >> seat & 1:
                level = min(level, _stake(rules, state, seat))
        next_winners = _best_hands(state, strengths, _staking_over(rules, state, level))
        up_to_here = 0
        for seat in seats:
            # A blind can fold to a shorter all-in, and the last pot gets what it leaves behind.
            stake = _stake(rules, state, seat)
            up_to_here += min(stake, level) if next_winners else stake
        _split(rules, up_to_here - taken, winners, won)
        taken = up_to_here
        winners = next_winners


@helper
def share_first_side_pots(
    rules: BettingRules, state: HandState, claims: PerSeat, strengths: PerSeat, won: PerSeat
) -> None:
    """Add to `won` what lay above the main pot at the start of a spot that has seats all in.

    `claims` say how much of all that lay there each seat can win. The main pot is `rules.pot`.
    """
    taken = rules.pot
    winners = _best_hands(state, strengths, _claiming_over(state, claims, taken))
    while winners:
        level = math.inf
        for seat in range(len(state.put_in)):
            if winners >> seat & 1:
                level = min(level, claims[seat])
        _split(rules, level - taken, winners, won)
        taken = level
        winners = _best_hands(state, strengths, _claiming_over(state, claims, taken))


@helper
def last_pots_winners(
    rules: BettingRules, state: HandState, claims: PerSeat, strengths: PerSeat, loser: int
) -> int:
    """Give a bit for each winner of the last pot that a seat is in. Amounts are whole chips."""
    staking = _staking_over(rules, state, _stake(rules, state, loser) - 1)
    return _best_hands(state, strengths, staking & _claiming_over(state, claims, claims[loser] - 1))


def payoffs(rules: BettingRules, state: HandState, strengths: Sequence[int]) -> list[float]:
    """Give each seat's net winnings."""
    net = [-float(paid_by(rules, state, seat)) for seat in range(len(state.put_in))]
    share_out(rules, state, strengths, net)
    return net
