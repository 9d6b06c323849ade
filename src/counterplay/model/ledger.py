"""The undiscounted record of the strategies played, from which true regret follows."""

from typing import NamedTuple

from counterplay.jit.kernels import Floats


class Ledger(NamedTuple):
    """Plays that end before a player's first move are left out: no strategy changes those."""

    regrets: Floats  # Σ_t r(I,a)
    payments: Floats  # Σ_t of what each sequence would have earned from the plays that it ends
    earned: Floats  # [players] Σ_t u_i(σ^t)
