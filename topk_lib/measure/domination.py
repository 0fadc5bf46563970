"""Choose the methods by which a Domination rule is measured."""

from __future__ import annotations

import math
from dataclasses import replace
from functools import partial

from numpy.random import Generator

from topk_lib import rules
from topk_lib.measure import computed, exact
from topk_lib.measure.curve import ROUNDING, Curve
from topk_lib.measure.largest import ROUNDING_PER_COORDINATE
from topk_lib.measure.sampling import simulate_rows, simulate_scores
from topk_lib.model.bounds import block_count
from topk_lib.model.instances import Domination
from topk_lib.rules.rule import OwnRule, Rule, Setting
from topk_lib.valid import Array


def domination_curve(
    instance: Domination, rule: Rule | OwnRule, alpha: float, *, simulate: bool = False
) -> Curve:
    """The rule's success against r. With ``simulate``, only by running the rule's own code."""
    setting = partial(Setting, n=instance.n, alpha=alpha)

    def sample(r: int, trials: int, rng: Generator) -> Array:
        if rules.is_built_in(rule) and not simulate:
            return simulate_scores(instance, rule, setting(r), trials, rng)
        return simulate_rows(instance, rule, setting(r), trials, rng)

    def next_threshold(r: int) -> int:
        """Where the threshold, which grows as the root of r, next passes a whole number."""
        threshold = rules.combined.threshold_at(setting(r))
        return int(r * (math.ceil(threshold) / threshold) ** 2) + 1

    curve = Curve(sample, step=block_count(instance.n, alpha) if rule is rules.blocks else 1)
    if simulate or isinstance(rule, OwnRule):
        return curve
    if rule is rules.count:
        return replace(curve, exact=partial(exact.count_success, instance))
    if rule is rules.max:
        rounding = ROUNDING + instance.n * ROUNDING_PER_COORDINATE
        return replace(curve, exact=partial(exact.max_success, instance), rounding=rounding)
    if not computed.has_law(instance, rule):
        return curve
    return replace(
        curve,
        computed=lambda r, searching: computed.rule_success(instance, rule, setting(r), searching),
        worth=computed.worth(instance),
        next_jump=next_threshold if rule is rules.combined else None,
    )
