"""The top K of a reader's own comparisons: a file, then counts, then the rules and verdicts."""

from topk_lib.votes.ranking import rank
from topk_lib.votes.result import Item, Ranking
from topk_lib.votes.votes import Votes, read_votes

__all__ = ["Item", "Ranking", "Votes", "rank", "read_votes"]
