"""Finds the assertions that hold after a test's last call, and tries them again: elsewhere, and on mutants."""

from __future__ import annotations

import contextlib
import functools
import importlib
import itertools
import json
import marshal
import os
import random
from collections.abc import Callable, Iterator
from types import ModuleType, SimpleNamespace
from typing import Any

from codetrial.execution.pytest_runner.driver.splicer import Splicer

from . import distances, work
from .module_state import ModuleState
from .notation import compiled, hole, reference
from .runner import ACCIDENT, INTENDED, MISUSE, CallRunner, CallSequenceRun, OutOfTime, Unrecordable
from .views import Approximately, calls_received, message_of, of_type, views

ENDING = -1
"""In place of a check's number: the calls themselves did not end as they had."""

_LIMIT_FACTOR = 100
_MAX_CHECKS, _MAX_VIEWS = 14, 30
_DRAWS, _DRAWING_WORK = 100, 0.05
"""For a test that uses chance."""
_PYTEST = SimpleNamespace(approx=Approximately)


class PythonAssertionFinder:
    def __init__(self, runner: CallRunner, splicer: Splicer, module: ModuleType, scratch: str, lines: int) -> None:
        self._runner = runner
        self._splicer = splicer
        self._module = module
        self._scratch = scratch
        self._lines = lines
        self._swap_for = functools.lru_cache(None)(self._compile)

    def observer(self) -> Callable[[bytes], object]:
        distances.known[:] = b"\1" * len(distances.known)
        return self._observe

    def verifier(self, alone: bool = False) -> Callable[[dict[str, Any]], object]:
        """Like pytest, it undoes nothing between tests."""
        distances.known[:] = b"\1" * len(distances.known)
        return (lambda case: self._in_fork(lambda: self._verify(case))) if alone else self._verify

    def mutator(self, cases: dict[int, dict[str, Any]]) -> Callable[[Any], object]:
        """For each edit and the places of its cases: the first case that detects it, and the checks that do."""
        distances.known[:] = b"\1" * len(distances.known)

        def attempt(item: Any) -> object:
            edit, places = item
            chosen = [(place, cases[place]) for place in places]
            try:
                swap = self._swap_for(edit)
            except (SyntaxError, StopIteration):
                return None
            if not swap:
                self._runner.work.counted += work.COMPILED_LINE * self._lines
                return self._in_fork(lambda: self._after_reload(edit, chosen))
            undo = swap()
            try:
                return self._first_to_fail(chosen, self._runner.module_state.undo)
            finally:
                undo()

        return attempt

    def _compile(self, edit: Any) -> Callable[[], Callable[[], None]] | None:
        self._runner.work.counted += work.COMPILED_LINE * self._splicer.lines_compiled(edit)
        return self._splicer.swap_for(edit, set())

    def _observe(self, test: bytes) -> object:
        calls, runner = marshal.loads(test), self._runner
        case: dict[str, Any] = {}

        def at_end(run: CallSequenceRun) -> None:
            case.update(hits=list(distances.hits), drains=run.drains, raises=_raised(run), warns=_warned(run))
            case["is_accident"] = run.cause == ACCIDENT
            is_leaky = any(issubclass(category, ResourceWarning) for _, category in run.warnings)
            if run.cause != MISUSE and len(run.drains) == len(calls) and not is_leaky:
                case["checks"] = self._checks(run, calls, earlier)

        try:
            earlier = self._without_last(calls)
            runner.module_state.undo()
            runner.run(test, _LIMIT_FACTOR, at_end)
        except (OutOfTime, Unrecordable):
            return None
        if (checks := case.get("checks")) is None:
            return None
        case["is_unchanged"] = bool(checks) and checks[0] in earlier
        case.update(steps=runner.steps, reads_clock=runner.surroundings.is_clock_read)
        # What differs even from one run to the next would seem to kill every mutant.
        self._runner.module_state.undo()
        failed = self._failures({**case, "test": test}, _LIMIT_FACTOR)
        case["checks"] = [text for number, text in enumerate(checks) if number not in failed]
        return None if ENDING in failed else case

    def _without_last(self, calls: Any) -> set[str]:
        """What can be said of the last call's objects before it is made."""
        said: set[str] = set()

        def at_end(run: CallSequenceRun) -> None:
            for made in self._objects_of(calls) if not run.error else ():
                said.update(itertools.islice(views(hole(f"r{made}"), run.names[f"_r{made}"], 1), _MAX_VIEWS))

        if self._objects_of(calls):
            self._runner.module_state.undo()
            self._runner.run(marshal.dumps(calls[:-1]), _LIMIT_FACTOR, at_end)
            self._runner.work.counted += work.VIEW * len(said)
        return said

    def _objects_of(self, calls: Any) -> list[int]:
        """The calls that made the last one's arguments, if it could change those."""
        _, written, results = calls[-1]
        makers = {written[place]: self._runner.entries[calls[written[place]][0]] for place in results}
        return [at for at, maker in makers.items() if not maker.is_inline or maker.name.endswith("IO")]

    def _checks(self, run: CallSequenceRun, calls: Any, earlier: set[str]) -> list[str]:
        checks: list[str] = []
        for text in itertools.islice(self._views(run, calls, earlier), _MAX_VIEWS):
            self._runner.work.counted += work.VIEW
            warned = len(run.warnings)
            is_new = len(checks) < _MAX_CHECKS and text not in checks and self._scratch not in text
            if is_new and _holds(text, run) and len(run.warnings) == warned:
                checks.append(text)
        return checks

    def _views(self, run: CallSequenceRun, calls: Any, earlier: set[str]) -> Iterator[str]:
        """Of what the last call did. That an object is otherwise as it was is another test's business."""
        if run.error:
            yield from message_of(hole("error"), run.error) if run.cause == INTENDED else ()
            return
        at, entries = len(calls) - 1, self._runner.entries
        (operation, written, results), result = calls[at], run.names[f"_r{at}"]
        if entries[operation].is_inline or entries[operation].prepares:
            return
        objects = {hole(f"r{made}"): run.names[f"_r{made}"] for made in self._objects_of(calls)}
        same = [name for name, now in objects.items() if now is result]
        if entries[operation].name == "__hash__" and not result:  # That two hashes differ is no promise.
            return
        if result is not None and not same:
            yield from _news_first(hole(f"r{at}"), result, objects, earlier)
        for place, before in enumerate(written):
            now = run.names[f"_a{at}_{place}"]
            if place not in results and isinstance(now, (list, dict, set)) and now != before:
                yield from views(hole(f"a{at}_{place}"), now, 1)
        for made in (made for made in range(at) if entries[calls[made][0]].is_stand_in):
            yield from calls_received(hole(f"r{made}"), run.names[f"_r{made}"])
        for name, now in objects.items():
            yield from (text for text in itertools.islice(views(name, now, 1), _MAX_VIEWS) if text not in earlier)
        if result is not None:
            yield from [f"{hole(f'r{at}')} is {same[0]}"] if same else of_type(hole(f"r{at}"), result)
        elif entries[operation].may_return_none:
            yield from views(hole(f"r{at}"), None)
        else:  # It has no result, and changed nothing that can be seen.
            yield from itertools.islice((text for each in objects.items() for text in views(*each, 1)), 1)

    def _verify(self, case: dict[str, Any]) -> object:
        state, started = random.getstate(), self._runner.work.counted
        failed = self._failures(case, _LIMIT_FACTOR)
        for _ in range(_DRAWS if random.getstate() != state else 0):
            if self._runner.work.counted - started < _DRAWING_WORK:
                failed |= self._failures(case, _LIMIT_FACTOR)
        return list(failed)

    def _after_reload(self, edit: Any, cases: list[tuple[int, Any]]) -> object:
        self._splicer.apply(edit)
        try:
            with self._runner.limits(_LIMIT_FACTOR):
                importlib.reload(self._module)
        except (OutOfTime, Unrecordable):
            return cases[0][0], [ENDING]
        self._runner.surroundings.stop_clock()
        return self._first_to_fail(cases, ModuleState(self._module).undo)

    def _first_to_fail(self, cases: list[tuple[int, Any]], undo: Callable[[], object]) -> object:
        for at, case in cases:
            undo()
            if failed := self._failures(case, 2 + case["steps"] / 500, 500 + 20 * case["steps"]):
                return at, sorted(failed)
        return None

    def _failures(self, case: dict[str, Any], limit_factor: float, steps: int = 0) -> set[int]:
        failed = set()

        def at_end(run: CallSequenceRun) -> None:
            ending = _raised(run), len(run.drains), _warned(run)
            if ending != (case["raises"], len(case["drains"]), list(map(tuple, case["warns"]))):
                failed.add(ENDING)
            else:
                failed.update(number for number, text in enumerate(case["checks"]) if not _holds(text, run))

        self._runner.work.counted += work.CHECK * len(case["checks"])
        try:
            self._runner.run(case["test"], limit_factor, at_end, steps)
        except (OutOfTime, Unrecordable):
            return {ENDING}
        return failed

    def _in_fork(self, job: Callable[[], object]) -> object:
        """In a process of its own, as a reload or a test may leave anything behind. None if that dies."""
        reading, writing = os.pipe()
        counter = self._runner.work
        if not (child := os.fork()):
            try:
                random.seed(0)
                result = job()
                os.write(writing, json.dumps([result, counter.counted]).encode())
            finally:
                os._exit(0)
        os.close(writing)
        os.waitpid(child, 0)
        with open(reading, "rb") as answer:
            result, counted = json.loads(answer.read() or b"null") or (None, counter.counted + 100 * work.FORK)
        counter.counted = counted + work.FORK
        self._runner.guards.has_used_files = True
        return result


def _news_first(name: str, result: object, objects: dict[str, object], earlier: set[str]) -> list[str]:
    """A result that is a changed copy of an argument is best known by what differs from that argument."""
    originals = [other for other, value in objects.items() if type(value) is type(result)]
    found = itertools.islice(views(name, result), _MAX_VIEWS)
    return sorted(found, key=lambda text: any(text.replace(name, other) in earlier for other in originals))


def _holds(text: str, run: CallSequenceRun) -> bool:
    run.names["pytest"] = _PYTEST
    with contextlib.suppress(Exception):
        return bool(eval(compiled(text), run.names))
    return False


def _raised(run: CallSequenceRun) -> str | None:
    return _nameable(type(run.error)) if run.error else None


def _warned(run: CallSequenceRun) -> list[tuple[int, str]]:
    return sorted({(at, _nameable(category)) for at, category in run.warnings})


def _nameable(cls: type) -> str:
    """The nearest class that a test can name."""
    return next(filter(None, map(reference, cls.__mro__)))
