"""Find r_min on a success curve: from its law if it has one, and otherwise by simulation."""

from __future__ import annotations

import math
from collections.abc import Callable
from contextlib import suppress
from functools import cache

from numpy.random import Generator

from topk_lib.measure import progress
from topk_lib.measure.curve import ROUNDING, Curve, NotExact, probit, slope
from topk_lib.measure.estimate import Estimate
from topk_lib.measure.noisy_search import simulated_crossing, trials_for

EXACT_SHARE = 1e-6  # r_min is exact if rounding is under this share of the target's margin
RESOLUTION = 2e-4  # a computed crossing is narrowed to this share of r

# These affect the speed alone.
OVERSHOOT, LONGEST_STRIDE = 1.2, 1000  # factors, while looking for an r that meets the target
SECANT_PROBES = 12  # after so many probes the curve is not smooth, and every other one bisects


def find_r_min(
    curve: Curve, start: float, target: float, precision: float, rng: Generator
) -> Estimate:
    """The least r from which on the curve stays at or above the target."""
    first = int(min(max(start / curve.step, 1), curve.last))

    def rounded(r: int) -> Estimate:
        success = curve.exact(r)
        return Estimate(success, success - curve.rounding, success + curve.rounding, False, True)

    with suppress(NotExact):
        if curve.rounding <= EXACT_SHARE * min(1 - target, target - 0.5):
            return Estimate.exactly(_crossing(curve, curve.exact, first, target, 0) * curve.step)
        return _computed_crossing(curve, rounded, first, target, precision)
    with suppress(NotExact):
        if trials_for(precision, target) >= curve.worth:
            return _computed_crossing(
                curve, lambda r: curve.computed(r, True), first, target, precision
            )
    return simulated_crossing(curve, first, target, precision, rng)


def _computed_crossing(
    curve: Curve, law: Callable[[int], Estimate], first: int, target: float, precision: float
) -> Estimate:
    """The crossing, between one r that surely misses the target and one that surely meets it."""
    law, step = cache(law), curve.step
    value = _crossing(curve, lambda r: law(r).value, first, target, RESOLUTION)
    at = law(value * step)
    error = max(at.high - at.value, at.value - at.low) / slope(target)  # as a share of r
    if error > precision:
        raise NotExact

    def end(side: int, sure: Callable[[Estimate], bool]) -> int:
        gap = round(value * OVERSHOOT * (error + RESOLUTION))
        while 0 < (place := value + side * gap) <= curve.last and not sure(law(place * step)):
            gap = max(2 * gap, 1)
        return min(max(place, 0), curve.last)

    low, high = end(-1, lambda e: e.high < target) + 1, end(1, lambda e: e.low >= target)
    return Estimate(value * step, min(low, value) * step, high * step, False, True)


def _crossing(
    curve: Curve, success: Callable[[int], float], place: int, target: float, resolution: float
) -> int:
    seen: dict[int, float] = {}
    while True:
        progress.report(f"computing at r = {place * curve.step:,}")
        seen[place] = success(place * curve.step)
        low = max((j for j in seen if seen[j] < target - ROUNDING), default=0)
        high = min((j for j in seen if j > low), default=None)
        guess = _secant(seen, target)
        if high is None:
            factor = min(OVERSHOOT * max(guess / low, 1), LONGEST_STRIDE)
            place = curve.further(low, factor, seen[low], target)
        elif high - low > max(1, resolution * high):
            trusted = low <= guess <= high + 1 and (len(seen) < SECANT_PROBES or len(seen) % 2)
            guess = guess if trusted else math.sqrt(max(low, 1) * high)
            margin = max(1, int(resolution * guess / 2))
            place = min(max(math.ceil(guess), low + margin), high - margin)
        elif unseen := [j for j in curve.later(high) if j not in seen]:
            place = unseen[0]
        else:
            return max(math.ceil(min(guess, high)), low + 1)


def _secant(seen: dict[int, float], target: float) -> float:
    """Where the two points nearest the target put the crossing, with probit linear in sqrt r."""
    nearest = sorted(seen, key=lambda r: abs(seen[r] - target))[:2]
    points = [(math.sqrt(r), probit(seen[r])) for r in nearest] + [(0.0, 0.0)]
    (x0, z0), (x1, z1) = points[:2]
    if (z1 - z0) * (x1 - x0) <= 0:
        return math.inf
    return max(x0 + (probit(target) - z0) * (x1 - x0) / (z1 - z0), 0) ** 2
