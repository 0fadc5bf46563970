"""The bounds on r_min that the book proves, with the book's own constants."""

from __future__ import annotations

import math
from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike

from topk_lib import valid
from topk_lib.model.families import hard_size
from topk_lib.model.information import information
from topk_lib.model.instances import Domination, HiddenSet, TopK
from topk_lib.valid import Array, error_rate

#: The most that an idle coordinate's score can have as its mean square.
QUIET = {"untied": 32, "adaptive": 36**2}
#: The least that a score can be, as a multiple of S^2 / N.
LOUD = {"untied": math.sqrt(8), "adaptive": 0.8}


def fano(instance: Domination | TopK, target: float = 0.75) -> float:
    """No rule succeeds with fewer samples than this."""
    return _over(_bits_needed(error_rate(target)), information(instance))


def oracle(instance: Domination, target: float = 0.75) -> float:
    """Enough samples for the oracle."""
    _coordinates(instance)
    return _enough(-math.log2(2 * error_rate(target)), information(instance))


def sandwich(instance: Domination, delta: float) -> tuple[float, float]:
    """The least and the most information, if no probability is within ``delta`` of 0 or 1."""
    valid.between("delta", delta, 0, 0.5)
    square = instance.norm(2) ** 2
    return square / (2 * math.log(2)), _over(square, 2 * delta * (1 - delta))


def well_behaved(instance: Domination, delta: float, target: float = 0.75) -> tuple[float, float]:
    """A floor and a ceiling on the oracle's r_min, for an instance as in ``sandwich``."""
    least, most = sandwich(instance, delta)
    alpha = error_rate(target)
    return _over(_bits_needed(alpha), most), _enough(-math.log2(2 * alpha), least)


def count(instance: Domination, target: float = 0.75) -> float:
    """Enough samples for ``count``."""
    cost = _coordinates(instance) * math.log(1 / error_rate(target))
    return _enough(cost, instance.norm(1) ** 2)


def maximum(instance: Domination, target: float = 0.75) -> float:
    """Enough samples for ``max``."""
    logarithm = math.log((_coordinates(instance) + 1) / error_rate(target))
    return _enough(4 * logarithm, instance.norm(math.inf) ** 2)


def maximum_l2(instance: Domination, target: float = 0.75) -> float:
    """Enough samples for ``max``, however the gaps are shared among the coordinates."""
    n = _coordinates(instance)
    return _enough(4 * n * math.log((n + 1) / error_rate(target)), instance.norm(2) ** 2)


def better_of_two(instance: Domination, target: float = 0.75) -> float:
    """Enough samples for at least one of ``count`` and ``max``."""
    n, alpha = _coordinates(instance), error_rate(target)
    cost = 2 * math.sqrt(n * math.log(1 / alpha) * math.log((n + 1) / alpha))
    return _enough(cost, instance.norm(2) ** 2)


def count_on_two(n: int, eps: float, target: float = 0.75) -> float:
    """``count`` needs this many samples or more on ``families.counting_gap(n, eps)``."""
    return _over(math.pi * (1 - 2 * error_rate(target)) ** 2 * (n - 2), 16 * eps**2)


def max_on_flat(n: int, eps: float, target: float = 0.75) -> float:
    """``max`` needs this many samples or more on ``families.max_failure(n, eps)``."""
    valid.between("eps", eps, 0, 0.25)
    return _over((1 - 2 * error_rate(target)) ** 2, 8 * eps**2 * math.log(2 * n))


def count_on_gap(n: int, eps: float, target: float = 0.75) -> float:
    """``count`` needs this many games or more on ``families.top_k_gap(n, k, eps)``."""
    return _over((1 - 2 * error_rate(target)) ** 2 * (1 - 4 * eps**2) * (n - 2), 16 * eps**2)


def majority_on_gap(n: int, eps: float, target: float = 0.75) -> float:
    """Enough games for ``majority`` on ``families.top_k_gap(n, k, eps)``."""
    return _enough(math.log(n**2 / (2 * error_rate(target))), 2 * eps**2)


def best_on_gap(eps: float, target: float = 0.75) -> float:
    """Enough games for the best rule on ``families.top_k_gap(n, k, eps)``, whatever n and k are.

    >>> best_on_gap(0.1)
    167
    """
    return _enough(math.log(12 + 4 / error_rate(target)), 2 * eps**2)


def counting_threshold(P: Array, k: int, constant: float) -> int:
    """The least r at which row k's mean leads the next by ``constant * sqrt(ln n / (n r))``."""
    n, means = len(P), sorted(P.mean(axis=1), reverse=True)
    k = valid.whole("k", k, 1, n - 1)
    lead = valid.between("the lead of row k", means[k - 1] - means[k], 0, 1, ends=False)
    return math.ceil(constant**2 * math.log(n) / (n * lead**2))


def counting_error(n: int, constant: float) -> float:
    """The most that ``count`` errs on ``n`` items, with the games of ``counting_threshold``."""
    return float(n ** (2 - constant**2) / 4)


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
    odds = _odds(target)
    cost = math.sqrt(2.5 * odds * _coordinates(instance) + 72 * odds**3)
    return 3 + _enough(cost, instance.norm(2) ** 2)


def cube_moments(r: int, gap: float) -> tuple[float, float]:
    """The least mean and the most variance of the score of ``cubes``, in one coordinate."""
    a = valid.whole("r", r, 3, valid.MAX_R) - 2 / 3
    m, unit = gap * math.sqrt((r - 1) * (r - 2) / a), a * math.sqrt(r)
    return unit * (3 * m + m**3), unit**2 * (15 + 36 * m**2 + 9 * m**4)


def oracle_on_rare(eps: float, target: float = 0.75) -> float:
    """Enough samples for the oracle on ``families.rare_event(n, eps)``."""
    return _enough(-math.log(2 * error_rate(target)), eps)


def unscaled_on_rare(eps: float, target: float = 0.75) -> float:
    """``count``, ``max``, ``combined`` and ``cubes`` need this many or more there, if n >= 2."""
    valid.between("eps", eps, 0, 0.5)
    return _over((1 - 2 * error_rate(target)) ** 2, 32 * eps**2)


def vote_bias(coordinate: Domination, m: int) -> float:
    """The least mean of a single coordinate's vote, on a block of ``m`` samples."""
    return -math.expm1(-m * information(coordinate) * math.log(2))


def blocks(instance: Domination, target: float = 0.75) -> float:
    """Enough samples for ``blocks``, however close to 0 or 1 the probabilities are."""
    n = _coordinates(instance)
    return block_count(n, error_rate(target)) * _enough(0.8 * math.sqrt(n), information(instance))


def blocks_ratio(n: int, target: float = 0.75) -> float:
    """The most that the competitive ratio of ``blocks`` can be, with ``n`` coordinates."""
    valid.between("n", n, 1, valid.MAX_COORDINATES)  # not only whole: it is drawn as a curve
    alpha = error_rate(target)
    return block_count(n, alpha) * (1 + 0.8 * math.sqrt(n) / _bits_needed(alpha))


def block_count(n: int, alpha: float) -> int:
    """How many blocks the rule ``blocks`` cuts its samples into."""
    return math.ceil(18 * math.log(2 * n / alpha))


def quiet_and_loud(instance: Domination, v: float, c: float, target: float = 0.75) -> float:
    """Enough samples for a sum of scores that are quiet and loud, with these two constants.

    An idle coordinate's score has a mean square of at most ``v``. Every score is at least
    ``c S^2 / N`` in size, for a difference S among N untied samples.
    """
    cost = _quiet_and_loud_cost(_coordinates(instance), v, c, target)
    return _enough(cost, information(instance))


def untied(instance: Domination, target: float = 0.75) -> float:
    """Enough samples for ``untied``, however close to 0 or 1 the probabilities are.

    >>> untied(Domination([0.5, 0.5], [0, 0.5], repeats=[1, 99]))
    94
    """
    return quiet_and_loud(instance, QUIET["untied"], LOUD["untied"], target)


def untied_ratio(n: int, target: float = 0.75) -> float:
    """The most that the competitive ratio of ``untied`` can be, with ``n`` coordinates."""
    cost = _quiet_and_loud_cost(n, QUIET["untied"], LOUD["untied"], target)
    return 1 + cost / _bits_needed(error_rate(target))


def adaptive(instance: Domination, target: float = 0.75) -> float:
    """Enough samples for ``adaptive``, however close to 0 or 1 the probabilities are."""
    return quiet_and_loud(instance, QUIET["adaptive"], LOUD["adaptive"], target)


def selection(n: int) -> float:
    """The most comparisons that the selection makes on average, in any tournament of ``n``."""
    return 4 * n


def top_k_block_count(n: int, target: float = 0.75) -> int:
    """How many blocks ``blocks`` uses in Top-K, where each decision may fail n^2 times less."""
    return block_count(n, error_rate(target) / n**2)


def top_k(instance: TopK, target: float = 0.75) -> float:
    """Enough games a pair for selection with ``blocks``, on any SST instance."""
    size = _enough(0.8 * math.sqrt(instance.n), information(instance))
    return top_k_block_count(instance.n, target) * size


def top_k_ratio(n: int, target: float = 0.75) -> float:
    """The most that its competitive ratio can be, with ``n`` items."""
    return top_k_block_count(n, target) * (
        1 + 0.8 * math.sqrt(n) / _bits_needed(error_rate(target))
    )


def blocks_on_gap(n: int, eps: float, target: float = 0.75) -> float:
    """Enough games for selection with ``blocks`` on ``families.top_k_gap(n, k, eps)``."""
    return top_k_block_count(n, target) * _enough(math.log(3), 2 * eps**2)


def oracle_on_hard(n: int, eps: float) -> float:
    """Enough samples for the oracle on each instance of ``families.hard_distribution(n, eps)``."""
    valid.between("eps", eps, 0, n**-0.5)
    return _over(6, hard_size(n) * eps**2)


def any_rule_on_hard(eps: float) -> float:
    """Every rule needs more samples than this on one of those instances, or on its embedding."""
    return _over(1, 2 * eps**2)


def tailored(n: int) -> float:
    """Enough games for the Top-K rule built for an embedded instance, at ``eps = 1 / n**2``."""
    return _enough(10 * valid.whole("n", n, 6, valid.MAX_ITEMS) ** 4, hard_size(n))


def hidden_set(hidden: HiddenSet, target: float = 0.75) -> float:
    """No rule succeeds on every instance of a hidden set with fewer samples than this."""
    needed = math.log1p((1 - 2 * error_rate(target)) ** 2)
    rate, overlap = _chi_square_terms(hidden)
    return _over(math.log1p(needed / overlap), rate)


def hidden_set_success(hidden: HiddenSet, r: int) -> float:
    """No rule has a higher average success on a hidden set with ``r`` samples."""
    rate, overlap = _chi_square_terms(hidden)
    # Both exponents are capped only where the bound has already reached 1.
    excess = math.expm1(min(valid.whole("r", r, 0, valid.MAX_R) * rate, 700))
    return min(1.0, (1 + math.sqrt(math.expm1(min(overlap * excess, 1)))) / 2)


def normal_ratio(slope: ArrayLike, strength: ArrayLike, target: float = 0.75) -> Array:
    """R(lambda, mu): the ratio over sqrt(n) of a sum of sinh(slope z), in the normal model.

    It is an approximation for planted coordinates of this strength, and not a bound.
    """
    kappa = NormalDist().inv_cdf(1 - error_rate(target))
    noise, signal = np.sqrt(np.sinh(np.square(slope))), np.sinh(np.multiply(slope, strength))
    return np.asarray(np.square(strength) * noise / (kappa * signal))[()]


def _chi_square_terms(hidden: HiddenSet) -> tuple[float, float]:
    """The most that a sample pair adds to a log second moment, and two sets' mean overlap."""
    if not isinstance(hidden, HiddenSet):
        raise ValueError(f"this bound is for a HiddenSet, not {type(hidden).__name__}")
    return float(hidden.strength.max()), hidden.size**2 / hidden.n


def _quiet_and_loud_cost(n: int, v: float, c: float, target: float) -> float:
    """The bits of information that suffice."""
    valid.whole("n", n, 1, valid.MAX_COORDINATES)
    valid.between("v", v, 0, math.inf, ends=False)
    valid.between("c", c, 0, math.inf, ends=False)
    return math.sqrt(_odds(target) * v * n) / c + 4 * _odds(target)


def _odds(target: float) -> float:
    """The odds omega of success against failure."""
    return 1 / error_rate(target) - 1


def _bits_needed(alpha: float) -> float:
    """One minus the binary entropy of ``alpha``."""
    return 1 + alpha * math.log2(alpha) + (1 - alpha) * math.log2(1 - alpha)


def _coordinates(instance: Domination) -> int:
    if not isinstance(instance, Domination):
        raise ValueError(f"this bound is for a Domination instance, not {type(instance).__name__}")
    return instance.n


def _over(cost: float, signal: float) -> float:
    return cost / signal if signal else math.inf


def _enough(cost: float, signal: float) -> float:
    bound = _over(cost, signal)
    return math.ceil(bound) if math.isfinite(bound) else bound
