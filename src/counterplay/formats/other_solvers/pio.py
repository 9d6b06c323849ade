"""PioSOLVER's tree configurations: `#Key#value` on each line, and perhaps the tree's own lines."""

import re
import warnings
from collections.abc import Callable
from fractions import Fraction
from functools import partial
from typing import TypeVar

from counterplay.errors import CounterplayError, CounterplayWarning
from counterplay.formats.other_solvers.translation import (
    STREETS,
    Key,
    Translation,
    number,
    per_cent,
)
from counterplay.text import shorten

RECOGNISED = re.compile(
    r"""^[ \t]*+(?: \#(?:TreeBuilding|Type|Range[01]|Board|Pot|EffectiveStacks)\#
                  | set_range[ \t]++(?:oop|ip)\b | set_eff_stack[ \t] | add_line[ \t] )""",
    re.MULTILINE | re.IGNORECASE | re.VERBOSE,
)
Value = TypeVar("Value")
_SETTING = re.compile(r"#([\w.]+)#(.*)")
_OF_THE_TREE = ("set_range", "set_board", "set_pot", "set_eff_stack", "set_rake")
# These concern the solve or its output, and so does any command that begins with show_.
_HARMLESS = (
    *("build_tree", "rebuild_forgotten_streets", "estimate_tree", "free_tree", "dump_tree"),
    *("go", "stop", "wait_for_solver", "take_a_break", "calc_results", "solver_time", "exit"),
    *("set_threads", "set_accuracy", "set_algorithm", "set_isomorphism", "set_info_freq"),
    *("set_recalc_accuracy", "set_always_recalc", "set_end_string", "reset_end_string"),
    *("is_ready", "echo", "stdoutredi", "stdoutredi_append", "stdoutback", "skip_if_done"),
)
_MEANINGS = {"multiple_of": "raise", "halves": "even", "at_cap": "all_in"}  # as keys of a spot
_SAYS_NOTHING = re.compile(r"#(?![\w. ]+#)|show_|LABEL:")  # a comment, a question or a label


def read_pio(text: str, path: str) -> Translation:
    """Translate a tree configuration or a script of PioSOLVER into the keys of a spot."""
    return _Configuration(text, path).found


class _Configuration:
    """Each setting is taken out as it is understood, so that what is left can be refused."""

    def __init__(self, text: str, path: str) -> None:
        self.found = Translation(path)
        self._left = dict[str, tuple[int, str, str]]()
        self._commands: dict[str, list[tuple[int, str]]] = {"add_line": [], "remove_line": []}
        self._set_by_command: list[tuple[int, str, str]] = []
        self._has_own_lines = False  # they take the place of the sizes
        self.found.spec |= _MEANINGS
        for line, words in enumerate(map(str.strip, text.splitlines()), 1):
            self._note(line, words)
        self._take("Type", _no_limit)
        self._take("TreeBuilding", str)
        for name, key in (
            ("Board", ("board",)),
            ("Range0", ("ranges", "oop")),
            ("Range1", ("ranges", "ip")),
        ):
            self._put(name, key, str)
        self._put("Pot", ("pot",), number)
        self._put("EffectiveStacks", ("stack",), number)
        self._sizes()
        self._limits()
        self._payouts()
        self._obey_commands()
        self._tournament()
        self._edits()
        for line, name, value in self._left.values():
            with self.found.at(line, name):
                if value.lower() not in ("", "false"):
                    raise CounterplayError(
                        "This setting may change the tree, and is not understood."
                    )
        if self._has_own_lines:
            self._listed_tree()
        for line, amounts in self._commands["remove_line"]:
            with self.found.at(line, "remove_line"):
                self._append("remove", [_line_of(amounts)])

    def _note(self, line: int, words: str) -> None:
        """Sort one line of the file into the settings or the commands."""
        setting = _SETTING.fullmatch(words)
        command, rest, *_ = [*words.split(maxsplit=1), "", ""]
        with self.found.at(line, setting[1] if setting else command):
            if setting:
                name = setting[1]
                value = setting[2].strip()
                given = self._left.setdefault(name.lower(), (line, name, value))
                if given[2] != value:
                    raise CounterplayError(f"Line {given[0]} gives it another value.")
            elif (command := command.lower()) in self._commands:
                self._commands[command].append((line, rest))
                self._has_own_lines |= command == "add_line"
            elif command == "clear_lines":
                self._commands = {name: [] for name in self._commands}
                self._has_own_lines = True
            elif command in _OF_THE_TREE:
                self._set_by_command.append((line, command, rest))
            elif words and not (command in _HARMLESS or _SAYS_NOTHING.match(words)):
                raise CounterplayError("This may change the tree, and is not understood.")

    def _obey_commands(self) -> None:
        """To Pio the settings are comments, so where a command differs from them it counts."""
        earlier: dict[Key, object] = {}
        for line, command, rest in self._set_by_command:
            with self.found.at(line, command):
                for key, value in _keys_set_by(command, rest).items():
                    if earlier.setdefault(key, value) != value:
                        message = (
                            f"{self.found.path}: {command} is given several times, and the last "
                            "counts. For many boards, use batch --boards."
                        )
                        warnings.warn(message, CounterplayWarning, stacklevel=2)
                    self.found.put(key, value)

    def _take(self, name: str, read: Callable[[str], Value]) -> Value | None:
        line, name, value = self._left.pop(name.lower(), (0, name, ""))
        if not value:
            return None
        with self.found.at(line, name):
            return read(value)

    def _put(self, name: str, key: Key, read: Callable[[str], object], on: object = True) -> None:
        if value := self._take(name, read if on else lambda _: None):
            self.found.put(key, value)

    def _append(self, key: str, lines: list[str]) -> None:
        self.found.put((key,), self.found.spec.get(key, []))
        self.found.spec[key] += lines

    def _sizes(self) -> None:
        within = self._take("AddAllinOnlyIfLessThanThisTimesThePot", number)
        for street in STREETS:
            for seat, config in (("oop", f"{street}Config"), ("ip", f"{street}ConfigIP")):
                all_in = []
                if self._take(f"{config}.AddAllin", _flag):
                    all_in = [f"a{per_cent(within)}" if within else "a"]
                for kind, name in (
                    ("bet", "BetSize"),
                    ("raise", "RaiseSize"),
                    ("donk", "DonkBetSize"),
                ):
                    sizes = self._take(f"{config}.{name}", _menu)
                    if (seat, kind) != ("ip", "donk"):
                        self.found.put((street, seat, kind), [*sizes, *all_in] if sizes else [])
                if self._take(f"{config}.Dont3bet", _flag):
                    self.found.put((street, seat, "three_bet"), False)
        for kind in ("Bet", "Raise"):
            unified = self._take(f"UseUnified{kind}AfterRaise", _flag)
            self._put(f"Unified{kind}AfterRaise", ("after_raise", kind.lower()), _menu, unified)

    def _limits(self) -> None:
        self._put("AllinThreshold", ("all_in_threshold",), _threshold)
        self._put("MinimumBetsize", ("min_bet",), number)
        self._put(
            "MergeSimilarBetsThreshold", ("merge",), _share, self._take("MergeSimilarBets", _flag)
        )
        capped = self._take("CapEnabled", _flag)
        self._put("Cap", ("cap",), number, capped)
        for street, cap in zip(STREETS, self._take("CapPerStreet", _numbers) or (), strict=False):
            if capped and cap:
                self.found.put((street, "cap"), cap)
        self._take("CapMode", _no_limit if capped else str)

    def _payouts(self) -> None:
        raked = self._take("Rake.Enabled", _flag)
        self._put("Rake.Fraction", ("rake",), _fraction, raked is not False)
        rake = self.found.spec.get("rake", "0%")
        self._put("Rake.Cap", ("rake_cap",), _cap, rake != "0%")
        if (raked is None and rake != "0%") or (raked and rake == "0%"):
            missing = "Rake.Fraction" if raked else "Rake.Enabled"
            message = f"{missing} is not set. The rake is taken to be {rake}."
            warnings.warn(message, CounterplayWarning, stacklevel=2)

    def _tournament(self) -> None:
        line = self._left.get("icm.enabled", (0,))[0]
        enabled = self._take("ICM.Enabled", _flag)
        self._take("ICM.ICMFormat", str)
        self._put("ICM.Payouts", ("icm", "prizes"), _numbers, enabled)
        self._take("ICM.Stacks", self._tournament_stacks if enabled else str)
        if enabled and self.found.spec.get("icm", {}).keys() != {"prizes", "others"}:
            with self.found.at(line, "ICM.Enabled"):
                raise CounterplayError(
                    "It needs ICM.Payouts, and every player's chips in ICM.Stacks."
                )

    def _tournament_stacks(self, value: str) -> None:
        stacks = _numbers(value)
        if len(stacks) < 2 or min(stacks[:2]) != self.found.spec.get("stack"):
            raise CounterplayError("The smaller of the first two must equal EffectiveStacks.")
        self.found.put(("stack",), stacks[:2])
        self.found.put(("icm", "others"), stacks[2:])

    def _edits(self) -> None:
        if self._take("ForceOOPBet", _flag):
            self._append("remove", ["x"])
        if self._take("ForceIPBet", _flag):
            first = STREETS[
                min(max(len(re.findall("[cdhs]", self.found.spec.get("board", "").lower())), 3), 5)
                - 3
            ]
            self.found.put((first, "oop", "bet"), [])
            self._append("remove", ["x x"])
        for name, key in (("ExtraLines", "add"), ("RemovedLines", "remove")):
            # Amounts are chips in the older setting, and sizes as in the menus in the newer.
            for ending, unit in (("", ""), ("_2", "%")):
                if lines := self._take(name + ending, partial(_named_lines, unit=unit)):
                    self._append(key, lines)

    def _listed_tree(self) -> None:
        """The lines are the tree that Pio made of the sizes, so they take the place of those."""
        kept = ("board", "ranges", "pot", "stack", "rake", "rake_cap", "icm")
        checks = [line for line in self.found.spec.get("remove", ()) if line in ("x", "x x")]
        self.found.spec = {key: value for key, value in self.found.spec.items() if key in kept}
        self._append("remove", checks)  # a check is there without being listed
        bets: dict[str, None] = {}
        for line, amounts in self._commands["add_line"]:
            with self.found.at(line, "add_line"):
                words = _line_of(amounts).split()
                bets |= {
                    " ".join(words[: n + 1]): None
                    for n, word in enumerate(words)
                    if word[0] in "br"
                }
        self._append("add", list(bets))


def _flag(value: str) -> bool:
    if value.lower() not in ("true", "false"):
        raise CounterplayError(f"{shorten(value, 40)!r} is neither True nor False.")
    return value.lower() == "true"


def _no_limit(value: str) -> str:
    if value.lower() != "nolimit":
        raise CounterplayError(f"Only NoLimit is understood, not {shorten(value, 40)!r}.")
    return value


def _share(value: str) -> str | None:
    return per_cent(amount) if (amount := number(value.removesuffix("%"))) else None


def _threshold(value: str) -> str | None:
    if 0 < number(value.removesuffix("%")) <= 1:
        raise CounterplayError("This is a percentage of the stack, like 67.")
    return _share(value)


def _cap(value: str) -> float:
    if not (cap := number(value)):
        raise CounterplayError("0 may mean no rake or no cap. Leave out the rake, or this line.")
    return cap


def _fraction(value: str) -> str:
    if (share := number(value)) >= 1:
        raise CounterplayError("This is a share of the pot, like 0.05.")
    return per_cent(100 * share)


def _numbers(value: str) -> list[float]:
    return list(map(number, value.replace("\\n", " ").split()))


def _menu(value: str) -> list[str]:
    from counterplay.poker.table.sizes import size_words  # Numba takes a moment to load

    words = size_words(value)
    return [f"{word}%" if re.fullmatch(r"(\d*e)?[\d.]+", word) else word for word in words]


def _named_lines(value: str, unit: str) -> list[str]:
    """Read lines like `Check, Bet 50, Call`. `unit` is that of a bare amount."""
    from counterplay.poker.table.line_words import (
        split_actions,
    )  # its tables of cards take a moment

    def with_unit(word: str) -> str:
        if word[0] == "a":
            return "a"
        return word + unit if word[-1].isdecimal() else word

    lines = filter(str.strip, re.split(r"\\+[n0]", value))
    return [" ".join(map(with_unit, split_actions(line))) for line in lines]


def _keys_set_by(command: str, arguments: str) -> dict[Key, object]:
    """Translate one of the commands that describe the spot."""
    if command == "set_board":
        return {("board",): arguments}
    if command == "set_eff_stack":
        return {("stack",): number(arguments)}
    if command == "set_range":
        seat, weights, *_ = [*arguments.split(maxsplit=1), "", ""]
        if seat.lower() not in ("oop", "ip"):
            raise CounterplayError("OOP or IP must come first, and then the range.")
        return {("ranges", seat.lower()): weights}
    amounts = arguments.split()
    if command == "set_pot":
        if len(amounts) != 3 or number(amounts[0]) or number(amounts[1]):
            raise CounterplayError("After the flop this is 0, 0 and the pot, like set_pot 0 0 55.")
        return {("pot",): number(amounts[2])}
    if len(amounts) != 2:
        raise CounterplayError("This is a share of the pot and a cap, like set_rake 0.05 30.")
    if not number(amounts[0]):
        return {("rake",): None, ("rake_cap",): None}
    return {("rake",): _fraction(amounts[0]), ("rake_cap",): _cap(amounts[1])}


def _line_of(amounts: str) -> str:
    """Spell a line that is given by what each mover has then put in since the start."""
    from counterplay.poker.table.hand_line import HandLine, PokerNotation
    from counterplay.poker.table.hand_state import FLOP, heads_up
    from counterplay.poker.table.line_words import HAND_TOTAL
    from counterplay.poker.table.sizes import ALL_CHIPS

    # Endless stacks and a tiny chip: whether a size is legal is for the spot to say.
    notation = PokerNotation(heads_up(ALL_CHIPS**2, 0, 0, False, FLOP), Fraction(1, 10**9))
    line = HandLine(notation)
    for amount in map(number, amounts.split()):
        state = line.state._replace(largest_raise=0)
        action = notation.action_of(state, HAND_TOTAL + per_cent(amount)[:-1])
        if action is None:
            raise CounterplayError(f"{amount:g} is neither a fold, a call nor a raise there.")
        line.take(action)
    return line.text
