"""The short cuts that make Top-K quick to measure, against ``top_k`` itself and against laws."""

import itertools

import numpy as np
import pytest
from reference import agrees
from scipy import stats

import topk_lib as tk
from topk_lib import families, rules
from topk_lib.measure import contenders
from topk_lib.measure.pair_errors import pair_error
from topk_lib.measure.rows import row_drawer
from topk_lib.rules.pairs import pair_setting, pair_statistic
from topk_lib.rules.rows import Rows

pytestmark = pytest.mark.filterwarnings("error")
GAP, BTL = families.top_k_gap(40, 12, 0.1), families.btl(np.linspace(0, 1, 40), 12)
COMPARING = [name for name in rules.RULES if name != "count"]


def same(a, b):
    return agrees(a, b.value, (b.high - b.low) / 4)


def first_column(x, y, r):
    return x[..., 0] - y[..., 0] + 0.5 * (x - y)[..., -1]


@pytest.mark.parametrize(
    "rule",
    ["count", "majority", *COMPARING, first_column, tk.additive(lambda x, y, r: x - 0.9 * y)],
)
def test_measuring_matches_top_k_itself(rule):
    r, trials = (250, 200) if rule == "blocks" else (9, 1000)
    S = families.btl(np.arange(4) * 2.5 / r**0.7, 2)
    plain = tk.success_probability(S, rule, r, trials=trials, simulate=True)
    assert same(tk.success_probability(S, rule, r, 1, trials=4000), plain)


@pytest.mark.parametrize(("rule", "r"), [("majority", 150), ("cubes", 200), ("adaptive", 90)])
def test_contenders_alone_match_top_k_on_the_whole_matrix(rule, r):
    plain = tk.success_probability(GAP, rule, r, trials=600, simulate=True)
    assert 0.5 < plain.value < 0.95
    assert same(tk.success_probability(GAP, rule, r, 1, trials=4000), plain)


def test_the_score_of_an_answer_has_the_plain_success_as_its_mean():
    S, rng = families.random_sst(5, 2, spread=0.3), np.random.default_rng(0)
    hits = [
        tk.top_k(tk.draw_comparisons(S, 12, rng), 2, "max", rng).items[-1] < 2 for _ in range(1500)
    ]
    assert agrees(tk.success_probability(S, "max", 12), np.mean(hits), stats.sem(hits))


@pytest.mark.parametrize("name", COMPARING)
@pytest.mark.parametrize(
    ("S", "r"), [(GAP, 150), (BTL, 300), (families.rare_upset(14, 12, 0.01), 900)]
)
def test_the_computed_error_bounds_the_simulated_one(name, S, r):
    rule, rng, trials = rules.RULES[name], np.random.default_rng(0), 1000
    setting = pair_setting(r * (4 if name == "blocks" else 1), S.n, 0.25)
    blocks = tk.bounds.top_k_block_count(S.n) if name == "blocks" else 1
    for i in (11, 9, 6):
        pair = np.array([i, 12])
        wins = row_drawer(S.P, pair, setting.r // blocks, 10**6)(trials * blocks, rng)
        wins = wins.reshape(blocks, trials, 2, -1) if blocks > 1 else wins.astype(float)
        rows = Rows(wins[..., 0, :], wins[..., 1, :], *np.tile(pair, (trials, 1)).T, setting.r)
        wrong = (pair_statistic(rule, rows, setting, rng) < 0).mean()
        bound = min(pair_error(S.P, i, 12, rule, setting), 1)
        assert stats.binom.sf(wrong * trials - 1, trials, bound) > 1e-5


@pytest.mark.parametrize("name", ["combined", "cubes", "sinh", "adaptive"])
def test_the_contenders_stay_few_as_the_items_grow(name):
    def count(n):
        S = families.btl(np.linspace(0, 2, n), n // 4)
        risks = contenders.item_risks(S, rules.RULES[name], pair_setting(8 * n, n, 0.25))
        return len(contenders.contenders(risks, 1e-3))

    assert 4 <= count(512) <= 1.5 * count(128) < 60


def test_equal_items_are_all_contenders():
    S = families.top_k_suite(32)["two levels"]
    risks = contenders.item_risks(S, rules.sinh, pair_setting(2000, 32, 0.25))
    assert len(contenders.contenders(risks, 1e-3)) == 32


@pytest.mark.parametrize("expected", [0, 10**9])  # by numpy, and from tables
@pytest.mark.parametrize("size", [0, 1, 17, 127, 128, 900])
def test_rows_are_binomial_and_fair(size, expected):
    P = np.array([[0.5, 0.7, 1], [0.3, 0.5, 0.999], [0, 0.001, 0.5]])
    wins = row_drawer(P, np.arange(3), size, expected)(50_000, np.random.default_rng(0)).astype(int)
    assert (wins + wins.swapaxes(1, 2) == size * (1 - np.eye(3))).all()
    for i, j in itertools.combinations(range(3), 2):
        seen = np.bincount(wins[:, i, j], minlength=size + 1).cumsum() / len(wins)
        assert (
            abs(seen - stats.binom.cdf(range(size + 1), size, P[i, j])).max()
            < 2.5 / len(wins) ** 0.5
        )


@pytest.mark.parametrize("rates", [(0.5, 0.5), (0.55, 0.45), (0.8, 0.6), (0.02, 0.01), (0, 0)])
def test_a_rounded_normal_is_as_close_to_the_tally_of_cubes_as_stated(rates):
    r, (p, q) = contenders.MANY_COINS, rates
    x, y, ups = np.ogrid[: r + 1, : r + 1, : r + 1]
    spread = np.sqrt(np.maximum(r - x - y + 2 * x * y / r - contenders.ROUNDING_VARIANCE, 1e-9))
    below = stats.norm.cdf(2 * ups - r + 1, x - y, spread)
    rounded = (below * (stats.binom.pmf(x, r, p) * stats.binom.pmf(y, r, q))).sum(axis=(0, 1))
    assert abs(rounded - stats.binom.cdf(ups.ravel(), r, (1 + p - q) / 2)).max() < 3e-4
