"""Split a line of poker into words, however it is spelt.

    x b50 c Ah b33%            our own way
    Check, Bet 50, Call        in words, with or without commas
    r:0:c:b50:c:Ah:b150        a node of PioSOLVER
    r300c/cr600f               the betting of the Annual Computer Poker Competition (ACPC)

The last two count a bet from the start of the hand, and ours from the start of the street. Such a
total becomes a word like `@150`. What a word means depends on the state of the hand, and that is
for `hand_line.py` to say.
"""

import re

from counterplay.errors import CounterplayError
from counterplay.poker.cards.notation import CARD_NAMES, parse_cards, plain
from counterplay.poker.table.sizes import NUMBER
from counterplay.text import shorten

ANY_CARD = "*"
HAND_TOTAL = "@"
ACTION = re.compile(rf"[xfc]|[bra]{NUMBER}?|[br]{NUMBER}(?:%|x|bb)|@{NUMBER}", re.ASCII)

_LETTERS = {"fold": "f", "check": "x", "call": "c", "limp": "c", "bet": "b", "raise": "r"}
_LETTERS |= dict.fromkeys(("allin", "all-in", "push", "shove", "jam"), "a")
_AMOUNT = rf"{NUMBER}(?:%|x|bb)?"
_SPELT_OUT = re.compile(rf"({'|'.join(_LETTERS)})(?:e?s)?-?({_AMOUNT})?", re.ASCII)
_BARE_AMOUNT = re.compile(_AMOUNT, re.ASCII)
_CARDS = re.compile(r"(?:(?:10|[2-9tjqka])[cdhs])++", re.ASCII)
_ACPC = re.compile(r"(?:[fc/]|r\d{0,12}+){2,}+", re.ASCII)
_PIO_ROOT = re.compile(r"r:0(?::|$)")


def split_line(text: str) -> list[str]:
    """Give the actions in our short spelling, and the cards one by one.

    A word that is neither stays as it is, so that its reader can name it in an error.
    """
    line = plain(text).strip()
    if root := _PIO_ROOT.match(line):
        parts = filter(None, line[root.end() :].split(":"))
        return [word for part in parts for word in _short(re.sub("^b", HAND_TOTAL, part))]
    if _ACPC.fullmatch(line):
        return [re.sub(r"r(?=\d)", HAND_TOTAL, part) for part in re.findall(r"[fc]|r\d*", line)]
    line = re.sub(r"\ball[ \t]in\b", "allin", line)
    # An amount belongs to the verb before it: "raise to 2.5 bb" is one word.
    line = re.sub(r"\b(bets?|raises?|all-?in)\s++(?:to\s++)?(?=\.?\d++(?![cdhs]))", r"\1", line)
    line = re.sub(r"(?<=\d)\s++(?=%|bb\b)", "", line)
    return [word for part in line.replace(",", " ").split() for word in _short(part)]


def _short(word: str) -> list[str]:
    if spelt_out := _SPELT_OUT.fullmatch(word):
        letter = _LETTERS[spelt_out[1]]
        return [letter + (spelt_out[2] or "") if letter in "bra" else letter]
    if _CARDS.fullmatch(word):
        return [CARD_NAMES[card] for card in parse_cards(word)]
    return [f"b{word}" if _BARE_AMOUNT.fullmatch(word) else word]


def is_card(word: str) -> bool:
    """Tell whether a word of `split_line` is a card, or stands for any."""
    return word == ANY_CARD or word in CARD_NAMES


def split_actions(text: str) -> tuple[str, ...]:
    """Split a line that must hold nothing but actions."""
    words = tuple(split_line(text))
    if not words or not all(map(ACTION.fullmatch, words)):
        raise CounterplayError(
            f'Cannot read the line {shorten(text)!r}. Write it without cards, like "x b50 r150".'
        )
    return words
