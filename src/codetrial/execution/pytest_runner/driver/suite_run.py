"""Runs a suite, and reports on each test as it ends."""

from __future__ import annotations

import builtins
import collections
import os
import random
import sys
from collections.abc import Iterator
from typing import Any

import pytest
from _pytest.assertion import util
from _pytest.assertion.rewrite import rewrite_asserts

from . import instruments
from .channel import emit, fit
from .diagnosis import diagnose
from .measurement import Tracer
from .plugin import BasePlugin
from .project import ProjectCopy
from .prune import tests_in

_TAMPERED = {"outcome": "tampered", "message": "It wrote over its subject. That was a copy, and has been put right."}
_WRITING = os.O_WRONLY | os.O_RDWR


def run(
    project: ProjectCopy, files: list[str], order: int, cover: bool, without: list[str], explain: bool, seed: int
) -> None:
    random.seed(seed)
    running = _SuiteRunPlugin(project, order, set(without), Tracer(project) if cover else None, explain)
    # A file whose import hung must not be paid for again.
    declared = {file: running.announce(file) for file in files}
    if wanted := [file for file, names in declared.items() if not (names and names.issubset(without))]:
        running.start(wanted)
    else:
        emit("Finished")


class _AssertionTracker:
    reached: set[str] = set()  # noqa: RUF012
    failed: set[str] = set()  # noqa: RUF012

    def __init__(self, site: str) -> None:
        self._site = site

    def __enter__(self) -> None:
        self.reached.add(self._site)

    def __exit__(self, kind: object, *_: object) -> None:
        if kind:
            self.failed.add(self._site)


class _SuiteRunPlugin(BasePlugin):
    """Runs the tests in the order that was asked for, and tells the host as each begins and ends."""

    def __init__(
        self, project: ProjectCopy, order: int, without: set[str], tracer: Tracer | None, explain: bool
    ) -> None:
        super().__init__(project)
        self._order = order
        self._without = without
        self._tracer = tracer
        self._explain = explain
        self._declared: list[str] = []
        self._verdict: dict[str, str] | None = None
        self._compared: object = None
        self._aimed_at_original = False
        setattr(builtins, instruments.ASSERTION, _AssertionTracker)
        sys.addaudithook(self._audit)

    def announce(self, file: str) -> set[str]:
        """Name its tests before any code runs, and give the results of those that cannot."""
        names = [f"{file}::{name}" for name, _ in tests_in(self.project.tree(self.project.path_of(file)))]
        self._declared += dict.fromkeys(names)
        emit("Declared", file=file, names=list(dict.fromkeys(names)))
        hidden = "A later test of the same name takes its place."
        lost = [
            (name, "duplicate_name", hidden) for name, n in collections.Counter(names).items() for _ in range(n - 1)
        ]
        lost += [(f"{file}::{name}", "syntax_error", fit(complaint)) for name, complaint in self.project.cuts[file]]
        taken = collections.Counter(set(names))
        for name, defect, message in lost:
            taken[name] += 1
            unique = f"{name} ({taken[name]})" if taken[name] > 1 else name
            emit("Ended", result={"name": unique, "outcome": "invalid", "defect": defect, "message": message})
        return set(names)

    def broken(self, name: str, error: BaseException) -> None:
        verdict = diagnose(error, self.project, False, False, None)
        if verdict["outcome"] != "exited":
            verdict = {"outcome": "invalid", "defect": verdict.get("defect", "other"), "message": verdict["message"]}
        self._settle(name, verdict)

    def instrument(self, tree: Any, path: str) -> None:
        instruments.mark_assertions(tree, path)
        if self._explain:  # It takes longer than most suites do.
            rewrite_asserts(tree, self.project.suite[path].encode(), path)

    @pytest.hookimpl(hookwrapper=True)
    def pytest_make_collect_report(self, collector: Any) -> Iterator[None]:
        if isinstance(collector, pytest.Module):
            emit("Began", name=collector.nodeid)
        outcome: Any = yield
        if outcome.excinfo:
            self.broken(collector.nodeid, outcome.excinfo[1])
            outcome.force_result(pytest.CollectReport(collector.nodeid, "passed", None, []))
        elif self._tampered():
            self._settle(collector.nodeid, _TAMPERED)
            outcome.get_result().result = []
        elif outcome.get_result().skipped:
            self._settle(collector.nodeid, {"outcome": "skipped"})

    def pytest_runtestloop(self, session: Any) -> bool:
        items = list(session.items)
        if self._order > 1:  # As `ordered` in unittests/assess/engine.py.
            random.Random(self._order).shuffle(items)
        if self._order == 1:
            items.reverse()
        items = [each for each in items if fit(each.nodeid) not in self._without]
        self._send_arcs()
        for item, following in zip(items, [*items[1:], None]):  # noqa: B905
            emit("Began", name=fit(item.nodeid))
            _AssertionTracker.reached.clear()
            _AssertionTracker.failed.clear()
            self._verdict = self._compared = None
            item.ihook.pytest_runtest_protocol(item=item, nextitem=following)
            result = self._result()
            self._send_arcs()
            emit("Ended", result={"name": fit(item.nodeid), **result})
        emit("Finished")
        return True

    def pytest_runtest_setup(self) -> None:
        util._reprcompare = self._note_comparison

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, call: Any) -> Iterator[None]:
        outcome: Any = yield
        report = outcome.get_result()
        if self._verdict and self._verdict["outcome"] != "skipped":
            return
        if report.failed and call.excinfo:
            in_call = call.when == "call"
            asserting = bool(_AssertionTracker.failed)
            self._verdict = diagnose(call.excinfo.value, self.project, in_call, asserting, self._compared)
        elif report.failed:
            self._verdict = {"outcome": "failed", "reason": "wrong_value", "message": fit(str(report.longrepr))}
        elif report.skipped:
            self._verdict = {"outcome": "skipped"}
        elif call.when == "call":  # Only a subtest was skipped, if anything, and the test around it has passed.
            self._verdict = None

    def _result(self) -> dict[str, object]:
        verdict = _TAMPERED if self._tampered() else self._verdict or {"outcome": "passed"}
        if verdict["outcome"] not in ("passed", "failed", "raised"):
            return {**verdict}
        reached = len(_AssertionTracker.reached)
        failed = len(_AssertionTracker.failed) if self._verdict else 0  # A test that passes has expected them.
        return {**verdict, "reached": reached, "held": reached - failed}

    def _settle(self, name: str, verdict: dict[str, str]) -> None:
        """Give one verdict to all tests at or below a name."""
        prefixes = (f"{name}::", f"{name}/") if name not in ("", ".") else ""
        for each in [each for each in self._declared if each.startswith(prefixes)] or [name or "conftest.py"]:
            emit("Ended", result={"name": fit(each), **verdict})

    def _send_arcs(self) -> None:
        if self._tracer:
            self._tracer.send()

    def _note_comparison(self, operator: str, left: object, right: object) -> None:
        self._compared = (left, right) if operator == "==" else None

    def _tampered(self) -> bool:
        aimed, self._aimed_at_original = self._aimed_at_original, False
        return self.project.was_tampered_with() or aimed

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and str(arguments[0]) == self.project.original and arguments[2] & _WRITING:
            self._aimed_at_original = True
            raise PermissionError(f"a test may not write to {arguments[0]}")
