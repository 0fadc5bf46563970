"""Counts of votes, and what the pattern of meetings allows."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from topk_lib.draws import binomial
from topk_lib.valid import Array, Indices


class Record(NamedTuple):
    """For i against j: its ``lead``, which is wins less losses, and how often they ``met``."""

    lead: Array
    met: Array


@dataclass(frozen=True)
class Votes:
    """``wins[i, j]`` is how often ``names[i]`` beat ``names[j]``, plus half of ``ties[i, j]``.

    ``left`` is the record of the votes in which i sat on the left, or None if there are no seats.
    ``rows`` counts the rows that were read, tied and left out, and ``notes`` say how.
    """

    names: list[str]
    wins: Array
    ties: Array
    left: Record | None = None
    rows: dict[str, int] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    @classmethod
    def from_left(cls, names: list[str], won: Array, tied: Array, lost: Array) -> Votes:
        """From how often i, on the left, won, tied and lost against j on the right."""
        ties, left = tied + tied.T, Record(won - lost, won + tied + lost)
        return cls(names, won + lost.T + ties / 2, ties, left)

    @property
    def met(self) -> Array:
        """How many votes each pair has."""
        return self.wins + self.wins.T

    @property
    def rates(self) -> Array:
        """The observed P, with 1/2 for items that never met."""
        met = self.met
        return np.asarray(np.divide(self.wins, met, out=np.full_like(met, 0.5), where=met > 0))

    def seats(self) -> list[Record]:
        """The items' records from the left and from the right, or their one record."""
        if self.left is None:
            return [Record(self.wins - self.wins.T, self.met)]
        return [self.left, Record(-self.left.lead.T, self.left.met.T)]

    def without_seats(self) -> Votes:
        """The same votes, in which the order of the two names means nothing."""
        return replace(self, left=None)

    def among(self, items: Indices) -> Votes:
        """The votes between these items alone."""

        def part(matrix: Array) -> Array:
            return matrix.take(items, 0).take(items, 1)

        names, left = [self.names[at] for at in items], self.left and Record(*map(part, self.left))
        return replace(self, names=names, wins=part(self.wins), ties=part(self.ties), left=left)

    def redraw(self, P: Array, count: int, rng: np.random.Generator) -> Array:
        """Fresh matrices of wins with the same meetings and ties, at the rates P if ties allow."""
        i, j = np.nonzero(np.triu(self.met))
        met, tied = self.met[i, j], self.ties[i, j]
        decisive = (met - tied).clip(1e-9)
        rate, whole = (P[i, j] * met - tied / 2) / decisive, decisive.round().clip(1)
        won = binomial(whole, rate.clip(0, 1), rng, (count, len(i))) * (met - tied) / whole
        wins = np.zeros((count, *P.shape))
        wins[:, i, j], wins[:, j, i] = tied / 2 + won, (met - tied / 2 - won).clip(0)
        return wins
