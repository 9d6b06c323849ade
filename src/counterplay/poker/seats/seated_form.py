"""A seated spot as data: a tree for any number of seats, with buckets after its first street."""

import hashlib
import json
import warnings
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any, NoReturn

import numpy as np

from counterplay.errors import (
    CounterplayError,
    CounterplayWarning,
    TooLargeError,
    UnknownNameError,
    unknown,
)
from counterplay.jit.kernels import Floats
from counterplay.jit.resources import cores, free_memory
from counterplay.jit.threads import ThreadPool
from counterplay.model.evaluator import Estimator, Evaluation, Evaluator, OutOfReach
from counterplay.model.form import Form, Reader
from counterplay.model.infosets import Infosets
from counterplay.model.line_notation import Notation
from counterplay.model.locks import Locks
from counterplay.model.rows import PartialProfile, layers_of
from counterplay.model.storage import Arrays, CellTable
from counterplay.poker.bucketing.percentiles import PercentileBuckets
from counterplay.poker.capability import Poker, Setting
from counterplay.poker.hand_state import CALL, PREFLOP, first_state, is_over
from counterplay.poker.lanes.first_street_gain import estimate_gains
from counterplay.poker.lanes.lane_cards import LaneCards, padded
from counterplay.poker.lanes.lane_game import LaneGame
from counterplay.poker.lanes.seat_tree import SeatTree
from counterplay.poker.lanes.settlement import PayTerms
from counterplay.poker.lanes.showdown_shares import range_equities
from counterplay.poker.lanes.tree_growth import Grower
from counterplay.poker.seats.card_removal import can_be_dealt
from counterplay.poker.seats.seat_infosets import SeatedInfosets
from counterplay.poker.seats.seat_keys import check_seated_keys, ranges_of
from counterplay.poker.seats.seat_lines import SeatLines
from counterplay.poker.seats.seat_menus import SeatMenus
from counterplay.poker.seats.seat_rows import place_rows
from counterplay.poker.seats.seated_reader import SeatedReader
from counterplay.poker.spots.key_values import SpotKeyError
from counterplay.poker.spots.shorthand import by_seat
from counterplay.poker.spots.spot import catching_remarks
from counterplay.poker.spots.spot_keys import plain_data
from counterplay.text import format_bytes

WHAT_TO_CUT = (
    "Cut the sizes after the first street, `callers` or `buckets`; or use fewer raises or seats."
)
_EQUITY_DEALS = 200_000


class SeatedForm(Form):
    """A spot that starts before the flop, or has more than two seats. It is sampled."""

    kind = "seated"
    why = "Only heads-up spots after the flop are small enough to traverse."

    def __init__(self, name: str | None, spec: dict[str, Any]) -> None:
        keys = check_seated_keys(spec)
        self.spec = plain_data(spec)
        self.menus = menus = SeatMenus(keys)
        self.name = name or f"spot({' '.join(menus.names)})"
        if is_over(first_state(menus.rules)):
            raise SpotKeyError(("stack",), "The blinds and antes leave nobody a decision.")
        cards = LaneCards(menus.board, ranges_of(keys.ranges, menus.names, menus.board))
        if not can_be_dealt(cards.ranges):
            raise SpotKeyError(
                ("ranges",), "These ranges can hardly be dealt together. Widen some."
            )
        cap = None if keys.rake_cap is None else float(keys.rake_cap)
        terms = PayTerms(menus.rules, float(menus.chip), float(keys.rake or 0), cap, keys.icm)

        grower = Grower(menus)
        _check_size(grower, cards.width, padded(keys.buckets))
        self.game = LaneGame(SeatTree(grower), cards, terms, PercentileBuckets(keys.buckets))
        self.tree_lines = SeatLines(self.game.tree, menus.notation)
        self._infosets = SeatedInfosets(self)
        self.notes = (_ON_LATER_STREETS if self.game.bets_later else _ON_SAMPLING,)
        for remark in menus.remarks.values():
            warnings.warn(remark, CounterplayWarning, stacklevel=3)

    def __reduce__(self) -> tuple[object, ...]:
        return _built_again, (self.name, self.spec)

    @property
    def evaluator(self) -> Evaluator:
        return _OnlyEstimated(
            "A spot before the flop or with more than two seats has too many deals."
        )

    @property
    def estimator(self) -> Estimator:
        return _FirstStreet(self.game)

    @cached_property
    def facts(self) -> "_SeatedFacts":
        return _SeatedFacts(self)

    @property
    def infosets(self) -> SeatedInfosets:
        return self._infosets

    @property
    def lines(self) -> Notation:
        return self.menus.notation

    @property
    def poker(self) -> Poker:
        return _SeatedPoker(self)

    def as_rules(self) -> NoReturn:
        raise CounterplayError(
            f"{self.name} is a seated spot, which cannot be stepped through. "
            "Look at its lines with show."
        )

    def spelt_out(self, profile: PartialProfile) -> PartialProfile:
        names = self.menus.names
        for layer in layers_of(profile):
            if isinstance(layer, Mapping):
                for key in map(str, layer):
                    if not key.isdecimal() and key.lower() not in names:
                        raise UnknownNameError(unknown("seat", key, names))
        return by_seat(profile, names)

    def placed(self, infosets: Infosets, profile: PartialProfile) -> Locks:
        return place_rows(self._infosets, self.menus.names, profile)

    def reader(self, infosets: Infosets, strategy: CellTable) -> Reader:
        return SeatedReader(self.name, self._infosets, self.menus, strategy)

    def store(self) -> tuple[dict[str, object], Arrays]:
        return {"form": self.kind, "spot": self.spec}, {}

    def summary(self) -> dict[str, object]:
        """Give the seats, their hands, the size of the betting and the equities."""
        game = self.game
        return {
            "seats": list(self.menus.names),
            "betting_nodes": game.tree.nodes,
            "first_street_decisions": len(game.tree.first_shapes),
            "hands": game.cards.counts.tolist(),
            "buckets": game.buckets.count if game.bets_later else None,
            "equity": range_equities(game.cards, _EQUITY_DEALS),
        }

    def describe(self) -> dict[str, object]:
        terms = {key: self.spec[key] for key in ("rake", "rake_cap", "icm") if key in self.spec}
        return {
            "infosets": self._infosets.counts(),
            "perfect_recall": not self.game.bets_later,
            "cost": "Sampling runs compiled, and is measured by random deals.",
            **self.summary(),
            **terms,
            "notes": list(self._what_callers_cuts()),
        }

    def _what_callers_cuts(self) -> Iterator[str]:
        tree = self.game.tree
        may_call = np.bincount(tree.source, tree.actions[: len(tree.source)] == CALL) > 0
        cut = np.flatnonzero(~may_call & (tree.first_shapes["raises"] > 0))
        if len(cut) and not self.menus.pushes_or_folds:
            decision = np.flatnonzero(tree.unfolded == tree.first_shapes[cut[0]])[0]
            line = self.tree_lines.to(int(decision))
            seat = self.menus.names[line.place.state.player]
            yield (
                f"`callers` takes the call away at {len(cut):,} of {len(may_call):,} decisions "
                f"before the flop, such as {seat}'s after {line.text}."
            )

    def all_lines(self) -> Iterator[str]:
        """Give every line to the end of the first street."""
        first = self.game.tree.rules.first_street
        for line in self.tree_lines.below(self.tree_lines.root, [first]):
            if self.game.tree.seat_at(line.place) is None or line.place.state.street > first:
                yield line.text


_ON_SAMPLING = (
    "Values and gains are estimated from random deals, and the gains err on the high side."
)
_ON_LATER_STREETS = (
    "The first-street gain is what a seat wins by changing only its play on the first street. "
    "Later streets have buckets and are held fixed, so it is not exploitability, and proves no "
    "convergence."
)


def _built_again(name: str, spec: dict[str, Any]) -> SeatedForm:
    with catching_remarks():
        return SeatedForm(name, spec)


def _check_size(grower: Grower, first_width: int, later_width: int) -> None:
    """Refuse a tree that is too large for the memory before the time to build it is spent."""
    first = grower.menus.rules.first_street
    for probes, doubt in ((200, 20), (5000, 1)):
        rows = grower.estimate(probes)
        size = 8 * (rows[first] * first_width + rows[first + 1 :].sum() * later_width)
        if doubt * size < 1e8 or doubt * size < (free := free_memory()):
            return
    raise TooLargeError(
        f"The tree has about {rows.sum():.2g} nodes, {rows[first] / rows.sum():.0%} of them on the "
        f"first street. It needs about {format_bytes(size)} for its tables, and "
        f"{format_bytes(free)} is free. {WHAT_TO_CUT}"
    )


class _OnlyEstimated(OutOfReach):
    def refuse(self) -> NoReturn:
        raise TooLargeError(
            f"{self.why_not} So it has no exact best responses, which a warm start and the cost of "
            "locks need. evaluate estimates its values."
        )


class _SeatedFacts:
    def __init__(self, form: SeatedForm) -> None:
        self._form = form
        terms = form.game.terms
        icm = form.menus.keys.icm
        self.constant_sum = not terms.rake and not (icm and icm.others)
        chips = (sum(terms.rules.stacks) + terms.rules.pot) * terms.chip
        self.payoff_range = icm.prizes[0] if icm else chips

    @cached_property
    def identity(self) -> str:
        """A digest of the betting, the cards, the terms and the buckets."""
        game = self._form.game
        terms = game.terms
        icm = self._form.menus.keys.icm
        # The last two rules show in the tree, so a table that they leave alone keeps its digest.
        seating = terms.rules[:-2]
        described: list[object] = [
            ["seated", game.tree.digest, seating, game.cards.board, game.cards.ranges.tolist()],
            [terms.chip, terms.rake, terms.rake and str(terms.rake_cap), icm and icm.model_dump()],
            game.bets_later and game.buckets.identity,
        ]
        if (to_call := game.tree.root.state.faced) > max(terms.rules.blinds):
            described.append(to_call)
        return hashlib.sha256(json.dumps(described).encode()).hexdigest()


class _FirstStreet(Estimator):
    def __init__(self, game: LaneGame) -> None:
        self._game = game

    @property
    def whole_game(self) -> bool:
        return not self._game.bets_later

    @property
    def usual_target(self) -> float:
        terms = self._game.terms
        if terms.rules.first_street != PREFLOP:
            return (0.003 if self.whole_game else 0.01) * terms.pot_worth
        return (0.001 if self.whole_game else 0.02) * terms.big_blind_worth

    def estimate(self, strategy: Floats, locks: Locks | None, deals: int, seed: int) -> Evaluation:
        game = self._game
        average = game.cell_map.to_slots(strategy)
        return estimate_gains(game, average, game.marks_of(locks), deals, seed, ThreadPool(cores()))


class _SeatedPoker(Poker):
    def __init__(self, form: SeatedForm) -> None:
        self._form = form

    @property
    def seated(self) -> SeatedForm:
        return self._form

    def lane_game(self, name: str) -> LaneGame:
        return self._form.game

    def setting(self, name: str) -> Setting:
        raise CounterplayError(
            f"Matches are played in holdem or in a heads-up spot after the flop, not in {name}."
        )
