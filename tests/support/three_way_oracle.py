"""Values and best responses of three seats, by going through every triple of hands.

It takes only the labels of the tree from the product, and reads the amounts from those.
"""

from functools import cache
from itertools import pairwise

import numpy as np
from table_oracles import every_deal, harville

from counterplay.forms.public.nodes import Choice, Deal
from counterplay.poker.cards.equity import ratings_on
from counterplay.poker.cards.hand_ranks import HAND_MASKS, mask_of
from counterplay.poker.cards.notation import CARD_NAMES, HAND_NAMES


class BruteForce:
    """`terms` are the keys of the spot, with `stack` by seat and `rake` as a number."""

    def __init__(self, game, terms):
        self.terms = terms
        self.root = game.form.root
        self.board = game.cards
        self.deals, weights = every_deal(game.ranges)
        self.odds = weights / weights.sum()
        self.payoffs = cache(self._payoffs)

    def _payoffs(self, put_in, folded, ranks):
        terms = self.terms
        left = [seat for seat in range(3) if seat not in folded]
        claims = [terms.get("can_win", {}).get(name, terms["pot"]) for name in terms["ranges"]]
        pots = []  # each amount with the seats that can win it
        for amounts, is_first_pot in ((claims, True), (put_in, False)):
            levels = sorted({0, *amounts})
            for below, level in pairwise(levels):
                paying = [seat for seat in range(3) if amounts[seat] >= level]
                amount = (level - below) * (1 if is_first_pot else len(paying))
                pots.append((amount, paying, is_first_pot or len(paying) > 1))
        called = sum(amount for amount, _, is_called in pots if is_called)
        rake = min(terms.get("rake", 0) * called, terms.get("rake_cap", np.inf)) / called
        won = -np.array(put_in, float)
        for amount, paying, is_called in pots:
            rivals = [seat for seat in paying if seat in left]
            best = [seat for seat in rivals if ranks[seat] == max(ranks[r] for r in rivals)]
            won[best] += amount * (1 - rake * is_called) / len(best)
        return self._prizes(won + terms["stack"], claims) if "icm" in terms else won

    def _prizes(self, stacks, claims):
        """Of two who bust, the one who began with more places higher, and equal ones share."""
        stacks = [*stacks.round(9), *self.terms["icm"]["others"]]
        prizes = [*self.terms["icm"]["prizes"], *[0] * len(stacks)]
        alive = np.count_nonzero(stacks)
        equity = harville(stacks, prizes[:alive])[:3]
        began = {s: (self.terms["stack"][s], claims[s]) for s in range(3) if not stacks[s]}
        order = sorted(began.values(), reverse=True)
        for seat, own in began.items():
            equity[seat] = np.mean([prizes[alive + n] for n, it in enumerate(order) if it == own])
        return np.array(equity)

    def at_end(self, seat, board, put_in, folded):
        """[deals] a seat's payoff."""
        ranks = np.zeros(self.deals.shape)
        if len(board) == 5:
            ratings = ratings_on(np.array([mask_of(board)]), self.deals.ravel())
            ranks = np.nan_to_num(ratings).reshape(ranks.shape)
        orders = (ranks[:, :, None] > ranks[:, None, :]).sum(axis=2)
        kinds, which = np.unique(orders, axis=0, return_inverse=True)
        return np.array([self.payoffs(put_in, folded, tuple(kind))[seat] for kind in kinds])[which]

    def hand_values(self, rows, seat, respond=False, locked=(), noted=None):
        """[1326] counterfactual values at the root. `noted` gets the actions' own, by line."""
        own = self.deals[:, seat]
        hands = [np.unique(column, return_inverse=True) for column in self.deals.T]

        def values(node, words, board, odds, put_in, earlier, folded):
            if isinstance(node, Deal):
                held = HAND_MASKS[self.deals].sum(axis=1)
                total = np.zeros(len(HAND_NAMES))
                for card in set(range(52)) - set(board):
                    later = odds * (held & mask_of([card]) == 0) / (46 - len(board))
                    if (held & mask_of([card]) == 0).any():
                        place = [*words, CARD_NAMES[card]], [*board, card], later
                        total += values(node.then, *place, put_in, max(put_in), folded)
                return total
            if not isinstance(node, Choice):
                won = odds * self.at_end(seat, board, put_in, folded)
                return np.bincount(own, won, len(HAND_NAMES))

            actor = node.player
            distinct, which = hands[actor]
            names = [" ".join([HAND_NAMES[hand], *words]) for hand in distinct]
            none = dict.fromkeys(node.actions, 0.0)  # for a hand that the board blocks
            shares = np.array([list(rows[actor].get(name, none).values()) for name in names])
            below = []
            for action, (label, child) in enumerate(node.actions.items()):
                paid = list(put_in)
                if label == "c":
                    paid[actor] = min(max(put_in), self.terms["stack"][actor])
                elif label not in "xf":
                    paid[actor] = earlier + float(label[1:])
                gone = (*folded, actor) if label == "f" else folded
                later = odds if actor == seat else odds * shares[which, action]
                below.append(
                    values(child, [*words, label], board, later, tuple(paid), earlier, gone)
                )
            if actor != seat:
                return np.sum(below, axis=0)
            by_action = np.transpose(below)[distinct]
            if noted is not None:
                weight = np.bincount(own, odds, len(HAND_NAMES))[distinct, None]
                expected = by_action / np.where(weight > 0, weight, np.nan)
                noted[" ".join(words)] = dict(zip(HAND_NAMES[distinct], expected, strict=True))
            is_free = np.array([respond and name not in locked for name in names])
            found = np.zeros(len(HAND_NAMES))
            found[distinct] = np.where(is_free, by_action.max(1), (shares * by_action).sum(1))
            return found

        return values(self.root, [], self.board, self.odds, (0, 0, 0), 0, ())

    def evaluate(self, rows, locks=None):
        """Give each seat's value, and what a best response that keeps to its locks adds."""
        values = [self.hand_values(rows, seat).sum() for seat in range(3)]
        best = [self.hand_values(rows, s, True, (locks or {}).get(s, ())).sum() for s in range(3)]
        return values, np.subtract(best, values)
