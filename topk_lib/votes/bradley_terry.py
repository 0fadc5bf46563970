"""A Bradley–Terry fit. It orders the items that the verdicts leave open, and decides none."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from scipy.optimize import minimize
from scipy.special import chdtrc

from topk_lib.valid import Array, slabs
from topk_lib.votes.votes import Votes

# Each score has a normal prior, whose variance grows with the item's votes. So two wins in two
# games earn little, while a well-tried item is free to go where its votes put it.
LEAST_VARIANCE, VOTES_A_UNIT, MOST_VARIANCE = 0.4, 10, 16


class Fit:
    """The most probable ``scores`` θ, where i beats j with chance 1/(1 + exp(θj − θi))."""

    affordable = np.inf  # resamples, which cost little

    def __init__(self, votes: Votes) -> None:
        self.votes, self.met = votes, votes.met
        won, lost = votes.wins.sum(1), votes.wins.sum(0)
        self.variance = np.minimum(LEAST_VARIANCE + (won + lost) / VOTES_A_UNIT, MOST_VARIANCE)
        start, options = np.log((won + 1) / (lost + 1)), {"initial_trust_radius": len(won) ** 0.5}
        best = minimize(self._loss, start, (), "trust-ncg", True, self._curvature, options=options)
        self.scores: Array = best.x
        self.P = _chances(self.scores)

    def p_value(self) -> float:
        """Of Pearson's test of the model. Ties make it conservative."""
        expected, freedom = self.met * self.P, np.count_nonzero(self.met) // 2 - len(self.P) + 1
        squares = (self.votes.wins - expected) ** 2 / np.maximum(expected * self.P.T, 0.25)
        return float(chdtrc(freedom, squares.sum() / 2)) if freedom > 0 else 1.0

    def resample(self, count: int, rng: np.random.Generator) -> Iterator[Array]:
        """Batches of scores, refitted by one Newton step to win totals with fresh normal noise."""
        noise = (self.met - self.votes.ties) * self.P * self.P.T  # a tie adds none
        totals = np.diag(noise.sum(1) + 0.25) - noise  # and one more vote: no record is certain
        step = np.linalg.solve(self._curvature(self.scores), np.linalg.cholesky(totals))
        for batch in slabs(count, len(step)):
            yield self.scores + rng.standard_normal((batch.stop - batch.start, len(step))) @ step.T

    def _loss(self, scores: Array) -> tuple[float, Array]:
        """Minus the logarithm of the posterior, and its gradient."""
        P, wins, pull = _chances(scores), self.votes.wins, scores / self.variance
        upsets, loss = wins * P.T, scores @ pull / 2 - np.vdot(wins, np.log(P + 1e-300))
        return float(loss), pull + upsets.sum(0) - upsets.sum(1)

    def _curvature(self, scores: Array) -> Array:
        P = _chances(scores)
        weights = self.met * P * P.T
        return np.asarray(np.diag(weights.sum(1) + 1 / self.variance) - weights)


def _chances(scores: Array) -> Array:
    with np.errstate(over="ignore"):
        return np.asarray(1 / (1 + np.exp(scores - scores[:, None])))
