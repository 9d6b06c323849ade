"""Timings swing on shared machines, so two programs take turns and the ratio is what counts."""

import importlib.util
import statistics
import subprocess
import sys
import time


def seconds(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def per_call(work, at_least=0.25):
    """The seconds that one call takes, over enough calls to fill the time."""
    start, calls = time.perf_counter(), 0
    while (spent := time.perf_counter() - start) < at_least or not calls:
        work()
        calls += 1
    return spent / calls


def per_iteration(solver, at_least=0.25):
    """Through the public run loop, measuring included."""
    before = solver.iterations
    return seconds(lambda: solver.run(seconds=at_least)) / (solver.iterations - before)


def race(title, ours, theirs, rounds=7):
    """Both are functions that return a cost. Prints the medians, and the ratio with its range."""
    pairs = [(ours(), theirs()) for _ in range(rounds)]
    ratios = sorted(other / own for own, other in pairs)
    own, other = (statistics.median(side) for side in zip(*pairs, strict=True))
    ratio = statistics.median(ratios)
    print(
        f"{title:58} {own:9.3g} {other:9.3g} {ratio:8.4g}x ({ratios[0]:.3g} to {ratios[-1]:.3g})",
        flush=True,
    )
    return ratio


def installed(module):
    found = importlib.util.find_spec(module) is not None
    if not found:
        print(f"({module} is not installed, so its races are left out)")
    return found


def in_new_process(code, **options):
    """The seconds that the `work()` of `code` takes, and the peak bytes of its process (Linux)."""
    script = f"""{code}
import time
start = time.perf_counter()
work()
print(time.perf_counter() - start, open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
"""
    output = subprocess.check_output([sys.executable, "-c", script], text=True, **options)
    spent, kilobytes = output.splitlines()[-1].split()
    return float(spent), 1024 * int(kilobytes)
