"""A spot of two or three seats as data: a public form whose equivalent boards may be merged."""

from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from itertools import islice

import numpy as np

from counterplay.errors import CounterplayError
from counterplay.forms.public.betting_tree import Betting
from counterplay.forms.public.nodes import Choice, Deal, Node
from counterplay.forms.public.public_form import PublicForm
from counterplay.forms.public.public_infosets import expand
from counterplay.forms.public.public_tree import PublicTree
from counterplay.jit.kernels import Floats
from counterplay.model.game import Traits
from counterplay.model.infosets import Infosets
from counterplay.model.locks import Locks
from counterplay.model.position import HandNames
from counterplay.model.rows import PartialProfile
from counterplay.model.storage import CellTable
from counterplay.poker.exact.boards import CardChance, ranges_on
from counterplay.poker.exact.exact_payouts import ExactPayouts
from counterplay.poker.exact.exact_solution import ExactSolution
from counterplay.poker.exact.heads_up.chance import HeadsUpChance
from counterplay.poker.exact.heads_up.payouts import HeadsUpPayouts
from counterplay.poker.exact.runout_draw import Draw
from counterplay.poker.exact.spot_rows import SpotRows
from counterplay.poker.poker_form import PokerForm
from counterplay.poker.table.betting import SMALLER, grow
from counterplay.poker.table.hand_state import FLOP, RIVER, HandState, seats_in_hand
from counterplay.poker.table.key_values import SpotKeyError, at_key, catching_remarks
from counterplay.poker.table.menus import Moves, Past
from counterplay.poker.table.poker_table import PokerTable
from counterplay.rules.function import Rules

THREE_WAY = "three-way"  # a kind of its own, since most engines for public forms need two players
_MOST_LINES = 200
OR_SAMPLE = " `--algorithm es` samples it with buckets instead, which is far less true."
_WORTH_A_GPU = 10**7  # cells; below that, setting it up takes about as long as the solve


class SpotForm(PokerForm, PublicForm):
    """The public form of a table of two or three that has a board."""

    is_sampled = False

    def __init__(self, name: str, table: PokerTable) -> None:
        self.table = table
        self.payouts: ExactPayouts
        self.chance_type: type[CardChance]
        if table.is_heads_up_spot:
            if for_samplers := table.keys.model_fields_set & {"buckets", "bucketing", "rules"}:
                problem = "This is not for two seats with a board, which are exact."
                raise SpotKeyError((min(for_samplers),), problem)
            self.payouts = HeadsUpPayouts(table)
            self.chance_type = HeadsUpChance
        else:
            # Imported here, so that a heads-up spot does not wait for these kernels to load.
            from counterplay.poker.exact.three_way.chance import ThreeWayChance
            from counterplay.poker.exact.three_way.payouts import ThreeWayPayouts

            self.kind = THREE_WAY
            self.payouts = ThreeWayPayouts(table)
            self.chance_type = ThreeWayChance
        with at_key("ranges"):
            ranges_on(table.cards, list(table.ranges))
        PublicForm.__init__(self, name, self._tree)

    def __reduce__(self) -> tuple[object, ...]:
        return SpotForm, (self.name, self.table)

    def _check(self) -> None:
        """Number the betting. A flop's many boards wait until needed: a quick run has its own."""
        if len(self.table.cards) + _most_deals(self.root) < 5:
            raise SpotKeyError(
                ("remove",), "These lines leave no way to the river: every hand ends in a fold."
            )
        self.betting  # noqa: B018

    @cached_property
    def root(self) -> Node:
        """The tree of bets."""
        return self._grow(self.table.start, self.table.menus.moves)

    def _grow(self, start: tuple[HandState, Past], moves: Moves) -> Node:
        dealt = FLOP + len(self.table.cards) - 3
        return grow(self.table.notation, start, dealt, moves, cache(self.payouts.end))[0]

    @cached_property
    def betting(self) -> Betting:
        """The tree of bets, numbered."""
        return Betting(self.name, self.root, CardChance.payoffs, players=len(self.table.names))

    @cached_property
    def cards(self) -> CardChance:
        """The boards, and the hands on each."""
        return self._chance(None)

    def _chance(self, draw: Draw | None) -> CardChance:
        table = self.table
        merges = table.keys.merge_suits
        return self.chance_type(table.cards, list(table.ranges), merges, table.notation, draw)

    def _tree(self) -> PublicTree:
        tree = PublicTree(self.name, self.betting, self.cards, self.payouts.constant)
        tree.constant_sum = self.payouts.constant_sum
        return tree

    @cached_property
    def traits(self) -> Traits:
        or_sample = "" if self.table.is_heads_up_spot else OR_SAMPLE
        return Traits(
            pot=self.payouts.pot_worth(self.table.opening.state),
            algorithm="fresh-dcfr",
            smaller=SMALLER.format("narrower ranges") + or_sample,
            player_names=self.table.names,
            unit="prize money" if self.table.keys.icm else None,
        )

    @property
    def chip_worth(self) -> float:
        return self.payouts.chip_worth

    def winnings(self, state: HandState, strengths: Sequence[int], seat: int) -> float:
        return self.payouts.winnings(state, strengths, seat)

    @property
    def full(self) -> "SpotForm":
        return self

    @property
    def hand_names(self) -> HandNames:
        return CardChance.names

    @cached_property
    def unmerged(self) -> "SpotForm":
        if not self.cards.merged:
            return self
        with catching_remarks():
            return SpotForm(self.name, PokerTable(self.table.spec | {"merge_suits": False}))

    def as_rules(self) -> Rules:
        if self.kind == THREE_WAY:
            raise CounterplayError(
                f"{self.name} has three seats, and cannot be stepped through. Look at its lines "
                "with show."
            )
        return super().as_rules()

    def expand(self, table: Floats) -> Floats:
        return expand(self.whole.infosets, table, self.unmerged.whole.infosets)

    def placed(self, infosets: Infosets, profile: PartialProfile) -> Locks:
        return SpotRows(self.whole, self.cards, profile).placed()

    def can_lock(self, profile: PartialProfile) -> bool:
        return not self.cards.merged or SpotRows(self.whole, self.cards, profile).symmetric()

    def reader(self, infosets: Infosets, strategy: CellTable) -> ExactSolution:
        return ExactSolution(self, self.payouts, self.whole, strategy)

    def describe(self) -> dict[str, object]:
        first_street = FLOP + len(self.table.cards) - 3
        lines = list(islice(self.table.lines(first_street), _MOST_LINES + 1))
        if len(lines) > _MOST_LINES:
            lines[-1] = "..."
        notes = []
        if self.infosets.size > _WORTH_A_GPU and self.table.is_heads_up_spot:
            notes.append("At this size a GPU would help: --device gpu.")
        more: dict[str, object] = {"first_street_lines": lines, "notes": notes}
        return super().describe() | self.summary() | self.terms() | more

    def summary(self) -> dict[str, object]:
        tree = self.whole
        sizes: list[int] = []
        for children in tree.betting.children:
            acting = tree.betting.deciders[len(sizes)]
            # An all-in is one leaf.
            sizes.append(1 + sum(sizes[child] for child in children) if acting else 1)
        ones = [np.ones(hands) for hands in tree.chance.sizes[0]]
        in_hand = seats_in_hand(self.table.opening.state)
        shares = (self.cards.shares_of_pot(0, seat, ones, in_hand) for seat in range(len(ones)))
        return {
            "seats": list(self.table.names),
            "hands": tree.chance.sizes[0].tolist(),
            "betting_nodes": sizes[-1],
            "equity": [float(np.nansum(own)) for own in shares],
        }

    def all_lines(self) -> Iterator[str]:
        return self.table.lines(RIVER)


def _most_deals(root: Node) -> int:
    """Count the cards that come along the longest line."""

    @cache
    def deals(node: Node) -> int:
        if isinstance(node, Choice):
            return max(map(deals, node.actions.values()))
        return 1 + deals(node.then) if isinstance(node, Deal) else 0

    return deals(root)
