"""Measure many instances, sizes and rules, side by side."""

from __future__ import annotations

import math
import os
import zlib
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from typing import Any

import numpy as np
import pandas as pd
from tqdm import tqdm

from topk_lib import valid
from topk_lib.measure.complexity import best_possible, sample_complexity, success_curve, top_k_ratio
from topk_lib.measure.curve import OutOfReach
from topk_lib.measure.estimate import Bracket, Estimate
from topk_lib.measure.progress import shown
from topk_lib.model.instances import Domination, Instance, TopK
from topk_lib.rules.rule import RuleLike
from topk_lib.rules.top_k import find_top_k_rule

UNKNOWN = Estimate(math.nan, math.nan, math.nan, exact=False)


def sweep(
    instances: Mapping[str, Callable[[int], Instance] | Instance],
    rules: Iterable[RuleLike] | Mapping[str, RuleLike],
    ns: Iterable[int] = (),
    target: float = 0.75,
    seed: int = 0,
    *,
    precision: float = 0.05,
    executor: Any = None,
    progress: bool = True,
) -> pd.DataFrame:
    """A tidy table of r_min and competitive ratios, with a row for each instance, n and rule.

    ``instances`` maps a label to an instance, or to a function that makes one for each of ``ns``.
    ``rules`` is a list, or a mapping from labels. The columns are ``instance``, ``n``, ``rule``,
    ``r_min``, ``r_min_low``, ``r_min_high``, ``exact``, ``kind``, ``ratio``, ``ratio_low``,
    ``ratio_high`` and ``ratio_at_most``. Past the limit on r, they are NaN.

    In Top-K the best possible r_min is only bracketed. There ``ratio`` divides by the upper end of
    ``best_possible``, so the true ratio is at least that. ``ratio_at_most`` divides by the lower
    end, and takes the top of the interval. In Domination it equals ``ratio_high``.

    The work runs on the local cores, or on ``executor``: a Dask ``Client``, or anything else with
    a ``submit`` method. A row depends on the seed and its own labels, never on the workers.

    >>> from topk_lib.model.families import counting_gap
    >>> table = sweep({"gap": lambda n: counting_gap(n, 0.1)}, ["count"], [16, 256], progress=False)
    >>> table.r_min.tolist()
    [91, 1456]
    """
    named, cases = _name_rules(rules), _make_cases(instances, list(ns))
    jobs: dict[tuple[str, int, str | None], tuple[Instance, RuleLike | None]] = {}
    for case, instance in cases.items():
        jobs |= {(*case, name): (instance, rule) for name, rule in named.items()}
        for rule in named.values():  # refuse a bad rule before any work starts
            success_curve(instance, rule, valid.error_rate(target))
        jobs[*case, None] = instance, None
    with ExitStack() as stack:
        pool = executor or stack.enter_context(ThreadPoolExecutor(os.cpu_count()))
        futures = {}
        for key, job in jobs.items():
            stream = [seed, zlib.crc32(repr(key).encode())]
            futures[key] = pool.submit(_measure, *job, target, stream, precision)
            stack.callback(futures[key].cancel)
        bar = tqdm(futures.items(), desc="r_min", disable=not progress, leave=False)
        found: dict[Any, Any] = {key: future.result() for key, future in bar}
    return pd.DataFrame(
        _row(label, n, name, found[label, n, name], found[label, n, None])
        for label, n in cases
        for name in named
    )


def _name_rules(
    rules: Iterable[RuleLike] | Mapping[str, RuleLike],
) -> dict[str, RuleLike]:
    if isinstance(rules, Mapping):
        return dict(rules)
    listed = [rules] if isinstance(rules, str) else list(rules)
    named = {rule if isinstance(rule, str) else find_top_k_rule(rule).name: rule for rule in listed}
    if len(named) < len(listed):
        raise ValueError("two rules share a name: pass a dict from labels to rules")
    return named


def _make_cases(
    instances: Mapping[str, Callable[[int], Instance] | Instance], ns: list[int]
) -> dict[tuple[str, int], Instance]:
    if not isinstance(instances, Mapping):
        raise ValueError("instances must be a dict from labels to instances, or to functions of n")
    cases: dict[tuple[str, int], Instance] = {}
    for label, family in instances.items():
        if not callable(family):
            cases[label, family.n] = family
        elif ns:
            cases |= {(label, int(n)): family(n) for n in ns}
        else:
            raise ValueError(f"{label!r} is a function of n, so give the sizes in ns")
    return cases


def _measure(
    instance: Instance, rule: RuleLike | None, target: float, stream: list[int], precision: float
) -> Estimate | Bracket:
    """The r_min of a rule, or with no rule the best possible."""
    if rule is None and not isinstance(instance, Domination | TopK):
        return UNKNOWN
    try:
        rng = np.random.default_rng(stream)
        with shown(None):
            if rule is None and isinstance(instance, TopK):
                return best_possible(instance, target, rng, precision=precision)
            return sample_complexity(instance, rule or "oracle", target, rng, precision=precision)
    except OutOfReach:
        return Estimate(math.nan, valid.MAX_R, math.inf, exact=False)


def _row(
    label: str, n: int, rule: str, needed: Estimate, best: Estimate | Bracket
) -> dict[str, object]:
    least = best.low if isinstance(best, Bracket) else best
    if not math.isfinite(needed.value + least.value):
        ratio = at_most = UNKNOWN
    elif rule == "oracle":
        ratio = at_most = Estimate.exactly(1.0)
    else:
        ratio, at_most = (
            top_k_ratio(needed, best) if isinstance(best, Bracket) else [needed / best] * 2
        )
    return {
        "instance": label,
        "n": n,
        "rule": rule,
        "r_min": needed.value,
        "r_min_low": needed.low,
        "r_min_high": needed.high,
        "exact": needed.exact,
        "kind": needed.kind,
        "ratio": ratio.value,
        "ratio_low": ratio.low,
        "ratio_high": ratio.high,
        "ratio_at_most": at_most.high,
    }
