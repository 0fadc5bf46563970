"""Search for the instance that is hardest for a rule."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.random import Generator

from topk_lib import valid
from topk_lib.measure import progress, shapes
from topk_lib.measure.complexity import sample_complexity, success_curve
from topk_lib.measure.curve import OutOfReach
from topk_lib.measure.estimate import Estimate, digits
from topk_lib.measure.noisy_search import trials_for
from topk_lib.measure.shapes import Shape
from topk_lib.model import families
from topk_lib.model.instances import Domination
from topk_lib.rules.rule import RuleLike

Key = TypeVar("Key", bound=Hashable)

# How many instances stay in, after each has had this share of a full measurement's trials.
HEATS = ((5, 1 / 32), (2, 1 / 8), (1, 1 / 3))
ROUGH = 0.2  # the precision of a simulated r_min that only guides the search
SWEEPS = 3  # through all the numbers of a shape, at most
FURTHER, GROWTH = 4, 1.25  # still growing: with 1/4 of the information, the ratio is 1.25 times
PLANTED_NORM = 0.02  # gaps so small that the ratio no longer depends on them
MAX_SUITE = 1024  # beyond this, the suite's instances whose coordinates all differ take too long


@dataclass(frozen=True)
class WorstCase:
    """The hardest ``instance`` found, and the rule's ``r_min`` and ``ratio`` there.

    The true worst case is at least ``ratio``. If ``growing``, the ratio was still rising as the
    gaps shrank at the edge of the search, so it is probably unbounded.
    """

    instance: Domination
    r_min: Estimate
    ratio: Estimate
    growing: bool

    def __str__(self) -> str:
        C = self.instance.grouped
        kinds = zip(C.repeats, C.p, C.q, strict=True)
        listed = [f"{m:,.0f} at ({p:.7g}, {q:.7g})" for m, p, q in kinds]
        where = ", ".join(listed) if len(listed) <= 3 else f"{len(listed):,} kinds of coordinate"
        ratio = self.ratio if self.ratio.high < math.inf else f"over {digits(self.ratio.low)}"
        edge = " The ratio is still growing at the edge of the search." * self.growing
        return f"Ratio {ratio} with {where}. This is a lower bound on the true worst case.{edge}"


class WorstPlanted(NamedTuple):
    """The number of planted coordinates that is hardest for a rule, and the rule's cost there."""

    s: int
    r_min: Estimate
    ratio: Estimate


def worst_case(
    n: int, rule: RuleLike, target: float = 0.75, seed: valid.Seed = 0, *, precision: float = 0.05
) -> WorstCase:
    """Search the Domination instances with ``n`` coordinates for the rule's largest ratio.

    The search varies how many coordinates have a gap, their rates from small gaps to rare events,
    the rates of the others, the size of the gaps, and a second group of another strength. It also
    tries the planted family and the suite. The winner is measured afresh.
    The result is a lower bound on the true worst case.

    >>> worst_case(4, "count").growing
    True
    """
    n = valid.whole("n", n, 1, valid.MAX_COORDINATES)

    def make(key: Shape | Domination) -> Domination:
        return key.instance(n) if isinstance(key, Shape) else key

    def climb(shape: Shape) -> Shape:
        """Change one number at a time, for as long as that makes the instance harder."""
        for _ in range(SWEEPS):
            before = shape
            for name in shapes.moves(shape, n):
                values = shapes.moves(shape, n)[name]
                shape = search.hardest([shape, *(shape._replace(**{name: v}) for v in values)])
            if search.ratio(shape).low <= search.ratio(before).high:
                break
        return shape

    def grows(shape: Shape) -> bool:
        """Whether the ratio rises when the gaps shrink beyond the edge of the search."""
        edge = (shape._replace(samples=shapes.SAMPLES[-1] * factor) for factor in (1, FURTHER))
        inner, outer = map(search.ratio, edge)
        return outer.low > GROWTH * inner.high or outer.high == math.inf

    search = _Search(make, rule, target, precision, np.random.default_rng(seed))
    with progress.shown("worst case"):
        starts = [search.hardest(start) for start in shapes.starts(n)]
        leader = search.hardest(starts)
        # An unbounded ratio has no peak to find, so one climb is enough.
        shape = search.hardest(map(climb, [leader] if grows(leader) else starts))
        named = [
            families.planted(n, _hardest_size(n, PLANTED_NORM, rule, target, precision, search.rng))
        ]
        if 2 <= n <= valid.MAX_LISTED:
            named += [C for C in families.suite(n).values() if len(C.p) <= MAX_SUITE]
        finalists: list[Shape | Domination] = [shape, *named, *shapes.large_gaps(n)]
        winner = search.hardest(finalists)
        return WorstCase(make(winner), *search.measure(winner, precision), grows(shape))


def worst_planted(
    n: int,
    rule: RuleLike,
    target: float = 0.75,
    seed: valid.Seed = 0,
    *,
    norm: float = PLANTED_NORM,
    precision: float = 0.05,
) -> WorstPlanted:
    """Search ``families.planted(n, s, norm)`` for the ``s`` on which ``rule`` needs most samples.

    The winner is measured afresh, so luck in the search does not inflate its figures.
    """
    n, rng = valid.whole("n", n, 1, valid.MAX_COORDINATES), np.random.default_rng(seed)
    with progress.shown("worst planted"):
        s = _hardest_size(n, norm, rule, target, precision, rng)
        C = families.planted(n, s, norm)
        needed = sample_complexity(C, rule, target, rng, precision=precision)
    return WorstPlanted(s, needed, needed / sample_complexity(C, "oracle", target))


def _hardest_size(
    n: int, norm: float, rule: RuleLike, target: float, precision: float, rng: Generator
) -> int:
    def make(s: int) -> Domination:
        return families.planted(n, s, norm)

    search = _Search(make, rule, target, precision, rng, by_ratio=False)
    s = search.hardest([families.hard_size(n), *shapes.sizes(n, 2)])
    return search.hardest([s, *shapes.near(s, n, 9, 1.6)])


class _Search:
    """Compares instances for one rule, by their ratios or else by their r_min."""

    def __init__(
        self,
        make: Callable[[Any], Domination],
        rule: RuleLike,
        target: float,
        precision: float,
        rng: Generator,
        *,
        by_ratio: bool = True,
    ) -> None:
        valid.error_rate(target)
        self.trials = trials_for(valid.between("precision", precision, 0.001, 0.5), target)
        self.make, self.rule, self.target, self.rng = make, rule, target, rng
        self.by_ratio = by_ratio
        self.units: dict[Hashable, Estimate] = {}
        self.ratios: dict[Hashable, Estimate] = {}

    def hardest(self, keys: Iterable[Key]) -> Key:
        """The hardest of these, starting from the first.

        Give every instance the samples that the worst ratio so far allows. One on which the rule
        then fails more often is harder. That costs one point of each curve, and not a search.
        """
        keys = list(dict.fromkeys(keys))
        worst = keys[0]
        while len(keys) > 1 and (ratio := self.ratio(worst)).high < math.inf:
            rival = self._least_successful(keys, ratio.value)
            found = self.ratio(rival)
            if found.low <= ratio.high:  # too close to call, but for the heats of a simulation
                return rival if found.kind == "simulated" and found.high > ratio.value else worst
            worst = rival
        return worst

    def measure(self, key: Hashable, precision: float) -> tuple[Estimate, Estimate]:
        """The rule's r_min and ratio. Past the limit on r, only their lower ends are known."""
        C = self.make(key)
        try:
            needed = sample_complexity(C, self.rule, self.target, self.rng, precision=precision)
        except OutOfReach:
            needed = Estimate(valid.MAX_R, valid.MAX_R, math.inf, exact=False)
        return needed, needed / self._unit(key)

    def ratio(self, key: Hashable) -> Estimate:
        """The ratio as far as the search needs it."""
        if key not in self.ratios:
            self.ratios[key] = self.measure(key, ROUGH)[1]
        return self.ratios[key]

    def _unit(self, key: Hashable) -> Estimate:
        if not self.by_ratio:
            return Estimate.exactly(1)
        if key not in self.units:
            self.units[key] = sample_complexity(self.make(key), "oracle", self.target, self.rng)
        return self.units[key]

    def _least_successful(self, keys: list[Key], ratio: float) -> Key:
        success: dict[Key, Estimate] = {}
        for keep, share in HEATS:
            for key in keys:
                if key not in success or success[key].kind == "simulated":
                    progress.report(f"the largest so far is {digits(ratio)}")
                    r = min(max(round(ratio * self._unit(key).value), 1), valid.MAX_R)
                    trials = max(int(share * self.trials), 32)
                    curve = success_curve(self.make(key), self.rule, 1 - self.target)
                    success[key] = curve.success(r, trials, self.rng, searching=True)
            best, *rest = sorted(keys, key=lambda key: success[key].value)[:keep]
            keys = [best, *(key for key in rest if success[key].low < success[best].high)]
            if len(keys) == 1:
                break
        return keys[0]
