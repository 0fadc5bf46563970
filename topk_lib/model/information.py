"""How much one round of samples says about the answer."""

from __future__ import annotations

import numpy as np

from topk_lib.model.instances import Domination, HiddenSet, Instance, TopK
from topk_lib.valid import Array

# Stands for an infinite weight: one telling sample outweighs whatever the others can show.
DECISIVE = 1000.0
ORACLE_BITS = 0.33  # about r I at the oracle's r_min, for small gaps and the target 3/4


def information(instance: Instance) -> float:
    """The information I(p, q) in bits: the sum over coordinates of what one sample of each tells.

    For a Top-K instance, p and q are the two rows at the boundary. For a hidden set they are
    those of its hardest instance.

    >>> round(information(Domination([0.7], [0.4])), 6)
    0.12733
    """
    if isinstance(instance, TopK):
        instance = instance.boundary
    if isinstance(instance, HiddenSet):
        instance = instance.hardest
    if not isinstance(instance, Domination):
        raise ValueError(f"expected a Domination or TopK instance, not {type(instance).__name__}")
    return float(instance.repeats @ coordinate_information(instance.p, instance.q))


def coordinate_information(p: Array, q: Array) -> Array:
    """Each coordinate's term of I(p, q), to full relative precision however small the gap."""
    against = q * (1 - p)
    differ = p * (1 - q) + against
    with np.errstate(divide="ignore", invalid="ignore"):
        bias, wrong = (p - q) / differ, against / differ
        small = bias * np.arctanh(bias) + np.log1p(-(bias**2)) / 2
        large = np.log(2) + wrong * np.log(wrong) + (1 - wrong) * np.log1p(-wrong)
    nats = np.select([p == q, against == 0, bias < 0.5], [0, np.log(2), small], large)
    return np.asarray(differ * nats / np.log(2))


def weights(p: Array, q: Array) -> Array:
    """The oracle's weights, logit p - logit q: the log-likelihood ratio of a unit difference."""
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        weight = np.log1p((p - q) / (q * (1 - p)))
    return np.where(p == q, 0.0, np.minimum(weight, DECISIVE))
