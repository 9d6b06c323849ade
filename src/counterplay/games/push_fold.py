"""Heads-up hold'em in which the only bet is all-in."""

from functools import lru_cache

from counterplay.errors import CounterplayError
from counterplay.forms.public.as_rules import play_public
from counterplay.forms.public.nodes import Choice, End
from counterplay.forms.public.public_tree import PublicTree
from counterplay.forms.rules_game import game, with_public_form
from counterplay.rules.table import Table


def check(stack: float, ante: float) -> None:
    """Refuse a stack that cannot pay the ante and the big blind."""
    if not (ante >= 0 and 1 + ante <= stack <= 10_000):
        raise CounterplayError(
            "push_fold: the ante must be at least 0, and the stack from 1 + ante to 10,000."
        )


def public_form(stack: float, ante: float) -> PublicTree:
    """Build the two decisions, over the 169 classes of hands."""
    # Imported here, since the tables of cards take a moment to build.
    from counterplay.poker.exact.class_deals import ClassChance
    from counterplay.poker.table.betting import SHOWDOWN

    call = Choice(1, {"f": End(1 + ante), "c": End(stack, SHOWDOWN)})
    return PublicTree("push_fold", Choice(0, {"f": End(-0.5 - ante), "a": call}), ClassChance())


_latest = lru_cache(1)(public_form)


@with_public_form(public_form)
@game(players=2, big_blind=1, algorithm="dcfr+", check=check)
def push_fold(table: Table, stack: float = 10.0, ante: float = 0.0) -> tuple[float, float]:
    """Before the flop, the small blind goes all in or folds, and the big blind calls or folds."""
    return play_public(table, _latest(stack, ante))
