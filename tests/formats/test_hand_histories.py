import random
import re
from fractions import Fraction

import pytest
from pokerkit import HandHistory

from counterplay.formats.hands.histories import hands_in, history_files, read_histories
from counterplay.formats.hands.played_hand import PlayedHand, Skipped
from counterplay.poker.cards.notation import HAND_NAMES
from counterplay.poker.table.hand_state import is_over

from helpers import SHORT_HANDED, refused
from histories import ABSOLUTE, FULL_TILT, IPOKER, LINE, ONGAME, PARTY, STARS, phh

SITES = {"stars": STARS, "tilt": FULL_TILT, "party": PARTY, "absolute": ABSOLUTE}
SITES |= {"ongame": ONGAME, "ipoker": IPOKER, "gg": STARS.replace("PokerStars Hand", "Poker Hand")}
SITES["zoom"] = STARS.replace("Stars Hand", "Stars Zoom Hand")
PHH = phh(SHORT_HANDED | {"stack": [1020, 12, 16]}, LINE, {"bb": "AhKh"}, "1001")


def read_one(text):
    (hand,) = hands_in(text, "file")
    return hand


def essence(hand):
    assert isinstance(hand, PlayedHand), hand
    chip = hand.line.notation.chip
    stacks = [stack * chip for stack in hand.line.rules.stacks]
    holes = {seat: HAND_NAMES[own] for seat, own in hand.holes.items()}
    return hand.name, hand.line.text, stacks, holes, hand.dealt_to


RIGHT = ("1001", LINE, [1020, 12, 16], {2: "AhKh"}, [2])


@pytest.mark.parametrize("site", SITES)
def test_every_site_gives_the_same_hand(site):
    hand = read_one(SITES[site])
    assert essence(hand) == RIGHT
    assert hand.players == ["Button", "Small", "Hero"]
    assert essence(read_one(PHH)) == RIGHT


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r", "\r\r\n"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_encodings_and_line_ends_change_nothing(tmp_path, encoding, end):
    if (encoding, end) == ("cp1252", "\r"):  # only old Macs end lines so, and in their own encoding
        encoding = "mac_roman"
    euros = STARS.replace("$", "€").replace("Button", "Zoë")
    for name, text in {"a.txt": euros + "\n" + euros, "b.phh": PHH}.items():
        (tmp_path / name).write_bytes(text.replace("\n", end).encode(encoding))
    hands = list(read_histories(history_files(tmp_path)))
    assert list(map(essence, hands)) == [RIGHT] * 3
    assert hands[0].players[0] == "Zoë"


@pytest.mark.parametrize(
    "written",
    [
        lambda whole, cents: f"£{whole:,}{cents and '.' + cents}",
        lambda whole, cents: f"R${whole}{cents and ',' + cents}",
        lambda whole, cents: f"{whole:,}".replace(",", ".") + f"{cents and ',' + cents} €",
        lambda whole, cents: f"{whole:,}".replace(",", "\u00a0") + f"{cents and ',' + cents}₽",
        lambda whole, cents: f"{whole}{cents and '.' + cents}",
    ],
)
def test_currencies_and_separators_change_nothing(written):
    text = re.sub(
        r"\$([\d,]+)(?:\.(\d\d))?",
        lambda found: written(int(found[1].replace(",", "")), found[2] or ""),
        STARS,
    )
    assert essence(read_one(text)) == RIGHT


@pytest.mark.parametrize(
    "name",
    ["x: folds", "Seat 3", "a (b)", "=1+1", "<b>", "Hero Two", "PlayerA", "$5 bets", "1,5 €"],
)
def test_a_name_is_only_a_name(name):
    for text in (STARS, FULL_TILT):
        hand = read_one(text.replace("Button", name))
        assert essence(hand) == RIGHT
        assert hand.players[0] == name


def test_antes_are_read():
    antes = "".join(f"{name}: posts the ante $0.25\n" for name in ("Button", "Small", "Hero"))
    text = STARS.replace("Small: posts s", f"{antes}Small: posts s").replace(
        "pot $11", "pot $11.75"
    )
    hand = read_one(text)
    assert hand.line.rules.pot * hand.line.notation.chip == Fraction(3, 4)


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("Hold'em No Limit", "Omaha Pot Limit", "not no-limit Texas"),
        ("Button: checks \n", "", "moves are missing"),
        ("Total pot $11", "Total pot $12", "come to 11"),
        ("*** HOLE", "Button: posts small & big blinds $1.50\n*** HOLE", "does not read"),
        ("*** HOLE", "Button: posts big blind $1\n*** HOLE", "out of turn|refuses"),
        ("[Ah Kh]", "[Ah Qh]", "Qh twice"),
        ("bets $2.75", "bets $2.7501", "amount"),
        ("bets $2.75", "bets $0.01", "refuses|missing"),
    ],
)
def test_a_hand_that_would_be_misread_is_listed_and_stops_nothing(old, new, reason, capfd):
    bad, good = hands_in(STARS.replace(old, new) + STARS, "file")
    assert (bad.hand, bad.source) == ("1001", "file")
    assert re.search(reason, bad.reason), bad
    assert essence(good) == RIGHT
    assert capfd.readouterr() == ("", "")


def test_a_damaged_table_of_phh_spoils_no_other():
    hands = list(hands_in(f"[1]\n{PHH}[2]\n{PHH[:-9]}\n[3]\n{PHH.replace('NT', 'PO')}", "x.phhs"))
    assert essence(hands[0]) == RIGHT
    assert [each.hand for each in hands[1:]] == ["x:2", "x:3"]
    assert "not valid PHH" in hands[1].reason


@pytest.mark.parametrize("seed", range(12))
def test_random_hands_agree_with_pokerkit(seed):
    rng = random.Random(seed)
    count = rng.choice([2, 2, 3, 6, 9])
    history = HandHistory(
        variant="NT",
        antes=rng.choice([[0] * count, [1] * count, [0, 2, *[0] * (count - 2)]]),
        blinds_or_straddles=[1, 2, *[0] * (count - 2)],
        min_bet=2,
        starting_stacks=[200] * count,
        actions=[],
    )
    *_, state = history
    pot = 0
    while state.status and not state.all_in_status:
        if state.can_burn_card():
            state.burn_card("??")
        elif state.can_deal_board():
            state.deal_board()
        elif state.actor_index is None:
            break
        elif rng.random() < 0.3 and state.can_complete_bet_or_raise_to():
            state.complete_bet_or_raise_to(state.min_completion_betting_or_raising_to_amount)
        else:
            pot = state.total_pot_amount + state.checking_or_calling_amount
            state.check_or_call()
    hand = read_one(HandHistory.from_game_state(history.create_game(), state).dumps())
    assert is_over(hand.line.state)
    assert (hand.line.rules.pot + sum(hand.line.state.put_in)) * hand.line.notation.chip == pot


def test_what_is_no_history_is_named(tmp_path):
    assert "holds no hand" in read_one("Dear diary").reason
    with refused("no such file"):
        history_files(tmp_path / "absent")
    with refused("has no file"):
        history_files(tmp_path)


@pytest.mark.parametrize("text", [*SITES.values(), PHH], ids=[*SITES, "phh"])
def test_damage_never_raises(text):
    rng = random.Random(0)
    for _ in range(60):
        cut = rng.randrange(len(text))
        damaged = (
            text[:cut] + rng.choice(["", "9", "\n", "-", ".", '"']) + text[cut + rng.randrange(9) :]
        )
        assert all(isinstance(each, PlayedHand | Skipped) for each in hands_in(damaged, "file"))
