"""The Top-K form of ``adaptive``, and uneven counts: against a plain reference, and the targets."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import topk_lib as tk
from topk_lib import families, rules
from topk_lib.rules import adaptive_top_k as form
from topk_lib.rules.pairs import adaptive_lead, pair_setting, sinh_lead
from topk_lib.rules.top_k import UNEVEN, compare_rows

pytestmark = pytest.mark.filterwarnings("error")
both = pytest.mark.parametrize("lead", [sinh_lead, adaptive_lead])
quick = settings(max_examples=60, deadline=None, derandomize=True, database=None)
FIRST, SECOND = np.array([0]), np.array([1])


def matrix(x, y, rx, ry, record=(0, 0)):
    """The wins of items 0 and 1, with these rows against the others."""
    wins = np.zeros((len(x) + 2, len(x) + 2))
    wins[:2, 2:], wins[2:, :2] = [x, y], np.transpose([np.subtract(rx, x), np.subtract(ry, y)])
    wins[0, 1], wins[1, 0] = record
    return wins


def plain_opponent(x, y, rx, ry):
    """z, w and the variance of one 2 x 2 table, from SciPy's hypergeometric law and G-test."""
    if x + y in (0, rx + ry):
        return 0, 0, 0
    values = np.arange(rx + 1)
    chances = stats.hypergeom.pmf(values, rx + ry, x + y, rx)
    mean = chances @ values
    variance = chances @ (values - mean) ** 2
    table = [[x, rx - x], [y, ry - y]]
    w = math.sqrt(max(stats.chi2_contingency(table, False, "log-likelihood").statistic, 0))
    z = (x - mean) / math.sqrt(variance)
    return math.copysign(min(abs(z), max(w, 1)), z), math.copysign(w, z), 4 * variance


def plain_lead(x, y, rx, ry, won, lost):
    """The statistics of sinh and adaptive as the book defines them, one opponent at a time."""
    z = (won - lost) / math.sqrt(max(won + lost, 1))
    sinh, lead, level, near = math.sinh(rules.SADDLE * z), won - lost, 0, 0
    terms = [(won + lost, z, z, won + lost)] if won + lost else []
    for a, b, ra, rb in zip(x, y, rx, ry, strict=True):
        if ra and rb:
            games = 2 / (1 / ra + 1 / rb)
            terms.append((games, *plain_opponent(a, b, ra, rb)))
            sinh += math.sinh(rules.SADDLE * terms[-1][1])
            lead += games * (a / ra - b / rb)
            edge = max(abs(2 * a - ra) / math.sqrt(ra), abs(2 * b - rb) / math.sqrt(rb))
            level, near = level + (edge < form.LEVEL), near + (edge < form.NEAR)
    n, r = len(terms) + 1, np.mean([term[0] for term in terms])
    total = sum(
        math.sqrt(games / r) * (1 + max(v, 1) ** -2.0) * math.sinh(rules.STEEPNESS * (z + w) / 2)
        for games, z, w, v in terms
    )
    if near > (form.NEAR / form.LEVEL) ** 2 * (level + 1):
        return "cliff", sinh, total + form.CLIFF_WEIGHT * (won - lost) * math.sqrt(n / r)
    if level:
        return "lead", sinh, total + form.LEAD_WEIGHT * lead * math.sqrt(2 / r)
    return "alone", sinh, total


@pytest.mark.parametrize(
    ("case", "rate", "sizes"),
    [
        ("lead", 0.5, [0, 1, 2, 7, 40, 300]),
        ("cliff", 0.6, [200, 220, 260]),
        ("alone", 0.01, [0, 50, 99, 400]),
    ],
)
def test_uneven_counts_follow_the_plain_definition(case, rate, sizes):
    rng, seen = np.random.default_rng(0), set()
    for _ in range(4):
        rx, ry = rng.choice(sizes, (2, 30))
        x, y, record = rng.binomial(rx, rate), rng.binomial(ry, rate), rng.integers(0, 9, 2)
        which, *expected = plain_lead(x, y, rx, ry, *record)
        found = [
            f(matrix(x, y, rx, ry, record), FIRST, SECOND)[0] for f in (sinh_lead, adaptive_lead)
        ]
        assert found == pytest.approx(expected, rel=1e-6, abs=1e-6)
        seen.add(which)
    assert case in seen


@st.composite
def matrices(draw):
    """Any numbers of games, from none to 10^15, and half wins."""

    def record():
        games = draw(st.sampled_from([0, 1, 2, 7, 1000, 10**9, 10**15]))
        return draw(st.integers(0, 2 * games)) / 2, games

    n = draw(st.integers(0, 6))
    (x, rx), (y, ry) = (np.reshape([record() for _ in range(n)], (n, 2)).T for _ in "xy")
    won, games = record()
    return matrix(x, y, rx, ry, (won, games - won))


@both
@quick
@given(matrices())
def test_swapping_the_items_flips_the_answer(lead, wins):
    forward, backward = lead(wins, np.array([0, 1]), np.array([1, 0]))
    assert np.isfinite(forward) and backward == pytest.approx(-forward)


@both
@quick
@given(matrices(), st.randoms(use_true_random=False))
def test_labels_and_unshared_opponents_change_nothing(lead, wins, random):
    expected = lead(wins, FIRST, SECOND)
    wins = np.pad(wins, (0, 2))
    wins[0, -1], wins[-1, 0] = 3, 2  # one new item met only the first, and the other met neither
    order = np.array(random.sample(range(len(wins)), len(wins)))
    found = lead(wins[np.ix_(order, order)], *order.argsort()[:2, None])
    assert found == pytest.approx(expected, rel=1e-6, abs=1e-6)


@pytest.mark.parametrize("rule", UNEVEN)
@pytest.mark.parametrize("r", [1, 2, 9, 400, 10**12])
def test_equal_counts_give_one_statistic_by_either_route(rule, r):
    S = families.top_k_gap(40, 5, min(0.4, r**-0.5))
    wins, (i, j) = tk.draw_comparisons(S, r), np.triu_indices(40, 1)
    expected = compare_rows(wins, rule, pair_setting(r, 40, 0.25), None, i, j)
    assert UNEVEN[rule](wins, i, j) == pytest.approx(expected, rel=1e-6, abs=1e-6)
    assert UNEVEN[rule](np.stack([wins, wins]), i, j)[1] == pytest.approx(
        expected, abs=1e-6, rel=1e-6
    )


@both
def test_a_single_lucky_game_does_not_outweigh_a_clear_lead(lead):
    wins = matrix([0, 650, 640, 660], [1, 600, 590, 570], [1000] * 4, [1, 1000, 1000, 1000])
    assert lead(wins, FIRST, SECOND) > 0


@pytest.mark.parametrize(
    ("record", "columns", "sign"),
    [
        ((0, 3), (10_040, 9_960, 20_000, 20_000), 1),  # three games against thousands
        ((0, 100), (10_040, 9_960, 20_000, 20_000), -1),  # a short record, but a decisive one
        ((4_900, 5_100), (3, 2, 5, 5), -1),  # a long record against a few games each
        ((5_000, 5_001), (5, 0, 5, 5), 1),  # a long record that is level
    ],
)
def test_a_record_counts_by_its_size(record, columns, sign):
    wins = matrix(*(np.full(6, value) for value in columns), record)
    assert np.sign(adaptive_lead(wins, FIRST, SECOND)) == sign


def test_opponents_with_few_games_add_little_noise():
    rng, games = np.random.default_rng(0), np.repeat([2000, 2], [6, 30])
    rows = (rng.binomial(games, rate, (3000, 36)) for rate in (0.505, 0.5))
    stack = np.array([matrix(x, y, games, games) for x, y in zip(*rows, strict=True)])
    best = stats.norm.cdf(0.005 * math.sqrt(2 * games.sum()))
    assert (adaptive_lead(stack, FIRST, SECOND) > 0).mean() > best - 0.01 - 4 * math.sqrt(
        0.25 / 3000
    )


# Each target is asserted on the unfavourable ends of both intervals.


@pytest.mark.parametrize(("n", "gain"), [(128, 8.9), (512, 28)])
def test_its_gain_over_counting_on_the_gap_instance(n, gain):
    S = families.top_k_gap(n, n // 4, 0.05)
    r = int(tk.sample_complexity(S, "count").low / gain)
    assert tk.success_probability(S, "adaptive", r, trials=600).low > 0.75


@pytest.mark.slow
@pytest.mark.parametrize(("n", "target"), [(32, 0.75), (64, 0.95)])
@pytest.mark.parametrize("model", [families.btl, families.thurstone])
def test_it_needs_at_most_a_tenth_more_than_counting_under_score_models(model, n, target):
    S = model(np.linspace(0, 2, n), n // 4)
    tenth = round(tk.sample_complexity(S, "count", target, precision=0.1).value / 10)
    ours = tk.success_probability(S, "adaptive", 11 * tenth, trials=100_000)
    assert ours.low > tk.success_probability(S, "count", 10 * tenth, trials=300_000).high


def test_it_needs_at_most_a_quarter_more_than_sinh_on_the_lower_bounds_instance():
    S = families.embed(families.hard_distribution(32, 1 / 32**2).draw())
    r = int(1.25 * tk.sample_complexity(S, "sinh").low)
    assert tk.success_probability(S, "adaptive", r, trials=40_000).low > 0.75
