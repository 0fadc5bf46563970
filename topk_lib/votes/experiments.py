"""The paper's questions, put to real votes: does SST hold, and how many votes does a rule need?"""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from topk_lib import checks
from topk_lib.checks import Array, Mask
from topk_lib.draws import binomial
from topk_lib.measure.estimate import Z95, Estimate
from topk_lib.measure.tournaments import draw_wins
from topk_lib.rules.top_k import choose, find_top_k_rule, pair_setting
from topk_lib.votes.evidence import standardise
from topk_lib.votes.votes import Votes


def complete_block(votes: Votes, least: float, most_items: int) -> Votes:
    """Items of which every pair has ``least`` votes, found by dropping the least linked in turn."""
    met, kept = votes.wins + votes.wins.T, np.arange(len(votes.names))
    links, totals = (met >= least).sum(1), met.sum(1)
    while links[kept].min() < len(kept) - 1 or len(kept) > most_items:
        dropped = kept[np.lexsort((totals[kept], links[kept]))[0]]
        kept, links = kept[kept != dropped], links - (met[dropped] >= least)
        totals -= met[dropped]
    return votes.among(kept)


def win_rates(votes: Votes) -> Array:
    """The observed P, with 1/2 for items that never met."""
    met = votes.wins + votes.wins.T
    return np.asarray(np.divide(votes.wins, met, out=np.full_like(met, 0.5), where=met > 0))


def redraw(votes: Votes, P: Array, rng: np.random.Generator) -> Votes:
    """Simulated votes with the same schedule and ties, at the rates P as far as ties allow."""
    met = votes.wins + votes.wins.T
    decisive = np.triu(met - votes.ties).round().astype(int)
    won = binomial(decisive, np.clip((P * met - votes.ties / 2) / decisive.clip(1), 0, 1), rng)
    return Votes(votes.names, won + (decisive - won).T + votes.ties / 2, votes.ties)


def two_way_leads(block: Votes) -> Array:
    """For each pair, the standard errors by which each item outdoes the other against someone.

    It is the smaller of the two items' best leads, which under SST is only noise. Largest first.
    """
    met, rates = block.wins + block.wins.T, win_rates(block)
    variance = (met - block.ties + 1) / 4 / met.clip(1) ** 2 * (met > 0)
    best = standardise(rates[:, None] - rates, variance[:, None] + variance).max(axis=2)
    return np.sort(np.minimum(best, best.T)[np.triu_indices(len(met), 1)])[::-1]


def recovery(P: Array, top: Mask, rule: str, r: int, trials: int, seed: checks.Seed) -> Estimate:
    """How often the rule returns exactly ``top`` from r votes a pair."""
    rng, method, k = np.random.default_rng(seed), find_top_k_rule(rule), int(top.sum())
    setting, right = pair_setting(method, r, len(P), 0.25), 0
    for batch in checks.slabs(trials, P.size):
        wins = draw_wins(P, r, batch.stop - batch.start, rng)
        right += int((choose(wins, k, method, setting, rng)[0] == top).all(axis=1).sum())
    return proportion(right, trials)


def proportion(right: int, trials: int) -> Estimate:
    """A simulated proportion, with Wilson's interval."""
    reach = Z95 * math.sqrt(right * (1 - right / trials) + Z95**2 / 4)
    low, high = ((right + Z95**2 / 2 + side) / (trials + Z95**2) for side in (-reach, reach))
    return Estimate(right / trials, max(low, 0), min(high, 1), exact=False)


def crossing(rs: Sequence[int], successes: Sequence[Estimate], target: float) -> Estimate:
    """The r from which on a curve stays at the target, interpolated in log r; infinite if none."""

    def last(values: list[float]) -> float:
        at = max((at for at, value in enumerate(values) if value < target), default=-1)
        if at in (-1, len(rs) - 1):
            return rs[0] if at < 0 else math.inf
        return float(np.exp(np.interp(target, values[at : at + 2], np.log(rs[at : at + 2]))))

    curves = ([getattr(e, end) for e in successes] for end in ("value", "high", "low"))
    value, low, high = map(last, curves)
    return Estimate(value, low, high, exact=False)
