"""The rules of the lower bound, against enumeration, plain references and closed forms."""

import itertools
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import binom

import topk_lib as tk
from topk_lib import families
from topk_lib.measure import floor
from topk_lib.measure.tournaments import tailored_curve
from topk_lib.model.information import weights

quick = settings(max_examples=40, derandomize=True, deadline=None)


def recurrence(values, s):
    """e_s: a set either leaves out the last value, or holds it."""
    e = [1.0] + [0.0] * s
    for value in values:
        e = [1.0] + [e[j] + value * e[j - 1] for j in range(1, s + 1)]
    return e[s]


def true_outcomes(r, gap):
    """Every value of x - y, with no bins."""
    heads = np.arange(2 * r + 1)
    idle, plus, minus = (binom.logpmf(heads, 2 * r, (1 + d) / 2) for d in (0, gap, -gap))
    return np.exp(idle), plus - idle, minus - idle


def best_success(outcomes, n, s):
    """The Bayes rule's success, by listing the outcomes of all n coordinates."""
    chance, plus, minus = (np.ix_(*[column] * n) for column in outcomes)
    sets = list(itertools.combinations(range(n), s))
    e_plus, e_minus = (
        sum(np.exp(sum(logs[i] for i in active)) for active in sets) for logs in (plus, minus)
    )
    return (math.prod(chance) * np.maximum(e_plus, e_minus)).sum() / (2 * len(sets))


def standard_error(estimate):
    return (estimate.high - estimate.low) / (2 * 1.96)


@quick
@given(st.lists(st.floats(-5, 5), min_size=1, max_size=30), st.data())
def test_the_scaled_recurrence_is_the_plain_one(logs, data):
    s = data.draw(st.integers(1, len(logs)))
    found = floor.log_symmetric(np.array([logs]), s)
    assert found == pytest.approx(math.log(recurrence(np.exp(logs), s)), abs=1e-9)


@pytest.mark.parametrize(
    ("n", "s", "signal"),
    [(2, 1, 1), (9, 9, 0.3), (64, 3, 1.4), (300, 1, 3), (300, 290, 0.05), (2000, 150, 0.3)],
)
def test_the_histogram_gives_the_posterior_of_the_recurrence(n, s, signal):
    rng = np.random.default_rng(0)
    chance, plus, minus = floor.binned_outcomes(5000, signal / 100)
    counts = rng.multinomial(n - s, chance, 20) + rng.multinomial(s, chance * np.exp(plus), 20)
    fast = [floor.log_symmetric_of_counts(counts, logs, s) for logs in (plus, minus)]
    plain = [
        floor.log_symmetric(np.array([np.repeat(logs, row) for row in counts]), s)
        for logs in (plus, minus)
    ]
    assert np.tanh(fast[0] - fast[1]) == pytest.approx(np.tanh(plain[0] - plain[1]), abs=1e-8)


@pytest.mark.parametrize(("n", "s"), [(1, 1), (2, 1), (2, 2)])
@pytest.mark.parametrize("signal", [0.3, 0.7, 2])
def test_bins_help_the_rule_but_less_than_half_a_percent_more_samples_would(n, s, signal):
    r, gap = 520, signal / math.sqrt(2 * 520)
    binned = best_success(floor.binned_outcomes(r, gap), n, s)
    assert best_success(true_outcomes(r, gap), n, s) <= binned + 1e-12
    assert binned < best_success(true_outcomes(r, gap * math.sqrt(1.005)), n, s)


@pytest.mark.parametrize("r", [1, 7, 511, 512, 10**4, 10**8, 10**15])
@pytest.mark.parametrize("signal", [0.001, 1, 1.4])
def test_binned_ratios_keep_their_means_and_nearly_their_second_moments(r, signal):
    gap = signal / math.sqrt(2 * r)
    chance, plus, minus = floor.binned_outcomes(r, gap)
    assert [chance.sum(), chance @ np.exp(plus), chance @ np.exp(minus)] == pytest.approx(
        [1, 1, 1], abs=1e-9
    )
    # In the true law E L^2 = (1 + gap^2)^(2r), so this is the r that the outcomes are worth.
    worth = math.log1p(chance @ np.expm1(plus) ** 2) / (2 * math.log1p(gap**2))
    assert 1 - 1e-6 < worth / r < 1.003


@pytest.mark.parametrize(("n", "s", "r"), [(4, 2, 3), (3, 1, 10), (3, 3, 2)])
def test_the_histogram_rule_matches_enumeration(n, s, r):
    hidden = families.hidden_planted(n, s, 0.3)
    found = tk.success_probability(hidden, "bayes", r, trials=50_000)
    best = best_success(true_outcomes(r, 2 * hidden.shift[0]), n, s)
    assert abs(found.value - best) < 4 * standard_error(found)


def test_drawing_a_histogram_agrees_with_drawing_every_coordinate():
    hidden, r = families.hidden_planted(100, 4), 10_000
    nearly = tk.HiddenSet(np.full(100, 0.5 + 1e-9), hidden.rows()[1], 4)
    fast, plain = (tk.success_probability(H, "bayes", r, trials=20_000) for H in (hidden, nearly))
    assert abs(fast.value - plain.value) < 4 * math.hypot(*map(standard_error, (fast, plain)))


@pytest.mark.parametrize("n", [10**6, 10**10])
def test_the_floor_at_large_n_is_the_limit_of_the_normal_approximation(n):
    found = tk.competitive_ratio(families.hidden_planted(n, families.hard_size(n)), "bayes")
    assert found.high / found.low < 1.11
    assert abs(found.value - 1.558 * math.sqrt(n)) < 4 * standard_error(found)


@pytest.mark.parametrize("norm", [0.02, 1.7])
def test_with_samples_to_spare_the_rule_is_certain(norm):
    hidden = families.hidden_planted(10**6, 3, norm)
    assert tk.success_probability(hidden, "bayes", 10**15, trials=100).value == pytest.approx(1)


def test_repeats_stand_for_listed_coordinates():
    short = tk.HiddenSet([0.5, 0.2, 0.3], [0.1, 0.01, 0.1], size=3, repeats=[4, 2, 0])
    listed = tk.HiddenSet(*short.rows(), size=3)
    assert short.n == 6
    assert np.array_equal(short.hardest.rows(), listed.hardest.rows())
    assert np.array_equal(short.hardest.rows(), short.instance([0, 4, 5]).rows())
    assert np.array_equal(short.draw(1).rows(), listed.draw(1).rows())


def test_a_set_too_large_to_list_is_refused_at_once():
    with pytest.raises(ValueError, match="to list or simulate each coordinate"):
        families.hidden_planted(10**10, 5).draw()


def test_the_tailored_rule_finds_the_worst_item_under_any_labels():
    C = families.hard_distribution(9, 1 / 81).instance([4])
    wins, rng = tk.draw_comparisons(families.embed(C), 10**9), np.random.default_rng(0)
    for labels in (rng.permutation(11) for _ in range(10)):
        shuffled = wins[np.ix_(labels, labels)]
        assert labels[tk.rules.tailored(shuffled, weights(*C.rows()), rng)] == 10


@pytest.mark.parametrize("r", [30, 3000])
def test_the_tailored_curve_is_the_share_of_right_answers(r):
    C, trials, rng = families.hard_distribution(6, 1 / 18).hardest, 3000, np.random.default_rng(0)
    S, weight = families.embed(C), weights(*C.rows())
    plain = np.mean(
        [tk.rules.tailored(tk.draw_comparisons(S, r, rng), weight, rng) == 7 for _ in range(trials)]
    )
    _, mean, variance = tailored_curve(C).batch(r, trials, rng)
    assert abs(mean - plain) < 4 * math.sqrt(variance + plain * (1 - plain) / trials)
