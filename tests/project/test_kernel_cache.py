"""An edit compiles anew the kernels that it can affect, and no others."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import counterplay as cp

FILES = {
    "strategies/networks/constant.py": "VALUE = 1",
    "strategies/networks/generic.py": """
from counterplay.jit.kernels import kernel
from counterplay.strategies.networks import constant

def extra(thing): ...

@kernel
def total(thing):
    return constant.VALUE + extra(thing)
""",
    "research/special.py": """
from typing import NamedTuple
from counterplay.jit.kernels import specialise
from counterplay.strategies.networks.generic import extra

class Thing(NamedTuple):
    size: int

@specialise(extra, Thing)
def _extra(thing):
    return 10 * thing.size
""",
    "research/unrelated.py": "VALUE = 1",
}
PROGRAM = """
from counterplay.strategies.networks.generic import total
from counterplay.research.special import Thing
print(total(Thing(1)), sum(total.stats.cache_hits.values()))
"""


def test_an_edit_in_any_layer_reaches_just_the_kernels_that_depend_on_it(tmp_path):
    package = shutil.copytree(Path(cp.__file__).parent, tmp_path / "counterplay")
    for name, text in FILES.items():
        (package / name).write_text(text)
    env = os.environ | {"COUNTERPLAY_CACHE": str(tmp_path / "cache"), "PYTHONPATH": str(tmp_path)}

    def value_and_hits_after(name, old, new):
        (package / name).write_text(FILES[name].replace(old, new))
        printed = subprocess.check_output([sys.executable, "-B", "-c", PROGRAM], env=env)
        return tuple(map(int, printed.split()))

    assert value_and_hits_after("research/unrelated.py", "", "") == (11, 0)
    assert value_and_hits_after("research/unrelated.py", "1", "2") == (11, 1)
    assert value_and_hits_after("strategies/networks/constant.py", "1", "2") == (12, 0)
    assert value_and_hits_after("research/special.py", "10", "20") == (22, 0)
