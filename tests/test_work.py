"""The measurements of the step from Domination to Top-K."""

import math

import pytest
from scipy.stats import binom

import topk_lib as tk
from topk_lib.measure import complexity, reduction
from topk_lib.model import everyday

gap = tk.families.top_k_gap


def test_selection_work_matches_the_closed_form_for_the_best_of_an_order():
    work = reduction.selection_work(everyday.tournaments(50, 1)["in order"], 1, 4000)
    mean, known = work.comparisons, 2 * 50 - 2 * sum(1 / j for j in range(1, 51))
    assert work.wrong == 0
    assert abs(mean.value - known) < mean.high - mean.low


def test_work_counts_wrong_answers():
    assert reduction.selection_work(everyday.tournaments(9, 4)["in order"].T, 4, 10).wrong == 10
    assert reduction.top_k_work(gap(30, 10, 0.4), "combined", 1000, 4).wrong == 0
    assert reduction.top_k_work(gap(30, 10, 0), "combined", 1000, 4).wrong == 4


def test_counting_errors_match_the_binomial_for_two_items():
    errors = reduction.counting_errors(gap(2, 1, 0.1).P, 1, 9, 20_000)
    assert abs(errors.value - binom.cdf(4, 9, 0.6)) < errors.high - errors.low


@pytest.mark.parametrize(("size", "bias"), [(0, 0), (1, 0.4), (2, 0.4), (3, 0.568)])
def test_duel_bias(size, bias):
    assert reduction.duel_bias(0.7, size) == pytest.approx(bias)


def test_told_oracle_on_the_gap_instance_has_the_record_alone():
    least = next(r for r in range(1, 999) if reduction.duel_bias(0.53, r) >= 0.5)
    told = complexity.told_complexity(gap(20, 5, 0.03))
    assert abs(told.value - least) <= told.high - told.low
    assert complexity.told_complexity(gap(5, 2, 0)).value == math.inf


def test_the_guarantee_is_the_theorems_formula():
    blocks = math.ceil(18 * math.log(2 * 9**3 / 0.25))
    assert reduction.blocks_guarantee(everyday.rare_upset(9, 3, 0.007)) == blocks * 343


def test_the_gap_bound_is_the_success_itself_for_two_items():
    votes, up = math.ceil(18 * math.log(64)), 0.53  # 75 blocks of one game
    exact = binom.sf(votes // 2, votes, up)
    assert reduction.blocks_gap_success(2, 1, 0.03, votes) == pytest.approx(exact, abs=1e-9)


@pytest.mark.parametrize(("n", "k", "r"), [(3, 1, 400), (8, 2, 1200), (6, 3, 900)])
def test_the_gap_bound_lies_just_under_a_simulation(n, k, r):
    seen = tk.success_probability(gap(n, k, 0.05), "blocks", r, trials=1500)
    bound, noise = reduction.blocks_gap_success(n, k, 0.05, r), seen.high - seen.low
    assert seen.value - noise - 0.05 < bound < seen.value + noise


def test_the_ceiling_is_where_the_bound_crosses():
    r = reduction.blocks_gap_ceiling(100, 25, 0.05)
    before, at = (reduction.blocks_gap_success(100, 25, 0.05, r - less) for less in (1, 0))
    assert before < 0.75 <= at
    assert 0.99 < reduction.blocks_gap_success(100, 25, 0.05, 20 * r) <= 1
