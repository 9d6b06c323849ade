"""The classes through which OpenSpiel sees one of our games. Importing this needs OpenSpiel."""

from functools import lru_cache

import numpy as np
import pyspiel

from counterplay.errors import CounterplayError
from counterplay.model.game import Game
from counterplay.model.names import spell
from counterplay.rules.function import at_random, moves
from counterplay.rules.table import Step
from counterplay.strategies.networks.array_policies import encoding
from counterplay.strategies.stepping import Node, child_at, root, steps_to

_NODES_KEPT = 1 << 16
_PLAYS_SURVEYED = 500
_MARGIN = 4  # on the longest play and the widest draw that the survey meets


class Bridge:
    """Answers for the states of one game."""

    def __init__(self, game: Game) -> None:
        self.game = game
        self.encoding = encoding(game)
        self._root = root(game)
        self.node = lru_cache(_NODES_KEPT)(self._node)
        self.actions = lru_cache(_NODES_KEPT)(self._actions)

    def _node(self, choices: tuple[int, ...]) -> Node:
        return child_at(self.node(choices[:-1]), choices[-1]) if choices else self._root

    def _actions(self, choices: tuple[int, ...]) -> list[int]:
        node = self.node(choices)
        if node.player is None:
            return list(range(len(node.labels)))
        return self.encoding.numbers(steps_to(node), node.labels)

    def descriptions(self) -> tuple[pyspiel.GameType, pyspiel.GameInfo]:
        """Describe the game. Its length, and an unlisted game's payoffs, come from random plays."""
        game = self.game
        pick = at_random(0)
        plays: list[list[Step]] = [[] for _ in range(_PLAYS_SURVEYED)]
        payoffs = np.array([game.form.as_rules().play(steps, pick) for steps in plays])
        bounds = game.form.whole.payoff_bounds if game.form.evaluator.exact else payoffs
        draws = [len(step.labels) for steps in plays for step in steps if step.probabilities]
        total = float(payoffs[0].sum()) if game.form.facts.constant_sum else None
        kinds = pyspiel.GameType
        utility = "GENERAL_SUM" if total is None else "CONSTANT_SUM" if total else "ZERO_SUM"
        kind = kinds(
            short_name="counterplay",
            long_name=game.name,
            dynamics=kinds.Dynamics.SEQUENTIAL,
            chance_mode=kinds.ChanceMode.EXPLICIT_STOCHASTIC,
            information=kinds.Information.IMPERFECT_INFORMATION,
            utility=getattr(kinds.Utility, utility),
            reward_model=kinds.RewardModel.TERMINAL,
            max_num_players=game.players,
            min_num_players=game.players,
            provides_information_state_string=True,
            provides_information_state_tensor=True,
            provides_observation_string=True,
            provides_observation_tensor=True,
        )
        return kind, pyspiel.GameInfo(
            num_distinct_actions=len(self.encoding.actions),
            max_chance_outcomes=_MARGIN * max(draws, default=1),
            num_players=game.players,
            min_utility=float(np.min(bounds)),
            max_utility=float(np.max(bounds)),
            utility_sum=total,
            max_game_length=_MARGIN * max(len(moves(steps)) for steps in plays),
        )


class RulesState(pyspiel.State):  # type: ignore[misc]
    """A state is only the number of each option taken."""

    choices: tuple[int, ...] = ()

    def __reduce__(self) -> tuple[object, ...]:
        return _state_after, (self.get_game(), self.history())

    def __deepcopy__(self, _memo: object) -> "RulesState":
        return self.clone()

    def _here(self) -> Node:
        return self.get_game().bridge.node(self.choices)

    def _offered(self) -> list[int]:
        return self.get_game().bridge.actions(self.choices)

    def current_player(self) -> int:
        if (node := self._here()).player is not None:
            return node.player
        return pyspiel.PlayerId.CHANCE if node.payoffs is None else pyspiel.PlayerId.TERMINAL

    def _legal_actions(self, _player: int) -> list[int]:
        return sorted(self._offered())

    def chance_outcomes(self) -> list[tuple[int, float]]:
        return list(enumerate(self._here().probabilities or ()))

    def _apply_action(self, action: int) -> None:
        self.choices = (*self.choices, self._offered().index(action))

    def _action_to_string(self, player: int, action: int) -> str:
        actions = self.get_game().bridge.encoding.actions
        return (self._here().labels if player < 0 else actions)[action]

    def is_terminal(self) -> bool:
        return self._here().payoffs is not None

    def returns(self) -> list[float]:
        return list(self._here().payoffs or [0.0] * self.num_players())

    def __str__(self) -> str:
        return spell((step.item for step in steps_to(self._here())), sources=True)


def _state_after(game: "BridgedGame", actions: list[int]) -> RulesState:
    state = game.new_initial_state()
    for action in actions:
        state.apply_action(action)
    return state


class _Observer:
    """Shows OpenSpiel the facts of one kind: the public ones, some players' private ones, or both.

    Only a player's whole view has a tensor, since that is what the encoding describes.
    """

    def __init__(self, bridge: Bridge, kind: pyspiel.IIGObservationType | None) -> None:
        self._bridge = bridge
        self._public = kind is None or kind.public_info
        self._private = "SINGLE_PLAYER" if kind is None else kind.private_info.name
        is_a_view = self._public and self._private == "SINGLE_PLAYER"
        self.tensor = np.zeros(bridge.encoding.width, np.float32) if is_a_view else None
        self.dict = {"view": self.tensor} if is_a_view else {}

    def set_from(self, state: RulesState, player: int) -> None:
        if self.tensor is None:
            raise CounterplayError("Only a player's whole view has a tensor. Use string_from.")
        steps = steps_to(self._bridge.node(state.choices))
        self.tensor[:] = self._bridge.encoding.at(steps, player)

    def string_from(self, state: RulesState, player: int) -> str:
        steps = steps_to(self._bridge.node(state.choices))
        seen = spell((step.item for step in steps if self._shows(step, player)), sources=True)
        return f"{player}: {seen}" if self._private == "SINGLE_PLAYER" else seen

    def _shows(self, step: Step, player: int) -> bool:
        if len(step.audience) == self._bridge.game.players:
            return self._public
        if self._private == "ALL_PLAYERS":
            return bool(step.audience)
        return self._private == "SINGLE_PLAYER" and player in step.audience


class BridgedGame(pyspiel.Game):  # type: ignore[misc]
    """One of our games, as OpenSpiel's."""

    def __init__(self, game: Game) -> None:
        self.bridge = Bridge(game)
        super().__init__(*self.bridge.descriptions(), {})

    def __reduce__(self) -> tuple[object, ...]:
        return BridgedGame, (self.bridge.game,)

    def new_initial_state(self) -> RulesState:
        """Give the start of the game."""
        return RulesState(self)

    def make_py_observer(
        self, iig_obs_type: pyspiel.IIGObservationType | None = None, params: object = None
    ) -> _Observer:
        """Give an observer of the facts that OpenSpiel asks for."""
        is_given = isinstance(iig_obs_type, pyspiel.IIGObservationType)  # else it may be `params`
        return _Observer(self.bridge, iig_obs_type if is_given else None)
