"""Decide between two items with a Domination rule.

Each other item is a coordinate. The head-to-head record is one more, but not an ordinary one: one
item's win is the other's loss.
"""

from __future__ import annotations

import math

import numpy as np
from numpy.random import Generator

from topk_lib import rules
from topk_lib.rules.adaptive_top_k import adaptive_top_k
from topk_lib.rules.rows import Rows, UnevenRows
from topk_lib.rules.rule import OwnRule, Rule, Setting, largest_score, total
from topk_lib.rules.standardised import SADDLE, STEEPNESS, divide, rarity_weight, safe_sinh
from topk_lib.valid import Array, Indices


def pair_setting(r: int, n: int, alpha: float) -> Setting:
    """The setting of one decision, strict enough that all n^2 of them can be right together."""
    return Setting(r, n, alpha / n**2)


def pair_statistic(rule: Rule | OwnRule, rows: Rows, setting: Setting, rng: Generator) -> Array:
    """Positive where the first item seems better. For ``blocks``, the rows come block by block."""
    if not rules.is_built_in(rule):
        return _own_statistic(rule, rows, setting, rng)
    if rule is rules.blocks:
        scores, record = _tally(rows.x - rows.y, rng), _tally(rows.won - rows.lost, rng)
    else:
        scores = rule.scores(rows.x, rows.y, setting, rng)
        record = record_score(rule, rows.won - rows.lost, setting.r)
    return combine(rule, rows, scores, record, setting, rng)


def record_score(rule: Rule, lead: Array, games: Array | int) -> Array:
    """The score of a head-to-head record. Its ``lead`` is a tally of votes, none of them tied."""
    z = divide(lead, np.sqrt(games))
    if rule is rules.cubes:
        return lead**3
    if rule is rules.untied:
        return z**3 + 2 * z
    if rule is rules.sinh:
        return safe_sinh(SADDLE * z)
    if rule is rules.adaptive:
        return rarity_weight(np.asarray(games)) * safe_sinh(STEEPNESS * z)
    return lead


def record_scale(rule: Rule) -> float:
    """What shrinks a record in the search for the largest score, where its variance is double."""
    return 1.0 if rule is rules.blocks else math.sqrt(0.5)


def combine(
    rule: Rule, rows: Rows, scores: Array, record: Array, setting: Setting, rng: Generator
) -> Array:
    """A built-in rule's statistic, from the ``scores`` of the columns and that of the record."""
    scores = rows.with_record(scores, record)
    if rule is rules.adaptive:
        return adaptive_top_k(rows, scores)
    added = total(scores)
    if rule.threshold is None:
        return added
    largest = largest_score(rows.with_record(scores, record_scale(rule) * record), rng)
    return np.where(abs(largest) >= rule.threshold(*setting), largest, added)


def adaptive_lead(wins: Array, i: Indices, j: Indices) -> Array:
    """The statistic of ``adaptive`` for each ``i`` against its ``j``, with any numbers of games."""
    rows = UnevenRows(wins, i, j)
    z, w, variance = rows.standardised()
    record = record_score(rules.adaptive, rows.won - rows.lost, rows.won + rows.lost)
    scores = rows.with_record(rarity_weight(variance) * safe_sinh(STEEPNESS * (z + w) / 2), record)
    return adaptive_top_k(rows, rows.weights * scores)


def sinh_lead(wins: Array, i: Indices, j: Indices) -> Array:
    """The same for ``sinh``."""
    rows = UnevenRows(wins, i, j)
    record = record_score(rules.sinh, rows.won - rows.lost, rows.won + rows.lost)
    return total(rows.with_record(safe_sinh(SADDLE * rows.standardised()[0]), record))


def _tally(leads: Array, rng: Generator) -> Array:
    """One vote for each block on the first axis, by a coin where the block is tied."""
    words = rng.integers(2**64, size=leads.size // 64 + 1, dtype=np.uint64)
    coins = np.unpackbits(words.view(np.uint8), count=leads.size).view(np.int8)
    ayes = leads >= coins.reshape(leads.shape)  # a lead of 0 passes only a coin of 0
    tally: Array = 2.0 * ayes.sum(axis=0, dtype=np.int16) - len(leads)
    return tally


def _own_statistic(rule: Rule | OwnRule, rows: Rows, setting: Setting, rng: Generator) -> Array:
    """A reader's rule gets the record as its last coordinate, and a coin says which row is X.

    Without the coin, a rule that favours X would always vote against the pivot, and the selection
    would take cubic time.
    """
    shape = len(rows.x), setting.n - 2
    opponents = rows.with_record(np.ones(rows.x.shape), 0) > 0
    x = np.column_stack([rows.x[opponents].reshape(shape), rows.won])
    y = np.column_stack([rows.y[opponents].reshape(shape), rows.lost])
    swap = rng.random((len(x), 1)) < 0.5
    statistic = rule.statistic(np.where(swap, y, x), np.where(swap, x, y), setting, rng)
    return np.where(swap[:, 0], -statistic, statistic)
