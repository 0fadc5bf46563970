"""What a reader does in a browser, for the tests of the tiny book and of the real one."""

from urllib.parse import urlencode

DESKTOP, PHONE = {"width": 1280, "height": 900}, {"width": 390, "height": 700}
RAW_MARKUP = r".{0,30}(?:\\[a-zA-Z(\[]|\$|:::|\{(?:prf:\w+|numref|cite)|np\.(?:float|int)64).{0,30}"

_PROSE = """() => {
    const copy = document.querySelector("article, #search-results").cloneNode(true);
    const verbatim = copy.querySelectorAll("pre, code, mjx-container, script, style, textarea");
    verbatim.forEach(element => element.remove());
    return copy.textContent;
}"""
_UNFOLD = """async () => {
    document.querySelectorAll("details").forEach(fold => fold.open = true);
    document.querySelectorAll(".toggle-hidden .toggle-button").forEach(button => button.click());
    await document.fonts.ready;
    const moving = document.getAnimations().filter(change => change instanceof CSSTransition);
    await Promise.allSettled(moving.map(change => change.finished));
    for (const frame of [1, 2, 3]) await new Promise(requestAnimationFrame);
}"""
# Any box that hides some of its width, whether or not book.js knows of it.
_CUT_OFF = """() =>
    [...document.querySelectorAll("article *:not(mjx-container *, textarea, input)")]
    .filter(box => box.clientWidth > 1 && box.scrollWidth > box.clientWidth + 1)
    .filter(box => getComputedStyle(box).overflowX != "visible")
    .filter(box => getComputedStyle(box).textOverflow != "ellipsis")
    .map(box => ({
        formula: Boolean(box.closest(".math")),
        cue: getComputedStyle(box, "::before").content.includes("scroll") && box.tabIndex == 0,
        text: box.textContent.trim().slice(0, 60),
    }))"""


def visit(page, address, size=DESKTOP):
    page.set_viewport_size(size)
    page.goto(address)
    page.evaluate("window.MathJax?.startup?.promise")


def prose(page):
    """The text that is neither code nor a typeset formula."""
    return page.evaluate(_PROSE)


def cut_off(page):
    """What is too wide for its box, once everything folded is open."""
    page.evaluate(_UNFOLD)
    return page.evaluate(_CUT_OFF)


def search(page, site_url, query):
    """The addresses that a search finds, best first."""
    visit(page, f"{site_url}/search.html?{urlencode({'q': query})}")
    page.wait_for_selector(".search-summary")
    return [link.get_attribute("href") for link in page.locator("ul.search a").all()]
