"""Statements of the book, and the checks that put them to the test."""

from __future__ import annotations

import inspect
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

import topk_lib as tk
from topk_lib.measure.estimate import Z95, Estimate
from topk_lib.publish import verdicts
from topk_lib.publish.page import emit
from topk_lib.publish.verdicts import Band, Check, describe, judge
from topk_lib.rules.rule import Rule
from topk_lib.valid import Seed

__all__ = ["Check", "Claim", "Control", "describe", "exponent", "judge"]

Measured = Estimate | Iterable[Estimate]
ROUNDING = 1e-9  # the share by which floating point may push a value past a bound that it meets
SMALL_SIZE = 16  # no smaller size is suggested: growth has seldom set in there
MOST_NARROWING = 30  # a rerun with intervals narrower than this would take 1,000 times as long


@dataclass(frozen=True)
class Control:
    """The same measurement on a wrong rule or instance, which should land outside the band.

    It shows that the check can fail. The verdict says whether it did land outside, and the book
    requires that at a chapter's default values.
    """

    description: str
    measured: Measured


@dataclass(frozen=True)
class Claim:
    """A statement of the book. Each method displays one verdict, and records it for the ledger.

    ``label`` is that of its theorem block and ``paper`` its place in the paper, or None if it is
    ours. It ``uses`` other labels, and ``code`` holds the library's objects (or names of rules)
    that its checks run. In every method, ``predicted`` and ``tried`` say in words what should
    happen and on which instances.
    """

    label: str
    title: str
    paper: str | None
    code: Sequence[object]
    uses: Sequence[str] = ()

    def check(
        self,
        predicted: str,
        *,
        band: Band,
        measured: Measured,
        tried: str,
        control: Control,
        untestable: str | None = None,
    ) -> None:
        """Check that all that was ``measured`` lies in the ``band``.

        A claim about a limit or a growth rate gives as ``untestable`` the reason, if there is one,
        why the run's values cannot test it, and values that can. Any values test an inequality.
        """
        estimates, wrong = _estimates(measured), _estimates(control.measured)
        verdict, reason = judge(band, estimates), ""
        if untestable:
            verdict, reason = "inconclusive", f"these values cannot test the claim: {untestable}"
        elif verdict == "inconclusive":
            reason = _what_would_decide(band, estimates)
        outside = sum(verdicts.misses(band, e.low, e.high) for e in wrong)
        digits, seed = verdicts.significant(band, estimates + wrong), _parameters().get("seed")
        wrong_values = verdicts.write_estimates(wrong, digits)
        check = Check(
            label=self.label,
            title=self.title,
            paper=self.paper,
            uses=list(self.uses),
            code=[_name(thing) for thing in self.code],
            predicted=predicted,
            band=verdicts.write_band(band, digits),
            measured=verdicts.write_estimates(estimates, digits),
            estimates=[[str(float(x)) for x in (e.value, e.low, e.high)] for e in estimates],
            exact=all(e.exact for e in estimates),
            kind=verdicts.kind(estimates),
            seed=None if seed is None else int(seed),
            slack=verdicts.slack(band, estimates) if verdict == "supported" else "",
            tried=tried,
            control=control.description,
            control_measured=f"{wrong_values}; {_separation(outside, len(wrong))}",
            control_fails=outside > 0,
            verdict=verdict,
            reason=reason,
        )
        emit(f"**{verdict.capitalize()}: {self.title}**\n\n{describe(check)}", check=check)

    def at_most(
        self,
        predicted: str,
        measured: Measured,
        bounds: float | Iterable[float],
        *,
        tried: str,
        control: Control,
    ) -> None:
        """Check that each estimate is at most its bound. The control is held to the same bounds."""
        self._bounded(predicted, (-math.inf, 1 + ROUNDING), measured, bounds, tried, control)

    def at_least(
        self,
        predicted: str,
        measured: Measured,
        bounds: float | Iterable[float],
        *,
        tried: str,
        control: Control,
    ) -> None:
        """Check that each estimate is at least its bound, as ``at_most`` does for a ceiling."""
        self._bounded(predicted, (1 - ROUNDING, math.inf), measured, bounds, tried, control)

    def grows(
        self,
        predicted: str,
        sizes: Sequence[float],
        measured: Measured,
        *,
        band: Band,
        tried: str,
        control: Control,
        span: float = 4,
        least: float = 0,
        parameter: str = "ns",
        untestable: str | None = None,
    ) -> None:
        """Check that the estimates grow as a power of ``sizes``, with an exponent in the ``band``.

        Sizes under ``least`` are left out. If the rest do not differ by a factor of ``span``, the
        verdict is inconclusive, and suggests values for the notebook's ``parameter``. The control
        holds one estimate for each size too.
        """
        kept = [size for size in sizes if size >= least]

        def slope(values: Measured) -> Estimate:
            pairs = zip(sizes, _estimates(values), strict=True)
            return exponent(kept, [e for size, e in pairs if size >= least])

        if not kept or max(kept) < span * min(kept):
            untestable = _sizes_that_would_decide(kept, span, least, parameter)
        elif len(kept) < len(sizes):
            tried += f"; the fit leaves out sizes under {least:,.12g}"
        wrong = Control(control.description, slope(control.measured))
        self.check(
            predicted,
            band=band,
            measured=slope(measured),
            tried=tried,
            control=wrong,
            untestable=untestable,
        )

    def agrees(
        self, predicted: str, drawn: Measured, laws: Measured, *, tried: str, control: Control
    ) -> None:
        """Check that each simulated estimate in ``drawn`` is within noise of its value in ``laws``.

        The control is held to the same laws.
        """
        laws = _estimates(laws)

        def errors(values: Measured) -> list[Estimate]:
            return [_standard_errors(*pair) for pair in zip(_estimates(values), laws, strict=True)]

        most = math.ceil(10 * verdicts.beyond_noise(len(laws))) / 10
        self.check(
            f"{predicted.rstrip('.')}; shown is the difference, in standard errors",
            band=(-most, most),
            measured=errors(drawn),
            tried=tried,
            control=Control(control.description, errors(control.measured)),
        )

    def follows_law(
        self,
        rule: str,
        instances: Sequence[tk.Domination],
        *,
        tried: str,
        control: str,
        seed: Seed,
        target: float = 0.75,
        trials: int = 10_000,
    ) -> None:
        """Run a rule's own code on drawn samples, and check that it succeeds as its law says.

        Each instance gets the rule's r_min samples. ``control`` names another rule to run instead.
        """
        rng = np.random.default_rng(seed)
        cases = [(C, int(tk.sample_complexity(C, rule, target, rng).value)) for C in instances]

        success = partial(tk.success_probability, seed=rng, trials=trials, target=target)

        def run(name: str) -> list[Estimate]:
            return [success(C, name, r, simulate=True) for C, r in cases]

        laws = [success(C, rule, r) for C, r in cases]
        if verdicts.kind(laws) == "simulated":
            tried += "; where no law could be computed, a second simulation stands for it"
        self.agrees(
            f"the code of `{rule}`, run on drawn samples, succeeds as often as its law says",
            run(rule),
            laws,
            tried=f"{tried}; {trials:,} draws each, at the rule's $r_{{\\min}}$",
            control=Control(f"the code of `{control}` against the same law", run(control)),
        )

    def _bounded(
        self,
        predicted: str,
        band: Band,
        measured: Measured,
        bounds: float | Iterable[float],
        tried: str,
        control: Control,
    ) -> None:
        limits = list(bounds) if isinstance(bounds, Iterable) else bounds
        self.check(
            f"{predicted.rstrip('.')}; shown is the measured value divided by the bound",
            band=band,
            measured=_shares(measured, limits),
            tried=tried,
            control=Control(control.description, _shares(control.measured, limits)),
        )


def exponent(sizes: Sequence[float], estimates: Sequence[Estimate]) -> Estimate:
    """``tk.growth_exponent``, or for a single size a NaN that rules nothing in or out."""
    if len(set(sizes)) < 2:
        return Estimate(math.nan, -math.inf, math.inf, exact=False)
    return tk.growth_exponent(sizes, estimates)


def _estimates(measured: Any) -> list[Estimate]:
    values = measured.values() if isinstance(measured, Mapping) else measured
    estimates = list(values) if isinstance(values, Iterable) else [values]
    if not estimates or not all(isinstance(e, Estimate) for e in estimates):
        raise ValueError("a check needs one Estimate or more; use Estimate.exactly for a number")
    return estimates


def _shares(measured: Measured, bounds: float | list[float]) -> list[Estimate]:
    """Each estimate divided by its bound."""
    estimates = _estimates(measured)
    limits = bounds if isinstance(bounds, list) else [bounds] * len(estimates)
    if len(limits) != len(estimates) or not all(limit >= 0 for limit in limits):
        raise ValueError("give one bound of 0 or more for each estimate, the control's too")

    def share(x: float, limit: float) -> float:
        return 1.0 if x == limit else x / limit if limit else math.copysign(math.inf, x)

    return [
        replace(e, value=share(e.value, b), low=share(e.low, b), high=share(e.high, b))
        for e, b in zip(estimates, limits, strict=True)
    ]


def _standard_errors(drawn: Estimate, law: Estimate) -> Estimate:
    noise = math.hypot(verdicts.half_width(drawn), verdicts.half_width(law)) / Z95
    if not noise:
        raise ValueError("two exact values have no noise to agree within: use check, with a band")
    errors = (drawn.value - law.value) / noise
    return Estimate(errors, errors, errors, exact=False)


def _what_would_decide(band: Band, estimates: Sequence[Estimate]) -> str:
    if any(math.isnan(e.value) for e in estimates):
        return "the measurement is undefined for these values; the chapter's defaults define it"
    why = "the measurement is within its own error of the band's edge"
    factor = 1.5 * verdicts.narrowing(band, estimates)  # with half as much again to spare
    if factor > MOST_NARROWING or verdicts.kind(estimates) != "simulated":
        return f"{why}, too near for more trials to help; move towards the chapter's defaults"
    values = []
    for name, value in _parameters().items():
        if name.endswith("precision"):
            values.append(f"`{name} = {value / factor:.2g}`")
        elif name.endswith("trials"):
            values.append(f"`{name} = {math.ceil(value * factor**2)}`")
    which = ", whichever this measurement uses" if len(values) > 1 else ""
    how = f": try {' or '.join(values)}{which}" if values else ""
    return f"{why}. An interval {factor:.2g} times narrower should decide{how}"


def _sizes_that_would_decide(sizes: list[float], span: float, least: float, parameter: str) -> str:
    # Smaller sizes cost less and stay within the parameter's range, so extend downwards if we can.
    below = max(sizes, default=0) // math.ceil(span)
    first = below if below >= max(least, SMALL_SIZE) else min(sizes, default=least)
    enough = sorted({first, first * math.ceil(span**0.5), first * math.ceil(span)})
    start = f" from {least:,.12g} on" if least else ""
    return (
        f"a growth rate needs sizes{start} that span a factor of {span:g}, "
        f"such as `{parameter} = [{', '.join(f'{size:.12g}' for size in enough)}]`"
    )


def _separation(outside: int, total: int) -> str:
    if not outside:
        return "not outside the band, so with these values the check cannot tell the two apart"
    share = "" if outside == total else f"{outside} of them "
    return f"{share}outside the band, so the check can fail"


def _parameters() -> dict[str, float]:
    """The running notebook's named numbers, among which are its parameters."""
    from IPython.core.getipython import get_ipython

    shell = get_ipython()
    names = shell.user_ns if shell else {}
    return {name: value for name, value in names.items() if isinstance(value, int | float)}


def _name(thing: Any) -> str:
    if isinstance(thing, str):
        return thing
    if isinstance(thing, Rule):
        return thing.name
    if inspect.ismodule(thing):
        return str(thing.__name__)
    public = getattr(tk, thing.__name__, None) is thing
    return f"{'topk_lib' if public else thing.__module__}.{thing.__qualname__}"
