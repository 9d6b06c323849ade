"""A researcher's job: write a game, compare algorithms, resume, lock, and export to pandas."""

import counterplay as cp


@cp.game(players=2)
def inspection(table, days=4, visits=2, fine=3.0):
    """A plant may dump waste on one day. An inspector has few visits, and a noisy tip each day."""
    for _day in range(days):
        dumps = table.choose(0, ["comply", "dump"], seen_by=()) == "dump"
        table.chance(["tip", "quiet"], [0.6, 0.4] if dumps else [0.2, 0.8], seen_by=1)
        comes = table.choose(1, ["stay", "visit"] if visits else ["stay"]) == "visit"
        if dumps:
            return (-fine, fine) if comes else (1, -1)
        visits -= comes
    return 0, 0


if __name__ == "__main__":
    game = inspection(visits=1, fine=1)

    compared = cp.compare(game, ["cfr", "cfr+", "pdcfr+", "es", "as"], seeds=4, nodes=1e6)
    print(compared)
    compared.plot("inspection.png")

    cp.solve(game, iterations=20, save="inspection.run")
    result = cp.resume("inspection.run", target=1e-6)
    print(f"Dumping is worth {result.values[0]:.4f} to the plant.")

    # What if the inspector always follows up a tip on the first day?
    locked = cp.solve(game, lock={1: {"tip": {"visit": 1}}}, target=1e-6)
    print(f"Against that inspector it is worth {locked.values[0]:.4f}.")
    print(locked.strategy.to_frame().head())
