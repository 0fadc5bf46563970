"""``adaptive`` on the items that the verdicts leave open, on the data and on resamples of it."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from topk_lib import checks
from topk_lib.checks import Array, Indices, Mask
from topk_lib.draws import binomial
from topk_lib.rules import find_rule
from topk_lib.rules.pairs import adaptive_lead
from topk_lib.rules.selection import largest

WORK = 10**7  # cells of the matrix that a round robin, or all resamples, may visit: a few seconds
LEAST_PANEL = 16


class RoundRobin:
    """``scores`` for the ``contenders``, who compete for ``places``, with no random choice.

    ``top_k`` draws pivots, so its answer moves with the seed where comparisons form cycles. Here
    every contender is compared with every other, and ``standing``, in [0, 1), breaks ties.
    """

    def __init__(self, wins: Array, ties: Array, contenders: Indices, places: int) -> None:
        self.wins, self.ties, self.met = wins, ties, wins + wins.T
        self.contenders, self.places = contenders, places
        self.affordable = WORK // max(1, len(contenders) * len(wins))

    def scores(self, leads: Array) -> Array:
        """Wins minus losses among the contenders, plus a fraction from the pooled ``leads``."""
        rates = np.divide(self.wins, self.met, out=np.full_like(leads, 0.5), where=self.met > 0)
        scores = ((leads > 1e-9).sum(1) + rates.mean(1)) / len(leads)
        # Of very many contenders, only those nearest the boundary serve as opponents.
        ranked = self.contenders[np.argsort(-scores[self.contenders], kind="stable")]
        nearest = np.argsort(abs(np.arange(len(ranked)) + 0.5 - self.places), kind="stable")
        panel = ranked[nearest[: max(LEAST_PANEL, self.affordable)]]
        a, b = np.nonzero(self.contenders[:, None] != panel)
        i, j = self.contenders[a], panel[b]
        signs = np.sign(adaptive_lead(self.wins, i, j))
        return np.asarray(scores + np.bincount(i, signs, len(scores)))

    def resample(self, count: int, rng: Generator) -> Iterator[Mask]:
        """Batches of resamples, each marking the contenders that take the places."""
        for batch in checks.slabs(count, self.wins.size // 8):
            yield self._select(self._redraw(batch.stop - batch.start, rng), rng)

    def _redraw(self, count: int, rng: Generator) -> Array:
        """Draw the contenders' decisive votes afresh, at rates kept just short of 0 and 1."""
        wanted = np.isin(np.arange(len(self.wins)), self.contenders)
        i, j = np.nonzero(np.triu(wanted[:, None] | wanted, 1))
        tied, decisive = self.ties[i, j] / 2, (self.met - self.ties)[i, j].clip(0)
        rate, whole = (self.wins[i, j] - tied + 0.5) / (decisive + 1), decisive.round().clip(1)
        drawn = tied + binomial(whole, rate, rng, (count, len(i))) * (decisive / whole)
        wins = np.zeros((count, *self.wins.shape))
        wins[:, i, j], wins[:, j, i] = drawn, self.met[i, j] - drawn
        return wins

    def _select(self, wins: Array, rng: Generator) -> Mask:
        i, j = np.nonzero(self.contenders[:, None] != self.contenders)
        signs = np.sign(adaptive_lead(wins, self.contenders[i], self.contenders[j]))
        return largest(signs.reshape(len(wins), len(self.contenders), -1).sum(2), self.places, rng)
