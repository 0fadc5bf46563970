"""Simulate Domination where there is no law, with far fewer draws than trials times coordinates.

Two identities do the work, and neither is an approximation. Let L be the log-likelihood ratio of
some coordinates' totals.

* Given those totals but not which row is which, they are the right way round with probability
  1 / (1 + exp(-L)). So one draw of the weak coordinates, a *background*, serves many trials, each
  of which swaps groups of them afresh. The strong coordinates are drawn anew for every trial.
* A guess is right with its posterior probability, which varies less than a 0 or a 1 does.

Backgrounds are independent, so the spread of their means gives the interval.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from topk_lib import rules, valid
from topk_lib.draws import binomial
from topk_lib.measure.score_laws import block_bias, untied_score
from topk_lib.model.bounds import block_count
from topk_lib.model.information import coordinate_information, weights
from topk_lib.model.instances import Domination
from topk_lib.rules.rule import OwnRule, Rule, Setting, total
from topk_lib.rules.standardised import divide
from topk_lib.valid import Array, Indices

# These affect the speed alone.
GROUPS = 128  # the weak coordinates are swapped in at most this many groups
MIN_BACKGROUNDS = 64  # enough to estimate their spread
SWAPS_PER_DRAW = 20  # about how many swaps cost as much as drawing one coordinate
NOISE_SHARE = 0.02  # of a trial's variance, about this much is due to a background with no signal
SHARE_PER_BIT = 0.8  # and this much more for each bit of information in one of its groups
MAX_SWAPS = 2**22  # held at once for one background


class Source(NamedTuple):
    """Independent coordinates whose scores change sign when the rows are swapped."""

    strength: Array  # the information of each, in bits, over all its samples
    # (coordinates, trials, rng) -> scores and log-likelihood ratios, shaped (trials, coordinates)
    draw: Callable[[Indices, int, Generator], tuple[Array, Array]]


def binomials(samples: Array | float, p: Array, trials: int, rng: Generator) -> Array:
    """Totals shaped (trials, len(p)). Each p is drawn in one run, which numpy does faster."""
    counts = np.asarray(samples, np.int64)[..., None]
    return np.asarray(binomial(counts, p[:, None], rng, (len(p), trials)), float).T


def in_slabs(play: Callable[[int], Array], trials: int, width: int) -> Array:
    """Run ``trials`` trials of ``width`` elements each, a bounded number at a time."""
    return np.concatenate([play(part.stop - part.start) for part in valid.slabs(trials, width)])


def simulate_rows(
    instance: Domination, rule: Rule | OwnRule, setting: Setting, trials: int, rng: Generator
) -> Array:
    """Independent, unbiased estimates of success, from the rule's own code on whole rows."""
    p, q = instance.rows()
    r, n, weight = setting.r, setting.n, weights(p, q)
    strong, _, reuse = _plan(r * coordinate_information(p, q), trials, n)

    def play(count: int) -> Array:
        x, y = (np.ascontiguousarray(binomials(r, row, count, rng)) for row in (p, q))
        gap = _signs((x - y) * weight, reuse, rng) * (x - y)[:, None]
        both = np.repeat(x + y, reuse, axis=0)
        gap = gap.reshape(both.shape)
        x, y = (binomials(r, row[strong], len(gap), rng) for row in (p, q))
        gap[:, strong], both[:, strong] = x - y, x + y
        gap *= rng.choice([-0.5, 0.5], (len(gap), 1))  # the hidden bit: a rule may favour a side
        both /= 2
        statistic = rule.statistic(both + gap, both - gap, setting, rng)
        return _posterior(statistic.reshape(count, reuse), 2 * (gap @ weight).reshape(count, -1))

    return in_slabs(play, -(-trials // reuse), 4 * n * reuse)


def simulate_scores(
    instance: Domination, rule: Rule, setting: Setting, trials: int, rng: Generator
) -> Array:
    """The same for a built-in rule, whose weak scores need only be worked out once."""
    return simulate_source(
        _source(instance, rule, setting), trials, rng, rule.threshold_at(setting)
    )


def simulate_source(
    source: Source, trials: int, rng: Generator, threshold: float = math.inf
) -> Array:
    """The same for a sum of any scores. With a ``threshold``, they must be whole numbers."""
    strong, weak, reuse = _plan(source.strength, trials, GROUPS)

    def play(count: int) -> Array:
        drawn = source.draw(weak.ravel(), count, rng)
        scores, ratios = (a.reshape(count, *weak.shape) for a in drawn)
        drawn = source.draw(strong, count * reuse, rng)
        fresh, fresh_ratios = (a.reshape(count, reuse, len(strong)) for a in drawn)
        signs = _signs(ratios.sum(axis=1), reuse, rng)
        statistic = total(np.concatenate([signs @ scores.sum(axis=1)[..., None], fresh], axis=-1))
        if threshold < math.inf:
            largest = _largest(scores, signs, fresh, rng)
            statistic = np.where(abs(largest) >= threshold, largest, statistic)
        ratio = (signs @ ratios.sum(axis=1)[..., None])[..., 0] + fresh_ratios.sum(axis=-1)
        return _posterior(statistic, ratio)

    return in_slabs(play, -(-trials // reuse), weak.size + reuse * (len(strong) + weak.shape[1]))


def _source(instance: Domination, rule: Rule, setting: Setting) -> Source:
    """The rules that read single samples have their scores drawn without the totals."""
    r = setting.r
    if rule is rules.cubes:
        return _tallies(np.subtract(*instance.rows()), r, power=3)
    if rule is rules.blocks:
        C, votes = instance.grouped, block_count(setting.n, setting.alpha)
        bias = Domination(block_bias(C.p, C.q, r // votes), 0 * C.q, C.repeats).rows()[0]
        return _tallies(bias, votes, power=1)
    p, q = instance.rows()
    weight, up, down = weights(p, q), p * (1 - q), q * (1 - p)

    def draw(at: Indices, trials: int, rng: Generator) -> tuple[Array, Array]:
        if rule is rules.untied:
            x = binomials(r, up[at], trials, rng)
            y = binomial(r - x, divide(down[at], 1 - up[at]).clip(0, 1), rng).astype(float)
            return untied_score(x, y), (x - y) * weight[at]
        x, y = binomials(r, p[at], trials, rng), binomials(r, q[at], trials, rng)
        return rule.scores(x, y, setting, rng), (x - y) * weight[at]

    return Source(r * coordinate_information(p, q), draw)


def _tallies(bias: Array, votes: int, power: int) -> Source:
    up, down = (1 + bias) / 2, (1 - bias) / 2
    weight = weights(up, down) / 2

    def draw(at: Indices, trials: int, rng: Generator) -> tuple[Array, Array]:
        tally = 2 * binomials(votes, up[at], trials, rng) - votes
        return math.prod([tally] * power, start=np.ones(1)), tally * weight[at]

    return Source(votes * coordinate_information(up, down) / 2, draw)


def _plan(strength: Array, trials: int, most_groups: int) -> tuple[Indices, Indices, int]:
    """The strong coordinates, the weak ones as columns of groups, and the trials to a background.

    The choice minimises a rough model of cost times variance.
    """
    # The last bit of a strength differs between processors, and must not decide the order.
    n, order = len(strength), np.argsort(strength.astype(np.float32), kind="stable")
    weak = np.arange(1, n + 1)
    groups = np.minimum(weak, most_groups)
    trial_cost = 1 + n - weak + groups / SWAPS_PER_DRAW
    share = np.minimum(1, NOISE_SHARE + SHARE_PER_BIT * strength[order].cumsum() / groups)
    best = int(np.argmin(np.sqrt(trial_cost) + np.sqrt(weak * share)))
    reuse = math.sqrt(weak[best] / (trial_cost[best] * share[best]))
    reuse = min(reuse, trials / MIN_BACKGROUNDS, MAX_SWAPS / (n - best + groups[best]))
    width = -(-weak[best] // most_groups)
    cut = weak[best] // width * width
    return order[cut:], order[:cut].reshape(width, -1), max(1, int(reuse))


def _signs(ratio: Array, reuse: int, rng: Generator) -> Array:
    """For each trial of each background, +1 for the groups left as drawn and -1 for the others."""
    keep = ((1 + np.tanh(ratio / 2)) / 2).astype(np.float32, order="C")[:, None]
    kept = rng.random((len(ratio), reuse, ratio.shape[1]), np.float32) < keep
    return np.asarray(kept.view(np.int8) * np.int8(2) - np.int8(1), float)


def _largest(scores: Array, signs: Array, fresh: Array, rng: Generator) -> Array:
    """Each trial's largest score. A random fraction added to each size breaks the ties."""
    each, flat = np.arange(len(scores)), scores.reshape(len(scores), -1)
    flat = np.copysign(abs(flat) + rng.random(flat.shape), flat)
    best = abs(flat).argmax(axis=1)
    weak = flat[each, best, None] * signs[each, :, best % signs.shape[-1]]
    fresh = np.copysign(abs(fresh) + rng.random(fresh.shape), fresh)
    both = np.concatenate([weak[..., None], fresh], axis=-1)
    largest: Array = np.take_along_axis(both, abs(both).argmax(axis=-1)[..., None], -1)[..., 0]
    return np.trunc(largest)


def _posterior(statistic: Array, ratio: Array) -> Array:
    """For each background, the mean posterior probability that the guess is right."""
    return np.asarray(0.5 + (np.sign(statistic) * np.tanh(ratio / 2)).mean(axis=1) / 2)
