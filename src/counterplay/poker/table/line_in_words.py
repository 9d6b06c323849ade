"""Tell a line as a player would: BTN raises to 2.5, BB calls. K♠9♥7♦ (5.5): BB checks."""

from collections.abc import Sequence
from fractions import Fraction

from counterplay.poker.cards.notation import name_cards
from counterplay.poker.table.hand_line import HandLine
from counterplay.poker.table.hand_state import BOARD_SIZES, CALL, FOLD, PREFLOP, HandState, is_over

_SUITS = str.maketrans("cdhs", "♣♦♥♠")


def with_suits(cards: str) -> str:
    """Write cards like `Ks9h` with the signs of their suits."""
    return cards.translate(_SUITS)


def move_in_words(label: str) -> str:
    """Write an action like `r250` as `raise to 250`."""
    verb = {"f": "fold", "x": "check", "c": "call", "b": "bet", "r": "raise to", "a": "all in"}
    return f"{verb[label[0]]} {label[1:]}".strip()


def line_in_words(line: HandLine, names: Sequence[str], chip: Fraction | None = None) -> str:
    """Tell a line, with each chip worth `chip` if that is given.

    Before the flop, a seat that only folds is left out, unless it is the last to move.
    """

    def amount(chips: float) -> str:
        return f"{round(float(chips * (chip or line.notation.chip)), 2 if chip else 9):.12g}"

    streets: dict[int, list[str]] = {}
    pots: dict[int, str] = {}
    for count, state in enumerate(line.states):
        pots.setdefault(state.street, amount(line.rules.pot + sum(state.put_in)))
        if not is_over(state) and len(line.cards) >= BOARD_SIZES[state.street]:
            streets.setdefault(state.street, [])
        if count == len(line.actions):
            break
        only_folds = line.actions[count] == FOLD and not state.acted >> state.player & 1
        if state.street != PREFLOP or not only_folds or count + 1 == len(line.actions):
            action = line.actions[count]
            letter = line.notation.label(state, action)[0]
            move = _third_person(letter + amount(action) if action > CALL else letter, state)
            streets[state.street].append(f"{names[state.player].upper()} {move}")

    sentences = []
    for street, moves in streets.items():
        first = 0 if street == line.rules.first_street else BOARD_SIZES[street - 1]
        cards = with_suits(name_cards(line.cards[first : BOARD_SIZES[street]]))
        head = f"{cards} ({pots[street]})" if cards else ""
        sentences.append(": ".join(filter(None, (head, ", ".join(moves)))))
    return " ".join(f"{sentence}." for sentence in sentences if sentence)


def in_players_units(line: HandLine, names: Sequence[str]) -> str:
    """Tell a line in big blinds, if it has blinds."""
    big_blind = line.rules.big_blind
    return line_in_words(line, names, Fraction(1, big_blind) if big_blind else None)


def _third_person(label: str, state: HandState) -> str:
    if label == "c" and state.street == PREFLOP and not state.raises:
        return "limps"
    if label[0] == "a":
        return f"goes all in for {label[1:]}"
    verb, _, amount = move_in_words(label).partition(" ")
    return f"{verb}s {amount}".strip()
