"""Simulate the selection on the contenders: the items that could cross the boundary.

Only their rows are drawn, so a trial takes time in proportion to n. An item is left out if the
computed chance that it loses its place, against the last item of its own side or any item of the
other, is negligible. Many trials are run side by side.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import cache, partial

import numpy as np
from numpy.random import Generator

from topk_lib import rules, valid
from topk_lib.measure import progress
from topk_lib.measure.curve import Curve
from topk_lib.measure.pair_errors import pair_error
from topk_lib.measure.rows import row_drawer, swap_ratio, swapped_success
from topk_lib.measure.sampling import in_slabs
from topk_lib.model.instances import TopK
from topk_lib.rules.pairs import combine, pair_setting, pair_statistic, record_score
from topk_lib.rules.rows import Rows
from topk_lib.rules.rule import OwnRule, Rule, Setting, is_positive
from topk_lib.rules.top_k import blocks_for
from topk_lib.valid import Array, Indices, Mask

LEFT_OUT = 0.1  # the most that the left-out items risk, in standard errors of a batch's success
FEW_ITEMS = 12  # up to this many, drawing them all is quicker than choosing among them
DISTANCE_STEP = 1.2  # errors are computed at distances from the boundary that grow by this factor
GAMES_STEP = 1.1  # and at numbers of games that grow by this one. The nearer or fewer is charged
NO_ERROR = 1e-6  # distances stop growing once all pairs together err less often than this
MAX_TABLE = 10**6  # scores. Looking one up in a larger table is no quicker than working it out
MANY_COINS = 200  # games, from which a rounded normal is within 3e-4 of the law of a tally of cubes
ROUNDING_VARIANCE = 1 / 3  # what rounding to every second whole number adds
PILOT = 64  # trials of the two items at the boundary, to find where the search should start

Decide = Callable[[Rows, Generator], Array]


def selection_curve(instance: TopK, rule: Rule | OwnRule, alpha: float) -> Curve:
    """How often the selection, with this rule making its decisions, returns the top k."""
    n, k = instance.n, instance.k
    step = blocks_for(pair_setting(1, n, alpha)) if rule is rules.blocks else 1

    @cache
    def risks(r: int) -> Array:
        if rules.is_built_in(rule) and n > FEW_ITEMS:
            return item_risks(instance, rule, pair_setting(r, n, alpha))
        return np.ones(n)

    def sample(r: int, trials: int, rng: Generator) -> Array:
        fewer = int(GAMES_STEP ** math.floor(math.log(max(r // step, 1), GAMES_STEP)))
        items = contenders(
            risks(min(fewer * step, r)), LEFT_OUT * math.sqrt(alpha * (1 - alpha) / trials)
        )
        if not items.size:
            return np.ones(trials)
        return select_among(instance, items, rule, pair_setting(r, n, alpha), trials, rng)

    def pilot(r: int, rng: Generator) -> int:
        """Double r until the two items at the boundary are told apart, and step half back."""
        r = max(r, step)
        while 2 * r < valid.MAX_R:
            boundary, setting = np.array([k - 1, k]), pair_setting(r, n, alpha)
            if select_among(instance, boundary, rule, setting, PILOT, rng).mean() > 1 - alpha:
                break
            r *= 2
        return math.ceil(r / math.sqrt(2))

    return Curve(sample, step=step, pilot=pilot)


def select_among(
    instance: TopK,
    items: Indices,
    rule: Rule | OwnRule,
    setting: Setting,
    trials: int,
    rng: Generator,
) -> Array:
    """Draw the rows of some ``items``, run the selection on them, and score its answers."""
    n, r, places = instance.n, setting.r, int((items < instance.k).sum())
    blocks = blocks_for(setting) if rule is rules.blocks else 1
    decide, counts = _decider(rule, setting, trials * len(items) * n)
    draw = row_drawer(instance.P, items, r // blocks, trials * blocks)
    width = n * max(1, blocks // 8)  # blocks keeps its totals in single bytes

    def play(trials: int) -> Array:
        progress.report(f"{len(items)} contenders at r = {r:,}")
        wins = draw(trials * blocks, rng)
        wins = wins.reshape(blocks, trials, -1, n) if blocks > 1 else wins.astype(counts)
        ratio = swap_ratio(instance, wins[..., places - 1, :], wins[..., places, :])
        labels = np.tile(np.arange(n), (trials, 1))
        if not rules.is_built_in(rule):  # the built-in rules treat all columns alike
            labels = rng.permuted(labels, axis=1)
            wins = np.take_along_axis(wins, labels.argsort(axis=1)[:, None], axis=-1)
        listed = wins.reshape(*wins.shape[:-3], -1, n)

        def beats(trial: Indices, item: Indices, pivot: Indices) -> Mask:
            leads = []
            for part in valid.slabs(len(trial), 2 * width):
                t, i, j = trial[part], item[part], pivot[part]
                x, y = (listed.take(t * len(items) + row, axis=-2) for row in (i, j))
                leads.append(decide(Rows(x, y, labels[t, items[i]], labels[t, items[j]], r), rng))
            return is_positive(np.concatenate(leads), rng)

        return swapped_success(select_many(beats, trials, len(items), places, rng), places, ratio)

    return in_slabs(play, trials, len(items) * width // 8)


def item_risks(instance: TopK, rule: Rule, setting: Setting) -> Array:
    """At most how often each item is in a wrong decision that could change the answer.

    By SST, moving an item away from the boundary can only widen its gaps. So a pair across the
    boundary errs no more often than either item does against the last one of its own side.
    """
    P, n, k = instance.P, instance.n, instance.k
    if k * (n - k) * pair_error(P, k - 1, k, rule, setting) < NO_ERROR:
        return np.zeros(n)
    top = _errors(lambda d: pair_error(P, k - 1 - d, k - 1, rule, setting), k, n)
    rest = _errors(lambda d: pair_error(P, k, k + d, rule, setting), n - k, n)
    across = np.minimum.outer(top, rest)
    return np.append((top + across.sum(axis=1))[::-1], rest + across.sum(axis=0))


def contenders(risks: Array, negligible: float) -> Indices:
    """The items that remain when the safest are left out, up to a ``negligible`` total risk."""
    order = np.argsort(risks.astype(np.float32), kind="stable")  # last bits differ by processor
    return np.sort(order[risks[order].cumsum() > negligible])


def select_many(
    beats: Callable[[Indices, Indices, Indices], Mask], trials: int, n: int, k: int, rng: Generator
) -> Mask:
    """``rules.selection.select`` in many trials at once, given ``beats(trial, item, pivot)``."""
    chosen, undecided = np.zeros((trials, n), bool), np.ones((trials, n), bool)
    while True:
        wanted = k - chosen.sum(axis=1)
        chosen |= undecided & (undecided.sum(axis=1) == wanted)[:, None]
        undecided &= (chosen.sum(axis=1) < k)[:, None]
        if not undecided.any():
            return chosen
        pivot = np.where(undecided, rng.random(undecided.shape), -1).argmax(axis=1)
        is_pivot = undecided & (np.arange(n) == pivot[:, None])
        trial, item = np.nonzero(undecided & ~is_pivot)
        ahead = np.zeros_like(undecided)
        ahead[trial, item] = beats(trial, item, pivot[trial])
        crowded = (ahead.sum(axis=1) >= wanted)[:, None]
        chosen |= (ahead | is_pivot) & ~crowded
        undecided = np.where(crowded, ahead, undecided & ~chosen)


def _errors(error: Callable[[int], float], items: int, n: int) -> Array:
    """The error at each distance from the boundary, on a side with this many ``items``."""
    errors, distance = np.ones(items), 2
    while distance < items and errors[-1] * n * n > NO_ERROR:
        errors[distance:] = min(error(distance), errors[-1])
        distance = math.ceil(distance * DISTANCE_STEP)
    return errors


def _decider(rule: Rule | OwnRule, setting: Setting, scores: int) -> tuple[Decide, type]:
    """``pair_statistic``, with a quicker way to the dear scores, and the type of its counts."""
    r = setting.r
    counts: type = float
    if rule is rules.cubes and r >= MANY_COINS:
        score = partial(_rounded_cubes, r)
    elif rule in (rules.sinh, rules.adaptive) and r * r < min(scores, MAX_TABLE):
        score = partial(_look_up, rule.score(*np.indices((r + 1, r + 1), float), r))
        counts = np.int16
    else:
        return lambda rows, rng: pair_statistic(rule, rows, setting, rng), counts

    def decide(rows: Rows, rng: Generator) -> Array:
        record = record_score(rule, rows.won - rows.lost, r)
        return combine(rule, rows, score(rows.x, rows.y, rng), record, setting, rng)

    return decide, counts


def _look_up(table: Array, x: Array, y: Array, rng: Generator) -> Array:
    return table.take(np.add(x.astype(np.int32) * len(table), y))


def _rounded_cubes(r: int, x: Array, y: Array, rng: Generator) -> Array:
    """The score of ``cubes``, with the coins of the tied samples drawn as one rounded normal.

    The tally keeps its parity, mean and variance.
    """
    tied = r - x - y + x * y * (2 / r)  # on average, given the totals
    noise = np.sqrt(np.maximum(tied - ROUNDING_VARIANCE, 0)) * rng.standard_normal(x.shape)
    tally = 2 * np.rint((x - y + noise + r) / 2) - r
    return np.asarray(tally * tally * tally)
