"""The hand histories that the page has been given, their review, and the replay of one hand."""

from dataclasses import asdict
from io import StringIO
from itertools import islice
from pathlib import PurePath
from typing import Any

from counterplay.errors import CounterplayError
from counterplay.formats.hands.histories import hands_in
from counterplay.formats.hands.played_hand import PlayedHand, Skipped
from counterplay.formats.text_files import decode
from counterplay.play.drills.poker_scenes import amount_of, poker_scene
from counterplay.play.review.findings import Decision
from counterplay.play.review.preflop_runs import PreflopRuns
from counterplay.play.review.reviewing import Review, choices_of, review_hands
from counterplay.poker.cards.notation import HAND_NAMES
from counterplay.poker.spot import Spot
from counterplay.poker.table.hand_line import HandLine
from counterplay.poker.table.hand_state import is_over
from counterplay.strategies.strategy import Strategy
from counterplay.text import shorten
from counterplay.web.naming import in_big_blinds

MOST_HANDS = 20_000
PAGE_ROWS = 20
_MOST_SKIPPED_SHOWN = 200


class ReviewDesk:
    """One pile of hands, and the latest review of it."""

    def __init__(self) -> None:
        self._hands: list[PlayedHand | Skipped] = []
        self._files: list[str] = []
        self._review: Review | None = None
        self._subject = ""
        self._files_reviewed = 0
        self._version = 0  # of the review

    def to_json(self) -> dict[str, Any]:
        """Give what the page's state says of the desk."""
        return {
            "files": len(self._files),
            "hands": sum(isinstance(hand, PlayedHand) for hand in self._hands),
            "unread": sum(isinstance(hand, Skipped) for hand in self._hands),
            "done": self._review is not None,
            "files_reviewed": self._files_reviewed,
            "version": self._version,
        }

    def add(self, name: str, content: bytes) -> None:
        """Read a file that the browser has sent."""
        label = PurePath(name[-100:]).name
        room = MOST_HANDS - len(self._hands)
        found = list(islice(hands_in(StringIO(decode(content, label), None), label), room + 1))
        if len(found) > room:
            raise CounterplayError(
                f"The page holds {MOST_HANDS:,} hands. For more, use counterplay review."
            )
        self._hands = [*self._hands, *found]
        self._files.append(label)

    def clear(self) -> None:
        """Forget the hands and their review."""
        self._hands = []
        self._files = []
        self._review = None
        self._version += 1

    def review(
        self, runs: dict[str, Strategy], hero: str | None, limps: str | None, threads: int | None
    ) -> None:
        """Review all hands, by some named runs before the flop or else by the usual tables."""
        if not self._hands:
            raise CounterplayError("Drop or choose some hand histories first.")
        preflop = PreflopRuns(list(runs.values()), None, threads)
        self._review = review_hands(self._hands, preflop, hero, threads, choices_of(True, limps))
        self._files_reviewed = len(self._files)
        self._subject = (
            f"{hero or 'The hero'}, judged by {' and '.join(runs) or 'the usual tables'}"
        )
        self._version += 1

    def _decision(self, number: int) -> Decision:
        if number >= len(self._done().decisions):
            raise CounterplayError("The review has no such decision.")
        return self._done().decisions[number]

    def spot(self, version: str, number: int) -> tuple[Spot, Decision]:
        """Give the spot that begins at one of the decisions of this review."""
        if version != str(self._version):
            raise CounterplayError("That decision is of an earlier review.")
        decision = self._decision(number)
        return self._done().spot(decision), decision

    def _done(self) -> Review:
        if self._review is None:
            raise CounterplayError("No hands have been reviewed yet.")
        return self._review

    def summary(self, start: int) -> dict[str, Any]:
        """Give the totals, and a page of the decisions from the costliest down."""
        review = self._done()
        return review.to_dict() | {
            "subject": self._subject,
            "coverage": review.coverage,
            "decisions": review.decisions[start : start + PAGE_ROWS],
            "total": len(review.decisions),
            "page_rows": PAGE_ROWS,
            "skipped": review.skipped[:_MOST_SKIPPED_SHOWN],
            "skipped_total": len(review.skipped),
        }

    def replay(self, number: int) -> dict[str, Any]:
        """Give the table before each move of a decision's hand, and the hero's grades."""
        decisions = self._done().decisions
        chosen = self._decision(number)
        hero_of = chosen["position"]
        hand = next(hand for hand in self._hands if _is_hand_of(hand, chosen))
        assert isinstance(hand, PlayedHand)
        graded = {
            row["move"]: row | {"number": at}
            for at, row in enumerate(decisions)
            if _is_hand_of(hand, row)
        }
        big_blind = amount_of(hand.line, hand.line.rules.big_blind)
        return {
            "hand": hand.name,
            "source": hand.source,
            "seats": [name.upper() for name in hand.positions],
            "players": [shorten(name, 30) for name in hand.players],
            "units": in_big_blinds(big_blind, 1),
            "move": chosen["move"],
            "steps": [
                _step(hand, hand.positions.index(hero_of), move) | {"decision": graded.get(move)}
                for move in range(len(hand.line.actions) + 1)
            ],
        }


def _is_hand_of(hand: PlayedHand | Skipped, decision: Decision) -> bool:
    """Two hands of a file may have one name."""
    if isinstance(hand, Skipped) or (hand.name, hand.source) != (
        decision["hand"],
        decision["source"],
    ):
        return False
    held = {hand.positions[seat]: HAND_NAMES[own] for seat, own in hand.holes.items()}
    return bool(held.get(decision["position"]) == decision["cards"])


def _step(hand: PlayedHand, hero: int, moves: int) -> dict[str, Any]:
    line = HandLine(hand.line.notation, hand.line.cards)
    for action in hand.line.actions[:moves]:
        line.take(action)
    is_last = moves == len(hand.line.actions)
    shown = hand.holes if is_last else {hero: hand.holes[hero]}
    return {
        "table": asdict(poker_scene(line, hand.positions, shown, is_over(line.state))),
        "player": None if is_last else line.state.player,
        "word": None if is_last else line.notation.label(line.state, hand.line.actions[moves]),
    }
