"""Make a heads-up spot or a seated one, whichever some keys describe."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from counterplay.poker.seats.seat_keys import as_heads_up, in_order_of_action, is_seated
from counterplay.poker.spots.spot import Spot, catching_remarks

if TYPE_CHECKING:
    from counterplay.poker.seats.seated_spot import SeatedSpot


def any_spot(spec: Mapping[str, Any], name: str | None = None) -> "Spot | SeatedSpot":
    """Make the kind of spot that the keys describe."""
    spec = in_order_of_action(spec)
    if not is_seated(spec):
        return Spot(as_heads_up(spec), name)
    # Imported here, so that a heads-up spot does not wait for the lanes to load.
    from counterplay.poker.seats.seated_spot import SeatedSpot

    return SeatedSpot(spec, name)


def any_spot_again(spec: Mapping[str, Any], name: str | None = None) -> "Spot | SeatedSpot":
    """Make a spot whose warnings have been given before."""
    with catching_remarks():
        return any_spot(spec, name)
