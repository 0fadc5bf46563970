"""The Domination rules: their definitions, symmetries and extremes."""

import itertools
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import optimize, stats

import topk_lib as tk
from topk_lib import rules
from topk_lib.rules.rule import Setting

pytestmark = pytest.mark.filterwarnings("error")
both_rules = pytest.mark.parametrize("rule", ["sinh", "adaptive"])


def statistic(rule, x, y, r):
    x, y = np.asarray(x, float), np.asarray(y, float)
    setting = Setting(r, x.shape[-1], 0.25)
    return rules.RULES[rule].statistic(x, y, setting, np.random.default_rng(0))


def test_the_saddle_is_the_root_it_is_said_to_be():
    root = optimize.brentq(lambda u: math.tanh(u) - u / 2, 1, 3)
    assert math.sqrt(root) == pytest.approx(rules.SADDLE, abs=1e-4)


@pytest.mark.parametrize(("x", "y"), [(1, 0), (0, 3), (12, 7), (20, 19), (5, 5), (20, 0)])
def test_sinh_and_adaptive_are_their_definitions(x, y):
    v = 4 * stats.hypergeom(40, x + y, 20).var()
    z = (x - y) / math.sqrt(v)
    table = [[x, 20 - x], [y, 20 - y]]
    deviance = stats.chi2_contingency(table, False, lambda_="log-likelihood").statistic
    w = math.copysign(math.sqrt(deviance), x - y)
    assert statistic("sinh", [x], [y], 20) == pytest.approx(math.sinh(1.3838 * z))
    expected = (1 + v**-2) * math.sinh(1.16 * (z + w) / 2)
    assert statistic("adaptive", [x], [y], 20) == pytest.approx(expected)


def test_untied_scores_the_samples_that_differ():
    # With every sample of X a head, the untied samples are just the tails of Y.
    assert statistic("untied", [9, 9], [5, 9], 9) == 2**3 + 2 * 2


@both_rules
@settings(max_examples=80, deadline=None, derandomize=True)
@given(st.sampled_from([1, 2, 7, 1000, 10**15]), st.data())
def test_swapping_the_rows_flips_the_answer(rule, r, data):
    pairs = st.lists(st.tuples(st.integers(0, r), st.integers(0, r)), min_size=1, max_size=6)
    x, y = np.transpose(data.draw(pairs))
    assert np.isfinite(statistic(rule, x, y, r))
    assert statistic(rule, y, x, r) == -statistic(rule, x, y, r)


@both_rules
@pytest.mark.parametrize("r", [1, 2, 3])
def test_a_row_that_is_nowhere_behind_wins(rule, r):
    x, y = np.reshape(list(itertools.product(range(r + 1), repeat=6)), (-1, 2, 3)).swapaxes(0, 1)
    ahead = (x >= y).all(axis=1) & (x > y).any(axis=1)
    assert (statistic(rule, x[ahead], y[ahead], r) > 0).all()
    assert not statistic(rule, x, x, r).any()


@pytest.mark.parametrize("rule", ["untied", "sinh", "adaptive"])
def test_with_one_sample_it_counts(rule):
    x, y = np.random.default_rng(0).integers(0, 2, (2, 500, 30))
    assert (np.sign(statistic(rule, x, y, 1)) == np.sign((x - y).sum(axis=1))).all()


@both_rules
@pytest.mark.parametrize("n", [2, 10**6])
def test_the_larger_of_two_huge_z_wins(rule, n):
    r, (x, y) = 10**15, np.zeros((2, n))
    x[0], y[1] = r, r - 10**13
    assert (tk.decide(x, y, r, rule), tk.decide(y, x, r, rule)) == (0, 1)


def test_blocks_names_the_least_r_instead_of_tossing_a_coin():
    least = math.ceil(18 * math.log(2 * 40 / 0.25))
    with pytest.raises(ValueError, match=f"at least {least}"):
        tk.decide([100] * 40, [0] * 40, 100, "blocks")
    assert tk.decide([0] * 40, [least] * 40, least, "blocks") == 1


def test_an_additive_rule_goes_wherever_a_rule_does_and_replaces_none():
    @tk.additive
    def count(x, y, r, alpha=-1):  # a default is the reader's own, whatever its name
        return alpha * (x - y)

    assert (tk.decide([9], [1], 10, count), tk.decide([9], [1], 10, "count")) == (1, 0)
    assert tk.top_k([[0, 9], [1, 0]], 1, count).items.tolist() == [1]
    C = tk.Domination([0.7], [0.4])
    assert tk.success_probability(C, count, 1).value == pytest.approx(0.35)
    table = tk.sweep({"C": C}, [tk.rules.sinh, tk.additive(rules.z_score)], progress=False)
    assert table.rule.tolist() == ["sinh", "z_score"]
    assert table.kind.tolist() == ["computed"] * 2


@pytest.mark.parametrize(
    ("score", "message"),
    [
        (lambda x, y, r: (x - y).sum(axis=-1), "for each coordinate"),
        (lambda x, y, r: x > y, "return a difference"),
        (lambda x, y, r: x * np.nan, "NaN"),
    ],
)
def test_a_bad_score_is_named(score, message):
    with pytest.raises(ValueError, match=message):
        tk.decide([3, 4], [1, 2], 5, tk.additive(score))
    with pytest.raises(ValueError, match=message):
        tk.sample_complexity(tk.families.planted(8, 2), tk.additive(score))
