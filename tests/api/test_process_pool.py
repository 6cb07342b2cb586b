"""Workers in processes of their own give what workers in threads do, whatever becomes of a process."""

import concurrent.futures
import functools
import logging
import os
import signal
import threading
import time

import psutil
import pytest
from support import case, codetrial, eventually, exported, task, write_rows

from codetrial import Court, HarnessError, Limits, Options
from codetrial.api.payloads import Packer, Unpacker
from codetrial.api.process_pool import ProcessPool
from codetrial.api.runtime import MANY_SAMPLES
from codetrial.core.errors import StorageError
from codetrial.execution import LocalPool
from codetrial.tasks import TaskSet, case_store
from codetrial.tasks.native import TEMPLATE

TWICE = {"signature": "twice(n: int) -> int", "base": ["twice(2) == 4", "twice(5) == 10"]}


@pytest.fixture
def pool(worker):
    with ProcessPool(worker.config, 2, max_tasks=3) as opened:
        yield opened


def test_quick_jobs_keep_their_order_and_the_first_failure_is_raised(worker):
    with LocalPool(worker.config, 2) as threads:
        assert list(threads.map_in_order(lambda _, number: -number, range(700))) == [(n, -n) for n in range(700)]
        with pytest.raises(HarnessError, match="ZeroDivisionError"):
            list(threads.map_in_order(lambda _, number: 1 // (number - 70), range(700)))


@pytest.mark.slow
def test_quick_jobs_travel_together_and_one_that_fails_costs_no_other(pool):
    unpicklable = threading.Lock()
    jobs = [*range(400), unpicklable, *range(400, 2000)]
    batches = list(pool.map_batches(lambda _, number: 1 // (number - 70), jobs))
    outcomes = dict(each for batch in batches for each in batch)
    assert sum(map(len, batches)) == len(jobs) > 4 * len(batches)
    assert "ZeroDivisionError" in str(outcomes.pop(70))
    assert "pickle" in str(outcomes.pop(unpicklable))
    assert outcomes == {number: 1 // (number - 70) for number in range(2000) if number != 70}


def test_results_that_came_with_a_fatal_error_are_kept(worker):
    def work(_, number):
        if number == 1:
            raise StorageError("the disk is full")
        return number

    def jobs():
        yield from range(3)
        threads.call(lambda _: None)  # All three are then done before any is reported.

    kept = []
    with LocalPool(worker.config, 1) as threads, pytest.raises(StorageError):
        threads.max_in_flight = lambda: 10
        kept.extend(threads.map(work, jobs()))
    assert kept == [(0, 0), (2, 2)]


def test_results_do_not_wait_for_jobs_that_are_slow_to_make(worker):
    drawn = []

    def jobs():
        for number in range(100):
            drawn.append(number)
            time.sleep(0.1)
            yield number

    with LocalPool(worker.config, 1) as threads:
        threads.max_in_flight = lambda: 100
        assert next(threads.map(lambda _, number: number, jobs())) == (0, 0)
    assert len(drawn) < 50


def test_a_batch_ends_once_its_new_tasks_pass_the_bound(worker):
    tasks = [next(iter(TaskSet.of(task(case("x" * 10_000 + str(number)))))) for number in range(6)]
    packer, unpacker = Packer(), Unpacker(worker.config)
    first = packer.pack_some(tasks, held=(), max_bytes=15_000)
    second = packer.pack_some(tasks, held=first.parts, max_bytes=15_000)
    assert (first.works, second.works) == (2, 4)
    for number, part in second.parts.items():
        unpacker.keep(number, part)
    assert [each.digest for each in unpacker.unpack_all(second.work, 4)] == [each.digest for each in tasks[:4]]


def submit_with_one_that_waits(pool, log, release):
    """Each of 600 works adds its number to the log. Number 100, which is in a batch, then waits for a file."""

    def work(number, _):
        with log.open("a") as file:
            print(number, file=file)
        while number == 100 and not release.exists():
            time.sleep(0.01)
        return number

    futures = [pool.submit(functools.partial(work, number)) for number in range(600)]
    return futures.pop(100), futures


@pytest.mark.slow
def test_work_that_hangs_holds_up_no_other_of_its_batch_and_nothing_is_done_twice(pool, tmp_path):
    waiting, others = submit_with_one_that_waits(pool, tmp_path / "log", tmp_path / "release")
    assert [future.result(60) for future in others] == [number for number in range(600) if number != 100]
    assert not waiting.done()
    (tmp_path / "release").touch()
    assert waiting.result(60) == 100
    assert sorted(map(int, (tmp_path / "log").read_text().split())) == list(range(600))


@pytest.mark.slow
def test_cancelling_work_in_a_batch_harms_no_other(pool, tmp_path):
    log = tmp_path / "log"
    waiting, others = submit_with_one_that_waits(pool, log, tmp_path / "never")
    eventually(lambda: log.exists() and "100" in log.read_text().split())
    cancelled = [future for future in [waiting, *others[100::2]] if future.cancel()]
    assert not concurrent.futures.wait([waiting, *others], 60).not_done
    assert all(future.exception() is None for future in others if future not in cancelled)
    numbers = log.read_text().split()
    assert len(numbers) == len(set(numbers))


@pytest.mark.slow
def test_closing_a_pool_settles_the_work_of_its_batches(pool):
    futures = [pool.submit(lambda _: time.sleep(0.005)) for _ in range(5000)]
    futures[200].result(60)
    pool.close()
    assert all(future.done() for future in futures)
    assert "the workers were stopped" in str(futures[-1].exception())


@pytest.mark.slow
def test_a_process_that_dies_is_replaced_and_only_its_killer_fails(pool, tmp_path):
    def work(_, number):
        if number == 200:
            (tmp_path / str(os.getpid())).touch()
            os._exit(1)
        return number, os.getpid()

    outcomes = dict(pool.map(work, range(1000)))
    assert "a worker ended" in str(outcomes.pop(200))
    assert len(list(tmp_path.iterdir())) <= 3  # Once in a batch, and twice alone.
    assert all(number == got and process != os.getpid() for number, (got, process) in outcomes.items())
    assert len(outcomes) == 999


@pytest.mark.slow
def test_more_tasks_than_a_process_keeps_arrive_whole_with_their_cases_on_disk(pool, monkeypatch):
    monkeypatch.setattr(case_store, "MAX_BYTES_IN_MEMORY", 0)
    tasks = [next(iter(TaskSet.of(task(case("x" * 200 + str(number)))))) for number in range(7)]

    def work(_, given):
        return type(given.oracle.cases[0]), given.oracle.cases[0].arguments, given.digest

    for given, seen in pool.map(work, tasks * 5):
        assert seen == (case_store.StoredCase, given.oracle.cases[0].arguments, given.digest)


@pytest.mark.slow
def test_a_warning_in_a_process_reaches_the_hosts_log(pool, caplog):
    pool.call(lambda _: logging.getLogger("codetrial.anywhere").warning("installing %s", "pandas"))
    assert caplog.messages == ["installing pandas"]


@pytest.mark.slow
def test_a_court_of_processes_cancels_survives_a_kill_and_leaves_nothing():
    right, sleeps = "def twice(n): return n + n", "import time\ndef twice(n): time.sleep(600)"
    before = set(psutil.Process().children())
    with Court(options=Options(jobs=2, limits=Limits(case_seconds=600))) as court:
        assert [each.verdict for each in court.judge_all([(TWICE, right), (TWICE, "def twice(n): return 4")])] == [
            "accepted",
            "wrong_answer",
        ]
        sleeping = [court.submit(TWICE, sleeps) for _ in range(2)]
        assert all(future.cancel() for future in sleeping)
        assert court.judge(TWICE, right).is_faultless
        for process in set(psutil.Process().children()) - before:
            process.send_signal(signal.SIGKILL)
        assert all(each.is_faultless for each in court.judge_all([(TWICE, right)] * 4))
        waiting = court.submit(TWICE, sleeps)
        ours = set(psutil.Process().children()) - before
        ours |= {child for process in ours for child in process.children(recursive=True)}
    assert isinstance(waiting.exception(0), HarnessError)
    eventually(functools.partial(have_ended, ours))


def have_ended(processes):
    return not psutil.wait_procs(processes, timeout=0.1)[1] or all(
        each.status() == "zombie" for each in psutil.process_iter() if each in processes
    )


@pytest.mark.slow
def test_a_large_job_gets_the_same_run_from_processes_as_from_one_thread(tmp_path):
    bodies = "sorted(values)[len(values) // 2]", "values[0]", "1 / 0", "("
    samples = [
        {
            "task_id": "mine/middle",
            "reply": f"```python\ndef middle(values):\n    n = {n}\n    return {bodies[n % 4]}\n```",
        }
        for n in range(MANY_SAMPLES)
    ]
    runs = []
    for jobs in 1, 2:
        out = tmp_path / f"run{jobs}"
        codetrial("judge", write_rows(tmp_path / "s.jsonl", samples), "--tasks", TEMPLATE, "--out", out, "--jobs", jobs)
        runs.append([(row["place"], row["code"], row["verdict"], row["counterexample"]) for row in exported(out)])
    assert runs[0] == runs[1]
    assert {verdict for _, _, verdict, _ in runs[1]} >= {"accepted", "wrong_answer", "runtime_error"}
