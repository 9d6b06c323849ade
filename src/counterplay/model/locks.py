"""Information sets whose play is fixed while the rest is solved."""

from typing import NamedTuple

import numpy as np

from counterplay.jit.kernels import Floats
from counterplay.model.infosets import Infosets
from counterplay.model.sequence_form import Mask


class Locks(NamedTuple):
    """Tables that grow meet their locked information sets first, so these may be a prefix."""

    probabilities: Floats  # [cells] uniform where play is free
    locked: Mask  # [infosets]

    def cells(self, infosets: Infosets) -> np.ndarray:
        return np.flatnonzero(np.repeat(self.locked, infosets.widths[: len(self.locked)]))
