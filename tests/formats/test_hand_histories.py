import random
import re
import tracemalloc
from fractions import Fraction
from io import StringIO

import pytest
from pokerkit import HandHistory

import counterplay as cp
from counterplay.formats.hands import histories
from counterplay.formats.hands.histories import REPEATED, history_files, read_histories
from counterplay.formats.hands.phh import phh_text
from counterplay.formats.hands.played_hand import PlayedHand, Skipped
from counterplay.poker.cards.notation import HAND_NAMES
from counterplay.poker.table.hand_state import is_over

from helpers import SHORT_HANDED, invoke, invoke_json, refused
from histories import (
    ABSOLUTE,
    EIGHTS,
    FULL_TILT,
    IGNITION,
    IPOKER,
    LINE,
    ODD_HANDS,
    ONGAME,
    PARTY,
    STARS,
    WINAMAX,
    WINNING,
    odd_hand,
    phh,
)

SITES = {"stars": STARS, "tilt": FULL_TILT, "party": PARTY, "absolute": ABSOLUTE}
SITES |= {"ongame": ONGAME, "ipoker": IPOKER, "gg": STARS.replace("PokerStars Hand", "Poker Hand")}
SITES |= {"888": EIGHTS, "winamax": WINAMAX, "winning": WINNING}
SITES["zoom"] = STARS.replace("Stars Hand", "Stars Zoom Hand")
PHH = phh(SHORT_HANDED | {"stack": [1020, 12, 16]}, LINE, {"bb": "AhKh"}, "1001")


def hands_in(text, source):
    return histories.hands_in(StringIO(text, None), source)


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
        ("Hold'em No Limit", "Hold'em Limit", "not no-limit Texas"),
        ("Hold'em No Limit", "6+ Hold'em No Limit", "not no-limit Texas"),
        ("Button: checks \n", "", "a move or a card is missing"),
        ("Hero: folds \n", "", "cut short"),
        ("Total pot $11", "Total pot $12", "come to 11"),
        ("[Ah Kh]", "[Ah Qh]", "Qh twice"),
        ("bets $2.75", "bets $2.7501", "amount"),
        ("bets $2.75", "bets $0.01", "not legal"),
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


def test_ignition_names_its_seats_and_stutters():
    hand = read_one(IGNITION)
    assert essence(hand)[:3] == RIGHT[:3]
    assert (hand.dealt_to, len(hand.holes)) == ([2], 3)


@pytest.mark.parametrize("name", ODD_HANDS)
def test_posts_and_second_boards_are_read_and_survive_phh(name):
    hand = read_one(odd_hand(name))
    again = read_one(phh_text(hand, "1"))
    for each in (hand, again):
        pot = each.line.rules.first_pot * each.line.notation.chip
        assert (each.line.text, pot) == ODD_HANDS[name][1:]
    assert (again.positions, essence(again)) == (hand.positions, essence(hand))


def test_a_short_big_blind_a_cap_and_bounties():
    short = STARS.replace("Hero ($16", "Hero ($0.60").replace("big blind $1", "big blind $0.60")
    short = short.partition("Hero: calls")[0]
    assert read_one(short).line.rules.big_blind * read_one(short).line.notation.chip == 1
    capped = read_one(STARS.replace("USD)", "- $14 Cap - USD)"))
    assert essence(capped)[2] == [14, 12, 14]
    assert read_one(STARS.replace("in chips)", "in chips, $2.50 bounty)")).bounties == [2.5] * 3


def test_a_player_who_has_just_joined_has_a_seat_and_no_known_stack():
    joined = re.sub(r"Seat \d: Button.*\n", "", PARTY).replace(
        "Small posts", "Button has joined the table.\nSmall posts"
    )
    hand = read_one(joined)
    assert (hand.line.text, hand.unknown_stacks) == (LINE, [0])
    assert read_one(phh_text(hand, "1")).unknown_stacks == [0]


def test_a_dealers_log_takes_its_stacks_from_the_user(tmp_path):
    (log := tmp_path / "match.log").write_text(
        "STATE:0:r250c/cr500f:2c3d|AhAd/4s5s6s:-250|250:A|B\n"
    )
    assert cp.read_hands(log, to=tmp_path / "out.phhs", stack=20_000).hands == 1
    (hand,) = read_histories([tmp_path / "out.phhs"])
    assert essence(hand)[1:3] == ("r250 c 4s 5s 6s x b250 f", [20_000] * 2)
    assert "more than their stack" in cp.read_hands(log, stack=300).skipped[0]["reason"]


def test_the_command_counts_lists_and_keeps_an_earlier_file(tmp_path):
    (tmp_path / "a.txt").write_text(STARS + STARS + STARS.replace("No Limit", "Limit"))
    found = invoke_json("hands", tmp_path / "a.txt", "--to", out := tmp_path / "out.phhs")
    assert (found["hands"], found["by_hero"], len(found["skipped"])) == (1, {"Hero": 1}, 2)
    assert list(map(essence, read_histories([out]))) == [RIGHT]
    before = out.read_bytes()
    (tmp_path / "b.txt").write_text("Dear diary")
    assert "0 hands read" in invoke("hands", tmp_path / "b.txt", "--to", out)
    with refused("one of the files to read"):
        cp.read_hands(tmp_path, to=out)
    assert out.read_bytes() == before


def test_memory_does_not_grow_with_a_file(tmp_path):
    def peak(count):
        (tmp_path / "a.txt").write_text((STARS + "." * 4000 + "\n") * count)
        tracemalloc.start()
        assert sum(isinstance(h, PlayedHand) for h in read_histories([tmp_path / "a.txt"])) == count
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    peak(1)
    assert peak(1200) < 1.2 * peak(400)


def test_a_hand_with_non_breaking_spaces_is_the_same_hand(tmp_path):
    (tmp_path / "pasted.txt").write_text(STARS.replace(" ", "\N{NO-BREAK SPACE}"), "utf-8")
    (tmp_path / "saved.txt").write_text(STARS, "utf-8")
    found = cp.read_hands(tmp_path).to_dict()
    assert (found["hands"], [each["reason"] for each in found["skipped"]]) == (1, [REPEATED])
