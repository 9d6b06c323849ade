"""Which leaves a game has."""

from counterplay.engines.leaves.leaves import Leaves
from counterplay.engines.leaves.spot_leaves import SpotLeaves
from counterplay.errors import CounterplayError
from counterplay.forms.public.public_form import PublicForm
from counterplay.model.form import Form
from counterplay.poker.exact.spot_form import SpotForm


def leaves_of(form: Form) -> Leaves:
    """Find the leaves of a game, or say why it has none."""
    if not isinstance(form, PublicForm) or form.whole.players != 2:
        raise CounterplayError(
            "leaf_values is for two players, in a spot with a board or another public game. "
            f"{form.name} is not one."
        )
    leaves = SpotLeaves(form) if isinstance(form, SpotForm) else Leaves(form)
    if not len(leaves.asked):
        raise CounterplayError(f"{form.name} has no play after a deal, and so no leaf values.")
    return leaves
