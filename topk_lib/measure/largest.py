"""The law of the score of largest absolute value, summed level by level."""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.polynomial.legendre import leggauss

from topk_lib import valid
from topk_lib.measure.laws import law, moments, stray
from topk_lib.model.information import weights
from topk_lib.model.instances import Domination
from topk_lib.valid import Array

NODES = 10  # of the Gauss rule that sums over a run of levels
RUN_SHARE = 20  # a run is this many times shorter than its distance from the first level
TICKET_NODES, TICKET_WEIGHTS = leggauss(24)
ROUNDING_PER_COORDINATE = 2e-16  # each adds this to the error of a success
ODDS = 36  # a chance below exp(-ODDS) is lost in rounding


class Levels(NamedTuple):
    """For each kind of coordinate and each level, the chances of a score at it or beyond it."""

    up: Array  # the score is +level
    down: Array  # it is -level
    beyond: Array  # its absolute value is larger

    def none_beyond(self, repeats: Array) -> Array:
        """The chance that no coordinate is beyond each level."""
        return np.asarray(np.exp(repeats @ np.log1p(-self.beyond.clip(0, np.nextafter(1, 0)))))


def level_advantage(levels: Levels, repeats: Array) -> Array:
    """P(the largest score is +level) - P(it is -level), for each level."""
    within = np.maximum(1 - levels.beyond, np.maximum(levels.up + levels.down, 1e-300))
    at_level, signed = (levels.up + levels.down) / within, (levels.up - levels.down) / within
    # Ties go to the smallest of uniform tickets, and a ticket beyond `span` next to never wins.
    span = ODDS / np.maximum(repeats @ at_level, ODDS)
    wins = np.zeros(len(span))
    for node, weight in zip((TICKET_NODES + 1) / 2, TICKET_WEIGHTS / 2, strict=True):
        beaten = at_level * (node * span)
        wins += weight * np.exp(repeats @ np.log1p(-beaten)) * (repeats @ (signed / (1 - beaten)))
    return np.asarray(levels.none_beyond(repeats) * span * wins)


@lru_cache(maxsize=1)  # each finer grid of ``combined`` asks again
def largest_difference(C: Domination, r: int, least: int) -> tuple[float, float]:
    """The advantage from differences of ``least`` or more, and the chance that there is none."""
    mean, variance = moments(C.p[:, None], C.q[:, None], r)
    surely = (mean - stray(variance)).max()
    if surely > max((stray(variance) - mean).max(), least):
        return 1.0, 0.0
    edges = _runs(max(least, np.floor(surely)), (mean + stray(variance)).max())
    tops, width = np.append(least, edges[1:]) - 1, len(C.p) // 4
    slabs = valid.slabs(len(tops), width)
    below = np.concatenate([_levels(C, r, tops[part]).none_beyond(C.repeats) for part in slabs])
    reached = below[1:] > np.exp(-ODDS - 5)
    levels, spacing = _gauss_levels(edges[:-1][reached], np.diff(edges)[reached])
    advantage = sum(
        spacing[part] @ level_advantage(_levels(C, r, levels[part]), C.repeats)
        for part in valid.slabs(len(levels), width)
    )
    return min(float(advantage), 1.0), float(below[0])


def _levels(C: Domination, r: int, levels: Array) -> Levels:
    mass, sign = law(C.p[:, None], C.q[:, None], r, np.concatenate([levels, -levels]))
    (up, down), (above, below) = np.hsplit(mass, 2), np.hsplit(sign, 2)
    # The two sides stand in a known ratio, which keeps a tiny difference between them accurate.
    both, tilt = up + down, np.tanh(np.outer(weights(C.p, C.q), levels) / 2)
    return Levels(both * (1 + tilt) / 2, both * (1 - tilt) / 2, 1 - (below - above + both) / 2)


def _runs(first: float, last: float) -> Array:
    """Runs of levels, which widen with their distance from the first.

    A coordinate that can get far beyond the first level has a wide law, so the summand is
    smooth over such a run.
    """
    edges = [first]
    while edges[-1] <= last:
        edges.append(edges[-1] + max(NODES, (edges[-1] - first) // RUN_SHARE))
    return np.array(edges, float)


def _gauss_levels(starts: Array, widths: Array) -> tuple[Array, Array]:
    """Gauss nodes and weights for sums over runs. A run of NODES levels is summed term by term."""
    k = np.arange(1, NODES)
    jacobi = np.zeros((len(starts), NODES, NODES))
    jacobi[:, k, k - 1] = k * np.sqrt((widths[:, None] ** 2 - k**2) / (16 * k**2 - 4))
    nodes, vectors = np.linalg.eigh(jacobi)
    levels = nodes + (starts + (widths - 1) / 2)[:, None]
    levels = np.where(widths[:, None] == NODES, np.round(levels), levels)
    return levels.ravel(), (vectors[:, 0] ** 2 * widths[:, None]).ravel()
