"""What a lab address holds: a family, its parameters, the rules and the settings."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import parse_qsl, urlencode

import numpy as np

import topk_lib as tk
from topk_cli.lab.form import FAMILIES, SETTINGS, Field
from topk_lib import valid


@dataclass(frozen=True)
class Experiment:
    """All that an address holds. It never holds code."""

    family: str
    parameters: dict[str, float]
    rules: list[str]
    settings: dict[str, Any]
    against: str  # the rule whose worst case is sought, if any; "own" is the reader's

    @classmethod
    def read(cls, query: str) -> Experiment:
        """The experiment of an address's query. What it leaves out takes its default."""
        typed = dict(parse_qsl(query, keep_blank_values=True))
        name = valid.one_of("family", typed.get("family", "counting_gap"), FAMILIES)
        family, against = FAMILIES[name], ""
        asked = typed.get("rules", ",".join(family.rules)).replace(",", " ").split()
        if name == "worst_case":
            against = typed.get("against", family.rules[0])
            if against != "own":
                asked.append(against)
        asked = [rule for rule in dict.fromkeys(asked) if rule != "oracle"]  # it is always shown
        rules = [valid.one_of("rule", rule, family.offered) for rule in asked]
        return cls(name, _read(family.fields, typed), rules, _read(SETTINGS, typed), against)

    @property
    def call(self) -> str:
        """The Python that makes the instance."""
        return FAMILIES[self.family].call.format(**self.parameters)

    def build(self, against: object = None) -> Any:
        """The instance, the distribution over instances, or the worst case of ``against``."""
        # The call is our own text. All that an address puts into it is numbers, already checked.
        return eval(self.call, {"np": np, "tk": tk, "against": against, **self.settings})

    @property
    def query(self) -> str:
        """Every value, so that the address does not depend on the defaults."""
        rules = {"rules": ",".join(self.rules)}
        against = {"against": self.against} if self.against else {}
        values = {"family": self.family, **self.parameters, **against, **rules, **self.settings}
        return urlencode(values | {"version": tk.__version__}, safe=",")


def address(family: str, rules: Sequence[str], **values: float | str) -> str:
    """The lab's address for one of its families, or a ValueError if the lab would refuse it.

    >>> address("counting_gap", ["count"], n=64, eps=0.2, seed=7).split("&precision")[0]
    'lab.html?family=counting_gap&n=64&eps=0.2&rules=count&target=0.75&seed=7'
    """
    experiment = Experiment.read(urlencode({"family": family, "rules": ",".join(rules), **values}))
    for name in values:
        valid.one_of("parameter", name, dict(parse_qsl(experiment.query)))
    if not experiment.against:
        experiment.build()
    return f"lab.html?{experiment.query}"


def _read(fields: Mapping[str, Field], typed: Mapping[str, str]) -> dict[str, float]:
    return {
        name: f.read(name, typed.get(name, str(f.default)).strip()) for name, f in fields.items()
    }
