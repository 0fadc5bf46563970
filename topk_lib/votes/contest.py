"""Put the verdicts, the top K and the shares together, so that they never disagree."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
from numpy.random import Generator

from topk_lib.checks import Array, Indices, Mask
from topk_lib.rules.selection import largest
from topk_lib.votes import evidence
from topk_lib.votes.evidence import IN, OUT, UNDECIDED
from topk_lib.votes.model_free import RoundRobin
from topk_lib.votes.votes import Votes

if TYPE_CHECKING:
    from topk_lib.votes.bradley_terry import Fit

RISK = 0.05  # of any wrong verdict: half for those that need only SST, half for a fit's
CLEAR = 2.5  # a lead of this many standard deviations vetoes a Bradley–Terry verdict against it
LEVEL = 1e-6  # scores this close are equal, up to the fit's rounding
RESAMPLES = (100, 1000)  # the fewest and the most by default


class Contest:
    """Verdicts that need only SST come first. The method fills the places that they leave open."""

    def __init__(self, votes: Votes, k: int, fit: Fit | None) -> None:
        self.wins, self.k, leads = votes.wins, k, evidence.pooled(votes.wins)
        self.above = evidence.proved_above(self.wins, leads, RISK / 2)
        self.proved = self.verdicts = evidence.verdicts(self.above, k)
        self.open = np.flatnonzero(self.proved == UNDECIDED)
        self.places = k - int(np.count_nonzero(self.proved == IN))
        self.method = fit or RoundRobin(self.wins, votes.ties, self.open, self.places)
        if isinstance(self.method, RoundRobin):
            self._sort(self.method.scores(leads) + self.proved * (len(leads) + 1))
        else:
            self._sort(self.method.scores)
            self._add_verdicts(self.method.above(RISK / 2), leads)

    def _sort(self, scores: Array) -> None:
        """Equal scores share a tier, within which items stay in the order of their names."""
        best_first = np.argsort(-scores)
        steps = -np.diff(scores[best_first]) > LEVEL
        self.tiers = np.append(0, steps.cumsum())[best_first.argsort()]
        self.top = np.lexsort((self.tiers, -self.proved)).argsort() < self.k
        self.order = np.lexsort((self.tiers, ~self.top))

    def _add_verdicts(self, above: Mask, leads: Array) -> None:
        """Take a fit's verdicts where the top K agrees and no clear lead crosses the boundary."""
        fitted = evidence.verdicts(above, self.k)
        clear = (leads > CLEAR) | (evidence.head_to_head(self.wins) > CLEAR) | self.above
        upsets = clear & np.outer(~self.top, self.top)
        agreed = (fitted == np.where(self.top, IN, OUT)) & ~upsets.any(0) & ~upsets.any(1)
        self.verdicts = np.where((self.proved == UNDECIDED) & agreed, fitted, self.proved)

    def level(self) -> Indices:
        """The items of the tier that the boundary cuts, if it cuts one."""
        tiers, top = self.tiers[self.open], self.top[self.open]
        return self.open[np.isin(tiers, np.intersect1d(tiers[top], tiers[~top]))]

    def default_resamples(self) -> int:
        if isinstance(self.method, RoundRobin):
            return int(np.clip(self.method.affordable, *RESAMPLES))
        return RESAMPLES[1]

    def shares(self, count: int, rng: Generator, *, progress: bool) -> Array:
        """Each item's share of resamples in the top K, averaged among items with equal records."""
        from tqdm import tqdm

        shares = self.top.astype(float)
        if 0 < self.places < len(self.open):
            shares[self.open] = 0
            with tqdm(None, "resampling", count, leave=False, delay=2, disable=not progress) as bar:
                for chosen in self._resample(count, rng):
                    shares[self.open] += chosen.sum(0) / count
                    bar.update(len(chosen))
        records = np.array([self.tiers, self.wins.sum(0) + self.wins.sum(1), self.proved])
        alike = np.unique(records, axis=1, return_inverse=True)[1].ravel()
        return np.asarray((np.bincount(alike, shares) / np.bincount(alike))[alike])

    def _resample(self, count: int, rng: Generator) -> Iterator[Mask]:
        if isinstance(self.method, RoundRobin):
            return self.method.resample(count, rng)
        batches = self.method.resample(count, rng)
        return (largest(scores[:, self.open], self.places, rng) for scores in batches)
