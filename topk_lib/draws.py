"""Binomial draws that a seed fixes, whichever release of numpy makes them."""

from __future__ import annotations

import numpy as np
from numpy.random import Generator, RandomState
from numpy.typing import ArrayLike, NDArray

MAX_FROZEN = 10**8  # RandomState works in C longs, which have 32 bits in a browser and on Windows


def binomial(
    samples: ArrayLike, p: ArrayLike, rng: Generator, size: tuple[int, ...] | None = None
) -> NDArray[np.int64]:
    """``rng.binomial``, by the sampler that numpy has frozen.

    The stream of ``Generator.binomial`` changed in numpy 2.5, so the lab and a reader's Python
    would disagree. The change is to a term of order 1 / variance, which large draws seldom feel.
    """
    counts, chances = np.asarray(samples, np.int64), np.asarray(p, float)
    if counts.max(initial=0) > MAX_FROZEN:
        return np.asarray(rng.binomial(counts, chances, size))
    frozen = RandomState(rng.bit_generator)
    return np.asarray(frozen.binomial(counts.astype(np.int32), chances, size), np.int64)


def multinomial(
    total: int, chances: NDArray[np.float64], trials: int, rng: Generator
) -> NDArray[np.float64]:
    """``trials`` rows of ``rng.multinomial``, by the same frozen sampler."""
    source = rng if total > MAX_FROZEN else RandomState(rng.bit_generator)
    return np.asarray(source.multinomial(total, chances / chances.sum(), trials), float)
