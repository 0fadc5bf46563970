import itertools
import math
import tracemalloc

import numpy as np
import pytest
import reference
from reference import agrees
from scipy import stats

import topk_lib as tk
from topk_lib import families
from topk_lib.measure import oracles, tournaments
from topk_lib.measure.complexity import success_curve

RULES = ["count", "max", "combined", "cubes", "blocks", "untied", "sinh", "adaptive"]


def frequency(hits):
    """A plain frequency, and its standard error."""
    return hits.mean(), math.sqrt(hits.var() / len(hits))


def by_scores(C, rule, r, trials):
    """The fast simulator, also where a law would be used."""
    return success_curve(C, rule, 0.25).simulated(r, trials, np.random.default_rng(0))


def plain_success(C, rule, r, trials):
    rng = np.random.default_rng(1)
    x, y = (rng.binomial(r, row, (trials, C.n)) for row in C.rows())
    return frequency(tk.decide(x, y, r, rule, seed=2) == 0)


@pytest.mark.parametrize(
    ("C", "rule", "r"),
    [
        (families.planted(300, 4, 0.2), "combined", 250),
        (families.max_failure(300, 0.01), "combined", 9),
        (families.planted(300, 4, 0.9), "cubes", 12),
        (families.planted(300, 4, 0.1), "blocks", 1300),
        (families.rare_event(200, 1e-4, s=30), "blocks", 9000),
    ],
)
def test_simulation_matches_convolution(C, rule, r):
    assert agrees(by_scores(C, rule, r, 200_000), reference.convolved(C, rule, r))


@pytest.mark.parametrize("rule", RULES)
def test_deciding_from_totals_matches_the_measured_success(rule):
    C = tk.Domination([0.62, 0.01, 0.5], [0.55, 0, 0.495], [1, 2, 9])
    law = tk.success_probability(C, rule, 170)
    assert law.kind != "simulated"
    assert agrees(law, *plain_success(C, rule, 170, 6000))
    assert agrees(by_scores(C, rule, 170, 100_000), law.value)
    drawn = tk.success_probability(C, rule, 170, trials=3000, simulate=True)
    assert drawn.kind == "simulated"
    assert agrees(drawn, law.value)


@pytest.mark.parametrize("rule", ["combined", "untied", "adaptive"])
def test_reusing_draws_leaves_the_success_unbiased(rule):
    C = tk.Domination(0.3 + 0.004 / np.sqrt(np.arange(1, 301)), np.full(300, 0.3))
    found = tk.success_probability(C, rule, 9000, trials=100_000)
    assert agrees(found, *plain_success(C, rule, 9000, 20_000))


@pytest.mark.parametrize("rule", RULES)
def test_ties_go_to_a_coin(rule):
    x, y = np.tile([150, 50, 100], (4000, 1)), np.tile([50, 150, 100], (4000, 1))
    assert tk.decide(x, y, 200, rule).mean() == pytest.approx(0.5, abs=4 * 0.5 / math.sqrt(4000))


def test_decide_keeps_the_leading_axes():
    x = np.full((2, 3, 4), 200, np.uint8)
    assert tk.decide(x * 0, x, 255, "count").tolist() == [[1] * 3] * 2
    assert tk.decide([5], [1], 5) == 0


def test_a_readers_function_sees_the_coordinates_in_order_but_not_the_hidden_bit():
    C = tk.Domination([0.5] * 40 + [0.56], [0.5] * 40 + [0.5])
    last = tk.success_probability(C, lambda x, y, r: (x - y)[..., -1], 60)
    assert agrees(last, (1 + reference.lean(reference.difference(0.56, 0.5, 60))) / 2)
    one_sided = tk.success_probability(C, lambda x, y, r: x[..., -1] - 31.5, 60)
    assert agrees(one_sided, (stats.binom.sf(31, 60, 0.56) + stats.binom.cdf(31, 60, 0.5)) / 2)
    assert agrees(tk.success_probability(C, lambda x, y, r, rng: rng.random(len(x)), 60), 0.5)


def test_the_simulated_oracle_matches_the_exact_one():
    C = tk.Domination([0.6, 0.1, 0.02], [0.55, 0.07, 0], [2, 1, 1])
    curve = oracles.oracle_curve(C, 0.25)
    _, mean, variance = curve.batch(20, 50_000, np.random.default_rng(0))
    assert abs(mean - curve.exact(20)) < 4 * math.sqrt(variance)


def test_the_bayes_rule_matches_enumeration():
    hidden, r = families.hard_distribution(4, 0.6, share=1), 2
    sets = [hidden.instance(active) for active in itertools.combinations(range(4), 2)]
    forward = np.mean([reference.outcomes(C.p, C.q, r)[2] for C in sets], axis=0)
    backward = np.mean([reference.outcomes(C.q, C.p, r)[2] for C in sets], axis=0)
    found = tk.success_probability(hidden, "bayes", r, trials=100_000)
    assert agrees(found, np.maximum(forward, backward).sum() / 2)


def test_top_k_counting_and_the_simulated_oracle_match_enumeration():
    S = families.random_sst(4, 2, seed=3)
    assert agrees(tk.success_probability(S, "count", 3), reference.top_k_count(S.P, 2, 3))
    _, mean, variance = oracles.labelling_curve(S).batch(3, 50_000, np.random.default_rng(0))
    assert abs(mean - reference.top_k_oracle(S.P, 2, 3)) < 4 * math.sqrt(variance)


@pytest.mark.parametrize(("eps", "r"), [(0.45, 4), (0.05, 1500), (1e-6, 4 * 10**12)])
def test_counting_among_contenders_matches_counting_among_all(eps, r):
    S = families.top_k_gap(48, 20, eps)
    totals = tournaments.draw_wins(S.P, r, 4000, np.random.default_rng(1)).sum(axis=2)
    totals += np.random.default_rng(2).random(totals.shape) / 2
    hits = totals[:, :20].min(axis=1) > totals[:, 20:].max(axis=1)
    assert agrees(tk.success_probability(S, "count", r), *frequency(hits))


def test_the_told_oracle_on_the_gap_instance_reads_one_record():
    curve = oracles.told_curve(families.top_k_gap(20, 5, 0.05))
    _, mean, variance = curve.batch(45, 50_000, np.random.default_rng(0))
    assert abs(mean - stats.binom.sf(22, 45, 0.55)) < 4 * math.sqrt(variance)


def test_memory_does_not_grow_with_trials_times_coordinates():
    tracemalloc.start()
    by_scores(families.planted(4096, 24), "adaptive", 60_000, 100_000)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 100e6
