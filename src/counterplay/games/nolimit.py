from counterplay.model.game import game
from counterplay.model.helpers import helper, labeller
from counterplay.model.table import Table
from counterplay.specs import whole_number

FOLD, CHECK, CALL = 0, 1, 2  # any larger option is the total to raise to


def check(stack: int, cards: int) -> None:
    whole_number("nolimit: stack", stack, 3, 60)
    whole_number("nolimit: cards", cards, 1, 10_000)


@game(players=2, native=True, big_blind=2, algorithm="dcfr+", check=check)
def nolimit(table: Table, stack: int = 30, cards: int = 5) -> tuple[int, int]:
    """One round of no-limit poker: one card each, blinds of 1 and 2, every whole raise."""
    first = table.chance(range(1, cards + 1), seen_by=0)
    second = table.chance(range(1, cards + 1), seen_by=1)

    player, own, level, last_raise = 0, 1, 2, 2
    while True:
        legal = bets(own, level, last_raise, stack)
        action = table.choose(player, range(stack + 1), legal=legal, labels=names(stack))
        if action == FOLD:
            return (-own, own) if player == 0 else (own, -own)
        if action > CALL:
            own, level, last_raise = level, action, action - level
        elif own == 1:  # the small blind has called, and the big blind may still raise
            own = level
        else:
            net = level if first > second else -level if first < second else 0
            return net, -net
        player = 1 - player


@helper
def bets(own: int, level: int, last_raise: int, stack: int) -> int:
    """The legal options as a bit mask. An all-in is legal even when it is a short raise."""
    raises = (2 << stack) - (1 << min(level + last_raise, stack)) if level < stack else 0
    return raises | (1 << CHECK if own == level else 1 << FOLD | 1 << CALL)


@labeller
def names(stack: int) -> list[str]:
    return ["fold", "check", "call", *(f"r{total}" for total in range(CALL + 1, stack + 1))]
