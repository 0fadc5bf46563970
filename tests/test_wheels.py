"""The one way in which a wheel is fetched, tried on a folder of wheels made here."""

import zipfile

import pytest

from topk_lib import wheels


@pytest.fixture
def shelf(tmp_path, monkeypatch):
    (tmp_path / "shelf").mkdir()
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path / "shelf"))
    return tmp_path / "shelf"


@pytest.mark.parametrize("tags", ["py3-none-any", "cp314-cp314-pyemscripten_2026_0_wasm32"])
def test_a_wheel_is_fetched_once_whatever_the_constraints(shelf, tmp_path, monkeypatch, tags):
    name = f"ash-1.0-{tags}.whl"
    with zipfile.ZipFile(shelf / name, "w") as wheel:
        info = "ash-1.0.dist-info"
        wheel.writestr(f"{info}/METADATA", "Metadata-Version: 2.1\nName: ash\nVersion: 1.0\n")
        wheel.writestr(f"{info}/WHEEL", f"Wheel-Version: 1.0\nTag: {tags}\n")
    (tmp_path / "pins.txt").write_text("ash==2.0\n")
    monkeypatch.setenv("PIP_CONSTRAINT", str(tmp_path / "pins.txt"))
    fetched = wheels.download(name, tmp_path / "cache")
    assert fetched.read_bytes() == (shelf / name).read_bytes()
    (shelf / name).unlink()
    assert wheels.download(name, tmp_path / "cache") == fetched


def test_a_failure_names_the_wheel_and_leaves_nothing(shelf, tmp_path):
    with pytest.raises(OSError, match=r"could not fetch elm-1\.0"):
        wheels.download("elm-1.0-py3-none-any.whl", tmp_path / "cache")
    assert not any((tmp_path / "cache").iterdir())
