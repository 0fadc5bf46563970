"""One line on standard error that says what a long call is doing. It needs no other package."""

from __future__ import annotations

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

DELAY = 3.0  # seconds before anything is shown
INTERVAL = 0.5  # seconds between updates


@dataclass
class _Line:
    title: str | None
    start: float
    due: float
    width: int = 0


_line: ContextVar[_Line | None] = ContextVar("line", default=None)


@contextmanager
def shown(title: str | None) -> Iterator[None]:
    """Show the reports made inside, or none if there is no title. The outermost call decides."""
    line = _line.get() or _Line(title, time.monotonic(), DELAY)
    token = _line.set(line)
    try:
        yield
    finally:
        _line.reset(token)
        if line.width and not _line.get():
            print(f"\r{'':{line.width}}\r", end="", file=sys.stderr, flush=True)


def report(doing: str) -> None:
    """Say what is being done now, if it is time to."""
    line = _line.get()
    if line and line.title and (seconds := time.monotonic() - line.start) >= line.due:
        text = f"{line.title}: {doing} ({seconds:.0f} s)"
        line.due, line.width = seconds + INTERVAL, max(line.width, len(text))
        print(f"\r{text:{line.width}}", end="", file=sys.stderr, flush=True)
