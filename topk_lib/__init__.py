"""Rules for the Top-K and Domination problems, and tools that measure them."""

import importlib
from typing import TYPE_CHECKING, Any

from topk_lib import rules
from topk_lib.measure.adversary import WorstCase, worst_case, worst_planted
from topk_lib.measure.blocks_on_gap import blocks_gap_bracket, blocks_gap_success
from topk_lib.measure.complexity import (
    best_possible,
    boundary_success,
    competitive_ratio,
    draw_comparisons,
    sample_complexity,
    success_probability,
    tailored_complexity,
    told_complexity,
)
from topk_lib.measure.estimate import Bracket, Estimate, geometric_mean
from topk_lib.measure.pair_errors import record_bias
from topk_lib.measure.scaling import growth_exponent
from topk_lib.measure.tournaments import counting_errors
from topk_lib.measure.work import blocks_work, selection_work
from topk_lib.model import bounds, families
from topk_lib.model.information import information
from topk_lib.model.instances import Domination, HiddenSet, TopK
from topk_lib.rules.domination import decide
from topk_lib.rules.kemeny import kemeny_search
from topk_lib.rules.rule import additive
from topk_lib.rules.top_k import top_k

if TYPE_CHECKING:
    from topk_lib.measure.sweeps import sweep
    from topk_lib.publish.ranking_plot import plot
    from topk_lib.votes.ranking import rank
    from topk_lib.votes.reading import read_votes

__version__ = "0.2.0"
__all__ = [
    "Bracket",
    "Domination",
    "Estimate",
    "HiddenSet",
    "TopK",
    "WorstCase",
    "additive",
    "best_possible",
    "blocks_gap_bracket",
    "blocks_gap_success",
    "blocks_work",
    "boundary_success",
    "bounds",
    "competitive_ratio",
    "counting_errors",
    "decide",
    "draw_comparisons",
    "families",
    "geometric_mean",
    "growth_exponent",
    "information",
    "kemeny_search",
    "plot",
    "rank",
    "read_votes",
    "record_bias",
    "rules",
    "sample_complexity",
    "selection_work",
    "success_probability",
    "sweep",
    "tailored_complexity",
    "told_complexity",
    "top_k",
    "worst_case",
    "worst_planted",
]

# These need more than numpy, so they load on first use and the rest can run in a browser.
_HOMES = {
    "rank": "votes.ranking",
    "read_votes": "votes.reading",
    "sweep": "measure.sweeps",
    "plot": "publish.ranking_plot",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
