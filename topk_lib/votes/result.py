"""The answer of ``rank``, as text, HTML and JSON."""

from __future__ import annotations

import html
import textwrap
import unicodedata
from collections import Counter
from dataclasses import asdict, dataclass
from typing import Any

METHODS = ("auto", "adaptive", "bradley-terry")
IN_GROUP = "in (main group)"  # an item that unplaced ones could push out of the top
RUNNERS_UP = 15  # how many items beyond the top K a table or plot shows
LEFT_OUT = {
    "empty": "empty",
    "self_pairs": "where an item meets itself",
    "zero_count": "with a count of 0",
    "no_result": "with no result",
    "skipped": "skipped",
}


@dataclass(frozen=True)
class Item:
    """One item's result.

    ``share`` is its share of the resamples in the top K, and ``verdict`` is "in", "out",
    "in (main group)", "undecided" or "unplaced". The first three have the ``basis`` "sst".
    """

    name: str
    share: float | None
    verdict: str
    basis: str | None
    wins: float
    votes: float


@dataclass(frozen=True, repr=False)
class Ranking:
    """The ``top`` k names, and all ``items``, best first.

    ``level`` names the items that are level at the boundary, if any. ``top`` then holds the first
    of them in alphabetical order, for no better reason than to have k names.
    """

    k: int
    top: list[str]
    level: list[str]
    items: list[Item]
    method: str
    reason: str
    rows: dict[str, int]
    notes: list[str]
    resamples: int
    seed: int

    def to_dict(self) -> dict[str, Any]:
        """What ``topk rank --json`` prints."""
        return asdict(self)

    def leading(self) -> list[Item]:
        """The items that a table or plot shows: the top K and the runners-up."""
        return self.items[: self.k + RUNNERS_UP]

    def remark(self, item: Item) -> str:
        """The item's verdict, and whether the item is level."""
        return item.verdict + (", level" if item.name in self.level else "")

    def headline(self) -> str:
        """The top K in one sentence."""
        clear = [name for name in self.top if name not in self.level]
        level = f"{self.k - len(clear)} of {some(self.level)} (level)" if self.level else ""
        return f"Top {self.k}: " + "; and ".join(filter(None, [", ".join(clear), level]))

    def footnotes(self) -> list[str]:
        """How to read the table, the method and why, and what became of the rows."""
        tally = Counter(item.verdict for item in self.items)
        left_out = [f"{self.rows[why]:,} {LEFT_OUT[why]}" for why in LEFT_OUT if self.rows.get(why)]
        rows = (
            f"Rows: {self.rows.get('read', 0):,} read, {self.rows.get('tied', 0):,} tied (half a "
            f"win each), {self.rows.get('left_out', 0):,} left out"
            + (f" ({', '.join(left_out)})." if left_out else ".")
        )
        verdicts = (
            f"Verdicts: {', '.join(f'{count:,} {name}' for name, count in tally.items())}. Every "
            "'in' and 'out' holds at once with 95% confidence, if the votes are independent and "
            "the items have a true order (SST)."
        )
        shares = f"Share: how often an item is in the top {self.k} in {self.resamples:,} resamples."
        lines = [verdicts, shares * bool(self.resamples), f"Method: {self.method}. {self.reason}"]
        return [line for line in (*lines, rows * bool(self.rows), *self.notes) if line]

    def _table(self) -> list[tuple[str, ...]]:
        table: list[tuple[str, ...]] = [("item", "verdict", "share", "wins", "votes")]
        for item in self.leading():
            record = (f"{count:,.12g}" for count in (item.wins, item.votes))
            table.append((item.name, self.remark(item), percent(item.share), *record))
        if rest := self.items[len(self.leading()) :]:
            total = sum(item.share or 0 for item in rest)  # which can be several places
            share = (percent(total) if total < 0.5 else f"{total:.0%}") * bool(self.resamples)
            table.append((f"… {len(rest):,} more, together", "", share, "", ""))
        return [tuple(map(printable, row)) for row in table]

    def __repr__(self) -> str:
        table = self._table()
        widths = [max(map(len, column)) for column in zip(*table, strict=True)]
        lines = ["  ".join(map("{:{}{}}".format, row, "<<>>>", widths)).rstrip() for row in table]
        lines.insert(1 + self.k, "-" * len(lines[0]))
        footnotes = [
            textwrap.fill(printable(note), 80, subsequent_indent="  ") for note in self.footnotes()
        ]
        return "\n".join([printable(self.headline()), "", *lines, "", *footnotes])

    def _repr_html_(self) -> str:
        rows = ""
        for at, cells in enumerate(self._table()):
            rule = "border-bottom:2px solid;" * (at == self.k)
            styles = [f"{rule}text-align:{side}" for side in ["left"] * 2 + ["right"] * 3]
            rows += f"<tr>{''.join(map(_tag, ['td' if at else 'th'] * 5, cells, styles))}</tr>"
        return (
            '<div class="tex2jax_ignore mathjax_ignore">'
            + _tag("p", self.headline(), "font-weight:bold")
            + f'<div style="overflow-x:auto"><table class="dataframe">{rows}</table></div>'
            + "".join(_tag("p", note, "font-size:90%;margin:.3em 0") for note in self.footnotes())
            + "</div>"
        )


def _tag(name: str, text: str, style: str) -> str:
    return f'<{name} style="{style}">{html.escape(printable(text))}</{name}>'


def percent(share: float | None) -> str:
    """A share, never written as a certainty.

    >>> [percent(share) for share in (0, 0.5, 1, None)]
    ['<1%', '50%', '>99%', '']
    """
    if share is None:
        return ""
    return "<1%" if share < 0.01 else ">99%" if share > 0.99 else f"{share:.0%}"


def some(names: list[str], most: int = 10) -> str:
    """The first few names, and how many more there are."""
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" * (len(names) > most))


def printable(text: str) -> str:
    """Text without the control characters that a terminal would obey."""
    return "".join(ascii(c)[1:-1] if unicodedata.category(c) == "Cc" else c for c in text)
