"""Full hold'em made small enough to sample: buckets of cards, and a menu of bets."""

import hashlib
import json
from collections.abc import Sequence
from functools import cached_property, partial
from itertools import pairwise

import numpy as np

from counterplay.forms.public.betting_tree import Betting
from counterplay.forms.public.chance import Boards, Runout
from counterplay.forms.public.public_infosets import PublicInfosets
from counterplay.poker.bucketing.buckets import Buckets
from counterplay.poker.cards.notation import CLASS_NAMES
from counterplay.poker.table.betting import SHOWDOWN, even_end, grow
from counterplay.poker.table.hand_line import PokerNotation
from counterplay.poker.table.hand_state import FLOP, OVER, PREFLOP, RIVER
from counterplay.poker.table.poker_table import PokerTable, match_rules


class Rounds(Boards):
    """One board for each round. A later bucket does not remember the earlier one."""

    payoffs = (None, SHOWDOWN)

    def __init__(self, buckets: Buckets) -> None:
        self._names = CLASS_NAMES, [f"{buckets.prefix}{n + 1}" for n in range(buckets.count)]
        self.boards = []
        for street, name in enumerate(("", "flop", "turn", "river")):
            origins = np.zeros(len(self.hands(street, 0)), np.int64)
            self.boards.append(Runout(street, street - 1, name, (origins, origins)))

    def hands(self, board: int, player: int) -> Sequence[str]:
        return self._names[board > PREFLOP]


class BucketInfosets(PublicInfosets):
    """One information set for each bucket at each decision.

    CFR gives a bucket whatever play suits an opponent who sees no more than buckets. On any one
    board a few buckets hold most of the hands, so a real opponent finds too many bluffs or too few.
    Blending each bucket's average with those of its like takes much of that away.
    """

    def __init__(self, betting: Betting, buckets: Buckets) -> None:
        super().__init__(betting, Rounds(buckets))
        self._buckets = buckets

    def average_of(self, sums: np.ndarray) -> np.ndarray:
        for street in range(FLOP, OVER):
            if (likeness := self._buckets.likeness(street)) is not None:
                for start, count, rows in self.blocks(range(2 * street, 2 * street + 2)):
                    _blend(sums[start:], count, rows, likeness.astype(sums.dtype))
        return super().average_of(sums)


def _blend(sums: np.ndarray, buckets: int, rows: np.ndarray, likeness: np.ndarray) -> None:
    for first, end in pairwise((rows * np.int64(buckets)).tolist()):
        by_bucket = sums[first:end].reshape(buckets, -1)
        by_bucket[:] = likeness @ by_bucket


class Abstraction:
    """The betting of a menu, with one information set for each bucket at each decision."""

    constant_sum = True

    def __init__(self, name: str, table: PokerTable, buckets: Buckets, bets_later: bool) -> None:
        self.rules = rules = match_rules(name, table)
        self.menus = table.menus
        self.buckets = buckets
        root, nodes = grow(
            PokerNotation(table.rules),
            table.start,
            PREFLOP,
            table.menus.moves,
            partial(even_end, rules),
            RIVER if bets_later else PREFLOP,
        )
        self.places = {node: place for place, node in nodes.items()}
        self.betting = Betting(name, root, Rounds.payoffs)
        self.infosets = BucketInfosets(self.betting, buckets)

    @property
    def payoff_range(self) -> float:
        """The most by which two payoffs differ."""
        return 2 * float(self.betting.records["amount"].max())

    @cached_property
    def identity(self) -> str:
        """A digest of the betting and the buckets, which run files hold."""
        rules = self.rules
        terms = rules.stacks[0], rules.pot, rules.big_blind, rules.limit, rules.first_street
        described = ["holdem", self.betting.digest, terms, self.buckets.identity]
        return hashlib.sha256(json.dumps(described).encode()).hexdigest()
