"""Cards are 0 to 51: four times the rank, plus the suit. A hand is one of the 1,326 pairs."""

import re
from collections.abc import Sequence
from itertools import permutations

import numpy as np

from counterplay.errors import CounterplayError
from counterplay.text import shorten

RANKS = "23456789TJQKA"
SUITS = "cdhs"
CARD_NAMES = [rank + suit for rank in RANKS for suit in SUITS]
HANDS = np.array([(high, low) for high in range(52) for low in range(high)])  # [1326, 2]
HAND_NAMES = np.array([CARD_NAMES[high] + CARD_NAMES[low] for high, low in HANDS.tolist()], object)
HAND_NUMBERS: dict[str, int] = {name: number for number, name in enumerate(HAND_NAMES)}
HAND_OF = np.full((52, 52), -1)
HAND_OF[HANDS[:, 0], HANDS[:, 1]] = HAND_OF[HANDS[:, 1], HANDS[:, 0]] = np.arange(len(HANDS))
HOLDS = (HANDS[None] == np.arange(52)[:, None, None]).any(axis=2)  # [cards, hands]

# What each of the 24 renamings of suits does to cards and to hands. The first changes nothing.
CARD_IMAGES = np.array(
    [[card & ~3 | suits[card & 3] for card in range(52)] for suits in permutations(range(4))]
)
HAND_IMAGES = HAND_OF[CARD_IMAGES[:, HANDS[:, 0]], CARD_IMAGES[:, HANDS[:, 1]]]

_SYMBOLS = str.maketrans("♣♦♥♠♧♢♡♤–—−", "cdhscdhs---", "\ufe0f\ufe0e\ufeff")


def without_symbols(text: str) -> str:
    """Put letters in place of suit symbols, and hyphens in place of dashes."""
    return text.translate(_SYMBOLS)


def plain(text: str) -> str:
    """Give a user's text in lower case, with letters for suit symbols."""
    return without_symbols(text).lower()


def parse_cards(text: str) -> list[int]:
    """Read cards such as `Qs7h2d`, each of which may come only once."""
    letters = re.sub(r"[\s,]", "", plain(text)).replace("10", "t")
    if not re.fullmatch(r"([2-9tjqka][cdhs])*", letters):
        raise CounterplayError(f"Cannot read the cards {shorten(text)!r}. Write them like Qs7h2d.")
    cards = [
        CARD_NAMES.index(letters[at].upper() + letters[at + 1]) for at in range(0, len(letters), 2)
    ]
    for position, card in enumerate(cards):
        if card in cards[:position]:
            raise CounterplayError(f"{shorten(text)!r} holds the card {CARD_NAMES[card]} twice.")
    return cards


def name_cards(cards: Sequence[int]) -> str:
    """Write cards in a row, such as `Qs7h2d`."""
    return "".join(CARD_NAMES[card] for card in cards)


def respell(text: str) -> str:
    """The usual spelling of a card or a hand; other text stays as it is."""
    try:
        return name_cards(sorted(parse_cards(text), reverse=True))
    except CounterplayError:
        return text


def _class_name(high: int, low: int) -> str:
    kind = "" if high >> 2 == low >> 2 else "s" if high & 3 == low & 3 else "o"
    return RANKS[high >> 2] + RANKS[low >> 2] + kind


# The 169 classes, like AA, AKs and AKo, and each hand's.
_classes, CLASS_OF = np.unique([_class_name(*hand) for hand in HANDS.tolist()], return_inverse=True)
CLASS_NAMES: list[str] = _classes.tolist()
CLASS_RANKS = np.array([[RANKS.index(name[0]), RANKS.index(name[1])] for name in CLASS_NAMES])
# Row by row: pairs on the diagonal, and suited hands above it.
GRID = [
    _class_name(4 * max(row, column) + (row <= column), 4 * min(row, column))
    for row in range(12, -1, -1)
    for column in range(12, -1, -1)
]


ONE_OF_EACH_CLASS = np.unique(CLASS_OF, return_index=True)[1]


def treat_classes_alike(ranges: np.ndarray) -> bool:
    """Tell whether [seats, 1326] ranges give all hands of a class one weight."""
    return bool((ranges == ranges[:, ONE_OF_EACH_CLASS[CLASS_OF]]).all())
