"""The instances: frozen, and validated when made."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from topk_lib import valid
from topk_lib.valid import Array

ROUNDING = 1e-12  # how far a computed matrix may miss the SST conditions


@dataclass(frozen=True, init=False, eq=False)
class Domination:
    """Two rows of coins, one of which is at least as likely to land heads in every coordinate.

    The better row has probabilities ``p`` and the worse row ``q``. With ``repeats``, each pair
    ``(p[i], q[i])`` stands for that many coordinates.

    >>> Domination([0.55, 0.5], [0.45, 0.5], repeats=[2, 999_998]).n
    1000000
    """

    p: Array
    q: Array
    repeats: Array

    def __init__(self, p: ArrayLike, q: ArrayLike, repeats: ArrayLike | None = None) -> None:
        p, q = valid.probabilities("p", p), valid.probabilities("q", q)
        repeats = np.ones(p.shape) if repeats is None else valid.array("repeats", repeats)
        if not (p.ndim == 1 and p.shape == q.shape == repeats.shape):
            shapes = f"{p.shape}, {q.shape} and {repeats.shape}"
            raise ValueError(f"p, q and repeats must be lists of one length, not shaped {shapes}")
        valid.whole("the length of p", len(p), 1, valid.MAX_LISTED)
        valid.require("p", p, p >= q, "it must be at least the same entry of q")
        vars(self).update(p=p, q=q, repeats=_counted(repeats))

    @property
    def n(self) -> int:
        """The number of coordinates."""
        return int(self.repeats.sum())

    @cached_property
    def grouped(self) -> Domination:
        """The same coordinates, with equal ones listed once."""
        used = self.repeats > 0
        pairs, group = np.unique(self.p[used] + 1j * self.q[used], return_inverse=True)
        return Domination(pairs.real, pairs.imag, np.bincount(group, self.repeats[used]))

    def rows(self) -> tuple[Array, Array]:
        """The two rows, with one entry for every coordinate."""
        return _listed(self.p, self.repeats), _listed(self.q, self.repeats)

    def norm(self, order: float) -> float:
        """The norm of the gaps ``p - q``: ``order`` is 1, 2, ``math.inf`` or any other power."""
        gaps = self.p - self.q
        if np.isinf(order):
            return float(gaps[self.repeats > 0].max())
        return float((self.repeats @ gaps**order) ** (1 / order))


@dataclass(frozen=True, init=False, eq=False)
class TopK:
    """Items listed best first, where ``i`` beats ``j`` with probability ``P[i, j]``.

    ``P`` must be strongly stochastically transitive (SST), and the task is to find the top ``k``.

    >>> TopK([[0.5, 0.7], [0.3, 0.5]], k=1).n
    2
    """

    P: Array
    k: int

    def __init__(self, P: ArrayLike, k: int) -> None:
        P = valid.probabilities("P", valid.square("P", P))
        fair = abs(P + P.T - 1) <= ROUNDING
        valid.require("P", P, fair, "SST needs P[i, j] + P[j, i] = 1")
        falling = P[:-1] >= P[1:] - ROUNDING
        valid.require("P", P, falling, "SST needs it to be at least the entry below it")
        vars(self).update(P=P, k=valid.whole("k", k, 1, len(P) - 1))

    @property
    def n(self) -> int:
        """The number of items."""
        return len(self.P)

    @property
    def boundary(self) -> Domination:
        """The rows of the last item in the top ``k`` and of the first item outside it."""
        inside, outside = self.P[self.k - 1], self.P[self.k]
        return Domination(inside, np.minimum(inside, outside))


@dataclass(frozen=True, init=False, eq=False)
class HiddenSet:
    """A distribution over Domination instances, in which a random set of coordinates is active.

    The set is uniform among those with ``size`` members. Coordinate ``i`` has the probabilities
    ``base[i] + shift[i]`` and ``base[i] - shift[i]`` if active, and ``base[i]`` twice if not.
    With ``repeats``, each pair ``(base[i], shift[i])`` stands for that many coordinates.

    >>> HiddenSet([0.5], [0.01], size=370, repeats=[10**6]).hardest.n
    1000000
    """

    base: Array
    shift: Array
    size: int
    repeats: Array

    def __init__(
        self, base: ArrayLike, shift: ArrayLike, size: int, repeats: ArrayLike | None = None
    ) -> None:
        base, shift = valid.probabilities("base", base), valid.probabilities("shift", shift)
        repeats = np.ones(base.shape) if repeats is None else valid.array("repeats", repeats)
        if not (base.ndim == 1 and base.shape == shift.shape == repeats.shape):
            raise ValueError("base, shift and repeats must be lists of one length")
        inside = shift < np.minimum(base, 1 - base)
        valid.require("shift", shift, inside, "base ± shift must stay between 0 and 1")
        vars(self).update(base=base, shift=shift, repeats=_counted(repeats))
        vars(self).update(size=valid.whole("size", size, 1, self.n))

    @property
    def n(self) -> int:
        """The number of coordinates."""
        return int(self.repeats.sum())

    @property
    def strength(self) -> Array:
        """The squared signal-to-noise ratio of one pair of samples, in an active coordinate."""
        return 2 * self.shift**2 / (self.base * (1 - self.base))

    def rows(self) -> tuple[Array, Array]:
        """``base`` and ``shift``, with one entry for every coordinate."""
        return _listed(self.base, self.repeats), _listed(self.shift, self.repeats)

    def instance(self, active: ArrayLike) -> Domination:
        """The instance whose active coordinates are the indices ``active``."""
        base, shift = self.rows()
        shift = shift * np.isin(np.arange(self.n), active)
        return Domination(base + shift, base - shift)

    def draw(self, seed: valid.Seed = 0) -> Domination:
        """One instance from the distribution."""
        coordinates = len(self.rows()[0])
        return self.instance(np.random.default_rng(seed).permutation(coordinates)[: self.size])

    @property
    def hardest(self) -> Domination:
        """The instance made of the least informative coordinates."""
        order = np.argsort(self.strength, kind="stable")
        active = np.empty(len(order))
        active[order] = np.diff(np.minimum(self.repeats[order].cumsum(), self.size), prepend=0)
        # Each entry splits into its active coordinates and the rest. Empty parts are dropped.
        repeats = np.column_stack([active, self.repeats - active])
        shift, kept = np.outer(self.shift, [1, 0]), repeats > 0
        p, q = self.base[:, None] + shift, self.base[:, None] - shift
        return Domination(p[kept], q[kept], repeats[kept])


Instance = Domination | TopK | HiddenSet


def _counted(repeats: Array) -> Array:
    """``repeats``, made read-only, if they are whole numbers with a sum that is allowed."""
    counted = np.isfinite(repeats) & (repeats >= 0) & (repeats == np.floor(repeats))
    valid.require("repeats", repeats, counted, "it must be a whole number, 0 or more")
    valid.whole("n", int(repeats.sum()), 1, valid.MAX_COORDINATES)
    repeats.flags.writeable = False
    return repeats


def _listed(values: Array, repeats: Array) -> Array:
    n = int(repeats.sum())
    valid.whole("n, to list or simulate each coordinate,", n, 1, valid.MAX_LISTED)
    return np.repeat(values, repeats.astype(np.intp))
