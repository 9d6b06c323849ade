"""What the page calls a game's players, and the units in which it shows amounts."""

from counterplay.model.game import Game
from counterplay.poker.poker_form import poker_form
from counterplay.runs.result import unit_of
from counterplay.text import shorten

_BLINDS = "sb", "bb"


def player_names(game: Game) -> list[str]:
    """Name every player, by number where the game has no names."""
    given = game.traits.player_names or (_BLINDS if game.form.hand_names.has_classes else ())
    names = [*given, *[""] * game.players][: game.players]
    return [shorten(name, 40) or f"Player {player}" for player, name in enumerate(names)]


def shown_units(game: Game) -> dict[str, float | str]:
    """Give the size and name of the unit for chips, and of that for values.

    Poker with blinds is shown in big blinds. With prizes, the two sizes differ.
    """
    worth = game.traits.big_blind
    if worth and game.form.hand_names.has_classes:
        form = poker_form(game)
        return in_big_blinds((form and form.table.big_blind) or worth, worth)
    return {"chips": 1, "chip_name": "chips", "values": 1, "value_name": unit_of(game)}


def units_after(earlier: dict[str, float | str], game: Game) -> dict[str, float | str]:
    """Keep to big blinds on a later street, whose own spot has no blinds."""
    form = poker_form(game)
    if form is None or earlier["chip_name"] != "bb":
        return shown_units(game)
    chips = float(earlier["chips"])
    return in_big_blinds(chips, chips * form.chip_worth)


def in_big_blinds(chips: float, worth: float) -> dict[str, float | str]:
    """Give the units for a big blind of so many chips, which is `worth` so much."""
    return {"chips": chips, "chip_name": "bb", "values": worth, "value_name": "bb"}
