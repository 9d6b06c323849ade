"""One client's commands and their answers. The protocol's manual says what each does."""

import inspect
import shlex
import time
from collections.abc import Callable, Iterable
from dataclasses import replace
from queue import SimpleQueue
from threading import Thread

import numpy as np

from counterplay.errors import CounterplayError
from counterplay.formats.text_files import read_text
from counterplay.jit.resources import cores
from counterplay.play.upi import nodes
from counterplay.play.upi.drafts import Draft, number_in, rows_in, seat_in
from counterplay.play.upi.solved_tree import SolvedTree
from counterplay.poker.cards.notation import CARD_NAMES, name_cards
from counterplay.poker.spot import spot_again
from counterplay.poker.table.table_keys import as_board
from counterplay.runs.limits import Limits
from counterplay.runs.run_file import open_run, save_run
from counterplay.runs.solver import Solver, run_of, solver_of
from counterplay.text import printable, shorten
from counterplay.version import VERSION

Lines = list[str]
# These tune what we have no need of, so they are accepted and change nothing.
WITHOUT_EFFECT = (
    *("set_recalc_accuracy", "set_always_recalc", "set_info_freq", "set_isomorphism"),
    *("load_all_nodes", "rebuild_forgotten_streets"),
)
_KEPT = {"full": None, "no_rivers": "turn", "no_turns": "flop"}
_STOPS = {"target": "required accuracy reached", "interrupt": "requested"}
_DEEPEST_SCRIPT = 8


class Commands:
    """Each method below `_stopped` is a command. One that returns nothing is answered `ok!`."""

    def __init__(self, write: Callable[[Lines], object]) -> None:
        self._write = write
        self._end: Lines = []
        self._draft = Draft()
        self._built: SolvedTree | None = None
        self._info: Lines = []
        self._threads = cores()
        self._accuracy = 0.0, "chips"
        self._going: Limits | None = None  # of the solve that is running
        self._deadline: float | None = None
        self._afterwards: Lines = []  # what the solver says once the answer has ended
        self._scripts = 0  # within which the command stands

    @property
    def _tree(self) -> SolvedTree:
        if self._built is None:
            raise CounterplayError("There is no tree. Use build_tree or load_tree.")
        return self._built

    def _answer(self, line: str) -> Lines:
        """Carry one command out. An error ends nothing."""
        name, _, rest = line.strip().replace("\t", " ").partition(" ")
        if name not in COMMANDS and name not in WITHOUT_EFFECT:
            return [f"ERROR: The command {printable(shorten(name, 40))} is not supported."]
        try:
            words = [rest] if name == "add_info_line" else _arguments(rest)
            command = getattr(self, name, lambda *_: None)
            try:
                inspect.signature(command).bind(*words)
            except TypeError as error:
                raise CounterplayError(f"{str(error).capitalize()}.") from None
            answer = command(*words)
        except CounterplayError as error:
            return [f"ERROR: {name}: {printable(' '.join(str(error).split()))}"]
        return [f"{name} ok!"] if answer is None else answer

    def take(self, line: str) -> None:
        """Answer one line. An empty one, or a comment, has no answer."""
        if line.strip() and not line.lstrip().startswith("#"):
            answer = self._answer(line)
            self._write([*answer, *self._end, *self._afterwards])
            self._afterwards = []

    def solve_on(self, interrupted: Callable[[], object]) -> None:
        """Let a solve that is running go on, until it ends or something interrupts."""
        if self._going is None:
            return
        left = self._deadline and max(self._deadline - time.monotonic(), 0)
        try:
            cause = self._tree.solve(replace(self._going, seconds=left), interrupted)
        except CounterplayError as error:
            cause = printable(str(error))
        if cause != "interrupt":
            self._stopped(cause)

    def _stopped(self, cause: str) -> None:
        self._going = None
        self._write([f"SOLVER: stopped ({_STOPS.get(cause, cause)})"])

    # General

    def is_ready(self) -> None: ...

    def exit(self) -> None:
        raise SystemExit

    def set_end_string(self, end: str) -> None:
        self._end = [end]

    def reset_end_string(self) -> None:
        self._end = []

    def show_version(self) -> Lines:
        return [VERSION]

    def show_hand_order(self) -> Lines:
        return [" ".join(nodes.HAND_ORDER)]

    def echo(self, *words: str) -> Lines:
        return [" ".join(words)]

    def load_script_silent(self, path: str) -> None:
        if self._scripts >= _DEEPEST_SCRIPT:
            raise CounterplayError("Scripts load each other too deeply.")
        self._scripts += 1
        try:
            for line in read_text(path).splitlines():
                is_command = line.strip() and not line.lstrip().startswith("#")
                if (
                    is_command
                    and (answer := self._answer(line))[:1]
                    and answer[0].startswith("ERROR")
                ):
                    raise CounterplayError(answer[0].removeprefix("ERROR: "))
        finally:
            self._scripts -= 1
            self._afterwards = []

    # Setting a tree up

    def set_range(self, seat: str, *weights: str) -> None:
        self._draft.set_range(seat, list(weights))

    def set_board(self, *cards: str) -> None:
        self._draft.keys["board"] = name_cards(as_board("".join(cards)))

    def set_pot(self, oop: str, ip: str, start: str) -> None:
        if number_in(oop) or number_in(ip):
            raise CounterplayError(
                "A tree begins with no bets, so the first two amounts must be 0."
            )
        self._draft.keys["pot"] = number_in(start)

    def set_eff_stack(self, stack: str) -> None:
        self._draft.keys["stack"] = number_in(stack)

    def set_rake(self, share: str, cap: str) -> None:
        self._draft.keys |= {"rake": f"{100 * number_in(share):f}%", "rake_cap": number_in(cap)}

    def add_line(self, *totals: str) -> None:
        self._draft.lines.append(list(map(number_in, totals)))

    def remove_line(self, *totals: str) -> None:
        self._draft.removed.append(list(map(number_in, totals)))

    def clear_lines(self) -> None:
        self._draft.lines = []
        self._draft.removed = []

    def build_tree(self) -> None:
        spot = spot_again(self._draft.spec())
        self.free_tree()
        self._built = SolvedTree(Solver(spot, threads=self._threads))

    def free_tree(self) -> None:
        self.stop()
        self._built = None

    def add_info_line(self, line: str) -> None:
        self._info.append(line)

    def reset_tree_info(self) -> None:
        self._info = []

    def show_tree_info(self) -> Lines:
        table = self._tree.nodes.table
        facts = {"Board": " ".join(CARD_NAMES[card] for card in table.cards)}
        facts |= {"Pot": f"{table.pot(table.opening.state):.12g}"}
        facts |= {"EffectiveStacks": self.show_effective_stack()[0]}
        return self._info or [f"#{name}#{fact}" for name, fact in facts.items()]

    # Solving

    def set_threads(self, count: str) -> None:
        self._threads = min(int(number_in(count)), 1024) or cores()

    def set_accuracy(self, accuracy: str, unit: str = "chips") -> None:
        if unit not in ("chips", "fraction"):
            raise CounterplayError("The accuracy is in chips, or a fraction of the pot.")
        self._accuracy = number_in(accuracy), unit

    def go(self, count: str | None = None, unit: str = "seconds") -> None:
        if unit not in ("seconds", "steps"):
            raise CounterplayError("It runs for so many seconds or steps.")
        limit = None if count is None else number_in(count)
        self.stop()
        tree = self._tree
        tree.get_ready(self._threads)
        accuracy, of = self._accuracy
        target = accuracy * (tree.solver.game.traits.pot or 0 if of == "fraction" else 1)
        steps = None if limit is None or unit != "steps" else tree.solver.iterations + int(limit)
        self._going = Limits(target or None, steps)
        self._deadline = None if limit is None or unit == "steps" else time.monotonic() + limit
        self._afterwards = ["SOLVER: started"]

    def stop(self) -> None:
        if self._going is not None:
            self._stopped("interrupt")

    def wait_for_solver(self) -> None:
        if self._going == Limits() and self._deadline is None:
            raise CounterplayError("The solve has no accuracy and no limit, so it would never end.")
        self.solve_on(bool)

    def calc_results(self) -> Lines:
        result = self._tree.solver.result()
        gap = result.exploitability
        values = np.array(result.values, float)
        best = values + np.array(result.gains or np.nan)
        return [
            f"running time: {result.solve_seconds:.3f}",
            *(f"EV {seat}: {own:.6f}" for seat, own in zip(nodes.SEATS, values, strict=True)),
            *(f"{seat}'s MES: {own:.6f}" for seat, own in zip(nodes.SEATS, best, strict=True)),
            f"Exploitable for: {np.nan if gap is None else gap:.6f}",
        ]

    # Files

    def load_tree(self, path: str, _how: str = "") -> None:
        tree = SolvedTree(solver_of(open_run(path, None, {})))
        self.free_tree()
        self._built = tree
        self._info = []

    def dump_tree(self, path: str, streets: str = "full") -> None:
        if streets not in _KEPT:
            raise CounterplayError(f"It saves as {', '.join(_KEPT)}, not {shorten(streets, 40)!r}.")
        run = run_of(self._tree.solver)
        if not run.game.form.approximation:
            run.keep_streets(_KEPT[streets])
        save_run(run, path)

    # Locks

    def set_strategy(self, node: str, *shares: str) -> None:
        self._tree.set_strategy(node, lambda count: rows_in(list(shares), count))

    def lock_node(self, node: str) -> None:
        self._tree.lock(node, True)

    def unlock_node(self, node: str) -> None:
        self._tree.lock(node, False)

    # Reading

    def show_node(self, node: str) -> Lines:
        tree = self._tree
        return tree.nodes.described(
            node, node != nodes.ROOT and tree.nodes.line(node).text in tree.locked
        )

    def show_children(self, node: str) -> Lines:
        children = enumerate(self._tree.nodes.children(node))
        return [
            line for n, child in children for line in (f"child {n}:", *self.show_node(child), "")
        ]

    def show_all_lines(self) -> Lines:
        return list(self._tree.nodes.all_lines())

    def show_effective_stack(self) -> Lines:
        return [f"{float(min(self._tree.nodes.table.stacks)):.12g}"]

    def show_range(self, seat: str, node: str | None = None) -> Lines:
        if node is None and seat_in(seat) in self._draft.ranges:
            return [nodes.numbers(self._draft.ranges[seat_in(seat)])]
        return [
            nodes.numbers(self._tree.position(node or nodes.ROOT).ranges[seat_in(seat)].weights())
        ]

    def show_strategy(self, node: str) -> Lines:
        return list(map(nodes.numbers, self._tree.strategy(node).values()))

    def calc_ev(self, seat: str, node: str) -> Lines:
        return nodes.figure_lines(self._tree.position(node), seat_in(seat), "value")[:2]

    def calc_eq_node(self, seat: str, node: str) -> Lines:
        return nodes.figure_lines(self._tree.position(node), seat_in(seat), "equity")

    def calc_matchups_line(self, node: str) -> Lines:
        return [f"{nodes.matchups_of(self._tree.position(node), 0).sum():.7g}"]

    def calc_global_freq(self, node: str) -> Lines:
        return [f"{self._tree.position(node).probability:.7g}"]


COMMANDS = {name for name in vars(Commands) if not name.startswith("_")} - {"take", "solve_on"}


def _arguments(text: str) -> list[str]:
    """Split at spaces outside quotation marks. A backslash is plain, as in a path on Windows."""
    words = shlex.shlex(text, posix=True)
    words.whitespace_split = True
    words.escape = words.commenters = ""
    words.quotes = '"'
    try:
        return list(words)
    except ValueError:
        raise CounterplayError("A quotation mark is not closed.") from None


def serve(lines: Iterable[str], write: Callable[[Lines], object]) -> None:
    """Answer commands until they end. Between two, a solve that is running goes on."""
    waiting: SimpleQueue[str | None] = SimpleQueue()

    def listen() -> None:
        try:
            for line in lines:
                waiting.put(line)
        finally:
            waiting.put(None)

    Thread(target=listen, daemon=True).start()
    commands = Commands(write)
    while True:
        if waiting.empty():
            commands.solve_on(lambda: not waiting.empty())
        if (line := waiting.get()) is None:
            return
        commands.take(line)
