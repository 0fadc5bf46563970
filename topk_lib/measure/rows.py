"""Draw rows of a matrix of wins, and score a rule's answer on them."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from topk_lib import valid
from topk_lib.measure.sampling import binomials
from topk_lib.measure.score_laws import log_binomial
from topk_lib.model.information import weights
from topk_lib.model.instances import TopK
from topk_lib.valid import Array, Indices, Mask

CELLS = 2**11  # into which a table cuts the distribution function of a binomial
TABLE_COST = 4  # tabulating one value of a binomial costs about this many of numpy's draws
DIGITS = 12  # chances that agree to this many decimals share a table

Drawer = Callable[[int, Generator], Array]  # (how many, rng) -> that many, along the first axis


def row_drawer(P: Array, items: Indices, size: int, expected: int) -> Drawer:
    """Draws the rows of the ``items``, of ``size`` games a pair, about ``expected`` times."""
    draw, (i, j) = (
        _binomial_drawer(size, P[items].ravel(), expected),
        np.triu_indices(len(items), 1),
    )

    def draw_rows(count: int, rng: Generator) -> Array:
        rows = draw(count, rng).reshape(count, len(items), len(P))
        rows[:, j, items[i]] = size - rows[:, i, items[j]]
        rows[:, np.arange(len(items)), items] = 0
        return rows

    return draw_rows


def swap_ratio(instance: TopK, x: Array, y: Array) -> Array:
    """The log-likelihood ratio of the two boundary rows as they are, against the two swapped."""
    p, q = instance.boundary.rows()
    x, y = (row.sum(axis=0, dtype=float) if row.ndim > 2 else row for row in (x, y))
    return np.asarray((x - y) @ weights(p, q))


def swapped_success(chosen: Mask, k: int, ratio: Array) -> Array:
    """The chance that the chosen are the first ``k``, if the last of them might be the next.

    No rule can read rank from labels, so this has the rule's success as its mean. It varies less
    than a 0 or a 1 does.
    """
    others = chosen[:, : k - 1].all(axis=1) & ~chosen[:, k + 1 :].any(axis=1)
    return np.asarray(others * (1 + np.tanh(np.where(chosen[:, k - 1], ratio, -ratio) / 2)) / 2)


def _binomial_drawer(size: int, chances: Array, expected: int) -> Drawer:
    """Exact binomial draws in the smallest signed type, from tables if those repay their making.

    A uniform number falls in one of some equal cells, and most cells hold only one value.
    """
    rates, kind = np.unique(chances.round(DIGITS), return_inverse=True)
    small = np.min_scalar_type(-size - 1)
    if len(rates) * (CELLS + TABLE_COST * size) > expected * len(chances):
        return lambda count, rng: binomials(size, chances, count, rng).astype(small, order="C")
    below = np.exp(log_binomial(np.arange(size + 1.0), size, rates[:, None])).cumsum(axis=1)
    steps = CELLS * (below / below[:, -1:] + np.arange(len(rates))[:, None]).ravel()
    ends = np.searchsorted(steps, np.arange(len(rates) * CELLS + 1), "right")
    table = np.where(ends[:-1] == ends[1:], ends[:-1] % (size + 1), -1).astype(small)
    first_cell = (kind * CELLS).astype(np.min_scalar_type(len(table)))

    def draw(count: int, rng: Generator) -> Array:
        draws = count * len(chances)
        bits = rng.integers(2**64, size=draws // 4 + 1, dtype=np.uint64).view(np.uint16)[:draws]
        cells = (first_cell + (bits & (CELLS - 1)).reshape(count, -1)).ravel()
        drawn = table.take(cells)
        mixed = np.flatnonzero(drawn < 0)
        drawn[mixed] = np.searchsorted(steps, cells[mixed] + rng.random(len(mixed))) % (size + 1)
        return np.asarray(drawn)

    return lambda count, rng: np.concatenate(
        [draw(part.stop - part.start, rng) for part in valid.slabs(count, 4 * len(chances))]
    )
