"""A teacher's job: show that a proxy can say "converged" too early.

To show it live, run `counterplay serve`, choose full speed and press Start.
"""

import counterplay as cp

THRESHOLDS = {"max_regret_rate": 1e-3, "convergence_indicator": 5, "exploitability": 1e-3}

result = cp.solve("leduc", "cfr", iterations=40_000, measure_every=100, save="leduc.run")
for measure, threshold in THRESHOLDS.items():
    first = next(point for point in result.history if getattr(point, measure) <= threshold)
    print(
        f"{measure} crosses at iteration {first.iterations:,}, "
        f"where a best response gains {1000 * first.exploitability:.2f} mbb/g"
    )
print("For a page to hand out: counterplay report leduc.run")
