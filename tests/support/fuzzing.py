"""Feed each parser mutated input. It must give a result or our own error, and soon.

python tests/support/fuzzing.py SECONDS_EACH [PARSER ...]
"""

import contextlib
import copy
import io
import itertools
import json
import random
import re
import sys
import tempfile
import threading
import time
import tomllib
import traceback
import warnings
from functools import cache
from pathlib import Path
from urllib.parse import urlencode

import numpy as np
from fastapi.testclient import TestClient

import counterplay as cp
from counterplay.formats.acpc import read_message
from counterplay.formats.board_lists import read_boards
from counterplay.formats.hands.histories import read_histories
from counterplay.formats.hands.played_hand import Skipped
from counterplay.poker.cards.ranges import parse_range
from counterplay.web.app import create_app
from counterplay.web.page_state import PageState

import histories
from helpers import DATA, ROOT, SHORT_HANDED, loaded

PIECES = [
    *"\"'{}()[],;:=/\\%+-.#\n\r\t\0 01éx",
    *[
        "1e999",
        "-1",
        "nan",
        "inf",
        "1/0",
        "9" * 30,
        "9" * 5000,
        "1e-400",
        "²",
        "٣",
        "\ud800",
        "true",
        "null",
        "[[" * 999,
    ],
]
VALUES = [None, True, -1, 0, 1, 2**70, 0.5, 1e308, "", "x", [], {}, [[]], [0], {"0": 0}]
EFG = """EFG 2 R "t" { "A" "B" } "note"
c "" 1 "" { "h" 1/3 "l" 2/3 } 0
p "" 1 1 "x" { "a" "b" } 4 "toll" { 1, -1 }
p "" 2 1 { "c" "d" } 0
t "" 1 "w" { 1.5 -1.5 }
t "" 2 "" { -2 2 }
t "" 1
p "" 2 1 0
t "" 2
t "" 0
"""
NFGS = [
    'NFG 1 R "t" { "A" "B" } { 2 2 }\n1 -1 -1 1 -1/2 1 2 -2\n',
    'NFG 1 R "t" { "A" "B" } { { "a" "b" } { "c" } } ""\n{ { "" 1, 2 } { "o" 0, 1 } }\n1 2\n',
]
SPOT = """board = "Ts3h2h5c9s"
pot = 100
stack = 100
[ranges]
oop = "AA:0.5,QQ"
ip = "KK+"
[river]
bet = "50% a"
raise = "2.5x"
[river.ip]
bet = "30c"
"""
SEATED = """stack = [9, 12.5, 7]
blinds = [0.5, 1]
big_blind_ante = 1
limp = ["sb", "btn"]
callers = 1
rake = "5%"
ranges = {btn = "22+,A2+"}
preflop = {open = "2.5bb", raise = ["3x", "a"], sb = {open = "a"}}
"""
REAL_SPOT = """board = "Ts3h2h5c9s"
pot = 5.5
stack = [97.5, 120]
chip = 0.05
rake = "5%"
rake_cap = 3
add_all_in = "150%"
force_all_in = "15%"
merge = "10%"
cap = 3
add = ["x b1.5"]
remove = ["x b1.5 r"]
[icm]
prizes = [50, 30, 20]
others = [200]
[ranges]
oop = "AA@50,JcTc-9c8c"
ip = "KK+"
[river]
bet = "33 e 2e150%"
raise = "2.5x a300%"
"""
PIO = (DATA / "trees" / "pio_tree.txt").read_text() + (
    "#Rake.Enabled#True\n#Rake.Fraction#0.05\n#Rake.Cap#6\n#ExtraLines#Check, Bet 30\n"
)
PIO_LINES = PIO + "add_line 0 50 50\nadd_line 30 90 90\nremove_line 30 90\n"
TEXAS = (DATA / "trees" / "texassolver_tree.txt").read_text().replace("3h", "3h,2d")
GAMES = [
    "kuhn(players=2)",
    "bluff(dice=1,sides=2)",
    "goofspiel(cards=2)",
    "nolimit(stack=4, cards=2)",
    "dark_hex(rows=2,columns=2,abrupt=true)",
    "battleship(board_width=2,board_height=1,ship_sizes=[1],num_shots=1)",
    'holdem(stack=3,bets="50%,a",buckets=2)',
]
ALGORITHMS = [
    "dcfr(alpha=1.5,beta=0,gamma=2)",
    "hs-dcfr(horizon=5)",
    "as(tau=100,epsilon=0.1,prune=2)",
    "os(linear=true,period=3)",
    "mmd(temperature=0.1,rate=0.1,dilated=true)",
    "domd(rate=2)",
]


def mutated(rng, text):
    for _ in range(rng.choice([1, 1, 2, 4])):
        words = re.findall(r"\w+|.", text, re.DOTALL) or [""]
        start = rng.randrange(len(words))
        end, other = start + rng.choice([0, 1, 1, 3]), rng.randrange(len(words))
        words[start:end] = rng.choice(
            [[], [rng.choice(PIECES)], words[other : other + rng.choice([1, 6])]]
        )
        text = "".join(words)
    return text


def written(folder, name, text):
    (folder / name).write_bytes(text.encode(errors="surrogatepass"))
    return folder / name


def game_file(name, *samples):
    def attempt(rng, folder):
        game = cp.load(
            written(folder, name, mutated(rng, rng.choice(samples))), max_histories=10**5
        )
        json.dumps(cp.solve(game, iterations=2).to_dict(), allow_nan=False)

    return attempt


def ranges(rng, _folder):
    text = "AA:0.5,AKs-ATs, [50]QQ+,AhKh[/50] 0.25(T9s 87o) 98s-65s; 75: 22+"
    weights = parse_range(mutated(rng, text))
    assert ((weights >= 0) & (weights <= 1)).all()


def game_strings(rng, _folder):
    cp.load(mutated(rng, rng.choice(GAMES)), max_histories=3000)


def algorithm_strings(rng, _folder):
    result = cp.solve(loaded("kuhn"), mutated(rng, rng.choice(ALGORITHMS)), iterations=5)
    json.dumps(result.to_dict(), allow_nan=False)


@cache
def exported(suffix):
    with tempfile.TemporaryDirectory() as folder:
        cp.export(cp.solve(loaded("kuhn"), iterations=3), path := Path(folder, f"t.{suffix}"))
        return path.read_text("utf-8-sig")


def tables(rng, folder):
    suffix = rng.choice(["csv", "json"])
    path = written(folder, f"t.{suffix}", mutated(rng, exported(suffix)))
    assert 0 <= cp.evaluate(loaded("kuhn"), path).exploitability <= 2


@cache
def browsable(name):
    return cp.Solver.open(DATA / "runs-v1" / f"{name}.run").average()


def lines(rng, _folder):
    name, line = rng.choice([("holdem", "r250 c Qs7h2d x"), ("spot", "x x 2s x")])
    cp.browse(browsable(name), mutated(rng, line), rng.choice(["", mutated(rng, "Qs7h2d")]))
    read_boards(mutated(rng, "Qs7h2d:1.5\nAh Kh 10c;2").splitlines())


def with_a_change(rng, document):
    if not isinstance(document, dict | list) or not document or rng.random() < 0.1:
        return (
            mutated(rng, document)
            if isinstance(document, str) and rng.random() < 0.7
            else rng.choice(VALUES)
        )
    key = rng.choice(list(document) if isinstance(document, dict) else range(len(document)))
    document[key] = with_a_change(rng, document[key])
    if rng.random() < 0.05:
        del document[key]
    return document


def run_files(rng, folder):
    """Most changes keep the checksums right, so that they get past the container."""
    source = rng.choice(sorted(DATA.glob("runs-v*/*.run")))
    arrays = dict(np.load(source))
    name = rng.choice([*arrays, *["manifest"] * len(arrays)])
    array = arrays[name].copy()
    if name == "manifest" or name.endswith("text"):
        array = np.frombuffer(
            json.dumps(with_a_change(rng, json.loads(array.tobytes()))).encode(), np.uint8
        )
    elif array.size and rng.random() < 0.7:
        with np.errstate(all="ignore"):
            array.flat[rng.randrange(array.size)] = np.array(
                rng.choice([-1, 0, 1, 2, 70, 2**31 - 1, 1e308, np.nan])
            ).astype(array.dtype)
    else:
        array = rng.choice([array[1:], array[None], array.astype(bool), array[::-1], np.array(0)])
    np.savez(buffer := io.BytesIO(), **arrays | {name: array})
    content = bytearray(buffer.getvalue())
    if rng.random() < 0.2:
        content[rng.choice([1, -1]) * rng.randrange(400)] = rng.randrange(256)
    (folder / "run").write_bytes(content)
    solver = cp.Solver.open(folder / "run")
    result = solver.run(iterations=solver.iterations + 1, seconds=0.05)
    repr(result.strategy), json.dumps(result.to_dict(), allow_nan=False)


def locks(rng, folder):
    rows = 'ip,"set+,overpair&no_draw a100",c,1\noop,any,x,0\noop,QQ,a100,1'
    text = f"player,information_set,action,probability\n{mutated(rng, rows)}"
    spot = cp.load(written(folder, "s.toml", SPOT))
    result = cp.solve(spot, iterations=1, lock=written(folder, "lock.csv", text))
    cp.browse(result).range().summary(mutated(rng, "top_pair+,QQ") if rng.random() < 0.3 else "any")


def sayings(rng, _folder):
    said = rng.choice(
        ["x: bets 70%, weakest first", "x: overpair checks 10 points more", "never x"]
    )
    cp.lock_as(browsable("spot"), mutated(rng, said))


def hand_histories(rng, folder):
    """A file never raises: its hands are read, or listed with their reasons."""
    sites = (
        "STARS",
        "FULL_TILT",
        "PARTY",
        "ABSOLUTE",
        "ONGAME",
        "IPOKER",
        "EIGHTS",
        "WINAMAX",
        "WINNING",
        "IGNITION",
    )
    own = histories.phh(SHORT_HANDED, "r2.5 f c Ks9h7d x b2.75 f", {"bb": "AsAd"})
    text = rng.choice([own, own, *(getattr(histories, site) for site in sites)])
    try:
        found = list(read_histories([written(folder, "hands.txt", mutated(rng, text))]))
    except cp.CounterplayError as error:
        raise AssertionError(error) from None
    if isinstance(found[0], Skipped):
        raise cp.CounterplayError(found[0].reason)


@cache
def caller():
    return cp.HoldemBot("call-raise", resolve=False)


def dealer_messages(rng, _folder):
    text = rng.choice(["r300c/cr900:|JdTc/6dJc9c", "cr20000c///:AsAd|JdTc/6dJc9c/Kh/2c"])
    message = read_message(mutated(rng, f"MATCHSTATE:1:31:{text}"), caller().notation)
    caller().play_after(message.line)


REQUESTS = [
    ("POST", "spot/preview", {"spec": tomllib.loads(REAL_SPOT)}),
    ("POST", "spot/range", {"text": "AA:0.5,KQs", "paint": {"AKs": 0.5}}),
    ("POST", "spot", {"spec": tomllib.loads(SPOT), "algorithm": "dcfr", "target": "5%"}),
    ("POST", "runs/{}/lock", {"line": "x", "hands": "overpair", "row": {"x": 1}}),
    ("POST", "runs/{}/resolve", {"line": "x b30"}),
    ("POST", "runs/{}/target", {"target": "0.3%"}),
    ("POST", "threads", {"threads": 1}),
    ("POST", "saved", {"name": "spot"}),
    ("POST", "spot/preview", {"spec": tomllib.loads(SEATED)}),
    ("POST", "game", {"spec": "nolimit", "parameters": {"stack": 4, "cards": 2}}),
    ("POST", "amount", {"kind": "sizes", "text": "33,5% 2.5x", "unit": "chips"}),
    ("POST", "amount", {"kind": "target", "text": "1 000,5 mbb", "unit": "mbb/g"}),
    ("POST", "amount", {"kind": "numbers", "text": "50, 30 20.5", "unit": ""}),
    ("POST", "runs/{}/drill", {"seat": 1, "line": "x", "score": {"games": 1, "won": 0.5}}),
    ("POST", "runs/{}/drill", {"seat": 0, "path": [1325, 1120, 35, 6, 2, 12, 31], "move": "x"}),
    ("POST", "review", {"runs": [1], "hero": "Hero", "limps": "22+"}),
    ("POST", "visit", {"key": "decision:1:0"}),
    ("POST", "visit", {"key": "flop:1/x:Ks9h7d"}),
    ("POST", "report", {"key": "1/x x"}),
    ("GET", "review/replay", {"decision": 0}),
    ("GET", "batch", {"line": "x", "by": "suits", "hands": "top_pair"}),
    ("GET", "runs/{}/study", {"line": "x b30", "sampled": False}),
    ("GET", "runs/{}/cards", {"line": "x x", "hands": "top_pair"}),
    ("GET", "runs/{}/strategy", {"search": "KK x", "start": 0}),
    ("GET", "runs/{}/node", {"choice": [0, 0, 0]}),
]


@cache
def served():
    page = PageState(cp.spot(**tomllib.loads(SPOT)))
    return page, TestClient(create_app(page, threading.Event()), "http://127.0.0.1/api/")


def routes(rng, _folder):
    (page, client), (method, path, fields) = served(), rng.choice(REQUESTS)
    page.choose(None)
    path, fields = path.format(min(page.runs)), with_a_change(rng, copy.deepcopy(fields))
    if method == "POST":
        answer = client.post(
            path, content=json.dumps(fields), headers={"content-type": "application/json"}
        )
    else:
        query = urlencode(fields if isinstance(fields, dict) else {}, True, errors="surrogatepass")
        answer = client.get(f"{path}?{query}")
    page.controls.playing = False
    if answer.status_code != 200:
        assert answer.status_code == 400
        raise cp.CounterplayError(answer.json()["error"])


PARSERS = {
    "efg": game_file("g.efg", EFG),
    "nfg": game_file("g.nfg", *NFGS),
    "spots": game_file("s.toml", SPOT, REAL_SPOT),
    "seated spots": game_file("s.toml", SEATED, (ROOT / "examples" / "bubble.toml").read_text()),
    "pio": game_file("tree.txt", PIO, PIO_LINES),
    "texassolver": game_file("tree.txt", TEXAS),
    **{f.__name__: f for f in (ranges, game_strings, algorithm_strings, tables, lines, run_files)},
    **{f.__name__: f for f in (locks, sayings, hand_histories, dealer_messages, routes)},
}


def accepted(parser, seed, folder):
    with warnings.catch_warnings(action="ignore"), contextlib.suppress(cp.CounterplayError):
        PARSERS[parser](random.Random(seed), folder)
        return True
    return False


if __name__ == "__main__":
    import faulthandler
    import resource

    resource.setrlimit(resource.RLIMIT_DATA, (4 * 10**9, 4 * 10**9))
    findings = {}
    for parser in sys.argv[2:] or PARSERS:
        end, taken = time.monotonic() + float(sys.argv[1]), 0
        with tempfile.TemporaryDirectory() as folder:
            for seed in itertools.takewhile(
                lambda _, end=end: time.monotonic() < end, itertools.count()
            ):
                faulthandler.dump_traceback_later(60, exit=True)
                try:
                    taken += accepted(parser, seed, Path(folder))
                except Exception as error:
                    place = traceback.extract_tb(error.__traceback__)[-1]
                    if findings.setdefault((parser, place.filename, place.lineno), seed) == seed:
                        print(
                            f"{parser}, seed {seed}: {error!r:.150} at "
                            f"{place.filename}:{place.lineno}"
                        )
        print(f"{parser}: {seed + 1:,} inputs, {taken:,} accepted", flush=True)
    sys.exit(bool(findings))
