"""Writing into a reader's folder: all of a job's files or none, and never over the reader's own."""

from __future__ import annotations

import itertools
import json
import shutil
from collections.abc import Iterable, Mapping
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock

from topk_cli.runs.files import digest, digests, write

MANIFEST = ".topk-files.json"
LOCK = ".topk-lock"
EARLIER = "earlier"

Owned = dict[str, list[str]]  # each file, with the hashes by which it counts as the job's


class Destination:
    """A folder in which one ``job`` may replace only what it wrote itself.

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
                    "edited since. Move it, or write elsewhere."
                )

    def receive(self, source: Path, *, keep_as: str = "") -> Path | None:
        """Put the files under ``source`` in place of those from this job's last time.

        With ``keep_as``, last time's files move to ``earlier/<keep_as>-N``, which is returned,
        unless they are the same as the new ones.
        """
        new = digests(source)
        self.folder.mkdir(parents=True, exist_ok=True)
        with (
            FileLock(self.folder / LOCK),
            TemporaryDirectory(dir=self.folder, prefix=".topk-") as scratch,
        ):
            self.require_free(new)
            manifest = self._manifest()
            own = manifest.get(self.job, {})
            old = {name: digest(self.folder / name) for name in own if self._intact(name, own)}
            kept = self._unused(keep_as) if keep_as and old.items() - new.items() else None

            # All writing is done here, out of sight. After it there are only files to rename.
            draft, aside = Path(scratch, "new"), kept or Path(scratch, "old")
            shutil.copytree(source, draft, copy_function=shutil.copyfile)
            # Both versions are ours until the end, in case the machine stops halfway.
            both = own | {name: [*own.get(name, []), new[name]] for name in new}
            for name, owned in {"both": both, "last": {n: [new[n]] for n in new}}.items():
                Path(scratch, name).write_text(json.dumps(manifest | {self.job: owned}))

            Path(scratch, "both").replace(self.folder / MANIFEST)
            with ExitStack() as undo:
                for name in old:
                    _move(self.folder / name, aside / name, undo)
                for name in new:
                    _move(draft / name, self.folder / name, undo)
                Path(scratch, "last").replace(self.folder / MANIFEST)
                undo.pop_all()
        return kept

    def write(self, contents: Mapping[str, str | bytes], *, keep_as: str = "") -> Path | None:
        """``receive``, for files that are given by their names and contents."""
        with TemporaryDirectory() as scratch:
            for name, content in contents.items():
                write(Path(scratch, name), content)
            return self.receive(Path(scratch), keep_as=keep_as)

    def _unused(self, name: str) -> Path:
        paths = (self.folder / EARLIER / f"{name}-{number}" for number in itertools.count(1))
        return next(path for path in paths if not path.exists())

    def _intact(self, name: str, own: Owned) -> bool:
        path = self.folder / name
        return name in own and path.is_file() and digest(path) in own[name]

    def _manifest(self) -> dict[str, Owned]:
        path = self.folder / MANIFEST
        try:
            jobs = json.loads(path.read_bytes()).items() if path.is_file() else []
            return {job: {_inside(n): list(h) for n, h in own.items()} for job, own in jobs}
        except (ValueError, TypeError, AttributeError):
            raise ValueError(
                f"{path}, the list of what topk wrote there, is damaged. Delete it, and topk will "
                "take every file in that folder for yours; or write elsewhere."
            ) from None


def _inside(name: str) -> str:
    if Path(name).anchor or ".." in Path(name).parts:
        raise ValueError(name)
    return name


def _move(source: Path, target: Path, undo: ExitStack) -> None:
    """Rename a file, and note how to take that back."""

    def move_back() -> None:
        if not source.exists():
            target.replace(source)

    for folder in reversed(target.parents):
        if not folder.exists():
            folder.mkdir()
            undo.callback(_remove_if_empty, folder)
    undo.callback(move_back)
    source.replace(target)


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()
