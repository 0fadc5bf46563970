"""A server for the built book, reachable from this machine only."""

from contextlib import suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from os import PathLike
from pathlib import Path

# Not the system's table: on Windows it may call a script text/plain, which a browser will not run.
_TYPES = {
    ".css": "text/css",
    ".csv": "text/csv; charset=utf-8",
    ".html": "text/html",
    ".ipynb": "application/x-ipynb+json",
    ".js": "text/javascript",
    ".json": "application/json",
    ".mjs": "text/javascript",
    ".pdf": "application/pdf",
    ".png": "image/png",
    ".svg": "image/svg+xml",
    ".txt": "text/plain; charset=utf-8",
    ".wasm": "application/wasm",
}


class _Handler(SimpleHTTPRequestHandler):
    def guess_type(self, path: str | PathLike[str]) -> str:
        return _TYPES.get(Path(path).suffix, "application/octet-stream")

    def handle(self) -> None:
        with suppress(ConnectionError):  # the reader left the page before all of it had come
            super().handle()

    def end_headers(self) -> None:
        self.send_header("Cache-Control", "no-cache")  # so that a rebuilt page shows at once
        super().end_headers()

    def log_message(self, format: str, *args: object) -> None:
        """Keep the terminal quiet."""


def server(site: Path, port: int) -> ThreadingHTTPServer:
    """A server on the loopback address. Port 0 takes any that is free."""
    if not (site / "index.html").is_file():
        raise ValueError(f"{site} holds no built book; run `topk build` first")
    try:
        return ThreadingHTTPServer(("127.0.0.1", port), partial(_Handler, directory=site))
    except (OSError, OverflowError) as error:
        raise ValueError(f"cannot use port {port} ({error}); choose another with --port") from None
