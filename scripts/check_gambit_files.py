"""Check the readers on a collection of public game files, which is not part of this project.

    python scripts/check_gambit_files.py FOLDER

FOLDER holds games/ with games.json, and edge-cases/ with edge-cases.json. Each of those maps a
file's name to what is expected of it.
"""

import json
import re
import sys
import warnings
from pathlib import Path

import numpy as np

import counterplay as cp
from counterplay.research.description import describe


def mistakes(path: Path, expected: dict) -> list[str]:
    try:
        game = cp.load(path)
    except cp.CounterplayError as error:
        return [] if expected.get("refuse") and re.search(r"line \d+", str(error)) else [str(error)]
    uniform, scale = cp.evaluate(game), np.abs(game.form.as_tree().payoffs).max()
    found = describe(game) | {"refuse": False, "value": None}
    found |= {"uniform_values": uniform.values, "uniform_nash_conv": uniform.nash_conv}
    tolerances = {"uniform_values": 1e-12 * scale, "uniform_nash_conv": 1e-12 * scale}
    if expected.get("value") is not None:
        found["value"], tolerances["value"] = (
            cp.solve(game).values[0],
            1e-4 * game.form.as_tree().payoff_range,
        )

    def agrees(key: str) -> bool:
        if key in tolerances and None not in (found[key], expected[key]):
            return np.allclose(found[key], expected[key], rtol=0, atol=tolerances[key])
        return found[key] == expected[key]

    return [f"{key} is {found[key]}, not {expected[key]}" for key in expected if not agrees(key)]


def main(folder: Path) -> int:
    warnings.simplefilter("ignore", cp.CounterplayWarning)
    failures = 0
    for part in ("games", "edge-cases"):
        answers = json.loads((folder / f"{part}.json").read_text())
        wrong = {
            name: m for name in answers if (m := mistakes(folder / part / name, answers[name]))
        }
        for name, problems in wrong.items():
            print(f"{name}: {'; '.join(problems)}")
        solved = sum(facts.get("value") is not None for facts in answers.values())
        print(f"{part}: {len(answers) - len(wrong)} of {len(answers)} right; {solved} with a value")
        failures += len(wrong)
    return failures


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])) > 0 if len(sys.argv) == 2 else __doc__)
