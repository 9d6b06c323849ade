"""A solution as nested JSON, in the shape of TexasSolver's `dump_result`."""

import json
from collections.abc import Iterable, Iterator

import numpy as np

from counterplay import progress
from counterplay.errors import CounterplayError
from counterplay.poker.cards.notation import CARD_NAMES, HAND_NAMES, HOLDS
from counterplay.poker.reading.solution import PokerSolution
from counterplay.poker.table.hand_line import HandLine
from counterplay.poker.table.hand_state import CALL, FOLD, HandState, faces_bet, is_over, own_bet
from counterplay.specs import whole_number
from counterplay.writing import PathLike, check_writable, replacing

_DECIMALS = 6


def write_nested_tree(
    solution: PokerSolution, path: PathLike, line: str, board: str, streets: int
) -> None:
    """Write the tree from a line on, for so many streets of betting."""
    check_writable(path, (".json",))
    if not solution.table.is_heads_up_spot:
        raise CounterplayError("A nested tree is of two seats with a board.")
    start = solution.read(line, board)
    if is_over(start.state):
        raise CounterplayError(f"Nobody acts after {start.text}.")
    last_street = start.state.street + whole_number("streets", streets, 1, 3) - 1
    with replacing(path, "utf-8") as file:
        file.writelines(_Writer(solution, last_street).node(start))


class _Writer:
    """Gives the text in pieces. As in TexasSolver, the end of a hand has no node."""

    def __init__(self, solution: PokerSolution, last_street: int) -> None:
        self._solution = solution
        self._table = solution.table
        self._last_street = last_street

    def node(self, line: HandLine) -> Iterator[str]:
        """Write a decision or a deal, and all below it."""
        return self._deal(line) if line.waiting else self._decision(line)

    def _deal(self, line: HandLine) -> Iterator[str]:
        if line.state.street > self._last_street:
            yield '{"deal_number": 0, "node_type": "chance_node"}'
            return
        deals = [
            line.up_to(len(line.actions)).read(name)
            for card, name in enumerate(CARD_NAMES)
            if card not in line.cards
        ]
        deals = [later for later in deals if self._held(later).any(axis=1).all()]
        yield f'{{"deal_number": {len(deals)}, "node_type": "chance_node", "dealcards": '
        yield from self._children((CARD_NAMES[later.cards[-1]], later) for later in deals)
        yield "}"

    def _held(self, line: HandLine) -> np.ndarray:
        return (self._table.ranges > 0) & ~HOLDS[line.cards].any(axis=0)

    def _decision(self, line: HandLine) -> Iterator[str]:
        progress.report(f"Writing {line.text}")
        state = line.state
        options = sorted(self._table.options(line).items(), key=lambda each: each[1] == FOLD)
        names = [self._name(state, action) for _, action in options]
        play = self._solution.play(line)
        hands = np.flatnonzero(self._held(line)[state.player])
        shares = np.array([play[label][hands] for label, _ in options]).T.round(_DECIMALS)
        by_hand = dict(zip(HAND_NAMES[hands].tolist(), shares.tolist(), strict=True))
        facts = {"actions": names, "node_type": "action_node", "player": 1 - state.player}
        yield json.dumps(facts | {"strategy": {"actions": names, "strategy": by_hand}})[:-1]
        after = zip(names, (line.then(action) for _, action in options), strict=True)
        if going_on := [(name, later) for name, later in after if not is_over(later.state)]:
            yield ', "childrens": '
            yield from self._children(going_on)
        yield "}"

    def _name(self, state: HandState, action: int) -> str:
        if action == FOLD:
            return "FOLD"
        if action == CALL:
            return "CALL" if faces_bet(state) else "CHECK"
        added = float((action - own_bet(state)) * self._table.chip)
        return f"{'RAISE' if state.faced else 'BET'} {added:f}"

    def _children(self, named: Iterable[tuple[str, HandLine]]) -> Iterator[str]:
        yield "{"
        for count, (name, line) in enumerate(named):
            yield f'{", " if count else ""}"{name}": '
            yield from self.node(line)
        yield "}"
