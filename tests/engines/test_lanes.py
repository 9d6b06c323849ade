"""The sampler with lanes: it is unbiased, it finds the known answers, and its measure is honest."""

import numpy as np
import pytest
from pytest import approx
from table_oracles import full_regrets, push_fold_gains

import counterplay as cp
from counterplay.model.game import as_sampled
from counterplay.poker.cards.hand_ranks import strengths
from counterplay.poker.cards.notation import CLASS_NAMES, HAND_NAMES, HAND_NUMBERS, parse_cards
from counterplay.poker.cards.ranges import parse_range
from counterplay.poker.sampled.lanes.lane_tables import NO_TABLE, LaneTables
from counterplay.runs.solver import run_of

from helpers import PUSH_FOLD, ROOT, SHORT_HANDED, THREE_WAY, measures, refused

pytestmark = pytest.mark.slow

BUBBLE = ROOT / "examples" / "bubble.toml"
BATCHES = 20


def random_strategy(infosets):
    return infosets.normalise(np.random.default_rng(3).random(infosets.size) + 0.1)


def sampled_regrets(game, strategy, deals, at_equity=True, epsilon=1.0):
    """[batches, cells] what walks would add to R for each deal, if the strategy stood still."""
    guide = game.cell_map.to_slots(strategy)
    baselines = game.new_baselines()
    found = np.zeros((BATCHES, len(strategy)))
    for batch in range(BATCHES):
        for seat in range(game.tree.seats):
            regrets = np.zeros_like(guide)
            sums = guide.copy() if epsilon < 1 else NO_TABLE
            walk = game.new_walk(
                LaneTables(guide, NO_TABLE, regrets, sums, baselines), game.dealer(at_equity)
            )
            walk.state["epsilon"], walk.state["tau"] = epsilon, 2
            some = range(batch * deals, (batch + 1) * deals)
            _, weights = game.sum_values(walk, seat, [game.tree.root], 0, some)
            found[batch] += game.cell_map.to_cells(regrets, game.terms.pot_worth / weights.sum())
    return found


def assert_same_mean(batches, expected):
    """Also that the noise is small enough for that to mean something."""
    error = batches.std(axis=0, ddof=1) / np.sqrt(BATCHES)
    misses = np.abs(batches.mean(axis=0) - expected)
    assert (misses <= 6 * error + 1e-4 * np.abs(expected).max()).all()
    assert np.linalg.norm(misses) < 0.03 * np.linalg.norm(expected)


@pytest.mark.parametrize("epsilon", [1.0, 0.3], ids=["es", "as"])
def test_expected_regrets_are_those_of_a_full_traversal(epsilon):
    """Three seats with side pots, weighted ranges that block each other, and buckets."""
    turn = {"board": "Ts3h2h5c", "turn": {"bet": "50%"}, "river": {"bet": "a"}, "buckets": 5}
    form = as_sampled(cp.spot(**THREE_WAY | turn)).form
    strategy = random_strategy(form.infosets)
    batches = sampled_regrets(form.game, strategy, 5000, epsilon=epsilon)
    assert_same_mean(batches, full_regrets(form, strategy))


@pytest.mark.parametrize("at_equity", [True, False])
def test_lanes_of_classes_have_the_regrets_of_the_exact_game(at_equity):
    form = cp.spot(**PUSH_FOLD | {"seats": 2}).form
    strategy = random_strategy(form.infosets)
    rows = cp.Strategy(cp.spot(**PUSH_FOLD | {"seats": 2}), form.infosets, strategy).to_dict()
    exact = {
        seat: {name.replace("a10", "a"): list(row.values()) for name, row in part.items()}
        for seat, part in rows.items()
    }
    values = cp.counterfactual_values("push_fold", exact)
    table = np.array([list(values[p][name].values()) for p in exact for name in exact[p]])
    expected = table - (table * strategy.reshape(-1, 2)).sum(axis=1, keepdims=True)
    assert_same_mean(sampled_regrets(form.game, strategy, 20_000, at_equity), expected.ravel())


def test_odds_count_the_cards_that_a_full_table_has_folded():
    """Folded ranges without an ace or a king leave boards that are far richer in them."""
    low = "22-99,32+,42+,52+,62+,72+,82+,92+"
    folded = dict.fromkeys(("utg", "utg1", "utg2"), low)
    spot = cp.spot(**PUSH_FOLD | {"seats": 9, "ranges": folded | {"bb": "QQ"}})
    game = spot.form.game
    line = spot.form.tree_lines.read("f f f f f f f a c")
    tables = LaneTables(np.zeros(game.slots, np.float32), NO_TABLE, NO_TABLE, NO_TABLE)

    def equity(at_equity, deals):
        walk = game.new_walk(tables, game.dealer(at_equity))
        parts = [
            game.sum_values(walk, 7, [line.place], 0, range(n, n + 10**4))
            for n in range(0, deals, 10**4)
        ]
        values, weights = (
            sum(part[k] for part in parts).ravel()[CLASS_NAMES.index("AKo")] for k in (0, 1)
        )
        return 0.5 + values / weights * 1.5 / 20

    with_real_boards = equity(False, 1_500_000)
    assert with_real_boards > 0.4324 + 0.02  # that of a fresh deck
    assert equity(True, 50_000) == approx(with_real_boards, abs=0.002)


def three_way_as_rules():
    board = parse_cards(THREE_WAY["board"])
    ranges = [parse_range(text) for text in THREE_WAY["ranges"].values()]
    stacks = THREE_WAY["stack"]
    deals = {}
    for hands in np.array(np.meshgrid(*map(np.flatnonzero, ranges))).reshape(3, -1).T:
        names = tuple(HAND_NAMES[hands])
        if len({name[at : at + 2] for name in names for at in (0, 2)}) == 6:
            deals[names] = np.prod([own[hand] for own, hand in zip(ranges, hands, strict=True)])

    @cp.game(players=3)
    def rules(table):
        total = sum(deals.values())
        hands = table.chance(list(deals), [weight / total for weight in deals.values()], seen_by=())
        for seat, hand in enumerate(hands):
            table.tell(seat, hand)
        put_in, in_hand, waiting, moved = [0, 0, 0], [0, 1, 2], [0, 1, 2], set()
        while waiting and len(in_hand) > 1:
            seat, faced = waiting.pop(0), max(put_in)
            most = min(stacks[seat], max(stacks[other] for other in in_hand if other != seat))
            reopened = seat not in moved or faced - put_in[seat] >= 15  # by a full raise
            raises = [f"a{most}"] * (most > faced and reopened)
            move = table.choose(seat, ["f", "c", *raises] if faced else ["x", "b15"])
            moved.add(seat)
            if move == "f":
                in_hand.remove(seat)
            elif move == "c":
                put_in[seat] = min(faced, stacks[seat])
            elif move != "x":
                put_in[seat] = int(move[1:])
                after = [(seat + 1) % 3, (seat + 2) % 3]
                waiting = [s for s in after if s in in_hand and put_in[s] < stacks[s]]
        ranks = strengths(board, np.array([HAND_NUMBERS[hand] for hand in hands]))
        net, below = [-amount for amount in put_in], 0
        for layer, level in enumerate(sorted(put_in)):
            rivals = [s for s in in_hand if put_in[s] >= level]
            winners = [s for s in rivals if ranks[s] == ranks[rivals].max()]
            pot = (level - below) * (3 - layer) + 30 * (layer == 0)
            for seat in winners:
                net[seat] += pot / len(winners)
            below = level
        return net

    return rules


@pytest.mark.filterwarnings("error:The strategy leaves out")
def test_a_three_way_river_agrees_with_the_same_game_as_rules():
    spot, rules = cp.spot(**THREE_WAY, chip=0.01), three_way_as_rules()
    for iterations in (30, 300_000):  # a poor strategy too, whose gains are large
        result = cp.solve(spot, "es(linear=true)", iterations=iterations)
        sampled = cp.evaluate(spot, result, plays=1_500_000)
        exact = cp.evaluate(rules, result.strategy.to_dict())
        assert np.all(
            np.abs(np.subtract(sampled.values, exact.values)) < 2 * np.array(sampled.values_ci95)
        )
        assert sampled.gains == approx(exact.gains, abs=0.02)
        assert sampled.nash_conv_interval[0] <= exact.nash_conv <= sampled.nash_conv_interval[1]
    assert max(exact.gains) < result.target


def pushed(result, line):
    place = cp.browse(result, line)
    return 100 * place.mean(list(place.hands))["strategy"][-1]


THREE = {"": 32.7, "f": 57.2, "a": 18.1, "a f": 24.2, "f a": 36.0, "a c": 13.2}
ANSWERS = {
    "two": (PUSH_FOLD | {"seats": 2}, {"": 58.3, "a": 37.4}, ([10, 10],)),
    "three": (PUSH_FOLD, THREE, ([10, 10, 10],)),
    "bubble": (BUBBLE, {"": 99.7, "a": 7.8, "a f f": 7.9}, ([20, 6, 12, 9], 0.1, [50, 30, 20])),
}


@pytest.mark.parametrize("name", ANSWERS)
def test_push_or_fold_has_the_known_answers(name):
    keys, answers, table = ANSWERS[name]
    result = cp.solve(cp.spot(**keys) if isinstance(keys, dict) else keys)
    assert result.converged
    assert {line: pushed(result, line) for line in answers} == approx(answers, abs=1.5)
    assert push_fold_gains(result.strategy, *table).max() < 0.002 * result.game.traits.big_blind
    shares = result.strategy.probabilities
    assert np.mean((shares > 0.05) & (shares < 0.95)) < 0.05


def test_the_chart_after_a_fold_that_never_happens():
    """It lies between those against a seat that folds its worst hands, and any hands."""
    worst = "32o,42o,52o,62o,72o,82o,92o,43o,53o,63o,73o,83o"
    locks = [{"any": {"a": 1}, worst: {"f": 1}}, {"any": {"a": 0.5, "f": 0.5}}]
    tight, loose = (pushed(cp.solve(BUBBLE, lock={"co": lock}), "f") for lock in locks)
    assert tight - 1.5 < pushed(cp.solve(BUBBLE), "f") < loose


def test_the_gain_of_a_poor_strategy_is_that_of_an_independent_best_response():
    result = cp.solve(BUBBLE, iterations=40)
    sampled = cp.evaluate(BUBBLE, result, plays=1_000_000)
    gains = push_fold_gains(result.strategy, [20, 6, 12, 9], 0.1, [50, 30, 20], deals=200_000)
    assert min(gains) > 0.03
    assert sampled.gains == approx(gains, abs=0.025)


def test_the_pair_encloses_the_exact_gain():
    """Heads-up the truth is known. Each estimate is rough, so that their noise shows."""
    result = cp.solve(cp.spot(**PUSH_FOLD | {"seats": 2}), iterations=300)
    rows = result.strategy.to_dict().items()
    same = {
        p: {n.replace("a10", "a"): list(r.values()) for n, r in part.items()} for p, part in rows
    }
    exact = cp.evaluate("push_fold", same)
    found = [cp.evaluate(result.game, result, plays=2000, seed=seed) for seed in range(40)]
    low, high = np.mean([each.first_street_gain for each in found], axis=0)
    assert low < exact.exploitability < high
    intervals = [each.nash_conv_interval for each in found]
    assert sum(low <= exact.nash_conv <= high for low, high in intervals) >= 38


def test_later_betting_is_never_called_converged(tmp_path):
    result = cp.solve(cp.spot(**SHORT_HANDED), target="100mbb", save=tmp_path / "run")
    assert (result.stopped_by, result.converged) == ("target", False)
    assert result.exploitability is result.nash_conv is result.nash_conv_interval is None
    assert result.first_street_gain[1] <= 0.1
    assert result.first_street_gain == approx(np.mean(result.first_street_gains, axis=0))
    assert abs(sum(result.values)) < 2 * sum(result.values_ci95)
    assert cp.Solver.open(tmp_path / "run").result().first_street_gains == result.first_street_gains


def test_threads_learn_as_well_and_measure_alike():
    spot = cp.spot(**SHORT_HANDED)
    solver = cp.Solver(spot, threads=2)
    shared = solver.run(iterations=30_000)
    assert shared.iterations == 30_000
    assert (
        shared.first_street_gain[1] < 1.5 * cp.solve(spot, iterations=30_000).first_street_gain[1]
    )
    run_of(solver).use_threads(1)
    run_of(solver).monitor.forget()
    assert solver.result().first_street_gains == shared.first_street_gains


def test_wide_menus_settle_and_average_strategy_sampling_skips_poor_sizes():
    """Most sizes are dropped and taken up again, which detours must not disturb."""
    wide = SHORT_HANDED | {"stack": 30, "seats": 2, "flop": {"bet": "25% 50% 100% 200% a"}}
    spot = cp.spot(**wide | {"preflop": {"open": "2bb 3bb 5bb 8bb 12bb a", "raise": "a"}})
    names = "es(linear=true)", "as(linear=true,tau=10,beta=100)"
    plain, skipping = (cp.solve(spot, name, iterations=200_000) for name in names)
    assert skipping.nodes < 0.8 * plain.nodes
    for result in (plain, skipping):
        assert cp.evaluate(spot, result, plays=100_000).first_street_gain[1] < 0.02


@pytest.mark.parametrize("option", ["linear=true", "linear=true,period=9", "low_discrepancy=true"])
def test_an_option_counts(option):
    spot = cp.spot(**PUSH_FOLD)
    plain, other = (cp.solve(spot, name, iterations=20_000) for name in ("es", f"es({option})"))
    assert measures(plain)[2] != measures(other)[2]
    assert other.exploitability < 0.01


@pytest.mark.parametrize(
    ("how", "words"),
    [
        ({"algorithm": "os"}, "cs or os"),
        ({"algorithm": "es(baseline=true)"}, "a baseline"),
        ({"algorithm": "es(prune=30)"}, "pruning"),
        ({"algorithm": "hedge(under=es)"}, "a minimiser"),
        ({"updates": "simultaneous"}, "simultaneous updates"),
        ({"precision": 64}, "cannot use 64 bits"),
        ({"track_regret": True}, "Tracking regret needs the whole game"),
        ({"quick": True}, "--quick"),
        ({"initial": {}}, "which a warm start"),
        ({"memory_gb": 1e-6}, "for its tables"),
    ],
)
@pytest.mark.filterwarnings("ignore:The strategy leaves out")
def test_what_lanes_cannot_do_is_named(how, words):
    with refused(words):
        cp.Solver(cp.spot(**PUSH_FOLD), **how)


def test_holdem_keeps_its_order_of_cells():
    game = cp.load("holdem(stack=4,bets=50%,raises=a,buckets=3)")
    lanes = game.form.game
    infosets = game.form.infosets
    shapes = lanes.tree.unfolded[
        np.lexsort((lanes.tree.unfolded["seat"], lanes.tree.unfolded["street"]))
    ]
    starts = infosets.first.searchsorted(lanes.cell_map.decisions["cell"])
    assert np.array_equal(infosets.widths[starts], shapes["actions"])
    assert np.array_equal(infosets.owner[starts], shapes["seat"])
    with_lanes = cp.solve(game, iterations=100_000)
    assert "lanes" in with_lanes.algorithm
    assert (
        cp.head_to_head(
            with_lanes.strategy, cp.solve(game, "es", iterations=100_000).strategy, hands=40_000
        ).bb_per_hand
        > -0.01
    )
    for how in ({"precision": 64}, {"updates": "simultaneous"}):
        with refused("64 bits|alternat|simultaneous"):
            cp.Solver(game, **how)
        assert cp.Solver(game, "es(linear=true)", **how).algorithm == "es(linear=true)"


def test_measuring_a_locked_run_changes_nothing_in_it():
    table = cp.spot(**SHORT_HANDED | {"buckets": 2, "stack": [9, 1.3, 0.6], "limp": ["btn", "sb"]})
    lock = {"sb": {"any c": {"a1.3": 1}}}
    solvers = [cp.Solver(table, lock=lock, measure_every=0) for _ in range(2)]
    for solver in solvers:
        solver.step(3000)
    measured, untouched = (run_of(solver).engine for solver in solvers)
    assert measured.max_regret() > 0
    assert np.array_equal(measured.state()["regrets"], untouched.state()["regrets"])
