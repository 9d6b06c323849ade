"""The Poker Hand History format (PHH), which is TOML. Its players begin after the button."""

import math
import tomllib
from decimal import Decimal
from fractions import Fraction
from typing import Any

import tomli_w

from counterplay.errors import CounterplayError
from counterplay.formats.hands.played_hand import PlayedHand
from counterplay.formats.hands.record import (
    ANTE,
    BIG,
    CALL,
    FOLD,
    LATE,
    NOT_HOLDEM,
    RAISE,
    SMALL,
    STRADDLE,
    Deed,
    HandRecord,
)
from counterplay.poker.cards.notation import HAND_NAMES, name_cards
from counterplay.poker.table import hand_state
from counterplay.poker.table.hand_state import BOARD_SIZES, RIVER
from counterplay.text import shorten

# A .phhs file has a table for each hand. They are read one by one, so that one spoils no other.
START = r"(?:(?<=\n)|^)[ \t]*+\[(?P<name>[^\[\],\n]{1,200})\][ \t]*+(?:#[^\n]*+)?\n"
SIGN = r"(?m)^[ \t]*+variant[ \t]*+="


def read_phh_hand(name: str, text: str) -> HandRecord:
    """Gather what one hand's keys say."""
    try:
        return _record(name, tomllib.loads(text, parse_float=Decimal))
    except CounterplayError:
        raise
    except RecursionError:
        raise CounterplayError("It is not valid PHH: it is nested too deeply.") from None
    except KeyError as error:
        raise CounterplayError(f"It is not valid PHH: it lacks {error}.") from None
    except (ValueError, TypeError, AttributeError, ArithmeticError) as error:
        raise CounterplayError(f"It is not valid PHH: {shorten(str(error), 120)}") from None


def _exact(written: object) -> Fraction:
    if not (amount := Decimal(str(written))).is_finite():
        return Fraction(0)  # so PHH writes a stack that is not known
    if amount and not -9 < amount.adjusted() < 15:
        raise CounterplayError("An amount is too large or too small.")
    return Fraction(round(amount, 9))


def _record(name: str, keys: dict[str, Any]) -> HandRecord:
    if keys["variant"] != "NT":
        raise CounterplayError(NOT_HOLDEM)
    actions = [words for action in keys["actions"] if (words := action.partition("#")[0].split())]
    by_player = [
        list(map(_exact, keys[key])) for key in ("starting_stacks", "antes", "blinds_or_straddles")
    ]
    if min(map(Decimal, keys["starting_stacks"]), default=0) <= 0:
        raise CounterplayError("Each player must have chips.")
    bets = [_exact(words[2]) for words in actions if len(words) == 3 and words[1] == "cbr"]
    dead_money = _exact(keys.get("_dead_money", 0))
    unit = Fraction(
        1, math.lcm(*(x.denominator for own in (*by_player, bets, [dead_money]) for x in own))
    )
    stacks, antes, blinds = ([int(amount / unit) for amount in own] for own in by_player)
    numbers = [f"p{place + 1}" for place in range(len(stacks))]
    players = list(map(str, keys.get("players") or numbers))
    if not len(stacks) == len(antes) == len(blinds) == len(set(players)) == len(players):
        raise CounterplayError("Each player must have a name, a stack, an ante and a blind or 0.")
    if min(antes, default=0) < 0 or dead_money < 0:
        raise CounterplayError("An ante is negative.")

    record = HandRecord(str(keys.get("hand", name)), "PHH", unit, dict(enumerate(players)))
    record.stacks = dict(zip(players, stacks, strict=True))
    record.button = len(players) - 1
    record.dead_money = int(dead_money / unit)
    record.is_tournament = any(antes) or "level" in keys
    record.may_be_unfinished = True
    posting = players[::-1] if len(players) == 2 else players  # heads-up, from the small blind on
    record.posts = [Deed(player, ANTE, ante) for player, ante in zip(posting, antes, strict=True)]
    kinds = iter([SMALL, BIG] if sum(blind > 0 for blind in blinds[:2]) == 2 else [BIG])
    for player, blind in zip(posting, blinds, strict=True):
        if blind:
            record.posts.append(
                Deed(player, next(kinds, STRADDLE) if blind > 0 else LATE, abs(blind))
            )
    _take_actions(record, actions, dict(zip(numbers, players, strict=True)))
    return record


def _take_actions(record: HandRecord, actions: list[list[str]], players: dict[str, str]) -> None:
    for words in actions:
        street = sum(len(record.board) >= 2 * size for size in BOARD_SIZES[1:])
        match words:
            case ["d", "db", cards]:
                record.board = (record.board + cards)[:10]  # any more are of a second board
            case ["d", "dh", number, cards] if number in players:
                record.dealt[players[number]] = cards
            case [number, "sm", *cards] if number in players:
                record.shown[players[number]] = "".join(cards)
            case [number, "f" | "cc" as word] if number in players:
                record.moves.append(
                    Deed(players[number], FOLD if word == "f" else CALL, None, street)
                )
            case [number, "cbr", total] if number in players:
                record.moves.append(
                    Deed(players[number], RAISE, int(_exact(total) / record.unit), street)
                )
            case _:
                raise CounterplayError(f"Cannot read the action {shorten(' '.join(words), 60)!r}.")


def phh_text(hand: PlayedHand, title: str) -> str:
    """Write a hand as one table of a .phhs file."""
    line = hand.line
    rules = line.rules
    order = sorted(range(len(hand.players)), key=lambda seat: int(hand.numbers[seat][1:]))
    posting = order[::-1] if len(order) == 2 else order

    def amount(chips: float) -> Decimal | int:
        exact = Fraction(chips) * line.notation.chip
        return (
            int(exact) if exact.denominator == 1 else Decimal(exact.numerator) / exact.denominator
        )

    antes = [live + dead for live, dead in zip(rules.antes, rules.dead_antes, strict=True)]
    # A late post is written as a negative blind, and a short big blind in full.
    blinds = [
        -blind if seat in hand.late_posts else blind for seat, blind in enumerate(rules.blinds)
    ]
    blinds[-1] = rules.big_blind
    if hand.has_small_blind:
        blinds[-2] = blinds[-2] or rules.big_blind // 2
    keys = {
        "variant": "NT",
        "antes": [amount(antes[seat]) for seat in posting],
        "blinds_or_straddles": [amount(blinds[seat]) for seat in posting],
        "min_bet": amount(rules.big_blind),
        "starting_stacks": [
            math.inf if seat in hand.unknown_stacks else amount(rules.stacks[seat] + antes[seat])
            for seat in order
        ],
        "actions": _actions_of(hand, order, amount),
        "players": [hand.players[seat] for seat in order],
        "hand": int(hand.name) if hand.name.isdecimal() and len(hand.name) < 19 else hand.name,
        "venue": hand.site,
    }
    if dead_money := rules.pot - sum(antes):
        keys["_dead_money"] = amount(dead_money)
    return tomli_w.dumps({title: keys})


def _actions_of(hand: PlayedHand, order: list[int], amount: Any) -> list[str]:
    line = hand.line
    holes = {seat: HAND_NAMES[own] for seat, own in hand.holes.items()}
    actions = [
        f"d dh {hand.numbers[seat]} {holes[seat] if seat in hand.dealt_to else '????'}"
        for seat in order
    ]
    dealt = 0

    def deal_up_to(street: int) -> None:
        nonlocal dealt
        for size in BOARD_SIZES[: street + 1]:
            if dealt < size <= len(line.cards):
                actions.append(f"d db {name_cards(line.cards[dealt:size])}")
                dealt = size

    for state, action in zip(line.states, line.actions, strict=False):
        deal_up_to(state.street)
        word = {hand_state.FOLD: "f", hand_state.CALL: "cc"}.get(action) or f"cbr {amount(action)}"
        actions.append(f"{hand.numbers[state.player]} {word}")
    deal_up_to(RIVER)
    return actions + [
        f"{hand.numbers[s]} sm {holes[s]}" for s in order if s in holes and s not in hand.dealt_to
    ]
