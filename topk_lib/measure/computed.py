"""Success in Domination from the laws of the scores, with an interval for the numerical error."""

from __future__ import annotations

import inspect
import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from topk_lib import rules
from topk_lib.measure.curve import ROUNDING, NotExact, slope
from topk_lib.measure.estimate import Estimate
from topk_lib.measure.largest import (
    ROUNDING_PER_COORDINATE,
    Levels,
    largest_difference,
    level_advantage,
)
from topk_lib.measure.score_laws import Grid, Law, difference_law, score_law, totals_law
from topk_lib.measure.sums import sum_advantage
from topk_lib.model.information import DECISIVE, weights
from topk_lib.model.instances import Domination
from topk_lib.rules.rule import OwnRule, Rule, Setting
from topk_lib.valid import Array

FEW_KINDS = 32  # of coordinate. With more, simulating is faster unless it needs many trials
TRIALS_PER_KIND = 1000  # computing one kind takes about as long as this many trials of them all
MAX_KINDS = 512  # the laws of all kinds are held at once

GOAL = 1e-3  # the error in r_min, as a share of it, at which refining stops
NEGLIGIBLE = 0.01  # of that goal: the chance of any one event that is ignored
FAR = 0.1  # in a search, an error of this share of the distance from the target is small enough
FINENESS = (4, 8, 16, 32, 64, 128)  # the grids that are tried in turn
SAFETY = 2  # the error of thinning is put at this many times the change from a coarser grid
FIRST_SAFETY = 32  # more while there has been only one change, which could be small by luck
UNSEEN_LATTICE = 2e-4  # a lattice too fine for the frequencies moves r_min by less than this


class Split(NamedTuple):
    """A rule's advantage: a part that is ``known``, and a ``share`` of the advantage of a sum.

    The advantage is P(right) - P(wrong). The sum has ``repeats`` scores of each law, and if there
    are several lists of laws, they are equally likely.
    """

    known: float
    share: float
    laws: list[list[Law]]
    repeats: Array


def has_law(instance: Domination, rule: Rule | OwnRule) -> bool:
    """Whether the rule's success on this instance can be computed."""
    if isinstance(rule, OwnRule) or len(instance.grouped.p) > MAX_KINDS:
        return False
    return rules.is_built_in(rule) or "rng" not in inspect.signature(rule.score).parameters


def worth(instance: Domination) -> int:
    """The number of trials from which on it pays to compute instead."""
    kinds = len(instance.grouped.p)
    return 0 if kinds <= FEW_KINDS else kinds * TRIALS_PER_KIND


def rule_success(instance: Domination, rule: Rule, setting: Setting, searching: bool) -> Estimate:
    """The success of a rule that ``has_law``."""
    split = {rules.combined: _combined, rules.blocks: _blocks}.get(rule, _additive)
    method = partial(split, instance.grouped, rule, setting)
    return _refined(method, instance.n, setting.alpha, searching)


def oracle_success(instance: Domination, alpha: float, r: int, searching: bool) -> Estimate:
    """The success of the likelihood-ratio test, which pools the samples of equal coordinates."""
    C = instance.grouped
    weight = weights(C.p, C.q)
    telling, finite = weight == DECISIVE, np.flatnonzero((weight > 0) & (weight < DECISIVE))
    if len(finite) > MAX_KINDS:
        raise NotExact
    with np.errstate(divide="ignore"):
        untold = float(np.exp(r * C.repeats[telling] @ np.log1p(-(C.p - C.q)[telling])))

    def method(grid: Grid) -> Split:
        laws = []
        for i, own in zip(finite, _unaligned(grid, len(finite)), strict=True):
            law = difference_law(C.p[i], C.q[i], r * C.repeats[i], own)
            laws.append(law._replace(values=weight[i] * law.values))
        return Split(1 - untold, untold, [laws], np.ones(len(laws)))

    return _refined(method, len(finite) + 1, alpha, searching)


def _refined(method: Callable[[Grid], Split], n: int, alpha: float, searching: bool) -> Estimate:
    """Use finer and finer grids, until the answer stops moving."""
    goal = GOAL * slope(1 - alpha)
    negligible = max(NEGLIGIBLE * goal, ROUNDING)
    odds = math.log(4 * n / negligible)  # a coordinate has two totals, each with two tails
    success, change, tolerance = math.nan, math.nan, math.inf
    for fineness in FINENESS:
        known, share, lists, repeats = method(Grid(fineness, odds))
        sums = [sum_advantage(laws, repeats, negligible, tolerance) for laws in lists]
        advantage, error = share * np.mean(sums, axis=0)
        previous, success = success, min(max(float(1 + known + advantage) / 2, 0), 1)
        earlier, change = change, abs(success - previous)
        doubt = FIRST_SAFETY * change if math.isnan(earlier) else max(change, earlier / 2)
        thinning = SAFETY * doubt if any(law.thinned for law in lists[0]) else 0
        enough = max(goal, searching * FAR * abs(success - (1 - alpha))) / 2
        stuck = tolerance <= enough and thinning < error  # the sum could not do as asked
        if thinning + error / 2 < enough or stuck:
            break
        if not math.isnan(thinning):  # the sum need be no more accurate than its grid
            tolerance = max(enough, change / 2) if thinning else enough
    error = error / 2 + thinning + negligible + n * ROUNDING_PER_COORDINATE
    error = float(error + UNSEEN_LATTICE * abs(slope(success)))
    return Estimate(success, max(success - error, 0), min(success + error, 1), False, True)


def _additive(C: Domination, rule: Rule, setting: Setting, grid: Grid) -> Split:
    kinds = list(zip(C.p, C.q, _unaligned(grid, len(C.p)), strict=True))
    if rules.is_built_in(rule):
        laws = [score_law(rule, p, q, setting, own) for p, q, own in kinds]
        return Split(0, 1, [laws], C.repeats)
    # A reader's score may jump at a tie, as a sign does, and it may favour a side.
    totals = [totals_law(p, q, setting.r, own, true_ties=True) for p, q, own in kinds]
    laws = [law.scored(rule, setting) for law in totals]
    swapped = [law.scored(rule, setting, swapped=True) for law in totals]
    fair = all(np.array_equal(a.values, b.values) for a, b in zip(laws, swapped, strict=True))
    return Split(0, 1, [laws] if fair else [laws, swapped], C.repeats)


def _combined(C: Domination, rule: Rule, setting: Setting, grid: Grid) -> Split:
    """Either the largest difference decides, or all are below the threshold and are added."""
    least = math.ceil(rule.threshold_at(setting))
    kinds = zip(C.p, C.q, _unaligned(grid, len(C.p)), strict=True)
    laws = [difference_law(p, q, setting.r, own, least - 1) for p, q, own in kinds]
    return Split(*largest_difference(C, setting.r, least), [laws], C.repeats)


def _blocks(C: Domination, rule: Rule, setting: Setting, grid: Grid) -> Split:
    """The same for tallies, whose laws are short enough to list."""
    least = math.ceil(rule.threshold_at(setting))
    laws = [score_law(rule, p, q, setting, grid) for p, q in zip(C.p, C.q, strict=True)]
    levels = np.arange(least, max(least, *(abs(law.values).max() for law in laws)) + 1)
    up = np.array([law.chances @ (law.values[:, None] == levels) for law in laws])
    down = np.array([law.chances @ (law.values[:, None] == -levels) for law in laws])
    beyond = np.array([law.chances @ (abs(law.values[:, None]) > levels) for law in laws])
    fired = float(level_advantage(Levels(up, down, beyond), C.repeats).sum())
    quiet, cut = 1.0, []
    for law, repeats in zip(laws, C.repeats, strict=True):
        below = abs(law.values) < least
        share = min(law.chances[below].sum(), 1)
        quiet *= share**repeats
        cut.append(Law(law.values[below], law.chances[below] / (share or 1)))
    return Split(fired, quiet, [cut], C.repeats)


def _unaligned(grid: Grid, kinds: int) -> list[Grid]:
    """A slightly different grid for each kind, so that thinning makes no false ties."""
    return [grid._replace(fineness=grid.fineness * 2 ** (i / (kinds + 0.5))) for i in range(kinds)]
