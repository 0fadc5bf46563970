"""``adaptive`` on the items that the verdicts leave open, on the votes and on resamples of them."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from topk_lib import valid
from topk_lib.rules.pairs import adaptive_lead
from topk_lib.valid import Array
from topk_lib.votes.bradley_terry import Fit
from topk_lib.votes.evidence import IN, UNDECIDED, Verdicts

WORK = 10**7  # cells of the matrix that the votes, or all resamples, may visit: a second or two
PANEL = 12  # the opponents in a resample, and the fewest for the votes themselves


class RoundRobin:
    """``scores`` for the undecided items: comparisons won less those lost, and then the ``fit``.

    ``top_k`` draws pivots, so its answer moves with the seed where comparisons form cycles. Here
    each is compared with all the others or, if they are many, with those nearest the boundary.
    """

    def __init__(self, fit: Fit, decided: Verdicts, k: int) -> None:
        self.open, self.places = decided == UNDECIDED, k - (decided == IN).sum()
        self.votes = replace(fit.votes, wins=fit.votes.wins * (self.open[:, None] | self.open))
        opponents = WORK // (self.open.sum() * len(decided))
        self.affordable = opponents // min(PANEL, self.open.sum())
        won = self._play(self.votes.wins[None], fit.scores, max(PANEL, opponents))[0]
        self.scores: Array = won * (np.ptp(fit.scores) + 1) + fit.scores

    def resample(self, count: int, rng: np.random.Generator) -> Iterator[Array]:
        """Batches of scores, from votes redrawn at rates just short of 0 and 1."""
        P = (self.votes.wins + 0.5) / (self.votes.met + 1)
        for batch in valid.slabs(count, P.size):
            yield self._play(
                self.votes.redraw(P, batch.stop - batch.start, rng), self.scores, PANEL
            )

    def _play(self, wins: Array, scores: Array, opponents: int) -> Array:
        """The results against so many ``opponents``, from where ``scores`` put the boundary."""
        ranked = np.flatnonzero(self.open)[np.argsort(-scores[self.open], kind="stable")]
        nearest = np.argsort(abs(np.arange(len(ranked)) + 0.5 - self.places), kind="stable")
        panel = np.isin(np.arange(len(scores)), ranked[nearest[:opponents]])
        i, j = np.nonzero(np.triu(np.outer(self.open, panel) | np.outer(panel, self.open), 1))
        signs = np.zeros(wins.shape, "i1")
        for part in valid.slabs(len(i), 8 * len(wins) * len(scores)):
            signs[:, i[part], j[part]] = np.sign(adaptive_lead(wins, i[part], j[part]))
        return np.asarray((signs - signs.swapaxes(1, 2))[..., panel].sum(2), float)
