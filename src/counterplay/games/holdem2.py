"""Hold'em that ends on the flop, small enough to solve exactly."""

from functools import lru_cache

import numpy as np

from counterplay.errors import CounterplayError
from counterplay.forms.public.as_rules import play_public
from counterplay.forms.public.matrices import Board, MatrixChance
from counterplay.forms.public.public_tree import PublicTree
from counterplay.forms.rules_game import game, with_public_form
from counterplay.games.whole_raises import WholeRaiseNotation, betting_tree, small_rules
from counterplay.model.line_notation import Notation
from counterplay.rules.table import Table
from counterplay.specs import whole_number


def check(stack: int, buckets: int) -> None:
    """Refuse parameters that make no game, or too large a one."""
    whole_number("holdem2: stack", stack, 3, 60)
    whole_number("holdem2: buckets", buckets, 1, 20)


def public_form(stack: int, buckets: int) -> PublicTree:
    """Build the betting, and the odds and showdowns of the buckets."""
    from counterplay.poker.bucketing.two_rounds import two_round_buckets

    odds, net = two_round_buckets(buckets)
    if not odds.any(axis=0).all():
        raise CounterplayError(f"holdem2: {buckets} buckets leave some empty. Use fewer.")
    # Buckets count from 1, the weakest; 3.5 is the best flop bucket of the third preflop bucket.
    early = [str(bucket + 1) for bucket in range(buckets)]
    late = [f"{a}.{b}" for a in early for b in early]
    origins = np.arange(buckets**2) // buckets
    after = Board([late, late], odds, {"showdown": net}, origins=[origins.tolist()] * 2)
    before = Board([early, early], odds.reshape([buckets] * 4).sum(axis=(1, 3)), next=[after])
    rules = small_rules(stack, streets=2)
    chance = MatrixChance(before, notation=WholeRaiseNotation(rules))
    return PublicTree(f"holdem2(stack={stack})", betting_tree(rules), chance)


_latest = lru_cache(1)(public_form)


@with_public_form(public_form, notation=Notation())
@game(players=2, big_blind=2, algorithm="dcfr+", check=check)
def holdem2(table: Table, stack: int = 20, buckets: int = 5) -> tuple[float, float]:
    """Two-round no-limit hold'em, preflop and flop, with buckets of hand strength."""
    return play_public(table, _latest(stack, buckets))
