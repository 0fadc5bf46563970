"""What a lab address holds: a family, its parameters and the rules. Needs numpy alone."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, urlencode

import topk_lib as tk
from topk_lib import checks
from topk_lib.measure.complexity import EXACT_LAWS
from topk_lib.rules.rule import Rule

MAX_SIMULATED_N = 4096
ROUGH_TRIALS = 128  # at each r of a first look at a curve


class Field(NamedTuple):
    """A number that the reader sets. It is a whole number if its default is."""

    label: str
    default: float
    low: float
    high: float
    slider: tuple[float, float] | None = None  # the part of the range worth dragging through

    def read(self, name: str, text: str) -> float:
        """The number that was typed, if it is in range."""
        try:
            value: float | str = int(text) if text.isdecimal() else float(text)
        except ValueError:
            value = text
        if "," in text:
            raise ValueError(f"{name} = {text} has a comma: write numbers like 1000 or 0.25")
        if isinstance(self.default, int):
            return checks.whole(name, value, int(self.low), int(self.high))
        return checks.between(name, value, self.low, self.high)


class Family(NamedTuple):
    """A function of ``tk.families``, as the lab offers it."""

    title: str
    about: str
    rules: list[str]
    fields: dict[str, Field]


_N = Field("coordinates", 256, 2, 10**9, (4, MAX_SIMULATED_N))
_S = Field("coordinates with a gap", 6, 1, 10**9, (1, 256))
FAMILIES = {
    "counting_gap": Family(
        "Counting gap",
        "Two coordinates differ. All the others only add noise to the count.",
        ["count", "max", "combined"],
        {"n": _N, "eps": Field("gap", 0.1, 1e-6, 1, (0.005, 0.5))},
    ),
    "max_failure": Family(
        "Failure of max",
        "Every coordinate differs a little, so the largest difference is mostly luck.",
        ["count", "max", "combined"],
        {"n": _N, "eps": Field("gap", 0.005, 1e-8, 0.5, (0.0005, 0.1))},
    ),
    "planted": Family(
        "Planted",
        "A fixed signal is shared by s coordinates. Move s to go from one extreme to the other.",
        ["count", "max", "cubes", "sinh"],
        {
            "n": _N,
            "s": _S,
            "norm": Field("ℓ₂ norm of the gaps", 0.05, 1e-6, 1, (0.005, 0.5)),
            "base": Field("base rate", 0.5, 1e-6, 0.999999, (0.01, 0.7)),
        },
    ),
    "rare_event": Family(
        "Rare events",
        "Where one row can never show a 1, a single 1 gives the answer away to those who look.",
        ["count", "max", "sinh"],
        {"n": _N, "eps": Field("rare rate", 0.02, 1e-6, 1, (0.001, 0.5)), "s": _S},
    ),
    "hard_distribution": Family(
        "Hard distribution",
        "A few coordinates, chosen at random, differ. Drawn here is the hardest choice.",
        ["count", "max", "bayes"],
        {
            "n": Field("coordinates", 256, 2, 1024, (4, 1024)),
            "eps": Field("relative gap", 0.05, 1e-7, 0.99, (0.001, 0.5)),
            "share": Field("hidden set's size ÷ √n", tk.families.HARD_SHARE, 0.01, 4, (0.1, 2)),
        },
    ),
}
SETTINGS = {
    "target": Field("success to reach", 0.75, 0.55, 0.99),
    "seed": Field("seed of every draw", 0, 0, 2**63),
    "precision": Field("relative error of r_min", 0.1, 0.01, 0.5),
    "trials": Field("trials at each r", 2000, ROUGH_TRIALS, 100_000),
}


@dataclass(frozen=True)
class Experiment:
    """All that a lab address holds: a family, its parameters, the rules and the ``SETTINGS``."""

    family: str
    parameters: dict[str, float]
    rules: list[str]
    settings: dict[str, Any]

    @classmethod
    def read(cls, query: str) -> Experiment:
        """The experiment of an address's query. What it leaves out takes its default."""
        typed = dict(parse_qsl(query, keep_blank_values=True))
        name = _one_of("family", typed.get("family", "counting_gap"), list(FAMILIES))
        family = FAMILIES[name]
        known = [*Rule.built_in, *(["bayes"] if "bayes" in family.rules else [])]
        asked = typed.get("rules", ",".join(family.rules)).replace(",", " ").split()
        rules = [_one_of("rule", rule, known) for rule in dict.fromkeys(asked) if rule != "oracle"]
        experiment = cls(name, _read(family.fields, typed), rules, _read(SETTINGS, typed))
        experiment.require_quick(rules)
        experiment.build()
        return experiment

    def require_quick(self, rules: Sequence[str]) -> None:
        """Refuse to simulate more coordinates than a browser can."""
        slow = [rule for rule in rules if rule not in EXACT_LAWS]
        if slow and self.parameters["n"] > MAX_SIMULATED_N:
            raise ValueError(
                f"n can be at most {MAX_SIMULATED_N:,} for a simulated rule ({', '.join(slow)}): "
                f"lower n, or keep to {' and '.join(EXACT_LAWS)}, which are computed exactly"
            )

    def build(self) -> Any:
        """The instance, or the distribution over instances."""
        return getattr(tk.families, self.family)(**self.parameters)

    @property
    def query(self) -> str:
        """Every value, so that the address does not depend on the defaults."""
        rules = {"rules": ",".join(self.rules)}
        values = {"family": self.family, **self.parameters, **rules, **self.settings}
        return urlencode(values | {"version": tk.__version__}, safe=",")


def address(family: str, rules: Sequence[str], **values: float) -> str:
    """The lab's address for ``tk.families.<family>``, or a ValueError if the lab would refuse it.

    >>> address("counting_gap", ["count"], n=64, eps=0.2, seed=7).split("&precision")[0]
    'lab.html?family=counting_gap&n=64&eps=0.2&rules=count&target=0.75&seed=7'
    """
    experiment = Experiment.read(urlencode({"family": family, "rules": ",".join(rules), **values}))
    for name in values:
        _one_of("parameter", name, [*experiment.parameters, *experiment.settings])
    return f"lab.html?{experiment.query}"


def _read(fields: Mapping[str, Field], typed: Mapping[str, str]) -> dict[str, float]:
    return {
        name: f.read(name, typed.get(name, str(f.default)).strip()) for name, f in fields.items()
    }


def _one_of(kind: str, name: str, known: list[str]) -> str:
    if name not in known:
        raise ValueError(f"there is no {kind} {name!r} here: choose from {', '.join(known)}")
    return name
