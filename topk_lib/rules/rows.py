"""The two rows of wins that decide between two items."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from topk_lib.rules.standardised import divide
from topk_lib.valid import Array, Indices


class Rows:
    """Rows ``x`` of the items ``i``, and rows ``y`` of the items ``j``, of ``r`` games a pair.

    A row has a column for every item, its own being zero. The axis before it runs over the pairs.
    """

    def __init__(self, x: Array, y: Array, i: Indices, j: Indices, r: int) -> None:
        self.x, self.y, self.i, self.j, self.pairs = x, y, i, j, np.arange(len(i))
        self.n: Array | int = x.shape[-1]
        self.r: Array | int = r
        self.won, self.lost = x[..., self.pairs, j], y[..., self.pairs, i]  # head to head

    def with_record(self, columns: NDArray[Any], record: Array | int) -> NDArray[Any]:
        """Overwrite the two items' own ``columns``, with the value for their record and a zero."""
        columns[..., self.pairs, self.i], columns[..., self.pairs, self.j] = 0, record
        return columns

    def lead(self) -> Array:
        """How many more games the first item won than the second."""
        return np.asarray((self.x - self.y).sum(axis=-1))

    def opponents_within(self, z: float) -> Array:
        """How many opponents are less than ``z`` standard errors from even, against both items."""
        limit = math.ceil(z * math.sqrt(self.r))
        within = (abs(2 * self.x - self.r) < limit) & (abs(2 * self.y - self.r) < limit)
        return np.asarray(self.with_record(within, 0).sum(axis=-1, dtype=np.int16), float)


class UnevenRows(Rows):
    """The same from matrices of ``wins`` whose pairs met any number of times.

    An opponent counts for the harmonic mean of its games against the two items. Then ``r`` is the
    mean over the opponents, and the record, that have any games, and ``n`` is one more than their
    number. If all pairs met equally often, nothing changes.
    """

    def __init__(self, wins: Array, i: Indices, j: Indices) -> None:
        super().__init__(wins[..., i, :], wins[..., j, :], i, j, 1)
        losses = wins.swapaxes(-1, -2)
        self.rx, self.ry = self.x + losses[..., i, :], self.y + losses[..., j, :]
        harmonic = divide(2 * self.rx * self.ry, self.rx + self.ry)
        self.games = self.with_record(harmonic, self.won + self.lost)
        leads = divide(2 * (self.x * self.ry - self.y * self.rx), self.rx + self.ry)
        self.leads = self.with_record(leads, self.won - self.lost)
        played = np.count_nonzero(self.games, axis=-1)
        self.n, self.r = played + 1, np.where(played, divide(self.games.sum(axis=-1), played), 1)
        # A gap moves a z-score by the root of the games behind it.
        self.weights = np.sqrt(self.games / self.r[..., None])

    def lead(self) -> Array:
        return np.asarray(self.leads.sum(axis=-1))

    def opponents_within(self, z: float) -> Array:
        first = abs(2 * self.x - self.rx) < z * np.sqrt(self.rx)
        second = abs(2 * self.y - self.ry) < z * np.sqrt(self.ry)
        return np.asarray((first & second).sum(axis=-1))

    def standardised(self) -> tuple[Array, Array, Array]:
        """Each opponent's z-score, the signed root of its deviance, and the variance behind z.

        One win in one game against none in 1,000 would have z = 32. So z is held to the root of
        the deviance, which it never passes if the games are equal.
        """
        x, y, rx, ry = self.x, self.y, self.rx, self.ry
        games, heads, tails = rx + ry, x + y, (rx - x) + (ry - y)
        variance = divide(2 * self.games * heads * tails, games * np.maximum(games - 1, 1))
        z = divide(self.leads, np.sqrt(variance))
        excess = self.leads / 2  # of x over its share of the heads
        cells = _cell(x, excess) + _cell(y, -excess), _cell(rx - x, -excess) + _cell(ry - y, excess)
        w = np.sqrt(2 * np.maximum(cells[0] + cells[1], 0))
        most = np.maximum(w, 1)  # from 1 on, so that rounding in a tiny deviance cannot matter
        return np.clip(z, -most, most), np.sign(z) * w, variance


def _cell(seen: Array, excess: Array) -> Array:
    """seen log(seen / expected) - excess, in a form that keeps its digits for huge counts."""
    share = np.minimum(divide(excess, seen), np.nextafter(1, 0))
    return np.asarray(-seen * np.log1p(-share) - excess)
