"""The proved bounds, and the steps of their proofs, against laws worked out by enumeration."""

import itertools
import math
from functools import reduce

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import binom

import topk_lib as tk
from topk_lib import bounds, families

UPPER = [bounds.count, bounds.maximum, bounds.combined, bounds.cubes, bounds.blocks]
UPPER += [bounds.untied, bounds.adaptive]
quick = settings(max_examples=40, derandomize=True, deadline=None)
chances = st.integers(0, 20).map(lambda i: i / 20)
pairs = st.tuples(chances, chances).map(sorted)
instances = (
    st.lists(pairs, min_size=1, max_size=4)
    .filter(lambda rows: any(q < p for q, p in rows))
    .map(lambda rows: tk.Domination([p for _, p in rows], [q for q, _ in rows]))
)
targets = st.sampled_from([0.6, 0.75, 0.95])


def test_bounds_at_values_worked_out_by_hand():
    C = tk.Domination([0.5, 0.5], [0, 0.5], repeats=[1, 99])  # every norm is 1/2, and so is I
    assert [bound(C) for bound in UPPER] == [555, 97, 299, 211, 121 * 16, 94, 1583]
    assert bounds.blocks_ratio(100) == pytest.approx(121 * (1 + 8 / 0.188722), rel=1e-5)
    assert bounds.untied_ratio(300) == pytest.approx(1 + 72 / 0.188722, rel=1e-5)
    assert (bounds.oracle_on_rare(0.01), bounds.unscaled_on_rare(0.125)) == (70, 0.5)
    assert (bounds.oracle_on_hard(64, 0.125), bounds.any_rule_on_hard(0.125)) == (128, 32)
    assert bounds.tailored(6) == 12_960
    assert bounds.fano(C) == pytest.approx(0.37744, abs=1e-5)
    hard = families.hard_distribution(100, 0.01, share=0.5)
    assert bounds.hidden_set(hard) == pytest.approx(5316.1, abs=0.1)


@quick
@given(instances, targets)
def test_exact_sample_complexities_lie_between_the_bounds(C, target):
    for rule, bound in (("count", bounds.count), ("max", bounds.maximum)):
        needed = tk.sample_complexity(C, rule, target).value
        assert bounds.fano(C, target) <= needed <= bound(C, target)


@pytest.mark.parametrize("rule", ["combined", "cubes", "blocks"])
@pytest.mark.parametrize("target", [0.6, 0.75, 0.95])
def test_rules_reach_the_target_at_their_bounds(rule, target):
    extremes = [tk.Domination([1], [0]), families.sparse(256, 256, 0.9, 0.1)]
    for C in [*families.suite(256).values(), *extremes]:
        r = getattr(bounds, rule)(C, target)
        assert tk.success_probability(C, rule, r, trials=400, target=target).low > target


def test_counting_misses_the_target_at_the_root_n_bounds():
    C = families.planted(10**8, 1)
    for bound in (bounds.combined, bounds.cubes, bounds.blocks):
        assert tk.success_probability(C, "count", bound(C)).value < 0.6


@quick
@given(instances, st.sampled_from([1, 100, 10**6]), targets)
def test_the_cubes_bound_satisfies_cantelli_with_the_true_moments(C, repeats, target):
    r = bounds.cubes(tk.Domination(C.p, C.q, C.repeats * repeats), target)
    ups = np.arange(r + 1)
    law, cube = binom.pmf(ups, r, (1 + C.p - C.q)[:, None] / 2), (2.0 * ups - r) ** 3
    means = law @ cube
    mean, variance = repeats * means.sum(), repeats * (law * (cube - means[:, None]) ** 2).sum()
    assert variance / (variance + mean**2) <= 1 - target


@quick
@given(st.integers(3, 300), chances)
def test_a_cubed_tally_has_the_promised_moments(r, gap):
    ups = np.arange(r + 1)
    law, cube = binom.pmf(ups, r, (1 + gap) / 2), (2.0 * ups - r) ** 3
    least_mean, most_variance = bounds.cube_moments(r, gap)
    assert least_mean - 1e-6 <= law @ cube <= 2 * least_mean + 1e-6
    assert law @ (cube - law @ cube) ** 2 <= most_variance


@quick
@given(pairs, st.integers(1, 60))
def test_a_block_votes_with_the_bias_that_its_information_promises(pair, m):
    q, p = pair
    heads = np.arange(m + 1)
    bias = binom.pmf(heads, m, p) @ np.sign(heads[:, None] - heads) @ binom.pmf(heads, m, q)
    assert bias >= bounds.vote_bias(tk.Domination([p], [q]), m) - 1e-12


def mixture(hidden, r):
    """The law of all totals, as a matrix with a row for each x and a column for each y."""

    def row_law(rates):
        return reduce(np.kron, (binom.pmf(np.arange(r + 1), r, rate) for rate in rates))

    sets = itertools.combinations(range(hidden.n), hidden.size)
    return np.mean([np.outer(row_law(C.p), row_law(C.q)) for C in map(hidden.instance, sets)], 0)


@pytest.mark.parametrize(("n", "size", "r"), [(2, 1, 12), (4, 1, 3), (4, 2, 3), (6, 2, 1)])
def test_the_ceiling_on_success_is_above_the_enumerated_chi_square_and_optimum(n, size, r):
    hidden = families.hard_distribution(n, 0.2, share=size / math.sqrt(n))
    law, idle = mixture(hidden, r), mixture(tk.HiddenSet(hidden.base, np.zeros(n), size), r)
    best, chi_square = np.maximum(law, law.T).sum() / 2, (law**2 / idle).sum() - 1
    ceiling = bounds.hidden_set_success(hidden, r)
    assert 0.5 < best <= (1 + math.sqrt(chi_square)) / 2 <= ceiling
    assert ceiling - 0.5 < 1.3 * math.sqrt(chi_square) / 2


@pytest.mark.parametrize("target", [0.6, 0.75, 0.95])
def test_the_hidden_set_bound_is_where_the_ceiling_crosses_the_target(target):
    hidden = families.hard_distribution(256, 0.01)
    r = math.floor(bounds.hidden_set(hidden, target))
    assert bounds.hidden_set_success(hidden, r) < target < bounds.hidden_set_success(hidden, r + 1)
    assert [bounds.hidden_set_success(hidden, r) for r in (0, 10**15)] == [0.5, 1]


def test_the_hard_set_has_the_size_that_the_lower_bound_assumes():
    assert all(n / 16 <= families.hard_size(n) ** 2 <= n / 4 for n in range(4, 5000))


@pytest.mark.parametrize("gap", [0, 1e-320])
@pytest.mark.parametrize("bound", [*UPPER, bounds.fano])
def test_bounds_are_infinite_without_a_usable_gap(bound, gap):
    assert bound(tk.Domination([gap], [0])) == math.inf


@pytest.mark.parametrize("bound", [*UPPER, bounds.hidden_set])
def test_bounds_refuse_the_wrong_kind_of_instance(bound):
    with pytest.raises(ValueError, match="not TopK"):
        bound(families.top_k_gap(4, 2, 0.1))


@pytest.mark.parametrize("bound", [*UPPER, bounds.fano])
def test_bounds_refuse_a_target_of_one(bound):
    with pytest.raises(ValueError, match="target"):
        bound(families.planted(4, 1), 1)


@pytest.mark.parametrize("ratio", [bounds.blocks_ratio, bounds.untied_ratio])
def test_ratios_refuse_an_impossible_size(ratio):
    with pytest.raises(ValueError, match="n must be"):
        ratio(0)


@pytest.mark.parametrize(("v", "c", "name"), [(-1, 1, "v"), (1, 0, "c")])
def test_quiet_and_loud_needs_positive_constants(v, c, name):
    with pytest.raises(ValueError, match=f"{name} must be"):
        bounds.quiet_and_loud(families.planted(4, 1), v, c)
