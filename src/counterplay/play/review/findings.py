"""What has been found at one of the hero's decisions, and the row that tells it to a student."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from counterplay.formats.hands.played_hand import PlayedHand
from counterplay.model.position import known
from counterplay.play.grades import Grade, grade
from counterplay.play.review.advice import Advice
from counterplay.play.review.street_solves import Question
from counterplay.poker.cards.hand_classes import DRAWS, MADE, classes_on
from counterplay.poker.cards.notation import HAND_NAMES
from counterplay.poker.table.hand_line import HandLine, PokerNotation
from counterplay.poker.table.hand_state import seats_in_hand, to_call
from counterplay.poker.table.key_types import STREETS
from counterplay.poker.table.line_in_words import in_players_units, move_in_words

Decision = dict[str, Any]
STREET_NAMES = ("preflop", *STREETS)


class Doubt(NamedTuple):
    """A supposition, and the share of the pot that it adds to the error."""

    words: str
    share: float


class Finding(NamedTuple):
    """Amounts, and those in the labels of actions, are in big blinds."""

    move: int  # its place in the hand's line
    advice: Advice
    hand: int
    taken: str
    pot: float
    doubts: tuple[Doubt, ...]
    notes: tuple[str, ...]
    question: Question  # its spot begins at this decision

    def with_doubt(self, doubt: Doubt) -> "Finding":
        """Add one more."""
        return self._replace(doubts=(*self.doubts, doubt))

    @property
    def grade(self) -> Grade:
        """The hero's action beside the solution's."""
        advice = self.advice
        strategy = dict(zip(advice.options, advice.strategy[self.hand].tolist(), strict=True))
        values = dict(
            zip(advice.options, map(known, advice.values[self.hand].tolist()), strict=True)
        )
        if self.taken == "f" and any(value is not None for value in values.values()):
            values.setdefault("f", 0.0)  # no tree has a fold where a check is free
        error = advice.errors.item(self.hand) + self.pot * sum(each.share for each in self.doubts)
        return grade(self.taken, strategy, values, error=error)


def decision_of(hand: PlayedHand, finding: Finding) -> Decision:
    """Give the row of a finding that has a loss."""
    before = hand.line.up_to(finding.move)
    rules = before.rules
    graded = finding.grade
    in_chips = HandLine(PokerNotation(rules), before.cards)
    for action in before.actions:
        in_chips.take(action)
    real_move = in_chips.notation.label(before.state, hand.line.actions[finding.move])
    *words, taken = in_big_blinds([*in_chips.words(), real_move], rules.big_blind)
    return {
        "hand": hand.name,
        "position": hand.positions[before.state.player],
        "cards": HAND_NAMES[finding.hand],
        "street": STREET_NAMES[before.state.street],
        "line": " ".join(words),
        "story": in_players_units(before, hand.positions),
        "action": taken,
        "loss": graded.loss,
        "error": graded.error,
        "mistake": graded.mistake,
        "best": graded.best,
        "why": _why(before, finding, graded),
        "pot": finding.pot,
        "strategy": graded.strategy,
        "losses": graded.losses(),
        "note": " ".join([*finding.notes, *(doubt.words for doubt in finding.doubts)]),
        "move": finding.move,
        "source": hand.source,
    }


def _why(line: HandLine, finding: Finding, graded: Grade) -> str:
    """Say what the hand has, what it would need, and what the two actions are worth."""
    sentences = []
    state = line.state
    waiting = [seat for seat in seats_in_hand(state) if not state.acted >> seat & 1]
    if line.cards or not set(waiting) - {state.player}:  # else most of the others will yet fold
        ranges = "that range" if len(seats_in_hand(state)) == 2 else "those ranges"
        equity = finding.advice.equity[finding.hand]
        sentences.append(
            f"{_holding(line, finding.hand)} has {equity:.0%} equity against {ranges}."
        )
        if cost := to_call(line.rules, state) / line.rules.big_blind:
            reach = state.put_in[state.player] + to_call(line.rules, state)
            pot = (
                line.rules.pot + sum(min(own, reach) for own in state.put_in)
            ) / line.rules.big_blind
            sentences.append(
                f"A call of {cost:.3g} to win {pot:.3g} needs {cost / (pot + cost):.0%}, "
                "leaving rake and later bets aside."
            )
    worth = [
        f"{move_in_words(action)}: {round(graded.values[action] or 0, 2) + 0:+.2f} bb"
        for action in dict.fromkeys((graded.best, graded.action))
    ]
    return " ".join([*sentences, f"From here on, {'; '.join(worth)}."])


def _holding(line: HandLine, hand: int) -> str:
    if not line.cards:
        return "The hand"
    made, draw = (classes[hand] for classes in classes_on(tuple(line.cards)))
    names = [MADE[made], *([DRAWS[draw]] if DRAWS[draw] != "no_draw" else [])]
    return f"The hand ({', '.join(names).replace('_', ' ')})"


def in_big_blinds(words: Sequence[str], big_blind: float) -> list[str]:
    """Rewrite the amounts in the words of a line."""
    return [
        f"{word[0]}{round(float(word[1:]) / big_blind, 2):g}" if word[0] in "bra" else word
        for word in words
    ]
