"""The experiments of the chapter on real votes, and the download that feeds them."""

import hashlib
import json
import math
import zipfile

import numpy as np
import pytest
from scipy import stats

from topk_lib.votes import arena, experiments
from topk_lib.votes.votes import Votes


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
    assert experiments.two_way_leads(ordered, 1, 0).leads.max() < 0
    leads, noise, limit = experiments.two_way_leads(cyclic, 400, 0)
    assert leads == pytest.approx([0.2 / math.sqrt(0.25e-3)] * 3, 1e-3)
    assert np.mean(noise[:, 0] > limit) < 0.05 < np.mean(noise[:, 0] > 0)


def test_a_redraw_keeps_the_schedule_and_ties_and_takes_the_rates():
    votes = Votes(["a", "b"], 5e5 * (1 - np.eye(2)), 4e5 * (1 - np.eye(2)))
    (wins,) = votes.redraw(np.array([[0.5, 0.7], [0.3, 0.5]]), 1, np.random.default_rng(0))
    assert wins.sum() == pytest.approx(1e6)
    assert wins[0, 1] == pytest.approx(7e5, abs=4 * math.sqrt(6e5 / 4))


def test_drawn_votes_have_the_rates_of_each_seat():
    games = np.array([[0, 10**6], [3 * 10**6, 0]])
    votes = experiments.draw_votes(np.array([[0.5, 0.8], [0.4, 0.5]]), games, 0, ties=0.5)
    assert votes.left.met.tolist() == games.tolist()
    assert votes.left.lead[[0, 1], [1, 0]] == pytest.approx([6e5, -6e5], abs=4 * math.sqrt(3e6))
    assert votes.ties[0, 1] == pytest.approx(0.2e6 + 1.2e6, abs=4 * math.sqrt(1e6))


def test_recovery_matches_the_binomial_law():
    found = experiments.recovery(of_matrix([[0, 4], [6, 0]]), ["b"], "count", 11, 2000, seed=0)
    assert found.value == pytest.approx(stats.binom.sf(5, 11, 0.6), abs=2 / math.sqrt(2000))
    assert found.high - found.low == pytest.approx(2 * 1.96 * math.sqrt(0.186 / 2000), 0.1)


def test_only_the_pinned_wheel_is_read(tmp_path, monkeypatch):
    counts = {"models": ["ash", "elm"], "X": [[0, 1]], "Y": [[5, 1, 1, 2]]}
    with zipfile.ZipFile(path := tmp_path / arena.WHEEL, "w") as wheel:
        wheel.writestr(arena.COUNTS, json.dumps(counts))
    with monkeypatch.context() as patch:
        patch.setattr(arena, "SHA256", hashlib.sha256(path.read_bytes()).hexdigest())
        assert arena.arena_votes(tmp_path).wins.tolist() == [[0, 6.5], [2.5, 0]]
    with pytest.raises(OSError, match="not the file expected"):
        arena.arena_votes(tmp_path)
    assert not path.exists()
