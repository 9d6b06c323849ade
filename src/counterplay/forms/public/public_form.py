"""The public form: the betting once, and a vector over the hands."""

from collections.abc import Callable, Iterator
from functools import cached_property, partial

from counterplay.forms.graph.listing import graph_of, infosets_of, list_rules
from counterplay.forms.listed.builder import MAX_HISTORIES, too_large
from counterplay.forms.listed.tree import Tree
from counterplay.forms.public.as_rules import play_public, with_public_names
from counterplay.forms.public.matrices import Board, MatrixChance
from counterplay.forms.public.nodes import Node
from counterplay.forms.public.public_tree import PublicTree
from counterplay.forms.public.public_views import PublicViews
from counterplay.forms.public.readings import PublicReader
from counterplay.forms.sequence.sequence_form import SequenceForm
from counterplay.model.evaluator import Evaluator
from counterplay.model.form import Form, Reader
from counterplay.model.game import Game, Traits
from counterplay.model.infosets import InformationSet, Infosets
from counterplay.model.line_notation import Notation
from counterplay.model.position import HandNames
from counterplay.model.storage import CellTable
from counterplay.model.view_arrays import ViewSource
from counterplay.rules.function import Rules


class PublicForm(Form):
    """A game in which all moves are public, and only the hands are private."""

    kind = "public"

    def __init__(
        self, name: str, build: Callable[[], PublicTree], rules: Rules | None = None
    ) -> None:
        """`rules` are the same game, if it has any."""
        self.name = name
        self._build = build
        self.rules = rules
        self._check()

    def _check(self) -> None:
        """Build the tree now, so that a mistake shows where it is made."""
        self.whole  # noqa: B018

    @cached_property
    def whole(self) -> PublicTree:
        return self._build()

    @property
    def evaluator(self) -> Evaluator:
        return self.sequence_form if self.whole.narrow else self.whole

    @property
    def lines(self) -> Notation:
        return self.whole.chance.notation

    @property
    def hand_names(self) -> HandNames:
        return self.whole.chance.names

    @property
    def unmerged(self) -> "PublicForm":
        return self

    def as_tree(self, max_histories: int | None = None) -> Tree:
        limit = max_histories or MAX_HISTORIES
        histories = self.unmerged.whole.histories
        if histories > limit:
            raise too_large(self.name, limit, histories)
        return with_public_names(list_rules(self.as_rules(), limit), self.unmerged.whole)

    def as_rules(self) -> Rules:
        return self.rules or Rules(self.name, 2, play_public, {"tree": self.unmerged.whole})

    @cached_property
    def sequence_form(self) -> SequenceForm:
        """The same game for the engine that is quicker with few hands."""
        return SequenceForm(self.whole, self.whole.sequences)

    @property
    def iteration_seconds(self) -> float:
        return 4e-9 * self.infosets.size

    def describe(self) -> dict[str, object]:
        return super().describe() | self.whole.infosets.describe()

    @cached_property
    def views(self) -> ViewSource:
        return PublicViews(self.whole.infosets)

    def described(self) -> Iterator[tuple[int, InformationSet]]:
        # Only a graph has the rules' own objects, and without keys that takes too long to build.
        if self.rules is None or not (self.keys_checked or self.rules.gives_keys()):
            yield from super().described()
            return
        graph = graph_of(self.rules, MAX_HISTORIES)
        for _, infoset in infosets_of(self.rules, graph).described():
            number = self.infosets.find(infoset.player, infoset.name)
            assert number is not None
            yield number, infoset

    def reader(self, infosets: Infosets, strategy: CellTable) -> Reader:
        return PublicReader(self.name, self.whole, self.evaluator, strategy)


def game(name: str, betting: Node, board: Board, *, big_blind: float | None = None) -> Game:
    """A two-player zero-sum game, from its betting and its first `Board`."""
    form = PublicForm(name, partial(_tree, name, betting, board))
    return Game(name, form, Traits(big_blind, algorithm="dcfr+"))


def _tree(name: str, betting: Node, board: Board) -> PublicTree:
    return PublicTree(name, betting, MatrixChance(board))
