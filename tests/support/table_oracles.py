"""Slow and obvious answers for tables of any size, which share no code with the walk."""

import itertools
from collections import defaultdict
from functools import cache

import numpy as np

from counterplay.poker.bucketing.buckets import buckets_on
from counterplay.poker.cards.equity import ratings_on
from counterplay.poker.cards.hand_ranks import CARD_MASKS, HAND_MASKS, mask_of, strengths
from counterplay.poker.cards.notation import CLASS_NAMES, CLASS_OF, HAND_OF
from counterplay.poker.table.hand_state import BOARD_SIZES
from counterplay.poker.table.side_pots import payoffs


def every_deal(ranges):
    """[deals, seats] all hands that can be held together, and [deals] their weights."""
    hands = np.zeros((1, 0), int)
    for own in ranges:
        out = HAND_MASKS[hands].sum(axis=1)
        held = np.flatnonzero(own)
        deal, hand = np.nonzero(out[:, None] & HAND_MASKS[held] == 0)
        hands = np.column_stack([hands[deal], held[hand]])
    return hands, np.prod([own[hands[:, seat]] for seat, own in enumerate(ranges)], axis=0)


def harville(stacks, prizes):
    """By every order of finishing."""
    equity = [0.0] * len(stacks)
    alive = [player for player, chips in enumerate(stacks) if chips]
    for order in itertools.permutations(alive):
        odds = 1.0
        for place, player in enumerate(order):
            odds *= stacks[player] / sum(stacks[later] for later in order[place:])
        for player, prize in zip(
            [*order, *set(range(len(stacks))) - set(alive)], prizes, strict=False
        ):
            equity[player] += odds * prize
    return equity


def stacks_after(stacks, put_in, in_hand, ranks):
    """Share out the chips one layer at a time."""
    left = np.subtract(stacks, put_in)
    below = 0
    for level in sorted(set(put_in)):
        paying = [seat for seat, amount in enumerate(put_in) if amount >= level]
        rivals = [seat for seat in paying if seat in in_hand] or paying
        winners = [seat for seat in rivals if ranks[seat] == max(ranks[r] for r in rivals)]
        left[winners] += (level - below) * len(paying) / len(winners)
        below = level
    return left.round(9)


def prizes_after(stacks, left, prizes):
    prizes = [*prizes, *[0] * len(stacks)]
    equity = harville(list(left), prizes[: np.count_nonzero(left)])
    busted = sorted(np.flatnonzero(left == 0), key=lambda seat: -stacks[seat])
    for place, seat in enumerate(busted, np.count_nonzero(left)):
        equity[seat] = prizes[place]
    return equity


def push_fold_gains(strategy, stacks, ante=0.0, prizes=None, deals=100_000):
    """What each seat gains by a best response, with blinds of 0.5 and 1. Noise only adds to it."""
    seats = len(stacks)
    blinds = [0.0] * (seats - 2) + [0.5, 1.0]

    @cache
    def pushes(line):
        if line == "f" * (seats - 1):
            return np.ones(len(CLASS_OF))
        rows = [strategy[len(line)][" ".join([name, *line])] for name in CLASS_NAMES]
        return np.array([1 - row["f"] for row in rows])[CLASS_OF]

    @cache
    def by_standing(line, seat, places):
        in_hand = [each for each, move in enumerate(line) if move == "a"]
        put_in = [stacks[s] if s in in_hand else ante + blinds[s] for s in range(seats)]
        found = []
        for standing in range(2 * seats + 1):
            ranks = [standing if s == seat else 2 * places[s] + 1 for s in range(seats)]
            left = stacks_after(np.array(stacks, float), put_in, in_hand, ranks)
            found.append((prizes_after(stacks, left, prizes) if prizes else left)[seat])
        return np.array(found)

    def played_on(line, hands, rng, until):
        while len(line) < until:
            line += "a" if rng[len(line)] < pushes(line)[hands[len(line)]] else "f"
        return line

    random = np.random.default_rng(1)
    leads = defaultdict(lambda: np.zeros(len(CLASS_OF)))  # of pushing over folding
    for _ in range(deals):
        cards = random.permutation(52)
        hands = HAND_OF[cards[5::2][:seats], cards[6::2][:seats]]
        board = CARD_MASKS[cards[:5]].sum()
        ratings = ratings_on(np.array([board]), np.arange(len(CLASS_OF)))[0]
        levels = np.unique(ratings[hands])
        places = tuple(levels.searchsorted(ratings[hands]).tolist())
        standings = levels.searchsorted(ratings) + levels.searchsorted(ratings, "right")
        rng = random.random(seats)
        for seat in range(seats):
            if (line := played_on("", hands, rng, seat)) != "f" * (seats - 1):
                ends = [played_on(line + move, hands, rng, seats) for move in "af"]
                push, fold = (by_standing(end, seat, places) for end in ends)
                out = board | HAND_MASKS[np.delete(hands, seat)].sum()
                leads[line] += (push - fold)[standings] * (HAND_MASKS & out == 0)

    free = 52 - 5 - 2 * (seats - 1)
    gains = np.zeros(seats)
    for line, lead in leads.items():
        best = np.maximum(np.bincount(CLASS_OF, lead), 0).sum()
        gains[len(line)] += (best - lead @ pushes(line)) / deals / (free * (free - 1) / 2)
    return gains


def full_regrets(form, strategy):
    """[cells] the instant regrets of a seated spot on the turn or river, over every deal."""
    game, infosets = form.game, form.infosets
    cards, rules = game.cards, form.table.rules
    regrets = np.zeros(infosets.size)

    def values(line, hands, board, ranks, reach):
        state = line.place.state
        if game.tree.seat_at(line.place) is None:
            return np.array(payoffs(rules, state, ranks)) * float(form.table.chip)
        seat = state.player
        column = cards.lane_of[seat, hands[seat]]
        if state.street != rules.first_street:
            column = buckets(state.street, board[: BOARD_SIZES[state.street]])[hands[seat]]
        cells = infosets.cells(form.first_infoset(line) + column)
        others = np.arange(len(hands)) != seat
        below = [
            values(later, hands, board, ranks, np.where(others, reach, share * reach))
            for later, share in zip(
                infosets.lines.options(line).values(), strategy[cells], strict=True
            )
        ]
        mean = strategy[cells] @ below
        regrets[cells] += odds * reach[others].prod() * (np.array(below)[:, seat] - mean[seat])
        return mean

    buckets = cache(
        lambda street, board: buckets_on(game.bucket_table, street, np.array([mask_of(board)]))[0]
    )
    total = 0
    for hands in itertools.product(*cards.hands):
        out = np.bitwise_or.reduce(HAND_MASKS[list(hands)])
        if out != HAND_MASKS[list(hands)].sum():
            continue
        deck = [c for c in range(52) if c not in cards.board and not CARD_MASKS[c] & out]
        for runout in itertools.permutations(deck, 5 - len(cards.board)):
            board = (*cards.board, *runout)
            odds = cards.ranges[range(len(hands)), hands].prod()
            total += odds
            ranks = strengths(board, np.array(hands)).tolist()
            values(infosets.lines.root, hands, board, ranks, np.ones(len(hands)))
    return regrets / total
