"""The named instances of the book."""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import ArrayLike

from topk_lib import valid
from topk_lib.model.instances import Domination, HiddenSet, TopK
from topk_lib.valid import Array, Mask

HARD_SHARE = 0.37  # a hidden set of 0.37 sqrt(n) coordinates is the hardest to find
SCORE_RANGE = 2.0  # of everyday scores: under BTL, the best item beats the worst 88% of the time
DISSENT = 0.1  # the share of a mixture's judges who hold the opposite order


def sparse(n: int, s: int, p: float, q: float, base: float = 0.5) -> Domination:
    """``s`` coordinates at ``(p, q)``, and the other ``n - s`` at ``(base, base)``."""
    n = valid.whole("n", n, 1, valid.MAX_COORDINATES)
    s = valid.whole("s, the number of coordinates with a gap,", s, 1, n)
    return Domination([p, base], [q, base], repeats=[s, n - s])


def counting_gap(n: int, eps: float) -> Domination:
    """Two coordinates with a gap of ``eps`` around 1/2, hidden among fair ones."""
    valid.whole("n", n, 2, valid.MAX_COORDINATES)
    valid.between("eps", eps, 0, 1)
    return sparse(n, 2, 0.5 + eps / 2, 0.5 - eps / 2)


def max_failure(n: int, eps: float) -> Domination:
    """Every coordinate at ``(1/2, 1/2 - eps)``."""
    return sparse(n, n, 0.5, 0.5 - valid.between("eps", eps, 0, 0.5))


def planted(n: int, s: int, norm: float = 0.02, base: float = 0.5) -> Domination:
    """``s`` coordinates share one gap around ``base``, and the gaps have l2 norm ``norm``."""
    root = math.sqrt(valid.whole("s", s, 1, valid.MAX_COORDINATES))
    room = min(valid.between("base", base, 0, 1), 1 - base)
    shift = valid.between("norm", norm, 0, 2 * room * root) / (2 * root)
    return sparse(n, s, base + shift, base - shift, base)


def rare_event(n: int, eps: float, s: int = 1) -> Domination:
    """``s`` coordinates at ``(eps, 0)``, hidden among fair ones."""
    return sparse(n, s, valid.between("eps", eps, 0, 1), 0)


def scattered(n: int) -> Domination:
    """Rare events in about ``sqrt(n)`` coordinates, so rare that one round in 1,000 shows any."""
    s = hard_size(valid.whole("n", n, 1, valid.MAX_COORDINATES), 1)
    return rare_event(n, 0.001 / s, s)


def hard_size(n: int, share: float = HARD_SHARE) -> int:
    """The whole number nearest to ``share * sqrt(n)``, and at least 1."""
    return max(1, round(share * math.sqrt(n)))


def hard_distribution(n: int, eps: float, share: float = HARD_SHARE) -> HiddenSet:
    """Base rates ``R = 1/4 + i/(8n)``, of which a hidden few become ``R(1 ± eps)``."""
    n = valid.whole("n", n, 1, valid.MAX_LISTED)
    share = valid.between("share", share, 0, math.sqrt(n))
    base = 0.25 + np.arange(1, n + 1) / (8 * n)
    return HiddenSet(base, base * valid.between("eps", eps, 0, 1, ends=False), hard_size(n, share))


def hidden_planted(n: int, s: int | None = None, norm: float = 0.02) -> HiddenSet:
    """The planted family at base rate 1/2, with the ``s`` coordinates placed at random.

    By default ``s`` is ``hard_size(n) - 1``, and at least 1. At the target 3/4 the Bayes floor
    peaks about there.
    """
    n = valid.whole("n", n, 1, valid.MAX_COORDINATES)
    s = max(1, hard_size(n) - 1) if s is None else s
    return HiddenSet([0.5], [planted(n, s, norm).p[0] - 0.5], s, repeats=[n])


def suite(n: int) -> dict[str, Domination]:
    """Ten instances, from sparse to dense and from rare to even, on which rules are compared."""
    n = valid.whole("n", n, 2, valid.MAX_LISTED)
    opponents = np.linspace(-4, 4, n)
    return {
        "planted, one": planted(n, 1),
        "planted, 0.37√n": planted(n, hard_size(n)),
        "planted, all": planted(n, n),
        "one at (0.001, 0)": rare_event(n, 0.001),
        "one at (0.002, 0.001)": sparse(n, 1, 0.002, 0.001),
        "√n at (0.0012, 0.001)": sparse(n, hard_size(n, 1), 0.0012, 0.001),
        "n/2 at (0.0001, 0)": rare_event(n, 0.0001, n // 2),
        "all at (0.0011, 0.001)": sparse(n, n, 0.0011, 0.001),
        "gaps 0.004/√i": Domination(0.5 + 0.004 / np.sqrt(np.arange(1, n + 1)), np.full(n, 0.5)),
        "BTL rows 0.002 apart": Domination(
            _logistic(0.001 - opponents), _logistic(-0.001 - opponents)
        ),
    }


def top_k_gap(n: int, k: int, eps: float) -> TopK:
    """The better item of every pair wins with probability ``1/2 + eps``."""
    ranks = np.arange(valid.whole("n", n, 2, valid.MAX_ITEMS))
    return TopK(0.5 + valid.between("eps", eps, 0, 0.5) * np.sign(_differences(-ranks)), k)


def btl(scores: ArrayLike, k: int) -> TopK:
    """Bradley-Terry-Luce: the logistic function of the score difference. Scores are sorted."""
    return TopK(_logistic(_differences(scores)), k)


def thurstone(scores: ArrayLike, k: int) -> TopK:
    """Thurstone: the standard normal distribution function of the score difference."""
    return TopK(np.vectorize(math.erfc)(-_differences(scores) / math.sqrt(2)) / 2, k)


def random_sst(n: int, k: int, seed: valid.Seed = 0, spread: float = 0.5) -> TopK:
    """An SST matrix with no scores behind it, whose entries lie within ``spread`` of 1/2."""
    n = valid.whole("n", n, 2, valid.MAX_ITEMS)
    steps = np.triu(np.random.default_rng(seed).exponential(size=(n, n)), 1)
    # Each entry sums the steps to its left and below it, so it grows away from the diagonal.
    lead = np.sqrt(steps.cumsum(axis=1)[::-1].cumsum(axis=0)[::-1])
    lead *= valid.between("spread", spread, 0, 0.5) / lead.max()
    return TopK(np.clip(0.5 + lead - lead.T, 0, 1), k)


def embed(instance: Domination) -> TopK:
    """The Top-K instance whose two worst items have the rows p and q against the other ``n``."""
    n = valid.whole("n", instance.n, 1, valid.MAX_ITEMS - 2)
    P = np.full((n + 2, n + 2), 0.5)
    P[n:, :n] = instance.rows()
    P[:n, n:] = 1 - P[n:, :n].T
    return TopK(P, n + 1)


def rare_upset(n: int, k: int, eps: float) -> TopK:
    """Even games, but for a last item that never beats the top ``k`` and rarely beats the rest."""
    n = valid.whole("n", n, 3, valid.MAX_ITEMS)
    P = np.full((n, n), 0.5)
    P[-1, :-1] = valid.between("eps", eps, 0, 0.5) * (np.arange(n - 1) >= k)
    P[:-1, -1] = 1 - P[-1, :-1]
    return TopK(P, valid.whole("k", k, 1, n - 2))


def everyday(n: int, k: int, seed: valid.Seed = 0) -> dict[str, TopK]:
    """Three SST instances in which an item's lead over the next is spread over all opponents."""
    scores = np.linspace(0, SCORE_RANGE, valid.whole("n", n, 2, valid.MAX_ITEMS))
    return {
        "BTL": btl(scores, k),
        "Thurstone": thurstone(scores, k),
        "random SST": random_sst(n, k, seed),
    }


def five_models(n: int, seed: valid.Seed = 0) -> dict[str, Array]:
    """Matrices of the five kinds that Shah and Wainwright simulate, with parameters of our own.

    The rows are in order of their means. In one matrix, an item always beats the best quarter and
    always loses to the rest, which is not transitive.
    """
    models = {name: S.P for name, S in everyday(n, 1, seed).items()}
    plain, upset = models["BTL"], models["BTL"].copy()
    upset[-1, :-1] = np.arange(n - 1) < n // 4
    upset[:-1, -1] = 1 - upset[-1, :-1]
    order = np.argsort(-upset.mean(axis=1), kind="stable")
    return models | {
        "BTL with an outlier": upset[np.ix_(order, order)],
        "BTL mixture": (1 - DISSENT) * plain + DISSENT * plain.T,
    }


def top_k_suite(n: int) -> dict[str, TopK]:
    """Seven instances with ``n`` items, on which Top-K rules are compared.

    In the first four a lead is spread over all opponents. In the others it lies in one record, in
    one rare event, or in a few hidden columns.
    """
    n = valid.whole("n", n, 8, valid.MAX_ITEMS)
    k = n // 4
    return everyday(n, k) | {
        "two levels": btl(0.04 * (np.arange(n) < k), k),
        "gap": top_k_gap(n, k, 0.05),
        "rare upset": rare_upset(n, k, 0.001),
        "hidden set": embed(hard_distribution(n - 2, 1 / (6 * n)).draw()),
    }


def tournaments(n: int, k: int, seed: valid.Seed = 0) -> dict[str, Mask]:
    """Tables of who beats whom. In each, the first ``k`` items beat all the others."""
    n = valid.whole("n", n, 2, valid.MAX_ITEMS)
    top = np.arange(n) < valid.whole("k", k, 1, n - 1)
    ordered, one_side = ~np.tri(n, dtype=bool), top[:, None] == top
    upsets = {
        "in order": np.zeros((n, n), bool),
        "coin flips": np.random.default_rng(seed).random((n, n)) < 0.5,
        "all cycles": np.add.outer(np.arange(n), np.arange(n)) % 2 == 0,
    }
    upsets = {name: upset & ordered & one_side for name, upset in upsets.items()}
    return {name: ordered ^ (upset | upset.T) for name, upset in upsets.items()}


def _differences(scores: ArrayLike) -> Array:
    scores = valid.array("scores", scores)
    if scores.ndim != 1:
        raise ValueError("scores must be a list of numbers, one for each item")
    valid.whole("the number of scores", len(scores), 2, valid.MAX_ITEMS)
    valid.require("scores", scores, np.isfinite(scores), "a score must be finite")
    ordered = np.sort(scores)[::-1]
    return np.asarray(ordered[:, None] - ordered)


def _logistic(x: Array) -> Array:
    return np.asarray(np.exp(-np.logaddexp(0, -x)))
