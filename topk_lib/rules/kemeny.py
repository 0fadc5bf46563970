"""A search for the ranking that agrees with the most games, known as Kemeny's ranking."""

from __future__ import annotations

import numpy as np

from topk_lib.valid import Array


def kemeny_search(wins: Array, k: int) -> list[int]:
    """The first ``k`` of a ranking that agrees with many games.

    It starts from the order by wins, and moves one item at a time to its best
    place until no move helps. It may stop short of the best ranking of all.

    >>> kemeny_search(np.array([[0, 6, 6], [4, 0, 10], [4, 0, 0]]), k=1)
    [0]
    """
    order = np.argsort(-wins.sum(axis=1), kind="stable").tolist()
    lead = wins - wins.T
    moved = True
    while moved:
        moved = False
        for item in list(order):
            place = order.index(item)
            order.remove(item)
            # Each item ahead of this one costs this one's lead over it.
            cost = np.append(0, lead[item, order].cumsum())
            if cost.min() < cost[place]:
                place, moved = int(cost.argmin()), True
            order.insert(place, item)
    return list(order[:k])
