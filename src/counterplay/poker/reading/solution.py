"""A strategy for any table, as all that plays, prints or draws poker sees it."""

from abc import ABC, abstractmethod

from counterplay.errors import CounterplayError
from counterplay.jit.kernels import Floats
from counterplay.model.form import Reader
from counterplay.poker.cards.notation import name_cards
from counterplay.poker.poker_form import PokerForm
from counterplay.poker.reading.position import PokerPosition
from counterplay.poker.reading.ranges_along import Play, RangesAt
from counterplay.poker.table.hand_line import HandLine
from counterplay.poker.table.poker_table import PokerTable


class PokerSolution(Reader, ABC):
    """Answers by lines and real hands. How it was solved shows only in `errors` and `bucketed`.

    Several threads may ask it.
    """

    form: PokerForm

    @property
    def table(self) -> PokerTable:
        """What is played."""
        return self.form.table

    @abstractmethod
    def policy(self, line: HandLine) -> Play:
        """Give the strategy at the end of a line; nothing where nobody acts."""

    @abstractmethod
    def position(self, line: str, board: str = "") -> PokerPosition:
        """Give the table and all ranges after a user's line, with their values."""

    def decision(self, line: str) -> PokerPosition:
        """Give a position at a decision, to judge a move by. Other seats may lack their values."""
        return self.position(line)

    def outline(self, line: str) -> PokerPosition:
        """Give a position at once. It lacks its values, if those would have to be sampled."""
        return self.position(line)

    def play(self, line: HandLine) -> Play:
        """Give how to play at the end of a line. That is the policy, where one has been learnt."""
        return self.policy(line)

    def errors(self, position: PokerPosition) -> Floats:
        """[1326] say how far the values of the seat to act may be off."""
        own = position.range()
        return 2 * own.margins() + (0 if own.flop_errors is None else own.flop_errors.max())

    def status(self, here: RangesAt) -> str:
        """Say, without sampling, whether a place is solved, unsolved or unreached."""
        return here.status

    def is_bucketed(self, line: HandLine) -> bool:
        """Tell whether hands play by their buckets at the end of a line."""
        return False

    def read(self, line: str, board: str = "") -> HandLine:
        """Follow a user's line, and refuse one that this solution cannot answer."""
        hand = self.table.read(line, board)
        self.table.check_on_the_menu(hand)
        return hand

    def ranges(self, line: HandLine) -> RangesAt:
        """Give every seat's range at the end of a line."""
        table = self.table
        start = RangesAt.at_start(table.opening, table.ranges, line.cards)
        for name, own in zip(table.names, start.dealt, strict=True):
            if not own.any():
                raise CounterplayError(f"The cards {name_cards(line.cards)} leave {name} no hand.")
        return start.along(line, self.policy)

    def branches(self, here: RangesAt) -> dict[str, RangesAt]:
        """Give the ranges after each action of a decision."""
        line = here.line
        policy = self.policy(line)
        actions = {label: line.notation.checked_action(line.state, label) for label in policy}
        return {label: here.after(policy, line.then(action)) for label, action in actions.items()}
