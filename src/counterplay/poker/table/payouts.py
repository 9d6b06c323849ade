"""What the end of a hand is worth to a seat: chips less the rake, or their equity in a tournament.

Side pots and ICM cost far more than a step of a walk. But a payoff depends only on the
ending and on the order of the hands, so each is worked out once, and then found in a memo.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from counterplay.jit.kernels import Floats, Integers, Record, Records, inline, kernel, record
from counterplay.jit.machine import count_bits
from counterplay.jit.random import scramble
from counterplay.poker.table.bounties import NO_BOUNTIES, Bounties, bounty_worth
from counterplay.poker.table.hand_state import (
    MOST_SEATS,
    PREFLOP,
    BettingRules,
    HandState,
    seats_in_hand,
)
from counterplay.poker.table.icm import IcmModel, icm_model, table_equity
from counterplay.poker.table.key_values import SpotKeyError
from counterplay.poker.table.poker_table import PokerTable
from counterplay.poker.table.side_pots import (
    last_pots_winners,
    paid_by,
    share_first_side_pots,
    share_out,
    uncalled_bet,
)
from counterplay.poker.table.stored_states import (
    STORED_STATE,
    read_state,
    store_state,
    with_nine_seats,
)
from counterplay.poker.table.table_keys import PreflopKeys

# Among n different strengths of the others, a hand has one of 2n + 1 *standings*: below the
# weakest, equal to it, between that and the next, and so on.
_MEMO = record(key=np.uint64, by_standing=(np.float32, 2 * MOST_SEATS))
Payoffs = Record  # _MEMO
_MEMO_BITS = 16
_MEMO_BITS_WITH_ICM = 18


class Payouts(NamedTuple):
    """One thread's means to settle hands. Payoffs are counted from `usual`, in units of `unit`."""

    rules: BettingRules  # whose pot is only the main pot
    claims: Floats  # [seats] how much of the first pot each can win
    endings: Records  # STORED_STATE
    rake: float
    rake_cap: float  # in chips
    rakes_early: bool  # a pot that was re-raised, though no flop comes
    icm: IcmModel  # with no times, if chips count as they are
    bounties: Bounties
    chips_elsewhere: float
    usual: Floats  # [seats]
    unit: float
    memo: Records  # _MEMO
    strengths: Integers  # [seats] room
    chips: Floats  # [seats] room
    ahead: Floats  # [seats] room


class PayTerms:
    """The rake and the prizes of a table.

    Walks add up in 32 bits, so their payoffs are small numbers: what a seat gets over its `usual`,
    in units of the first pot's worth.
    """

    def __init__(self, rules: BettingRules, table: PokerTable | None = None) -> None:
        """Without a `table`, chips count as they are."""
        self.rules = rules
        self.chip = chip = float(table.chip) if table else 1.0
        keys = table.keys if table else None
        self.rake = float(keys.rake or 0) if keys and keys.rake_cap != 0 else 0.0
        self.rake_cap = (
            float(keys.rake_cap) / chip if keys and keys.rake_cap is not None else np.inf
        )
        self._rakes_early = isinstance(keys, PreflopKeys) and keys.rake_before_flop
        self._claims = np.full(MOST_SEATS, float(rules.pot))
        self._claims[: len(rules.stacks)] = table.claims if table else rules.pot
        self._tournament = tournament = keys.icm if keys else None
        self.bounties = table.bounties if table else NO_BOUNTIES
        self.in_prizes = tournament is not None

        seats = len(rules.stacks)
        self.icm = IcmModel(0.0, 0.0, np.zeros(0), np.zeros((0, 0)), np.zeros(0))
        self.usual = np.zeros(seats)
        self.pot_worth = rules.first_pot * chip  # in payoff units
        if tournament is not None:
            others = [stack / chip for stack in tournament.others]
            at_table = sum(rules.stacks) + rules.pot
            self.icm = icm_model(tournament.prizes, others, at_table, seats, True)
            self._price_the_pot(np.subtract(rules.stacks, rules.blinds), rules.first_pot)

    @property
    def described(self) -> list[object]:
        """The terms as JSON, for a game's identity. Later keys stand there only if used."""
        prizes = self._tournament and self._tournament.model_dump(include={"prizes", "others"})
        later = [*self.bounties.described, *["rakes early"] * self._rakes_early]
        return [self.chip, self.rake, self.rake and str(self.rake_cap), prizes, *later]

    @property
    def constant_sum(self) -> bool:
        """Whether nothing leaves the table."""
        return not self.rake and not (self._tournament and self._tournament.others)

    @property
    def chip_worth(self) -> float:
        """One of the table's amounts in payoff units, at the rate of the first pot."""
        return self.pot_worth / (self.rules.first_pot * self.chip)

    @property
    def big_blind_worth(self) -> float:
        """A big blind in payoff units, at the rate of the first pot."""
        return self.pot_worth * self.rules.big_blind / self.rules.first_pot

    def _price_the_pot(self, behind: Integers, pot: float) -> None:
        """The pot is worth what a seat gains by it, in the mean, over another seat's winning it."""
        seats = len(behind)
        tables = behind + pot * np.eye(seats)
        worth = np.array([[self._equity(table, seat) for seat in range(seats)] for table in tables])
        self.usual = worth.mean(axis=0)
        self.pot_worth = float((np.diag(worth) - self.usual).sum() / (seats - 1))
        if not self.pot_worth > 1e-6 * self.usual.max():
            raise SpotKeyError(
                ("icm", "prizes"), "With these prizes, winning the pot is worth nothing."
            )

    def _equity(self, stacks: Floats, seat: int) -> float:
        rules = with_nine_seats(self.rules)
        prize = _prize(rules, self._claims, self.icm, stacks, seat, np.empty(MOST_SEATS))
        return prize + bounty_worth(self.bounties, 0, 0, stacks[seat] / self.icm.chips)

    def payouts(self, endings: Records) -> Payouts:
        """Prepare the payouts of some endings, with an empty memo."""
        return Payouts(
            with_nine_seats(self.rules._replace(pot=self._claims.min())),
            self._claims,
            endings,
            float(self.rake),
            float(self.rake_cap),
            self._rakes_early,
            self.icm,
            self.bounties,
            float(self.icm.chips - sum(self.rules.stacks) - self.rules.pot),
            self.usual,
            self.pot_worth if self.in_prizes else self.pot_worth / self.chip,
            np.zeros(1 << (_MEMO_BITS_WITH_ICM if self.in_prizes else _MEMO_BITS), _MEMO),
            np.zeros(MOST_SEATS, np.int64),
            np.zeros(MOST_SEATS),
            np.zeros(MOST_SEATS),
        )

    def payoffs(self, state: HandState, strengths: Integers) -> Floats:
        """[seats, cases] give each seat's payoffs over its `usual`, in the game's own units.

        `strengths` is [seats, cases, seats].
        """
        payoffs = np.empty(strengths.shape[:2])
        _settle_cases(self._for_readers._replace(endings=store_state(state)), strengths, payoffs)
        return payoffs * self.pot_worth

    @cached_property
    def _for_readers(self) -> Payouts:
        return self.payouts(np.zeros(0, STORED_STATE))

    def stakes(self, state: HandState, seat: int) -> tuple[float, float]:
        """Give the worth of leaving the pot to any other, and what winning it would add.

        The second is NaN unless equity times the pot is what a showdown brings, as realisation
        needs. It is not with side pots or ICM.
        """
        everyone = (1 << len(state.put_in)) - 1
        in_hand = seats_in_hand(state)

        def worth(winner: int) -> float:
            return self._before_the_rake(state._replace(folded=everyone ^ 1 << winner), seat)

        others = [other for other in range(len(state.put_in)) if other != seat]
        rivals = [other for other in others if other in in_hand] or others
        lost = float(np.mean(list(map(worth, rivals))))
        all_in = any(state.put_in[each] == self.rules.stacks[each] for each in in_hand)
        return lost, np.nan if all_in or self.in_prizes else worth(seat) - lost

    def _before_the_rake(self, state: HandState, seat: int) -> float:
        """Give a seat's payoff, in the game's own units, once all but one have folded."""
        payouts = self.payouts(store_state(state))._replace(rake=0.0)
        return float(settle(payouts, 0, seat) * self.pot_worth + self.usual[seat])

    def winnings(self, state: HandState, strengths: Sequence[int], seat: int) -> float:
        """Give what a seat has won in a hand. An even share of a spot's pot counts as its own."""
        payouts = self.payouts(store_state(state))
        payouts.strengths[: len(strengths)] = strengths
        in_spot = self.rules.first_street != PREFLOP and not self.in_prizes
        own = self.rules.pot * self.chip / len(strengths) if in_spot else 0
        return float(settle(payouts, 0, seat) * self.pot_worth - own)


@inline
def payoffs_at(payouts: Payouts, ending: int, seat: int, standings: int, order: int) -> Payoffs:
    """Give a seat's payoff for each standing. `order` has three bits for each other seat's hand."""
    key = np.uint64((ending * MOST_SEATS + seat) << 3 * MOST_SEATS | order) + np.uint64(1)
    payoffs = payouts.memo[scramble(key) & np.uint64(len(payouts.memo) - 1)]
    if payoffs.key != key:
        payoffs.key = key
        for other in range(MOST_SEATS):
            payouts.strengths[other] = 2 * (order >> 3 * other & 7) + 1
        for standing in range(standings):
            payouts.strengths[seat] = standing
            payoffs.by_standing[standing] = settle(payouts, ending, seat)
    return payoffs


@kernel
def settle(payouts: Payouts, ending: int, seat: int) -> float:
    """Give a seat's payoff at an ending, if the hands have these `strengths`."""
    rules = payouts.rules
    state = read_state(rules, payouts.endings[ending])
    chips = payouts.chips
    for each in range(MOST_SEATS):
        chips[each] = 0
    share_out(rules, state, payouts.strengths, chips)
    share_first_side_pots(rules, state, payouts.claims, payouts.strengths, chips)
    if payouts.rake and (state.street != PREFLOP or (payouts.rakes_early and state.raises > 1)):
        _take_rake(payouts, state)
    if not len(payouts.icm.times):
        return (chips[seat] - paid_by(rules, state, seat)) / payouts.unit

    for each in range(MOST_SEATS):
        chips[each] += rules.stacks[each] - state.put_in[each]
    prize = _prize(rules, payouts.claims, payouts.icm, chips, seat, payouts.ahead)
    if payouts.bounties.total:
        prize += _of_the_bounties(payouts, state, seat)
    return (prize - payouts.usual[seat]) / payouts.unit


@inline
def _of_the_bounties(payouts: Payouts, state: HandState, seat: int) -> float:
    """Give a seat's part of the bounties, once `chips` has the stacks after the hand."""
    won = 0.0
    paid = 0.0
    all_chips = payouts.chips_elsewhere
    for loser in range(len(payouts.usual)):
        all_chips += payouts.chips[loser]
        if payouts.chips[loser] <= 0:
            winners = last_pots_winners(
                payouts.rules, state, payouts.claims, payouts.strengths, loser
            )
            paid += payouts.bounties.payable[loser]
            if winners >> seat & 1:
                won += payouts.bounties.payable[loser] / count_bits(winners)
    return bounty_worth(payouts.bounties, won, paid, payouts.chips[seat] / all_chips)


@kernel
def _settle_cases(payouts: Payouts, strengths: Integers, payoffs: Floats) -> None:
    for seat in range(len(strengths)):
        for case in range(strengths.shape[1]):
            for each in range(len(strengths)):
                payouts.strengths[each] = strengths[seat, case, each]
            payoffs[seat, case] = settle(payouts, 0, seat)


@inline
def _take_rake(payouts: Payouts, state: HandState) -> None:
    """Take the same share of every pot, and nothing of a bet that was not called."""
    pot = 0.0
    for seat in range(MOST_SEATS):
        pot += payouts.chips[seat] - uncalled_bet(payouts.rules, state, seat)
    share = min(payouts.rake, payouts.rake_cap / pot)
    for seat in range(MOST_SEATS):
        won = payouts.chips[seat] - uncalled_bet(payouts.rules, state, seat)
        payouts.chips[seat] -= share * won


@kernel
def _prize(
    rules: BettingRules, claims: Floats, icm: IcmModel, stacks: Floats, seat: int, ahead: Floats
) -> float:
    """Of those who bust at once, who began with more places higher, and equal ones share."""
    if stacks[seat] > 0:
        return table_equity(icm, stacks, seat, ahead)
    below = 0
    level = 0
    for other in range(len(icm.last_places)):
        if stacks[other] <= 0:
            below += _began_with(rules, claims, other) < _began_with(rules, claims, seat)
            level += _began_with(rules, claims, other) == _began_with(rules, claims, seat)
    prizes = 0.0
    for place in range(below, below + level):
        prizes += icm.last_places[place]
    return prizes / level


@inline
def _began_with(rules: BettingRules, claims: Floats, seat: int) -> float:
    """Give a number that orders the seats by their chips before the hand."""
    return rules.stacks[seat] + rules.antes[seat] + rules.dead_antes[seat] + claims[seat]
