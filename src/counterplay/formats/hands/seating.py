"""From what a file says was posted to the rules of its hand: who sits where, and with what in."""

from collections import Counter
from itertools import pairwise
from typing import NamedTuple

from counterplay.errors import CounterplayError
from counterplay.formats.hands.played_hand import MOST_PLAYERS
from counterplay.formats.hands.record import ANTE, BET, BIG, CALL, DEAD, SMALL, STRADDLE, HandRecord
from counterplay.poker.table.hand_state import PREFLOP, BettingRules


class Seating(NamedTuple):
    """A table before the first move, in the record's own unit. The big blind is the last seat."""

    players: list[str]
    rules: BettingRules
    has_small_blind: bool
    late_posts: list[int]


def seating_of(record: HandRecord) -> Seating:
    """Seat those who were dealt in, and put their antes, blinds and other posts in."""
    players, has_small_blind = _in_order(record, _dealt_in(record))
    largest = max(record.stacks[name] for name in players)
    if not largest:
        raise CounterplayError("Its stacks are not known.")
    stacks = {name: min(record.stacks[name] or largest, record.cap or largest) for name in players}
    big_blind = _big_blind(record, players[-1])
    in_turn = {(players[-1], BIG), (players[-2], SMALL if has_small_blind else None)}
    full_ante = max((deed.amount or 0 for deed in record.posts if deed.kind == ANTE), default=0)

    antes, dead, blinds = (Counter[str | None]() for _ in range(3))
    first_seat = 0
    for player, kind, amount, _ in record.posts:
        left = stacks[str(player)] - antes[player] - dead[player] - blinds[player]
        amount = min(amount or 0, left)
        if kind == BET:  # all in for less than is due, which is first the ante
            for_the_ante = min(amount, full_ante - antes[player])
            antes[player] += for_the_ante
            blinds[player] += amount - for_the_ante
        elif kind == ANTE:
            antes[player] += amount
        elif kind == STRADDLE:  # the amount is the total, also from a blind
            blinds[player] = max(blinds[player], amount)
            first_seat = (players.index(str(player)) + 1) % len(players)
        elif kind == DEAD or (kind == SMALL and (player, kind) not in in_turn):
            dead[player] += amount
        else:
            live = min(amount, big_blind - blinds[player])
            blinds[player] += live
            dead[player] += amount - live

    # An ante that all pay counts towards side pots. One that a seat pays for the table does not.
    level = min((antes[name] for name in players if antes[name] < stacks[name]), default=full_ante)
    shared = [min(antes[name], level) for name in players]
    extra = [antes[name] + dead[name] - own for name, own in zip(players, shared, strict=True)]
    rules = BettingRules(
        stacks=tuple(stacks[name] - antes[name] - dead[name] for name in players),
        blinds=tuple(blinds[name] for name in players),
        antes=tuple(shared),
        dead_antes=tuple(extra),
        pot=sum(shared) + sum(extra) + record.dead_money,
        big_blind=big_blind,
        limit=False,
        first_street=PREFLOP,
        first_seat=first_seat,
        later_first_seat=len(players) - 1 - (has_small_blind and len(players) > 2),
        least_bet=1,
        as_pokerkit=False,
    )
    others = players[: -1 - has_small_blind]
    late = [seat for seat, name in enumerate(others) if 0 < blinds[name] <= big_blind]
    return Seating(players, rules, has_small_blind, late)


def _dealt_in(record: HandRecord) -> dict[float, str]:
    """Give the players by the numbers of their seats, in order."""
    active = {deed.player for deeds in (record.posts, record.moves) for deed in deeds}
    if not record.seats:
        raise CounterplayError("It lists no seats with their stacks.")
    numbers: dict[str | None, float] = {
        name: seat
        for seat, name in record.seats.items()
        if name in active or name not in record.may_sit_out
    }
    # Someone who has joined since the list was made sits behind the player whose turn comes before.
    turns = list(dict.fromkeys(deed.player for deed in [*record.moves, *record.posts]))
    for before, name in pairwise(2 * turns):
        if name in record.stacks and name not in numbers and before in numbers:
            numbers[name] = numbers[before] + 1 / MOST_PLAYERS
    if active - {None, *numbers}:
        raise CounterplayError("A player who has no seat takes part.")
    seats = dict(sorted((seat, str(name)) for name, seat in numbers.items()))
    if not 2 <= len(seats) <= MOST_PLAYERS:
        raise CounterplayError(f"It must have 2 to {MOST_PLAYERS} players who take part.")
    return seats


def _in_order(record: HandRecord, seats: dict[float, str]) -> tuple[list[str], bool]:
    """Put the big blind last, and tell whether the seat before it is a small blind."""
    names = list(seats.values())
    small, big = (
        [deed.player for deed in record.posts if deed.kind == kind] for kind in (SMALL, BIG)
    )
    button = record.button
    if button is not None:  # from the first seat after it
        passed = sum(seat <= button for seat in seats)
        names = names[passed:] + names[:passed]
    elif small or big:
        passed = names.index(str((small or big)[0]))
        names = names[passed:] + names[:passed]

    # A seat whose ante takes all its chips, or that is all in for less, has no post of its own.
    paid = Counter[str | None]()
    for deed in record.posts:
        paid[deed.player] += deed.amount or 0 if deed.kind in (ANTE, BET) else 0
    short = [name for name in names if 0 < record.stacks[name] <= paid[name]]
    if len(names) == 2:
        is_first = names[0] in big or (names[1] not in big and names[0] not in small)
        place = 0 if is_first else 1
    elif names[0] in small or (names[0] in short and names[0] not in big):
        place = 1
    else:
        place = next((n for n, name in enumerate(names) if name in big), 0)
    if names[place] not in (*big, *short):
        raise CounterplayError("Nobody in the list of seats posts the big blind in turn.")
    ordered = names[place + 1 :] + names[: place + 1]
    return ordered, len(names) == 2 or ordered[-2] in small or (place == 1 and names[0] in short)


def _big_blind(record: HandRecord, player: str) -> int:
    """If it is posted short, the heading gives its size, or else a call of it."""
    own = [deed for deed in record.posts if deed.player == player]
    posted = next((deed.amount or 0 for deed in own if deed.kind == BIG), 0)
    is_short = sum(deed.amount or 0 for deed in own) == record.stacks[player]
    if posted and not is_short:
        return posted
    if record.big_blind or record.may_be_unfinished:
        return max(record.big_blind or 0, posted)
    first = next((deed for deed in record.moves if deed.amount), None)
    if first and first.kind == CALL and (first.amount or 0) < record.stacks[str(first.player)]:
        blinds = (
            d.amount or 0 for d in record.posts if d.player == first.player and d.kind != ANTE
        )
        return (first.amount or 0) + sum(blinds)
    raise CounterplayError("The big blind is all in by posting, and its size is not stated.")
