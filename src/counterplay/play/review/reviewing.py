"""`review`: hand histories in, and the cost of each of the hero's decisions out."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from counterplay import progress
from counterplay.cluster.pool import Host, Pool
from counterplay.errors import CounterplayError, import_extra, unknown
from counterplay.formats.hands.histories import history_files, read_histories
from counterplay.formats.hands.played_hand import PlayedHand, Skipped
from counterplay.formats.spot_file import read_menus
from counterplay.formats.table_writing import write_rows
from counterplay.play.review.nearest_line import PreflopRun
from counterplay.play.review.one_hand import STREET_NAMES, Decision, HandReviewer
from counterplay.poker.table.hand_state import POSITIONS
from counterplay.runs.browse import Solution, strategy_in
from counterplay.specs import whole_number
from counterplay.text import counted
from counterplay.writing import PathLike

if TYPE_CHECKING:
    import pandas

_GROUPS = {"street": STREET_NAMES, "position": POSITIONS}


@dataclass(frozen=True, repr=False)
class Review:
    """The hero's decisions, from the costliest mistake down. Amounts are in big blinds."""

    decisions: list[Decision]
    skipped: list[dict[str, str]]  # each with its `hand`, `reason` and `source`
    hands: int  # those with a decision that is graded
    decisions_seen: int  # the hero's, in the hands that could be read
    unread: int  # the hands and files that could not

    @property
    def graded(self) -> int:
        """How many of the decisions that were seen have a grade."""
        return len(self.decisions)

    @property
    def coverage(self) -> str:
        """How much of the play the review is of, in words."""
        unread = f"; {self.unread:,} more hands or files could not be read" if self.unread else ""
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

    def __repr__(self) -> str:
        return f"<Review: {self.coverage}, with {self.loss:.3g} bb lost>"


def _listed(by_action: dict[str, float | None]) -> str:
    return "  ".join(f"{label} {x:.3f}" for label, x in by_action.items() if x is not None)


def review(
    hands: PathLike | Iterable[PathLike],
    preflop: Solution,
    *,
    hero: str | None = None,
    threads: int | None = None,
    quick: bool = True,
    menus: PathLike | None = None,
) -> Review:
    """Grade the hero's decisions in hand histories. Solves are kept, so a rerun is quick.

    Args:
        hands: Files or folders, in PHH or a site's format. This needs the `hands` extra.
        preflop: A run of a spot before the flop. It gives the ranges and the later menus.
        hero: A player's name. By default, the one player whose cards were dealt face up.
        threads: How many hands are solved at once; one per core by default.
        quick: False solves each flop with all its turns and rivers.
        menus: A spot file, whose streets and tree keys replace the run's after the flop.
    """
    files = history_files(hands)
    threads = None if threads is None else whole_number("threads", threads, 1, 1024)
    run = PreflopRun(strategy_in(preflop), None if menus is None else _menus_of(menus))
    return review_hands(read_histories(files), run, hero, threads, quick)


def _menus_of(path: PathLike) -> dict[str, Any]:
    """Read menus for real hands, which have their own chips and least bets."""
    menus = read_menus(path)
    if menus.pop("add") or menus.pop("remove"):
        raise CounterplayError(
            f"{path}: a review puts the real bets in its trees, so it takes no add or remove."
        )
    return {key: value for key, value in menus.items() if key not in ("chip", "min_bet")}


def review_hands(
    read: Iterable[PlayedHand | Skipped],
    run: PreflopRun,
    hero: str | None,
    threads: int | None,
    quick: bool,
) -> Review:
    """Review hands that have been read."""
    read = list(read)
    unread = sum(isinstance(each, Skipped) for each in read)
    found = list(_without_repeats(read))
    played = [each for each in found if isinstance(each, PlayedHand)]
    skipped = [each for each in found if isinstance(each, Skipped)]
    names = Counter(name for hand in played for name in hand.players)
    if played and hero is not None and not any(hero in [*h.players, *h.numbers] for h in played):
        raise CounterplayError(
            unknown("player", hero, (name for name, _ in names.most_common(999)))
        )
    calls = []
    for hand in played:
        try:
            calls.append((hand, _seat_of(hand, hero, hero in names), run, quick))
        except CounterplayError as error:
            skipped.append(Skipped(hand.name, str(error), hand.source))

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
    )


def _review_job(
    host: Host, hand: PlayedHand, hero: int, run: PreflopRun, quick: bool
) -> list[Decision | Skipped]:
    """A reviewer holds every seat's range, so it lives no longer than its hand's turn."""
    return HandReviewer(hand, hero, run, quick).review(host)


def _without_repeats(read: Iterable[PlayedHand | Skipped]) -> Iterable[PlayedHand | Skipped]:
    """A hand that is in two files would count twice."""
    seen = set()
    for hand in read:
        if isinstance(hand, PlayedHand):
            key = hand.name, *hand.players, hand.line.text, *hand.holes.items()
            yield (
                Skipped(hand.name, "It has been read before.", hand.source) if key in seen else hand
            )
            seen.add(key)
        else:
            yield hand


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
