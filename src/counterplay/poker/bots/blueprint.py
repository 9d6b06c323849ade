"""A trained strategy, answering in the real game.

A raise that its menu lacks is read as one of the two sizes beside it, by the pseudo-harmonic rule
(Ganzfried and Sandholm, 2013), with a check or call as size 0. Instead of tossing that coin, the
answer mixes over the *readings* of the betting. Where a reading has no decision left in the round
being played, it checks or calls.

A reading may so check where the real game asks for a call. The weakest hands then fold: as large a
share of all hands as the call is of the pot, which is too few for a bluff to gain by it.
"""

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from counterplay.forms.listed.tree import TERMINAL, Nodes
from counterplay.forms.public.betting_tree import Shape
from counterplay.jit.kernels import Floats, Integers, Record, Records, inline, record, specialise
from counterplay.model.names import CHANCE
from counterplay.poker.bots.answers import Answer, View, add_to_all, fill, moves_of, row_for
from counterplay.poker.bucketing.buckets import BucketTable, levels_on
from counterplay.poker.cards.notation import HANDS
from counterplay.poker.table.hand_state import (
    CALL,
    FOLD,
    OVER,
    PREFLOP,
    BettingRules,
    HandState,
    after,
    called_pot,
    faces_bet,
    first_state,
    to_call,
)
from counterplay.poker.table.sizes import sized_raise
from counterplay.rules.helpers import helper

if TYPE_CHECKING:
    from counterplay.poker.bucketing.abstraction import Abstraction

_MOST_READINGS = 32  # beyond them, a raise is read as its likelier neighbour
READING = record(node=np.int64, round=np.int64, weight=float)
# One action of the abstract tree. A raise has a size, which gives its total in the real betting.
OPTION = record(action=np.int64, share=float, amount=float, unit=np.int64)
BettingReading = Record  # READING
AbstractAction = Record  # OPTION


class Blueprint(NamedTuple):
    """A strategy for the abstract game, with all that it takes to look it up."""

    shape: Nodes
    entry: Nodes
    shapes: Records  # SHAPE
    links: Records  # LINK
    options: Records  # [links] OPTION
    first_cell: Integers  # [2 * rounds]
    probabilities: Floats
    buckets: BucketTable
    readings: Records  # READING: scratch

    @classmethod
    def of(cls, game: "Abstraction", probabilities: Floats) -> "Blueprint":
        """Make a bot of an abstraction and its table of probabilities."""
        betting = game.betting
        options = np.zeros(len(betting.links), OPTION)
        for first, node in zip(betting.first_child.tolist(), betting.shapes, strict=False):
            if node in game.places:
                state, past = game.places[node]
                for link, action in enumerate(game.menus.actions(state, past), first):
                    size = game.menus.size_of(state, past, action) if action > CALL else (0, 0)
                    options[link] = action, share_of(game.rules, state, action), *size
        return cls(
            shape=betting.shape,
            entry=betting.entry,
            shapes=betting.records,
            links=betting.links,
            options=options,
            first_cell=game.infosets.first_cell,
            probabilities=probabilities,
            buckets=game.buckets.table(),
            readings=np.zeros(_MOST_READINGS, READING),
        )

    def for_thread(self) -> "Blueprint":
        """Give the same bot, with scratch of its own."""
        return self._replace(readings=self.readings.copy())


@helper
def share_of(rules: BettingRules, state: HandState, action: int) -> float:
    """The size of a raise, in pots."""
    return max(action - state.faced, 0) / called_pot(rules, state)


@helper
def pseudo_harmonic(lower: float, upper: float, size: float) -> float:
    """The probability of reading `size` as `lower`."""
    return (upper - size) * (1 + lower) / ((upper - lower) * (1 + size))


@inline
def real_action(rules: BettingRules, state: HandState, option: AbstractAction) -> int:
    """Give the action that an option of the abstract tree comes to in the real betting."""
    return (
        sized_raise(rules, state, option.amount, option.unit)
        if option.action > CALL
        else option.action
    )


@inline
def follow(bot: Blueprint, reading: BettingReading, link: int) -> None:
    """Move a reading along one link, and on through any deal."""
    reading.node += bot.links[link].offset
    while bot.shapes[bot.shape[reading.node]].actor == CHANCE:
        reading.node = bot.entry[reading.node]
        reading.round = reading.round + 1
    if bot.shapes[bot.shape[reading.node]].actor == TERMINAL:
        reading.round = OVER


@inline
def neighbours(
    bot: Blueprint, shape: Shape, rules: BettingRules, state: HandState, action: int
) -> Any:
    """The links below and above a real action, and the probability of the lower."""
    size = share_of(rules, state, action)
    lower = -1
    upper = -1
    for link in range(shape.first_link + shape.count - 1, shape.first_link - 1, -1):
        option = bot.options[link]
        if real_action(rules, state, option) == action and (option.action > CALL) == (
            action > CALL
        ):
            return link, link, 1.0
        if option.share > size:
            upper = link
        elif lower < 0:
            lower = link
    if upper < 0:
        return lower, lower, 1.0
    return lower, upper, pseudo_harmonic(bot.options[lower].share, bot.options[upper].share, size)


@inline
def read(bot: Blueprint, view: View) -> int:
    """Follow the real betting through the abstract tree. Returns the number of readings."""
    readings = bot.readings
    count = 1
    state = first_state(view.rules)
    readings[0].node = 0
    readings[0].round = PREFLOP
    readings[0].weight = 1.0
    for action in moves_of(view):
        for reading in readings[:count]:
            if reading.round == state.street:
                shape = bot.shapes[bot.shape[reading.node]]
                lower, upper, chance = neighbours(bot, shape, view.rules, state, action)
                if chance < 1 and count < len(readings):
                    other = readings[count]
                    count = count + 1
                    other.node = reading.node
                    other.round = reading.round
                    other.weight = reading.weight * (1 - chance)
                    reading.weight *= chance
                    follow(bot, other, upper)
                    chance = 1.0
                follow(bot, reading, lower if chance >= 0.5 else upper)
        state = after(view.rules, state, action)
    return count


@inline
def sees_bet(bot: Blueprint, reading: BettingReading, state: HandState) -> bool:
    """Tell whether a reading faces a bet on this street, so that it can fold."""
    first_link = bot.shapes[bot.shape[reading.node]].first_link
    return reading.round == state.street and bot.options[first_link].action == FOLD


@inline
def add_reading(
    bot: Blueprint, reading: BettingReading, view: View, state: HandState, answer: Answer
) -> None:
    """Add the play of one reading to the answer, by its weight."""
    if reading.round != state.street:
        add_to_all(answer, CALL, reading.weight)
        return
    levels, columns = levels_on(bot.buckets, state.street, view.boards[state.street])
    buckets = bot.buckets.counts[state.street]
    shape = bot.shapes[bot.shape[reading.node]]
    first = bot.first_cell[2 * state.street + state.player] + bot.entry[reading.node] * buckets
    for index in range(shape.count):
        row = row_for(answer, real_action(view.rules, state, bot.options[shape.first_link + index]))
        for hand in range(len(HANDS)):
            bucket = np.int64(bot.buckets.bucket[state.street, levels[columns[hand]]])
            cell = np.uint64(first + bucket * shape.count + index)
            row[hand] += reading.weight * bot.probabilities[cell]


@inline
def fold_the_weakest(bot: Blueprint, view: View, state: HandState, answer: Answer) -> None:
    """Turn the calls so far into folds, for the hands that stand lower than the price."""
    levels, columns = levels_on(bot.buckets, state.street, view.boards[state.street])
    price = to_call(view.rules, state) / called_pot(view.rules, state)
    folds = row_for(answer, FOLD)
    calls = row_for(answer, CALL)
    for hand in range(len(HANDS)):
        bucket = bot.buckets.bucket[state.street, levels[columns[hand]]]
        if bot.buckets.standing[state.street, bucket] < price:
            folds[hand] += calls[hand]
            calls[hand] = 0


@specialise(fill, Blueprint)
def _fill(bot: Blueprint, view: View, state: HandState, answer: Answer) -> None:
    if faces_bet(state):
        row_for(answer, FOLD)
    row_for(answer, CALL)
    readings = bot.readings[: read(bot, view)]
    overlooks_bet = False
    for reading in readings:
        if not sees_bet(bot, reading, state):
            add_reading(bot, reading, view, state, answer)
            overlooks_bet = faces_bet(state)
    if overlooks_bet:
        fold_the_weakest(bot, view, state, answer)
    for reading in readings:
        if sees_bet(bot, reading, state):
            add_reading(bot, reading, view, state, answer)
