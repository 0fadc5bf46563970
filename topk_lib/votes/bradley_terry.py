"""A regularised Bradley–Terry fit, for schedules too thin for a model-free rule."""

from __future__ import annotations

from collections.abc import Iterator
from statistics import NormalDist

import choix
import numpy as np
from scipy.optimize import minimize
from scipy.special import chdtrc, expit, log_expit

from topk_lib.checks import Array, Mask
from topk_lib.votes.evidence import standardise

# Every item is given this many wins, and as many losses, against one imaginary opponent.
PRIOR_VOTES = 1.0


class Fit:
    """The ``scores`` θ, with P(i beats j) = 1/(1 + exp(θj − θi)), of a connected schedule."""

    def __init__(self, wins: Array, ties: Array) -> None:
        self.wins, self.met, self.scores = wins, wins + wins.T, fit_scores(wins)
        self.chances = expit(_gaps(self.scores))
        self.surplus, per_vote = wins - self.met * self.chances, self.chances * self.chances.T
        self.hessian = _laplacian(self.met * per_vote)
        self.variances = (self.met - ties) * per_vote  # of each pair's wins: a tie adds no noise
        self.freedom = np.count_nonzero(self.met) // 2 - (len(wins) - 1)
        floor = 1e-12 * self.met.sum(1)  # keeps the matrices positive definite under rounding
        self.prior = np.diag(2 * PRIOR_VOTES * expit(self.scores) * expit(-self.scores) + floor)
        self.noise = _laplacian(self.variances) + self.prior

    def above(self, risk: float) -> Mask:
        """Whether i is above j, by Wald intervals on all score differences at once.

        The prior must lend no confidence: the curvature is that of the votes alone, and a lead
        must hold both in the fit and after a Newton step that takes the prior out.
        """
        n = len(self.wins)
        inverse = np.linalg.inv(self.hessian + self.hessian.trace() / n**2)
        covariance = inverse @ self.noise @ inverse
        variance = np.add.outer(covariance.diagonal(), covariance.diagonal()) - 2 * covariance
        lead = np.minimum(_gaps(self.scores), _gaps(self.scores + inverse @ self.surplus.sum(1)))
        dispersion = self._pearson(self.variances) / self.freedom if self.freedom else 1
        z = standardise(lead, variance * max(1, dispersion))  # a bad fit widens the intervals
        return z > -NormalDist().inv_cdf(risk / (n * (n - 1)))

    def p_value(self) -> float:
        """Of Pearson's test of the model. Ties make it conservative."""
        return float(chdtrc(self.freedom, self._pearson(-self.hessian))) if self.freedom else 1.0

    def _pearson(self, variances: Array) -> float:
        return float((self.surplus**2 / np.maximum(variances, 0.25)).sum() / 2)

    def resample(self, count: int, rng: np.random.Generator) -> Iterator[Array]:
        """Batches of scores, refitted by one Newton step to win totals with fresh normal noise."""
        step = np.linalg.solve(self.hessian + self.prior, np.linalg.cholesky(self.noise))
        for done in range(0, count, 250):
            yield self.scores + rng.standard_normal((min(250, count - done), len(step))) @ step.T


def fit_scores(wins: Array) -> Array:
    """The most likely scores, with the imaginary opponent at 0."""
    padded = np.pad(wins, (0, 1), constant_values=PRIOR_VOTES)
    padded[-1, -1] = 0
    try:
        with np.errstate(all="ignore"):
            scores = choix.ilsr_pairwise_dense(padded, max_iter=40, tol=1e-7 * len(wins))
    except (RuntimeError, ValueError):  # it crawls, or overflows, when long records are one-sided
        scores = _trust_region(padded)
    return np.asarray(scores[:-1] - scores[-1])


def _trust_region(wins: Array) -> Array:
    def loss(scores: Array) -> tuple[float, Array]:
        upsets = wins * expit(-_gaps(scores))
        return -(wins * log_expit(_gaps(scores))).sum(), upsets.sum(0) - upsets.sum(1)

    def hessian(scores: Array) -> Array:
        chances = expit(_gaps(scores))
        return _laplacian((wins + wins.T) * chances * chances.T) + 1 / len(wins)

    start, options = np.zeros(len(wins)), {"gtol": 1e-8, "maxiter": 200}
    return np.asarray(minimize(loss, start, (), "trust-exact", True, hessian, options=options).x)


def _gaps(scores: Array) -> Array:
    return np.subtract.outer(scores, scores)


def _laplacian(weights: Array) -> Array:
    return np.asarray(np.diag(weights.sum(1)) - weights)
