"""A reader's Top-K rule ``f(wins, k)``, which sees the whole matrix."""

from __future__ import annotations

import inspect
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.random import Generator

from topk_lib.rules.rule import Function
from topk_lib.valid import Array, Indices


@dataclass(frozen=True, eq=False)
class MatrixRule:
    """A ``function`` from one matrix of wins and ``k`` to the indices of the top ``k``."""

    name: str
    function: Function

    def choose(self, wins: Array, k: int, rng: Generator) -> Indices:
        """Call it with the labels shuffled, so that their order tells it nothing."""
        order = rng.permutation(len(wins))
        extra = {"rng": rng} if "rng" in inspect.signature(self.function).parameters else {}
        answer = self.function(wins[np.ix_(order, order)], k, **extra)
        indices = np.asarray(list(answer) if isinstance(answer, set) else answer).ravel()
        if fault := _fault(indices, len(wins), k):
            raise ValueError(
                f"the rule {self.name}(wins, k) must return k = {k} different indices from 0 to "
                f"{len(wins) - 1}, but it gave {fault}"
            )
        return np.asarray(order[indices])


def takes_matrix(rule: Any) -> bool:
    """Whether this is a function ``f(wins, k)``, and not a function ``f(x, y, r)``."""
    if not callable(rule):
        return False
    parameters = inspect.signature(rule).parameters.values()
    names = [p.name for p in parameters if p.kind < p.KEYWORD_ONLY and p.name != "rng"]
    gathers = any(p.kind is p.VAR_POSITIONAL for p in parameters)
    return names[1:2] in (["k"], ["K"]) or (len(names) == 2 and not gathers)


def _fault(indices: Indices, n: int, k: int) -> str | None:
    if indices.size and indices.dtype.kind not in "iu":
        kinds = {"b": "True and False", "f": "floats"}
        return f"{kinds.get(indices.dtype.kind, indices[0])}. For scores s, return argsort(-s)[:k]"
    if indices.size != k:
        return f"{indices.size} of them"
    if outside := [i for i in indices if not 0 <= i < n]:
        return str(outside[0])
    return "one of them twice" if len(set(indices)) < k else None
