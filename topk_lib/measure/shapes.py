"""The Domination instances among which the adversary searches, each described by a few numbers."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from topk_lib.model.information import ORACLE_BITS, coordinate_information
from topk_lib.model.instances import Domination

CONTRASTS = (1, 0.97, 0.9, 0.8, 0.6, 0.3, 0.1, 0.01, 0)
BACKGROUNDS = (0, 1 / 4, 1 / 2, 1, 2, 4, 8, 16, 64, math.inf)
SAMPLES = (0.1, 0.3, 0.5, 0.7, 1, 3, 10, 100, 1000)
SHARES = (0.15, 0.3, 0.4, 0.5, 0.6, 0.7, 0.85)
RARE = 1e-9  # a rate at which information is proportional to the rate


class Shape(NamedTuple):
    """Some coordinates with a gap, perhaps a second group of them, and the others."""

    s: int  # coordinates in the first group
    contrast: float  # their (p - q) / (p + q): 1 for (eps, 0), and 0 for a small gap around 1/2
    background: float = math.inf  # the others' rate, as a multiple of theirs, and at most 1/2
    samples: float = SAMPLES[-1]  # about what the oracle needs: more means smaller gaps
    second_share: float = 0  # of the information
    second_s: int = 0
    second_contrast: float = 0
    mirrored: bool = False  # heads and tails change places

    def instance(self, n: int) -> Domination:
        """The instance of this shape with ``n`` coordinates."""
        bits = ORACLE_BITS / self.samples
        second_s = min(self.second_s, n - self.s) if self.second_share else 0
        second_bits = bits * self.second_share if second_s else 0
        first = _pair((bits - second_bits) / self.s, self.contrast)
        second = _pair(second_bits / max(second_s, 1), self.second_contrast)
        rest = min(self.background * sum(first) / 2, 0.5)
        p, q = np.transpose([first, second, (rest, rest)])
        p, q = (1 - q, 1 - p) if self.mirrored else (p, q)
        return Domination(p, q, [self.s, second_s, n - self.s - second_s]).grouped


def starts(n: int) -> list[list[Shape]]:
    """Small gaps, rare events and a mix of the two have separate peaks. Each gets a search."""
    root = max(1, round(math.sqrt(n) / 5))
    mixes = [Shape(s, 1, second_share=0.5, second_s=root) for s in near(root, n, 5, 4)]
    rare = [Shape(s, 1) for s in sizes(n, 2)] + [Shape(root, 1, mirrored=True)]
    return [[Shape(s, 0) for s in sizes(n, 2)], rare, mixes]


def large_gaps(n: int) -> list[Shape]:
    """Shapes on which the oracle needs one sample, so that any fixed cost of a rule tells most."""
    return [Shape(s, c, samples=m) for s in sizes(n, 3) for c in (0, 1) for m in SAMPLES[1:4]]


def moves(shape: Shape, n: int) -> dict[str, Sequence[Any]]:
    """The values to try next for each of the shape's numbers."""
    second = {
        "second_share": SHARES,
        "second_s": near(shape.second_s or 1, n, 7, 4),
        "second_contrast": CONTRASTS[::2],
    }
    return {
        "contrast": CONTRASTS,
        "s": near(shape.s, n, 7, 2),
        **(second if shape.second_share else {}),
        "background": BACKGROUNDS,
        "samples": SAMPLES,
        "mirrored": (False, True),
    }


def sizes(n: int, factor: float) -> list[int]:
    """Whole numbers from 1 to ``n``, about this factor apart."""
    return sorted({round(s) for s in np.geomspace(1, n, 1 + math.ceil(math.log(n, factor)))})


def near(s: int, n: int, count: int, factor: float) -> list[int]:
    """Up to ``count`` sizes that lie within this factor of ``s``."""
    return sorted({min(max(round(t), 1), n) for t in np.geomspace(s / factor, s * factor, count)})


def _pair(bits: float, contrast: float) -> tuple[float, float]:
    """A coordinate (p, q) with about this information, and this contrast if its rates allow."""
    p, q = 1 + contrast, 1 - contrast
    bits_at_rare = float(coordinate_information(np.array(RARE * p), np.array(RARE * q)))
    if bits * RARE < bits_at_rare / 2:
        rate = RARE * bits / bits_at_rare
        return rate * p, rate * q
    gap = min(math.sqrt(bits * math.log(2)), 1)
    return (1 + gap) / 2, (1 - gap) / 2
