"""What a file says of one hand, before any of it is checked against the rules."""

import re
from dataclasses import dataclass, field
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from counterplay.errors import CounterplayError
from counterplay.text import shorten

# What a player can post. LATE is a newcomer's, of which all above one big blind is dead.
ANTE, SMALL, BIG, STRADDLE, LATE, DEAD = POSTS = "ante", "small", "big", "straddle", "late", "dead"
# And their moves. A BET gives what is added, and may be a call or a raise too; a RAISE the total.
FOLD, CHECK, CALL, BET, RAISE = MOVES = "fold", "check", "call", "bet", "raise"
NOT_HOLDEM = "It is not no-limit Texas hold'em."

_AMOUNT = re.compile(r"(\d{1,15}|[1-9]\d{0,2}(?:[.,' ]\d{3}){1,4})(?:[.,](\d{1,2}))?([kmb]?)", re.I)
_TIMES = {"": 1, "k": 10**3, "m": 10**6, "b": 10**9}


class Deed(NamedTuple):
    """A post or a move."""

    player: str | None  # None where only the rules say whose turn it is
    kind: str
    amount: int | None = None
    street: int | None = None  # if the file says


@dataclass
class HandRecord:
    """Amounts are whole numbers of `unit`, and cards are text like `AhKd`."""

    name: str
    site: str
    unit: Fraction = Fraction(1, 100)
    seats: dict[int, str] = field(
        default_factory=dict
    )  # the players, by the numbers of their seats
    stacks: dict[str, int] = field(default_factory=dict)  # 0 for one that is not stated
    may_sit_out: set[str] = field(
        default_factory=set
    )  # these were not dealt in, if they do nothing
    button: int | None = None
    big_blind: int | None = None  # by the heading
    cap: int | None = None  # the most that a player can put in
    posts: list[Deed] = field(default_factory=list)
    dead_money: int = 0  # that no player has put in
    moves: list[Deed] = field(default_factory=list)
    board: str = ""  # the first, if it is run twice
    dealt: dict[str, str] = field(default_factory=dict)  # the cards that were known from the start
    shown: dict[str, str] = field(default_factory=dict)
    bounties: dict[str, int] = field(default_factory=dict)
    is_tournament: bool = False
    remarks: list[str] = field(default_factory=list)  # on what a review cannot take into account

    # How it ended, as far as the file says. Sites differ on whether an uncalled bet counts.
    pot: int | None = None
    won: int | None = None  # by all, after the rake
    may_be_unfinished: bool = False


@lru_cache(4096)
def hundredths(text: str) -> int:
    """Read a site's amount. Money has at most two decimals, so three digits are thousands."""
    if not (found := _AMOUNT.fullmatch(text)):
        raise CounterplayError(f"Cannot read the amount {shorten(text, 40)!r}.")
    whole = int(re.sub(r"\D", "", found[1]))
    return (100 * whole + int((found[2] or "").ljust(2, "0"))) * _TIMES[found[3].lower()]
