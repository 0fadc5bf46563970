"""The built wheel, used far from the checkout."""

import os
import shutil
import subprocess
import sys

import pytest
from conftest import ROOT

from topk_cli.runs.sources import Book

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """A folder that holds what pip would install from the wheel."""
    folder = tmp_path_factory.mktemp("installed")
    command = [sys.executable, "-m", "build", "--no-isolation", "--outdir", folder, ROOT]
    subprocess.run(command, check=True, capture_output=True)
    shutil.unpack_archive(next(folder.glob("*.whl")), folder / "site-packages", "zip")
    return folder / "site-packages"


def topk(installed, cwd, *args, without=()):
    script = (
        f"import sys; sys.modules.update(dict.fromkeys({without!r}))\n"
        f"from topk_cli import main as cli; assert cli.__file__.startswith({str(installed)!r})\n"
        "sys.exit(cli.main())"
    )
    env = os.environ | {"PYTHONPATH": str(installed), "XDG_CACHE_HOME": str(cwd / "cache")}
    command = [sys.executable, "-c", script, *args]
    return subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True)


def test_the_wheel_carries_every_page(installed):
    carried = Book.find(installed / "topk_book")
    assert [page.text for page in carried.pages] == [page.text for page in Book.find().pages]


def test_a_notebook_runs_from_any_folder(installed, tmp_path):
    values = ["-p", "eps", "0.05", "-p", "ns", "[16, 64, 256]"]
    done = topk(installed, tmp_path, "run", "counting_gap", *values, "--out", "out")
    assert done.returncode == 0, done.stderr
    assert "eps = 0.05" in (tmp_path / "out/counting_gap.html").read_text("utf-8")


def test_without_the_book_extra_the_install_command_is_named(installed, tmp_path):
    extra = ("jupyter_book", "nbformat", "papermill", "sphinx")
    for args in (["build"], ["run", "counting_gap"]):
        done = topk(installed, tmp_path, *args, without=extra)
        assert done.returncode == 2 and "pip install" in done.stderr
        assert "papermill" in done.stderr and "topk-lib" not in done.stderr  # it is on no index
    assert "counting_gap" in topk(installed, tmp_path, "list", without=extra).stdout
