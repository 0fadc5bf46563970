"""The Top-K form of ``adaptive``. benchmarks/fit_adaptive.py fits its four constants."""

from __future__ import annotations

import numpy as np

from topk_lib.rules.rows import Rows
from topk_lib.rules.rule import total
from topk_lib.valid import Array

LEVEL = 1.5  # standard errors from even, within which an opponent is level with both items
NEAR = 4.0  # and within which it is near them
CLIFF_WEIGHT = 3.0  # of the record, if many opponents are near and few of those are level
LEAD_WEIGHT = 6.0  # of the lead in all games, if opponents come right up to level


def adaptive_top_k(rows: Rows, scores: Array) -> Array:
    """Add up the scores, and the z-score that the opponents point to."""
    level, near = rows.opponents_within(LEVEL), rows.opponents_within(NEAR)
    cliff = near > (NEAR / LEVEL) ** 2 * (level + 1)
    record = (rows.won - rows.lost) / np.sqrt(rows.r)
    lead = rows.lead() / np.sqrt(rows.n * rows.r / 2)
    smooth = LEAD_WEIGHT * lead * (level > 0)
    extra = np.where(cliff, CLIFF_WEIGHT * record, smooth)
    return np.asarray(total(scores) + np.sqrt(rows.n) * extra)
