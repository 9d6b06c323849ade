"""Three seats, exactly: against a brute force over all triples of hands, and as users meet them."""

import random
import tomllib

import numpy as np
import pytest
from pytest import approx
from table_oracles import every_deal
from three_way_oracle import BruteForce

import counterplay as cp
from counterplay.poker.cards.card_removal import room_beside
from counterplay.poker.cards.hand_ranks import HAND_MASKS
from counterplay.poker.cards.notation import CARD_NAMES, HAND_NAMES, HAND_OF, parse_cards
from counterplay.poker.exact.three_way.terms import OUTCOMES, terms_of
from counterplay.strategies.strategy import rows_of

from helpers import ROOT, SHORT_HANDED, THREE_WAY, invoke, invoke_json, measures, refused

SEATS = "sb", "bb", "btn"
TERMS = {
    "chips": {},
    "rake": {"rake": 0.05, "rake_cap": 3},
    "icm": {"icm": {"prizes": [50, 30, 20], "others": [35]}},
    "final table": {"icm": {"prizes": [5, 3, 1], "others": []}, "rake": 0.02},
}
NARROW = {"sb": "99,77,AQs,KQs,JTs", "bb": "TT,KJs,T8s,65s,A9s", "btn": "QQ+,AKs,A5s,T9s"}
STREET = {"bet": "60%", "raise": "a"}
TURN = {"board": "Td9d6hQh", "pot": 100, "stack": 200, "ranges": NARROW}
TURN |= {"turn": STREET, "river": STREET}


def random_keys(seed, cards, terms):
    """Hands come from a dozen cards of few ranks, so that they block each other, and often tie."""
    rng = random.Random(seed)
    board = rng.choice(["KsKd9h9c4s", "AsKdQhJc2d", "8h8d8c3h2h", "Th9h5d4c2s"])[: 2 * cards]
    pool = [card for card in range(52) if card >> 2 in (12, 8, 5, 1)]
    pool = rng.sample(sorted(set(pool) - set(parse_cards(board))), 11)
    ranges = {
        seat: {HAND_NAMES[HAND_OF[tuple(rng.sample(pool, 2))]]: rng.random() for _ in range(count)}
        for seat, count in zip(SEATS, rng.sample([5, 9, 19], 3), strict=True)
    }
    keys = {"board": board, "pot": 30, "stack": rng.choices([12, 40, 40, 70], k=3)}
    if seed % 3 == 2:
        short = rng.randrange(3)
        keys["stack"][short] = 0
        keys["can_win"] = {SEATS[short]: rng.choice([9, 20, 30])}
    keys["ranges"] = {
        s: ",".join(f"{h}:{w:.3f}" for h, w in own.items()) for s, own in ranges.items()
    }
    keys["river"] = {"bet": "50%", "raise": "a"} if cards == 5 else {"bet": "50%"}
    return keys | ({"turn": {"bet": "40%"}} if cards == 4 else {}) | TERMS[terms]


def spot_of(keys):
    rake = {"rake": f"{100 * keys['rake']}%"} if "rake" in keys else {}
    return cp.spot(**keys | rake, merge_suits=False)


@pytest.mark.parametrize("terms", TERMS)
@pytest.mark.parametrize(
    ("cards", "seed"),
    [
        *((5, seed) for seed in range(6)),
        (4, 2),
        *(pytest.param(4, seed, marks=pytest.mark.slow) for seed in (0, 1)),
    ],
)
def test_values_and_gains_are_those_of_every_triple(cards, seed, terms):
    keys = random_keys(seed, cards, terms)
    game = spot_of(keys)
    start = cp.solve(game, initial="random", seed=seed, iterations=0).strategy
    rng = random.Random(seed)
    locks = {seat: {} for seat in range(3)}
    for seat, name, row in rng.sample(list(rows_of(start)), 8):
        locks[seat][name] = row
    result = cp.solve(game, lock=locks, initial=start, iterations=2, precision=64)

    oracle = BruteForce(game, keys)
    rows = result.strategy.to_dict()
    values, gains = oracle.evaluate(rows, locks)
    assert result.values == approx(values, abs=1e-6)
    assert result.gains == approx(gains, abs=1e-6)
    assert result.nash_conv == approx(sum(gains), abs=1e-6)

    # What users read: each hand's value of each action.
    for seat in range(3):
        oracle.hand_values(rows, seat, noted=(noted := {}))
        for line in rng.sample(sorted(noted), min(len(noted), 4)):
            for name, hand in cp.browse(result, line).hands.items():
                if name in noted[line] and np.isfinite(noted[line][name]).all():
                    assert list(hand.values.values()) == approx(noted[line][name], abs=1e-6)


def test_those_tables_have_ties_of_all_three_and_orders_that_matter():
    pays = spot_of(random_keys(0, 5, "icm")).form.betting.pays
    assert terms_of(pays)["is_used"].any(axis=(0, 1)).all()
    checked_down = set()
    for seed in (0, 1, 3, 4):
        game = spot_of(keys := random_keys(seed, 5, "chips"))
        checked_down |= set(BruteForce(game, keys).at_end(0, game.cards, (0, 0, 0), ()))
        assert not terms_of(game.form.betting.pays)["is_used"][..., 4:].any()
    assert checked_down == {0, 10, 15, 30}
    assert len(OUTCOMES) == 13


@pytest.mark.parametrize("seed", range(3))
def test_room_beside_two_ranges(seed):
    rng = np.random.default_rng(seed)
    ranges = rng.random((2, 1326)) * (rng.random((2, 1326)) < 0.03) * (np.arange(1326) < 400)
    hands, weights = every_deal(ranges)
    held = HAND_MASKS[hands].sum(axis=1)
    assert room_beside(ranges) == approx((HAND_MASKS[:, None] & held == 0) @ weights)


def test_equity_on_a_flop_is_over_all_run_outs_and_the_folded_seat_blocks():
    keys = random_keys(1, 3, "chips") | {"flop": {"bet": "50%"}}
    result = cp.solve(spot_of(keys), quick=True, iterations=0)
    oracle = BruteForce(game := result.game, keys)
    shares = np.zeros(len(oracle.deals))
    held = HAND_MASKS[oracle.deals].sum(axis=1)
    for river, turn in zip(*np.triu_indices(52, 1), strict=True):
        if not {turn, river} & set(game.cards):
            free = held & HAND_MASKS[HAND_OF[turn, river]] == 0
            shares += free * oracle.at_end(0, [*game.cards, turn, river], (0, 0, 0), (1,)) / 30
    place = cp.browse(result, "b15 f")
    own = place.range("sb")
    by_hand = [np.bincount(oracle.deals[:, 0], oracle.odds * x, 1326) for x in (shares / 903, 1)]
    assert own.equity == approx(by_hand[0][own.hands] / by_hand[1][own.hands])
    assert place.range("bb").summary()["equity"] is None


WIDE = tomllib.loads((ROOT / "examples" / "three_way.toml").read_text())
TIGHT = {
    "sb": "JJ-77,AQs-ATs,KQs,QJs",
    "bb": "TT-66,AJs-A9s,KJs+,JTs,T9s,AQo",
    "btn": "QQ+,AKs,A5s,KQs,AKo",
}
RIVER = {"pot": 100, "river": {"bet": "50%, 100%", "raise": "a"}}


@pytest.mark.parametrize(
    ("keys", "values", "gains", "solved"),
    [
        (
            RIVER | {"board": "Kh9h7d4h2s", "stack": 200, "ranges": TIGHT},
            [9.3924, -7.7180, 98.3256],
            [84.7215, 58.9239, 105.0545],
            [25.8, 17.9, 56.3],
        ),
        (
            RIVER
            | {"board": "Ks9h7d4c2s", "stack": 400, "ranges": WIDE["ranges"]}
            | {"river": {"bet": "33%, 100%", "raise": "a"}},
            [40.371, 14.216, 45.414],
            [104.871, 107.758, 116.712],
            [35.5, 28.0, 36.5],
        ),
        (
            WIDE | {"board": "Kh9h7d4c", "stack": 300, "ranges": TIGHT},
            [-0.076, -15.212, 115.288],
            [98.068, 78.902, 155.413],
            [23.04, 19.04, 57.92],
        ),
        (WIDE, [33.700, 25.024, 41.277], [104.026, 106.021, 114.353], [31.2, 31.3, 37.5]),
    ],
)
def test_the_answers_of_another_program(keys, values, gains, solved):
    """They are from benchmarks/three_way_peer.cpp, in 32 bits. Equilibria need not be unique."""
    uniform = cp.evaluate(game := cp.spot(**keys))
    assert (uniform.values, uniform.gains) == (approx(values, abs=2e-3), approx(gains, abs=2e-3))
    assert cp.solve(game).values == approx(solved, abs=0.3)


def test_it_is_the_default_and_converged_is_measured(tmp_path):
    result = cp.solve(cp.spot(**TURN), save=tmp_path / "run")
    assert result.converged
    assert result.exploitability == approx(result.nash_conv / 3)
    assert result.exploitability <= 0.3
    assert sum(result.values) == approx(100, abs=1e-3)
    assert any("promises no equilibrium" in note for note in result.notes)
    assert cp.evaluate(cp.spot(**TURN), tmp_path / "run").gains == approx(result.gains, abs=1e-3)
    assert invoke_json("show", tmp_path / "run", "--line", "b60 c")["ranges"].keys() == set(SEATS)
    assert "BTN acts" in invoke("show", tmp_path / "run", "--line", "b60 f c 2c x")


@pytest.mark.parametrize("terms", [{}, TERMS["icm"] | {"stack": [90, 150, 200]}])
def test_threads_change_no_bit_and_like_suits_change_no_value(terms):
    game = cp.spot(**TURN | terms)
    one, two = (cp.solve(game, iterations=6, threads=count) for count in (1, 2))
    assert measures(one) == measures(two)
    assert game.form.cards.merged
    apart = cp.evaluate(cp.spot(**TURN | terms, merge_suits=False), one.strategy.to_dict())
    assert apart.gains == approx(one.gains, abs=1e-3)


def test_only_the_turn_is_kept_and_a_river_is_solved_when_asked_for(tmp_path):
    whole = cp.solve(cp.spot(**TURN), target="0.05%", keep="turn", save=tmp_path / "run")
    for line in ("x b60", "x x b60 c f 2c", "x x b60 a200 f c 2c"):
        kept, known = (cp.study(each, line, by="seat") for each in (tmp_path / "run", whole))
        assert [row["value"] for row in kept] == approx([row["value"] for row in known], abs=1)


def test_a_sampler_is_still_there_and_its_runs_and_rows_stay_its_own(tmp_path):
    game = cp.spot(**TURN, buckets=3)
    sampled = cp.solve(game, "es", iterations=200, save=tmp_path / "run")
    assert sampled.first_street_gain
    assert cp.resume(tmp_path / "run", game, iterations=300).first_street_gain
    assert cp.evaluate(game, tmp_path / "run", plays=2000).values_ci95
    assert cp.evaluate(game, plays=20_000).values == approx(cp.evaluate(game).values, abs=3)
    cp.export(sampled, tmp_path / "rows.csv")
    assert cp.read_strategy(game, tmp_path / "rows.csv").probabilities == approx(
        sampled.strategy.probabilities, abs=1e-6
    )
    assert cp.solve(game, lock=tmp_path / "rows.csv", iterations=1).first_street_gain
    with refused("Leave out `plays`"):
        cp.evaluate(game, cp.solve(game, iterations=1), plays=100)


@pytest.mark.parametrize("terms", ["rake", "icm"])
def test_the_sampler_pays_a_seat_that_began_all_in_alike(terms):
    game = spot_of(random_keys(5, 5, terms))
    sampled = cp.evaluate(game, plays=100_000)
    assert sampled.values == approx(cp.evaluate(game).values, abs=2 * max(sampled.values_ci95))


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"stack": [0, 0, 60]}, "stack: Two stacks must be above 0"),
        ({"can_win": {"sb": 10}}, "can_win.sb: This is for a seat that is all in"),
        ({"stack": [0, 9, 9], "can_win": {"sb": 31}}, "more than the pot"),
        ({"stack": [0, 9, 9], "can_win": {"sv": 10}}, "Did you mean 'sb'"),
        ({"stack": [0, 9, 9], "can_win": {"sb": 0}}, "can_win.sb"),
        ({"stack": [0, 9, 9], "can_win": 10}, "can_win"),
        ({"ranges": dict.fromkeys(SEATS, "AA")}, "ranges: No hand"),
    ],
)
def test_bad_keys(keys, words):
    with refused(words):
        cp.spot(**THREE_WAY | keys)


def test_what_three_seats_lack_is_refused_by_name():
    game = cp.spot(**THREE_WAY)
    for words, how in {
        "Regret cannot be tracked": {"track_regret": True},
        "trembles": {"tremble": 0.1},
        "lp cannot solve three seats": {"algorithm": "lp"},
        "on the flop": {"quick": True},
    }.items():
        with refused(words):
            cp.Solver(game, **how)
    with refused("flop gap is for two seats"):
        cp.flop_gap(cp.solve(cp.spot(**THREE_WAY | {"board": "Ts3h2h"}), quick=True, iterations=1))


def test_a_tree_that_does_not_fit_is_refused_with_what_to_cut():
    with refused("Cut the bet and raise sizes.*--algorithm es"):
        cp.Solver(cp.spot(**TURN), memory_gb=1e-4)


def test_a_line_with_a_seat_all_in_goes_on_with_its_side_pot():
    keys = SHORT_HANDED | {"stack": [20, 3, 16], "ranges": NARROW, "buckets": 1}
    table = cp.solve(cp.spot(**keys | {"preflop": {"open": "4bb"}}), iterations=2000)
    flop = cp.solve_from(table, "r4 c c Ks9h7d", iterations=100)
    assert (flop.game.spec["stack"], flop.game.spec["can_win"]) == ([0, 12, 16], {"sb": 9})
    turn = cp.solve_from(flop, "b5.5 c 2c")
    assert (turn.game.spec["pot"], turn.game.spec["can_win"]) == (22, {"sb": 9})
    assert turn.converged
    short = cp.browse(turn).range("sb").summary()
    assert short["value"] == approx(9 * short["equity"], rel=0.2)


def test_four_seats_become_exact_once_one_has_folded():
    four = cp.spot(**TURN | {"ranges": NARROW | {"co": "88,AJs"}, "buckets": 1})
    assert four.form.is_sampled
    sampled = cp.solve(four, iterations=50)
    old = cp.browse(sampled, "x b60 f")
    three = cp.solve_from(sampled, "x b60 f", iterations=2)
    new = cp.browse(three)
    assert three.gains
    assert (new.line, new.seats, new.pot, new.options) == ("x b60", SEATS, old.pot, old.options)
    assert cp.solve_from(sampled, "b60 c a200 f f", iterations=2).game.players == 4  # sb has paid
    assert cp.solve_from(sampled, "b60 c f c 2c", iterations=2).gains


def test_a_quick_flop_has_rows_for_the_flop_and_solves_its_turns(tmp_path):
    keys = TURN | {"board": "Td9d6h", "stack": 100, "flop": {"bet": "50%"}}
    quick = cp.solve(cp.spot(**keys), quick=True, save=tmp_path / "run")
    assert (quick.exploitability, quick.converged) == (None, False)
    assert cp.Solver.open(tmp_path / "run").result().values == quick.values
    assert len(cp.browse(tmp_path / "run", "b50 c f").options) == len(CARD_NAMES) - 3
    turn = cp.browse(tmp_path / "run", "b50 c f 2c")
    assert (turn.status, turn.folded, turn.pot) == ("solved", ("btn",), 200)
    assert cp.solve_from(tmp_path / "run", "b50 c f 2c").converged


def test_a_batch_and_its_report_have_every_seat(tmp_path):
    (source := tmp_path / "spot.toml").write_text(
        'board = "Td9d6h"\npot = 100\nstack = 50\nflop = {bet = "a"}\n[ranges]\n'
        + "".join(f'{seat} = "{text}"\n' for seat, text in NARROW.items())
    )
    done = cp.batch(source, tmp_path / "out", boards=["Td9d6h", "2c2d7s"], quick=True, workers=1)
    assert {f"value_{seat}" for seat in SEATS} <= done.rows[0].keys()
    for seat in SEATS:
        report = cp.flop_report(tmp_path / "out", "x", seat=seat, by="flop")
        read = cp.browse(tmp_path / "out" / "Td9d6h.run", "x").range(seat).summary()
        (row,) = (row for row in report.rows if row["group"] == "Td9d6h")
        assert (report.seat, row["value"]) == (seat, approx(read["value"], rel=1e-4))
