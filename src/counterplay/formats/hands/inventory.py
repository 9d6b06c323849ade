"""`read_hands`: say what hand histories hold and what is left out, and write them as PHH."""

import os
from collections import Counter
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import Any

from counterplay.errors import CounterplayError
from counterplay.formats.hands.acpc_log import AcpcGame
from counterplay.formats.hands.histories import history_files, read_histories, without_repeats
from counterplay.formats.hands.phh import phh_text
from counterplay.formats.hands.played_hand import PlayedHand, Skipped
from counterplay.specs import whole_number
from counterplay.text import counted
from counterplay.writing import PathLike, check_writable, replacing

_MOST_CHIPS = 10**12


@dataclass(repr=False)
class HandsFound:
    """What some files hold. Each table counts hands."""

    hands: int = 0
    tournament_hands: int = 0
    by_site: Counter[str] = field(default_factory=Counter)
    by_seats: Counter[int] = field(default_factory=Counter)
    by_hero: Counter[str] = field(default_factory=Counter)  # whose cards alone were dealt face up
    skipped: list[dict[str, str]] = field(default_factory=list)  # `hand`, `reason` and `source`

    def _count(self, hand: PlayedHand) -> None:
        self.hands += 1
        self.tournament_hands += hand.is_tournament
        self.by_site[hand.site] += 1
        self.by_seats[len(hand.players)] += 1
        if len(hand.dealt_to) == 1:
            self.by_hero[hand.players[hand.dealt_to[0]]] += 1

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        return dict(vars(self))

    def __repr__(self) -> str:
        return f"<HandsFound: {counted(self.hands, 'hand')}, and {len(self.skipped):,} left out>"


def read_hands(
    hands: PathLike | Iterable[PathLike],
    *,
    to: PathLike | None = None,
    stack: int = 10_000,
    small_blind: int = 50,
    big_blind: int = 100,
) -> HandsFound:
    """Read hand histories one hand at a time, and count what they hold.

    Args:
        hands: Files or folders, in PHH, a site's format or an ACPC dealer's.
        to: A .phhs file, to which every hand that is read is written.
        stack: For ACPC logs, which state neither that nor the blinds.
    """
    files = history_files(hands)
    amounts = {"stack": stack, "small_blind": small_blind, "big_blind": big_blind}
    acpc = AcpcGame(*(whole_number(*named, 1, _MOST_CHIPS) for named in amounts.items()))
    if small_blind > big_blind:
        raise CounterplayError("The small blind cannot be larger than the big one.")
    if to is not None:
        check_writable(to, (".phhs",))
        if any(os.path.exists(to) and file.samefile(to) for file in files):
            raise CounterplayError(f"Cannot write {to}: it is one of the files to read.")

    found = HandsFound()
    with ExitStack() as writing:
        output = None
        for hand in without_repeats(read_histories(files, acpc)):
            if isinstance(hand, Skipped):
                found.skipped.append(hand._asdict())
                continue
            found._count(hand)
            if to is not None:  # only now, so that no hands leave an earlier file as it is
                output = output or writing.enter_context(replacing(to, "utf-8"))
                output.write(phh_text(hand, str(found.hands)) + "\n")
    return found
