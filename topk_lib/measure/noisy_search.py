"""Find r_min on a curve that can only be simulated."""

from __future__ import annotations

import math
from statistics import NormalDist

import numpy as np
from numpy.random import Generator

from topk_lib.measure.curve import Batch, Curve, probit, slope
from topk_lib.measure.estimate import Z95, Estimate
from topk_lib.valid import Array

MAX_TRIALS = 10**8  # a precision that needs more than this at one r is refused
PATIENCE = 30  # a search may spend this many times that need, then reports what it has
TIE_PRECISION = 0.05  # two neighbouring values of r get the patience of this precision at most

# How many standard errors from the target a run of batches must be. Each further look at it is
# another chance to be lucky, and so is each of the many small runs.
CLEAR, CLEAR_PER_LOOK, CLEAR_IF_SMALL = 2, 0.3, 3
LARGE_RUN = 1 / 8  # of all trials

# These affect the speed alone.
LEAST_TRIALS, LEAST_FAILURES = 128, 32  # in a batch, so that its mean is nearly normal
STRIDE = 4  # the factor between probes, until the crossing is bracketed
NARROWING, CONFIRMING = 1 / 5, 1 / 32  # a batch of each kind, as a share of all trials so far
RECONFIRM = 1.2  # a crossing that has moved up by this factor is confirmed again
AIM = 0.93  # of the precision: a probe lands just inside it, since the crossing still moves


def trials_for(precision: float, target: float) -> int:
    """The plain trials that fix r_min to ``precision``, if success goes as Phi(c sqrt r)."""
    return math.ceil(target * (1 - target) * (Z95 / (precision * slope(target))) ** 2)


def simulated_crossing(
    curve: Curve, first: int, target: float, precision: float, rng: Generator
) -> Estimate:
    """Bracket the crossing, narrow the bracket, and confirm that success stays up beyond it."""
    need = trials_for(precision, target)
    if need > MAX_TRIALS:
        raise ValueError(
            f"at target {target}, r_min cannot be computed here, and simulating it to precision "
            f"{precision} needs about {need:.2g} trials, past the limit of {MAX_TRIALS:,}: "
            "ask for less precision, or a target nearer 0.75"
        )
    pilot, evidence = max(LEAST_TRIALS, round(LEAST_FAILURES / (1 - target))), Evidence(target)
    places, share, confirmed = [first], 0.0, 0
    while True:
        trials = max(pilot, int(share * evidence.spent))
        evidence.batches += [(j, curve.batch(j * curve.step, trials, rng)) for j in places]
        low, high = evidence.bracket()
        (least, _), (most, top) = min(evidence.batches), max(evidence.batches)
        patient = evidence.spent < PATIENCE * need
        if high is None and low < most == curve.last and patient:
            places, share = [most], 1  # the limit is not yet shown to miss the target
            continue
        if high is None:
            places, share = [curve.further(most, STRIDE, top.mean, target)], 0
            continue
        if low == 0 and least > 1:
            places, share = [max(least // STRIDE, 1)], 0
            continue
        value = min(max(math.ceil(evidence.crossing(low, high)), low + 1), high)
        smallest, largest = math.ceil(high / (1 + precision)), int((low + 1) / (1 - precision))
        if high - low == 2 and evidence.spent > PATIENCE * trials_for(TIE_PRECISION, target):
            patient = False
        if smallest > largest and patient:
            places, share = [_next_probe(low, value, high, precision)], NARROWING
        elif high > RECONFIRM * confirmed:
            places, share, confirmed = curve.later(high), CONFIRMING, high
        elif evidence.doubts(high) and patient:
            places, share = evidence.doubts(high), CONFIRMING
        else:
            value = min(max(value, smallest), largest) if smallest <= largest else value
            return Estimate(value * curve.step, (low + 1) * curve.step, high * curve.step, False)


def _next_probe(low: int, value: int, high: int, precision: float) -> int:
    """A place that would pull in the further end of the bracket, by half at most."""
    quarter = math.log(high / (low + 1)) / 4
    width = min(max(AIM * precision, quarter), 0.5)
    below, above = math.ceil(value * (1 - width)) - 1, int(value * (1 + width))
    return below if (below + 1) / (low + 1) > high / above else above


class Evidence:
    """The batches simulated so far, at whole numbers of steps."""

    def __init__(self, target: float) -> None:
        self.target = target
        self.batches: list[tuple[int, Batch]] = []

    @property
    def spent(self) -> int:
        return sum(batch.trials for _, batch in self.batches)

    def bracket(self) -> tuple[int, int | None]:
        """The last place shown to miss the target, and the first one after it shown to reach it.

        Any run of neighbouring places may be pooled: if its mean misses the target, so does its
        first place. No shape is assumed, so steps in the curve do not mislead.
        """
        place, sums = self._by_place()
        runs = np.triu(np.repeat(sums[:, None], len(place), axis=1)).cumsum(axis=2)
        looks, trials, excess, variance = runs
        large = trials > LARGE_RUN * self.spent
        errors = np.where(large, CLEAR + CLEAR_PER_LOOK * np.log(looks.clip(1)), CLEAR_IF_SMALL)
        margin = errors * np.sqrt(variance)
        # A long run may straddle a dip or a bump, so its deciding end must agree with it.
        misses = (excess < -margin).any(axis=1) & (excess.diagonal() < 0)
        low = int(place[misses].max(initial=0))
        reaches = (excess > margin)[place > low].any(axis=0) & (excess.diagonal() > 0)
        return low, int(place[reaches].min()) if reaches.any() else None

    def doubts(self, high: int) -> list[int]:
        """The places beyond the bracket that seem to miss the target, but are not shown to."""
        place, (_, _, excess, _) = self._by_place()
        return [int(j) for j in place[(place > high) & (excess < 0)]]

    def _by_place(self) -> tuple[Array, Array]:
        """Each place's batches, trials, successes beyond the target, and their variance."""
        js, trials, mean, variance = np.array([(j, *b) for j, b in self.batches], float).T
        place, index = np.unique(js, return_inverse=True)
        columns = np.ones(len(js)), trials, trials * (mean - self.target), trials**2 * variance
        return place, np.array([np.bincount(index, column) for column in columns])

    def crossing(self, low: int, high: int) -> float:
        """Where a straight line through the batches in the bracket meets the target."""
        inside = [(j, batch) for j, batch in self.batches if low <= j <= high]
        x = np.log([j / high for j, _ in inside])
        z = [probit(min(max(b.mean, 0.5 / b.trials), 1 - 0.5 / b.trials)) for _, b in inside]
        if x.min() < 0:
            weight = [
                NormalDist().pdf(u) / math.sqrt(b.variance)
                for u, (_, b) in zip(z, inside, strict=True)
            ]
            slope, intercept = np.polyfit(x, z, 1, w=weight)
            if slope > 0:
                return high * math.exp(min((probit(self.target) - intercept) / slope, 0))
        return math.sqrt(max(low, 1) * high)
