"""Files that earlier versions wrote. Every later version must open them, and read the same in them."""

import json
import shutil

import pytest
from support import TESTS
from typer.testing import CliRunner

from codetrial.cli import app
from codetrial.core.task import Oracle
from codetrial.records.database import FORMAT_VERSION
from codetrial.tasks import load_tasks, native

FROZEN = TESTS / "frozen"
RUNS, TASK_FILES = sorted(FROZEN.glob("runs-*/*")), sorted(FROZEN.glob("tasks-*/*"))
SHOWN = {
    "judged": ("frozen/middle", "middle([0, 1, 0])"),
    "solved": ("frozen/middle", "repair 1: accepted"),
    "suites": ("calc", "test_negative: failed (wrong value)"),
    "kinds": ("frozen/split", "wrong_answer"),
    "lines": ("calc", "calc"),
}


def name(path):
    return str(path.relative_to(FROZEN))


def codetrial(*arguments):
    done = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.output


def rows(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def exported(run, folder):
    codetrial("export", run, "--out", folder / "export.jsonl")
    return rows(folder / "export.jsonl")


def without_new_fields(new, old):
    if isinstance(old, dict) and isinstance(new, dict):
        return {key: without_new_fields(new[key], old[key]) for key in new if key in old}
    if isinstance(old, list) and isinstance(new, list) and len(new) == len(old):
        return list(map(without_new_fields, new, old))
    return new


def test_the_present_formats_are_frozen():
    assert {run.name for run in RUNS if run.parent.name == f"runs-{FORMAT_VERSION}"} == set(SHOWN)
    assert any(native.FORMAT in path.read_text() for path in TASK_FILES)


@pytest.mark.parametrize("run", RUNS, ids=name)
def test_a_run_is_shown_and_exported(run, tmp_path):
    stored, old = (run / "run.sqlite").read_bytes(), rows(run / "export.jsonl")
    topic, evidence = SHOWN[run.name]
    assert topic in codetrial("show", run)
    assert evidence in codetrial("show", run, topic)
    assert without_new_fields(exported(run, tmp_path), old) == old
    assert (run / "run.sqlite").read_bytes() == stored


@pytest.mark.slow
@pytest.mark.parametrize("run", RUNS, ids=name)
def test_a_run_is_reported(run, tmp_path):
    codetrial("report", run, "--out", tmp_path / "report.html")
    assert SHOWN[run.name][0] in (tmp_path / "report.html").read_text()


@pytest.mark.parametrize("path", TASK_FILES, ids=name)
def test_a_task_file_opens(path):
    assert list(load_tasks(path)) == list(load_tasks(FROZEN / "sources" / f"{path.stem}.toml"))
    task, case = {"tasks": ("frozen/middle", "middle([1, 2, 9]) == 2"), "kinds": ("frozen/sum", "add_up(3)")}[path.stem]
    assert case in codetrial("tasks", "show", path, task)


def test_each_kind_of_task_is_frozen():
    def kinds_below(kind):
        return {kind}.union(*map(kinds_below, kind.__subclasses__()))

    frozen = {kind for path in TASK_FILES for task in load_tasks(path) for kind in type(task.oracle).__mro__}
    assert kinds_below(Oracle) <= frozen


def test_a_run_of_suites_keeps_its_figures_for_each_line(tmp_path):
    codetrial("export", FROZEN / "runs-1" / "lines", "--format", "cobertura", "--out", tmp_path / "coverage.xml")
    assert '<line number="2" hits="1"' in (tmp_path / "coverage.xml").read_text()


@pytest.mark.slow
@pytest.mark.parametrize("path", sorted(FROZEN.glob("tasks-*/*.toml")), ids=name)
def test_a_task_file_gives_the_same_verdicts_and_an_old_run_takes_them(path, tmp_path):
    judged, samples = {"tasks": ("judged", "samples.jsonl"), "kinds": ("kinds", "kinds-samples.jsonl")}[path.stem]
    run = shutil.copytree(FROZEN / "runs-1" / judged, tmp_path / "run")
    codetrial("judge", FROZEN / "sources" / samples, "--tasks", path, "--out", run, "--no-cache")
    old, new = rows(run / "export.jsonl"), exported(run, tmp_path)
    for field in "task_id", "verdict", "base_verdict", "secure":
        assert [row[field] for row in new] == [row[field] for row in old]


@pytest.mark.parametrize("name", ["tasks.toml", "tasks.jsonl"])
def test_a_task_set_keeps_the_digest_that_old_runs_have(name):
    """Else `gate --against` would take an old run of the same tasks for a run of others."""
    assert load_tasks(FROZEN / "tasks-1" / name).digest == "448f4d5076a8a852f844b68636ec4a83"
