"""The sites' hand histories, each as a table of patterns. `site_text.py` reads by them.

A line that begins with a player's name is matched, after the name and the site's `joint`, against
the `deeds`. Any other is matched against the `lines`. A pattern's key says what it gives. Letter
case does not count, and all spaces are single. In a pattern:

    <amount>   a number, with whatever currency and brackets
    <cards>    all from the first square bracket to the last
    <player>   a name
    <seat>     its number
"""

from collections.abc import Mapping
from typing import NamedTuple

from counterplay.formats.hands.record import (
    ANTE,
    BET,
    BIG,
    CALL,
    CHECK,
    DEAD,
    FOLD,
    LATE,
    RAISE,
    SMALL,
    STRADDLE,
)

# What all sites write much alike. The first that matches counts.
_DEEDS = {
    FOLD: r"folds?\b",
    CHECK: r"checks\b",
    CALL: r"calls? <amount>",
    RAISE: r"raises (?:<amount> )?to <amount>",
    BET: r"(?:bets|raises) <amount>",
    ANTE: r"(?:posts (?:the )?ante(?: of)?|antes?) <amount>",
    SMALL: r"posts (?:the )?small blind(?: of)? <amount>",
    BIG: r"posts (?:the )?big blind(?: of)? <amount>",
    STRADDLE: r"(?:posts (?:the |a )?)?straddles?(?: of)? <amount>",
    "shown": r"(?:shows?|mucks|doesn't show|does not show):? ?<cards>",
}
_LINES = {
    "seat": r"seat <seat> ?: ?<player> ?\( ?<amount>(?: in chips)?(?:, <amount> bounty)? ?\)",
    "button": r".*?seat #?<seat> is the (?:button|dealer)$",
    "dealt": r"dealt to ?<player> <cards>",
    "start": r"\*{3} hole cards",
    "flop": r"\*{3} (?:first )?flop(?: 1)? \*{3}:? <cards>",
    "turn": r"\*{3} (?:first )?turn(?: 1)? \*{3}:? <cards>",
    "river": r"\*{3} (?:first )?river(?: 1)? \*{3}:? <cards>",
    "summary": r"\*{3} summary",
    "pot": r"total pot ?<amount>",
}
_DEALING = {
    "start": r"\*\* dealing down cards",
    "flop": r"\*\* dealing flop \*\*[ :]*<cards>",
    "turn": r"\*\* dealing turn \*\*[ :]*<cards>",
    "river": r"\*\* dealing river \*\*[ :]*<cards>",
    "summary": r"\*\* summary",
}
_BLINDS = r"[( ]<amount> ?/ ?<amount>(?![/\d])"
_OTHER_VARIANTS = r"(?<!split )(?<!6\+ )(?<!showtime )(?<!swap )(?<!short deck )"


class Site(NamedTuple):
    """One site's way to write a hand."""

    start: str  # of a hand, with its `name`. It may come in the middle of a line that is cut off
    variant: str  # found in the heading of no-limit hold'em alone
    deeds: Mapping[str, str] = {}  # these replace the usual ones, or add to them
    lines: Mapping[str, str] = {}
    joint: str = " ?"  # between a name and a deed
    before_names: str = ""
    blinds: str = _BLINDS  # in the heading; the last amount is the big one
    tournament: str = "tournament"  # likewise
    hero: str | None = None  # ends the hero's name, where everybody's cards are given
    lists_the_absent: bool = True  # without saying that they sit out
    pot_is_raked: bool = False  # so that it is what was won
    numbers_entries: bool = False  # in place of seats, which are then in the order of their list
    runs_on_after: str = ""  # where a line may lack its end


SITES = {
    "PokerStars": Site(
        start=r"PokerStars (?:[A-Za-z]+ ){0,3}(?:Hand|Game) #(?P<name>\w+):",
        variant=rf"{_OTHER_VARIANTS}hold'?em no limit",
        deeds={LATE: r"posts small & big blinds <amount>"},
        joint=": ",
        lists_the_absent=False,
    ),
    "GGPoker": Site(
        start=r"Poker Hand #(?P<name>\w+):",
        variant=rf"{_OTHER_VARIANTS}hold'?em no limit",
        deeds={DEAD: r"posts missed blind <amount>"},
        lines={"dead money": r"cash drop to pot ?: total <amount>"},
        joint=": ",
        lists_the_absent=False,
    ),
    "Full Tilt": Site(
        start=r"Full ?Tilt ?Poker Game #(?P<name>\d+):",
        variant=r"(?:no limit|nl) hold'?em",
        deeds={DEAD: r"posts a dead small blind of <amount>", LATE: r"posts <amount>"},
        lines={"button": r"the button is in seat #<seat>"},
        joint=" ",
        tournament=r"\(\d{6,}\), ",
    ),
    "888": Site(
        start=r"\*{5} (?:888|Cassava|Pacific|LuckyAce)\S{0,30}(?: \w{1,30}){0,3} "
        r"Hand History for Game (?P<name>\d+)",
        variant=r"no limit hold'?em",
        deeds={
            LATE: r"posts dead blind \[\D{0,4}[\d.,]+\D{0,4} \+ <amount>",
            "won": r"collected <amount>",
        },
        lines=_DEALING,
        blinds=r"<amount>/<amount> blinds",
    ),
    "partypoker": Site(
        start=r"\*{5} Hand History [Ff]or Game (?P<name>\w+)",
        variant=r"\bnl (?:texas )?hold'?em|texas hold'?em game table \(nl\)",
        deeds={
            FOLD: r"(?:forward )?folds\b",
            BET: r"(?:bets|raises|is all-in) <amount>",
            LATE: r"posts big blind \+ dead <amount>",
            "won": r"wins <amount>",
        },
        lines=_DEALING
        | {"joins": r"<player> has joined the table", "level": r"blinds\S*\(<amount>/<amount>"},
        blinds=r"(?:^|\(|\n)<amount>/<amount>(?![/\d])",
        tournament=r"trny|tourney",
        runs_on_after=r"is sitting out|from the (?:main|side) pot[^.\n]{0,99}\.",
    ),
    "Winamax": Site(
        start=r"Winamax Poker - (?=[^\n]{0,300}?HandId: #(?P<name>[\d-]+))",
        variant=r"- holdem no limit",
        lines={"start": r"\*{3} pre-flop", "dead money": r"escape to pot: total <amount>"},
        blinds=r"/<amount>\) - ",
        pot_is_raked=True,
    ),
    "Winning": Site(
        start=r"(?:(?<=\n)|^)(?:Game )?Hand #(?P<name>\d+) - ",
        variant=r"hold'?em ?\(no limit\)",
        deeds={LATE: r"posts (?:dead )?<amount>", BET: r"(?:bets|raises|caps) <amount>"},
        lines={"seat": r"seat <seat>: <player> \(<amount>\)"},
        pot_is_raked=True,
    ),
    "Winning, before 2019": Site(
        start=r"Game ID: (?P<name>\d+) ",
        variant=r"\(hold'?em\)",  # and limit has its own name, like (Hold'em Fixed)
        deeds={
            BET: r"(?:bets|raises|allin|caps) <amount>",
            SMALL: r"has small blind <amount>",
            BIG: r"has big blind <amount>",
            LATE: r"posts <amount>",
            "dealt card": r"received card: <cards>",
        },
        lines={"start": r"player .* received", "summary": r"-+ summary", "pot": r"pot: <amount>"},
        before_names="Player ",
        pot_is_raked=True,
    ),
    "Ignition": Site(
        start=r"(?:Ignition|Bovada|Bodog[\w.]*(?: [A-Z]{2,6})?) Hand #C?(?P<name>\d+)",
        variant=r"holdem(?:zonepoker)? no limit|holdem tournament .*(?:no limit|normal|turbo) ?-",
        deeds={
            CALL: r"calls?(?:\([\w -]+\))? <amount>",
            RAISE: r"(?:raises|all-in)(?:\([\w -]+\))? <amount> to <amount>",
            BET: r"(?:bets(?: chip info)?|raises|all-in)(?:\([\w -]+\))? <amount>",
            ANTE: r"ante chip <amount>",
            SMALL: r"(?:ante/)?small blind <amount>",
            BIG: r"big blind(?:/bring in)? <amount>",
            LATE: r"posts (?:dead )?chip <amount>",
            "shown": r"(?!)",  # a showdown gives the best five
            "dealt card": r"card dealt to a spot <cards>",
            "button": r"set dealer",
        },
        numbers_entries=True,
        joint=" : ",
        hero="[ME]",
    ),
    "Absolute": Site(
        start=r"Stage #C?(?P<name>\d+):",
        variant=r"holdem(?: \(1 on 1\))?(?: single tournament| multi normal tournament)? no limit",
        deeds={
            RAISE: r"(?:raises|all-in\(raise\)) <amount> to <amount>",
            BET: r"(?:bets|all-in) <amount>",
            LATE: r"posts (?:dead <amount> dead )?<amount>",
        },
        lines={
            "seat": r"seat <seat> - <player> \(<amount>(?: in chips)?\)",
            "start": r"\*{3} pocket cards",
        },
        joint=" - ",
        blinds=r"no limit <amount>",
    ),
    "Ongame": Site(
        start=r"\*{4,5} History for hand (?P<name>[\w-]+)",
        variant=r"no_limit texas_holdem",
        lines={
            "button": r"button: seat <seat>",
            "dealt": r"dealing to <player>: <cards>",
            "start": r"dealing pocket cards",
            "flop": r"-+ dealing flop <cards>",
            "turn": r"-+ dealing turn <cards>",
            "river": r"-+ dealing river <cards>",
            "summary": r"summary:|main pot:",
        },
    ),
}


def deeds_of(site: Site) -> dict[str, str]:
    """Give all of a site's patterns for what follows a name."""
    return {**_DEEDS, **site.deeds}


def lines_of(site: Site) -> dict[str, str]:
    """Give all of its patterns for other lines."""
    return {**_LINES, **site.lines}
