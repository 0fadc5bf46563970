"""Writing into a reader's folder: nothing of theirs is touched, and no result is lost."""

import hashlib
import itertools
import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from topk_cli.runs import files
from topk_cli.runs.destination import MANIFEST, Destination


def deliver(out, keep_as="", **texts):
    return Destination(out, "run a").write(texts, keep_as=keep_as)


def contents(folder):
    paths = (path for path in folder.rglob("[!.]*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_text("utf-8") for path in paths}


def test_only_our_own_unedited_files_are_replaced_or_removed(tmp_path):
    files.write(tmp_path / "thesis", "mine")
    deliver(tmp_path, kept="1", dropped="1", edited="1")
    (tmp_path / "edited").write_text("mine")
    deliver(tmp_path, kept="2")
    assert contents(tmp_path) == {"thesis": "mine", "edited": "mine", "kept": "2"}


@pytest.mark.parametrize("name", ["thesis", "edited", "thesis/inside"])
def test_a_file_in_the_way_stops_everything(tmp_path, name):
    deliver(tmp_path, a="1", edited="1")
    for own in ("thesis", "edited"):
        (tmp_path / own).write_text("mine")
    with pytest.raises(ValueError, match="is in the way"):
        deliver(tmp_path, a="2", **{name: "2"})
    assert contents(tmp_path) == {"a": "1", "edited": "mine", "thesis": "mine"}


def test_each_different_result_is_kept_and_a_repeat_is_not(tmp_path):
    kept = [deliver(tmp_path, "a", page=text, same="0") for text in "1123"]
    assert kept == [None, None, tmp_path / "earlier/a-1", tmp_path / "earlier/a-2"]
    assert contents(kept[2]) == {"page": "1", "same": "0"}
    assert contents(kept[3]) == {"page": "2", "same": "0"}


@pytest.mark.parametrize("step", [(Path, "replace"), (Path, "mkdir"), (shutil, "copyfile")])
@pytest.mark.parametrize("error", [OSError("No space left on device"), KeyboardInterrupt()])
def test_a_failure_at_any_step_leaves_the_folder_as_it_was(tmp_path, monkeypatch, step, error):
    deliver(tmp_path, "a", page="1", gone="1")
    before, works = contents(tmp_path), getattr(*step)
    for failing in itertools.count():
        calls = itertools.count()

        def flaky(*args, failing=failing, calls=calls, **options):
            if next(calls) == failing:
                raise error
            return works(*args, **options)

        monkeypatch.setattr(*step, flaky)
        try:
            deliver(tmp_path, "a", page="2", **{"figures/new": "2"})
            break
        except type(error):
            assert contents(tmp_path) == before
            assert not [path for path in tmp_path.iterdir() if path.is_dir()]
    assert failing >= 2
    assert contents(tmp_path / "earlier/a-1") == before and contents(tmp_path)["page"] == "2"


def test_runs_that_share_a_folder_each_arrive_whole(tmp_path):
    def job(number):
        name = "ab"[number % 2]
        texts = {f"{name}.{suffix}": str(number) for suffix in "xyz"}
        Destination(tmp_path, name).write(texts, keep_as=name)

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(job, range(16)))
    results = {}
    for path, text in contents(tmp_path).items():
        results.setdefault(path[:-2], []).append(text)
    assert sorted(results.values()) == sorted([str(number)] * 3 for number in range(16))


@pytest.mark.parametrize(
    "text", ["", '{"run a": {', "[1]", '{"run a": 1}', '{"run a": {"../page": ["0"]}}', "\udcff"]
)
def test_a_damaged_manifest_is_named_and_nothing_changes(tmp_path, text):
    deliver(tmp_path, page="1")
    (tmp_path / MANIFEST).write_text(text, errors="surrogateescape")
    with pytest.raises(ValueError, match=r"topk-files\.json.*is damaged"):
        deliver(tmp_path, page="2")
    assert contents(tmp_path) == {"page": "1"}


def test_a_folder_from_version_0_1_is_kept_whole(tmp_path):
    old = {"a.html": "page", "a.ipynb": "notebook", "b.html": "other page"}
    for name, text in old.items():
        (tmp_path / name).write_text(text)
    hashes = {name: [hashlib.sha256(text.encode()).hexdigest()[:24]] for name, text in old.items()}
    other = {"b.html": hashes.pop("b.html")}
    (tmp_path / MANIFEST).write_text(json.dumps({"run a": hashes, "run b": other}))
    kept = deliver(tmp_path, "a", **{"a.html": "new", "a.ipynb": "new", "a.json": "new"})
    assert contents(kept) == {"a.html": "page", "a.ipynb": "notebook"}
    Destination(tmp_path, "run b").require_free(["b.html"])
    assert contents(tmp_path)["b.html"] == "other page"
