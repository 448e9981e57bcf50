"""Runs that were stored in format 2 open whole, and go on from where they were cut short."""

import shutil

import pytest

from playing import FIXTURES, Play, sadd, sadd_json
from sadd.runs.session import Session
from stage.cast import Cast


@pytest.fixture
def stored(tmp_path, monkeypatch):
    def unpack(name):
        shutil.unpack_archive(FIXTURES / "format-2/runs.tar.xz", tmp_path / "runs")
        monkeypatch.chdir(tmp_path / "runs" / name)
        return tmp_path / "runs" / name

    return unpack


@pytest.mark.parametrize("name", ["steps", "pir2", "review"])
def test_an_unfinished_run_goes_on_without_planning_or_building_again(stored, name):
    stored(f"{name}-unfinished")
    assert sadd("resume", "--json").returncode == 0
    run = Play(Session.open(), Cast()).go()
    assert run.status == "passed" and {"step-planner", "planner", "implementer"}.isdisjoint(run.roles)


@pytest.mark.parametrize("name", ["steps", "pir2", "review"])
def test_a_finished_run_keeps_its_receipt_and_its_undo(stored, name):
    root = stored(f"{name}-finished")
    assert sadd_json("report")["status"] == "passed" and "unittest" in sadd("report").stdout
    assert sadd("undo", "--yes").returncode == (2 if name == "review" else 0) and not (root / "step1.py").exists()
    assert (root / "README.md").read_text().endswith("My uncommitted line.\n")
