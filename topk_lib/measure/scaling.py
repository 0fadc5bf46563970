"""How a cost grows with n, and where in the planted family it is worst."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from topk_lib import checks
from topk_lib.measure.complexity import sample_complexity, success_probability
from topk_lib.measure.estimate import Estimate, product
from topk_lib.measure.noisy_search import trials_for
from topk_lib.model import families
from topk_lib.rules.rule import RuleLike


class WorstCase(NamedTuple):
    """The number of planted coordinates that is hardest for a rule, and the rule's cost there."""

    s: int
    r_min: Estimate
    ratio: Estimate


def growth_exponent(sizes: ArrayLike, estimates: Sequence[Estimate]) -> Estimate:
    """The least-squares slope of log(estimate) against log(size).

    The interval carries the errors of independent estimates. It says how well this slope is known,
    and nothing about curvature or other sizes.

    >>> print(growth_exponent([4, 16, 64], [Estimate.exactly(v) for v in (2, 4, 8)]))
    0.5 (exact)
    """
    sizes = checks.array("sizes", sizes)
    if len(sizes) != len(estimates) or len(set(sizes)) < 2:
        raise ValueError("a slope needs one estimate for each size, and two different sizes")
    ends = np.array(
        [(size, e.low, e.value, e.high) for size, e in zip(sizes, estimates, strict=True)]
    )
    if not ((ends > 0) & np.isfinite(ends)).all():
        raise ValueError("a slope on log axes needs positive, finite sizes and estimates")
    x = np.log(sizes) - np.log(sizes).mean()
    growth = product(estimates, x / (x @ x))
    value, low, high = np.log([growth.value, growth.low, growth.high]).tolist()
    return replace(growth, value=value, low=low, high=high)


def worst_planted(
    n: int,
    rule: RuleLike,
    target: float = 0.75,
    seed: checks.Seed = 0,
    *,
    norm: float = 0.02,
    precision: float = 0.05,
) -> WorstCase:
    """Search ``families.planted(n, s, norm)`` for the ``s`` on which ``rule`` needs most samples.

    Sizes from 1 to n, a factor of about 1.4 apart, are narrowed down by their success at the r that
    the worst so far needs. The last one left is measured afresh, so luck in the search does not
    inflate its figures.
    """
    rng = np.random.default_rng(seed)
    n = checks.whole("n", n, 1, checks.MAX_COORDINATES)
    checks.error_rate(target)
    trials = trials_for(checks.between("precision", precision, 0.001, 0.5), target)
    sizes = sorted({round(s) for s in np.geomspace(1, n, 1 + math.ceil(2 * math.log2(n)))})
    planted = {s: families.planted(n, s, norm) for s in sizes}
    worst, r = min(sizes, key=lambda s: abs(s - families.hard_size(n))), 0
    # Curves differ in steepness, so the ranking is redone as r climbs towards the largest r_min.
    for keep, share in ((len(sizes), 32), (len(sizes), 32), (6, 16), (1, 2)):
        rough = sample_complexity(planted[worst], rule, target, rng, precision=max(precision, 0.2))
        r, effort = max(r, int(rough.value)), max(trials // share, 256)
        success = {
            s: success_probability(planted[s], rule, r, rng, trials=effort, target=target).value
            for s in sizes
        }
        sizes = sorted(sizes, key=success.__getitem__)[:keep]
        worst = sizes[0]
    needed = sample_complexity(planted[worst], rule, target, rng, precision=precision)
    return WorstCase(worst, needed, needed / sample_complexity(planted[worst], "oracle", target))
