"""Hand histories for the tests, written as the sites write them."""

import random
import re

import counterplay as cp
from counterplay.poker.cards.notation import CARD_NAMES, HAND_NAMES, HANDS
from counterplay.poker.table.hand_line import HandLine
from counterplay.poker.table.hand_state import BOARD_SIZES

STARS = """\
PokerStars Hand #1001:  Hold'em No Limit ($0.50/$1.00 USD) - 2024/01/15 14:30:00 ET
Table 'Alpha' 6-max Seat #1 is the button
Seat 1: Button ($1,020 in chips) 
Seat 2: Small ($12 in chips) 
Seat 4: Hero ($16 in chips) 
Seat 5: Away ($30 in chips) is sitting out
Small: posts small blind $0.50
Hero: posts big blind $1
*** HOLE CARDS ***
Dealt to Hero [Ah Kh]
Button: raises $1.50 to $2.50
Small said, "Hero: folds"
Small: folds 
Hero: calls $1.50
*** FLOP *** [Qh Jh 2c]
Hero: checks 
Button: bets $2.75
Hero: calls $2.75
*** TURN *** [Qh Jh 2c] [Th]
Hero: checks 
Button: checks 
*** RIVER *** [Qh Jh 2c Th] [3d]
Hero: checks 
Button: bets $4
Hero: folds 
Uncalled bet ($4) returned to Button
Button collected $10.50 from pot
*** SUMMARY ***
Total pot $11 | Rake $0.50
Board [Qh Jh 2c Th 3d]
Seat 1: Button (button) collected ($10.50)
Seat 2: Small (small blind) folded before Flop
Seat 4: Hero (big blind) folded on the River
"""  # noqa: W291
LINE = "r2.5 f c Qh Jh 2c x b2.75 c Th x x 3d x b4 f"

FULL_TILT = """\
Full Tilt Poker Game #1001: Table Alpha (6 max) - $0.50/$1 - No Limit Hold'em - 14:30:00 ET
Seat 1: Button ($1,020)
Seat 2: Small ($12)
Seat 4: Hero ($16)
Small posts the small blind of $0.50
Hero posts the big blind of $1
The button is in seat #1
*** HOLE CARDS ***
Dealt to Hero [Ah Kh]
Button raises to $2.50
Small: he always folds
Small folds
Hero calls $1.50
*** FLOP *** [Qh Jh 2c]
Hero checks
Button bets $2.75
Hero calls $2.75
*** TURN *** [Qh Jh 2c] [Th]
Hero checks
Button checks
*** RIVER *** [Qh Jh 2c Th] [3d]
Hero checks
Button bets $4
Hero folds
*** SUMMARY ***
Total pot $11 | Rake $0.50
"""

PARTY = """\
Game #1001 starts.

#Game No : 1001
***** Hand History for Game 1001 *****
$100 USD NL Texas Hold'em - Monday, January 15, 14:30:00 EDT 2024
Table Alpha (Real Money)
Seat 1 is the button
Total number of players : 3
Seat 1: Button ( $1,020 USD )
Seat 2: Small ( $12 USD )
Seat 4: Hero ( $16 USD )
Small posts small blind [$0.50 USD].
Hero posts big blind [$1 USD].
** Dealing down cards **
Dealt to Hero [  Ah Kh ]
Button raises [$2.50 USD]
Small folds
Hero calls [$1.50 USD]
** Dealing Flop ** [ Qh, Jh, 2c ]
Hero checks
Button bets [$2.75 USD]
Hero calls [$2.75 USD]
** Dealing Turn ** [ Th ]
Hero checks
Button checks
** Dealing River ** [ 3d ]
Hero checks
Button bets [$4 USD]
Hero folds
"""

ABSOLUTE = """\
Stage #1001: Holdem  No Limit $1 - 2009-07-01 00:00:00 (ET)
Table: ALPHA (Real Money) Seat #1 is the dealer
Seat 1 - Button ($1,020 in chips)
Seat 2 - Small ($12 in chips)
Seat 4 - Hero ($16 in chips)
Small - Posts small blind $0.50
Hero - Posts big blind $1
*** POCKET CARDS ***
Dealt to Hero [Ah Kh]
Button - Raises $2.50 to $2.50
Small - Folds
Hero - Calls $1.50
*** FLOP *** [Qh Jh 2c]
Hero - Checks
Button - Bets $2.75
Hero - Calls $2.75
*** TURN *** [Qh Jh 2c] [10h]
Hero - Checks
Button - Checks
*** RIVER *** [Qh Jh 2c 10h] [3d]
Hero - Checks
Button - Bets $4
Hero - Folds
"""

ONGAME = """\
***** History for hand 1001 *****
Start hand: Wed Jul 01 00:00:00 CEST 2009
Table: Alpha [1] (NO_LIMIT TEXAS_HOLDEM $0.50/$1, Real money)
Button: seat 1
Players in round: 3
Seat 1: Button ($1,020) 
Seat 2: Small ($12) 
Seat 4: Hero ($16) 
Small posts small blind ($0.50)
Hero posts big blind ($1)
---
Dealing pocket cards
Dealing to Hero: [Ah, Kh]
Button raises $2.50 to $2.50
Small folds
Hero calls $1.50
--- Dealing flop [Qh, Jh, 2c]
Hero checks
Button bets $2.75
Hero calls $2.75
--- Dealing turn [Th]
Hero checks
Button checks
--- Dealing river [3d]
Hero checks
Button bets $4
Hero folds
---
Summary:
Seat 1: Button ($1,025.25), net: +$5.25
***** End of hand 1001 *****
"""  # noqa: W291

EIGHTS = """\
#Game No : 1001
***** 888poker Hand History for Game 1001 *****
$0.50/$1 Blinds No Limit Holdem - *** 15 01 2024 14:30:00
Table Alpha 6 Max (Real Money)
Seat 1 is the button
Total number of players : 3
Seat 1: Button ( $1,020 )
Seat 2: Small ( $12 )
Seat 4: Hero ( $16 )
Small posts small blind [$0.50]
Hero posts big blind [$1]
** Dealing down cards **
Dealt to Hero [ Ah, Kh ]
Button raises [$2.50]
Small folds
Hero calls [$1.50]
** Dealing flop ** [ Qh, Jh, 2c ]
Hero checks
Button bets [$2.75]
Hero calls [$2.75]
** Dealing turn ** [ Th ]
Hero checks
Button checks
** Dealing river ** [ 3d ]
Hero checks
Button bets [$4]
Hero folds
** Summary **
Button collected [ $10.50 ]
"""


def _as_stars_without_colons(heading):
    body = STARS.partition("\n")[2].replace(" in chips", "").replace("pot $11", "pot $10.50")
    return heading + "\n" + re.sub(r"(?m)^(Button|Small|Hero):", r"\1", body)


WINAMAX = _as_stars_without_colons(
    "Winamax Poker - CashGame - HandId: #1001 - Holdem no limit (0.50€/1€) - 2024/01/15"
).replace("*** HOLE CARDS ***", "*** PRE-FLOP ***")
WINNING = _as_stars_without_colons("Hand #1001 - Holdem(No Limit) - $0.50/$1.00 - 2024/01/15")

IGNITION = """\
Ignition Hand #1001 TBL#1 HOLDEM No Limit - 2024-01-15 14:30:00
Seat 90: Small Blind ($12 in chips)
Seat 7: Big Blind [ME] ($16 in chips)
Seat 31: Dealer ($1,020 in chips)
Dealer : Set dealer [3]
Small Blind : Small Blind $0.50
Big Blind  [ME] : Big blind $1
*** HOLE CARDS ***
Small Blind : Card dealt to a spot [7c 2d]
Big Blind  [ME] : Card dealt to a spot [Ah Kh]
Dealer : Card dealt to a spot [9s 9c]
Dealer : Raises $2.50 to $2.50
Dealer : Raises $2.50 to $2.50
Small Blind : Folds
Big Blind  [ME] : Calls $1.50
*** FLOP *** [Qh Jh 2c]
Big Blind  [ME] : Checks
Dealer : Bets $2.75
Big Blind  [ME] : Calls $2.75
*** TURN *** [Qh Jh 2c] [Th]
Big Blind  [ME] : Checks
Dealer : Checks
*** RIVER *** [Qh Jh 2c Th] [3d]
Big Blind  [ME] : Checks
Dealer : Bets $4
Big Blind  [ME] : Folds
Dealer : Return uncalled portion of bet $4
*** SUMMARY ***
Total Pot($11)
"""

IPOKER = """\
<session sessioncode="1">
<general><gametype>Holdem NL $0.50/$1</gametype></general>
<game gamecode="1001">
  <player seat="1" name="Button" chips="$1,020" dealer="1" win="$10.50" bet="$9.25" />
  <player seat="2" name="Small" chips="$12" dealer="0" win="$0" bet="$0.50" />
  <player seat="4" name="Hero" chips="$16" dealer="0" win="$0" bet="$5.25" />
  <action no="1" player="Small" type="1" sum="$0.50" />
  <action no="2" player="Hero" type="2" sum="$1" />
  <cards type="Pocket" player="Hero">hA hK</cards>
  <action no="3" player="Button" type="23" sum="$2.50" />
  <action no="4" player="Small" type="0" sum="$0" />
  <action no="5" player="Hero" type="3" sum="$1.50" />
  <cards type="Flop" player="">hQ hJ c2</cards>
  <action no="6" player="Hero" type="4" sum="$0" />
  <action no="7" player="Button" type="5" sum="$2.75" />
  <action no="8" player="Hero" type="3" sum="$2.75" />
  <cards type="Turn" player="">h10</cards>
  <action no="9" player="Hero" type="4" sum="$0" />
  <action no="10" player="Button" type="4" sum="$0" />
  <cards type="River" player="">d3</cards>
  <action no="11" player="Hero" type="4" sum="$0" />
  <action no="12" player="Button" type="5" sum="$4" />
  <action no="13" player="Hero" type="0" sum="$0" />
</game>
</session>
"""


HEADING = """\
PokerStars Hand #7: Hold'em No Limit ($1/$2) - 2024/01/15
Table 'A' 6-max Seat #1 is the button
Seat 1: A ($100 in chips)
Seat 2: B ($100 in chips)
Seat 3: C ($100 in chips)
Seat 4: D ($100 in chips)
"""
BLINDS = "B: posts small blind $1;C: posts big blind $2;"
ODD_HANDS = {  # what is written; the line, and the first pot
    "post": (f"{BLINDS}D: posts big blind $2;|D: checks;A: folds;B: folds;C: folds", "x f f f", 5),
    "dead": (f"{BLINDS}D: posts small & big blinds $3;|D: folds;A: folds;B: folds", "f f f", 6),
    "no small blind": ("B: posts big blind $2;|C: folds;D: folds;A: folds", "f f f", 2),
    "straddle": (f"{BLINDS}D: posts straddle $4;|A: folds;B: folds;C: folds", "f f f", 7),
    "isolate": (
        f"{BLINDS}|D: raises $98 to $100 and is all-in;A: folds;B: folds;C: calls $98;"
        "*** FIRST FLOP *** [2c 3c 4c];*** SECOND FLOP *** [5c 6c 7c]",
        "a100 f f c",
        3,
    ),
}


def odd_hand(name):
    text = ODD_HANDS[name][0].replace("|", "*** HOLE CARDS ***;Dealt to A [Ah Kh];")
    return HEADING + text.replace(";", "\n")


def phh(table, line, holes, name="1", scale=1):
    """Write a hand at a spot's table as PHH. `holes` go by the spot's seats."""
    menus = cp.spot(**table).form.table
    count = len(menus.names)
    order = [1, 0] if count == 2 else [count - 2, count - 1, *range(count - 2)]
    hand = HandLine(menus.notation).read(line)
    unit = float(menus.chip) * scale
    actions = [f"d dh p{n + 1} {holes.get(menus.names[s], '????')}" for n, s in enumerate(order)]
    for state, action, later in zip(hand.states, hand.actions, hand.states[1:], strict=False):
        word = {-1: "f", 0: "cc"}.get(action) or f"cbr {round(action * unit, 6)}"
        actions.append(f"p{order.index(state.player) + 1} {word}")
        if state.street < later.street < 4:
            dealt = hand.cards[BOARD_SIZES[state.street] : BOARD_SIZES[later.street]]
            actions += [f"d db {''.join(CARD_NAMES[card] for card in dealt)}"] * bool(dealt)
    return (
        f"variant = 'NT'\nhand = '{name}'\nantes = {[0] * count}\nmin_bet = {scale}\n"
        f"blinds_or_straddles = {[*(scale * b for b in table['blinds']), *[0] * count][:count]}\n"
        f"starting_stacks = {[scale * float(menus.stacks[seat]) for seat in order]}\n"
        f"players = {[menus.names[seat] for seat in order]}\nactions = {actions}\n"
    )


def played_by_the_solution(run, line, seats, seed):
    """Deal two seats their hands after a line to the flop, and play on by solving each street."""
    rng = random.Random(seed)
    start = cp.browse(run, line)
    weights = [start.range(seat).weights() for seat in seats]
    hands = [0, 0]
    while len(out := set(HANDS[hands].ravel())) < 4:
        hands = [rng.choices(range(len(HANDS)), own)[0] for own in weights]
    board = rng.sample([name for card, name in enumerate(CARD_NAMES) if card not in out], 5)
    names = [HAND_NAMES[hand] for hand in hands]
    solved = cp.solve_from(run, f"{line} {''.join(board[:3])}", quick=True)
    words = []
    later = board[3:]
    while (here := cp.browse(solved, " ".join(words))).options and min(here.stacks) + here.to_call:
        if here.player is None:
            words.append(later.pop(0))
        elif (own := here.hands.get(names[here.player])) is None:
            return played_by_the_solution(run, line, seats, seed + 10**6)
        else:
            words += rng.choices(list(own.strategy), list(own.strategy.values()))
    return " ".join([line, *board[:3], *words]), dict(zip(seats, names, strict=True))
