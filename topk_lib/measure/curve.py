"""A success curve: what the search for r_min needs to know of an instance and a rule."""

from __future__ import annotations

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from statistics import NormalDist
from typing import NamedTuple, NoReturn

from numpy.random import Generator

from topk_lib.measure import progress
from topk_lib.measure.estimate import Z95, Estimate
from topk_lib.valid import MAX_R, Array

ROUNDING = 1e-13  # the most that rounding moves an exact success
AS_GOOD = 0.5  # over the root of the trials: a wider interval is no gain on simulating
UNSEEN = 2  # a simulation may have missed an outcome that was due this many times

# Success can fall as r grows, so a crossing is confirmed at these multiples of it, and at the
# next few values where it is so small that parity matters.
LATER, NEXT, SMALL = (1.5, 3, 8), 3, 64


class NotExact(Exception):
    """This law cannot be worked out here, so a rougher method is to be used."""


class OutOfReach(ValueError):
    """The rule misses its target at every r up to the limit."""


def _no_law(r: int, searching: bool = False) -> NoReturn:
    raise NotExact


class Batch(NamedTuple):
    """The result of simulating one point of a curve."""

    trials: int
    mean: float
    variance: float  # of the mean


@dataclass(frozen=True)
class Curve:
    """Success against r, by up to three methods. The most accurate one that works is used."""

    # (r, trials, rng) -> independent numbers in [0, 1], whose expectation is the success at r
    sample: Callable[[int, int, Generator], Array]
    exact: Callable[[int], float] = _no_law
    # (r, searching) -> the success. In a search it may be rough where it is far from the target.
    computed: Callable[[int, bool], Estimate] = _no_law
    rounding: float = ROUNDING  # of the exact law
    worth: int = 0  # the computed law is used in place of this many trials, or more
    step: int = 1  # success changes only at multiples of this
    rising: bool = False  # whether success is known never to fall as r grows
    next_jump: Callable[[int], int] | None = None  # the next r at which the rule itself changes
    start: float = math.nan  # a guess at r_min, if there is a better one than the oracle's
    pilot: Callable[[int, Generator], int] | None = None  # a quick simulation, to better that guess

    def batch(self, r: int, trials: int, rng: Generator) -> Batch:
        """Simulate one point."""
        progress.report(f"{trials:,} trials at r = {r:,}")
        values = self.sample(r, trials, rng)
        variance = values.var(ddof=1) / len(values) + (UNSEEN / trials) ** 2
        return Batch(trials, float(values.mean()), float(variance))

    def simulated(self, r: int, trials: int, rng: Generator) -> Estimate:
        """One point, with its 95% interval."""
        _, mean, variance = self.batch(r, trials, rng)
        error = Z95 * math.sqrt(variance)
        return Estimate(mean, max(mean - error, 0.0), min(mean + error, 1.0), exact=False)

    def success(self, r: int, trials: int, rng: Generator, *, searching: bool = False) -> Estimate:
        """One point, by the most accurate method that works."""
        with suppress(NotExact):
            return Estimate.exactly(self.exact(r))
        with suppress(NotExact):
            if trials >= self.worth:
                found = self.computed(r, searching)
                if searching or found.high - found.low < AS_GOOD / math.sqrt(trials):
                    return found
        return self.simulated(r, trials, rng)

    @property
    def last(self) -> int:
        """The last place that can be searched. Places are counted in steps."""
        return MAX_R // self.step

    def later(self, crossing: int) -> list[int]:
        """The places at which to look for a fall back below the target."""
        places = {int(factor * crossing) for factor in LATER}
        if crossing < SMALL:
            places |= set(range(crossing + 1, crossing + 1 + NEXT))
        if self.next_jump:
            places.add(self.next_jump(crossing))
        return [] if self.rising else sorted(j for j in places if crossing < j <= self.last)

    def further(self, place: int, factor: float, success: float, target: float) -> int:
        """A place beyond one that misses the target, if there is any."""
        if place >= self.last:
            raise OutOfReach(
                f"success is only {success:.3f} at r = {MAX_R:,}, the limit, "
                f"and the target is {target}"
            )
        return min(math.ceil(place * factor), self.last)


def probit(success: float) -> float:
    """The z at which the normal distribution function is ``success``."""
    return NormalDist().inv_cdf(min(max(success, 1e-15), 1 - 1e-15))


def slope(success: float) -> float:
    """How fast success grows with log r, if it goes as Phi(c sqrt r)."""
    z = probit(success)
    return NormalDist().pdf(z) * z / 2
