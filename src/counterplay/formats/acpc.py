"""The messages of the Annual Computer Poker Competition's protocol, version 2, for two players.

    MATCHSTATE:1:31:r300c/cr900:|JdTc/6dJc9c

That is the client's position, the hand's number, the betting and the cards. Position 0 is the big
blind. A raise is to a total for the whole hand, and in limit it has no amount.
"""

import re
from typing import NamedTuple

from counterplay.errors import CounterplayError
from counterplay.poker.cards.notation import HAND_OF, parse_cards
from counterplay.poker.table.hand_line import HandLine, PokerNotation
from counterplay.poker.table.hand_state import BOARD_SIZES, CALL, FOLD, RIVER, is_showdown
from counterplay.poker.table.line_words import HAND_TOTAL

GREETING = "VERSION:2.0.0"
_CARD = "(?:[2-9TJQKA][cdhs])"
_STATE = re.compile(
    rf"MATCHSTATE:([01]):\d{{1,12}}:((?:[fc/]|r\d{{0,12}}+)*+):({_CARD}{{2}})?\|({_CARD}{{2}})?"
    rf"((?:/{_CARD}{{3}}(?:/{_CARD}){{0,2}})?)",
    re.ASCII,
)


class DealerMessage(NamedTuple):
    """A hand so far. Seats are ours, so seat 0 is the small blind."""

    seat: int
    line: HandLine
    hands: dict[int, int]  # those that the client is shown


def read_message(text: str, notation: PokerNotation) -> DealerMessage:
    """Read a dealer's message, and check it against the rules."""
    if not (match := _STATE.fullmatch(text)):
        raise CounterplayError("it is no MATCHSTATE of two players")
    position, betting, big_blind, small_blind, board = match.groups("")
    board = board.replace("/", "")
    parse_cards(big_blind + small_blind + board)  # which refuses a card that comes twice
    shown = enumerate((small_blind, big_blind))
    hands = {seat: int(HAND_OF[tuple(parse_cards(own))]) for seat, own in shown if own}
    line = _follow(betting, HandLine(notation, parse_cards(board)))

    seat = 1 - int(position)
    over = is_showdown(line.state)
    if len(line.cards) != BOARD_SIZES[RIVER if over else line.state.street]:
        raise CounterplayError("its board does not fit its betting")
    if seat not in hands or (over and len(hands) < 2):
        raise CounterplayError("it lacks a hand that must be shown")
    return DealerMessage(seat, line, hands)


def _follow(betting: str, line: HandLine) -> HandLine:
    for street, actions in enumerate(betting.rstrip("/").split("/")):
        for word in re.findall(r"[fc]|r\d*", actions):
            action = line.notation.action_of(line.state, re.sub(r"r(?=\d)", HAND_TOTAL, word))
            legal = action is not None and street == line.state.street
            if action is None or not legal or word != word_for(line, action):
                rules = line.rules
                game = "limit" if rules.limit else f"no-limit with stacks of {rules.stacks[0]:,}"
                raise CounterplayError(
                    f"{word} is not legal there. The bot plays {game}, with blinds of 50 and 100"
                )
            line.take(action)
    return line


def word_for(line: HandLine, action: int) -> str:
    """Write an action at the end of a line."""
    if action in (FOLD, CALL):
        return "f" if action == FOLD else "c"
    return "r" if line.rules.limit else f"r{line.state.earlier + action}"
