"""What the lab measures. This runs in the reader's browser, so it needs numpy alone."""

from __future__ import annotations

import csv
import io
import math
import textwrap
import traceback
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np

import topk_lib as tk
from topk_cli.lab.experiment import ROUGH_TRIALS, Experiment
from topk_lib import checks
from topk_lib.measure.curve import OutOfReach
from topk_lib.rules.rule import Statistic

OWN_FILE, OWN_NAME = "<your rule>", "my_rule"


@dataclass
class Result:
    """What is known so far of one rule."""

    curve: dict[int, tk.Estimate] = field(default_factory=dict)
    r_min: tk.Estimate | None = None
    ratio: tk.Estimate | None = None
    problem: str = ""  # why it has no r_min


class Race:
    """One run of an experiment. The reader's ``code``, if any, joins as the rule ``own``."""

    def __init__(self, experiment: Experiment, code: str = "") -> None:
        self.experiment, self.code, self.settings = experiment, code, experiment.settings
        built = experiment.build()
        self.hidden = built if isinstance(built, tk.HiddenSet) else None
        self.instance = built.hardest if self.hidden else built
        names = [*experiment.rules, *(["own"] if code else [])]
        experiment.require_quick(names)
        self.results = {name: Result() for name in ["oracle", *names]}
        self.own: Statistic | None = None
        self.rs: list[int] = []

    def steps(self) -> Iterator[tuple[float, str]]:
        """Fill in the results, and before each step say how far along it is and what comes next."""
        self._settle("oracle")
        halves = range(max(int(2 * math.log2(self._best.value)) - 8, 0), 104)
        self.rs = sorted({r for k in halves if (r := round(2 ** (k / 2))) <= checks.MAX_R})
        stages = [(self._sketch, name) for name in self.results]
        stages += [(self._refine, name) for name in self.results]
        for done, (stage, name) in enumerate(stages):
            try:
                for doing in () if self.results[name].problem else stage(name):
                    yield done / len(stages), doing
            except OutOfReach as error:
                self.results[name].problem = f"No r_min was found: {error}."
            except (Exception, SystemExit) as error:
                self.results[name] = Result(problem=_explain(error, self.code))

    def _sketch(self, name: str) -> Iterator[str]:
        """A rough curve, as far as the r at which the rule has all but stopped failing."""
        curve, enough = self.results[name].curve, 1 - (1 - self.settings["target"]) / 12
        for r in self.rs[::2]:
            yield f"Sketching {name}"
            curve[r] = self._success(name, r, ROUGH_TRIALS)
            if curve[r].value >= enough:
                break
            if curve[r].high < 0.1:
                raise OutOfReach("it nearly always names the worse row, so try changing its sign")

    def _refine(self, name: str) -> Iterator[str]:
        result = self.results[name]
        if result.r_min is None:
            yield f"Finding r_min of {name}"
            self._settle(name)
        for r in self.rs[: self.rs.index(max(result.curve)) + 1]:
            yield f"Narrowing the intervals of {name}"
            if not (r in result.curve and result.curve[r].exact):
                result.curve[r] = self._success(name, r, self.settings["trials"])

    def _settle(self, name: str) -> None:
        result, oracle = self.results[name], name == "oracle"
        target, seed, precision = (self.settings[key] for key in ("target", "seed", "precision"))
        # The oracle has a seed of its own, since a ratio's interval assumes independent errors.
        pair = self._pair(name)
        result.r_min = tk.sample_complexity(*pair, target, seed + oracle, precision=precision)
        result.ratio = tk.Estimate.exactly(1) if oracle else result.r_min / self._best

    @property
    def _best(self) -> tk.Estimate:
        best = self.results["oracle"].r_min
        assert best is not None
        return best

    def _success(self, name: str, r: int, trials: int) -> tk.Estimate:
        seed, target = self.settings["seed"], self.settings["target"]
        return tk.success_probability(*self._pair(name), r, seed, trials=trials, target=target)

    def _pair(self, name: str) -> tuple[Any, str | Statistic]:
        if name == "own":
            self.own = self.own or _define(self.code)
            return self.instance, self.own
        return self.hidden if name == "bayes" else self.instance, name

    def picture(self) -> dict[str, Any]:
        """The instance, as the page draws it."""
        C = self.instance
        rows = {"p": C.p.tolist(), "q": C.q.tolist(), "repeats": C.repeats.tolist()}
        return rows | {"n": C.n, "bits": tk.information(C)}

    def standings(self) -> list[dict[str, Any]]:
        """The results so far, as plain data."""
        return [
            asdict(result)
            | {"rule": name, "curve": [{"r": r} | vars(e) for r, e in sorted(result.curve.items())]}
            for name, result in self.results.items()
        ]

    def csv(self) -> str:
        """Every number of a finished run, with the address that gives it."""
        text, origin = io.StringIO(), f"lab.html?{self.experiment.query}"
        writer = csv.writer(text)
        writer.writerow(["rule", "quantity", "r", "value", "low", "high", "exact", "address"])
        for name, result in self.results.items():
            rows = [("r_min", "", result.r_min), ("ratio", "", result.ratio)]
            rows += [("success", str(r), e) for r, e in sorted(result.curve.items())]
            writer.writerows([name, q, r, *vars(e).values(), origin] for q, r, e in rows if e)
        return text.getvalue()

    def python(self) -> str:
        """A script that prints the numbers of a finished run, for the rules that have an r_min."""
        lengths = {name: len(found.curve) for name, found in self.results.items() if found.r_min}
        arguments = ", ".join(f"{key}={value}" for key, value in self.experiment.parameters.items())
        family = f"tk.families.{self.experiment.family}({arguments})"
        entrants = {"own": f"C, {OWN_NAME}", "bayes": 'hidden, "bayes"'}
        calls = (
            f'report("{name}", {entrants.get(name, f"C, {name!r}")}, rs[:{length}])'
            for name, length in lengths.items()
        )
        body = _SCRIPT.format(
            instance=f"hidden = {family}\nC = hidden.hardest" if self.hidden else f"C = {family}",
            rs=textwrap.fill(f"rs = {self.rs[: max(lengths.values())]}", subsequent_indent=" " * 6),
            calls="\n".join(calls).replace("'", '"'),
            **self.settings,
        )
        if "own" in lengths:  # inside a function, our names cannot replace the reader's
            race = f"def race():\n{textwrap.indent(body, '    ')}\n\nrace()\n"
            return f"import numpy as np\nimport topk_lib as tk\n\n{self.code.rstrip()}\n\n\n{race}"
        return f"import topk_lib as tk\n\n{body}"


_SCRIPT = """\
{instance}
target, seed, precision, trials = {target}, {seed}, {precision}, {trials}
{rs}
best = tk.sample_complexity(C, "oracle", target, seed + 1, precision=precision)

def report(name, instance, rule, rs):
    if rule == "oracle":
        print(name, "r_min", best)
    else:
        r_min = tk.sample_complexity(instance, rule, target, seed, precision=precision)
        print(name, "r_min", r_min)
        print(name, "ratio", r_min / best)
    for r in rs:
        success = tk.success_probability(instance, rule, r, seed, trials=trials, target=target)
        print(name, "success", r, success)

{calls}
"""


def _define(code: str) -> Statistic:
    names: dict[str, Any] = {"__name__": "__main__", "np": np, "tk": tk}
    exec(compile(code, OWN_FILE, "exec"), names)
    rule: Statistic | None = names.get(OWN_NAME)
    if not callable(rule):
        raise ValueError(f"define a function that starts: def {OWN_NAME}(x, y, r):")
    return rule


def _explain(error: BaseException, code: str) -> str:
    """An error in a few lines, with the line of the reader's code that raised it."""
    frames = traceback.extract_tb(error.__traceback__)
    places = [frame.lineno for frame in frames if frame.filename == OWN_FILE]
    message = str(error)
    if isinstance(error, SyntaxError) and error.filename == OWN_FILE:
        places, message = [error.lineno], error.msg
    quoted = (
        f"Line {i}: {s.strip()}" for i, s in enumerate(code.split("\n"), 1) if [i] == places[-1:]
    )
    return "\n".join([*quoted, f"{type(error).__name__}: {message}"])


def news(query: str, code: str = "") -> Iterator[dict[str, Any]]:
    """What the page is told during a run. Each item updates those before it."""
    try:
        race = Race(Experiment.read(query), code)
        yield {"query": race.experiment.query, "instance": race.picture()}
        for progress, doing in race.steps():
            yield {"progress": progress, "doing": doing, "standings": race.standings()}
    except ValueError as error:
        yield {"refusal": str(error)}
    else:
        yield {"standings": race.standings(), "python": race.python(), "csv": race.csv()}
