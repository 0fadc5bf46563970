"""Compute how selection with ``blocks`` does on the gap instance, with no simulation.

There a decision has only three kinds of tally: the record, the opponents ranked between the two
items, and the rest. Each is a shifted binomial.
"""

from __future__ import annotations

import math
from bisect import bisect_left
from collections.abc import Callable

import numpy as np

from topk_lib import valid
from topk_lib.measure.estimate import Bracket, Estimate
from topk_lib.measure.pair_errors import record_bias
from topk_lib.measure.score_laws import block_bias, log_binomial
from topk_lib.model import bounds
from topk_lib.valid import Array

# Ranks this far apart have their error computed. A pair in between is charged the nearer one's.
DISTANCES = (1, 2, 3, 4, 6, 8, 12, 16)


def blocks_gap_success(n: int, k: int, eps: float, r: int, target: float = 0.75) -> float:
    """A computed lower bound on the success of ``blocks`` on ``top_k_gap(n, k, eps)``.

    It is the union bound over the pairs across the boundary, each from the law of its tallies.
    """
    n = valid.whole("n", n, 2, valid.MAX_ITEMS)
    k, r = valid.whole("k", k, 1, n - 1), valid.whole("r", r, 0, valid.MAX_R)
    apart, blocks = np.arange(1, n), bounds.top_k_block_count(n, target)
    pairs = np.minimum(np.minimum(apart, n - apart), min(k, n - k))
    distances = np.array([distance for distance in DISTANCES if distance < n])
    errors = _errors(n, valid.between("eps", eps, 0, 0.5), blocks, r // blocks, distances)
    return max(
        0.0, float(1 - pairs @ np.add(*errors)[np.searchsorted(distances, apart, "right") - 1])
    )


def blocks_gap_bracket(n: int, k: int, eps: float, target: float = 0.75) -> Bracket:
    """A computed bracket on the games from which all its decisions across the boundary are right.

    The upper end is where ``blocks_gap_success`` reaches the target, so the r_min of ``blocks`` is
    no larger. Below the lower end, the one decision between the k-th item and the next is too often
    wrong. The selection can miss that pair, so its r_min could lie a little lower.

    >>> [int(end.value) for end in blocks_gap_bracket(128, 32, 0.05)]
    [4500, 4500]
    """
    n = valid.whole("n", n, 2, valid.MAX_ITEMS)
    blocks = bounds.top_k_block_count(n, target)
    most = int(bounds.blocks_on_gap(n, valid.between("eps", eps, 1e-6, 0.5), target)) // blocks

    def least(success: Callable[[int], float]) -> Estimate:
        r = blocks * (1 + bisect_left(range(1, 2 * most), target, key=success))
        return Estimate(r, r, r, exact=False, computed=True)

    return Bracket(
        least(lambda size: 1 - _errors(n, eps, blocks, size, np.ones(1, int))[1][0]),
        least(lambda size: blocks_gap_success(n, k, eps, size * blocks, target)),
    )


def _errors(n: int, eps: float, blocks: int, size: int, distances: Array) -> tuple[Array, Array]:
    """How often at most a tally fires wrongly, and how often none fires and the sum is wrong."""
    between = block_bias(np.array([0.5 + eps]), np.array([0.5 - eps]), size)[0]
    biases = np.array([[record_bias(0.5 + eps, size)], [between], [0]])
    tally = np.arange(-blocks, blocks + 1, 2)
    mass = np.exp(log_binomial((tally + blocks) / 2, blocks, (1 + biases) / 2))
    misfire, quiet = mass[:, tally <= -blocks / 3].sum(axis=1), abs(tally) < blocks / 3
    # The sums wrap round a circle so long that under 1e-20 of their law gets halfway.
    circle = 2 ** math.ceil(math.log2(distances[-1] * blocks + 20 * math.sqrt(n * blocks)))
    laws = np.zeros((3, circle))
    laws[:, tally[quiet]] = mass[:, quiet]
    columns = np.transpose([np.ones_like(distances), distances - 1, n - 1 - distances])
    sums = np.fft.irfft((np.fft.rfft(laws) ** columns[..., None]).prod(axis=1))
    return columns @ misfire, (sums[:, 0] / 2 + sums[:, circle // 2 :].sum(axis=1)).clip(0)
