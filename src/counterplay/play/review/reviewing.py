"""`review`: hand histories in, and the cost of each of the hero's decisions out."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from counterplay import progress
from counterplay.cluster.pool import Host, Pool, local_host
from counterplay.errors import CounterplayError, import_extra, unknown
from counterplay.formats.hands.histories import (
    REPEATED,
    history_files,
    read_histories,
    without_repeats,
)
from counterplay.formats.hands.played_hand import ALL_POSITIONS, PlayedHand, Skipped
from counterplay.formats.spot_file import read_menus, with_ranges_as_text, write_spot
from counterplay.formats.table_writing import write_rows
from counterplay.play.review.findings import STREET_NAMES, Decision, decision_of
from counterplay.play.review.nearest_line import PreflopRun
from counterplay.play.review.one_hand import USUAL_LIMPS, Choices, HandReviewer
from counterplay.play.review.preflop_runs import PreflopRuns
from counterplay.poker.cards.notation import HAND_NAMES
from counterplay.poker.cards.ranges import read_range
from counterplay.poker.spot import Spot, spot_again
from counterplay.poker.table.key_values import as_text
from counterplay.runs.browse import Solution, strategy_in
from counterplay.specs import whole_number
from counterplay.text import counted, shorten
from counterplay.writing import PathLike, make_folder

if TYPE_CHECKING:
    import pandas

_GROUPS = {"street": STREET_NAMES, "position": ALL_POSITIONS}


@dataclass(frozen=True, repr=False)
class Review:
    """The hero's decisions, from the costliest mistake down. Amounts are in big blinds."""

    decisions: list[Decision]
    skipped: list[dict[str, str]]  # each with its `hand`, `reason` and `source`
    hands: int  # those with a decision that is graded
    decisions_seen: int  # the hero's, in the hands that could be read
    unread: int  # the hands and files that could not
    _calls: list["_Call"] = field(default_factory=list, compare=False)

    @property
    def graded(self) -> int:
        """How many of the decisions that were seen have a grade."""
        return len(self.decisions)

    @property
    def coverage(self) -> str:
        """How much of the play the review is of, in words."""
        what = "hand or file" if self.unread == 1 else "hands or files"
        unread = f"; {self.unread:,} more {what} could not be read" if self.unread else ""
        return f"{self.graded:,} of {counted(self.decisions_seen, 'decision')} graded{unread}"

    @property
    def loss(self) -> float:
        """The sum over all decisions."""
        return float(sum(row["loss"] for row in self.decisions))

    def totals(self, by: str) -> list[dict[str, Any]]:
        """Add the decisions up, by `street` or by `position`."""
        if by not in _GROUPS:
            raise CounterplayError(unknown("total by", str(by), _GROUPS))
        groups = {name: [row for row in self.decisions if row[by] == name] for name in _GROUPS[by]}
        return [
            {
                by: name,
                "decisions": len(rows),
                "loss": sum(row["loss"] for row in rows),
                "mistakes": sum(row["mistake"] for row in rows),
                "loss_in_mistakes": sum(row["loss"] * row["mistake"] for row in rows),
            }
            for name, rows in groups.items()
            if rows
        ]

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        totals = {f"by_{by}": self.totals(by) for by in _GROUPS}
        lists = {"decisions": self.decisions, "skipped": self.skipped}
        counts = ("hands", "graded", "decisions_seen", "unread", "loss")
        return {name: getattr(self, name) for name in counts} | totals | lists

    def to_frame(self) -> "pandas.DataFrame":
        """A row for each decision."""
        return import_extra("pandas", "pandas").DataFrame(self.decisions)

    def write(self, path: PathLike) -> None:
        """Write a .json file of `to_dict`, or a .csv of the decisions and what is skipped."""
        rows = [
            row | {key: _listed(row[key]) for key in ("strategy", "losses")}
            for row in self.decisions
        ]
        write_rows(Path(path), [*rows, *self.skipped], self.to_dict())

    def spot(self, decision: Decision) -> Spot:
        """The spot that begins at one of the decisions, with the real stacks, bets and amounts."""
        call = self._call_of(decision)
        for finding in HandReviewer(*call).findings(local_host()):
            if finding.move == decision["move"]:
                return spot_again(finding.question.spec(), _title(decision))
        raise CounterplayError("That is no decision of this review.")

    def _call_of(self, decision: Decision) -> "_Call":
        """Two hands of a file may have one name."""
        for call in self._calls:
            hand = call.hand
            facts = (
                hand.name,
                hand.source,
                hand.positions[call.hero],
                HAND_NAMES[hand.holes[call.hero]],
            )
            if facts == tuple(map(decision.get, ("hand", "source", "position", "cards"))):
                return call
        raise CounterplayError("That is no decision of this review.")

    def write_spots(
        self, folder: PathLike, decisions: Iterable[Decision] | None = None
    ) -> list[Path]:
        """Write a spot file for each decision, or for some, numbered in their order."""
        paths = []
        make_folder(folder)
        for number, row in enumerate(self.decisions if decisions is None else decisions, 1):
            progress.report(f"Writing spot {number:,}")
            paths.append(Path(folder, f"{number}-{row['cards']}-{row['street']}.toml"))
            write_spot(paths[-1], with_ranges_as_text(self.spot(row).spec), _title(row))
        return paths

    def __repr__(self) -> str:
        return f"<Review: {self.coverage}, with {self.loss:.3g} bb lost>"


def _title(decision: Decision) -> str:
    return f"hand {decision['hand']}, {decision['cards']} as {decision['position']}"


def _listed(by_action: dict[str, float | None]) -> str:
    return "  ".join(f"{label} {x:.3f}" for label, x in by_action.items() if x is not None)


def review(
    hands: PathLike | Iterable[PathLike],
    preflop: Solution | Sequence[Solution] | None = None,
    *,
    hero: str | None = None,
    threads: int | None = None,
    quick: bool = True,
    menus: PathLike | None = None,
    limp_range: str | None = None,
) -> Review:
    """Grade the hero's decisions in hand histories. Solves are kept, so a rerun is quick.

    Args:
        hands: Files or folders, in PHH or a site's format.
        preflop: A run of a spot before the flop, or a list, of which each hand takes the nearest.
            It gives ranges, rake, prizes and later menus. By default, usual tables are solved.
        hero: A player's name. By default, the one player whose cards were dealt face up.
        threads: How many hands are solved at once; one per core by default.
        quick: False solves each flop of two seats, and each turn of three, with all cards.
        menus: A spot file, whose streets and tree keys replace the run's after the flop.
        limp_range: The hands with which opponents are supposed to limp.
    """
    files = history_files(hands)
    threads = None if threads is None else whole_number("threads", threads, 1, 1024)
    choices = choices_of(quick, limp_range)
    given = [] if preflop is None else preflop if isinstance(preflop, list | tuple) else [preflop]
    runs = PreflopRuns(
        list(map(strategy_in, given)), None if menus is None else _menus_of(menus), threads
    )
    return review_hands(read_histories(files), runs, hero, threads, choices)


def choices_of(quick: bool = True, limp_range: str | None = None) -> Choices:
    """Check what the user has chosen."""
    text = USUAL_LIMPS if limp_range is None else limp_range
    try:
        limps = read_range(as_text(text))
    except CounterplayError as error:
        raise CounterplayError(f"The range of limps: {error}") from None
    if not limps.any():
        raise CounterplayError("The range of limps is empty.")
    share = f"{limps.mean():.0%} of hands"
    words = f"a loose {share} (--limp-range)" if limp_range is None else shorten(text, 80)
    return Choices(quick, limps, words)


def _menus_of(path: PathLike) -> dict[str, Any]:
    """Read menus for real hands, which have their own chips and least bets."""
    menus = read_menus(path)
    if menus.pop("add") or menus.pop("remove"):
        raise CounterplayError(
            f"{path}: a review puts the real bets in its trees, so it takes no add or remove."
        )
    return {key: value for key, value in menus.items() if key not in ("chip", "min_bet")}


class _Call(NamedTuple):
    """The arguments of a `HandReviewer`."""

    hand: PlayedHand
    hero: int
    run: PreflopRun
    choices: Choices


def review_hands(
    read: Iterable[PlayedHand | Skipped],
    runs: PreflopRuns,
    hero: str | None,
    threads: int | None,
    choices: Choices,
) -> Review:
    """Review hands that have been read."""
    found = list(without_repeats(read))
    played = [each for each in found if isinstance(each, PlayedHand)]
    skipped = [each for each in found if isinstance(each, Skipped)]
    unread = sum(each.reason != REPEATED for each in skipped)
    names = Counter(name for hand in played for name in hand.players)
    if played and hero is not None and not any(hero in [*h.players, *h.numbers] for h in played):
        raise CounterplayError(
            unknown("player", hero, (name for name, _ in names.most_common(999)))
        )
    heroes = []
    for hand in played:
        try:
            heroes.append((hand, _seat_of(hand, hero, hero in names)))
        except CounterplayError as error:
            skipped.append(Skipped(hand.name, str(error), hand.source))
    calls = [
        _Call(hand, seat, runs.for_hand(hand, seat), choices)
        for hand, seat in heroes
        if hand.moves_of(seat)
    ]

    outcomes: dict[int, list[Decision | Skipped]] = {}

    def tell() -> None:
        progress.report(f"Reviewing: {len(outcomes):,} of {counted(len(calls), 'hand')} done")

    with Pool(threads, None) as pool:
        for number, outcome in pool.finished(_review_job, calls, tell):
            outcomes[number] = outcome.result()
    rows = [row for number in sorted(outcomes) for row in outcomes[number]]
    decisions = [row for row in rows if isinstance(row, dict)]
    skipped += [row for row in rows if isinstance(row, Skipped)]
    return Review(
        decisions=sorted(decisions, key=lambda row: (not row["mistake"], -row["loss"])),
        skipped=[each._asdict() for each in skipped],
        hands=sum(any(isinstance(row, dict) for row in own) for own in outcomes.values()),
        decisions_seen=sum(len(hand.moves_of(seat)) for hand, seat, *_ in calls),
        unread=unread,
        _calls=calls,
    )


def _review_job(
    host: Host, hand: PlayedHand, hero: int, run: PreflopRun, choices: Choices
) -> list[Decision | Skipped]:
    """Give a row for each decision, or the reason why the rest have none."""
    rows: list[Decision | Skipped] = []
    try:
        for finding in HandReviewer(hand, hero, run, choices).findings(host):
            if finding.grade.loss is None:
                raise CounterplayError("the others' ranges leave the hero's hand no value.")
            rows.append(decision_of(hand, finding))
    except CounterplayError as error:
        street = STREET_NAMES[hand.line.states[hand.moves_of(hero)[len(rows)]].street]
        rows.append(Skipped(hand.name, f"From the {street} on: {error}", hand.source))
    return rows


def _seat_of(hand: PlayedHand, hero: str | None, by_name: bool) -> int:
    if hero is None:
        if len(hand.dealt_to) != 1:
            whose = "Several players'" if hand.dealt_to else "Nobody's"
            raise CounterplayError(f"{whose} cards were dealt face up. Name the hero (--hero).")
        return hand.dealt_to[0]
    names = hand.players if by_name else hand.numbers
    if hero not in names:
        raise CounterplayError("The hero does not play in it.")
    if names.index(hero) not in hand.holes:
        raise CounterplayError("The hero's cards are not known.")
    return names.index(hero)
