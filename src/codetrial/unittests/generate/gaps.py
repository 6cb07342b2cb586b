"""What a project's own tests leave undone in a subject, by any engine's measure, and what new tests add to them."""

import bisect
import collections
from collections.abc import Callable, Sequence
from dataclasses import replace

from codetrial.core.errors import HarnessError
from codetrial.core.suites import Coverage, Subject, Suite, Survivor, UnitTestOutcome
from codetrial.core.text import count
from codetrial.unittests.assess.engine import Engine
from codetrial.unittests.assess.scope import Scope, coverage_within, mutation_within
from codetrial.unittests.generate.backend import Aim, Goal, ObservedTest
from codetrial.unittests.generate.project_tests import Files, ProjectTests


class Gaps:
    """The lines and branches that the tests miss, and the mutants that they spare. Making one measures them."""

    def __init__(self, engine: Engine, subject: Subject, tests: ProjectTests, scope: Scope) -> None:
        """Nothing counts that lies outside the scope's lines."""
        lines, self._progress = scope.lines, scope.progress
        self._engine, self._subject = engine, subject
        self.tests, self.lines = tests, lines
        self.coverage, passing = self._run(tests.suite)
        self.survivors = self._survivors(tests.suite, passing, scope)
        partial = (each.line for each in self.coverage.by_line if each.branches_covered < each.branches)
        self._missed = {*self.coverage.missed_lines, *partial}

    def __bool__(self) -> bool:
        return bool(self._missed or self.survivors)

    def aim(self, goals: Sequence[Goal]) -> Aim:
        return Aim(self.survivors, self.lines, frozenset(_near(goals, self._missed)))

    def goals_of_survivors(self, goals: Sequence[Goal]) -> set[int]:
        return _near(goals, {each.line for each in self.survivors})

    def adding_coverage(
        self, kept: list[ObservedTest], offered: list[ObservedTest], write: Callable[[list[ObservedTest]], Files]
    ) -> list[ObservedTest]:
        """Few of `offered` that cover all that they add. It drops all, or else halves, quarters and so on."""

        def covered(cases: list[ObservedTest]) -> int:
            files = self.tests.placed(write([*kept, *cases])) if kept or cases else {}
            coverage = self._run(self.tests.beside(files))[0] if files else self.coverage
            return coverage.lines.part + coverage.branches.part

        if not (offered and self._missed):
            return []
        whole, groups = covered(offered), [offered]
        while groups:
            group = groups.pop()
            rest = [case for case in offered if not any(case is each for each in group)]
            if covered(rest) >= whole:
                offered = rest
            elif len(group) > 1:
                groups += group[: len(group) // 2], group[len(group) // 2 :]
        return offered

    def closed_by(self, files: Files) -> tuple[Coverage, str | None]:
        """The coverage of all the tests together, and a note of what the new ones add. None if that is nothing."""
        placed = self.tests.placed(files)
        coverage, passing = self._run(suite := self.tests.beside(placed))
        scope = Scope(self.lines, None, self._progress)
        if None not in (numbers := {each.number for each in self.survivors}):
            # Each survivor can be named, so neither the other mutants nor the other tests need be run again.
            suite, scope = self.tests.alone(placed), replace(scope, mutants=numbers)
        left = self._survivors(suite, passing, scope) if self.survivors else ()
        killed = (_tally(self.survivors) - _tally(left)).total()
        gains = coverage.lines.part - self.coverage.lines.part, coverage.branches.part - self.coverage.branches.part
        note = f"The new tests cover {gains[0]:,} of the lines and {gains[1]:,} of the branches, and kill {killed:,}."
        return coverage, note if killed or max(gains) > 0 else None

    def __str__(self) -> str:
        lines, branches = (each.whole - each.part for each in (self.coverage.lines, self.coverage.branches))
        where = "" if self.lines is None else " in the changed code"
        missed = f"{count(lines, 'line')} and {branches:,} {'branch' if branches == 1 else 'branches'}"
        return (
            f"Without the new tests, {missed}{where} were missed, and {count(len(self.survivors), 'mutant')} survived."
        )

    def _run(self, suite: Suite) -> tuple[Coverage, list[str]]:
        run = self._engine.run(self._subject, suite, cover=True)
        if not run.passing_coverage:
            raise HarnessError("no coverage was measured")
        passing = [test.name for test in run.tests if test.outcome == UnitTestOutcome.PASSED]
        return coverage_within(run.passing_coverage, self.lines), passing

    def _survivors(self, suite: Suite, passing: list[str], scope: Scope) -> tuple[Survivor, ...]:
        mutation = mutation_within(self._engine, self._subject, suite, passing, scope)
        return mutation.survivors if mutation else ()


def _near(goals: Sequence[Goal], lines: set[int]) -> set[int]:
    """Those that may lead to one of the lines: the goals on it, and on the nearest lines either side that have any."""
    starts = sorted({goal.line for goal in goals})
    places = [bisect.bisect_left(starts, line) for line in lines]
    wanted = {start for place in places for start in starts[max(0, place - 1) : place + 2]}
    return {number for number, goal in enumerate(goals) if goal.line in wanted}


def _tally(survivors: Sequence[Survivor]) -> collections.Counter[tuple[int, str]]:
    return collections.Counter((each.line, each.change) for each in survivors)
