"""Fingerprints, pinned npm packages, and writing into a folder without harming what it holds."""

from __future__ import annotations

import hashlib
import json
import shutil
import subprocess
import tempfile
from collections.abc import Iterable
from pathlib import Path

MANIFEST = ".topk-files.json"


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


def npm_package(name: str, version: str, cache: Path) -> Path | None:
    """The unpacked package, fetched once into the cache; None on a machine without npm."""
    folder = cache / "npm" / f"{name.replace('/', '-')}-{version}"
    if folder.is_dir():
        return folder
    if (npm := shutil.which("npm")) is None:
        return None
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        command = [npm, "pack", "--loglevel=error", f"{name}@{version}"]
        done = subprocess.run(command, cwd=scratch, capture_output=True, text=True)
        if done.returncode:
            raise OSError(f"npm could not fetch {name}@{version}:\n{done.stderr.strip()}")
        shutil.unpack_archive(next(Path(scratch).glob("*.tgz")), scratch, filter="data")
        if not folder.is_dir():  # another build may have fetched it meanwhile
            Path(scratch, "package").rename(folder)
    return folder


class Destination:
    """A folder of the reader's, in which one ``job`` may replace only what it wrote itself.

    A manifest in the folder holds the hash of each such file, so one that has been edited since
    counts as the reader's.
    """

    def __init__(self, folder: Path, job: str) -> None:
        self.folder, self.job = folder, job

    def require_free(self, names: Iterable[str]) -> None:
        """Refuse to go on if writing these files would overwrite something of the reader's."""
        own = self._manifest().get(self.job, {})
        for name in names:
            path = self.folder / name
            taken = [p for p in path.parents if p.exists() and not p.is_dir()]
            if taken or (path.exists() and not self._intact(name, own)):
                raise ValueError(
                    f"{[*taken, path][0]} is in the way: topk did not write it, or it has been "
                    "edited since. Move it, or choose another --out."
                )

    def receive(self, source: Path) -> None:
        """Copy in the files under ``source``, and remove those left from this job's last time."""
        new = digests(source)
        self.require_free(new)
        old = self._manifest().get(self.job, {})
        # Until the end both versions are ours, so that an interrupted copy can be done again.
        self._record(old | {name: [*old.get(name, []), new[name]] for name in new})
        for name in new:
            write(self.folder / name, (source / name).read_bytes())
        for name in old.keys() - new.keys():
            if self._intact(name, old):
                (self.folder / name).unlink()
        self._record({name: [new[name]] for name in new})

    def _intact(self, name: str, own: dict[str, list[str]]) -> bool:
        path = self.folder / name
        return name in own and path.is_file() and digest(path) in own[name]

    def _manifest(self) -> dict[str, dict[str, list[str]]]:
        path = self.folder / MANIFEST
        return dict(json.loads(path.read_bytes())) if path.is_file() else {}

    def _record(self, own: dict[str, list[str]]) -> None:
        write(self.folder / MANIFEST, json.dumps(self._manifest() | {self.job: own}))
