"""Fixtures for the built book and for a browser. Every test that uses them is marked slow."""

import os
import subprocess
import sys
import threading
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest
import tiny_book

from topk_cli.site.serve import server

ROOT = Path(__file__).parents[1]


def pytest_collection_modifyitems(items):
    for item in items:
        if {"site", "tiny", "tiny_site", "browser"} & set(getattr(item, "fixturenames", [])):
            item.add_marker(pytest.mark.slow)


def run_topk(*args, **options):
    command = [Path(sys.executable).with_name("topk"), *map(str, args)]
    return subprocess.run(command, capture_output=True, text=True, **options)


@contextmanager
def serving(folder):
    with server(folder, 0) as running:
        threading.Thread(target=running.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{running.server_port}"
        running.shutdown()


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """The real book, built through the cache. TOPK_TEST_SITE names a built one to use instead."""
    if "TOPK_TEST_SITE" in os.environ:
        return Path(os.environ["TOPK_TEST_SITE"])
    out = tmp_path_factory.mktemp("site")
    done = run_topk("build", "--out", out)
    assert done.returncode == 0, done.stdout + done.stderr
    return out


@pytest.fixture(scope="session")
def site_url(site):
    with serving(site) as url:
        yield url


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    """The sources of a tiny book."""
    return tiny_book.write(tmp_path_factory.mktemp("tiny"))


@pytest.fixture(scope="session")
def tiny_site(tiny, tmp_path_factory):
    out = tmp_path_factory.mktemp("tiny_site")
    done = run_topk("build", "--source", tiny, "--out", out)
    assert done.returncode == 0, done.stdout + done.stderr
    return out


@pytest.fixture(scope="session")
def tiny_url(tiny_site):
    with serving(tiny_site) as url:
        yield url


@pytest.fixture(scope="module")
def browser():
    from topk_cli.site.pdf import chromium

    with ExitStack() as stack:
        try:
            launched = stack.enter_context(chromium())
        except FileNotFoundError as error:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(str(error))
        yield launched


@pytest.fixture
def page(browser):
    """A Chromium page. An outside request, a missing file or a script's error fails the test."""
    faults = []

    def refuse(route):
        faults.append(f"outside request: {route.request.url}")
        route.abort()

    with browser.new_context(viewport={"width": 1280, "height": 900}) as context:
        context.route(lambda url: url.startswith("http") and "//127.0.0.1:" not in url, refuse)
        context.on("response", lambda r: r.status < 400 or faults.append(f"{r.status}: {r.url}"))
        context.on("weberror", lambda error: faults.append(str(error.error)))
        yield context.new_page()
    assert not faults
