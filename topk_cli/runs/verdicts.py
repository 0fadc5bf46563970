"""From checks to statements: a statement may have several checks, and shows one verdict."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable

from topk_lib.publish.claims import Check

_WORST_FIRST = ["refuted", "inconclusive", "supported"]


def by_statement(checks: Iterable[Check]) -> dict[str, list[Check]]:
    """The checks of each label. The first has the worst verdict, which is the statement's."""
    groups: dict[str, list[Check]] = {}
    for check in checks:
        groups.setdefault(check["label"], []).append(check)
    return {
        label: sorted(own, key=lambda check: _WORST_FIRST.index(check["verdict"]))
        for label, own in groups.items()
    }


def tally(checks: Iterable[Check]) -> str:
    """How many checks have each verdict."""
    counts = Counter(check["verdict"] for check in checks)
    return ", ".join(f"{count} {verdict}" for verdict, count in counts.items())


def origin(check: Check) -> str:
    """Where the statement is in the paper, if it is."""
    return f"In the paper: {check['paper']}" if check["paper"] else "Ours, not in the paper"
