"""A public game's information sets as arrays: each is a hand, and then the words of a line."""

from collections.abc import Iterator
from functools import cache

import numpy as np

from counterplay.forms.public.lines import Line, lines_from
from counterplay.forms.public.public_infosets import PublicInfosets
from counterplay.jit.kernels import Integers
from counterplay.model.names import CHANCE
from counterplay.model.view_arrays import NOTHING, ViewBatch


class PublicViews:
    """Python runs for each decision of the betting, and all its hands are one array."""

    def __init__(self, infosets: PublicInfosets) -> None:
        labels: dict[str, int] = {}
        menus: dict[tuple[str, ...], int] = {}

        @cache
        def numbered(words: tuple[str, ...]) -> Integers:
            return np.array([labels.setdefault(word, len(labels)) for word in words], np.int64)

        # By player: each decision's first information set, menu, hands and words.
        self._decisions: list[list[tuple[int, int, Integers, Integers]]] = [
            [] for _ in range(infosets.players)
        ]
        for line in lines_from(Line.start(infosets.betting, infosets.chance)):
            menu = menus.setdefault(tuple(line.options), len(menus))
            first = infosets.first_at(line.board, line.node)
            own = first, menu, numbered(tuple(line.hands)), numbered(line.words)
            self._decisions[line.at.player].append(own)
        self.items = [(CHANCE, label) for label in labels]
        self.menus = list(menus)
        decisions = [own for player in self._decisions for own in player]
        longest = 1 + max(len(words) for *_, words in decisions)
        self.places = np.zeros((longest, len(labels)), bool)
        for *_, hands, words in decisions:
            self.places[0, hands] = True
            self.places[1 + np.arange(len(words)), words] = True

    def batches(self, size: int) -> Iterator[ViewBatch]:
        """Give every information set once, in batches of up to `size` or of one decision."""
        for player, decisions in enumerate(self._decisions):
            step = max(size // max((len(hands) for _, _, hands, _ in decisions), default=1), 1)
            for start in range(0, len(decisions), step):
                firsts, menus, hands, lines = zip(*decisions[start : start + step], strict=True)
                counts = np.array(list(map(len, hands)))
                seen = np.full((len(lines), len(self.places)), NOTHING)
                for row, words in zip(seen, lines, strict=True):
                    row[1 : 1 + len(words)] = words
                seen = seen.repeat(counts, axis=0)
                seen[:, 0] = np.concatenate(hands)
                infosets = np.repeat(firsts - counts.cumsum() + counts, counts) + np.arange(
                    len(seen)
                )
                yield ViewBatch(player, infosets, np.repeat(menus, counts), seen)
