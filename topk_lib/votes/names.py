"""Which item a cell names."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

import numpy as np

from topk_lib.votes.layout import NOT_READ
from topk_lib.votes.sheet import Column

MAX_ITEMS = 2000


class Items:
    """The distinct ``names`` in some columns, in order, each in its most frequent spelling."""

    def __init__(self, sides: Sequence[Column]) -> None:
        spellings: dict[str, list[str]] = {}
        for text in {text for side in sides for text in side.texts if text}:
            spellings.setdefault(_identity(text), []).append(text)
            if len(spellings) > MAX_ITEMS:
                raise ValueError(f"there are more than {MAX_ITEMS:,} items, which is the limit")
        if not spellings:
            raise ValueError("there are no comparisons")
        self.index = {name: item for item, name in enumerate(sorted(spellings))}
        merged = [spellings[name] for name in self.index if len(spellings[name]) > 1]
        uses = Counter[str]()
        for side in sides if merged else ():
            for code, count in zip(*np.unique(side.codes, return_counts=True), strict=True):
                uses[side.texts[code]] += count
        for group in merged:
            group.sort(key=lambda text: (-uses[text], text))
        self.names = [spellings[name][0] for name in self.index]
        _refuse_teams(self.names)
        self.notes = [f"Read as one item: {', '.join(group)}." for group in merged]

    def find(self, text: str) -> int:
        """The item that a cell names, or -1."""
        return self.index.get(_identity(text), -1) if text else -1


def _identity(name: str) -> str:
    """What the spellings of one name have in common, whatever their case, width or last stop."""
    return unicodedata.normalize("NFKC", name).casefold().rstrip(".")


def _refuse_teams(names: list[str]) -> None:
    """They are teams if every name is a list, and some member stands first in only some of its."""
    lists = [re.split(r" ?[&+/;>] ?| and ", name) for name in names]
    movers = {first for first, *_ in lists} & {name for _, *rest in lists for name in rest}
    if movers - {""} and min(map(len, lists)) > 1:
        raise ValueError(f"names such as {names[0]!r} seem to list several items. {NOT_READ}")
