"""The searches for a worst case, and the default rule's record against them."""

import math

import numpy as np
import pytest

import topk_lib as tk
from topk_lib import families

FIVE = ["count", "max", "combined", "cubes", "blocks"]


def test_the_worst_planted_size_depends_on_the_rule():
    assert tk.worst_planted(64, "count").s == 1
    for rule in ("max", "sinh"):
        every = [tk.sample_complexity(families.planted(64, s), rule).value for s in range(1, 65)]
        assert tk.worst_planted(64, rule).r_min.value == pytest.approx(max(every), rel=0.005)


@pytest.mark.parametrize("rule", tk.rules.RULES)
def test_it_beats_the_named_instances_and_tells_which_ratios_are_unbounded(rule):
    found = tk.worst_case(48, rule)
    named = [tk.competitive_ratio(C, rule) for C in families.suite(48).values()]
    assert found.ratio.high >= max(e.low for e in [*named, tk.worst_planted(48, rule).ratio])
    assert found.instance.n == 48
    assert found.ratio == tk.competitive_ratio(found.instance, rule)
    assert found.growing == (rule in ("count", "max", "combined", "cubes"))
    assert "lower bound" in str(found)
    assert ("still growing" in str(found)) == found.growing


def test_it_exposes_a_readers_function_that_the_planted_family_flatters():
    def cubed(x, y, r):
        return ((x - y) ** 2 * (x - y)).sum(axis=-1)

    found = tk.worst_case(16, cubed, precision=0.15)
    assert found.growing
    assert found.ratio.low > 1000 * tk.worst_planted(16, cubed, precision=0.15).ratio.high


def test_it_finds_a_weakness_near_one():
    def heads_only(x, y, r):
        return (x - y) / np.sqrt(x + y + 1)

    found = tk.worst_case(64, tk.additive(heads_only))
    assert found.growing
    assert found.instance.p.max() > 0.99


def test_a_rule_that_never_succeeds_has_no_upper_end():
    found = tk.worst_case(4, tk.additive(lambda x, y, r: y - x))
    assert found.growing and found.ratio.high == math.inf
    assert "over" in str(found)


@pytest.mark.parametrize("n", [1, 2, 10**9])
def test_it_takes_any_n(n):
    found = tk.worst_case(n, "untied")
    assert not found.growing
    assert 1 <= found.ratio.value <= 2.5 * math.sqrt(n)


def test_the_default_rule_is_near_the_floor():
    floor = tk.competitive_ratio(families.hidden_planted(64), "bayes", precision=0.008)
    assert (tk.worst_case(64, "adaptive").ratio / floor).high <= 1.12


def test_the_default_rule_is_never_far_behind_on_the_suite():
    ratios = []
    for C in families.suite(128).values():
        needed = tk.sample_complexity(C, "adaptive", precision=0.01)
        ratios.append(needed / tk.sample_complexity(C, "oracle", precision=0.01))
        for rule in FIVE:
            fewer = math.ceil(needed.high / 1.45) - 1
            assert tk.success_probability(C, rule, fewer, trials=200_000).high < 0.75
    assert tk.geometric_mean(ratios).high <= 6
