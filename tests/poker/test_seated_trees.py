"""A seated spot's keys, its tree, and what its endings pay."""

import pickle
import warnings

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from table_oracles import harville

import counterplay as cp
from counterplay.errors import TooLargeError
from counterplay.poker.cards.hand_ranks import strengths
from counterplay.poker.cards.notation import HAND_NUMBERS, HANDS, parse_cards
from counterplay.poker.cards.preflop import class_net_wins
from counterplay.poker.table.hand_state import after, first_state, is_over
from counterplay.poker.table.payouts import settle
from counterplay.poker.table.side_pots import payoffs
from counterplay.research.description import describe

from helpers import POLAR, PUSH_FOLD, ROOT, SHORT_HANDED, THREE_WAY, invoke, loaded, refused

SIX_MAX = ROOT / "examples" / "six_max.toml"
DEEP = {"seats": 6, "stack": 100, "blinds": [0.5, 1]}
DEEP["preflop"] = {"open": "2.5bb", "raise": ["3x 4x", "a"], "sb": {"open": "3bb"}}


def options(line, **changes):
    lines = cp.spot(**DEEP | changes).form.tree_lines
    return " ".join(lines.options(lines.read(line)))


@pytest.mark.parametrize(
    ("line", "changes", "expected"),
    [
        ("", {}, "f r2.5"),
        ("f f f f", {}, "f c r3"),
        ("f f f f c", {}, "x r2.5"),
        ("r2.5", {}, "f c r7.5 r10"),
        ("r2.5 r10", {}, "f c a100"),
        ("r2.5 c c", {}, "f r7.5 r10"),
        ("r2.5 c c", {"callers": 3}, "f c r7.5 r10"),
        ("r2.5", {"callers": 0}, "f r7.5 r10"),
        ("r2.5 c c", {"stack": [100, 100, 100, 2, 100, 100]}, "f c"),
        ("r2.5 r10 a c c", {}, "f c"),
        ("r2.5 c c a f f c c", {"stack": [20, 20, 20, 3, 20, 20]}, "f c"),
        ("r2.5 c c", {"preflop": {"open": "2.5bb"}}, "f c"),
        ("", {"limp": ["lj"]}, "f c r2.5"),
        ("c", {"limp": "lj"}, "f c r2.5"),
        ("f", {"limp": ["lj"]}, "f r2.5"),
        ("f f f f", {"preflop": {"open": "2bb", "limp": []}}, "f r2"),
        ("", {"blinds": [1, 2], "stack": 200}, "f r5"),
        ("", {"blinds": [0.5, 1, 2], "preflop": {"open": "3x"}}, "f r6"),
        ("", {"stack": 4, "all_in_threshold": "60%"}, "f a4"),
        ("", {"stack": 10, "ante": 0.125, "preflop": {"open": "a"}}, "f a9.875"),
        ("f f f r2.5 f c", {"flop": {"bet": "50%", "bb": {"bet": "2bb"}}}, "x b2"),
        ("f f f r2.5 f c x", {"flop": {"bet": "50%", "bb": {"bet": "2bb"}}}, "x b2.75"),
        ("f f f r2.5 f c", {"big_blind_ante": 1, "flop": {"bet": "100%"}}, "x b6.5"),
    ],
)
def test_menus(line, changes, expected):
    assert options(line, **changes) == expected


def test_who_acts_first():
    def actor(line, **changes):
        form = cp.spot(**DEEP | {"flop": {"bet": "50%"}} | changes).form
        return form.table.names[form.tree_lines.read(line).place.state.player]

    assert [actor("", seats=2), actor("c x", seats=2)] == ["sb", "bb"]
    assert [actor("", seats=4), actor("", seats=4, blinds=[0.5, 1, 2])] == ["co", "btn"]
    assert actor("f f f r2.5 c c") == "sb"


@given(st.lists(st.integers(2, 30), min_size=2, max_size=4), st.sampled_from([0, 1]), st.booleans())
def test_the_tree_is_that_of_stepping_each_state(stacks, ante, by_seat):
    """Shared shapes and situations change nothing, and every decision has rows of its own."""
    flop = {"bet": "50%", "raise": "a"} | ({"bb": {"bet": "100%"}} if by_seat else {})
    with warnings.catch_warnings(action="ignore"):
        try:
            form = cp.spot(
                **SHORT_HANDED | {"stack": stacks, "blinds": [1, 2], "ante": ante, "flop": flop}
            ).form
        except cp.CounterplayError as error:
            assert "nobody a decision" in str(error)  # noqa: PT017
            return
    tree, rules = form.game.tree, form.table.rules
    payouts = form.game.terms.payouts(tree.endings)
    payouts.strengths[:4] = ranks = [2, 1, 2, 3]
    decisions = rows = 0
    pending = [(tree.root, first_state(rules))]
    while pending:
        place, state = pending.pop()
        shape = tree.edges[place.edge]
        if is_over(state):
            found = [
                settle(payouts, shape["first"], seat) * payouts.unit for seat in range(len(stacks))
            ]
            assert found == approx(payoffs(rules, state, ranks))
            continue
        actions, children = zip(*tree.branches(place), strict=True)
        assert (shape["seat"], list(actions)) == (state.player, form.table.menus.actions(state))
        assert (place.decision, place.later_row) == (decisions, rows)
        decisions += 1
        rows += len(actions) * (state.street > 0)
        pending += [(c, after(rules, state, a)) for a, c in zip(actions, children, strict=True)][
            ::-1
        ]
    assert (tree.decisions, tree.later_rows) == (decisions, rows)


def paid(line, ranks, **keys):
    form = cp.spot(**keys).form
    tree, terms = form.game.tree, form.game.terms
    payouts = terms.payouts(tree.endings)
    payouts.strengths[: len(ranks)] = ranks
    ending = tree.edges["first"][form.tree_lines.read(line).place.edge]
    return [
        settle(payouts, ending, s) * terms.pot_worth + terms.usual[s] for s in range(len(ranks))
    ]


def test_the_rake():
    keys = PUSH_FOLD | {"stack": [20, 5, 10], "rake": "10%"}
    assert paid("a f f", [0, 0, 0], **keys) == approx([1.5, -0.5, -1])  # no flop, no drop
    assert paid("a c c", [1, 3, 2], **keys) == approx([-10, 13.5 - 5, 9 - 10])
    assert paid("a c f", [1, 3, 2], **keys) == approx([-5, 9.9 - 5, -1])  # 5 were not called
    assert sum(paid("a c c", [1, 3, 2], **keys, rake_cap=1)) == approx(-1)
    assert paid("f r2.5 c b2.5 f", [0, 0, 0], **SHORT_HANDED, rake="10%") == approx([0, 2, -2.5])


def test_prizes():
    icm = {"prizes": [50, 30, 15, 5], "others": [7]}
    keys = PUSH_FOLD | {"stack": [20, 5, 10], "icm": icm}
    assert paid("a f f", [0, 0, 0], **keys) == approx(
        harville([21.5, 4.5, 9, 7], icm["prizes"])[:3]
    )
    assert paid("a c c", [3, 2, 1], **keys) == approx([50 * 35 / 42 + 30 * 7 / 42, 5, 15])
    assert paid("a c c", [3, 2, 1], **keys | {"stack": [20, 5, 5]})[1:] == approx([10, 10])


def test_the_size_of_six_max():
    facts = describe(loaded(SIX_MAX))
    assert (facts["betting_nodes"], round(facts["table_bytes"], -6)) == (500_460, 225e6)
    assert "such as btn's after r2.5 c c" in facts["notes"][-1]
    assert "f f f r2.5 f c flop" in invoke("info", SIX_MAX, "--lines")


def test_a_tree_that_does_not_fit_is_refused_before_it_is_built(monkeypatch):
    monkeypatch.setattr("counterplay.poker.sampled.sampled_form.SeatTree", None)
    later = {
        street: {"bet": "33% 75% 150%", "raise": "3x a"} for street in ("flop", "turn", "river")
    }
    with pytest.raises(TooLargeError, match=r"needs about .* [GT]B .* Cut the sizes"):
        cp.spot(**DEEP | {"seats": 9, "callers": 4}, **later)


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        (PUSH_FOLD | {"seats": 10}, "seats: .* 9"),
        (PUSH_FOLD | {"seats": None}, "seats"),
        (PUSH_FOLD | {"stack": [5, 5]}, "stack: .* each of btn, sb, bb"),
        (PUSH_FOLD | {"blinds": [1, 0.5]}, "small blind comes first"),
        (PUSH_FOLD | {"blinds": 1}, "the small and the big blind"),
        (PUSH_FOLD | {"seats": 2, "blinds": [1, 2, 4]}, "straddle needs a seat"),
        (PUSH_FOLD | {"seats": 2, "stack": 0.5}, "nobody a decision"),
        (PUSH_FOLD | {"pot": 3}, "blinds and antes make the pot"),
        (PUSH_FOLD | {"chip": 1}, "chip: .* whole numbers"),
        (PUSH_FOLD | {"flop": {"bet": "50%"}}, "flop: With push_fold"),
        (PUSH_FOLD | {"ranges": {"utg": "AA"}}, "ranges.utg: .*seat"),
        (PUSH_FOLD | {"ranges": dict.fromkeys(("btn", "sb", "bb"), "AA")}, "hardly be dealt"),
        (PUSH_FOLD | {"icm": {"prizes": [5, 5, 5]}}, "worth nothing"),
        (DEEP | {"limp": ["utg"]}, "limp: .*seat"),
        (DEEP | {"preflop": {"utg": {"open": "2bb"}}}, "preflop.utg: .*seat"),
        (DEEP | {"preflop": {"open": "2.5"}}, "preflop.open: .*unit"),
        (POLAR | {"seats": 3}, "ranges for 2 seats"),
        (THREE_WAY | {"seats": 4}, "ranges for 3 seats"),
        (THREE_WAY | {"ranges": THREE_WAY["ranges"] | {"rake": "5%"}}, r"goes above \[ranges\]"),
        (POLAR | {"ranges": POLAR["ranges"] | {"rake": "5%"}}, "ranges.rake"),
    ],
)
def test_mistakes_are_named(keys, words):
    with refused(words):
        cp.spot(**keys)


def test_two_named_seats_after_the_flop_are_an_exact_spot():
    named = {"ranges": {"BB": "AA,QQ", "btn": "KK"}, "river": {"bb": {"bet": "50%"}}, "seats": 2}
    plain = cp.spot(**POLAR | {"river": {"oop": {"bet": "50%"}}})
    assert cp.spot(**POLAR | named).form.facts.identity == plain.form.facts.identity
    backwards = {"ranges": {"btn": "KK", "bb": "AA,QQ"}}
    assert cp.spot(**POLAR | named | backwards).form.facts.identity == plain.form.facts.identity


def test_positions_act_in_their_order_however_they_are_listed():
    backwards = {"ranges": dict(reversed(THREE_WAY["ranges"].items())), "stack": [60, 25, 40]}
    usual = cp.spot(**THREE_WAY).form.facts.identity
    assert cp.spot(**THREE_WAY | backwards).form.facts.identity == usual
    stored = cp.spot(**THREE_WAY | backwards, rules="pokerkit")
    assert stored.traits.player_names == ("btn", "bb", "sb")


def test_every_term_is_part_of_the_identity():
    changes = [{}, {"ante": 0.1}, {"rake": "5%"}, {"rake": "5%", "rake_cap": 1}, {"buckets": 7}]
    changes += [{"icm": {"prizes": [2, 1]}}, {"ranges": {"bb": "22+"}}, {"callers": 1}]
    spots = [cp.spot(**SHORT_HANDED | change) for change in changes]
    identities = [spot.form.facts.identity for spot in spots]
    assert len(set(identities)) == len(changes)
    assert pickle.loads(pickle.dumps(spots[-1])).form.facts.identity == identities[-1]


def test_equity_before_the_flop():
    def equity(**ranges):
        return cp.spot(**PUSH_FOLD | {"seats": len(ranges), "ranges": ranges}).facts()["equity"]

    assert equity(sb="AA", bb="KK") == approx([0.8195, 0.1805], abs=1e-4)
    assert equity(sb="AhKh", bb="QsQd") == approx([0.4621, 0.5379], abs=0.003)
    assert equity(btn="AA", sb="KK", bb="QQ") == approx([0.670, 0.177, 0.153], abs=0.004)
    assert class_net_wins() == approx(-class_net_wins().T)


def test_lanes_have_the_strengths_of_their_hands():
    """On the river equity needs no sampling of boards, so a single other hand makes it exact."""
    random = np.random.default_rng(0)
    for board in ("AhKh7h2h9c", "5c5d5h5s9d", "2c3d4h5s9s", "TsJsQsKsAd", "8c8d2c2d9c"):
        cards = parse_cards(board)
        free = random.permutation([card for card in range(52) if card not in cards])
        names = [
            cp.PublicState.hands[HANDS.tolist().index(sorted(pair, reverse=True))]
            for pair in free[:4].reshape(2, 2).tolist()
        ]
        ranges = {"sb": "random", "bb": names[0], "btn": names[1]}
        own = cp.browse(cp.Strategy.uniform(cp.spot(board, 10, 10, ranges))).range("sb")
        rivals = strengths(cards, np.array([HAND_NUMBERS[name] for name in names]))
        ranks = strengths(cards, own.hands)
        expected = (ranks >= rivals.max()) / (1 + (ranks[:, None] == rivals).sum(axis=1))
        dealt = np.isfinite(own.equity)
        assert dealt.sum() == 43 * 42 // 2
        assert own.equity[dealt] == approx(expected[dealt], abs=1e-4)
