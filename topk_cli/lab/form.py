"""What the lab offers: families of instances, and the numbers that the reader sets."""

from __future__ import annotations

from typing import NamedTuple

import topk_lib as tk
from topk_lib import valid
from topk_lib.rules import RULES

MAX_SIMULATED_N = 4096  # beyond this, a browser takes minutes to simulate a rule
MAX_ITEMS = 256  # the same for Top-K


class Field(NamedTuple):
    """A number that the reader sets. It is a whole number if its default is."""

    label: str
    default: float
    low: float
    high: float
    slider: tuple[float, float] | None = None  # the part of the range worth dragging through

    def read(self, name: str, text: str) -> float:
        """The number that was typed, if it is in range. An error starts with ``name``."""
        if "," in text:
            raise ValueError(f"{name} = {text} has a comma: write numbers like 1000 or 0.25")
        try:
            value: float | str = int(text) if text.isdecimal() else float(text)
        except ValueError:
            value = text
        if isinstance(self.default, int):
            return valid.whole(name, value, int(self.low), int(self.high))
        return valid.between(name, value, self.low, self.high)


class Family(NamedTuple):
    """A kind of instance."""

    title: str
    about: str
    call: str  # the Python that makes it, on the page and in the script alike
    fields: dict[str, Field]
    rules: list[str]  # those ticked at first
    problem: str = "Domination"

    @property
    def offered(self) -> list[str]:
        """The rules that can be measured on it."""
        majority = ["majority"] if self.problem == "Top-K" else []
        return list(dict.fromkeys([*RULES, *majority, *self.rules]))


_N = Field("coordinates", 256, 2, valid.MAX_COORDINATES, (4, 10**9))
_S = Field("coordinates with a gap", 6, 1, valid.MAX_COORDINATES, (1, 10**5))
_ITEMS = Field("items", 16, 3, MAX_ITEMS, (4, 128))
_K = Field("items to choose", 4, 1, MAX_ITEMS - 1, (1, 64))
_SCORES = {"n": _ITEMS, "k": _K, "spread": Field("range of the scores", 2.0, 0.001, 20, (0.1, 10))}
FAMILIES = {
    "counting_gap": Family(
        "Two coordinates",
        "Two coordinates differ. All the others only add noise to the count.",
        "tk.families.counting_gap(n={n}, eps={eps})",
        {"n": _N, "eps": Field("gap", 0.1, 1e-6, 1, (0.005, 0.5))},
        ["count", "max", "combined"],
    ),
    "max_failure": Family(
        "Failure of max",
        "Every coordinate differs a little, so the largest difference is mostly luck.",
        "tk.families.max_failure(n={n}, eps={eps})",
        {"n": _N, "eps": Field("gap", 0.005, 1e-8, 0.5, (1e-6, 0.1))},
        ["count", "max", "combined"],
    ),
    "planted": Family(
        "Planted",
        "A fixed signal is shared by s coordinates. Move s to go from one extreme to the other.",
        "tk.families.planted(n={n}, s={s}, norm={norm}, base={base})",
        {
            "n": _N,
            "s": _S,
            "norm": Field("ℓ₂ norm of the gaps", 0.05, 1e-6, 1, (0.005, 0.5)),
            "base": Field("base rate", 0.5, 1e-6, 0.999999, (0.01, 0.7)),
        },
        ["count", "max", "cubes", "sinh"],
    ),
    "rare_event": Family(
        "Rare events",
        "Where one row can never show a 1, a single 1 gives the answer away to those who look.",
        "tk.families.rare_event(n={n}, eps={eps}, s={s})",
        {"n": _N, "eps": Field("rare rate", 0.02, 1e-6, 1, (0.001, 0.5)), "s": _S},
        ["count", "cubes", "untied", "adaptive"],
    ),
    "hard_distribution": Family(
        "Hard distribution",
        "A few coordinates, chosen at random, differ. Drawn here is the hardest choice.",
        "tk.families.hard_distribution(n={n}, eps={eps}, share={share})",
        {
            "n": Field("coordinates", 256, 2, 1024, (4, 1024)),
            "eps": Field("relative gap", 0.05, 1e-7, 0.99, (0.001, 0.5)),
            "share": Field("hidden set's size ÷ √n", tk.families.HARD_SHARE, 0.01, 4, (0.1, 2)),
        },
        ["count", "max", "bayes"],
    ),
    "worst_case": Family(
        "Worst case of a rule",
        "The hardest instance that the search found. The true worst case may be harder still.",
        "tk.worst_case({n}, against, target=target, seed=seed, precision=precision)",
        {"n": _N},
        ["adaptive"],
    ),
    "top_k_gap": Family(
        "The gap instance",
        "The better item of every pair wins with the same probability, ½ + eps.",
        "tk.families.top_k_gap(n={n}, k={k}, eps={eps})",
        {
            "n": _ITEMS._replace(default=32),
            "k": _K,
            "eps": Field("advantage of the better item", 0.05, 1e-4, 0.5, (0.005, 0.4)),
        },
        ["count", "majority", "adaptive"],
        "Top-K",
    ),
    "btl": Family(
        "Bradley–Terry–Luce",
        "Scores are evenly spaced, and a difference in score is the log odds of a win.",
        "tk.families.btl(np.linspace(0, {spread}, {n}), k={k})",
        _SCORES,
        ["count", "majority", "adaptive"],
        "Top-K",
    ),
    "thurstone": Family(
        "Thurstone",
        "Scores are evenly spaced, and an item wins if it leads once normal noise is added.",
        "tk.families.thurstone(np.linspace(0, {spread}, {n}), k={k})",
        _SCORES,
        ["count", "majority", "adaptive"],
        "Top-K",
    ),
}
SETTINGS = {
    "target": Field("success to reach", 0.75, 0.55, 0.99),
    "seed": Field("seed of every draw", 0, 0, 2**63),
    "precision": Field("relative error of a simulated r_min", 0.1, 0.01, 0.5),
    "trials": Field("trials at each r of a simulated curve", 1000, 128, 100_000),
}
