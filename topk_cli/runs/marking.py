"""``topk check``: do the numbers in handed-in results come out of the book's own chapters?

A result is only ever read as data. The code that runs is the book's, with the values it states.
"""

from __future__ import annotations

import csv
import json
import math
import os
import shutil
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from multiprocessing.pool import ThreadPool
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory
from typing import Any

from bs4 import BeautifulSoup
from tqdm import tqdm

from topk_cli.runs import files, handin, parameters
from topk_cli.runs.destination import EARLIER
from topk_cli.runs.execute import BuildError, execute
from topk_cli.runs.run import Run
from topk_cli.runs.sources import Book, Page
from topk_lib import __version__

COLUMNS = ["result", "author", "chapter", "values", "reproduces", "why not"]
TOLERANCE = 1e-6  # relative; two machines' floating point differs by far less, two seeds by more
NEAR_ZERO = 1e-12  # a difference that should be 0 comes out as rounding error of about 1e-16
LARGEST_FILE = 100_000_000  # bytes; a page from the book has about 3 million


@dataclass
class Result:
    """What one student handed in for one notebook. It reproduces if there is no ``fault``."""

    path: Path
    stated: dict[str, Any] = field(default_factory=dict)  # NAME.json
    shown: str | None = None  # the text of NAME.html
    page: Page | None = None
    values: dict[str, Any] = field(default_factory=dict)
    data: list[Path] = field(default_factory=list)
    fault: str = ""

    def row(self) -> dict[str, str]:
        """Its line in the table. The values are the seed, and those that are not the defaults."""
        defaults = self.page.values({}) if self.page else {}
        changed = (f"{n}={v}" for n, v in self.values.items() if n == "seed" or v != defaults[n])
        cells = [
            self.path,
            self.stated.get("author") or "",
            self.page.name if self.page else "",
            "; ".join(changed),
            "no" if self.fault else "yes",
            self.fault,
        ]
        return dict(zip(COLUMNS, map(str, cells), strict=True))

    def job(self) -> str:
        """The same for any two results that one run can check."""
        data = [files.digest(path) for path in self.data]
        return files.fingerprint(self.page and self.page.name, self.values, data)


def check(book: Book, places: Sequence[Path]) -> list[Result]:
    """Each result in these folders or files, compared with a fresh run."""
    for place in places:
        if not place.exists():
            raise ValueError(f"there is no folder {place}")
    results = [result for place in places for result in _results(book, place)]
    jobs: dict[str, list[Result]] = {}
    for result in results:
        if not result.fault:
            jobs.setdefault(result.job(), []).append(result)
    with ThreadPool(os.cpu_count()) as pool:
        pending = pool.imap_unordered(_rerun_and_compare, jobs.values())
        list(tqdm(pending, "reruns", len(jobs), leave=False, disable=None))
    return results


def _results(book: Book, place: Path) -> list[Result]:
    """One for each NAME with a page or a JSON file from ``topk run``; never none at all."""
    found = [place] if place.is_file() else _handed_in(place)
    names: dict[Path, list[Path]] = {}
    for path in found:
        names.setdefault(path.with_suffix(""), []).append(path)
    results = [result for name in names if (result := _read(book, name, names[name]))]
    return results or [Result(place, fault="it holds no result of `topk run`, 0.2 or later")]


def _handed_in(folder: Path) -> Iterator[Path]:
    for path in sorted(folder.rglob("*")):
        parts = path.relative_to(folder).parts
        aside = EARLIER in parts or any(part.startswith(".") for part in parts)
        if path.suffix in (".html", ".json") and path.is_file() and not aside:
            yield path


def _read(book: Book, name: Path, paths: list[Path]) -> Result | None:
    result, copies = Result(name), []
    try:
        for path in paths:
            if path.stat().st_size > LARGEST_FILE:
                raise ValueError(f"{path.name} is too large to be a result")
            if b'"topk_version"' in (content := path.read_bytes()):
                copies.append(_summary(path, content, result))
        if not copies:
            return None
        result.stated = copies[0]
        _find_values(book, result)
        if copies[0] != copies[-1]:
            raise ValueError("its page and its JSON file are not from the same run")
    except (ValueError, OSError) as error:
        result.fault = str(error)
    return result


def _summary(path: Path, content: bytes, result: Result) -> dict[str, Any]:
    """The JSON in a file. Of a page, the text is noted too."""
    try:
        if path.suffix == ".html":
            soup: Any = BeautifulSoup(content, "html.parser")
            content = soup.find(id=handin.SUMMARY_ID).string
            result.shown = " ".join(soup.get_text().split())
        stated = json.loads(content)
        return {
            **stated,
            "parameters": dict(stated["parameters"]),
            "checks": [{**check, "label": str(check["label"])} for check in stated["checks"]],
            "points": {name: list(map(str, rows)) for name, rows in stated["points"].items()},
        }
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
        raise ValueError(f"{path.name} is damaged") from None


def _find_values(book: Book, result: Result) -> None:
    """Set the chapter, and its values, which must lie in the book's own ranges."""
    chapter, stated = result.stated.get("chapter"), result.stated["parameters"]
    if not isinstance(chapter, str) or chapter not in book.notebooks:
        raise ValueError("it is not a run of one of the book's chapters")
    page = result.page = book.notebooks[chapter]
    known = (p.name for p in page.parameters if p.name in stated)
    result.values = page.values({name: parameters.as_typed(stated[name]) for name in known})
    for p in page.parameters:
        value = result.values[p.name]
        if isinstance(value, str) and value != p.default:
            result.values[p.name] = _confined(value, result)


def _confined(value: str, result: Result) -> str:
    """A text value that can name no file but one handed in beside the result."""
    name = PureWindowsPath(value).name  # which splits at either kind of slash
    path = result.path.parent / name
    if os.path.isfile(path) and not path.is_symlink():  # noqa: PTH113 (any text may be asked about)
        result.data.append(path)
        return name
    if "/" in value or "\\" in value or value.startswith("~"):
        raise ValueError(f"its file {name} was not handed in")
    return value


def _rerun_and_compare(results: list[Result]) -> None:
    first = results[0]
    assert first.page is not None
    try:
        with TemporaryDirectory() as scratch:
            for path in first.data:
                shutil.copyfile(path, Path(scratch, path.name))
            run = execute(first.page, first.values, folder=Path(scratch)).without_solutions()
    except (BuildError, ValueError, OSError) as error:
        for result in results:
            result.fault = f"the rerun failed: {error}"
        return
    for result in results:
        result.fault = "; ".join(dict.fromkeys(_differences(run, result)))
        if result.fault and (version := result.stated.get("topk_version")) != __version__:
            result.fault += f" (made with version {version}, checked with {__version__})"


def _differences(run: Run, result: Result) -> Iterator[str]:
    """Where a result departs from the run. What a student has added is not looked at."""
    for check in run.checks:
        label = check["label"]
        own = [stated for stated in result.stated["checks"] if stated["label"] == label]
        same = [stated for stated in own if _same_check(stated, check)]
        if not same:
            yield f"{label} differs" if own else f"{label} is missing"
        elif result.shown is not None and not any(_shows(result.shown, c, check) for c in same):
            yield f"the page does not show what was measured for {label}"
    for label, table in run.points.items():
        if label not in result.stated["points"]:
            yield f"{label} is missing"
        elif not _close(_cells(result.stated["points"][label]), _cells(table.splitlines())):
            yield f"{label} differs"


def _same_check(stated: dict[str, Any], check: Any) -> bool:
    keys = ("verdict", "estimates")
    return _close([stated.get(key) for key in keys], [check[key] for key in keys])


def _shows(text: str, stated: dict[str, Any], check: Any) -> bool:
    """Whether a page has the measurement. One near zero may be printed as the machine has it."""
    rows = [*stated["estimates"], *check["estimates"]]
    tiny = any(0 < abs(float(x)) < NEAR_ZERO for row in rows for x in row)
    return tiny or f"Measured: {' '.join(check['measured'].split())}" in text


def _cells(lines: Iterable[str]) -> list[list[str]]:
    try:
        return list(csv.reader(lines))
    except csv.Error:
        return []


def _close(a: Any, b: Any) -> bool:
    """Whether two nested lists hold the same text, or numbers that differ only by rounding."""
    if isinstance(a, list) and isinstance(b, list):
        return len(a) == len(b) and all(map(_close, a, b))
    try:
        return a == b or math.isclose(float(a), float(b), rel_tol=TOLERANCE, abs_tol=NEAR_ZERO)
    except (TypeError, ValueError, OverflowError):
        return False
