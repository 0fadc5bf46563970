"""Models on which the Top-K rules are tried, beside the named families."""

from __future__ import annotations

import math

import numpy as np

from topk_lib import checks
from topk_lib.checks import Array
from topk_lib.model import families
from topk_lib.model.instances import TopK

SCORE_RANGE = 2.0  # under BTL, the best item then beats the worst 88% of the time
DISSENT = 0.1  # the share of a mixture's judges who hold the opposite order


def smooth_models(n: int, k: int, seed: checks.Seed = 0) -> dict[str, TopK]:
    """Three SST instances in which an item's lead over the next is spread over all opponents."""
    scores = np.linspace(0, SCORE_RANGE, checks.whole("n", n, 2, checks.MAX_ITEMS))
    return {
        "BTL": families.btl(scores, k),
        "Thurstone": families.thurstone(scores, k),
        "random SST": families.random_sst(n, k, seed),
    }


def five_models(n: int, seed: checks.Seed = 0) -> dict[str, Array]:
    """Matrices of the five kinds that Shah and Wainwright simulate, with parameters of our own.

    The rows are in order of their means. In one matrix, an item always beats the best quarter and
    always loses to the rest, which is not transitive.
    """
    models = {name: S.P for name, S in smooth_models(n, 1, seed).items()}
    plain, upset = models["BTL"], models["BTL"].copy()
    upset[-1, :-1] = np.arange(n - 1) < n // 4
    upset[:-1, -1] = 1 - upset[-1, :-1]
    order = np.argsort(-upset.mean(axis=1), kind="stable")
    return models | {
        "BTL with an outlier": upset[np.ix_(order, order)],
        "BTL mixture": (1 - DISSENT) * plain + DISSENT * plain.T,
    }


def counting_threshold(P: Array, k: int, constant: float) -> int:
    """The least r at which row k's mean leads the next by ``constant * sqrt(ln n / (n r))``."""
    n, means = len(P), np.sort(P.mean(axis=1))[::-1]
    k = checks.whole("k", k, 1, n - 1)
    lead = checks.between("the lead of row k", means[k - 1] - means[k], 0, 1, ends=False)
    return math.ceil(constant**2 * math.log(n) / (n * lead**2))
