"""The page to hand in: one HTML file that needs no other, made from the plain notebook."""

from __future__ import annotations

import base64
import html
import mimetypes
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import pygments
from bs4 import BeautifulSoup
from markdown_it import MarkdownIt
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from topk_cli.runs import numbering, plain, verdicts
from topk_cli.runs.citations import PAPER, Bibliography
from topk_cli.runs.download import numbered_title
from topk_cli.runs.run import Run, record
from topk_cli.runs.sources import Book, has_tag
from topk_lib import __version__
from topk_lib.publish.claims import Check, describe
from topk_lib.publish.page import stamp_text

SUMMARY_ID = "topk-summary"  # of the element that holds NAME.json, for `topk check`
_COLOURS = re.compile(r"\x1b\[[\d;]*m")  # a terminal's
_PICTURES = ("image/svg+xml", "image/png", "image/jpeg")
_TEMPLATE = """<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><title>{title}</title>
<meta name="viewport" content="width=device-width, initial-scale=1"><style>{style}</style></head>
<body class="hand-in tex2jax_ignore">{body}
<script type="application/json" id="{summary_id}">{summary}</script>
<script>
MathJax = {{options: {{processHtmlClass: "math"}}, svg: {{fontCache: "global"}}}};
onbeforeprint = () => document.querySelectorAll("details").forEach(fold => fold.open = true);
</script>
{mathjax}</body></html>
"""


def document(book: Book, run: Run, author: str, summary: str, mathjax: str) -> str:
    """The page of a run. ``summary`` is its JSON, and ``mathjax`` the script that sets maths."""
    cells = [cell for cell in plain.cells(book, run) if _is_shown(cell)]
    if not run.page.own:
        cells[0].source = numbered_title(book, run, cells[0].source)
    writer = _Writer(book, run)
    article = "".join(part for cell in cells for part in writer.cell(cell))
    body = f"{_header(book, run, author)}<article>{article}</article>{_footer(run)}"
    sheets = (book.root / "book" / "_static" / name for name in ("standalone.css", "book.css"))
    styles = [sheet.read_text("utf-8") for sheet in (*sheets, Path(__file__).with_suffix(".css"))]
    return _TEMPLATE.format(
        title=html.escape(" – ".join(filter(None, [run.page.title, author]))),
        style="\n".join([HtmlFormatter().get_style_defs(".highlight"), *styles]),
        body=_self_contained(body, run.page.path.parent),
        summary_id=SUMMARY_ID,
        summary=summary.replace("<", r"\u003c"),
        mathjax=mathjax,
    )


def _is_shown(cell: Any) -> bool:
    return not (has_tag(cell, "setup") or cell.source.strip() in ("", plain.UNANSWERED))


def _header(book: Book, run: Run, author: str) -> str:
    signature = f'<p class="author">{html.escape(author)}</p>' * bool(author)
    what = "A reader's notebook, run with" if run.page.own else "A rerun of a chapter of"
    source = f"{what} *{book.config['title']}*, version {__version__}."
    paper = f"The paper: {Bibliography(book).reference(PAPER)}"
    return f"<header>{signature}{_MARKDOWN.render(f'{source} {paper}')}</header>"


def _footer(run: Run) -> str:
    command = f"<p>To run it again: <code>{html.escape(run.command)}</code></p>"
    return f'<footer class="stamp">{_MARKDOWN.render(stamp_text(run.values))}{command}</footer>'


class _Writer:
    """Cells as HTML. A statement's checks share one box, where the first of them stands."""

    def __init__(self, book: Book, run: Run) -> None:
        self.numbers, self.unwritten = numbering.numbers(book), verdicts.by_statement(run.checks)

    def cell(self, cell: Any) -> Iterator[str]:
        if cell.cell_type == "markdown":
            text = cell.source.replace(plain.PROMPT, "")
            for name, bundle in cell.get("attachments", {}).items():
                text = text.replace(f"(attachment:{name})", f"({_address(bundle)})")
            yield _MARKDOWN.render(text)
        elif cell.cell_type == "code":
            yield _code(cell)
            yield from map(self._output, cell.outputs)
        else:
            yield f"<pre>{html.escape(cell.source)}</pre>"

    def _output(self, output: Any) -> str:
        left, data = record(output), output.get("data", {})
        if check := left.get("check"):
            return _verdict(self.unwritten.pop(check["label"], []))
        if figure := left.get("figure"):
            name = self.numbers.get(figure["label"], "Figure")
            caption = _MARKDOWN.renderInline(f"**{name}.** {figure['caption']}")
            image = f'<img src="{_address(data)}" alt="{html.escape(figure["alt"])}">'
            parts = f"{image}<figcaption>{caption}</figcaption>"
            return f'<figure id="{figure["label"]}">{parts}</figure>'
        if left.keys() & {"caption", "lab", "stamp"}:
            return ""
        if data.keys() & _PICTURES:
            return f'<figure><img src="{_address(data)}" alt="A picture from the code"></figure>'
        if "text/html" in data:
            return f'<div class="cell_output">{data["text/html"]}</div>'
        if markdown := data.get("text/markdown", data.get("text/latex")):
            return str(_MARKDOWN.render(markdown))
        text = output.get("text", data.get("text/plain", output.get("evalue", "")))
        return f'<pre class="printed">{html.escape(_COLOURS.sub("", text))}</pre>'


def _code(cell: Any) -> str:
    listing = _highlighted(cell.source)
    for tag, what in ("parameters", "The parameters"), ("hide-input", "The code"):
        if has_tag(cell, tag):
            return f'<details class="code"><summary>{what}</summary>{listing}</details>'
    return "" if has_tag(cell, "remove-input") else listing


def _highlighted(code: str) -> str:
    return str(pygments.highlight(code, PythonLexer(), HtmlFormatter()))


def _verdict(checks: list[Check]) -> str:
    if not checks:
        return ""
    verdict = checks[0]["verdict"]
    title = _MARKDOWN.renderInline(f"{verdict.capitalize()}: {checks[0]['title']}")
    further = (f"**Also checked: {c['verdict']}.**\n\n{describe(c)}" for c in checks[1:])
    body = _MARKDOWN.render("\n\n".join([describe(checks[0]), *further]))
    heading = f'<p class="admonition-title">{title}</p>'
    return f'<div class="admonition verdict {verdict}">{heading}{body}</div>'


def _address(bundle: Mapping[str, str]) -> str:
    """The picture in an output or an attachment, as an address that holds it."""
    kind = next((kind for kind in _PICTURES if kind in bundle), next(iter(bundle)))
    content = bundle[kind]
    if content.lstrip().startswith("<"):  # Jupyter keeps SVG as text
        content = base64.b64encode(content.encode()).decode()
    return f"data:{kind};base64,{''.join(content.split())}"


def _self_contained(body: str, folder: Path) -> str:
    """Put local pictures inside the page, and turn each link that would be dead into its text."""
    soup: Any = BeautifulSoup(body, "html.parser")
    for image in soup.select("img[src]:not([src*=':'])"):
        path = folder / unquote(image["src"])
        kind = mimetypes.guess_type(path)[0] or ""
        if not (kind.startswith("image/") and path.is_file()):
            raise ValueError(f"the notebook shows the picture {path}, which is not there")
        image["src"] = _address({kind: base64.b64encode(path.read_bytes()).decode()})
    for heading in soup.select("h1, h2, h3, h4, h5, h6"):
        heading["id"] = heading.get_text().strip().replace(" ", "-")  # as in Jupyter
    anchors = {f"#{element['id']}" for element in soup.select("[id]")}
    for link in soup.select("a[href]:not([href*='://'], [href^='mailto:'])"):
        if unquote(link["href"]) not in anchors:
            link.unwrap()
    return str(soup)


def _markdown() -> MarkdownIt:
    def inline(self: Any, tokens: Any, i: int, *_: Any) -> str:
        return rf'<span class="math">\({html.escape(tokens[i].content)}\)</span>'

    def display(self: Any, tokens: Any, i: int, *_: Any) -> str:
        return rf'<span class="math display">\[{html.escape(tokens[i].content)}\]</span>'

    def listing(self: Any, tokens: Any, i: int, *_: Any) -> str:
        if tokens[i].info.strip() == "python":
            return _highlighted(tokens[i].content)
        return f'<div class="highlight"><pre>{html.escape(tokens[i].content)}</pre></div>'

    markdown = MarkdownIt().enable(["table", "strikethrough"])
    markdown.use(dollarmath_plugin, double_inline=True, allow_labels=False).use(amsmath_plugin)
    markdown.add_render_rule("math_inline", inline)
    for name in ("math_block", "math_inline_double", "amsmath"):
        markdown.add_render_rule(name, display)
    markdown.add_render_rule("fence", listing)
    return markdown


_MARKDOWN = _markdown()
