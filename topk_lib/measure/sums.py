"""How much likelier a sum of independent scores is to be positive than negative.

A few scores are enumerated. Otherwise the sign is written as a square wave, as in ``laws``, and
the characteristic function of the sum is a product of powers, so repeats cost nothing.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from topk_lib.measure.score_laws import Law
from topk_lib.valid import Array

MAX_OUTCOMES = 200_000  # of each half of the sum, for it to be enumerated: some 10 ms
TIE = 1e-13  # two sums this close, relative to their terms, differ only by rounding
FREQUENCIES = (2**10, 2**12, 2**14, 2**16)  # tried in turn, until the series has settled
CIRCLE, HASH = 65_536, np.uint64(0x9E3779B97F4A7C15)  # Knuth's multiplier
BINS_PER_FREQUENCY, TAYLOR_TERMS = 4, 8  # together, they fix each wave to 4e-6 of itself or better


class Bounded(NamedTuple):
    """A number, and how far it may be off."""

    value: float
    error: float


def sum_advantage(
    laws: Sequence[Law], repeats: Array, negligible: float, tolerance: float
) -> Bounded:
    """P(sum > 0) - P(sum < 0), within ``tolerance`` if it can be. ``negligible`` events are cut."""
    terms = [(law, m) for law, m in zip(laws, repeats, strict=True) if law.values.any()]
    if not terms:
        return Bounded(0, 0)
    laws, repeats = [law for law, _ in terms], np.array([m for _, m in terms])
    if repeats.sum() <= 2 * math.log2(MAX_OUTCOMES):
        merged = [_merged(law, negligible / repeats.sum()) for law in laws]
        scores = [law for law, m in zip(merged, repeats, strict=True) for _ in range(int(m))]
        scores.sort(key=lambda law: len(law.values))
        halves = scores[::2], scores[1::2]
        if all(math.prod(len(law.values) for law in half) <= MAX_OUTCOMES for half in halves):
            return Bounded(_by_halves(*map(listed_sum, halves)), 2 * negligible)
    value, error = _by_waves(laws, repeats, negligible, tolerance / 2)
    return Bounded(value, error + 8 * negligible)  # two cut tails, and two that wrap round


def listed_sum(laws: Sequence[Law]) -> Law:
    """The law of a sum, with one entry for each joint outcome."""
    total, size, chances = np.zeros(1), np.zeros(1), np.ones(1)
    for law in laws:
        total = np.add.outer(total, law.values).ravel()
        size = np.add.outer(size, abs(law.values)).ravel()
        chances = np.outer(chances, law.chances).ravel()
    return Law(np.where(abs(total) < TIE * size, 0, total), chances)


def _merged(law: Law, negligible: float) -> Law:
    """The law with equal values joined, and without its least likely ones."""
    values, where = np.unique(law.values, return_inverse=True)
    chances = np.asarray(np.bincount(where, law.chances), float)
    likely = chances > negligible / len(values)
    return Law(values[likely], chances[likely])


def _by_halves(first: Law, second: Law) -> float:
    order = np.argsort(second.values)
    values, below = second.values[order], np.append(0, second.chances[order].cumsum())
    slack = TIE * abs(first.values)
    negative = below[np.searchsorted(values, -first.values - slack, "left")]
    positive = below[-1] - below[np.searchsorted(values, -first.values + slack, "right")]
    return float(first.chances @ (positive - negative))


def _by_waves(laws: Sequence[Law], repeats: Array, negligible: float, tolerance: float) -> Bounded:
    with np.errstate(divide="ignore"):
        nonzero = np.minimum([law.chances[law.values != 0].sum() for law in laws], 1)
        all_zero = float(np.exp(repeats @ np.log1p(-nonzero)))
    cap = _decisive_score(laws, repeats, negligible)
    if not cap:  # no score is negative
        return Bounded(1 - all_zero, 0)
    # In units of the smallest score, scores on a lattice are whole numbers.
    unit = max(min(abs(law.values[law.values != 0]).min() for law in laws), cap * TIE)
    cap = math.ceil(cap / unit)
    laws = [law._replace(values=(law.values / unit).clip(-cap, cap)) for law in laws]
    mean, width = _spread(laws, repeats, negligible)
    if abs(mean) > width:
        return Bounded(math.copysign(1, mean), 0)
    period = 2 * math.ceil((abs(mean) + width) / 2 + 1)
    whole = all(abs(law.values - law.values.round()).max() < cap * TIE for law in laws)
    exact_ties = all_zero
    for count in FREQUENCIES:
        k = np.arange(count) + 0.5
        wave = np.exp(repeats @ [_log_characteristic(law, period, count) for law in laws])
        if whole and period <= count:  # the series is finite
            t = 2 * np.pi * k[: period // 2] / period
            return Bounded(2 / period * wave.imag[: period // 2] @ (1 / np.tan(t / 2)), 0)
        # Fading the series out blurs the sign near zero. The error shows in how much the answer
        # moves with twice the blur, and in the chance of a near tie, which keeps the wave alive.
        sharp, blurred = (np.exp(-36 * (k / last) ** 8) for last in (count, count / 2))
        band = sharp - blurred
        level = wave.real @ band / band.sum()
        if abs(level - all_zero) > tolerance and exact_ties == all_zero:
            exact_ties = _cancelling(laws, repeats)
        near_ties = min(abs(level - all_zero), abs(level - exact_ties))
        terms = 2 / np.pi * wave.imag / k
        error = 2 * abs(terms @ band) + near_ties
        if error < tolerance:
            break
    return Bounded(terms @ sharp, error)


def _cancelling(laws: Sequence[Law], repeats: Array) -> float:
    """The chance that the scores cancel in pairs, which makes a true tie and so no error.

    Each size of score is hashed to a place on a circle. Unequal sums then next to never meet.
    """
    wave = np.ones(CIRCLE // 2 + 1, complex)
    for law, m in zip(laws, repeats, strict=True):
        bits = abs(law.values).view(np.uint64)
        place = ((bits ^ (bits >> 32)) * HASH // (2**64 // CIRCLE)).astype(np.int64)
        signed = np.where(law.values < 0, -place, place) % CIRCLE
        wave *= np.fft.rfft(np.bincount(signed, law.chances, CIRCLE)) ** m
    return float(np.fft.irfft(wave)[0])


def _decisive_score(laws: Sequence[Law], repeats: Array, negligible: float) -> float:
    """A score so large that the others next to never outweigh it, so larger ones can be cut."""
    depths = np.concatenate([-law.values[law.values < 0] for law in laws])
    expected = np.concatenate(
        [m * law.chances[law.values < 0] for law, m in zip(laws, repeats, strict=True)]
    )
    order = np.argsort(-depths)
    deepest = float(depths[order][expected[order].cumsum() > negligible].max(initial=0))
    if not deepest:
        return 0
    cut = [law._replace(values=law.values.clip(-deepest, deepest)) for law in laws]
    mean, width = _spread(cut, repeats, negligible)
    left_out = max(float(law.chances @ law.values) for law in cut)
    return float(max(deepest, width - mean + left_out))


def _spread(laws: Sequence[Law], repeats: Array, negligible: float) -> tuple[float, float]:
    """The mean of the sum, and how far it strays but for a negligible chance, by Bennett."""
    means = [law.chances @ law.values for law in laws]
    centred = [law.values - mean for law, mean in zip(laws, means, strict=True)]
    variance = repeats @ [law.chances @ c**2 for law, c in zip(laws, centred, strict=True)]
    largest = max(abs(c).max() for c in centred) or 1
    u = 2 ** np.arange(-30, 6, 0.25)  # any u gives a bound
    exponent = variance / largest**2 * (np.expm1(u) - u) - math.log(negligible)
    return float(repeats @ means), float(largest * (exponent / u).min())


def _log_characteristic(law: Law, period: float, count: int) -> Array:
    """log E exp(i t score) at the frequencies t = 2 pi (k + 1/2) / period, for k below count.

    Each value is a bin plus a remainder. The bins take an FFT, and the remainders a Taylor series.
    The 1 is kept apart throughout, so that a power of 10^9 keeps its digits.
    """
    bins = BINS_PER_FREQUENCY * count
    place = law.values * (bins / period)
    nearest = place.round()
    index, remainder = nearest.astype(np.int64) % (2 * bins), place - nearest
    moments, weight = np.empty((TAYLOR_TERMS, 2 * bins)), law.chances
    for power in range(TAYLOR_TERMS):
        moments[power] = np.bincount(index, weight, 2 * bins)
        weight = weight * remainder / (power + 1)
    moments[0, 0] = -moments[0, 1:].sum()
    spectra = np.fft.rfft(moments)[:, 1 : 2 * count : 2].conj()
    turn = 2j * np.pi * (np.arange(count) + 0.5) / bins
    rest = np.polynomial.polynomial.polyval(turn, spectra, tensor=False)
    shrink = np.maximum(2 * rest.real + abs(rest) ** 2, np.nextafter(-1, 0))
    return np.asarray(np.log1p(shrink) / 2 + 1j * np.arctan2(rest.imag, 1 + rest.real))
