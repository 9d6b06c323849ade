"""Whole hands of hold'em against a bot, with any legal bet."""

import numpy as np

from counterplay.games.holdem import Holdem
from counterplay.jit.kernels import Floats
from counterplay.play.bots.holdem_bot import HoldemBot
from counterplay.play.drills.poker_drill import PokerDrill
from counterplay.play.grades import Grade, grade
from counterplay.poker.cards.notation import HANDS
from counterplay.poker.hand_line import HandLine
from counterplay.poker.hand_state import is_over
from counterplay.poker.menus import offered
from counterplay.poker.side_pots import payoffs


class BotDrill(PokerDrill):
    """There are no values, so a choice is only set beside what the bot would do."""

    any_bet = True

    def __init__(self, game: Holdem, bot: HoldemBot, line: str) -> None:
        super().__init__(HandLine(bot.notation).read(line), ["sb", "bb"])
        self._menu = game.abstraction.menu
        self._bot = bot
        self.big_blind = game.traits.big_blind

    def _ranges(self) -> Floats:
        """A move that the bot never makes says nothing of the hand."""
        ranges = np.ones((2, len(HANDS)))
        line = HandLine(self._notation, self._start.cards)
        for action in self._start.actions:
            state = line.state
            reach = ranges[state.player] * self._play(line).get(
                self._notation.label(state, action), 0
            )
            ranges[state.player] = reach if reach.any() else ranges[state.player]
            line.take(action)
        return ranges

    def _options(self, line: HandLine) -> list[str]:
        actions = () if is_over(line.state) else offered(line.rules, line.state, self._menu)
        return [self._notation.label(line.state, action) for action in actions]

    def _play(self, line: HandLine) -> dict[str, Floats]:
        return self._bot.play_after(line)

    def _grade(self, line: HandLine, hand: int, action: str) -> Grade:
        shares = {label: float(row[hand]) for label, row in self._play(line).items()}
        return grade(action, shares, dict.fromkeys(shares))

    def _winnings(self, line: HandLine, strengths: list[int], seat: int) -> float:
        return payoffs(line.rules, line.state, strengths)[seat]
