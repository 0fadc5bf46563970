"""Success probability, sample complexity and competitive ratio."""

from __future__ import annotations

import math
from functools import partial
from typing import overload

import numpy as np
from numpy.random import Generator

from topk_lib import valid
from topk_lib.measure import oracles, progress
from topk_lib.measure.contenders import select_among
from topk_lib.measure.curve import Curve
from topk_lib.measure.domination import domination_curve
from topk_lib.measure.estimate import Bracket, Estimate
from topk_lib.measure.floor import bayes_curve
from topk_lib.measure.noisy_search import MAX_TRIALS
from topk_lib.measure.search import find_r_min
from topk_lib.measure.tournaments import draw_wins, tailored_curve, top_k_curve
from topk_lib.model import bounds
from topk_lib.model.information import ORACLE_BITS, information
from topk_lib.model.instances import Domination, HiddenSet, Instance, TopK
from topk_lib.rules import find_rule
from topk_lib.rules.pairs import pair_setting
from topk_lib.rules.rule import RuleLike
from topk_lib.valid import Array, Seed

RIVALS = ("count", "adaptive", "majority")  # tried for the upper end of a Top-K bracket


def success_probability(
    instance: Instance,
    rule: RuleLike,
    r: int,
    seed: Seed = 0,
    *,
    trials: int = 25_000,
    target: float = 0.75,
    simulate: bool = False,
) -> Estimate:
    """The probability that ``rule`` is right with ``r`` samples.

    It comes from the law where there is one, and is otherwise simulated in ``trials`` trials.
    With ``simulate``, the rule's own code is always run on drawn totals, which tests the law.
    Only ``combined`` and ``blocks`` use ``target``, to set their thresholds.

    >>> print(success_probability(Domination([0.7], [0.4]), "count", r=1))
    0.65 (exact)
    """
    curve = success_curve(instance, rule, valid.error_rate(target), simulate=simulate)
    r = valid.whole("r", r, 1, valid.MAX_R)
    trials = valid.whole("trials", trials, 32, MAX_TRIALS)
    with progress.shown("success"):
        measure = curve.simulated if simulate else curve.success
        return measure(r, trials, np.random.default_rng(seed))


def sample_complexity(
    instance: Instance,
    rule: RuleLike,
    target: float = 0.75,
    seed: Seed = 0,
    *,
    precision: float = 0.05,
) -> Estimate:
    """r_min: the least r from which on ``rule`` succeeds with probability ``target`` or more.

    It is exact or computed where the rule has a law. A simulated value has an interval within
    ``precision`` of it, unless the success at some whole r is too close to the target to tell.
    The value is infinite if the instance
    holds no information. A rule that still falls short at the largest r raises a ValueError.

    >>> C = Domination([0.55, 0.5], [0.45, 0.5], repeats=[2, 14])
    >>> print(sample_complexity(C, "count"))
    91 (exact)
    """
    curve = success_curve(instance, rule, valid.error_rate(target))
    return _r_min(curve, instance, target, precision, np.random.default_rng(seed))


@overload
def competitive_ratio(
    instance: TopK,
    rule: RuleLike,
    target: float = ...,
    seed: Seed = ...,
    *,
    precision: float = ...,
) -> Bracket: ...
@overload
def competitive_ratio(
    instance: Domination | HiddenSet,
    rule: RuleLike,
    target: float = ...,
    seed: Seed = ...,
    *,
    precision: float = ...,
) -> Estimate: ...
def competitive_ratio(
    instance: Instance,
    rule: RuleLike,
    target: float = 0.75,
    seed: Seed = 0,
    *,
    precision: float = 0.05,
) -> Estimate | Bracket:
    """The rule's r_min, divided by the least r_min of any rule on this instance.

    For Top-K the least r_min is only bracketed (see ``best_possible``), so the ratio is a
    ``Bracket`` of two estimates: ``low`` shows that it is large, and ``high`` that it is small.
    For a hidden set and the rule ``"bayes"``, it is a floor under every rule's worst ratio.

    >>> C = Domination([0.55, 0.5], [0.45, 0.5], repeats=[2, 254])
    >>> print(competitive_ratio(C, "count"))
    121.3 (exact)
    """
    rng = np.random.default_rng(seed)
    needed = sample_complexity(instance, rule, target, rng, precision=precision)
    if math.isinf(needed.value):
        raise ValueError("the instance holds no information, so no rule succeeds and has a ratio")
    if not isinstance(instance, TopK):
        known = instance.hardest if isinstance(instance, HiddenSet) else instance
        if rule == "oracle":
            return Estimate.exactly(1.0)
        return needed / sample_complexity(known, "oracle", target, rng, precision=precision)
    least, most = best_possible(instance, target, rng, precision=precision, known=(rule, needed))
    return top_k_ratio(needed, Bracket(least, most))


def top_k_ratio(needed: Estimate, best: Bracket) -> Bracket:
    """A Top-K rule's competitive ratio, from its r_min and the bracket of ``best_possible``."""
    at_least = needed / best.high if needed.value > best.high.value else Estimate.exactly(1.0)
    return Bracket(at_least, at_least if best.low is best.high else needed / best.low)


def best_possible(
    instance: TopK,
    target: float = 0.75,
    seed: Seed = 0,
    *,
    precision: float = 0.05,
    known: tuple[RuleLike, Estimate] | None = None,
) -> Bracket:
    """A bracket on the least r_min of any Top-K rule.

    Up to 7 items, both ends are the oracle's r_min. Beyond that, the lower end is the oracle that
    is told all but which of two items is k-th, and the upper end is the best of ``count``,
    ``majority``, ``adaptive`` and a ``known`` rule with its r_min. On the gap instance it is at
    most ``bounds.best_on_gap``.
    """
    rng = np.random.default_rng(seed)
    measure = partial(sample_complexity, instance, target=target, seed=rng, precision=precision)
    tiny = instance.n <= oracles.MAX_BAYES_ITEMS
    if tiny or not information(instance):
        best = (
            known[1] if known and known[0] == "oracle" else measure("oracle" if tiny else "count")
        )
        return Bracket(best, best)
    first, best = known or ("count", measure("count"))
    ahead = instance.P[np.triu_indices(instance.n, 1)]
    if (ahead == ahead[0]).all():
        proved = bounds.best_on_gap(float(ahead[0] - 0.5), target)
        best = min(best, Estimate(proved, proved, proved, exact=False, computed=True), key=float)
    for rival in RIVALS:
        trial = partial(success_probability, instance, rival, trials=256, target=target)
        if rival != first and trial(int(best.value), rng).low > target:  # clearly better
            best = min(best, measure(rival), key=float)
    return Bracket(told_complexity(instance, target, rng, precision=precision), best)


def told_complexity(
    instance: TopK, target: float = 0.75, seed: Seed = 0, *, precision: float = 0.05
) -> Estimate:
    """r_min of the oracle that is told every rank but which of two items is the k-th."""
    valid.error_rate(target)
    curve = oracles.told_curve(instance)
    return _r_min(curve, instance, target, precision, np.random.default_rng(seed))


def boundary_success(
    instance: TopK,
    rule: RuleLike,
    r: int,
    seed: Seed = 0,
    *,
    trials: int = 4000,
    target: float = 0.75,
) -> Estimate:
    """How often a rule that compares rows prefers the k-th item to the next, in one decision."""
    method, items = find_rule(rule), np.array([instance.k - 1, instance.k])
    r = valid.whole("r", r, 1, valid.MAX_R)
    setting = pair_setting(r, instance.n, valid.error_rate(target))
    curve = Curve(
        lambda _, trials, rng: select_among(instance, items, method, setting, trials, rng)
    )
    trials = valid.whole("trials", trials, 32, MAX_TRIALS)
    with progress.shown("success"):
        return curve.simulated(r, trials, np.random.default_rng(seed))


def tailored_complexity(
    instance: Domination, target: float = 0.75, seed: Seed = 0, *, precision: float = 0.05
) -> Estimate:
    """r_min of the Top-K rule that is built for ``families.embed(instance)``."""
    valid.error_rate(target)
    curve = tailored_curve(instance)
    return _r_min(curve, instance, target, precision, np.random.default_rng(seed))


def _r_min(
    curve: Curve, instance: Instance, target: float, precision: float, rng: Generator
) -> Estimate:
    precision = valid.between("precision", precision, 0.001, 0.5)
    bits = information(instance)
    if not bits and not (isinstance(instance, HiddenSet) and instance.shift.any()):
        return Estimate.exactly(math.inf)
    start = ORACLE_BITS / max(bits, 1e-300) if math.isnan(curve.start) else curve.start
    with progress.shown("r_min"):
        if curve.pilot:
            start = curve.pilot(math.ceil(min(start, valid.MAX_R)), rng)
        return find_r_min(curve, start, target, precision, rng)


def success_curve(
    instance: Instance, rule: RuleLike, alpha: float, *, simulate: bool = False
) -> Curve:
    """The curve of any rule on any kind of instance."""
    if isinstance(instance, HiddenSet):
        if rule != "bayes":
            raise ValueError(f"the rule for a hidden set is 'bayes': try {rule!r} on its .draw()")
        return bayes_curve(instance)
    if isinstance(instance, TopK):
        if rule == "oracle":
            return oracles.labelling_curve(instance)
        return top_k_curve(instance, rule, alpha, simulate=simulate)
    if not isinstance(instance, Domination):
        raise ValueError(f"expected a Domination or TopK instance, not {type(instance).__name__}")
    if rule == "oracle":
        return oracles.oracle_curve(instance, alpha)
    return domination_curve(instance, find_rule(rule, ["oracle"]), alpha, simulate=simulate)


def draw_comparisons(instance: TopK, r: int, seed: Seed = 0) -> Array:
    """One matrix of wins with ``r`` comparisons of every pair. The items stay in rank order."""
    r = valid.whole("r", r, 1, valid.MAX_R)
    return np.asarray(draw_wins(instance.P, r, 1, np.random.default_rng(seed))[0])
