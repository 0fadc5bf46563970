"""``rank``: the top K of a reader's comparisons, and how sure it is."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components
from tqdm import tqdm

from topk_lib import valid
from topk_lib.rules.selection import largest
from topk_lib.rules.top_k import well_linked
from topk_lib.valid import Array, Indices, Mask
from topk_lib.votes.bradley_terry import Fit
from topk_lib.votes.evidence import IN, OUT, UNDECIDED, Verdicts, shown_above, verdicts
from topk_lib.votes.model_free import RoundRobin
from topk_lib.votes.reading import read_votes
from topk_lib.votes.result import IN_GROUP, METHODS, Item, Ranking, some
from topk_lib.votes.votes import Votes

VERDICTS = {IN: "in", UNDECIDED: "undecided", OUT: "out"}
MAIN_SHARE = 2 / 3  # of the items that were compared at all
# The model-free rule is used if every item has ENOUGH_VOTES against this share of the others.
ENOUGH_VOTES, COVERAGE = 12, 0.9
MISFIT = 0.001  # on a thinner schedule it is used only if a test rejects the model at this level
CLEAR = 3  # standard deviations by which a seat must lead, before the order allows for it
LEVEL = 1e-5  # scores this close are equal, up to the fit's rounding
RESAMPLES = (100, 1000)  # the fewest and the most by default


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

    ``method`` orders the undecided items, and is "auto", "adaptive" or "bradley-terry". The
    ``seed`` moves only the shares. Other keywords say how to read the file, as in ``read_votes``.

    >>> import pandas as pd
    >>> games = pd.DataFrame({"winner": ["ash", "elm"], "loser": ["elm", "ash"], "count": [70, 30]})
    >>> [(item.name, item.verdict) for item in rank(games, k=1).items]
    [('ash', 'in'), ('elm', 'out')]
    """
    valid.one_of("method", method, METHODS)
    seed = valid.whole("seed", seed, 0, 2**64)
    votes = source if isinstance(source, Votes) and not reading else read_votes(source, **reading)
    main, shown = main_group(votes), shown_above(votes)
    k = valid.whole(f"with {len(main):,} items to rank, k", k, 1, len(main) - 1)
    group, seat_note = _allow_for_seats(votes)
    in_file = decided = verdicts(shown, k)
    if len(main) < len(shown):
        group, decided = group.among(main), verdicts(shown[np.ix_(main, main)], k)

    fit = Fit(group)
    method, reason = _choose_method(fit, method)
    ordering = RoundRobin(fit, decided, k) if method == "adaptive" and not decided.all() else fit
    tiers = _tiers(ordering.scores + decided * (np.ptp(ordering.scores) + 1))
    order = np.argsort(tiers, kind="stable")  # within a tier, in the order of the names
    count = np.clip(ordering.affordable, *RESAMPLES) if resamples is None else resamples
    count = valid.whole("resamples", count, 0, 10**6)
    shares = _shares(ordering, decided, k, count, seed, progress)
    alike = np.unique([tiers, fit.met.sum(1)], axis=1, return_inverse=True)[1].ravel()
    shares = (np.bincount(alike, shares) / np.bincount(alike))[alike].round(6)

    items = []
    for at in order:
        displaceable = decided[at] == IN != in_file[main[at]]
        verdict = IN_GROUP if displaceable else VERDICTS[decided[at]]
        items.append(_item(votes, main[at], verdict, float(shares[at]) if count else None))
    unplaced = [_item(votes, at, "unplaced") for at in np.setdiff1d(range(len(shown)), main)]
    last, next_ = tiers[order[k - 1 : k + 1]]
    return Ranking(
        k=k,
        top=[item.name for item in items[:k]],
        level=[group.names[at] for at in order if tiers[at] == last == next_],
        items=items + unplaced,
        method=method,
        reason=reason,
        rows=dict(votes.rows),
        notes=votes.notes + seat_note * (not decided.all()) + _notes(shown, unplaced),
        resamples=count,
        seed=seed,
    )


def main_group(votes: Votes) -> Indices:
    """The items of the one large connected group. Without such a group, an error lists them all."""
    count, labels = connected_components(csr_array(np.triu(votes.met > 0)), directed=False)
    groups = sorted((np.flatnonzero(labels == at) for at in range(count)), key=len, reverse=True)
    groups = [group for group in groups if len(group) > 1]
    if groups and len(groups[0]) >= MAIN_SHARE * sum(map(len, groups)):
        return groups[0]
    listed = some([f"[{some([votes.names[item] for item in group])}]" for group in groups])
    raise ValueError(
        f"the items fall into {len(groups)} groups that never meet: {listed}. Rank each by itself"
    )


def _allow_for_seats(votes: Votes) -> tuple[Votes, list[str]]:
    """The votes less any clear advantage of seat, as pairs that met in both orders show it."""
    if votes.left is None:
        return votes, []
    lead, met = votes.left
    weights = met.T / (met + met.T + 1e-300)  # the two orders of a pair count equally
    edge, note = np.vdot(weights, lead), "Seats: verdicts compare items from the same seat only."
    always = met.sum() - abs(lead.sum()) <= votes.ties.sum() / 2  # as if listed winner first
    if abs(edge) > CLEAR * np.vdot(weights**2, met) ** 0.5 and not always:
        edge /= np.vdot(weights, met)
        tied = votes.ties / 2
        wins = (votes.wins - edge * (met - met.T) / 2).clip(tied, votes.met - tied)
        note += f" The left seat wins {(1 + edge) / 2:.0%}, which the order and shares allow for."
        return replace(votes, wins=wins), [note]
    return votes, [f"{note} If the order of the names means nothing, use --ignore-seats."]


def _choose_method(fit: Fit, asked: str) -> tuple[str, str]:
    """The method that is to order the undecided items, and the reason for it."""
    others, covered = len(fit.met) - 1, int((fit.met >= ENOUGH_VOTES).sum(1).min())
    if asked == "adaptive" and not well_linked(fit.met):
        raise ValueError("'adaptive' needs every item to have met at least half of the others")
    if asked != "auto":
        return asked, "It was asked for."
    if covered >= COVERAGE * others:
        fact = f"{ENOUGH_VOTES} or more votes against {covered:,} of the {others:,} others"
        return "adaptive", f"Every item has {fact}, enough to do without a model."
    if well_linked(fit.met) and fit.p_value() < MISFIT:
        return "adaptive", "Bradley–Terry does not fit, and every item met half of the others."
    return "bradley-terry", "Too many pairs have too few votes to do without a model."


def _tiers(scores: Array) -> Indices:
    """0 for the highest score, 1 for the next, and so on. Equal scores share a tier."""
    best_first = np.argsort(-scores)
    return np.append(0, np.cumsum(-np.diff(scores[best_first]) > LEVEL))[best_first.argsort()]


def _shares(
    ordering: Fit | RoundRobin, decided: Verdicts, k: int, count: int, seed: int, progress: bool
) -> Array:
    """How often each item is in the top, when resamples fill the places that are still open."""
    shares, contenders = np.where(decided == IN, 1.0, 0.0), decided == UNDECIDED
    places, rng = k - int(shares.sum()), np.random.default_rng(seed)
    if count and places:
        with tqdm(None, "resampling", count, leave=False, delay=2, disable=not progress) as bar:
            for scores in ordering.resample(count, rng):
                shares[contenders] += largest(scores[:, contenders], places, rng).sum(0) / count
                bar.update(len(scores))
    return shares


def _item(votes: Votes, at: int, verdict: str, share: float | None = None) -> Item:
    won, lost = float(votes.wins[at].sum()), float(votes.wins[:, at].sum())
    basis = None if verdict in ("undecided", "unplaced") else "sst"
    return Item(votes.names[at], share, verdict, basis, round(won, 6), round(won + lost, 6))


def _notes(shown: Mask, unplaced: list[Item]) -> list[str]:
    notes = []
    if unplaced:
        notes.append(
            "Unplaced, as no chain of comparisons links them to the main group: "
            f"{some([item.name for item in unplaced])}. They may be better than its top. "
            f"Votes among them, which are left out: {sum(item.wins for item in unplaced):,.12g}."
        )
    if clashes := np.count_nonzero(shown & shown.T) // 2:
        notes.append(
            f"The votes contradict SST: in {clashes:,} of the pairs, each item clearly does better "
            "than the other against some opponent. Those pairs support no verdict."
        )
    return notes
