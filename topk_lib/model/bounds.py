"""The bounds on r_min that the book proves, with the book's own constants."""

from __future__ import annotations

import math

from topk_lib import checks
from topk_lib.checks import error_rate
from topk_lib.model.information import information
from topk_lib.model.instances import Domination, HiddenSet, TopK


def fano(instance: Domination | TopK, target: float = 0.75) -> float:
    """No rule succeeds with fewer samples than this."""
    alpha = error_rate(target)
    needed = 1 + alpha * math.log2(alpha) + target * math.log2(target)
    return _over(needed, information(instance))


def count(instance: Domination, target: float = 0.75) -> float:
    """Enough samples for ``count``."""
    cost = _coordinates(instance) * math.log(1 / error_rate(target))
    return _enough(cost, instance.norm(1) ** 2)


def maximum(instance: Domination, target: float = 0.75) -> float:
    """Enough samples for ``max``."""
    logarithm = math.log((_coordinates(instance) + 1) / error_rate(target))
    return _enough(4 * logarithm, instance.norm(math.inf) ** 2)


def combined(instance: Domination, target: float = 0.75) -> float:
    """Enough samples for ``combined``."""
    n, alpha = _coordinates(instance), error_rate(target)
    cost = 2 * math.sqrt(n * math.log(2 * n / alpha) * math.log(2 / alpha))
    return _enough(cost, instance.norm(2) ** 2)


def cubes(instance: Domination, target: float = 0.75) -> float:
    """Enough samples for ``cubes``.

    >>> cubes(Domination([0.75, 0.5], [0.25, 0.5], repeats=[1, 99]))
    211
    """
    odds = 1 / error_rate(target) - 1
    cost = math.sqrt(2.5 * odds * _coordinates(instance) + 72 * odds**3)
    return 3 + _enough(cost, instance.norm(2) ** 2)


def blocks(instance: Domination, target: float = 0.75) -> float:
    """Enough samples for ``blocks``, however close to 0 or 1 the probabilities are."""
    n = _coordinates(instance)
    return block_count(n, error_rate(target)) * _enough(0.8 * math.sqrt(n), information(instance))


def block_count(n: int, alpha: float) -> int:
    """How many blocks the rule ``blocks`` cuts its samples into."""
    return math.ceil(18 * math.log(2 * n / alpha))


def hidden_set(hidden: HiddenSet, target: float = 0.75) -> float:
    """No rule succeeds on every instance of a hidden set with fewer samples than this."""
    needed = math.log1p((1 - 2 * error_rate(target)) ** 2)
    rate, overlap = _chi_square_terms(hidden)
    return _over(math.log1p(needed / overlap), rate)


def hidden_set_success(hidden: HiddenSet, r: int) -> float:
    """No rule has a higher average success on a hidden set with ``r`` samples."""
    rate, overlap = _chi_square_terms(hidden)
    # Both exponents are capped only where the bound has already reached 1.
    excess = math.expm1(min(checks.whole("r", r, 0, checks.MAX_R) * rate, 700))
    return min(1.0, (1 + math.sqrt(math.expm1(min(overlap * excess, 1)))) / 2)


def _chi_square_terms(hidden: HiddenSet) -> tuple[float, float]:
    """The most that a sample pair adds to a log second moment, and two sets' mean overlap."""
    if not isinstance(hidden, HiddenSet):
        raise ValueError(f"this bound is for a HiddenSet, not {type(hidden).__name__}")
    return float(hidden.strength.max()), hidden.size**2 / hidden.n


def _coordinates(instance: Domination) -> int:
    if not isinstance(instance, Domination):
        raise ValueError(f"this bound is for a Domination instance, not {type(instance).__name__}")
    return instance.n


def _over(cost: float, signal: float) -> float:
    return cost / signal if signal else math.inf


def _enough(cost: float, signal: float) -> float:
    bound = _over(cost, signal)
    return math.ceil(bound) if math.isfinite(bound) else bound
