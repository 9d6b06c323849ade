"""Write what an end pays one of three seats as a few *terms*, which kernels can sum over hands.

A seat's *first* and *second* opponents are the next two seats, in turn. Each of their hands is
stronger than the seat's own, tied with it, or weaker. A term gives each opponent a factor for each
of those *standings*, and pays the product of the two. For example, of a pot that all can win:

    the stake      first: 1 whatever it holds     second: −stake whatever it holds
    first weaker   first: 1 if weaker             second: pot if weaker, pot / 2 if tied
    first tied     first: 1 if tied               second: pot / 2 if weaker, pot / 3 if tied

A seat that has folded has one factor for all standings, so its cards only block. Side pots and rake
change only the numbers. With ICM it also matters which opponent wins, where both are weaker or both
stronger. Each of those cases has a term of what it adds to their tying with each other.
"""

from itertools import product

import numpy as np

from counterplay.jit.kernels import Floats, Records, record
from counterplay.rules.helpers import helper

STRONGER, TIED, WEAKER = range(3)  # the standings of an opponent's hand
# The 13 orders of three hands, as the ranks of one's own, the first and the second, from 0.
OUTCOMES = sorted(
    (ranks for ranks in product(range(3), repeat=3) if len(set(ranks)) == max(ranks) + 1),
    key=lambda ranks: np.sign(ranks[0] - ranks[1]) + np.sign(ranks[0] - ranks[2]),
)
TERM = record(is_used=bool, factors=(float, (2, 3)))  # by opponent and standing
# The kinds of term. FLAT has one factor for all standings. In the last two, an opponent's first
# factor counts where their hand lies nearer to one's own than the other's does.
FLAT, BY_STANDING, BOTH_WEAKER, BOTH_STRONGER = KINDS = range(4)
FIRST_TERM = (0, 1, 4, 5, 6)  # of each kind, among those of one end
TERMS = FIRST_TERM[-1]

_BY_STANDINGS = np.array(  # the outcomes; opponents of one standing tie with each other
    [
        [OUTCOMES.index(ranks) for ranks in row]
        for row in (
            [(0, 1, 1), (0, 1, 0), (1, 2, 0)],
            [(0, 0, 1), (0, 0, 0), (1, 1, 0)],
            [(1, 0, 2), (1, 0, 1), (1, 0, 0)],
        )
    ]
)
_ORDERED = {  # the outcome in which the opponents tie, and those in which each is the nearer
    BOTH_WEAKER: [OUTCOMES.index(ranks) for ranks in ((1, 0, 0), (2, 1, 0), (2, 0, 1))],
    BOTH_STRONGER: [OUTCOMES.index(ranks) for ranks in ((0, 1, 1), (0, 1, 2), (0, 2, 1))],
}
_ROUNDING = 1e-12


def terms_of(pays: Floats) -> Records:
    """[..., TERMS] split a seat's payoffs [..., OUTCOMES] into as few terms as will do."""
    rounding = _ROUNDING * np.abs(pays).max(axis=-1, initial=0)

    def counts(numbers: Floats) -> np.ndarray:
        return np.abs(numbers).max(axis=tuple(range(rounding.ndim, numbers.ndim))) > rounding

    terms = np.zeros((*rounding.shape, TERMS), TERM)

    def put(term: int, where: np.ndarray, first: Floats | int, second: Floats | int) -> None:
        terms["is_used"][..., term] |= where
        for opponent, factors in enumerate((first, second)):
            np.copyto(terms["factors"][..., term, opponent, :], factors, where=where[..., None])

    grid = pays[..., _BY_STANDINGS]  # [..., first, second]
    lost = grid[..., STRONGER, STRONGER, None]
    first_counts = counts(grid - grid[..., :1, :])
    second_counts = counts(grid - grid[..., :, :1])
    put(FIRST_TERM[FLAT], (first_counts == second_counts) & counts(lost), 1, lost)
    put(FIRST_TERM[BY_STANDING], first_counts & ~second_counts, grid[..., :, 0], 1)
    put(FIRST_TERM[BY_STANDING], second_counts & ~first_counts, 1, grid[..., 0, :])
    for standing, only_that in enumerate(np.eye(3)):
        won = grid[..., standing, :] - lost
        where = first_counts & second_counts & counts(won)
        put(FIRST_TERM[BY_STANDING] + standing, where, only_that, won)
    for kind, (tied, *nearer) in _ORDERED.items():
        added = pays[..., nearer] - pays[..., tied, None]
        put(FIRST_TERM[kind], counts(added), added[..., :1], added[..., 1:])
    return terms


@helper
def opponents_of(seat: int) -> tuple[int, int]:
    """Give a seat's first and second opponent."""
    return (seat + 1) % 3, (seat + 2) % 3
