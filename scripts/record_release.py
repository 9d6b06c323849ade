"""Record what users store: `python scripts/record_release.py FOLDER`, run by their release.

tests/project/test_releases.py then holds every later release to it.
"""

import json
import os
import sys
from pathlib import Path

import counterplay as cp

SPOTS = {
    "turn": """board = "Ks9h7d4c"
pot = 100
stack = 150

[ranges]
oop = "77, KQs:0.5"
ip = "9c9d, AsKh"

[turn]
bet = "50%"
raise = "a"
""",
    "river": """board = "Ks9h7d4c2s"
pot = 55
stack = 300

[ranges]
oop = "77, KQs:0.5, T8s"
ip = "99, AKs, JTs:0.7"

[river]
bet = "33%, 125%"
raise = "3x"

[river.ip]
bet = "75%, a"
""",
}
BOARDS = ["Ks9h7d4c2s", "As8s3d3cQh"]


def record():
    expected = {}
    for name, text in SPOTS.items():
        Path(f"{name}.toml").write_text(text)
    for game, table in (
        ("kuhn", "kuhn.json"),
        ("river.toml", "river.csv"),
        ("turn.toml", "turn.csv"),
    ):
        result = cp.solve(game, iterations=30)
        cp.export(result, table)
        expected[table] = {"game": game, "figures": [*result.values, result.exploitability]}
    done = cp.batch("river.toml", "batch", boards=BOARDS, algorithm="dcfr", iterations=30)
    batch = {row["name"]: row["value_oop"] for row in done.rows}
    Path("expected.json").write_text(json.dumps({"tables": expected, "batch": batch}, indent=1))


if __name__ == "__main__":
    os.makedirs(sys.argv[1], exist_ok=True)
    os.chdir(sys.argv[1])
    record()
