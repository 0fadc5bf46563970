"""Count the work of the selection. A count, unlike a time, is the same on every machine."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from topk_lib import rules, valid
from topk_lib.measure.estimate import Z95, Estimate
from topk_lib.measure.rows import row_drawer
from topk_lib.model.instances import TopK
from topk_lib.rules.pairs import pair_setting
from topk_lib.rules.top_k import blocks_for, by_selection, compare_rows
from topk_lib.valid import Array, Mask, Seed

MAX_RUNS = 10**6


class Work(NamedTuple):
    """The mean number of comparisons in some runs, and how many runs missed the top k."""

    comparisons: Estimate
    wrong: int


def selection_work(beats: Mask, k: int, runs: int, seed: Seed = 0) -> Work:
    """Run the selection on a table of who beats whom, whose first ``k`` items are the answer."""
    leads, rng = 2 * valid.square("beats", beats) - 1, np.random.default_rng(seed)
    n, runs = len(leads), valid.whole("runs", runs, 2, MAX_RUNS)
    k = valid.whole("k", k, 1, n - 1)
    found = [by_selection(lambda i, j: leads[i, j], n, k, rng) for _ in range(runs)]
    wrong = sum(int(answer.items[-1] >= k) for answer in found)
    return Work(_mean([answer.comparisons for answer in found]), wrong)


def blocks_work(
    instance: TopK, r: int, runs: int, seed: Seed = 0, *, all_pairs: bool = False
) -> Estimate:
    """The operations of selection with ``blocks``, for each of the block totals in its input.

    Every number that numpy reads from those totals, or makes from them, is counted as the code
    runs. With ``all_pairs``, every pair of items is compared once instead.
    """
    n, rng = instance.n, np.random.default_rng(seed)
    setting = pair_setting(valid.whole("r", r, 1, valid.MAX_R), n, 0.25)
    blocks = blocks_for(setting)
    totals = row_drawer(instance.P, np.arange(n), r // blocks, blocks)(blocks, rng)
    table, operations = _counted(totals)
    statistic = partial(compare_rows, table, rules.blocks, setting, rng)
    if all_pairs:
        for j in range(1, n):
            statistic(np.arange(j), np.full(j, j))
        return Estimate.exactly(sum(operations) / totals.size)
    counts = []
    for _ in range(valid.whole("runs", runs, 2, MAX_RUNS)):
        operations.clear()
        by_selection(statistic, n, instance.k, rng)
        counts.append(sum(operations) / totals.size)
    return _mean(counts)


def _counted(values: Array) -> tuple[Array, list[int]]:
    """A view of ``values``, and a list of the sizes of all operations on it or on their results."""
    operations: list[int] = []

    def run(function: Callable[..., Any], inputs: Any, options: dict[str, Any]) -> Any:
        inputs = [a.view(np.ndarray) if isinstance(a, Counted) else a for a in inputs]
        result = np.asarray(function(*inputs, **options))
        operations.append(max(result.size, *(getattr(a, "size", 0) for a in inputs)))
        return result.view(Counted)

    class Counted(np.ndarray[Any, Any]):
        def __getitem__(self, index: Any) -> Any:
            part = super().__getitem__(index)
            operations.append(np.size(part))
            return part

        def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **options: Any) -> Any:
            return run(getattr(ufunc, method), inputs, options)

    return values.view(Counted), operations


def _mean(values: list[int] | list[float]) -> Estimate:
    mean, error = float(np.mean(values)), float(Z95 * np.std(values, ddof=1) / len(values) ** 0.5)
    return Estimate(mean, max(mean - error, min(values)), mean + error, exact=False)
