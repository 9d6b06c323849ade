"""Which engine serves which form and family of algorithms. Nothing else asks about forms."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

from counterplay import cluster, engines
from counterplay.engines.algorithms import (
    BY_TABLE,
    LANE_SAMPLING,
    LINEAR_PROGRAM,
    PUBLIC_SAMPLING,
    SAMPLING,
    TRAVERSAL,
    resolve,
    rule_of,
)
from counterplay.engines.engine import Engine, Memory
from counterplay.engines.task import Task
from counterplay.errors import CounterplayError, TooLargeError
from counterplay.forms.listed.listed_form import ListedForm
from counterplay.forms.public.public_form import PublicForm
from counterplay.jit.resources import free_memory
from counterplay.model.form import Form
from counterplay.model.storage import State
from counterplay.poker.poker_form import poker_form
from counterplay.text import format_bytes


class Offer(NamedTuple):
    """One engine's offer to serve a form and a family of algorithms."""

    form: str  # its kind
    family: str
    engine: Callable[[], type[Engine]]  # a function, so that only the engine in use is imported
    suits: Callable[[Task[Any]], bool] = lambda task: task.scheduler is None
    device: str = "cpu"


def _is_spot(task: Task[Form]) -> bool:
    return task.scheduler is None and poker_form(task.game) is not None


def _holds_early_streets(task: Task[Form]) -> bool:
    return "kept" in task.stored and poker_form(task.game) is not None


def _has_cards_to_spread(task: Task[PublicForm]) -> bool:
    cards = len(task.form.whole.chance.children[0])
    return task.scheduler is not None and cards > 1 and not task.settings.track_regret


def _has_few_hands(task: Task[PublicForm]) -> bool:
    """A run file stays with the engine whose tables it holds."""
    if (
        task.scheduler is not None
        or task.settings.precision in (16, 32)
        or {"earned", "faced"} & {*task.stored}
        or task.forbids
    ):
        return False
    return task.form.whole.narrow


def _can_be_walked(task: Task[Form]) -> bool:
    return task.scheduler is None and task.form.evaluator.exact


def _is_plain_rule(task: Task[Form]) -> bool:
    rule = None if task.settings.track_regret else rule_of(task.algorithm)
    return (
        task.scheduler is None
        and task.abstraction is None
        and rule is not None
        and not (rule.conditional or rule.passes_values or task.settings.tremble)
    )


def _samples_here(task: Task[Any]) -> bool:
    """A cluster can take a table's real flops, but not its walks."""
    return task.scheduler is None or (task.settings.real_flops and task.form.can_price_flops)


def _only_fixes_rows(task: Task[Form]) -> bool:
    return task.scheduler is None and not task.forbids


ENGINES = [  # the first that suits is taken
    *(
        Offer(form, TRAVERSAL, lambda: engines.KeptTables, _holds_early_streets, device)
        for form, device in (("public", "cpu"), ("public", "gpu"), ("three-way", "cpu"))
    ),
    Offer("listed", TRAVERSAL, lambda: engines.Traversal, _only_fixes_rows),
    Offer("listed", TRAVERSAL, lambda: engines.TabularTraversal),
    Offer("listed", SAMPLING, lambda: engines.ListedSampler),
    Offer("public", TRAVERSAL, lambda: cluster.ShardedTraversal, _has_cards_to_spread),
    Offer("public", TRAVERSAL, lambda: engines.Traversal, _has_few_hands),
    Offer("public", TRAVERSAL, lambda: engines.RangeTraversal),
    Offer("public", TRAVERSAL, lambda: engines.GpuTraversal, _is_spot, "gpu"),
    Offer("public", PUBLIC_SAMPLING, lambda: engines.PublicChanceSampler),
    Offer("public", SAMPLING, lambda: engines.PublicSampler),
    Offer("graph", TRAVERSAL, lambda: engines.TabularTraversal, _can_be_walked),
    Offer("graph", SAMPLING, lambda: engines.GraphSampler),
    Offer("listed", BY_TABLE, lambda: engines.RuleTraversal, _is_plain_rule),
    Offer(
        "public",
        BY_TABLE,
        lambda: engines.RuleTraversal,
        lambda task: _is_plain_rule(task) and _has_few_hands(task),
    ),
    Offer("public", BY_TABLE, lambda: engines.RangeRuleTraversal, _is_plain_rule),
    *(
        Offer(form, BY_TABLE, lambda: engines.TabularTraversal, _can_be_walked)
        for form in ("listed", "public", "graph")
    ),
    *(
        Offer(form, LINEAR_PROGRAM, lambda: engines.LinearProgram, _can_be_walked)
        for form in ("listed", "public", "graph")
    ),
    Offer("three-way", TRAVERSAL, lambda: engines.RangeTraversal),
    Offer("three-way", BY_TABLE, lambda: engines.RangeRuleTraversal, _is_plain_rule),
    Offer("native", SAMPLING, lambda: engines.NativeSampler),
    Offer("bucketed", SAMPLING, lambda: engines.DeckSampler),
    Offer("bucketed", LANE_SAMPLING, lambda: engines.LaneSampler),
    Offer("seated", LANE_SAMPLING, lambda: engines.LaneSampler, _samples_here),
    Offer("seated", SAMPLING, lambda: engines.LaneSampler, _samples_here),
]
# The forms that a run file holds whole. Any other game is built again, and checked.
STORED_FORMS: dict[str, Callable[[str, State], Form]] = {"listed": ListedForm.restore}


def engine_for(task: Task[Form]) -> type[Engine]:
    """Find the engine for a task, or say why there is none."""
    form = task.form
    algorithm = task.algorithm
    if form.forgets:
        raise CounterplayError(form.evaluator.why_not)
    if task.leaf_values is not None:
        return engines.LeafTraversal.checked_for(task)
    if task.settings.lock_probability < 1:
        return engines.RestrictedResponse.checked_for(task)
    if form.approximation and (task.scheduler is not None or task.settings.device != "cpu"):
        raise CounterplayError(
            "A quick run goes on with one machine's CPU, not a GPU or a cluster."
        )
    if task.abstraction is not None and algorithm.sampled:
        raise CounterplayError("An abstraction is solved by a full traversal, not by a sampler.")
    if task.settings.tremble and (algorithm.sampled or task.settings.track_regret):
        raise CounterplayError("Trembles are for a full traversal, without tracked regret.")
    if task.abstraction is not None and (rule := rule_of(algorithm)) and rule.passes_values:
        raise CounterplayError(
            f"{algorithm.name} passes values to earlier decisions, which an abstraction mixes up."
        )
    for offer in ENGINES:
        wanted = form.kind, task.family, task.settings.device
        if (offer.form, offer.family, offer.device) == wanted and offer.suits(task):
            return offer.engine()
    if task.settings.device != "cpu":
        raise CounterplayError(
            "A GPU solves heads-up hold'em spots after the flop, by the CFR family, on one machine."
        )
    if form.kind == "three-way":
        raise CounterplayError(
            f"{algorithm.name} cannot solve three seats so. They take the CFR family or a plain "
            "minimiser, without a cluster, trembles or an abstraction; or es and as."
        )
    if task.scheduler is not None and (task.family != TRAVERSAL or task.settings.track_regret):
        raise CounterplayError(
            "On a cluster, one solve is a full traversal of the CFR family, without "
            "tracked regret, trembles or an abstraction."
        )
    if task.scheduler is not None:
        raise CounterplayError(
            f"A solve is spread over workers by the next public card, and {form.name} has none to "
            "spread it by. Flop and turn spots do."
        )
    if algorithm.family == LANE_SAMPLING:
        raise CounterplayError(
            "Lanes are for holdem, and for spots before the flop or with more than two seats."
        )
    if not form.evaluator.exact:
        raise _needs_the_whole(form, algorithm.name)
    if algorithm.family == PUBLIC_SAMPLING:
        raise CounterplayError(
            f"pcs needs a game whose betting is public, and {form.name} is not given as one. "
            "Use cs."
        )
    raise CounterplayError(f"No engine runs {algorithm.name} on {form.name}.")


def _needs_the_whole(form: Form, what: str) -> TooLargeError:
    samplers = "es and as" if form.estimator else "es, os and as"
    return TooLargeError(
        f"{form.evaluator.why_not} {what} needs the whole game; {samplers} can sample it."
    )


def memory_needed(task: Task[Form]) -> Memory | None:
    """Give what a task will take, before any is taken; None for tables that grow."""
    return engine_for(task).memory(task)


def check_memory(task: Task[Form]) -> None:
    """Refuse a task whose tables would not fit."""
    tables, whole = memory_needed(task) or (0, 0)
    needs = f"{task.game.name} needs {format_bytes(tables)} for its tables"
    if (limit := task.settings.memory_gb) is not None and tables > limit * 1e9:
        raise TooLargeError(
            f"{needs}, and --memory-gb allows {format_bytes(limit * 1e9)}. "
            f"{task.game.traits.smaller}"
        )
    if whole > 100e6 and whole > (free := free_memory()):
        raise TooLargeError(
            f"{needs} and {format_bytes(whole)} in all, and {format_bytes(free)} is free. "
            f"{task.game.traits.smaller}"
        )


def build_engine(task: Task[Form]) -> Engine:
    """Check that the engine can do all that the task asks, and build it."""
    kind = engine_for(task)
    settings = task.settings
    if settings.track_regret and not task.form.evaluator.exact:
        raise _needs_the_whole(task.form, "Tracking regret")
    if settings.track_regret and not kind.tracks_regret:
        raise CounterplayError(
            f"The regret of {task.algorithm.name} cannot be tracked here. Use a full traversal."
        )
    if settings.precision not in (None, *kind.precisions):
        raise CounterplayError(
            f"This solve cannot use {settings.precision} bits, only "
            f"{' or '.join(map(str, kind.precisions))}. "
            "A traversal of a public tree on one machine's CPU has all precisions."
        )
    check_memory(task)
    engine = kind.build(task)
    plain = not (settings.track_regret or rule_of(task.algorithm) or task.abstraction is not None)
    if engine.locks and engine.locks.forbids and not (kind.forbids and plain):
        raise CounterplayError(
            "An action can be forbidden only without tracked regret, a minimiser or an "
            "abstraction. Fix the whole row, or take the action out of the game."
        )
    if settings.track_regret and task.algorithm.family == SAMPLING:
        engine.track(build_engine(replace(task, algorithm=resolve("cfr", None), lock=None)))
    return engine
