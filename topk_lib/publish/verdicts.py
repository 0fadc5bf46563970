"""When a measurement supports a claim, and how the outcome is put into words."""

from __future__ import annotations

import math
from collections.abc import Sequence
from statistics import NormalDist
from typing import Literal, TypedDict

from topk_lib.measure.estimate import Z95, Estimate, digits

Verdict = Literal["supported", "refuted", "inconclusive"]
Band = tuple[float, float]

# The chance that noise refutes one true claim: 1% of builds, shared among 100 checks.
FALSE_REFUTATION = 1e-4
KINDS = ("exact", "computed", "simulated")  # from the most certain to the least


class Check(TypedDict):
    """What a check leaves in its cell's output, for the ledger and for ``topk run``."""

    label: str
    title: str
    paper: str | None
    uses: list[str]
    code: list[str]
    predicted: str
    band: str
    measured: str
    estimates: list[list[str]]  # value, low and high, as text, because JSON has no infinity
    exact: bool
    kind: str  # one of KINDS: that of the least certain estimate
    seed: int | None  # the notebook's parameter of that name
    slack: str  # how far the measurement is from failing; empty unless supported
    tried: str
    control: str
    control_measured: str
    control_fails: bool
    verdict: Verdict
    reason: str  # empty unless inconclusive: why, and what would decide


def judge(band: Band, estimates: Sequence[Estimate]) -> Verdict:
    """Supported if every interval is inside the band, refuted if one misses it beyond doubt.

    A simulated interval must miss the band even when widened to a confidence of 99.99%.

    >>> [judge((0, 1), [Estimate(x, x - 0.1, x + 0.1, False)]) for x in (0.5, 1.15, 1.5)]
    ['supported', 'inconclusive', 'refuted']
    """
    if not band[0] <= band[1]:
        raise ValueError(f"a band is (low, high), not {band}")
    if all(band[0] <= e.low and e.high <= band[1] for e in estimates):
        return "supported"
    if any(misses(band, *_widen(e, len(estimates))) for e in estimates):
        return "refuted"
    return "inconclusive"


def misses(band: Band, low: float, high: float) -> bool:
    """Whether an interval lies wholly outside the band."""
    return bool(high < band[0] or low > band[1])


def beyond_noise(count: int) -> float:
    """The standard errors that noise alone almost never puts on any of ``count`` estimates."""
    return -NormalDist().inv_cdf(FALSE_REFUTATION / 2 / count)


def half_width(e: Estimate) -> float:
    """The longer side of an interval, which may be skewed."""
    return max(e.value - e.low, e.high - e.value)


def narrowing(band: Band, estimates: Sequence[Estimate]) -> float:
    """How many times narrower the intervals must be for a verdict, if their centres stay put."""
    factors = []
    for e in estimates:
        if judge(band, [e]) != "supported":
            room = _room(band, e.value)
            width = half_width(e) * (1 if room > 0 else beyond_noise(len(estimates)) / Z95)
            factors.append(width / abs(room) if room and math.isfinite(width) else math.inf)
    return max(factors)


def kind(estimates: Sequence[Estimate]) -> str:
    """The kind of the least certain estimate."""
    return max((e.kind for e in estimates), key=KINDS.index)


def slack(band: Band, estimates: Sequence[Estimate]) -> str:
    """How near to failing the estimates come, in words.

    >>> slack((0, 1), [Estimate.exactly(1 / 12)])
    'the bound is 12 times the measured value'
    """
    (low, high), values = band, [e.value for e in estimates]
    several = len(values) > 1
    if low in (0, -math.inf) and min(values) >= 0 and 0 < high < math.inf:
        if max(values) > 0:
            factor, which = high / max(values), "largest " * several
            return f"the bound is {digits(factor, 3)} times the {which}measured value"
        if (top := max(e.high for e in estimates)) > 0:
            return f"0 was measured, and the bound is {digits(high / top, 3)} times the margin"
    if high == math.inf and 0 < low <= min(values) < math.inf:
        factor, which = min(values) / low, "smallest " * several
        return f"the {which}measured value is {digits(factor, 3)} times the bound"
    room = min(_room(band, value) for value in values)
    return f"{digits(room, 2)} from the nearer edge of the band" if 0 < room < math.inf else ""


def significant(band: Band, estimates: Sequence[Estimate]) -> int:
    """Significant digits that show the band's width, and which side of it each value is on."""
    low, high = band
    least = 4
    if 0 < high - low < math.inf:
        least = max(least, 2 + int(math.log10(max(abs(low), abs(high)) / (high - low))))
    for count in range(least, 17):
        edges = (float(f"{low:.{count}g}"), float(f"{high:.{count}g}"))
        rounded = [float(f"{e.value:.{count}g}") for e in estimates]
        if [misses(edges, x, x) for x in rounded] == [
            misses(band, e.value, e.value) for e in estimates
        ]:
            return count
    return 17


def write_band(band: Band, count: int) -> str:
    """A band in words."""
    low, high = (digits(edge, count) for edge in band)
    if band[0] == band[1]:
        return f"exactly {low}"
    if band[1] == math.inf:
        return f"at least {low}"
    if band[0] == -math.inf:
        return f"at most {high}"
    if digits(band[0], 4) == digits(band[1], 4):
        return f"{digits(sum(band) / 2, count)}, to within {(band[1] - band[0]) / 2:.1g}"
    return f"{low} to {high}"


def write_estimates(estimates: Sequence[Estimate], count: int) -> str:
    """One estimate with its interval, or the range of several."""
    if all(math.isnan(e.value) for e in estimates):
        return "undefined for these values"

    def point(e: Estimate, *notes: str) -> str:
        if e.kind == "simulated" and e.low < e.high:
            notes += (f"95% interval {digits(e.low, count)} to {digits(e.high, count)}",)
        return digits(e.value, count) + (f" ({', '.join(notes)})" if notes else "")

    how = kind(estimates)
    if how == "computed" and (error := max(map(half_width, estimates))) > 0:
        how += f" to within {digits(error, 2)}"
    if len(estimates) == 1:
        return point(estimates[0], how)
    least, most = point(min(estimates, key=float)), point(max(estimates, key=float))
    spread = f", all {least}" if least == most else f" from {least} to {most}"
    return f"{len(estimates)} values{spread}, {how}"


def describe(check: Check) -> str:
    """The facts of a check, as a Markdown list."""
    seeded = check["kind"] == "simulated" and check["seed"] is not None
    facts = {
        "Predicted": f"{check['predicted'].rstrip('.')} (band: {check['band']})",
        "Measured": check["measured"] + (f"; seed {check['seed']}" if seeded else ""),
        "Slack": check["slack"],
        "Tried": check["tried"],
        "Control": f"{check['control'].rstrip('.')}: {check['control_measured']}",
        "Why inconclusive": check["reason"],
    }
    return "\n".join(f"- *{name}:* {fact.rstrip('.')}." for name, fact in facts.items() if fact)


def _room(band: Band, value: float) -> float:
    """The distance to the nearer edge: positive inside the band, and negative outside."""
    return min(value - band[0], band[1] - value)


def _widen(e: Estimate, count: int) -> Band:
    if e.kind != "simulated" or math.isinf(e.value):
        return e.low, e.high
    width = half_width(e) * beyond_noise(count) / Z95
    return e.value - width, e.value + width
