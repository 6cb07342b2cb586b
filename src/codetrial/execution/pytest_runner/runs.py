"""Sees a suite through to its end, however many of its tests end their process."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import TypedDict

from codetrial.core.errors import HarnessError
from codetrial.core.suites import Coverage, TestResult, UnitTestOutcome
from codetrial.execution.pytest_runner import events
from codetrial.execution.pytest_runner.host import PytestHost

_LOADING_FACTOR = 6
"""Imports get this many times what a test does."""


class ProjectLayout(TypedDict):
    """What a box's folder holds. Paths are relative to it."""

    name: str
    """The module under test, as the tests import it."""
    file: str
    source: str
    original: str
    """Where the user's own copy is. A test that opens that for writing has tampered with its subject."""
    files: dict[str, bytes]
    """The other modules and the data that the subject and the tests need."""
    suite: dict[str, str]
    """The text of the tests, and of their helpers and settings."""
    tests: list[str]
    """Those of `suite` that pytest is to collect."""
    aliases: list[str]
    """Further paths to the folder itself, for tests that know the module `calc` as `src.calc`."""
    path: list[str]
    """The folders that come first on the module path."""
    scripts: dict[str, tuple[str, str]]
    """The commands that installing the project would make, each with its module and its function."""


@dataclass(slots=True)
class PytestResults:
    results: dict[str, TestResult] = field(default_factory=dict)
    """By pytest's names for the tests."""
    arcs: set[tuple[int, int]] = field(default_factory=set)
    """The steps from line to line that were taken in the subject. `measure` turns them into coverage."""


def run_suite(
    host: PytestHost,
    project: ProjectLayout,
    order: int = 0,
    cover: bool = False,
    without: Collection[str] = (),
    explain: bool = True,
) -> PytestResults:
    """Give every test a result. When one ends its process, it gets the blame, and a new process runs the rest.

    Order 0 is pytest's own, 1 reverses it, and any other is a shuffle. The tests named in `without` are not run. Only
    with `explain` does a failed `assert` give the values that it compared.
    """
    record, files = PytestResults(), list(project["tests"])
    declared: dict[str, list[str]] = {}
    while files:
        request = {"job": "run", "project": project, "files": files, "order": order, "cover": cover}
        request |= {"without": [*without, *record.results], "explain": explain, "seed": host.seed}
        under_way, finished = "", False
        lost = events.GuestDied(False, "It stopped pytest.")
        for event in host.job(request, lambda: _seconds(host, under_way, files)):  # noqa: B023
            match event:
                case events.Declared(file, names):
                    declared[file] = names
                case events.Began(name):
                    under_way = name
                case events.Ended(result):
                    record.results.setdefault(result.name, result)
                case events.Arcs(arcs):
                    record.arcs.update(arcs)
                case events.Finished():
                    finished = True
                case events.Crash(message):
                    if not under_way:
                        raise HarnessError(f"the driver of pytest failed: {message}")
                    lost = events.GuestDied(False, message.strip().rpartition("\n")[2])
                case events.GuestDied():
                    lost = event
        if finished:
            break
        if not declared:
            raise HarnessError(f"pytest did not start: {lost.message}")
        outcome = UnitTestOutcome.HUNG if lost.hung else UnitTestOutcome.EXITED
        if under_way and under_way not in files and under_way not in record.results:
            record.results[under_way] = TestResult(under_way, outcome, lost.message)
            continue
        # An import is to blame, and that sinks its file. With none under way, it was that of a conftest.py.
        for file in [under_way] if under_way in files else list(files):
            files.remove(file)
            for name in declared.get(file) or [file]:
                if not any(each.partition("[")[0] == name for each in record.results):
                    record.results[name] = TestResult(name, outcome, f"As its file was loaded: {lost.message}")
    record.results = {name: result for name, result in record.results.items() if name not in without}
    return record


def measure(host: PytestHost, project: ProjectLayout, arcs: set[tuple[int, int]]) -> Coverage:
    bare = {**project, "files": {}, "suite": {}, "tests": [], "aliases": []}
    for event in host.job({"job": "measure", "project": bare, "arcs": sorted(arcs)}, lambda: 120):
        match event:
            case events.CoverageMeasured(coverage):
                return coverage
            case events.Crash(message) | events.GuestDied(_, message):
                raise HarnessError(f"coverage.py failed: {message}")
    raise HarnessError("coverage.py gave no report")


def loading_seconds(host: PytestHost) -> float:
    return _LOADING_FACTOR * host.config.test_seconds


def _seconds(host: PytestHost, under_way: str, files: list[str]) -> float:
    return host.config.test_seconds if under_way and under_way not in files else loading_seconds(host)
