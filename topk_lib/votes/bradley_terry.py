"""A Bradley–Terry fit. It orders the items that the verdicts leave open, and decides none."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from scipy.optimize import minimize
from scipy.special import chdtrc

from topk_lib.checks import Array
from topk_lib.votes.votes import Votes

# The scores have a normal prior, whose variance is learnt from them in a few rounds. So a short
# unbeaten record earns a score that is plausible in this field.
ROUNDS = 3
IMAGINARY_ITEMS = 2  # of variance 1, which steady the estimate in a small field
NEGLIGIBLE = 0.01  # a prior with no more than this share in any score needs no learning
BATCH = 250  # resamples held at a time


class Fit:
    """The most probable ``scores`` θ, where i beats j with chance 1/(1 + exp(θj − θi))."""

    affordable = np.inf  # resamples, which cost little

    def __init__(self, votes: Votes) -> None:
        self.votes, self.met = votes, votes.met
        start = np.log((votes.wins.sum(1) + 1) / (votes.wins.sum(0) + 1))
        self.variance, self.scores = 1.0, start - start.mean()
        self._maximise()
        for _ in range(ROUNDS):
            from_prior = 1 / (self.variance * self._curvature(self.scores).diagonal())
            if from_prior.max() < NEGLIGIBLE:
                break
            spread, settled = self.scores @ self.scores, (1 - from_prior).sum()
            self.variance = (spread + IMAGINARY_ITEMS) / (settled + IMAGINARY_ITEMS)
            self._maximise()

    def p_value(self) -> float:
        """Of Pearson's test of the model. Ties make it conservative."""
        P, freedom = chances(self.scores), np.count_nonzero(self.met) // 2 - len(self.met) + 1
        squares = (self.votes.wins - self.met * P) ** 2 / np.maximum(self.met * P * P.T, 0.25)
        return float(chdtrc(freedom, squares.sum() / 2)) if freedom > 0 else 1.0

    def resample(self, count: int, rng: np.random.Generator) -> Iterator[Array]:
        """Batches of scores, refitted by one Newton step to win totals with fresh normal noise."""
        P = chances(self.scores)
        noise = _laplacian((self.met - self.votes.ties) * P * P.T)  # a tie adds none
        noise += np.diag(1e-9 * (1 + noise.diagonal()))  # which makes it positive definite
        step = np.linalg.solve(self._curvature(self.scores), np.linalg.cholesky(noise))
        for done in range(0, count, BATCH):
            yield self.scores + rng.standard_normal((min(BATCH, count - done), len(P))) @ step.T

    def _maximise(self) -> None:
        options = {"initial_trust_radius": len(self.met) ** 0.5, "gtol": 1e-5}
        found = minimize(
            self._loss, self.scores, (), "trust-ncg", True, self._curvature, options=options
        )
        self.scores = found.x

    def _loss(self, scores: Array) -> tuple[float, Array]:
        """Minus the logarithm of the posterior, and its gradient."""
        P, wins, pull = chances(scores), self.votes.wins, scores / self.variance
        upsets = wins * P.T
        loss = scores @ pull / 2 - np.vdot(wins, np.log(P + 1e-300))
        return float(loss), pull + upsets.sum(0) - upsets.sum(1)

    def _curvature(self, scores: Array) -> Array:
        P = chances(scores)
        return _laplacian(self.met * P * P.T, 1 / self.variance)


def chances(scores: Array) -> Array:
    """The matrix P that these scores give."""
    with np.errstate(over="ignore"):
        return np.asarray(1 / (1 + np.exp(scores - scores[:, None])))


def _laplacian(weights: Array, extra: float = 0) -> Array:
    return np.asarray(np.diag(weights.sum(1) + extra) - weights)
