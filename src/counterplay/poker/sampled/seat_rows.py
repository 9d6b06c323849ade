"""Rows for seated spots as players write them: a seat's name, and a range before a line."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from counterplay.errors import CounterplayError
from counterplay.jit.kernels import Integers
from counterplay.model.locks import LockRow, Locks
from counterplay.model.rows import PartialProfile, Row, entries, layers_of, shares_of
from counterplay.poker.cards.notation import HANDS
from counterplay.poker.reading.lock_rows import NotHeldError, index_of_hands, locks_from, pick_hands
from counterplay.poker.sampled.seat_lines import SeatLine
from counterplay.poker.table.line_words import split_line
from counterplay.text import shorten

if TYPE_CHECKING:
    from counterplay.poker.sampled.sampled_form import SampledForm


def place_rows(form: "SampledForm", profile: PartialProfile) -> Locks:
    """Check rows, and find the cells that they fix. Where they overlap, the later one counts."""
    names = form.table.names
    infosets = form.infosets
    tables: dict[int, np.ndarray] = {}
    given = []
    for layer, rows in enumerate(layers_of(profile)):
        for seat, name, row in entries(rows, infosets.players):
            hands, _, text = " ".join(name.split()).partition(" ")
            try:
                line = form.tree_lines.read(text)
                if (actor := form.game.tree.seat_at(line.place)) != seat:
                    raise CounterplayError(
                        f"{'Nobody' if actor is None else names[actor]} acts there. A row is named "
                        "by a range without spaces and then every move so far: 'TT+,AK f f r2.5'."
                    )
                actions = tuple(form.tree_lines.options(line))
                shares = shares_of(actions, _respelt(form, line, row))
                columns = _columns_meant(form, line, hands)
            except CounterplayError as error:
                raise type(error)(f"{names[seat]}, {shorten(name)!r}: {error}") from None
            if (first := form.first_infoset(line)) not in tables:
                tables[first] = np.full((len(form.columns(line)), len(actions)), -1.0)
            tables[first][columns] = shares
            named = {action: p for action, p in zip(actions, shares, strict=True) if p >= 0}
            given.append(LockRow(seat, " ".join([hands, *line.words]), named, layer))
    return locks_from(infosets, tables.items(), given)


def _respelt(form: "SampledForm", line: SeatLine, row: Row) -> Row:
    """Spell a row's actions as the tree does."""
    lines = form.tree_lines
    if not isinstance(row, Mapping) or all(action in lines.options(line) for action in row):
        return row
    state = line.place.state
    respelt = {
        lines.notation.label(state, lines.notation.checked_action(state, word)): share
        for word, share in ((" ".join(split_line(str(key))), share) for key, share in row.items())
    }
    if len(respelt) < len(row):
        raise CounterplayError("an action is given twice.")
    return respelt


def _columns_meant(form: "SampledForm", line: SeatLine, hands: str) -> int | slice | Integers:
    columns = form.columns(line)
    state = line.place.state
    if hands in columns or hands.lower() in columns:
        return columns.index(hands if hands in columns else hands.lower())
    if hands.lower() == "any":
        return slice(None)
    if state.street != form.game.tree.first_street:
        raise CounterplayError(
            f"After the first street, a row is for any, or for one of {columns[0]} to "
            f"{columns[-1]}. To lock real hands there, use resolve."
        )

    cards = form.game.cards
    held = cards.ranges[state.player] > 0
    picked = np.zeros(len(HANDS), bool)
    picked[index_of_hands(pick := pick_hands(hands), cards.board)] = True
    meant = np.unique(cards.lane_of[state.player, picked & held])
    if not len(meant) and not getattr(pick, "by_class", False):
        raise NotHeldError("That seat holds none of these hands.")
    if np.isin(cards.lane_of[state.player, held & ~picked], meant).any():
        raise CounterplayError("Here suits do not matter, so a row is for whole classes, like AKs.")
    return meant
