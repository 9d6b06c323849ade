"""Read one hand of a site by its table of patterns."""

import re
from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

from counterplay.errors import CounterplayError
from counterplay.formats.hands import sites
from counterplay.formats.hands.record import (
    BET,
    BIG,
    NOT_HOLDEM,
    POSTS,
    SMALL,
    Deed,
    HandRecord,
    hundredths,
)
from counterplay.poker.table.hand_state import FLOP, PREFLOP, RIVER, TURN

_LONGEST_LINE = 500
_NUMBER = r"\d++(?:[.,' ]\d{3}(?!\d))*+(?:[.,]\d++)?+[kmb]?\b"
_CURRENCY_BEFORE = r"(?:[a-z]{0,3}\$|[€£¥₹₽₩₺₴₮]|rs\.?)"
_CURRENCY_AFTER = r"(?: ?[$€£¥₹₽₩₺₴₮]| [a-z]{3}\b(?<! and)(?<! out))"
_PIECES = {
    "<amount>": rf"[\[(]? ?{_CURRENCY_BEFORE}? ?({_NUMBER}){_CURRENCY_AFTER}?",
    "<cards>": r"(\[.*\])",
    "<player>": "(.*?)",
    "<seat>": r"(\d{1,9})",
}
_CARD = re.compile(r"\b(?:[2-9TJQKA]|10)[a-z]\b")
_STREETS = {"flop": FLOP, "turn": TURN, "river": RIVER}
_SITS_OUT = re.compile("sitting out|out of hand|will be allowed|waits for")
_HAS_BOUNTIES = re.compile(r"bounty|knockout|\bko\b", re.IGNORECASE)
UNKNOWN_CAP = "The table has a cap that the file does not state, so the stacks may be too deep."
UNKNOWN_BOUNTIES = "The tournament has bounties that the file does not state."


def _compiled(pattern: str) -> re.Pattern[str]:
    for piece, meaning in _PIECES.items():
        pattern = pattern.replace(piece, meaning)
    return re.compile(pattern, re.IGNORECASE)


_CAP = _compiled(r"<amount> cap\b|\(cap\)")


class _Choice:
    """Several patterns as one, which is far quicker than trying each."""

    def __init__(self, patterns: Mapping[str, str], before: str = "") -> None:
        self._kinds: dict[int | None, tuple[str, int, int]] = {}
        group = 1
        for kind, pattern in patterns.items():
            inner = _compiled(pattern).groups
            self._kinds[group] = kind, group, group + inner
            group += 1 + inner
        self._all = _compiled(f"{before}(?:{'|'.join(f'({each})' for each in patterns.values())})")

    def match(self, line: str, start: int = 0) -> tuple[str, tuple[str, ...]] | None:
        """Give the key of the first pattern that matches, and what its pieces have found."""
        if (found := self._all.match(line, start)) is None:
            return None
        kind, first, end = self._kinds[found.lastindex]
        return kind, found.groups()[first:end]


class _Patterns(NamedTuple):
    deeds: _Choice
    lines: _Choice
    variant: re.Pattern[str]
    blinds: re.Pattern[str]
    tournament: re.Pattern[str]
    runs_on_after: re.Pattern[str]


@cache
def _patterns_of(name: str) -> _Patterns:
    site = sites.SITES[name]
    others = map(_compiled, (site.variant, site.blinds, site.tournament, site.runs_on_after))
    return _Patterns(
        _Choice(sites.deeds_of(site), site.joint), _Choice(sites.lines_of(site)), *others
    )


def read_site_hand(site: str, name: str, text: str) -> HandRecord:
    """Gather what the text of one hand says. Lines that no pattern knows are passed over."""
    return _Reading(site, name).read(text)


class _Reading:
    def __init__(self, site: str, name: str) -> None:
        self._site = sites.SITES[site]
        self._patterns = _patterns_of(site)
        self._record = HandRecord(name, site.partition(",")[0])
        self._names: list[str] = []  # the longest first, since one may begin with another
        self._street: int | None = None  # until the cards are dealt
        self._is_summing_up = False
        self._level: tuple[str, ...] = ()  # the blinds, where a site may not write who posts them
        self._heard_of: set[str] = set()

    def read(self, text: str) -> HandRecord:
        """Go through the lines. The heading is all before the first seat."""
        record = self._record
        if self._site.runs_on_after:
            text = self._patterns.runs_on_after.sub("\\g<0>\n", text)
        lines = [
            " ".join(line[:_LONGEST_LINE].split()) for line in text.replace("’", "'").split("\n")
        ]
        heading = []
        for line in filter(None, lines):
            if not self._take_deed(line):
                self._take_line(line)
                if not record.seats:
                    heading.append(line)
        self._take_heading("\n".join(heading[:5]))
        if self._level:
            self._post_blinds(*map(hundredths, self._level))
        if (hero := self._site.hero) is not None:
            record.shown |= record.dealt
            record.dealt = {name: own for name, own in record.dealt.items() if name.endswith(hero)}
        return record

    def _take_heading(self, heading: str) -> None:
        record = self._record
        patterns = self._patterns
        if not patterns.variant.search(heading):
            is_english = re.search("limit|hold|omaha|stud|razz|draw|badugi", heading, re.IGNORECASE)
            raise CounterplayError(
                NOT_HOLDEM if is_english else "Its heading names no game in English."
            )
        if blinds := patterns.blinds.search(heading):
            record.big_blind = hundredths(blinds.groups()[-1])
        record.is_tournament = bool(patterns.tournament.search(heading))
        if (cap := _CAP.search(heading)) and not record.is_tournament:
            record.cap = hundredths(cap[1]) if cap[1] else None
            record.remarks += [] if cap[1] else [UNKNOWN_CAP]
        if record.is_tournament and not record.bounties and _HAS_BOUNTIES.search(heading):
            record.remarks.append(UNKNOWN_BOUNTIES)

    def _post_blinds(self, small: int, big: int) -> None:
        """Post the blinds that are due, if none is written. The chips that are won confirm them."""
        record = self._record
        record.big_blind = big
        if record.button is None or any(deed.kind in (SMALL, BIG) for deed in record.posts):
            return
        button = record.button
        playing = [seat for seat, name in record.seats.items() if name in self._heard_of]
        order = sorted(playing, key=lambda seat: (seat <= button, seat))
        payers = order[::-1] if len(order) == 2 else order
        for seat, kind, amount in zip(payers, (SMALL, BIG), (small, big), strict=False):
            record.posts.append(Deed(record.seats[seat], kind, amount))

    def _take_deed(self, line: str) -> bool:
        """Read a line that begins with a player's name, if it is one."""
        if self._site.before_names:
            line = line.removeprefix(self._site.before_names)
        for name in self._names:
            if line.startswith(name) and (found := self._patterns.deeds.match(line, len(name))):
                self._heard_of.add(name)
                self._note(name, *found)
                return True
        return False

    def _note(self, player: str, kind: str, pieces: tuple[str, ...]) -> None:
        record = self._record
        if kind == "shown":
            record.shown[player] = _cards_in(pieces[0].partition("]")[0])
        elif kind == "dealt card":
            record.dealt[player] = record.dealt.get(player, "") + _cards_in(pieces[0])
            self._street = self._street or PREFLOP
        elif kind == "won":
            record.won = (record.won or 0) + hundredths(pieces[0])
        elif kind == "button":
            record.button = next(seat for seat, name in record.seats.items() if name == player)
        elif not self._is_summing_up:
            is_post = kind in POSTS or (kind == BET and self._street is None)  # a short stack's
            amount = hundredths(pieces[-1]) if pieces else None
            deed = Deed(player, kind, amount, None if is_post else self._street or PREFLOP)
            deeds = record.posts if is_post else record.moves
            if [deed] != deeds[-1:]:  # nobody does the same twice running, but sites write so
                deeds.append(deed)

    def _take_line(self, line: str) -> None:
        if (found := self._patterns.lines.match(line)) is None:
            return
        record = self._record
        kind, pieces = found
        if kind == "pot":
            self._take_pot(pieces[0])
        elif self._is_summing_up:
            return
        elif kind == "seat" and self._street is None:
            self._take_seat(line, *pieces)
        elif kind == "joins" and self._street is None:
            record.stacks.setdefault(pieces[0], 0)
            self._names = sorted(record.stacks, key=len, reverse=True)
        elif kind == "level" and self._street is None:
            self._level = pieces
        elif kind == "button":
            record.button = int(pieces[0])
        elif kind == "dealt":
            record.dealt[pieces[0]] = _cards_in(pieces[1])
        elif kind == "dead money":
            record.dead_money += hundredths(pieces[0])
        elif kind == "start":
            self._street = self._street or PREFLOP
        elif kind in _STREETS and _STREETS[kind] > (self._street or PREFLOP):  # else a second board
            self._street = _STREETS[kind]
            cards = _cards_in(pieces[0])
            record.board += cards if kind == "flop" else cards[-2:]
        self._is_summing_up |= kind == "summary"

    def _take_pot(self, written: str) -> None:
        if not written[-1].isdigit():  # like 15.52k, which is rounded
            return
        if self._site.pot_is_raked:
            self._record.won = hundredths(written)
        elif self._record.pot is None:
            self._record.pot = hundredths(written)

    def _take_seat(
        self, line: str, seat: str, player: str, stack: str, bounty: str | None = None
    ) -> None:
        record = self._record
        number = len(record.seats) if self._site.numbers_entries else int(seat)
        if player in record.seats.values() or number in record.seats:
            raise CounterplayError("Two players have one name, or one seat.")
        record.seats[number] = player
        record.stacks[player] = hundredths(stack)
        if bounty:
            record.bounties[player] = hundredths(bounty)
        if self._site.lists_the_absent or _SITS_OUT.search(line.rpartition(stack)[2]):
            record.may_sit_out.add(player)
        self._names = sorted(record.stacks, key=len, reverse=True)


def _cards_in(text: str) -> str:
    return "".join(_CARD.findall(text)).replace("10", "T")
