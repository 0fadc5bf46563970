"""The Top-K form of ``adaptive``. benchmarks/fit_adaptive.py fits its four constants."""

from __future__ import annotations

import numpy as np

from topk_lib.checks import Array
from topk_lib.rules.rows import Rows
from topk_lib.rules.rule import total

NEAR = 4.0  # standard errors from even: a near opponent's limit, where a level one's is 1
CLIFF_WEIGHT = 2.5  # of the record, if many opponents are near and hardly any is level
LEAD_WEIGHT = 6.0  # of the lead in all games, if opponents come right up to level
ALONE_WEIGHT = 0.25  # of the record, if neither is so


def adaptive_top_k(rows: Rows, scores: Array) -> Array:
    """Add up the scores, and the z-score that the opponents point to."""
    level, near = rows.opponents_within(1), rows.opponents_within(NEAR)
    cliff = near > NEAR**2 * (level + 1)
    record = (rows.won - rows.lost) / np.sqrt(rows.r)
    lead = rows.lead() / np.sqrt(rows.n * rows.r / 2)
    extra = np.where(level > 0, LEAD_WEIGHT * lead, ALONE_WEIGHT * record)
    extra = np.where(cliff, CLIFF_WEIGHT * record, extra)
    return np.asarray(total(scores) + np.sqrt(rows.n) * extra)
