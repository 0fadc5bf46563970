"""Experiments on votes: simulate some, test SST, and see how many a rule needs."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

from topk_lib.draws import binomial
from topk_lib.measure.estimate import Estimate
from topk_lib.measure.tournaments import draw_wins
from topk_lib.rules.rule import RuleLike
from topk_lib.rules.top_k import top_k
from topk_lib.valid import Array, Seed
from topk_lib.votes.bradley_terry import Fit
from topk_lib.votes.votes import Votes


def draw_votes(P: Array, games: ArrayLike, seed: Seed, *, ties: float = 0) -> Votes:
    """Simulated votes on items named "0", "1", …, where i sits left of j ``games[i, j]`` times.

    There its mean score is ``P[i, j]``, and between equals a share ``ties`` of the votes is tied.
    """
    rng, tie = np.random.default_rng(seed), ties * 2 * np.minimum(P, 1 - P)
    met = np.asarray(games) * (1 - np.eye(len(P)))
    tied = binomial(met, tie, rng).astype(float)
    won = binomial(met - tied, np.clip((P - tie / 2) / (1 - tie), 0, 1), rng).astype(float)
    return Votes.from_left([str(at) for at in range(len(P))], won, tied, met - tied - won)


def proportion(events: Iterable[object]) -> Estimate:
    """The share of the events that are true, with Wilson's interval."""
    happened = [bool(event) for event in events]
    test = stats.binomtest(sum(happened), len(happened))
    low, high = test.proportion_ci(method="wilson")
    return Estimate(test.statistic, float(low), float(high), exact=False)


def complete_block(votes: Votes, least: float, most_items: int = 40) -> Votes:
    """Items of which every pair has ``least`` votes, found by dropping the least linked in turn."""
    met, kept = votes.met, np.arange(len(votes.names))
    links, totals = (met >= least).sum(1), met.sum(1)
    while links[kept].min() < len(kept) - 1 or len(kept) > most_items:
        dropped = kept[np.lexsort((totals[kept], links[kept]))[0]]
        kept, links = kept[kept != dropped], links - (met[dropped] >= least)
        totals -= met[dropped]
    return votes.among(kept)


class TwoWayLeads(NamedTuple):
    """The ``leads`` of all pairs, largest first, and a row of ``noise`` for each redraw.

    A lead above the ``limit`` refutes SST at the 5% level, in the normal approximation.
    """

    leads: Array
    noise: Array
    limit: float


def two_way_leads(block: Votes, redraws: int, seed: Seed) -> TwoWayLeads:
    """For each pair, the standard errors by which each item outdoes the other against someone.

    It is the smaller of the two items' best leads, which under SST is only noise. The complete
    ``block`` is redrawn from its Bradley–Terry fit, which is SST.
    """
    met, n, rng = block.met, len(block.names), np.random.default_rng(seed)
    variance = (met - block.ties + 1) / 4 / (met + np.eye(n)) ** 2 * (met > 0)
    errors = np.sqrt(variance[:, None] + variance + 1e-300)

    def leads(wins: Array) -> Array:
        rates = (wins + np.eye(n) / 2) / (met + np.eye(n))
        best = ((rates[:, None] - rates) / errors).max(axis=2)
        return np.sort(np.minimum(best, best.T)[np.triu_indices(n, 1)])[::-1]

    noise = [leads(wins) for wins in block.redraw(Fit(block).P, redraws, rng)]
    limit = stats.norm.isf(0.05 / (n * (n - 1) / 2 * (n - 1)))  # over all pairs and opponents
    return TwoWayLeads(leads(block.wins), np.array(noise), float(limit))


def recovery(
    block: Votes, top: list[str], rule: RuleLike, r: int, trials: int, seed: Seed
) -> Estimate:
    """How often the rule returns exactly ``top``, from r votes a pair at the block's rates."""
    rng, wanted = np.random.default_rng(seed), sorted(map(block.names.index, top))
    draws = draw_wins(block.rates, r, trials, rng)
    return proportion(top_k(wins, len(top), rule, rng).items.tolist() == wanted for wins in draws)
