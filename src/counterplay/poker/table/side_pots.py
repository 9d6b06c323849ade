"""Who gets which chips at the end of a hand. It runs in Python and in kernels alike."""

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
def _best_hands(rules: BettingRules, state: HandState, strengths: PerSeat, level: int) -> int:
    """Give a bit for each of the best hands among those that have staked more than `level`."""
    winners = 0
    best = -1
    for seat in range(len(state.put_in)):
        if not state.folded >> seat & 1 and _stake(rules, state, seat) > level:
            if strengths[seat] > best:
                best = strengths[seat]
                winners = 0
            if strengths[seat] == best:
                winners |= 1 << seat
    return winners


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

    winners = _best_hands(rules, state, strengths, -1)
    while winners:
        level = 2**62
        for seat in seats:
            if winners >> seat & 1:
                level = min(level, _stake(rules, state, seat))
        next_winners = _best_hands(rules, state, strengths, level)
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
    seats = range(len(state.put_in))
    taken = rules.pot
    while True:
        winners = 0
        best = -1
        level = taken
        for seat in seats:
            if not state.folded >> seat & 1 and claims[seat] > taken and strengths[seat] >= best:
                ties = strengths[seat] == best
                winners = winners * ties | 1 << seat
                level = min(level, claims[seat]) if ties else claims[seat]
                best = strengths[seat]
        if not winners:
            return
        _split(rules, level - taken, winners, won)
        taken = level


def payoffs(rules: BettingRules, state: HandState, strengths: Sequence[int]) -> list[float]:
    """Give each seat's net winnings."""
    net = [-float(paid_by(rules, state, seat)) for seat in range(len(state.put_in))]
    share_out(rules, state, strengths, net)
    return net
