"""Grade the hero's decisions in one hand, street by street."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Any

from counterplay.cluster.pool import Host
from counterplay.errors import CounterplayError
from counterplay.formats.hands.played_hand import PlayedHand, Skipped
from counterplay.jit.kernels import Floats
from counterplay.model.position import known
from counterplay.play.grades import grade
from counterplay.play.review.advice import RARE, Advice
from counterplay.play.review.nearest_line import MatchedMove, PreflopRun
from counterplay.play.review.street_solves import StreetQuestion, advice_on_street
from counterplay.poker.cards.notation import HAND_NAMES, name_cards
from counterplay.poker.table.hand_line import HandLine, PokerNotation
from counterplay.poker.table.hand_state import BOARD_SIZES, FLOP, FOLD, PREFLOP, RIVER
from counterplay.poker.table.key_types import STREETS
from counterplay.poker.table.later_table import TableNow, street_keys
from counterplay.poker.table.line_in_words import line_in_words

Decision = dict[str, Any]
STREET_NAMES = ("preflop", *STREETS)
_USUAL_MENUS = {  # for a run that has no later betting
    "flop": {"bet": "33% 75%", "raise": "3x", "cap": 2},
    "turn": {"bet": "66%", "raise": "a"},
    "river": {"bet": "66%", "raise": "a"},
}
_ERROR_OF_A_SUPPOSITION = 0.5  # of the pot
_IN_PRIZES = "The loss is in prize equity, at what a big blind is worth in the first pot."
_STRAY = "The solution hardly gets here with this hand, so the opponent does not expect it."
_SUPPOSED = "The solution hardly plays as the opponent did, so their range is a supposition."


class HandReviewer:
    """Walks through one hand, and carries the ranges from street to street."""

    def __init__(self, hand: PlayedHand, hero: int, run: PreflopRun, quick: bool) -> None:
        self._hand = hand
        self._line = hand.line
        self._hero = hero
        self._run = run
        self._quick = quick
        self._in_chips = PokerNotation(hand.line.rules)
        # What comes after the hero's last move needs no solve.
        self._moves = range(max(hand.moves_of(hero), default=-1) + 1)
        self._street = PREFLOP
        self._ranges: dict[str, Floats] = {}
        self._nearness = ""
        self._supposed = False
        self._too_far = False

    def review(self, host: Host) -> list[Decision | Skipped]:
        """Give a row for each decision, or the reason why it has none."""
        found: list[Decision | Skipped] = []
        try:
            found.extend(self._before_the_flop())
            for street in range(FLOP, RIVER + 1):
                if moves := [n for n in self._moves if self._line.states[n].street == street]:
                    self._street = street
                    found.extend(self._after_the_flop(moves, host))
        except CounterplayError as error:
            found.append(self._skipped(f"From the {STREET_NAMES[self._street]} on: {error}"))
        return found

    def _skipped(self, reason: str) -> Skipped:
        return Skipped(self._hand.name, reason, self._hand.source)

    def _before_the_flop(self) -> Iterator[Decision | Skipped]:
        last = None
        for move, step in zip(self._moves, self._run.steps(self._line), strict=False):
            last = step or last
            if self._line.states[move].player != self._hero:
                continue
            if step is None:
                yield self._skipped(f"Preflop: the run has no seat {self._position}.")
                continue
            self._locate(step, step.before.text)
            if step.too_far:
                yield self._skipped(f"Preflop: the run is too far from it. {self._nearness}")
                continue
            self._supposed = not self._run.is_settled(step.before)
            advice = self._run.advice(step.before.text)
            labels = _in_big_blinds(advice.options, self._run_big_blind)
            taken = advice.options.index(step.label)
            yield self._graded(
                move, advice._replace(errors=advice.errors + step.pot_gap), labels, taken
            )
        if last is not None:
            self._locate(last, last.after.text)
            self._supposed = not self._run.is_settled(last.after)
            self._too_far = last.too_far
            self._ranges = self._run.ranges(last.after)

    @property
    def _position(self) -> str:
        return self._hand.positions[self._hero]

    @property
    def _run_big_blind(self) -> Fraction:
        return self._run.table.rules.big_blind * self._run.table.chip

    def _locate(self, step: MatchedMove, line: str) -> None:
        gaps = "; ".join(step.differences) or "it matches"
        words = _in_big_blinds(line.split(), self._run_big_blind)
        place = f"line {' '.join(words)}" if line else "start"
        self._nearness = f"Ranges are from the run's {place}: {gaps}."
        if step.too_far:
            self._nearness = f"At the run's {place}, {gaps.replace(' read as', ' set against')}."
        elif self._run.table.keys.icm:
            self._nearness += f" {_IN_PRIZES}"

    def _after_the_flop(self, moves: list[int], host: Host) -> Iterator[Decision | Skipped]:
        if self._too_far:
            raise CounterplayError(f"the run is too far from it. {self._nearness}")
        line = self._line
        big_blind = line.rules.big_blind
        scale = big_blind / self._run_big_blind
        now = TableNow(line.up_to(moves[0]), self._hand.positions, Fraction(1), scale)
        if len(now.seats) > 2:
            raise CounterplayError(f"{len(now.seats)} players see it, and a review solves for two.")
        table = self._run.table
        usual = {} if table.menus.bets_after(*table.start) else _USUAL_MENUS
        keys = street_keys(table, now, self._run.menus or usual)
        keys["board"] = name_cards(now.line.cards)
        question = StreetQuestion(
            keys=keys,
            ranges={name: self._ranges[name] for name in now.left},
            moves=[self._in_chips.label(line.states[move], line.actions[move]) for move in moves],
            hero=self._position,
            hand=self._hand.holes[self._hero],
            quick=self._quick and self._street == FLOP,
        )

        found = advice_on_street(question, big_blind, host)
        for move, word, advice in zip(moves, question.moves, found, strict=True):
            seat = line.states[move].player
            if seat == self._hero:
                taken = advice.options.index(word) if word in advice.options else 0
                yield self._graded(move, advice, _in_big_blinds(advice.options, big_blind), taken)
            if word in advice.options:
                name = self._hand.positions[seat]
                self._ranges[name], rare = advice.range_after(self._ranges[name], word)
                self._supposed |= rare and seat != self._hero

    def _is_stray(self, hand: int) -> bool:
        """Tell whether the hero's range hardly has a hand, so that nobody has learnt to face it."""
        own = self._ranges[self._position]
        return bool(own[hand] < RARE * own.max())

    def _graded(
        self, move: int, advice: Advice, labels: list[str], taken: int
    ) -> Decision | Skipped:
        line = self._line
        state = line.states[move]
        hand = self._hand.holes[self._hero]
        words = words_of(line, move + 1)
        action = words.pop()
        strategy = dict(zip(labels, advice.strategy[hand].tolist(), strict=True))
        values = dict(zip(labels, map(known, advice.values[hand].tolist()), strict=True))
        graded_as = labels[taken]
        if line.actions[move] == FOLD and "f" not in values:
            graded_as = "f"
            values["f"] = 0.0
        pot = (line.rules.pot + sum(state.put_in)) / line.rules.big_blind
        is_stray = state.street != PREFLOP and self._is_stray(hand)
        doubts = [_SUPPOSED] if self._supposed else []
        if is_stray:
            doubts.append(_STRAY)
        error = advice.errors.item(hand) + _ERROR_OF_A_SUPPOSITION * pot * bool(doubts)
        graded = grade(graded_as, strategy, values, error=error)
        if graded.loss is None:
            return self._skipped(
                f"After {' '.join(words) or 'no move'}: the run has no value for it."
            )
        losses = graded.losses()
        return {
            "hand": self._hand.name,
            "position": self._position,
            "cards": HAND_NAMES[hand],
            "street": STREET_NAMES[state.street],
            "line": " ".join(words),
            "story": line_in_words(
                line.up_to(move), self._hand.positions, Fraction(1, line.rules.big_blind)
            ),
            "action": action,
            "loss": graded.loss,
            "error": graded.error,
            "mistake": graded.mistake,
            "best": graded.best,
            "pot": pot,
            "strategy": strategy,
            "losses": losses,
            "note": " ".join([self._nearness, *doubts]).strip(),
            "move": move,
            "source": self._hand.source,
        }


def words_of(line: HandLine, moves: int) -> list[str]:
    """Print the first moves of a hand in big blinds, with the cards that came between them."""
    shown = HandLine(
        PokerNotation(line.rules), line.cards[: BOARD_SIZES[line.states[max(moves - 1, 0)].street]]
    )
    for action in line.actions[:moves]:
        shown.take(action)
    return _in_big_blinds(list(shown.words()), line.rules.big_blind)


def _in_big_blinds(words: Sequence[str], big_blind: Fraction | int) -> list[str]:
    return [
        f"{word[0]}{round(float(word[1:]) / float(big_blind), 2):g}" if word[0] in "bra" else word
        for word in words
    ]
