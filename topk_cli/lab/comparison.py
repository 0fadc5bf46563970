"""What the lab measures. This runs in the reader's browser, so it needs numpy alone."""

from __future__ import annotations

import csv
import io
import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import numpy as np

import topk_lib as tk
from topk_cli.lab import own
from topk_cli.lab.experiment import Experiment
from topk_cli.lab.script import script
from topk_lib import valid
from topk_lib.measure.curve import OutOfReach

News = dict[str, Any]

# A curve is measured at r = 2**(step / 2), from this many steps below r_min to this many above.
DOMINATION_STEPS, TOP_K_STEPS = (10, 6), (5, 4)


@dataclass
class Result:
    """What is known so far of one rule."""

    r_min: tk.Estimate | None = None
    steps: range = range(0)
    curve: dict[int, tk.Estimate] = field(default_factory=dict)
    problem: str = ""  # why it has no r_min


def news(query: str, code: str = "") -> Iterator[News]:
    """What the page is told during a run. Each item updates those before it.

    The reader's ``code``, if any, joins as the rule ``own``. A refusal that is about a field of
    the form starts with its name.
    """
    try:
        yield from Comparison(Experiment.read(query), code).run()
    except ValueError as error:
        yield {"refusal": str(error)}


@lru_cache(maxsize=8)
def _remembered(*instance: object) -> dict[str, Any]:
    """What has been found on an instance, so that a change of rules repeats no work."""
    return {}


class Comparison:
    """One run of an experiment: each rule's r_min, ratio and curve on one instance."""

    def __init__(self, experiment: Experiment, code: str) -> None:
        self.experiment, self.code, self.settings = experiment, code, experiment.settings
        self.results: dict[str, Result] = {}
        self.own: Any = None
        against = code if experiment.against == "own" else experiment.against
        self.known = _remembered(experiment.call, against, *self.settings.values())

    def run(self) -> Iterator[News]:
        experiment = self.experiment
        if experiment.against:
            yield {"doing": f"Looking for the worst case of {experiment.against}"}
            try:
                worst = self._worst_case()
            except (Exception, SystemExit) as error:
                mine = experiment.against == "own"
                yield {"refusal": own.explain(error, self.code), "field": "code" if mine else "n"}
                return
            yield {"worst": str(worst)}
        built = worst.instance if experiment.against else experiment.build()
        self.instance = built.hardest if isinstance(built, tk.HiddenSet) else built
        yield {"query": experiment.query, "instance": _picture(self.instance)}
        reference = "told" if isinstance(built, tk.TopK) else "oracle"
        names = [reference, *experiment.rules, *(["own"] if self.code else [])]
        self.results = {name: Result() for name in names}
        for done, name in enumerate(names):
            if name != "own" and name in self.known:
                self.results[name] = self.known[name]
                continue
            try:
                for share, doing in self._measure(name, built):
                    progress = (done + share) / len(names)
                    yield {"progress": progress, "doing": doing, "standings": self._standings()}
                self.known[name] = self.results[name]
            except (Exception, SystemExit) as error:
                if name == reference:
                    raise ValueError(f"even the oracle has no r_min here: {error}") from error
                self.results[name] = Result(problem=self._explain(name, error))
        steps = {name: result.steps for name, result in self.results.items() if result.steps}
        python = script(experiment, steps, self.code)
        yield {"standings": self._standings(), "python": python, "csv": self._csv()}

    def _worst_case(self) -> Any:
        if self.experiment.against == "own" and not self.code:
            raise ValueError("This link holds no code. Press Run to use the rule in the box.")
        if "worst" not in self.known:
            self.known["worst"] = self.experiment.build(self._rule(self.experiment.against))
        return self.known["worst"]

    def _rule(self, name: str) -> Any:
        if name == "own" and self.own is None:
            self.own = own.define(self.code, self.experiment.parameters["n"], self.settings["seed"])
        return self.own if name == "own" else name

    def _measure(self, name: str, built: Any) -> Iterator[tuple[float, str]]:
        """Fill in a result, and before each step say how far along it is and what comes next."""
        target, seed, precision, trials = self.settings.values()
        seed += name in ("oracle", "told")  # a ratio's interval assumes independent errors
        yield 0, f"Finding r_min of {name}"
        result, rule = self.results[name], self._rule(name)
        if name == "told":
            result.r_min = tk.told_complexity(built, target, seed, precision=precision)
            return
        instance = built if name == "bayes" else self.instance
        own.reseed(seed)
        result.r_min = tk.sample_complexity(instance, rule, target, seed, precision=precision)
        middle = round(2 * math.log2(result.r_min.value))
        below, above = TOP_K_STEPS if isinstance(built, tk.TopK) else DOMINATION_STEPS
        last = min(middle + above, int(2 * math.log2(valid.MAX_R)))
        result.steps = range(max(middle - below, 0), last + 1)
        rs = sorted({int(2 ** (step / 2)) for step in result.steps})
        for done, r in enumerate(rs):
            yield (1 + done / len(rs)) / 2, f"Drawing the curve of {name}"
            result.curve[r] = tk.success_probability(
                instance, rule, r, seed, trials=trials, target=target
            )

    def _explain(self, name: str, error: BaseException) -> str:
        if not isinstance(error, OutOfReach):
            return own.explain(error, self.code)
        hint = " If that is near 0, try changing its sign." if name == "own" else ""
        return f"No r_min was found: {error}.{hint}"

    def _numbers(self, name: str) -> dict[str, tk.Estimate]:
        """A rule's r_min and its ratio, which in Top-K has only bounds."""
        needed = {rule: found.r_min for rule, found in self.results.items() if found.r_min}
        if name not in needed:
            return {}
        r_min, one = needed[name], tk.Estimate.exactly(1)
        if name in ("oracle", "told"):
            return {"r_min": r_min}
        if "oracle" in needed:
            return {"r_min": r_min, "ratio": r_min / needed["oracle"]}
        told = needed.pop("told")
        best = min(needed.values(), key=float)
        at_least = one if r_min is best else r_min / best
        return {"r_min": r_min, "ratio_at_least": at_least, "ratio_at_most": r_min / told}

    def _standings(self) -> list[News]:
        return [
            {quantity: _plain(number) for quantity, number in self._numbers(name).items()}
            | {"rule": name, "problem": result.problem}
            | {"curve": [{"r": r} | _plain(success) for r, success in result.curve.items()]}
            for name, result in self.results.items()
        ]

    def _csv(self) -> str:
        """Every number of a finished run, with the address that gives it."""
        text, address = io.StringIO(), f"lab.html?{self.experiment.query}"
        writer = csv.writer(text)
        writer.writerow(["rule", "quantity", "r", "value", "low", "high", "kind", "address"])
        for name, result in self.results.items():
            rows = [(quantity, "", number) for quantity, number in self._numbers(name).items()]
            rows += [("success", str(r), success) for r, success in result.curve.items()]
            writer.writerows([name, q, r, *_plain(e).values(), address] for q, r, e in rows)
        return text.getvalue()


def _plain(number: tk.Estimate) -> News:
    return {"value": number.value, "low": number.low, "high": number.high, "kind": number.kind}


def _picture(instance: tk.Domination | tk.TopK) -> News:
    """The instance, as the page draws it."""
    shared = {"n": instance.n, "bits": tk.information(instance)}
    if isinstance(instance, tk.TopK):
        return shared | {"P": instance.P.tolist(), "k": instance.k}
    order = np.argsort(instance.p == instance.q, kind="stable")  # gaps first, or they are not seen
    return shared | {key: getattr(instance, key)[order].tolist() for key in ("p", "q", "repeats")}
