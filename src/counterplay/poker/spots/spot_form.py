"""A spot as data: a public form whose equivalent boards may be merged."""

from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from pkgutil import resolve_name
from typing import Any

import numpy as np

from counterplay.errors import CounterplayError
from counterplay.forms.public.betting_tree import Betting
from counterplay.forms.public.lines import Line
from counterplay.forms.public.nodes import Choice, Deal, Node
from counterplay.forms.public.public_form import PublicForm
from counterplay.forms.public.public_infosets import expand
from counterplay.forms.public.public_tree import PublicTree
from counterplay.jit.kernels import Floats
from counterplay.model.form import Reader
from counterplay.model.infosets import Infosets
from counterplay.model.line_notation import Notation
from counterplay.model.locks import Locks
from counterplay.model.rows import PartialProfile
from counterplay.model.storage import Arrays, CellTable
from counterplay.poker.capability import Poker, Setting
from counterplay.poker.hand_state import heads_up
from counterplay.poker.line_words import ANY_CARD
from counterplay.poker.spots.boards import CardChance, ranges_on
from counterplay.poker.spots.kept_streets import EarlyInfosets
from counterplay.poker.spots.key_values import SpotKeyError
from counterplay.poker.spots.shorthand import SpotRows, by_seat
from counterplay.poker.spots.spot_builder import SpotBuilder
from counterplay.poker.spots.spot_reader import SpotReader

_MOST_LINES = 200
_WORTH_A_GPU = 10**7  # cells; below that, setting it up takes about as long as the solve


class SpotForm(PublicForm):
    """The public form of a heads-up spot, which also knows its keys and its cards."""

    def __init__(self, name: str, spec: dict[str, Any], builder: SpotBuilder, root: Node) -> None:
        self.name = name
        self.spec = spec
        self.builder = builder
        self.root = root
        self.merges = bool(spec.get("merge_suits", True))
        try:
            self.weights = ranges_on(builder.cards, list(builder.keys.ranges.both))
        except CounterplayError as error:
            raise SpotKeyError(("ranges",), str(error)) from None
        super().__init__(name, self._tree)

    def _check(self) -> None:
        """Number the betting. A flop's many boards wait until needed: a quick run has its own."""
        self.betting  # noqa: B018

    @cached_property
    def betting(self) -> Betting:
        """The tree of bets, numbered."""
        return Betting(self.name, self.root, CardChance.payoffs)

    @cached_property
    def cards(self) -> CardChance:
        """The boards, and the hands on each."""
        builder = self.builder
        return CardChance(builder.cards, list(self.weights), self.merges, builder.notation)

    def _tree(self) -> PublicTree:
        payouts = self.builder.payouts
        constants = payouts.constants[0] if payouts.even else payouts.constants
        return PublicTree(self.name, self.betting, self.cards, constants)

    @property
    def lines(self) -> Notation:
        return self.builder.notation

    @property
    def poker(self) -> Poker:
        return _HeadsUpSpot(self)

    @cached_property
    def unmerged(self) -> "SpotForm":
        if not self.cards.merged:
            return self
        return SpotForm(self.name, self.spec | {"merge_suits": False}, self.builder, self.root)

    def expand(self, table: Floats) -> Floats:
        return expand(self.whole.infosets, table, self.unmerged.whole.infosets)

    def spelt_out(self, profile: PartialProfile) -> PartialProfile:
        return by_seat(profile)

    def placed(self, infosets: Infosets, profile: PartialProfile) -> Locks:
        return SpotRows(self.whole, self.cards, profile).placed()

    def can_lock(self, profile: PartialProfile) -> bool:
        return not self.cards.merged or SpotRows(self.whole, self.cards, profile).symmetric()

    def reader(self, infosets: Infosets, strategy: CellTable) -> Reader:
        if isinstance(infosets, EarlyInfosets):  # it solves later streets: a higher layer's work
            reader = resolve_name("counterplay.play.later_streets:LaterStreetsReader")
            return reader(self, infosets, strategy)
        return SpotReader(self.name, self.whole, self.builder, strategy)

    def check_line(self, line: str) -> None:
        """Refuse a line that the tree lacks. In it, `*` stands for any card."""
        words = self.lines.words(line)
        place = Line.start(self.betting, self.cards)
        for word in words:
            if word == ANY_CARD and isinstance(place.at, Deal):
                word = next((card for card in place.options if card not in words), word)
            place = place.after(word)

    def store(self) -> tuple[dict[str, object], Arrays]:
        return {"form": self.kind, "spot": self.spec}, {}

    def describe(self) -> dict[str, object]:
        lines = list(islice(self.all_lines(first_street=True), _MOST_LINES + 1))
        lines[_MOST_LINES:] = ["..."] * (len(lines) > _MOST_LINES)
        notes = ["At this size a GPU would help: --device gpu."] * (
            self.infosets.size > _WORTH_A_GPU
        )
        terms = {
            key: self.spec[key]
            for key in ("rake", "rake_cap", "icm")
            if self.spec.get(key) is not None
        }
        return (
            super().describe()
            | self.summary()
            | terms
            | {"first_street_lines": lines, "notes": notes}
        )

    @property
    def equity(self) -> float:
        """The share of the pot that the player out of position would get at a showdown."""
        return float(np.vdot(self.cards.odds(0), np.asarray(self.cards.equity(0))))

    def summary(self) -> dict[str, object]:
        """Give the hands, the size of the betting and the equities."""
        tree = self.whole
        sizes: list[int] = []
        for children in tree.betting.children:
            acting = tree.betting.deciders[len(sizes)]
            # An all-in is one leaf.
            sizes.append(1 + sum(sizes[child] for child in children) if acting else 1)
        return {
            "hands": tree.chance.sizes[0].tolist(),
            "betting_nodes": sizes[-1],
            "equity": [self.equity, 1 - self.equity],
        }

    def all_lines(self, first_street: bool = False) -> Iterator[str]:
        """Give every line to the end of the hand or of the first street, without cards."""
        pending = [(self.root, " ".join(self.lines.opening))]
        while pending:
            node, line = pending.pop()
            if isinstance(node, Choice):
                pending += [(child, f"{line} {a}") for a, child in node.actions.items()][::-1]
            elif isinstance(node, Deal) and not first_street:
                pending.append((node.then, line))
            else:
                yield line.strip()


class _HeadsUpSpot(Poker):
    def __init__(self, form: SpotForm) -> None:
        self._form = form

    @property
    def spot(self) -> SpotForm:
        return self._form

    def setting(self, name: str) -> Setting:
        if self._form.approximation:
            raise CounterplayError(self._form.infosets.refusal)
        builder = self._form.builder
        stack = min(builder.keys.stack)
        if builder.notation.opening or stack.denominator > 1 or not builder.payouts.even:
            raise CounterplayError(
                "Hands are played for whole chips from the start of a street, without rake or ICM, "
                f"so not in {name}."
            )
        rules = heads_up(int(stack), float(builder.keys.pot), 0, False, builder.rules.first_street)
        return Setting(rules, builder.cards, self._form.cards.weights)
