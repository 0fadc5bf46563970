"""What the pattern of meetings allows: which items can be ranked, and by which method."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from topk_lib.checks import Indices, Mask
from topk_lib.rules.top_k import well_linked
from topk_lib.votes.result import BRADLEY_TERRY, some
from topk_lib.votes.votes import Votes

if TYPE_CHECKING:
    from topk_lib.votes.bradley_terry import Fit

METHODS = ("auto", "adaptive", BRADLEY_TERRY)
MAIN_SHARE = 2 / 3  # of the items that were compared at all
# The model-free rule is used if every item has ENOUGH_VOTES against this share of the others.
ENOUGH_VOTES = 12
COVERAGE = 0.9
MISFIT = 0.001  # on a thinner schedule it is used only if a test rejects the model at this level


def main_body(votes: Votes) -> Indices:
    """The items of the one large connected group. Without such a group, an error lists them all."""
    groups = sorted(_groups(votes.wins + votes.wins.T > 0), key=len, reverse=True)
    if len(groups[0]) >= MAIN_SHARE * sum(map(len, groups)):
        return groups[0]
    listed = [f"[{some([votes.names[item] for item in group])}]" for group in groups]
    raise ValueError(
        f"the items fall into {len(groups)} groups that never meet, so rank each by itself: "
        + some(listed)
    )


def _groups(met: Mask) -> list[Indices]:
    groups, unseen = [], np.asarray(met.any(1))
    while unseen.any():
        before, frontier = unseen.copy(), np.arange(len(met)) == unseen.argmax()
        while frontier.any():
            unseen &= ~frontier
            frontier = met[frontier].any(0) & unseen
        groups.append(np.flatnonzero(before & ~unseen))
    return groups


def choose_method(votes: Votes, asked: str) -> tuple[Fit | None, str]:
    """A Bradley–Terry fit, or None for the model-free rule, and the reason for the choice."""
    met, others = votes.wins + votes.wins.T, len(votes.names) - 1
    possible = well_linked(met)
    covered = int((met >= ENOUGH_VOTES).sum(1).min())
    if asked == "adaptive" and not possible:
        raise ValueError("'adaptive' needs every item to have met at least half of the others")
    if asked == "adaptive":
        return None, "It was asked for."
    if asked == "auto" and covered >= COVERAGE * others:
        fact = f"{ENOUGH_VOTES} or more votes against {covered:,} of the {others:,} others"
        return None, f"Every item has {fact}, enough to do without a model."
    from topk_lib.votes.bradley_terry import Fit  # choix takes a second to import

    fit = Fit(votes.wins, votes.ties)
    if asked != "auto":
        return fit, "It was asked for."
    if possible and fit.p_value() < MISFIT:
        return None, "The votes do not fit Bradley–Terry, and every item met half of the others."
    needed = f"{ENOUGH_VOTES} or more votes between each item and {COVERAGE:.0%} of the others"
    return fit, f"Doing without a model takes {needed}; one item has that with {covered:,} of them."
