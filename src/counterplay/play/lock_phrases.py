"""Read a lock as a coach says it: `x b50: folds 70%, weakest first`."""

import re
from typing import NamedTuple

from counterplay.errors import CounterplayError
from counterplay.text import shorten

_LETTERS = {"fold": "f", "call": "c", "check": "x", "bet": "bra", "raise": "bra", "shove": "a"}
_AMOUNT = r"\d{1,3}(?:[.,]\d{1,6})?"
_PHRASE = re.compile(
    rf"""(?P<who>(?:\S+\ ){{0,2}}?) (?P<never>never\ )?
    (?: (?P<verb>{"|".join(_LETTERS)})s? (?:\ (?P<size>[bra]\d\S*))?
      | (?P<label>[bra]\d\S*|[fcxa]) )
    (?: \ (?P<share>{_AMOUNT})\ ?%
      | \ (?P<points>{_AMOUNT})\ (?:points?|pts?)\ (?P<way>more|less) )?
    (?: ,?\ (?P<first>weakest|strongest)\ first )? \.?""",
    re.VERBOSE | re.IGNORECASE,
)
_HOW = (
    'Give the line, a colon and the play: "x b50: folds 70%, weakest first", '
    '"x: bets 10 points more", "x b50: top_pair calls 100%" or "x: never b125".'
)


class LockPhrase(NamedTuple):
    """How often some hands take some actions at one decision."""

    text: str
    line: str
    who: list[str]  # a seat, hands, or both
    action: str  # one action in any spelling; or if it is empty,
    letters: str  # all whose labels begin with one of these
    share: float | None  # of the hands; or if it is None,
    shift: float | None  # what is added to the solution's share. With neither, it is forbidden
    weakest_first: bool | None

    @property
    def forbids(self) -> bool:
        """Whether it only takes actions away, and leaves the rest free."""
        return self.share is None and self.shift is None


def read_phrase(text: str) -> LockPhrase:
    """Read one phrase, or explain how they go."""
    line, _, play = str(text).rpartition(":")
    found = _PHRASE.fullmatch(" ".join(play.split())) if len(play) < 500 else None
    if found is None or bool(found["never"]) == bool(found["share"] or found["points"]):
        raise CounterplayError(f"Cannot read {shorten(str(text))!r}. {_HOW}")
    amount = float((found["share"] or found["points"] or "0").replace(",", ".")) / 100
    if amount > 1:
        raise CounterplayError(f"{shorten(text)!r} asks for more than all hands.")
    return LockPhrase(
        text=text,
        line=line.strip(),
        who=found["who"].split(),
        action=found["size"] or found["label"] or "",
        letters=_LETTERS.get((found["verb"] or "").lower(), ""),
        share=amount if found["share"] else None,
        shift=(amount if found["way"].lower() == "more" else -amount) if found["way"] else None,
        weakest_first=found["first"].lower() == "weakest" if found["first"] else None,
    )
