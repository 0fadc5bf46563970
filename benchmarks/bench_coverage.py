"""How often an interval for r_min in Domination holds the true value."""

import sys
from functools import partial
from pathlib import Path

import numpy as np
import report

import topk_lib as tk
from topk_lib import families
from topk_lib.measure.complexity import success_curve
from topk_lib.measure.curve import Curve
from topk_lib.measure.search import find_r_min
from topk_lib.measure.shapes import BACKGROUNDS, CONTRASTS, Shape

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
import reference

SEEDS, INSTANCES = 100, 200


def own_count(x, y, r):
    return (x - y).sum(axis=-1)


def convolved(C, rule, places):
    return C, rule, reference.last_crossing(partial(reference.convolved, C, rule), places)


def cases():
    """Instances whose r_min is known exactly, by a route that shares nothing with the simulator."""
    rare, planted = tk.Domination([1e-4, 2e-4], [0, 2e-4], [3, 9]), families.planted(64, 3)
    yield "planted", *convolved(families.planted(64, 3, 0.15), "combined", range(150, 300))
    yield "planted", *convolved(families.planted(32, 2, 0.7), "cubes", range(1, 30))
    yield "planted", *convolved(families.planted(64, 3, 0.05), "blocks", range(113, 6000, 113))
    yield "planted", planted, own_count, tk.sample_complexity(planted, "count").value
    yield "rare", rare, own_count, tk.sample_complexity(rare, "count").value


def simulated():
    rows = []
    for label, C, rule, truth in cases():
        curve = success_curve(C, rule, 0.25)
        lawless = Curve(curve.sample, step=curve.step)
        start = tk.bounds.fano(C)
        found = [
            find_r_min(lawless, start, 0.75, 0.05, np.random.default_rng(seed))
            for seed in range(SEEDS)
        ]
        covered = np.mean([e.low <= truth <= e.high for e in found])
        name = f"`{rule}`" if isinstance(rule, str) else "own function"
        rows.append((label, C.n, name, truth, f"{covered:.0%}"))
    return report.table(["instance", "n", "rule", "true r_min", "covered"], rows)


def random_instance(rng):
    n = round(10 ** rng.uniform(0, rng.choice([1, 3, 6])))
    first, second = (round(n ** rng.random()) for _ in range(2))
    contrasts, samples = rng.choice(CONTRASTS, 2), 10 ** rng.uniform(0, 3)
    share, background = rng.choice([0, 0.5]), rng.choice(BACKGROUNDS)
    return Shape(first, contrasts[0], background, samples, share, second, contrasts[1]).instance(n)


def computed():
    """The sum of differences, computed like any score, against the exact law of counting."""
    rng, difference = np.random.default_rng(0), tk.additive(lambda x, y, r: x - y)
    held, narrow, by_law = 0, 0, 0
    for _ in range(INSTANCES):
        C, target = random_instance(rng), rng.choice([0.6, 0.75, 0.95, 0.999])
        curve = success_curve(C, difference, 1 - target)
        truth = int(tk.sample_complexity(C, "count", target).value)
        found = curve.computed(truth, False)
        held += found.low <= tk.success_probability(C, "count", truth).value <= found.high
        found = tk.sample_complexity(C, rng.choice(list(tk.rules.RULES)[4:]), 0.75, precision=0.05)
        by_law += found.kind == "computed"
        ends = found.value - found.low, found.high - found.value
        narrow += found.kind == "computed" and max(ends) <= max(0.002 * found.value, 1)
    return (
        f"On {INSTANCES} random instances, with 1 to 10⁶ coordinates, rare events, mixes and "
        "targets from 0.6 to 0.999, the sum of differences was computed like any other score. Its "
        f"interval held the exact success of `count` on {held}. On the same instances, the "
        f"r_min of `blocks`, `untied`, `sinh` or `adaptive` was computed on {by_law}. "
        f"On {narrow} it was within ±0.2% or one sample."
    )


if __name__ == "__main__":
    report.write(
        "Do the intervals hold in Domination?",
        f"{computed()}\n\nThe simulator, with its laws switched off, over seeds 0 to {SEEDS - 1}. "
        f"Each share has a standard error of about 2 points.\n\n{simulated()}",
    )
