"""Valid input: the size limits, and a ValueError that names the cause of anything else."""

from __future__ import annotations

import numbers
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[np.float64]
Mask = NDArray[np.bool_]
Indices = NDArray[np.intp]
Seed = int | np.random.Generator | np.random.SeedSequence | None

MAX_R = 4 * 10**15  # the sum of two totals is still a whole number in a double
MAX_COORDINATES = 10**10  # rounding in the exact law of max grows with n, to about 1e-6 here
MAX_LISTED = 2**20  # coordinates that are stored or simulated one by one
MAX_ITEMS = 8192
SLAB = 2**18  # array elements worked on at a time: bounds memory, and fits the processor's cache


def whole(name: str, value: Any, low: int, high: int) -> int:
    """``value`` as an int, if it is a whole number from ``low`` to ``high``."""
    number = isinstance(value, numbers.Real) and not isinstance(value, bool)
    if not (number and low <= value <= high and value == int(value)):
        raise ValueError(f"{name} must be a whole number from {low:,} to {high:,}, not {value!r}")
    return int(value)


def between(name: str, value: Any, low: float, high: float, *, ends: bool = True) -> float:
    """``value`` as a float, if it lies between ``low`` and ``high``."""
    number = isinstance(value, numbers.Real)
    if not (number and low <= value <= high and (ends or low < value < high)):
        span = f"from {low:g} to {high:g}" if ends else f"above {low:g} and below {high:g}"
        raise ValueError(f"{name} must be a number {span}, not {value!r}")
    return float(value)


def one_of(kind: str, name: Any, known: Iterable[str], otherwise: str = "") -> str:
    """``name``, if it is ``known``. An error lists the choices, and then says ``otherwise``."""
    known = list(known)
    if not (isinstance(name, str) and name in known):
        raise ValueError(f"unknown {kind} {name!r}: choose from {', '.join(known)}{otherwise}")
    return name


def error_rate(target: float) -> float:
    """The failure probability alpha that a success ``target`` allows."""
    return 1 - between("target", target, 0.5, 1, ends=False)


def array(name: str, values: ArrayLike) -> Array:
    """A float copy of ``values``."""
    try:
        return np.array(values, dtype=float, ndmin=1)
    except (TypeError, ValueError, OverflowError) as error:
        raise ValueError(f"{name} must be a rectangular array of numbers: {error}") from None


def square(name: str, values: ArrayLike) -> Array:
    """A float copy of a matrix with one row and one column for each item."""
    matrix = array(name, values)
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
        raise ValueError(f"{name} must be a square matrix, but its shape is {matrix.shape}")
    whole("the number of items", len(matrix), 2, MAX_ITEMS)
    return matrix


def require(name: str, values: Array, good: Mask, rule: str) -> None:
    """Name the first entry of ``values`` that is not ``good``."""
    if not good.all():
        where = np.unravel_index(np.argmin(good), good.shape)
        raise ValueError(f"{name}[{', '.join(map(str, where))}] = {values[where]}, but {rule}")


def probabilities(name: str, values: ArrayLike) -> Array:
    """A read-only copy of ``values``, all of which lie in [0, 1]."""
    chances = array(name, values)
    require(name, chances, (chances >= 0) & (chances <= 1), "a probability lies from 0 to 1")
    chances.flags.writeable = False
    return chances


def slabs(count: int, width: int) -> list[slice]:
    """Cut ``count`` rows of ``width`` elements into runs of about ``SLAB`` elements."""
    rows = max(1, SLAB // max(width, 1))
    return [slice(start, min(start + rows, count)) for start in range(0, count, rows)]
