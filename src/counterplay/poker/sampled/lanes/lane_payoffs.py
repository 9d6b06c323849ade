"""Pay all of the learner's lanes at the end of a hand. Values include the lanes' weights."""

import numpy as np

from counterplay.jit.kernels import Singles, inline
from counterplay.jit.machine import bit_length, count_bits
from counterplay.jit.pointers import flat
from counterplay.jit.vector import if_positive, load, splat_like, store
from counterplay.poker.cards.all_in_odds import EQUITY, ODDS_ROWS, TIES
from counterplay.poker.cards.notation import CLASS_OF, HANDS
from counterplay.poker.cards.strength import CLASS_COLUMNS
from counterplay.poker.sampled.lanes.lane_cards import VECTOR
from counterplay.poker.sampled.lanes.lane_deals import Dealer, need_strengths
from counterplay.poker.sampled.lanes.seat_tree import SeatShape
from counterplay.poker.table.hand_state import MOST_SEATS, PREFLOP
from counterplay.poker.table.payouts import Payouts, payoffs_at


@inline
def pay_alike(dealer: Dealer, payoff: float, values: Singles) -> None:
    """Pay every lane the same."""
    for at in range(0, len(dealer.weights), VECTOR):
        store(values, at, splat_like(payoff, values) * load(dealer.weights, at))


@inline
def pay(dealer: Dealer, payouts: Payouts, end: SeatShape, room: Singles, values: Singles) -> None:
    """Pay every lane at an ending. `room` has a number for each seat."""
    learner = dealer.deal[0].learner
    in_hand = ~np.int64(end.folded) & (1 << MOST_SEATS) - 1
    rivals = in_hand & ~(1 << learner)
    # For two before the flop, one board would be mostly noise.
    by_odds = len(dealer.odds) > 0 and end.street == PREFLOP and count_bits(in_hand) == 2
    if count_bits(in_hand) == 1:
        pay_alike(dealer, payoffs_at(payouts, end.first, learner, 1, 0).by_standing[0], values)
    elif by_odds and rivals == in_hand:
        pay_alike(dealer, _onlookers_payoff(dealer, payouts, end, rivals), values)
    elif by_odds:
        payoffs = payoffs_at(payouts, end.first, learner, 3, 0)
        _pay_equity(dealer, bit_length(rivals) - 1, payoffs.by_standing, values)
    else:
        need_strengths(dealer)
        count, order = _put_in_order(dealer, rivals, room)
        if rivals == in_hand:  # a hand that has folded has no standing
            count = 0
        payoffs = payoffs_at(payouts, end.first, learner, 2 * count + 1, order)
        _pay_showdown(dealer, room, count, payoffs.by_standing, values)


@inline
def _put_in_order(dealer: Dealer, rivals: int, levels: Singles) -> tuple[int, int]:
    """List the rivals' different strengths, rising. Count them, and give each rival's place."""
    strength = dealer.deal[0].strength
    count = 0
    order = 0
    while rivals:
        weakest = np.float32(np.inf)
        for seat in range(dealer.seats):
            if rivals >> seat & 1:
                weakest = min(weakest, strength[seat])
        for seat in range(dealer.seats):
            if rivals >> seat & 1 and strength[seat] == weakest:
                rivals ^= 1 << seat
                order |= count << 3 * seat
        levels[count] = weakest
        count += 1
    return count, order


@inline
def _pay_showdown(
    dealer: Dealer, levels: Singles, count: int, by_standing: Singles, values: Singles
) -> None:
    for at in range(0, len(dealer.weights), VECTOR):
        own = load(dealer.strengths, at)
        payoff = splat_like(by_standing[0], values)
        for place in range(count):
            level = splat_like(levels[place], values)
            tied = splat_like(by_standing[2 * place + 1], values)
            above = splat_like(by_standing[2 * place + 2], values)
            payoff = if_positive(own - level, above, if_positive(level - own, payoff, tied))
        store(values, at, payoff * load(dealer.weights, at))


@inline
def _pay_equity(dealer: Dealer, rival: int, by_standing: Singles, values: Singles) -> None:
    """Pay the learner's all-in against one rival before the flop by its odds."""
    deal = dealer.deal[0]
    odds = flat(dealer.odds, CLASS_OF[deal.hand[rival]] * ODDS_ROWS * CLASS_COLUMNS)
    dead = 0
    for seat in range(dealer.seats):
        if seat != rival and seat != deal.learner:
            for card in HANDS[deal.hand[seat]]:
                deal.dead_rows[dead] = (card >> 2) * CLASS_COLUMNS
                dead += 1

    lost = splat_like(by_standing[0], values)
    stake = splat_like(by_standing[2] - by_standing[0], values)
    for_a_tie = splat_like(by_standing[1] - (by_standing[0] + by_standing[2]) / 2, values)
    per_card = splat_like(1 / (52 - 2 * dealer.seats), values)
    for at in range(0, CLASS_COLUMNS, VECTOR):
        effects = splat_like(0, values)
        for row in deal.dead_rows[:dead]:
            effects += load(odds, row + at)
        equity = load(odds, EQUITY * CLASS_COLUMNS + at) + effects * per_card
        payoff = lost + stake * equity + for_a_tie * load(odds, TIES * CLASS_COLUMNS + at)
        store(values, at, payoff * load(dealer.weights, at))


@inline
def _onlookers_payoff(dealer: Dealer, payouts: Payouts, end: SeatShape, rivals: int) -> float:
    """Give what an all-in of two others before the flop is worth to the learner, in a tournament.

    It matters so little that dead cards are left out.
    """
    deal = dealer.deal[0]
    first = bit_length(rivals) - 1
    second = bit_length(rivals ^ 1 << first) - 1
    start = CLASS_OF[deal.hand[second]] * ODDS_ROWS * CLASS_COLUMNS + CLASS_OF[deal.hand[first]]
    tie = dealer.odds[start + TIES * CLASS_COLUMNS]
    win = dealer.odds[start + EQUITY * CLASS_COLUMNS] - tie / 2
    if_first = payoffs_at(payouts, end.first, deal.learner, 1, 1 << 3 * first).by_standing[0]
    if_tied = payoffs_at(payouts, end.first, deal.learner, 1, 0).by_standing[0]
    if_second = payoffs_at(payouts, end.first, deal.learner, 1, 1 << 3 * second).by_standing[0]
    return win * if_first + tie * if_tied + (1 - win - tie) * if_second
