"""A dealer's log of the Annual Computer Poker Competition, in which each hand is one line.

    STATE:0:fffr250ff:2c3d|AhAd|4c9d|5cTd|6cJd|KsQs:-50|-100|0|0|0|150:Bob|Hero|Cat|Dan|Eve|Ann

That is the hand's number, the betting, the cards, the winnings and the players, from the seat after
the button. A raise is to a total for the whole hand. The log names neither stacks nor blinds.
"""

import re
from fractions import Fraction
from typing import NamedTuple

from counterplay.errors import CounterplayError
from counterplay.formats.hands.record import (
    BIG,
    CALL,
    FOLD,
    NOT_HOLDEM,
    RAISE,
    SMALL,
    Deed,
    HandRecord,
)

START = r"(?:(?<=\n)|^)STATE:(?P<name>\d{1,12}):"
_STATE = re.compile(r"STATE:\d+:([fcr\d/]*+):([\w|]*+)((?:/\w*+)*+):([-\d.|]++):([^\n]++)")


class AcpcGame(NamedTuple):
    """What the dealer was told."""

    stack: int = 10_000
    small_blind: int = 50
    big_blind: int = 100


def read_acpc_hand(name: str, text: str, game: AcpcGame) -> HandRecord:
    """Gather what one line says. Its moves name no players, so the rules say whose they are."""
    if (found := _STATE.match(text)) is None:
        raise CounterplayError("It is no STATE of a dealer's log.")
    betting, holes, board, _, names = found.groups()
    players = names.strip().split("|")
    if re.search(r"r(?!\d)", betting):
        raise CounterplayError(NOT_HOLDEM)
    if not len(players) == len(set(players)) == holes.count("|") + 1 > 1:
        raise CounterplayError("It must have a different name for each of two or more hands.")

    record = HandRecord(
        name, "ACPC", Fraction(1), dict(enumerate(players)), button=len(players) - 1
    )
    record.stacks = dict.fromkeys(players, game.stack)
    small, big = (1, 0) if len(players) == 2 else (0, 1)
    record.posts = [
        Deed(players[small], SMALL, game.small_blind),
        Deed(players[big], BIG, game.big_blind),
    ]
    record.dealt = dict(zip(players, holes.split("|"), strict=True))
    record.board = board.replace("/", "")
    earlier = 0
    for street, moves in enumerate(betting.split("/")):
        totals = [int(total) for total in re.findall(r"r(\d{1,12})", moves)]
        for word in re.findall(r"[fc]|r\d{1,12}", moves):
            kind = {"f": FOLD, "c": CALL}.get(word, RAISE)
            record.moves.append(
                Deed(None, kind, int(word[1:]) - earlier if word[1:] else None, street)
            )
        earlier = max([earlier or game.big_blind, *totals])
    return record
