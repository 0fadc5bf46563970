"""Counts go in, and a decision comes out. No rule ever sees an instance."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypeGuard

from topk_lib import valid
from topk_lib.rules.embedded import tailored
from topk_lib.rules.paper import blocks, combined, count, cubes, max
from topk_lib.rules.rule import OwnRule, Rule, RuleLike, name_of
from topk_lib.rules.standardised import (
    SADDLE,
    STEEPNESS,
    adaptive,
    rarity_weight,
    root_deviance,
    sinh,
    untied,
    variance,
    z_score,
)
from topk_lib.rules.whole_matrix import takes_matrix

__all__ = [
    "RULES",
    "SADDLE",
    "STEEPNESS",
    "Rule",
    "adaptive",
    "blocks",
    "combined",
    "count",
    "cubes",
    "find_rule",
    "is_built_in",
    "max",
    "rarity_weight",
    "root_deviance",
    "sinh",
    "tailored",
    "untied",
    "variance",
    "z_score",
]

RULES = {rule.name: rule for rule in (count, max, combined, cubes, blocks, untied, sinh, adaptive)}


def is_built_in(rule: Rule | OwnRule) -> TypeGuard[Rule]:
    """Whether the rule is one of the library's, and not a reader's."""
    return rule in RULES.values()


def find_rule(rule: RuleLike, others: Sequence[str] = ()) -> Rule | OwnRule:
    """The Domination rule of that name or function. An error also offers the ``others``."""
    if isinstance(rule, Rule):
        return rule
    if takes_matrix(rule):
        raise ValueError(
            "a function of two arguments is a Top-K rule f(wins, k), which sees a whole matrix. "
            "Here a rule compares two rows: write f(x, y, r)"
        )
    if callable(rule):
        return OwnRule(name_of(rule), rule)
    if not (isinstance(rule, str) and rule in RULES):
        choices = [name for name in (*RULES, *others) if name != rule]
        valid.one_of("rule", rule, choices, ", or pass f(x, y, r)")
    return RULES[rule]
