"""How users may name hold'em hands."""

from collections.abc import Iterable, Sequence

from counterplay.model.position import HandNames
from counterplay.poker.cards.hand_classes import Selection
from counterplay.poker.cards.notation import CLASS_NAMES, CLASS_OF, HAND_NUMBERS, respell


class CardNames(HandNames):
    """Names of hands on a board: two cards, a range, or a class like `top_pair`."""

    has_classes = True

    def __init__(self, board: Sequence[int] = ()) -> None:
        self._board = board

    def respell(self, label: str) -> str:
        return respell(label)

    def meant_by(self, text: str, hands: Iterable[str]) -> list[str]:
        meant = Selection(text).on(self._board)
        return [name for name in hands if meant[HAND_NUMBERS[name]]]

    def class_of(self, hand: str) -> str:
        return CLASS_NAMES[CLASS_OF[HAND_NUMBERS[hand]]]


class ClassNames(HandNames):
    """Names of hands, in a game whose hands are the 169 classes."""

    has_classes = True

    def meant_by(self, text: str, hands: Iterable[str]) -> list[str]:
        meant = {CLASS_NAMES[kind] for kind in CLASS_OF[Selection(text).on(())]}
        return [name for name in hands if name in meant]

    def class_of(self, hand: str) -> str:
        return hand
