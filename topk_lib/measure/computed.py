"""Success in Domination from the laws of the scores, with an interval for the numerical error."""

from __future__ import annotations

import inspect
import math
from collections.abc import Callable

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
from topk_lib.measure.score_laws import Grid, Law, difference_law, score_law
from topk_lib.measure.sums import Bounded, sum_advantage
from topk_lib.model.information import DECISIVE, weights
from topk_lib.model.instances import Domination
from topk_lib.rules.rule import OwnRule, Rule, Setting

FEW_KINDS = 32  # of coordinate. With more, simulating is faster unless it needs many trials
TRIALS_PER_KIND = 1000  # computing one kind takes about as long as this many trials of them all
MAX_KINDS = 512  # the laws of all kinds are held at once
GOAL = 1e-3  # the error in r_min, as a share of it, at which refining stops
FINENESS = (4, 8, 16, 32, 64, 128)  # the grids that are tried in turn
SAFETY = 2  # the error of thinning is put at this many times the change from a coarser grid
FIRST_SAFETY = 32  # more while there has been only one change, which could be small by luck
UNSEEN_LATTICE = 1e-4  # a lattice too fine for the frequencies moves r_min by less than this

Method = Callable[[Grid, float], tuple[Bounded, bool]]  # the advantage, and whether it was thinned


def has_law(instance: Domination, rule: Rule | OwnRule) -> bool:
    """Whether the rule's success on this instance can be computed."""
    if isinstance(rule, OwnRule) or len(instance.grouped.p) > MAX_KINDS:
        return False
    return rule in rules.RULES.values() or "rng" not in inspect.signature(rule.score).parameters


def worth(instance: Domination) -> int:
    """The number of trials from which on it pays to compute instead."""
    kinds = len(instance.grouped.p)
    return 0 if kinds <= FEW_KINDS else kinds * TRIALS_PER_KIND


def rule_success(instance: Domination, rule: Rule, setting: Setting) -> Estimate:
    """The success of a rule that ``has_law``."""
    C = instance.grouped
    methods = {rules.combined: _combined, rules.blocks: _blocks}
    method = methods.get(rule, _additive)
    return _refined(lambda grid, small: method(C, rule, setting, grid, small), C.n, setting.alpha)


def oracle_success(instance: Domination, r: int, alpha: float) -> Estimate:
    """The success of the likelihood-ratio test, which pools the samples of equal coordinates."""
    C = instance.grouped
    weight = weights(C.p, C.q)
    telling, finite = weight == DECISIVE, np.flatnonzero((weight > 0) & (weight < DECISIVE))
    if len(finite) > MAX_KINDS:
        raise NotExact
    with np.errstate(divide="ignore"):
        untold = float(np.exp(r * C.repeats[telling] @ np.log1p(-(C.p - C.q)[telling])))

    def method(grid: Grid, negligible: float) -> tuple[Bounded, bool]:
        laws = []
        for i, own in zip(finite, _unaligned(grid, len(finite)), strict=True):
            law = difference_law(C.p[i], C.q[i], r * C.repeats[i], own)
            laws.append(law._replace(values=weight[i] * law.values))
        value, error = sum_advantage(laws, np.ones(len(laws)), negligible)
        return Bounded(1 - untold * (1 - value), untold * error), _thinned(laws)

    return _refined(method, len(finite) + 1, alpha)


def _refined(method: Method, n: int, alpha: float) -> Estimate:
    """Use finer and finer grids, until the answer stops moving."""
    goal = GOAL * slope(1 - alpha)
    negligible = max(goal / 100, ROUNDING)
    odds = math.log(4 * n / negligible)  # a coordinate has two totals, each with two tails
    last, change, thinning = math.nan, math.nan, 0.0
    for fineness in FINENESS:
        (value, error), thinned = method(Grid(fineness, odds), negligible)
        earlier, change, last = change, abs(value - last), value
        doubt = FIRST_SAFETY * change if math.isnan(earlier) else max(change, earlier / 2)
        thinning = SAFETY * doubt if thinned else 0
        if not thinned or thinning < max(goal - error, error):
            break
    success = min(max(float(1 + value) / 2, 0), 1)
    error = float(error + thinning) / 2 + negligible + UNSEEN_LATTICE * abs(slope(success))
    return Estimate(success, max(success - error, 0), min(success + error, 1), False, True)


def _additive(
    C: Domination, rule: Rule, setting: Setting, grid: Grid, negligible: float
) -> tuple[Bounded, bool]:
    kinds = list(zip(C.p, C.q, _unaligned(grid, len(C.p)), strict=True))
    laws = [score_law(rule, p, q, setting, own) for p, q, own in kinds]
    found = sum_advantage(laws, C.repeats, negligible)
    if rule in rules.RULES.values():
        return found, _thinned(laws)
    # A reader's score may favour a side, so the other value of the hidden bit is computed too.
    mirror = Rule(rule.name, lambda x, y, r: -rule.scores(y, x, setting, None))
    swapped = [score_law(mirror, p, q, setting, own) for p, q, own in kinds]
    if not all(np.array_equal(a.values, b.values) for a, b in zip(laws, swapped, strict=True)):
        found = Bounded(*np.mean([found, sum_advantage(swapped, C.repeats, negligible)], axis=0))
    return found, _thinned(laws)


def _combined(
    C: Domination, rule: Rule, setting: Setting, grid: Grid, negligible: float
) -> tuple[Bounded, bool]:
    """Either the largest difference decides, or all are below the threshold and are added."""
    least = math.ceil(rule.threshold_at(setting))
    fired, quiet = largest_difference(C, setting.r, least)
    kinds = zip(C.p, C.q, _unaligned(grid, len(C.p)), strict=True)
    laws = [difference_law(p, q, setting.r, own, least - 1) for p, q, own in kinds]
    value, error = sum_advantage(laws, C.repeats, negligible)
    return Bounded(fired + quiet * value, quiet * error + C.n * ROUNDING_PER_COORDINATE), _thinned(
        laws
    )


def _blocks(
    C: Domination, rule: Rule, setting: Setting, grid: Grid, negligible: float
) -> tuple[Bounded, bool]:
    """The same for tallies, whose laws are short enough to list."""
    least = math.ceil(rule.threshold_at(setting))
    laws = [score_law(rule, p, q, setting, grid) for p, q in zip(C.p, C.q, strict=True)]
    levels = np.arange(least, max(least, *(abs(law.values).max() for law in laws)) + 1)
    up = np.array([law.chances @ (law.values[:, None] == levels) for law in laws])
    down = np.array([law.chances @ (law.values[:, None] == -levels) for law in laws])
    beyond = np.array([law.chances @ (abs(law.values[:, None]) > levels) for law in laws])
    fired = float(level_advantage(Levels(up, down, beyond), C.repeats).sum())
    calm = [abs(law.values) < least for law in laws]
    shares = [law.chances[below].sum() for law, below in zip(laws, calm, strict=True)]
    quiet = float(np.prod(np.minimum(shares, 1) ** C.repeats))
    if quiet < negligible:
        return Bounded(fired, quiet), False
    parts = zip(laws, calm, shares, strict=True)
    cut = [Law(law.values[below], law.chances[below] / share) for law, below, share in parts]
    value, error = sum_advantage(cut, C.repeats, negligible)
    return Bounded(fired + quiet * value, quiet * error + C.n * ROUNDING_PER_COORDINATE), False


def _unaligned(grid: Grid, kinds: int) -> list[Grid]:
    """A slightly different grid for each kind, so that thinning makes no false ties."""
    return [grid._replace(fineness=grid.fineness * 2 ** (i / (kinds + 0.5))) for i in range(kinds)]


def _thinned(laws: list[Law]) -> bool:
    return any(law.thinned for law in laws)
