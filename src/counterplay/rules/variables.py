"""The rules' own variables at a call of `table.state`.

Two plays that share a key may still differ in a variable that the rules go on to read. That is
how a forgotten variable shows, long before it changes a payoff. It is evidence and no proof: a
difference may be harmless, and state can hide in a running loop or in another module.
"""

import marshal
from collections.abc import Collection
from types import FrameType
from typing import Any

from counterplay.rules.contents import LARGE, Contents, is_without_state, written
from counterplay.rules.liveness import globals_read, live_variables
from counterplay.rules.table import Table

Variable = tuple[int, str]  # how many calls out from `table.state`, and the name
# For each function from the caller of `table.state` outwards, the number of its site and then its
# variables as bytes. It refers to no object, so the garbage collector can pass over millions.
Reading = tuple[Any, ...]

_PLAYING_MODULES = ("counterplay.forms.", "counterplay.rules.")  # they call the rules


class _CallSite:
    """The variables that matter while one function stands at one call.

    Small plain ones are written out together, which is quick enough to do at every key. One that
    turns out to be an object, or large, is opened from then on, and the site gives way to another.
    """

    def __init__(self, frame: FrameType, number: int, opened: Collection[str]) -> None:
        self.code = frame.f_code  # held, so that no other code takes its address
        self.in_rules = not str(frame.f_globals.get("__name__")).startswith(_PLAYING_MODULES)
        own = live_variables(frame.f_code, frame.f_lasti) if self.in_rules else []
        shared = globals_read(frame.f_code, frame.f_globals) if self.in_rules else []
        values = frame.f_globals | frame.f_locals
        own = [name for name in own if not isinstance(values.get(name), Table)]
        self.globals = [name for name in shared if not is_without_state(values[name])]
        names = [*own, *self.globals]
        self.objects = [name for name in names if name in opened or _is_object(values.get(name))]
        self.plain = [name for name in names if name not in self.objects]
        self.longest = LARGE * len(names) + LARGE
        self.number = number

    def each(self, reading: bytes) -> dict[str, int]:
        """Hash the variables of a reading one by one."""
        parts = zip(self.plain + self.objects, marshal.loads(reading), strict=True)
        return {name: hash(written(part)) for name, part in parts}


def _is_object(value: object) -> bool:
    text = written(value)
    return text is None or len(text) > LARGE


class RulesVariables:
    """Reads the variables of every function between the start of a play and `table.state`."""

    def __init__(self) -> None:
        self._sites: dict[tuple[int, int], _CallSite] = {}
        self._by_number: list[_CallSite] = []
        self._contents = Contents()
        self.next_play = self._contents.next_play

    def read(self, in_table: Any) -> Reading:
        """Give something that is equal where all of the variables are. This is in the hot loop.

        `in_table` is the frame of `table.state` itself.
        """
        frame = in_table.f_back
        reading: Reading = ()
        while True:
            site = self._sites.get((id(frame.f_code), frame.f_lasti)) or self._new_site(frame, ())
            if not site.in_rules:
                return reading
            values = frame.f_locals if site.plain or site.objects else {}
            if site.globals:
                values = values | {name: frame.f_globals.get(name) for name in site.globals}
            parts = [*map(values.get, site.plain)]
            for name in site.objects:
                parts.append(self._contents.digest(values.get(name)))
            text = written(parts)
            if text is None or len(text) > site.longest:
                self._new_site(frame, site.objects)
            else:
                reading += site.number, text
                frame = frame.f_back

    def _new_site(self, frame: FrameType, opened: Collection[str]) -> _CallSite:
        site = _CallSite(frame, len(self._by_number), opened)
        self._by_number.append(site)
        self._sites[id(frame.f_code), frame.f_lasti] = site
        return site

    def each(self, reading: Reading) -> dict[Variable, int]:
        """Hash a reading's variables one by one. Where a function stands is one without a name."""
        hashes: dict[Variable, int] = {}
        for depth, (number, text) in enumerate(zip(reading[::2], reading[1::2], strict=True)):
            hashes[depth, ""] = number
            for name, value in self._by_number[number].each(text).items():
                hashes[depth, name] = value
        return hashes
