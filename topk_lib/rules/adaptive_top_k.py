"""The Top-K form of ``adaptive``."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from topk_lib.checks import Array

Duel = tuple[Array, Array]


class Setting(NamedTuple):
    r: int
    n: int
    games: tuple[Array, Array] | None


# The constants of `adaptive`, here and in `sparse_guesses`, were fitted in a normal model.
DENSE_STRENGTH = 1.5  # the mean of a standardised total, if every coordinate tells a little
PLAIN_WEIGHT, Z_WEIGHT = 0.6, 1.4  # prior weights: the plain total, and the total of z-scores
ITEM_WEIGHT = 14.0  # the plain total's weight between two items, where score models are common
DUEL_WEIGHT, DUEL_STRENGTH = 0.65, 2.1  # the guess that their own record tells them apart
TINY = 1e-150  # a divisor in place of zero, where the dividend is zero too


class Guess(NamedTuple):
    """A hypothesis: each z-score has mean ``strength`` with probability ``share``, and else 0."""

    share: Array | float
    strength: Array | float
    weight: Array | float = 1.0


def sparse_guesses(n: Array | float) -> tuple[Guess, Guess]:
    """That some sqrt(n) of the n coordinates tell the rows apart, and that about one does."""
    root, small = n**0.5, n**-0.25
    return (
        Guess(0.45 / (root + 0.45), 1.5 + 2 * small, 1.2),
        Guess(0.3 / (n + 0.3), np.sqrt(2.4 + 1.3 * np.log(n)), 1.5 + 5 * small),
    )


def adaptive(x: Array, y: Array, setting: Setting, duel: Duel) -> Array:
    n, reach, duel_reach = _reach(setting, duel)
    odd, even = _sums(*_standardise(x, y, setting), n, reach)
    z, deviation = (part[..., None] for part in _standardise_duel(*duel))
    odd[..., :1] += z * deviation
    even[..., :1] += deviation**2
    odds = DUEL_WEIGHT * n**0.5 * duel_reach / (1 + _level(x, y, setting, reach)) ** 2
    lean, fit = _evidence(abs(z), np.sign(z), Guess(odds / (1 + odds), DUEL_STRENGTH))
    odd[..., -2:] += lean[..., None]
    even[..., -2:] += fit[..., None] + np.log1p(odds)
    return _weigh(odd, even, n, ITEM_WEIGHT)


def _standardise(x: Array, y: Array, setting: Setting) -> tuple[Array, Array]:
    """How far x lies above its share of x + y, as a z-score and the deviation it was divided by."""
    heads, r = x + y, setting.r
    if setting.games is None:
        lead, variance = (x - y) / 2, heads * (2 * r - heads) * (0.25 / (2 * r - 1))
    else:
        lead, variance = _uneven_lead(x, y, *setting.games)
    deviation = np.sqrt(variance)
    return lead / (deviation + TINY), deviation


def _uneven_lead(x: Array, y: Array, rx: Array, ry: Array) -> tuple[Array, Array]:
    """The same lead and its hypergeometric variance, for totals of rx and ry samples.

    One win in one game against none in 1,000 would have z = 32. So the variance is raised until
    z^2 is at most the deviance, which it always is if rx = ry.
    """
    games, heads, tails = rx + ry + TINY, x + y, (rx - x) + (ry - y)
    lead = (x * ry - y * rx) / games
    variance = heads * tails * (rx * ry / games**2) / np.maximum(games - 1, 1)
    deviance = 2 * sum(
        _surprise(a, rx * pooled) + _surprise(b, ry * pooled)
        for a, b, pooled in ((x, y, heads / games), (rx - x, ry - y, tails / games))
    )
    # The cap starts at z = 1, so that rounding in a deviance near zero cannot matter.
    return lead, np.maximum(variance, lead**2 / np.maximum(deviance, 1))


def _surprise(seen: Array, expected: Array) -> Array:
    """One cell's term of the deviance, in a form that keeps its precision for huge counts."""
    excess = np.maximum((seen - expected) / (expected + TINY), 1e-15 - 1)
    return np.asarray(seen * np.log1p(excess) - (seen - expected))


def _standardise_duel(wins: Array, losses: Array) -> tuple[Array, Array]:
    root = np.sqrt(wins + losses)
    return (wins - losses) / (root + TINY), root / 2


def _reach(setting: Setting, duel: Duel) -> tuple[Array | float, Array | float, Array | float]:
    """The effective number of items, and how well each column and the record can show a gap.

    A gap moves z by the root of the games behind it. Reach is 1 from the mean number of games up.
    """
    if setting.games is None:
        return setting.n, 1.0, 1.0
    rx, ry = setting.games
    games = np.concatenate([2 * rx * ry / (rx + ry + TINY), np.add(*duel)[..., None]], axis=-1)
    mean = games.sum(axis=-1, keepdims=True) / (np.count_nonzero(games, -1, keepdims=True) + TINY)
    reach = np.sqrt(np.minimum(games / (mean + TINY), 1))
    return reach[..., :-1].sum(axis=-1, keepdims=True) + 2, reach[..., :-1], reach[..., -1:]


def _level(x: Array, y: Array, setting: Setting, reach: Array | float) -> Array:
    """A soft count of the opponents that are level with both items.

    Under SST, i's edge over j is at most the larger of their edges against any opponent not ranked
    between them. So the more level opponents, the likelier that a lopsided record is chance.
    """
    rx, ry = setting.games or (setting.r, setting.r)
    closeness = (x - rx / 2) ** 2 * (-4 / (rx + TINY)) + (y - ry / 2) ** 2 * (-4 / (ry + TINY))
    return np.asarray((np.exp(np.maximum(closeness, -40)) * reach).sum(axis=-1, keepdims=True))


def _sums(
    z: Array, deviation: Array, n: Array | float, reach: Array | float = 1.0
) -> tuple[Array, Array]:
    """Odd: both dense totals. Even: the plain one's variance. Then each sparse guess's evidence."""
    size, sign = abs(z), np.sign(z)
    odd, even = [_dot(z, deviation), (z * reach).sum(axis=-1)], [_dot(deviation, deviation)]
    for share, strength, _ in sparse_guesses(n):
        lean, fit = _evidence(size, sign, Guess(share * reach, strength))
        odd.append(lean)
        even.append(fit)
    return np.stack(odd, axis=-1), np.stack(even, axis=-1)


def _evidence(size: Array, sign: Array, guess: Guess) -> tuple[Array, Array]:
    """Odd and even, where even ± odd = sum of log(1 - share + share * exp(±mu z - mu^2 / 2))."""
    idle, active = 1 - guess.share, guess.share * np.exp(-(guess.strength**2) / 2)
    power = size * -guess.strength
    small = np.exp(power)  # at most 1, so nothing overflows
    towards, against = np.log(idle * small + active), np.log(active * small + idle)
    towards -= power
    return _dot(sign, towards - against) / 2, (towards + against).sum(axis=-1) / 2


def _weigh(odd: Array, even: Array, n: Array | float, plain_weight: float) -> Array:
    """The likelihood that X is the better row less that of Y, up to a positive factor."""
    # With the guesses on the first axis, each step is one pass over contiguous trials.
    lean, even = (np.moveaxis(a, -1, 0)[..., None].copy() for a in (odd, even))
    lean[0] *= DENSE_STRENGTH / (np.sqrt(even[0]) + TINY)
    lean[1] *= DENSE_STRENGTH / n**0.5
    lean = _settled(lean)
    height = abs(lean)
    height[:2] -= DENSE_STRENGTH**2 / 2
    height[2:] += even[1:]
    terms = np.exp(height - height.max(axis=0)) * np.copysign(np.expm1(-2 * abs(lean)), lean)
    weights = plain_weight, Z_WEIGHT, *(guess.weight for guess in sparse_guesses(n))
    return np.asarray(sum(map(np.multiply, weights, terms)))[..., 0]


def _dot(a: Array, b: Array) -> Array:
    return np.asarray(np.einsum("...i,...i->...", a, b))


def _settled(total: Array) -> Array:
    """Zero where only rounding is left, so that a tie goes to a coin and not to column order."""
    return np.where(abs(total) < 1e-9, 0.0, total)
