"""Fingerprints, whole files, and pinned npm packages."""

from __future__ import annotations

import hashlib
import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

MATHJAX = ("mathjax", "3.2.2")


def fingerprint(*parts: object) -> str:
    """A hash of anything that JSON can hold."""
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:24]


def digest(path: Path) -> str:
    """A hash of a file's content."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:24]


def digests(folder: Path, pattern: str = "*") -> dict[str, str]:
    """The hash of each file under a folder, by its relative path."""
    paths = (p for p in sorted(folder.rglob(pattern)) if "__pycache__" not in p.parts)
    return {path.relative_to(folder).as_posix(): digest(path) for path in paths if path.is_file()}


def write(path: Path, content: str | bytes) -> None:
    """Write a file whole or not at all."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".topk-") as scratch:
        draft = Path(scratch, path.name)
        draft.write_bytes(content.encode() if isinstance(content, str) else content)
        draft.replace(path)


def npm_package(name: str, version: str, cache: Path, *options: str) -> Path | None:
    """The unpacked package, fetched once into the cache; None on a machine without npm."""
    folder = cache / "npm" / f"{name.replace('/', '-')}-{version}"
    if folder.is_dir():
        return folder
    if (npm := shutil.which("npm")) is None:
        return None
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        command = [npm, "pack", "--loglevel=error", *options, f"{name}@{version}"]
        done = subprocess.run(command, cwd=scratch, capture_output=True, text=True)
        if done.returncode:
            raise OSError(f"npm could not fetch {name}@{version}:\n{done.stderr.strip()}")
        shutil.unpack_archive(next(Path(scratch).glob("*.tgz")), scratch, filter="data")
        if not folder.is_dir():  # another build may have fetched it meanwhile
            Path(scratch, "package").rename(folder)
    return folder


def mathjax(cache: Path) -> Path | None:
    """The MathJax package, or None if it cannot be had: pages then load it when they are read."""
    try:
        return npm_package(*MATHJAX, cache, "--fetch-retries=0", "--fetch-timeout=30000")
    except OSError:
        print("npm could not fetch MathJax, so maths will need a connection", file=sys.stderr)
        return None


def mathjax_script(package: Path | None) -> str:
    """The element that sets the maths of a page that is one file."""
    if package:
        return f"<script>{(package / 'es5/tex-svg-full.js').read_text('utf-8')}</script>"
    from sphinx.ext.mathjax import MATHJAX_URL

    return f'<script src="{MATHJAX_URL}"></script>'
