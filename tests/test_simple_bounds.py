"""The bounds on the oracle, count and max, and on the gap instance, with steps of their proofs."""

import itertools
import math
from collections import Counter

import choix
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import topk_lib as tk
from topk_lib import bounds, families

quick = settings(max_examples=30, derandomize=True, deadline=None)
targets = st.sampled_from([0.6, 0.75, 0.95])
gaps = st.sampled_from([0.01, 0.1, 0.25])
rows = st.lists(st.tuples(*[st.integers(2, 18)] * 2).map(sorted), min_size=1, max_size=3)
within_a_tenth = rows.filter(lambda rows: any(q < p for q, p in rows)).map(
    lambda rows: tk.Domination([p / 20 for _, p in rows], [q / 20 for q, _ in rows])
)


def needed(C, rule, target):
    return tk.sample_complexity(C, rule, target).value


def test_bounds_at_values_worked_out_by_hand():
    C = tk.Domination([0.5, 0.5], [0, 0.5], repeats=[1, 99])  # every norm is 1/2, and so is I
    assert (bounds.oracle(C), bounds.oracle(C, 7 / 8)) == (2, 4)
    assert (bounds.maximum_l2(C), bounds.better_of_two(C)) == (9603, 231)
    assert bounds.sandwich(C, 0.5) == pytest.approx((0.18034, 0.5), abs=1e-5)
    assert bounds.well_behaved(C, 0.5) == pytest.approx((0.37744, 6), abs=1e-5)
    assert bounds.count_on_two(66, 0.1) == pytest.approx(100 * math.pi)
    assert bounds.count_on_gap(66, 0.1) == pytest.approx(96)
    assert bounds.max_on_flat(5, 0.1) == pytest.approx(100 / 32 / math.log(10))
    assert (bounds.majority_on_gap(10, 0.1), bounds.best_on_gap(0.1)) == (265, 167)
    assert bounds.counting_error(100, 2) == pytest.approx(2.5e-5)


@quick
@given(within_a_tenth, targets)
def test_bounds_for_every_instance_hold(C, target):
    best, count, peak = (needed(C, rule, target) for rule in ("oracle", "count", "max"))
    (least, most), (floor, ceiling) = bounds.sandwich(C, 0.1), bounds.well_behaved(C, 0.1, target)
    assert least <= tk.information(C) <= most
    assert floor <= best <= bounds.oracle(C, target) <= ceiling
    assert peak <= bounds.maximum_l2(C, target)
    assert min(count, peak) <= bounds.better_of_two(C, target)


@quick
@given(st.integers(3, 2000), gaps, targets)
def test_the_floors_under_count_and_max_hold(n, eps, target):
    two, flat = families.counting_gap(n, eps), families.max_failure(n, eps)
    assert needed(two, "count", target) >= bounds.count_on_two(n, eps, target)
    assert needed(flat, "max", target) >= bounds.max_on_flat(n, eps, target)


def inversions(order):
    return sum(a > b for a, b in itertools.combinations(order, 2))


@pytest.mark.parametrize("length", range(2, 8))
def test_a_stretch_without_a_cut_has_many_inversions_and_few_patterns(length):
    orders = itertools.permutations(range(length))
    uncut = (o for o in orders if all(max(o[:m]) >= m for m in range(1, length)))
    patterns = Counter(map(inversions, uncut))
    assert min(patterns) == length - 1
    assert all(count <= math.comb(t + length - 1, t) <= 4**t for t, count in patterns.items())


@pytest.mark.parametrize("target", [0.51, 0.75, 0.999])
def test_the_union_bound_at_the_best_rules_games_is_within_the_error_allowed(target):
    x = 4 * math.exp(-2 * bounds.best_on_gap(0.01, target) * 0.01**2)
    error = sum(t * (t + 1) / 2 * x**t for t in range(1, 200))
    assert 0.75 * (1 - target) < error <= 1 - target


def agreement(wins, order):
    return sum(wins[a, b] for a, b in itertools.combinations(order, 2))


@quick
@given(st.integers(2, 7), st.integers(0, 100))
def test_no_single_move_improves_on_kemeny_search(n, seed):
    wins = tk.draw_comparisons(families.top_k_gap(n, 1, 0.05), 5, seed)
    order = tk.kemeny_search(wins, n)
    assert sorted(order) == list(range(n))
    for item, place in itertools.product(order, range(n)):
        rest = [other for other in order if other != item]
        assert agreement(wins, [*rest[:place], item, *rest[place:]]) <= agreement(wins, order)


def test_with_equal_games_choixs_dense_lsr_is_its_rank_centrality():
    wins = tk.draw_comparisons(families.top_k_gap(6, 2, 0.1), 12).astype(int)
    games = [pair for pair in np.ndindex(6, 6) for _ in range(wins[pair])]
    np.testing.assert_allclose(choix.lsr_pairwise_dense(wins), choix.rank_centrality(6, games))


def test_the_threshold_is_the_least_r_that_meets_the_condition():
    r, lead = bounds.counting_threshold(families.top_k_gap(10, 3, 0.1).P, 3, 8), 0.2 / 10
    at, before = (8 * math.sqrt(math.log(10) / (10 * games)) for games in (r, r - 1))
    assert at <= lead < before
    with pytest.raises(ValueError, match="lead"):
        bounds.counting_threshold(np.full((4, 4), 0.5), 2, 8)
