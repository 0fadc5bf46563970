"""The law of one coordinate's score.

A wide binomial is thinned: only every so-many-th value is kept, and stands for its neighbours.
So the cost does not depend on r. The step is odd, which keeps a law symmetric where it should be.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from topk_lib import rules
from topk_lib.measure.laws import advantage, law, stray
from topk_lib.model.bounds import block_count
from topk_lib.rules.rule import Rule, Setting
from topk_lib.valid import Array, Mask

HUGE = 1e140  # a larger score is cut down to this, so that squares and sums stay finite
FAINTEST = 60  # an outcome is dropped if it is exp(60) times rarer than the likeliest
LINE_FINER = 4  # the law of a tally or a difference is cheap, so its grid is this many times finer
STIRLING_FROM = 32  # three terms of Stirling's series are exact to rounding from here on
_BELOW_STIRLING = np.array(
    [math.lgamma(m + 1) - m * math.log(max(m, 1)) + m for m in range(STIRLING_FROM)]
)


class Law(NamedTuple):
    """The values that a score can take, and their chances."""

    values: Array
    chances: Array
    thinned: bool = False


class Totals(NamedTuple):
    """The pairs of totals that a coordinate can show, and their chances."""

    x: Array
    y: Array
    chances: Array
    thinned: bool

    def scored(self, rule: Rule, setting: Setting, *, swapped: bool = False) -> Law:
        """The law of the score in favour of the better row, which is Y if ``swapped``."""
        x, y = (self.y, self.x) if swapped else (self.x, self.y)
        with np.errstate(over="ignore"):
            scores = rule.scores(x[None], y[None], setting, None)[0].clip(-HUGE, HUGE)
        return Law(-scores if swapped else scores, self.chances, self.thinned)


class Grid(NamedTuple):
    """How closely a law is followed."""

    fineness: float = 8  # values kept to a standard deviation, at least
    odds: float = 30  # each tail that is left out has a chance below exp(-odds)

    def step(self, variance: float) -> int:
        """The largest odd step that is fine enough."""
        return max(1, 2 * int((math.sqrt(variance) / self.fineness - 1) // 2) + 1)

    def cover(self, mean: float, variance: float, step: int, least: float, most: float) -> Array:
        """The multiples of ``step``, from ``least`` to ``most``, that are not out in a tail."""
        width = float(stray(np.asarray(variance), self.odds))
        low, high = max(mean - width, least), min(mean + width, most)
        return np.arange(math.ceil(low / step), math.floor(high / step) + 1.0) * step


def score_law(rule: Rule, p: float, q: float, setting: Setting, grid: Grid) -> Law:
    """The law of the rule's score at a coordinate (p, q), when X is the better row."""
    r = setting.r
    if rule is rules.cubes:
        tally = tally_law(r, p - q, grid)
        return tally._replace(values=tally.values**3)
    if rule is rules.blocks:
        votes = block_count(setting.n, setting.alpha)
        bias = block_bias(np.array([p]), np.array([q]), r // votes)[0]
        return tally_law(votes, bias, grid._replace(fineness=math.inf))
    if rule is rules.untied:
        up, down = p * (1 - q), q * (1 - p)
        ups, downs, _, thinned = _pairs(up, down, r, grid)
        rest = min(down / (1 - up), 1) if down else 0
        logs = log_binomial(ups, r, up) + log_binomial(downs, r - ups, rest)
        seen, chances = _likely(logs)
        return Law(untied_score(ups[seen], downs[seen]), chances, thinned)
    return totals_law(p, q, r, grid).scored(rule, setting)


def totals_law(p: float, q: float, r: int, grid: Grid, *, true_ties: bool = False) -> Totals:
    """The law of a coordinate's two totals. ``true_ties`` suits a score that jumps at x = y."""
    x, y, share, thinned = _pairs(p, q, r, grid, true_ties=true_ties)
    seen, chances = _likely(log_binomial(x, r, p) + log_binomial(y, r, q) + np.log(share))
    return Totals(x[seen], y[seen], chances, thinned)


def untied_score(ups: Array, downs: Array) -> Array:
    """The score of ``untied``, from the numbers of samples in which X and Y lead."""
    z = (ups - downs) / np.sqrt(np.maximum(ups + downs, 1))
    return np.asarray(z * (z * z + 2))


def block_bias(p: Array, q: Array, size: int) -> Array:
    """The mean of the vote of one block of ``size`` samples, at each coordinate."""
    return np.where(p > q, advantage(p[:, None], q[:, None], size).clip(0), 0)


def tally_law(votes: int, bias: float, grid: Grid) -> Law:
    """The law of a sum of votes, each +1 or -1 with mean ``bias``."""
    variance = votes * (1 - bias**2) / 4
    step = grid.step(variance / LINE_FINER**2)
    middle = (votes + step * (votes % 2)) // 2  # puts the tallies evenly on both sides of zero
    mean = votes * (1 + bias) / 2
    ups = middle + grid.cover(mean - middle, variance, step, -middle, votes - middle)
    seen, chances = _likely(log_binomial(ups, votes, (1 + bias) / 2))
    return Law(2 * ups[seen] - votes, chances, step > 1)


def difference_law(p: float, q: float, samples: float, grid: Grid, most: float = math.inf) -> Law:
    """The law of x - y, given that its absolute value is no more than the whole number ``most``."""
    variance = samples * (p * (1 - p) + q * (1 - q))
    step = grid.step(variance / LINE_FINER**2)
    # Stretch the step so that the runs which the kept values stand for end exactly at the cut.
    stretch = (most + 0.5) / step / (most // step + 0.5) if most < math.inf else 1
    most = min(most, samples) / stretch
    levels = stretch * grid.cover(samples * (p - q) / stretch, variance, step, -most, most)
    mass = law(np.array([[p]]), np.array([[q]]), samples, levels)[0][0] if len(levels) else levels
    if p == q:
        mass = mass + mass[::-1]
    return Law(levels, mass / mass.sum(), step > 1) if mass.any() else Law(np.zeros(1), np.ones(1))


def log_binomial(heads: Array, samples: Array | float, p: Array | float) -> Array:
    """The logarithm of a binomial probability, in a form that keeps its digits for huge counts."""
    samples, tails = np.asarray(samples, float), samples - heads
    choose = _stirling_rest(samples) - _stirling_rest(heads) - _stirling_rest(tails)
    logs = choose - _surprise(heads, samples * p) - _surprise(tails, samples * (1 - p))
    return np.where(tails < 0, -np.inf, logs)


def _pairs(
    p: float, q: float, r: int, grid: Grid, *, true_ties: bool = False
) -> tuple[Array, Array, Array, bool]:
    """A grid over two totals that is its own mirror image, its weights, and whether it is thinned.

    A score changes fast with the difference and slowly with the sum, so the grid is fine in the
    difference, and coarse in the total that varies less. With ``true_ties``, a difference of 0
    stands only for itself, and its neighbours are stood for by 1 and -1.
    """
    variances = r * p * (1 - p), r * q * (1 - q)
    side, rate = (1, q) if variances[1] <= variances[0] else (-1, p)
    fine = grid.step(sum(variances))
    coarse = grid._replace(fineness=math.sqrt(grid.fineness / 2)).step(min(variances))
    gaps = grid.cover(r * (p - q), sum(variances), fine, 0, r)
    shares = np.full(len(gaps), float(fine))
    if true_ties and fine > 1 and gaps[0] == 0:
        gaps, shares = np.append(1, gaps), np.append([(fine - 1) / 2, 1], shares[1:])
    anchor, gap = np.meshgrid(grid.cover(r * rate, min(variances), coarse, 0, r), gaps)
    other = anchor + side * gap
    inside = (other >= 0) & (other <= r)
    high, low = np.maximum(anchor, other)[inside], np.minimum(anchor, other)[inside]
    share, apart = shares[np.nonzero(inside)[0]], high > low
    x, y = np.append(high, low[apart]), np.append(low, high[apart])
    return x, y, np.append(share, share[apart]), max(fine, coarse) > 1


def _likely(logs: Array) -> tuple[Mask, Array]:
    """Which of these log-chances are worth keeping, and their chances, scaled to add up to 1."""
    seen = logs > logs.max() - FAINTEST
    chances = np.exp(logs[seen])
    return seen, chances / chances.sum()


def _stirling_rest(m: Array) -> Array:
    """log m! - m log m + m."""
    large = np.maximum(m, STIRLING_FROM)
    square = 1 / (large * large)
    series = np.log(2 * np.pi * large) / 2 + (1 / 12 - square * (1 / 360 - square / 1260)) / large
    if m.min(initial=np.inf) >= STIRLING_FROM:
        return np.asarray(series)
    small = _BELOW_STIRLING[np.clip(m, 0, STIRLING_FROM - 1).astype(int)]
    return np.asarray(np.where(m < STIRLING_FROM, small, series))


def _surprise(seen: Array, expected: Array) -> Array:
    """seen log(seen / expected) - seen + expected."""
    excess = seen - expected
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        surprise = seen * np.log1p(excess / expected) - excess
    return np.asarray(np.where(seen > 0, surprise, expected))
