"""Bots that never look at their cards."""

from typing import NamedTuple

from counterplay.jit.kernels import specialise
from counterplay.poker.bots.answers import Answer, View, add_to_all, fill
from counterplay.poker.table.hand_state import CALL, FOLD, HandState, faces_bet
from counterplay.poker.table.sizes import ALL_CHIPS, CHIPS, PER_CENT, sized_raise


class Baseline(NamedTuple):
    """An action that is not legal, like a fold when checking is free, becomes a check or call."""

    fold: float
    call: float
    pot: float
    all_in: float


BASELINES = {
    "always-call": Baseline(0.0, 1.0, 0.0, 0.0),
    "always-fold": Baseline(1.0, 0.0, 0.0, 0.0),
    "always-raise": Baseline(0.0, 0.0, 1.0, 0.0),
    "call-raise": Baseline(0.0, 0.5, 0.5, 0.0),
    "random": Baseline(0.25, 0.25, 0.25, 0.25),
}


@specialise(fill, Baseline)
def _fill(bot: Baseline, view: View, state: HandState, answer: Answer) -> None:
    add_to_all(answer, FOLD if faces_bet(state) else CALL, bot.fold)
    add_to_all(answer, CALL, bot.call)
    add_to_all(answer, sized_raise(view.rules, state, 100.0, PER_CENT), bot.pot)
    add_to_all(answer, sized_raise(view.rules, state, float(ALL_CHIPS), CHIPS), bot.all_in)
