"""A seated spot as data: a sampled table, which is measured by random deals."""

import hashlib
import json
from collections.abc import Iterator
from functools import cached_property
from typing import NoReturn

import numpy as np

from counterplay.errors import CounterplayError, TooLargeError
from counterplay.jit.kernels import Floats, Singles
from counterplay.jit.resources import cores
from counterplay.jit.threads import ThreadPool
from counterplay.model.evaluator import Estimator, Evaluation, Evaluator, OutOfReach
from counterplay.model.form import Trust
from counterplay.model.game import Traits
from counterplay.model.locks import Locks
from counterplay.model.rows import PartialProfile, entries
from counterplay.model.storage import Arrays, State
from counterplay.poker.bucketing.distributions import DistributionBuckets
from counterplay.poker.bucketing.percentiles import PercentileBuckets
from counterplay.poker.cards.card_removal import can_be_dealt
from counterplay.poker.sampled.lanes.first_street_gain import estimate_gains
from counterplay.poker.sampled.lanes.lane_game import LaneGame
from counterplay.poker.sampled.lanes.lane_tables import NO_OFFSETS, NO_TABLE, LaneTables, Offsets
from counterplay.poker.sampled.real_flops.flop_lines import FlopLines
from counterplay.poker.sampled.real_flops.prices import Prices
from counterplay.poker.sampled.real_flops.solved_flops import SolvedFlops
from counterplay.poker.sampled.sampled_form import WHAT_TO_CUT, SampledForm
from counterplay.poker.sampled.seat_infosets import SeatedInfosets
from counterplay.poker.table.hand_state import CALL, is_over
from counterplay.poker.table.key_values import SpotKeyError, catching_remarks
from counterplay.poker.table.poker_table import PokerTable

PERCENTILE_PREFIX = "bucket"
_BUCKETS = {"distribution": DistributionBuckets, "percentile": PercentileBuckets}


class SeatedForm(SampledForm):
    """A sampled spot: before the flop, or with more than two seats."""

    kind = "seated"
    why = "Only two seats after the flop, and three from the turn on, are traversed whole."

    real_flops = SolvedFlops.none()

    def __init__(self, name: str, table: PokerTable, not_by_default: str = "") -> None:
        """`not_by_default` says why a spot that should be exact is not, if so."""
        self.name = name
        self._not_by_default = not_by_default
        self.table = table
        if "merge_suits" in table.keys.model_fields_set and not table.can_be_exact:
            raise SpotKeyError(
                ("merge_suits",), "This is only for two or three seats with a board."
            )
        if is_over(table.opening.state):
            raise SpotKeyError(("stack",), "The blinds and antes leave nobody a decision.")
        if table.opening.waiting:
            raise SpotKeyError(("start",), "It must end at a decision. Add the cards that come.")
        if not can_be_dealt(table.ranges):
            raise SpotKeyError(
                ("ranges",), "These ranges can hardly be dealt together. Widen some."
            )
        self.buckets = _BUCKETS[table.keys.bucketing](table.keys.buckets)
        self.bucket_prefix = self.buckets.prefix or PERCENTILE_PREFIX
        self.bets_later = table.menus.bets_after(*table.start)
        self.check_size()
        self._infosets = SeatedInfosets(self)
        self.notes = (_ON_LATER_STREETS if self.game.bets_later else _ON_SAMPLING,)

    def __reduce__(self) -> tuple[object, ...]:
        return (
            SeatedForm,
            (self.name, self.table, self._not_by_default),
            {"real_flops": self.real_flops},
        )

    @property
    def can_price_flops(self) -> bool:
        """Whether it begins before the flop, and bets after it."""
        return not self.table.board and self.game.bets_later

    @cached_property
    def flop_lines(self) -> FlopLines:
        """The lines to a flop."""
        return FlopLines(self.game)

    @cached_property
    def prices(self) -> Prices:
        """What the real flops so far make of each of those."""
        return Prices(self.game, self.flop_lines, self.real_flops)

    def with_real_flops(self, solved: SolvedFlops) -> "SeatedForm":
        """Give the same table, with other flops known. The two share their tree."""
        other = object.__new__(SeatedForm)
        vars(other).update(vars(self), real_flops=solved, _unpriced=self.full)
        if solved.in_force != self.real_flops.in_force:
            vars(other).pop("prices", None)
        return other

    @property
    def full(self) -> "SeatedForm":
        """A new solve begins without an earlier one's flops."""
        return vars(self).get("_unpriced", self)

    @property
    def offsets(self) -> Offsets:
        return self.prices.offsets if self.real_flops.in_force else NO_OFFSETS

    def errors_after(self, strategy: Singles) -> Floats | None:
        if not self.can_price_flops:
            return None
        worth = self.game.terms.chip * self.chip_worth
        return self.flop_lines.expected(
            self.flop_lines.move_odds(strategy), self.prices.errors * worth
        )

    def trust(self, strategy: Singles) -> Trust | None:
        if not self.can_price_flops:
            return None
        lines = self.flop_lines
        odds = lines.odds(lines.move_odds(strategy))
        shares = odds / (odds.sum() or 1)
        error = shares @ self.prices.errors * self.game.terms.chip * self.chip_worth
        return Trust(min(float(shares @ self.prices.are_priced), 1.0), float(error))

    def as_stored(self, arrays: State) -> "SeatedForm":
        if "flop_lines" not in arrays:
            return self
        return self.with_real_flops(SolvedFlops.stored_in(arrays, len(self.flop_lines.edges)))

    def with_identity(self, identity: str) -> "SeatedForm":
        if self.facts.identity == identity:
            return self
        earlier = self._by_percentile.with_real_flops(self.real_flops)
        return earlier if earlier.facts.identity == identity else self

    def for_rows(self, profile: PartialProfile) -> "SeatedForm":
        names = (name for _, name, _ in entries(self.spelt_out(profile), len(self.table.names)))
        by_percentile = any(name.strip().lower().startswith(PERCENTILE_PREFIX) for name in names)
        return self._by_percentile if by_percentile else self

    @cached_property
    def _by_percentile(self) -> "SeatedForm":
        """The form of a spot that names no buckets, as runs and tables of 0.3.0 have it."""
        if "bucketing" in self.table.spec or not self.bets_later:
            return self
        with catching_remarks():
            return SeatedForm(self.name, PokerTable(self.table.spec | {"bucketing": "percentile"}))

    def store(self) -> tuple[dict[str, object], Arrays]:
        """The kind of buckets is spelt out, so that the run keeps it whatever the default is."""
        own, _ = super().store()
        if self.bets_later:
            own["spot"] = self.table.spec | {"bucketing": self.table.keys.bucketing}
        return own, self.real_flops.store() if len(self.real_flops.lines) else {}

    def usual_algorithm(self, named: str | None) -> str:
        if self._not_by_default:
            raise TooLargeError(self._not_by_default)
        return super().usual_algorithm(named)

    @property
    def traits(self) -> Traits:
        terms = self.game.terms
        grown = (terms.rules.pot + sum(self.table.opening.state.put_in)) / terms.rules.first_pot
        return Traits(
            big_blind=terms.big_blind_worth or None,
            pot=terms.pot_worth * grown if self.table.cards else None,
            algorithm="es(linear=true,lanes=true)",
            smaller=WHAT_TO_CUT,
            player_names=self.table.names,
            unit="prize money" if terms.in_prizes else None,
        )

    @property
    def evaluator(self) -> Evaluator:
        return _OnlyEstimated(
            "This spot is sampled. Only two seats after the flop, and three from the turn on, have "
            "few enough deals to go through."
        )

    @property
    def estimator(self) -> Estimator:
        return _FirstStreet(self.game, self.traits, self.offsets)

    @cached_property
    def facts(self) -> "_SeatedFacts":
        return _SeatedFacts(self)

    @property
    def infosets(self) -> SeatedInfosets:
        return self._infosets

    def as_rules(self) -> NoReturn:
        raise CounterplayError(
            f"{self.name} is a seated spot, which cannot be stepped through. "
            "Look at its lines with show."
        )

    def describe(self) -> dict[str, object]:
        return {
            "infosets": self._infosets.counts(),
            "perfect_recall": not self.game.bets_later,
            "cost": "Sampling runs compiled, and is measured by random deals.",
            **self.summary(),
            **self.terms(),
            "notes": list(self._what_callers_cuts()),
        }

    def _what_callers_cuts(self) -> Iterator[str]:
        tree = self.game.tree
        may_call = np.bincount(tree.source, tree.actions[: len(tree.source)] == CALL) > 0
        cut = np.flatnonzero(~may_call & (tree.first_shapes["raises"] > 0))
        if len(cut) and not self.table.menus.pushes_or_folds and not self.table.keys.remove:
            decision = np.flatnonzero(tree.unfolded == tree.first_shapes[cut[0]])[0]
            line = self.tree_lines.to(int(decision))
            seat = self.table.names[line.place.state.player]
            yield (
                f"`callers` takes the call away at {len(cut):,} of {len(may_call):,} decisions "
                f"before the flop, such as {seat}'s after {line.text}."
            )


_ON_SAMPLING = (
    "Values and gains are estimated from random deals, and the gains err on the high side."
)
_ON_LATER_STREETS = (
    "The first-street gain is what a seat wins by changing only its play on the first street. "
    "Later streets have buckets and are held fixed, so it is not exploitability, and proves no "
    "convergence."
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
        icm = form.table.keys.icm
        self.constant_sum = terms.constant_sum
        chips = (sum(terms.rules.stacks) + terms.rules.pot) * terms.chip
        self.payoff_range = icm.prizes[0] + terms.bounties.total if icm else chips

    @cached_property
    def identity(self) -> str:
        """A digest of the betting, the cards, the terms and the buckets."""
        game = self._form.game
        terms = game.terms
        # The last two rules show in the tree, so a table that they leave alone keeps its digest.
        seating = terms.rules[:-2]
        described: list[object] = [
            ["seated", game.tree.digest, seating, game.cards.board, game.cards.ranges.tolist()],
            terms.described,
            game.bets_later and game.buckets.identity,
        ]
        if opening := self._form.table.notation.opening:
            described.append(opening)
        elif (to_call := game.tree.root.state.faced) > max(terms.rules.blinds):
            described.append(to_call)
        if min(self._form.table.claims) < terms.rules.pot:
            described.append(self._form.table.claims)
        return hashlib.sha256(json.dumps(described).encode()).hexdigest()


class _FirstStreet(Estimator):
    def __init__(self, game: LaneGame, traits: Traits, offsets: Offsets) -> None:
        self._game = game
        self._offsets = offsets
        self._traits = traits

    @property
    def whole_game(self) -> bool:
        return not self._game.bets_later

    @property
    def usual_target(self) -> float:
        if self._traits.pot:
            return (0.003 if self.whole_game else 0.01) * self._traits.pot
        return (0.001 if self.whole_game else 0.02) * self._game.terms.big_blind_worth

    def estimate(self, strategy: Floats, locks: Locks | None, deals: int, seed: int) -> Evaluation:
        game = self._game
        average = game.cell_map.to_slots(strategy)
        playing = LaneTables(
            average, game.marks_of(locks), NO_TABLE, NO_TABLE, offsets=self._offsets
        )
        return estimate_gains(game, playing, deals, seed, ThreadPool(cores()))
