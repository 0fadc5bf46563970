"""Measure Top-K: the speed of its search, the error of its short cut, and `adaptive`'s targets."""

import argparse
import itertools
import math
import time
from types import SimpleNamespace
from unittest.mock import patch

import numpy as np
import report

import topk_lib as tk
from topk_lib import families
from topk_lib.measure import contenders, progress
from topk_lib.measure.curve import Curve, probit
from topk_lib.measure.tournaments import draw_wins
from topk_lib.publish.page import markdown_table, number
from topk_lib.rules.pairs import pair_setting, pair_statistic
from topk_lib.rules.rows import Rows


def gap(n):
    return families.top_k_gap(n, n // 4, 0.05)


def btl(n):
    return families.btl(np.linspace(0, 2, n), n // 4)


def thurstone(n):
    return families.thurstone(np.linspace(0, 2, n), n // 4)


NAMES = {gap: "gap", btl: "BTL", thurstone: "Thurstone"}
INSTANCES = "The gap instance has ε = 0.05, scores are even on [0, 2], and k = n/4."


def case(rule, family, n):
    return f"`{rule}`, {NAMES[family]}, n = {n:,}"


def table(headers, rows):
    return markdown_table(dict(zip(headers, zip(*rows, strict=True), strict=True)), markdown=True)


def timed(function, *arguments, **options):
    start = time.process_time()
    return function(*arguments, **options), time.process_time() - start


def speed():
    rows = []
    for rule, family, n, precision in (
        ("cubes", gap, 128, 0.05),
        ("adaptive", btl, 128, 0.05),
        ("adaptive", gap, 256, 0.05),
        ("blocks", gap, 32, 0.15),
    ):
        S = family(n)
        with patch.object(Curve, "batch", autospec=True, side_effect=Curve.batch) as batch:
            runs = [
                timed(tk.sample_complexity, S, rule, 0.75, s, precision=precision) for s in (0, 1)
            ]
        trials = sum(call.args[2] for call in batch.call_args_list) / len(runs)
        found, seconds = runs[0][0], np.mean([run[1] for run in runs])
        _, plain = timed(tk.success_probability, S, rule, found.value, trials=32, simulate=True)
        whole = plain / 32 * trials
        rows.append(
            [
                case(rule, family, n),
                f"±{precision:.0%}",
                found,
                seconds,
                whole,
                f"{whole / seconds:.0f}×",
            ]
        )
    sizes = [128, 512, 2048]
    growth = [timed(tk.success_probability, btl(n), "sinh", 8 * n, trials=2000)[1] for n in sizes]
    times = ", ".join(f"{t:.2g} s at n = {n:,}" for n, t in zip(sizes, growth, strict=True))
    headers = ["r_min of", "precision", "found", "seconds", "on whole matrices", "gain"]
    report.write(
        "Speed in Top-K",
        f"""Processor seconds on one core, as the mean of two seeds. {INSTANCES}

{table(headers, rows)}

"On whole matrices" is extrapolated: the time of `top_k` on 32 drawn matrices, scaled to the number
of trials that the search used.

Where few items are near the boundary, time grows about linearly in n. For `sinh` under BTL with
r = 8n, 2,000 trials take {times}.
Where many items are equally near it, as in the suite's two levels, none can be left out, and time
grows as n².""",
    )


def changed_answers(S, rule, r, trials, rng):
    """On the same games and pivots: the contenders, and how often leaving the rest out matters."""
    n, setting = S.n, pair_setting(r, S.n, 0.25)
    negligible = contenders.LEFT_OUT * math.sqrt(0.25 * 0.75 / trials)
    items = contenders.contenders(contenders.item_risks(S, rule, setting), negligible)
    wins, beats = draw_wins(S.P, r, trials, rng), np.zeros((trials, n, n), bool)
    for i, j in itertools.combinations(range(n), 2):
        rows = Rows(wins[:, i], wins[:, j], np.full(trials, i), np.full(trials, j), r)
        beats[:, i, j] = pair_statistic(rule, rows, setting, rng) + rng.normal(0, 1e-9, trials) > 0
        beats[:, j, i] = ~beats[:, i, j]
    turns = rng.random((trials, n))  # the undecided item with the highest number is the pivot

    def succeeds(items):
        k, same_turns = (items < S.k).sum(), SimpleNamespace(random=lambda _: turns[:, items])
        chosen = contenders.select_many(
            lambda t, i, j: beats[t, items[i], items[j]], trials, len(items), k, same_turns
        )
        return chosen[:, :k].all(axis=1)

    return len(items), (succeeds(items) != succeeds(np.arange(n))).sum()


def short_cut(trials=2000):
    rng, rows = np.random.default_rng(0), []
    for rule, family in (("sinh", gap), ("untied", gap), ("adaptive", gap), ("adaptive", btl)):
        S = family(40)
        r = int(tk.sample_complexity(S, rule, precision=0.2).value)
        found = changed_answers(S, tk.rules.RULES[rule], r, trials, rng)
        rows.append([case(rule, family, 40), *found])
    return f"""The selection ran {trials:,} times at about its r_min, on all items and on the
contenders alone, with the same games and the same order of pivots.

{table(["case", "contenders", "trials whose success changed"], rows)}"""


def coverage(runs=50):
    rows = []
    for rule, family, n in (
        ("combined", gap, 8),
        ("cubes", gap, 20),
        ("sinh", btl, 24),
        ("adaptive", gap, 32),
    ):
        S = family(n)
        with patch.object(contenders, "FEW_ITEMS", math.inf):
            truth = tk.sample_complexity(S, rule, seed=runs, precision=0.04)
        found = [tk.sample_complexity(S, rule, seed=seed, precision=0.25) for seed in range(runs)]
        covered = sum(e.low <= truth.value <= e.high for e in found)
        rows.append([case(rule, family, n), truth, f"{covered} of {runs}"])
    report.write(
        "Intervals in Top-K",
        f"""How often the 95% interval of a search at ±25% holds r_min. The target is 90%. The
reference is a search at ±4% that leaves no item out. {INSTANCES}

{table(["case", "reference", "covered"], rows)}

{short_cut()}""",
    )


def over_counting(S, target, trials, rng):
    """An r near the r_min of `adaptive`, over the r at which counting succeeds as often.

    Counting's probit is taken as linear in log r, between two points 25% apart.
    """
    r = round(1.05 * tk.sample_complexity(S, "count", target, rng).value)
    ours = tk.success_probability(S, "adaptive", r, rng, trials=trials)
    ends = [round(r / 1.17), round(r * 1.07)]
    theirs = [tk.success_probability(S, "count", end, rng, trials=2 * trials) for end in ends]
    line = np.polynomial.Polynomial.fit([probit(e.value) for e in theirs], np.log(ends), 1)
    error = math.hypot(ours.high - ours.value, (theirs[0].high - theirs[0].value) / math.sqrt(2))
    ratios = (r / math.exp(line(probit(ours.value + shift))) for shift in (0, error, -error))
    return tk.Estimate(*ratios, exact=False)


def adaptive():
    rng, rows = np.random.default_rng(1), []

    def ratio(S, above, below, precision, target=0.75):
        a, b = (
            tk.sample_complexity(S, r, target, rng, precision=precision) for r in (above, below)
        )
        return a / b

    def add(name, found, low=0, high=math.inf):
        met = "met" if low <= found.low and found.high <= high else "not shown"
        target = f"≥ {low}" if low else f"≤ {high}" if high < math.inf else ""
        rows.append([name, number(found), target, met if target else ""])

    for n, gain in ((128, 8.9), (512, 28)):
        add(f"gap, n = {n}: gain over counting", ratio(gap(n), "count", "adaptive", 0.06), low=gain)
    for family, n, target in itertools.product((btl, thurstone), (32, 64, 128), (0.75, 0.95)):
        found = over_counting(family(n), target, 60_000 if n < 128 else 30_000, rng)
        add(f"{NAMES[family]}, n = {n}, success {target}: ÷ counting", found, high=1.1)
    S = families.embed(families.hard_distribution(32, 1 / 32**2).draw())
    add(
        "the lower bound's instance, 34 items: ÷ `sinh`",
        ratio(S, "adaptive", "sinh", 0.04),
        high=1.25,
    )
    add("gap, n = 16: gain over counting", ratio(gap(16), "count", "adaptive", 0.06))
    add("gap, n = 64, success 0.95: gain", ratio(gap(64), "count", "adaptive", 0.1, 0.95))
    for name, S in (
        ("BTL, normal scores, n = 40", families.btl(np.random.default_rng(0).normal(size=40), 10)),
        ("random SST, n = 40", families.random_sst(40, 10)),
    ):
        add(f"{name}: ÷ counting", over_counting(S, 0.75, 25_000, rng))
    add(
        "rare upset, n = 16: ÷ `sinh`",
        ratio(families.rare_upset(16, 4, 0.001), "adaptive", "sinh", 0.06),
    )
    report.write(
        "The default rule in Top-K",
        f"""Ratios of the games that `adaptive` and another rule need, at success ¾ unless stated.
{INSTANCES} A target is met if the whole interval meets it.

{table(["case", "simulated", "target", "verdict"], rows)}

For "÷ counting", `adaptive` runs at one r, 5% above counting's r_min. That r is divided by the one
at which counting succeeds as often, found by interpolation. The other rows divide two searches.

`benchmarks/fit_adaptive.py` fits the four constants on the gap instance at n = 128, BTL at n = 32
and 64, the rare upset and the lower bound's instance. So those rows are in sample, though their
draws are fresh. Thurstone, random SST and the other sizes played no part in the fit.""",
    )


SECTIONS = {section.__name__: section for section in (speed, coverage, adaptive)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=SECTIONS, help="run one section")
    only = parser.parse_args().only
    with progress.shown(None):
        for name in [only] if only else SECTIONS:
            SECTIONS[name]()
