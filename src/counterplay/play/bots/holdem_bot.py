"""A player of whole hold'em that any program can ask for a move."""

import copy
import numbers
import random
import threading

from counterplay.errors import CounterplayError
from counterplay.formats.loading import GameLike
from counterplay.jit.kernels import Floats
from counterplay.play.bots.opponents import BotLike, Seating, SelfContainedBot
from counterplay.play.bots.resolver import Resolver
from counterplay.poker.bots.function_bot import PublicState
from counterplay.poker.cards.notation import HAND_OF, name_cards, parse_cards
from counterplay.poker.response.policies import policy_of
from counterplay.poker.table.hand_line import HandLine, PokerNotation
from counterplay.poker.table.hand_state import PREFLOP, TURN, is_over

USUAL_SECONDS = 2.0


class HoldemBot(SelfContainedBot):
    """Plays heads-up hold'em against any legal bet. It is also a target for matches.

    Args:
        blueprint: A result, strategy or run file of `holdem` or of a table of two, or any other
            target of `local_best_response`.
        resolve: Solve turns and rivers again, with the real cards and bets.
        seconds: The most that one decision may then take, on one thread.
        seed: For the draws of `move`.
        game: For a baseline or a function: a `holdem` with other rules.
    """

    def __init__(
        self,
        blueprint: BotLike,
        *,
        resolve: bool = True,
        seconds: float = USUAL_SECONDS,
        seed: int | None = None,
        game: GameLike = None,
    ) -> None:
        if not (isinstance(seconds, numbers.Real) and 0.5 <= seconds <= 3600):
            raise CounterplayError(f"A decision's seconds go from 0.5 to 3600, not {seconds!r}.")
        seating = Seating([blueprint], game)
        self._bot: object = seating.given[0]
        self.game = seating.game
        if seating.rules.first_street != PREFLOP:
            raise CounterplayError(
                f"A bot plays whole hands from before the flop, unlike {self.game.name}."
            )
        if resolve and callable(self._bot):
            raise CounterplayError("Only a run or a baseline can be re-solved.")
        self.notation: PokerNotation = PokerNotation(seating.rules, seating.table.chip)
        self._ranges: Floats = seating.table.ranges
        self._seconds: float | None = float(seconds) if resolve else None
        self._rng: random.Random = random.Random(seed)
        self._start()
        if resolve:  # compile now, and not in a decision's time
            line = HandLine(self.notation).read("c x 2c3c4c x x 5c x x 6c")
            Resolver(self._policy, self._ranges, 0.0).rows(line)

    def _start(self) -> None:
        self._policy = policy_of(self.notation.rules, self._bot)
        self._resolver = self._seconds and Resolver(self._policy, self._ranges, self._seconds)
        self._busy = threading.Lock()

    def for_thread(self) -> "HoldemBot":
        other = copy.copy(self)
        other._start()
        return other

    @property
    def resolves(self) -> bool:
        """Whether it solves turns and rivers again."""
        return self._seconds is not None

    @property
    def thread_safe(self) -> bool:
        return not callable(self._bot)

    def __repr__(self) -> str:
        return f"<HoldemBot for {self.game.name}{', re-solving' if self._resolver else ''}>"

    def strategy(self, hand: str, line: str = "", board: str = "") -> dict[str, float]:
        """Give the probability of each action for a hand like `"AhKd"`, after a line.

        The line is as for `browse`, like `"r300 c Qs7h2d x"`. Its cards may stand in `board`.
        """
        followed = HandLine(self.notation).read(line, board)
        cards = parse_cards(hand)
        if len(cards) != 2 or set(cards) & set(followed.cards):
            raise CounterplayError(
                f"A hand is two cards that are not on the board, not {name_cards(cards)!r}."
            )
        number = HAND_OF[tuple(cards)]
        return {label: float(row[number]) for label, row in self.play_after(followed).items()}

    def move(self, hand: str, line: str = "", board: str = "") -> str:
        """Draw an action from `strategy`: `"f"`, `"x"`, `"c"`, or a total like `"r900"`."""
        play = self.strategy(hand, line, board)
        return self._rng.choices(list(play), list(play.values()))[0]

    def __call__(self, state: PublicState) -> dict[str, Floats]:
        """Answer for all 1,326 hands, as a function that is a bot does."""
        return self.play_after(HandLine(PokerNotation(self.notation.rules)).read(state.line))

    def play_after(self, line: HandLine) -> dict[str, Floats]:
        """Give each action's probability for every hand, after a line that has been read."""
        if is_over(line.state) or line.waiting:
            problem = "a card must come first" if line.waiting else "the hand is over"
            raise CounterplayError(f"Nobody acts after {line.text}: {problem}.")
        with self._busy:
            if self._resolver and line.state.street >= TURN:
                rows = self._resolver.rows(line)
            else:
                rows = self._policy.by_hand(tuple(line.actions), line.board)
        return {line.notation.label(line.state, action): row for action, row in rows.items()}
