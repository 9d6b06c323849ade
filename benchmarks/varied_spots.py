"""Seeded spots of many kinds, for tuning an algorithm on some and checking it on others."""

import random
import tomllib
from pathlib import Path

RANGES = {
    "button": "22+,A2s+,K2s+,Q4s+,J6s+,T6s+,96s+,85s+,75s+,64s+,54s,A4o+,K9o+,Q9o+,J9o+,T9o",
    "blind": "TT-22,AJs-A2s,KJs-K2s,Q2s+,J4s+,T6s+,96s+,85s+,74s+,63s+,53s+,AJo-A5o,K9o+,Q9o+,JTo",
    "early": "66+,A9s+,A5s-A4s,KTs+,QTs+,JTs,T9s,AJo+,KQo",
    "caller": "JJ-55,AQs-ATs,KTs+,QTs+,JTs,T9s,98s,87s,AQo",
    "raiser": "TT+,AJs+,A5s-A4s,KJs+,QJs,JTs,AQo+",
    "middle": "44+,A2s+,K9s+,Q9s+,J9s+,T8s+,98s,87s,76s,ATo+,KJo+",
}
PAIRS = [("blind", "button"), ("blind", "early"), ("raiser", "caller"), ("middle", "caller")]
DECK = [rank + suit for rank in "23456789TJQKA" for suit in "cdhs"]
BETS = ["33%", "50%", "75%", "33%,75%", "50%,125%"]


def spot(board, pair, stack, flop="50%", later="75%", raises="a", **more):
    """The keys of a spot with a pot of 100."""
    streets = {"flop": flop, "turn": later, "river": later}
    sizes = {name: {"bet": bet, "raise": raises} for name, bet in streets.items()}
    ranges = {"oop": RANGES[pair[0]], "ip": RANGES[pair[1]]}
    now = dict(list(sizes.items())[len(board) // 2 - 3 :])
    return {"board": board, "pot": 100, "stack": stack, "ranges": ranges, **now, **more}


def drawn(cards, seed):
    """A random spot with a board of so many cards."""
    draw = random.Random(f"{cards} {seed}")
    board = "".join(draw.sample(DECK, cards))
    pair = draw.choice(PAIRS[1:] if cards == 3 else PAIRS)
    later = draw.choice(BETS[:3] if cards == 3 else BETS)
    raises = draw.choice(["a", "60%", "100%"] if cards > 3 else ["a"])
    return spot(board, pair, draw.choice([150, 250, 450, 800]), draw.choice(BETS), later, raises)


# A single raised pot, as the big blind and the button play it.
WIDE = {
    "pot": 5.5,
    "stack": 97.5,
    "all_in_threshold": "60%",
    "ranges": {
        "oop": "99-22,ATs-A2s,KTs-K2s,Q2s+,J4s+,T6s+,96s+,85s+,74s+,64s+,53s+,43s,AJo-A4o,K8o+,"
        "Q9o+,J9o+,T8o+,98o",
        "ip": "22+,A2s+,K2s+,Q3s+,J5s+,T6s+,96s+,85s+,75s+,64s+,54s,A3o+,K7o+,Q9o+,J9o+,T8o+,98o",
    },
    **{street: {"bet": "60%", "raise": "a"} for street in ("flop", "turn", "river")},
}
MANY_SIZES = {
    "all_in_threshold": "67%",
    "flop": {"bet": "33%,75%", "raise": "60%"},
    "turn": {"bet": "33%,75%,150%", "raise": "60%"},
    "river": {"bet": "33%,75%,150%,a", "raise": "60%,a"},
}
REAL = tomllib.loads((Path(__file__).parents[1] / "tests/data/spots/flop_real.toml").read_text())
QUICK_FLOPS = {
    "flop_real": REAL,
    "flop_wide": WIDE | {"board": "Qd8d3c"},
    "flop_many_sizes": REAL | MANY_SIZES | {"board": "Ks7h2d", "pot": 100, "stack": 900},
}
FLOP_KINDS = {
    "wide": lambda board: WIDE | {"board": board},
    "middle": lambda board: REAL | {"board": board},
    "narrow": lambda board: spot(board, PAIRS[2], 450, "33%,75%"),
    "deep": lambda board: spot(board, PAIRS[2], 2000, raises="60%"),
    "sizes": lambda board: spot(board, PAIRS[2], 600) | MANY_SIZES,
}


def flops(kind, count, purpose):
    """Spots of one kind on random flops. Those for "tuning" are not those for "checking"."""
    draw = random.Random(f"{kind} {purpose}")
    return [FLOP_KINDS[kind]("".join(draw.sample(DECK, 3))) for _ in range(count)]
