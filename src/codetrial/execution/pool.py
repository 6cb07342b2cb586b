"""Warm workers on all cores."""

import collections
import contextlib
import functools
import itertools
import logging
import os
import queue
import resource
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from pathlib import Path
from typing import Self, TypeVar

from codetrial.core.errors import HarnessError
from codetrial.execution.config import RuntimeConfig
from codetrial.execution.worker import Worker
from codetrial.execution.worker_pool import WorkerPool

Job = TypeVar("Job")
Result = TypeVar("Result")

_DESCRIPTORS_PER_WORKER = 64
"""A worker that has met every language holds about 45 files open, in the links to its boxes."""
_SPARE_DESCRIPTORS = 64
"""For the run's file, the cache and Python's own imports."""
_HOST_DESCRIPTORS = 2048
"""Asked for besides, though not needed: for requests to a model, and the files of a program that uses the library."""
_QUEUED_PER_WORKER = 2
_DRAWING_SECONDS = 0.25
"""Jobs can be slow to make, as when they are scanned. Results wait no longer than this for more to be drawn."""
_JOBS_PER_CHUNK = 128
_CHUNKS_PER_WORKER = 2


class Pool(ABC):
    """Threads, processes or a cluster. Work that may leave this process must pickle, and act only by its result."""

    config: RuntimeConfig
    jobs: int

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @abstractmethod
    def submit(self, work: Callable[[Worker], Result]) -> Future[Result]: ...

    @abstractmethod
    def close(self) -> None: ...

    def max_in_flight(self) -> int:
        """How many jobs must be in hand for no worker to wait."""
        return _QUEUED_PER_WORKER * self.jobs

    def map(
        self, work: Callable[[Worker, Job], Result], jobs: Iterable[Job]
    ) -> Iterator[tuple[Job, Result | HarnessError]]:
        """Results as they come. At most `max_in_flight` jobs are drawn ahead, so memory stays flat."""
        return itertools.chain.from_iterable(self.map_batches(work, jobs))

    def map_batches(
        self, work: Callable[[Worker, Job], Result], jobs: Iterable[Job]
    ) -> Iterator[list[tuple[Job, Result | HarnessError]]]:
        """As `map`, with the results that came together in one list."""
        done: queue.SimpleQueue[Future[Result]] = queue.SimpleQueue()
        running: dict[Future[Result], Job] = {}
        fresh = iter(jobs)
        while True:
            report_at = time.monotonic() + _DRAWING_SECONDS
            for job in itertools.islice(fresh, max(0, self.max_in_flight() - len(running))):
                future = self.submit(functools.partial(_do_job, work, job))
                running[future] = job
                future.add_done_callback(done.put)
                if time.monotonic() > report_at and not done.empty():
                    break
            if not running:
                return
            finished = [done.get()]
            finished += [done.get() for _ in range(done.qsize())]
            yield from _outcomes({future: running.pop(future) for future in finished})

    def map_in_order(self, work: Callable[[Worker, Job], Result], jobs: Iterable[Job]) -> Iterator[tuple[Job, Result]]:
        """For work that is too quick to be worth a future each, so it goes in chunks. Raises a job's HarnessError."""
        running: collections.deque[tuple[list[Job], Future[list[Result]]]] = collections.deque()
        fresh = iter(jobs)
        while True:
            while len(running) < _CHUNKS_PER_WORKER * self.jobs:
                if not (chunk := list(itertools.islice(fresh, _JOBS_PER_CHUNK))):
                    break
                running.append((chunk, self.submit(functools.partial(_do_chunk, work, chunk))))
            if not running:
                return
            chunk, future = running.popleft()
            yield from zip(chunk, future.result(), strict=True)

    def call(self, work: Callable[[Worker], Result]) -> Result:
        return self.submit(work).result()


def _do_job(work: Callable[[Worker, Job], Result], job: Job, worker: Worker) -> Result:
    return work(worker, job)


def _do_chunk(work: Callable[[Worker, Job], Result], jobs: list[Job], worker: Worker) -> list[Result]:
    return [work(worker, job) for job in jobs]


def _outcomes(finished: dict[Future[Result], Job]) -> Iterator[list[tuple[Job, Result | HarnessError]]]:
    """Any other error than a HarnessError ends the whole work. It is raised last, so that no result is lost."""
    outcomes: list[tuple[Job, Result | HarnessError]] = []
    fatal = None
    for future, job in finished.items():
        if not (error := future.exception()):
            outcomes.append((job, future.result()))
        elif isinstance(error, HarnessError):
            outcomes.append((job, error))
        else:
            fatal = fatal or error
    yield outcomes
    if fatal:
        raise fatal


class LocalPool(WorkerPool[Worker], Pool):
    """Workers in threads. They start at once, but their host's share of the work takes turns at one interpreter."""

    def __init__(self, config: RuntimeConfig, jobs: int | None = None) -> None:
        self.config = config
        self.jobs = workers_that_fit(jobs or available_cores())
        workers = [Worker(config) for _ in range(self.jobs)]
        self._cores = dict(zip(workers, cores_for(self.jobs), strict=True))
        super().__init__(workers)

    def _settle_in(self, worker: Worker) -> None:
        settle_on(worker, self._cores[worker])


def settle_on(worker: Worker, core: int | None) -> None:
    """Keeps the calling thread to the core, and opens the worker's first box."""
    if core is not None:
        with contextlib.suppress(OSError):
            os.sched_setaffinity(0, [core])
    with contextlib.suppress(HarnessError):  # The first job will meet it again, and report it.
        worker.box("program")


def available_cores() -> int:
    cores = len(_own_cores()) or os.cpu_count() or 1
    with contextlib.suppress(OSError, ValueError):  # A container sees every core, and may use only its quota.
        quota, period = map(int, Path("/sys/fs/cgroup/cpu.max").read_text().split())
        cores = min(cores, -(-quota // period))
    return cores


def _own_cores() -> list[int]:
    return sorted(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else []


def cores_for(jobs: int) -> list[int] | list[None]:
    """A worker's thread, fork server and guest take turns, and handing over on one core is much the cheaper.

    So each worker keeps to a core, but only if all cores are taken: two small pools must not pick the same.
    """
    cores = _own_cores()
    return cores if len(cores) == jobs else [None] * jobs


def workers_that_fit(wanted: int) -> int:
    """Raises the limit on open files for so many workers. Where it cannot rise that far, fewer do the work."""
    needed = _SPARE_DESCRIPTORS + _DESCRIPTORS_PER_WORKER * wanted
    limit = allow_descriptors(needed + _HOST_DESCRIPTORS)
    fitting = min(wanted, max(1, (limit - _SPARE_DESCRIPTORS) // _DESCRIPTORS_PER_WORKER))
    if fitting < wanted:
        logging.getLogger(__name__).warning(
            "only %d of %d workers fit the limit of %d open files; `ulimit -n %d` makes room for all",
            fitting,
            wanted,
            limit,
            needed,
        )
    return fitting


def allow_descriptors(count: int) -> int:
    """Raises the limit on open files towards `count`, and returns how many of those may now be open."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    allowed = count if hard == resource.RLIM_INFINITY else min(count, hard)
    if soft != resource.RLIM_INFINITY and soft < allowed:
        resource.setrlimit(resource.RLIMIT_NOFILE, (allowed, hard))
    return allowed
