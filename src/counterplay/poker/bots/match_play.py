"""Play deals of a *hero* against a *target* bot, once from each seat.

The hero's side keeps the target's range by Bayes' rule, and a showdown counts at its mean over
that range. Then *noise* is taken off, as in AIVAT (Burch, Schmid, Moravčík, Morrill and Bowling,
2018): at each move of the target and each card, what the hand was worth afterwards, less what it
was expected to be. Noise is 0 on average however roughly worth is judged, so nothing is biased.
Here a hand is judged as if it were then checked down.
"""

from typing import Any, NamedTuple

import numpy as np

from counterplay.jit.kernels import (
    Floats,
    Integers,
    Record,
    Records,
    inline,
    kernel,
    record,
    slicing,
)
from counterplay.jit.random import uniform
from counterplay.poker.bots.answers import Answer, Bot, View, ask, push
from counterplay.poker.cards.equity import find_net_wins
from counterplay.poker.cards.hand_ranks import HAND_MASKS, PADDED_HANDS, RATINGS
from counterplay.poker.cards.notation import CLASS_OF, HANDS
from counterplay.poker.cards.preflop import class_net_wins
from counterplay.poker.table.hand_state import (
    CALL,
    FLOP,
    FOLD,
    PREFLOP,
    RIVER,
    TURN,
    BettingRules,
    HandState,
    after,
    first_state,
    heads_up_stake,
    is_over,
)

# Equities on the flop take a thousand rivers. Below this share of the stacks, noise there stays in.
_STAKE_WORTH_A_FLOP = 0.1
DEAL = record(hands=(np.int64, 2), boards=(np.int64, 4), random=np.uint64, known=np.int64)
DealtCards = Record  # DEAL
Hero = Any  # the NamedTuple that a kind of hero specialises `move` on


class MatchState(NamedTuple):
    """One thread's table."""

    public: View
    answer: Answer
    ranges: Floats  # [seats, 1326] at the start
    class_net_wins: Floats  # [169, 169]; empty if hands begin after the flop
    by_class: bool  # before the flop, the target plays all hands of a class alike
    target_range: Floats  # [1326] the target's range now, not normalised
    net_wins: Floats  # [rounds, seats, PADDED_HANDS] of each seat's hand, against any other
    ratings: Floats
    after_move: Floats  # [1326] scratch

    @classmethod
    def of(cls, rules: BettingRules, ranges: Floats, by_class: bool) -> "MatchState":
        """Make room for one thread's hands."""
        return cls(
            public=View.empty(rules),
            answer=Answer.empty(),
            ranges=ranges,
            class_net_wins=class_net_wins() if rules.first_street == PREFLOP else np.zeros((0, 0)),
            by_class=by_class,
            target_range=np.zeros(len(HANDS)),
            net_wins=np.zeros((4, 2, PADDED_HANDS)),
            ratings=np.zeros(RATINGS),
            after_move=np.zeros(len(HANDS)),
        )


def move(hero: Hero, target: Bot, match: MatchState, deal: DealtCards, state: HandState) -> int:
    """The hero's action."""
    raise NotImplementedError("each kind of hero specialises this")


@kernel
def play_deals(hero: Hero, target: Bot, match: MatchState, deals: Records, won: Floats) -> None:
    """Play each deal from both seats, with the same draws, and put the winnings in `won`."""
    for number in range(len(deals)):
        deal = deals[number]
        seed = deals[number].random
        for street in range(4):
            match.public.boards[street] = deal.boards[street]
        for seat in range(2):
            deal.random = seed
            won[number, seat] = play_hand(hero, target, match, deal, seat)


@inline
def play_hand(hero: Hero, target: Bot, match: MatchState, deal: DealtCards, seat: int) -> float:
    """Play one hand with the hero in `seat`, and give what the hero wins."""
    rules = match.public.rules
    target_range = match.target_range
    state = first_state(rules)
    noise = 0.0
    match.public.moves[0] = 0
    for hand in range(len(HANDS)):
        target_range[hand] = (
            0 if HAND_MASKS[hand] & HAND_MASKS[deal.hands[seat]] else match.ranges[1 - seat, hand]
        )
    while True:
        street = state.street
        if state.player == seat:
            action = move(hero, target, match, deal, state)
        else:
            row = drawn_row(target, match, deal, state)
            action = match.answer.actions[row]
            if street == PREFLOP or has_equities(hero, match, street, state):
                noise += noise_of_move(hero, match, deal, state, row)
            for hand in range(len(HANDS)):
                target_range[hand] *= match.answer.probabilities[row, hand]
        if action == FOLD:
            return heads_up_stake(rules, state) * (-1 if state.player == seat else 1) - noise
        push(match.public, action)
        state = after(rules, state, action)

        stake = heads_up_stake(rules, state)
        known = has_equities(hero, match, street, state)
        if is_over(state):
            return stake * mean_net_wins(match, deal, street if known else RIVER, seat) - noise
        if known and state.street > street:
            later = state.street if has_equities(hero, match, state.street, state) else TURN
            before = mean_net_wins(match, deal, street, seat)
            noise += stake * (mean_net_wins(match, deal, later, seat) - before)


@inline
def has_equities(hero: Hero, match: MatchState, street: int, state: HandState) -> bool:
    """Tell whether exact equities on a street are to be had, and worth their work."""
    if street == PREFLOP:
        return match.by_class
    rules = match.public.rules
    is_large = max(state.put_in) >= _STAKE_WORTH_A_FLOP * rules.stacks[0]
    return street > FLOP or is_large or hero.rounds >> FLOP & 1 == 1


@inline
def mean_net_wins(match: MatchState, deal: DealtCards, street: int, seat: int) -> float:
    """Give the hero's wins less losses against the target's range, with a street's cards out."""
    net_wins = net_wins_of(match, deal, street, seat)
    total, net = weigh(match.target_range, deal.boards[street], net_wins)
    return net / total


@inline
def noise_of_move(
    hero: Hero, match: MatchState, deal: DealtCards, state: HandState, drawn: int
) -> float:
    """Give the hero's worth after the target's drawn row, less its mean over all the rows."""
    rules = match.public.rules
    net_wins = net_wins_of(match, deal, state.street, 1 - state.player)
    stake = heads_up_stake(rules, state)
    drawn_worth = 0.0
    weights = 0.0
    weighted_worth = 0.0
    for row in range(match.answer.rows[0]):
        for hand in range(len(HANDS)):
            match.after_move[hand] = (
                match.target_range[hand] * match.answer.probabilities[row, hand]
            )
        weight, net = weigh(match.after_move, deal.boards[state.street], net_wins)
        if weight <= 0:
            continue
        action = match.answer.actions[row]
        called = rules.pot / 2 + state.earlier + max(action, state.faced)
        worth = stake if action == FOLD else called * net / weight
        if action > CALL and hero.folds >> state.street & 1:
            worth = max(worth, -(rules.pot / 2 + state.earlier + state.faced))
        weights += weight
        weighted_worth += weight * worth
        drawn_worth = worth if row == drawn else drawn_worth
    return (weights * drawn_worth - weighted_worth) / weights


@inline
def drawn_row(bot: Bot, match: MatchState, deal: DealtCards, state: HandState) -> int:
    """Ask a bot, and draw its action with the hand that it holds."""
    ask(bot, match.public, match.answer)
    ticket = uniform(deal)
    drawn = 0
    for row in range(match.answer.rows[0]):
        probability = match.answer.probabilities[row, deal.hands[state.player]]
        drawn = row if probability > 0 and ticket >= 0 else drawn
        ticket -= probability
    return drawn


@slicing
def net_wins_of(match: MatchState, deal: DealtCards, street: int, seat: int) -> Floats:
    """Give a seat's wins less losses against every hand. Both seats' are found at once."""
    if not deal.known >> street & 1:
        deal.known |= 1 << street
        _find(match, deal.hands, street)
    return match.net_wins[street, seat]


@kernel
def _find(match: MatchState, hands: Integers, street: int) -> None:
    if street > PREFLOP:
        find_net_wins(match.public.boards[street], hands, match.ratings, match.net_wins[street])
        return
    for seat in range(2):
        for hand in range(len(HANDS)):
            match.net_wins[street, seat, hand] = match.class_net_wins[
                CLASS_OF[hands[seat]], CLASS_OF[hand]
            ]


@inline
def weigh(target_range: Floats, board: int, values: Floats) -> tuple[float, float]:
    """The weight of the hands that the board leaves, and their weighted sum of `values`."""
    total = weighted = 0.0
    for hand in range(len(HANDS)):
        weight = 0.0 if HAND_MASKS[hand] & board else target_range[hand]
        total = total + weight
        weighted = weighted + weight * values[hand]
    return total, weighted
