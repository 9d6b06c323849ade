"""Replay a record by the rules, move by move, to the pot that it states. Nothing is repaired."""

from fractions import Fraction
from functools import lru_cache

from counterplay.errors import CounterplayError
from counterplay.formats.hands import record as written
from counterplay.formats.hands.played_hand import PlayedHand
from counterplay.formats.hands.record import Deed, HandRecord
from counterplay.formats.hands.seating import seating_of
from counterplay.poker.cards.notation import CARD_NAMES, HAND_OF
from counterplay.poker.table.hand_line import HandLine, PokerNotation
from counterplay.poker.table.hand_state import (
    BOARD_SIZES,
    CALL,
    FOLD,
    NOBODY,
    BettingRules,
    all_in_total,
    can_raise,
    own_bet,
    raise_bounds,
    to_call,
)
from counterplay.text import shorten

_MOST_CHIPS = 10**14
_LEAST_CHIPS = 50  # in a big blind, so that a solve's own sizes need little rounding
_MOST_RAKE = 0.2  # of the pot, where a file states only what was won
_CARDS = {name: card for card, name in enumerate(CARD_NAMES)}


def replayed(record: HandRecord, source: str) -> PlayedHand:
    """Make a hand of a record, or say why it cannot be one."""
    players, rules, has_small_blind, late_posts = seating_of(record)
    finer = 1
    while finer * rules.big_blind < _LEAST_CHIPS:
        finer *= 10
    if finer * max(rules.stacks) > _MOST_CHIPS:
        raise CounterplayError("An amount is too large or too small.")
    board, holes = _cards_of(record, players)
    line = HandLine(PokerNotation(_times(rules, finer), _chip(record.unit, finer)), board)
    replay = _Replay(line, players, finer)
    for deed in record.moves:
        replay.take(deed)
    if not record.may_be_unfinished:
        replay.check_the_end(record)
    bounties = [
        float(record.bounties.get(name, 0) * record.unit) for name in players if record.bounties
    ]
    return PlayedHand(
        name=record.name,
        source=source,
        site=record.site,
        players=players,
        line=line,
        holes=holes,
        dealt_to=[seat for seat in holes if _is_a_hand(record.dealt.get(players[seat], ""))],
        has_small_blind=has_small_blind,
        late_posts=late_posts,
        is_tournament=record.is_tournament,
        bounties=bounties,
        unknown_stacks=[seat for seat, name in enumerate(players) if not record.stacks[name]],
        remarks=record.remarks,
    )


@lru_cache(64)
def _chip(unit: Fraction, finer: int) -> Fraction:
    return unit / finer


def _times(rules: BettingRules, finer: int) -> BettingRules:
    if finer == 1:
        return rules
    by_seat = [tuple(finer * amount for amount in own) for own in rules[:4]]
    return BettingRules(*by_seat, finer * rules.pot, finer * rules.big_blind, *rules[6:])  # type: ignore[call-arg,arg-type]


def _is_a_hand(cards: str) -> bool:
    return len(cards) == 4 and "?" not in cards


def _cards_of(record: HandRecord, players: list[str]) -> tuple[list[int], dict[int, int]]:
    def cards_in(text: str) -> list[int]:
        names = [text[at : at + 2] for at in range(0, len(text), 2)]
        if unknown := [name for name in names if name not in _CARDS]:
            raise CounterplayError(
                f"Cannot read the card {unknown[0]!r}. Suits must be c, d, h and s."
            )
        return [_CARDS[name] for name in names]

    if any(len(own) > 4 for own in record.dealt.values()):
        raise CounterplayError(written.NOT_HOLDEM)
    out = cards_in(record.board)
    board = out.copy()
    holes = {}
    for seat, name in enumerate(players):
        if known := next(
            filter(_is_a_hand, (record.dealt.get(name, ""), record.shown.get(name, ""))), ""
        ):
            out += (own := cards_in(known))
            holes[seat] = HAND_OF.item(*own)
    if len(set(out)) < len(out):
        twice = next(card for card in out if out.count(card) > 1)
        raise CounterplayError(f"It has the card {CARD_NAMES[twice]} twice.")
    if len(board) not in BOARD_SIZES:
        raise CounterplayError(f"Its board has {len(board)} cards.")
    return board, holes


class _Replay:
    """Takes a record's moves, and counts the chips as they were written, uncalled ones too."""

    def __init__(self, line: HandLine, players: list[str], finer: int) -> None:
        self._line = line
        self._rules = line.rules
        self._seats = {name: seat for seat, name in enumerate(players)}
        self._finer = finer
        self._put_in = list(line.rules.blinds)
        self._leaving: set[int] = set()  # they have folded before their turn

    def take(self, deed: Deed) -> None:
        """Make the next move."""
        line = self._line
        state = line.state
        seat = state.player if deed.player is None else self._seats[deed.player]
        if seat != state.player or seat == NOBODY or deed.street not in (None, state.street):
            self._take_needless(deed, seat)
            return
        if line.waiting:
            raise self._error("the board is missing")
        line.take(self._action(deed))
        self._put_in[seat] = max(self._put_in[seat], line.state.put_in[seat])
        while line.state.player in self._leaving:
            line.take(FOLD)

    def _take_needless(self, deed: Deed, seat: int) -> None:
        """Allow what sites write though the rules ask for no move, if it changes no decision."""
        state = self._line.state
        is_past = state.player == NOBODY or (deed.street or 0) < state.street
        if seat == NOBODY:
            raise self._error("the hand is over, and more moves follow")
        if deed.kind == written.FOLD and not is_past and deed.street in (None, state.street):
            self._leaving.add(seat)
        elif deed.kind == written.CALL and is_past and deed.street == 0:  # of a short big blind
            self._put_in[seat] += (deed.amount or 0) * self._finer
        elif not (is_past and deed.kind in (written.FOLD, written.CHECK, written.CALL)):
            raise self._error("a move or a card is missing")

    def _action(self, deed: Deed) -> int:
        rules = self._rules
        state = self._line.state
        if deed.kind == written.FOLD:
            return FOLD
        owed = to_call(rules, state)
        if deed.amount is None:
            if deed.kind == written.CHECK and owed:
                raise self._error("a player checks, and faces a bet")
            return CALL

        bet = own_bet(state)
        total = deed.amount * self._finer + (0 if deed.kind == written.RAISE else bet)
        behind = rules.stacks[state.player] - state.earlier
        if total > behind:
            raise self._error("a player puts in more than their stack")
        self._put_in[state.player] = state.earlier + total
        is_moot = all_in_total(rules, state) <= state.faced  # nobody could call any more
        if total == bet + owed or (is_moot and total > bet + owed):
            return CALL
        if deed.kind == written.CALL and total < behind:
            raise self._error(
                f"a call of {self._amount(total - bet)} is not the {self._amount(owed)} due"
            )
        least = min(raise_bounds(rules, state)[0], all_in_total(rules, state))
        if total < least or not can_raise(rules, state):
            raise self._error(f"a bet or raise to {self._amount(total)} is not legal")
        return min(total, all_in_total(rules, state))

    def _amount(self, chips: float) -> str:
        return f"{float(chips * self._line.notation.chip):.12g}"

    def _error(self, problem: str) -> CounterplayError:
        return CounterplayError(f"After {shorten(self._line.text, 80) or 'the deal'}, {problem}.")

    def check_the_end(self, record: HandRecord) -> None:
        """Refuse a hand that is cut short, or whose pot is not the one stated."""
        rules = self._rules
        if self._line.state.player != NOBODY:
            raise self._error("it is cut short")
        *_, second, most = sorted(map(sum, zip(self._put_in, rules.antes, strict=True)))
        whole = rules.pot + sum(self._put_in)
        called = whole - (most - second)
        if record.pot is not None and record.pot * self._finer not in (called, whole):
            stated = self._amount(record.pot * self._finer)
            raise CounterplayError(
                f"Its bets come to {self._amount(called)}, and its pot is {stated}."
            )
        won = (record.won or 0) * self._finer
        most_rake = 0 if record.is_tournament else _MOST_RAKE
        if won and not (1 - most_rake) * called <= won <= whole:
            raise CounterplayError(
                f"Its bets come to {self._amount(called)}, and {self._amount(won)} is won."
            )
