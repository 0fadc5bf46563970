"""The top K, its verdicts and its shares, on small records and on simulated instances."""

import itertools
import math

import choix
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import optimize, special, stats

import topk_lib as tk
from topk_lib.votes import model_free
from topk_lib.votes.bradley_terry import Fit
from topk_lib.votes.votes import Votes

METHODS = ["adaptive", "bradley-terry"]


def records(*pairs):
    """Rows from (item, item, wins, losses, ties), where ties may be left out."""
    rows = [
        (left, right, outcome, count)
        for left, right, *counts in pairs
        for outcome, count in zip(["left", "right", "tie"], counts, strict=False)
    ]
    return pd.DataFrame(rows, columns=["left", "right", "winner", "count"])


def of_matrix(wins):
    wins = np.array(wins, float)
    return Votes([str(item) for item in range(len(wins))], wins, np.zeros_like(wins))


def draw(P, games, rng):
    """Shuffled votes, in which an item's name is its true place."""
    games = np.triu(np.broadcast_to(games, P.shape), 1)
    won = rng.binomial(games, P)
    return of_matrix(won + (games - won).T).among(rng.permutation(len(P)))


def verdicts(result):
    return {item.name: item.verdict for item in result.items}


def shares(result):
    return {item.name: item.share for item in result.items}


def btl(n, width=2):
    return tk.families.btl(np.linspace(width, 0, n), 1).P


def test_a_tie_is_half_a_win_each():
    rows = records(("ash", "elm", 2, 1, 40), ("ash", "fir", 6, 4), ("elm", "fir", 6, 4))
    result = tk.rank(rows, 2)
    assert [(i.name, i.wins) for i in result.items] == [("ash", 28), ("elm", 27), ("fir", 8)]


def test_the_schedule_counts_for_more_than_the_win_rate():
    assert tk.rank(records(("yew", "elm", 7, 3), ("elm", "fir", 90, 10)), 1).top == ["yew"]


def test_an_outsider_with_a_short_unbeaten_record_is_not_first():
    season = records(("ace", "elm", 30, 6), ("elm", "fir", 25, 10), ("new", "fir", 3, 0))
    assert tk.rank(season, 1).top == ["ace"]


@pytest.mark.parametrize(
    "rows",
    [
        records(("yew", "elm", 5, 0)),
        records(("yew", "elm", 3, 0), ("yew", "fir", 3, 0), ("elm", "fir", 2, 1)),
        records(*((a, b, 1, 0) for a, b in itertools.pairwise(["yew", *"edcba"]))),
    ],
)
def test_tiny_and_unbeaten_records_give_no_certainty(rows):
    result = tk.rank(rows, 1)
    assert result.top == ["yew"]
    assert set(verdicts(result).values()) == {"undecided"}
    assert 1 / len(result.items) < result.items[0].share < 0.99


@pytest.mark.parametrize("method", METHODS)
def test_items_level_at_the_boundary_are_shown_as_level(method):
    rows = records(("yew", "elm", 9, 3), ("yew", "fir", 9, 3), ("elm", "fir", 6, 6))
    result = tk.rank(rows, 2, method=method)
    assert (result.top, result.level) == (["yew", "elm"], ["elm", "fir"])
    assert shares(result)["elm"] == shares(result)["fir"]
    assert "Top 2: yew; and 1 of elm, fir (level)" in str(result)
    assert tk.rank(rows, 1, method=method).level == []


@pytest.mark.parametrize("method", METHODS)
def test_all_ties_give_equal_chances(method):
    rows = records(*((a, b, 0, 0, 50) for a, b in itertools.combinations("abcd", 2)))
    result = tk.rank(rows, 1, method=method)
    assert {(item.share, item.verdict) for item in result.items} == {(0.25, "undecided")}
    assert result.level == list("abcd")


def test_a_cycle_decides_nothing_and_is_reported():
    result = tk.rank(records(*((a, b, 900, 100) for a, b in ["ab", "bc", "ca"])), 1, seats=False)
    assert set(verdicts(result).values()) == {"undecided"}
    assert result.level == list("abc")
    assert "contradict SST: in 3 of the pairs" in result.notes[-1]


def test_strays_are_unplaced_and_two_bodies_are_refused():
    body = [(a, b, 3, 1) for a, b in itertools.combinations("abcde", 2)]
    result = tk.rank(records(*body, ("x", "y", 50, 0), ("z", "z", 1, 0)), 2)
    assert result.top == ["a", "b"]
    assert [(i.name, i.share) for i in result.items if i.verdict == "unplaced"] == [
        (name, None) for name in "xyz"
    ]
    with pytest.raises(ValueError, match=r"2 groups that never meet.*\[a, b\], \[x, y\]"):
        tk.rank(records(("a", "b", 3, 1), ("x", "y", 9, 1)), 1)


@pytest.mark.parametrize(
    "bad", [{"k": 0}, {"k": 2}, {"k": 1.5}, {"method": "elo"}, {"resamples": -1}, {"seed": -1}]
)
def test_bad_arguments_are_named(bad):
    with pytest.raises(ValueError, match=rf"\b{next(iter(bad))}\b"):
        tk.rank(records(("a", "b", 3, 1)), **{"k": 1} | bad)


COUNTS = st.sampled_from([0, 1, 2, 13, 400, 10**9])


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.tuples(COUNTS, COUNTS, COUNTS), min_size=10, max_size=10), st.integers(1, 4))
def test_any_record_gives_one_coherent_answer(counts, k):
    pairs = [(*p, *c) for p, c in zip(itertools.combinations("abcde", 2), counts, strict=True)]
    pairs += [(a, b, 1, 0, 0) for a, b in itertools.pairwise("abcde")]
    result = tk.rank(records(*pairs), k, resamples=40, seats=False)
    mirrored = [(b, a, lost, won, tied) for a, b, won, lost, tied in reversed(pairs)]
    assert tk.rank(records(*mirrored), k, resamples=40, seats=False).items == result.items
    reseeded = tk.rank(records(*pairs), k, resamples=40, seed=1, seats=False)
    assert (reseeded.top, verdicts(reseeded)) == (result.top, verdicts(result))
    assert sum(shares(result).values()) == pytest.approx(k, abs=1e-4)
    for item in result.items:
        assert item.verdict != ("out" if item.name in result.top else "in")


@pytest.mark.parametrize("share_met", [1, 0.85])
def test_the_default_keeps_the_gain_of_adaptive_on_the_gap_instance(share_met):
    rng, P, gains = np.random.default_rng(0), tk.families.top_k_gap(64, 16, 0.05).P, []
    for _ in range(60):
        votes = draw(P, 700 * (rng.random(P.shape) < share_met), rng)
        tops = (tk.rank(votes, 16, method=m, resamples=0).top for m in ("auto", "bradley-terry"))
        gains.append(np.subtract(*(int(max(map(int, top)) == 15) for top in tops)))
    assert np.mean(gains) > 2 * stats.sem(gains)


@pytest.mark.parametrize("method", METHODS)
def test_shares_match_a_bootstrap_of_rows(method):
    won, lost, tied = 110, 95, 200
    rows = np.random.default_rng(0).multinomial(405, np.divide([won, lost, tied], 405), 20_000)
    expected = np.mean((1 + np.sign(rows[:, 0] - rows[:, 1])) / 2)
    result = tk.rank(records(("a", "b", won, lost, tied)), 1, method=method, resamples=20_000)
    assert shares(result)["a"] == pytest.approx(expected, abs=4 * math.sqrt(2 * 0.13 / 20_000))


def test_a_crowd_of_contenders_gets_a_panel_and_fewer_resamples(monkeypatch):
    monkeypatch.setattr(model_free, "WORK", 1)
    wins = np.round(btl(40, 0.1) * 2000) * (1 - np.eye(40))
    result = tk.rank(of_matrix(wins[::-1, ::-1]), 20, progress=False)
    assert sum(item.verdict == "undecided" for item in result.items) > model_free.PANEL
    assert (sorted(map(int, result.top)), result.resamples) == (list(range(20, 40)), 100)


def test_an_item_is_not_in_while_unplaced_items_could_displace_it():
    body = [(a, b, 900, 100) for a, b in itertools.combinations("abcdef", 2)]
    result = tk.rank(records(*body, ("x", "y", 1, 1)), 3, seats=False)
    said = [item.verdict for item in result.items]
    assert said == ["in", *["in (main group)"] * 2, *["out"] * 3, *["unplaced"] * 2]


@pytest.mark.parametrize("method", METHODS)
def test_an_advantage_of_seat_decides_nothing_and_moves_no_share(method):
    rows = records(("ash", "elm", 420, 180), ("elm", "ash", 140, 60))
    result = tk.rank(rows, 1, method=method)
    assert {(item.verdict, item.share) for item in result.items} == {("undecided", 0.5)}
    assert "The left seat wins 70%" in result.notes[-1]
    assert verdicts(tk.rank(rows, 1, seats=False))["ash"] == "in"


def test_a_file_that_lists_the_winner_first_is_still_ordered():
    rows = records(("yew", "elm", 90, 0), ("elm", "yew", 30, 0))
    assert tk.rank(rows, 1).top == ["yew"]
    assert "--ignore-seats" in tk.rank(rows, 1).notes[-1]


def test_a_schedule_without_cycles_leaves_its_two_ends_undecided():
    rows = records(*((a, b, 600, 400) for a, b in ["AF", *itertools.pairwise("BCDEF")]))
    expected = dict.fromkeys("AB", "undecided") | dict.fromkeys("CDEF", "out")
    assert verdicts(tk.rank(rows, 1, seats=False)) == expected


def test_the_table_of_a_knockout_season_explains_its_top():
    rng, n = np.random.default_rng(0), 300
    strength, wins = np.arange(2, n + 2) ** -0.6, np.zeros((n + 1, n + 1))
    entry = 1 / (1 + (np.arange(n) / 75) ** 3)
    for size in [128] * 4 + [32] * 60:
        field = rng.permutation(rng.choice(n, size, replace=False, p=entry / entry.sum()))
        while len(field) > 1:
            i, j = field[::2], field[1::2]
            won = rng.random(len(i)) < strength[i] / (strength[i] + strength[j])
            field = np.where(won, i, j)
            wins[field, i + j - field] += 1
    wins[n, [40, 60]] = 1  # two wins in two games
    result = tk.rank(of_matrix(wins), 5)
    assert shares(result)[str(n)] < 0.02 < 0.25 < result.items[4].share
    assert sum(item.share or 0 for item in result.items[20:]) < 0.05 * 5


@pytest.mark.parametrize("won", [3, 10**9])
def test_the_fit_of_an_unbeaten_record_solves_its_equation(won):
    fit = Fit(of_matrix([[0, won], [0, 0]]))
    half = optimize.brentq(lambda s: won * special.expit(-2 * s) - s / fit.variance[0], 0, 30)
    assert fit.scores == pytest.approx([half, -half], rel=1e-4)


def test_the_fit_agrees_with_choix_even_on_a_ladder():
    rng, steps = np.random.default_rng(0), abs(np.subtract.outer(range(20), range(20)))
    for games, error in [(5000, 1e-3), (200 * (steps <= 2), 0.05)]:
        votes = draw(btl(20, 4), games, rng)
        scores = Fit(votes).scores
        expected = choix.ilsr_pairwise_dense(votes.wins, max_iter=1000)
        assert scores - scores.mean() == pytest.approx(expected, abs=error)
