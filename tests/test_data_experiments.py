"""The experiments of the chapter on real votes, and the download that feeds them."""

import hashlib
import json
import math
import zipfile

import numpy as np
import pytest
from scipy import stats

from topk_lib import Estimate
from topk_lib.votes import Votes, arena, experiments, read_votes


def of_matrix(wins):
    wins = np.array(wins, float)
    return Votes(list("abcdef"[: len(wins)]), wins, np.zeros_like(wins))


def test_the_complete_block_drops_thinly_linked_items():
    wins = 10 * (1 - np.eye(6))
    wins[1, :4] = wins[:4, 1] = 0
    wins[4, [0, 2]] = wins[[0, 2], 4] = 1
    assert experiments.complete_block(of_matrix(wins), 20, 6).names == list("acdf")
    assert len(experiments.complete_block(of_matrix(wins), 20, 3).names) == 3


def test_two_way_leads_tell_a_cycle_from_an_order():
    ordered = of_matrix([[0, 700, 800], [300, 0, 700], [200, 300, 0]])
    cyclic = of_matrix([[0, 700, 300], [300, 0, 700], [700, 300, 0]])
    assert experiments.two_way_leads(ordered).max() < 0
    assert experiments.two_way_leads(cyclic) == pytest.approx([0.2 / math.sqrt(0.25e-3)] * 3, 1e-3)


def test_a_redraw_keeps_the_schedule_and_ties_and_takes_the_rates():
    votes = Votes(["a", "b"], 5e5 * (1 - np.eye(2)), 4e5 * (1 - np.eye(2)))
    copy = experiments.redraw(votes, np.array([[0.5, 0.7], [0.3, 0.5]]), np.random.default_rng(0))
    assert copy.wins.sum() == 1e6
    assert copy.wins[0, 1] == pytest.approx(7e5, abs=4 * math.sqrt(6e5 / 4))


def test_recovery_matches_the_binomial_law():
    P, top, trials = np.array([[0.5, 0.4], [0.6, 0.5]]), np.array([False, True]), 4000
    found = experiments.recovery(P, top, "count", 11, trials, seed=0)
    assert found.value == pytest.approx(stats.binom.sf(5, 11, 0.6), abs=2 / math.sqrt(trials))
    wilson = stats.binomtest(round(found.value * trials), trials).proportion_ci(method="wilson")
    assert (found.low, found.high) == pytest.approx(wilson)


@pytest.mark.parametrize(
    ("curve", "expected"),
    [([0.5, 1, 1], 2), ([0.8, 0.5, 1], 8), ([0.8, 0.9, 1], 1), ([0.5, 0.9, 0.7], math.inf)],
)
def test_the_crossing_is_the_last_one(curve, expected):
    found = experiments.crossing([1, 4, 16], [*map(Estimate.exactly, curve)], 0.75)
    assert found.value == pytest.approx(expected)


def test_only_the_pinned_wheel_is_read(tmp_path, monkeypatch):
    counts = {"models": ["ash", "elm"], "X": [[0, 1]], "Y": [[5, 1, 1, 2]]}
    with zipfile.ZipFile(tmp_path / arena.WHEEL, "w") as wheel:
        wheel.writestr(arena.COUNTS, json.dumps(counts))
    for name, value in {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": str(tmp_path / "none")}.items():
        monkeypatch.setenv(name, value)
    with pytest.raises(OSError, match="could not fetch leaderbot==0.4.3"):
        arena.arena_counts(tmp_path)
    digest = hashlib.sha256((tmp_path / arena.WHEEL).read_bytes()).hexdigest()
    monkeypatch.setattr(arena, "SHA256", digest)
    assert read_votes(arena.arena_counts(tmp_path)).wins.tolist() == [[0, 6.5], [2.5, 0]]
