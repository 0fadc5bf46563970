"""How a cost grows with n."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from topk_lib import valid
from topk_lib.measure.estimate import Estimate, product


def growth_exponent(sizes: ArrayLike, estimates: Sequence[Estimate]) -> Estimate:
    """The least-squares slope of log(estimate) against log(size).

    The interval carries the errors of independent estimates. It says how well this slope is known,
    and nothing about curvature or other sizes.

    >>> print(growth_exponent([4, 16, 64], [Estimate.exactly(v) for v in (2, 4, 8)]))
    0.5 (exact)
    """
    sizes = valid.array("sizes", sizes)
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
