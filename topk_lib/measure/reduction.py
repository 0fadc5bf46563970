"""Measure the step from Domination to Top-K: its work, its guarantee and its floor."""

from __future__ import annotations

import math
import time
from bisect import bisect_left
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

from topk_lib import checks
from topk_lib.checks import Array, Mask, Seed
from topk_lib.measure.complexity import draw_comparisons
from topk_lib.measure.estimate import Estimate
from topk_lib.measure.laws import advantage
from topk_lib.measure.sampling import in_slabs
from topk_lib.measure.tournaments import draw_wins
from topk_lib.model import bounds
from topk_lib.model.instances import TopK
from topk_lib.rules.selection import largest, select
from topk_lib.rules.top_k import top_k

# Ranks this far apart have their error computed. A pair in between is charged the nearer one's.
DISTANCES = (1, 2, 3, 4, 6, 8, 12, 16)


class Work(NamedTuple):
    """What some runs of a selection took on average, and how many missed the top k."""

    comparisons: Estimate
    wrong: int
    seconds: float  # of processor time for each run, which depends on the machine


def selection_work(beats: Mask, k: int, trials: int, seed: Seed = 0) -> Work:
    """Run the selection on a table of who beats whom, whose first ``k`` items are the answer."""
    rng, start = np.random.default_rng(seed), time.process_time()
    chosen, counts = select(lambda _, i, j: beats[i, j], trials, len(beats), k, rng)
    wrong = int((~chosen[:, :k].all(axis=1)).sum())
    return Work(_mean(counts), wrong, (time.process_time() - start) / trials)


def top_k_work(instance: TopK, rule: str, r: int, runs: int, seed: Seed = 0) -> Work:
    """Run ``top_k`` several times on one matrix of wins. Drawing the matrix is not timed."""
    rng = np.random.default_rng(seed)
    wins, start = draw_comparisons(instance, r, rng), time.process_time()
    answers = [top_k(wins, instance.k, rule, rng) for _ in range(runs)]
    wrong = sum(int(answer.items[-1] >= instance.k) for answer in answers)
    seconds = (time.process_time() - start) / runs
    return Work(_mean([answer.comparisons for answer in answers]), wrong, seconds)


def _mean(values: ArrayLike) -> Estimate:
    values = np.asarray(values, float)
    mean, error = float(values.mean()), float(stats.t.ppf(0.975, len(values) - 1))
    error *= float(stats.sem(values))
    return Estimate(mean, max(mean - error, 1.0), mean + error, exact=False)


def counting_errors(P: Array, k: int, r: int, trials: int, seed: Seed = 0) -> Estimate:
    """How often counting misses the first ``k`` rows of any matrix, SST or not."""
    rng = np.random.default_rng(seed)

    def play(trials: int) -> Array:
        chosen = largest(draw_wins(P, r, trials, rng).sum(axis=2), k, rng)
        return np.asarray(~chosen[:, :k].all(axis=1), float)

    errors = int(in_slabs(play, trials, P.size // 8).sum())
    low, high = stats.binomtest(errors, trials).proportion_ci()
    return Estimate(errors / trials, float(low), float(high), exact=False)


def blocks_guarantee(instance: TopK, target: float = 0.75) -> float:
    """Enough comparisons of each pair for ``blocks``, on any SST instance."""
    return bounds.blocks(instance.boundary, 1 - checks.error_rate(target) / instance.n**2)


def blocks_gap_success(n: int, k: int, eps: float, r: int) -> float:
    """A lower bound on the success of ``blocks`` on ``top_k_gap(n, k, eps)``, with no simulation.

    It is the union bound over the pairs across the boundary, each from the law of its tallies.
    """
    n = checks.whole("n", n, 2, checks.MAX_ITEMS)
    k = checks.whole("k", k, 1, n - 1)
    blocks, apart = bounds.block_count(n, 0.25 / n**2), np.arange(1, n)
    pairs = np.minimum(np.minimum(apart, n - apart), min(k, n - k))
    error = _gap_error(n, checks.between("eps", eps, 0, 0.5), blocks, r // blocks)
    errors = np.array([error(distance) for distance in DISTANCES if distance < n])
    return max(0.0, float(1 - pairs @ errors[np.searchsorted(DISTANCES, apart, "right") - 1]))


def blocks_gap_ceiling(n: int, k: int, eps: float) -> int:
    """The least r at which ``blocks_gap_success`` reaches 3/4, so an upper bound on r_min."""
    blocks = bounds.block_count(n, 0.25 / n**2)
    proved = math.ceil(math.log(3) / (2 * checks.between("eps", eps, 1e-6, 0.5) ** 2))

    def enough(size: int) -> bool:
        return blocks_gap_success(n, k, eps, size * blocks) >= 0.75

    return blocks * bisect_left(range(4 * proved), True, key=enough)


def duel_bias(h: float, size: int) -> float:
    """How much likelier than not it is that the favourite, at odds ``h``, wins a block of games."""
    return float(stats.binom.sf(size // 2, size, h) - stats.binom.cdf((size - 1) // 2, size, h))


def _gap_error(n: int, eps: float, blocks: int, size: int) -> Callable[[int], float]:
    """Bound a comparison's error by P(a tally fires wrongly) + P(none fires, and the sum errs)."""
    between = advantage(np.array([[0.5 + eps]]), np.array([[0.5 - eps]]), size)[0]
    biases = np.array([duel_bias(0.5 + eps, size), between, 0])
    tally = np.arange(-blocks, blocks + 1, 2)
    mass = stats.binom.pmf(np.arange(blocks + 1), blocks, (1 + biases[:, None]) / 2)
    misfire, quiet = mass[:, tally <= -blocks / 3].sum(axis=1), abs(tally) < blocks / 3
    # The sums wrap round a circle so long that under 1e-20 of their law gets halfway.
    circle = 2 ** math.ceil(math.log2(max(DISTANCES) * blocks + 20 * math.sqrt(n * blocks)))
    laws = np.zeros((3, circle))
    laws[:, tally[quiet]] = mass[:, quiet]
    waves = np.fft.rfft(laws)

    def error(distance: int) -> float:
        columns = np.array([1, distance - 1, n - 1 - distance])
        total = np.fft.irfft((waves ** columns[:, None]).prod(axis=0))
        return float(columns @ misfire + max(total[0] / 2 + total[circle // 2 :].sum(), 0))

    return error
