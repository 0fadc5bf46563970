"""A measured number with its interval."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

Z95 = 1.959964


@dataclass(frozen=True)
class Estimate:
    """A number, its interval ``low`` to ``high``, and how it was found.

    An ``exact`` number comes from the law itself, with rounding as its only error. A ``computed``
    one comes from the law too, and its interval holds its numerical error. Any other is simulated,
    and has a 95% interval. An estimate can be scaled, or divided by an independent estimate.

    >>> print(Estimate(200, 190, 210, exact=False) / Estimate.exactly(10))
    20 (simulated, 95% interval 19 to 21)
    """

    value: float
    low: float
    high: float
    exact: bool
    computed: bool = False

    @classmethod
    def exactly(cls, value: float) -> Estimate:
        """The estimate of a number that is known."""
        return cls(value, value, value, exact=True)

    @property
    def kind(self) -> str:
        """``"exact"``, ``"computed"`` or ``"simulated"``."""
        return "exact" if self.exact else "computed" if self.computed else "simulated"

    def __float__(self) -> float:
        return float(self.value)

    def __mul__(self, factor: float) -> Estimate:
        low, high = sorted((float(self.low * factor), float(self.high * factor)))
        return replace(self, value=float(self.value * factor), low=low, high=high)

    def __truediv__(self, other: Estimate | float) -> Estimate:
        if not isinstance(other, Estimate):
            return self * (1 / other)
        if other.exact:
            value, low, high = (end / other.value for end in (self.value, self.low, self.high))
            return replace(self, value=value, low=low, high=high)
        return product([self, other], [1, -1]) if self.value else self

    def __str__(self) -> str:
        if self.exact:
            return f"{digits(self.value)} (exact)"
        if self.computed:
            error = max(self.high - self.value, self.value - self.low)
            margin = f" to within {digits(error, 2)}" if error else ""
            return f"{digits(self.value)} (computed{margin})"
        value, low, high = map(digits, (self.value, self.low, self.high))
        return f"{value} (simulated, 95% interval {low} to {high})"


class Bracket(NamedTuple):
    """Two estimates between which a number that cannot be computed must lie."""

    low: Estimate
    high: Estimate

    def __str__(self) -> str:
        return f"between {self.low} and {self.high}"


def geometric_mean(estimates: Iterable[Estimate]) -> Estimate:
    """The geometric mean of independent positive estimates.

    >>> print(geometric_mean([Estimate(2, 1, 4, exact=False), Estimate.exactly(8)]))
    4 (simulated, 95% interval 2.828 to 5.657)
    """
    estimates = list(estimates)
    if not estimates:
        raise ValueError("a geometric mean needs at least one estimate")
    return product(estimates, [1 / len(estimates)] * len(estimates))


def product(estimates: Sequence[Estimate], powers: Iterable[float]) -> Estimate:
    """The product of powers of independent positive estimates.

    Relative errors add in squares where they are noise, and in full where they are numerical.
    """
    terms = list(zip(estimates, map(float, powers), strict=True))
    value, margins = math.prod(e.value**power for e, power in terms), []
    for side in (-1, 1):
        noise, numerical = 0.0, 0.0
        for e, power in terms:
            end = e.high if side * power > 0 else e.low
            error = abs(power * math.log(end / e.value)) if end > 0 else math.inf
            if e.kind == "simulated":
                noise = math.hypot(noise, error)
            else:
                numerical += error
        margins.append(math.exp(side * (noise + numerical)))
    kinds = {e.kind for e in estimates} - {"exact"}
    return Estimate(value, value * margins[0], value * margins[1], not kinds, kinds == {"computed"})


def digits(number: float, significant: int = 4) -> str:
    """A number as the book prints it: some significant digits, and all of a whole part."""
    if 10 ** (significant - 1) <= abs(number) < 1e12:
        return f"{number:,.0f}"
    return f"{number:,.{significant}g}"
