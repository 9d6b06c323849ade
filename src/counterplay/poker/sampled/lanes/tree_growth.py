"""Make all moves of many states at once.

A full table's tree has millions of nodes, far too many to step in Python. But a menu depends on
only a few figures of a state, its *situation*, and those repeat. So Python is asked once for each
situation, and a kernel makes the moves.
"""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from counterplay.errors import TooLargeError
from counterplay.jit.kernels import Floats, Integers, Records, kernel
from counterplay.jit.random import combine
from counterplay.poker.table.hand_state import (
    BettingRules,
    HandState,
    after,
    all_in_total,
    called_pot,
    callers_of,
    can_raise,
    own_bet,
    raise_bounds,
)
from counterplay.poker.table.side_pots import paid_by
from counterplay.poker.table.sizes import MOST_RAISES, MOST_SIZES
from counterplay.poker.table.stored_states import (
    STORED_STATE,
    load_states,
    read_state,
    store_state,
    with_nine_seats,
    write_state,
)

if TYPE_CHECKING:
    from counterplay.poker.table.menus import Moves, Past

MOST_ACTIONS = MOST_SIZES + 3  # with an all-in, a call and a fold
Hashes = NDArray[np.uint64]


@kernel
def _hash_situations(
    rules: BettingRules, states: Records, first_street: int, by_seat: bool, hashes: Hashes
) -> None:
    for number in range(len(states)):
        state = read_state(rules, states[number])
        on_first_street = state.street == first_street
        most = all_in_total(rules, state)
        situation = (
            state.street,
            state.player if by_seat or on_first_street else 0,
            callers_of(state),
            state.raises,
            state.earlier,
            state.faced,
            own_bet(state),
            int(called_pot(rules, state)),
            min(raise_bounds(rules, state)[0], most) if can_raise(rules, state) else 0,
            most,
            states[number].past,
        )
        hashes[number] = 0
        for figure in situation:
            hashes[number] = combine(hashes[number], figure)


@kernel
def _hash_chips(states: Records, hashes: Hashes) -> None:
    for number in range(len(states)):
        state = states[number]
        hashes[number] = combine(combine(np.uint64(0), state.street), state.folded)
        for amount in state.put_in:
            hashes[number] = combine(hashes[number], amount)
        if state.past:  # the order of the hashes is that of stored tables
            hashes[number] = combine(hashes[number], state.past)


@kernel
def _move(
    rules: BettingRules,
    states: Records,
    counts: Integers,
    actions: Integers,
    paid: Integers,
    children: Records,
) -> None:
    edge = 0
    for number in range(len(states)):
        state = read_state(rules, states[number])
        paid[number] = paid_by(rules, state, state.player)
        for _ in range(counts[number]):
            write_state(after(rules, state, actions[edge]), children[edge])
            edge += 1


class AllMoves(NamedTuple):
    """All actions of some states."""

    counts: Integers  # [states]
    paid: Integers  # [states] by the seat to act, so far
    actions: Integers  # [edges]
    children: Records  # [edges] STORED_STATE


class Grower:
    """Makes the moves of a tree's menus, and remembers each situation's."""

    def __init__(
        self,
        rules: BettingRules,
        start: tuple[HandState, "Past"],
        moves: "Moves",
        bets_later: bool,
        by_seat: bool = False,
    ) -> None:
        """Without `bets_later`, the hand is checked down after the first street.

        `moves` may depend only on a state's situation, which after the first street leaves out the
        seat unless it goes `by_seat`.
        """
        self.rules = rules
        self.first_state, first_past = start
        self._moves = moves
        self._bets_later = bets_later
        self._by_seat = by_seat
        self._rules = with_nine_seats(rules)
        self._pasts = [first_past]  # a stored state has its past's place here
        self._places = {first_past: 0}
        self._known: dict[int, Integers] = {}  # by situation: each action, with its past
        self.root = store_state(self.first_state)

    def _ask(self, state: HandState, past: int) -> Integers:
        moves = self._moves(state, self._pasts[past])
        if len(moves) > MOST_ACTIONS:
            raise TooLargeError(f"A decision may have at most {MOST_ACTIONS} actions.")
        for later in moves.values():
            if later not in self._places:
                self._places[later] = len(self._pasts)
                self._pasts.append(later)
        return np.array([(action, self._places[later]) for action, later in moves.items()])

    def moves(self, states: Records) -> AllMoves:
        """Take every action of every state."""
        if states["raises"].max() > MOST_RAISES:
            raise TooLargeError(
                "The betting is too long. Use larger sizes, a cap, or a shorter stack."
            )
        hashes = np.empty(len(states), np.uint64)
        _hash_situations(self._rules, states, self.first_state.street, self._by_seat, hashes)
        situations, example, situation_of = np.unique(hashes, True, True)
        is_new = [situation not in self._known for situation in situations.tolist()]
        new = states[example[is_new]]
        answers = map(self._ask, load_states(new, len(self.rules.stacks)), new["past"].tolist())
        self._known |= zip(situations[is_new].tolist(), answers, strict=True)

        menus = [self._known[situation] for situation in situations.tolist()]
        lengths = np.array([len(menu) for menu in menus])
        counts = lengths[situation_of]
        shift = (np.cumsum(lengths) - lengths)[situation_of] - (np.cumsum(counts) - counts)
        edges = np.repeat(shift, counts) + np.arange(counts.sum())
        actions, pasts = np.concatenate(menus).T.take(edges, axis=1)
        moves = AllMoves(
            counts, np.empty_like(counts), actions, np.zeros(len(actions), STORED_STATE)
        )
        _move(self._rules, states, counts, actions, moves.paid, moves.children)
        moves.children["past"] = pasts * self.goes_on(moves.children)
        return moves

    def goes_on(self, states: Records) -> np.ndarray:
        """Tell which states are decisions of the tree."""
        in_tree = self._bets_later | (states["street"] == self.first_state.street)
        return (states["player"] >= 0) & in_tree

    def estimate(self, probes: int) -> Floats:
        """[streets] estimate the actions of all decisions, at a small cost however many they are.

        At each depth, about `probes` of the states stand for all (Knuth, 1975; Chen, 1992).
        """
        random = np.random.default_rng(0)
        actions = np.zeros(4)
        states = self.root
        copies = np.ones(1)
        while len(states):
            moves = self.moves(states)
            actions += np.bincount(states["street"], copies * moves.counts, 4)
            going_on = self.goes_on(moves.children)
            states = moves.children[going_on]
            copies = np.repeat(copies, moves.counts)[going_on]
            # Early streets lead to far more, so they are sampled more densely.
            promise = copies * 3.0 ** -states["street"]
            odds = np.minimum(probes * promise / (promise.sum() or 1), 1)
            kept = np.diff(np.floor(np.cumsum([random.random(), *odds]))) > 0  # evenly spread
            states = states[kept]
            copies = copies[kept] / odds[kept]
        return actions


def distinct(states: Records) -> tuple[Records, Integers]:
    """Merge equal states that begin a street or end the hand, and say which each has become."""
    hashes = np.empty(len(states), np.uint64)
    _hash_chips(states, hashes)
    _, example, which = np.unique(hashes, True, True)
    return states[example], which
