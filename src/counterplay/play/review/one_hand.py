"""Walk through one hand, and find the advice at each of the hero's decisions.

    the nearest run ... | a solve of the real table ... | a solve of the flop ... | of the turn ...

Ranges go along. A new solve begins at each street, and where the last has not learnt the line.
"""

from collections.abc import Iterator
from typing import NamedTuple

from counterplay.cluster.pool import Host
from counterplay.formats.hands.played_hand import PlayedHand
from counterplay.jit.kernels import Floats
from counterplay.play.review.advice import Advice, range_after
from counterplay.play.review.findings import Doubt, Finding, in_big_blinds
from counterplay.play.review.nearest_line import MatchedMove, PreflopRun
from counterplay.play.review.real_table import RealTable
from counterplay.play.review.street_solves import STRAY, Question, advice_from
from counterplay.poker.table.hand_state import CALL, FOLD, PREFLOP, faces_bet, seats_in_hand

USUAL_LIMPS = (
    "99-22,TT+:0.2,AQs+:0.2,AQo+:0.2,AJs-A2s,K2s+,Q5s+,J7s+,T7s+,96s+,86s+,75s+,64s+,53s+,43s,"
    "AJo-A2o,K7o+,Q8o+,J8o+,T8o+,97o+,87o,76o"
)
_OF_A_LIMP = 0.15  # of the pot: what a supposed range adds to the error
_OF_A_RARE_MOVE = 0.5
_CLEARLY = 0.05  # of the pot: a lead that a somewhat different table would leave in place
_ALWAYS = 0.95
_TRACE = 1e-4  # the weight of a hand that learns what to do, and changes nothing else
_WELL_EXPECTED = 0.1  # of a range
_MOST_SEATS_SOLVED = 3  # with more in the hand, a near run is truer than a solve of seconds
_IN_PRIZES = "The loss is in prize equity, at what a big blind is worth in the first pot."
_IN_CHIPS = "It is graded in chips. Prizes and bounties need a run that has them."
_STRAY = "The solution gets here with this hand less often, so it is put into the range."


class Choices(NamedTuple):
    """What the user has chosen for all hands."""

    quick: bool
    limps: Floats  # [1326]
    limps_text: str


class HandReviewer:
    """Holds every seat's range, so it should live no longer than its hand's turn."""

    def __init__(self, hand: PlayedHand, hero: int, run: PreflopRun, choices: Choices) -> None:
        self._run = run
        self._choices = choices
        self._cards = hand.holes[hero]
        self._real = real = RealTable(hand, hero, run.table, run.menus)
        self._line = real.line
        self._hero = real.names[real.hero]
        # What comes after the hero's last move needs no solve.
        self._end = real.moves.index(hand.moves_of(hero)[-1]) + 1
        self._done = 0
        in_the_run = dict(zip(run.table.names, run.table.ranges, strict=True))
        self._ranges = {
            name: in_the_run.get(name, own) if own.all() else own
            for name, own in zip(real.names, real.table.ranges, strict=True)
        }
        self._doubts: dict[str, Doubt] = {}  # by seat, about its range
        self._source = ""  # of the ranges, in words
        self._remarks = list(hand.remarks)
        for seat in hand.unknown_stacks:
            name = hand.positions[seat].upper()
            self._remarks.append(f"The stack of {name} is not stated, and is taken as the largest.")
        if run.table.keys.icm or hand.is_tournament:
            self._remarks.append(_IN_PRIZES if run.table.keys.icm else _IN_CHIPS)

    def findings(self, host: Host) -> Iterator[Finding]:
        """Give one for each of the hero's decisions, in order."""
        yield from self._by_the_run()
        while self._done < self._end:
            if self._is_a_limp(self._done):
                self._suppose_a_limp()
            elif self._line.actions[self._done] == FOLD and self._seat(self._done) != self._hero:
                self._done += 1
            else:
                yield from self._by_a_solve(host)

    def _seat(self, move: int) -> str:
        return self._real.names[self._line.states[move].player]

    def _word(self, move: int) -> str:
        return self._line.notation.label(self._line.states[move], self._line.actions[move])

    def _by_the_run(self) -> Iterator[Finding]:
        for move, step in zip(range(self._end), self._run.steps(self._line), strict=False):
            is_own = self._seat(move) == self._hero
            if is_own:
                if step is None or (finding := self._in_the_run(step)) is None:
                    return
                yield finding
            if step is None or self._line.actions[move] == FOLD:
                self._done += 1
                continue
            shares = self._run.policy(step.before)[step.label]
            if range_after(self._ranges[self._seat(move)], shares)[1] and not is_own:
                return  # a solve with only this size may know better
            self._source = f"Ranges come from {self._place(step)}"
            self._narrow(shares)

    def _place(self, step: MatchedMove) -> str:
        return f"{self._run.name}: {step.differences}."

    def _in_the_run(self, step: MatchedMove) -> Finding | None:
        """Grade by the run, unless a solve of the real table would know better."""
        advice = self._run.advice(step.before.text)
        labels = in_big_blinds(advice.options, self._run.table.big_blind or 1)
        advice = advice._replace(errors=advice.errors + step.error, options=labels)
        taken = labels[self._run.advice(step.before.text).options.index(step.label)]
        finding = self._finding(advice, taken, f"Graded by {self._place(step)}")
        graded = finding.grade
        if graded.loss is None:
            return None
        others = [loss or 0 for label, loss in graded.losses().items() if label != graded.action]
        lead = min(others, default=0)
        is_clear = graded.strategy.get(graded.action, 0) > _ALWAYS and lead > _CLEARLY * finding.pot
        is_crowded = len(seats_in_hand(self._line.states[self._done])) > _MOST_SEATS_SOLVED
        return finding if step.is_same or is_clear or is_crowded else None

    def _is_a_limp(self, move: int) -> bool:
        """Tell whether an opponent limps, which solutions hardly do. The small blind's may."""
        state = self._line.states[move]
        calls = self._line.actions[move] == CALL and faces_bet(state)
        is_first_round = state.street == PREFLOP and not state.raises
        return calls and is_first_round and self._seat(move) not in (self._hero, "sb", "bb")

    def _suppose_a_limp(self) -> None:
        seat = self._seat(self._done)
        self._narrow(self._choices.limps)
        words = f"A limper's range is supposed to be {self._choices.limps_text}."
        self._doubts[seat] = Doubt(words, _OF_A_LIMP)

    def _narrow(self, shares: Floats) -> None:
        """Make the next move, which each hand makes with these probabilities."""
        seat = self._seat(self._done)
        self._ranges[seat], is_rare = range_after(self._ranges[seat], shares)
        if is_rare and seat != self._hero:
            words = (
                f"The solution hardly plays as {seat.upper()} did, so that range is a supposition."
            )
            self._doubts[seat] = Doubt(words, _OF_A_RARE_MOVE)
        self._done += 1

    def _question(self) -> Question:
        """Ask about the moves from here to the end of the street, or to the next limp."""
        keys, first = self._real.street_at(self._done)
        states = self._line.states
        moves = []
        for move in range(self._done, self._end):
            if states[move].street != states[first].street or self._is_a_limp(move):
                break
            moves.append((self._seat(move), self._word(move)))
        seats = keys["ranges"] if "board" in keys else self._real.names
        ranges = {seat: self._ranges[seat] for seat in seats}
        start = list(map(self._word, range(first, self._done)))
        return Question(keys, ranges, start, moves, self._hero, self._cards, self._choices.quick)

    def _by_a_solve(self, host: Host) -> Iterator[Finding]:
        for advice in advice_from(self._question(), self._real.big_blind, host):
            if self._seat(self._done) == self._hero:
                yield self._in_a_solve(advice, host)
            if (word := self._word(self._done)) == "f":
                self._done += 1
            else:
                self._narrow(advice.strategy[:, advice.options.index(word)])

    def _in_a_solve(self, advice: Advice, host: Host) -> Finding:
        """Before a hand is charged with a mistake, see what its weight does to the loss."""
        big_blind = self._real.big_blind
        (taken,) = in_big_blinds([self._word(self._done)], big_blind)
        note = f"Solved with the real stacks and bets. {self._source}".strip()

        def finding_by(advice: Advice) -> Finding:
            labels = in_big_blinds(advice.options, big_blind)
            return self._finding(advice._replace(options=labels), taken, note)

        finding = finding_by(advice)
        question = finding.question
        if not finding.grade.mistake or question.weight > _ALWAYS or not question.board:
            return finding.with_doubt(Doubt(_STRAY, 0)) if question.weight < STRAY else finding

        def finding_if(**changes: float) -> Finding:
            asked = question._replace(**changes)  # type: ignore[arg-type]
            return finding_by(advice_from(asked, big_blind, host)[0])

        expected = finding_if(least_weight=1)

        def doubted_by(*others: Finding) -> Finding:
            loss = expected.grade.loss or 0
            difference = max(abs(loss - (other.grade.loss or 0)) for other in others)
            return expected.with_doubt(Doubt(_STRAY, difference / finding.pot))

        as_it_is = finding_if(joins_with=_TRACE) if question.weight < STRAY else finding
        if not doubted_by(as_it_is).grade.mistake:
            return doubted_by(as_it_is)
        # Who has this hand may have many like it, and then surprises nobody.
        return doubted_by(as_it_is, finding_if(least_share=_WELL_EXPECTED))

    def _finding(self, advice: Advice, taken: str, note: str) -> Finding:
        state = self._line.states[self._done]
        in_hand = [
            name for seat, name in enumerate(self._real.names) if not state.folded >> seat & 1
        ]
        move = self._real.moves[self._done]
        assert move is not None
        return Finding(
            move=move,
            advice=advice,
            hand=self._cards,
            taken="f" if self._line.actions[self._done] == FOLD else taken,
            pot=self._real.table.pot(state) / self._real.big_blind,
            doubts=tuple(dict.fromkeys(self._doubts[s] for s in in_hand if s in self._doubts)),
            notes=(note, *self._remarks),
            question=self._question(),
        )
