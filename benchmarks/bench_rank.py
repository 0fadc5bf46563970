"""``rank`` side by side with evalica and with the cost of merely reading the file.

python benchmarks/bench_rank.py [--repeats N]
"""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import evalica
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import report

import topk_lib as tk
from topk_lib.publish.page import markdown_table

METHOD = """
The best wall time of several runs, with everything imported, on random pairs under BTL. The first
rows leave out resampling. `rank` resamples counts, and only for the items that are undecided, while
evalica's percentile bootstrap resamples rows.
"""
K = 10
OUTCOMES = ["left", "tie", "right"]
WINNERS = [evalica.Winner.X, evalica.Winner.Draw, evalica.Winner.Y]


def write_votes(path, n, rows):
    """Random pairs under BTL with scores even on [0, 2], and one vote in ten a tie."""
    rng, names = np.random.default_rng(0), [f"model-{item:04d}" for item in range(n)]
    scores, left = np.linspace(2, 0, n), rng.integers(n, size=rows)
    right = (left + rng.integers(1, n, size=rows)) % n
    lost = rng.logistic(size=rows) > scores[left] - scores[right]
    outcome = np.where(rng.random(rows) < 0.1, 1, 2 * lost)
    columns = [pc.take(names, left), pc.take(names, right), pc.take(OUTCOMES, outcome)]
    options = pyarrow.csv.WriteOptions(quoting_style="none")
    pyarrow.csv.write_csv(pa.table(columns, ["left", "right", "winner"]), path, options)
    return names


def floor(path, names):
    """Read the file with pyarrow, and count its rows by pair and outcome."""
    table, n = pyarrow.csv.read_csv(path), len(names)
    left, right, outcome = (
        pc.index_in(column, pa.array(values)).to_numpy()
        for column, values in zip(table.columns, (names, names, OUTCOMES), strict=True)
    )
    return np.bincount((left * n + right) * 3 + outcome)


def evalica_columns(path):
    frame = pd.read_csv(path, engine="pyarrow", dtype="category")
    winners = np.array(WINNERS, object)[pd.Index(OUTCOMES).get_indexer(frame["winner"])]
    return frame["left"].tolist(), frame["right"].tolist(), winners.tolist()


def evalica_top(path, index):
    return evalica.bradley_terry(*evalica_columns(path), index=index).scores.nlargest(K)


def best(repeats, work):
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def whole_command(path):
    """The wall time and peak megabytes of ``topk rank`` at its defaults, in a fresh process."""
    watcher = (
        "import resource, subprocess, sys\n"
        "subprocess.run(sys.argv[1:], capture_output=True, check=True)\n"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    command = [Path(sys.executable).with_name("topk"), "rank", path, "-k", str(K)]
    start = time.perf_counter()
    peak = int(subprocess.check_output([sys.executable, "-c", watcher, *command]))
    return time.perf_counter() - start, peak / 2 ** (20 if sys.platform == "darwin" else 10)


def resampling(path, index, count=20):
    """Seconds for ``count`` resamples each. Ours include reading the file; evalica's do not."""
    columns, options = evalica_columns(path), {"bootstrap_method": "percentile", "index": index}
    theirs = best(
        1, lambda: evalica.bootstrap(evalica.bradley_terry, *columns, n_resamples=count, **options)
    )
    ours = best(3, lambda: tk.rank(path, K, resamples=count, progress=False))
    return f"{count} resamples: {ours:.2f} s against {theirs:.1f} s, {theirs / ours:.0f}× faster"


def measure(path, n, rows, repeats):
    names = write_votes(path, n, rows)
    index, method = pd.Index(names), tk.rank(path, K, resamples=0).method
    ours = best(repeats, lambda: tk.rank(path, K, resamples=0))
    least = best(repeats, lambda: floor(path, names))
    theirs = best(min(repeats, 2), lambda: evalica_top(path, index))
    seconds, megabytes = whole_command(path)
    return {
        "method chosen": method,
        "`rank`: file to top K and verdicts": f"{ours:.2f} s",
        "evalica: file to Bradley–Terry, prebuilt index": f"{theirs:.2f} s",
        "floor: a pyarrow read and a bincount": f"{least:.2f} s",
        "evalica ÷ `rank` (target: at least 2)": f"{theirs / ours:.1f}",
        "`rank` ÷ floor (target: at most 2)": f"{ours / least:.2f}",
        "against evalica's bootstrap (target: 20×)": resampling(path, index) if n <= 100 else "",
        "`topk rank`, with start-up and resamples": f"{seconds:.1f} s",
        "its peak memory (target: under 1 GB)": f"{megabytes:.0f} MB",
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=5)
    repeats = parser.parse_args().repeats
    with tempfile.TemporaryDirectory() as folder:
        sizes = [(100, 10**6), (1000, 5 * 10**6)]
        path = Path(folder, "votes.csv")
        found = {
            f"{n:,} items, {rows:,} rows": measure(path, n, rows, repeats) for n, rows in sizes
        }
    columns = {size: list(figures.values()) for size, figures in found.items()}
    table = markdown_table({"measure": list(next(iter(found.values()))), **columns}, markdown=True)
    report.write("The speed of rank", f"{METHOD}\n{table}")
