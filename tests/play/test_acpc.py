"""The bot at a dealer of the ACPC's protocol. The dealer here takes its rules from PokerKit."""

import random
import re
import socket
import threading
import warnings
from contextlib import contextmanager, suppress

import pokerkit
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

import counterplay as cp
from counterplay.formats.acpc import read_message
from counterplay.poker.cards.notation import CARD_NAMES
from counterplay.poker.table.hand_line import PokerNotation

from helpers import invoke, loaded, refused

pytestmark = pytest.mark.slow

NO_LIMIT = "holdem(bets=70% a,raises=100% a,cap=2,buckets=3,bucketing=percentile)"
LIMIT = "holdem(betting=limit,buckets=3,bucketing=percentile)"
BY_HAND = {"HOLE_DEALING", "BOARD_DEALING", "CARD_BURNING", "HAND_KILLING"}
AUTOMATIC = tuple(kind for kind in pokerkit.Automation if kind.name not in BY_HAND)


@contextmanager
def dealer(behave):
    """Serve one client on a free port, and pass on what goes wrong there."""
    failures = []

    def serve():
        connection, _ = listener.accept()
        try:
            with connection, connection.makefile("rw", encoding="latin-1", newline="") as client:
                connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                assert client.readline() == "VERSION:2.0.0\r\n"
                behave(client)
        except BaseException as failure:
            failures.append(failure)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        (thread := threading.Thread(target=serve, daemon=True)).start()
        yield f"127.0.0.1:{listener.getsockname()[1]}"
        thread.join()
    assert not failures


class Hand:
    """One hand, in which PokerKit's seats are the protocol's positions."""

    def __init__(self, limit, rng):
        terms = AUTOMATIC, True, 0, (50, 100)
        self.state = (
            pokerkit.FixedLimitTexasHoldem.create_state(*terms, 100, 200, 20_000, 2)
            if limit
            else pokerkit.NoLimitTexasHoldem.create_state(*terms, 100, 20_000, 2)
        )
        cards = rng.sample(CARD_NAMES, 9)
        self.holes = ["".join(cards[:2]), "".join(cards[2:4])]
        self.to_come = ["".join(cards[4:7]), *cards[7:]]
        self.limit, self.board, self.betting = limit, "", ""
        for hole in self.holes:
            self.state.deal_hole(hole)

    def message(self, position, number):
        shown = not self.state.status and "f" not in self.betting
        holes = [hole * (shown or seat == position) for seat, hole in enumerate(self.holes)]
        return f"MATCHSTATE:{position}:{number}:{self.betting}:{'|'.join(holes)}{self.board}"

    @property
    def earlier(self):
        actor = self.state.actor_index
        return 20_000 - self.state.stacks[actor] - self.state.bets[actor]

    @property
    def capped(self):
        """The competition counts the big blind as the first of four bets."""
        return self.limit and self.betting.count("r") == 3 and "/" not in self.betting

    def random_word(self, rng):
        state = self.state
        words = ["c"] * 4 + ["f"] * (state.checking_or_calling_amount > 0)
        if state.can_complete_bet_or_raise_to() and not self.capped:
            least = state.min_completion_betting_or_raising_to_amount
            most = state.max_completion_betting_or_raising_to_amount
            totals = [least, *(rng.randint(least, min(most, n * least)) for n in (2, 9, 400))]
            words += ["r" if self.limit else f"r{self.earlier + total}" for total in totals]
        return rng.choice(words)

    def take(self, word):
        """PokerKit raises at an illegal move."""
        state = self.state
        assert re.fullmatch("[fcr]" if self.limit else r"[fc]|r\d+", word)
        assert not (word == "r" and self.capped)
        assert word != "f" or state.checking_or_calling_amount
        if word[0] == "r":
            state.complete_bet_or_raise_to(int(word[1:]) - self.earlier if word[1:] else None)
        else:
            (state.fold if word == "f" else state.check_or_call)()
        self.betting += word
        while state.can_burn_card("??"):
            state.burn_card("??")
            state.deal_board(self.to_come[0])
            self.board += f"/{self.to_come.pop(0)}"
            self.betting += "/"
        while state.can_kill_hand():
            state.kill_hand()


def match(hands, limit, won):
    def behave(client):
        rng = random.Random(0)
        client.write("# a comment\r\n")
        for number in range(hands):
            hand, position = Hand(limit, rng), number % 2
            while True:
                client.write((message := hand.message(position, number)) + "\r\n")
                client.flush()
                if not hand.state.status:
                    break
                word = hand.random_word(rng)
                if hand.state.actor_index == position:
                    echo, _, word = client.readline().removesuffix("\r\n").rpartition(":")
                    assert echo == message
                hand.take(word)
            won.append((hand.state.stacks[position] - 20_000) / 100)

    return behave


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    paths = {game: tmp_path_factory.mktemp("runs") / "bot.run" for game in (NO_LIMIT, LIMIT)}
    for game, path in paths.items():
        cp.solve(game, iterations=300, save=path)
    return paths


@pytest.mark.parametrize(
    ("game", "hands", "flags"),
    [
        (NO_LIMIT, 1000, []),
        (LIMIT, 200, []),
        pytest.param(NO_LIMIT, 25, ["--resolve"], marks=pytest.mark.slow),
    ],
)
def test_a_match_has_no_illegal_move(runs, game, hands, flags):
    won = []
    with warnings.catch_warnings(), dealer(match(hands, game == LIMIT, won)) as address:
        warnings.simplefilter("ignore", UserWarning)  # PokerKit has shuffled a deck of its own
        printed = invoke("play", runs[game], "--acpc", address, "--seed", 0, *flags)
    total, count = re.search(r"wins (\S+) big blinds in (\S+) hands", printed).groups()
    assert (float(total), count) == (approx(sum(won), rel=1e-5), f"{hands:,}")


@pytest.mark.parametrize(
    ("said", "message"),
    [
        ("", "hung up before hand 1"),
        ("MATCHSTATE:0:0::AsKs|\r\n", "hung up before hand 1"),
        ("MATCHSTATE:0:0:f:AsKs|\r\nMATCHSTATE:0:1::AsKs|\r\n", "hung up before hand 2"),
        ("HTTP/1.1 400 Bad Request\r\n", "no MATCHSTATE"),
        ("\xff\x00" * 9000, "no MATCHSTATE"),
        ("MATCHSTATE:2:0::||AsKs\r\n", "two players"),
        ("MATCHSTATE:0:0:r150:AsKs|\r\n", "r150 is not legal.*stacks of 20,000"),
        ("MATCHSTATE:0:0:r:AsKs|\r\n", "r is not legal.*no-limit"),
        ("MATCHSTATE:0:0:c/c:AsKs|/2c3c4c\r\n", "c is not legal"),
        ("MATCHSTATE:0:0:cc/:AsKs|\r\n", "board does not fit"),
        ("MATCHSTATE:0:0:cc/:AsKs|/As3c4c\r\n", "As twice"),
        ("MATCHSTATE:1:0::AsKs|\r\n", "lacks a hand"),
    ],
    ids=range(12),
)
def test_a_dealer_that_talks_nonsense_or_hangs_up(runs, said, message):
    with dealer(lambda client: client.write(said)) as address, refused(message):
        invoke("play", runs[NO_LIMIT], "--acpc", address)


def test_no_dealer(runs):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        with refused("failed after 0 hands: Connection refused"):
            invoke("play", runs[LIMIT], "--acpc", f"127.0.0.1:{unused.getsockname()[1]}")
    with refused("HOST:PORT"):
        invoke("play", runs[LIMIT], "--acpc", "127.0.0.1")


@given(
    st.from_regex(r"MATCHSTATE:[01]:7:([fc/]|r[1-9]?00){0,9}:(AsKs)?\|(2c2d)?(/3c4c5c(/6d){0,2})?")
)
def test_any_message_is_read_or_refused(text):
    with suppress(cp.CounterplayError):
        message = read_message(text, PokerNotation(loaded(NO_LIMIT).form.abstraction.rules))
        assert len(message.line.actions) == len(re.findall("[fcr]", text.split(":")[3]))
