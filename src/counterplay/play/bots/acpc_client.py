"""Let a bot play a match at a dealer of the Annual Computer Poker Competition."""

import random
import re
import socket
from collections.abc import Iterator

import numpy as np

from counterplay import progress
from counterplay.errors import CounterplayError
from counterplay.formats.acpc import GREETING, DealerMessage, read_message, word_for
from counterplay.play.bots.holdem_bot import HoldemBot
from counterplay.poker.cards.hand_ranks import strengths
from counterplay.poker.table.hand_line import PokerNotation
from counterplay.poker.table.hand_state import is_over, is_showdown
from counterplay.poker.table.side_pots import payoffs
from counterplay.text import counted, shorten

_ADDRESS = re.compile(r"\[?([^\s\[\]]+?)\]?:(\d{1,5})", re.ASCII)
_CONNECTING_SECONDS = 10
_LONGEST_MESSAGE = 4096


def dealer_address(text: str) -> tuple[str, int]:
    """Read HOST:PORT."""
    match = _ADDRESS.fullmatch(text.strip())
    if not match or not 0 < int(match[2]) < 2**16:
        raise CounterplayError(f"Write a dealer as HOST:PORT, not {shorten(text, 80)!r}.")
    return match[1], int(match[2])


def play_match(bot: HoldemBot, address: tuple[str, int], rng: random.Random) -> Iterator[float]:
    """Give the big blinds won in each hand, until the dealer ends the match between two hands."""
    name = "{}:{}".format(*address)
    hands = 0
    between_hands = False
    try:
        with socket.create_connection(address, _CONNECTING_SECONDS) as connection:
            connection.settimeout(None)  # the other player may take long to come, or to think
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            connection.sendall(f"{GREETING}\r\n".encode())
            for text in _messages(connection):
                message = _understood(text, bot, name)
                if between_hands := is_over(message.line.state):
                    hands += 1
                    progress.report(f"Playing at {name}: {counted(hands, 'hand')}")
                    yield _winnings(message)
                elif message.line.state.player == message.seat:
                    connection.sendall(f"{text}:{_move(bot, message, rng)}\r\n".encode())
    except (OSError, UnicodeError) as error:
        cause = getattr(error, "strerror", None) or error
        raise CounterplayError(
            f"The link to the dealer at {name} failed after {counted(hands, 'hand')}: {cause}."
        ) from None
    if not between_hands:
        raise CounterplayError(f"The dealer at {name} hung up before hand {hands + 1:,} was over.")


def _messages(connection: socket.socket) -> Iterator[str]:
    """Give the dealer's lines, without its comments."""
    with connection.makefile("r", encoding="ascii", errors="replace") as lines:
        while text := lines.readline(_LONGEST_MESSAGE):
            if text.strip() and text[0] not in "#;":
                yield text.strip()


def _understood(text: str, bot: HoldemBot, dealer: str) -> DealerMessage:
    try:
        return read_message(text, PokerNotation(bot.notation.rules))
    except CounterplayError as error:
        cause = str(error).rstrip(".")
        raise CounterplayError(
            f"The dealer at {dealer} said {shorten(text, 120)!r}, but {cause}."
        ) from None


def _move(bot: HoldemBot, message: DealerMessage, rng: random.Random) -> str:
    line = message.line
    play = bot.play_after(line)
    (label,) = rng.choices(list(play), [row[message.hands[message.seat]] for row in play.values()])
    return word_for(line, line.notation.checked_action(line.state, label))


def _winnings(message: DealerMessage) -> float:
    line = message.line
    ranks = [0, 0]
    if is_showdown(line.state):
        ranks = strengths(line.cards, np.array([message.hands[0], message.hands[1]])).tolist()
    return payoffs(line.rules, line.state, ranks)[message.seat] / line.rules.big_blind
