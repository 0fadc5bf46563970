"""What a Domination rule is: a score for each coordinate, and a way to put the scores together."""

from __future__ import annotations

import inspect
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from topk_lib.valid import Array, Mask

Function = Callable[..., Any]  # of the totals x and y and their number of samples r
Threshold = Callable[[int, int, float], float]  # of r, n and alpha

ROUNDING = 1e-14  # a sum this small beside its terms is a tie, whatever order they were added in


class Setting(NamedTuple):
    """What a rule knows besides the totals."""

    r: int  # samples behind each total
    n: int  # coordinates
    alpha: float  # the failure probability that the rule may allow itself


@dataclass(frozen=True, eq=False)
class Rule:
    """Add up one ``score`` a coordinate, unless the largest reaches the ``threshold``."""

    name: str
    score: Function
    threshold: Threshold | None = None

    def statistic(self, x: Array, y: Array, setting: Setting, rng: Generator) -> Array:
        """Positive if X seems the better row. The coordinates are on the last axis."""
        scores = self.scores(x, y, setting, rng)
        if self.threshold is None:
            return total(scores)
        largest = largest_score(scores, rng)
        fires = abs(largest) >= self.threshold(*setting)
        return np.where(fires, largest, total(scores))

    def threshold_at(self, setting: Setting) -> float:
        """The size from which a score decides alone, which is infinite for a plain sum."""
        return self.threshold(*setting) if self.threshold else math.inf

    def scores(self, x: Array, y: Array, setting: Setting, rng: Generator | None) -> Array:
        """The evidence of each coordinate that X is the better row."""
        scores = call(self.score, x, y, setting, rng)
        advice = "one signed number for each coordinate, and leave the adding up to the rule"
        return _checked(scores, x.shape, f"the score of {self.name}", advice, setting)


@dataclass(frozen=True, eq=False)
class OwnRule:
    """A reader's ``function``, which makes the whole statistic from the two rows."""

    name: str
    function: Function

    def statistic(self, x: Array, y: Array, setting: Setting, rng: Generator) -> Array:
        """Positive if X seems the better row."""
        answer = call(self.function, x, y, setting, rng)
        advice = "one signed number for each trial: reduce over the coordinates with axis=-1"
        return _checked(answer, x.shape[:-1], f"the rule {self.name}", advice, setting)


RuleLike = str | Rule | Function  # what a caller may give as a rule


def additive(score: Function) -> Rule:
    """The rule that adds up ``score(x, y, r)`` over the coordinates, and follows the sign.

    The score gets arrays of totals, and treats each entry on its own. It is positive where X
    seems the better row. The success of such a rule is computed, unless the score takes ``rng``.

    >>> import topk_lib as tk
    >>> signs = tk.additive(lambda x, y, r: np.sign(x - y))
    >>> tk.decide([9, 4, 4], [1, 5, 5], r=10, rule=signs).tolist()
    1
    """
    if not callable(score):
        raise ValueError(f"additive needs a function score(x, y, r), not {score!r}")
    return Rule(name_of(score), score)


def largest_decides(threshold: Threshold) -> Callable[[Function], Rule]:
    """Like ``additive``, but the largest score decides alone if it reaches the threshold."""
    return lambda score: Rule(name_of(score), score, threshold)


def total(scores: Array) -> Array:
    """The sum over the coordinates, and zero where only rounding is left of it."""
    added = scores.sum(axis=-1)
    return np.where(abs(added) < ROUNDING * abs(scores).sum(axis=-1), 0.0, added)


def largest_score(scores: Array, rng: Generator) -> Array:
    """The score of largest absolute value, chosen uniformly among ties."""
    size = abs(scores).max(axis=-1, keepdims=True, initial=0)
    ups, downs = (scores == size).sum(axis=-1), (scores == -size).sum(axis=-1)
    up = rng.random(ups.shape) * (ups + downs) < ups
    return np.asarray(size[..., 0] * np.where(up, 1, -1))


def is_positive(statistic: Array, rng: Generator) -> Mask:
    """Whether each statistic is positive, by a fair coin where it is zero."""
    return np.where(statistic == 0, rng.random(statistic.shape) < 0.5, statistic > 0)


def call(function: Function, x: Array, y: Array, setting: Setting, rng: Generator | None) -> Any:
    """``function(x, y, r)``, given ``rng`` if it takes one, and ``n`` and ``alpha`` if it must."""
    parameters = inspect.signature(function).parameters
    extra: dict[str, Any] = {"rng": rng} if "rng" in parameters else {}
    for name, parameter in list(parameters.items())[3:]:
        if name in ("n", "alpha") and parameter.default is parameter.empty:
            extra[name] = getattr(setting, name)
    return function(x, y, setting.r, **extra)


def name_of(function: Function) -> str:
    """What to call a reader's function in tables and errors."""
    return str(getattr(function, "__name__", type(function).__name__))


def _checked(answer: Any, shape: tuple[int, ...], who: str, advice: str, setting: Setting) -> Array:
    numbers = np.asarray(answer)
    if numbers.dtype == bool:
        raise ValueError(f"{who} returned True or False: return a difference, such as x - y")
    if numbers.shape != shape or numbers.dtype.kind not in "iuf":
        raise ValueError(
            f"{who} gave {numbers.dtype} shaped {numbers.shape}, not numbers shaped {shape}. "
            f"It must return {advice}"
        )
    if np.isnan(numbers).any():
        raise ValueError(f"{who} returned NaN at r = {setting.r:,}")
    return numbers.astype(float, copy=False)
