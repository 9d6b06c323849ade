"""Full heads-up hold'em and its parameters."""

import re
from functools import cached_property
from typing import TYPE_CHECKING, Any

from counterplay.errors import CounterplayError, unknown
from counterplay.model.game import Game, Traits, named_variant
from counterplay.model.rows import PartialProfile, entries
from counterplay.specs import whole_number
from counterplay.text import shorten

if TYPE_CHECKING:
    from counterplay.poker.sampled.holdem_form import HoldemForm

BIG_BLIND = 100
DEFAULTS: dict[str, Any] = {
    "betting": "nolimit",
    "stack": 200,  # big blinds
    "bets": "50% 100% a",
    "raises": "50% 100% a",
    "cap": 3,
    "buckets": 120,
    "bucketing": "distribution",
}

_PERCENTILE_ROW = re.compile(r"\s*\d+\s.*flop", re.IGNORECASE)
_KINDS = {"betting": ("nolimit", "limit"), "bucketing": ("distribution", "percentile")}


class Holdem(Game):
    """Full heads-up hold'em, limit or no-limit, with buckets of cards and a menu of bets."""

    players = 2
    traits = Traits(
        big_blind=BIG_BLIND,
        algorithm="es(linear=true,lanes=true)",
        smaller="Use fewer sizes or buckets, or a shorter stack.",
        built_in=True,
        player_names=("sb", "bb"),
    )

    def __init__(self, /, **given: object) -> None:
        self.name, self._given = named_variant("holdem", given, DEFAULTS)
        self.parameters = chosen = DEFAULTS | self._given
        for key, kinds in _KINDS.items():
            if chosen[key] not in kinds:
                raise CounterplayError(f"holdem: {unknown(key, chosen[key], kinds)}")
        if chosen["betting"] == "limit" and any(
            chosen[key] != DEFAULTS[key] for key in ("bets", "raises", "cap")
        ):
            raise CounterplayError("holdem: in limit, the rules fix bets, raises and cap.")
        for key, least, most in (("stack", 2, 10_000), ("cap", 1, 30), ("buckets", 1, 240)):
            whole_number(f"holdem: {key}", chosen[key], least, most)

    def __call__(self, /, **parameters: object) -> "Holdem":
        return Holdem(**self._given | parameters)

    def _with_identity(self, identity: str) -> Game:
        """Runs of 0.1.0 and 0.2.0 have percentile buckets, and do not say so."""
        if "bucketing" in self._given or self.form.facts.identity == identity:
            return self
        earlier = self(bucketing="percentile")
        return earlier if earlier.form.facts.identity == identity else self

    def _for_rows(self, profile: PartialProfile) -> Game:
        """Rows name percentile buckets by bare numbers, and the others like d17."""
        names = (name for _, name, _ in entries(self.form.spelt_out(profile), self.players))
        bare = next(filter(_PERCENTILE_ROW.match, names), None)
        if bare is None or self.parameters["bucketing"] == "percentile":
            return self
        if "bucketing" in self._given:
            raise CounterplayError(
                f"The row {shorten(bare)!r} is for a percentile bucket. Buckets by distribution "
                "hold other hands, and are named like d17."
            )
        return self(bucketing="percentile")

    def __getstate__(self) -> dict[str, object]:
        return {key: value for key, value in vars(self).items() if key != "form"}

    @cached_property
    def form(self) -> "HoldemForm":
        # Imported here, since the tables of cards take a moment to build.
        from counterplay.poker.bucketing.distributions import DistributionBuckets
        from counterplay.poker.bucketing.percentiles import PercentileBuckets
        from counterplay.poker.sampled.holdem_form import HoldemForm
        from counterplay.poker.table.poker_table import PokerTable

        chosen = self.parameters
        table = PokerTable(self._spot_keys(), chosen["betting"] == "limit", in_floats=True)
        kind = PercentileBuckets if chosen["bucketing"] == "percentile" else DistributionBuckets
        return HoldemForm(self.name, table, kind(chosen["buckets"]), self.traits)

    def _spot_keys(self) -> dict[str, Any]:
        """Give its table as a spot file would."""
        from counterplay.poker.table.sizes import parse_sizes

        chosen = self.parameters
        for key in ("bets", "raises"):
            parse_sizes(chosen[key], raising=key == "raises")
        later = {"bet": chosen["bets"], "raise": chosen["raises"]}
        if chosen["betting"] == "limit":  # the rules bring an all-in down to the one legal raise
            later = {"bet": "a", "raise": "a"}
        return {
            "seats": 2,
            "stack": chosen["stack"] * BIG_BLIND,
            "blinds": [BIG_BLIND // 2, BIG_BLIND],
            "cap": chosen["cap"],
            "buckets": chosen["buckets"],
            "preflop": {"open": later["raise"], "raise": later["raise"]},
            **dict.fromkeys(("flop", "turn", "river"), later),
        }


holdem = Holdem()
