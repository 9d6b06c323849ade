"""Dealing hold'em from a real deck. All branches of one walk share its nine cards."""

from typing import NamedTuple

import numpy as np

from counterplay.engines.sampling.public_source import Held, PublicSource, deal, unit_won
from counterplay.engines.sampling.sampler import Sampler
from counterplay.engines.sampling.source import Source
from counterplay.engines.sampling.walk import Walk, WalkState, draw
from counterplay.engines.task import Task
from counterplay.jit.kernels import Integers, Records, inline, record, specialise
from counterplay.jit.random import uniform
from counterplay.poker.bucketing.buckets import BucketTable, levels_on
from counterplay.poker.cards.hand_ranks import CARD_MASKS, HAND_MASKS, strength
from counterplay.poker.cards.notation import HANDS
from counterplay.poker.sampled.holdem_form import HoldemForm
from counterplay.poker.table.hand_state import BOARD_SIZES, RIVER

CARDS = record(
    hand=(np.int64, 2),
    board=np.int64,
    rounds=np.int64,  # dealt so far
    net=float,  # of player 0, once the river is dealt
    padding=(np.uint8, 128),  # keeps two threads' cards off one cache line
)


class Deck(NamedTuple):
    """One thread's cards, and the table that turns them into buckets."""

    buckets: BucketTable
    cards: Records  # [1] CARDS


@inline
def first_free(masks: Integers, ticket: float, taken: int, state: WalkState) -> int:
    """Draw one of `masks` by a ticket, and again for as long as it holds a card that is taken."""
    drawn = int(ticket * len(masks))
    while masks[drawn] & taken:
        drawn = int(uniform(state) * len(masks))
    return drawn


@specialise(deal, Deck)
def _deal(deck: Deck, walk: Walk, held: Records, stage: int, _node: int) -> None:
    state = walk.state[0]
    cards = deck.cards[0]
    if stage == 0:
        first = int(draw(walk, 0) * len(HANDS))
        second = first_free(HAND_MASKS, draw(walk, 1 + first), HAND_MASKS[first], state)
        cards.hand[0] = first
        cards.hand[1] = second
        cards.board = 0
        cards.rounds = 0
    else:
        state.nodes += 1
    if stage < cards.rounds:
        return
    own = HAND_MASKS[cards.hand[0]]
    other = HAND_MASKS[cards.hand[1]]
    for _ in range(BOARD_SIZES[stage] - BOARD_SIZES[max(stage - 1, 0)]):
        card = first_free(CARD_MASKS, uniform(state), own | other | cards.board, state)
        cards.board |= CARD_MASKS[card]
    levels, columns = levels_on(deck.buckets, stage, cards.board)
    for player in range(2):
        level = levels[columns[cards.hand[player]]]
        held[stage].hand[player] = deck.buckets.bucket[stage, level]
    held[stage].board = stage
    cards.rounds = stage + 1
    if stage == RIVER:
        cards.net = np.sign(strength(own | cards.board) - strength(other | cards.board))


@specialise(unit_won, Deck)
def _unit_won(deck: Deck, _held: Held, kind: int) -> float:
    return deck.cards[0].net if kind else 1.0


class DeckSampler(Sampler):
    """Samples full hold'em, with one hand for each player."""

    @staticmethod
    def source_for(task: Task[HoldemForm]) -> Source:
        game = task.form.abstraction
        buckets = game.buckets.table()
        source = PublicSource(
            game.infosets, lambda: Deck(buckets, np.zeros(1, CARDS)), 1 + len(HANDS)
        )
        source.exact = False
        return source
