"""Fit the constants of `adaptive`, and print them. It changes no file."""

import itertools
import math
from unittest.mock import patch

import numpy as np

import topk_lib as tk
from topk_lib import families
from topk_lib.measure.contenders import select_many
from topk_lib.measure.curve import slope
from topk_lib.measure.rows import row_drawer, swap_ratio, swapped_success
from topk_lib.rules import adaptive_top_k as form
from topk_lib.rules import standardised
from topk_lib.rules.pairs import pair_setting, pair_statistic
from topk_lib.rules.rows import Rows

LIMITS = {"LEVEL": (1.25, 1.5, 1.75), "NEAR": (3.5, 4, 4.5)}
WEIGHTS = {"CLIFF_WEIGHT": (2, 2.5, 3, 4), "LEAD_WEIGHT": (4, 5, 6, 7)}


class Case:
    """Rows drawn once around the boundary of an instance, on which every candidate is run."""

    def __init__(self, S, r, each_side, trials, allowed, rival=None, target=0.75):
        self.S, self.r, self.allowed, self.target = S, int(r), allowed, target
        self.items = np.arange(max(S.k - each_side, 0), min(S.k + each_side, S.n))
        self.k, rng = S.k - self.items[0], np.random.default_rng(0)
        self.wins = row_drawer(S.P, self.items, self.r, trials)(trials, rng).astype(float)
        self.ratio = swap_ratio(S, self.wins[:, self.k - 1], self.wins[:, self.k])
        self.rival = rival and self.success(self.table(lambda rows: self.statistic(rival, rows)))
        with patch.multiple(form, **dict.fromkeys(WEIGHTS, 0)):
            self.plain = self.table(lambda rows: self.statistic(tk.rules.adaptive, rows))

    def statistic(self, rule, rows):
        return pair_statistic(rule, rows, pair_setting(self.r, self.S.n, 0.25), None)

    def table(self, statistic):
        """A statistic for every pair of the items, in every trial."""
        trials, m, _ = self.wins.shape
        table = np.zeros((trials, m, m))
        for a, b in itertools.combinations(range(m), 2):
            i, j = np.full(trials, self.items[a]), np.full(trials, self.items[b])
            table[:, a, b] = statistic(Rows(self.wins[:, a], self.wins[:, b], i, j, self.r))
        return table - table.swapaxes(1, 2)

    def terms(self, limits):
        """What a unit of each weight adds to the statistic."""
        for name in WEIGHTS:
            with patch.multiple(form, **limits | dict.fromkeys(WEIGHTS, 0) | {name: 1}):
                yield self.table(lambda rows: form.adaptive_top_k(rows, np.zeros(1)))

    def success(self, table):
        rng = np.random.default_rng(0)
        coin = rng.random(table.shape) < 0.5
        beats = np.where(table == 0, coin, table > 0)
        chosen = select_many(lambda *at: beats[at], *table.shape[:2], self.k, rng)
        return swapped_success(chosen, self.k, self.ratio).mean()

    def used(self, table):
        """The share of its allowance that a candidate uses: in games over a rival, or errors."""
        if self.rival is None:
            return (1 - self.success(table)) / self.allowed
        return (self.rival - self.success(table)) / slope(self.target) / math.log(self.allowed)


def top_k_cases():
    """The targets, at sizes that are quick. No Thurstone instance is among them."""
    gap = families.top_k_gap(128, 32, 0.05)
    yield "gap", Case(gap, 400, 12, 500, allowed=0.25)
    yield "gap, more games", Case(gap, 800, 6, 1000, allowed=0.05)
    yield "gap, many more", Case(gap, 2400, 2, 2000, allowed=0.05)
    for n, target, trials in ((32, 0.75, 40_000), (32, 0.95, 30_000), (64, 0.95, 30_000)):
        S = families.btl(np.linspace(0, 2, n), n // 4)
        r = tk.sample_complexity(S, "count", target, precision=0.1).value
        yield f"BTL {n}, {target}", Case(S, r, 2, trials, 1.1, tk.rules.count, target)
    S = families.rare_upset(16, 4, 0.001)
    r = tk.sample_complexity(S, "sinh").value
    yield "rare upset", Case(S, 1.6 * r, 12, 2000, allowed=0.25)
    S = families.embed(families.hard_distribution(32, 1 / 32**2).draw())
    r = tk.sample_complexity(S, "sinh").value
    yield "lower bound", Case(S, r, 1, 30_000, 1.25, tk.rules.sinh)


def fit_top_k():
    """Try every candidate, and keep the one whose worst case uses the least of its allowance."""
    names, used = [], {}
    for name, case in top_k_cases():
        names.append(name)
        for limits in itertools.product(*LIMITS.values()):
            terms = np.array(list(case.terms(dict(zip(LIMITS, limits, strict=True)))))
            for weights in itertools.product(*WEIGHTS.values()):
                table = case.plain + np.tensordot(weights, terms, 1)
                used.setdefault((*limits, *weights), []).append(case.used(table))
    print(", ".join([*LIMITS, *WEIGHTS]), "| share of the allowance on:", "; ".join(names))
    for candidate in sorted(used, key=lambda c: sorted(used[c], reverse=True))[:5]:
        print(*candidate, "|", *(f"{share:.2f}" for share in used[candidate]))


def fit_steepness():
    """The worst case falls as the slope rises, so take the steepest that the suite allows."""
    rows = families.suite(128)["BTL rows 0.002 apart"]  # where a steep score loses most
    counting = tk.sample_complexity(rows, "count")
    print("STEEPNESS | worst ratio found at n = 256 | BTL rows ÷ counting, at most 1.45")
    for steepness in (1.08, 1.12, 1.16, 1.2):
        with patch.object(standardised, "STEEPNESS", steepness):
            loss = tk.sample_complexity(rows, "adaptive", precision=0.01) / counting
            print(f"{steepness} | {tk.worst_case(256, 'adaptive').ratio} | {loss}")


if __name__ == "__main__":
    fit_steepness()
    fit_top_k()
