"""A comma that may be a decimal one is refused, wherever a size or a weight is read."""

import json

import numpy as np
import pytest

import counterplay as cp
from counterplay.poker.cards.ranges import read_range

from helpers import POLAR, refused

PIO = "#Range0#AA\n#Range1#KK\n#Board#Ts 3h 2h 5c 9s\n#Pot#100\n#EffectiveStacks#900\n"
PIO += "#RiverConfig.BetSize#50\n#RiverConfigIP.RaiseSize#{}\n"


@pytest.fixture(params=["pio", "keys"])
def raises(request, tmp_path):
    def count(menu):
        (tmp_path / "tree.txt").write_text(PIO.format(menu))
        keys = POLAR | {"stack": 900, "river": {"bet": "50%", "raise": menu}}
        spot = cp.load(tmp_path / "tree.txt") if request.param == "pio" else cp.spot(**keys)
        return len(cp.browse(cp.Strategy.uniform(spot), "b50").options) - 2

    return count


@pytest.mark.parametrize(
    "menu", ["2,25x", "2,5x", "3,125x", "62,5", "62,5%", "50 62,5", "60,05", "12,500c", "1,50"]
)
def test_what_may_be_one_size_is_refused(raises, menu):
    with refused("decimal comma"):
        raises(menu)


@pytest.mark.parametrize("menu", ["50,100", "50,4x", "2.25x,100", "50%,100%", "60, 400c", "50,2e"])
def test_what_can_only_be_two_is_read(raises, menu):
    assert raises(menu) == 2


@pytest.mark.parametrize("text", ["AA:12,5%", "AA:33,33%", "AA:0,5"])
def test_a_weight_with_a_decimal_comma(text):
    with refused("decimal comma"):
        read_range(text)


def test_a_stored_run_with_such_a_comma_still_opens(tmp_path):
    spot = cp.spot(**POLAR | {"river": {"bet": "33, 5%"}})
    result = cp.solve(spot, iterations=5, save=(path := tmp_path / "a.run"))
    arrays = dict(np.load(path))
    manifest = json.loads(arrays["manifest"].tobytes()) | {"version": 3}
    manifest["game"]["spot"]["river"]["bet"] = "33,5%"
    with open(path, "wb") as file:
        np.savez(file, **arrays | {"manifest": np.frombuffer(json.dumps(manifest).encode(), "u1")})
    assert cp.Solver.open(path).result().values == result.values
