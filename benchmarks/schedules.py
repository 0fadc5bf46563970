"""Ways in which votes are collected. Each is a function (P, rng) -> Votes, on items best first."""

import numpy as np
from scipy.special import expit, logit

from topk_lib.votes.evidence import pooled_leads
from topk_lib.votes.experiments import draw_votes
from topk_lib.votes.votes import Votes


def fixed(games, ties=0.0):
    """``games(n, rng)`` says how often each pair meets, and there are no seats."""

    def collect(P, rng):
        return draw_votes(P, np.triu(games(len(P), rng), 1), rng, ties=ties).without_seats()

    return collect


def even(r, ties=0.0):
    return fixed(lambda n, rng: np.full((n, n), r), ties)


def skewed(mean, spread=1.0, ties=0.0):
    """Items differ in popularity, by a log-normal factor."""

    def games(n, rng):
        popularity = rng.lognormal(0, spread, n)
        return rng.poisson(mean * np.outer(popularity, popularity) / popularity.mean() ** 2)

    return fixed(games, ties)


def sparse(share, r):
    """Only a share of the pairs meet, and a random chain that links all items."""

    def games(n, rng):
        met, chain = np.triu(rng.random((n, n)) < share), rng.permutation(n)
        met[chain[1:], chain[:-1]] = True
        return r * (met | met.T)

    return fixed(games)


def ladder(steps, r):
    """Items meet only those of similar strength."""
    return fixed(lambda n, rng: r * (abs(np.subtract.outer(range(n), range(n))) <= steps))


def seated(r, left_wins, unevenness):
    """The left seat helps, and a worse item sits there ``unevenness`` times as often."""

    def collect(P, rng):
        worse_left = np.where(np.tri(len(P)), unevenness, 1) / (1 + unevenness)
        return draw_votes(expit(logit(P) + logit(left_wins)), (r * worse_left).round(), rng)

    return collect


def swiss(rounds):
    """In each round, neighbours by points meet."""

    def collect(P, rng):
        wins, points = np.zeros(P.shape), np.zeros(len(P))
        for _ in range(rounds):
            table = np.argsort(points + rng.random(len(P)) / 2)
            i, j = table[::2], table[1::2]
            winners = np.where(rng.random(len(i)) < P[i, j], i, j)
            wins[winners, i + j - winners] += 1
            points[winners] += 1
        return Votes([str(item) for item in range(len(P))], wins, 0 * wins)

    return collect


def until(lead, r, most_rounds):
    """Rounds of r votes a pair, until one item leads all others by so many standard deviations."""

    def collect(P, rng):
        votes = even(r)(P, rng)
        for _ in range(most_rounds - 1):
            if ((pooled_leads(votes) > lead).sum(1) == len(P) - 1).any():
                break
            votes.wins[:] += even(r)(P, rng).wins
        return votes

    return collect
