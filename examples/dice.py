"""Two-dice Bluff as native rules: billions of histories, sampled without being listed.

counterplay solve examples/dice.py:dice --nodes 1e7
"""

import counterplay as cp

LIAR = 24
BIDS = (*(f"{bid // 6 + 1}x{bid % 6 + 1}" for bid in range(LIAR)), "liar")


@cp.helper
def roll(table, player):
    first, second = table.chance(range(1, 7)), table.chance(range(1, 7))
    hand = min(first, second), max(first, second)
    table.tell(player, hand)
    return hand


@cp.game(players=2, native=True)
def dice(table):
    both = roll(table, 0) + roll(table, 1)
    bidder, bid = 0, table.choose(0, range(LIAR), labels=BIDS)
    while True:
        reply = table.choose(1 - bidder, range(bid + 1, LIAR + 1), labels=BIDS)
        if reply == LIAR:
            break
        bidder, bid = 1 - bidder, reply
    found = 0
    for die in both:
        found += die == bid % 6 + 1 or die == 6
    return (1, -1) if (found > bid // 6) == (bidder == 0) else (-1, 1)
