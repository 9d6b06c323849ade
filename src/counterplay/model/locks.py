"""Information sets whose play is fixed while the rest is solved."""

from typing import NamedTuple

from counterplay.jit.kernels import Floats, Integers


class Locks(NamedTuple):
    infosets: Integers
    cells: Integers  # theirs, in that order
    probabilities: Floats  # one for each of `cells`

    def applied_to(self, table: Floats) -> Floats:
        table[self.cells] = self.probabilities
        return table
