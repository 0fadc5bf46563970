import math

import numpy as np
import pytest
import reference
from scipy import stats

import topk_lib as tk
from topk_lib import families
from topk_lib.measure import progress
from topk_lib.measure.curve import Curve
from topk_lib.measure.search import find_r_min


def smooth(r):
    return stats.norm.cdf(0.6745 * math.sqrt(r / 1000))


SHAPES = {
    "smooth": smooth,
    "steep": lambda r: stats.norm.cdf((r - 900) / 30),
    "staircase": lambda r: smooth(r // 400 * 400),
    "dip": lambda r: 0.6 if 1200 < r < 1900 else smooth(r),
    "parity": lambda r: 0.6 if r in (1, 2, 4) else 0.85,
}


@pytest.mark.parametrize("shape", SHAPES.values(), ids=SHAPES)
def test_the_search_finds_the_last_crossing_of_any_shape(shape):
    truth = reference.last_crossing(shape, range(1, 2500))
    curve = Curve(lambda r, trials, rng: rng.binomial(trials // 32, shape(r), 32) / (trials // 32))
    found = [find_r_min(curve, 3, 0.75, 0.05, np.random.default_rng(seed)) for seed in range(20)]
    # At the promised coverage of 95%, five misses in twenty have a chance of 0.3%.
    assert sum(e.low <= truth <= e.high for e in found) > 15
    assert all(0.95 * e.value <= e.low and e.high <= 1.05 * e.value for e in found)
    assert find_r_min(Curve(None, shape), 3, 0.75, 0.05, None).value == truth


def test_precision_is_met_and_seeds_repeat():
    C = families.suite(600)["gaps 0.004/√i"]
    fine = tk.sample_complexity(C, "combined", seed=4, precision=0.03)
    assert 0.97 * fine.value <= fine.low <= fine.high <= 1.03 * fine.value
    assert fine == tk.sample_complexity(C, "combined", seed=4, precision=0.03)
    assert fine != tk.sample_complexity(C, "combined", seed=5, precision=0.03)


def test_blocks_is_searched_in_whole_blocks():
    C = families.planted(16, 2, 0.1)
    truth = reference.last_crossing(lambda r: reference.convolved(C, "blocks", r), range(1, 700))
    assert tk.sample_complexity(C, "blocks").value == truth


@pytest.mark.parametrize("rule", ["count", "max", "cubes", "oracle"])
def test_r_min_is_infinite_without_information(rule):
    level = tk.TopK([[0.5, 0.7, 0.7], [0.3, 0.5, 0.5], [0.3, 0.5, 0.5]], 2)
    for instance in (tk.Domination([0.5, 1], [0.5, 1]), level):
        assert tk.sample_complexity(instance, rule) == tk.Estimate.exactly(math.inf)


def test_a_rule_that_never_gets_there_is_reported():
    with pytest.raises(ValueError, match="success is only 0.000"):
        tk.sample_complexity(families.planted(4, 2), lambda x, y, r: (y - x).sum(axis=-1))
    with pytest.raises(ValueError, match="the limit"):
        tk.sample_complexity(families.planted(4, 2, 1e-9), "count")


def test_a_top_k_ratio_is_bracketed():
    low, high = tk.competitive_ratio(families.top_k_gap(16, 4, 0.05), "count", precision=0.15)
    assert 1 <= low.value < high.value
    low, high = tk.competitive_ratio(families.top_k_gap(3, 1, 0.1), "count")
    assert low == high


def test_the_tailored_rule_does_as_well_as_the_oracle():
    C = families.hard_distribution(8, 1 / 64).hardest
    assert reference.agrees(tk.tailored_complexity(C), tk.sample_complexity(C, "oracle").value)


@pytest.mark.parametrize("alpha", [1e-6, 1e-9, 1e-11, 1e-14])
def test_an_extreme_target_is_met_or_refused(alpha):
    def failure(r):
        x = np.arange(r + 1)
        behind = stats.binom.sf(x, r, 0.5) + stats.binom.pmf(x, r, 0.5) / 2
        return stats.binom.pmf(x, r, 0.51) @ behind

    C, target = tk.Domination([0.51], [0.5]), 1 - alpha
    if alpha < 1e-13:
        with pytest.raises(ValueError, match="a target nearer"):
            tk.sample_complexity(C, "count", target)
        return
    found = tk.sample_complexity(C, "count", target)
    assert found.exact == (alpha > 1e-7)
    assert failure(found.high) <= 1 - target < failure(found.low - 1)


@pytest.mark.parametrize("rule", ["adaptive", lambda x, y, r: (x - y).sum(axis=-1)])
def test_a_crossing_near_the_limit_on_r_is_found(rule):
    found = tk.sample_complexity(tk.Domination([0.5 + 1e-9], [0.5]), rule, 0.51, precision=0.2)
    assert reference.agrees(found, stats.norm.ppf(0.51) ** 2 / 2 / 1e-18)


def test_the_search_sees_where_the_threshold_of_combined_steps_up():
    for norm in np.linspace(0.2, 0.26, 7):
        C = families.planted(40, 1, norm)
        truth = reference.last_crossing(
            lambda r, C=C: reference.convolved(C, "combined", r), range(15, 110)
        )
        found = tk.sample_complexity(C, "combined")
        assert found.low <= truth <= found.high <= truth + 1


def test_a_long_call_shows_progress_and_a_short_one_does_not(capsys, monkeypatch):
    tk.sample_complexity(families.planted(64, 3), "sinh")
    assert capsys.readouterr().err == ""
    monkeypatch.setattr(progress, "DELAY", 0)
    tk.sample_complexity(families.planted(64, 3), "sinh")
    assert "r_min: computing at r = " in capsys.readouterr().err
    with progress.shown(None):
        tk.sample_complexity(families.planted(64, 3), "sinh")
    assert capsys.readouterr().err == ""


def test_numerical_errors_add_in_full_and_stay_computed():
    a = tk.Estimate(100, 99, 101, False, True)
    assert ((a / a).kind, (a / a).high) == ("computed", pytest.approx(101 / 99))
    assert (a / tk.Estimate.exactly(4)).kind == (a * 2).kind == "computed"
    assert (a / tk.Estimate(4, 3, 5, False)).kind == "simulated"
    assert str(a) == "100 (computed to within 1)"


def test_errors_pass_through_ratios_and_slopes():
    a, b = (
        tk.Estimate(v, v / math.exp(e), v * math.exp(e), False) for v, e in ((8, 0.3), (2, 0.4))
    )
    assert (a / b).high == pytest.approx(4 * math.exp(0.5))
    slope = tk.growth_exponent([1, math.e], [b, a])
    assert (slope.value, slope.high - slope.value) == pytest.approx((math.log(4), 0.5))
    assert not slope.exact
