"""The Makefile's own set-up, in a copy, with nothing installed."""

import os
import shutil
import subprocess
import sys

import pytest
from conftest import ROOT

pytestmark = pytest.mark.skipif(os.name == "nt" or not shutil.which("make"), reason="needs make")


@pytest.fixture
def make(tmp_path):
    def run(*args):
        env = os.environ | {"CONDA_DEFAULT_ENV": "", "MAKEFLAGS": ""}
        return subprocess.run(
            ["make", *args], cwd=tmp_path, env=env, capture_output=True, text=True
        )

    for name in ("Makefile", "pyproject.toml", "constraints.txt"):
        shutil.copy(ROOT / name, tmp_path)
    return run


def test_only_the_tests_install_the_test_tools_and_dask(make):
    book, tests = (make("--dry-run", target).stdout for target in ("book", "test"))
    assert '".[book]"' in book and "dask" not in book and "dev]" not in book
    assert '".[book,dask,dev]"' in tests


@pytest.mark.slow
def test_an_old_python_is_named_and_its_venv_is_made_again(make, tmp_path):
    old = tmp_path / ".venv/bin/python"
    old.parent.mkdir(parents=True)
    old.write_text(
        f"#!{sys.executable}\nimport sys\nsys.version_info = (3, 9, 18)\n"
        "print('Python 3.9.18') if sys.argv[1] == '-V' else exec(sys.argv[2])\n"
    )
    old.chmod(0o755)
    refused = make("book", f"PYTHON={old}")
    assert refused.returncode and "3.11 or later" in refused.stderr and "3.9.18" in refused.stderr
    good = (".venv/.book", f"PYTHON={sys.executable}", "INSTALL=true")
    assert make(*good).returncode == 0
    subprocess.run([old, "-c", "import pip, sys; assert sys.version_info >= (3, 11)"], check=True)
    (tmp_path / ".venv/mine").touch()
    assert make("--always-make", *good).returncode == 0 and (tmp_path / ".venv/mine").exists()
