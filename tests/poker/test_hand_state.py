"""The state of a hand against PokerKit, wherever that plays by the rules of card rooms."""

import random
import warnings

import pytest
from pokerkit import (
    Automation,
    BettingStructure,
    Deck,
    Mode,
    Opening,
    StandardHighHand,
    State,
    Street,
)
from pytest import approx

from counterplay.poker.cards.hand_ranks import strengths
from counterplay.poker.cards.notation import CARD_NAMES, HAND_OF, name_cards
from counterplay.poker.table.hand_state import (
    CALL,
    FOLD,
    after,
    before_the_flop,
    can_raise,
    faces_bet,
    first_state,
    is_over,
    raise_bounds,
    to_call,
)
from counterplay.poker.table.side_pots import payoffs, uncalled_bet

BY_HAND = (Automation.HOLE_DEALING, Automation.BOARD_DEALING, Automation.CARD_BURNING)


def random_table(rng):
    seats = rng.randint(2, 9)
    stacks = [rng.randint(1, rng.choice([8, 40, 40, 400])) for _ in range(seats)]
    stacks = [stacks[0]] * seats if rng.random() < 0.4 else stacks
    blinds = [2, 4, 8][: rng.choice([2, 2, 3]) if seats > 2 else 2]
    antes = rng.choice([{}, {}, {"ante": 1}, {"ante": 3}, {"big_blind_ante": 4}])
    return {"stacks": stacks, "blinds": blinds, "limit": rng.random() < 0.25} | antes


def pokerkit_state(order, stacks, blinds, limit, ante=0, big_blind_ante=0):
    """`order` lists our seats as PokerKit does: from the left of the button."""
    streets = [
        Street(
            False,
            (False, False) if street == 0 else (),
            (0, 3, 1, 1)[street],
            False,
            Opening.POSITION,
            blinds[1] * (2 if limit and street > 1 else 1),
            (4 if street else 3) if limit else None,
        )
        for street in range(4)
    ]
    return State(
        tuple(each for each in Automation if each not in BY_HAND),
        Deck.STANDARD,
        (StandardHighHand,),
        tuple(streets),
        BettingStructure.FIXED_LIMIT if limit else BettingStructure.NO_LIMIT,
        not big_blind_ante,
        {1: big_blind_ante} if big_blind_ante else ante,
        blinds,
        0,
        [stacks[seat] for seat in order],
        len(stacks),
        mode=Mode.TOURNAMENT,
    )


def plays_as_card_rooms(rules, table):
    """No straddle, and stacks so alike and so deep that no blind, bet or raise can be short."""
    return len(table["blinds"]) == 2 and len(set(rules.stacks)) == 1 and rules.stacks[0] > 8


def play_both(seed):
    rng = random.Random(seed)
    table = random_table(rng)
    rules = before_the_flop(**table)
    if not plays_as_card_rooms(rules, table):  # then it checks the rules of stored runs
        rules = before_the_flop(**table, as_pokerkit=True)
    seats = len(rules.stacks)
    order = [(rules.later_first_seat + step) % seats for step in range(seats)]
    theirs = pokerkit_state(order, **table)
    cards = rng.sample(range(52 if seed % 2 else 24), 5 + 2 * seats)  # few ranks make ties
    board, hands = cards[:5], [cards[5 + 2 * seat :][:2] for seat in range(seats)]
    for seat in order:
        theirs.deal_hole(name_cards(hands[seat]))

    def deal_the_board():
        while theirs.can_deal_board():
            dealt = len(theirs.board_cards)
            theirs.deal_board(
                "".join(CARD_NAMES[card] for card in board[dealt : max(dealt + 1, 3)])
            )

    ours = first_state(rules)
    while deal_the_board() or not is_over(ours):
        assert order[theirs.actor_index] == ours.player
        assert theirs.checking_or_calling_amount == to_call(rules, ours)
        assert theirs.can_fold() == faces_bet(ours)
        assert theirs.can_complete_bet_or_raise_to() == can_raise(rules, ours)
        options = [CALL, CALL, *[FOLD] * faces_bet(ours)]
        if can_raise(rules, ours):
            least, most = raise_bounds(rules, ours)
            assert theirs.min_completion_betting_or_raising_to_amount == least
            assert theirs.max_completion_betting_or_raising_to_amount == most
            options.append(rng.choice([least, least, most, rng.randint(least, most)]))
        action = rng.choice(options)
        ours = after(rules, ours, action)
        if action > CALL:
            theirs.complete_bet_or_raise_to(action)
        else:
            (theirs.fold if action == FOLD else theirs.check_or_call)()
    if theirs.status:  # PokerKit lets the last player with chips check, which is no decision
        assert not theirs.can_fold()
        assert not theirs.can_complete_bet_or_raise_to()
        theirs.check_or_call()
        deal_the_board()
    assert not theirs.status
    net = payoffs(rules, ours, strengths(board, [HAND_OF[tuple(hand)] for hand in hands]).tolist())
    odd_chips = 0 if rules.as_pokerkit else seats - 1
    assert [net[seat] for seat in order] == approx(theirs.payoffs, abs=odd_chips)
    assert sum(net) == approx(0, abs=1e-9)


@pytest.mark.parametrize(
    "seeds",
    [range(300), *(pytest.param(range(n, 20_000, 2), marks=pytest.mark.slow) for n in (0, 1))],
)
def test_random_hands_agree_with_pokerkit(seeds):
    with warnings.catch_warnings(action="ignore"):  # of cards that it has not shuffled itself
        for seed in seeds:
            play_both(seed)


def played(rules, *actions):
    state = first_state(rules)
    for action in actions:
        state = after(rules, state, action)
    return state


def test_a_short_all_in_does_not_reopen_the_betting():
    rules = before_the_flop([100, 14, 100, 100], [1, 2])
    assert can_raise(rules, played(rules, 10, 14, CALL))  # the big blind has not moved yet
    assert not can_raise(rules, played(rules, 10, 14, CALL, CALL))


def test_side_pots():
    rules = before_the_flop([10, 30, 100, 100], [1, 2], ante=1)
    end = played(rules, 9, 29, 99, FOLD)
    assert payoffs(rules, end, [3, 2, 1, 9]) == [33 - 10, 40 - 30, 70 - 100, -3]
    assert payoffs(rules, end, [3, 3, 1, 9]) == [16.5 - 10, 16.5 + 40 - 30, 70 - 100, -3]
    assert [uncalled_bet(rules, end, seat) for seat in range(4)] == [0, 0, 70, 0]
