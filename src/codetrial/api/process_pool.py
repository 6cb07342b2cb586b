"""Workers in processes of their own, so that the host's share of their work waits for no common interpreter lock.

To send work to a process and wake up for its result costs the pool more than all else that it does for a sample. So
while many orders wait, a worker takes a batch of them. Its process reports after `_REPORT_SECONDS` at the latest: with
the results that it has, and whether it is in the middle of one more. The orders that it has not begun go back into the
queue. Thus a program that hangs holds up no other for long, and can be cancelled without harm to another.
"""

import concurrent.futures
import contextlib
import functools
import time
import weakref
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, NamedTuple

from codetrial.api.payloads import Packer, RecentParts, Unpacker
from codetrial.api.subprocess_worker import SubprocessHandler, SubprocessWorker
from codetrial.core.errors import HarnessError
from codetrial.core.limits import MIB
from codetrial.execution import Pool, RuntimeConfig, Worker, WorkerPool
from codetrial.execution.pool import cores_for, settle_on, workers_that_fit
from codetrial.execution.worker_pool import Order, Outcome, attempt

_MAX_PACKED_BYTES = 128 * MIB
_MAX_BYTES_PER_PROCESS = 32 * MIB
_REPORT_SECONDS = 0.25
_BATCH_SECONDS = 0.2
"""What a batch is meant to take. It is below `_REPORT_SECONDS`, so that most are finished when the report is due."""
_LARGEST_BATCH = 128
_MAX_BATCH_BYTES = 2 * MIB
"""Large tasks go nearly alone, since what is handed back was sent for nothing."""

_Work = Callable[[Worker], object]


class _Batch(NamedTuple):
    works: bytes
    size: int
    new_parts: dict[int, bytes]
    dropped_parts: list[int]


class _Report(NamedTuple):
    outcomes: list[Outcome]
    """Of the works that have finished, in order."""
    is_busy: bool = False
    """Whether the next work has begun. A request of None then waits for its outcome."""


class _WorkerHandler(SubprocessHandler):
    """The side of a worker that is in its own process. Expected values come this far, and never into its boxes."""

    def __init__(self, config: RuntimeConfig, core: int | None) -> None:
        self._worker = Worker(config)
        self._unpacker = Unpacker(config)
        self._is_stopped = False
        self._thread = ThreadPoolExecutor(1)
        self._unfinished: list[Future[Outcome]] = []
        settle_on(self._worker, core)

    def handle(self, request: _Batch | None) -> _Report:
        if request is None:
            return _Report([self._unfinished.pop().result()])
        for number in request.dropped_parts:
            self._unpacker.drop(number)
        for number, part in request.new_parts.items():
            self._unpacker.keep(number, part)
        works = self._unpacker.unpack_all(request.works, request.size)
        return _Report([self._attempt(works[0])]) if len(works) == 1 else self._begin(works)

    def interrupt(self) -> None:
        self._is_stopped = True
        self._worker.interrupt()

    def close(self) -> None:
        self._thread.shutdown(cancel_futures=True)
        self._worker.close()

    def _begin(self, works: list[_Work]) -> _Report:
        """Another thread does the works, so that this one can report in time."""
        futures = [self._thread.submit(self._attempt, work) for work in works]
        concurrent.futures.wait(futures[-1:], _REPORT_SECONDS)
        # From the end, so that those which have begun are the first ones. The very first stays, to ensure progress.
        while len(futures) > 1 and futures[-1].cancel():
            futures.pop()
        if not futures[-1].done():
            self._unfinished.append(futures.pop())
        return _Report([future.result() for future in futures], bool(self._unfinished))

    def _attempt(self, work: _Work) -> Outcome:
        return attempt(self._worker, work, lambda: self._is_stopped)


class _WorkerProcess(SubprocessWorker):
    """The side of a worker that is in the pool's process. It knows which tasks the other side holds.

    Its methods raise only if the process failed, or the work could not be sent. An error of the work is in its outcome.
    """

    def __init__(self, config: RuntimeConfig, core: int | None, packer: Packer, max_tasks: int) -> None:
        super().__init__(functools.partial(_WorkerHandler, config, core))
        self.batch_size = 1
        self.is_busy = False
        self._packer = packer
        self._max_tasks = max_tasks
        self._held = RecentParts(max_tasks, _MAX_BYTES_PER_PROCESS)

    def run(self, work: _Work) -> Outcome:
        """A process that is busy has begun this work in a batch, so then it is only waited for."""
        report = self._ask(None) if self.is_busy else self.begin([work])
        return report.outcomes[0]

    def begin(self, works: list[_Work]) -> _Report:
        payload = self._packer.pack_some(works, self._held, _MAX_BATCH_BYTES)
        new = {number: part for number, part in payload.parts.items() if number not in self._held}
        dropped = self._held.use({number: len(part) for number, part in payload.parts.items()})
        started = time.perf_counter()
        report = self._ask(_Batch(payload.work, payload.works, new, dropped))
        fitting = int(len(report.outcomes) * _BATCH_SECONDS / (time.perf_counter() - started))
        # A few quick works say little about the next ones, so a batch grows only by doubling.
        self.batch_size = max(1, min(fitting, 2 * payload.works, _LARGEST_BATCH))
        return report

    def close(self) -> None:
        super().close()
        self.batch_size, self.is_busy = 1, False
        self._held = RecentParts(self._max_tasks, _MAX_BYTES_PER_PROCESS)

    def _ask(self, request: _Batch | None) -> _Report:
        report: _Report = self.request(request)
        self.is_busy = report.is_busy
        return report


class ProcessPool(WorkerPool[Any], Pool):
    """A thread here feeds each process. One that dies is replaced, and its work is done again."""

    def __init__(self, config: RuntimeConfig, jobs: int, max_tasks: int) -> None:
        self.config = config
        self.jobs = workers_that_fit(jobs)
        self._suspects: weakref.WeakSet[Future[Any]] = weakref.WeakSet()
        """The orders of batches that failed. Each goes alone, to show whose failure it was."""
        packer = Packer(RecentParts(max_tasks, _MAX_PACKED_BYTES), shares_files=True)
        super().__init__([_WorkerProcess(config, core, packer, max_tasks) for core in cores_for(self.jobs)])

    def max_in_flight(self) -> int:
        """Batches are made only of orders that wait."""
        return super().max_in_flight() * _LARGEST_BATCH

    def _settle_in(self, worker: _WorkerProcess) -> None:
        with contextlib.suppress(HarnessError, OSError):  # The first job will meet it again, and report it.
            worker.start()

    def _fulfil_next(self, worker: _WorkerProcess) -> bool:
        orders = self._take(1 if self._closing else worker.batch_size)
        if self._suspects and any(future in self._suspects for future, _ in orders):
            self._put_back(orders[1:])
            del orders[1:]
        alone = self._begin_together(worker, orders) if len(orders) > 1 else orders
        for future, work in alone:
            self._fulfil(worker, future, work)
        if worker.is_busy:  # Its order was cancelled before we came to wait for it.
            worker.close()
        return bool(orders)

    def _begin_together(self, worker: _WorkerProcess, orders: Sequence[Order]) -> Sequence[Order]:
        """Settles the orders that are done in time. Returns the one that is left to the worker, if any.

        That is the order which it has begun, or after a failure the first, which it tries again alone.
        """
        try:
            report = worker.begin([work for _, work in orders])
        except Exception:
            self._suspects.update(future for future, _ in orders)
            self._put_back(orders[1:])
            worker.close()
            return orders[:1]
        done = len(report.outcomes)
        begun = done + report.is_busy
        self._put_back(orders[begun:])
        for (future, _), outcome in zip(orders, report.outcomes, strict=False):
            self._settle(future, outcome)
        return orders[done:begun]

    def _attempt(self, worker: _WorkerProcess, work: Callable[[Worker], Any], future: Future[Any]) -> Outcome:
        outcome, failure = super()._attempt(worker, lambda process: process.run(work), future)
        return outcome or (None, failure)
