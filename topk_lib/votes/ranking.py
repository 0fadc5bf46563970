"""``rank``: the top K of a reader's comparisons, and how sure it is."""

from __future__ import annotations

from typing import Any

import numpy as np

from topk_lib import checks
from topk_lib.votes.contest import Contest
from topk_lib.votes.evidence import IN, OUT, UNDECIDED
from topk_lib.votes.result import BRADLEY_TERRY, Item, Ranking, some
from topk_lib.votes.schedule import METHODS, choose_method, main_body
from topk_lib.votes.votes import Votes, read_votes

VERDICTS = {IN: "in", UNDECIDED: "undecided", OUT: "out"}


def rank(
    source: Any,
    k: int,
    *,
    method: str = "auto",
    resamples: int | None = None,
    seed: int = 0,
    progress: bool = True,
    **reading: Any,
) -> Ranking:
    """The top ``k`` of the comparisons in a file, a DataFrame or a ``Votes``, with verdicts.

    Other keywords give the file's ``encoding``, or name its columns: ``left``, ``right``,
    ``winner``, ``loser``, ``result``, ``left_score``, ``right_score`` and ``count``. ``method`` is
    "auto", "adaptive" or "bradley-terry". The ``seed`` moves only the shares.

    >>> import pandas as pd
    >>> games = pd.DataFrame({"winner": ["ash", "elm"], "loser": ["elm", "ash"], "count": [70, 30]})
    >>> [(item.name, item.verdict) for item in rank(games, k=1).items]
    [('ash', 'in'), ('elm', 'out')]
    """
    if method not in METHODS:
        raise ValueError(f"the method is one of {', '.join(METHODS)}, not {method!r}")
    seed = checks.whole("seed", seed, 0, 2**64)
    votes = source if isinstance(source, Votes) else read_votes(source, **reading)
    body = main_body(votes)
    ranked = votes.among(body)
    k = checks.whole(f"with {len(body):,} items to rank, k", k, 1, len(body) - 1)
    fit, reason = choose_method(ranked, method)
    contest = Contest(ranked, k, fit)
    count = contest.default_resamples() if resamples is None else resamples
    count = checks.whole("resamples", count, 0, 10**6)
    shares = (
        contest.shares(count, np.random.default_rng(seed), progress=progress) if count else None
    )
    items = [_item(ranked, at, contest, shares) for at in contest.order]
    unplaced = [_item(votes, at) for at in np.setdiff1d(range(len(votes.names)), body)]
    return Ranking(
        k=k,
        top=[item.name for item in items[:k]],
        level=[ranked.names[at] for at in contest.level()],
        items=items + unplaced,
        method=BRADLEY_TERRY if fit else "adaptive",
        reason=reason,
        rows=dict(votes.rows),
        notes=votes.notes + _notes(contest, unplaced),
        resamples=count,
        seed=seed,
    )


def _item(
    votes: Votes, at: int, contest: Contest | None = None, shares: checks.Array | None = None
) -> Item:
    won, lost = float(votes.wins[at].sum()), float(votes.wins[:, at].sum())
    share, verdict, basis = (
        None if shares is None else round(float(shares[at]), 6),
        "unplaced",
        None,
    )
    if contest:
        verdict = VERDICTS[contest.verdicts[at]]
        basis = "sst" if contest.proved[at] else BRADLEY_TERRY if contest.verdicts[at] else None
    return Item(votes.names[at], share, verdict, basis, round(won, 6), round(won + lost, 6))


def _notes(contest: Contest, unplaced: list[Item]) -> list[str]:
    notes = []
    if unplaced:
        notes.append(
            "Unplaced, as no chain of comparisons links them to the rest: "
            f"{some([item.name for item in unplaced])}. The ranking and its verdicts leave out "
            f"these items and their {sum(item.wins for item in unplaced):,.12g} votes."
        )
    if clashes := np.count_nonzero(contest.above & contest.above.T) // 2:
        notes.append(
            f"The votes contradict SST: in {clashes:,} of the pairs, each item clearly does better "
            "than the other against some opponent. Those pairs support no model-free verdict."
        )
    return notes
