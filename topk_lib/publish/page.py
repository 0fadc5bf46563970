"""What a notebook puts on its page: sentences, tables and figures made from the run's numbers.

Each output reads well in JupyterLab as it is. Anything more that the book needs, such as a figure's
anchor, travels in the output's metadata under ``RECORD``.
"""

from __future__ import annotations

import base64
import inspect
import io
import numbers
import re
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from topk_lib import __version__
from topk_lib.measure.estimate import Estimate, digits

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

RECORD = "topk"
WIDEST_INCHES = 6.0
# Without a date or a maker's name, the same figure is the same file.
_UNDATED: dict[str, dict[str, Any]] = {
    "png": {"Software": None},
    "svg": {"Creator": None, "Date": None},
    "pdf": {"Creator": None, "Producer": None, "CreationDate": None},
}
_figure_numbers: dict[str, str] = {}


def emit(markdown: str, **record: Any) -> None:
    """Display Markdown, and leave a record beside it."""
    _display({"text/markdown": markdown}, {RECORD: record})


def say(markdown: str, *, provisional: bool = False) -> None:
    """Display a paragraph. A ``provisional`` one keeps the run out of the build's cache."""
    emit(inspect.cleandoc(markdown), provisional=provisional)


def plain(text: object) -> str:
    r"""Escape text that is not ours, such as a name from a file, so that it stays text.

    >>> print(plain("<b>*x*"))
    \<b\>\*x\*
    """
    return re.sub(r"([\\`*_{}\[\]<>#|$&~!:])", r"\\\1", " ".join(str(text).split()))


def number(value: Estimate | float) -> str:
    """Write a number briefly, with its 95% interval if it was simulated.

    >>> number(12345.6), number(Estimate(0.51234, 0.49, 0.53, exact=False))
    ('12,346', '0.5123 (0.49 to 0.53)')
    """
    if isinstance(value, Estimate):
        interval = f" ({number(value.low)} to {number(value.high)})"
        return number(value.value) + interval * (value.kind == "simulated")
    return digits(value)


def table(columns: Mapping[str, Iterable[object]], *, markdown: bool = False) -> None:
    """Display a table, given by its columns. Text in its cells is plain unless ``markdown``."""
    emit(markdown_table(columns, markdown=markdown))


def markdown_table(columns: Mapping[str, Iterable[object]], *, markdown: bool = False) -> str:
    """The Markdown that ``table`` displays."""

    def cell(value: Any) -> str:
        if isinstance(value, Estimate | numbers.Real) and not isinstance(value, bool):
            return number(value if isinstance(value, Estimate) else float(value))
        return re.sub(r"(?<!\\)\|", r"\\|", str(value)) if markdown else plain(value)

    headers = list(columns)
    body = zip(*(map(cell, columns[header]) for header in headers), strict=True)
    rows = [map(str, headers), ["---"] * len(headers), *body]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def figure(plot: Axes | Figure, label: str, *, caption: str, alt: str) -> None:
    """Display a plot as a figure, which the book numbers and anchors at ``label``.

    ``topk run`` and the site also save it as SVG and PDF, and its points as CSV.
    """
    from topk_lib.publish import plots, points

    if not re.fullmatch(r"fig-[a-z0-9-]+", label):
        raise ValueError(f"a figure's label looks like 'fig-counting-gap', not {label!r}")
    finished = plots.finish(plot)
    if finished.get_figwidth() > WIDEST_INCHES:
        raise ValueError(f"a figure over {WIDEST_INCHES} inches wide cannot be read on a phone")
    files = {**_pictures(finished), "csv": points.table(finished).encode()}
    encoded = {suffix: base64.b64encode(content).decode() for suffix, content in files.items()}
    caption, alt = " ".join(caption.split()), " ".join(alt.split())
    _display(
        {"image/png": encoded.pop("png"), "text/plain": alt},
        {
            "image/png": {"width": 600, "alt": alt},
            RECORD: {"figure": {"label": label, "caption": caption, "alt": alt, "files": encoded}},
        },
    )
    emit(f"**{_figure_numbers.get(label, 'Figure')}.** {caption}", caption=True)


def number_figures(numbers: Mapping[str, str]) -> None:
    """Name figures by their labels, so that a downloaded notebook keeps the book's numbers."""
    _figure_numbers.update(numbers)


def stamp(**values: object) -> None:
    """Display the library's version and these values, as they are now."""
    emit(stamp_text(values), stamp=True)


def stamp_text(values: Mapping[str, object]) -> str:
    """The Markdown that ``stamp`` displays."""
    listed = "; ".join(f"{name} = {value!r}" for name, value in values.items())
    return f"Computed by topk-lib {__version__}{f' with {code(listed)}' * bool(values)}."


def code(text: str) -> str:
    """Markdown that shows one line of any text as code."""
    fence = "`" * (text.count("`") + 1)  # longer than any in the text
    return f"{fence} {text} {fence}"


def lab_link(family: str, rules: Sequence[str], **values: float) -> None:
    """Display a button that opens ``tk.families.<family>`` in the lab, with these values.

    Only the built site has a lab beside it, so a notebook shows a sentence instead.
    """
    emit(
        "In the online book, a button here opens this instance in the lab.",
        lab={"family": family, "rules": list(rules), "values": values},
    )


def source(*functions: Any) -> None:
    """Display the library's own code for these functions or rules."""
    texts = (inspect.getsource(getattr(f, "score", f)) for f in functions)
    code = "\n\n".join(map(textwrap.dedent, texts))
    emit(f"```python\n{code}```")


def _pictures(finished: Figure) -> dict[str, bytes]:
    from matplotlib import rc_context

    pictures = {}
    for suffix, metadata in _UNDATED.items():
        file = io.BytesIO()
        with rc_context({"svg.hashsalt": RECORD}):
            finished.savefig(file, format=suffix, dpi=220, facecolor="white", metadata=metadata)
        pictures[suffix] = file.getvalue()
        finished.set_layout_engine(None)  # the layout is the slow part, and once is enough
    return pictures


def _display(data: dict[str, str], metadata: dict[str, Any]) -> None:
    from IPython.display import display

    display(data, metadata=metadata, raw=True)
