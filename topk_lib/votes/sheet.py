"""A file or a DataFrame, seen as columns of text."""

from __future__ import annotations

import csv
import io
import itertools
import os
import unicodedata
from array import array
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import DTypeLike, NDArray
from pyarrow import csv as arrow

from topk_lib.valid import Array, Mask
from topk_lib.votes.layout import HEAD_ROWS, number

SEPARATORS = ",;\t|"
HEAD_BYTES = 2**20  # within which the header is looked for
MAX_NUMBER = 10**9
STRAY_QUOTE = "a quotation mark is not closed where its cell ends: remove it, or close it"

IsHeader = Callable[[list[str], list[str]], bool]  # given a row, and the first cells below it


@dataclass(frozen=True)
class Column:
    """Row ``i`` holds ``texts[codes[i]]``, so each distinct cell is interpreted only once."""

    name: str
    texts: list[str]
    codes: NDArray[Any]

    def map(self, meaning: Callable[[str], object], dtype: DTypeLike = bool) -> NDArray[Any]:
        """The meaning of each row's cell."""
        meanings = np.array([meaning(text) for text in self.texts], dtype)
        return meanings[self.codes] if meanings.any() else np.zeros(len(self.codes), dtype)

    def __getitem__(self, row: int) -> str:
        return self.texts[int(self.codes[row])]


def clean(cell: object) -> str:
    """A cell as text, without stray spaces or quotes, and with one spelling of each accent."""
    text = str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)
    text = unicodedata.normalize("NFC", text).replace("\ufeff", "").replace("\u200b", "")
    text = " ".join(text.split())
    return text[1:-1].strip() if text.count('"') == 2 and text[0] == text[-1] == '"' else text


class Sheet:
    """A table under a ``header``. ``notes`` account for any lines that are not rows of it."""

    header: list[str]
    first_cells: list[str]
    notes: list[str]
    separator = ","

    def read(self, positions: Sequence[int]) -> list[Column]:
        raise NotImplementedError

    def where(self, row: int) -> str:
        raise NotImplementedError

    def refuse(self, bad: Mask, problem: Callable[[int], str]) -> None:
        """Raise an error that names the first bad row, if there is one."""
        if count := np.count_nonzero(bad):
            row, more = int(bad.argmax()), f" (the first of {count:,})" * int(count > 1)
            raise ValueError(f"{self.where(row)}{more}: {problem(row)}")

    def numbers(self, column: Column, used: Mask, least: float = 0) -> Array:
        """A column of counts or scores, with 0 in the rows that are not ``used``."""
        values = column.map(lambda text: number(text, self.separator), float)
        wanted = f"a number {'from 0' if least == 0 else 'up'} to 1e9, with no thousands separator"
        self.refuse(
            used & ~((values >= least) & (abs(values) <= MAX_NUMBER)),
            lambda row: f"{column[row][:60]!r} under {column.name!r} is not {wanted}",
        )
        return np.where(used, values, 0)


class Frame(Sheet):
    """A DataFrame. If its rows and columns have the same labels, those are its first column."""

    def __init__(self, frame: Any) -> None:
        if not hasattr(frame, "iloc") or frame.ndim != 2:
            raise TypeError(f"expected a path or a pandas DataFrame, not {type(frame).__name__}")
        if frame.empty:
            raise ValueError("there are no comparisons")
        self.labels, self.notes = frame.index, []
        if len(frame) <= frame.shape[1] and set(frame.index) <= set(frame.columns):
            frame = frame.reset_index(allow_duplicates=True)
        self.frame, self.header = frame, [clean(name) for name in frame.columns]
        self.first_cells = [clean(cell) for cell in frame.iloc[:HEAD_ROWS, 0]]

    def read(self, positions: Sequence[int]) -> list[Column]:
        try:
            factors = {at: self.frame.iloc[:, at].factorize() for at in positions}
        except TypeError:
            raise ValueError("a cell holds a list: teams and full rankings are not read") from None
        return [  # A missing value has the code -1, which picks the blank at the end.
            Column(self.header[at], [*map(clean, values), *[""] * int(-1 in codes)], codes)
            for at, (codes, values) in factors.items()
        ]

    def where(self, row: int) -> str:
        return f"the row with index {self.labels[row]}"


class Delimited(Sheet):
    """Delimited text in UTF-8, whose header may stand under a title."""

    def __init__(self, source: Path | bytes, is_header: IsHeader) -> None:
        self.source, self.head = source, next(_chunks(source), b"")
        head = self.head.decode("utf-8-sig", "replace")
        if "\0" in head:
            raise UnicodeError
        if head.lstrip("[ \r\n").startswith("{"):
            raise ValueError("the file looks like JSON: save it as JSON Lines, named .jsonl")
        csv.field_size_limit(2**31 - 1)  # a cell may hold a whole conversation
        found = []
        for separator in SEPARATORS:
            reader = csv.reader(io.StringIO(head, newline=""), delimiter=separator)
            rows = [[*map(clean, row)] or [""] for row in itertools.islice(reader, 2 * HEAD_ROWS)]
            for at, row in enumerate(rows[:HEAD_ROWS]):
                below = [cells[0] for cells in rows[at + 1 :] if any(cells)]
                found += [(row, below, separator, at + 1)] * any(row)
        if not found:
            raise ValueError("the file is empty: no comparisons")
        widest = max(found, key=lambda this: len(this[0]))  # to quote in an error
        chosen = next((this for this in found if is_header(*this[:2])), widest)
        self.header, self.first_cells, self.separator, self.header_row = chosen
        self.notes = [f"The header is row {self.header_row}."] * (self.header_row > 1)

    def read(self, positions: Sequence[int]) -> list[Column]:
        return self._read_lines(positions) or self._read_rows(positions)

    def where(self, row: int) -> str:
        return f"row {self.header_row + 1 + row}"

    def _read_lines(self, positions: Sequence[int]) -> list[Column] | None:
        """Parse on all cores, and give up unless every line is one well-formed row."""
        above = self.head.splitlines(keepends=True)[: self.header_row]
        start, names = sum(map(len, above)), [str(at) for at in range(len(self.header))]
        types = {names[at]: pa.dictionary(pa.int32(), pa.string()) for at in positions}
        try:
            table = arrow.read_csv(
                _stream(self.source, start),
                arrow.ReadOptions(block_size=4 * HEAD_BYTES, column_names=names),
                arrow.ParseOptions(delimiter=self.separator, ignore_empty_lines=False),
                arrow.ConvertOptions(include_columns=list(types), column_types=types),
            )
        except pa.ArrowInvalid:
            return None
        if any(line.count(b'"') % 2 for line in above):
            return None
        if any(b'"' in chunk for chunk in _chunks(self.source, start)):  # which may join lines
            end = above[-1][-1:]
            ends = [(c.count(end), not c.endswith(end)) for c in _chunks(self.source, start)]
            if len(table) != sum(count for count, _ in ends) + ends[-1][1]:
                return None
        columns = [column.combine_chunks() for column in table.columns]
        return [
            Column(self.header[at], [*map(clean, c.dictionary.tolist())], np.from_dlpack(c.indices))
            for at, c in zip(positions, columns, strict=True)
        ]

    def _read_rows(self, positions: Sequence[int]) -> list[Column]:
        """Parse a row at a time, which allows for cells of several lines, and names any bad row."""
        lines = io.TextIOWrapper(_stream(self.source), "utf-8-sig", newline="").readlines()
        reader = csv.reader(lines, delimiter=self.separator, strict=True)
        seen: dict[int, dict[str, int]] = {at: {} for at in positions}
        codes, quoted, width, row, line = array("i"), [], len(self.header), 0, 0
        try:
            for row, cells in enumerate(reader, 1):
                if reader.line_num > line + 1:
                    quoted.append((row, lines[line : reader.line_num]))
                line = reader.line_num
                if row <= self.header_row:
                    continue
                if len(cells) != width and any(map(clean, cells)):
                    raise ValueError(f"row {row} has {len(cells)} cells, and the header {width}")
                cells += [""] * (width - len(cells))
                codes.extend([seen[at].setdefault(cells[at], len(seen[at])) for at in positions])
        except csv.Error:
            raise ValueError(f"row {row + 1}: {STRAY_QUOTE}") from None
        by_column = zip(positions, np.reshape(codes, (-1, len(positions))).T, strict=True)
        columns = [Column(self.header[at], [*map(clean, seen[at])], c) for at, c in by_column]
        names = {text for column in columns[:2] for text in column.texts if text}
        for row, joined in quoted:  # A line that names two items in their columns is a row.
            split = [cells for text in joined if len(cells := text.split(self.separator)) >= width]
            if sum(names >= {clean(cells[at]) for at in positions[:2]} for cells in split) > 1:
                raise ValueError(f"row {row}: {STRAY_QUOTE}")
        if quoted:
            self.notes.append(f"Rows of several lines: {len(quoted):,}, from row {quoted[0][0]}.")
        return columns


def open_sheet(source: Any, encoding: str, is_header: IsHeader) -> Sheet:
    """A DataFrame, or a file in the format that its suffix names."""
    if not isinstance(source, str | os.PathLike):
        return Frame(source)
    path = Path(source).expanduser()
    if not path.is_file():
        raise ValueError(f"there is no file {str(source)!r}")
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    if suffix not in (".xlsx", ".parquet", ".jsonl", ".ndjson"):
        text = path if encoding == "utf-8" else _stream(path).read().decode(encoding).encode()
        return Delimited(text, is_header)
    import pandas as pd

    try:
        if suffix == ".parquet":
            return Frame(pd.read_parquet(path))
        if suffix != ".xlsx":
            return Frame(pd.read_json(path, lines=True, dtype=False, encoding=encoding))
        book = pd.read_excel(path, None, header=None, dtype=object, na_filter=False)
    except Exception as error:  # each library has its own kinds
        raise ValueError(f"cannot read it as a {suffix} file: {error}") from None
    if len(used := [name for name in book if not book[name].empty]) > 1:
        raise ValueError(f"it has several sheets ({', '.join(used)}): save the votes by themselves")
    text = "".join(book[name].to_csv(header=False, index=False) for name in used).encode()
    return Delimited(text, is_header)


def _stream(source: Path | bytes, start: int = 0) -> Any:
    """The bytes from ``start`` on, decompressed if the suffix says so."""
    stream = pa.input_stream(source if isinstance(source, Path) else pa.py_buffer(source))
    stream.read(start)
    return stream


def _chunks(source: Path | bytes, start: int = 0) -> Iterator[bytes]:
    with _stream(source, start) as stream:
        yield from iter(lambda: stream.read(HEAD_BYTES), b"")
