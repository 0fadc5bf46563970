"""The measurements of the step from Domination to Top-K."""

import math

import numpy as np
import pytest
from reference import agrees
from scipy import stats

import topk_lib as tk
from topk_lib.measure import work

gap = tk.families.top_k_gap


def test_selection_work_matches_the_closed_form_for_the_best_of_an_order():
    found = tk.selection_work(tk.families.tournaments(50, 1)["in order"], 1, 1000)
    assert found.wrong == 0
    assert agrees(found.comparisons, 2 * 50 - 2 * sum(1 / j for j in range(1, 51)))
    assert tk.selection_work(tk.families.tournaments(9, 4)["in order"].T, 4, 10).wrong == 10


@pytest.mark.parametrize(
    "waste",
    [lambda table, i: table.sum(), lambda table, i: table[:, i, :, None] - table[:, i, None, :]],
)
def test_the_count_of_operations_notices_a_decision_that_takes_quadratic_time(monkeypatch, waste):
    def growth():
        small, large = (tk.blocks_work(gap(n, 2, 0.05), 3000, 2, all_pairs=True) for n in (8, 24))
        return large.value / small.value

    def slow(table, rule, setting, rng, i, j):
        for one in i[:, None]:
            waste(table, one)
        return compare(table, rule, setting, rng, i, j)

    compare = work.compare_rows
    assert growth() == pytest.approx(23 / 7, rel=0.1)
    monkeypatch.setattr(work, "compare_rows", slow)
    assert growth() > 1.5 * 23 / 7


def test_counting_errors_match_the_binomial_for_two_items():
    errors = tk.counting_errors(gap(2, 1, 0.1).P, 1, 9, 20_000)
    assert agrees(errors, stats.binom.cdf(4, 9, 0.6))
    interval = stats.binomtest(round(errors.value * 20_000), 20_000).proportion_ci()
    assert (errors.low, errors.high) == pytest.approx(interval)
    assert tk.counting_errors(gap(9, 3, 0.4).P.T, 3, 999, 50).value == 1


@pytest.mark.parametrize(("games", "bias"), [(0, 0), (1, 0.4), (2, 0.4), (3, 0.568)])
def test_record_bias(games, bias):
    assert tk.record_bias(0.7, games) == pytest.approx(bias, abs=1e-12)


def test_told_oracle_on_the_gap_instance_has_the_record_alone():
    least = next(r for r in range(1, 999) if tk.record_bias(0.53, r) >= 0.5)
    assert agrees(tk.told_complexity(gap(20, 5, 0.03)), least)
    assert tk.told_complexity(gap(5, 2, 0)).value == math.inf


def test_the_bounds_are_the_theorems_formulas():
    blocks = math.ceil(18 * math.log(2 * 9**3 / 0.25))
    assert tk.bounds.top_k(tk.families.rare_upset(9, 3, 0.007)) == blocks * 343
    assert tk.bounds.top_k_ratio(9) == pytest.approx(blocks * (4.24 * 3 + 1), rel=1e-3)
    assert tk.bounds.blocks_on_gap(9, 0.1) == blocks * 55


def test_the_gap_bound_is_the_success_itself_for_two_items():
    votes = math.ceil(18 * math.log(64))  # 75 blocks of one game
    exact = stats.binom.sf(votes // 2, votes, 0.53)
    assert tk.blocks_gap_success(2, 1, 0.03, votes) == pytest.approx(exact, abs=1e-9)


@pytest.mark.parametrize(("n", "k", "r"), [(3, 1, 400), (8, 2, 1200), (6, 3, 900)])
def test_the_gap_bound_lies_just_under_a_simulation(n, k, r):
    seen = tk.success_probability(gap(n, k, 0.05), "blocks", r, trials=1500)
    bound, noise = tk.blocks_gap_success(n, k, 0.05, r), seen.high - seen.low
    assert seen.value - noise - 0.05 < bound < seen.value + noise


@pytest.mark.parametrize("target", [0.75, 0.95])
def test_the_bracket_is_where_its_two_chances_cross(target):
    low, high = (int(end.value) for end in tk.blocks_gap_bracket(20, 5, 0.02, target))
    before, at = (tk.blocks_gap_success(20, 5, 0.02, high - less, target) for less in (1, 0))
    assert low <= high and before < target <= at
    assert agrees(
        tk.boundary_success(gap(20, 5, 0.02), "blocks", low, target=target), target, 0.003
    )


def test_the_bracket_of_the_gap_instance_stops_at_the_proved_bound(monkeypatch):
    monkeypatch.setattr("topk_lib.measure.complexity.RIVALS", ())
    assert tk.best_possible(gap(64, 16, 0.05), precision=0.3).high.value == 667
    other = tk.families.btl(np.linspace(0, 0.1, 8), 2)
    assert tk.best_possible(other, precision=0.3).high.kind == "simulated"


def test_a_sweep_of_the_suite_brackets_each_ratio():
    suite = tk.families.top_k_suite(8)
    table = tk.sweep(suite, ["count", "sinh"], precision=0.3, progress=False)
    assert len(table) == 14
    assert (table.ratio >= 1).all() and (table.ratio_at_most > 0.9 * table.ratio).all()
    ratio = table.set_index(["instance", "rule"]).ratio
    assert ratio["rare upset", "count"] > 100 > 2 > ratio["rare upset", "sinh"]


def test_a_rare_upset_holds_eps_bits():
    assert tk.information(tk.families.rare_upset(9, 3, 1e-4)) == pytest.approx(1e-4)
    with pytest.raises(ValueError, match="k must"):
        tk.families.rare_upset(9, 8, 1e-4)


def test_tournaments_have_a_winning_side_and_the_cycles_they_are_named_for():
    cycles = {}
    for name, table in tk.families.tournaments(16, 7).items():
        assert (table ^ table.T ^ np.eye(16, dtype=bool)).all()
        assert table[:7, 7:].all()
        cycles[name] = np.trace(np.linalg.matrix_power(table.astype(int), 3)) // 3
    # A tournament on an odd number m of items has at most (m^3 - m) / 24 cycles of three.
    assert 0 == cycles["in order"] < cycles["coin flips"] < cycles["all cycles"] == 14 + 30
