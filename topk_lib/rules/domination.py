"""Apply a Domination rule to totals."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike, NDArray

from topk_lib import valid
from topk_lib.model.bounds import block_count
from topk_lib.rules import blocks, find_rule
from topk_lib.rules.rule import RuleLike, Setting, is_positive
from topk_lib.valid import Array


def decide(
    x: ArrayLike,
    y: ArrayLike,
    r: int,
    rule: RuleLike = "adaptive",
    seed: valid.Seed = 0,
    *,
    target: float = 0.75,
) -> NDArray[np.int64]:
    """Guess the hidden bit: 0 if X seems the better row, and 1 if Y does.

    ``x`` and ``y`` are totals of ``r`` samples, shaped ``(..., n)``, and there is one guess for
    each leading index. Only ``combined`` and ``blocks`` use ``target``, to set their thresholds.

    >>> decide([[9, 5, 4], [1, 5, 6]], [[2, 5, 5], [8, 5, 5]], r=10).tolist()
    [0, 1]
    """
    method, rng = find_rule(rule), np.random.default_rng(seed)
    r = valid.whole("r", r, 1, valid.MAX_R)
    x, y = _totals("x", x, r), _totals("y", y, r)
    if x.shape != y.shape or not x.shape[-1]:
        raise ValueError(f"x and y must share a shape (..., n), n > 0, not {x.shape} and {y.shape}")
    setting = Setting(r, x.shape[-1], valid.error_rate(target))
    if method is blocks:
        require_full_blocks(setting)
    shape, x, y = x.shape[:-1], x.reshape(-1, setting.n), y.reshape(-1, setting.n)
    bits = np.empty(len(x), np.int64)
    for part in valid.slabs(len(x), setting.n):
        bits[part] = ~is_positive(method.statistic(x[part], y[part], setting, rng), rng)
    return bits.reshape(shape)[()]


def require_full_blocks(setting: Setting) -> None:
    """Refuse data on which ``blocks`` would have empty blocks, and so could only toss a coin."""
    least = block_count(setting.n, setting.alpha)
    if setting.r < least:
        raise ValueError(
            f"blocks needs r of at least {least} here, one sample for each of its blocks, "
            f"but r = {setting.r}. Use adaptive"
        )


def _totals(name: str, values: ArrayLike, r: int) -> Array:
    totals = valid.array(name, values)
    good = (totals >= 0) & (totals <= r) & (totals == np.floor(totals))
    valid.require(name, totals, good, f"a total is a whole number from 0 to r = {r:,}")
    return totals
