"""The book as a PDF: its built pages joined into one file, which Chromium prints."""

from __future__ import annotations

import base64
import html
import os
import posixpath
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from bs4 import BeautifulSoup

from topk_cli.runs.files import mathjax_script
from topk_lib import __version__

if TYPE_CHECKING:
    from playwright.sync_api import Browser

_STYLES = ["pygments.css", "standalone.css", "book.css"]
_SCREEN_ONLY = (
    "script, .buttons, .downloads, .headerlink, .toctree-wrapper, .viewcode-link, .screen-only"
)
_TEMPLATE = """<!DOCTYPE html>
<html lang="en" data-theme="light"><head><meta charset="utf-8"><title>{title}</title>
<meta name="viewport" content="width=device-width, initial-scale=1"><style>{style}</style></head>
<body class="tex2jax_ignore">{body}
<script>MathJax = {{options: {{processHtmlClass: "math"}}, svg: {{fontCache: "global"}}}}</script>
{mathjax}</body></html>"""
_FOOTER = (
    '<div style="font-size: 8px; width: 100%; text-align: center">'
    f'topk-lib {__version__} &middot; <span class="pageNumber"></span></div>'
)


def join(site: Path, names: list[str], title: str, mathjax: Path | None) -> str:
    """The named pages of a built site as one, after a title page with the contents."""
    articles = [_article(site, name, names) for name in names]
    entries = (f'<a href="#{a["id"]}">{a.h1.decode_contents()}</a>' for a in articles)
    heading = f"<h1>{html.escape(title)}</h1><p>Version {__version__}</p>"
    return _TEMPLATE.format(
        title=html.escape(title),
        style="\n".join((site / "_static" / name).read_text("utf-8") for name in _STYLES),
        body=f"<nav>{heading}{''.join(entries)}</nav>{''.join(map(str, articles))}",
        mathjax=mathjax_script(mathjax),
    )


def printed(document: str) -> bytes:
    """A joined document, printed by Chromium with every folded proof and solution open."""
    with chromium() as browser:
        page = browser.new_page()
        page.set_content(document, timeout=0)
        page.evaluate("MathJax.startup.promise")
        page.evaluate(
            "document.querySelectorAll('details.sd-dropdown').forEach(d => d.open = true)"
        )
        return page.pdf(
            prefer_css_page_size=True,
            print_background=True,
            display_header_footer=True,
            header_template="<span></span>",
            footer_template=_FOOTER,
            outline=True,
            tagged=True,
        )


@contextmanager
def chromium() -> Iterator[Browser]:
    """Headless Chromium: the one in ``TOPK_CHROMIUM``, on the path, or Playwright's own."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        names = [os.environ.get("TOPK_CHROMIUM", "chromium"), "chromium-browser", "google-chrome"]
        found = filter(None, map(shutil.which, [*names, playwright.chromium.executable_path]))
        if (path := next(found, None)) is None:
            raise FileNotFoundError(
                "no Chromium was found: run `playwright install chromium`, or set TOPK_CHROMIUM"
            )
        with playwright.chromium.launch(executable_path=path) as browser:
            yield browser


def _article(site: Path, name: str, names: list[str]) -> Any:
    """One page's text, with its pictures inside it and its anchors prefixed by its name."""
    path = site / f"{name}.html"
    article: Any = BeautifulSoup(path.read_bytes(), "html.parser").select_one("article")
    for element in article.select(_SCREEN_ONLY):
        element.extract()
    for formula in article.select(":is(h1, h2, h3, h4) .math"):  # a bookmark can hold only text
        text = formula.get_text().replace(r"\sqrt", "√")
        formula.replace_with(re.sub(r"\\[()]|[\\{}]", "", text))
    for element in article.select("[id]"):
        element["id"] = f"{name}/{element['id']}"
    for image in article.select("img[src$='.png']"):
        picture = base64.b64encode((path.parent / image["src"]).read_bytes()).decode()
        image["src"] = f"data:image/png;base64,{picture}"
    for link in article.select("a[href]:not([href*='://'])"):
        file, _, anchor = link["href"].partition("#")
        target = posixpath.normpath(f"{name}/../{file}").removesuffix(".html") if file else name
        if target in names:
            link["href"] = f"#{target}/{anchor}"
        else:
            link.unwrap()
    article["id"] = f"{name}/"
    return article
