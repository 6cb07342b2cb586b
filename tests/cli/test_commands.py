"""The command line, as a user meets it."""

import contextlib
import csv
import functools
import io
import json
import os
import resource
import shutil
import signal
import sqlite3
import subprocess
import sys
import time

import psutil
import pytest
from support import CODETRIAL, TESTS, codetrial, data, exported, missing_tool, write_rows

from codetrial.records import write_run
from codetrial.tasks.native import TEMPLATE

RIGHT = "def middle(values):\n    return sorted(values)[len(values) // 2]\n"
WEAK = "def middle(values):\n    return values[len(values) // 2]\n"


@pytest.fixture
def run(tmp_path):
    return tmp_path / "my rún"


@pytest.fixture
def arguments(tmp_path, run):
    def judge_arguments(*solutions, tasks=TEMPLATE):
        rows = [each if isinstance(each, dict) else {"task_id": "mine/middle", "solution": each} for each in solutions]
        return ["judge", write_rows(tmp_path / "samples.jsonl", rows), "--tasks", tasks, "--out", run]

    return judge_arguments


def judgements(run):
    with contextlib.closing(sqlite3.connect(f"{(run / 'run.sqlite').as_uri()}?mode=ro", uri=True)) as database:
        return database.execute("SELECT rowid, key, body FROM judgements ORDER BY rowid").fetchall()


def words(text):
    return " ".join(text.split())


def test_judge_show_and_export(arguments, run):
    completion = {"task_id": "MINE/middle", "completion": "    return max(values)"}
    printed = words(
        codetrial(*arguments(RIGHT, WEAK, f"Sure:\n```python\n{RIGHT}```", completion), "--k", "1,2").stdout
    )
    assert "4 samples on 1 of 1 task" in printed
    assert "pass@1 75.0% 50.0% 25.0 points pass@2 100.0% 83.3% 16.7 points accepted 3 2 wrong_answer 1 2" in printed
    rows = exported(run)
    assert [(row["verdict"], row["base_verdict"]) for row in rows] == [
        ("accepted", "accepted"),
        ("wrong_answer", "accepted"),
        ("accepted", "accepted"),
        ("wrong_answer", "wrong_answer"),
    ]
    assert rows[2]["code"] == RIGHT and rows[2]["notes"]
    assert (rows[0]["cyclomatic"], rows[0]["cognitive"], rows[0]["reference_cyclomatic"]) == (1, 0, 1)
    assert "line 2: wrong_answer input middle([0, 1, 0]) (shrunk from case 4, plus) expected 0 actual 1" in words(
        codetrial("show", run).stdout
    )
    assert "2 |     return max(values)" in codetrial("show", run, "mine/middle").stdout
    assert [path.name for path in run.iterdir()] == ["run.sqlite"]


@pytest.mark.slow
@pytest.mark.parametrize("tier", ["namespaces", "landlock"])
def test_the_labelled_cases(make_worker, tier, run):
    make_worker(tier)
    cases = TESTS / "data" / "verdicts.jsonl"
    tasks = data("humanevalplus/v0.1.10/HumanEvalPlus.jsonl.gz")
    codetrial("judge", cases, "--tasks", tasks, "--out", run, "--sandbox", tier)
    pairs = zip(map(json.loads, cases.read_text().splitlines()), exported(run), strict=True)
    assert [(case["name"], row["verdict"]) for case, row in pairs if row["verdict"] not in case["expect"]] == []


@pytest.mark.slow
def test_the_demo_accepts_exactly_the_right_examples(run):
    said = codetrial("demo", "--out", run).stdout
    assert "examples" in said
    assert "CWE-89" in said
    heading, *counts = said.rpartition("\n\n")[2].splitlines()
    assert heading.startswith("Language") and any(line.startswith("python") for line in counts)
    assert "examples with faults" in (run / "report.html").read_text()
    rows = exported(run)
    assert len({row["task_id"] for row in rows}) >= 20
    assert [row["place"] for row in rows if (row["verdict"] == "accepted") != ("/right." in row["place"])] == []


@pytest.mark.slow
def test_verdicts_are_keyed_by_content(arguments, run):
    codetrial(*arguments(RIGHT, RIGHT))
    first = judgements(run)
    assert len(first) == 1
    codetrial(*arguments(WEAK, RIGHT))
    assert [row["verdict"] for row in exported(run)] == ["wrong_answer", "accepted"]
    assert judgements(run)[:-1] == first
    codetrial(*arguments(WEAK, RIGHT), "--time-limit", 2)
    assert len(judgements(run)) == 4
    for total in 6, 8:
        codetrial(*arguments(RIGHT, RIGHT), "--no-cache")
        assert len(judgements(run)) == total


@pytest.mark.slow
def test_a_changed_task_is_judged_again(arguments, run, tmp_path):
    tasks = tmp_path / "tasks.toml"
    codetrial("tasks", "new", tasks)
    codetrial(*arguments(WEAK, tasks=tasks))
    tasks.write_text(tasks.read_text().partition("# Stronger")[0])
    codetrial(*arguments(WEAK, tasks=tasks))
    assert exported(run)[0]["verdict"] == "accepted"


@pytest.mark.slow
def test_a_run_has_one_writer_and_any_number_of_readers(arguments, run):
    codetrial(*arguments(RIGHT))
    with write_run(run):
        assert "another codetrial command is writing to this run" in codetrial(*arguments(WEAK), status=2).stderr
        assert [row["verdict"] for row in exported(run)] == ["accepted"]
    codetrial(*arguments(WEAK))
    assert [row["verdict"] for row in exported(run)] == ["wrong_answer"]


def test_the_complexity_of_a_runs_samples(arguments, run):
    codetrial(*arguments(RIGHT, "I cannot help.", "def middle(v):\n    return v[0] if v else 0"))
    rows = json.loads(codetrial("complexity", run, run, "--json").stdout)
    found = [(row["path"], row["function"], row["cyclomatic"]) for row in rows]
    assert found == [(f"{run}/mine/middle/1.py", "middle", 1), (f"{run}/mine/middle/3.py", "middle", 2)]


@pytest.mark.parametrize(
    ("stop", "flags"), [(signal.SIGKILL, []), (signal.SIGKILL, ["--no-cache"]), (signal.SIGINT, [])]
)
@pytest.mark.slow
def test_a_stopped_run_goes_on(arguments, run, stop, flags):
    command = [*arguments(*(f"import time\ntime.sleep(0.05)\n{RIGHT}# {n}" for n in range(40))), "--jobs", 2, *flags]
    heeds_ctrl_c = functools.partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # A background job ignores it.
    options = {"stderr": subprocess.PIPE, "text": True, "preexec_fn": heeds_ctrl_c}
    with subprocess.Popen([*CODETRIAL, *map(str, command)], **options) as process:
        while process.poll() is None:
            with contextlib.suppress(sqlite3.Error):
                if len(judgements(run)) >= 3:
                    break
            time.sleep(0.01)
        boxes = psutil.Process(process.pid).children(recursive=True)
        process.send_signal(stop)
        assert "Traceback" not in process.stderr.read()
    _, alive = psutil.wait_procs(boxes, timeout=0.1)
    deadline = time.monotonic() + 20
    while alive and time.monotonic() < deadline:
        time.sleep(0.05)
        with contextlib.suppress(psutil.NoSuchProcess):
            alive = [box for box in alive if box.is_running() and box.status() != psutil.STATUS_ZOMBIE]
    assert alive == []
    before = judgements(run)
    assert 3 <= len(before) < 40
    assert "unfinished" in codetrial("show", run).stdout
    assert f"Judging: {40 - len(before)} of {40 - len(before)}" in codetrial(*command).stderr
    assert judgements(run)[: len(before)] == before
    assert [row["verdict"] for row in exported(run)] == ["accepted"] * 40


@pytest.mark.slow
def test_a_full_disk_loses_no_finished_work(arguments, run):
    # Quick samples would share their commits, and never fill so small a disk.
    command = arguments(*(f"{RIGHT}\n__import__('time').sleep(0.13)  # {n}" for n in range(60)))

    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (250_000, resource.RLIM_INFINITY))

    assert "the disk is full" in codetrial(*command, status=1, preexec_fn=small_disk).stderr
    before = judgements(run)
    assert 0 < len(before) < 60
    codetrial(*command)
    assert judgements(run)[: len(before)] == before and len(judgements(run)) == 60
    assert "No space left" in codetrial("export", run, "--out", "/dev/full", status=1).stderr


@pytest.mark.slow
def test_bad_input_is_refused_and_leaves_the_run_as_it_was(arguments, run, tmp_path):
    codetrial(*arguments(RIGHT))
    stranger = {"task_id": "other/1", "solution": ""}
    assert "samples.jsonl, line 2: " in codetrial(*arguments(WEAK, stranger), status=2).stderr
    assert "pass@2 needs 2 samples" in codetrial(*arguments(WEAK), "--k", 2, status=2).stderr
    assert "no task set of that name" in codetrial(*arguments(WEAK, tasks="nothing"), status=2).stderr
    assert "no such file" in codetrial("judge", tmp_path / "none", "--tasks", "demo", "--out", run, status=2).stderr
    assert [row["verdict"] for row in exported(run)] == ["accepted"]
    assert "Skipped 1 sample with an unknown" in codetrial(*arguments(WEAK, stranger), "--skip-unknown").stdout


def test_a_failing_reference_withholds_its_task(arguments, run, tmp_path):
    text = TEMPLATE.read_text()
    broken = text.partition("\n")[2].replace("mine/middle", "mine/broken").replace("sorted(values)", "sorted(value)")
    (tmp_path / "tasks.toml").write_text(text + broken)
    samples = RIGHT, {"task_id": "mine/broken", "solution": RIGHT}
    printed = words(codetrial(*arguments(*samples, tasks=tmp_path / "tasks.toml")).stdout)
    assert "1 sample on 1 of 2 tasks" in printed and "pass@1 100.0%" in printed
    assert "mine/broken: the reference gets runtime_error" in printed
    assert exported(run)[1]["verdict"] is None


def test_a_harness_error_is_no_verdict(arguments, run):
    kills_its_fork_server = "import os\nos.kill(os.getppid(), 9)\nos._exit(0)"
    printed = words(codetrial(*arguments(RIGHT, kills_its_fork_server), "--sandbox", "none", status=1).stdout)
    assert "pass@1 100.0%" in printed and "Harness errors, which are not in the scores: 1" in printed
    assert [(row["verdict"], bool(row["harness_error"])) for row in exported(run)] == [
        ("accepted", False),
        (None, True),
    ]


@pytest.mark.slow
def test_another_interpreter_brings_its_packages_and_is_recorded(arguments, run):
    command = arguments("import numpy, psutil\ndef middle(values):\n    return numpy.median(values)")
    assert "psutil: 1 sample" in codetrial(*command).stdout
    assert exported(run)[0]["error_class"] == "missing_package"
    assert sys.executable in codetrial(*command, "--python", sys.executable).stdout
    assert exported(run)[0]["verdict"] == "accepted"


def test_foreign_text_stays_text(arguments, run):
    codetrial(*arguments("def middle(values): raise ValueError('\\x1b]0;title\\x07')", "@staticmethod\n" + WEAK))
    assert "ValueError: \\x1b]0;title\\x07" in codetrial("show", run).stdout
    rows = list(csv.DictReader(io.StringIO(codetrial("export", run, "--format", "csv").stdout)))
    assert (rows[1]["code"][:3], rows[1]["counterexample_shrunk_from"]) == ("'@s", "middle([9, 1, 2])")


def test_a_damaged_or_newer_run_is_named_so(arguments, run):
    codetrial(*arguments(RIGHT))
    with contextlib.closing(sqlite3.connect(run / "run.sqlite")) as database:
        database.execute("PRAGMA user_version = 99")
    assert "upgrade codetrial" in codetrial("show", run, status=2).stderr
    (run / "run.sqlite").write_bytes(b"junk" * 999)
    assert "damaged" in codetrial("show", run, status=2).stderr


@pytest.mark.slow
def test_without_bubblewrap_the_next_tier_is_taken(make_worker, arguments):
    make_worker("landlock")
    bare = {**os.environ, "PATH": ""}
    assert "Sandbox: landlock" in codetrial(*arguments(RIGHT), env=bare).stdout
    assert "namespaces no bubblewrap is not installed" in words(codetrial("doctor", env=bare).stdout)


@pytest.mark.parametrize("tier", ["namespaces", "landlock"])
def test_it_works_for_a_user_who_is_not_root(make_worker, arguments, tier):
    make_worker(tier)
    if not shutil.which("unshare"):
        missing_tool("unshare is not installed")
    # Root becomes an ordinary user with no capabilities, who can still read this checkout.
    prefix = ["unshare", "--map-user=1000", "--map-group=1000"] if os.geteuid() == 0 else []
    command = [*prefix, *CODETRIAL, *map(str, arguments(RIGHT)), "--sandbox", tier]
    assert "pass@1 100.0%" in words(subprocess.run(command, capture_output=True, text=True, check=True).stdout)


def test_tasks_are_listed_and_shown():
    assert "humaneval+mini" in codetrial("tasks", "list").stdout
    assert "mine/middle middle easy - 3 2" in words(codetrial("tasks", "list", TEMPLATE).stdout)
    assert "Plus cases (2) middle([9, 1, 2])" in words(codetrial("tasks", "show", TEMPLATE, "mine/middle").stdout)
