"""A computed value's interval holds the answer that another route gives."""

import itertools
import math

import numpy as np
import pytest
import reference
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import topk_lib as tk
from topk_lib import families
from topk_lib.measure import sums
from topk_lib.measure.score_laws import log_binomial

pytestmark = pytest.mark.filterwarnings("error")
COMPUTED = ["combined", "cubes", "blocks", "untied", "sinh", "adaptive"]
difference = tk.additive(lambda x, y, r: x - y)
chance = st.sampled_from([0, 0.01, 0.3, 0.5, 0.55, 0.9, 1])
coordinates = st.lists(st.tuples(chance, chance).map(sorted), min_size=1, max_size=3)
quick = settings(derandomize=True, deadline=None, max_examples=60)


def holds(found, truth, width=4e-4):
    assert found.kind == "computed" and not found.exact
    assert found.low - 1e-10 <= truth <= found.high + 1e-10
    assert found.high - found.low < width


def enumerated(p, q, r, score):
    """Both values of the hidden bit, over every outcome."""
    x, y, chances = reference.outcomes(p, q, r)
    forward, backward = (score(1.0 * a, 1.0 * b, r).sum(axis=1) for a, b in ((x, y), (y, x)))
    return 0.5 + chances @ (np.sign(forward.round(9)) - np.sign(backward.round(9))) / 4


@quick
@given(
    coordinates,
    st.integers(1, 5),
    st.sampled_from([tk.rules.sinh.score, tk.rules.adaptive.score, lambda x, y, r: 2 * x - y - 1]),
)
def test_sums_match_enumeration(pairs, r, score):
    q, p = np.transpose(pairs)
    found = tk.success_probability(tk.Domination(p, q), tk.additive(score), r)
    holds(found, enumerated(p, q, r, score))


@pytest.mark.parametrize("rule", ["sinh", "adaptive"])
@pytest.mark.parametrize("q", [[0.4, 0.5, 0.1], [0, 0.02, 0.01]])
def test_the_series_matches_enumeration_too(rule, q, monkeypatch):
    monkeypatch.setattr(sums, "MAX_OUTCOMES", 1)
    p = np.add(q, [0.08, 0, 0.03])
    found = tk.success_probability(tk.Domination(p, q), rule, 8, trials=1000)
    holds(found, enumerated(p, q, 8, tk.rules.RULES[rule].score), width=0.02)


@quick
@given(coordinates, st.integers(1, 3))
def test_untied_matches_a_list_of_all_samples(pairs, r):
    q, p = np.transpose(pairs)
    ups, downs = p * (1 - q), q * (1 - p)
    scores, chances = np.zeros(1), np.ones(1)
    for a, b in zip(ups, downs, strict=True):
        votes = np.array(list(itertools.product([1, -1, 0], repeat=r)))
        z = votes.sum(axis=1) / np.sqrt(np.maximum(abs(votes).sum(axis=1), 1))
        scores = np.add.outer(scores, z**3 + 2 * z).ravel()
        chances = np.outer(chances, np.array([1 - a - b, a, b])[votes].prod(axis=1)).ravel()
    found = tk.success_probability(tk.Domination(p, q), "untied", r)
    holds(found, (1 + chances @ np.sign(scores.round(9))) / 2)


@pytest.mark.parametrize(
    ("C", "rule", "r"),
    [
        (families.planted(300, 4, 0.2), "combined", 250),
        (families.planted(30, 2, 0.01), "combined", 30_000),
        (families.max_failure(300, 0.01), "combined", 9),
        (families.rare_event(3, 0.002), "combined", 40_000),
        (families.planted(300, 4, 0.9), "cubes", 12),
        (families.planted(6, 1, 0.2), "cubes", 41),
        (families.planted(300, 4, 0.1), "blocks", 1300),
        (families.planted(2, 1, 0.1), "blocks", 20),
        (families.rare_event(200, 1e-4, s=30), "blocks", 9000),
    ],
)
def test_the_papers_rules_match_convolution(C, rule, r):
    holds(tk.success_probability(C, rule, r), reference.convolved(C, rule, r))


@pytest.mark.parametrize("target", [0.51, 0.75, 0.9999])
@pytest.mark.parametrize(
    "C",
    [
        tk.Domination([0.5001], [0.5]),
        families.counting_gap(5, 0.01),
        families.counting_gap(10**9, 0.01),
        families.max_failure(10**9, 1e-9),
        families.rare_event(1000, 1e-4, s=30),
        tk.Domination([2e-6, 1], [1e-6, 1 - 1e-6], [40, 7]),
    ],
)
def test_adding_differences_gives_the_exact_r_min_of_count(C, target):
    truth = tk.sample_complexity(C, "count", target).value
    holds(tk.sample_complexity(C, difference, target), truth, width=0.004 * truth + 2)


@pytest.mark.parametrize("r", [30, 3000, 10**6])
def test_a_score_with_a_jump_keeps_its_ties(r):
    C = families.max_failure(25, 0.1 / math.sqrt(r))
    gaps = reference.difference(C.p[0], C.q[0], r)
    signs = [gaps[:r].sum(), gaps[r], gaps[r + 1 :].sum()]
    found = tk.success_probability(C, tk.additive(lambda x, y, r: np.sign(x - y)), r)
    holds(found, (1 + reference.sum_lean([signs], [25])) / 2)


def test_the_oracle_with_several_weights_tends_to_its_normal_limit():
    C = tk.Domination([0.5 + 3e-6, 0.2 + 1e-6], [0.5, 0.2], [2, 30])
    signal = C.repeats @ ((C.p - C.q) ** 2 / (2 * C.q * (1 - C.q)))
    limit = stats.norm.ppf(0.75) ** 2 / signal
    holds(tk.sample_complexity(C, "oracle"), limit, width=0.004 * limit)


@pytest.mark.parametrize(("rule", "s", "limit"), [("cubes", 7906, 3.315), ("sinh", 11_700, 1.558)])
def test_ratios_reach_their_predicted_limits(rule, s, limit):
    ratio = tk.competitive_ratio(families.planted(10**9, s, 0.002), rule) / math.sqrt(10**9)
    assert ratio.value == pytest.approx(limit, abs=1e-3)


@pytest.mark.parametrize("rule", COMPUTED)
@pytest.mark.parametrize(
    ("C", "target"),
    [
        (families.planted(4, 1, 0.01), 0.75),
        (families.sparse(256, 11, 1e-4, 0), 0.75),
        (tk.Domination([3e-5, 2e-5, 0.502], [0, 2e-5, 0.498], [3, 60, 1]), 0.75),
        (families.planted(64, 3, 0.05), 0.99),
    ],
)
def test_r_min_is_narrow_has_no_seed_and_agrees_with_the_simulator(rule, C, target):
    found = tk.sample_complexity(C, rule, target)
    assert found.kind == "computed"
    assert found == tk.sample_complexity(tk.Domination(*C.rows()), rule, target, seed=5)
    whole_blocks = tk.bounds.block_count(C.n, 1 - target) if rule == "blocks" else 1
    assert found.high - found.low <= 0.004 * found.value + whole_blocks
    curve = tk.measure.complexity.success_curve(C, rule, 1 - target)
    _, mean, variance = curve.batch(found.value, 200_000, np.random.default_rng(0))
    assert abs(mean - curve.computed(found.value, False).value) < 4 * math.sqrt(variance)


def test_a_score_that_draws_or_has_hidden_near_ties_is_simulated():
    C = families.planted(40, 40, 0.3)
    noisy = tk.additive(lambda x, y, r, rng: x - y + rng.normal(size=x.shape))
    assert tk.sample_complexity(C, noisy).kind == "simulated"
    tie_breaker = tk.additive(lambda x, y, r: np.sign(x - y) + 1e-9 * (x - y) * math.pi)
    assert tk.success_probability(C, tie_breaker, 3).kind == "simulated"


@pytest.mark.parametrize(("r", "p"), [(5, 0.3), (40, 0), (40, 1), (10**6, 1e-5), (10**12, 0.4)])
def test_binomial_probabilities(r, p):
    heads = np.unique((r * p + np.arange(-6, 7) * math.sqrt(r * p + 1)).round().clip(0, r))
    expected = stats.binom.pmf(heads, r, p)
    assert np.exp(log_binomial(heads, r, p)) == pytest.approx(expected, rel=1e-8, abs=0)
