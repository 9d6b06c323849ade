"""iPoker's histories are XML: a session with its `gametype`, and a `game` for each hand."""

import re
from html import unescape

from counterplay.errors import CounterplayError
from counterplay.formats.hands.record import (
    ANTE,
    BET,
    BIG,
    CALL,
    CHECK,
    FOLD,
    NOT_HOLDEM,
    POSTS,
    RAISE,
    SMALL,
    Deed,
    HandRecord,
    hundredths,
)

START = r"<game [^<>]{0,200}?gamecode=\"(?P<name>\w*)"
SESSION = r"<session\b"
_KINDS = {"0": FOLD, "1": SMALL, "2": BIG, "3": CALL, "4": CHECK, "5": BET, "6": BET, "7": BET}
_KINDS |= {"15": ANTE, "23": RAISE}
_NO_LIMIT = re.compile(r"hold'?em (?:nl|sl|БЛ|no limit)\b", re.IGNORECASE)  # in several languages
# Files are often cut off or pasted together, which an XML parser would refuse as a whole.
_TAG = re.compile(r"<(player|action|cards|round|bigblind)\b([^<>]*)>([^<]*)")
_ATTRIBUTE = re.compile(r'(\w+)="([^"]*)"')
_CARD = re.compile(r"\b([cdhs])(10|[2-9tjqka])\b", re.IGNORECASE)
_AROUND_A_NUMBER = re.compile(r"^\D+|\D+$")


def read_ipoker_hand(name: str, text: str, session: str) -> HandRecord:
    """Gather what one `game` says. `session` is the text that came before its session's games."""
    game = _content("gametype", text) or _content("gametype", session)
    if game is None:
        raise CounterplayError("Its session does not say which game it is.")
    if not _NO_LIMIT.match(game):
        raise CounterplayError(NOT_HOLDEM)
    record = HandRecord(
        name, "iPoker", is_tournament="<tournament" in session or "<buyin" in session
    )
    if "/" in game:
        record.big_blind = _amount(game.rpartition("/")[2])

    deeds = []
    street = None
    for tag, written, content in _TAG.findall(text):
        attributes = {key: unescape(value) for key, value in _ATTRIBUTE.findall(written)}
        try:
            if tag == "action" and (kind := _KINDS.get(attributes["type"])):
                amount = None if kind in (FOLD, CHECK) else _amount(attributes["sum"])
                deeds.append(
                    (int(attributes["no"]), Deed(attributes["player"], kind, amount, street))
                )
            elif tag == "round":
                street = int(attributes["no"]) - 1
            elif tag != "action":
                _take(record, tag, attributes, content)
        except (KeyError, ValueError) as error:
            if isinstance(error, CounterplayError):
                raise
            raise CounterplayError(f"One of its <{tag}> lacks an attribute, or a number.") from None
    for _, deed in sorted(deeds, key=lambda numbered: numbered[0]):
        (record.posts if deed.kind in POSTS or deed.street == -1 else record.moves).append(deed)

    hero = unescape(_content("nickname", session) or "")
    record.dealt = {hero: record.shown[hero]} if hero in record.shown else record.shown
    return record


def _take(record: HandRecord, tag: str, attributes: dict[str, str], content: str) -> None:
    if tag == "bigblind":
        record.big_blind = _amount(content)
    elif tag == "player":
        player = attributes["name"]
        if player in record.stacks:
            raise CounterplayError("Two players have one name.")
        record.seats[seat := int(attributes["seat"])] = player
        record.stacks[player] = _amount(attributes["chips"])
        record.may_sit_out.add(player)
        record.button = seat if attributes.get("dealer") == "1" else record.button
        if won := attributes.get("win"):
            record.won = (record.won or 0) + _amount(won)
    elif cards := "".join(rank.upper() + suit.lower() for suit, rank in _CARD.findall(content)):
        cards = cards.replace("10", "T")
        if attributes["type"] == "Pocket":
            record.shown[attributes["player"]] = cards
        elif attributes.get("board", "1") == "1":
            record.board += cards


def _content(tag: str, text: str) -> str | None:
    found = re.search(f"<{tag}>([^<]*)<", text)
    return found[1].strip() if found else None


def _amount(text: str) -> int:
    return hundredths(" ".join(_AROUND_A_NUMBER.sub("", text).split()))
