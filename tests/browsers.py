"""One way to use a page in Chromium and in Firefox.

Playwright drives only its own build of Firefox, so the one that readers have is driven through
Marionette, the remote control built into it. Each message there is its length, a colon and JSON.
"""

import json
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

PATIENCE = 180  # seconds, for a machine that is busy with other work
KEYS = {
    "Tab": "\ue004",
    "Enter": "\ue006",
    "Control": "\ue009",
    "Space": " ",
    "ArrowLeft": "\ue012",
    "ArrowRight": "\ue014",
}


def until(found):
    """The first true value of a function."""
    deadline = time.monotonic() + PATIENCE
    while not (value := found()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.1)
    return value


class Obscured(Exception):
    """Another element covered the one to be clicked, so nothing was clicked."""


class Tab:
    """What the two have in common, given ``js``, which evaluates an expression in the page."""

    def get(self, selector, name):
        return self.js(f"document.querySelector({json.dumps(selector)}).{name}")

    def text(self, selector):
        return self.get(selector, "textContent")

    def visible(self, selector):
        return self.get(selector, "checkVisibility()")

    def fill(self, selector, text):
        """Replace what a box holds, as pasting would."""
        self.click(selector)
        self.get(selector, "select()")
        self.js(f"document.execCommand('insertText', false, {json.dumps(text)})")


class Chromium(Tab):
    def __init__(self, page):
        page.set_default_timeout(1000 * PATIENCE)
        self.page, self.js, self.goto = page, page.evaluate, page.goto
        self.click, self.press = page.click, page.keyboard.press

    def choose(self, selector, value):
        self.page.select_option(selector, value)

    def resize(self, width, height):
        self.page.set_viewport_size({"width": width, "height": height})

    def download(self, selector):
        with self.page.expect_download() as saved:
            self.click(selector)
        return Path(saved.value.path()).read_text("utf-8")


class Firefox(Tab):
    def __init__(self, stream, downloads):
        self.stream, self.downloads = stream, downloads
        self._receive()
        self._send("NewSession")

    def _receive(self):
        length = b""
        while (byte := self.stream.read(1)).isdigit():
            length += byte
        assert byte == b":", "Firefox has gone"
        return json.loads(self.stream.read(int(length)))

    def _send(self, command, **parameters):
        message = json.dumps([0, 0, f"WebDriver:{command}", parameters]).encode()
        self.stream.write(b"%d:%s" % (len(message), message))
        self.stream.flush()
        _, _, error, result = self._receive()
        if error and error["error"] == "element click intercepted":
            raise Obscured(error["message"])
        assert not error, error["message"]
        return result.get("value")

    def js(self, expression):
        return self._send("ExecuteScript", script=f"return {expression}", args=[])

    def goto(self, url):
        self._send("Navigate", url=url)

    def click(self, selector):
        """Click as Playwright does: try again if the page was still scrolling, and hid it."""

        def clicked():
            self.get(selector, "scrollIntoView({block: 'center', behavior: 'instant'})")
            (element,) = self._send("FindElement", using="css selector", value=selector).values()
            try:
                self._send("ElementClick", id=element)
            except Obscured:
                return False
            return True

        until(clicked)

    def press(self, chord):
        keys = [KEYS[name] for name in chord.split("+")]
        actions = [{"type": "keyDown", "value": key} for key in keys]
        actions += [{"type": "keyUp", "value": key} for key in reversed(keys)]
        self._send("PerformActions", actions=[{"type": "key", "id": "keys", "actions": actions}])

    def choose(self, selector, value):
        self.click(f"{selector} option[value={value}]")

    def resize(self, width, height):
        self._send("SetWindowRect", width=width, height=height)

    def download(self, selector):
        def finished():
            files = list(self.downloads.iterdir())
            whole = len(files) == 1 and files[0].suffix != ".part" and files[0].stat().st_size
            return whole and files[0]

        self.click(selector)
        file = until(finished)
        text = file.read_text("utf-8")
        file.unlink()
        return text


@contextmanager
def firefox(folder):
    """A headless Firefox with a new profile in ``folder``. FileNotFoundError if there is none."""
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    if program is None:
        raise FileNotFoundError("no Firefox was found")
    downloads, port = folder / "downloads", folder / "MarionetteActivePort"
    downloads.mkdir()
    preferences = {
        "marionette.port": 0,  # any that is free
        "browser.download.folderList": 2,
        "browser.download.dir": str(downloads),
        "browser.download.alwaysOpenPanel": False,
        "browser.download.viewableInternally.enabledTypes": "",
        "general.smoothScroll": False,
        "ui.prefersReducedMotion": 1,
        "network.dns.disabled": True,  # the tests need only this machine
    }
    lines = (f"user_pref({json.dumps(k)}, {json.dumps(v)});\n" for k, v in preferences.items())
    (folder / "user.js").write_text("".join(lines), "utf-8")
    command = [program, "--headless", "--marionette", "--no-remote", "--profile", folder]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            address = ("127.0.0.1", int(until(lambda: port.exists() and port.read_bytes())))
            with (
                socket.create_connection(address, PATIENCE) as link,
                link.makefile("rwb") as stream,
            ):
                yield Firefox(stream, downloads)
        finally:
            process.terminate()
