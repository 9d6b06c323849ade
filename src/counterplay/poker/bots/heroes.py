"""Who can play against a target: another bot, or local best response (Lisý and Bowling, 2017)."""

from typing import NamedTuple

from counterplay.jit.kernels import Floats, inline, specialise
from counterplay.poker.bots.answers import Bot, ask, push, row_for
from counterplay.poker.bots.match_play import (
    DealtCards,
    MatchState,
    drawn_row,
    move,
    net_wins_of,
    weigh,
)
from counterplay.poker.cards.notation import HANDS
from counterplay.poker.table.hand_state import CALL, FOLD, HandState, called_pot, to_call
from counterplay.poker.table.sizes import ALL_CHIPS, CHIPS, PER_CENT, sized_raise


class Challenger(NamedTuple):
    """A hero that is a bot, and plays the hand that it is dealt."""

    bot: Bot
    rounds: int = 0  # it weighs no ranges
    folds: int = 0b1111  # a bit for each round in which it may


class Responder(NamedTuple):
    """A hero that plays a local best response to the target's range."""

    rounds: int  # a bit for each round in which it acts; in the others it checks or calls
    folds: int  # the same
    raises: bool  # by the pot, or all-in
    staying: Floats  # [1326] scratch


@specialise(move, Challenger)
def _challenge(
    hero: Challenger, _target: Bot, match: MatchState, deal: DealtCards, state: HandState
) -> int:
    return match.answer.actions[drawn_row(hero.bot, match, deal, state)]


@specialise(move, Responder)
def _respond(
    hero: Responder, target: Bot, match: MatchState, deal: DealtCards, state: HandState
) -> int:
    if not hero.rounds >> state.street & 1:
        return CALL
    return best_action(
        hero, target, match, net_wins_of(match, deal, state.street, state.player), state
    )


@inline
def best_action(
    hero: Responder, target: Bot, match: MatchState, net_wins: Floats, state: HandState
) -> int:
    """Greedy, as if the hand were then checked down. It is not given the deal, so it cannot peek.

    The paper's wp·(pot + a) − (1 − wp)·(asked + a) is written with net = 2·wp − 1.
    """
    view = match.public
    board = match.public.boards[state.street]
    half = called_pot(view.rules, state) / 2
    asked = to_call(view.rules, state)
    total, net = weigh(match.target_range, board, net_wins)
    chosen = CALL
    best = half - asked + half * net / total
    if best <= 0 and asked > 0:
        chosen = FOLD
        best = 0.0
    for amount, unit in ((100.0, PER_CENT), (float(ALL_CHIPS), CHIPS)):
        action = sized_raise(view.rules, state, amount, unit) if hero.raises else CALL
        if action == CALL:
            break
        push(view, action)
        ask(target, view, match.answer)
        view.moves[0] -= 1
        folds = row_for(match.answer, FOLD)
        for hand in range(len(HANDS)):
            hero.staying[hand] = match.target_range[hand] * (1 - folds[hand])
        staying, net = weigh(hero.staying, board, net_wins)
        worth = (
            half - asked + (half * (total - staying) + (half + action - state.faced) * net) / total
        )
        if worth > best:
            chosen = action
            best = worth
    return chosen
