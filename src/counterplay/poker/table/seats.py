"""The seats of a table, and what users may call them."""

from typing import NamedTuple

from counterplay.errors import UnknownNameError, unknown

ROLES = ("oop", "ip")  # of two seats, in their order of action after the flop


class Seats(NamedTuple):
    """The seats, in their order of action on the first street."""

    names: tuple[str, ...]
    oop: int = 0  # which of two seats acts first after the flop

    def named(self, name: str) -> int:
        """Find a seat by its name. Two seats also answer to `oop` and `ip`."""
        name = name.lower()
        if name in self.names:
            return self.names.index(name)
        if name in ROLES and len(self.names) == 2:
            return ROLES.index(name) ^ self.oop
        raise UnknownNameError(unknown("seat", name, self.names))

    def number(self, seat: object) -> int:
        """Find a seat by its name or by its number."""
        numbers = list(map(str, range(len(self.names))))
        return numbers.index(str(seat)) if str(seat) in numbers else self.named(str(seat))

    @property
    def roles(self) -> tuple[str, ...]:
        """Names for the columns of many spots together: two seats after the flop are oop and ip."""
        return ROLES if len(self.names) == 2 and not self.oop else self.names
