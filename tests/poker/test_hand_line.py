"""Every command reads the same spellings of a line."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import counterplay as cp
from counterplay.poker.table.hand_line import HandLine, PokerNotation
from counterplay.poker.table.hand_state import before_the_flop, is_over, passive_actions
from counterplay.poker.table.sizes import PER_CENT, sized_raise

SIZES = {"bet": "50%", "raise": "a"}
TURN = {"board": "Ks9h7d4c", "pot": 100, "stack": 400, "ranges": {"oop": "AA,QQ", "ip": "KK,JJ"}}
TURN |= {"turn": SIZES, "river": SIZES}
SPELLINGS = [
    "x b50 c 2h b100",
    "Check, Bet 50, Call, 2♥, Bet 100",
    "checks bets 50 calls 2H 100",
    "c b50% call 2h bet 50 %",
    "r:0:c:b50:c:2h:b150",
]


@pytest.fixture(scope="module")
def solved():
    return cp.solve(cp.spot(**TURN), iterations=5)


@pytest.mark.parametrize("line", SPELLINGS)
def test_a_spot_reads_it_everywhere(solved, line, tmp_path):
    usual = SPELLINGS[0]
    assert cp.browse(solved, line).line == usual
    assert cp.study(solved, line) == cp.study(solved, usual)
    assert cp.browse(cp.solve_from(solved, line, iterations=1)).line == usual
    assert cp.spot(**TURN, start=line).lines()[0].startswith("x b50 c 2h b100")
    locked = cp.solve(solved.game, lock={"ip": {f"any {line}": {"all in": 1}}}, iterations=1)
    assert cp.browse(locked, usual)["KhKd"].strategy["a350"] == 1
    cp.export(solved, tmp_path / "part.csv", line=line)
    assert f"KhKd {usual}" in (tmp_path / "part.csv").read_text("utf-8-sig")


def test_the_competitions_betting_takes_its_cards_from_the_board(solved):
    assert cp.browse(solved, "cr50c/r150", "2h").line == SPELLINGS[0]


def test_edits_in_words():
    in_words = cp.spot(**TURN, add=["check, bet 80"], remove=["Bet 50"])
    assert in_words.lines() == cp.spot(**TURN, add=["x b80"], remove=["b50"]).lines()


@pytest.mark.parametrize(
    ("game", "line", "usual"),
    [
        (
            "holdem(stack=20,buckets=2,bucketing=percentile)",
            "raise to 3bb, call, Qs7h2d, check, 50%",
            "r300 c Qs 7h 2d x b300",
        ),
        (
            "holdem(stack=20,buckets=2,bucketing=percentile)",
            "r:0:b300:c:Qs7h2d:b600",
            "r300 c Qs 7h 2d b300",
        ),
        ("holdem2(stack=8,buckets=2)", "raise 4, c, x, b100%", "r4 call check r8"),
        ("nolimit(stack=8)", "c allin", "call r8"),
        ("push_fold", "All-in", "a"),
    ],
)
def test_so_do_the_built_in_games(game, line, usual):
    assert cp.browse(cp.Strategy.uniform(game), line).line == usual


@given(st.randoms(use_true_random=False), st.lists(st.integers(3, 90), min_size=2, max_size=9))
def test_what_is_printed_reads_back(rng, stacks):
    notation = PokerNotation(before_the_flop(stacks, [1, 2], ante=1))
    line = HandLine(notation, rng.sample(range(52), 5))
    while not is_over(line.state):
        raised = sized_raise(line.rules, line.state, rng.randint(10, 300), PER_CENT)
        line.take(rng.choice([*passive_actions(line.state), raised]))
    assert HandLine(notation).read(line.text).states == line.states
