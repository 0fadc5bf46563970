"""The selection, and ``top_k`` under every rule."""

import functools
import itertools
import math
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reference import agrees
from scipy.stats import chi2_contingency, chisquare

import topk_lib as tk
from topk_lib.measure.contenders import select_many
from topk_lib.rules.selection import select


def difference(x, y, r):
    return (x - y).sum(axis=-1)


def most_wins(wins, k):
    return np.argsort(-wins.sum(axis=1), kind="stable")[:k]


PAIRWISE = ["max", "combined", "cubes", "blocks", "untied", "sinh", "adaptive", difference]
WHOLE = ["count", "majority", most_wins]
RULES = [*WHOLE, *PAIRWISE]
quick = settings(max_examples=60, deadline=None, derandomize=True, database=None)


@st.composite
def tournaments(draw, largest=12):
    """Any table of who beats whom, and a k."""
    n = draw(st.integers(2, largest))
    upper = np.triu(
        np.reshape(draw(st.lists(st.booleans(), min_size=n * n, max_size=n * n)), (n, n)), 1
    )
    return upper | np.tril(~upper.T, -1), draw(st.integers(1, n - 1))


def run(table, k, trials, seed=0):
    """The items chosen in each run, and the pairs compared in each."""
    rng, items = np.random.default_rng(seed), np.arange(len(table))
    asked = [[] for _ in range(trials)]

    def once(pairs):
        def beats(others, pivot):
            pairs.extend(frozenset([item, pivot]) for item in others)
            return table[others, pivot]

        return tuple(sorted(select(items, k, beats, rng)))

    return [once(pairs) for pairs in asked], asked


def expected_comparisons(table, items, k):
    """The mean over every sequence of pivots, by plain recursion."""
    if k in (0, len(items)):
        return 0
    total = 0
    for pivot in items:
        ahead = {i for i in items if table[i, pivot]}
        rest = (ahead, k) if len(ahead) >= k else (items - ahead - {pivot}, k - len(ahead) - 1)
        total += len(items) - 1 + expected_comparisons(table, *rest)
    return total / len(items)


def even_wins(n, r):
    return np.full((n, n), r / 2)


@quick
@given(tournaments(), st.integers(0, 1000))
def test_a_winning_side_is_found_whatever_cycles_each_side_holds(tournament, seed):
    table, k = tournament
    top = np.random.default_rng(seed).permutation(len(table)) < k
    table = np.where(top[:, None] == top, table, top[:, None])
    assert set(run(table, k, 10, seed)[0]) == {tuple(np.flatnonzero(top))}


@quick
@given(tournaments())
def test_any_tournament_gives_k_items_and_no_pair_is_compared_twice(tournament):
    table, k = tournament
    for chosen, pairs in zip(*run(table, k, 5), strict=True):
        assert len(set(chosen)) == k
        assert len(set(pairs)) == len(pairs) and {len(pair) for pair in pairs} == {2}


@settings(quick, max_examples=10)
@given(tournaments(largest=7))
def test_mean_comparisons_match_the_recursion(tournament):
    table, k = tournament
    counts = np.array([len(pairs) for pairs in run(table, k, 1000)[1]])
    mean = expected_comparisons(table, set(range(len(table))), k)
    assert abs(counts.mean() - mean) <= 4.5 * counts.std() / math.sqrt(1000) + 1e-9


def test_the_batched_selection_has_the_law_of_the_recursion():
    table = np.triu(np.random.default_rng(1).random((6, 6)) < 0.6, 1)
    table |= np.tril(~table.T, -1)
    many = select_many(lambda _, i, j: table[i, j], 3000, 6, 3, np.random.default_rng(0))
    seen = Counter(tuple(np.flatnonzero(row)) for row in many), Counter(run(table, 3, 3000)[0])
    assert len(seen[0]) > 2
    assert chi2_contingency([[c[key] for key in seen[0] | seen[1]] for c in seen]).pvalue > 1e-4


def test_tournaments_in_one_batch_keep_their_own_answers():
    ranks = np.array(list(itertools.permutations(range(5))))
    chosen = select_many(
        lambda t, i, j: ranks[t, i] < ranks[t, j], 120, 5, 2, np.random.default_rng(0)
    )
    assert (chosen == (ranks < 2)).all()


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize(("n", "k"), [(2, 1), (3, 1), (3, 2), (9, 1), (9, 4), (9, 8)])
def test_every_rule_finds_a_clear_top_under_any_labels(rule, n, k):
    wins = tk.draw_comparisons(tk.families.top_k_gap(n, k, 0.2), 20_000)
    ranks = np.random.default_rng(n + k).permutation(n)
    found = tk.top_k(wins[np.ix_(ranks, ranks)], k, rule)
    assert found.items.tolist() == np.flatnonzero(ranks < k).tolist()
    assert (found.comparisons == 0) if rule in WHOLE else (found.comparisons >= n - 1)


@pytest.mark.parametrize("rule", RULES)
def test_a_full_tie_is_broken_uniformly(rule):
    rng = np.random.default_rng(0)
    wins = even_wins(4, 114)  # blocks needs 113 games
    seen = Counter(tuple(tk.top_k(wins, 2, rule, rng).items) for _ in range(150))
    assert len(seen) == 6
    assert chisquare(list(seen.values())).pvalue > 1e-4


@pytest.mark.parametrize("rule", [rule for rule in RULES if rule != "blocks"])
def test_a_tie_at_the_boundary_leaves_the_clear_places_alone(rule):
    wins = [[0, 900, 900, 1000], [100, 0, 500, 900], [100, 500, 0, 900], [0, 100, 100, 0]]
    assert {tuple(tk.top_k(wins, 2, rule, seed).items) for seed in range(30)} == {(0, 1), (0, 2)}


@pytest.mark.parametrize("rule", RULES)
def test_a_seed_repeats_and_neither_input_nor_diagonal_matters(rule):
    wins = tk.draw_comparisons(tk.families.top_k_gap(12, 5, 0), 400)
    marked = wins + np.diag([np.nan, -1, *range(10)])
    before = marked.copy()
    assert (tk.top_k(marked, 5, rule, 7).items == tk.top_k(wins.tolist(), 5, rule, 7).items).all()
    np.testing.assert_array_equal(marked, before)


def test_count_and_majority_differ_as_defined():
    wins = [[0, 6, 6], [4, 0, 10], [4, 0, 0]]  # item 0 wins both pairs, and item 1 most games
    assert tk.top_k(wins, 1, "majority").items.tolist() == [0]
    assert tk.top_k(wins, 1, "count").items.tolist() == [1]


def test_max_discounts_the_head_to_head_record_by_root_two():
    def best(lead):  # item 0 leads by 10 against the third item, and item 1 by `lead` head to head
        wins = [[0, 50 - lead / 2, 100], [50 + lead / 2, 0, 90], [0, 10, 0]]
        return tk.top_k(wins, 1, "max").items.tolist()

    assert (best(14), best(16)) == ([0], [1])


def test_a_readers_rule_gets_float_rows_with_the_record_last():
    wins, seen = np.array([[0, 9, 8], [1, 0, 7], [2, 3, 0]]), set()

    def spy(x, y, r):
        assert (x.dtype, r) == (float, 10)
        seen.update(frozenset(map(tuple, pair)) for pair in zip(x, y, strict=True))
        return difference(x, y, r)

    for seed in range(20):
        tk.top_k(wins, 1, spy, seed)
    pairs = [((8, 9), (7, 1)), ((9, 8), (3, 2)), ((1, 7), (2, 3))]
    assert seen == set(map(frozenset, pairs))


def test_a_rule_that_favours_one_row_still_takes_linear_work():
    def biased(x, y, r):
        return np.ones(len(x))

    runs = [tk.top_k(even_wins(200, 2), 20, biased, seed).comparisons for seed in range(10)]
    assert np.mean(runs) < 4 * 200


@pytest.mark.parametrize("rule", ["adaptive", "sinh"])
def test_uneven_counts_do_not_reward_playing_more(rule):
    rng, P = np.random.default_rng(0), tk.families.btl(np.linspace(0, 3, 8), 3).P
    games = rng.integers(500, 2000, (8, 8))
    games[:, -1] *= 100
    games[0, 5] = games[2, 4] = 0
    upper = np.triu(rng.binomial(games, P), 1)
    wins = upper + np.triu(games - upper, 1).T
    assert wins.sum(axis=1).argmin() != 7
    assert tk.top_k(wins, 3, rule).items.tolist() == [0, 1, 2]


@pytest.mark.parametrize("rule", RULES)
def test_half_wins_count_or_are_refused_by_name(rule):
    wins = [[0, 0.5, 1.5], [99.5, 0, 20], [98.5, 80, 0]]
    if rule in ("cubes", "blocks", "untied"):
        with pytest.raises(ValueError, match=f"{rule} needs whole counts"):
            tk.top_k(wins, 1, rule)
    else:
        assert tk.top_k(wins, 1, rule).items.tolist() == [2]


@pytest.mark.parametrize("rule", ["count", "majority", "max", "combined", "cubes", "blocks"])
def test_other_rules_refuse_uneven_counts(rule):
    with pytest.raises(ValueError, match=r"\[0, 2\] = 5.0.*Use adaptive"):
        tk.top_k([[0, 3, 4], [1, 0, 2], [1, 2, 0]], 1, rule)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"wins": [[0, 1, 2], [1, 0, 2]]}, "square"),
        ({"wins": [[0, 1], [1]]}, "rectangular"),
        ({"wins": [[0, "a"], [1, 0]]}, "numbers"),
        ({"wins": [[0]]}, "number of items"),
        ({"wins": [[0, -1], [3, 0]]}, r"wins\[0, 1\] = -1"),
        ({"wins": [[0, 1], [np.nan, 0]]}, r"wins\[1, 0\] = nan"),
        ({"wins": [[0, np.inf], [1, 0]]}, r"wins\[0, 1\] = inf"),
        ({"wins": np.zeros((3, 3))}, "no comparisons"),
        ({"wins": np.eye(6, k=1)}, "item 0 met only 1 of the other 5"),
        ({"k": 0}, "k must be a whole number from 1 to 2"),
        ({"k": 3}, "k must"),
        ({"k": 1.5}, "k must"),
        ({"k": True}, "k must"),
        ({"rule": "oracle"}, "choose from count.*majority"),
        ({"rule": lambda x, y, r: x - y}, "axis=-1"),
        ({"rule": lambda x, y, r: x[..., 0] * np.nan}, "NaN"),
        ({"target": 0.5}, "target"),
        ({"wins": even_wins(1025, 2), "rule": "blocks"}, "for blocks"),
        ({"wins": [[0, 70], [0, 0]], "rule": "blocks"}, "at least 75 here.*r = 70"),
        ({"rule": lambda wins, k: [0, 1]}, r"k = 1 different indices from 0 to 2.*2 of them"),
        ({"rule": lambda wins, k: [1, 1], "k": 2}, "twice"),
        ({"rule": lambda wins, k: [3]}, "gave 3"),
        ({"rule": lambda wins, k: [-1]}, "gave -1"),
        ({"rule": lambda wins, k: wins.sum(axis=1)}, "floats.*argsort"),
        ({"rule": lambda wins, k: wins[0] > 0}, "True and False"),
        ({"rule": lambda wins, k: None}, "gave None"),
    ],
)
def test_bad_input_is_named(change, message):
    with pytest.raises(ValueError, match=message):
        tk.top_k(**{"wins": even_wins(3, 2), "k": 1} | change)


def test_blocks_runs_from_the_r_that_its_error_names():
    assert tk.top_k([[0, 75], [0, 0]], 1, "blocks").items.tolist() == [0]


@pytest.mark.parametrize(
    "rule",
    [
        lambda wins, k, power=1: most_wins(wins**power, k),
        lambda matrix, size: set(most_wins(matrix, size).tolist()),
        lambda wins, k, rng: rng.permutation(most_wins(wins, k)),
        functools.partial(lambda scale, wins, k: most_wins(scale * wins, k), 2),
    ],
)
def test_a_whole_matrix_rule_is_known_by_its_arguments_and_takes_sparse_games(rule):
    wins = np.diag([1, 9, 2, 8], k=1)
    assert tk.top_k(wins, 2, rule).items.tolist() == [1, 3]


@pytest.mark.parametrize(
    "rule", [lambda x, y, r=None: difference(x, y, r), lambda *a: difference(*a)]
)
def test_a_function_that_can_take_three_arguments_compares_rows(rule):
    assert tk.top_k([[0, 2, 1], [8, 0, 4], [9, 6, 0]], 2, rule).comparisons > 0


def test_a_whole_matrix_rule_cannot_read_the_ranks_from_the_labels():
    found = tk.success_probability(
        tk.families.top_k_gap(5, 2, 0.3), lambda wins, k: [0, 1], 9, trials=2000
    )
    assert agrees(found, 1 / math.comb(5, 2))


def test_a_whole_matrix_rule_is_refused_where_rows_are_compared():
    with pytest.raises(ValueError, match=r"Top-K rule f\(wins, k\).*f\(x, y, r\)"):
        tk.sample_complexity(tk.families.planted(4, 1), most_wins)
