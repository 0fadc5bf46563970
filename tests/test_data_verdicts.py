"""Verdicts are rarely wrong on any kind of schedule, and yet they decide."""

import itertools
import math

import numpy as np
import pytest
import schedules
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import stats
from scipy.sparse.csgraph import shortest_path

import topk_lib as tk
from topk_lib.votes.evidence import IN, OUT, pooled_leads, shown_above, threshold, verdicts
from topk_lib.votes.experiments import draw_votes
from topk_lib.votes.votes import Votes


def btl(n, width=2):
    return tk.families.btl(np.linspace(width, 0, n), 1).P


def expected_votes(P, r):
    return Votes([""] * len(P), np.round(P * r) * (1 - np.eye(len(P))), 0 * P)


@pytest.mark.parametrize("risk", [0.2, 0.01])
def test_a_fair_walk_passes_the_threshold_less_often_than_its_risk_says(risk):
    law, steps = np.ones(1), np.arange(1, 5001)
    for step, limit in zip(steps, threshold(steps, risk) * np.sqrt(steps), strict=True):
        law = np.convolve(law, [0.5, 0.5]) * (abs(np.arange(-step, step + 1, 2)) <= limit)
    assert risk / 5 < 1 - law.sum() < risk


@pytest.mark.parametrize("seats", [True, False])
def test_pooled_leads_match_a_plain_sum_over_the_votes(seats):
    rng = np.random.default_rng(0)
    votes = draw_votes(btl(6), rng.integers(0, 9, (6, 6)) * (rng.random((6, 6)) < 0.8), rng)
    lead, met = votes.left
    votes = votes if seats else votes.without_seats()
    for i, j in itertools.permutations(range(6), 2):
        weights = np.zeros((6, 6))  # of a vote with the row on the left and the column on the right
        for a, b, sign in ((i, j, 1), (j, i, -1)):
            for other in set(range(6)) - {a}:
                match = a if other == b else other  # whom b must have met
                left, right = met[b, match], met[match, b]
                weights[a, other] += sign * (left if seats else left + right)
                weights[other, a] -= sign * (right if seats else left + right)
        expected = (weights * lead).sum() / math.sqrt((weights**2 * met).sum())
        assert pooled_leads(votes)[i, j] == pytest.approx(expected)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(arrays(bool, (7, 7)), st.integers(1, 6))
def test_verdicts_follow_chains_and_never_overfill_a_side(shown, k):
    linked = np.isfinite(shortest_path(shown & ~shown.T))
    above, said = linked & ~linked.T, verdicts(shown, k)
    assert np.array_equal(said == IN, above.sum(1) >= 7 - k)
    assert np.array_equal(said == OUT, above.sum(0) >= k)
    assert ((said == IN).sum() == k) == ((said == OUT).sum() == 7 - k)
    assert (said == IN).sum() <= k


def test_one_common_opponent_can_decide():
    P = np.full((40, 40), 0.5)
    P[0, 39], P[39, 0] = 0.75, 0.25
    votes = expected_votes(P, 1000)
    assert pooled_leads(votes)[0, 1:39].max() < 2
    assert verdicts(shown_above(votes), 1)[0] == IN


def test_head_to_head_records_decide_the_gap_instance_before_totals_could():
    votes = expected_votes(tk.families.top_k_gap(128, 32, 0.05).P, 4500)
    assert pooled_leads(votes)[31, 32] < 2
    assert verdicts(shown_above(votes), 32).tolist() == [IN] * 32 + [OUT] * 96


GAP = tk.families.top_k_gap(12, 3, 0.1).P
SCHEDULES = {
    "even": schedules.even(300),
    "skewed, with ties": schedules.skewed(300, 1.5, ties=0.3),
    "ladder": schedules.ladder(2, 2000),
    "no cycles": schedules.sparse(0, 20_000),
    "uneven seats": schedules.seated(800, 0.7, 3),
}
CASES = {
    f"{instance}, {name}": (P, 3, schedule)
    for instance, P in {"equal": btl(12, 0), "BTL": btl(12), "gap": GAP}.items()
    for name, schedule in SCHEDULES.items()
} | {
    "equal, Swiss": (btl(64, 0), 16, schedules.swiss(50)),
    "close, Swiss": (btl(64, 0.2), 16, schedules.swiss(200)),
    "equal, one seat each": (btl(4, 0), 1, schedules.seated(800, 0.7, 10**6)),
    "equal, until one leads": (btl(2, 0), 1, schedules.until(2, 20, 30)),
}


@pytest.mark.parametrize("case", CASES)
def test_verdicts_are_wrong_in_at_most_five_percent_of_runs(case):
    (P, k, collect), rng = CASES[case], np.random.default_rng(0)
    said = np.array([verdicts(shown_above(collect(P, rng)), k) for _ in range(120)])
    truth = 0 if "equal" in case else np.where(np.arange(len(P)) < k, IN, OUT)
    assert ((said != 0) & (said != truth)).any(1).sum() <= stats.binom.ppf(0.99, 120, 0.05)
    assert "BTL" not in case or said.any(1).mean() > 0.5


def test_balanced_btl_is_fully_decided_by_three_thousand_votes_a_pair():
    P, rng, runs = btl(32), np.random.default_rng(0), 1000
    said = (verdicts(shown_above(schedules.even(3000)(P, rng)), 8) for _ in range(runs))
    assert sum(run.all() for run in said) >= stats.binom.ppf(0.01, runs, 0.9)
