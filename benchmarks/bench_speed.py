"""Time r_min in Domination beside the plain numpy baseline, in processor seconds on one core."""

import argparse
import statistics
import time
from functools import partial

import baseline
import numpy as np
import report

import topk_lib as tk
from topk_lib import families

COMPUTED = ["combined", "cubes", "blocks", "untied", "sinh", "adaptive"]
LARGEST_GAIN = 1000  # a gain is scaled up from a share of the trials, so it is not quoted beyond


def timed(work):
    start = time.process_time()
    return work(), time.process_time() - start


def typical(work):
    """The first answer, and the median time over three seeds."""
    runs = [timed(partial(work, seed=seed)) for seed in range(3)]
    return runs[0][0], statistics.median(seconds for _, seconds in runs)


def times(gain):
    return f"over {LARGEST_GAIN:,}×" if gain > LARGEST_GAIN else f"{gain:.0f}×"


def distinct(n):
    q = np.random.default_rng(n).uniform(0.1, 0.9, n)
    return tk.Domination(q + np.random.default_rng(1).exponential(0.014 / n**0.5, n), q)


def own_count(x, y, r):
    return (x - y).sum(axis=-1)


def against_baseline(share):
    planted = families.planted(4096, 24)
    cases = [("planted", planted, rule) for rule in ("count", "max", "oracle", *COMPUTED)]
    cases += [("all differ", distinct(4096), rule) for rule in ("max", "oracle", "adaptive")]
    cases += [("all differ", distinct(256), rule) for rule in ("cubes", "adaptive")]
    cases += [("planted", families.planted(256, 6), own_count)]
    rows, gains = [], []
    for label, C, rule in cases:
        found, seconds = typical(partial(tk.sample_complexity, C, rule))
        name = "count" if rule is own_count else rule
        slow = share * timed(partial(baseline.r_min, C, name, baseline.TRIALS // share))[1]
        gains += [slow / seconds] * (C is planted and rule in COMPUTED)
        shown = "`f(x, y, r)`" if rule is own_count else f"`{rule}`"
        spent = f"{seconds:.2g}", f"{slow:.0f}"
        rows.append((label, C.n, shown, found.kind, *spent, times(slow / seconds)))
    names = ["instance", "n", "rule", "r_min is", "seconds", "baseline's", "gain"]
    return report.table(names, rows), times(statistics.geometric_mean(gains))


def growth():
    rows = []
    for rule in ("count", "max", *COMPUTED):
        instances = (families.planted(n, families.hard_size(n)) for n in (10**3, 10**9))
        works = (partial(tk.sample_complexity, C, rule) for C in instances)
        rows.append((f"`{rule}`", *(f"{1000 * typical(work)[1]:.0f}" for work in works)))
    return report.table(["rule", "ms at n = 10³", "ms at n = 10⁹"], rows)


def searches():
    jobs = {
        "the Bayes floor, n = 10⁶": partial(
            tk.competitive_ratio, families.hidden_planted(10**6), "bayes"
        ),
        "r_min of `adaptive`, n = 2": partial(
            tk.sample_complexity, families.planted(2, 1), "adaptive"
        ),
        "`worst_case(256, 'adaptive')`": partial(tk.worst_case, 256, "adaptive"),
        "`worst_case(256, 'combined')`": partial(tk.worst_case, 256, "combined"),
        "`worst_case(256, f)`, a sum of fifth powers": partial(
            tk.worst_case, 256, lambda x, y, r: ((x - y) ** 5).sum(axis=-1)
        ),
    }
    rows = [(name, f"{timed(job)[1]:.2g}") for name, job in jobs.items()]
    return report.table(["call", "seconds"], rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--share", type=int, default=25, help="run 1/SHARE of the baseline's trials, and scale up"
    )
    share = parser.parse_args().share
    table, mean = against_baseline(share)
    report.write(
        "Speed in Domination",
        f"""\
Processor seconds for `tk.sample_complexity`, as the median of seeds 0 to 2. The baseline, in
`benchmarks/baseline.py`, draws vectorised totals, {baseline.TRIALS:,} trials at each $r$, which
gives ±5%. It doubles $r$ from Fano's bound and then bisects. It ran 1/{share} of those trials, and
its time is scaled up.

{table}

Over the computed rules on the planted instance, the geometric mean of the gains is {mean}.
Their time does not grow with $n$:

{growth()}

{searches()}""",
    )


if __name__ == "__main__":
    main()
