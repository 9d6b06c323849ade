"""Deal the board and the others' hands, and give the learner a hand in every lane.

A lane that stands for a class gets one of its hands that the deal leaves, weighted by how many it
leaves. So the sum over lanes has the same expectation as that over all the learner's hands, and
folded cards count. Hands, buckets and strengths are looked up only once a walk needs them.
"""

from itertools import product
from typing import NamedTuple

import numpy as np

from counterplay.jit.arrays import aligned_zeros
from counterplay.jit.kernels import Floats, Integers, Record, Records, Singles, inline, record
from counterplay.jit.machine import count_bits, prefetch
from counterplay.jit.random import combine, uniform
from counterplay.poker.bucketing.buckets import BucketTable, Bytes, Columns, levels_on
from counterplay.poker.cards.all_in_odds import all_in_odds
from counterplay.poker.cards.hand_ranks import CARD_MASKS, HAND_MASKS, mask_of, ranks_in
from counterplay.poker.cards.notation import CLASS_NAMES, CLASS_OF, CLASS_RANKS, HAND_OF, HANDS
from counterplay.poker.cards.rank_tables import RankTables, plain_row, rank_tables
from counterplay.poker.sampled.lanes.lane_cards import LaneCards
from counterplay.poker.table.hand_state import BOARD_SIZES, MOST_SEATS, OVER, RIVER

_MOST_TRIES = 10_000
_GUIDES = 2048
_HAS_HANDS, _HAS_STRENGTHS = 1 << OVER, 2 << OVER  # the lower bits are for each street's buckets

DEAL = record(
    random=np.uint64,
    for_board=np.uint64,  # a stream of its own, so that an iteration's walks mostly share a board
    ticket=float,  # for the next hand
    learner=np.int64,
    used=np.int64,  # a mask of all cards that are out
    ready=np.int64,  # what has been looked up
    hand=(np.int64, MOST_SEATS),
    board=(np.int64, 5),
    free_suits=(np.uint8, 16),  # a bit for each, by rank
    column=(np.int64, (OVER, MOST_SEATS)),  # of the tables: a seat's bucket on each later street
    dead_rows=(np.int64, 2 * MOST_SEATS),  # room, for the odds of an all-in
    strength=(np.float32, MOST_SEATS),
    padding=(np.uint8, 128),  # keeps two threads' deals off one cache line
)
Dealt = Record  # DEAL


def _suit_tables() -> tuple[Bytes, Bytes]:
    """Count and list the pairs of suits that a kind of class has left.

    Both go by the kind, the free suits of the higher rank, and those of the lower.
    """
    counts = np.zeros((3, 16, 16), np.uint8)
    pairs = np.zeros((3, 16, 16, 16), np.uint8)
    for high, low in product(range(4), repeat=2):
        free = np.outer(np.arange(16) >> high & 1, np.arange(16) >> low & 1) > 0
        for kind in np.flatnonzero([high > low, high == low, high != low]):
            pairs[kind, free, counts[kind, free]] = 4 * high + low
            counts[kind, free] += 1
    return counts.ravel(), pairs.ravel()


_COUNTS, _SUIT_PAIRS = _suit_tables()
_KINDS = np.array([["", "s", "o"].index(name[2:]) << 8 for name in CLASS_NAMES], np.uint16)
_HIGH, _LOW = np.ascontiguousarray(CLASS_RANKS.T, np.uint8)
_SUITS = np.arange(16)
_CLASS_HANDS = HAND_OF[4 * _HIGH[:, None] + _SUITS // 4, 4 * _LOW[:, None] + _SUITS % 4]
_CLASS_HANDS = np.maximum(_CLASS_HANDS, 0).astype(np.uint16)
_CLASS_OF = CLASS_OF.astype(np.uint8)
_NO_NUMBERS = np.zeros(0, np.int64)
_NO_BYTES = np.zeros((0, 0), np.uint8)
_NO_BUCKETS = BucketTable(
    _NO_NUMBERS, _NO_NUMBERS, _NO_BYTES, _NO_BYTES, _NO_NUMBERS, np.zeros((0, 0))
)


class Dealer(NamedTuple):
    """What one thread deals from, and its latest deal."""

    seats: int
    known: Integers  # the cards that are on the board already
    by_class: bool
    holds_any: np.ndarray  # [seats] whether all hands are equally likely
    cumulative: Floats  # [seats, 1326] the ranges
    guide: Integers  # [seats, _GUIDES] where in `cumulative` a search may start
    lane_of: Integers  # [seats, 1326]
    lane_counts: Integers  # [seats]
    lane_hands: Columns  # [seats, width]
    lane_weights: Singles  # [seats, width] of one hand in the range
    bucket_table: BucketTable
    ranks: RankTables
    odds: Singles  # `all_in_odds`, or none if all-ins see real boards

    deal: Records  # [1] DEAL
    hands: Columns  # [width]
    weights: Singles  # [width]
    buckets: Bytes  # [streets, width]
    strengths: Singles  # [width]


def new_dealer(
    cards: LaneCards, ranges: Floats, buckets: BucketTable | None, at_equity: bool
) -> Dealer:
    """Make a dealer who gives the others hands from `ranges`, and the learner those of `cards`."""
    seats = len(ranges)
    possible = HAND_MASKS & mask_of(cards.board) == 0
    cumulative = np.cumsum(ranges, axis=1)
    cumulative /= cumulative[:, -1:]
    lane_hands = np.zeros((seats, cards.width), np.uint16)
    lane_weights = np.zeros((seats, cards.width), np.float32)
    for seat, own in enumerate(cards.hands):
        lane_hands[seat, : len(own)] = own
        lane_weights[seat, : len(own)] = cards.ranges[seat, own] / cards.ranges[seat].sum()
    return Dealer(
        seats=seats,
        known=np.array(cards.board, np.int64),
        by_class=bool(cards.by_class),
        holds_any=np.ptp(ranges[:, possible], axis=1) == 0,
        cumulative=cumulative,
        guide=np.array([own.searchsorted(np.arange(_GUIDES) / _GUIDES) for own in cumulative]),
        lane_of=cards.lane_of,
        lane_counts=cards.counts,
        lane_hands=lane_hands,
        lane_weights=lane_weights,
        bucket_table=buckets or _NO_BUCKETS,
        ranks=rank_tables(),
        odds=all_in_odds() if at_equity and cards.by_class else np.zeros(0, np.float32),
        deal=np.zeros(1, DEAL),
        hands=aligned_zeros(cards.width, np.uint16),
        weights=aligned_zeros(cards.width, np.float32),
        buckets=np.zeros((OVER, cards.width), np.uint8),
        strengths=aligned_zeros(cards.width, np.float32),
    )


@inline
def deal_for(dealer: Dealer, learner: int, first_ticket: float) -> bool:
    """Deal all but the learner's cards. False if the ranges hardly leave a deal."""
    deal = dealer.deal[0]
    deal.learner = learner
    deal.ready = 0
    deal.ticket = first_ticket
    if not _deal_from_ranges(dealer, deal):
        return False
    for place in range(5):
        deal.board[place] = dealer.known[place] if place < len(dealer.known) else _draw_card(deal)
    _deal_any_two(dealer, deal)
    _weigh_lanes(dealer, deal)
    return True


@inline
def swap_hand(dealer: Dealer, seat: int, lane: int) -> bool:
    """Give another seat a hand of one of its lanes instead. False if that clashes with the deal."""
    deal = dealer.deal[0]
    hand = dealer.lane_hands[seat, lane]
    if dealer.by_class:
        all_suits = _KINDS[lane] | 0xFF
        which = int(uniform(deal) * _COUNTS[all_suits])
        hand = _CLASS_HANDS[lane, _SUIT_PAIRS[16 * all_suits + which]]
    others = deal.used ^ HAND_MASKS[deal.hand[seat]]
    deal.hand[seat] = hand
    deal.used = others | HAND_MASKS[hand]
    _weigh_lanes(dealer, deal)
    return not others & HAND_MASKS[hand]


@inline
def _draw_card(deal: Dealt) -> int:
    while True:
        deal.for_board = combine(deal.for_board, 0)
        card = int(np.int64(deal.for_board >> np.uint64(32))) * 52 >> 32
        if not deal.used & CARD_MASKS[card]:
            deal.used |= CARD_MASKS[card]
            return card


@inline
def _next_ticket(deal: Dealt) -> float:
    ticket = deal.ticket
    deal.ticket = uniform(deal)
    return ticket


@inline
def usual_weight(dealer: Dealer, seat: int, lane: int) -> float:
    """Give a lane's share of its range."""
    return dealer.lane_weights[seat, lane] * (
        _COUNTS[_KINDS[lane] | 0xFF] if dealer.by_class else 1
    )


@inline
def draw_hand(dealer: Dealer, seat: int, ticket: float) -> int:
    """Draw a hand from a seat's range, whatever cards are out."""
    hand = dealer.guide[seat, int(ticket * _GUIDES)]
    while dealer.cumulative[seat, hand] <= ticket:
        hand += 1
    return hand


@inline
def _deal_from_ranges(dealer: Dealer, deal: Dealt) -> bool:
    """If two hands clash, all are drawn again, or the earlier seats' cards would be favoured."""
    known = 0
    for card in dealer.known:
        known |= CARD_MASKS[card]
    for _ in range(_MOST_TRIES):
        deal.used = known
        clash = False
        for seat in range(dealer.seats):
            if seat != deal.learner and not dealer.holds_any[seat] and not clash:
                deal.hand[seat] = draw_hand(dealer, seat, _next_ticket(deal))
                clash = deal.used & HAND_MASKS[deal.hand[seat]] != 0
                deal.used |= HAND_MASKS[deal.hand[seat]]
        if not clash:
            return True
    return False


@inline
def _deal_any_two(dealer: Dealer, deal: Dealt) -> None:
    """These seats have equally many hands left after any cards, so each may draw until it fits."""
    for seat in range(dealer.seats):
        if seat != deal.learner and dealer.holds_any[seat]:
            hand = int(_next_ticket(deal) * len(HANDS))
            while deal.used & HAND_MASKS[hand]:
                hand = int(_next_ticket(deal) * len(HANDS))
            deal.hand[seat] = hand
            deal.used |= HAND_MASKS[hand]


@inline
def _suits_left(deal: Dealt, lane: int) -> int:
    """Give a class's place in the tables of suits."""
    return _KINDS[lane] | deal.free_suits[_HIGH[lane]] << 4 | deal.free_suits[_LOW[lane]]


@inline
def _weigh_lanes(dealer: Dealer, deal: Dealt) -> None:
    in_range = dealer.lane_weights[deal.learner]
    if dealer.by_class:
        for rank in range(13):
            free = ~deal.used >> rank & 0x0001000100010001
            deal.free_suits[rank] = (free | free >> 15 | free >> 30 | free >> 45) & 15
        for lane in range(np.uint64(len(_KINDS))):
            left = _COUNTS[np.uint64(_suits_left(deal, lane))]
            dealer.weights[lane] = in_range[lane] * np.float32(left)
    else:
        hands = dealer.lane_hands[deal.learner]
        for lane in range(np.uint64(len(hands))):
            free = HAND_MASKS[hands[lane]] & deal.used == 0
            dealer.weights[lane] = in_range[lane] * np.float32(free)


@inline
def _pick_hands(dealer: Dealer, deal: Dealt) -> None:
    """A lane whose weight is 0 gets any hand."""
    if deal.ready & _HAS_HANDS:
        return
    deal.ready |= _HAS_HANDS
    if dealer.by_class:
        ticket = np.int64(uniform(deal) * 2.0**32)
        for lane in range(np.uint64(len(_KINDS))):
            left = _suits_left(deal, lane)
            which = ticket * _COUNTS[np.uint64(left)] >> 32
            dealer.hands[lane] = _CLASS_HANDS[lane, _SUIT_PAIRS[np.uint64(16 * left + which)]]
    else:
        for lane in range(np.uint64(len(dealer.hands))):
            dealer.hands[lane] = dealer.lane_hands[deal.learner, lane]


@inline
def _board_on(deal: Dealt, street: int) -> int:
    board = 0
    for place in range(BOARD_SIZES[street]):
        board |= CARD_MASKS[deal.board[place]]
    return board


@inline
def need_buckets(dealer: Dealer, street: int) -> None:
    """Look up the lanes' `buckets` on a street, and each other seat's `column`."""
    deal = dealer.deal[0]
    if deal.ready >> street & 1:
        return
    deal.ready |= 1 << street
    levels, columns = levels_on(dealer.bucket_table, street, _board_on(deal, street))
    for line in range(0, len(HANDS) + 63, 64):
        prefetch(levels, line)
    _pick_hands(dealer, deal)
    bucket = dealer.bucket_table.bucket[street]
    buckets = dealer.buckets[street]
    for lane in range(np.uint64(dealer.lane_counts[deal.learner])):
        buckets[lane] = bucket[levels[columns[dealer.hands[lane]]]]
    for seat in range(dealer.seats):
        deal.column[street, seat] = bucket[levels[columns[deal.hand[seat]]]]


@inline
def need_strengths(dealer: Dealer) -> None:
    """Look up the lanes' `strengths`, and each other seat's."""
    deal = dealer.deal[0]
    if deal.ready & _HAS_STRENGTHS:
        return
    deal.ready |= _HAS_STRENGTHS
    _pick_hands(dealer, deal)
    plain = dealer.ranks.plain[plain_row(deal.board) :]
    lanes = range(np.uint64(dealer.lane_counts[deal.learner]))
    for lane in lanes:
        dealer.strengths[lane] = plain[_CLASS_OF[dealer.hands[lane]]]
    for seat in range(dealer.seats):
        deal.strength[seat] = plain[_CLASS_OF[deal.hand[seat]]]

    board = _board_on(deal, RIVER)
    for suit in range(4):
        if count_bits(ranks_in(board, suit)) >= 3:
            for lane in lanes:
                flush = _flush_of(dealer, board, suit, dealer.hands[lane])
                dealer.strengths[lane] = max(dealer.strengths[lane], flush)
            for seat in range(dealer.seats):
                flush = _flush_of(dealer, board, suit, deal.hand[seat])
                deal.strength[seat] = max(deal.strength[seat], flush)


@inline
def _flush_of(dealer: Dealer, board: int, suit: int, hand: int) -> float:
    return dealer.ranks.flushes[np.uint64(ranks_in(board | HAND_MASKS[hand], suit))]
