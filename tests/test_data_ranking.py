"""The top K, its verdicts and its shares, on small records and on simulated instances."""

import itertools
import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import optimize, special, stats

import topk_lib as tk
from topk_lib.votes import Votes, evidence, model_free
from topk_lib.votes.bradley_terry import Fit, fit_scores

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
    assert 0.3 < result.items[0].share < 0.99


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
    result = tk.rank(records(*((a, b, 900, 100) for a, b in ["ab", "bc", "ca"])), 1)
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
    result = tk.rank(records(*pairs), k, resamples=40)
    mirrored = [(b, a, lost, won, tied) for a, b, won, lost, tied in reversed(pairs)]
    assert tk.rank(records(*mirrored), k, resamples=40) == result
    reseeded = tk.rank(records(*pairs), k, resamples=40, seed=1)
    assert (reseeded.top, verdicts(reseeded)) == (result.top, verdicts(result))
    assert sum(shares(result).values()) == pytest.approx(k, abs=1e-4)
    for item in result.items:
        assert item.verdict != ("out" if item.name in result.top else "in")


def test_pooled_leads_match_a_plain_sum():
    wins = np.random.default_rng(0).integers(0, 9, (6, 6)) * (1 - np.eye(6))
    wins[0, 3] = wins[3, 0] = 0
    met = wins + wins.T
    a = met / np.sqrt(met + met[met > 0].mean())
    for i, j in itertools.permutations(range(6), 2):
        # Each term is a weight, a rate of wins less 1/2, and the votes behind that rate.
        terms = [(a[i, o] * a[j, o], i, o) for o in range(6)] + [(2 * a[i, j] ** 2, i, j)]
        terms += [(-a[i, o] * a[j, o], j, o) for o in range(6)]
        terms = [(w, wins[x, y] / met[x, y] - 0.5, met[x, y]) for w, x, y in terms if w]
        lead = sum(w * rate for w, rate, _ in terms)
        variance = sum(w**2 / (4 * votes) for w, _, votes in terms)
        assert evidence.pooled(wins)[i, j] == pytest.approx(lead / math.sqrt(variance))


def test_one_common_opponent_can_decide():
    wins = 500 * (1 - np.eye(40))
    wins[0, 39], wins[39, 0] = 700, 300
    assert evidence.pooled(wins)[0, 1:39].max() < 2
    assert verdicts(tk.rank(of_matrix(wins), 1, resamples=0))["0"] == "in"


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("r", [7, 15, 40, 150])
def test_the_exact_error_on_two_equal_items_is_below_five_percent(method, r):
    results = (
        tk.rank(of_matrix([[0, w], [r - w, 0]]), 1, method=method, resamples=0)
        for w in range(r + 1)
    )
    wrong = [result.items[0].verdict == "in" for result in results]
    assert stats.binom.pmf(range(r + 1), r, 0.5) @ wrong <= 0.05


POPULARITY = np.geomspace(1, 30, 12)[np.arange(12) * 5 % 12]
SCHEDULES = {
    "even": 300,
    "skewed": np.outer(POPULARITY, POPULARITY).astype(int),
    "ladder": 500 * (abs(np.subtract.outer(range(12), range(12))) <= 2),
}
INSTANCES = {"equal": btl(12, 0), "btl": btl(12), "gap": tk.families.top_k_gap(12, 3, 0.1).P}


@pytest.mark.parametrize("schedule", SCHEDULES)
@pytest.mark.parametrize("instance", INSTANCES)
def test_verdicts_are_wrong_in_at_most_five_percent_of_runs(instance, schedule):
    rng, runs, wrong, decided = np.random.default_rng(0), 120, 0, 0
    for _ in range(runs):
        result = tk.rank(draw(INSTANCES[instance], SCHEDULES[schedule], rng), 3, resamples=0)
        said = [item for item in result.items if item.verdict != "undecided"]
        wrong += any(instance == "equal" or (int(i.name) < 3) != (i.verdict == "in") for i in said)
        decided += bool(said)
    assert wrong <= stats.binom.ppf(0.99, runs, 0.05)
    assert instance != "btl" or decided > runs / 2


def test_balanced_btl_is_fully_decided_by_three_thousand_votes_a_pair():
    rng, runs = np.random.default_rng(0), 200
    results = (tk.rank(draw(btl(32), 3000, rng), 8, resamples=0) for _ in range(runs))
    complete = sum("undecided" not in verdicts(result).values() for result in results)
    assert complete >= stats.binom.ppf(0.01, runs, 0.9)


def test_head_to_head_records_decide_the_gap_instance_before_totals_could():
    wins = np.round(tk.families.top_k_gap(128, 32, 0.05).P * 4000) * (1 - np.eye(128))
    assert evidence.pooled(wins)[31, 32] < 2
    expected = {str(item): "in" if item < 32 else "out" for item in range(128)}
    assert verdicts(tk.rank(of_matrix(wins), 32)) == expected


@pytest.mark.parametrize("share_met", [1, 0.85])
def test_the_default_keeps_the_gain_of_adaptive_on_the_gap_instance(share_met):
    rng, P, gains = np.random.default_rng(0), tk.families.top_k_gap(64, 16, 0.05).P, []
    for _ in range(60):
        votes = draw(P, 700 * (rng.random(P.shape) < share_met), rng)
        tops = (tk.rank(votes, 16, method=m, resamples=0).top for m in ("auto", "bradley-terry"))
        gains.append(np.subtract(*(int(max(map(int, top)) == 15) for top in tops)))
    assert np.mean(gains) > 2 * stats.sem(gains)


def test_a_fitted_verdict_says_so_and_yields_to_a_clear_head_to_head_record():
    chain = [(a, b, 7000, 3000) for a, b in itertools.pairwise("abcdefgh")]
    result = tk.rank(records(*chain), 4)
    assert (result.items[3].verdict, result.items[3].basis) == ("in", "bradley-terry")
    assert "in (Bradley–Terry)" in str(result)
    votes = tk.data.read_votes(records(*chain, ("e", "c", 12, 2)))
    assert Fit(votes.wins, votes.ties).above(0.025)[2, 4:].all()  # the fit alone would say "in"
    assert [verdicts(tk.rank(votes, 4))[name] for name in "ce"] == ["undecided"] * 2


def test_the_prior_lends_no_confidence_between_barely_linked_leagues():
    league = np.round(btl(10) * 2000) * (1 - np.eye(10))
    wins = np.kron(np.eye(2), league)
    wins[0, 10] = 1
    assert set(verdicts(tk.rank(of_matrix(wins), 10, resamples=0)).values()) == {"undecided"}


@pytest.mark.parametrize("won", [3, 10**9])  # choix converges on the first, and not on the second
def test_the_fit_of_an_unbeaten_record_solves_its_equation(won):
    half = optimize.brentq(lambda s: won * special.expit(-2 * s) - math.tanh(s / 2), 0, 30)
    assert fit_scores(np.array([[0.0, won], [0, 0]])) == pytest.approx([half, -half], abs=1e-4)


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
    assert sum(item.verdict == "undecided" for item in result.items) > model_free.LEAST_PANEL
    assert (sorted(map(int, result.top)), result.resamples) == (list(range(20, 40)), 100)
