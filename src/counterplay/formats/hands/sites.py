"""The sites' hand histories: cut into hands, made plain, and given to PokerKit's parsers.

Those parsers search every line for an action, and pass over what they do not know. So names are
replaced first, their patterns are tied to the start of a line, and the result is checked.
"""

import io
import re
import threading
import warnings
from collections.abc import Iterator
from contextlib import redirect_stderr
from decimal import Decimal
from fractions import Fraction
from functools import cache
from html import unescape
from string import ascii_uppercase
from typing import Any

from counterplay.errors import CounterplayError, import_extra
from counterplay.formats.hands.played_hand import PlayedHand, replayed
from counterplay.poker.table.hand_state import is_over
from counterplay.text import shorten

_STARTS = {
    "PokerStars": r"(?:PokerStars [^#\n]{0,40}|Poker Hand )#",
    "FullTiltPoker": r"Full Tilt Poker Game #",
    "PartyPoker": r"\*{5} Hand History for Game ",
    "AbsolutePoker": r"Stage #",
    "OngameNetwork": r"\*{5} History for hand ",
    "IPokerNetwork": r'<game gamecode="',
}
_HAND_START = re.compile(
    "^[\ufeff \t]*+(?:{})(?P<name>[\\w-]*)".format(
        "|".join(f"(?P<{site}>{start})" for site, start in _STARTS.items())
    ),
    re.MULTILINE,
)
_FIRST_LINES = {"PokerStars": "PokerStars Hand #", "PartyPoker": "Game #"}  # that PokerKit expects
_LONGEST_HAND = 100_000
_LONGEST_LINE = 1000

_ALIAS = "Player[A-Z]"
_PLAYER = f"(?P<player>{_ALIAS})"
_SEAT = re.compile(
    r"^Seat (\d+)(?::| -) (.+?) \( ?\D{0,4}\d[\d.,' \u00a0\u202f]*+[^()]*\)(?: is .*| out of .*)?$"
    r'|^<player\b(?=.*\bseat="(\d+)").*?\bname="(.+?)"',
    re.MULTILINE,
)
_BEFORE_A_NAME = r'^Seat \d+(?::| -) |^Deal(?:t|ing) to |\b(?:name|player)="|^'
_CURRENCY = re.compile(r"(?:[A-Z]{1,3}\$|[$€£¥₹₽₩₺₴₮]|\bRs\.?)(?=\d)|(?<=\d)\s?[$€£¥₹₽₩₺₴₮]")
_SPACED_THOUSANDS = re.compile(r"(?<=\d)[ \u00a0\u202f'’](?=\d{3}\b)")
_AMOUNT = re.compile(r"(\d+|[1-9]\d{0,2}(?:[.,]\d{3})+)(?:[.,](\d{1,2}))?[.,]?")
_POSTS = re.compile(rf'{_ALIAS}(?::| -)? (?i:posts|straddle|antes?\b).*|<action .*type="15".*')
_TOTAL_POT = re.compile(r"^Total pot ([\d.,]+)", re.MULTILINE)
_MOVES = ("FOLDING", "CHECKING_OR_CALLING", "COMPLETION_BETTING_OR_RAISING")
_POSTINGS = ("ANTE_POSTING", "BLIND_OR_STRADDLE_POSTING")
_OTHER_LINES = ("SEATS", "STARTING_STACKS", "HOLE_DEALING", "BOARD_DEALING", "HOLE_CARDS_SHOWING")
# What PokerKit reads for only some of the sites.
_FOR_ALL_SITES = {
    "ANTE_POSTING": rf"{_PLAYER}(?::| -)? (?:posts (?:the )?ante|antes|Ante) "
    r"[\[(]?(?P<ante>[0-9.,]+)",
    "HOLE_DEALING": rf"Deal(?:t|ing) to {_PLAYER}:? \[(?P<cards>[0-9TJQKAcdhs ,]+)\]",
}
_IPOKER_ANTE = rf'<action.*\bplayer="{_PLAYER}".*\btype="15".*\bsum="(?P<ante>[0-9.,]+)"'
_PATTERN_EDITS = {"(?P<player>.+)": _PLAYER, "[0-9.]+": "[0-9.,]+", r"\)[^,]": r"\)(?!,)"}
_QUIET = threading.Lock()  # silencing is global


def site_hands(text: str) -> Iterator[tuple[str, str, str]]:
    """Give each hand's site, number and text."""
    starts = list(_HAND_START.finditer(text))
    for start, end in zip(starts, [*(each.start() for each in starts[1:]), None], strict=False):
        site = next(site for site in _STARTS if start[site])
        yield site, start["name"], text[start.start(site) : end]


def read_site_hand(site: str, name: str, text: str, source: str) -> PlayedHand:
    """Read one hand, or say why not."""
    if len(text) > _LONGEST_HAND:
        raise CounterplayError(f"It is longer than {_LONGEST_HAND:,} characters.")
    lines = (line.strip()[:_LONGEST_LINE] for line in text.split("\n"))
    first, _, body = "\n".join(filter(None, lines)).partition("\n")
    names = _names_in(body)
    body = _SPACED_THOUSANDS.sub("", _CURRENCY.sub("", _with_aliases(body, names)))
    parser = _parser(site)
    for line in filter(_POSTS.fullmatch, body.split("\n")):
        if not any(getattr(parser, kind).search(line) for kind in _POSTINGS):
            posting = re.sub(_ALIAS, "A player", shorten(line, 80))
            raise CounterplayError(f"PokerKit does not read {posting!r}.")

    history = _parsed(parser, f"{_FIRST_LINES.get(site, '')}{first}\n{body}\n\n\n\n")
    real_names = [names[ascii_uppercase.index(alias[-1])] for alias in history.players]
    players = list(map(unescape, real_names)) if site == "IPokerNetwork" else real_names
    hand = replayed(history, name, source, players)
    _check_against(body, parser, history, hand)
    return hand


def _names_in(body: str) -> list[str]:
    by_seat: dict[str, str] = {}
    for seat in _SEAT.finditer(body):
        by_seat.setdefault(seat[1] or seat[3], seat[2] or seat[4])  # a summary lists them again
    names = list(by_seat.values())
    if not 2 <= len(names) == len(set(names)) <= len(ascii_uppercase):
        raise CounterplayError("Its seats cannot be read, or two players have one name.")
    return names


def _with_aliases(body: str, names: list[str]) -> str:
    choices = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    return re.sub(
        rf'({_BEFORE_A_NAME})({choices})(?=[ :"])(?!: seat \d)',  # "Button: seat 1"
        lambda found: f"{found[1]}Player{ascii_uppercase[names.index(found[2])]}",
        body,
        flags=re.MULTILINE,
    )


@cache
def _parser(site: str) -> Any:
    parser = getattr(import_extra("pokerkit.notation", "hands"), f"{site}Parser")
    patterns = {
        name: getattr(parser, name).pattern for name in (*_MOVES, *_POSTINGS, *_OTHER_LINES)
    }
    patterns |= {"ANTE_POSTING": _IPOKER_ANTE} if site == "IPokerNetwork" else _FOR_ALL_SITES
    tied = {}
    for name, pattern in patterns.items():
        for old, new in _PATTERN_EDITS.items():
            pattern = pattern.replace(old, new)
        tied[name] = re.compile(f"^{pattern}")
    return type(parser.__name__, (parser,), tied | {"VARIABLES": {}, "PLAYER_VARIABLES": {}})()


def _site_amount(text: str) -> Decimal:
    """Money has at most two decimals, so a point or a comma before three digits marks thousands."""
    if text == "inf":
        return Decimal(text)
    if not (found := _AMOUNT.fullmatch(text)):
        raise CounterplayError(f"Cannot read the amount {shorten(text, 40)!r}.")
    return Decimal(f"{re.sub('[.,]', '', found[1])}.{found[2] or 0}")


def _parsed(parser: Any, text: str) -> Any:
    variant = parser.VARIANT.search(text)
    if variant is None:
        raise CounterplayError(
            "It is not no-limit Texas hold'em, or its heading is not in English."
        )
    with _QUIET, warnings.catch_warnings(action="ignore"), redirect_stderr(io.StringIO()):
        try:
            return next(parser(text, parse_value=_site_amount, error_status=True))
        except StopIteration:
            raise CounterplayError("It is cut short.") from None
        except CounterplayError:
            raise
        except Exception as error:  # PokerKit's are of many kinds
            cause = error.__context__ or error
            known = "a player has no seat or stack" if isinstance(cause, KeyError) else str(cause)
            raise CounterplayError(f"PokerKit refuses it: {shorten(known, 120)}") from None


def _check_against(body: str, parser: Any, history: Any, hand: PlayedHand) -> None:
    """PokerKit makes up the checks and folds that a hand lacks, so they are counted."""
    lines = body.split("\n")
    written = sum(any(getattr(parser, kind).search(line) for kind in _MOVES) for line in lines)
    rules = hand.line.rules
    state = hand.line.state
    if written < len(hand.line.actions):
        raise CounterplayError("Some of its moves are missing, or cannot be read.")
    if rules.blinds[-1] == rules.stacks[-1]:
        raise CounterplayError("The big blind is all in by posting, so its size is not known.")
    if (total := _TOTAL_POT.search(body)) and is_over(state):
        *_, second, most = sorted(state.put_in)
        pot = (rules.pot + sum(state.put_in) - (most - second)) * hand.line.notation.chip
        stated = Fraction(_site_amount(total[1]))
        if stated not in (pot, pot + (most - second) * hand.line.notation.chip):
            raise CounterplayError(f"Its bets come to {float(pot):g}, and its pot is {total[1]}.")
