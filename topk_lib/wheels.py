"""Fetch a pinned wheel with pip, once. It is never installed or run here."""

from __future__ import annotations

import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory


def download(filename: str, folder: Path) -> Path:
    """The wheel ``filename`` in ``folder``, fetched if it is absent. OSError if pip cannot.

    The name of a wheel gives its version and, unless it is pure Python, its Python and platform.
    """
    wheel = folder / filename
    if wheel.is_file():
        return wheel
    package, version, python, _, platform = wheel.stem.split("-")
    pip = [sys.executable, "-P", "-m", "pip", "download", f"{package}=={version}"]
    pip += ["--no-deps", "--only-binary=:all:", "--retries=1"]
    if platform != "any":
        pip += ["--platform", platform, "--python-version", python.removeprefix("cp")]
    # The user's constraints are on what is installed, and may pin another version of the package.
    unconstrained = os.environ | {"PIP_CONSTRAINT": os.devnull}
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=folder) as scratch:
        done = subprocess.run([*pip, "--dest", scratch], capture_output=True, env=unconstrained)
        if not Path(scratch, filename).is_file():
            reason = done.stderr.decode(errors="replace").strip()
            raise OSError(f"pip could not fetch {filename}:\n{reason}")
        return Path(scratch, filename).replace(wheel)
