"""A server for the built book, reachable from this machine only."""

from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path


class _Handler(SimpleHTTPRequestHandler):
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
