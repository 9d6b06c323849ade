"""What the page calls a game, its players and its bets, and the units of its amounts."""

from counterplay.model.game import Game
from counterplay.poker.cards.notation import name_cards
from counterplay.poker.poker_form import poker_form
from counterplay.poker.table.hand_line import HandLine
from counterplay.poker.table.hand_state import CALL, PREFLOP, called_pot, seats_in_hand
from counterplay.poker.table.line_in_words import in_players_units, with_suits
from counterplay.poker.table.poker_table import PokerTable
from counterplay.runs.result import unit_of
from counterplay.text import shorten

Units = dict[str, float | str]
_BLINDS = "sb", "bb"


def player_names(game: Game) -> list[str]:
    """Name every player, by number where the game has no names."""
    given = game.traits.player_names
    if game.form.hand_names.has_classes:
        given = tuple(name.upper() for name in given or _BLINDS)
    names = [*given, *[""] * game.players][: game.players]
    return [shorten(name, 40) or f"Player {player}" for player, name in enumerate(names)]


def shown_units(game: Game) -> Units:
    """Give the size and name of the unit for chips, and of that for values.

    Poker with a big blind is shown in those. With prizes, the two sizes differ.
    """
    form = poker_form(game)
    if form and (big_blind := form.table.big_blind):
        return in_big_blinds(big_blind, big_blind * form.chip_worth)
    if (worth := game.traits.big_blind) and game.form.hand_names.has_classes:
        return in_big_blinds(worth, worth)
    return in_chips(unit_of(game))


def in_chips(value_name: str = "chips") -> Units:
    """Give the units of a game that has no big blind."""
    return {"chips": 1, "chip_name": "chips", "values": 1, "value_name": value_name}


def in_big_blinds(chips: float, worth: float) -> Units:
    """Give the units for a big blind of so many chips, which is `worth` so much."""
    return {"chips": chips, "chip_name": "bb", "values": worth, "value_name": "bb"}


def spot_title(table: PokerTable) -> str:
    """Name a spot as a player would: `6 seats, 100 bb`, or `BB vs BTN on K♠9♥7♦, pot 5.5 bb`."""

    def shown(amount: float) -> str:
        return f"{float(amount) / (table.big_blind or 1):.4g}"

    unit = " bb" if table.big_blind else ""
    state = table.opening.state
    seats = " vs ".join(table.names[seat].upper() for seat in seats_in_hand(state))
    if table.board:
        return (
            f"{seats} on {with_suits(name_cards(table.cards))}, pot {shown(table.pot(state))}{unit}"
        )
    depths = dict.fromkeys(shown(float(end(table.stacks))) for end in (min, max))
    title = f"{len(table.names)} seats, {' to '.join(depths)}{unit}"
    return f"{title}, pot {shown(table.pot(state))}{unit}" if table.opening.actions else title


def before_the_flop(table: PokerTable, line: HandLine) -> str:
    """Tell the first street of a line that has begun before the flop."""
    moves = sum(state.street == PREFLOP for state in line.states)
    first_street = HandLine(line.notation, [])
    for action in line.actions[:moves]:
        first_street.take(action)
    return in_players_units(first_street, table.names)


def stakes_in_words(table: PokerTable) -> list[str]:
    """Say what a hand is played for, beyond its chips."""
    keys = table.keys
    words = []
    if keys.rake:
        cap = float(keys.rake_cap or 0) / (table.big_blind or 1)
        up_to = f" up to {cap:.4g}{' bb' if table.big_blind else ''}"
        words.append(f"Rake {float(100 * keys.rake):g}%{'' if keys.rake_cap is None else up_to}.")
    if icm := keys.icm:
        prizes = shorten(", ".join(f"{prize:,.12g}" for prize in icm.prizes), 80)
        words.append(f"Prizes {prizes}, with {len(table.names) + len(icm.others)} players left.")
        if table.own_bounties:
            words.append(f"Bounties are {'progressive' if icm.progressive else 'paid in full'}.")
    return words


def pot_shares(table: PokerTable, line: HandLine) -> dict[str, float]:
    """Give each bet or raise on the menu after the flop as a share of the pot."""
    if not line.cards or line.waiting:
        return {}
    pot = called_pot(table.rules, line.state)
    options = table.options(line).items()
    return {
        label: float((total - line.state.faced) / pot) for label, total in options if total > CALL
    }
