"""A thread for each worker, and one queue of work for them all."""

import collections
import contextlib
import queue
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future, InvalidStateError
from typing import Any, Generic, Protocol, TypeAlias, TypeVar

from codetrial.core.errors import CodetrialError, HarnessError, as_ours

_CLOSED = "the workers were stopped"


class Interruptible(Protocol):
    is_interrupted: bool

    def interrupt(self) -> None:
        """Safe from any thread. All that the worker does then fails, until it is closed."""

    def close(self) -> None:
        """Given more work, it starts afresh."""


AnyWorker = TypeVar("AnyWorker", bound=Interruptible)
Result = TypeVar("Result")

Order: TypeAlias = tuple[Future[Any], Callable[[Any], Any]]
"""Some work, with the future that awaits it."""
Outcome: TypeAlias = tuple[Any, CodetrialError | None]
"""A result, or the error in its place."""


class WorkerPool(Generic[AnyWorker]):
    """Each thread takes the oldest order, and has its own worker fulfil it."""

    def __init__(self, workers: Sequence[AnyWorker]) -> None:
        # The orders stand apart from the queue, so that one which is cancelled frees its memory at once.
        self._orders: collections.OrderedDict[Future[Any], Callable[[AnyWorker], Any]] = collections.OrderedDict()
        self._calls: queue.SimpleQueue[bool] = queue.SimpleQueue()
        """True wakes a thread, which then works until no order is left. False ends one."""
        self._closing = False
        self._lock = threading.RLock()  # The garbage collector may cancel a future at any point.
        self._running: dict[Future[Any], AnyWorker] = {}
        self._workers = workers
        self._threads = [threading.Thread(target=self._serve, args=[worker], daemon=True) for worker in workers]
        for thread in self._threads:
            thread.start()

    def close(self) -> None:
        """Work that is not done by now ends in a HarnessError."""
        with self._lock:
            self._closing = True
        for worker in self._workers:
            worker.interrupt()
        self.retire()
        for thread in self._threads:
            if thread is not threading.current_thread():
                thread.join()

    def retire(self) -> None:
        """Let the workers end when their work is done. It waits for nothing, so a finaliser may call it."""
        for _ in self._workers:
            self._calls.put(False)

    def submit(self, work: Callable[[AnyWorker], Result]) -> Future[Result]:
        """The future stays pending while the work runs, so that cancelling it can still stop the program."""
        future: Future[Result] = Future()
        future.add_done_callback(self._stop_if_cancelled)
        with self._lock:
            if self._closing:
                raise HarnessError(_CLOSED)
            self._orders[future] = work
            self._wake_a_thread()
        return future

    def _wake_a_thread(self) -> None:
        """Busy threads take no calls, so those would pile up without end. One for each thread is enough."""
        if self._calls.qsize() < len(self._workers):
            self._calls.put(True)

    def _stop_if_cancelled(self, future: Future[Any]) -> None:
        if future.cancelled():
            with self._lock:  # Or the worker might have gone on to another's work.
                if worker := self._running.get(future):
                    worker.interrupt()
                unstarted = self._orders.pop(future, None)
            if unstarted:
                future.set_running_or_notify_cancel()

    def _settle_in(self, worker: AnyWorker) -> None:
        """In the worker's own thread, before any work."""

    def _serve(self, worker: AnyWorker) -> None:
        with contextlib.closing(worker):
            self._settle_in(worker)
            while self._calls.get():
                while self._fulfil_next(worker):
                    pass

    def _fulfil_next(self, worker: AnyWorker) -> bool:
        """Returns whether there was an order."""
        if orders := self._take(1):
            self._fulfil(worker, *orders[0])
        return bool(orders)

    def _take(self, most: int) -> list[Order]:
        """The oldest orders, but no more than half of a fair share, so that the last ones are spread evenly."""
        taken: list[Order] = []
        with self._lock:
            count = max(1, min(most, len(self._orders) // (2 * len(self._workers))))
            with contextlib.suppress(KeyError):  # There are none, or the garbage collector has just cancelled them.
                while len(taken) < count:
                    taken.append(self._orders.popitem(last=False))
        return taken

    def _put_back(self, orders: Sequence[Order]) -> None:
        """They keep their places at the head of the queue."""
        with self._lock:
            for future, work in reversed(orders):
                if future.cancelled():
                    future.set_running_or_notify_cancel()
                else:
                    self._orders[future] = work
                    with contextlib.suppress(KeyError):  # As in `_take`.
                        self._orders.move_to_end(future, last=False)
                    self._wake_a_thread()

    def _fulfil(self, worker: AnyWorker, future: Future[Any], work: Callable[[AnyWorker], Any]) -> None:
        with self._lock:
            self._running[future] = worker
        outcome = self._attempt(worker, work, future)
        with self._lock:
            del self._running[future]
        if worker.is_interrupted:
            worker.close()
        self._settle(future, outcome)

    def _settle(self, future: Future[Any], outcome: Outcome) -> None:
        result, error = outcome
        if self._closing:  # What an interrupted program came to says nothing about it.
            error = HarnessError(_CLOSED)
        try:
            future.set_exception(error) if error else future.set_result(result)
        except InvalidStateError:
            future.set_running_or_notify_cancel()

    def _attempt(self, worker: AnyWorker, work: Callable[[AnyWorker], Any], future: Future[Any]) -> Outcome:
        return attempt(worker, work, lambda: self._closing or future.cancelled())


def attempt(
    worker: AnyWorker, work: Callable[[AnyWorker], Result], is_stopped: Callable[[], bool]
) -> tuple[Result | None, CodetrialError | None]:
    """The result or the error. A broken box gets one replacement."""
    failure: CodetrialError | None = None
    for _ in range(2):
        if is_stopped():
            break
        try:
            return work(worker), None
        except Exception as error:
            if not isinstance(failure := as_ours(error), HarnessError):
                break
        worker.close()
    return None, failure
