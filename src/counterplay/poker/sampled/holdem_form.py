"""Full hold'em as data: a sampled table of two, which answers for bets off its menu too."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property

from counterplay.errors import CounterplayError
from counterplay.jit.kernels import Floats
from counterplay.model.evaluator import Evaluator, OutOfReach
from counterplay.model.game import Traits
from counterplay.model.infosets import Infosets
from counterplay.model.storage import Arrays, CellTable
from counterplay.poker.bots.answers import Answer, View, ask
from counterplay.poker.bots.blueprint import Blueprint
from counterplay.poker.bucketing.abstraction import Abstraction
from counterplay.poker.bucketing.buckets import Buckets
from counterplay.poker.reading.range_figures import Range
from counterplay.poker.reading.ranges_along import Play
from counterplay.poker.sampled.lanes.lane_cards import LaneCards
from counterplay.poker.sampled.sampled_form import SampledForm
from counterplay.poker.sampled.sampled_solution import SampledSolution
from counterplay.poker.sampled.seat_lines import SeatLine
from counterplay.poker.table.hand_line import HandLine
from counterplay.poker.table.hand_state import is_over
from counterplay.poker.table.poker_table import PokerTable


class HoldemForm(SampledForm):
    """Its cells are those of its `abstraction`, so it can also be sampled a hand at a time."""

    kind = "bucketed"
    by_street = True
    bets_later = True

    def __init__(self, name: str, table: PokerTable, buckets: Buckets, traits: Traits) -> None:
        self.name = name
        self.table = table
        self.buckets = buckets
        self.bucket_prefix = buckets.prefix
        self._traits = traits

    @property
    def traits(self) -> Traits:
        return self._traits

    @property
    def evaluator(self) -> Evaluator:
        return OutOfReach(
            "A best response in hold'em takes minutes or hours, and its buckets forget earlier "
            "rounds, which the theorems of CFR do not cover. evaluate --flops 50 gives a floor and "
            "a ceiling."
        )

    @property
    def facts(self) -> Abstraction:
        return self.abstraction

    @property
    def infosets(self) -> Infosets:
        return self.abstraction.infosets

    def describe(self) -> dict[str, object]:
        return self.abstraction.infosets.describe() | {
            "perfect_recall": False,
            "cost": "Sampling runs compiled, and there is no exact measure.",
        }

    def store(self) -> tuple[dict[str, object], Arrays]:
        return {"form": "sampled"}, {}

    def blueprint(self, strategy: Floats) -> Blueprint:
        return Blueprint.of(self.abstraction, strategy.astype(float, copy=False))

    def reader(self, infosets: Infosets, strategy: CellTable) -> SampledSolution:
        return _AnyBetSolution(self, strategy)


class _AnyBetSolution(SampledSolution):
    """Past a bet that the menu lacks, the play is that of the blueprint, and has no values."""

    def node_at(self, line: HandLine) -> SeatLine | None:
        with suppress(CounterplayError):
            return super().node_at(line)
        return None

    @cached_property
    def _blueprint(self) -> Blueprint:
        return self.form.blueprint(self.strategy)

    def policy(self, line: HandLine) -> Play:
        if self.node_at(line):
            return super().policy(line)
        if line.waiting or is_over(line.state):
            return {}
        answer = Answer.empty()
        ask(self._blueprint.for_thread(), View.of(line, len(line.actions)), answer)
        rows = answer.by_action()
        return {line.notation.label(line.state, action): row for action, row in rows.items()}

    def hand_labels(self, cards: LaneCards, own: Range) -> Sequence[str]:
        return own.names
