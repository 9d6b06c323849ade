"""The `Table` that compiled rules see. Numba picks each body below by its arguments' types."""

from typing import Any

import numpy as np
from numba import literal_unroll, types
from numba.core.errors import TypingError
from numba.extending import intrinsic, models, overload, overload_method, register_model

from counterplay.jit.pipeline import PlainLoops
from counterplay.jit.random import GOLDEN, combine
from counterplay.model.names import CHANCE, TELL
from counterplay.model.table import LARGEST_PAYOFF
from counterplay.solvers.native import replay
from counterplay.solvers.native.replay import ALL, is_legal, require

_INLINE = {"forceinline": True, "no_cfunc_wrapper": True, "pipeline_class": PlainLoops}
_NOTHING = (types.NoneType, types.Omitted, type(None))


class TableType(types.Opaque):  # type: ignore[misc]
    """A bare pointer, so that passing it around counts no references."""


register_model(TableType)(models.OpaqueModel)
TABLE = TableType("Table")


@intrinsic
def as_table(_typing: Any, pointer: Any) -> Any:
    return TABLE(pointer), lambda _context, _builder, _signature, values: values[0]


def _generic(select: Any) -> Any:
    """Make a function for compiled code from `select`, which returns its body for given types."""
    overload(select, jit_options=_INLINE, strict=False)(select)
    return select


@_generic
def option_at(options: Any, position: Any) -> Any:
    if isinstance(options, types.RangeType):
        return lambda options, position: options.start + position * options.step
    return lambda options, position: options[position]


@_generic
def digest_of(value: Any) -> Any:
    """A word that is equal for equal values."""

    def of_text(value: Any) -> Any:
        digest = np.uint64(len(value))
        for character in value:
            digest = combine(digest, ord(character))
        return digest

    def of_tuple(value: Any) -> Any:
        digest = np.uint64(len(value))
        for part in literal_unroll(value):
            digest = combine(digest, digest_of(part))
        return digest

    def of_sequence(value: Any) -> Any:
        digest = np.uint64(len(value))
        for part in value:
            digest = combine(digest, digest_of(part))
        return digest

    value = types.unliteral(value)
    if isinstance(value, types.Integer | types.Boolean):
        return lambda value: np.uint64(np.int64(value))
    if isinstance(value, types.Float):
        return lambda value: np.float64(value).view(np.uint64)
    if isinstance(value, types.UnicodeType):
        return of_text
    if isinstance(value, types.UniTuple | types.Array | types.List | types.RangeType):
        return of_sequence
    if isinstance(value, types.BaseTuple):
        return of_tuple if len(value) else lambda value: np.uint64(0)
    raise TypingError(f"Options and facts must be numbers, text, tuples or arrays, not {value}.")


@_generic
def menu_of(options: Any, legal: Any) -> Any:
    """A word that is equal for equal legal options: for speed, their first and last."""

    def menu(options: Any, legal: Any) -> Any:
        first, last = 0, len(options) - 1
        if legal != ALL:
            last = min(last, 62)
            while first < last and not is_legal(legal, first):
                first += 1
            while first < last and not is_legal(legal, last):
                last -= 1
        require(last >= 0)
        start = digest_of(option_at(options, first)) * GOLDEN
        return (start + digest_of(option_at(options, last))) * GOLDEN

    return menu


@_generic
def mask_of(legal: Any) -> Any:
    if isinstance(legal, _NOTHING):
        return lambda legal: ALL
    return lambda legal: np.int64(legal)


@_generic
def audience_of(table: Any, players: Any) -> Any:
    def of_one(table: Any, players: Any) -> Any:
        require(0 <= players < replay.players_at(table))
        return 1 << np.int64(players)

    def of_several(table: Any, players: Any) -> Any:
        audience = 0
        for player in players:
            audience |= audience_of(table, player)
        return audience

    if isinstance(players, _NOTHING):
        return lambda table, players: -1
    if isinstance(players, types.BaseTuple) and not len(players):
        return lambda table, players: 0
    return of_one if isinstance(players, types.Integer) else of_several


@_generic
def drawn(probabilities: Any, options: Any, legal: Any, ticket: Any, otherwise: Any) -> Any:
    """The position that `ticket` draws; `otherwise` for a uniform draw or a ticket below 0."""

    def weighted(probabilities: Any, options: Any, legal: Any, ticket: Any, otherwise: Any) -> Any:
        require(len(probabilities) == options)
        position, total = otherwise, 0.0
        for candidate in range(options):
            require(probabilities[candidate] >= 0)
            if is_legal(legal, candidate) and probabilities[candidate] > 0:
                position = candidate if total <= ticket else position
                total += probabilities[candidate]
        require(abs(total - 1) <= 1e-6)
        return position

    if isinstance(probabilities, _NOTHING):
        return lambda probabilities, options, legal, ticket, otherwise: otherwise
    return weighted


@_generic
def payoff_in(table: Any, payoffs: Any) -> Any:
    """The walker's payoff."""

    def checked(table: Any, payoffs: Any) -> Any:
        require(len(payoffs) == replay.players_at(table))
        own = 0.0
        for player, payoff in enumerate(payoffs):
            require(abs(payoff) <= LARGEST_PAYOFF)
            own = payoff if player == replay.walker_at(table) else own
        return own

    if isinstance(payoffs, types.Number):
        return lambda table, payoffs: payoff_in(table, (payoffs,))
    if isinstance(payoffs, types.Tuple):  # integers and floats mixed
        return lambda table, payoffs: payoff_in(table, _floats(payoffs))
    return checked


@intrinsic
def _floats(_typing: Any, numbers: Any) -> Any:
    floats = types.UniTuple(types.float64, len(numbers))
    return floats(floats), lambda _context, _builder, _signature, values: values[0]


@overload_method(TableType, "chance", jit_options=_INLINE, strict=False)
def _chance(
    table: Any,
    options: Any,
    probabilities: Any = None,
    seen_by: Any = (),
    legal: Any = None,
    labels: Any = None,
) -> Any:
    def chance(table, options, probabilities=None, seen_by=(), legal=None, labels=None):  # type: ignore[no-untyped-def]
        position = replay.replayed(table)
        if position < 0:
            ticket, even = replay.begin_draw(table, len(options), mask_of(legal))
            position = drawn(probabilities, len(options), mask_of(legal), ticket, even)
            replay.end_draw(table, position)
        value = option_at(options, position)
        if replay.is_news(table):
            replay.count_draw(table)
            replay.observe(table, CHANCE, digest_of(value), audience_of(table, seen_by))
        return value

    return chance


@overload_method(TableType, "choose", jit_options=_INLINE, strict=False)
def _choose(
    table: Any,
    player: Any,
    options: Any,
    seen_by: Any = None,
    legal: Any = None,
    labels: Any = None,
) -> Any:
    def choose(table, player, options, seen_by=None, legal=None, labels=None):  # type: ignore[no-untyped-def]
        position, actor = replay.replayed(table), np.int64(player)
        if position < 0:
            mask = mask_of(legal)
            position = replay.make_decision(
                table, actor, len(options), mask, menu_of(options, mask)
            )
        value = option_at(options, position)
        if replay.is_news(table):
            if actor == replay.walker_at(table) and position + 1 < len(options):
                replay.foresee(table, actor, digest_of(option_at(options, position + 1)))
            replay.observe(table, actor, digest_of(value), audience_of(table, seen_by) | 1 << actor)
        return value

    return choose


@overload_method(TableType, "tell", jit_options=_INLINE, strict=False)
def _tell(table: Any, players: Any, fact: Any, labels: Any = None) -> Any:
    def tell(table, players, fact, labels=None):  # type: ignore[no-untyped-def]
        if replay.is_news(table):
            replay.observe(table, TELL, digest_of(fact), audience_of(table, players))

    return tell
