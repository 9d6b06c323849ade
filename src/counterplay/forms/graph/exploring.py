"""Build the graph, by a depth-first search that replays the rules once for each branch.

Without keys the graph is the game's tree. This is the hot loop of listing, so the table's methods
check a replayed call with one comparison, and leave the words for any mistake to `Replay`.
"""

from array import array
from collections.abc import Callable, Hashable, Iterator, Sequence
from inspect import currentframe
from typing import Any, Generic, NoReturn, TypeVar

import numpy as np

from counterplay.forms.graph.key_checks import comes_round
from counterplay.forms.graph.state_graph import Event, Move, StateGraph
from counterplay.forms.graph.variant_search import Variants
from counterplay.model.identity import MistakeError, key_of, snapshot
from counterplay.model.names import CHANCE, TELL
from counterplay.rules.arguments import Call, checked, plain_call
from counterplay.rules.function import Rules
from counterplay.rules.table import LONGEST_PLAY, Purse, Table, copied, frozen_call
from counterplay.rules.variables import Reading

Thing = TypeVar("Thing", bound=Hashable)
_STEPS_BETWEEN_CHECKS = 300_000  # small games are done before the first
_SEQUENCES = frozenset({list, tuple})
_TOLD = frozenset({int, str, bool})
# Of a key's first play: its target, the events and the edge that lead there, and the variables.
_Known = tuple[int, tuple[int, ...], int, Reading]


class _Numbering(dict[Thing, int], Generic[Thing]):
    def __missing__(self, thing: Thing) -> int:
        self[thing] = number = len(self)
        return number


class _MergedError(BaseException):
    """Ends a play at a known key. The rules' own `except Exception` does not catch it."""


class _CheckedCall:
    """A checked call: its move, what it returns, and the event of each choice once it is made."""

    __slots__ = ("events", "move", "number", "values")

    def __init__(self, move: Move, number: int, values: Sequence[Any]) -> None:
        self.move = move
        self.number = number
        self.values = values
        self.events = [-1] * len(values)


class _Frame:
    __slots__ = ("answer", "call", "choice", "first", "node", "offer")
    answer: Any
    call: Call
    choice: int
    first: int  # its first edge
    node: int
    offer: _CheckedCall


class Explorer(Table):
    """The table at which the rules are played again and again, until every edge is known."""

    def __init__(self, rules: Rules, variants: Variants | None) -> None:
        self.merges = 0  # plays that ended at a known key
        self._variants = variants
        self.rules = rules
        self._moves = _Numbering[Move]()
        self._events = _Numbering[Event]()
        self._effects = _Numbering[tuple[int, ...]]()
        self._payoffs = _Numbering[tuple[float, ...]]()
        self._offers: dict[
            Hashable, _CheckedCall
        ] = {}  # these two remember calls of plain arguments
        self._tells: dict[Hashable, int] = {}
        self._move = array("i")
        self._order = array("i")
        self._entrance = array("i")
        self._target = array("i", [0])
        self._effect = array("i", [0])
        self._options: dict[int, tuple[object, ...]] = {}
        self._seen_as: dict[Event, object] = {}
        self._finished = bytearray()
        self._frames: list[_Frame] = []
        self.keys: dict[Hashable, _Known] = {}
        self._replay: Iterator[_Frame] = iter(())
        self._top: _Frame | None = None
        self._live = True  # the replay is over, so what happens is new
        self._edge = 0  # the edge being made, with its events and the keys met on it
        self._seen: list[int] = []
        self._met: list[tuple[Hashable, int, Reading]] = []
        self._purse = Purse(rules.players)

    @property
    def edges(self) -> int:
        """How many have been made so far."""
        return len(self._target)

    @property
    def choices(self) -> list[int]:
        """Those of the play in progress."""
        return [frame.choice for frame in self._frames]

    def edge_of(self, key: Any) -> int | None:
        """Where a key was first met."""
        try:
            known = self.keys.get(key)
        except TypeError:
            known = self.keys.get(key_of(key))
        return None if known is None else known[2]

    def run(self, look: Callable[[], None]) -> StateGraph:
        """Explore the whole graph. `look` is called now and then, and may raise."""
        frames = self._frames
        function = self.rules.bound()
        work = 0
        while True:
            edges = len(self._target)
            self._replay = iter(frames[:])
            self._purse.paid = None
            if self._variants is not None:
                self._variants.variables.next_play()
            try:  # noqa: SIM105 (which would slow the hot loop)
                self._end(function(self))
            except _MergedError:
                pass
            if (work := work + len(frames) + len(self._target) - edges) > _STEPS_BETWEEN_CHECKS:
                work = 0
                look()
            while frames and frames[-1].choice + 1 == len(frames[-1].offer.values):
                self._order.append(node := frames.pop().node)
                self._finished[node] = True
            if not frames:
                return self._graph()
            self._top = frames[-1]
            self._live = False
            self._take(frames[-1], frames[-1].choice + 1)

    def chance(
        self,
        options: Any,
        probabilities: Any = None,
        seen_by: Any = (),
        *,
        legal: Any = None,
        labels: Any = None,
    ) -> Any:
        call = (CHANCE, options, probabilities, seen_by, legal)
        for frame in self._replay:
            self._live = frame is self._top
            try:
                if frame.call == call:
                    return frame.answer
            except ValueError:  # arrays do not compare to a bool
                pass
            return self._again(frame, call, labels)
        return self._extend(call, labels)

    def choose(
        self,
        player: Any,
        options: Any,
        seen_by: Any = None,
        *,
        legal: Any = None,
        labels: Any = None,
    ) -> Any:
        call = ((player,), options, None, seen_by, legal)
        for frame in self._replay:
            self._live = frame is self._top
            try:
                if frame.call == call:
                    return frame.answer
            except ValueError:
                pass
            return self._again(frame, call, labels)
        return self._extend(call, labels)

    def tell(self, players: Any, fact: object, *, labels: Any = None) -> None:
        if not self._live:
            return
        plain = type(players) is int and labels is None and type(fact) in _TOLD
        if not plain or (event := self._tells.get((players, fact, type(fact)))) is None:
            event = self._event(self._offer((TELL, (fact,), None, players, None), labels), 0)
            if plain:
                self._tells[players, fact, type(fact)] = event
        self._seen.append(event)
        if len(self._seen) > LONGEST_PLAY:
            self._explain("it does not end")

    def pay(self, amounts: Any) -> None:
        try:
            self._purse.add(amounts)
        except MistakeError as mistake:
            self._explain(str(mistake))

    def state(self, key: object) -> None:
        if not self._live:
            return
        if self._purse.paid is not None:
            key = self._purse.key(key)
        try:
            known = self.keys.get(key)
        except (TypeError, ValueError):
            known = self.keys.get(key := self._frozen(key))
        variants = self._variants
        reading = () if variants is None else variants.variables.read(currentframe())
        if known is None:
            self._met.append((key, len(self._seen), reading))
            return
        self.merges += 1
        target, events, _, usual = known
        if variants is not None and reading != usual:
            variants.note(key, usual, reading, self._edge)
        if target >= 0 and not self._finished[target]:
            depth = [frame.node for frame in self._frames].index(target)
            raise comes_round(self.rules, key, self.choices, depth)
        self._seen += events
        self._arrive(target)
        self._live = False
        raise _MergedError

    def _frozen(self, key: object) -> Hashable:
        try:
            return key_of(key)
        except MistakeError as error:
            raise self.rules.table(self.rules.steps_of(self.choices)).error(
                f"table.state: {error}"
            ) from None

    def _again(self, frame: _Frame, call: Call, labels: Any) -> Any:
        offer = self._offer(call, labels)
        now = offer.move
        before = frame.offer.move
        if now._replace(labels=()) != before._replace(labels=()):
            self._explain(f"it once offered {list(before.labels)}, and now {list(now.labels)}")
        return offer.values[frame.choice]

    def _extend(self, call: Call, labels: Any) -> Any:
        if not self._live:  # the rules have swallowed the end of their play
            raise _MergedError
        if len(self._frames) >= LONGEST_PLAY:
            self._explain("it does not end")
        frame = _Frame()
        if (plain := plain_call(call, labels)) is None:
            offer = self._offer(call, labels)
            frame.call = frozen_call(call, offer.values)
        else:
            offer = self._offers.get(plain) or self._offers.setdefault(
                plain, self._offer(call, labels)
            )
            frame.call = copied(call)
        frame.offer = offer
        frame.node = len(self._move)
        frame.first = len(self._target)
        self._move.append(offer.number)
        self._entrance.append(self._edge)
        self._finished.append(False)
        self._arrive(frame.node)
        self._target.extend(blank := array("i", bytes(4 * len(offer.values))))
        self._effect.extend(blank)
        self._frames.append(frame)
        self._take(frame, 0)
        return frame.answer

    def _take(self, frame: _Frame, choice: int) -> None:
        offer = frame.offer
        frame.choice = choice
        frame.answer = offer.values[choice]
        self._edge = frame.first + choice
        if offer.events[choice] < 0:
            offer.events[choice] = self._event(offer, choice)
        self._seen = [offer.events[choice]]

    def _arrive(self, target: int) -> None:
        seen = tuple(self._seen)
        self._target[self._edge] = target
        self._effect[self._edge] = self._effects[seen]
        if self._met:
            for key, before, reading in self._met:
                self.keys[key] = target, seen[before:], self._edge, reading
            self._met = []

    def _end(self, returned: Any) -> None:
        if not self._live:
            if next(self._replay, None) is not None:
                self._explain("it once went on, and now ends")
            return
        row = None
        if type(returned) in _SEQUENCES and self._purse.paid is None:
            try:
                row = self._payoffs.get(tuple(returned))
            except TypeError:
                row = None
        if row is None:
            try:
                row = self._payoffs[self._purse.settle(returned)]
            except MistakeError as mistake:
                self._explain(str(mistake))
        self._arrive(~row)

    def _offer(self, call: Call, labels: Any) -> _CheckedCall:
        try:
            actor, menu, audience = checked(self.rules.players, call, labels)
        except MistakeError as mistake:
            self._explain(str(mistake))
        move = Move(actor, menu.keys, menu.labels, menu.probabilities, audience)
        number = -1 if actor == TELL else self._moves[move]
        if actor >= 0 and number not in self._options:
            self._options[number] = tuple(map(snapshot, menu.values))
        return _CheckedCall(move, number, menu.values)

    def _event(self, offer: _CheckedCall, choice: int) -> int:
        move = offer.move
        event = Event(move.actor, move.keys[choice], move.labels[choice], move.audience)
        if event not in self._events:
            self._seen_as[event] = snapshot(offer.values[choice])
        return self._events[event]

    def _explain(self, difference: str) -> NoReturn:
        """Playing again, slowly, raises the error with its play. If not, the rules have changed."""
        steps = self.rules.steps_of(self.choices)
        self.rules.play(steps, None)
        raise self.rules.table(steps).unrepeatable(difference)

    def _graph(self) -> StateGraph:
        events = list(self._events)
        effects = [[events[event] for event in effect] for effect in self._effects]
        columns = self._move, self._order, self._target, self._effect, self._entrance
        payoffs = np.array(list(self._payoffs), float)
        graph = StateGraph(
            self.rules.players,
            list(self._moves),
            effects,
            payoffs,
            *(np.array(c, np.int32) for c in columns),
        )
        graph.keyed = bool(self.keys)
        graph.options = self._options
        graph.seen_as = self._seen_as
        graph.merges = self.merges
        return graph
