"""A delimited file or a DataFrame, seen as columns of text."""

from __future__ import annotations

import csv
import io
import itertools
import os
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

SEPARATORS = ",;\t|"
HEAD_BYTES = 2**20
HEAD_ROWS = 30

# Whether a row is a header, given the row under it.
IsHeader = Callable[[list[str], list[str]], bool]


@dataclass(frozen=True)
class Column:
    """Row ``i`` holds ``texts[codes[i]]``, so each distinct cell is interpreted only once."""

    name: str
    texts: list[str]
    codes: NDArray[Any]

    def map(self, meaning: Callable[[str], object], dtype: DTypeLike) -> NDArray[Any]:
        return np.array([meaning(text) for text in self.texts], dtype).take(self.codes)

    def uses(self) -> Counter[str]:
        uses = Counter[str]()
        for code, count in zip(*np.unique(self.codes, return_counts=True), strict=True):
            uses[self.texts[code]] += count
        return uses

    def __getitem__(self, row: int) -> str:
        return self.texts[int(self.codes[row])]


def clean(cell: object) -> str:
    """A cell as text, without stray spaces or quotes, and with one spelling of each accent."""
    text = str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)
    text = unicodedata.normalize("NFC", text).replace("\ufeff", "").replace("\u200b", "")
    text = " ".join(text.split())
    return text[1:-1].strip() if text.count('"') == 2 and text[0] == text[-1] == '"' else text


class Frame:
    """A DataFrame. If its rows and columns have the same labels, those are its first column."""

    separator, skipped = ",", ()

    def __init__(self, frame: Any) -> None:
        if not hasattr(frame, "iloc") or frame.ndim != 2:
            raise TypeError(f"expected a path or a pandas DataFrame, not {type(frame).__name__}")
        self.labels = frame.index
        if len(frame) == frame.shape[1] and set(frame.index) == set(frame.columns):
            frame = frame.reset_index(allow_duplicates=True)
        self.frame, self.header = frame, [clean(name) for name in frame.columns]
        self.below = [clean(cell) for cell in frame.iloc[0]] if len(frame) else []

    def read(self, positions: Sequence[int]) -> list[Column]:
        factors = {at: self.frame.iloc[:, at].factorize() for at in positions}
        return [  # A missing value has the code -1, which picks the blank at the end.
            Column(self.header[at], [*map(clean, values), *[""] * int(-1 in codes)], codes)
            for at, (codes, values) in factors.items()
        ]

    def where(self, row: int) -> str:
        return f"the row with index {self.labels[row]}"


class File:
    """A delimited text file, whose header may stand under a title."""

    def __init__(self, path: str | os.PathLike[str], encoding: str, is_header: IsHeader) -> None:
        import pyarrow as pa

        self.path, self.encoding = Path(path).expanduser(), encoding
        if not self.path.is_file():
            raise ValueError(f"there is no file {str(path)!r}")
        with pa.input_stream(self.path) as stream:
            head = stream.read(HEAD_BYTES)
        self.head, self.whole = head.decode(encoding, errors="replace"), len(head) < HEAD_BYTES
        if "\0" in self.head:
            raise self._not_text()
        if self.head.lstrip("\ufeff[ \r\n").startswith("{"):
            raise ValueError(
                "the file looks like JSON: save it as CSV, or pass a DataFrame to rank"
            )
        self.separator, self.above, self.lines, self.header, self.below = self._header(is_header)
        self.skipped: list[int] = []

    def read(self, positions: Sequence[int]) -> list[Column]:
        table = self._table([str(at) for at in positions])
        columns = [column.combine_chunks() for column in table.columns]
        return [
            Column(self.header[at], [*map(clean, c.dictionary.tolist())], np.from_dlpack(c.indices))
            for at, c in zip(positions, columns, strict=True)
        ]

    def where(self, row: int) -> str:
        number = self.above + 2 + row
        for skipped in self.skipped:
            number += skipped <= number
        return f"row {number}"

    def _rows(self, separator: str) -> Iterator[tuple[int, list[str]]]:
        reader = csv.reader(io.StringIO(self.head, newline=""), delimiter=separator)
        return ((reader.line_num, [clean(cell) for cell in row]) for row in reader)

    def _header(self, is_header: IsHeader) -> tuple[str, int, int, list[str], list[str]]:
        """The first row that is a header or, for the error message, the first of the widest."""
        found = []
        for separator in SEPARATORS:
            head = enumerate(itertools.islice(self._rows(separator), HEAD_ROWS))
            rows = [(separator, at, lines, row) for at, (lines, row) in head if any(row)]
            below = [*(row[-1] for row in rows[1:]), []]
            found += [(*this, under) for this, under in zip(rows, below, strict=False)]
        if not found:
            raise ValueError("the file is empty: no comparisons")
        widest = max(found, key=lambda this: len(this[3]))
        return next((this for this in found if is_header(this[3], this[4])), widest)

    def _table(self, keys: list[str]) -> Any:
        """Parse on all cores. If that fails, parse in order, which knows the number of each row."""
        import pyarrow as pa

        try:
            self._check_quotes()
            try:
                return self._parse(keys, careful=False)
            except pa.ArrowInvalid:
                return self._parse(keys, careful=True)
        except (pa.ArrowInvalid, UnicodeError) as error:
            if isinstance(error, UnicodeError) or "UTF8" in str(error):
                raise self._not_text() from None
            if "Empty CSV" in str(error) or "skip initial" in str(error):
                raise ValueError("the file has a header but no comparisons") from None
            raise ValueError(f"the rows do not match the header. {str(error)[:200]!r}") from None

    def _parse(self, keys: list[str], *, careful: bool) -> Any:
        import pyarrow as pa
        from pyarrow import csv as arrow

        def skip_if_blank(row: Any) -> str:
            if row.text.replace(self.separator, "").strip():
                return "error"
            self.skipped.append(row.number)
            return "skip"

        self.skipped, names = [], [str(at) for at in range(len(self.header))]
        reading = arrow.ReadOptions(
            use_threads=not careful,
            block_size=4 * HEAD_BYTES,
            skip_rows=self.lines,
            column_names=names,
            encoding=self.encoding,
        )
        parsing = arrow.ParseOptions(
            delimiter=self.separator,
            newlines_in_values=careful,
            ignore_empty_lines=False,
            invalid_row_handler=skip_if_blank if careful else None,
        )
        types = dict.fromkeys(keys, pa.dictionary(pa.int32(), pa.string()))
        converting = arrow.ConvertOptions(include_columns=keys, column_types=types)
        return arrow.read_csv(self.path, reading, parsing, converting)

    def _check_quotes(self) -> None:
        """A quote that never closes would swallow every row after it."""
        if self.whole and '"' in self.head:
            self.head += "\n\n"
            *_, (_, last) = rows = list(self._rows(self.separator))
            if last:
                raise ValueError(f"row {len(rows)}: a quotation mark is never closed")

    def _not_text(self) -> ValueError:
        return ValueError(
            f"the file is not {self.encoding} text: save it as CSV in UTF-8, "
            "or name its encoding, as in --encoding cp1252 or --encoding utf-16"
        )


Sheet = File | Frame
