"""A heads-up solution in the protocol's terms: nodes by their ids, and 1,326 numbers to a line.

An id is like `r:0:b100:c:8h`. It has `c` for a check too, and a bet's amount is all that the player
has put in since the start of the spot. Children go from the largest bet down to the fold.
"""

from collections.abc import Iterable, Iterator

import numpy as np

from counterplay.errors import CounterplayError
from counterplay.jit.kernels import Floats
from counterplay.poker.cards.equity import unblocked_weight
from counterplay.poker.cards.notation import CARD_NAMES, HAND_OF, HANDS
from counterplay.poker.reading.position import PokerPosition
from counterplay.poker.table.hand_line import HandLine
from counterplay.poker.table.hand_state import CALL, FOLD, HandState, after, is_over
from counterplay.poker.table.line_words import HAND_TOTAL
from counterplay.poker.table.menus import Past
from counterplay.poker.table.poker_table import PokerTable
from counterplay.text import shorten

ROOT, FIRST = "r", "r:0"
SEATS = "OOP", "IP"
_PAIRS = [(high, low) for high in range(len(CARD_NAMES)) for low in range(high)]
HAND_ORDER = [CARD_NAMES[high] + CARD_NAMES[low] for high, low in _PAIRS]
ORDER = np.array([HAND_OF[pair] for pair in _PAIRS])  # the place of each among our hands


def numbers(by_hand: Iterable[float]) -> str:
    """Write one number for each of our hands, in the protocol's order."""
    return " ".join(f"{number:.7g}" for number in np.asarray(by_hand)[ORDER].tolist())


class Nodes:
    """The tree of a table."""

    def __init__(self, table: PokerTable) -> None:
        self.table = table

    def line(self, node: str) -> HandLine:
        """Follow an id, and refuse one that the tree lacks."""
        words = node.split(":")
        if node != ROOT and words[:2] != FIRST.split(":"):
            raise CounterplayError(
                f"A node begins with {FIRST}, and {shorten(node, 40)!r} does not."
            )
        moves = [HAND_TOTAL + word[1:] if word[:1] == "b" else word for word in words[2:]]
        line = self.table.opening.up_to(len(self.table.opening.actions))
        line.read(" ".join(moves))
        self.table.check_on_the_menu(line)
        return line

    def _amount(self, chips: float) -> str:
        return f"{float(chips * self.table.chip):.12g}"

    def _word(self, state: HandState, action: int) -> str:
        return {FOLD: "f", CALL: "c"}.get(action) or f"b{self._amount(state.earlier + action)}"

    def actions(self, line: HandLine) -> dict[str, str]:
        """Give our label of each action by the protocol's word, in its order."""
        options = {} if line.waiting else self.table.options(line)
        return {self._word(line.state, options[label]): label for label in reversed(options)}

    def children(self, node: str) -> list[str]:
        """List the ids."""
        if node == ROOT:
            return [FIRST]
        line = self.line(node)
        cards = [name for card, name in enumerate(CARD_NAMES) if card not in line.cards]
        return [f"{node}:{word}" for word in (cards if line.waiting else self.actions(line))]

    def described(self, node: str, is_locked: bool) -> list[str]:
        """Give the id, the kind, the board, the pot's three parts, the children and the flags."""
        line = self.line(node)
        kind = "SPLIT_NODE" if line.waiting else f"{SEATS[line.state.player]}_DEC"
        kind = "ROOT" if node == ROOT else "END_NODE" if is_over(line.state) else kind
        return [
            node,
            kind,
            " ".join(CARD_NAMES[card] for card in line.cards),
            " ".join(map(self._amount, [*line.state.put_in, line.rules.pot])),
            f"{len(self.children(node))} children",
            "flags: PIO_CFR" + " LOCKED" * is_locked,
        ]

    def all_lines(self) -> Iterator[str]:
        """List every node, with the cards left out."""

        def below(node: str, state: HandState, past: Past) -> Iterator[str]:
            yield node
            moves = {} if is_over(state) else self.table.menus.moves(state, past)
            for action in reversed(moves):
                later = after(self.table.rules, state, action)
                yield from below(f"{node}:{self._word(state, action)}", later, moves[action])

        yield ROOT
        yield from below(FIRST, *self.table.start)


def figure_lines(position: PokerPosition, seat: int, figure: str) -> list[str]:
    """Give each hand's `value` or `equity`, its matchups, and the mean."""
    own = position.ranges[seat]
    figures = np.full(len(HANDS), np.nan)
    figures[own.hands] = getattr(own, figure)
    matchups = matchups_of(position, seat)
    mean = matchups @ np.nan_to_num(figures) / matchups.sum() if matchups.any() else np.nan
    return [numbers(figures), numbers(matchups), f"{mean:.7g}"]


def matchups_of(position: PokerPosition, seat: int) -> Floats:
    """[1326] each hand's weight, times that of the other's hands that it does not block."""
    return position.ranges[seat].weights() * unblocked_weight(position.ranges[1 - seat].weights())
