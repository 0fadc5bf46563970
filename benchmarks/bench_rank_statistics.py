"""How often the verdicts of ``rank`` are wrong, and how well it orders the undecided items.

python benchmarks/bench_rank_statistics.py [--runs N] [--seed N]
"""

import argparse
import contextlib

import choix
import numpy as np
import report
from schedules import even, ladder, seated, skewed, sparse, swiss, until

import topk_lib as tk
from topk_lib.publish.page import markdown_table
from topk_lib.votes.evidence import IN, OUT, shown_above, verdicts
from topk_lib.votes.experiments import proportion

VERDICTS = """
Simulated, with {runs:,} runs a row unless stated. Unless stated, n = 32, K = 8, BTL scores are even
on [0, 2], and the gap instance has ε = 0.05. Among equal items any `in` or `out` counts as wrong.
In a *skewed* schedule the items' popularity is log-normal, in a *sparse* one most pairs never meet,
and on a *ladder* only items of similar strength do. With *seats*, the left one wins 70% between
equals, and the worse item sits there three times as often. The script has each schedule's sizes.
The targets are a wrong verdict in at most 5% of runs, and 90% all decided on BTL at r = 3,000.

{table}
"""
ORDER = """
Simulated, with {runs:,} runs a row; ± is 1.96 standard errors. Under BTL (n = 32, K = 8), the first
table gives the overlap with the true top K of a plain `choix` fit, and the difference that the
default of `rank`, or forcing `adaptive`, makes. Its last two rows are why the default asks for 90%
of the pairs before it does without a model.

{under_btl}

On the gap instance, the chance of finding exactly the top K = n/4:

{on_gap}
"""


def btl(n, k, width=2.0):
    return tk.families.btl(np.linspace(width, 0, n), k)


def mean(values, digits=3):
    error = 1.96 * np.std(values) / np.sqrt(len(values))
    return f"{np.mean(values):.{digits}f} ± {error:.{digits}f}"


def share(events):
    found = proportion(events)
    return f"{found.value:.1%} ({found.low:.1%} to {found.high:.1%})"


def table(headings, rows):
    return markdown_table(dict(zip(headings, zip(*rows, strict=True), strict=True)), markdown=True)


def calibration(runs, rng):
    plain, gap = btl(32, 8), tk.families.top_k_gap(32, 8, 0.05)
    cases = {
        "2 equal items, r = 15": (btl(2, 1, 0), even(15)),
        "2 equal items, r = 1,000, with ties": (btl(2, 1, 0), even(1000, 0.4)),
        "32 equal items, K = 1, r = 100": (btl(32, 1, 0), even(100)),
        "32 equal items, K = 1, skewed": (btl(32, 1, 0), skewed(100)),
        "2 equal items, seats": (btl(2, 1, 0), seated(800, 0.7, 3)),
        "32 equal items, K = 1, seats": (btl(32, 1, 0), seated(800, 0.7, 3)),
        "2 equal items, until one leads by 2 deviations": (btl(2, 1, 0), until(2, 20, 50)),
        "4 equal items, until one leads by 2 deviations": (btl(4, 1, 0), until(2, 20, 50)),
        "64 equal items, K = 16, Swiss, 50 rounds": (btl(64, 16, 0), swiss(50)),
        "64 equal items, K = 1, Swiss, 200 rounds": (btl(64, 1, 0), swiss(200)),
        "64 items on [0, 0.2], K = 16, Swiss, 200 rounds": (btl(64, 16, 0.2), swiss(200)),
        "256 equal items, K = 1, Swiss, 1,000 rounds": (btl(256, 1, 0), swiss(1000), 0.4),
        "BTL, r = 300": (plain, even(300)),
        "BTL, r = 3,000": (plain, even(3000), 10),
        "BTL, r = 3,000, seats": (plain, seated(3000, 0.7, 3)),
        "BTL, skewed": (plain, skewed(100, 1.5)),
        "BTL, sparse": (plain, sparse(0.2, 100)),
        "BTL on [0, 6], ladder": (btl(32, 8, 6), ladder(2, 1000)),
        "gap, r = 5,000": (gap, even(5000)),
        "gap, skewed": (gap, skewed(1000, 1.5)),
        "gap, sparse": (gap, sparse(0.3, 5000)),
        "gap, no cycles": (gap, sparse(0, 5000)),
        "random SST, r = 1,000": (tk.families.random_sst(32, 8), even(1000)),
    }
    rows = []
    for name, (instance, collect, *times) in cases.items():
        count, k = round(runs * np.prod(times)), instance.k
        said = np.array([verdicts(shown_above(collect(instance.P, rng)), k) for _ in range(count)])
        truth = 0 if "equal" in name else np.where(np.arange(instance.n) < k, IN, OUT)
        wrong = share(((said != 0) & (said != truth)).any(1))
        name += f" ({count:,} runs)" * bool(times)
        rows.append([name, wrong, f"{np.mean(said != 0):.0%}", share(said.all(1))])
    return table(["votes", "runs with a wrong verdict", "items decided", "all decided"], rows)


def overlap(names, k):
    return sum(int(name) < k for name in names) / k


def shuffled(instance, collect, rng):
    return collect(instance.P, rng).among(rng.permutation(instance.n))


def plain_fit(votes, k):
    """The reference: choix, with just enough regularisation to have an answer."""
    scores = choix.ilsr_pairwise_dense(votes.wins, alpha=0.01, max_iter=10**4, tol=1e-5)
    return [votes.names[item] for item in np.argsort(-scores)[:k]]


def under_btl(runs, rng):
    schedules = {f"even, r = {r}": even(r) for r in (1, 20, 100)}
    schedules |= {f"skewed, mean {r}": skewed(r) for r in (5, 1000)}
    schedules |= {"ladder, r = 20": ladder(16, 20), "10% of pairs, r = 2": sparse(0.1, 2)}
    cases = {name: (btl(32, 8), collect) for name, collect in schedules.items()}
    cases["scores on [0, 6], short ladder, r = 10"] = btl(32, 8, 6), ladder(2, 10)
    cases["70% of pairs, r = 12, K = 3"] = btl(32, 3), sparse(0.7, 12)
    cases["scores on [0, ½], ladder, r = 12"] = btl(32, 8, 0.5), ladder(16, 12)
    rows = []
    for name, (instance, collect) in cases.items():
        k, reference, default, forced, used = instance.k, [], [], [], []
        for _ in range(runs):
            votes = shuffled(instance, collect, rng)
            result = tk.rank(votes, k, resamples=0)
            reference.append(overlap(plain_fit(votes, k), k))
            default.append(overlap(result.top, k) - reference[-1])
            used.append(result.method == "adaptive")
            with contextlib.suppress(ValueError):  # too sparse for the model-free rule
                top = tk.rank(votes, k, method="adaptive", resamples=0).top
                forced.append(overlap(top, k) - reference[-1])
        adaptive = mean(forced) if len(forced) > runs / 2 else "refused"
        rows.append([name, mean(reference), mean(default), adaptive, f"{np.mean(used):.0%}"])
    headings = [
        "schedule",
        "choix",
        "default − choix",
        "`adaptive` − choix",
        "default is `adaptive`",
    ]
    return table(headings, rows)


def on_gap(runs, rng):
    rows = []
    for name, n, eps, collect in [
        ("n = 128, ε = 0.05, r = 500", 128, 0.05, even(500)),
        ("n = 64, ε = 0.2, r = 25", 64, 0.2, even(25)),
        ("n = 64, ε = 0.05, mildly skewed, mean 1,000", 64, 0.05, skewed(1000, 0.5)),
        ("n = 64, ε = 0.05, 85% of pairs, r = 1,000", 64, 0.05, sparse(0.85, 1000)),
    ]:
        k, exact = n // 4, []
        for _ in range(runs):
            votes = shuffled(tk.families.top_k_gap(n, k, eps), collect, rng)
            pivots = [votes.names[item] for item in tk.top_k(votes.wins, k, seed=rng).items]
            tops = tk.rank(votes, k, resamples=0).top, pivots, plain_fit(votes, k)
            exact.append([overlap(names, k) == 1 for names in tops])
        rows.append([name, *(mean(column, digits=2) for column in np.transpose(exact))])
    return table(["votes", "`rank`", "`top_k` with `adaptive`", "choix"], rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1000, help="the order takes a quarter as many")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    rng, few = np.random.default_rng(args.seed), args.runs // 4
    found = calibration(args.runs, rng)
    report.write("The verdicts of rank", VERDICTS.format(runs=args.runs, table=found))
    tables = {"under_btl": under_btl(few, rng), "on_gap": on_gap(few, rng)}
    report.write("The order of rank", ORDER.format(runs=few, **tables))
