"""How often the verdicts of ``rank`` are wrong, and where it should switch methods.

    python benchmarks/bench_rank_statistics.py [calibration] [switch] [gap] [--runs N] [--seed N]

Each part prints a Markdown table. All figures are simulated; ± is 1.96 standard errors.
"""

import argparse

import choix
import numpy as np

import topk_lib as tk
from topk_lib.votes import Votes


def even(r):
    return lambda n, rng: np.full((n, n), r)


def skewed(mean, spread=1.0):
    """Items differ in popularity, by a log-normal factor."""

    def schedule(n, rng):
        popularity = rng.lognormal(0, spread, n)
        return rng.poisson(mean * np.outer(popularity, popularity) / popularity.mean() ** 2)

    return schedule


def sparse(share, r):
    """Only a share of the pairs meet, and a random cycle that links all items."""

    def schedule(n, rng):
        met, cycle = np.triu(rng.random((n, n)) < share), rng.permutation(n)
        met[cycle, np.roll(cycle, 1)] = True
        return r * (met | met.T)

    return schedule


def neighbours(reach, r):
    """Items meet only those of similar strength, as on a ladder."""
    return lambda n, rng: r * (abs(np.subtract.outer(range(n), range(n))) <= reach)


def two_leagues(r, links):
    """The better and the worse half meet in only a few single votes."""

    def schedule(n, rng):
        games = r * np.equal.outer(np.arange(n) < n // 2, np.arange(n) < n // 2)
        games[rng.integers(n // 2, size=links), rng.integers(n // 2, n, size=links)] = 1
        return games

    return schedule


def draw(P, schedule, rng, tie_rate=0.0):
    """Votes on shuffled items. An item's name is its true place, from 0."""
    n = len(P)
    games = np.triu(schedule(n, rng), 1)
    tie = tie_rate * 2 * np.minimum(P, 1 - P)
    ties = rng.binomial(games, tie)
    won = rng.binomial(games - ties, (P - tie / 2) / (1 - tie))
    wins = won + (games - ties - won).T + (ties + ties.T) / 2
    names = [str(place) for place in range(n)]
    return Votes(names, wins, ties + ties.T + 0.0).among(rng.permutation(n))


def btl(n, k, width=2.0):
    return tk.families.btl(np.linspace(width, 0, n), k)


def mean(values, scale=1, digits=3):
    error = 1.96 * np.std(values) / np.sqrt(len(values))
    return f"{scale * np.mean(values):.{digits}f} ± {scale * error:.{digits}f}"


def row(*cells, header=False):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
    if header:
        row(*["---"] * len(cells))


def calibration(runs, rng):
    equal, gap = tk.TopK(np.full((32, 32), 0.5), 8), tk.families.top_k_gap(32, 8, 0.05)
    cases = {
        "2 equal items, r = 15": (btl(2, 1, 0), even(15)),
        "2 equal items, r = 15, 60% ties": (btl(2, 1, 0), even(15), 0.6),
        "2 equal items, r = 1,000": (btl(2, 1, 0), even(1000)),
        "5 equal items, k = 1, r = 9": (btl(5, 1, 0), even(9)),
        "32 equal items, r = 100": (equal, even(100)),
        "32 equal items, k = 1, skewed": (btl(32, 1, 0), skewed(100)),
        "32 equal items, k = 1, skewed, 40% ties": (btl(32, 1, 0), skewed(100), 0.4),
        "BTL, r = 2": (btl(32, 8), even(2)),
        "BTL, r = 300": (btl(32, 8), even(300)),
        "BTL, r = 3,000": (btl(32, 8), even(3000)),
        "BTL, skewed": (btl(32, 8), skewed(100, 1.5)),
        "BTL, sparse": (btl(32, 8), sparse(0.2, 100)),
        "BTL, ladder": (btl(32, 8, 6), neighbours(2, 200)),
        "BTL, two leagues, 3 links": (btl(32, 8, 6), two_leagues(200, 3)),
        "gap, r = 300": (gap, even(300)),
        "gap, r = 5,000": (gap, even(5000)),
        "gap, skewed": (gap, skewed(1000, 1.5)),
        "gap, sparse": (gap, sparse(0.3, 5000)),
        "gap, ladder": (gap, neighbours(3, 5000)),
        "random SST, r = 1,000": (tk.families.random_sst(32, 8), even(1000)),
        "random SST, sparse": (tk.families.random_sst(32, 8), sparse(0.3, 1000)),
    }
    row("instance", "runs with a wrong verdict", "items decided", "all decided", header=True)
    for name, (instance, *how) in cases.items():
        wrong, decided = [], []
        for _ in range(runs):
            result = tk.rank(draw(instance.P, how[0], rng, *how[1:]), instance.k, resamples=0)
            said = [item for item in result.items if item.verdict in ("in", "out")]
            errors = [(int(item.name) < instance.k) != (item.verdict == "in") for item in said]
            wrong.append(bool(said) if "equal" in name else any(errors))
            decided.append(len(said) / instance.n)
        complete = np.mean(np.equal(decided, 1))
        row(name, f"{sum(wrong)} of {runs}", f"{np.mean(decided):.0%}", f"{complete:.0%}")


def overlap(names, k):
    return sum(int(name) < k for name in names) / k


def top(votes, k, method):
    try:
        return tk.rank(votes, k, method=method, resamples=0).top
    except ValueError:  # too sparse for the model-free rule
        return None


def plain_fit(votes, k):
    """The reference: choix, with just enough regularisation to have an answer."""
    scores = choix.ilsr_pairwise_dense(votes.wins, alpha=0.01, max_iter=10**4, tol=1e-5)
    return [votes.names[item] for item in np.argsort(-scores)[:k]]


def switch(runs, rng):
    schedules = {f"even, r = {r}": even(r) for r in (1, 5, 20, 100)}
    schedules |= {f"skewed, mean {r}": skewed(r) for r in (5, 100, 1000)}
    schedules |= {"mildly skewed, mean 100": skewed(100, 0.5), "ladder, r = 20": neighbours(16, 20)}
    schedules |= {f"{s:.0%} of pairs, r = 20": sparse(s, 20) for s in (0.7, 0.85, 0.95)}
    schedules["10% of pairs, r = 2"] = sparse(0.1, 2)
    cases = {name: (btl(32, 8), schedule) for name, schedule in schedules.items()}
    cases["70% of pairs, r = 12, k = 3"] = btl(32, 3), sparse(0.7, 12)
    cases["ladder, r = 12, scores on [0, ½]"] = btl(32, 8, 0.5), neighbours(16, 12)
    row(
        "schedule", "choix", "`adaptive` − choix", "default − choix", "uses `adaptive`", header=True
    )
    for name, (instance, schedule) in cases.items():
        k, reference, adaptive, default, used = instance.k, [], [], [], []
        for _ in range(runs):
            votes = draw(instance.P, schedule, rng)
            result = tk.rank(votes, k, resamples=0)
            reference.append(overlap(plain_fit(votes, k), k))
            default.append(overlap(result.top, k) - reference[-1])
            used.append(result.method == "adaptive")
            if forced := result.top if used[-1] else top(votes, k, "adaptive"):
                adaptive.append(overlap(forced, k) - reference[-1])
        forced = mean(adaptive) if len(adaptive) > runs / 2 else "refused"
        row(name, f"{np.mean(reference):.3f}", forced, mean(default), f"{np.mean(used):.0%}")


def gap(runs, rng):
    row("gap instance", "default", "`top_k`, `adaptive`", "Bradley–Terry", header=True)
    for name, n, eps, schedule in [
        ("n = 128, ε = 0.05, r = 500", 128, 0.05, even(500)),
        ("n = 64, ε = 0.2, r = 25", 64, 0.2, even(25)),
        ("n = 64, ε = 0.05, mildly skewed, mean 1,000", 64, 0.05, skewed(1000, 0.5)),
        ("n = 64, ε = 0.05, 85% of pairs, r = 1,000", 64, 0.05, sparse(0.85, 1000)),
    ]:
        k, exact = n // 4, []
        for _ in range(runs // 4):
            votes = draw(tk.families.top_k_gap(n, k, eps).P, schedule, rng)
            pivots = [votes.names[item] for item in tk.top_k(votes.wins, k, seed=rng).items]
            tops = top(votes, k, "auto"), pivots, plain_fit(votes, k)
            exact.append([overlap(names, k) == 1 for names in tops])
        row(name, *(mean(column, digits=2) for column in np.transpose(exact)))


if __name__ == "__main__":
    parts = {part.__name__: part for part in (calibration, switch, gap)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--runs", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    for part in args.parts:
        parts[part](args.runs, np.random.default_rng(args.seed))
        print()
